//! Callers' regular expressions.

use regex::bytes::{Regex, RegexBuilder};

use super::error::{Error, Result};

/// Compiles the regex that came as the argument `name`.
pub(crate) fn compile(name: &str, pattern: &str) -> Result<Regex> {
    build(name, &RegexBuilder::new(pattern))
}

/// The same, for a regex with flags of its own.
pub(crate) fn build(name: &str, builder: &RegexBuilder) -> Result<Regex> {
    builder.build().map_err(|cause| {
        let cause = cause.to_string();
        // The lines before the last repeat the pattern and point into it.
        let reason = cause.lines().last().unwrap_or_default().trim_start_matches("error: ").trim_end_matches('.');
        Error::invalid(
            format!("`{name}` is not a valid regex: {reason}."),
            r"Put \ before any of ( ) [ ] { } . * + ? | ^ $ that is plain text. There is no look-around.",
        )
    })
}
