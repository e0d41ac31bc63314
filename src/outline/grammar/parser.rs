//! A parser that stops after a fixed amount of work, so that a text has the same outline on a busy machine.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::thread;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use crate::outline::limits::Skipped;

/// Work is counted in bytes that the grammar's lexer reads. All parses of one text may do this much, and earn more
/// for each byte that they get past, so one that stalls ends early.
const BASE_WORK: usize = 100_000_000;
const WORK_PER_BYTE: usize = 200;
const MAX_WORK: usize = 1_000_000_000;

/// The parser reports after every 100 steps, which cost about as much as reading this many bytes.
const WORK_PER_REPORT: usize = 3_000;

/// The lexer is fed this much at a time, so that text which it reads again and again is counted each time.
const CHUNK: usize = 256;

/// Some steps of a parse recurse. A text above this size is parsed on a thread with a large stack.
const MAX_INLINE_BYTES: usize = 8 << 10;
const STACK_BYTES: usize = 256 << 20;

const MAX_BRACKETS: usize = 5_000;

pub(super) struct BoundedParser {
    parser: Parser,
    can_take: fn(&str) -> bool,
    work_done: usize,
    /// The furthest offset that any parse has reached.
    reached: usize,
}

impl BoundedParser {
    pub(super) fn new(grammar: &tree_sitter::Language, can_take: fn(&str) -> bool) -> Self {
        let mut parser = Parser::new();
        parser
            .set_language(grammar)
            .expect("every grammar is tested against this runtime");
        Self {
            parser,
            can_take,
            work_done: 0,
            reached: 0,
        }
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

    fn parse_until(
        &mut self,
        text: &str,
        gives_up: fn(&ParseState) -> bool,
    ) -> Result<Tree, Skipped> {
        if !(self.can_take)(text) || has_deep_brackets(text) {
            return Err(Skipped::TooDeep);
        }
        if text.len() <= MAX_INLINE_BYTES {
            return self.run(text, gives_up);
        }
        thread::scope(|scope| {
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            let parsing = builder.spawn_scoped(scope, || self.run(text, gives_up));
            let parsing = parsing.map_err(|_| Skipped::TooDeep)?;
            parsing
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn run(&mut self, text: &str, gives_up: fn(&ParseState) -> bool) -> Result<Tree, Skipped> {
        // Cells, since both the lexer's feed and the progress callback count work.
        let done = Cell::new(self.work_done);
        let reached = Cell::new(self.reached);
        let is_spent = Cell::new(false);
        let spend = |work: usize| {
            done.set(done.get() + work);
            let earned = WORK_PER_BYTE.saturating_mul(reached.get());
            is_spent
                .set(is_spent.get() || done.get() > MAX_WORK.min(earned.saturating_add(BASE_WORK)));
        };
        let mut feed = |offset: usize, _| {
            spend(CHUNK);
            let end = if is_spent.get() {
                0
            } else {
                text.ceil_char_boundary(offset + CHUNK)
            };
            text.as_bytes().get(offset..end).unwrap_or_default()
        };
        let mut reports_in_error = 0;
        let mut watch = |state: &ParseState| {
            reached.set(reached.get().max(state.current_byte_offset()));
            // A step of error recovery may copy all that the steps before it passed over.
            reports_in_error += usize::from(state.has_error());
            spend(
                WORK_PER_REPORT
                    * if state.has_error() {
                        10 + reports_in_error / 4
                    } else {
                        1
                    },
            );
            if is_spent.get() || gives_up(state) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        // A parse that was stopped would otherwise be resumed.
        self.parser.reset();
        let options = ParseOptions::new().progress_callback(&mut watch);
        let tree = self
            .parser
            .parse_with_options(&mut feed, None, Some(options));
        self.work_done = done.get();
        self.reached = reached.get();
        if is_spent.get() {
            return Err(Skipped::TooMuchWork);
        }
        tree.ok_or(Skipped::TooMuchWork)
    }
}

/// Whether brackets nest so deeply that a parse would take too much memory or stack.
/// A `<` counts until its statement ends: each may open type arguments, and the parser must keep both readings.
fn has_deep_brackets(text: &str) -> bool {
    let mut depth = 0usize;
    let mut angles = 0usize;
    let mut previous = 0;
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
