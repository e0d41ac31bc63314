//! Finds the files that have some words, and parses them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use rustc_hash::FxHashMap;

use super::project::{Parse, ParsedFile, Project, is_notebook};
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::outline::names::{WantedWords, WordList};
use crate::outline::{Language, Outline};
use crate::read::notes::too_large;
use crate::source::role::Role;
use crate::source::{Content, Survey};

/// Code that has no grammar here and that listings do not count as code: templates, and build scripts.
const TEMPLATE_EXTENSIONS: WordList = WordList(
    "html htm erb haml slim ejs hbs jinja j2 twig liquid tmpl gohtml jsp cshtml razor xaml heex eex gradle pyx pxd",
);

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
    pub near: RelPath,
    pub max_files: usize,
}

pub(super) struct Search<'a> {
    pub project: &'a Project<'a>,
    lookouts: BTreeSet<Lookout>,
    pub files: BTreeMap<RelPath, Rc<ParsedFile>>,
    /// The outlines of those of them that may define a word.
    pub outlines: BTreeMap<RelPath, Arc<Outline>>,
    /// Code that could not be parsed, with each word in it and its line.
    pub unparsed: BTreeMap<RelPath, Vec<(String, usize)>>,
    /// Documents and data that have a word.
    pub mentions: BTreeSet<RelPath>,
    /// What was in more files than its [`FileLimit`] allows.
    pub cut_short: BTreeSet<Lookout>,
    /// Whether a [`FileLimit`] takes tests before other files.
    pub prefers_tests: bool,
    /// What the first pass over the files passed over.
    pub first_pass: Option<Survey<Candidate>>,
    by_word: FxHashMap<String, Vec<InFile>>,
}

/// A file that has a word, with the indices of the word's occurrences there.
type InFile = (Rc<ParsedFile>, Vec<usize>);

/// A file that has some of what is looked for.
pub(super) struct Candidate {
    has: BTreeSet<Lookout>,
    /// `None` unless it is code.
    text: Option<String>,
}

struct Examined {
    parse: Option<Parse>,
    outline: Option<Arc<Outline>>,
}

impl<'a> Search<'a> {
    pub fn new(project: &'a Project<'a>) -> Self {
        Self {
            project,
            lookouts: BTreeSet::new(),
            files: BTreeMap::new(),
            outlines: BTreeMap::new(),
            unparsed: BTreeMap::new(),
            mentions: BTreeSet::new(),
            cut_short: BTreeSet::new(),
            prefers_tests: false,
            first_pass: None,
            by_word: FxHashMap::default(),
        }
    }

    pub fn occurrences_of(&self, word: &str) -> &[InFile] {
        self.by_word.get(word).map_or(&[], Vec::as_slice)
    }

    /// Adds the files that have any of `lookouts`, in one pass. Returns whether any of them was new to the search.
    pub fn widen(&mut self, mut lookouts: BTreeMap<Lookout, Option<FileLimit>>) -> Result<bool> {
        lookouts.retain(|lookout, _| self.lookouts.insert(lookout.clone()));
        if lookouts.is_empty() {
            return Ok(false);
        }
        let mut survey = self.find_candidates(&lookouts)?;
        let mut candidates = std::mem::take(&mut survey.found);
        if self.first_pass.is_none() {
            let not_code = candidates
                .iter()
                .filter(|(_, candidate)| candidate.text.is_none());
            self.mentions = not_code.map(|(path, _)| path.clone()).collect();
            self.first_pass = Some(survey);
        }
        candidates.retain(|(_, candidate)| candidate.text.is_some());
        let chosen = self.choose_within_limits(&candidates, &lookouts);
        let texts: Vec<_> = candidates
            .into_iter()
            .filter(|(path, _)| chosen.contains(path))
            .filter_map(|(path, candidate)| Some((path, candidate.text?)))
            .collect();
        self.parse_all(texts)?;
        Ok(true)
    }

    fn find_candidates(
        &self,
        lookouts: &BTreeMap<Lookout, Option<FileLimit>>,
    ) -> Result<Survey<Candidate>> {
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
            let found: BTreeSet<_> = words.find_in(text).map(|range| &text[range]).collect();
            let mut has: BTreeSet<_> = found
                .into_iter()
                .map(|word| Lookout::Word(word.to_owned()))
                .collect();
            let present: BTreeSet<_> = match &mark_finder {
                _ if marks.is_empty() => BTreeSet::new(),
                Some(finder) => finder
                    .find_overlapping_iter(text)
                    .map(|found| found.pattern().as_usize())
                    .collect(),
                None => (0..marks.len()).collect(),
            };
            has.extend(
                present
                    .into_iter()
                    .map(|index| Lookout::Mark(marks[index].clone())),
            );
            (!has.is_empty()).then(|| Candidate {
                has,
                text: is_code(path, text).then(|| text.to_owned()),
            })
        };
        let root = self.project.workspace.root();
        let overlay = &self.project.overlay;
        // Only the first pass names the documents and data that have a word.
        let takes_mentions = self.first_pass.is_none() && lookouts.values().all(Option::is_none);
        let is_wanted = |path: &RelPath| {
            let may_be_code = is_code(path, "") || path.to_os().extension().is_none();
            !overlay.contains_key(path)
                && (may_be_code || (takes_mentions && root.check_allowed(path).is_ok()))
        };
        let mut survey = self
            .project
            .scope
            .survey(is_wanted, |path, content| match &content {
                Content::Text(text) => match text.as_str() {
                    Some(text) => Ok(examine(path, text)),
                    None if is_code(path, "") => Err(too_large()),
                    None => Ok(None),
                },
                _ => Ok(None),
            })?;
        for (path, text) in overlay
            .iter()
            .filter(|(path, _)| root.check_allowed(path).is_ok())
        {
            survey
                .found
                .extend(examine(path, text).map(|candidate| (path.clone(), candidate)));
        }
        Ok(survey)
    }

    fn choose_within_limits(
        &mut self,
        candidates: &[(RelPath, Candidate)],
        lookouts: &BTreeMap<Lookout, Option<FileLimit>>,
    ) -> BTreeSet<RelPath> {
        let mut having = BTreeMap::<_, Vec<_>>::new();
        for (path, candidate) in candidates {
            for lookout in &candidate.has {
                having.entry(lookout).or_default().push(path);
            }
        }
        let mut chosen = BTreeSet::new();
        for (lookout, mut paths) in having {
            if let Some(Some(limit)) = lookouts.get(lookout)
                && paths.len() > limit.max_files
            {
                let shared_start = |path: &RelPath| {
                    let pairs = path.as_bytes().iter().zip(limit.near.as_bytes());
                    pairs.take_while(|(own, near)| own == near).count()
                };
                let is_preferred = |path: &RelPath| {
                    *path == limit.near
                        || (self.prefers_tests && Role::of(path, [None; 2]) == Role::Test)
                };
                paths.sort_by_cached_key(|path| Reverse((is_preferred(path), shared_start(path))));
                paths.truncate(limit.max_files);
                self.cut_short.insert(lookout.clone());
            }
            chosen.extend(paths.into_iter().cloned());
        }
        chosen
    }

    fn parse_all(&mut self, texts: Vec<(RelPath, String)>) -> Result<()> {
        let wanted = WantedWords::of(self.lookouts.iter().filter_map(|lookout| match lookout {
            Lookout::Word(word) | Lookout::Bystander(word) => Some(word.clone()),
            Lookout::Mark(_) => None,
        }));
        let workspace = self.project.workspace;
        let examined = parallel::map(&texts, |(path, text)| {
            workspace.control.check().ok()?;
            let parse = Parse::of(path, text, &wanted);
            let mut outline = None;
            if parse
                .as_ref()
                .is_none_or(|parse| may_define(parse, &wanted))
            {
                outline = workspace.outlines().of_bytes(path, text.as_bytes());
            }
            Some(Examined { parse, outline })
        });
        workspace.control.check()?;
        for ((path, text), examined) in texts.into_iter().zip(examined.into_iter().flatten()) {
            self.project.keep_text(path.clone(), &text);
            self.outlines
                .extend(examined.outline.map(|outline| (path.clone(), outline)));
            match examined.parse {
                Some(parse) => {
                    self.files
                        .insert(path.clone(), self.project.add(path, parse));
                }
                None => {
                    self.unparsed.insert(path, words_by_line(&text, &wanted));
                }
            }
        }
        self.index_words();
        Ok(())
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

/// `text` is only needed for a script that has no extension, whose shebang tells.
fn is_code(path: &RelPath, text: &str) -> bool {
    let is_template = || {
        let extension = path
            .as_bytes()
            .rsplit(|byte| *byte == b'.')
            .next()
            .unwrap_or_default();
        TEMPLATE_EXTENSIONS.has(&String::from_utf8_lossy(extension))
    };
    Role::is_code(path)
        || is_notebook(path)
        || is_template()
        || Language::detect(path.as_bytes(), text.as_bytes()).is_some_and(Language::is_code)
}

/// Where every binding is known, they tell which files need no outline.
fn may_define(parse: &Parse, wanted: &WantedWords) -> bool {
    let names = &parse.names;
    let mut bindings = names.binding_ids().map(|id| &names[id]);
    !parse.naming.resolves
        || parse.naming.defines_by_assignment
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
