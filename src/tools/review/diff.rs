//! `git_diff`: the shape of a change. Every file comes first, then the names in each, then a fair share of its hunks.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::diff_commit::DiffCommit;
use super::diff_file::DiffFile;
use super::diff_page::PageArguments;
use crate::base::error::Result;
use crate::base::message::{Message, call_with, message};
use crate::git::Status;
use crate::reply::{Body, Next, Page};
use crate::review::overview::{Overview, OverviewRequest, overview};
use crate::review::sides::{DiffSides, SideNames};
use crate::review::to_do::{self, ToDoListing};
use crate::tools::spec::{Context, Effect, Info, Tool};

/// Longer `paths` are referred to, not repeated.
const MAX_REPEATED_BYTES: usize = 100;

/// Gives the overview of a commit, a range or the uncommitted changes: the message, every file with its changed
/// definitions and its range of diff lines, and a fair share of each file's hunks.
///
/// The budget goes to source first, then to tests and docs. For a first look at a large change set `hunks` to false.
/// Lock files show the packages that changed. Generated, vendored, minified and binary files take one line. A new file
/// that is too long for its share shows its outline. `still_used`, `signatures` and `tests` say what is left to do.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
pub(super) struct GitDiff {
    /// A commit, `A..B` or `A...B`. By default, the uncommitted changes.
    revision: Option<String>,
    /// Without a revision: `unstaged` (the default) or `staged`.
    status: Option<Status>,
    /// A checkpoint, or a revision for its merge base with HEAD: the one net diff from there to the work tree, untracked
    /// files included.
    since: Option<String>,
    /// A commit to compare the tracked files with, as `git diff COMMIT` does; with `status` staged, the index. `A...B` is
    /// their merge base.
    #[schemars(extend("unlisted" = true))]
    against: Option<String>,
    /// An earlier version of the branch, such as `@{upstream}` or `topic@{1}`: shows how the branch's own change differs
    /// from it, with nothing that a rebase brought. `revision` is then the later version, `HEAD` by default. Either may be
    /// `BASE..TIP`, to say what it is built on.
    #[schemars(extend("hint" = "earlier version of this branch"))]
    previous: Option<String>,
    /// Files or folders to keep to. By default, all.
    #[serde(default)]
    paths: Vec<String>,
    /// Git's globs, from the root: `*.ts` adds the files that match to `paths`, and `!*.test.ts` leaves files out.
    #[serde(default)]
    #[schemars(extend("unlisted" = true))]
    globs: Vec<String>,
    /// Whether to show hunks. With false, only the message, the files and their changed definitions. True by default.
    hunks: Option<bool>,
    /// Leaves out tests and docs, and counts them.
    #[serde(default)]
    no_tests: bool,
    /// Gives only the places that the change leaves to do, each with its line. The possible ones are among them.
    #[serde(default)]
    #[schemars(extend("unlisted" = true))]
    left_to_do: bool,
    /// How many files or places to skip, as `next` gives it. 0 by default.
    #[serde(default)]
    offset: usize,
    /// The `snapshot` of an earlier reply. If the diff has changed since, the call fails as `stale`.
    snapshot: Option<String>,
    /// The budget of the reply, which the hunks then fill. By default, the setting.
    max_tokens: Option<usize>,
}

impl Tool for GitDiff {
    const INFO: Info = Info {
        name: "git_diff",
        aliases: &["git_show"],
        toolset: "review",
        effect: Effect::Reads,
        description: "Start reviews here. Every file, changed definitions, then hunks, of uncommitted changes, a revision \
            (commit, A..B, A...B), or all since a branch or checkpoint. For a large change, hunks false.",
    };

    fn run(self, cx: &Context) -> Result<Page<impl Body>> {
        let names = SideNames {
            revision: self.revision.as_deref(),
            status: self.status.unwrap_or_default(),
            since: self.since.as_deref(),
            against: self.against.as_deref(),
            previous: self.previous.as_deref(),
            globs: &self.globs,
        };
        let sides = DiffSides::named(cx, &names)?;
        let paths = cx.root().resolve_all(&self.paths)?;
        if self.left_to_do {
            let pager = cx.pager(self.max_tokens, |offset| Self {
                offset,
                ..self.clone()
            });
            let list = |sides: &DiffSides| to_do::list(cx, sides, &paths, self.offset, &pager);
            return Ok(sides
                .around_missing_blobs(&paths, list)?
                .map(DiffReply::LeftToDo));
        }
        let pager = cx.pager(self.max_tokens, |(offset, snapshot)| Self {
            offset,
            snapshot: Some(snapshot),
            ..self.clone()
        });
        sides.around_missing_blobs(&paths, |sides| {
            let request = OverviewRequest {
                sides,
                paths: paths.clone(),
                with_hunks: self.hunks.unwrap_or(true),
                no_tests: self.no_tests,
                offset: self.offset,
                snapshot: self.snapshot.as_deref(),
                diff_call: self.diff_call(),
            };
            Ok(overview(cx, &request, &pager)?
                .map(|overview| DiffReply::Overview(Box::new(overview))))
        })
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum DiffReply {
    Overview(Box<Overview>),
    LeftToDo(ToDoListing),
}

impl Body for DiffReply {
    fn write(&self, out: &mut String) {
        match self {
            Self::Overview(overview) => overview.write(out),
            Self::LeftToDo(listing) => listing.write(out),
        }
    }
}

impl GitDiff {
    /// The call that pages the same diff, so that the overview's #lines hold in it.
    fn diff_call(&self) -> Message {
        let is_short = self.paths.concat().len() <= MAX_REPEATED_BYTES;
        let paths = if is_short { &self.paths[..] } else { &[] };
        let page = PageArguments::of_files(paths.to_vec(), self.globs.clone());
        let Next { tool, arguments } = if self.revision.is_some() || self.previous.is_some() {
            Next::of(&DiffCommit {
                revision: self.revision.clone(),
                previous: self.previous.clone(),
                page,
            })
        } else {
            Next::of(&DiffFile {
                status: self.status.unwrap_or_default(),
                since: self.since.clone(),
                against: self.against.clone(),
                page,
            })
        };
        if is_short {
            message!("{}", call_with(tool, arguments))
        } else {
            message!("{} and these `paths`", call_with(tool, arguments))
        }
    }
}
