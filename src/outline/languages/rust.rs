//! Rust: items, `impl` blocks and their members, also inside macros such as `cfg_unix! { … }`.

mod imports;
mod macros;
mod names;

use crate::outline::conditions::Conditions;
use crate::outline::entry::{LanguageEntry, OutlineReader, PLAIN};
use crate::outline::found::Found;
use crate::outline::grammar::Keep;
use crate::outline::layout::{LayoutRules, Site};
use crate::outline::lex::Syntax;
use crate::outline::names::WordList;
use crate::outline::visibility::{Visibility, VisibilityRules};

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
    layout: Some(&LAYOUT),
    conditions: Conditions {
        above_block: &["#[cfg("],
        of_file: &["#![cfg("],
        ..Conditions::NONE
    },
    naming: &names::NAMING,
    unwritten_result: "()",
    visibility: VisibilityRules {
        modifiers: &[
            ("pub", Visibility::Public),
            ("pub(crate)", Visibility::Crate),
            ("pub(in", Visibility::Crate),
            ("pub(super)", Visibility::ParentModule),
        ],
        of_top_level: Visibility::Module,
        of_member: Visibility::Module,
        of_import: Visibility::Module,
        is_by_capital: false,
    },
    refine: blanket_impls_by_trait,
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

static LAYOUT: LayoutRules = LayoutRules {
    literals: &[
        "string_literal",
        "raw_string_literal",
        "char_literal",
        "lifetime",
        "label",
    ],
    is_verbatim: may_be_quoted,
    is_optional,
    exact_comments: &["///", "//!", "/**", "/*!"],
    macro_inputs: &[
        "token_tree",
        "token_tree_pattern",
        "token_repetition",
        "token_repetition_pattern",
    ],
    import_lists: &["use_list"],
    ..LayoutRules::FREE_FORM
};

/// The standard macros that make no text of their input.
const MACROS_BLIND_TO_SPACING: WordList = WordList(
    "assert assert_eq assert_ne cfg debug_assert debug_assert_eq debug_assert_ne eprint eprintln format format_args \
     matches panic print println todo unimplemented unreachable vec write writeln",
);
const ATTRIBUTES_BLIND_TO_SPACING: WordList =
    WordList("allow cfg deny deprecated derive expect forbid repr warn");

/// Whether the node is the input of a macro that may see its spacing. `stringify!(a+b)` is not `stringify!(a + b)`, and
/// any macro may hand its input on to that.
fn may_be_quoted(site: &Site<'_>) -> bool {
    if site.node().kind() != "token_tree" {
        return false;
    }
    let mut earlier = site.siblings[..site.index]
        .iter()
        .rev()
        .filter(|node| !node.is_extra());
    let blind = if site.parent.kind() == "attribute" {
        ATTRIBUTES_BLIND_TO_SPACING
    } else {
        match earlier.next().map(|mark| mark.kind()) {
            Some("!") => MACROS_BLIND_TO_SPACING,
            // An attribute in a macro's input is not parsed.
            Some("#") => return true,
            _ => return false,
        }
    };
    let is_blind = earlier
        .next()
        .is_some_and(|name| blind.has(site.text_of(*name)));
    let has_path = earlier.next().is_some_and(|mark| mark.kind() == "::");
    !is_blind || has_path
}

/// No comma in a macro's input is optional, since only the macro knows what it means.
fn is_optional(site: &Site<'_>) -> bool {
    if site.node().kind() != "," {
        return false;
    }
    // No comma may follow `..` in a struct, as in `Point { x, ..origin }`.
    let is_last = || {
        site.is_last_comma()
            && !site
                .previous()
                .is_some_and(|item| site.text_of(item).starts_with(".."))
    };
    match site.parent.kind() {
        // `(a,)` is a tuple and `(a)` is not.
        "tuple_expression" | "tuple_pattern" | "tuple_type" => is_last() && site.follows_a_comma(),
        "arguments"
        | "parameters"
        | "array_expression"
        | "use_list"
        | "enum_variant_list"
        | "field_declaration_list"
        | "ordered_field_declaration_list"
        | "field_initializer_list"
        | "struct_pattern"
        | "tuple_struct_pattern"
        | "type_arguments"
        | "type_parameters" => is_last(),
        "where_clause" => {
            site.next().is_none() && site.previous().is_some_and(|item| item.is_named())
        }
        "match_arm" => site.source[site.node().end_byte()..]
            .trim_start()
            .starts_with('}'),
        _ => false,
    }
}

/// Names `impl<M> Matcher for &M` as `Matcher for &M`. A type parameter alone would not tell it from any other block.
fn blanket_impls_by_trait(text: &str, mut found: Vec<Found>) -> Vec<Found> {
    for block in found.iter_mut().filter(|each| each.kind == "impl") {
        let name = &text[block.name.clone()];
        let before_name = text
            .get(block.head.start..block.name.start)
            .unwrap_or_default();
        let Some((head, _)) = before_name.rsplit_once(" for ") else {
            continue;
        };
        let after_keyword = head.split_once("impl").map_or("", |(_, after)| after);
        let (parameters, implemented) = after_keyword.split_at(generics_length(after_keyword));
        let declares_name = parameters
            .split(['<', ','])
            .any(|each| each.split([':', '>']).next().map(str::trim) == Some(name));
        if declares_name || name.len() == 1 {
            block.name.start = block.head.start + head.len() - implemented.trim_start().len();
        }
    }
    found
}

/// The length of the `<…>` that `text` begins with, or 0.
fn generics_length(text: &str) -> usize {
    let mut depth = 0;
    for (index, character) in text.char_indices() {
        match character {
            '<' => depth += 1,
            _ if depth == 0 => break,
            '>' if text[..index].ends_with('-') => {}
            '>' if depth == 1 => return index + 1,
            '>' => depth -= 1,
            _ => {}
        }
    }
    0
}
