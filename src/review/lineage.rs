//! The history of one definition. Git follows its lines through one file; this goes on where it came from another.

use std::collections::BTreeMap;
use std::collections::HashSet;

use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::git::log::{Filter, LineChange, Walk};
use crate::git::{Comparison, Oid, Repo};
use crate::patch::{DiffLine, OLD};
use crate::review::scan::DiffScan;
use crate::source::{Source, Span, Workspace};

/// Where a definition is, as of a commit.
struct DefinitionPlace {
    commit: Oid,
    path: RelPath,
    lines: Vec<Span>,
}

/// Where a definition was before a commit moved it to another file.
struct MovedFrom {
    place: DefinitionPlace,
    /// What the move changed in it, as lines of a diff.
    edits: String,
}

/// One commit in a definition's history.
pub(super) struct Step {
    pub change: LineChange,
    pub moved_from: Option<RelPath>,
}

/// At most `most` commits that changed the lines of `filter`, which are a definition's.
pub(super) fn trace(
    workspace: &Workspace,
    repo: &Repo,
    walk: &Walk,
    filter: &Filter,
    most: usize,
) -> Result<Vec<Step>> {
    let mut place = DefinitionPlace {
        commit: walk.tip.clone(),
        path: filter.paths[0].clone(),
        lines: filter.lines.to_vec(),
    };
    let mut steps = Vec::new();
    loop {
        let (walk, paths) = (walk.with_tip(place.commit), [place.path]);
        let (paths, lines) = (&paths[..], &place.lines[..]);
        let found = repo.line_history(
            &walk,
            &Filter {
                paths,
                lines,
                ..*filter
            },
            most - steps.len(),
        )?;
        let is_full = steps.len() + found.len() == most;
        // A commit that the filter passes over may still be where the definition came in.
        let first = match filter.message.or(filter.author) {
            Some(_) if !is_full => repo
                .line_history(
                    &walk,
                    &Filter {
                        paths,
                        lines,
                        ..Filter::default()
                    },
                    usize::MAX,
                )?
                .pop(),
            _ => found.last().cloned(),
        };
        steps.extend(found.into_iter().map(|change| Step {
            change,
            moved_from: None,
        }));
        let Some(first) = first.filter(|first| first.is_birth()) else {
            break;
        };
        let Some(source) = origin(workspace, repo, &first)? else {
            break;
        };
        if let Some(step) = steps
            .last_mut()
            .filter(|step| step.change.commit.sha == first.commit.sha)
        {
            step.moved_from = Some(source.place.path.clone());
            step.change.patch = source.edits;
        }
        if is_full {
            break;
        }
        place = source.place;
    }
    // A file may have had a denied name before.
    for step in steps.iter_mut().filter(|step| {
        step.change
            .paths
            .iter()
            .any(|path| workspace.root().hides_content(path))
    }) {
        step.change.patch = "(denied)\n".to_owned();
    }
    Ok(steps)
}

/// The definition, under any name, which `birth` took out of another file, if most of its lines came along.
fn origin(workspace: &Workspace, repo: &Repo, birth: &LineChange) -> Result<Option<MovedFrom>> {
    let Some(parent) = repo.parent(&birth.commit.sha)? else {
        return Ok(None);
    };
    let comparison = Comparison::Trees {
        old: parent.clone(),
        new: birth.commit.sha.clone(),
    };
    let new: Vec<_> = birth
        .patch
        .lines()
        .filter_map(|line| line.strip_prefix('+'))
        .collect();
    let came: HashSet<_> = new.iter().map(|line| line.trim()).collect();
    let mut scan = DiffScan::start(workspace, repo, &comparison, &[], Some(0))?;
    // By file, the numbers of the removed lines that the new definition has too.
    let mut gone = BTreeMap::<_, HashSet<_>>::new();
    while let Some(line) = scan.next_line()? {
        if let DiffLine::Content(place) = line
            && place.is_removed()
            && !scan.is_denied()
            && came.contains(String::from_utf8_lossy(&scan.text()[1..]).trim())
        {
            gone.entry(scan.header().old_path.clone())
                .or_default()
                .insert(place.number[OLD]);
        }
    }
    gone.retain(|_, lines| lines.len() * 4 > new.len());
    let mut best: Option<MovedFrom> = None;
    let mut best_surplus = 0;
    let mut source = Source::new(workspace, Some(parent.as_str()))?;
    for (path, gone) in gone {
        let Ok(text) = source
            .content(&path)
            .and_then(|content| content.text(&path))
        else {
            continue;
        };
        let (Ok((_, outline)), Some(text)) =
            (workspace.outlines().of_text(&path, &text), text.as_str())
        else {
            continue;
        };
        let lines: Vec<_> = text.lines().collect();
        for each in outline.definitions() {
            let old = lines
                .get(each.start_line - 1..each.end_line)
                .unwrap_or_default();
            let shared = (each.start_line..=each.end_line)
                .filter(|line| gone.contains(line))
                .count();
            // Positive where the lines that came along are more than half of the two versions' mean length.
            let surplus = (shared * 4) as isize - (old.len() + new.len()) as isize;

            if surplus > best_surplus {
                let place = DefinitionPlace {
                    commit: parent.clone(),
                    path: path.clone(),
                    lines: vec![each.start_line..=each.end_line],
                };
                best = Some(MovedFrom {
                    place,
                    edits: super::overview::edits_of(old, &new),
                });
                best_surplus = surplus;
            }
        }
    }
    Ok(best)
}
