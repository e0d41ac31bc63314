//! `git_log`: lists and searches commits.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::{argument, message};
use crate::git::log::Filter;
use crate::reply::{Body, Page, first_column};
use crate::review::log::{LogReply, LogRequest, LogRest, locate, log, parse_since};
use crate::tools::spec::{Context, Effect, Info, Tool};

const MAX_SEARCH_BYTES: usize = 4096;

/// Lists commits, newest first, or searches them by message, content, author, date or definition. The branches and
/// tags at a commit are named.
///
/// All the searches take plain text, and a commit must pass every one. With `count` 1 the commit's whole message is
/// shown.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
pub(super) struct GitLog {
    /// Where to start: a commit, `A..B` or `A...B`. `HEAD` by default.
    revision: Option<String>,
    /// Only commits that change these files or folders.
    #[serde(default)]
    paths: Vec<String>,
    /// Text in the message, in any case.
    #[schemars(extend("hint" = "in messages"))]
    query: Option<String>,
    /// Exact text that the commit added or removed, as `git log -S` finds it. The files that match are named.
    #[schemars(extend("hint" = "text added or removed"))]
    content: Option<String>,
    /// A definition in the one file of `paths`: only commits that changed its lines, through renames and moves between files.
    symbol: Option<String>,
    /// Each commit's diff within `paths`; with `symbol`, its change to that definition alone.
    #[serde(default)]
    patch: bool,
    /// Name each commit's files.
    #[serde(default)]
    stat: bool,
    /// Go on under the earlier names of the one file in `paths`.
    #[serde(default)]
    follow: bool,
    /// Only merges; or with false, none.
    merges: Option<bool>,
    /// Text in the author's name or address, in any case.
    author: Option<String>,
    /// Only commits since then: `2025-01-31` or `2 weeks ago`.
    since: Option<String>,
    /// The most commits to give. By default 20, and `next` goes on from there.
    count: Option<usize>,
    /// How many commits to skip, as `next` gives it. 0 by default.
    #[serde(default)]
    offset: usize,
    /// With `count` 1: the character at which to go on in a message that passed the budget, as `next` gives it.
    start_column: Option<usize>,
    /// The budget of the reply. By default, the setting.
    max_tokens: Option<usize>,
}

impl Tool for GitLog {
    const INFO: Info = Info {
        name: "git_log",
        aliases: &[],
        toolset: "review",
        effect: Effect::Reads,
        description: "List or search commits. symbol with one path gives that definition's history.",
    };

    fn run(self, cx: &Context) -> Result<Page<impl Body>> {
        self.check()?;
        let repo = cx.repo()?;
        if self.revision.is_none() && repo.head()?.is_none() {
            return Ok(
                Page::new(LogReply::default()).note("This branch has no commit yet.".to_owned())
            );
        }
        let revision = self.revision.as_deref().unwrap_or("HEAD");
        let walk = repo.walk(revision)?;
        let (paths, lines) = match &self.symbol {
            Some(name) => locate(cx, &walk, revision, &self.paths[0], name)
                .map(|(path, lines)| (vec![path], lines))?,
            None => (cx.root().resolve_all(&self.paths)?, Vec::new()),
        };
        let since = self
            .since
            .as_deref()
            .map(|text| parse_since(&repo, text))
            .transpose()?;
        let pager = cx.pager(self.max_tokens, |rest| {
            let mut next = self.clone();
            // Branches and the clock move between pages.
            next.revision = Some(walk.pinned());
            next.since = since.map(|time| format!("@{time} +0000"));
            match rest {
                LogRest::Message(column) => next.start_column = Some(column),
                LogRest::Commits(shown) => {
                    next.offset += shown;
                    next.count = self.count.map(|all| all - shown);
                }
            }
            next
        });
        let request = LogRequest {
            walk: &walk,
            filter: Filter {
                paths: &paths,
                message: self.query.as_deref(),
                author: self.author.as_deref(),
                content: self.content.as_deref(),
                since,
                lines: &lines,
                merges: self.merges,
                follow: self.follow && self.symbol.is_none(),
                with_files: self.stat && self.symbol.is_none(),
            },
            symbol: self.symbol.as_deref(),
            with_patch: self.patch,
            offset: self.offset,
            count: self.count,
            column: first_column(self.start_column)?,
        };
        log(cx, &repo, &request, &pager)
    }
}

impl GitLog {
    fn check(&self) -> Result<()> {
        if self.count == Some(0) {
            return Err(Error::invalid(
                message!("`count` is 0."),
                "Give 1 or more, or leave it out.",
            ));
        }
        if self.symbol.is_some() && (self.paths.len() != 1 || self.content.is_some()) {
            let hint = message!(
                "Give the file that defines it, which <grep_files> finds, and leave out `content`."
            );
            return Err(Error::invalid(
                message!("`symbol` goes with one path, and no `content`."),
                hint,
            ));
        }

        if self.follow && self.paths.len() != 1 {
            return Err(Error::invalid(
                message!("`follow` goes with one path."),
                "Give the file.",
            ));
        }
        let texts = [
            ("query", &self.query),
            ("author", &self.author),
            ("since", &self.since),
            ("content", &self.content),
        ];
        for (name, text) in texts
            .into_iter()
            .filter_map(|(name, text)| Some((name, text.as_ref()?)))
        {
            if text.len() > MAX_SEARCH_BYTES {
                return Err(ErrorKind::TooLarge.error(
                    message!("{} passes the limit of 4096 bytes.", argument(name)),
                    "Shorten it.",
                ));
            }
            if text.contains('\0') || (name != "content" && text.contains('\n')) {
                return Err(Error::invalid(
                    message!("{} holds a line break or a NUL.", argument(name)),
                    "Give one line of text.",
                ));
            }
        }
        Ok(())
    }
}
