//! Java: types, methods, constructors and constants, those of anonymous classes too.

mod implicit;
mod imports;
mod names;

use crate::outline::entry::{LanguageEntry, OutlineReader, PLAIN};
use crate::outline::grammar::Keep;
use crate::outline::layout::LayoutRules;
use crate::outline::lex::Syntax;
use crate::outline::visibility::{Visibility, VisibilityRules};

pub(super) static ENTRY: LanguageEntry = LanguageEntry {
    name: "java",
    extensions: &["java"],
    interpreters: &["java"],
    syntax: Syntax::Java,
    grammar: Some(|| tree_sitter_java::LANGUAGE.into()),
    reader: OutlineReader::Query {
        sources: &[QUERY],
        keep: Some(&KEEP),
    },
    layout: Some(&LAYOUT),
    naming: &names::NAMING,
    visibility: VisibilityRules {
        modifiers: &[
            ("public", Visibility::Public),
            ("protected", Visibility::PackageAndSubclasses),
            ("private", Visibility::File),
        ],
        of_top_level: Visibility::Package,
        of_member: Visibility::Package,
        ..VisibilityRules::UNMARKED
    },
    ..PLAIN
};

const KEEP: Keep = Keep::words(&["class", "enum", "interface", "new", "record"], &[]);

const QUERY: &str = r#"
(class_declaration name: _ @name) @definition.class
[(interface_declaration name: _ @name) (annotation_type_declaration name: _ @name)] @definition.interface
(enum_declaration name: _ @name) @definition.enum
(record_declaration name: _ @name) @definition.record

[(method_declaration name: _ @name) (annotation_type_element_declaration name: _ @name)] @definition.method
[(constructor_declaration name: _ @name) (compact_constructor_declaration name: _ @name)] @definition.constructor

(enum_constant name: _ @name @head) @holder.constant
([(field_declaration declarator: (_ name: _ @name)) (constant_declaration declarator: (_ name: _ @name))]
  @definition.constant (#upper-case? @name))
(field_declaration declarator: (_ name: _ @name)) @holder.variable

[(formal_parameters) (modifiers) (import_declaration)] @opaque
"#;

static LAYOUT: LayoutRules = LayoutRules {
    literals: &["string_literal", "character_literal"],
    is_optional: |site| {
        let lists = [
            "array_initializer",
            "element_value_array_initializer",
            "enum_body",
        ];
        lists.contains(&site.parent.kind()) && site.is_last_comma()
    },
    // These are Markdown, in which two spaces at its end break a line.
    exact_comments: &["///"],
    ..LayoutRules::FREE_FORM
};
