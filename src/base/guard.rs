//! Refusals that a flag lifts: `force` for pushed commits, and `accept` for doubtful content.
//!
//! The code that refuses knows the flag but not the call, and the toolbox knows the call. So the error carries the flag's
//! name, and on its way out the toolbox adds the caller's own call with that flag set.

use serde_json::{Map, Value};

use super::error::Error;
use super::message::{argument, call_with, message};

/// The entry of an error's details that names the flag, until the call has been added.
const FIELD: &str = "lifted_by";
/// A longer call, such as a plan of many commits, is not printed back.
const MAX_REPEATED_BYTES: usize = 1000;

impl Error {
    /// Marks a refusal that the same call passes with `flag` set. End the hint with the condition for that, as in
    /// "Edit them away. If they belong there,".
    pub(crate) fn lifted_by(mut self, flag: &str) -> Self {
        self.details
            .get_or_insert_default()
            .insert(FIELD.to_owned(), flag.into());
        self
    }

    /// Completes the hint of such a refusal with the call that goes on. Other errors stay as they are.
    pub(crate) fn with_call_to_go_on(
        mut self,
        tool: &'static str,
        arguments: &Map<String, Value>,
    ) -> Self {
        let Some(Value::String(flag)) = self
            .details
            .as_mut()
            .and_then(|details| details.remove(FIELD))
        else {
            return self;
        };
        let mut arguments = arguments.clone();
        arguments.insert(flag.clone(), true.into());
        let is_short =
            serde_json::to_vec(&arguments).is_ok_and(|json| json.len() <= MAX_REPEATED_BYTES);
        self.hint += if is_short {
            message!(" this goes on: {}", call_with(tool, arguments))
        } else {
            message!(" repeat the call with {}.", argument(&flag))
        };
        self
    }
}
