//! A text without its comments and without the blocks that hold no definition. Parsing it takes a fraction of the
//! time, and errors inside bodies vanish with them.

use std::borrow::Cow;
use std::mem::take;
use std::ops::Range;

use super::Keep;
use crate::outline::lex::{Balanced, Repair, Syntax, Token, TokenKind};

/// Deeper brackets are emptied, whatever they hold.
const MAX_NESTING: usize = 200;

pub(super) struct Skeleton<'a> {
    pub(super) source: &'a str,
    pub(super) text: Cow<'a, str>,
    /// Whether the source's brackets failed to pair up.
    pub(super) is_damaged: bool,
    /// One for the start, and one after each edit.
    joints: Vec<Joint>,
}

/// A place from which the skeleton and the source are the same text, up to the next edit.
#[derive(Clone, Copy, Default)]
struct Joint {
    in_skeleton: usize,
    in_source: usize,
}

impl<'a> Skeleton<'a> {
    pub(super) fn whole(source: &'a str) -> Self {
        Self {
            source,
            text: Cow::Borrowed(source),
            is_damaged: false,
            joints: vec![Joint::default()],
        }
    }

    pub(super) fn new(source: &'a str, syntax: Syntax, keep: &Keep, repair: Repair) -> Self {
        let top = Level {
            holds_items: true,
            ..Level::default()
        };
        let mut cutter = Cutter {
            source,
            syntax,
            keep,
            tokens: Balanced::new(source, syntax, repair),
            edits: Vec::new(),
            level: top,
            outer: Vec::new(),
            previous: Token::START,
            path_start: 0,
            declared_end: 0,
            looked_ahead: 0,
            trigger: None,
        };
        while let Some(token) = cutter.tokens.next() {
            cutter.take(token);
        }
        let mut text = String::new();
        let mut joints = vec![Joint::default()];
        let mut copied = 0;
        // A supplied bracket belongs before the comments that were read ahead of it.
        cutter
            .edits
            .sort_by_key(|(range, _)| (range.start, range.end));
        for (range, replacement) in cutter.edits {
            text.push_str(&source[copied.min(range.start)..range.start]);
            text.push_str(replacement);
            copied = copied.max(range.end);
            joints.push(Joint {
                in_skeleton: text.len(),
                in_source: copied,
            });
        }
        text.push_str(&source[copied..]);
        Self {
            source,
            text: Cow::Owned(text),
            is_damaged: cutter.tokens.is_damaged(),
            joints,
        }
    }

    pub(super) fn start_in_source(&self, offset: usize) -> usize {
        self.map(
            self.joints
                .partition_point(|joint| joint.in_skeleton <= offset),
            offset,
        )
    }

    /// As an end, an offset at a joint belongs to what comes before it.
    pub(super) fn end_in_source(&self, offset: usize) -> usize {
        self.map(
            self.joints
                .partition_point(|joint| joint.in_skeleton < offset)
                .max(1),
            offset,
        )
    }

    /// The place in the source of an `offset` that lies before the joint `next`.
    fn map(&self, next: usize, offset: usize) -> usize {
        let last = self.joints[next - 1];
        let limit = self
            .joints
            .get(next)
            .map_or(self.source.len(), |joint| joint.in_source);
        self.source
            .floor_char_boundary(limit.min(last.in_source + offset - last.in_skeleton))
    }
}

/// The state inside one pair of brackets.
#[derive(Default)]
struct Level<'a> {
    content_start: usize,
    /// How many edits had been noted when it opened.
    edits_before: usize,
    /// What stands for its content if that is not kept. Nothing if it cannot be cut.
    filler: Option<&'static str>,
    /// Nothing inside counts: a macro's tokens, or a type.
    is_sealed: bool,
    is_kept: bool,
    /// The top level, or a container that is not inside a function.
    holds_items: bool,
    /// The word that makes this a container.
    container: Option<&'a str>,
    /// The word that makes the next block one.
    next_container: Option<&'a str>,
    /// JavaScript: the statement has had a `=` or a `:`, so a function here has a name.
    has_assigned: bool,
    /// JavaScript: the statement has had `name(…)`, so a block here may be a method's.
    has_called: bool,
    /// JavaScript: the next call makes a definition of its arguments, as `describe` does.
    expects_arguments: bool,
}

/// Follows the tokens of a source, and notes the edits that make its skeleton.
struct Cutter<'a> {
    source: &'a str,
    syntax: Syntax,
    keep: &'a Keep,
    tokens: Balanced<'a>,
    edits: Vec<(Range<usize>, &'static str)>,
    level: Level<'a>,
    outer: Vec<Level<'a>>,
    previous: Token,
    /// Where the latest `a::b::c` began.
    path_start: usize,
    /// Where the name of the latest `const` ended.
    declared_end: usize,
    /// No text is searched for type parameters twice.
    looked_ahead: usize,
    /// The last token, if it was a trigger word.
    trigger: Option<&'a str>,
}

impl<'a> Cutter<'a> {
    fn take(&mut self, token: Token) {
        if !token.is_code() {
            let rest = &self.source[token.end..];
            let ends_line = rest.starts_with(['\n', '\r']) || token.kind != TokenKind::Comment;
            return self
                .edits
                .push((token.range(), if ends_line { "" } else { " " }));
        }
        if let Some(trigger) = self.trigger.take() {
            let is_confirmed = self.confirms(trigger, token);
            self.level.is_kept |= is_confirmed;
            self.level.expects_arguments |=
                is_confirmed && !matches!(trigger, "enum" | "function" | "type");
        }
        match token.kind {
            TokenKind::Word => self.word(token),
            TokenKind::Mark(b'(' | b'[' | b'{') => self.open(token),
            TokenKind::Mark(b')' | b']' | b'}') => self.close(token),
            TokenKind::Mark(b';') => {
                let level = &mut self.level;
                level.next_container = None;
                level.container.take_if(|word| *word == "enum");
                level.has_assigned = false;
                level.has_called = false;
            }
            // A type of call signatures, or markup.
            TokenKind::Mark(b'<')
                if self.syntax == Syntax::JavaScript && self.previous.is(b'{') =>
            {
                self.level.is_sealed = self.level.container.is_none();
            }
            TokenKind::Mark(b'<') if self.opens_call_signature(token) => {
                self.edits.push((token.start..token.start, ";"))
            }
            TokenKind::Mark(b'>') if self.previous.is(b'=') => {
                self.level.is_kept |= self.level.has_assigned
            }
            TokenKind::Mark(b'=' | b':') if self.syntax == Syntax::JavaScript => {
                self.level.has_assigned |= !self.source[token.end..].starts_with('>');
            }
            _ => {}
        }
        self.previous = token;
    }

    fn word(&mut self, token: Token) {
        let word: &'a str = &self.source[token.range()];
        if !self.previous.is(b':') {
            self.path_start = token.start;
        }
        if self.syntax == Syntax::JavaScript {
            match self.previous.word(self.source) {
                "const" => self.declared_end = token.end,
                "class" | "function" | "interface" | "type" => self.cut_type_parameters(token),
                _ => {}
            }
        } else if self.previous.is(b'.') {
            return;
        }
        if self.keep.containers.contains(&word) && !self.previous.is(b'.') {
            self.level.next_container = Some(word);
        }
        if self.keep.triggers.contains(&word) {
            self.trigger = Some(word);
        }
    }

    /// Without a semicolon before it, the grammar takes its `<T>` for part of the member above.
    fn opens_call_signature(&self, angle: Token) -> bool {
        let is_member =
            self.syntax == Syntax::JavaScript && self.level.container == Some("interface");
        let before = &self.source[..self.previous.end];
        is_member
            && angle.indent.is_some()
            && !before.ends_with([';', ',', '{', ':'])
            && !before.ends_with("=>")
    }

    /// Cuts the `<…>` after `name`. Type parameters hold no definition, and much that the grammar does not know.
    fn cut_type_parameters(&mut self, name: Token) {
        if name.end < self.looked_ahead || !self.source[name.end..].starts_with('<') {
            return;
        }
        let mut angles = 0;
        let mut brackets = 0;
        let mut previous = name;
        for (count, token) in self.tokens.ahead().take(500).enumerate() {
            self.looked_ahead = token.end;
            match token.kind {
                TokenKind::Mark(b'<') => angles += 1,
                TokenKind::Mark(b'>') if !previous.is(b'=') => angles -= 1,
                TokenKind::Mark(b'(' | b'[' | b'{') => brackets += 1,
                TokenKind::Mark(b')' | b']' | b'}') if brackets == 0 => return,
                TokenKind::Mark(b')' | b']' | b'}') => brackets -= 1,
                _ => {}
            }
            if angles == 0 {
                if brackets == 0 {
                    self.tokens.by_ref().filter(Token::is_code).nth(count);
                    self.edits.push((name.end..token.end, " "));
                }
                return;
            }
            previous = token;
        }
    }

    /// Whether the token after a trigger word shows that a definition begins.
    fn confirms(&self, trigger: &str, next: Token) -> bool {
        match (self.syntax, trigger) {
            (Syntax::JavaScript, "function") => !next.is(b'(') || self.level.has_assigned,
            (Syntax::JavaScript, "enum" | "type") => {
                next.kind == TokenKind::Word && next.indent.is_none()
            }
            (Syntax::JavaScript, "memo" | "forwardRef" | "useCallback") => {
                next.is(b'(') || next.is(b'<')
            }
            (Syntax::JavaScript, "delete" | "get" | "patch" | "post" | "put") => {
                next.is(b'(')
                    && self.source[next.end..]
                        .trim_start()
                        .strip_prefix(['"', '\'', '`'])
                        .is_some_and(|path| path.starts_with('/'))
            }
            (Syntax::JavaScript, _) => {
                let rest = &self.source[next.end..];
                (next.is(b'(') && rest.trim_start().starts_with(['"', '\'', '`']))
                    || (next.is(b'.')
                        && ["concurrent", "each", "only", "skip"]
                            .iter()
                            .any(|word| rest.starts_with(word)))
            }
            _ => !next.is(b'('),
        }
    }

    fn open(&mut self, bracket: Token) {
        let is_block = bracket.is(b'{');
        let container = self.level.next_container.take_if(|_| is_block);
        // Until its first semicolon, the blocks in a Java enum are the class bodies of its constants.
        let is_constant =
            is_block && self.syntax == Syntax::Java && self.level.container == Some("enum");
        let is_container = container.is_some() || is_constant;
        let mut inner = Level {
            content_start: bracket.end,
            filler: self.filler(bracket),
            is_kept: is_container,
            holds_items: is_container && self.level.holds_items,
            container,
            ..Level::default()
        };
        self.level.is_kept |= is_block && self.keep.nested_blocks;
        match self.syntax {
            Syntax::JavaScript => {
                self.note_method(bracket);
                // `it.each(rows)` takes its name and body in a second call.
                let has_rows = self.previous.word(self.source) == "each";
                inner.is_kept |=
                    bracket.is(b'(') && !has_rows && take(&mut self.level.expects_arguments);
                inner.is_sealed =
                    is_block && self.previous.is(b':') && self.follows_declared_name();
            }
            Syntax::Rust if is_block && self.previous.is(b'!') => {
                self.open_macro(bracket, &mut inner)
            }
            Syntax::Rust => {
                inner.is_sealed =
                    is_block && self.source[..self.path_start].ends_with("macro_rules! ")
            }
            _ => {}
        }
        if self.outer.len() >= MAX_NESTING {
            return self.pass_over(bracket);
        }
        inner.edits_before = self.edits.len();
        self.outer.push(std::mem::replace(&mut self.level, inner));
    }

    /// What may stand between these brackets, whatever their role, and still parse.
    fn filler(&self, bracket: Token) -> Option<&'static str> {
        let is_table = bracket.is(b'[') && (self.previous.is(b'=') || self.previous.is(b'&'));
        match (self.syntax, self.previous.word(self.source)) {
            (Syntax::Scala, word)
                if bracket.is(b'{') && (self.previous.is(b'.') || word == "$") =>
            {
                Some("_")
            }
            _ if bracket.is(b'{') => Some(""),
            (Syntax::Rust, _) if is_table => Some("a"),
            (Syntax::JavaScript | Syntax::Php, _) if is_table => Some(""),
            _ if bracket.is(b'[') => None,
            (Syntax::JavaScript, "for" | "await") | (Syntax::Rust, "pub") => None,
            (Syntax::JavaScript, _) => Some("_"),
            (Syntax::Rust, _) => Some(""),
            _ => None,
        }
    }

    /// Empties the bracket that was just opened, without following what is in it.
    fn pass_over(&mut self, bracket: Token) {
        let mut depth = 1usize;
        let closer = self.tokens.find(|token| {
            match token.kind {
                TokenKind::Mark(b'(' | b'[' | b'{') => depth += 1,
                TokenKind::Mark(b')' | b']' | b'}') => depth -= 1,
                _ => {}
            }
            depth == 0
        });
        if let Some(closer) = closer {
            self.edits.push((bracket.end..closer.start, ""));
            self.supply_if_missing(closer);
        }
    }

    /// `const name:` is followed by a type.
    fn follows_declared_name(&self) -> bool {
        self.declared_end == self.previous.start
    }

    /// JavaScript: keeps the block around what looks like a method, which is `name(…)` and then `{`.
    fn note_method(&mut self, bracket: Token) {
        if bracket.is(b'{') {
            self.level.is_kept |= take(&mut self.level.has_called);
        } else if bracket.is(b'(') {
            self.level.has_called = match self.previous.word(self.source) {
                "if" | "for" | "while" | "switch" | "function" | "await" => false,
                "catch" => !self.source[..self.previous.start].trim_end().ends_with('}'),
                "" => {
                    self.previous.kind == TokenKind::Literal
                        || self.previous.is(b'>')
                        || self.previous.is(b']')
                }
                _ => true,
            };
        }
    }

    /// `cfg_unix! { fn … }` holds real items. The grammar reads them if the macro's name is swapped for `extern`.
    fn open_macro(&mut self, bracket: Token, inner: &mut Level<'_>) {
        const ITEM_WORDS: [&str; 14] = [
            "async", "const", "enum", "extern", "fn", "impl", "mod", "pub", "static", "struct",
            "trait", "type", "unsafe", "use",
        ];
        let name = &self.source[self.path_start..self.previous.start];
        // `-> ! {` is no macro.
        if name.len() > 200 || name.ends_with([' ', '>']) {
            return;
        }
        let opens_item = |first: Token| {
            first.is(b'#')
                || ITEM_WORDS.contains(&first.word(self.source))
                || self.source[first.end..].starts_with("! ")
        };
        if self.level.holds_items && self.tokens.ahead().next().is_some_and(opens_item) {
            self.edits.push((self.path_start..bracket.start, "extern"));
            inner.is_kept = true;
            inner.holds_items = true;
        } else {
            inner.is_kept = false;
            inner.is_sealed = true;
        }
    }

    /// Ends a level. Unless it is kept, all its edits give way to one that cuts its content.
    fn close(&mut self, bracket: Token) {
        let Some(outer) = self.outer.pop() else {
            return;
        };
        let inner = std::mem::replace(&mut self.level, outer);
        let has_content = self.previous.end > inner.content_start;
        if inner.is_kept && !inner.is_sealed {
            // `interface{}` is no reason to keep a body.
            self.level.is_kept |= has_content || self.syntax != Syntax::Go;
        } else if let Some(filler) = inner.filler
            && (has_content || filler.is_empty())
        {
            self.edits.truncate(inner.edits_before);
            self.edits
                .push((inner.content_start..bracket.start, filler));
        }
        self.supply_if_missing(bracket);
    }

    /// Writes a closing bracket that `Balanced` made up, which has no width in the source.
    fn supply_if_missing(&mut self, bracket: Token) {
        if bracket.start == bracket.end {
            let mark = match bracket.kind {
                TokenKind::Mark(b')') if self.level.holds_items => ");",
                TokenKind::Mark(b')') => ")",
                TokenKind::Mark(b']') => "]",
                _ => "}",
            };
            self.edits.push((bracket.range(), mark));
        }
    }
}
