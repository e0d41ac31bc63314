//! `git_commit`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::report::{Report, WriteVerbs};
use super::selection::Select;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::change::history;
use crate::change::{CommitPlan, PlannedCommit, SelectedId, Session};
use crate::git::Credit;
use crate::patch::PatchRef;
use crate::reply::{Body, Page};
use crate::tools::spec::{Context, Effect, Info, Tool};

const MAX_COMMITS: usize = 1000;

/// Commits a selection of staged or unstaged patches, and only that: whatever else was staged stays staged. With no
/// selection at all, it commits what is staged. Hooks and signing run.
///
/// `commits` makes several commits in one call, all or none. Its IDs and line indexes all refer to the listing made
/// before the call, and an entry with `paths` takes what the entries before it have left of them.
#[derive(Deserialize, JsonSchema)]
pub(super) struct GitCommit {
    /// The commit message. Without it, an amended commit or a merge keeps its own.
    message: Option<String>,
    #[serde(flatten)]
    select: Select,
    /// Leave untracked files out of the selection.
    #[serde(default)]
    tracked: bool,
    /// A plan instead: each commit with its message and its selection, the oldest first.
    commits: Option<Vec<CommitEntry>>,
    /// Name the commit as a fixup of this one, for `autosquash` to fold in. A `message` becomes its body.
    #[schemars(extend("unlisted" = true))]
    fixup: Option<String>,
    /// Fold the selection into the last commit.
    #[serde(default)]
    amend: bool,
    /// With `amend`: the local branches that are at the commit, or built on it, follow it. Needs the `history` toolset.
    stack: Option<bool>,
    /// Commit on this branch, which if new starts from a remote's branch of that name, or else from HEAD. The edits stay in the work tree. Needs the `history` toolset.
    branch: Option<String>,
    /// With `branch`: end on that branch, with the other uncommitted work carried along.
    #[serde(default)]
    switch: bool,
    /// The author, as `Name <email>`.
    author: Option<String>,
    /// Add a `Signed-off-by` line.
    #[serde(default)]
    signoff: bool,
    /// Amend a commit that has been pushed.
    #[serde(default)]
    force: bool,
    /// Commit conflict markers, or a part of a file that does not parse.
    #[serde(default)]
    accept: bool,
    /// Show the result, and change nothing.
    #[serde(default)]
    dry_run: bool,
}

#[derive(Deserialize, JsonSchema)]
struct CommitEntry {
    /// The commit message.
    message: String,
    #[serde(flatten)]
    select: Select,
    /// States in between: each text takes the place of its patch's old lines, and a later entry may take the patch on from there.
    #[serde(default)]
    texts: Vec<PatchText>,
}

#[derive(Deserialize, JsonSchema)]
struct PatchText {
    /// A patch.
    id: String,
    /// Whole lines. They get the file's line ending.
    #[serde(default)]
    text: String,
}

impl Tool for GitCommit {
    const INFO: Info = Info {
        name: "git_commit",
        aliases: &[],
        toolset: "stage",
        effect: Effect::Replaces,
        description: "Commit just a selection (like git_stage_patch; no need to stage), or else what is staged. \
            commits makes several at once from one listing.",
    };

    fn run(mut self, cx: &Context) -> Result<Page<impl Body>> {
        let mut successor_note = None;
        if let Some(target) = &self.fixup {
            let subject;
            (subject, successor_note) = history::fixup_subject(&cx.repo()?, target)?;
            let body = self.message.take().unwrap_or_default();
            self.message = Some(format!("{subject}\n\n{body}"));
        }
        let plan = self.plan(cx)?;
        let outcome =
            history::commit_and_restack(&Session::new(cx, self.dry_run)?, &plan, self.stack)?;
        let (did, would) = match (self.amend, outcome.applied.is_empty()) {
            (true, true) => ("Amended", "amend"),
            (true, false) => ("Amended with", "amend with"),
            (false, true) => ("Made", "make"),
            (false, false) => ("Committed", "commit"),
        };
        let wording = WriteVerbs::new(did, would, self.dry_run);
        Ok(Report::page(cx, outcome, wording).note(successor_note))
    }
}

impl GitCommit {
    fn plan(&self, cx: &Context) -> Result<CommitPlan> {
        let mut commits = self.planned_commits(cx)?;
        for selection in commits.iter_mut().flat_map(|commit| &mut commit.selection) {
            selection.tracked = self.tracked;
        }
        if self.stack == Some(true) {
            cx.options().check_toolset("history", "`stack`")?;
            if !self.amend {
                return Err(Error::invalid(
                    message!("`stack` goes with `amend`: a new commit leaves no branch behind."),
                    "Leave it out.",
                ));
            }
        }
        if self.branch.is_some() {
            cx.options().check_toolset("history", "`branch`")?;
        } else if self.switch {
            return Err(Error::invalid(
                message!("`switch` needs a `branch`."),
                "Name the branch to end on.",
            ));
        }
        Ok(CommitPlan {
            commits,
            amend: self.amend,
            branch: self.branch.clone(),
            switch: self.switch,
            credit: Credit {
                author: self.author.as_deref().map(author).transpose()?,
                signoff: self.signoff,
            },
            force: self.force,
            accept: self.accept,
        })
    }

    fn planned_commits(&self, cx: &Context) -> Result<Vec<PlannedCommit>> {
        match self.commits.as_deref() {
            Some([_, ..]) if self.message.is_some() || self.select.is_given() => {
                Err(Error::invalid(
                    message!("`commits` leaves no place for a `message` or a selection beside it."),
                    message!("Move them into an entry of `commits`."),
                ))
            }
            Some(entries) if entries.len() > MAX_COMMITS => Err(ErrorKind::TooLarge.error(
                "The plan passes the limit of 1000 commits.",
                "Make them in several calls.",
            )),
            Some(entries @ [_, ..]) => entries
                .iter()
                .map(|entry| entry.planned(cx, &self.select))
                .collect(),
            Some([]) if !self.select.is_given() => Err(Error::invalid(
                message!("`commits` is empty."),
                "Give it entries, or leave it out.",
            )),
            _ => Ok(vec![PlannedCommit {
                message: self.message.as_deref().map(message).transpose()?,
                selection: self.select.optional(cx)?,
            }]),
        }
    }
}

impl CommitEntry {
    /// An entry without a `since` has that of the whole call, which is in `outer`.
    fn planned(&self, cx: &Context, outer: &Select) -> Result<PlannedCommit> {
        let mut selection = if self.texts.is_empty() {
            self.select.required(cx)?
        } else {
            self.select.optional(cx)?.unwrap_or_default()
        };
        for PatchText { id, text } in &self.texts {
            selection.ids.push(SelectedId {
                text: Some(text.clone()),
                ..SelectedId::anywhere(PatchRef::parse(id)?)
            });
        }
        selection.since = selection.since.or_else(|| outer.since.clone());
        Ok(PlannedCommit {
            message: Some(message(&self.message)?),
            selection: Some(selection),
        })
    }
}

/// Refuses what git would.
pub(crate) fn message(text: &str) -> Result<String> {
    if text.trim().is_empty() || text.contains('\0') {
        return Err(Error::invalid(
            message!("A `message` is blank, or holds a NUL."),
            "Say in a line what the change does.",
        ));
    }
    Ok(text.to_owned())
}

/// Git would take any other form for a pattern, and search the history with it.
fn author(text: &str) -> Result<String> {
    let parts = text
        .trim()
        .strip_suffix('>')
        .and_then(|rest| rest.split_once('<'));
    match parts {
        Some((name, _)) if !name.trim().is_empty() && !text.contains(char::is_control) => {
            Ok(text.trim().to_owned())
        }
        _ => Err(Error::invalid(
            message!("`author` is not a name and an address."),
            "Give it as `Name <email>`.",
        )),
    }
}
