//! A bare MCP client on the server's standard input and output.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

/// Turns a hang into a failure.
pub const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Era {
    Handshake,
    Stateless,
}

pub const ERAS: [Era; 2] = [Era::Handshake, Era::Stateless];

pub struct Client {
    pub child: Child,
    pub stdin: Option<ChildStdin>,
    /// The answer to `initialize` or `server/discover`.
    pub greeting: Value,
    lines: Receiver<String>,
    meta: Value,
    last_id: u64,
}

pub fn initialize(name: &str) -> Value {
    json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": name, "version": "1"}})
}

impl Client {
    pub fn new(command: &mut Command) -> Self {
        Self::named(command, "test", Era::Handshake)
    }

    pub fn named(command: &mut Command, name: &str, era: Era) -> Self {
        Self::start(command, name, era, json!({}))
    }

    /// One that says it can list its open folders.
    pub fn with_roots(command: &mut Command) -> Self {
        Self::start(command, "test", Era::Handshake, json!({"roots": {}}))
    }

    fn start(command: &mut Command, name: &str, era: Era, capabilities: Value) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (stdout, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            stdout
                .lines()
                .try_for_each(|line| sender.send(line.unwrap()))
        });
        let stdin = child.stdin.take();
        let mut client = Self {
            child,
            stdin,
            greeting: Value::Null,
            lines,
            meta: json!({}),
            last_id: 0,
        };
        if era == Era::Handshake {
            let mut params = initialize(name);
            params["capabilities"] = capabilities;
            client.greeting = client.request("initialize", params);
            client.notify("notifications/initialized", json!({}));
        } else {
            client.meta = json!({
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientCapabilities": capabilities,
                "io.modelcontextprotocol/clientInfo": {"name": name, "version": "1"},
            });
            client.greeting = client.request("server/discover", json!({}));
        }
        client
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    pub fn write(&mut self, line: &str) {
        writeln!(self.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    /// Sends a request, and gives its ID.
    pub fn send(&mut self, method: &str, mut params: Value) -> u64 {
        self.last_id += 1;
        for (key, value) in self.meta.as_object().unwrap() {
            params["_meta"][key] = value.clone();
        }
        self.write(
            &json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params})
                .to_string(),
        );
        self.last_id
    }

    pub fn receive(&self) -> Value {
        serde_json::from_str(&self.lines.recv_timeout(PATIENCE).unwrap()).unwrap()
    }

    /// The result of a request, past any notifications.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        let answer = std::iter::repeat_with(|| self.receive())
            .find(|message| message["id"] == id)
            .unwrap();
        assert!(answer["error"].is_null(), "{answer}");
        answer["result"].clone()
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// The one text block of a call's result.
    #[track_caller]
    pub fn text(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.call(tool, arguments);
        assert_eq!(result["content"].as_array().unwrap().len(), 1);
        let text = result["content"][0]["text"].as_str().unwrap();
        assert_eq!(
            result["isError"],
            text.starts_with("error (") || text.starts_with(r#"{"error""#),
            "{text}"
        );
        text.to_owned()
    }

    /// The names in `tools/list` or `prompts/list`.
    pub fn names(&mut self, kind: &str) -> Vec<String> {
        let list = self.request(&format!("{kind}/list"), json!({}));
        list[kind]
            .as_array()
            .unwrap()
            .iter()
            .map(|entry| entry["name"].as_str().unwrap().into())
            .collect()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
