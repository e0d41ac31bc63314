//! Go: functions, methods with their receiver, types, interface methods, constants and variables.

use crate::outline::entry::{LanguageEntry, OutlineReader, PLAIN};
use crate::outline::grammar::Keep;
use crate::outline::lex::Syntax;

pub(super) static ENTRY: LanguageEntry = LanguageEntry {
    name: "go",
    extensions: &["go"],
    syntax: Syntax::Go,
    grammar: Some(|| tree_sitter_go::LANGUAGE.into()),
    reader: OutlineReader::Query {
        sources: &[QUERY],
        keep: Some(&KEEP),
    },
    ..PLAIN
};

const KEEP: Keep = Keep::words(&["interface"], &[]);

const QUERY: &str = r#"
(function_declaration name: _ @name) @definition.function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: [(pointer_type . (_) @owner) (_) @owner]))?
  name: _ @name) @definition.method
((method_elem name: _ @name) @definition.method (#top-level?))

; In a group, each entry is a definition of its own.
[(type_declaration "(") (const_declaration "(") (var_declaration (var_spec_list))] @plain
[(type_declaration) (const_declaration) (var_declaration)] @wrapper

(type_spec name: _ @name type: (struct_type)) @definition.struct
(type_spec name: _ @name type: (interface_type)) @definition.interface
[(type_spec name: _ @name) (type_alias name: _ @name)] @definition.type
((var_spec name: _ @word) @opaque (#any-of? @word "_"))
((const_spec name: _ @word) @opaque (#any-of? @word "_"))
(const_spec name: _ @name) @definition.constant
(var_spec name: _ @name) @definition.variable

[(block) (parameter_list) (type_parameter_list) (field_declaration_list) (expression_list)] @opaque
"#;
