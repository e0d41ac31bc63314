//! The two ways a command fails: a wrong command line (exit code 2), and an error (exit code 1).

use std::{fmt, io};

use morsel::{Error, ErrorKind};

#[derive(Debug)]
pub enum Failure {
    Usage(String),
    Error(Error),
}

impl Failure {
    pub fn usage(message: impl Into<String>) -> Self {
        Self::Usage(message.into())
    }

    pub fn new(kind: ErrorKind, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Error(kind.error(message, hint))
    }

    /// A failure of the system while doing `action`, such as "read standard input".
    pub fn io(action: impl fmt::Display, cause: &io::Error) -> Self {
        Self::new(
            ErrorKind::Io,
            format!("Could not {action}: {cause}."),
            "Mend the cause, then run it again.",
        )
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}
