//! A tool-calling loop, with the model behind a command of your choice.
//!
//! ```sh
//! cargo run --example agent_loop --no-default-features -- 'What changed?' ./ask-model
//! ```
//!
//! For each turn the command gets `{"messages", "tools"}` on standard input and prints the assistant's message, both
//! in the form of OpenAI's chat completions, which most hosts and local servers take. docs/library.md shows one.

use std::error::Error;
use std::io::Write;
use std::process::{Command, Stdio};

use morsel::{Options, Toolbox};
use serde_json::{Value, json};

const MAX_TURNS: usize = 30;

fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [task, program, arguments @ ..] = words.as_slice() else {
        return Err("usage: agent_loop TASK COMMAND [ARGUMENT]...".into());
    };

    let mut options = Options::default();
    options.max_tokens = 4000;
    let toolbox = Toolbox::new(Toolbox::find_root("."), options)?;
    let tools: Vec<Value> = toolbox
        .specs()
        .map(|spec| json!({"name": spec.name(), "description": spec.description(), "parameters": spec.input_schema()}))
        .map(|function| json!({"type": "function", "function": function}))
        .collect();

    let mut messages = vec![json!({"role": "user", "content": task})];
    for _ in 0..MAX_TURNS {
        let message = ask(
            Command::new(program).args(arguments),
            &json!({"messages": messages, "tools": tools}),
        )?;
        let calls = message["tool_calls"]
            .as_array()
            .cloned()
            .unwrap_or_default();
        if calls.is_empty() {
            println!("{}", message["content"].as_str().unwrap_or_default());
            return Ok(());
        }
        messages.push(message);
        for call in calls {
            let (name, arguments) = (
                call["function"]["name"].as_str().unwrap_or_default(),
                &call["function"]["arguments"],
            );
            // The arguments go in as the model sent them. An error is for the model too: it says what to do next.
            let content = match toolbox.call(name, arguments.clone()) {
                Ok(output) => output.text().to_owned(),
                Err(error) => error.text(),
            };
            messages.push(json!({"role": "tool", "tool_call_id": call["id"], "content": content}));
        }
    }
    Err(format!("no answer after {MAX_TURNS} turns").into())
}

fn ask(model: &mut Command, request: &Value) -> Result<Value, Box<dyn Error>> {
    let mut child = model.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    child
        .stdin
        .take()
        .ok_or("no standard input")?
        .write_all(request.to_string().as_bytes())?;
    let answer = child.wait_with_output()?;
    if !answer.status.success() {
        return Err(format!("the model's command ended with {}", answer.status).into());
    }
    Ok(serde_json::from_slice(&answer.stdout)?)
}
