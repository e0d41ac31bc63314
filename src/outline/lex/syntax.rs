//! The families of languages that the lexer tells apart.

/// How a language writes comments and strings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    C,
    CSharp,
    Css,
    Go,
    Java,
    JavaScript,
    Json,
    Kotlin,
    Php,
    Python,
    Rust,
    Scala,
    Sql,
    Swift,
    /// `#` comments and plain strings.
    Hash,
    /// `--` comments and plain strings.
    Dashes,
    /// Prose or tags, which are never lexed.
    Markup,
}

impl Syntax {
    /// What opens a comment that runs to the end of its line.
    pub(crate) fn line_comment(self) -> Option<&'static str> {
        match self {
            Self::Css | Self::Markup => None,
            Self::Hash | Self::Python => Some("#"),
            Self::Dashes | Self::Sql => Some("--"),
            _ => Some("//"),
        }
    }

    pub(crate) fn has_block_comments(self) -> bool {
        !matches!(
            self,
            Self::Dashes | Self::Hash | Self::Python | Self::Markup
        )
    }

    /// Whether a definition's docs are a string inside its body, rather than a comment above it.
    pub(crate) fn has_docstrings(self) -> bool {
        self == Self::Python
    }

    pub(super) fn nests_comments(self) -> bool {
        matches!(self, Self::Kotlin | Self::Rust | Self::Scala | Self::Swift)
    }
}
