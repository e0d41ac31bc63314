//! The log of changes to the work tree, and the rule that gives each change its author.
//!
//! An [`Interval`] lists the files that changed between two snapshots, and the steps that were open meanwhile. Whose a
//! change is depends on how those steps end, which a later [`StepEnd`] tells. A step that never ends owns nothing.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use crate::base::conversation::ConversationId;
use crate::base::exact_keys;
use crate::base::path::RelPath;
use crate::git::Oid;
use crate::source::contents::OnDisk;

/// One line of the log.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum LogEntry {
    Interval(Interval),
    End(StepEnd),
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Interval {
    pub number: u64,
    /// When it ended.
    pub time: u64,
    pub head_before: Option<Oid>,
    pub head_after: Option<Oid>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub imports: Vec<Import>,
    /// The shell steps that were open.
    pub shells: Vec<Witness>,
    #[serde(with = "exact_keys")]
    pub files: BTreeMap<RelPath, LoggedChange>,
    #[serde(
        default,
        with = "exact_keys",
        skip_serializing_if = "BTreeMap::is_empty"
    )]
    pub unseen_writes: BTreeMap<RelPath, Vec<UnseenWrite>>,
}

impl Interval {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.unseen_writes.is_empty()
    }
}

/// A file in a commit or a stash that a shell command made. The command may have written to it just before.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct UnseenWrite {
    /// HEAD just before `commit` was made. `None` stands for no files.
    pub base: Option<Oid>,
    pub commit: Oid,
    /// `None` if the file was clean when the interval began.
    pub dirty_before: Option<OnDisk>,
}

/// Something that git did in an interval, whose changes are not those of the step that ran it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Import {
    /// HEAD moved by a pull, a switch, a reset or the like.
    Checkout,
    /// A merge or a rebase stopped, went on or ended. Any change may be its work.
    Merge,
    /// This stash was made.
    Stashed(Oid),
    /// This stash may have been applied.
    Applied(Oid),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct LoggedChange {
    /// `None` where the file is as HEAD has it.
    pub before: Option<OnDisk>,
    pub after: Option<OnDisk>,
    /// The edits and writes that were open and may have made the change.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Witness>,
    /// The file did not change, but git began to list it, as when it is no longer ignored.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub only_came_into_view: bool,
    /// The file was last written before the interval began. So it was moved here, or copied with its times.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_older_than_its_name: bool,
    /// The same, and a command with `mv` in it ran. So it is not one that `tar` or `cp -p` made.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub was_moved_here: bool,
}

/// A step that was open during an interval.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Witness {
    pub step: u64,
    pub conversation: Option<ConversationId>,
    /// Whether it was still young enough to overlap other steps.
    pub may_overlap: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct StepEnd {
    pub step: u64,
    pub ending: Ending,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Ending {
    Shell {
        command: String,
        is_long: bool,
    },
    /// An edit or a write, with the interval in which it changed each of its files.
    Edit {
        #[serde(with = "exact_keys")]
        changed_in: BTreeMap<RelPath, u64>,
        is_morsels: bool,
    },
}

/// Whose a change or a line is.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Author {
    /// A person's, another program's, or git's.
    #[default]
    Nobody,
    Conversation(ConversationId),
    /// It was there at the checkpoint that the caller counts from.
    BeforeCheckpoint,
    /// The file may be a denied one under a new name, so it counts as nobody's whoever moved it.
    Withheld,
    /// It happened while a command of these conversations ran, but another hand may have been at work too.
    Unsure {
        conversations: BTreeSet<ConversationId>,
        command: String,
    },
}

impl Author {
    /// Whether it is surely this conversation, or one of its subagents.
    pub fn is(&self, conversation: &ConversationId) -> bool {
        matches!(self, Self::Conversation(author) if conversation.includes(author))
    }

    /// The same, or it is unsure and this conversation was running a command.
    pub fn may_be(&self, conversation: &ConversationId) -> bool {
        match self {
            Self::Unsure { conversations, .. } => {
                conversations.iter().any(|one| conversation.includes(one))
            }
            _ => self.is(conversation),
        }
    }

    /// A few words for a reply to `asker`, who is not the author.
    pub fn described_to(&self, asker: &ConversationId) -> String {
        match self {
            Self::Nobody => "no conversation".to_owned(),
            Self::BeforeCheckpoint => "before the checkpoint".to_owned(),
            Self::Withheld => "may be a denied file that was moved here".to_owned(),
            Self::Unsure { command, .. } if self.may_be(asker) => {
                format!("unsure: {command:?} ran")
            }
            Self::Unsure { .. } => "perhaps another conversation".to_owned(),
            Self::Conversation(_) => "another conversation".to_owned(),
        }
    }
}

/// A change's author, and whether one of morsel's writes made it.
pub(super) struct Attribution {
    pub author: Author,
    pub is_morsels: bool,
}

/// How each step ended, by its number.
pub(super) struct Endings<'a>(HashMap<u64, &'a Ending>);

impl<'a> Endings<'a> {
    pub fn of(log: &'a [LogEntry]) -> Self {
        let mut endings = HashMap::new();
        for entry in log {
            if let LogEntry::End(end) = entry {
                endings.insert(end.step, &end.ending);
            }
        }
        Self(endings)
    }

    pub fn judge(&self, interval: &Interval, path: &RelPath, change: &LoggedChange) -> Attribution {
        let mut editors = BTreeSet::new();
        let mut unfinished = Vec::new();
        let mut is_morsels = false;
        for witness in &change.edits {
            match self.0.get(&witness.step) {
                Some(Ending::Edit {
                    changed_in,
                    is_morsels: is_write,
                }) if changed_in.get(path) == Some(&interval.number) => {
                    editors.insert(&witness.conversation);
                    is_morsels |= is_write;
                }
                Some(_) => {}
                None => unfinished.push(witness),
            }
        }
        let author = match Vec::from_iter(editors)[..] {
            _ if change.only_came_into_view => Author::Nobody,
            [] => self.shell_author(&interval.shells, &unfinished),
            [None] => Author::Nobody,
            [Some(editor)] => Author::Conversation(editor.clone()),
            ref several => Author::Unsure {
                conversations: several.iter().copied().flatten().cloned().collect(),
                command: "two edits at once".to_owned(),
            },
        };
        Attribution { author, is_morsels }
    }

    /// The author of a change that no edit claims. `unfinished` are the edits that named the file and never ended.
    pub fn shell_author(&self, shells: &[Witness], unfinished: &[&Witness]) -> Author {
        let mut ended = Vec::new();
        for witness in shells {
            if let Some(Ending::Shell { command, is_long }) = self.0.get(&witness.step) {
                ended.push((witness, command, *is_long));
            }
        }
        let is_alone = |own: &Witness| {
            let mut others = shells.iter().chain(unfinished.iter().copied());
            others.all(|other| !other.may_overlap || other.conversation == own.conversation)
        };
        for (witness, _, is_long) in &ended {
            if let Some(conversation) = &witness.conversation
                && !is_long
                && is_alone(witness)
            {
                return Author::Conversation(conversation.clone());
            }
        }
        let Some((_, command, _)) = ended.last() else {
            return Author::Nobody;
        };
        let conversations = ended.iter().flat_map(|(witness, ..)| &witness.conversation);
        Author::Unsure {
            conversations: conversations.cloned().collect(),
            command: (*command).clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn witness(step: u64, conversation: &str) -> Witness {
        Witness {
            step,
            conversation: Some(ConversationId::new(conversation)),
            may_overlap: true,
        }
    }

    fn shell_end(step: u64, is_long: bool) -> LogEntry {
        let command = "make".to_owned();
        let ending = Ending::Shell { command, is_long };
        LogEntry::End(StepEnd { step, ending })
    }

    fn author(shells: &[Witness], log: &[LogEntry]) -> Author {
        Endings::of(log).shell_author(shells, &[])
    }

    #[test]
    fn only_a_short_shell_step_that_ended_alone_is_sure() {
        let a = ConversationId::new("a");
        let alone = [witness(1, "a")];
        assert!(author(&alone, &[shell_end(1, false)]).is(&a));
        assert_eq!(author(&alone, &[]), Author::Nobody);
        let long = author(&alone, &[shell_end(1, true)]);
        assert!(matches!(long, Author::Unsure { .. }));
        let overlapped = author(&[witness(1, "a"), witness(2, "b")], &[shell_end(1, false)]);
        assert!(matches!(overlapped, Author::Unsure { .. }));
    }

    #[test]
    fn a_step_that_has_been_open_for_long_overlaps_nothing() {
        let dev_server = Witness {
            may_overlap: false,
            ..witness(2, "b")
        };
        let log = [shell_end(1, false), shell_end(2, true)];
        assert!(author(&[witness(1, "a"), dev_server], &log).is(&ConversationId::new("a")));
    }
}
