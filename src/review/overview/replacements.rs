//! Finds the identifiers that a change exchanges for others throughout, and folds the lines that differ in nothing else.
//!
//! A replacement names no places, so it is claimed only where they do not matter. The syntax tree must show an identifier
//! on both sides, and the same exchange may then be followed in comments and documents. These stay in the hunks:
//!
//! - keywords, and words in strings;
//! - names such as `O_RDONLY` and `assertTrue`, unless the change renames their definition;
//! - two names that are exchanged for each other, or one name that becomes two;
//! - a file that has both names before and after, where only the places tell what changed;
//! - a global, a member or a keyword argument whose definition keeps its name, as in `floor` → `ceil`;
//! - the declaration of a name that becomes public or private by its first letter, as in Go.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::Serialize;

use super::bindings::{FileBindings, NameRole};
use super::stretch::{NumberedLine, Stretch, differences};
use super::versions::{ComparedFile, FileVersions};
use crate::base::parallel;
use crate::outline::names::WantedWords;
use crate::outline::{Surroundings, WordKind};
use crate::patch::{Change, Hunk};
use crate::review::words::{
    differing_parts, is_in_capitals, is_letter, is_meaningful, whole_words, without_style,
    words_with_offsets,
};
use crate::source::role::Role;

const MIN_COUNT: usize = 3;
const MAX_WORD_BYTES: usize = 80;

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
    /// Whether only uses were exchanged, so that they now mean another definition than before.
    #[serde(skip)]
    pub renames_nothing: bool,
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

/// One place where a word gave way to another.
struct Exchange<'a> {
    words: Change<&'a str>,
    /// The offset of each word in its file.
    offsets: Change<usize>,
    old_line: usize,
    /// What the old word was, in a language whose bindings are known.
    role: Option<NameRole>,
    /// What the exchanges of one replacement share: the words that differ, in any style of writing.
    key: ExchangeKey,
    evidence: Evidence,
}

type ExchangeKey = (String, String);

/// What an exchange shows of a replacement.
#[derive(Clone, Copy, PartialEq)]
enum Evidence {
    /// It is an identifier that was renamed.
    Proves,
    /// It may be folded if another exchange proves the replacement.
    Follows,
    /// Its line is shown.
    Lacking,
    /// It is an exchange of something else that has the same name. Its line is shown, and it is not counted.
    Against,
}

impl Evidence {
    fn allows_fold(self) -> bool {
        matches!(self, Self::Proves | Self::Follows)
    }
}

/// An old line and a new one that differ only in words.
struct LinePair<'a> {
    /// The index of their hunk, and their own indexes, in the stretch.
    hunk: usize,
    indexes: Change<usize>,
    exchanges: Vec<Exchange<'a>>,
}

/// Takes the lines that replacements account for out of the hunks. Gives the replacements, the commonest first.
pub(super) fn fold(files: &[FileVersions], stretches: &mut [Stretch]) -> Vec<Replacement> {
    let mut pairs: Vec<Vec<LinePair>> = stretches.iter().map(line_pairs).collect();
    let likely = likely_keys(&pairs);
    let old_names = defined_names(files.iter().map(|file| &file.before));
    let undefined = &old_names - &defined_names(files.iter().map(|file| &file.after));
    weigh_evidence(files, stretches, &likely, &undefined, &mut pairs);
    discount_mere_uses(&undefined, &mut pairs);

    let mut by_key: HashMap<&ExchangeKey, Vec<&Exchange>> = HashMap::new();
    for exchange in pairs.iter().flatten().flat_map(|pair| &pair.exchanges) {
        by_key.entry(&exchange.key).or_default().push(exchange);
    }
    by_key.retain(|_, all| {
        let foldable = all.iter().filter(|each| each.evidence.allows_fold());
        foldable.count() >= MIN_COUNT && all.iter().any(|each| each.evidence == Evidence::Proves)
    });
    let is_accounted =
        |each: &Exchange| each.evidence.allows_fold() && by_key.contains_key(&each.key);

    let mut used = BTreeSet::new();
    for (stretch, pairs) in stretches.iter_mut().zip(&pairs) {
        let mut accounted: Vec<Vec<&LinePair>> = vec![Vec::new(); stretch.hunks.len()];
        for pair in pairs
            .iter()
            .filter(|pair| pair.exchanges.iter().all(is_accounted))
        {
            accounted[pair.hunk].push(pair);
        }
        for (hunk, pairs) in std::mem::take(&mut stretch.hunks)
            .into_iter()
            .zip(accounted)
        {
            // A run that is mostly another edit would read wrongly with lines missing from it.
            if pairs.len() * 3 < hunk.size() {
                stretch.hunks.push(hunk);
                continue;
            }
            stretch.hunks.extend(without(hunk, &pairs));
            used.extend(
                pairs
                    .iter()
                    .flat_map(|pair| &pair.exchanges)
                    .map(|each| &each.key),
            );
        }
    }
    let mut replacements: Vec<_> = used
        .into_iter()
        .map(|key| describe(&by_key[key], &undefined))
        .collect();
    replacements.sort_by_key(|each| Reverse(each.count));
    replacements
}

/// The lines of the hunks that differ in some words and in nothing else.
fn line_pairs<'a>(stretch: &Stretch<'a>) -> Vec<LinePair<'a>> {
    let mut pairs = Vec::new();
    for (index, hunk) in stretch.hunks.iter().enumerate() {
        let (old, new) = (stretch.removed(hunk), stretch.added(hunk));
        let mut unlike = differences(old.iter().map(shape), new.iter().map(shape));
        unlike.push(Hunk {
            old: old.len()..old.len(),
            new: new.len()..new.len(),
        });
        let mut reached = Change::<usize>::default();
        for run in unlike {
            for (before, after) in (reached.before..run.old.start).zip(reached.after..) {
                pairs.push(LinePair {
                    hunk: index,
                    indexes: Change {
                        before: hunk.old.start + before,
                        after: hunk.new.start + after,
                    },
                    exchanges: exchanges(&old[before], &new[after]),
                });
            }
            reached = Change {
                before: run.old.end,
                after: run.new.end,
            };
        }
    }
    pairs.retain(|pair| !pair.exchanges.is_empty());
    pairs
}

/// The line with one letter in the place of each word.
fn shape(line: &NumberedLine) -> String {
    let mut shape = String::new();
    for each in line.compared.chars() {
        if !is_letter(each) {
            shape.push(each);
        } else if !shape.ends_with('w') {
            shape.push('w');
        }
    }
    shape
}

/// The words in which two lines of one shape differ.
fn exchanges<'a>(old: &NumberedLine<'a>, new: &NumberedLine<'a>) -> Vec<Exchange<'a>> {
    let mut exchanges = Vec::new();
    let aligned = words_with_offsets(old.compared).zip(words_with_offsets(new.compared));
    for ((old_offset, before), (new_offset, after)) in aligned {
        if before == after {
            continue;
        }
        let (old_part, new_part) = differing_parts(before, after);
        let mut key = (without_style(old_part), without_style(new_part));
        if key.0 == key.1 {
            key = (before.to_owned(), after.to_owned());
        }
        exchanges.push(Exchange {
            words: Change { before, after },
            offsets: Change {
                before: old.end - old.compared.len() + old_offset,
                after: new.end - new.compared.len() + new_offset,
            },
            old_line: old.number,
            role: None,
            key,
            evidence: Evidence::Lacking,
        });
    }
    exchanges
}

/// The keys that are worth a parse: those that are frequent, and could be a rename by their words alone.
fn likely_keys(pairs: &[Vec<LinePair>]) -> HashSet<ExchangeKey> {
    let all = || pairs.iter().flatten().flat_map(|pair| &pair.exchanges);
    let mut counts: HashMap<&ExchangeKey, usize> = HashMap::new();
    for exchange in all() {
        *counts.entry(&exchange.key).or_default() += 1;
    }
    let mut likely = HashSet::new();
    for (&(old, new), &count) in &counts {
        let is_swap = counts.contains_key(&(new.clone(), old.clone()));
        if count >= MIN_COUNT && !is_swap {
            likely.insert((old.clone(), new.clone()));
        }
    }
    let mut successors: HashMap<&str, Vec<&Exchange>> = HashMap::new();
    for exchange in all().filter(|each| likely.contains(&each.key)) {
        successors
            .entry(exchange.words.before)
            .or_default()
            .push(exchange);
    }
    for exchanges in successors.into_values() {
        if exchanges
            .iter()
            .any(|each| each.words != exchanges[0].words)
        {
            for each in exchanges {
                likely.remove(&each.key);
            }
        }
    }
    likely
}

/// Sets the evidence of each likely exchange. The stretches between the same two files share one parse of each.
fn weigh_evidence(
    files: &[FileVersions],
    stretches: &[Stretch],
    likely: &HashSet<ExchangeKey>,
    undefined: &HashSet<&str>,
    pairs: &mut [Vec<LinePair>],
) {
    let mut by_files: BTreeMap<(usize, usize), Vec<&mut Exchange>> = BTreeMap::new();
    for (stretch, pairs) in stretches.iter().zip(pairs) {
        let route = (stretch.files.before, stretch.files.after);
        for exchange in pairs.iter_mut().flat_map(|pair| &mut pair.exchanges) {
            if likely.contains(&exchange.key) {
                by_files.entry(route).or_default().push(exchange);
            }
        }
    }
    let groups: Vec<_> = by_files.into_iter().collect();
    let verdicts = parallel::map(&groups, |((from, to), exchanges)| {
        let old = &files[*from].before;
        let wanted = WantedWords::of(exchanges.iter().map(|each| each.words.before.to_owned()));
        let bindings = FileBindings::of(old, &wanted);
        let mut verdicts = Vec::new();
        for (exchange, mut evidence) in
            exchanges
                .iter()
                .zip(evidence_in(old, &files[*to].after, exchanges, undefined))
        {
            let Change { before, after } = exchange.words;
            let role = bindings
                .as_ref()
                .map(|bindings| bindings.role(before, exchange.old_line));
            let changes_visibility = || {
                old.language().is_some_and(|language| {
                    language.visibility().is_changed_by_rename(before, after)
                })
            };
            if role == Some(NameRole::Declaration) && changes_visibility() {
                evidence = Evidence::Lacking;
            }
            verdicts.push((evidence, role));
        }
        verdicts
    });
    for ((_, exchanges), verdicts) in groups.into_iter().zip(verdicts) {
        for (exchange, (evidence, role)) in exchanges.into_iter().zip(verdicts) {
            exchange.evidence = evidence;
            exchange.role = role;
        }
    }
}

/// Takes the evidence from each use that was exchanged though its definition was not. It now means something
/// else, as after `floor` → `ceil`, and must not hide among the renames of a local variable either.
fn discount_mere_uses(undefined: &HashSet<&str>, pairs: &mut [Vec<LinePair>]) {
    let mut renamed: HashSet<String> = undefined.iter().map(|name| (*name).to_owned()).collect();
    let mut keys_of_locals = HashSet::new();
    for exchange in pairs.iter().flatten().flat_map(|pair| &pair.exchanges) {
        if exchange.role == Some(NameRole::Declaration) {
            renamed.insert(exchange.words.before.to_owned());
        } else if exchange.role == Some(NameRole::Local) {
            keys_of_locals.insert(exchange.key.clone());
        }
    }
    for exchange in pairs
        .iter_mut()
        .flatten()
        .flat_map(|pair| &mut pair.exchanges)
    {
        if renamed.contains(exchange.words.before) {
            continue;
        }
        let is_like_a_local = keys_of_locals.contains(&exchange.key);
        match exchange.role {
            Some(NameRole::BoundGlobal) => exchange.evidence = Evidence::Against,
            Some(NameRole::ProvidedGlobal | NameRole::UnboundGlobal) if is_like_a_local => {
                exchange.evidence = Evidence::Against
            }
            Some(NameRole::ProvidedGlobal | NameRole::Other)
                if exchange.evidence == Evidence::Proves =>
            {
                exchange.evidence = Evidence::Follows
            }
            _ => {}
        }
    }
}

fn defined_names<'a>(versions: impl Iterator<Item = &'a ComparedFile>) -> HashSet<&'a str> {
    let outlines = versions.filter_map(|version| version.outline.as_ref());
    let definitions = outlines.flat_map(|outline| outline.definitions());
    definitions.map(|each| each.name.as_str()).collect()
}

/// `undefined` has the names whose definitions the change removed or renamed.
fn evidence_in(
    old: &ComparedFile,
    new: &ComparedFile,
    exchanges: &[&mut Exchange],
    undefined: &HashSet<&str>,
) -> Vec<Evidence> {
    if !Role::is_code(&new.path) && Role::of(&new.path, [None; 2]) == Role::Docs {
        return vec![Evidence::Follows; exchanges.len()];
    }
    let (Some(old_syntax), Some(new_syntax)) = (old.surroundings(), new.surroundings()) else {
        return vec![Evidence::Lacking; exchanges.len()];
    };
    let mut has_both_names: HashMap<(&str, &str), bool> = HashMap::new();
    let mut verdicts = Vec::new();
    for exchange in exchanges {
        let Change { before, after } = exchange.words;
        let offsets = exchange.offsets;
        let is_ambiguous = *has_both_names.entry((before, after)).or_insert_with(|| {
            has_identifier(old, &old_syntax, after) && has_identifier(new, &new_syntax, before)
        });
        let old_kind = old_syntax.word_kind(offsets.before..offsets.before + before.len());
        let new_kind = new_syntax.word_kind(offsets.after..offsets.after + after.len());
        let is_no_name = |word: &str| word.len() > MAX_WORD_BYTES || is_meaningful(word);
        let must_show = is_ambiguous || is_no_name(before) || is_no_name(after);
        let (old_part, new_part) = &exchange.key;
        let may_be_value =
            is_in_capitals(before) || is_meaningful(old_part) || is_meaningful(new_part);
        verdicts.push(match old_kind {
            _ if old_kind != new_kind || must_show => Evidence::Lacking,
            WordKind::Identifier if may_be_value && !undefined.contains(before) => {
                Evidence::Follows
            }
            WordKind::Identifier => Evidence::Proves,
            WordKind::Prose => Evidence::Follows,
            WordKind::Other => Evidence::Lacking,
        });
    }
    verdicts
}

fn has_identifier(version: &ComparedFile, syntax: &Surroundings, name: &str) -> bool {
    whole_words(&version.text, name)
        .any(|start| syntax.word_kind(start..start + name.len()) == WordKind::Identifier)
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
fn describe(exchanges: &[&Exchange], undefined: &HashSet<&str>) -> Replacement {
    let is_mere_use = |each: &&Exchange| {
        let declares = matches!(each.role, Some(NameRole::Declaration | NameRole::Local));
        !declares && !undefined.contains(each.words.before)
    };
    let olds: BTreeSet<&str> = exchanges.iter().map(|each| each.words.before).collect();
    let Change { before, after } = exchanges[0].words;
    let mut replacement = Replacement {
        old: before.to_owned(),
        new: after.to_owned(),
        count: exchanges
            .iter()
            .filter(|each| each.evidence != Evidence::Against)
            .count(),
        left: None,
        within: Vec::new(),
        renames_nothing: exchanges.iter().all(is_mere_use)
            && exchanges.iter().any(|each| each.role.is_some()),
    };
    if olds.len() > 1 {
        let (old_part, new_part) = differing_parts(before, after);
        replacement.old = old_part.to_owned();
        replacement.new = new_part.to_owned();
        replacement.within = olds.into_iter().map(str::to_owned).collect();
    }
    replacement
}
