//! Tells a rename from a change of meaning. In the text, `weigh` → `measure` looks just like `strncpy` → `strncat`.
//!
//! An identifier counts as renamed only where the change renames its declaration too. A variable's declaration speaks for
//! the uses in its own scope, and any other for the globals and members of that name. These are always shown:
//!
//! - keywords, and words in strings;
//! - a use of a variable that keeps its name;
//! - a name that may be a value, such as `O_RDONLY` or `assertTrue`, unless it is renamed;
//! - a file that has both names before and after, where only the places tell what changed;
//! - a variable that takes a name which its scope already uses;
//! - the declaration of a name that becomes public or private by its first letter, as in Go.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::bindings::{FileBindings, NameRole};
use super::exchanges::{Evidence, Exchange, ExchangeKey, LinePair};
use super::stretch::Stretch;
use super::versions::{ComparedFile, FileVersions};
use crate::base::parallel;
use crate::outline::names::{ScopeId, WantedWords};
use crate::outline::{Surroundings, WordKind};
use crate::patch::Change;
use crate::review::words::{is_in_capitals, is_meaningful, whole_words};
use crate::source::role::Role;

const MAX_WORD_BYTES: usize = 80;

/// An old word and the new one in its place.
type WordPair<'a> = (&'a str, &'a str);

/// What the file alone shows of an exchange.
#[derive(Clone, Copy)]
enum Sighting {
    /// The rest of the change has no bearing on it.
    Settled(Evidence),
    /// It renames something that other files may use.
    Declaration(Evidence),
    /// It is `Renamed` if a declaration anywhere in the change is.
    Use { otherwise: Evidence },
}

/// Sets the evidence of each exchange with a `likely` key. The stretches between the same two files share their parses.
pub(super) fn weigh(
    files: &[FileVersions],
    stretches: &[Stretch],
    likely: &HashSet<ExchangeKey>,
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
    let sightings = parallel::map(&groups, |((from, to), exchanges)| {
        sightings_in(&files[*from].before, &files[*to].after, exchanges)
    });
    let exchanges = groups.into_iter().flat_map(|(_, exchanges)| exchanges);
    let sighted: Vec<_> = exchanges.zip(sightings.into_iter().flatten()).collect();

    let mut declared: HashSet<WordPair> = HashSet::new();
    for (exchange, sighting) in &sighted {
        if let Sighting::Declaration(_) = sighting {
            declared.insert(exchange.both());
        }
    }
    // A definition's line may have changed in more than its name, and is then no exchange.
    let removed = touched_definitions(files.iter().map(|file| &file.before));
    let added = touched_definitions(files.iter().map(|file| &file.after));
    let gone = &removed - &added;
    let came = &added - &removed;
    for (exchange, sighting) in sighted {
        let (old, new) = exchange.both();
        let is_renamed =
            declared.contains(&(old, new)) || (gone.contains(old) && came.contains(new));
        exchange.evidence = match sighting {
            Sighting::Settled(evidence) | Sighting::Declaration(evidence) => evidence,
            Sighting::Use { .. } if is_renamed => Evidence::Renamed,
            Sighting::Use { otherwise } => otherwise,
        };
    }
}

/// The names of the definitions whose first lines are in the diff.
fn touched_definitions<'a>(versions: impl Iterator<Item = &'a ComparedFile>) -> HashSet<&'a str> {
    let mut names = HashSet::new();
    for version in versions {
        for definition in version.outline.iter().flat_map(|all| all.definitions()) {
            if version.touched.contains(definition.line) {
                names.insert(definition.name.as_str());
            }
        }
    }
    names
}

fn sightings_in(
    old: &ComparedFile,
    new: &ComparedFile,
    exchanges: &[&mut Exchange],
) -> Vec<Sighting> {
    let all = |evidence| vec![Sighting::Settled(evidence); exchanges.len()];
    if !Role::is_code(&new.path) && Role::of(&new.path, [None; 2]) == Role::Docs {
        return all(Evidence::Prose);
    }
    let mut parsed = parallel::map(&[old, new], |version| version.surroundings()).into_iter();
    let (Some(Some(old_syntax)), Some(Some(new_syntax))) = (parsed.next(), parsed.next()) else {
        return all(Evidence::Lacking);
    };
    let texts = Change {
        before: &old.text[..],
        after: &new.text[..],
    };
    let kinds = word_kinds(
        texts,
        Change {
            before: &old_syntax,
            after: &new_syntax,
        },
        exchanges,
    );
    // A tree takes many times the memory of its text.
    drop(new_syntax);

    let mut bindings = None;
    if kinds.contains(&WordKind::Identifier) {
        let words = exchanges
            .iter()
            .flat_map(|each| [each.words.before, each.words.after]);
        bindings = FileBindings::of(old, &old_syntax, &WantedWords::of(words.map(str::to_owned)));
    }
    let roles: Vec<NameRole> = exchanges
        .iter()
        .map(|each| role_of(each, &old_syntax, bindings.as_ref()))
        .collect();

    let taken = bindings
        .as_ref()
        .map(FileBindings::bare_names_by_scope)
        .unwrap_or_default();
    let mut renamed_variables: HashSet<(ScopeId, WordPair)> = HashSet::new();
    for (exchange, role) in exchanges.iter().zip(&roles) {
        if let NameRole::LocalDeclaration(scope) = *role
            && !taken.contains(&(scope, exchange.words.after))
        {
            renamed_variables.insert((scope, exchange.both()));
        }
    }

    let visibility = old.language().map(|language| language.visibility());
    let mut sightings = Vec::new();
    for (index, exchange) in exchanges.iter().enumerate() {
        let Change { before, after } = exchange.words;
        sightings.push(match (kinds[index], roles[index]) {
            (WordKind::Prose, _) => Sighting::Settled(Evidence::Prose),
            (WordKind::Other, _) => Sighting::Settled(Evidence::Lacking),
            (_, NameRole::Declaration) => {
                if visibility.is_some_and(|rule| rule.is_changed_by_rename(before, after)) {
                    Sighting::Declaration(Evidence::Lacking)
                } else {
                    Sighting::Declaration(Evidence::Renamed)
                }
            }
            (_, NameRole::LocalDeclaration(scope) | NameRole::Local(scope)) => {
                if renamed_variables.contains(&(scope, exchange.both())) {
                    Sighting::Settled(Evidence::Renamed)
                } else {
                    Sighting::Settled(Evidence::Against)
                }
            }
            _ if may_be_value(exchange) => Sighting::Use {
                otherwise: Evidence::Against,
            },
            _ => Sighting::Use {
                otherwise: Evidence::Switched,
            },
        });
    }
    sightings
}

/// What the old word of an exchange was.
fn role_of(
    exchange: &Exchange,
    syntax: &Surroundings,
    bindings: Option<&FileBindings>,
) -> NameRole {
    let word = exchange.words.before;
    let role = match bindings {
        Some(bindings) => bindings.role(word, exchange.old_line, exchange.old_column),
        None => NameRole::Other,
    };
    // The bindings of C lack its global variables.
    let start = exchange.offsets.before;
    if matches!(role, NameRole::Global | NameRole::Other)
        && syntax.is_declarator(start..start + word.len())
    {
        return NameRole::Declaration;
    }
    role
}

fn may_be_value(exchange: &Exchange) -> bool {
    let (old_part, new_part) = &exchange.key;
    is_in_capitals(exchange.words.before) || is_meaningful(old_part) || is_meaningful(new_part)
}

/// What the words of each exchange are. It is `Other` unless both are of one kind, and their places do not matter.
fn word_kinds(
    texts: Change<&str>,
    syntax: Change<&Surroundings>,
    exchanges: &[&mut Exchange],
) -> Vec<WordKind> {
    let is_no_name = |word: &str| word.len() > MAX_WORD_BYTES || is_meaningful(word);
    let mut has_both_names: HashMap<WordPair, bool> = HashMap::new();
    let mut kinds = Vec::new();
    for exchange in exchanges {
        let Change { before, after } = exchange.words;
        let offsets = exchange.offsets;
        let is_ambiguous = *has_both_names.entry((before, after)).or_insert_with(|| {
            has_identifier(texts.before, syntax.before, after)
                && has_identifier(texts.after, syntax.after, before)
        });
        let old_kind = syntax
            .before
            .word_kind(offsets.before..offsets.before + before.len());
        let new_kind = syntax
            .after
            .word_kind(offsets.after..offsets.after + after.len());
        if old_kind != new_kind || is_ambiguous || is_no_name(before) || is_no_name(after) {
            kinds.push(WordKind::Other);
        } else {
            kinds.push(old_kind);
        }
    }
    kinds
}

fn has_identifier(text: &str, syntax: &Surroundings, name: &str) -> bool {
    whole_words(text, name)
        .any(|start| syntax.word_kind(start..start + name.len()) == WordKind::Identifier)
}
