//! A fast, forgiving lexer. It knows just enough of a language to tell code from comments and strings.

mod balance;
mod lexer;
mod literal;
mod syntax;
mod token;

pub(super) use balance::{Balanced, Repair, split_directive};
pub(super) use lexer::Lexer;
pub(super) use syntax::Syntax;
pub(super) use token::{Token, TokenKind, closing_brace, is_word_byte};
