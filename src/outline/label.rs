//! The text of a definition: its name, owner and signature, each on one line of bounded length.

use super::found::Found;
use super::lex::{Lexer, Syntax, Token, TokenKind, closing_brace};
use super::limits::MAX_LABEL;

/// A head is read no further than this, however much of it is comment or white space.
const MAX_HEAD: usize = 16 << 10;

/// The name as a caller would write it: without quotes, and for a heading of HTML without tags.
pub(super) fn name(text: &str, syntax: Syntax, found: &Found) -> String {
    let written = clip(&text[found.name.clone()], MAX_HEAD);
    if found.kind != "heading" {
        return one_line(unquoted(written, syntax).unwrap_or(written));
    }
    if written.starts_with("<h") && syntax == Syntax::Markup {
        let between_tags = written
            .split('<')
            .filter_map(|piece| Some(piece.split_once('>')?.1));
        let title = one_line(&between_tags.collect::<String>());
        if !title.is_empty() {
            return title;
        }
    }
    one_line(written)
}

/// What stands between the quotes of a name, or SQL's square brackets, if it has them and is not blank.
fn unquoted(written: &str, syntax: Syntax) -> Option<&str> {
    let closing = match written.chars().next()? {
        quote @ ('"' | '\'' | '`') => quote,
        '[' if syntax == Syntax::Sql => ']',
        _ => return None,
    };
    let inner = written[1..].strip_suffix(closing)?;
    (!inner.trim().is_empty()).then_some(inner)
}

/// The owner as a caller would write it: without type arguments or `.prototype`.
pub(super) fn owner(written: &str, syntax: Syntax) -> Option<String> {
    if syntax == Syntax::Sql {
        return Some(one_line(
            &clip(written, MAX_HEAD).replace(['"', '`', '[', ']'], ""),
        ));
    }
    let plain = one_line(&without_brackets(clip(written, MAX_HEAD))).replace(' ', "");
    let plain = plain.strip_suffix(".prototype").unwrap_or(&plain);
    (!matches!(plain, "" | "this")).then(|| plain.to_owned())
}

/// The declaration on one line. It always holds `name`, and is only that where nothing better does.
pub(super) fn signature(text: &str, syntax: Syntax, found: &Found, name: &str) -> String {
    let end = found.head.start + clip(&text[found.head.clone()], MAX_HEAD).len();
    let signature = match (found.kind, syntax) {
        ("key", _) => return name.to_owned(),
        ("item", _) | ("macro", Syntax::C) | (_, Syntax::Markup | Syntax::Css) => {
            one_line(&text[found.head.start..end])
        }
        _ => one_line(&declaration(&text[..end], syntax, found)),
    };
    if signature.contains(name) {
        signature
    } else {
        name.to_owned()
    }
}

/// The head's code: no leading attributes, no comments, and nothing from the value or the body.
fn declaration(text: &str, syntax: Syntax, found: &Found) -> String {
    let is_value = matches!(found.kind, "constant" | "variable" | "property");
    let has_body = found.head.end < found.span.end;
    let mut tokens = Lexer::new(text, syntax)
        .starting_at(found.head.start)
        .filter(Token::is_code)
        .peekable();
    while tokens
        .peek()
        .is_some_and(|first| first.end < found.name.start && opens_attribute(text, syntax, first))
    {
        skip_attribute(&mut tokens);
    }
    let mut line = String::new();
    let mut previous = Token::START;
    // What closes each bracket that is open.
    let mut closers = Vec::new();
    while let Some(mut token) = tokens.next() {
        // The body of `typedef struct { … } Name` comes before the name.
        if syntax == Syntax::C && token.is(b'{') && token.end <= found.name.start {
            line.push_str(" {…");
            token = closing_brace(&mut tokens).unwrap_or(token);
            previous.end = token.start;
        }
        if closers.is_empty() && token.start >= found.name.end {
            let opens_body = token.is(b'{') && !has_body;
            let begins_line = token.indent.is_some() && !token.is(b'(');
            let begins_value = is_value && token.is(b'=') && !text[token.end..].starts_with('>');
            if begins_line || opens_body || begins_value {
                break;
            }
        }
        // The `>` of `=>` and `->` closes nothing.
        let closes = closers
            .pop_if(|close| token.is(*close) && !previous.is(b'=') && !previous.is(b'-'))
            .is_some();
        // A list that was written over several lines loses its last comma.
        if closes && token.indent.is_some() && previous.is(b',') {
            line.pop();
        }
        // Such a list also needs no space inside its brackets.
        let hugs = token.is(b',')
            || token.indent.is_some()
                && (closes || matches!(previous.kind, TokenKind::Mark(b'(' | b'[' | b'<')));
        if !line.is_empty() && previous.end < token.start && (!hugs || token.is(b'}')) {
            line.push(' ');
        }
        line.push_str(clip(&text[token.range()], 4 * MAX_LABEL));
        match token.kind {
            _ if line.len() > 4 * MAX_LABEL || found.name.contains(&token.start) => {}
            TokenKind::Mark(b'(') => closers.push(b')'),
            TokenKind::Mark(b'[') => closers.push(b']'),
            TokenKind::Mark(b'{') => closers.push(b'}'),
            TokenKind::Mark(b'<')
                if previous.kind == TokenKind::Word && previous.end == token.start =>
            {
                closers.push(b'>')
            }
            _ => {}
        }
        if line.len() > 4 * MAX_LABEL {
            break;
        }
        previous = token;
    }
    let needed = line.trim_end_matches([' ', ':', ';', ',', '=']).len();
    if previous.end > found.name.end {
        line.truncate(needed);
    }
    line
}

fn opens_attribute(text: &str, syntax: Syntax, token: &Token) -> bool {
    match token.kind {
        TokenKind::Mark(b'@') => !text[token.end..].starts_with("interface"),
        TokenKind::Mark(b'#') => syntax == Syntax::Php,
        TokenKind::Mark(b'[') => matches!(syntax, Syntax::CSharp | Syntax::C),
        _ => false,
    }
}

/// An attribute runs until white space outside its brackets.
fn skip_attribute(tokens: &mut std::iter::Peekable<impl Iterator<Item = Token>>) {
    let mut depth = 0usize;
    while let Some(token) = tokens.next() {
        match token.kind {
            TokenKind::Mark(b'(' | b'[') => depth += 1,
            TokenKind::Mark(b')' | b']') => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth == 0
            && (token.is(b']')
                || token.is(b')')
                || tokens.peek().is_none_or(|next| next.start > token.end))
        {
            return;
        }
    }
}

/// At most [`MAX_LABEL`] characters, with one space for each run of white space or control characters.
fn one_line(text: &str) -> String {
    let is_plain = |pair: &[u8]| pair[1].is_ascii_graphic() || (pair[1] == b' ' && pair[0] != b' ');
    let text = text.trim();
    let bytes = text.as_bytes();
    if text.len() <= MAX_LABEL
        && bytes.first().is_some_and(u8::is_ascii_graphic)
        && bytes.windows(2).all(is_plain)
    {
        return text.to_owned();
    }
    let words = text
        .split(|each: char| each.is_whitespace() || each.is_control())
        .filter(|word| !word.is_empty());
    let mut characters = words
        .flat_map(|word| std::iter::once(' ').chain(word.chars()))
        .skip(1);
    let mut line: String = characters.by_ref().take(MAX_LABEL).collect();
    if characters.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

fn clip(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// The text without its `<…>` and `[…]`.
pub(super) fn without_brackets(text: &str) -> String {
    let mut depth = 0usize;
    let outside = |character: &char| {
        let before = depth;
        match character {
            '<' | '[' => depth += 1,
            '>' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        before == 0 && depth == 0
    };
    text.chars().filter(outside).collect()
}
