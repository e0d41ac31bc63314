//! Lua: functions, methods and top-level tables.

use crate::outline::entry::{LanguageEntry, OutlineReader, PLAIN};
use crate::outline::lex::Syntax;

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
