//! The names of a script's `export { a, b as c } from …`, whose braces the skeleton has blanked.

use crate::outline::found::Found;
use crate::outline::lex::{Balanced, Repair, Syntax, Token, TokenKind};

/// Each such statement gives way to its names. One that exports `*` keeps the name of its module.
pub(crate) fn by_name(text: &str, found: Vec<Found>) -> Vec<Found> {
    let split = |statement: Found| {
        if statement.kind != "export" {
            return vec![statement];
        }
        let start = statement.span.start;
        let tokens: Vec<_> = Balanced::new(
            &text[statement.span.clone()],
            Syntax::JavaScript,
            Repair::No,
        )
        .filter(Token::is_code)
        .collect();
        let ends_item = |pair: &&[Token]| {
            pair[0].kind == TokenKind::Word && (pair[1].is(b',') || pair[1].is(b'}'))
        };
        let names = tokens
            .windows(2)
            .filter(ends_item)
            .map(|pair| start + pair[0].start..start + pair[0].end);
        let named: Vec<_> = names
            .map(|name| Found {
                head: name.clone(),
                name,
                ..statement.clone()
            })
            .collect();
        match named.len() {
            0 => vec![statement],
            1 => vec![Found {
                name: named[0].name.clone(),
                ..statement
            }],
            _ => named,
        }
    };
    found.into_iter().flat_map(split).collect()
}
