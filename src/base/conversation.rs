//! The name of a conversation between an agent and its user, and what a front end knows of who is calling.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A client's ID of a conversation. A subagent's is its parent's, a slash, and its own: `3f2a/agent-1`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct ConversationId(String);

impl ConversationId {
    pub fn new(name: impl Into<String>) -> Self {
        Self(name.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The conversation that started this one, if this one is a subagent.
    pub fn parent(&self) -> Option<Self> {
        let (parent, _) = self.0.rsplit_once('/')?;
        Some(Self::new(parent))
    }

    /// Whether `other` is this conversation or one of its subagents.
    pub fn includes(&self, other: &Self) -> bool {
        match other.0.strip_prefix(&self.0) {
            Some(rest) => rest.is_empty() || rest.starts_with('/'),
            None => false,
        }
    }
}

impl fmt::Display for ConversationId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// What a front end knows of the conversation that its calls belong to.
///
/// A call belongs to the first of: `named`; the conversation whose hook announced the call; `inherited`.
#[derive(Clone, Debug, Default)]
pub struct Caller {
    /// The conversation that the user or the client named outright.
    pub named: Option<String>,
    /// The value of the first of [`Caller::VARIABLES`] that is set. In a long-lived server it may be out of date.
    pub inherited: Option<String>,
    /// How the call came in, which decides the hooks that can have announced it.
    pub via: Via,
}

impl Caller {
    /// The environment variables in which clients name the conversation.
    pub const VARIABLES: [&str; 2] = ["CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID"];
}

/// The way by which a call came in.
#[derive(Clone, Debug, Default)]
pub enum Via {
    /// From a program that uses the library. No hook announces such a call.
    #[default]
    Library,
    /// From a shell, with these words after `morsel`.
    CommandLine(Vec<String>),
    /// From an MCP client.
    Mcp,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_conversation_includes_its_subagents_and_no_namesakes() {
        let includes = |a: &str, b: &str| ConversationId::new(a).includes(&ConversationId::new(b));
        assert!(includes("a", "a") && includes("a", "a/sub"));
        assert!(!includes("a", "ab") && !includes("a/sub", "a"));
    }
}
