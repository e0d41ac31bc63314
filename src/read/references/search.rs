//! Finds the files that have some words, and parses them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use rustc_hash::FxHashMap;

use super::project::{Parse, ParsedFile, Project};
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::outline::Outline;
use crate::outline::names::{Names, Naming, WantedWords};
use crate::source::role::Role;

/// Something to look for in every file.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lookout {
    /// A whole word, whose occurrences are wanted.
    Word(String),
    /// A word whose occurrences are wanted only in the files that are parsed anyway, such as `super`.
    Bystander(String),
    /// Any text. A file that has it is parsed for what it declares.
    Mark(String),
}

/// Keeps a search short: of the files that have one word, only those nearest to a path are parsed.
#[derive(Clone)]
pub(super) struct FileLimit {
    /// The files of all that are looked for by this word.
    pub near: Vec<RelPath>,
    pub max_files: usize,
    /// So many are taken if there are more than `max_files`, and the answer is a part in any case.
    pub max_files_if_cut: usize,
    /// Neither limit holds while the files of all words together are no more than this. Rare words come first.
    pub max_files_together: usize,
    /// Of those files, at most so many may be ones that hold no test.
    pub max_without_tests: usize,
}

/// Which of a search's files are outlined.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outlining {
    /// All that may define a word, so that a caller can choose among its definitions.
    Definers,
    /// Only those whose bindings do not show all their definitions.
    Unresolved,
}

pub(super) struct Search<'a> {
    pub project: &'a Project<'a>,
    outlining: Outlining,
    lookouts: BTreeSet<Lookout>,
    pub files: BTreeMap<RelPath, Rc<ParsedFile>>,
    pub outlines: BTreeMap<RelPath, Arc<Outline>>,
    /// Code that could not be parsed, with each word in it and its line.
    pub unparsed: BTreeMap<RelPath, Vec<(String, usize)>>,
    /// What was in more files than its [`FileLimit`] allows, with the files that were taken. No other is parsed for it.
    pub cut_short: BTreeMap<Lookout, BTreeSet<RelPath>>,
    by_word: FxHashMap<String, Vec<InFile>>,
}

/// A file that has a word, with the indices of the word's occurrences there.
pub(super) type InFile = (Rc<ParsedFile>, Vec<usize>);

/// A file that has some of what is looked for.
struct Candidate {
    has: BTreeSet<Lookout>,
    may_hold_tests: bool,
}

/// What is looked for, each with the limit on its files.
#[derive(Default)]
pub(super) struct Lookouts(BTreeMap<Lookout, Option<FileLimit>>);

impl Lookouts {
    /// Where one thing is looked for twice, the wider limit counts.
    pub fn add(&mut self, lookout: Lookout, limit: Option<FileLimit>) {
        let width = |limit: &Option<FileLimit>| match limit {
            Some(limit) => (limit.max_without_tests, limit.max_files),
            None => (usize::MAX, usize::MAX),
        };
        let Some(known) = self.0.get_mut(&lookout) else {
            self.0.insert(lookout, limit);
            return;
        };
        let mut narrower = limit;
        if width(known) < width(&narrower) {
            std::mem::swap(known, &mut narrower);
        }
        if let (Some(wider), Some(narrower)) = (known, narrower) {
            wider.near.extend(narrower.near);
            wider.near.sort();
            wider.near.dedup();
        }
    }
}

impl<'a> Search<'a> {
    pub fn new(project: &'a Project<'a>, outlining: Outlining) -> Self {
        Self {
            project,
            outlining,
            lookouts: BTreeSet::new(),
            files: BTreeMap::new(),
            outlines: BTreeMap::new(),
            unparsed: BTreeMap::new(),
            cut_short: BTreeMap::new(),
            by_word: FxHashMap::default(),
        }
    }

    pub fn occurrences_of(&self, word: &str) -> &[InFile] {
        self.by_word.get(word).map_or(&[], Vec::as_slice)
    }

    /// Adds the files that have any of `lookouts`, in one pass. Returns whether any of them was new to the search.
    pub fn widen(&mut self, Lookouts(mut lookouts): Lookouts) -> Result<bool> {
        lookouts.retain(|lookout, _| self.lookouts.insert(lookout.clone()));
        if lookouts.is_empty() {
            return Ok(false);
        }
        let candidates = self.find_candidates(&lookouts)?;
        let mut chosen = self.choose_within_limits(&candidates, &lookouts);
        // The files so far were parsed without a new bystander among the wanted words.
        for (lookout, limit) in &lookouts {
            match (lookout, limit) {
                (Lookout::Bystander(_), Some(limit)) => chosen.extend(limit.near.iter().cloned()),
                (Lookout::Bystander(_), None) => chosen.extend(self.files.keys().cloned()),
                _ => {}
            }
        }
        self.parse_all(chosen)?;
        Ok(true)
    }

    fn find_candidates(
        &self,
        lookouts: &BTreeMap<Lookout, Option<FileLimit>>,
    ) -> Result<Vec<(RelPath, Candidate)>> {
        let mut words = Vec::new();
        let mut marks = Vec::new();
        for lookout in lookouts.keys() {
            match lookout {
                Lookout::Word(word) => words.push(word.clone()),
                Lookout::Mark(mark) => marks.push(mark),
                Lookout::Bystander(_) => {}
            }
        }
        let words = WantedWords::of(words);
        let mark_finder = AhoCorasick::new(&marks).ok();
        let examine = |path: &RelPath, text: &str| {
            let mut has: BTreeSet<_> = words
                .present_in(text)
                .into_iter()
                .map(Lookout::Word)
                .collect();
            let present: BTreeSet<_> = match &mark_finder {
                _ if marks.is_empty() => BTreeSet::new(),
                Some(finder) => finder
                    .find_overlapping_iter(text)
                    .map(|found| found.pattern().as_usize())
                    .collect(),
                None => (0..marks.len()).collect(),
            };
            for index in present {
                has.insert(Lookout::Mark(marks[index].clone()));
            }
            if has.is_empty() {
                return None;
            }
            // Rust keeps tests in a module of the file that they test.
            let may_hold_tests =
                Role::of(path, [None; 2]) == Role::Test || text.contains("mod test");
            Some(Candidate {
                has,
                may_hold_tests,
            })
        };
        self.project.pass(|_| true, examine)
    }

    fn choose_within_limits(
        &mut self,
        candidates: &[(RelPath, Candidate)],
        lookouts: &BTreeMap<Lookout, Option<FileLimit>>,
    ) -> BTreeSet<RelPath> {
        let mut having = BTreeMap::<_, Vec<_>>::new();
        for file in candidates {
            for lookout in &file.1.has {
                having.entry(lookout).or_default().push(file);
            }
        }
        let mut chosen = BTreeSet::new();
        let mut having = Vec::from_iter(having);
        having.sort_by_key(|(_, files)| files.len());
        for (lookout, mut files) in having {
            let further = files.iter().filter(|(path, _)| !chosen.contains(path));
            let together = chosen.len() + further.count();
            if let Some(Some(limit)) = lookouts.get(lookout)
                && together > limit.max_files_together
            {
                let all = files.len();
                files.sort_by_cached_key(|(path, _)| {
                    Reverse(limit.near.iter().map(|near| nearness(path, near)).max())
                });
                let mut without_tests = 0;
                files.retain(|(_, candidate)| {
                    without_tests += usize::from(!candidate.may_hold_tests);
                    candidate.may_hold_tests || without_tests <= limit.max_without_tests
                });
                if files.len() > limit.max_files {
                    files.truncate(limit.max_files_if_cut.max(limit.near.len()));
                }
                if files.len() < all {
                    let taken = files.iter().map(|(path, _)| path.clone());
                    self.cut_short.insert(
                        lookout.clone(),
                        taken.chain(limit.near.iter().cloned()).collect(),
                    );
                }
            }
            chosen.extend(files.into_iter().map(|(path, _)| path.clone()));
        }
        chosen
    }

    /// Parses those of the files that have no parse yet with all their wanted words.
    fn parse_all(&mut self, paths: BTreeSet<RelPath>) -> Result<()> {
        let wanted = WantedWords::of(self.lookouts.iter().filter_map(|lookout| match lookout {
            Lookout::Word(word) | Lookout::Bystander(word) => Some(word.clone()),
            Lookout::Mark(_) => None,
        }));
        let project = self.project;
        let mut texts = Vec::new();
        for path in paths {
            let Some(text) = project.text(&path) else {
                continue;
            };
            let mut words = wanted.present_in(&text);
            words.retain(|word| {
                let taken = self.cut_short.get(&Lookout::Word(word.clone()));
                taken.is_none_or(|taken| taken.contains(&path))
            });
            match project.parsed_for(&path, &words) {
                Some(file) => {
                    self.files.insert(path, file);
                }
                None => texts.push((path, text, words)),
            }
        }
        let jobs = Vec::from_iter(
            texts
                .iter()
                .map(|(path, text, words)| (path, &**text, words)),
        );
        let control = &project.workspace.control;
        let parses = parallel::map(&jobs, |(path, text, words)| {
            control.check().ok()?;
            Parse::of(path, text, &WantedWords::of(words.iter().cloned()))
        });
        control.check()?;
        for ((path, text, _), parse) in texts.into_iter().zip(parses) {
            match parse {
                Some(parse) => {
                    self.files.insert(path.clone(), project.add(path, parse));
                }
                None => {
                    self.unparsed.insert(path, words_by_line(&text, &wanted));
                }
            }
        }
        self.outline_files(&wanted);
        self.index_words();
        Ok(())
    }

    fn outline_files(&mut self, wanted: &WantedWords) {
        let mut paths: Vec<_> = self.unparsed.keys().collect();
        for (path, file) in &self.files {
            let is_definer = self.outlining == Outlining::Definers
                && may_define(file.naming, &file.names, wanted);
            if is_definer || !file.naming.resolves {
                paths.push(path);
            }
        }
        paths.retain(|path| !self.outlines.contains_key(*path));
        let outlines = self.project.outline_all(&paths);
        for (path, outline) in paths.into_iter().zip(outlines) {
            if let Some(outline) = outline {
                self.outlines.insert(path.clone(), outline);
            }
        }
    }

    fn index_words(&mut self) {
        self.by_word.clear();
        for file in self.files.values() {
            let mut in_file = FxHashMap::<&str, Vec<usize>>::default();
            for (index, occurrence) in file.names.occurrences.iter().enumerate() {
                in_file.entry(&occurrence.name).or_default().push(index);
            }
            for (word, indices) in in_file {
                self.by_word
                    .entry(word.to_owned())
                    .or_default()
                    .push((Rc::clone(file), indices));
            }
        }
    }
}

/// How near two files are. One with the other's name in its own, as a test has, goes before one in a nearer folder.
fn nearness(path: &RelPath, near: &RelPath) -> (bool, bool, usize) {
    let name = near.folder_and_name().1;
    let stem = name.split(|byte| *byte == b'.').next().unwrap_or(name);
    let is_named_after = memchr::memmem::find(path.folder_and_name().1, stem).is_some();
    let pairs = path.as_bytes().iter().zip(near.as_bytes());
    let shared_start = pairs.take_while(|(own, near)| own == near).count();
    (path == near, is_named_after, shared_start)
}

/// Where every binding is known, they tell which files need no outline.
fn may_define(naming: &Naming, names: &Names, wanted: &WantedWords) -> bool {
    let mut bindings = names.binding_ids().map(|id| &names[id]);
    naming.defines_by_assignment
        || bindings.any(|binding| !binding.is_alias() && wanted.has(&binding.name))
}

fn words_by_line(text: &str, wanted: &WantedWords) -> Vec<(String, usize)> {
    let mut found = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        found.extend(
            wanted
                .find_in(line)
                .map(|range| (line[range].to_owned(), number)),
        );
    }
    found
}
