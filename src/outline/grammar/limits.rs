//! Bounds on the time and the stack of a parse, and on what some grammars may be given.

use std::ops::ControlFlow;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use crate::outline::Skipped;
use crate::outline::lex::is_word_byte;

/// A parse has this long, and earns more as it advances: one that stalls ends early.
const BASE_TIME: Duration = Duration::from_secs(2);
const TIME_PER_BYTE: Duration = Duration::from_micros(1);
const MAX_TIME: Duration = Duration::from_secs(10);

/// How long a parse that is late may take to notice, before harsher means are used.
const GRACE: Duration = Duration::from_millis(250);

/// The parser is fed this much at a time, so that even one endless token meets the deadline.
const CHUNK: usize = 16 << 10;

/// Some steps of a parse recurse, or cannot be interrupted. On a text up to this size they do no harm.
const MAX_INLINE_BYTES: usize = 8 << 10;
const STACK_BYTES: usize = 256 << 20;

const MAX_BRACKETS: usize = 5_000;

/// All parses of one text share one allowance of time.
#[derive(Clone)]
pub(super) struct BoundedParser {
    grammar: tree_sitter::Language,
    can_take: fn(&str) -> bool,
    began: Instant,
    /// The length of the longest text parsed so far.
    earned: usize,
}

impl BoundedParser {
    pub(super) fn new(grammar: tree_sitter::Language, can_take: fn(&str) -> bool) -> Self {
        Self {
            grammar,
            can_take,
            began: Instant::now(),
            earned: 0,
        }
    }

    pub(super) fn check_time(&self) -> Result<(), Skipped> {
        if Instant::now() > self.deadline(0) {
            Err(Skipped::TooSlow)
        } else {
            Ok(())
        }
    }

    /// A linear pass cannot stall, so its time does not count.
    pub(super) fn uncharged<T>(&mut self, pass: impl FnOnce() -> T) -> T {
        let paused = Instant::now();
        let result = pass();
        self.began += paused.elapsed();
        result
    }

    pub(super) fn parse(&mut self, text: &str) -> Result<Tree, Skipped> {
        self.parse_until(text, |_| false)
    }

    /// Gives up at the first error, since recovering from errors is what takes time.
    pub(super) fn parse_if_clean(&mut self, text: &str) -> Option<Tree> {
        self.parse_until(text, ParseState::has_error)
            .ok()
            .filter(|tree| !tree.root_node().has_error())
    }

    fn deadline(&self, offset: usize) -> Instant {
        let bytes = u32::try_from(self.earned.max(offset)).unwrap_or(u32::MAX);
        self.began + MAX_TIME.min(BASE_TIME + TIME_PER_BYTE * bytes)
    }

    fn parse_until(
        &mut self,
        text: &str,
        gives_up: fn(&ParseState) -> bool,
    ) -> Result<Tree, Skipped> {
        let can_take = self.can_take;
        if self.uncharged(|| !can_take(text) || has_deep_brackets(text)) {
            return Err(Skipped::TooDeep);
        }
        self.check_time()?;
        let tree = if text.len() <= MAX_INLINE_BYTES {
            self.run(text, gives_up)
        } else {
            self.run_apart(text, gives_up)
        };
        self.earned = self.earned.max(text.len());
        tree.ok_or(Skipped::TooSlow)
    }

    /// On a thread with a large stack, which is left to finish alone if it misses its deadline.
    fn run_apart(&self, text: &str, gives_up: fn(&ParseState) -> bool) -> Option<Tree> {
        let patience =
            (self.deadline(text.len()) + 2 * GRACE).saturating_duration_since(Instant::now());
        let (sender, receiver) = mpsc::channel();
        let (parser, copy) = (self.clone(), text.to_owned());
        thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(move || sender.send(parser.run(&copy, gives_up)).is_ok())
            .ok()?;
        receiver.recv_timeout(patience).ok()?
    }

    fn run(&self, text: &str, gives_up: fn(&ParseState) -> bool) -> Option<Tree> {
        let mut parser = Parser::new();
        parser
            .set_language(&self.grammar)
            .expect("every grammar is tested against this runtime");
        let mut is_cut_short = false;
        let mut feed = |offset: usize, _| {
            is_cut_short |= Instant::now() > self.deadline(offset) + GRACE;
            let end = if is_cut_short {
                0
            } else {
                text.ceil_char_boundary(offset + CHUNK)
            };
            text.as_bytes().get(offset..end).unwrap_or_default()
        };
        let mut watch = |state: &ParseState| {
            let is_late = Instant::now() > self.deadline(state.current_byte_offset());
            if is_late || gives_up(state) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let tree = parser.parse_with_options(
            &mut feed,
            None,
            Some(ParseOptions::new().progress_callback(&mut watch)),
        );
        tree.filter(|_| !is_cut_short)
    }
}

/// A `<` counts until its statement ends: each may open type arguments, and the parser must keep both readings.
fn has_deep_brackets(text: &str) -> bool {
    let (mut depth, mut angles, mut previous) = (0usize, 0usize, 0);
    text.bytes().any(|byte| {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            b'<' if previous != b'<' => angles += 1,
            b'>' | b'<' => angles = angles.saturating_sub(1),
            b';' | b'=' => angles = 0,
            _ => {}
        }
        previous = byte;
        depth.max(angles) > MAX_BRACKETS
    })
}

// Some grammars save their state in a buffer of 1,024 bytes, and abort the process when they overrun it.

/// Python and YAML save each level of indentation.
pub(in crate::outline) fn shallow_indentation(text: &str) -> bool {
    let width = |byte| if byte == b'\t' { 8 } else { 1 };
    let margin = |line: &str| {
        line.bytes()
            .take_while(|byte| b" \t\x0c-?:".contains(byte))
            .map(width)
            .sum::<usize>()
    };
    let is_rule = |line: &str| line.trim_start().bytes().all(|byte| byte == b'-');
    text.split(['\n', '\r'])
        .all(|line| margin(line) < 120 || is_rule(line))
}

/// YAML also counts its lines in 16 bits.
pub(in crate::outline) fn short_and_shallow(text: &str) -> bool {
    text.lines().count() < 32_000 && shallow_indentation(text)
}

/// Ruby saves each string and here-document that is open, and the length of a label in one byte.
pub(in crate::outline) fn few_open_strings(text: &str) -> bool {
    let mut labels: Vec<&str> = Vec::new();
    let mut braces = 0usize;
    text.lines().all(|line| {
        if let Some(ended) = labels.iter().position(|label| *label == line.trim()) {
            labels.remove(ended);
        }
        let mut deepest = 0;
        for at in memchr::memchr2_iter(b'{', b'}', line.as_bytes()) {
            braces = if line.as_bytes()[at] == b'{' {
                braces + 1
            } else {
                braces.saturating_sub(1)
            };
            deepest = deepest.max(braces);
        }
        let (known, mut before) = (labels.len(), line.split("<<").next().unwrap_or_default());
        let mut shifts = 0;
        for after in line.split("<<").skip(1) {
            // `a<<b` is most likely a shift, so it counts on its own line only.
            match (heredoc_label(after), before.bytes().next_back()) {
                ("", _) => {}
                (label, Some(byte)) if is_word_byte(byte) || byte == b')' => {
                    shifts += label.len() + 4
                }
                (label, _) => labels.push(label),
            }
            before = after;
        }
        let saved = shifts + labels.iter().map(|label| label.len() + 4).sum::<usize>();
        deepest < 100
            && saved < 500
            && shifts < 250
            && labels[known..].iter().all(|label| label.len() < 250)
    })
}

fn heredoc_label(after_angles: &str) -> &str {
    let rest = after_angles
        .strip_prefix(['-', '~'])
        .unwrap_or(after_angles);
    match rest.chars().next() {
        Some(quote @ ('"' | '\'' | '`')) => rest[1..].split(quote).next().unwrap_or_default(),
        _ => &rest[..rest.bytes().take_while(|&byte| is_word_byte(byte)).count()],
    }
}
