//! One `tools/call`, on its own thread: runs the tool within the client's limit, and shapes the result.

use std::panic::{self, AssertUnwindSafe};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use morsel::{Control, Error, ErrorKind, Output, ReplyLimit, ToolSpec, Toolbox};
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::Value;

/// How often a reply is made again with less room, until its JSON fits.
const MAX_SHRINKS: usize = 6;
/// The most that JSON is expected to outgrow the text of a write's reply, which cannot be made again.
const JSON_GROWTH: usize = 4;

pub struct ToolCall {
    pub toolbox: Toolbox,
    pub spec: &'static ToolSpec,
    pub arguments: Value,
    pub limit: ReplyLimit,
    pub json: bool,
    pub control: Control,
}

impl ToolCall {
    pub fn run(self) -> CallToolResult {
        result(catch_panic(|| self.within_limit()), self.json)
    }

    /// The toolbox measures the text, so for the longer JSON the limit is lowered until that fits too.
    fn within_limit(&self) -> Result<Output, Error> {
        let call = |bytes: Option<usize>| {
            let mut limit = self.limit;
            limit.bytes = bytes;
            self.toolbox.limited(limit).call_with(
                self.spec.name(),
                self.arguments.clone(),
                &self.control,
            )
        };
        let (true, Some(most)) = (self.json, self.limit.bytes) else {
            return call(self.limit.bytes);
        };
        if !self.spec.is_read_only() {
            return call(Some(most / JSON_GROWTH));
        }
        let mut output = call(Some(most))?;
        for _ in 0..MAX_SHRINKS {
            let size = output.json().to_string().len();
            if size <= most {
                break;
            }
            output = call(Some(
                (output.text().len() as f64 * 0.9 * most as f64 / size as f64) as usize,
            ))?;
        }
        Ok(output)
    }
}

/// A panic would leave the client waiting for ever.
fn catch_panic(call: impl FnOnce() -> Result<Output, Error>) -> Result<Output, Error> {
    panic::catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let cause: String = cause.unwrap_or("no cause given").chars().take(200).collect();
        let hint = "This is a bug in morsel; tell the user. After a write, check git_status before you go on.";
        Err(ErrorKind::Io.error(format!("The call crashed: {cause}."), hint))
    })
}

pub fn result(reply: Result<Output, Error>, json: bool) -> CallToolResult {
    let output = match reply {
        Ok(output) => output,
        Err(error) if json => return CallToolResult::structured_error(error.json()),
        Err(error) => return CallToolResult::error(vec![ContentBlock::text(error.text())]),
    };
    let mut result = if json {
        CallToolResult::structured(output.json().clone())
    } else {
        CallToolResult::success(vec![ContentBlock::text(output.text())])
    };
    result.content.extend(
        output
            .image()
            .map(|(kind, bytes)| ContentBlock::image(STANDARD.encode(bytes), kind)),
    );
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_an_error_that_the_model_sees() {
        let result = result(catch_panic(|| panic!("index {} is out of range", 7)), false);
        assert_eq!(result.is_error, Some(true));
        let text = &result.content[0].as_text().unwrap().text;
        assert!(
            text.starts_with("error (io): The call crashed: index 7 is out of range."),
            "{text}"
        );
    }
}
