//! Which code of JavaScript and TypeScript binds no name that is seen outside it.

use crate::outline::lex::Syntax;
use crate::outline::names::{IdleRules, Statement, WordList};

const TYPE_KEYWORDS: WordList = WordList("class interface enum namespace");
/// A `var` in the block of one of these belongs to the function around it.
const CONTROL_KEYWORDS: WordList = WordList("if for while switch catch with await");
/// A `{` after one of these begins a type or a value.
const OPERATOR_WORDS: WordList =
    WordList("extends is keyof readonly as satisfies return in of const let var");

pub(super) const TYPED: IdleRules = IdleRules {
    syntax: Syntax::JavaScript,
    opens_body,
    binds_outside: |statement| matches!(statement.before_end(0), "exports" | "instanceof"),
};

/// With no declared types, an assignment to a variable or to a field of `this` changes what that may hold.
#[cfg(feature = "lang-javascript")]
pub(super) const UNTYPED: IdleRules = IdleRules {
    binds_outside: |statement| {
        if statement.before_end(0) != "=" {
            return (TYPED.binds_outside)(statement);
        }
        match statement.before_end(2) {
            "." => statement.before_end(3) == "this",
            "const" | "let" | "var" => false,
            _ => !matches!(statement.before_end(1), ")" | "]" | "=" | "!" | "<" | ">"),
        }
    },
    ..TYPED
};

fn opens_body(head: Statement) -> bool {
    let last = head.before_end(0);
    if last == ">" && head.before_end(1) == "=" {
        // After `name: () =>` and `type Name = () =>`, it may be the type of a result.
        let is_in_value = head
            .spellings()
            .any(|each| each == "async" || each == "const");
        return is_in_value || !head.spellings().any(|each| each == ":" || each == "type");
    }
    let is_of_type = head.spellings().any(|each| TYPE_KEYWORDS.has(each));
    if is_of_type || matches!(head.spellings().next(), Some("extends" | "implements")) {
        return false;
    }
    if last == ")" {
        return !CONTROL_KEYWORDS.has(head.before_end(2));
    }
    // `name(…): Result {`
    let mut pairs = head.spellings().zip(head.spellings().skip(1));
    let ends_type = matches!(last, ">" | "]") || last.starts_with(char::is_alphabetic);
    ends_type && !OPERATOR_WORDS.has(last) && pairs.any(|pair| pair == (")", ":"))
}
