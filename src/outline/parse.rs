//! From a text to its outline: mask what would mislead, run the language's reader, assemble what it found.

use super::assemble::assemble;
use super::definition::Definition;
use super::entry::OutlineReader;
use super::found::NOT_UNDERSTOOD;
use super::grammar::{self, syntax_tree};
use super::language::Language;
use super::lex::Lexer;
use super::limits::{MAX_BYTES, MAX_DEFINITIONS, Skipped};
use super::lines::LineCounter;
use super::mask;

/// The definitions of one text, in source order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outline {
    pub(super) language: Option<Language>,
    pub(super) definitions: Vec<Definition>,
    /// Where the first part that the grammar did not understand begins.
    doubtful_line: Option<usize>,
}

impl Outline {
    pub(crate) fn of(language: Language, text: &str) -> Result<Self, Skipped> {
        if text.len() > MAX_BYTES {
            return Err(Skipped::TooLarge);
        }
        let (text, conflicts) = mask::conflicts(text.trim_start_matches('\u{feff}'));
        let entry = language.entry();
        let masked = (entry.mask)(&text);
        let mut found = match &entry.reader {
            OutlineReader::Scanner(scan) => scan(&masked),
            OutlineReader::Query { sources, keep } => {
                grammar::read(language, sources, *keep, &masked)?
            }
        };
        let first_doubt = found
            .extract_if(.., |each| each.kind == NOT_UNDERSTOOD)
            .map(|each| each.span.start)
            .min();
        let doubtful_line = first_doubt.map(|offset| LineCounter::new(&text).peek(offset));
        let found = (entry.refine)(&text, found);
        if found.len() > MAX_DEFINITIONS {
            return Err(Skipped::Crowded);
        }
        let mut definitions = assemble(&text, entry.syntax, found);
        mask::close_conflicts(&mut definitions, &conflicts);
        Ok(Self {
            language: Some(language),
            definitions,
            doubtful_line,
        })
    }

    /// Says that definitions may be missing, if so.
    pub(crate) fn doubt(&self) -> Option<String> {
        self.doubtful_line.map(|line| format!("Part of the file, from line {line}, was not understood; a definition there may be missing."))
    }

    /// False for the outline of data or prose, whose definitions are keys and headings.
    pub(crate) fn is_of_code(&self) -> bool {
        self.language.is_some_and(Language::is_code)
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

impl Language {
    /// The identifiers and keywords of a text, outside its comments and strings.
    pub(crate) fn words_in_code(self, text: &str) -> impl Iterator<Item = &str> {
        let words = Lexer::new(text, self.entry().syntax).map(|token| token.word(text));
        words.filter(|word| !word.is_empty())
    }
}
