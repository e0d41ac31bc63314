//! Scala: types, objects, functions and properties.

use crate::outline::entry::{LanguageEntry, OutlineReader, PLAIN};
use crate::outline::grammar::Keep;
use crate::outline::lex::Syntax;

pub(super) static ENTRY: LanguageEntry = LanguageEntry {
    name: "scala",
    extensions: &["scala", "sc", "sbt"],
    interpreters: &["scala"],
    syntax: Syntax::Scala,
    grammar: Some(|| tree_sitter_scala::LANGUAGE.into()),
    reader: OutlineReader::Query {
        sources: &[QUERY],
        keep: Some(&KEEP),
    },
    ..PLAIN
};

const KEEP: Keep = Keep::words(
    &[
        "class",
        "enum",
        "extension",
        "given",
        "object",
        "package",
        "trait",
    ],
    &["class", "def", "object"],
);

const QUERY: &str = r#"
(package_clause name: _ @name body: _) @definition.module
(class_definition name: _ @name) @definition.class
[(object_definition name: _ @name) (package_object name: _ @name)] @definition.object
(trait_definition name: _ @name) @definition.trait
(enum_definition name: _ @name) @definition.enum
(given_definition name: _ @name) @definition.given
(type_definition name: _ @name) @definition.type

[(function_definition name: _ @name) (function_declaration name: _ @name)] @definition.function
([(val_definition pattern: (identifier) @name) (var_definition pattern: (identifier) @name) (val_declaration name: _ @name)]
  @definition.variable (#top-level?))

[(block) (indented_block) (lambda_expression)] @local
"#;
