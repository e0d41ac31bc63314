//! An outline as replies list it, at each level of detail down from signatures to a few names.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::base::wording::{count, put};
use crate::outline::{Definition, Outline};
use crate::reply::Budget;

/// Two numbers and a name: no definition is listed for less.
const LEAST_COST: usize = 3;

/// Indentation stops growing here, so that a line's size is bounded.
const MAX_INDENT: usize = 16;

/// One definition in a reply.
#[derive(Clone, Serialize)]
pub(crate) struct OutlineRow {
    name: String,
    #[serde(rename = "type")]
    kind: &'static str,
    line: usize,
    start_line: usize,
    end_line: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    parent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    signature: Option<String>,
    /// The line of the earlier definition whose members have the same names. Its own are then left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    same_members_as: Option<usize>,
    #[serde(skip)]
    indent: usize,
    /// Whether the text must name the parent, since no indentation shows it.
    #[serde(skip)]
    names_parent: bool,
}

/// How much of an outline is listed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Detail {
    pub signatures: bool,
    /// Whether members are listed again where they have the same names as those of an earlier definition.
    pub repeats: bool,
    /// How many levels of nesting; 1 is the top level.
    pub levels: usize,
}

impl OutlineRow {
    /// Its name, which for a method begins with its type's, unless that `is_evident`.
    pub fn short_name(&self, is_evident: impl Fn(&str) -> bool) -> String {
        match &self.parent {
            Some(parent) if self.kind == "method" && !is_evident(parent) => {
                format!("{parent}.{}", self.name)
            }
            _ => self.name.clone(),
        }
    }

    /// Its signature; or without one its name, and its kind where that is not the usual one.
    fn label(&self) -> String {
        let parent = if self.names_parent {
            self.parent.as_deref()
        } else {
            None
        };
        let name = match (&self.signature, parent) {
            (Some(signature), Some(parent)) => return format!("{signature} (in {parent})"),
            (Some(signature), None) => return signature.clone(),
            (None, Some(parent)) => format!("{parent}.{}", self.name),
            (None, None) => self.name.clone(),
        };
        match self.kind {
            "function" | "method" | "key" | "heading" => name,
            kind => format!("{kind} {name}"),
        }
    }
}

impl Detail {
    pub const FULL: Self = Self {
        signatures: true,
        repeats: true,
        levels: usize::MAX,
    };
    pub const NAMES: Self = Self {
        signatures: false,
        ..Self::FULL
    };

    /// Names down to `levels`, without members that repeat those of an earlier definition.
    pub const fn collapsed(levels: usize) -> Self {
        Self {
            signatures: false,
            repeats: false,
            levels,
        }
    }

    /// The steps by which an outline that nests `levels` deep is shortened, from all of it to its top-level names.
    pub fn steps(levels: usize) -> impl Iterator<Item = Self> {
        let collapsed = (1..=levels).rev().map(Self::collapsed);
        [Self::FULL, Self::NAMES].into_iter().chain(collapsed)
    }
}

/// An outline, with what it takes to list it at each level of detail.
pub(crate) struct Catalog {
    outline: Arc<Outline>,
    /// What each definition belongs to: what holds it, or else its owner if the file defines that.
    holders: Vec<Option<usize>>,
    depths: Vec<usize>,
    /// For each definition, an earlier one with the same members.
    twins: OnceLock<Vec<Option<usize>>>,
}

impl Catalog {
    pub fn new(outline: Arc<Outline>) -> Self {
        let all = outline.definitions();
        // The top-level definitions by name, the first of each, for Go's methods and the like to belong to.
        let mut types = HashMap::new();
        if all.iter().any(|each| each.owner.is_some()) {
            let plain = all
                .iter()
                .enumerate()
                .rev()
                .filter(|(_, each)| each.owner.is_none() && each.parent.is_none());
            types.extend(plain.map(|(index, each)| (each.name.as_str(), index)));
        }
        let holder = |each: &Definition| {
            each.parent
                .or_else(|| types.get(each.owner.as_deref()?).copied())
        };
        let holders: Vec<_> = all.iter().map(holder).collect();
        let mut depths = vec![0; all.len()];
        for (index, holder) in holders.iter().enumerate() {
            depths[index] = holder.map_or(0, |holder| depths[holder] + 1);
        }
        Self {
            outline,
            holders,
            depths,
            twins: OnceLock::new(),
        }
    }

    pub fn definitions(&self) -> &[Definition] {
        self.outline.definitions()
    }

    pub fn levels(&self) -> usize {
        self.depths.iter().max().map_or(0, |deepest| deepest + 1)
    }

    /// The indexes of the definitions that `detail` keeps.
    pub fn select(&self, detail: Detail) -> Vec<usize> {
        let mut hidden = vec![false; self.depths.len()];
        if !detail.repeats {
            let twins = self.twins();
            for (index, holder) in self.holders.iter().enumerate() {
                hidden[index] =
                    holder.is_some_and(|holder| hidden[holder] || twins[holder].is_some());
            }
        }
        (0..hidden.len())
            .filter(|index| !hidden[*index] && self.depths[*index] < detail.levels)
            .collect()
    }

    fn twins(&self) -> &[Option<usize>] {
        self.twins.get_or_init(|| {
            let mut members = vec![Vec::new(); self.holders.len()];
            for (definition, holder) in self.definitions().iter().zip(&self.holders) {
                if let Some(holder) = holder {
                    members[*holder].push(definition.name.as_str());
                }
            }
            // A definition can only stand for others if it is shown itself, and at least as often as they are.
            let mut first_with_members = HashMap::new();
            let mut twins = vec![None; members.len()];
            let mut hidden = vec![false; members.len()];
            for (index, names) in members.iter().enumerate() {
                hidden[index] = self.holders[index]
                    .is_some_and(|holder| hidden[holder] || twins[holder].is_some());
                if names.len() > 1 && !hidden[index] {
                    let first = *first_with_members
                        .entry((self.depths[index], names))
                        .or_insert(index);
                    twins[index] = (first != index).then_some(first);
                }
            }
            twins
        })
    }

    /// The definitions at `indexes`, which are in order.
    pub fn list(&self, indexes: &[usize], detail: Detail) -> Vec<OutlineRow> {
        let all = self.definitions();
        let mut listed: Vec<OutlineRow> = Vec::with_capacity(indexes.len());
        for &index in indexes {
            let definition = &all[index];
            let shown_parent = definition
                .parent
                .and_then(|parent| indexes.binary_search(&parent).ok());
            let shows_members = !detail.repeats && self.depths[index] + 1 < detail.levels;
            let has_signature = detail.signatures && !definition.signature.is_empty();
            let twin = if shows_members {
                self.twins()[index]
            } else {
                None
            };
            listed.push(OutlineRow {
                name: definition.name.clone(),
                kind: definition.kind,
                line: definition.line,
                start_line: definition.start_line,
                end_line: definition.end_line,
                parent: definition
                    .owner
                    .as_deref()
                    .or(definition.parent.map(|at| all[at].name.as_str()))
                    .map(str::to_owned),
                signature: has_signature.then(|| definition.signature.clone()),
                same_members_as: twin.map(|at| all[at].start_line),
                indent: shown_parent.map_or(0, |at| MAX_INDENT.min(listed[at].indent + 1)),
                names_parent: match definition.owner {
                    Some(_) => !has_signature,
                    None => shown_parent.is_none(),
                },
            });
        }
        listed
    }

    /// As much as fits `budget`, with detail shed evenly over the whole file.
    pub fn fit(&self, budget: Budget) -> Vec<OutlineRow> {
        let mut whole_levels = 0;
        for detail in Detail::steps(self.levels()) {
            let indexes = self.select(detail);
            if !may_fit(indexes.len(), budget) {
                continue;
            }
            let listed = self.list(&indexes, detail);
            if budget.fits(&text(&listed)) {
                if detail.levels >= self.levels() {
                    return listed;
                }
                whole_levels = detail.levels;
                break;
            }
        }
        // The room that is left goes to some of the next level.
        let detail = Detail::collapsed(whole_levels + 1);
        let (above, last): (Vec<_>, Vec<_>) = self
            .select(detail)
            .iter()
            .partition(|at| self.depths[**at] < whole_levels);
        let thinned = |kept: usize| {
            let mut indexes = [&above[..], &self.longest(&last, kept)].concat();
            indexes.sort_unstable();
            self.list(
                &indexes,
                if kept == 0 {
                    Detail::collapsed(whole_levels)
                } else {
                    detail
                },
            )
        };
        thinned(budget.largest(last.len(), |kept| text(&thinned(kept))))
    }

    /// The longest definition from each of `kept` equal parts of `indexes`.
    fn longest(&self, indexes: &[usize], kept: usize) -> Vec<usize> {
        let length = |index: &&usize| {
            self.definitions()[**index].end_line - self.definitions()[**index].start_line
        };
        let edge = |part: usize| (part as u64 * indexes.len() as u64 / kept as u64) as usize;
        (0..kept)
            .filter_map(|part| {
                indexes[edge(part)..edge(part + 1)]
                    .iter()
                    .max_by_key(length)
                    .copied()
            })
            .collect()
    }
}

/// The levels that a `depth` argument asks for.
pub(crate) fn levels(depth: Option<usize>) -> Result<usize> {
    match depth {
        Some(0) => Err(Error::invalid(
            message!("`depth` is 0."),
            "Give 1 for the top level, or leave it out for all levels.",
        )),
        depth => Ok(depth.unwrap_or(usize::MAX)),
    }
}

/// Whether so many definitions are worth writing out to see if they fit.
pub(crate) fn may_fit(definitions: usize, budget: Budget) -> bool {
    definitions * LEAST_COST <= budget.room()
}

/// Says how an outline of `total` definitions was shortened to `listed`.
pub(crate) fn shortening(listed: &[OutlineRow], total: usize) -> Option<String> {
    let has_signatures = listed.iter().any(|each| each.signature.is_some());
    match listed.len() {
        shown if shown < total => Some(format!("{shown} of {}", count(total, "definition"))),
        _ => (total > 0 && !has_signatures).then(|| "names without signatures".to_owned()),
    }
}

pub(crate) fn text(listed: &[OutlineRow]) -> String {
    let mut out = String::new();
    write(&mut out, listed);
    out
}

pub(crate) fn write(out: &mut String, listed: &[OutlineRow]) {
    for each in listed {
        let mut line = format!("{} {}", span(each.start_line, each.end_line), each.label());
        if let Some(twin_line) = each.same_members_as {
            line += &format!(" (members as at {twin_line})");
        }
        put!(out, "{:indent$}{line}", "", indent = each.indent);
    }
}

/// `12-40`, or `12` for one line.
pub(crate) fn span(start: usize, end: usize) -> String {
    if start == end {
        start.to_string()
    } else {
        format!("{start}-{end}")
    }
}
