//! What JavaScript and TypeScript share. It is not a language of its own.

use crate::outline::found::Found;
use crate::outline::grammar::Keep;
use crate::outline::lex::{Balanced, Repair, Syntax, Token, TokenKind};

pub(super) const KEEP: Keep = Keep::words(
    &["class", "global", "interface", "module", "namespace"],
    &[
        "context",
        "delete",
        "describe",
        "enum",
        "forwardRef",
        "function",
        "get",
        "it",
        "memo",
        "patch",
        "post",
        "put",
        "suite",
        "test",
        "type",
        "useCallback",
    ],
);

pub(super) const QUERY: &str = r#"
(decorator) @attached

(export_statement "default" @name value: [
  (arrow_function body: _ @body) (function_expression body: _ @body) (generator_function body: _ @body)
]) @definition.function
(export_statement "default" @name value: (class body: _ @body)) @definition.class
(export_statement "default" @name @head value: _) @holder.variable
(export_statement source: _ @name) @definition.export
[(export_statement) (lexical_declaration) (variable_declaration)] @wrapper

[(function_declaration name: _ @name) (generator_function_declaration name: _ @name)] @definition.function
(class_declaration name: _ @name) @definition.class
(method_definition name: _ @name) @definition.method

; Functions and classes that take the name of what they are assigned to.
(variable_declarator name: (identifier) @name value: [
  (arrow_function body: _ @body) (function_expression body: _ @body) (generator_function body: _ @body)
]) @definition.function
((variable_declarator name: (identifier) @name value: (call_expression
  function: [(identifier) @word (member_expression property: _ @word)]
  arguments: (arguments . [(arrow_function body: _ @body) (function_expression body: _ @body)]))) @definition.function
  (#any-of? @word "memo" "forwardRef" "useCallback"))
(variable_declarator name: (identifier) @name value: (class body: _ @body)) @definition.class

(assignment_expression
  left: [(identifier) @name (member_expression object: _ @owner property: _ @name)]
  right: [(arrow_function body: _ @body) (function_expression body: _ @body) (generator_function body: _ @body)])
  @definition.function
(assignment_expression
  left: [(identifier) @name (member_expression object: _ @owner property: _ @name)]
  right: (class body: _ @body)) @definition.class
(assignment_expression
  left: [(identifier) @name (member_expression object: _ @owner property: _ @name)]
  right: (object)) @holder.variable

; Inside a function, a one-line callback in an object is an argument like any other.
((pair key: _ @name value: (arrow_function body: _ @body)) @definition.method (#top-level?))
((pair key: _ @name value: (arrow_function body: _ @body)) @definition.method (#multiline?))
(pair key: _ @name value: [(function_expression body: _ @body) (generator_function body: _ @body)]) @definition.method
(pair key: _ @name @head value: (object)) @holder.property

; Values: those that others import, constants, and those that grep would not show whole.
((variable_declarator name: (identifier) @name) @definition.constant (#top-level?) (#upper-case? @name))
((variable_declarator name: (identifier) @name) @definition.variable (#wrapped-in? "export_statement"))
((variable_declarator name: (identifier) @name) @definition.variable (#top-level?) (#multiline?))
(variable_declarator name: (identifier) @name value: (object)) @holder.variable
((variable_declarator name: (identifier) @name) @holder.variable (#top-level?))

((call_expression
  function: [
    (identifier) @word
    (member_expression object: (identifier) @word)
    (call_expression function: (member_expression
      object: [(identifier) @word (member_expression object: (identifier) @word)]))
  ]
  arguments: (arguments . [(string) (template_string)] @name
    [(arrow_function body: _ @body) (function_expression body: _ @body)]))
  @definition.test
  (#any-of? @word "describe" "context" "suite" "it" "test"))

((call_expression
  function: (member_expression property: _ @word)
  arguments: (arguments . [(string) (template_string)] @name
    [(arrow_function body: _ @body) (function_expression body: _ @body)]))
  @definition.route
  (#any-of? @word "get" "post" "put" "patch" "delete"))

[(statement_block) (arrow_function)] @local
[(import_statement) (formal_parameters)] @opaque
"#;

/// Lists `export { a, b as c } from "m"` as `a` and `c`. The query cannot, since the skeleton has emptied the braces.
/// A statement that exports `*` keeps the name of its module.
pub(super) fn re_exports_by_name(text: &str, found: Vec<Found>) -> Vec<Found> {
    let mut refined = Vec::with_capacity(found.len());
    for each in found {
        if each.kind != "export" {
            refined.push(each);
            continue;
        }
        match exported_names(text, &each).as_slice() {
            [] => refined.push(each),
            [name] => refined.push(Found {
                name: name.clone(),
                ..each
            }),
            names => {
                for name in names {
                    refined.push(Found {
                        head: name.clone(),
                        name: name.clone(),
                        ..each.clone()
                    });
                }
            }
        }
    }
    refined
}

/// Each word of the statement that a `,` or a `}` follows.
fn exported_names(text: &str, statement: &Found) -> Vec<std::ops::Range<usize>> {
    let offset = statement.span.start;
    let tokens = Balanced::new(
        &text[statement.span.clone()],
        Syntax::JavaScript,
        Repair::No,
    );
    let mut names = Vec::new();
    let mut previous = Token::START;
    for token in tokens.filter(Token::is_code) {
        if previous.kind == TokenKind::Word && (token.is(b',') || token.is(b'}')) {
            names.push(offset + previous.start..offset + previous.end);
        }
        previous = token;
    }
    names
}
