//! Folds the lines that differ in nothing but an identifier which the change exchanges throughout.
//!
//! `exchanges` finds the words that differ, and `evidence` says which of them are renames. A replacement names no places,
//! so only a rename is folded without more ado. Uses that switch to another name with no declaration doing so may have
//! changed their meaning. They are folded only where there are many, under a claim that says so, and the first is shown.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::Serialize;

use super::evidence;
use super::exchanges::{
    Evidence, Exchange, ExchangeKey, LinePair, MIN_COUNT, likely_keys, line_pairs,
};
use super::stretch::Stretch;
use super::versions::FileVersions;
use crate::patch::{Change, Hunk};
use crate::review::words::differing_parts;

/// Fewer uses that switch to another name are all shown, since their places may matter.
const MIN_SWITCHED: usize = 8;

#[derive(Clone, Serialize)]
pub(super) struct Replacement {
    pub old: String,
    pub new: String,
    pub count: usize,
    /// How often the old identifiers are still in the root, unless that could not be searched.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left: Option<usize>,
    /// Where `old` is a word inside several identifiers, those identifiers as they were.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub within: Vec<String>,
    /// Whether no declaration was renamed with the uses, so that they may mean something else than before.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub uses_only: bool,
}

impl Replacement {
    pub fn old_identifiers(&self) -> &[String] {
        if self.within.is_empty() {
            std::slice::from_ref(&self.old)
        } else {
            &self.within
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ReplacementKind {
    Rename,
    UsesOnly,
}

/// The exchanges of each replacement that may be claimed, in the order of the change.
struct Candidates<'p, 'a>(BTreeMap<(&'p ExchangeKey, ReplacementKind), Vec<&'p Exchange<'a>>>);

impl<'p, 'a> Candidates<'p, 'a> {
    fn among(pairs: &'p [Vec<LinePair<'a>>]) -> Self {
        let mut by_key: BTreeMap<&ExchangeKey, Vec<&Exchange>> = BTreeMap::new();
        for exchange in pairs.iter().flatten().flat_map(|pair| &pair.exchanges) {
            if exchange.evidence != Evidence::Against {
                by_key.entry(&exchange.key).or_default().push(exchange);
            }
        }
        let mut candidates = BTreeMap::new();
        for (key, mut all) in by_key {
            let count = |evidence| all.iter().filter(|each| each.evidence == evidence).count();
            let renamed = count(Evidence::Declares) + count(Evidence::Renamed);
            let has_many_switched = count(Evidence::Switched) >= MIN_SWITCHED;
            if renamed > 0
                && renamed + count(Evidence::Prose) >= MIN_COUNT
                && !is_called_by_name(key, &all)
            {
                let switched = all
                    .extract_if(.., |each| each.evidence == Evidence::Switched)
                    .collect();
                candidates.insert((key, ReplacementKind::Rename), all);
                all = switched;
            } else {
                all.retain(|each| !matches!(each.evidence, Evidence::Declares | Evidence::Renamed));
            }
            if has_many_switched {
                candidates.insert((key, ReplacementKind::UsesOnly), all);
            }
        }
        Self(candidates)
    }

    /// The replacement that lets an exchange be folded, if there is one.
    fn accounting_for(&self, exchange: &'p Exchange) -> Option<(&'p ExchangeKey, ReplacementKind)> {
        let kinds: &[ReplacementKind] = match exchange.evidence {
            Evidence::Declares | Evidence::Renamed => &[ReplacementKind::Rename],
            Evidence::Switched => &[ReplacementKind::UsesOnly],
            Evidence::Prose => &[ReplacementKind::Rename, ReplacementKind::UsesOnly],
            Evidence::Lacking | Evidence::Against => &[],
        };
        let mut claims = kinds.iter().map(|kind| (&exchange.key, *kind));
        claims.find(|claim| self.0.contains_key(claim))
    }
}

/// Whether declarations are renamed with none of their uses, and look as if a framework finds them by their name: one
/// name many times over, as `setUp`, or the word `test`.
fn is_called_by_name((old_part, _): &ExchangeKey, exchanges: &[&Exchange]) -> bool {
    let mut declared = HashSet::new();
    for exchange in exchanges {
        match exchange.evidence {
            Evidence::Renamed => return false,
            Evidence::Declares => _ = declared.insert(exchange.words.before),
            _ => {}
        }
    }
    declared.len() == 1 || old_part == "test"
}

/// Takes the lines that replacements account for out of the hunks. Gives the replacements, the commonest first.
pub(super) fn fold(files: &[FileVersions], stretches: &mut [Stretch]) -> Vec<Replacement> {
    let mut pairs: Vec<Vec<LinePair>> = stretches.iter().map(line_pairs).collect();
    evidence::weigh(files, stretches, &likely_keys(&pairs), &mut pairs);
    let candidates = Candidates::among(&pairs);

    let mut has_example = HashSet::new();
    let mut claimed = BTreeSet::new();
    for (stretch, pairs) in stretches.iter_mut().zip(&pairs) {
        let mut accounted: Vec<Vec<&LinePair>> = vec![Vec::new(); stretch.hunks.len()];
        for pair in pairs {
            let mut is_shown = false;
            for exchange in &pair.exchanges {
                is_shown |= candidates.accounting_for(exchange).is_none();
                if exchange.evidence == Evidence::Switched {
                    is_shown |= has_example.insert(exchange.both());
                }
            }
            if !is_shown {
                accounted[pair.hunk].push(pair);
            }
        }
        let hunks = std::mem::take(&mut stretch.hunks);
        for (hunk, pairs) in hunks.into_iter().zip(accounted) {
            // A run that is mostly another edit would read wrongly with lines missing from it.
            if pairs.len() * 3 < hunk.size() {
                stretch.hunks.push(hunk);
                continue;
            }
            stretch.hunks.extend(without(hunk, &pairs));
            for exchange in pairs.iter().flat_map(|pair| &pair.exchanges) {
                claimed.extend(candidates.accounting_for(exchange));
            }
        }
    }
    let mut replacements = Vec::new();
    for claim @ (_, kind) in claimed {
        replacements.push(describe(&candidates.0[&claim], kind));
    }
    replacements.sort_by_key(|each| Reverse(each.count));
    replacements
}

/// What is left of a hunk without the lines of `pairs`.
fn without(mut hunk: Hunk, pairs: &[&LinePair]) -> Vec<Hunk> {
    let mut rest = Vec::new();
    for pair in pairs {
        rest.push(Hunk {
            old: hunk.old.start..pair.indexes.before,
            new: hunk.new.start..pair.indexes.after,
        });
        hunk.old.start = pair.indexes.before + 1;
        hunk.new.start = pair.indexes.after + 1;
    }
    rest.push(hunk);
    rest.retain(|hunk| hunk.size() > 0);
    rest
}

/// The replacement that `exchanges` make up. They have one key.
fn describe(exchanges: &[&Exchange], kind: ReplacementKind) -> Replacement {
    let olds: BTreeSet<&str> = exchanges.iter().map(|each| each.words.before).collect();
    let Change { before, after } = exchanges[0].words;
    let mut replacement = Replacement {
        old: before.to_owned(),
        new: after.to_owned(),
        count: exchanges.len(),
        left: None,
        within: Vec::new(),
        uses_only: kind == ReplacementKind::UsesOnly,
    };
    if olds.len() > 1 {
        let (old_part, new_part) = differing_parts(before, after);
        replacement.old = old_part.to_owned();
        replacement.new = new_part.to_owned();
        replacement.within = olds.into_iter().map(str::to_owned).collect();
    }
    replacement
}
