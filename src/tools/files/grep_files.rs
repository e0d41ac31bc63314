//! `grep_files`: a regex over many files, with each match under the name of its definition.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::matcher::MatchOptions;
use crate::base::message::message;
use crate::read::search::grep::{self, GrepRequest};
use crate::reply::{Body, Page};
use crate::source::{Around, Glob, Scope};
use crate::tools::spec::{Context, Effect, Info, Tool};

/// Searches files for a regex, line by line, and names the definition that holds each match.
///
/// It follows ignore files, searches hidden files and every encoding that `read_file` reads, and passes over binary
/// files and symlinks. A file that `paths` names is searched even if it is ignored, and one that does not exist
/// is named in `info`, if others do. Matches come in the order of their paths. Past the size of a brief reply it gives a summary: totals, the definitions of the name, and the best lines.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
pub(super) struct GrepFiles {
    /// The regex, in the syntax of ripgrep.
    pattern: String,
    /// The files and folders to search. The root by default.
    #[serde(default)]
    paths: Vec<String>,
    /// Only the files that match this glob, such as `*.{c,h}`; or with a leading `!`, only the others.
    glob: Option<String>,
    /// Globs of files and folders to leave out.
    #[serde(default)]
    exclude: Vec<String>,
    /// Leaves out the files of tests, and counts their matches. Off by default.
    #[serde(default)]
    no_tests: bool,
    /// Searches ignored files too. Off by default.
    #[serde(default)]
    ignored: bool,
    /// Searches the files as they were at this commit.
    revision: Option<String>,
    /// Matches upper and lower case alike. Off by default.
    #[serde(default)]
    ignore_case: bool,
    /// Takes `pattern` as plain text. Off by default.
    #[serde(default)]
    literal: bool,
    /// Matches only whole words. Off by default.
    #[serde(default)]
    word: bool,
    /// Lets a match span lines: `\n` is a line end, and `(?s).` any character. Each line that it reaches is a match.
    #[serde(default)]
    multiline: bool,
    /// Gives only the files, each with its number of matching lines.
    #[serde(default)]
    files_only: bool,
    /// Also gives, as `definitions`, the code of those that hold the best matches, in about 3,000 tokens or within
    /// `max_tokens`: first those whose declaration matches. Off by default.
    #[serde(default)]
    #[schemars(extend("hint" = "with the code around the best matches"))]
    function_context: bool,
    /// Takes the lines that do not match.
    #[serde(default)]
    #[schemars(extend("unlisted" = true))]
    invert_match: bool,
    /// Gives only the parts of each line that match, and no context.
    #[serde(default)]
    #[schemars(extend("unlisted" = true))]
    only_matching: bool,
    /// Takes at most so many lines from each file.
    #[schemars(extend("unlisted" = true))]
    max_count: Option<usize>,
    /// The lines to show each side of a match. 0 by default.
    #[serde(default)]
    context: usize,
    /// The lines to show before a match. `context` by default.
    before: Option<usize>,
    /// The lines to show after a match. `context` by default.
    after: Option<usize>,
    /// Skips this many matches. Set by `next`.
    #[serde(default)]
    offset: usize,
    /// The budget of the reply. The `--max-tokens` setting by default.
    max_tokens: Option<usize>,
}

impl Tool for GrepFiles {
    const INFO: Info = Info {
        name: "grep_files",
        aliases: &[],
        toolset: "read",
        effect: Effect::Reads,
        description: "Search files by regex. Matches come under [symbol span], which read_file takes.",
    };

    fn run(self, cx: &Context) -> Result<Page<impl Body>> {
        if self.only_matching && (self.invert_match || self.multiline) {
            return Err(Error::invalid(
                message!("`only_matching` cannot go with `invert_match` or `multiline`."),
                "Leave one of them out.",
            ));
        }
        if self.function_context && (self.files_only || self.invert_match || self.only_matching) {
            return Err(Error::invalid(
                message!(
                    "`function_context` cannot go with `files_only`, `invert_match` or `only_matching`."
                ),
                "Leave one of them out.",
            ));
        }
        let mut scope = Scope::new(cx, self.revision.as_deref(), &self.paths)?;
        scope.pass_over_missing()?;
        scope.glob = Glob::excluding(cx.root(), self.glob.as_deref(), &self.exclude)?;
        scope.with_ignored = self.ignored;
        let request = GrepRequest {
            pattern: &self.pattern,
            scope,
            glob: self.glob.as_deref(),
            options: MatchOptions {
                literal: self.literal,
                ignore_case: self.ignore_case,
                word: self.word,
                multiline: self.multiline,
            },
            context: Around {
                before: self.before.unwrap_or(self.context),
                after: self.after.unwrap_or(self.context),
            },
            files_only: self.files_only,
            invert: self.invert_match,
            only_matching: self.only_matching,
            max_count: self.max_count,
            no_tests: self.no_tests,
            with_code: self.function_context,
            has_own_budget: self.max_tokens.is_some(),
            offset: self.offset,
        };
        let pager = cx.pager(self.max_tokens, |offset| Self {
            offset,
            function_context: false,
            ..self.clone()
        });
        grep::search(cx, &request, &pager)
    }
}
