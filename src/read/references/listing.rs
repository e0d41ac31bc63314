//! The reply of `find_references`: which definition is meant, and its uses by caller.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;

use super::project::Project;
use super::search::{Certainty, Excluded, Hit, Search, parse};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::{PathSet, RelPath};
use crate::base::wording::{clip, count, most_common, put};
use crate::outline::names::{Meaning, Names, UseKind};
use crate::outline::{Definition, Language, Outline};
use crate::read::definitions::{DefinitionRow, Located, among, last_word, the_one, unknown};
use crate::read::notes::{passed_over, skipped};
use crate::reply::{Body, Described, Entries, Page, Pager};
use crate::source::role::Role;
use crate::source::{Glob, Scope, Workspace};

const LINE_CHARS: usize = 120;
/// Of more definitions of one name, the uses are not counted.
const MAX_COUNTED: usize = 30;
/// Of more uses, the sure ones come first.
const MAX_MIXED: usize = 40;

pub(crate) struct ReferencesRequest<'a> {
    pub symbol: Option<&'a str>,
    pub path: Option<RelPath>,
    pub line: Option<usize>,
    pub paths: Vec<RelPath>,
    pub glob: Glob,
    pub no_tests: bool,
    pub offset: usize,
}

#[derive(Serialize)]
pub(crate) struct References {
    definitions: Vec<Counted>,
    total: usize,
    resolved: usize,
    references: Vec<Reference>,
    excluded: Excluded,
    #[serde(skip)]
    is_choice: bool,
}

#[derive(Clone, Serialize)]
struct Counted {
    #[serde(flatten)]
    row: DefinitionRow,
    /// Where a definition has yet to be chosen: its resolved uses, and its possible ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    resolved: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    possible: Option<usize>,
}

#[derive(Clone, Serialize)]
struct Reference {
    path: RelPath,
    line: usize,
    text: String,
    symbol: Option<String>,
    kind: UseKind,
    certainty: Certainty,
    #[serde(skip_serializing_if = "Option::is_none")]
    via: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    redefines: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    in_test: bool,
}

pub(crate) fn list(
    workspace: &Workspace,
    request: &ReferencesRequest,
    pager: &Pager,
) -> Result<Page<References>> {
    let pointed = pointed_at(workspace, request)?;
    let symbol = request
        .symbol
        .or(pointed.as_ref().map(|each| each.definition().name.as_str()));
    let symbol = symbol.ok_or_else(|| {
        Error::invalid(
            "find_references needs `symbol`.",
            "Give a name, or the `path` and `line` of a definition.",
        )
    })?;
    let (word, scope) = (last_word(symbol), Scope::new(workspace, None, &[])?);
    let mut survey = parse(workspace, &scope, &BTreeSet::from([word.to_owned()]), None)?;
    let outlined: Vec<_> = survey
        .found
        .iter()
        .filter_map(|(path, parsed)| Some((path.clone(), parsed.outline.clone()?)))
        .collect();
    let namesakes = among(workspace, &outlined, word);
    let mut meant = pointed
        .clone()
        .map_or_else(|| among(workspace, &outlined, symbol), |one| vec![one]);
    meant.retain(|each| {
        request
            .path
            .as_ref()
            .is_none_or(|path| each.path.is_within(path))
    });
    if meant.is_empty() {
        let parsed = survey.found.iter().filter(|(path, _)| {
            request
                .path
                .as_ref()
                .is_none_or(|wanted| path.is_within(wanted))
        });
        meant = parsed
            .filter_map(|(path, parsed)| {
                Some(unlisted(
                    path,
                    parsed.outline.as_ref()?,
                    parsed.names.as_ref()?,
                    word,
                ))
            })
            .flatten()
            .collect();
        let whole_name = |each: &Located| {
            each.outline
                .qualified_name(&each.definition)
                .replace("::", ".")
        };
        meant.retain(|each| whole_name(each).ends_with(&symbol.replace("::", ".")));
        meant.dedup_by(|a, b| a.path == b.path && whole_name(a) == whole_name(b));
        meant.sort_by_key(|each| each.role);
    }
    if meant.is_empty() {
        return Err(unknown(
            workspace,
            &Scope::new(
                workspace,
                None,
                Option::as_slice(&request.path.as_ref().map(RelPath::to_argument)),
            )?,
            symbol,
        ));
    }
    let documents: Vec<_> = survey
        .found
        .iter()
        .filter(|(_, each)| each.is_prose)
        .map(|(path, _)| path.clone())
        .collect();
    let project = Project::new(workspace);
    let (search, within) = (
        Search::new(&project, std::mem::take(&mut survey.found)),
        PathSet::new(&request.paths),
    );
    let is_wanted =
        |hit: &Hit| within.has(&hit.path) && request.glob.picks(&hit.path, &RelPath::default());
    let counted = |each: &Located| Counted {
        row: each.row(),
        resolved: None,
        possible: None,
    };
    let resolved_in = |hits: &[Hit]| {
        hits.iter()
            .filter(|hit| hit.certainty == Certainty::Resolved)
            .count()
    };
    let Some(target) = the_one(&meant) else {
        let mut rows: Vec<_> = meant.iter().map(counted).collect();
        for (row, each) in rows.iter_mut().zip(&meant).take(MAX_COUNTED) {
            let (mut hits, _) = search.hits(each, word, &namesakes)?;
            hits.retain(is_wanted);
            (row.resolved, row.possible) = (
                Some(resolved_in(&hits)),
                Some(hits.len() - resolved_in(&hits)),
            );
        }
        let entries = Entries {
            noun: "Definitions",
            offset: request.offset,
            total: rows.len(),
            whole: rows.len().to_string(),
        };
        return pager.within(pager.brief().unwrap_or(pager.budget)).list(entries, &[()], |range, ()| {
            let (definitions, excluded) = (rows[range].to_vec(), Excluded::default());
            let choice = References { definitions, total: 0, resolved: 0, references: Vec::new(), excluded, is_choice: true };
            Page::new(choice).note("Several definitions have this name. Choose one by its whole name, or by `path` and `line`.".to_owned())
        });
    };
    let search = search.with_aliases(&scope, target, word)?;
    let (mut hits, excluded) = search.hits(target, word, &namesakes)?;
    let outside = hits.extract_if(.., |hit| !is_wanted(hit)).count();
    let roles = workspace.roles(&hits.iter().map(|hit| &hit.path).collect::<Vec<_>>());
    let mut hits: Vec<_> = roles.into_iter().zip(hits).collect();
    let in_tests = hits
        .extract_if(.., |(role, _)| request.no_tests && *role == Role::Test)
        .count();
    let is_long = hits.len() > MAX_MIXED;
    hits.sort_by_key(|(role, hit)| {
        (
            is_long && hit.certainty == Certainty::Possible,
            *role == Role::Test,
            *role,
        )
    });
    let (total, resolved) = (
        hits.len(),
        hits.iter()
            .filter(|(_, hit)| hit.certainty == Certainty::Resolved)
            .count(),
    );

    let mut notes = passed_over(workspace, &scope, &survey, None, total == 0);
    notes.push((outside > 0).then(|| format!("{} in other files.", count(outside, "more use"))));
    notes.push((in_tests > 0).then(|| format!("{} in tests.", count(in_tests, "more use"))));
    notes.push(
        skipped("document", &documents)
            .map(|note| note.replacen("Skipped", "The word is also in", 1)),
    );
    let unparsed: Vec<_> = search
        .unparsed
        .iter()
        .map(|(path, _)| path.clone())
        .collect();
    notes.push(
        skipped("file", &unparsed)
            .map(|note| note.replacen("Skipped", "Searched as text, for want of a parse,", 1)),
    );
    let others: Vec<_> = meant
        .iter()
        .filter(|each| each.path != target.path)
        .map(|each| each.path.clone())
        .collect();
    notes.push(skipped("other definition", &others));
    let described = Described::new(&hits, |hits| describe(&project, hits));
    let show = |range: Range<usize>| {
        let definitions = vec![counted(target)];
        let references = described.rows(range);
        Page::new(References {
            definitions,
            total,
            resolved,
            references,
            excluded,
            is_choice: false,
        })
        .notes(notes.clone())
    };
    pager.paged_or_summary(Entries::new("Uses", request.offset, total), show, || {
        let paths = hits.iter().map(|(_, hit)| hit.path.to_string());
        format!("Most uses are in {}.", most_common(paths))
    })
}

/// The definition that `path` and `line` point at: the one named there, or else the one around it.
fn pointed_at(workspace: &Workspace, request: &ReferencesRequest) -> Result<Option<Located>> {
    let Some(line) = request.line else {
        return Ok(None);
    };
    let path = request.path.as_ref().ok_or_else(|| {
        Error::invalid("`line` needs a `path`.", "Give the file of the definition.")
    })?;
    let text = crate::source::Source::new(workspace, None)?
        .content(path)?
        .text(path)?;
    let missing = |why: String| {
        ErrorKind::NotFound.error(
            format!("{path}:{line} {why}."),
            "Give the line of the definition, or only its name as `symbol`.",
        )
    };
    let (_, outline) = workspace
        .outlines()
        .of_text(path, &text)
        .map_err(|reason| missing(format!("has no outline: {reason}")))?;
    let holds = |each: &&Definition| {
        (each.start_line..=each.end_line).contains(&line)
            && request
                .symbol
                .is_none_or(|symbol| last_word(symbol) == last_word(&each.name))
    };
    let all = outline.definitions();
    let found = all
        .iter()
        .filter(holds)
        .find(|each| each.line == line)
        .or_else(|| all.iter().rfind(holds));
    let own = found.cloned().map(|definition| Located {
        path: path.clone(),
        role: Role::Source,
        outline: Arc::clone(&outline),
        definition,
    });
    let declared = || {
        let (word, whole) = (last_word(request.symbol?), text.as_str()?);
        let names = Names::of(
            Language::detect(path.as_bytes(), whole.as_bytes())?,
            whole,
            &|_| false,
        )?;
        unlisted(path, &outline, &names, word)
            .into_iter()
            .find(|each| each.definition.line == line)
    };
    own.or_else(declared)
        .map(Some)
        .ok_or_else(|| missing("is in no such definition".to_owned()))
}

/// The fields, variants and variables of that name, which an outline leaves out.
fn unlisted(path: &RelPath, outline: &Arc<Outline>, names: &Names, word: &str) -> Vec<Located> {
    let bindings = names.bound(word).iter().filter(|each| {
        (each.is_member || each.scope == 0) && !matches!(each.meaning, Meaning::Alias(_))
    });
    let located = bindings.map(|each| {
        let holder = &names.scopes[each.scope].name;
        let parent = outline
            .definitions()
            .iter()
            .rposition(|outer| outer.name == *holder && outer.start_line <= each.line);
        let (name, line) = (word.to_owned(), each.line);
        let definition = Definition {
            name,
            kind: "member",
            line,
            start_line: line,
            end_line: line,
            parent,
            ..Definition::default()
        };
        Located {
            path: path.clone(),
            role: Role::of(path, [None; 2]),
            outline: Arc::clone(outline),
            definition,
        }
    });
    located.collect()
}

fn describe(project: &Project, hits: &[(Role, Hit)]) -> Vec<Reference> {
    let workspace = project.workspace;
    let paths: Vec<_> = hits
        .chunk_by(|a, b| a.1.path == b.1.path)
        .map(|hits| &hits[0].1.path)
        .collect();
    let outlines = crate::base::parallel::map(&paths, |path| {
        let text = workspace
            .root()
            .walked_content(path)
            .ok()?
            .text(path)
            .ok()?;
        workspace
            .outlines()
            .of_text(path, &text)
            .ok()
            .map(|(_, outline)| outline)
    });
    let outlines: HashMap<_, _> = paths.into_iter().zip(outlines).collect();
    let mut references = Vec::new();
    for in_file in hits.chunk_by(|a, b| a.1.path == b.1.path) {
        let path = &in_file[0].1.path;
        let (text, outline) = (
            project.text(path).unwrap_or_default(),
            outlines[path].as_ref(),
        );
        let lines: Vec<_> = text.lines().collect();
        references.extend(in_file.iter().map(|(role, hit)| Reference {
            path: path.clone(),
            line: hit.line,
            text: clip(lines.get(hit.line - 1).unwrap_or(&"").trim(), LINE_CHARS).into_owned(),
            symbol: outline.and_then(|outline| {
                Some(
                    clip(
                        &outline.qualified_name(outline.sole_enclosing(hit.line)?),
                        LINE_CHARS,
                    )
                    .into_owned(),
                )
            }),
            kind: hit.kind,
            certainty: hit.certainty,
            via: hit.via.clone(),
            redefines: hit.redefines,
            in_test: *role == Role::Test,
        }));
    }
    references
}

impl Body for References {
    fn write(&self, out: &mut String) {
        for Counted {
            row,
            resolved,
            possible,
        } in &self.definitions
        {
            match resolved.zip(*possible) {
                Some((resolved, possible)) => {
                    put!(out, "{row}: {resolved} resolved, {possible} possible")
                }
                None if self.is_choice => put!(out, "{row}"),
                None if self.total == self.resolved => {
                    put!(out, "{row}: {}", count(self.total, "use"))
                }
                None => put!(
                    out,
                    "{row}: {}, {} of them only possible (?)",
                    count(self.total, "use"),
                    self.total - self.resolved
                ),
            }
        }
        let mut previous: Option<&Reference> = None;
        for each in &self.references {
            if !each.in_test && previous.is_some_and(|previous| previous.in_test) {
                put!(out, "only possible:");
            }
            if each.in_test && previous.is_none_or(|previous| !previous.in_test) {
                put!(out, "in tests:");
            }
            if previous.is_none_or(|previous| previous.path != each.path) {
                put!(out, "{}", each.path);
            }
            let is_new_caller = previous.is_none_or(|previous| {
                previous.path != each.path || previous.symbol != each.symbol
            });
            let caller = each.symbol.as_deref().or(previous
                .filter(|previous| previous.path == each.path)
                .map(|_| "top level"));
            let caller = caller
                .filter(|_| is_new_caller)
                .map(|caller| format!("[{caller}] "))
                .unwrap_or_default();
            let remark = match &each.via {
                Some(via) => format!(" (through {via})"),
                None if each.redefines => " (overriding or overridden)".to_owned(),
                None => String::new(),
            };
            put!(
                out,
                " {caller}{}{} {}{remark}",
                each.line,
                if each.certainty == Certainty::Possible {
                    '?'
                } else {
                    ':'
                },
                each.text
            );
            previous = Some(each);
        }
        let Excluded {
            comments,
            strings,
            elsewhere,
        } = self.excluded;
        let left_out = [
            (comments, "in comments"),
            (strings, "in strings"),
            (elsewhere, "bound to something else"),
        ];
        let left_out: Vec<_> = left_out
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, why)| format!("{count} {why}"))
            .collect();
        if !left_out.is_empty() {
            put!(out, "Left out: {}.", left_out.join(", "));
        }
    }
}
