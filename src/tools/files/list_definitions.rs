//! `list_code_definition_names`: the outline of a file, or of the files in a folder.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::matcher::Matcher;
use crate::read::listing::catalog::levels;
use crate::read::listing::outlines::{self, OutlineRequest, OutlineRest};
use crate::reply::{Body, Page};
use crate::source::{Glob, Source};
use crate::tools::spec::{Context, Effect, Info, Tool};

/// Lists the definitions in a file, or in each file below a folder, with the lines that they span.
///
/// A span covers the definition's decorators, attributes and doc comment. Over budget, the reply drops signatures, then
/// members that repeat an earlier definition's, then the deepest levels, and only then pages. With `depth` or `pattern`
/// it drops signatures and then pages, so that every definition asked for comes.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
pub(super) struct ListDefinitions {
    /// A file or a folder. The root by default.
    path: Option<String>,
    /// Several files or folders.
    #[serde(default)]
    paths: Vec<String>,
    /// In a folder, only the files that match this glob; or with a leading `!`, only the others.
    glob: Option<String>,
    /// How many levels of nesting to list; 1 is the top level. All by default.
    depth: Option<usize>,
    /// A regex: only the definitions whose names match.
    #[schemars(extend("hint" = "regex on names"))]
    pattern: Option<String>,
    /// Reads the files as they were at this commit.
    revision: Option<String>,
    /// In a folder, begins at this file. Set by `next`.
    from: Option<String>,
    /// Skips this many definitions of the first file. Set by `next`.
    #[serde(default)]
    offset: usize,
    /// The budget of the reply. The `--max-tokens` setting by default.
    max_tokens: Option<usize>,
}

impl Tool for ListDefinitions {
    const INFO: Info = Info {
        name: "list_code_definition_names",
        aliases: &[],
        toolset: "read",
        effect: Effect::Reads,
        description: "Outline a file or folder: each definition with its line span.",
    };

    fn run(self, cx: &Context) -> Result<Page<impl Body>> {
        let mut source = Source::new(cx, self.revision.as_deref())?;
        let compile = |pattern| Matcher::new("pattern", pattern);
        let resolve = |from| cx.root().resolve(from);
        let mut given: Vec<_> = self
            .path
            .iter()
            .chain(&self.paths)
            .map(String::as_str)
            .collect();
        if given.is_empty() {
            given.push(".");
        }
        let request = OutlineRequest {
            paths: given
                .into_iter()
                .map(|path| source.resolve(path))
                .collect::<Result<_>>()?,
            glob: Glob::new(cx.root(), self.glob.as_deref())?,
            pattern: self.pattern.as_deref().map(compile).transpose()?,
            levels: levels(self.depth)?,
            keeps_all: self.depth.is_some() || self.pattern.is_some() || self.offset > 0,
            from: self.from.as_deref().map(resolve).transpose()?,
            offset: self.offset,
        };
        let pager = cx.pager(self.max_tokens, |rest: OutlineRest| Self {
            depth: rest.depth,
            from: rest.file.map(|file| file.to_argument()),
            offset: rest.offset,
            ..self.clone()
        });
        outlines::list(cx, &mut source, &request, &pager)
    }
}
