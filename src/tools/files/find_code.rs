//! `find_code`: from words to the definitions that they are about.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::read::find::{self, FindRequest, USUAL_COUNT};
use crate::reply::{Body, Page};
use crate::source::{Glob, Scope};
use crate::tools::spec::{Context, Effect, Info, Tool};

const MAX_COUNT: usize = 200;

/// Finds the definitions that some words are about, best first, each with its best line.
///
/// A result is an innermost definition, a section of a document, or where there is none a run of lines. Words match
/// in any inflection, and inside identifiers. Source ranks above tests and docs, and a query that is a definition's name
/// gives that definition first. There is no index, so an edit is seen at once.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
pub(super) struct FindCode {
    /// Plain words, identifiers, an error message or a stack trace.
    query: Option<String>,
    /// The files and folders to search. The root by default.
    #[serde(default)]
    paths: Vec<String>,
    /// Only the files that match this glob; or with a leading `!`, only the others.
    glob: Option<String>,
    /// How many results to give, up to 200. 10 by default.
    count: Option<usize>,
    /// Gives the best results with their numbered lines, as `content`, in about 2,000 tokens or within `max_tokens`. On by
    /// default in a brief reply.
    code: Option<bool>,
    /// Skips this many results. Set by `next`.
    #[serde(default)]
    offset: usize,
    /// The budget of the reply. The `--max-tokens` setting by default.
    max_tokens: Option<usize>,
}

impl Tool for FindCode {
    const INFO: Info = Info {
        name: "find_code",
        aliases: &[],
        toolset: "read",
        effect: Effect::Reads,
        description: "Where is it? The best definitions, with their code, for words, an error message or a stack trace.",
    };

    fn run(self, cx: &Context) -> Result<Page<impl Body>> {
        let count = self.count.unwrap_or(USUAL_COUNT);
        if !(1..=MAX_COUNT).contains(&count) || self.offset > MAX_COUNT {
            return Err(Error::invalid(
                message!("`count` or `offset` is out of range."),
                message!("Give 1 to 200; <grep_files> lists every match."),
            ));
        }
        let mut scope = Scope::new(cx, None, &self.paths)?;
        scope.pass_over_missing()?;
        scope.glob = Glob::new(cx.root(), self.glob.as_deref())?;
        let query = self.query.as_deref().unwrap_or_default();
        let request = FindRequest {
            query,
            scope,
            glob: self.glob.as_deref(),
            count,
            offset: self.offset,
            with_code: self.code,
            has_own_budget: self.max_tokens.is_some(),
        };
        let pager = cx.pager(self.max_tokens, |offset| Self {
            offset,
            count: Some(self.offset + count - offset),
            ..self.clone()
        });
        find::find(cx, &request, &pager)
    }
}
