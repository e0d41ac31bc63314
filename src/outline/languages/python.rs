//! Python: `def`, `class` and module-level values, with spans from the indentation of logical lines.

mod bodies;
mod expressions;
mod handover;
mod imports;
mod names;
mod strings;

use crate::outline::entry::{LanguageEntry, OutlineReader, PLAIN};
use crate::outline::found::{Found, Listed};
use crate::outline::grammar::has_shallow_indentation;
use crate::outline::layout::{CodeToken, LayoutRules, LineBreak, Site};
use crate::outline::lex::{Lexer, Syntax, Token, TokenKind};
use crate::outline::limits::MAX_DEFINITIONS;
use crate::outline::visibility::{Visibility, VisibilityRules};

pub(super) static ENTRY: LanguageEntry = LanguageEntry {
    name: "python",
    extensions: &["py", "pyi", "pyw", "bzl"],
    file_names: &["SConstruct", "SConscript"],
    interpreters: &["python", "pypy", "uv"],
    syntax: Syntax::Python,
    grammar: Some(|| tree_sitter_python::LANGUAGE.into()),
    can_take: has_shallow_indentation,
    reader: OutlineReader::Scanner(scan),
    layout: Some(&LAYOUT),
    has_type_hints: true,
    visibility: VisibilityRules {
        of_import: Visibility::Public,
        ..VisibilityRules::UNMARKED
    },
    naming: &names::NAMING,
    ..PLAIN
};

/// As much of a logical line as tells what it is.
struct Statement {
    indent: u32,
    first: [Token; 3],
    count: usize,
    /// Where the first `:` outside brackets is.
    colon: Option<usize>,
    assigns: bool,
    end: usize,
}

#[derive(Default)]
struct PythonScanner {
    found: Vec<Found>,
    /// The indentation and index of each definition that has not ended.
    open: Vec<(u32, usize)>,
    decorators_start: Option<usize>,
    is_overload: bool,
    last_end: usize,
}

fn scan(text: &str) -> Vec<Found> {
    let mut scanner = PythonScanner::default();
    let mut current: Option<Statement> = None;
    let mut depth = 0usize;
    for token in Lexer::new(text, Syntax::Python).filter(Token::is_code) {
        // No expression holds these words, so they end a bracket that was left open.
        let resumes =
            || matches!(token.word(text), "def" | "class") || resumes_with_prefix(text, &token);
        if let Some(indent) = token.indent
            && (depth == 0 || resumes())
        {
            let next = Statement {
                indent,
                first: [Token::START; 3],
                count: 0,
                colon: None,
                assigns: false,
                end: 0,
            };
            if let Some(done) = current.replace(next) {
                scanner.take(text, &done);
            }
            if scanner.found.len() > MAX_DEFINITIONS {
                break;
            }
            depth = 0;
        }
        let Some(statement) = &mut current else {
            continue;
        };
        if let Some(slot) = statement.first.get_mut(statement.count) {
            *slot = token;
        }
        statement.count += 1;
        statement.end = token.end;
        match token.kind {
            TokenKind::Mark(b'(' | b'[' | b'{') => depth += 1,
            TokenKind::Mark(b')' | b']' | b'}') => depth = depth.saturating_sub(1),
            TokenKind::Mark(b':') if depth == 0 => {
                statement.colon = statement.colon.or(Some(token.start))
            }
            TokenKind::Mark(b'=') if depth == 0 => statement.assigns = true,
            _ => {}
        }
    }
    if let Some(done) = current {
        scanner.take(text, &done);
    }
    scanner.close_to(0);
    scanner.found
}

fn resumes_with_prefix(text: &str, token: &Token) -> bool {
    let rest = &text[token.start..];
    rest.starts_with("async def ") || (token.is(b'@') && !rest.starts_with("@ "))
}

impl PythonScanner {
    fn close_to(&mut self, indent: u32) {
        while let Some((_, index)) = self.open.pop_if(|(opened_at, _)| *opened_at >= indent) {
            self.found[index].span.end = self.last_end;
        }
    }

    fn take(&mut self, text: &str, statement: &Statement) {
        self.close_to(statement.indent);
        self.last_end = statement.end;
        let [first, second, third] = statement.first;
        let whole = first.start..statement.end;
        if first.is(b'@') {
            self.decorators_start.get_or_insert(first.start);
            self.is_overload |= matches!(
                text[first.end..statement.end].rsplit('.').next(),
                Some("overload")
            );
            return;
        }
        let start = self.decorators_start.take().unwrap_or(first.start);
        let listed = if std::mem::take(&mut self.is_overload) {
            Listed::UnlessDefined
        } else {
            Listed::Always
        };
        let (kind, name) = match (first.word(text), second.word(text)) {
            ("def", _) => ("function", second),
            ("async", "def") => ("function", third),
            ("class", _) => ("class", second),
            ("type", alias) if !alias.is_empty() && (third.is(b'=') || third.is(b'[')) => {
                ("type", second)
            }
            ("else" | "try" | "except" | "finally" | "lambda", _) => return,
            (name, _)
                if self.open.is_empty()
                    && statement.assigns
                    && (second.is(b'=') || second.is(b':')) =>
            {
                if name.contains(char::is_uppercase) && !name.contains(char::is_lowercase) {
                    ("constant", first)
                } else if text[whole.clone()].contains('\n') {
                    ("variable", first)
                } else {
                    // Grep shows a one-line value whole.
                    return;
                }
            }
            _ => return,
        };
        if name.kind != TokenKind::Word {
            return;
        }
        let has_block = matches!(kind, "function" | "class");
        if has_block {
            self.open.push((statement.indent, self.found.len()));
        }
        let head = match statement.colon {
            Some(colon) if has_block => first.start..colon,
            _ => first.start..whole.end,
        };
        self.found.push(Found {
            kind,
            span: start..whole.end,
            head,
            name: name.range(),
            owner: None,
            listed,
        });
    }
}

static LAYOUT: LayoutRules = LayoutRules {
    literals: &["string"],
    line_breaks: logical_lines,
    is_optional,
    joins_lines: true,
    string_in_either_quote: Some("string"),
    import_lists: &["import_from_statement"],
    ..LayoutRules::FREE_FORM
};

/// Each line outside brackets, with the depth of its block. Indentation that matches no open block is an error.
fn logical_lines(tokens: &[CodeToken<'_>]) -> Option<Vec<LineBreak>> {
    let mut breaks = Vec::new();
    let mut blocks = vec![""];
    let mut brackets = 0usize;
    for token in tokens {
        if brackets == 0
            && let Some(indentation) = token.indentation
        {
            if let Some(depth) = blocks.iter().position(|open| *open == indentation) {
                blocks.truncate(depth + 1);
            } else if indentation.starts_with(blocks.last()?) {
                blocks.push(indentation);
            } else {
                return None;
            }
            breaks.push(LineBreak {
                position: token.position,
                depth: blocks.len(),
            });
        }
        match token.text {
            "(" | "[" | "{" => brackets += 1,
            ")" | "]" | "}" => brackets = brackets.checked_sub(1)?,
            _ => {}
        }
    }
    Some(breaks)
}

fn is_optional(site: &Site<'_>) -> bool {
    match (site.node().kind(), site.parent.kind()) {
        ("(" | ")", "import_from_statement") => true,
        // `(a,)` is a tuple and `(a)` is not. The same goes for `x[a,]`, so a subscript is not listed.
        (",", "tuple" | "tuple_pattern") => site.is_last_comma() && site.follows_a_comma(),
        (
            ",",
            "argument_list"
            | "parameters"
            | "list"
            | "list_pattern"
            | "set"
            | "dictionary"
            | "import_from_statement",
        ) => site.is_last_comma(),
        ("parenthesized_expression", _) => only_groups(site),
        _ => false,
    }
}

/// Whether brackets stand where any expression may, around one that needs none.
fn only_groups(site: &Site<'_>) -> bool {
    let takes_any = match site.parent.kind() {
        "assignment" | "augmented_assignment" | "for_statement" => site.field() == "right",
        "keyword_argument" | "pair" => site.field() == "value",
        "return_statement" | "assert_statement" | "if_statement" | "elif_clause"
        | "while_statement" | "argument_list" | "list" => true,
        _ => false,
    };
    let Some(content) = site.content() else {
        return false;
    };
    let text = site.text_of(content);
    takes_any
        && content.kind() != "as_pattern"
        && !text.contains(":=")
        && !text.starts_with("yield")
        && !text.starts_with('*')
}
