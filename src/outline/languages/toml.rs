//! TOML: tables and keys.

use crate::outline::entry::{LanguageEntry, OutlineReader, PLAIN};
use crate::outline::lex::Syntax;

pub(super) static ENTRY: LanguageEntry = LanguageEntry {
    name: "toml",
    extensions: &["toml"],
    file_names: &["Cargo.lock", "Pipfile", "poetry.lock", "uv.lock"],
    syntax: Syntax::Hash,
    grammar: Some(|| tree_sitter_toml_ng::LANGUAGE.into()),
    reader: OutlineReader::Query {
        sources: &[QUERY],
        keep: None,
    },
    is_code: false,
    ..PLAIN
};

const QUERY: &str = r#"
[(table . (_) @name) (table_array_element . (_) @name)] @definition.table
(pair . (_) @name) @definition.key

[(array) (inline_table)] @opaque
"#;
