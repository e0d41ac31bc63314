//! Every line that one file has had, with the hands that added and removed it. Pure.
//!
//! A line that goes stays in the list, so that it keeps its writer
//! if a stash or an undo brings it back, and so that a discard can restore it.

use std::sync::Arc;

use crate::base::path::RelPath;
use crate::patch::Text;

/// An author, as a number that is cheap to keep with each line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Hand(pub usize);

pub(super) const NOBODY: Hand = Hand(0);

/// Lines with fewer letters and digits, such as `}` and `return None`, often recur by chance. Git's
/// `--color-moved` draws the line at the same place.
pub(super) const DISTINCTIVE_CHARS: usize = 20;

/// The index of a line in [`FileLines::lines`].
pub(super) type LineId = usize;

/// A line's coming or going.
#[derive(Clone, Copy, Debug)]
pub(super) struct LineEvent {
    pub hand: Hand,
    /// Shared by the lines that one hunk of one version added and removed. Later hunks have higher numbers.
    pub hunk: usize,
    /// The interval of the log, by which events in different files are ordered.
    pub interval: u64,
    /// Whether it made the line agree with HEAD, as removing an uncommitted line does.
    pub returned_to_head: bool,
}

#[derive(Clone, Debug)]
pub(super) struct TrackedLine {
    pub text: Vec<u8>,
    /// Added, removed, added again, and so on.
    pub events: Vec<LineEvent>,
    pub is_committed: bool,
    /// Set if it is the copy of an uncommitted line that its writer removed elsewhere.
    pub source: Option<MoveSource>,
    /// Whether it is gone from here, and lives on as another line's `source`.
    pub was_moved: bool,
    /// Set while the line is there because a hand's own step put it back.
    pub put_back: Option<PutBack>,
}

/// How a lost line came back, as `git checkout` brings back a staged line that a person had removed. If that step is
/// undone, the line is gone by the person's hand again, and not by the undoer's.
#[derive(Clone, Copy, Debug)]
pub(super) struct PutBack {
    pub by: Hand,
    pub removal: LineEvent,
}

#[derive(Clone, Debug)]
pub(super) struct MoveSource {
    pub path: RelPath,
    pub line: LineId,
    /// Whose that line was.
    pub owner: Hand,
    /// False if its white space was changed on the way, which makes it the mover's change of another's line.
    pub is_exact: bool,
}

#[derive(Clone, Default)]
pub(super) struct FileLines {
    pub lines: Vec<TrackedLine>,
    /// All the lines, present or not, in the order of the file.
    pub order: Vec<LineId>,
    hunk_count: usize,
}

impl TrackedLine {
    pub fn is_present(&self) -> bool {
        self.events.len() % 2 == 1
    }

    /// Its events, less those at the end by which a hand took back its own change.
    pub fn net_events(&self) -> &[LineEvent] {
        let mut events = &self.events[..];
        while let [rest @ .., undone, undoing] = events
            && !rest.is_empty()
            && undone.hand == undoing.hand
        {
            events = rest;
        }
        events
    }

    /// The event that last added it.
    pub fn addition(&self) -> LineEvent {
        let events = self.net_events();
        events[(events.len() - 1) / 2 * 2]
    }

    /// The event that last removed it, even if only to put it back.
    pub fn removal(&self) -> Option<LineEvent> {
        let last_removal =
            |events: &[LineEvent]| Some(events[(events.len() / 2 * 2).checked_sub(1)?]);
        last_removal(self.net_events()).or(last_removal(&self.events))
    }

    /// The hand that last added or removed it, even if that took back its own change.
    pub fn last_hand(&self) -> Hand {
        self.events[self.events.len() - 1].hand
    }

    /// Whose it is: its writer's, unless that only moved it here.
    pub fn owner(&self) -> Hand {
        match &self.source {
            Some(source) if source.is_exact => source.owner,
            _ => self.addition().hand,
        }
    }

    /// The hand by which it differs from HEAD, if it does.
    pub fn changed_by(&self) -> Option<Hand> {
        match (self.is_present(), self.is_committed) {
            (true, false) => Some(self.owner()),
            (false, true) => Some(self.removal()?.hand),
            _ => None,
        }
    }

    /// Whether it was removed while it was uncommitted, so that no commit has it.
    pub fn is_lost(&self) -> bool {
        let was_uncommitted = self.removal().is_some_and(|event| event.returned_to_head);
        !self.is_present() && !self.is_committed && was_uncommitted
    }
}

pub(super) fn distinctive_chars(line: &[u8]) -> usize {
    let is_distinctive = |byte: &&u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
    line.iter().filter(is_distinctive).count()
}

impl FileLines {
    pub fn those(&self, is_wanted: impl Fn(&TrackedLine) -> bool) -> Vec<LineId> {
        let ids = self.order.iter().copied();
        ids.filter(|id| is_wanted(&self.lines[*id])).collect()
    }

    pub fn text_of(&self, ids: &[LineId]) -> Arc<Text> {
        let mut text = Text::default();
        for id in ids {
            text.push(&self.lines[*id].text);
        }
        Arc::new(text)
    }

    /// Whether those lines are exactly `text`.
    pub fn spell(&self, ids: &[LineId], text: &Text) -> bool {
        let lines = ids.iter().map(|id| &self.lines[*id].text[..]);
        ids.len() == text.len() && lines.eq(text.lines(0..text.len()))
    }

    /// Adds a line, which the caller gives its place in the order.
    pub fn new_line(&mut self, text: &[u8], events: &[LineEvent]) -> LineId {
        self.lines.push(TrackedLine {
            text: text.to_vec(),
            events: events.to_vec(),
            is_committed: false,
            source: None,
            was_moved: false,
            put_back: None,
        });
        self.lines.len() - 1
    }

    pub fn next_hunk_number(&mut self) -> usize {
        self.hunk_count += 1;
        self.hunk_count
    }
}
