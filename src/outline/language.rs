//! Which language a file is in.

use std::fmt;
use std::sync::LazyLock;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::table::{LanguageEntry, TABLE};

/// A language that has outlines.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Language(pub(super) usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum List {
    Extensions,
    FileNames,
    Interpreters,
}

impl Language {
    /// The language of a file, from its name or else its shebang. `head` is the first bytes of its text.
    pub(crate) fn detect(path: &[u8], head: &[u8]) -> Option<Self> {
        let name = path.rsplit_str("/").next()?;
        let extension = name
            .rsplit_once_str(".")
            .map(|(_, extension)| extension.to_ascii_lowercase());
        let known = |extension: &[u8]| Self::listing(extension, List::Extensions);
        let either = |first: &[u8], second: &[u8]| known(first).or(known(second));
        let by_extension = || match extension.as_deref()? {
            // Objective-C, of which C's reader would give false names.
            b"h" if head
                .lines()
                .any(|line| line.starts_with(b"@interface") || line.starts_with(b"@protocol")) =>
            {
                None
            }
            b"h" if looks_like_cpp(head) => either(b"hpp", b"h"),
            b"js" | b"jsx" if head[..head.len().min(1024)].contains_str("@flow") => {
                either(b"flow", b"js")
            }
            // Qt keeps its translations, which are XML, under this extension.
            b"ts" if head.starts_with(b"<?xml") => None,
            extension => known(extension),
        };
        Self::listing(name, List::FileNames)
            .or_else(by_extension)
            .or_else(|| Self::listing(interpreter(head)?, List::Interpreters))
    }

    pub(crate) fn name(self) -> &'static str {
        self.entry().name
    }

    pub(super) fn entry(self) -> &'static LanguageEntry {
        &TABLE[self.0]
    }

    /// The first language that has `word` in that list. Every file of a search is looked up.
    fn listing(word: &[u8], list: List) -> Option<Self> {
        static BY_WORD: LazyLock<FxHashMap<(List, &[u8]), Language>> = LazyLock::new(|| {
            let mut by_word = FxHashMap::default();
            for (index, entry) in TABLE.iter().enumerate() {
                for (list, words) in [
                    (List::Extensions, entry.extensions),
                    (List::FileNames, entry.file_names),
                    (List::Interpreters, entry.interpreters),
                ] {
                    for word in words.split_ascii_whitespace() {
                        by_word
                            .entry((list, word.as_bytes()))
                            .or_insert(Language(index));
                    }
                }
            }
            by_word
        });
        BY_WORD.get(&(list, word)).copied()
    }
}

impl fmt::Debug for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

fn looks_like_cpp(head: &[u8]) -> bool {
    let head = &head[..head.len().min(8 << 10)];
    let is_standard_header = |line: &[u8]| line.starts_with(b"#include <") && !line.contains(&b'.');
    let opens = |line: &[u8]| {
        ["namespace ", "class ", "template"]
            .iter()
            .any(|word| line.starts_with_str(word))
    };
    head.lines()
        .any(|line| is_standard_header(line) || opens(line))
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
