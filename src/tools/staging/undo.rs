//! `git_undo`.

use std::time::SystemTime;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::report::{Report, Wording};
use super::session;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::wording::{clip, count, put};
use crate::change::{self, LoggedOperation};
use crate::reply::{Next, Reply};
use crate::tools::spec::{Context, Effect, Info, Tool};

const PAGE: usize = 50;

/// Takes back a write of morsel's, to the exact bytes. Each call without `operation` goes one more step back. An undo
/// is an operation too, so naming it redoes. If what it would overwrite has changed since, it is a `conflict`.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Undo {
    /// The operation to take back. By default the latest that is still in effect.
    operation: Option<String>,
    /// List the operations, the newest first, and change nothing.
    #[serde(default)]
    list: bool,
    /// With `list`, how many to skip.
    #[serde(default)]
    offset: usize,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum UndoReply {
    Done(Box<Report>),
    List {
        total: usize,
        operations: Vec<Line>,
        #[serde(skip_serializing_if = "Option::is_none")]
        info: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        next: Option<Next>,
    },
}

#[derive(Serialize)]
pub(super) struct Line {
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
    type Reply = UndoReply;

    fn run(self, cx: &Context) -> Result<UndoReply> {
        if self.list {
            return Ok(list(cx, &change::log(&cx.repo()?)?, self.offset));
        }
        if self.offset > 0 {
            return Err(Error::invalid(
                "`offset` goes with `list`.",
                "Name the `operation` to take back.",
            ));
        }
        let number = self.operation.map(|given| {
            let message = || format!("The journal has no operation {:?}.", clip(&given, 40));
            given.trim().parse().map_err(|_| {
                ErrorKind::NotFound.error(message(), "git_undo with `list` shows those it has.")
            })
        });
        let outcome = change::undo(&session(cx, false)?, number.transpose()?)?;
        Ok(UndoReply::Done(Box::new(Report::new(
            cx,
            outcome,
            Wording::new("Undid", "undo", false),
        ))))
    }
}

fn list(cx: &Context, log: &[LoggedOperation], offset: usize) -> UndoReply {
    let rest = log.get(offset..).unwrap_or_default();
    cx.budget(None).page(rest.len().min(PAGE), |shown| {
        let line = |logged: &LoggedOperation| Line {
            operation: logged.operation.to_string(),
            summary: clip(&logged.summary, 100).into_owned(),
            time: logged.time,
            undone: logged.undone,
        };
        let is_cut = shown < rest.len();
        UndoReply::List {
            total: log.len(),
            operations: rest[..shown].iter().map(line).collect(),
            info: is_cut.then(|| {
                format!(
                    "{} not shown.",
                    count(rest.len() - shown, "older operation")
                )
            }),
            next: is_cut.then(|| cx.next(json!({"offset": offset + shown}))),
        }
    })
}

fn age(time: u64) -> String {
    let seconds = SystemTime::UNIX_EPOCH
        .elapsed()
        .map_or(0, |now| now.as_secs().saturating_sub(time));
    let (size, unit) = [(86_400, "d"), (3600, "h"), (60, "m")]
        .into_iter()
        .find(|(size, _)| seconds >= *size)
        .unwrap_or((1, "s"));
    format!("{}{unit} ago", seconds / size)
}

impl Reply for UndoReply {
    fn write(&self, out: &mut String) {
        match self {
            Self::Done(report) => report.write(out),
            Self::List {
                total,
                operations,
                info,
                ..
            } => {
                put!(out, "{}.", count(*total, "operation"));
                for Line {
                    operation,
                    summary,
                    time,
                    undone,
                } in operations
                {
                    put!(
                        out,
                        "{operation} {summary} ({}{})",
                        age(*time),
                        if *undone { ", undone" } else { "" }
                    );
                }
                info.iter().for_each(|info| put!(out, "{info}"));
            }
        }
    }

    fn next(&self) -> Option<&Next> {
        match self {
            Self::Done(report) => report.next(),
            Self::List { next, .. } => next.as_ref(),
        }
    }
}
