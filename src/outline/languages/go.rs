//! Go: functions, methods with their receiver, types, interface methods, constants and variables.

mod imports;
mod names;

use crate::outline::conditions::Conditions;
use crate::outline::entry::{LanguageEntry, OutlineReader, PLAIN};
use crate::outline::grammar::Keep;
use crate::outline::layout::{CodeToken, LayoutRules, LineBreak, Site};
use crate::outline::lex::Syntax;
use crate::outline::visibility::VisibilityRules;

pub(super) static ENTRY: LanguageEntry = LanguageEntry {
    name: "go",
    extensions: &["go"],
    syntax: Syntax::Go,
    grammar: Some(|| tree_sitter_go::LANGUAGE.into()),
    reader: OutlineReader::Query {
        sources: &[QUERY],
        keep: Some(&KEEP),
    },
    layout: Some(&LAYOUT),
    conditions: Conditions {
        of_file: &["//go:build"],
        ..Conditions::NONE
    },
    naming: &names::NAMING,
    unwritten_result: "()",
    visibility: VisibilityRules {
        is_by_capital: true,
        ..VisibilityRules::UNMARKED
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

static LAYOUT: LayoutRules = LayoutRules {
    literals: &[
        "interpreted_string_literal",
        "raw_string_literal",
        "rune_literal",
    ],
    line_breaks: automatic_semicolons,
    is_optional,
    exact_comments: &["/*"],
    ..LayoutRules::FREE_FORM
};

/// A line break is a semicolon after any token that could end a statement. One may be left out before the bracket
/// that closes a list of statements or declarations, so `{ f() }` may be one line or three.
fn automatic_semicolons(tokens: &[CodeToken<'_>]) -> Option<Vec<LineBreak>> {
    const LISTS: [&str; 10] = [
        "block",
        "field_declaration_list",
        "interface_type",
        "expression_switch_statement",
        "type_switch_statement",
        "select_statement",
        "import_spec_list",
        "const_declaration",
        "var_spec_list",
        "type_declaration",
    ];
    let mut breaks = Vec::new();
    for (last, next) in tokens.iter().zip(tokens.iter().skip(1)) {
        let is_operator = last
            .text
            .chars()
            .all(|each| "+-*/%&|^<>=!:,.;~([{".contains(each));
        let may_end = !is_operator || matches!(last.text, "++" | "--");
        let closes_list = matches!(next.text, "}" | ")") && LISTS.contains(&next.parent);
        if next.indentation.is_some() && may_end && !closes_list {
            breaks.push(LineBreak::before(next));
        }
    }
    Some(breaks)
}

fn is_optional(site: &Site<'_>) -> bool {
    matches!(
        site.parent.kind(),
        "argument_list" | "parameter_list" | "literal_value"
    ) && site.is_last_comma()
}
