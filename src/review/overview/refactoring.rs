//! Sees through a refactoring. Lines leave the hunks only where a claim accounts for every byte of their change.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use serde::Serialize;

use super::formatting::{self, Formatting};
use super::hunks::Hunks;
use super::moves::{self, Move};
use super::replacements::{self, Replacement, words};
use super::runs;
use super::signatures::ChangedSignature;
use super::versions::Line;
use super::versions::{Stretch, Versions};
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::base::wording::{count, put};
use crate::source::{Content, Scope, Workspace};

#[derive(Clone, Default, Serialize)]
pub(crate) struct Refactoring {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub moves: Vec<Move>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replacements: Vec<Replacement>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub formatting: Vec<Formatting>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub signatures: Vec<ChangedSignature>,
    /// Whether the first three are folded out of the hunks.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub folded: bool,
}

/// What is left of a file's hunks.
pub(crate) struct Residue {
    pub hunks: Hunks,
    /// Its changed lines, less those in what moved.
    pub touched: [Vec<Range<usize>>; 2],
}

/// The claims, and the residue of each file.
pub(super) fn fold(files: &[&Versions], share: usize) -> (Refactoring, Vec<Residue>) {
    let lines: Vec<_> = files
        .iter()
        .map(|file| [file.lines(0), file.lines(1)])
        .collect();
    let mut moved = moves::find(files, &lines);
    let mut taken = vec![[HashSet::new(), HashSet::new()]; files.len()];
    let mut spare = taken.clone();
    for each in &moved {
        for side in [0, 1] {
            let (all, own) = (&lines[each.files[side]][side], &each.stretch.sides[side]);
            // The blank lines around a definition come and go with it.
            let is_spare = |line: &&Line| line.is_blank();
            let above = all[..own[0].number - 1].iter().rev().take_while(is_spare);
            let below = all[own[own.len() - 1].number..].iter().take_while(is_spare);
            spare[each.files[side]][side].extend(above.chain(below).map(|line| line.number));
            taken[each.files[side]][side].extend(own.iter().map(|line| line.number));
        }
    }

    let indexes: Vec<_> = (0..files.len()).collect();
    let own = parallel::map(&indexes, |&file| {
        let rest = [0, 1].map(|side| {
            let kept = lines[file][side]
                .iter()
                .filter(|line| !taken[file][side].contains(&line.number));
            let kept = kept.map(|line| Line {
                is_told: spare[file][side].contains(&line.number),
                ..*line
            });
            without_surplus_blanks(kept, &lines[file][1 - side])
        });
        let mut stretch = Stretch::new(rest, None);
        stretch.drop_told();
        let formatting = formatting::fold(files[file], &mut stretch);
        (stretch, formatting)
    });
    let (mut own, formatting): (Vec<_>, Vec<_>) = own.into_iter().unzip();
    let own_paths = files.iter().map(|file| file.paths.each_ref());
    let paths: Vec<_> = own_paths
        .chain(
            moved
                .iter()
                .map(|each| [0, 1].map(|side| &files[each.files[side]].paths[side])),
        )
        .collect();
    let mut stretches: Vec<_> = own
        .iter_mut()
        .chain(moved.iter_mut().map(|each| &mut each.stretch))
        .collect();
    let replacements = replacements::fold(&mut stretches);
    runs::shorten(&mut stretches, &paths);

    let mut came = vec![Vec::new(); files.len()];
    moved
        .iter()
        .for_each(|each| came[each.files[1]].push(&each.stretch));
    let residue = |file: usize| {
        let mut hunks = Hunks::default();
        came[file]
            .iter()
            .copied()
            .chain([&own[file]])
            .for_each(|stretch| stretch.write(&files[file].outlines, &mut hunks, share));
        Residue {
            hunks,
            touched: own[file].touched(),
        }
    };
    let residues = parallel::map(&indexes, |file| residue(*file));
    let moves = moved
        .into_iter()
        .map(|each| Move {
            is_only_replaced: each.entry.edited && each.stretch.hunks.is_empty(),
            ..each.entry
        })
        .collect();
    (
        Refactoring {
            moves,
            replacements,
            formatting: formatting.into_iter().flatten().collect(),
            ..Refactoring::default()
        },
        residues,
    )
}

/// Leaves out the told blank lines that make a gap wider than any in `other`. They could match nothing, and thousands of
/// them would make the diff give up on the best alignment.
fn without_surplus_blanks<'a>(
    lines: impl Iterator<Item = Line<'a>>,
    other: &[Line],
) -> Vec<Line<'a>> {
    let gaps = other.split(|line| !line.is_blank());
    let (widest, mut gap) = (gaps.map(<[_]>::len).max().unwrap_or(0), 0);
    let kept = lines.filter(|line| {
        gap = if line.is_blank() { gap + 1 } else { 0 };
        gap <= widest || !line.is_told
    });
    kept.collect()
}

fn owner_and_name(symbol: &str) -> Option<(&str, &str)> {
    symbol.rsplit_once("::").or(symbol.rsplit_once('.'))
}

impl Refactoring {
    /// Counts what is left of each replaced word at `revision`, or else in the work tree.
    pub(super) fn count_left(
        &mut self,
        workspace: &Workspace,
        revision: Option<&str>,
    ) -> Result<()> {
        let olds: HashSet<&str> = self
            .replacements
            .iter()
            .map(|each| each.old.as_str())
            .collect();
        if olds.is_empty() {
            return Ok(());
        }
        let survey = Scope::new(workspace, revision, &[])?.survey(
            |_| true,
            |_, content| {
                let Content::Text(text) = content else {
                    return Ok(None);
                };
                Ok(text.as_str().map(|text| {
                    words(text)
                        .filter_map(|word| olds.get(word).copied())
                        .collect::<Vec<_>>()
                }))
            },
        )?;
        let mut left = HashMap::<String, usize>::new();
        survey
            .found
            .into_iter()
            .flat_map(|(_, found)| found)
            .for_each(|word| *left.entry(word.to_owned()).or_default() += 1);
        self.replacements
            .iter_mut()
            .for_each(|each| each.left = left.get(&each.old).copied().unwrap_or(0));
        Ok(())
    }

    /// Whether a signature differs only in words that were replaced everywhere, which leaves no caller behind.
    fn accounts_for(&self, changed: &ChangedSignature) -> bool {
        let is_done = |old, new| {
            self.replacements
                .iter()
                .any(|each| each.left == 0 && each.old == old && each.new == new)
        };
        let (old, new) = (words(&changed.old), words(&changed.new));
        let marks = |text: &str| text.replace(|c: char| c.is_alphanumeric() || c == '_', "");
        marks(&changed.old) == marks(&changed.new)
            && old
                .zip(new)
                .all(|(old, new)| old == new || is_done(old, new))
    }

    pub fn has_claims(&self) -> bool {
        !(self.moves.is_empty() && self.replacements.is_empty() && self.formatting.is_empty())
    }

    /// Whether a line of its text has the path.
    pub fn names(&self, path: &RelPath) -> bool {
        self.moves
            .iter()
            .any(|each| each.from == *path || each.to == *path)
            || self.formatting.iter().any(|each| each.path == *path)
    }

    pub fn text(&self) -> String {
        let mut out = String::new();
        if self.folded {
            self.write_claims(&mut out);
        }
        for each in &self.signatures {
            let Some(callers) = each.callers.as_ref().filter(|callers| {
                !(callers.is_empty() || (self.folded && self.accounts_for(each)))
            }) else {
                continue;
            };
            let places = callers.iter().map(|caller| {
                format!(
                    "{}:{}{}",
                    caller.path,
                    caller.line,
                    if caller.is_resolved() {
                        ""
                    } else {
                        " (possible)"
                    }
                )
            });
            let more = (each.more_callers > 0).then(|| format!("{} more", each.more_callers));
            put!(
                out,
                "Signature of {} changed; calls not touched: {}",
                each.symbol,
                places.chain(more).collect::<Vec<_>>().join(", ")
            );
        }
        let untraced = self
            .signatures
            .iter()
            .filter(|each| each.callers.is_none())
            .count();
        if untraced > 0 && untraced < self.signatures.len() {
            put!(
                out,
                "The calls of {} were not looked for.",
                count(untraced, "more changed signature")
            );
        }
        out
    }

    fn write_claims(&self, out: &mut String) {
        let mut routes = BTreeMap::<_, Vec<_>>::new();
        for each in &self.moves {
            // Members that went from one type to another name the two types once.
            let members = each
                .old_symbol
                .as_deref()
                .and_then(owner_and_name)
                .zip(owner_and_name(&each.symbol));
            let (owners, name, was) = match members {
                Some(((from, old), (to, new))) if old == new => {
                    (format!(", {from} → {to}"), new, None)
                }
                _ => (
                    String::new(),
                    &*each.symbol,
                    each.old_symbol.as_ref().map(|old| format!("was {old}")),
                ),
            };
            let flags = [
                (each.reindented, "reindented"),
                (
                    each.edited,
                    if each.is_only_replaced {
                        "words replaced"
                    } else {
                        "edited"
                    },
                ),
            ]
            .into_iter()
            .filter(|(holds, _)| *holds);
            let notes: Vec<_> = was
                .into_iter()
                .chain(flags.map(|(_, word)| word.to_owned()))
                .collect();
            let notes = if notes.is_empty() {
                String::new()
            } else {
                format!(" ({})", notes.join(", "))
            };
            routes
                .entry((&each.from, &each.to, owners))
                .or_default()
                .push(format!("{name}{notes}"));
        }
        for ((from, to, owners), mut names) in routes {
            names.dedup();
            let route = if from == to {
                format!("within {to}")
            } else {
                format!("{from} → {to}")
            };
            put!(out, "Moved {route}{owners}: {}", names.join(", "));
        }
        for Replacement {
            old,
            new,
            count,
            left,
        } in &self.replacements
        {
            put!(
                out,
                "Replaced {old} → {new} {count} times; {left} of the old are left"
            );
        }
        let mut list = |title: &str, has: fn(&Formatting) -> bool| {
            let paths: Vec<_> = self
                .formatting
                .iter()
                .filter(|each| has(each))
                .map(|each| each.path.to_string())
                .collect();
            if !paths.is_empty() {
                put!(out, "{title}: {}", paths.join(", "));
            }
        };
        list("Layout changed", |each| each.layout > 0);
        list("Names reordered in an import", |each| each.import_order > 0);
        put!(out, "Those lines are folded out of the hunks.");
    }
}
