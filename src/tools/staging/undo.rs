//! `git_undo`.

use std::time::SystemTime;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::report::{Report, Wording};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::base::wording::{clip, count, put};
use crate::change::{self, Journal, LoggedOperation, Session, UndoRequest};
use crate::reply::{Body, Page};
use crate::tools::spec::{Context, Effect, Info, Tool};

const PAGE: usize = 50;

/// Takes back a write of morsel's, to the exact bytes. Each call without `operation` goes one more step back. An undo
/// is an operation too, so naming it redoes. Undoing a discard keeps later edits to other lines. If what it would overwrite has
/// changed since, it is a `conflict`.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
pub(super) struct Undo {
    /// The operation to take back. By default the latest that is still in effect.
    operation: Option<String>,
    /// Of a discard, bring back only these files and folders.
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
}

impl Tool for Undo {
    const INFO: Info = Info {
        name: "git_undo",
        aliases: &[],
        toolset: "stage",
        effect: Effect::Replaces,
        description: "Take back morsel's last write, or a given operation. Undoing an undo redoes.",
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
        let page = Report::page(cx, outcome, Wording::new("Undid", "undo", false));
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
            OperationRow {
                operation: logged.number.to_string(),
                summary: clip(summary, 100).into_owned(),
                time,
                undone: logged.is_undone,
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
                    let (age, undone) = (age(row.time), if row.undone { ", undone" } else { "" });
                    put!(out, "{} {} ({age}{undone})", row.operation, row.summary);
                }
            }
        }
    }
}
