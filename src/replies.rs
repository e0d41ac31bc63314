//! Replies that are given again for as long as the one file that they were made from has the same content.

use serde_json::Value;

use crate::cache::Cache;
use crate::options::ReplyLimit;
use crate::output::Output;
use crate::worktree::{Root, Sighting};

/// Small, because the allocator keeps what each of a server's threads has ever held of it.
const GENERATION_BYTES: usize = 1 << 20;

/// A reply that is larger than a generation is one by itself, up to this size.
const MOST_BYTES: usize = 8 << 20;

/// A tool, its arguments as JSON, their warnings, and the client's limit.
pub(crate) type Call = (&'static str, String, Vec<String>, ReplyLimit);

#[derive(Default)]
pub(crate) struct Replies(Cache<Call, (Sighting, Output), GENERATION_BYTES>);

impl Replies {
    /// The earlier reply to `call`, if reading its file anew gives the same text.
    pub fn recall(&self, call: &Call, root: &Root) -> Option<Output> {
        self.0
            .get(call)
            .filter(|(sighting, _)| sighting.holds(root))
            .map(|(_, output)| output)
    }

    pub fn remember(&self, call: Call, sighting: Sighting, output: &Output) {
        let bytes = 2 * call.1.len() + output.text().len() + bytes_of(output.json());
        if bytes <= MOST_BYTES {
            self.0.insert(call, (sighting, output.clone()), bytes);
        }
    }
}

/// About what a JSON value holds on the heap.
fn bytes_of(value: &Value) -> usize {
    let held = match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(bytes_of).sum(),
        Value::Object(fields) => fields
            .values()
            .map(|field| size_of::<Value>() + bytes_of(field))
            .sum(),
        _ => 0,
    };
    size_of::<Value>() + held
}
