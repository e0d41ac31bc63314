//! Which language a file is in.

use std::fmt;
use std::sync::LazyLock;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::entry::LanguageEntry;
use super::languages;
use super::names::Naming;
use super::visibility::VisibilityRules;

/// A language that has outlines, as its index in `languages::ALL`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Language(pub(super) usize);

/// The languages by the words that their entries list. Every file of a search is looked up here.
#[derive(Default)]
struct LanguageIndex {
    by_extension: FxHashMap<&'static [u8], Language>,
    by_file_name: FxHashMap<&'static [u8], Language>,
    by_interpreter: FxHashMap<&'static [u8], Language>,
    dialects_by_extension: FxHashMap<&'static [u8], Language>,
}

static INDEX: LazyLock<LanguageIndex> = LazyLock::new(|| {
    let mut index = LanguageIndex::default();
    for (position, entry) in languages::ALL.iter().enumerate() {
        let add = |map: &mut FxHashMap<&'static [u8], Language>, words: &[&'static str]| {
            for word in words {
                map.entry(word.as_bytes()).or_insert(Language(position));
            }
        };
        add(&mut index.by_extension, entry.extensions);
        add(&mut index.by_file_name, entry.file_names);
        add(&mut index.by_interpreter, entry.interpreters);
        if let Some(dialect) = &entry.dialect {
            add(&mut index.dialects_by_extension, dialect.extensions);
        }
    }
    index
});

impl Language {
    /// The language of a file, from its name or else its shebang. `head` is the first bytes of its text.
    pub(crate) fn detect(path: &[u8], head: &[u8]) -> Option<Self> {
        let name = path.rsplit_str("/").next()?;
        if let Some(language) = INDEX.by_file_name.get(name) {
            return Some(*language);
        }
        Self::by_extension(name, head)
            .or_else(|| INDEX.by_interpreter.get(interpreter(head)?).copied())
    }

    fn by_extension(name: &[u8], head: &[u8]) -> Option<Self> {
        let extension = name.rsplit_once_str(".")?.1.to_ascii_lowercase();
        let language = match INDEX.dialects_by_extension.get(&extension[..]) {
            Some(dialect) if dialect.is_dialect_of(head) => *dialect,
            _ => *INDEX.by_extension.get(&extension[..])?,
        };
        if (language.entry().is_foreign)(extension.to_str().ok()?, head) {
            return None;
        }
        Some(language)
    }

    fn is_dialect_of(self, head: &[u8]) -> bool {
        self.entry()
            .dialect
            .as_ref()
            .is_some_and(|dialect| (dialect.is_used_by)(head))
    }

    pub(crate) fn name(self) -> &'static str {
        self.entry().name
    }

    /// False for data and prose, such as JSON and Markdown.
    pub(crate) fn is_code(self) -> bool {
        self.entry().is_code
    }

    /// Whether the types of parameters are hints, which the language itself does not check.
    pub(crate) fn has_type_hints(self) -> bool {
        self.entry().has_type_hints
    }

    pub(crate) fn visibility(self) -> &'static VisibilityRules {
        &self.entry().visibility
    }

    pub(crate) fn naming(self) -> &'static Naming {
        self.entry().naming
    }

    pub(super) fn entry(self) -> &'static LanguageEntry {
        languages::ALL[self.0]
    }
}

impl fmt::Debug for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// `python` from `#!/usr/bin/env -S python3.11 -u`.
fn interpreter(head: &[u8]) -> Option<&[u8]> {
    let line = head
        .strip_prefix(b"\xef\xbb\xbf")
        .unwrap_or(head)
        .strip_prefix(b"#!")?
        .lines()
        .next()?;
    let programs = line
        .fields()
        .filter(|word| !word.starts_with(b"-") && !word.contains(&b'='));
    let program = programs
        .filter_map(|word| word.rsplit_str("/").next())
        .find(|program| *program != b"env")?;
    Some(program.trim_end_with(|each| each.is_ascii_digit() || each == '.'))
}
