//! Tells a rename from a change of meaning. In the text, `weigh` → `measure` looks just like `strncpy` → `strncat`.
//!
//! A use counts as renamed only where the change renames a declaration that it could mean. `sightings` settles what one
//! file can, and this matches the other uses with the declarations of all files.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::bindings::Access;
use super::exchanges::{Evidence, Exchange, ExchangeKey, LinePair};
use super::sightings::{Sighting, WordPair, sightings_in};
use super::stretch::Stretch;
use super::versions::{ComparedFile, FileVersions};
use crate::base::parallel;
use crate::outline::Language;
use crate::review::words::{without_style, words};

/// An import that shares no other word with a file's path does not lead there.
const COMMON_PATH_WORDS: [&str; 7] = ["com", "org", "net", "io", "java", "github", "src"];
/// Of the declarations that were renamed alike, a use is held against so many.
const MAX_DECLARATIONS: usize = 64;

/// The exchanges between an old file and a new one.
#[derive(Default)]
struct Route<'e, 'a> {
    exchanges: Vec<&'e mut Exchange<'a>>,
    /// The old lines that are still in the hunks.
    changed_lines: HashSet<usize>,
}

/// A declaration outside any function.
#[derive(Clone)]
struct Declared {
    language: Language,
    is_member: bool,
    /// The words of its file's path, and the name of its package.
    home: HashSet<String>,
}

impl Declared {
    fn new(file: &ComparedFile, is_member: bool) -> Option<Self> {
        let path = file.path.to_string().replace('-', "_");
        let mut home: HashSet<String> = words(&path).map(without_style).collect();
        let package = file
            .text
            .lines()
            .find_map(|line| line.strip_prefix("package "));
        home.extend(words(package.unwrap_or_default()).map(without_style));
        Some(Self {
            language: file.language()?,
            is_member,
            home,
        })
    }

    /// Whether a use in a file of `language` could mean it. Types are not compared.
    fn speaks_for(&self, language: Language, access: &Access) -> bool {
        let naming = language.naming();
        let is_of_family =
            !naming.family.is_empty() && naming.family == self.language.naming().family;
        if language != self.language && !is_of_family {
            return false;
        }
        let is_at_home = |word: &String| self.home.contains(&without_style(word));
        match access {
            Access::Unknown => true,
            Access::Bare => !self.is_member || !naming.is_dynamic,
            Access::Member { holder } => self.is_member || holder.as_ref().is_some_and(is_at_home),
            Access::Import { module } => {
                let is_telling = |word: &&String| !COMMON_PATH_WORDS.contains(&word.as_str());
                module.iter().filter(is_telling).any(is_at_home)
            }
        }
    }
}

/// Sets the evidence of each exchange with a `likely` key.
pub(super) fn weigh(
    files: &[FileVersions],
    stretches: &[Stretch],
    likely: &HashSet<ExchangeKey>,
    pairs: &mut [Vec<LinePair>],
) {
    // The stretches between the same two files share their parses.
    let mut routes: BTreeMap<(usize, usize), Route> = BTreeMap::new();
    for (stretch, pairs) in stretches.iter().zip(pairs) {
        let route = routes
            .entry((stretch.files.before, stretch.files.after))
            .or_default();
        let exchanges = pairs.iter_mut().flat_map(|pair| &mut pair.exchanges);
        route
            .exchanges
            .extend(exchanges.filter(|each| likely.contains(&each.key)));
        route
            .changed_lines
            .extend(stretch.touched().before.numbers());
    }
    routes.retain(|_, route| !route.exchanges.is_empty());
    if routes.is_empty() {
        return;
    }
    let routes: Vec<_> = routes.into_iter().collect();
    let sightings = parallel::map(&routes, |((from, to), route)| {
        sightings_in(
            &files[*from].before,
            &files[*to].after,
            &route.exchanges,
            &route.changed_lines,
        )
    });

    let mut declared: HashMap<WordPair, Vec<Declared>> = HashMap::new();
    let mut clashing = HashSet::new();
    for (((_, to), route), sightings) in routes.iter().zip(&sightings) {
        for (exchange, sighting) in route.exchanges.iter().zip(sightings) {
            match *sighting {
                Sighting::Clash => _ = clashing.insert(exchange.both()),
                Sighting::Declaration { is_member, .. } => {
                    let known = declared.entry(exchange.both()).or_default();
                    if known.len() < MAX_DECLARATIONS {
                        known.extend(Declared::new(&files[*to].after, is_member));
                    }
                }
                // The outline would take it for the declaration.
                Sighting::Override => _ = declared.entry(exchange.both()).or_default(),
                Sighting::Settled(_) | Sighting::Use { .. } => {}
            }
        }
    }
    let outlined = OutlinedChange::of(files);
    for (((from, _), route), sightings) in routes.into_iter().zip(sightings) {
        let language = files[from].before.language();
        for (exchange, sighting) in route.exchanges.into_iter().zip(sightings) {
            let words = exchange.both();
            exchange.evidence = match sighting {
                _ if clashing.contains(&words) => Evidence::Against,
                Sighting::Clash => Evidence::Against,
                Sighting::Settled(evidence) | Sighting::Declaration { evidence, .. } => evidence,
                Sighting::Override if declared[&words].iter().any(|base| base.is_member) => {
                    Evidence::Declares
                }
                Sighting::Override => Evidence::Against,
                Sighting::Use { access, otherwise } => {
                    let known = declared
                        .entry(words)
                        .or_insert_with(|| outlined.renamed(words));
                    let speaks = |each: &Declared| {
                        language.is_some_and(|language| each.speaks_for(language, &access))
                    };
                    if known.iter().any(speaks) {
                        Evidence::Renamed
                    } else {
                        otherwise
                    }
                }
            };
        }
    }
}

/// The definitions whose first lines are in the diff. One that changed in more than its name is no exchange.
struct OutlinedChange<'a> {
    removed: HashSet<&'a str>,
    /// Each with its file, and whether it is a member.
    added: HashMap<&'a str, (&'a ComparedFile, bool)>,
}

impl<'a> OutlinedChange<'a> {
    fn of(files: &'a [FileVersions]) -> Self {
        let touched_in = |version: &'a ComparedFile| {
            let all = version
                .outline
                .iter()
                .flat_map(|outline| outline.definitions());
            all.filter(|each| version.touched.contains(each.line))
        };
        let mut removed = HashSet::new();
        let mut added = HashMap::new();
        for file in files {
            removed.extend(touched_in(&file.before).map(|each| each.name.as_str()));
            for definition in touched_in(&file.after) {
                // What a function declares for itself is no member.
                let holder = definition.parent.zip(file.after.outline.as_ref());
                let is_member = holder
                    .is_some_and(|(parent, outline)| !outline.definitions()[parent].is_callable())
                    || definition.owner.is_some();
                added.insert(definition.name.as_str(), (&file.after, is_member));
            }
        }
        Self { removed, added }
    }

    /// The definition with the new name, if that came and the old name went.
    fn renamed(&self, (old, new): WordPair) -> Vec<Declared> {
        let is_gone = self.removed.contains(old) && !self.added.contains_key(old);
        match self.added.get(new) {
            Some(&(file, is_member)) if is_gone && !self.removed.contains(new) => {
                Vec::from_iter(Declared::new(file, is_member))
            }
            _ => Vec::new(),
        }
    }
}
