//! `git_undo`.

use std::time::SystemTime;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::report::{Report, WriteVerbs};
use crate::base::conversation::ConversationId;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::base::wording::{clip, count, put};
use crate::change::{self, EntryState, Journal, LoggedOperation, Session, UndoRequest};
use crate::reply::{Body, Page};
use crate::tools::spec::{Context, Effect, Info, Tool};

const PAGE: usize = 50;

/// Takes back a write of morsel's to the exact bytes or, where the hooks run, a shell command that destroyed work. Each
/// call without `operation` goes one more step back in this conversation's own writes. An undo is an operation too, so
/// naming it redoes. Later edits to other lines are kept. If what it would overwrite has changed since, it is a `conflict`.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
pub(super) struct Undo {
    /// The operation to take back. By default the latest that is still in effect.
    operation: Option<String>,
    /// Of a discard or a shell command, bring back only these files and folders.
    paths: Option<Vec<String>>,
    /// Take back a commit even if it has been pushed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    force: bool,
    /// List the operations, the newest first, and change nothing.
    #[serde(default)]
    list: bool,
    /// With `list`, how many to skip.
    #[serde(default)]
    offset: usize,
}

#[derive(Serialize)]
#[serde(untagged)]
enum UndoReply {
    Done(Box<Report>),
    List {
        total: usize,
        operations: Vec<OperationRow>,
    },
}

#[derive(Serialize)]
struct OperationRow {
    operation: String,
    summary: String,
    /// Seconds since 1970.
    time: u64,
    undone: bool,
    /// Whether it is what a shell command destroyed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    loss: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    conversation: Option<ConversationId>,
    #[serde(skip)]
    is_anothers: bool,
}

impl Tool for Undo {
    const INFO: Info = Info {
        name: "git_undo",
        aliases: &[],
        toolset: "stage",
        effect: Effect::Replaces,
        description: "Take back your last write, a destructive shell command, or a given operation. Undoing an undo redoes.",
    };

    fn run(self, cx: &Context) -> Result<Page<impl Body>> {
        if self.list {
            let log: Vec<_> = Journal::new(&cx.repo()?).log().collect();
            return Ok(list(cx, &log, self.offset));
        }
        if self.offset > 0 {
            return Err(Error::invalid(
                message!("`offset` goes with `list`."),
                message!("Name the `operation` to take back."),
            ));
        }
        let number = self.operation.map(|given| {
            let message = || format!("The journal has no operation {:?}.", clip(&given, 40));
            given.trim().parse().map_err(|_| {
                ErrorKind::NotFound.error(
                    message(),
                    message!("<git_undo> with `list` shows those it has."),
                )
            })
        });
        if self.paths.as_ref().is_some_and(Vec::is_empty) {
            return Err(Error::invalid(
                message!("`paths` is empty."),
                "Name the files, or leave it out for all.",
            ));
        }
        let paths = cx.root().resolve_all(&self.paths.unwrap_or_default())?;
        let request = UndoRequest {
            operation: number.transpose()?,
            paths,
            force: self.force,
        };
        let outcome = change::undo(&Session::new(cx, false)?, &request)?;
        let page = Report::page(cx, outcome, WriteVerbs::new("Undid", "undo", false));
        Ok(page.map(|report| UndoReply::Done(Box::new(report))))
    }
}

fn list(cx: &Context, log: &[LoggedOperation], offset: usize) -> Page<UndoReply> {
    let pager = cx.pager(None, |offset| Undo {
        list: true,
        offset,
        ..Undo::default()
    });
    let rest = log.get(offset..).unwrap_or_default();
    pager.budget.fill(rest.len().min(PAGE), |shown| {
        let row = |logged: &LoggedOperation| {
            let (summary, time) = match &logged.info {
                Ok(info) => (info.summary.as_str(), info.time),
                Err(_) => ("(damaged, or from a newer morsel)", 0),
            };
            let info = logged.info.as_ref().ok();
            let conversation = info.and_then(|info| info.conversation.as_ref());
            OperationRow {
                operation: logged.number.to_string(),
                summary: clip(summary, 100).into_owned(),
                time,
                undone: logged.is_undone,
                loss: logged.state != EntryState::Write,
                is_anothers: cx.conversation().is_some() && cx.conversation() != conversation,
                conversation: conversation.cloned(),
            }
        };
        let list = UndoReply::List {
            total: log.len(),
            operations: rest[..shown].iter().map(row).collect(),
        };
        match rest.len() - shown {
            0 => pager.page(list, None),
            older => pager
                .page(list, Some(offset + shown))
                .note(format!("{} not shown.", count(older, "older operation"))),
        }
    })
}

pub(super) fn age(time: u64) -> String {
    let seconds = SystemTime::UNIX_EPOCH
        .elapsed()
        .map_or(0, |now| now.as_secs().saturating_sub(time));
    let (size, unit) = [(86_400, "d"), (3600, "h"), (60, "m")]
        .into_iter()
        .find(|(size, _)| seconds >= *size)
        .unwrap_or((1, "s"));
    format!("{}{unit} ago", seconds / size)
}

impl Body for UndoReply {
    fn own_warnings(&self) -> String {
        match self {
            Self::Done(report) => report.own_warnings(),
            Self::List { .. } => String::new(),
        }
    }

    fn write(&self, out: &mut String) {
        match self {
            Self::Done(report) => report.write(out),
            Self::List { total, operations } => {
                put!(out, "{}.", count(*total, "operation"));
                for row in operations {
                    let mut facts = vec![age(row.time)];
                    if row.is_anothers {
                        facts.push("not this conversation's".to_owned());
                    }
                    if row.undone {
                        facts.push("undone".to_owned());
                    }
                    put!(
                        out,
                        "{} {} ({})",
                        row.operation,
                        row.summary,
                        facts.join(", ")
                    );
                }
            }
        }
    }
}
