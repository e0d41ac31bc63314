//! A call's JSON, as the command line gives it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use morsel::ErrorKind;
use serde_json::Value;

use super::failure::Failure;

/// The most bytes of one call's JSON, whichever way it comes in.
pub const MAX_REQUEST_BYTES: usize = 16 << 20;

/// The JSON in a word of the command line, or on standard input where the word is `-`.
pub fn read_json(word: &str) -> Result<Value, Failure> {
    let bytes = if word == "-" {
        read_bytes(word.as_ref())?
    } else {
        word.into()
    };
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

/// The text of a file, or of standard input for `-`.
pub fn read_text(path: &Path) -> Result<String, Failure> {
    let bytes = read_bytes(path)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

fn read_bytes(path: &Path) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    let most = MAX_REQUEST_BYTES as u64 + 1;
    let read = if path == "-" {
        io::stdin().take(most).read_to_end(&mut bytes)
    } else {
        File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes))
    };
    if read.map_err(|cause| Failure::io(format_args!("read {path:?}"), &cause))? > MAX_REQUEST_BYTES
    {
        return Err(Failure::new(
            ErrorKind::TooLarge,
            "The input passes the limit of 16 MiB.",
            "Split the call.",
        ));
    }
    Ok(bytes)
}
