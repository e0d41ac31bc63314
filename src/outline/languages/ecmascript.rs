//! What JavaScript and TypeScript share. It is not a language of its own.

mod expressions;
mod idle;
mod imports;
mod modules;
pub(super) mod names;
mod types;

use crate::outline::conditions::Conditions;
use crate::outline::found::Found;
use crate::outline::grammar::Keep;
use crate::outline::layout::{CodeToken, LayoutRules, LineBreak, Site};
use crate::outline::lex::{Balanced, Repair, Syntax, Token, TokenKind};
use crate::outline::visibility::{Visibility, VisibilityRules};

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

pub(super) const VISIBILITY: VisibilityRules = VisibilityRules {
    modifiers: &[
        ("export", Visibility::Public),
        ("protected", Visibility::Subclasses),
        ("private", Visibility::File),
    ],
    of_top_level: Visibility::File,
    ..VisibilityRules::UNMARKED
};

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
; The first names of `a = b = function`. `with_aliases` settles what they are.
(assignment_expression
  left: [(identifier) @name (member_expression object: _ @owner property: _ @name)]
  right: (assignment_expression)) @definition.alias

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
    for each in with_aliases(found) {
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

/// These directives say on which machine a file's code runs.
pub(super) const CONDITIONS: Conditions = Conditions {
    of_file: &[
        "'use server'",
        "\"use server\"",
        "'use client'",
        "\"use client\"",
    ],
    ..Conditions::NONE
};

pub(super) static LAYOUT: LayoutRules = LayoutRules {
    literals: &[
        "string",
        "template_string",
        "template_literal_type",
        "regex",
        "hash_bang_line",
    ],
    line_breaks: restricted_breaks,
    is_optional,
    string_in_either_quote: Some("string"),
    markup: Some("jsx_element"),
    import_lists: &["named_imports", "export_clause"],
    ..LayoutRules::FREE_FORM
};

/// The words whose meaning depends on whether the line goes on: `return` alone returns nothing, and `async` alone is a
/// variable.
const BIND_TO_NEXT: [&str; 27] = [
    "return",
    "throw",
    "yield",
    "break",
    "continue",
    "async",
    "await",
    "using",
    "let",
    "type",
    "interface",
    "namespace",
    "module",
    "declare",
    "abstract",
    "global",
    "asserts",
    "get",
    "set",
    "static",
    "accessor",
    "readonly",
    "override",
    "public",
    "protected",
    "private",
    "out",
];

/// The tokens that continue what is before them only on the same line, or that do so on any line.
const BIND_TO_LAST: [&str; 11] = [
    "=>",
    "++",
    "--",
    "as",
    "satisfies",
    "is",
    "extends",
    "with",
    "assert",
    "in",
    "instanceof",
];

/// The line breaks at the places where the language forbids one. Elsewhere, the tree shows where statements end.
fn restricted_breaks(tokens: &[CodeToken<'_>]) -> Option<Vec<LineBreak>> {
    let mut breaks = Vec::new();
    for (last, next) in tokens.iter().zip(tokens.iter().skip(1)) {
        let is_suffix = match next.text {
            "!" => next.parent != "unary_expression",
            "[" => matches!(next.parent, "array_type" | "lookup_type"),
            "<" => next.parent == "type_arguments",
            text => BIND_TO_LAST.contains(&text),
        };
        let is_restricted = is_suffix
            || (BIND_TO_NEXT.contains(&last.text) && !matches!(next.text, "}" | ")" | "]"));
        // In `a as T < b`, it is the line break that keeps `<` from opening a list of types.
        let is_after_type = next.text == "<" && next.parent == "binary_expression";
        if next.indentation.is_some() && (is_restricted || is_after_type) {
            breaks.push(LineBreak::before(next));
        }
    }
    Some(breaks)
}

fn is_optional(site: &Site<'_>) -> bool {
    match (site.node().kind(), site.parent.kind()) {
        (
            ",",
            "arguments" | "array" | "object" | "named_imports" | "export_clause" | "enum_body",
        ) => site.is_last_comma(),
        // No comma may follow a rest element.
        (",", "formal_parameters" | "array_pattern" | "object_pattern") => {
            site.is_last_comma()
                && !site
                    .previous()
                    .is_some_and(|item| site.text_of(item).contains("..."))
        }
        (";", "empty_statement" | "for_statement") => false,
        // Elsewhere in a class, a semicolon is a member of its own.
        (";", "class_body")
            if !site
                .previous()
                .is_some_and(|member| member.kind().ends_with("field_definition")) =>
        {
            false
        }
        (";", _)
            if site
                .previous()
                .is_none_or(|last| matches!(last.kind(), "{" | "," | ";")) =>
        {
            false
        }
        (";", _) => site.grandparent_kind != "for_statement" && is_implied_semicolon(site),
        ("parenthesized_expression", _) => only_groups(site),
        _ => false,
    }
}

/// Whether a semicolon would be inserted in the place of this one: the block ends, or the next line begins with a word
/// that cannot continue this one.
fn is_implied_semicolon(site: &Site<'_>) -> bool {
    let is_letter = |each: char| each.is_alphanumeric() || "_$".contains(each);
    let before = site.source[..site.node().start_byte()].trim_end();
    let last_word = &before[before.trim_end_matches(is_letter).len()..];
    let mut rest = &site.source[site.node().end_byte()..];
    let mut ends_line = false;
    loop {
        let code = rest.trim_start();
        ends_line |= rest[..rest.len() - code.len()].contains('\n');
        rest = if code.starts_with("//") {
            code.find('\n').map_or("", |end| &code[end..])
        } else if let Some(comment) = code.strip_prefix("/*") {
            comment.split_once("*/").map_or("", |(_, after)| after)
        } else {
            rest = code;
            break;
        };
    }
    if rest.is_empty() || rest.starts_with('}') {
        return true;
    }
    let next_word = &rest[..rest.len() - rest.trim_start_matches(is_letter).len()];
    ends_line
        && !next_word.is_empty()
        && !BIND_TO_LAST.contains(&next_word)
        && !BIND_TO_NEXT.contains(&last_word)
}

/// Whether brackets stand where any expression may, around one that needs none. They are never optional around a
/// statement, where they would undo a directive such as `"use client"`, nor beside `??`.
fn only_groups(site: &Site<'_>) -> bool {
    let Some(content) = site.content() else {
        return false;
    };
    let text = site.text_of(content);
    let is_markup = content.kind().starts_with("jsx_");
    let is_plain = matches!(
        content.kind(),
        "binary_expression"
            | "ternary_expression"
            | "call_expression"
            | "member_expression"
            | "unary_expression"
            | "await_expression"
            | "identifier"
            | "string"
    );
    // In `for (let a = (b in c); …)` they keep `in` from the loop, and after `=>` they keep `{` from opening a block.
    let needs_none = is_markup
        || (is_plain
            && !text.starts_with('{')
            && !text
                .split(|each: char| !each.is_alphanumeric())
                .any(|word| word == "in"));
    let takes_any = match site.parent.kind() {
        "variable_declarator" | "pair" => site.field() == "value",
        "assignment_expression" => site.field() == "right",
        "arrow_function" => site.field() == "body",
        "return_statement" | "throw_statement" | "arguments" => true,
        "ternary_expression" | "binary_expression" => {
            is_markup && site.next().is_none_or(|next| next.kind() == ":")
        }
        _ => false,
    };
    // After a JSDoc comment, as in `/** @type {T} */ (a)`, they make a cast.
    let may_be_cast = site.source[..site.node().start_byte()]
        .trim_end()
        .ends_with("*/");
    needs_none && takes_any && !may_be_cast
}

/// In `A.prototype.a = A.prototype.b = function () {…}`, makes each name a definition of the whole statement. A chain
/// that assigns anything but a function or a class is dropped.
fn with_aliases(found: Vec<Found>) -> Vec<Found> {
    let mut settled = Vec::with_capacity(found.len());
    let mut aliases: Vec<Found> = Vec::new();
    for mut each in found {
        aliases.retain(|alias| alias.span.end == each.span.end);
        if each.kind == "alias" {
            aliases.push(each);
            continue;
        }
        if let Some(first) = aliases.first()
            && matches!(each.kind, "function" | "class")
        {
            each.span = first.span.clone();
            for alias in &aliases {
                let head = alias.head.start..each.head.end;
                settled.push(Found {
                    kind: each.kind,
                    span: each.span.clone(),
                    head,
                    ..alias.clone()
                });
            }
        }
        aliases.clear();
        settled.push(each);
    }
    settled
}
