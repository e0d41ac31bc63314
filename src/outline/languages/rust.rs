//! Rust: items, `impl` blocks and their members, also inside macros such as `cfg_unix! { … }`.

use crate::outline::entry::{LanguageEntry, OutlineReader, PLAIN};
use crate::outline::grammar::Keep;
use crate::outline::lex::Syntax;

pub(super) static ENTRY: LanguageEntry = LanguageEntry {
    name: "rust",
    extensions: &["rs"],
    interpreters: &["rust-script", "cargo"],
    syntax: Syntax::Rust,
    separator: "::",
    grammar: Some(|| tree_sitter_rust::LANGUAGE.into()),
    reader: OutlineReader::Query {
        sources: &[QUERY],
        keep: Some(&KEEP),
    },
    ..PLAIN
};

const KEEP: Keep = Keep::words(
    &["extern", "impl", "mod", "trait"],
    &["enum", "fn", "macro_rules", "struct", "union"],
);

const QUERY: &str = r#"
(attribute_item) @attached

[(function_item name: _ @name) (function_signature_item name: _ @name)] @definition.function
(struct_item name: _ @name) @definition.struct
(enum_item name: _ @name) @definition.enum
(union_item name: _ @name) @definition.union
(trait_item name: _ @name) @definition.trait
(mod_item name: _ @name) @definition.module
(macro_definition name: _ @name @head) @definition.macro

(impl_item type: [
  (generic_type type: [(scoped_type_identifier name: _ @name) (_) @name])
  (scoped_type_identifier name: _ @name)
  (dynamic_type trait: (type_identifier) @name)
  (reference_type type: [
    (generic_type type: [(scoped_type_identifier name: _ @name) (_) @name])
    (scoped_type_identifier name: _ @name)
    (_) @name
  ])
  (_) @name
]) @definition.impl

([(type_item name: _ @name) (associated_type name: _ @name)] @definition.type (#top-level?))
((const_item name: _ @name) @definition.constant (#top-level?))
((static_item name: _ @name) @definition.variable (#top-level?))

(block) @local
[(parameters) (token_tree) (use_declaration) (type_parameters) (where_clause) (macro_rule)] @opaque
"#;
