//! Names inside Rust's macros, where the grammar sees only tokens.

use tree_sitter::{Node, Tree};

use super::imports::{name_or_self, path_start};
use crate::outline::names::{
    Binding, Builder, Expr, Meaning, Namespaces, NodeExt, ScopeKind, UseKind, WordList,
};

const ITEM_STARTS: WordList =
    WordList("# pub fn use mod struct enum impl trait type const static async unsafe extern");
/// A longer chain of members is not followed.
const MAX_CHAIN: usize = 12;
/// Longer brackets are taken to be no pattern.
const MAX_PATTERN_BYTES: usize = 300;

/// The text in which the items of `cfg_unix! { fn a() {} }` stand after the macro: `cfg_unix! {} fn a() {}`.
pub(super) fn unwrap_item_macros(text: &str, tree: &Tree) -> Option<String> {
    let mut bodies = Vec::new();
    let mut lists = vec![tree.root_node()];
    while let Some(list) = lists.pop() {
        for item in list.parts() {
            lists.extend(
                item.field("body")
                    .filter(|body| body.kind() == "declaration_list"),
            );
            if item.kind() == "macro_invocation" {
                bodies.extend(item.last_part().filter(|body| holds_items(text, *body)));
            }
        }
    }
    if bodies.is_empty() {
        return None;
    }
    bodies.sort_by_key(Node::start_byte);
    let mut reshaped = String::new();
    let mut copied = 0;
    for body in bodies {
        let inside = &text[body.start_byte() + 1..body.end_byte() - 1];
        reshaped.extend([&text[copied..body.start_byte()], "{}", inside]);
        copied = body.end_byte();
    }
    Some(reshaped + &text[copied..])
}

fn holds_items(text: &str, body: Node) -> bool {
    let inside = &text[body.byte_range()];
    let mut cursor = body.walk();
    let first = body
        .children(&mut cursor)
        .skip(1)
        .find(|token| !token.is_extra());
    let starts_item = first.is_some_and(|token| ITEM_STARTS.has(&text[token.byte_range()]));
    // `lazy_static!` and `bitflags!` have a syntax of their own.
    let is_own_syntax = inside.contains("static ref ")
        || text[..body.start_byte()].trim_end().ends_with("bitflags!");
    starts_item && inside.starts_with('{') && inside.ends_with('}') && !is_own_syntax
}

/// What `quote!` holds is code for another crate.
fn is_in_quote(file: &Builder) -> bool {
    let invocation = file
        .ancestors()
        .take(16)
        .find(|node| node.kind() == "macro_invocation");
    file.text_of(invocation.and_then(|node| node.field("macro")))
        .contains("quote")
}

/// Binds a variable of which nothing is known, from its name onwards.
fn bind_variable<'f>(file: &'f mut Builder, token: Node, text: &str) -> &'f mut Binding {
    let scope = file.scope_around(token);
    let variable = file.bind(
        scope,
        text,
        token,
        Namespaces::VALUE,
        Meaning::Value(Expr::Unknown),
    );
    variable.visible_from = token.end_byte();
    variable
}

/// Notes the variables that a token would bind if it were a pattern, as `(pool)` is in `matches!(x, Some(pool) if …)`.
/// Only the macro knows whether it is one, so they hide no outer name. They belong to the scope around the token.
fn bind_possible_pattern(file: &mut Builder, pattern: Node) {
    let mut pending = vec![pattern];
    while let Some(token) = pending.pop() {
        let text = file.text_of(token);
        let is_called = file.text[token.end_byte()..].starts_with(['(', '!', '.']);
        if token.kind() == "identifier" && text.starts_with(char::is_lowercase) && !is_called {
            bind_variable(file, token, text).is_conditional = true;
        } else if token.byte_range().len() <= MAX_PATTERN_BYTES {
            pending.extend(token.parts().into_iter().rev());
        }
    }
}

/// Says what each name among the tokens refers to, going by the marks beside it.
pub(super) fn note_tokens(file: &mut Builder, tree: Node) {
    let tokens: Vec<_> = tree
        .children(&mut tree.walk())
        .filter(|token| !token.is_extra())
        .collect();
    let spelling = |index: usize| {
        tokens
            .get(index)
            .map_or("", |token| &file.text[token.byte_range()])
    };
    let spellings: Vec<_> = (0..tokens.len() + 2).map(spelling).collect();
    // What a `macro_rules!` expands to is looked up where it is invoked.
    let is_template = file
        .ancestors()
        .take(16)
        .any(|node| node.kind() == "macro_rule");
    let is_quoted = is_in_quote(file);
    let is_in_attribute = file
        .ancestors()
        .take(4)
        .any(|node| node.kind() == "attribute");
    file.open(ScopeKind::Block, tree);

    // What the tokens so far refer to, and how many members deep it is.
    let mut chain = Expr::Unknown;
    let mut length = 0;
    for (index, token) in tokens.iter().enumerate() {
        let before = if index > 0 { spellings[index - 1] } else { "" };
        let after = spellings[index + 1];
        let text = spellings[index];
        if matches!(text, "." | "::") {
            continue;
        }
        let ends_pattern = matches!(after, "=>" | "=" | "if" | "in" | "@")
            || (after == "|" && text.starts_with('('));
        if ends_pattern && before != "." {
            bind_possible_pattern(file, *token);
        }
        if !is_name(*token, text) {
            chain = match text {
                "?" => chain.item(),
                _ if text.starts_with('(') && length > 0 => chain.called(None),
                "$crate" => Expr::Module("crate".to_owned()),
                _ => Expr::Unknown,
            };
            length += 1;
            if length > MAX_CHAIN || matches!(chain, Expr::Unknown) {
                chain = Expr::Unknown;
                length = 0;
            }
            continue;
        }
        let namespaces = namespaces_between(before, after, spellings[index + 2]);
        chain = if before == "." || before == "::" {
            let holder = if length < MAX_CHAIN {
                chain
            } else {
                Expr::Unknown
            };
            length += 1;
            file.member(holder, Some(*token), namespaces)
        } else {
            length = 1;
            if after == "::" {
                path_start(file, *token)
            } else {
                name_or_self(file, *token, namespaces)
            }
        };
        let is_called = after.starts_with('(') || namespaces == Namespaces::MACRO;
        let kind = if is_called {
            UseKind::Call
        } else {
            UseKind::Other
        };
        // A macro can make anything of a name that means nothing where it stands, such as a method's call.
        let meant = match &chain {
            _ if is_quoted && before != "#" => Expr::Unknown,
            Expr::Name(_) if is_in_attribute && is_option(before, text, after) => Expr::Unknown,
            Expr::Name(_) => Expr::Otherwise(Box::new(chain.clone()), Box::new(Expr::Unknown)),
            _ => chain.clone(),
        };
        file.refer(*token, meant, kind);
        // It may be a field that is being set, or a definition that the macro makes.
        let is_listed =
            matches!(before, "{" | ",") && matches!(after, ":" | "," | "}") && spellings[0] == "{";
        if is_listed {
            file.refer(
                *token,
                file.member(Expr::Unknown, Some(*token), Namespaces::FIELD),
                kind,
            );
        }
        if before == "fn" || (is_template && length == 1) {
            file.refer(*token, Expr::Unknown, kind);
        }
        // A closure's parameter or a variable hides one of that name outside the macro.
        let is_bound =
            after == "|" || matches!(before, "let" | "for") || (before == "|" && after == ",");
        if is_bound && length == 1 && text.starts_with(char::is_lowercase) {
            bind_variable(file, *token, text);
        }
    }
}

/// Whether a word in an attribute reads like one of its own, as `skip` and `name` in `#[instrument(skip, name = NAME)]`.
fn is_option(before: &str, text: &str, after: &str) -> bool {
    matches!(before, "(" | ",")
        && text.starts_with(char::is_lowercase)
        && !matches!(after, "::" | "." | "!")
}

fn is_name(token: Node, text: &str) -> bool {
    // These are keywords only in some places.
    matches!(token.kind(), "identifier" | "self" | "super" | "crate")
        || matches!(text, "default" | "union" | "gen")
}

fn namespaces_between(before: &str, after: &str, after_that: &str) -> Namespaces {
    match (before, after) {
        (".", _) if after.starts_with('(') || after == "::" => Namespaces::METHOD,
        (".", _) => Namespaces::FIELD,
        (_, "!") if after_that.starts_with(['(', '[', '{']) => Namespaces::MACRO,
        (_, "::") if after_that != "<" => Namespaces::TYPE,
        (_, _) if after.starts_with('(') => Namespaces::VALUE,
        ("let", _) => Namespaces::VALUE,
        _ => Namespaces::TYPE
            .and(Namespaces::VALUE)
            .and(Namespaces::MACRO),
    }
}
