//! Where each language's strings, characters and regexes end.

use super::{Lexer, Syntax, TokenKind, is_word_byte};

/// Deeper interpolations are read as plain text, which bounds the stack.
const MAX_HOLES: u8 = 16;

/// No language allows, and no file needs, a longer delimiter on a raw string.
const MAX_DELIMITER: usize = 32;

/// Of a `[name]` in SQL.
const MAX_NAME: usize = 130;

/// In JavaScript a value may follow these words at once.
const BEFORE_VALUE: [&str; 17] = [
    "as",
    "await",
    "case",
    "default",
    "delete",
    "do",
    "else",
    "extends",
    "from",
    "import",
    "in",
    "instanceof",
    "of",
    "return",
    "throw",
    "typeof",
    "yield",
];

impl Lexer<'_> {
    /// The end of the literal that opens with the mark at `start`, if one does.
    pub(super) fn literal(&mut self, start: usize) -> Option<usize> {
        use Syntax::{CSharp, Go, Java, JavaScript, Kotlin, Php, Python, Rust, Scala, Sql, Swift};
        let rest = self.rest(start);
        let is_triple =
            rest.starts_with(b"\"\"\"") || (self.syntax == Python && rest.starts_with(b"'''"));
        Some(match (self.syntax, rest[0]) {
            (Python | Java | Swift, _) if is_triple => self.string(start + 3, &rest[..3], true),
            (Kotlin | Scala, _) if is_triple => {
                self.run(self.past(start + 3, b"\"\"\""), |byte| byte == b'"')
            }
            (CSharp, _) if is_triple => {
                let end = self.run(start, |byte| byte == b'"');
                self.past(end, &rest[..end - start])
            }
            (CSharp, b'@') if rest.starts_with(b"@\"") || rest.starts_with(b"@$\"") => {
                self.verbatim_string(start)
            }
            (Swift, b'#') => return self.fenced_string(start),
            (Sql, b'\'') => self.sql_string(start),
            (Sql, b'[') => start + 1 + rest.iter().take(MAX_NAME).position(|&byte| byte == b']')?,
            (Go, b'`') => self.past(start + 1, b"`"),
            (JavaScript, b'`') => self.string(start + 1, b"`", true),
            (JavaScript, b'/') => return self.regex(start),
            // An apostrophe in JSX text.
            (JavaScript, b'\'') if self.previous.end == start && self.follows_name() => {
                return None;
            }
            (Php, b'<') => return self.heredoc(start),
            (Rust | Scala, b'\'') => return self.character(start),
            (Rust | Php, b'"') | (Php, b'\'') => {
                self.string(start + 1, &rest[..1], !self.short_strings)
            }
            (_, b'"' | b'\'') | (Kotlin | Scala | Sql | Swift, b'`') => self.short_string(start),
            _ => return None,
        })
    }

    /// The end of the raw string, if the word at `start..end` is the prefix of one.
    pub(super) fn prefixed_string(&self, start: usize, end: usize) -> Option<usize> {
        if self.syntax == Syntax::Sql {
            return self.dollar_string(start, end);
        }
        if !matches!(self.byte(end), b'"' | b'#') {
            return None;
        }
        match (self.syntax, &self.text[start..end]) {
            (Syntax::Rust, "r" | "br" | "cr") => self.fenced_string(end),
            (Syntax::C, "R" | "LR" | "uR" | "UR" | "u8R") if self.byte(end) == b'"' => {
                let rest = self.rest(end + 1);
                let length = rest
                    .iter()
                    .take(MAX_DELIMITER)
                    .position(|&byte| byte == b'(')?;
                Some(self.past(end + 1 + length, &[b")", &rest[..length], b"\""].concat()))
            }
            _ => None,
        }
    }

    /// A string that ends with its line at the latest.
    pub(super) fn short_string(&self, start: usize) -> usize {
        self.string(start + 1, &[self.byte(start)], false)
    }

    /// The end of a string whose text begins at `at`. A hole is an interpolation, such as `${…}`, which may hold quotes.
    fn string(&self, mut at: usize, close: &[u8], spans_lines: bool) -> usize {
        let hole: &[u8] = match (self.syntax, close) {
            _ if self.holes == MAX_HOLES => b"",
            (Syntax::JavaScript, b"`") | (Syntax::Kotlin, b"\"") => b"${",
            (Syntax::Swift, _) => b"\\(",
            _ => b"",
        };
        while let Some(&byte) = self.text.as_bytes().get(at) {
            if byte == close[0] && self.rest(at).starts_with(close) {
                return at + close.len();
            }
            at = match byte {
                b'\n' if !spans_lines => return at,
                b'$' | b'\\' if !hole.is_empty() && self.rest(at).starts_with(hole) => {
                    self.hole_end(at + hole.len())
                }
                b'\\' if self.rest(at + 1).starts_with(b"\r\n") => at + 3,
                b'\\' => at + 2,
                _ => at + 1,
            };
        }
        self.text.len()
    }

    /// Just past the bracket that closes an interpolation.
    fn hole_end(&self, start: usize) -> usize {
        let (open, close) = if self.syntax == Syntax::Swift {
            (b'(', b')')
        } else {
            (b'{', b'}')
        };
        let inner = Lexer {
            holes: self.holes + 1,
            ..Lexer::new(self.text, self.syntax)
        };
        let mut depth = 1;
        for token in inner.starting_at(start) {
            depth += i32::from(token.is(open)) - i32::from(token.is(close));
            if depth == 0 {
                return token.end;
            }
        }
        self.text.len()
    }

    /// `#"…"#`, with any number of hashes.
    fn fenced_string(&self, start: usize) -> Option<usize> {
        let rest = self.rest(start);
        let hashes = rest
            .iter()
            .take(MAX_DELIMITER)
            .position(|&byte| byte != b'#')?;
        (rest[hashes] == b'"')
            .then(|| self.past(start + hashes + 1, &[b"\"", &rest[..hashes]].concat()))
    }

    /// `@"…"`, in which a quote is doubled.
    fn verbatim_string(&self, start: usize) -> usize {
        let mut end = self.past(self.past(start, b"\""), b"\"");
        while self.byte(end) == b'"' {
            end = self.past(end + 1, b"\"");
        }
        end
    }

    /// `$tag$…$tag$`. Where no value is due, `$$` is MySQL's delimiter instead.
    fn dollar_string(&self, start: usize, end: usize) -> Option<usize> {
        let tag =
            &self.text[start..start + 2 + self.text[start..end].strip_prefix('$')?.find('$')?];
        // Oracle's `$$plsql_unit` and its like are values.
        let word = self.text[start..end].to_ascii_lowercase();
        if word.starts_with("$$plsql_") || word.starts_with("$$plscope_") {
            return None;
        }
        let before = self.previous.word(self.text);
        let opens = ["as", "do", "is"]
            .iter()
            .any(|word| before.eq_ignore_ascii_case(word))
            || matches!(self.previous.kind, TokenKind::Mark(b'(' | b',' | b'='));
        // So is a flag of the user's own, as in `IF x = $$debug;`, whose line has no second `$$`.
        let is_flag = tag == "$$"
            && end > start + tag.len()
            && self.previous.kind != TokenKind::Word
            && matches!(self.byte(end), b';' | b')')
            && !self.closes_on_its_line(start + tag.len());
        (opens && !is_flag).then(|| self.past(start + tag.len(), tag.as_bytes()))
    }

    /// Whether a `$$` comes soon after `at`, on the same line.
    fn closes_on_its_line(&self, at: usize) -> bool {
        let near = &self.text[at..self.text.floor_char_boundary(at + MAX_NAME)];
        near.lines().next().is_some_and(|rest| rest.contains("$$"))
    }

    /// Some dialects escape a quote with a backslash and some do not, so what follows it decides.
    fn sql_string(&self, start: usize) -> usize {
        let mut end = self.past(start + 1, b"'");
        let is_escaped =
            |end: usize| self.text[..end].ends_with("\\'") && !self.text[..end].ends_with("\\\\'");
        while end < self.text.len() && is_escaped(end) && !b",);\r\n ".contains(&self.byte(end)) {
            end = self.past(end, b"'");
        }
        end
    }

    /// A character, as opposed to a lifetime or a symbol.
    fn character(&self, start: usize) -> Option<usize> {
        let first = self.text[start + 1..].chars().next()?;
        let after = start + 1 + first.len_utf8();
        match first {
            '\\' => Some(self.short_string(start)),
            _ => (self.byte(after) == b'\'').then_some(after + 1),
        }
    }

    /// PHP: the end of `<<<LABEL … LABEL`.
    fn heredoc(&self, start: usize) -> Option<usize> {
        if !self.rest(start).starts_with(b"<<<") {
            return None;
        }
        let label_start = self.run(start + 3, |byte| matches!(byte, b' ' | b'"' | b'\''));
        let mut at = self.run(label_start, is_word_byte);
        let label = &self.text[label_start..at];
        while !label.is_empty() && at < self.text.len() {
            let first = self.run(self.line_end(at), |byte| byte.is_ascii_whitespace());
            at = self.run(first, is_word_byte);
            if &self.text[first..at] == label {
                break;
            }
        }
        Some(at)
    }

    fn follows_name(&self) -> bool {
        self.previous.kind == TokenKind::Word
            && !BEFORE_VALUE.contains(&self.previous.word(self.text))
    }

    /// JavaScript: the end of the regex that the slash at `start` opens, unless what comes before makes it a division.
    fn regex(&mut self, start: usize) -> Option<usize> {
        let divides = match self.previous.kind {
            TokenKind::Mark(b'>') => !self.text[..self.previous.end].ends_with("=>"),
            // `count! / 2` in TypeScript.
            TokenKind::Mark(b'!') => self.byte(start + 1) == b' ',
            TokenKind::Mark(b'+' | b'-') => {
                self.previous.start > 0 && self.previous.is(self.byte(self.previous.start - 1))
            }
            TokenKind::Mark(mark) => matches!(mark, b')' | b']' | b'}' | b'<'),
            TokenKind::Word => self.follows_name(),
            _ => true,
        };
        if divides || start < self.no_regex_before {
            return None;
        }
        let mut at = start + 1;
        let mut in_class = false;
        while let Some(&byte) = self.text.as_bytes().get(at) {
            match byte {
                b'\n' => break,
                b'\\' => at += 1,
                b'[' => in_class = true,
                b']' => in_class = false,
                b'/' if !in_class => return Some(at + 1),
                _ => {}
            }
            at += 1;
        }
        self.no_regex_before = at;
        None
    }
}
