//! Ruby: modules, classes, methods, constants and RSpec blocks.

use tree_sitter::Node;

use crate::outline::conditions::Conditions;
use crate::outline::entry::{LanguageEntry, OutlineReader, PLAIN};
use crate::outline::found::Found;
use crate::outline::lex::{Syntax, is_word_byte};
use crate::outline::names::{
    Builder, Expr, Extensions, InString, NO_NAMING, Namespaces, Naming, NodeExt, ScopeKind,
    Signature, UseKind, WordList,
};

use crate::outline::lines::lines;

pub(super) static ENTRY: LanguageEntry = LanguageEntry {
    name: "ruby",
    extensions: &["rb", "rake", "gemspec", "ru", "podspec"],
    file_names: &[
        "Gemfile",
        "Rakefile",
        "Vagrantfile",
        "Podfile",
        "Fastfile",
        "Guardfile",
    ],
    interpreters: &["ruby", "jruby"],
    syntax: Syntax::Hash,
    grammar: Some(|| tree_sitter_ruby::LANGUAGE.into()),
    can_take: has_few_open_strings,
    reader: OutlineReader::Query {
        sources: &[QUERY],
        keep: None,
    },
    identifier_kinds: &["constant", "instance_variable", "class_variable"],
    conditions: Conditions {
        visibility_labels: &["public", "protected", "private", "module_function"],
        ..Conditions::NONE
    },
    naming: &NAMING,

    refine: with_here_documents,
    ..PLAIN
};

const QUERY: &str = r#"
(module name: [(scope_resolution scope: _ @owner name: _ @name) (_) @name] @head) @definition.module
(class name: [(scope_resolution scope: _ @owner name: _ @name) (_) @name] @head superclass: (_)? @head) @definition.class

((method name: _ @name @head parameters: (_)? @head) @definition.function (#child-of? "program"))
(method name: _ @name @head parameters: (_)? @head) @definition.method
(singleton_method name: _ @name @head parameters: (_)? @head) @definition.method
((assignment left: (constant) @name) @definition.constant (#top-level?))

((call !receiver method: _ @word arguments: (argument_list . (string) @name @head) block: _) @definition.test
  (#any-of? @word "describe" "context" "it" "specify" "test" "scenario" "feature"))
((call method: _ @word arguments: (argument_list . [(string) (constant) (scope_resolution)] @name @head) block: _)
  @definition.test
  (#any-of? @word "describe"))
"#;

/// Whether the grammar can save its state in its buffer of 1,024 bytes. It saves each string and here-document that is
/// open, and the length of a label in one byte, and it aborts the process when they do not fit.
fn has_few_open_strings(text: &str) -> bool {
    let saved_size = |label: &str| label.len() + 4;
    let mut open_labels: Vec<&str> = Vec::new();
    let mut open_braces = 0usize;
    for line in text.lines() {
        if let Some(ended) = open_labels.iter().position(|label| *label == line.trim()) {
            open_labels.remove(ended);
        }
        for at in memchr::memchr2_iter(b'{', b'}', line.as_bytes()) {
            if line.as_bytes()[at] == b'}' {
                open_braces = open_braces.saturating_sub(1);
                continue;
            }
            open_braces += 1;
            if open_braces >= 100 {
                return false;
            }
        }
        // `a<<b` is most likely a shift, so it counts on its own line only.
        let mut saved_for_shifts = 0;
        let mut pieces = line.split("<<");
        let mut before = pieces.next().unwrap_or_default();
        for after in pieces {
            let label = heredoc_label(after);
            let follows_value = before
                .bytes()
                .next_back()
                .is_some_and(|byte| is_word_byte(byte) || byte == b')');
            before = after;
            if label.is_empty() {
                continue;
            } else if follows_value {
                saved_for_shifts += saved_size(label);
            } else if label.len() < 250 {
                open_labels.push(label);
            } else {
                return false;
            }
        }
        let saved_for_labels: usize = open_labels.iter().map(|label| saved_size(label)).sum();
        if saved_for_shifts >= 250 || saved_for_shifts + saved_for_labels >= 500 {
            return false;
        }
    }
    true
}

/// `SQL` of `~SQL)` or of `-'SQL'`, which is the text after a `<<`.
fn heredoc_label(after_angles: &str) -> &str {
    let rest = after_angles
        .strip_prefix(['-', '~'])
        .unwrap_or(after_angles);
    match rest.chars().next() {
        Some(quote @ ('"' | '\'' | '`')) => rest[1..].split(quote).next().unwrap_or_default(),
        _ => &rest[..rest.bytes().take_while(|&byte| is_word_byte(byte)).count()],
    }
}

static NAMING: Naming = Naming {
    family: "ruby",
    declare,
    expr: |file, node| match node.kind() {
        "instance_variable" | "class_variable" | "global_variable" => Expr::Local,
        _ => file.expr_by_punctuation(node),
    },
    type_keywords: WordList("class module"),
    mixin_keywords: WordList("include prepend extend"),
    word_in_string: |file, offset| {
        if file
            .ancestors()
            .take(3)
            .any(|outer| matches!(outer.kind(), "symbol_array" | "delimited_symbol"))
        {
            return InString::AnyName;
        }
        let takers =
            WordList("send __send__ public_send respond_to method try define_method const_get");
        InString::any_name_if_given_to(takers, file.text, offset)
    },
    extensions: Extensions::Anywhere,
    is_implicit_member: |name| {
        matches!(
            name,
            "to_s" | "inspect" | "each" | "hash" | "method_missing"
        )
    },
    ..NO_NAMING
};

fn declare<'a>(file: &mut Builder<'a>, node: Node<'a>) {
    let name = node.field("name");
    match node.kind() {
        "class" | "module" => {
            let last_name = name.map(|path| path.field("name").unwrap_or(path));
            file.declare_type(node, last_name, &node.parts_inside("superclass"));
        }
        "method" | "singleton_method" => {
            file.declare_function(node, name, Namespaces::METHOD, Signature::default());
            if file.text_of(name) == "initialize" {
                file.mark_constructor();
            }
        }
        // `Class.new(Job) do … end`
        "do_block" if file.text_of(file.ancestor(1)).starts_with("Class.new") => {
            let bases = file
                .ancestor(1)
                .map(|call| call.parts_inside("argument_list"));
            file.declare_type(node, None, &bases.unwrap_or_default());
        }
        "block" | "do_block" | "lambda" => {
            file.open(ScopeKind::Block, node);
        }
        "method_parameters" | "block_parameters" | "lambda_parameters" => {
            for parameter in node.parts() {
                let name = parameter.field("name").unwrap_or(parameter);
                file.declare_variable(node, Some(name).filter(|name| name.kind() == "identifier"));
            }
        }
        "assignment" if !file.names[file.scope_around(node)].kind.has_members() => {
            file.declare_variable(
                node,
                node.field("left")
                    .filter(|left| left.kind() == "identifier"),
            );
        }
        "call" => note_call(file, node),
        _ => {}
    }
}

fn note_call(file: &mut Builder, call: Node) {
    let Some(method) = call
        .field("method")
        .filter(|method| method.kind() == "identifier")
    else {
        return;
    };
    // It is a method even where a variable has its name.
    let called = file.member(Expr::Unknown, Some(method), Namespaces::METHOD);
    file.refer(method, called, UseKind::Call);
    match (call.field("receiver"), file.text_of(method)) {
        (None, "include" | "prepend" | "extend") => {
            if let Some(class) = file.enclosing(call, ScopeKind::has_members) {
                file.extend(class, &call.parts_inside("argument_list"));
            }
        }
        (Some(receiver), "new") => {
            let class = receiver.field("name").unwrap_or(receiver);
            if class.kind() == "constant" {
                file.refer(class, file.type_name(class), UseKind::Call);
            }
        }
        _ => {}
    }
}

/// Takes each definition on to the end of the here-documents that its last line opens, as in `def sql = run(<<~SQL)`. The
/// grammar puts their text after the statement.
fn with_here_documents(text: &str, mut found: Vec<Found>) -> Vec<Found> {
    for each in &mut found {
        let last_line = text[each.span.clone()]
            .rsplit('\n')
            .next()
            .unwrap_or_default();
        for after in last_line.split("<<").skip(1) {
            let label = heredoc_label(after);
            // `1<<BITS` looks the same, but no line has only that word.
            let mut below = lines(&text[each.span.end..])
                .skip(1)
                .take(MAX_HERE_DOCUMENT_LINES);
            if !label.is_empty()
                && let Some((start, line)) = below.find(|(_, line)| line.trim() == label)
            {
                each.span.end += start + line.len();
            }
        }
    }
    found
}

/// The end of a here-document is looked for in so many lines.
const MAX_HERE_DOCUMENT_LINES: usize = 5000;
