//! `find_references`: the uses of a definition, each with how sure it is.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::read::file::{Part, Place};
use crate::read::references::{self, DefinitionQuery, ReferencesRequest};
use crate::reply::{Body, Page};
use crate::source::{Glob, Source};
use crate::tools::spec::{Context, Effect, Info, Tool};

/// Lists the uses of a definition by their callers, with tests apart. It needs no language server, build or index.
///
/// A use is `resolved` where scopes, imports or the receiver's evident type lead to the definition, and `possible`
/// where nothing shows where the name leads. What is proven to lead elsewhere is counted in `elsewhere`, and comments and
/// strings in `excluded`. Implementations and bases come first. Where the name has several definitions and none is chosen, the reply lists them with their counts.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
pub(super) struct FindReferences {
    /// The definition: `name` or `Class.method`.
    symbol: Option<String>,
    /// The file of the definition that is meant. `app.py:888` gives `line` too.
    #[schemars(extend("hint" = "of the definition"))]
    path: Option<String>,
    /// A line of that definition.
    line: Option<usize>,
    /// Gives the shortest run of calls that leads from this definition to the other. It is a name, or `PATH:LINE`.
    #[schemars(extend("hint" = "a caller: gives the chain of calls"))]
    from: Option<String>,
    /// Where to look for uses. The root by default.
    #[serde(default)]
    paths: Vec<String>,
    /// Only the uses in files that match this glob; or with a leading `!`, in the others.
    glob: Option<String>,
    /// Only counts the uses in tests.
    #[serde(default)]
    no_tests: bool,
    /// Skips this many uses. Set by `next`.
    #[serde(default)]
    offset: usize,
    /// The budget of the reply. The `--max-tokens` setting by default.
    max_tokens: Option<usize>,
}

impl Tool for FindReferences {
    const INFO: Info = Info {
        name: "find_references",
        aliases: &[],
        toolset: "read",
        effect: Effect::Reads,
        description: "Who uses this definition? Follows scopes, imports and types; unsure uses are marked. Use before changing a signature.",
    };

    fn run(mut self, cx: &Context) -> Result<Page<impl Body>> {
        if let Some(given) = &self.path
            && self.line.is_none()
            && let Place {
                path,
                part: Part::Line(line),
            } = Place::parse(&mut Source::new(cx, None)?, given)
        {
            self.path = Some(path);
            self.line = Some(line);
        }
        let paths = cx.root().resolve_all(&self.paths)?;
        paths
            .iter()
            .try_for_each(|path| cx.root().check_exists(path))?;
        let path = self
            .path
            .as_ref()
            .map(|path| cx.root().resolve_readable(path))
            .transpose()?;
        let request = ReferencesRequest {
            definition: DefinitionQuery {
                symbol: self.symbol.as_deref(),
                path,
                line: self.line,
            },
            from: self
                .from
                .as_deref()
                .map(|from| name_or_place(cx, from))
                .transpose()?,
            paths,
            glob: Glob::new(cx.root(), self.glob.as_deref())?,
            no_tests: self.no_tests,
            offset: self.offset,
        };
        references::list(
            cx,
            &request,
            &cx.pager(self.max_tokens, |offset| Self {
                offset,
                ..self.clone()
            }),
        )
    }
}

/// A definition that is given by its name, or as `PATH:LINE`.
fn name_or_place<'a>(cx: &Context, text: &'a str) -> Result<DefinitionQuery<'a>> {
    let place = text
        .rsplit_once(':')
        .and_then(|(path, line)| Some((path, line.parse().ok()?)));
    Ok(match place {
        Some((path, line)) => DefinitionQuery {
            symbol: None,
            path: Some(cx.root().resolve_readable(path)?),
            line: Some(line),
        },
        None => DefinitionQuery {
            symbol: Some(text),
            path: None,
            line: None,
        },
    })
}
