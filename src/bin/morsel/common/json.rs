//! A call's JSON, as the command line gives it.

use std::io::{self, Read};

use morsel::ErrorKind;
use serde_json::Value;

use super::failure::Failure;

/// The most bytes of one call's JSON, whichever way it comes in.
pub const MAX_REQUEST_BYTES: usize = 16 << 20;

/// The JSON in a word of the command line, or on standard input where the word is `-`.
pub fn read_json(word: &str) -> Result<Value, Failure> {
    let mut bytes = Vec::new();
    if word == "-" {
        let read = io::stdin()
            .take(MAX_REQUEST_BYTES as u64 + 1)
            .read_to_end(&mut bytes);
        if read.map_err(|cause| Failure::io("read standard input", &cause))? > MAX_REQUEST_BYTES {
            return Err(Failure::new(
                ErrorKind::TooLarge,
                "The JSON passes the limit of 16 MiB.",
                "Split the call.",
            ));
        }
    } else {
        bytes.extend(word.as_bytes());
    }
    let json = bytes
        .strip_prefix("\u{feff}".as_bytes())
        .unwrap_or(&bytes)
        .trim_ascii_end();
    if json.is_empty() {
        return Ok(Value::Null);
    }
    serde_json::from_slice(json).map_err(|cause| {
        let hint = "Give JSON in UTF-8, with its keys and strings in double quotes.";
        Failure::new(
            ErrorKind::InvalidArgument,
            format!("The JSON does not parse: {cause}."),
            hint,
        )
    })
}
