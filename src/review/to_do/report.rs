//! What a change leaves to do, as data and as a few lines of text.
//!
//! The text names the places that are resolved, and only counts the possible ones. It never says that
//! nothing else is affected, since a use can be made in ways that no reading of the code shows.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use crate::base::message::{Message, message};
use crate::base::path::RelPath;
use crate::base::wording::{clip, count, put, some_of};
use crate::read::references::{Certainty, Relation, Usage};
use crate::reply::Budget;

/// No list of a reply has more places.
const MAX_PLACES: usize = 500;
/// Of the places that the text does not name, JSON has only so many in each list.
const MAX_UNNAMED_PLACES: usize = 20;
/// Each place has its own path, ready to paste, unless those of one file would then take more than this.
const MAX_REPEATED_PATH_BYTES: usize = 50;
const MAX_TEST_FILES: usize = 5;
/// A file with more tests than this is simply named.
const MAX_TEST_NAMES: usize = 2;

/// A line that concerns a changed definition.
#[derive(Clone, Serialize)]
pub(super) struct AffectedPlace {
    pub path: RelPath,
    pub line: usize,
    pub certainty: Certainty,
    /// Set where the line declares an implementation or a base.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relation: Option<Relation>,
    /// For a call: whether it evidently fits the new signature as it is.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub fits: bool,
    /// For a test: its name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    #[serde(skip)]
    pub text: String,
}

impl AffectedPlace {
    pub fn of(usage: &Usage) -> Self {
        Self {
            path: usage.path.clone(),
            line: usage.line,
            certainty: usage.certainty,
            relation: usage.relation,
            text: usage
                .text
                .lines()
                .next()
                .unwrap_or_default()
                .trim()
                .to_owned(),
            fits: false,
            symbol: None,
        }
    }

    fn is_named(&self) -> bool {
        self.certainty == Certainty::Resolved && !self.fits
    }
}

/// Some places, of which a reply may have only the first.
#[derive(Clone, Default, Serialize)]
#[serde(transparent)]
pub(super) struct AffectedPlaces {
    shown: Vec<AffectedPlace>,
    /// How many there are in all, how many of those need an edit, and how many possibly do.
    #[serde(skip)]
    total: usize,
    #[serde(skip)]
    named: usize,
    #[serde(skip)]
    possible: usize,
}

impl AffectedPlaces {
    pub fn new(mut all: Vec<AffectedPlace>) -> Self {
        all.sort_by_key(|place| (place.fits, place.certainty));
        let named = all.iter().filter(|place| place.is_named()).count();
        Self {
            total: all.len(),
            named,
            possible: all.iter().filter(|place| !place.fits).count() - named,
            shown: all,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.total == 0
    }

    pub fn named_places(&self) -> impl Iterator<Item = &AffectedPlace> {
        self.shown.iter().filter(|place| place.is_named())
    }

    /// Those that need an edit, or possibly do.
    pub fn misfits(&self) -> impl Iterator<Item = &AffectedPlace> {
        self.shown.iter().filter(|place| !place.fits)
    }

    /// Whether any place needs an edit, or possibly does.
    pub fn has_misfits(&self) -> bool {
        self.named + self.possible > 0
    }

    /// Keeps at most `most` places, and gives how many are then left out.
    fn keep(&mut self, most: usize) -> usize {
        self.shown
            .truncate(most.min(self.named + MAX_UNNAMED_PLACES));
        self.total - self.shown.len()
    }

    /// Such as `a.py:3, b.py:4,9,12,20, 7 more, 2 possible`.
    fn text(&self) -> String {
        let shown: Vec<_> = self.named_places().collect();
        let mut parts = Vec::new();
        for run in shown.chunk_by(|a, b| a.path == b.path) {
            let path = &run[0].path;
            let lines: Vec<String> = run.iter().map(|place| place.line.to_string()).collect();
            if path.as_bytes().len() * lines.len() > MAX_REPEATED_PATH_BYTES {
                parts.push(format!("{path}:{}", lines.join(",")));
            } else {
                parts.extend(lines.iter().map(|line| format!("{path}:{line}")));
            }
        }
        if self.named > shown.len() {
            parts.push(format!("{} more", self.named - shown.len()));
        }
        if self.possible > 0 {
            parts.push(format!("{} possible", self.possible));
        }
        parts.join(", ")
    }
}

/// A definition, and the places that use it.
#[derive(Clone, Serialize)]
pub(super) struct UsedDefinition {
    pub symbol: String,
    pub path: RelPath,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub renamed_to: Option<String>,
    /// Whether it is still there, but no longer visible from these places.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub narrowed: bool,
    pub places: AffectedPlaces,
    #[serde(skip_serializing_if = "is_zero")]
    pub more_places: usize,
}

#[derive(Clone, Serialize)]
pub(super) struct ChangedSignature {
    pub path: RelPath,
    pub line: usize,
    pub symbol: String,
    /// Empty for a member that implementations did not have to have before.
    pub old: String,
    pub new: String,
    /// The calls that the change left as they were, and any that do not fit. `None` where they were not looked for.
    pub callers: Option<AffectedPlaces>,
    pub more_callers: usize,
    /// The members that implement or override it, or that it implements, and that did not follow.
    #[serde(skip_serializing_if = "AffectedPlaces::is_empty")]
    pub implementations: AffectedPlaces,
    #[serde(skip_serializing_if = "is_zero")]
    pub more_implementations: usize,
}

impl UsedDefinition {
    pub fn heading(&self) -> String {
        let fate = match &self.renamed_to {
            Some(name) => format!("was renamed to {}", clip(name, 120)),
            None if self.narrowed => format!("is now less visible in {}", self.path),
            None if self.symbol == self.path.to_string() => "is gone".to_owned(),
            None => format!("is gone from {}", self.path),
        };
        let lead = if self.places.named == 0 {
            "Possibly still used"
        } else {
            "Still used"
        };
        format!("{lead}: {}, which {fate}", clip(&self.symbol, 120))
    }
}

impl ChangedSignature {
    pub fn heading(&self) -> String {
        let symbol = clip(&self.symbol, 120);
        if self.old.is_empty() {
            format!("{symbol} is newly required")
        } else {
            format!("Signature of {symbol} changed")
        }
    }
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

#[derive(Clone, Default, Serialize)]
pub(crate) struct LeftToDo {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) still_used: Vec<UsedDefinition>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) signatures: Vec<ChangedSignature>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) tests: Vec<UsedDefinition>,
    /// How many removed definitions and changed signatures were not followed to all their uses, or have no room here.
    #[serde(skip_serializing_if = "is_zero")]
    pub(super) untraced: usize,
    /// How many files of code were too large or too many to look into.
    #[serde(skip_serializing_if = "is_zero")]
    pub(super) untraced_files: usize,
    /// How many changed definitions there are beyond those whose tests were looked for.
    #[serde(skip_serializing_if = "is_zero")]
    pub(super) untraced_for_tests: usize,
    /// The call that lists every place.
    #[serde(skip)]
    pub(super) listing_call: Message,
}

impl LeftToDo {
    /// Drops each possible place that is named for another definition, as a call is for an interface's method and then
    /// again for each of its implementations.
    pub(super) fn drop_repeated_places(&mut self) {
        let mut lists: Vec<&mut AffectedPlaces> = Vec::new();
        lists.extend(self.still_used.iter_mut().map(|each| &mut each.places));
        for each in &mut self.signatures {
            lists.extend(&mut each.callers);
            lists.push(&mut each.implementations);
        }
        let mut named = HashSet::new();
        for place in lists.iter().flat_map(|list| list.named_places()) {
            named.insert((place.path.clone(), place.line));
        }
        for list in lists {
            let mut places = std::mem::take(&mut list.shown);
            places.retain(|place| {
                place.is_named() || !named.contains(&(place.path.clone(), place.line))
            });
            *list = AffectedPlaces::new(places);
        }
        self.still_used.retain(|each| !each.places.is_empty());
    }

    /// As much of it as fits `budget`. First the places give way, then the tests, and then whole definitions.
    pub fn within(mut self, budget: Budget) -> Self {
        if !budget.fits(&self.with_places(1).text()) {
            self.tests.clear();
        }
        if !budget.fits(&self.with_places(1).text()) {
            let all = self.still_used.len() + self.signatures.len();
            let kept = budget.largest(all, |kept| self.with_places(1).with_first(kept).text());
            self = self.with_first(kept);
        }
        let most = budget.largest(MAX_PLACES, |most| self.with_places(most).text());
        let fitted = self.with_places(most.max(1));
        if budget.fits(&fitted.text()) {
            fitted
        } else {
            Self::default()
        }
    }

    fn with_places(&self, most: usize) -> Self {
        let mut less = self.clone();
        for each in &mut less.still_used {
            each.more_places = each.places.keep(most);
        }
        for each in &mut less.tests {
            each.more_places = each.places.keep(MAX_PLACES);
        }
        for each in &mut less.signatures {
            each.more_callers = each
                .callers
                .as_mut()
                .map_or(0, |callers| callers.keep(most));
            each.more_implementations = each.implementations.keep(most);
        }
        less
    }

    fn with_first(mut self, kept: usize) -> Self {
        let all = self.still_used.len() + self.signatures.len();
        self.still_used.truncate(kept);
        self.signatures.truncate(kept - self.still_used.len());
        self.untraced += all - kept;
        self
    }

    /// The way to the places that the text only counts, if there are any.
    pub fn way_on(&self) -> Option<Message> {
        let mut lists = Vec::from_iter(self.still_used.iter().map(|each| &each.places));
        for each in &self.signatures {
            lists.extend(&each.callers);
            lists.push(&each.implementations);
        }
        let is_cut =
            |list: &&AffectedPlaces| list.possible > 0 || list.named > list.named_places().count();
        let has_more = lists.iter().any(is_cut);
        has_more.then(|| {
            message!(
                "{} lists the places that are only counted.",
                self.listing_call.clone()
            )
        })
    }

    pub fn text(&self) -> String {
        let mut out = String::new();
        let mut only_possible = Vec::new();
        for each in &self.still_used {
            let symbol = clip(&each.symbol, 120);
            if each.places.named == 0 {
                only_possible.push(format!("{symbol} ({})", each.places.possible));
                continue;
            }
            put!(out, "{}, at {}", each.heading(), each.places.text());
        }
        for each in &self.signatures {
            let symbol = clip(&each.symbol, 120);
            let callers = each.callers.clone().unwrap_or_default();
            let mut line = each.heading();
            let mut members_title = "implementations not updated";
            // A compiler then complains of the changed member itself.
            let is_base =
                |place: &AffectedPlace| place.is_named() && place.relation == Some(Relation::Base);
            if each.implementations.shown.iter().any(is_base) {
                line += &format!(" at {}:{}", each.path, each.line);
                members_title = "bases or implementations not updated";
            }
            let lists = [
                ("calls not updated", &callers),
                (members_title, &each.implementations),
            ];
            let possible = callers.possible + each.implementations.possible;
            if callers.named + each.implementations.named > 0 {
                for (title, places) in lists {
                    if places.has_misfits() {
                        line += &format!("; {title}: {}", places.text());
                    }
                }
                put!(out, "{line}");
            } else if possible > 0 {
                only_possible.push(format!("{symbol} ({possible})"));
            }
        }
        if !only_possible.is_empty() {
            put!(
                out,
                "Possible uses, not proven to be affected: {}",
                some_of(only_possible.iter())
            );
        }
        for sentence in self.limits_reached() {
            put!(out, "{sentence}");
        }
        self.write_tests(&mut out);
        out
    }

    pub(super) fn limits_reached(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        if self.untraced > 0 {
            sentences.push(format!(
                "Uses may be missing for {}.",
                count(self.untraced, "changed definition")
            ));
        }
        if self.untraced_files > 0 {
            sentences.push(format!(
                "Uses were not looked for from {}.",
                count(self.untraced_files, "file")
            ));
        }
        sentences
    }

    /// The files of tests, those with the most uses first.
    fn test_files(&self) -> Vec<(&RelPath, Vec<&AffectedPlace>)> {
        let mut by_file: BTreeMap<&RelPath, Vec<&AffectedPlace>> = BTreeMap::new();
        for place in self.tests.iter().flat_map(|each| &each.places.shown) {
            if place.is_named() {
                by_file.entry(&place.path).or_default().push(place);
            }
        }
        let mut files: Vec<_> = by_file.into_iter().collect();
        files.sort_by_key(|(_, places)| std::cmp::Reverse(places.len()));
        files
    }

    fn write_tests(&self, out: &mut String) {
        let files = self.test_files();
        let mut parts = Vec::new();
        for (path, places) in files.iter().take(MAX_TEST_FILES) {
            let mut names: Vec<_> = places.iter().map(|place| place.symbol.as_deref()).collect();
            names.sort_unstable();
            names.dedup();
            let names: Option<Vec<_>> = names
                .into_iter()
                .map(|name| Some(clip(name?, 60)))
                .collect();
            parts.push(match names {
                Some(names) if names.len() <= MAX_TEST_NAMES && files.len() == 1 => {
                    format!("{path} ({})", names.join(", "))
                }
                _ => path.to_string(),
            });
        }
        if files.len() > MAX_TEST_FILES {
            parts.push(count(files.len() - MAX_TEST_FILES, "more file"));
        }
        if !parts.is_empty() {
            let extent = if self.untraced_for_tests > 0 {
                "a part of it"
            } else {
                "it"
            };
            put!(out, "Tests that use {extent}: {}", parts.join(", "));
        }
    }
}
