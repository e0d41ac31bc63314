//! JavaScript, with JSX. Most of its query is in `ecmascript`.

use super::ecmascript;
use crate::outline::entry::{LanguageEntry, OutlineReader, PLAIN};
use crate::outline::lex::Syntax;

pub(super) static ENTRY: LanguageEntry = LanguageEntry {
    name: "javascript",
    extensions: &["js", "mjs", "cjs", "jsx"],
    interpreters: &["node", "nodejs", "bun", "zx"],
    syntax: Syntax::JavaScript,
    grammar: Some(|| tree_sitter_javascript::LANGUAGE.into()),
    reader: OutlineReader::Query {
        sources: &[QUERY, ecmascript::QUERY],
        keep: Some(&ecmascript::KEEP),
    },
    refine: ecmascript::re_exports_by_name,
    layout: Some(&ecmascript::LAYOUT),
    conditions: ecmascript::CONDITIONS,
    visibility: ecmascript::VISIBILITY,
    naming: &ecmascript::names::JAVASCRIPT,
    ..PLAIN
};

const QUERY: &str = r#"
(field_definition property: _ @name value: [(arrow_function body: _ @body) (function_expression body: _ @body)])
  @definition.method
(field_definition property: _ @name value: (object)) @holder.property
"#;
