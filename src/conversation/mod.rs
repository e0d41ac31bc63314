//! Which conversation a call belongs to, and which conversation wrote each uncommitted line.
//!
//! A client's hooks run before and after each shell command and edit. What lies between the two is a *step*.
//!
//! The hooks only store. Lines are compared when somebody asks whose they are.
//!
//! | When | File | Job |
//! |---|---|---|
//! | at each hook | `registry` | the conversations of a repository, and the calls that their hooks have announced |
//! | | `recorder`, `step`, `interval` | take a snapshot, and note which files changed under which open steps |
//! | | `command` | what the words of a shell command suggest that it does |
//! | | `ledger`, `log`, `files` | store that, within bounds; the rule that gives each change its author |
//! | at a question | `versions` | each file's versions, from the log or from a checkpoint |
//! | | `replay`, `applying`, `placing`, `moves` | replay them, so that each of the file's `lines` knows its hands |
//! | | `whole_files`, `file_authors` | the same for what has no lines: an image, a mode, a name |
//! | | `authorship`, `shares`, `reversal` | one conversation's part of a diff, and the files without it |
//! | | `arrivals` | new files that came from where nothing is recorded |
//! | | `made_at_once`, `own_work` | lines that one command both wrote and committed or stashed |
//! | | `notes`, `by_time` | what was left alone; when a checkpoint alone is not enough to write by |

mod applying;
mod arrivals;
mod authorship;
mod by_time;
mod command;
mod file_authors;
mod files;
mod interval;
mod ledger;
mod lines;
mod log;
mod made_at_once;
mod moves;
mod notes;
mod own_work;
mod placing;
mod recorder;
mod registry;
mod replay;
mod reversal;
mod shares;
mod step;
mod versions;
mod whole_files;

pub(crate) use authorship::{Authorship, Share};
pub(crate) use by_time::{by_time_note, is_unnamed_among_recorded, why_start_is_ambiguous};
pub(crate) use command::CommandWords;
pub(crate) use file_authors::GoingLines;
pub(crate) use files::{age, load as load_stored, save as save_stored};
pub(crate) use ledger::{IDLE_LIMIT, MAX_CONVERSATIONS};
pub(crate) use log::Author;
pub(crate) use notes::left_alone_note;
pub(crate) use recorder::{Recorder, Recording, is_recorded};
pub(crate) use registry::{Identity, Registry, active, digest_of, identify};
pub(crate) use reversal::{Reversal, ReversalScope, Reversed};
pub(crate) use step::{Action, ShellRun};
