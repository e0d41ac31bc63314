//! The call that goes on where a reply stops.

use serde::Serialize;
use serde_json::{Map, Value, json};

/// The arguments of a tool.
pub(crate) trait Call: Serialize + Default {
    const TOOL: &'static str;
}

/// A call that is ready to send.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Next {
    pub tool: &'static str,
    pub arguments: Map<String, Value>,
}

impl Next {
    /// Every argument of `call` that is not at its default.
    pub fn of<T: Call>(call: &T) -> Self {
        let mut arguments = json!(call).as_object().cloned().unwrap_or_default();
        let defaults = json!(T::default());
        arguments.retain(|name, value| *value != defaults[name]);
        let tool = T::TOOL;
        Self { tool, arguments }
    }

    pub fn has_long_list(&self) -> bool {
        self.arguments
            .values()
            .filter_map(Value::as_array)
            .any(|list| list.len() > 20)
    }

    /// The last line of a reply's text.
    pub fn line(&self) -> String {
        format!("next: {}\n", json!(self))
    }
}
