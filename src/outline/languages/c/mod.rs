//! C and C++. One scanner reads both, since macros that are not expanded derail their grammars.

mod head;
mod names;
mod scan;

use bstr::ByteSlice;

use crate::outline::conditions::Conditions;
use crate::outline::entry::{Dialect, LanguageEntry, OutlineReader, PLAIN};
use crate::outline::lex::Syntax;

#[cfg(feature = "lang-c")]
pub(super) static C: LanguageEntry = LanguageEntry {
    name: "c",
    extensions: &["c", "h"],
    syntax: Syntax::C,
    separator: "::",
    grammar: Some(|| tree_sitter_c::LANGUAGE.into()),
    reader: OutlineReader::Scanner(scan::scan),
    is_foreign: is_objective_c_header,
    conditions: CONDITIONS,
    naming: &names::NAMING,
    ..PLAIN
};

#[cfg(feature = "lang-cpp")]
pub(super) static CPP: LanguageEntry = LanguageEntry {
    name: "cpp",
    extensions: &[
        "cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "h++", "h", "inl", "ipp", "tcc", "tpp",
        "cppm", "ixx", "cu", "cuh", "ino",
    ],
    syntax: Syntax::C,
    separator: "::",
    grammar: Some(|| tree_sitter_cpp::LANGUAGE.into()),
    reader: OutlineReader::Scanner(scan::scan),
    is_foreign: is_objective_c_header,
    dialect: Some(Dialect {
        extensions: &["h"],
        is_used_by: looks_like_cpp,
    }),
    conditions: CONDITIONS,
    naming: &names::NAMING,
    ..PLAIN
};

/// The scanner would give false names for Objective-C, so such a header has no outline.
fn is_objective_c_header(extension: &str, head: &[u8]) -> bool {
    let declares_class =
        |line: &[u8]| line.starts_with(b"@interface") || line.starts_with(b"@protocol");
    extension == "h" && head.lines().any(declares_class)
}

/// Whether the first 8 KiB include a header such as `<vector>`, or have a line that only C++ could have.
fn looks_like_cpp(head: &[u8]) -> bool {
    head[..head.len().min(8 << 10)].lines().any(|line| {
        let includes_standard_header = line.starts_with(b"#include <") && !line.contains(&b'.');
        includes_standard_header
            || ["namespace ", "class ", "template"]
                .iter()
                .any(|word| line.starts_with_str(word))
    })
}

/// C has the labels too, since a header of C++ may pass for one of C. The slots and signals are Qt's.
const CONDITIONS: Conditions = Conditions {
    visibility_labels: &[
        "public",
        "protected",
        "private",
        "public slots",
        "protected slots",
        "private slots",
        "signals",
    ],
    ..Conditions::PREPROCESSOR
};
