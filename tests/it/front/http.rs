//! Who the HTTP server lets in. checks/clients drives it with real clients.

use std::io::{BufRead, BufReader, Lines, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStderr, Command, Stdio};

use serde_json::json;

use super::client::{PATIENCE, initialize};
use super::morsel;
use crate::support::Scratch;

struct Server {
    child: Child,
    log: Lines<BufReader<ChildStderr>>,
    address: String,
}

impl Server {
    fn start(command: &mut Command) -> Self {
        let mut child = command
            .args(["--http", "0"])
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
        let first = log.next().unwrap().unwrap();
        let port = first
            .strip_prefix("listening on http://127.0.0.1:")
            .unwrap()
            .strip_suffix("/mcp")
            .unwrap();
        Self {
            child,
            log,
            address: format!("127.0.0.1:{port}"),
        }
    }

    /// The status of an `initialize` with these headers, padded by that many bytes.
    fn status(&self, headers: &[&str], padding: usize) -> u16 {
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": initialize("test")});
        self.post(headers, &(message.to_string() + &" ".repeat(padding)))
    }

    fn post(&self, headers: &[&str], body: &str) -> u16 {
        self.head("POST", headers, body)[0]
            .split(' ')
            .nth(1)
            .unwrap()
            .parse()
            .unwrap()
    }

    /// The lines of the response before its body.
    fn head(&self, method: &str, headers: &[&str], body: &str) -> Vec<String> {
        let mut head = format!(
            "{method} /mcp HTTP/1.1\r\nContent-Length: {}\r\n",
            body.len()
        );
        head += "Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n";
        if !headers.iter().any(|header| header.starts_with("Host:")) {
            head += &format!("Host: {}\r\n", self.address);
        }
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let headers: String = headers.iter().flat_map(|header| [header, "\r\n"]).collect();
        stream
            .write_all(format!("{head}{headers}\r\n{body}").as_bytes())
            .unwrap();
        let lines = BufReader::new(stream).lines().map(Result::unwrap);
        lines.take_while(|line| !line.is_empty()).collect()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[test]
fn it_checks_the_token_the_host_the_origin_and_the_size() {
    let scratch = Scratch::folder();
    let flags = [
        "mcp",
        "--allow-host",
        "proxy.example",
        "--allow-origin",
        "https://app.example:443",
    ];
    let server = Server::start(
        scratch
            .morsel()
            .args(flags)
            .env("MORSEL_HTTP_TOKEN", "sesame"),
    );
    let token = "Authorization: Bearer sesame";
    let cases: [(&[&str], u16); 13] = [
        (&[token], 200),
        (&[], 401),
        (&["Authorization: Bearer sesam"], 401),
        (&["Authorization: Bearer sesame2"], 401),
        (&["Authorization: Basic sesame"], 401),
        (&[token, "Host: localhost:1"], 200),
        (&[token, "Host: proxy.example"], 200),
        (&[token, "Host: other.example"], 403),
        (&[token, "Origin: http://localhost:3000"], 200),
        (&[token, "Origin: https://localhost"], 200),
        (&[token, "Origin: https://app.example"], 200),
        (&[token, "Origin: http://localhost.other.example"], 403),
        (&[token, "Origin: null"], 403),
    ];
    for (headers, status) in cases {
        assert_eq!(server.status(headers, 0), status, "{headers:?}");
    }
    assert_eq!(server.status(&[token], 16 << 20), 413);
    let taken = morsel(&scratch, &["mcp", "--http", &server.address]).fails(1);
    assert!(
        taken.contains(&format!("listen on {}", server.address)),
        "{taken}"
    );
}

#[test]
fn only_an_allowed_origin_gets_the_headers_that_a_browser_needs() {
    let scratch = Scratch::folder();
    let server =
        Server::start(
            scratch
                .morsel()
                .args(["mcp", "--allow-origin", "https://app.example:443"]),
        );
    let asks = "Access-Control-Request-Headers: authorization,mcp-method";
    let preflight = server
        .head("OPTIONS", &["Origin: https://app.example", asks], "")
        .join("\n");
    let unauthorized = server
        .head("POST", &["Origin: https://app.example"], "")
        .join("\n");
    for (head, expected) in [
        (&preflight, "HTTP/1.1 204"),
        (&preflight, "allow-origin: https://app.example"),
        (&preflight, "allow-headers: authorization,mcp-method"),
        (&preflight, "allow-methods: GET, POST, DELETE"),
        (&unauthorized, "HTTP/1.1 401"),
        (&unauthorized, "allow-origin: https://app.example"),
        (&unauthorized, "expose-headers: Mcp-Session-Id"),
    ] {
        assert!(head.contains(expected), "{head}");
    }
    for headers in [
        ["Origin: https://app.example:8443", asks],
        ["Origin: https://other.example", asks],
        ["Origin: https://app.example", "Host: other.example"],
    ] {
        let head = server.head("OPTIONS", &headers, "").join("\n");
        assert!(
            head.starts_with("HTTP/1.1 403") && !head.contains("access-control"),
            "{head}"
        );
    }
    let bare = morsel(
        &scratch,
        &["mcp", "--http", "0", "--allow-origin", "app.example"],
    );
    assert!(bare.fails(2).contains("give a scheme"));
}

#[test]
fn with_no_token_given_each_server_makes_its_own() {
    let scratch = Scratch::folder();
    let mut servers =
        [(); 2].map(|()| Server::start(scratch.morsel().arg("mcp").env("MORSEL_HTTP_TOKEN", "")));
    let [own, other] = servers
        .each_mut()
        .map(|server| server.log.next().unwrap().unwrap());
    assert_eq!(
        [&own, &other, "Authorization: Bearer "].map(|header| servers[0].status(&[header], 0)),
        [200, 401, 401]
    );
}

#[test]
fn half_a_character_does_not_spoil_a_request() {
    let scratch = Scratch::folder();
    let server = Server::start(
        scratch
            .morsel()
            .arg("mcp")
            .env("MORSEL_HTTP_TOKEN", "sesame"),
    );
    let message =
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": initialize("HALF")});
    assert_eq!(
        server.post(
            &["Authorization: Bearer sesame"],
            &message.to_string().replace("HALF", r"\ud83d")
        ),
        200
    );
}
