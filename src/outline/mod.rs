//! Outlines: the definitions in a text, with their spans and nesting. Pure: text in, data out.

// The languages share their machinery, so a build with only some of them leaves parts of it unused.
#![cfg_attr(not(feature = "languages"), allow(dead_code, unused_imports))]

mod found;
mod grammar;
mod label;
mod language;
mod lex;
mod lookup;
mod mask;
mod scan;
mod table;
#[cfg(all(test, feature = "languages"))]
mod tests;

use std::fmt;

pub(crate) use grammar::syntax_tree;
pub(crate) use language::Language;
use table::Reader;

/// Above this size a file gets no outline.
pub(crate) const MAX_BYTES: usize = 32 << 20;

/// A file with more gets no outline, which bounds the memory that one takes.
const MAX_DEFINITIONS: usize = 2_000_000;

/// Definitions nest at most this deep; deeper ones count as part of what holds them.
const MAX_DEPTH: usize = 32;

/// A name or a signature has at most this many characters.
const MAX_LABEL: usize = 200;

/// One named thing in a file. Lines count from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Definition {
    pub(crate) name: String,
    /// `function`, `method`, `class`, `struct`, `heading`, ...
    pub(crate) kind: &'static str,
    /// Where the name is.
    pub(crate) line: usize,
    /// The first line of the span, with decorators, attributes and doc comment.
    pub(crate) start_line: usize,
    pub(crate) end_line: usize,
    /// The index of the definition that holds this one.
    pub(crate) parent: Option<usize>,
    /// 0 at the top level.
    pub(crate) depth: usize,
    /// The declaration without its body, on one line of bounded length. It holds the name.
    pub(crate) signature: String,
    /// What it belongs to without being nested in it: a Go receiver, or `Foo` of `void Foo::bar() {}`.
    pub(crate) owner: Option<String>,
}

/// Why a text has no outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Skipped {
    TooLarge,
    Crowded,
    TooSlow,
    /// It would overrun the stack or a buffer of the grammar.
    TooDeep,
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge => write!(f, "the file is larger than {} MiB", MAX_BYTES >> 20),
            Self::Crowded => write!(f, "the file has more than {MAX_DEFINITIONS} definitions"),
            Self::TooSlow => f.write_str("the file takes too long to parse"),
            Self::TooDeep => f.write_str("the file is nested too deeply to parse"),
        }
    }
}

/// The definitions of one text, in source order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outline {
    language: Option<Language>,
    definitions: Vec<Definition>,
}

impl Outline {
    pub(crate) fn of(language: Language, text: &str) -> Result<Self, Skipped> {
        if text.len() > MAX_BYTES {
            return Err(Skipped::TooLarge);
        }
        let (text, conflicts) = mask::conflicts(text.trim_start_matches('\u{feff}'));
        let row = language.row();
        let masked = (row.mask)(&text);
        let found = match &row.reader {
            Reader::Scanner(scan) => scan(&masked),
            Reader::Query(source, skeleton) => grammar::read(language, source, *skeleton, &masked)?,
        };
        if found.len() > MAX_DEFINITIONS {
            return Err(Skipped::Crowded);
        }
        let mut definitions = found::assemble(&text, row.syntax, found);
        mask::close_conflicts(&mut definitions, &conflicts);
        Ok(Self {
            language: Some(language),
            definitions,
        })
    }

    pub(crate) fn definitions(&self) -> &[Definition] {
        &self.definitions
    }
}

/// Whether the grammar accepts the whole text; `None` when it cannot tell.
pub(crate) fn parses_cleanly(language: Language, text: &str) -> Option<bool> {
    let tree = syntax_tree(language, text).ok()??;
    Some(!tree.root_node().has_error())
}
