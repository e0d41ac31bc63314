//! The one error type: a kind for programs, and a message and a hint for whoever reads it.

use std::fmt;

use serde_json::{Value, json};

use super::labels::quote_impostors;
use super::message::{Message, Wording};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, as a program tells it apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A bad value, regex or range.
    InvalidArgument,
    /// No such path, symbol, revision or repository.
    NotFound,
    /// An unknown or outdated patch ID or snapshot.
    Stale,
    /// The path leads out of the root.
    OutsideRoot,
    /// The deny list or a setting forbids it.
    Denied,
    /// Not text, or not a regular file.
    Unsupported,
    /// It cannot be done without losing or guessing something.
    Conflict,
    /// Another process holds the index past the wait.
    Locked,
    /// A git hook refused.
    HookFailed,
    /// Past a documented limit.
    TooLarge,
    /// Anything else from git.
    Git,
    /// Anything else from the system.
    Io,
}

impl ErrorKind {
    /// The name in JSON and in text, such as `not_found`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::InvalidArgument => "invalid_argument",
            Self::NotFound => "not_found",
            Self::Stale => "stale",
            Self::OutsideRoot => "outside_root",
            Self::Denied => "denied",
            Self::Unsupported => "unsupported",
            Self::Conflict => "conflict",
            Self::Locked => "locked",
            Self::HookFailed => "hook_failed",
            Self::TooLarge => "too_large",
            Self::Git => "git",
            Self::Io => "io",
        }
    }

    /// An error of this kind. `message` names the cause, and `hint` the way on.
    pub fn error(self, message: impl Into<Message>, hint: impl Into<Message>) -> Error {
        Error {
            kind: self,
            message: message.into(),
            hint: hint.into(),
            race: None,
            details: None,
        }
    }
}

/// A call that failed, and so changed nothing.
#[derive(Clone, Debug)]
pub struct Error {
    pub(crate) kind: ErrorKind,
    pub(crate) message: Message,
    pub(crate) hint: Message,
    /// Set where another try may succeed.
    pub(crate) race: Option<Race>,
    /// More fields for its JSON.
    pub(crate) details: Option<Box<serde_json::Map<String, Value>>>,
}

/// What changed between being read and being used.
#[derive(Clone, Debug)]
pub(crate) enum Race {
    /// The file at this path of the root, or its index entry.
    File(Vec<u8>),
    Ref,
    /// Git failed as it does when some file changes under it.
    Suspected,
}

impl Error {
    pub(crate) fn invalid(message: impl Into<Message>, hint: impl Into<Message>) -> Self {
        ErrorKind::InvalidArgument.error(message, hint)
    }

    /// A failure of the system while doing `action`, such as "read src/main.rs".
    pub(crate) fn io(action: impl fmt::Display, cause: &std::io::Error) -> Self {
        ErrorKind::Io.error(
            format!("Could not {action}: {cause}."),
            "Mend the cause, then call again.",
        )
    }

    pub(crate) fn perhaps_a_race(self) -> Self {
        Self {
            race: Some(Race::Suspected),
            ..self
        }
    }

    /// The same with a line for each note, such as an ignored argument that may be the cause.
    pub(crate) fn with_notes(
        mut self,
        notes: impl IntoIterator<Item = impl Into<Message>>,
    ) -> Self {
        for note in notes {
            self.message += "\n";
            self.message += note;
        }
        self
    }

    /// The same in the words of a front end.
    pub(crate) fn reworded(mut self, wording: &dyn Wording) -> Self {
        self.message.reword(wording);
        self.hint.reword(wording);
        self
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The cause.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do next.
    pub fn hint(&self) -> &str {
        &self.hint
    }

    /// The text that a model gets.
    pub fn text(&self) -> String {
        let cause = format!("error ({}): {}", self.kind.as_str(), self.message());
        // The message may quote git or a hook, and either may print lines that open with `hint:`.
        let cause = quote_impostors(&cause, |_| false);
        let hint = quote_impostors(&self.hint, |_| false);
        format!("{cause}\nhint: {hint}\n")
    }

    /// The same as `{"error": {"kind", "message", "hint"}}`. That of a rebase also has `conflicts` and `pending`.
    pub fn json(&self) -> Value {
        let mut error =
            json!({"kind": self.kind.as_str(), "message": self.message, "hint": self.hint});
        for (name, value) in self.details.iter().flat_map(|details| details.iter()) {
            error[name] = value.clone();
        }
        json!({"error": error})
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Tries again, after growing pauses, for as long as `attempt` loses a race.
pub(crate) fn retrying<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    for pause in [10, 40, 160, 640] {
        match attempt() {
            Err(error) if error.race.is_some() => {
                std::thread::sleep(std::time::Duration::from_millis(pause))
            }
            settled => return settled,
        }
    }
    attempt()
}
