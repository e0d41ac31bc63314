//! Swift: types, extensions, functions and properties.

use crate::outline::conditions::Conditions;
use crate::outline::entry::{LanguageEntry, OutlineReader, PLAIN};
use crate::outline::grammar::Keep;
use crate::outline::lex::Syntax;

pub(super) static ENTRY: LanguageEntry = LanguageEntry {
    name: "swift",
    extensions: &["swift"],
    interpreters: &["swift"],
    syntax: Syntax::Swift,
    grammar: Some(|| tree_sitter_swift::LANGUAGE.into()),
    reader: OutlineReader::Query {
        sources: &[QUERY],
        keep: Some(&KEEP),
    },
    conditions: Conditions::PREPROCESSOR,
    ..PLAIN
};

const KEEP: Keep = Keep::words(
    &["actor", "class", "enum", "extension", "protocol", "struct"],
    &["func"],
);

const QUERY: &str = r#"
(class_declaration declaration_kind: "struct" name: _ @name) @definition.struct
(class_declaration declaration_kind: "enum" name: _ @name) @definition.enum
(class_declaration declaration_kind: "extension" name: _ @name) @definition.extension
(class_declaration name: _ @name) @definition.class
(protocol_declaration name: _ @name) @definition.protocol
[(typealias_declaration name: _ @name) (associatedtype_declaration name: _ @name)] @definition.type

[(function_declaration name: _ @name) (protocol_function_declaration name: _ @name)] @definition.function
(init_declaration name: _ @name) @definition.constructor
[(deinit_declaration "deinit" @name) (subscript_declaration "subscript" @name)] @definition.method
([
  (property_declaration name: (pattern (simple_identifier) @name))
  (protocol_property_declaration name: (pattern (simple_identifier) @name))
] @definition.property (#top-level?))

(statements) @local
"#;
