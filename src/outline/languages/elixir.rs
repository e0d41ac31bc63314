//! Elixir: modules, protocols, functions, macros, types, callbacks and tests.

use tree_sitter::Node;

use crate::outline::entry::{LanguageEntry, Namesake, OutlineReader, PLAIN};
use crate::outline::lex::Syntax;
use crate::outline::names::{
    Builder, Meaning, NO_NAMING, Namespaces, Naming, NodeExt, ScopeKind, Signature, WordList,
};

pub(super) static ENTRY: LanguageEntry = LanguageEntry {
    name: "elixir",
    extensions: &["ex", "exs"],
    interpreters: &["elixir"],
    syntax: Syntax::Hash,
    grammar: Some(|| tree_sitter_elixir::LANGUAGE.into()),
    reader: OutlineReader::Query {
        sources: &[QUERY],
        keep: None,
    },
    is_native_name,
    identifier_kinds: &["alias"],
    naming: &NAMING,
    ..PLAIN
};

const QUERY: &str = r#"
((unary_operator operand: (call target: (identifier) @word)) @attached
  (#any-of? @word "doc" "spec" "impl" "deprecated" "typedoc" "tag"))
((unary_operator operand: (call target: (identifier) @word
  (arguments . (binary_operator left: [(identifier) @name (call target: (identifier) @name)] @head)))) @definition.type
  (#any-of? @word "type" "typep" "opaque"))

((unary_operator operand: (call target: (identifier) @word (arguments . (binary_operator left: [
  (identifier) @name
  (call target: (identifier) @name)
  (binary_operator left: (call target: (identifier) @name))
] @head)))) @definition.callback
  (#any-of? @word "callback" "macrocallback"))

((call target: (identifier) @word (arguments . (_) @name) @head) @definition.module (#any-of? @word "defmodule"))
((call target: (identifier) @word (arguments . (_) @name) @head) @definition.protocol (#any-of? @word "defprotocol"))
((call target: (identifier) @word (arguments . (_) @name) @head) @definition.impl (#any-of? @word "defimpl"))

((call target: (identifier) @word (arguments . [
  (identifier) @name
  (call target: (identifier) @name)
  (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "when")
  (binary_operator operator: _ @name)
] @head)) @definition.function
  (#any-of? @word "def" "defp" "defdelegate" "defguard" "defguardp" "defn" "defnp"))

((call target: (identifier) @word (arguments . [
  (identifier) @name
  (call target: (identifier) @name)
  (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "when")
  (binary_operator operator: _ @name)
] @head)) @definition.macro
  (#any-of? @word "defmacro" "defmacrop"))

((call target: (identifier) @word (arguments . (string) @name @head) (do_block)) @definition.test
  (#any-of? @word "describe" "test"))
"#;

/// `total/1` and `&total/1` name the function `total`, whatever its arity.
fn is_native_name(symbol: &str, namesake: &Namesake<'_>) -> bool {
    let Some((name, arity)) = symbol.rsplit_once('/') else {
        return false;
    };
    arity.parse::<u8>().is_ok() && (namesake.answers_to)(name.trim_start_matches('&'))
}

static NAMING: Naming = Naming {
    family: "elixir",
    declare,
    type_keywords: WordList("defmodule defprotocol"),
    ..NO_NAMING
};

/// Everything is a call: `defmodule Name do`, `def name(a) when guard do`, `@behaviour Name`.
fn declare<'a>(file: &mut Builder<'a>, node: Node<'a>) {
    if node.kind() != "call" {
        return;
    }
    let Some(&first) = node.parts_inside("arguments").first() else {
        return;
    };
    match file.text_of(node.field("target")) {
        // A module is known by the last part of its name, as an `alias` has it.
        "defmodule" | "defprotocol" => {
            let name = file
                .type_name(first)
                .last_word()
                .map(|word| word.text.clone());
            let outer = file.scope_around(node);
            let scope = file.open(ScopeKind::Type, node);
            if let Some(name) = name {
                file.bind(outer, &name, first, Namespaces::ALL, Meaning::Holder(scope));
                file.names[scope].name = name;
            }
        }
        "defimpl" => {
            file.declare_type(node, None, &[first]);
        }
        "behaviour" | "use" => {
            if let Some(module) = file.enclosing(node, ScopeKind::has_members) {
                file.extend(module, &[first]);
            }
        }
        "def" | "defp" | "defmacro" | "callback" | "macrocallback" => {
            let mut head = first;
            while let Some(inner) = head.field("left").or(head.field("target")) {
                head = inner;
            }
            let name = (head.kind() == "identifier").then_some(head);
            file.declare_function(node, name, Namespaces::ALL, Signature::default());
        }
        _ => {}
    }
}
