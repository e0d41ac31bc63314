//! Lua: functions, methods and top-level tables.

use tree_sitter::Node;

use crate::outline::entry::{LanguageEntry, OutlineReader, PLAIN};
use crate::outline::lex::Syntax;
use crate::outline::names::{Builder, Expr, NO_NAMING, Namespaces, Naming, NodeExt, ScopeKind};

pub(super) static ENTRY: LanguageEntry = LanguageEntry {
    name: "lua",
    extensions: &["lua", "rockspec"],
    interpreters: &["lua", "luajit"],
    syntax: Syntax::Dashes,
    grammar: Some(|| tree_sitter_lua::LANGUAGE.into()),
    reader: OutlineReader::Query {
        sources: &[QUERY],
        keep: None,
    },
    naming: &NAMING,
    ..PLAIN
};

const QUERY: &str = r#"
(function_declaration name: (method_index_expression table: _ @owner method: _ @name) parameters: _ @head)
  @definition.method
(function_declaration
  name: [(identifier) @name (dot_index_expression table: _ @owner field: _ @name)]
  parameters: _ @head) @definition.function

(variable_declaration) @wrapper
(assignment_statement
  (variable_list name: [(identifier) @name (dot_index_expression table: _ @owner field: _ @name)])
  (expression_list . (function_definition parameters: _ @head))) @definition.function
(field name: _ @name value: (function_definition parameters: _ @head)) @definition.function

((assignment_statement
  (variable_list name: [(identifier) @name (dot_index_expression table: _ @owner field: _ @name)])
  (expression_list . (table_constructor))) @definition.variable
  (#top-level?) (#multiline?))

(function_definition) @local
"#;

/// Lua declares no inheritance, so only its parameters are noted.
static NAMING: Naming = Naming {
    family: "lua",
    declare,
    expr: |file, node| match node.kind() {
        "method_index_expression" => file
            .member(Expr::Unknown, node.field("method"), Namespaces::ALL)
            .called(None),
        _ => file.expr_by_punctuation(node),
    },
    ..NO_NAMING
};

fn declare<'a>(file: &mut Builder<'a>, node: Node<'a>) {
    match node.kind() {
        "function_declaration" | "function_definition" => {
            file.open(ScopeKind::Function, node);
        }
        "parameters" => node
            .fields("name")
            .into_iter()
            .for_each(|name| file.declare_variable(node, Some(name))),
        _ => {}
    }
}
