//! CSS: rules, at-rules and keyframes.

use crate::outline::entry::{LanguageEntry, Namesake, OutlineReader, PLAIN};
use crate::outline::grammar::Keep;
use crate::outline::lex::Syntax;

pub(super) static ENTRY: LanguageEntry = LanguageEntry {
    name: "css",
    extensions: &["css"],
    syntax: Syntax::Css,
    separator: " > ",
    grammar: Some(|| tree_sitter_css::LANGUAGE.into()),
    reader: OutlineReader::Query {
        sources: &[QUERY],
        keep: Some(&KEEP),
    },
    is_native_name,
    ..PLAIN
};

const KEEP: Keep = Keep::NESTED;

const QUERY: &str = r#"
(rule_set (selectors) @name @head) @definition.rule
(keyframes_statement (keyframes_name) @name @head) @definition.keyframes

; An at-rule is named by all that comes before its block.
[
  (media_statement (block) @body)
  (supports_statement (block) @body)
  (scope_statement (block) @body)
  (at_rule (block) @body)
] @definition.rule

(declaration) @opaque
"#;

/// One selector of a list names its rule: `a:hover` finds `a:hover, a:focus { … }`.
fn is_native_name(symbol: &str, namesake: &Namesake<'_>) -> bool {
    let rule = namesake.definition;
    rule.kind == "rule"
        && rule
            .name
            .split(',')
            .any(|selector| selector.trim() == symbol)
}
