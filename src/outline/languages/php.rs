//! PHP: namespaces, types, functions, methods and constants.

use crate::outline::entry::{LanguageEntry, Namesake, OutlineReader, PLAIN};
use crate::outline::grammar::Keep;
use crate::outline::lex::Syntax;

pub(super) static ENTRY: LanguageEntry = LanguageEntry {
    name: "php",
    extensions: &["php", "phtml"],
    interpreters: &["php"],
    syntax: Syntax::Php,
    separator: "::",
    grammar: Some(|| tree_sitter_php::LANGUAGE_PHP.into()),
    reader: OutlineReader::Query {
        sources: &[QUERY],
        keep: Some(&KEEP),
    },
    is_native_name,
    identifier_kinds: &["name"],
    ..PLAIN
};

const KEEP: Keep = Keep::words(
    &["class", "enum", "interface", "namespace", "trait"],
    &["function"],
);

const QUERY: &str = r#"
(namespace_definition name: _ @name) @definition.namespace
(class_declaration name: _ @name) @definition.class
(interface_declaration name: _ @name) @definition.interface
(trait_declaration name: _ @name) @definition.trait
(enum_declaration name: _ @name) @definition.enum

(function_definition name: _ @name) @definition.function
(method_declaration name: _ @name) @definition.method
(const_declaration (const_element . (name) @name)) @definition.constant

(formal_parameters) @opaque
"#;

/// `App\Order` names the `Order` that follows `namespace App;`. That statement does not span what follows it, so the
/// namespace is not among the definition's parents.
fn is_native_name(symbol: &str, namesake: &Namesake<'_>) -> bool {
    let Some((namespace, name)) = symbol.trim_start_matches('\\').rsplit_once('\\') else {
        return false;
    };
    if !(namesake.answers_to)(name) {
        return false;
    }
    let line = namesake.definition.line;
    let above = namesake
        .in_file
        .iter()
        .rfind(|each| each.kind == "namespace" && each.line <= line);
    above.is_some_and(|above| above.name == namespace)
}
