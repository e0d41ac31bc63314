//! A definition that a caller wants traced, and the search for the uses of many such at once.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::findings::{Finding, Findings};
use super::follow::{Quest, follow};
use super::lines::LineReader;
use super::resolve::Symbol;
use super::search::{FileLimit, Lookout, Lookouts, Search};
use super::target::{Namesakes, is_named_after_another};
use super::verdict::{Certainty, Relation};
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::outline::Outline;
use crate::outline::names::UseKind;
use crate::read::definitions::{Located, last_word};
use crate::source::role::Role;

/// Of the files that have a name, so many are parsed by default.
const USUAL_MAX_FILES: usize = 200;
/// The tests of so many of a definition's callers are looked for.
pub(super) const MAX_CALLERS: usize = 8;

/// A definition to trace.
#[derive(Clone)]
pub(crate) struct Subject {
    pub path: RelPath,
    /// As `Outline::qualified_name` gives it.
    pub symbol: String,
    /// The line of its name, to pick one of several overloads.
    pub line: Option<usize>,
    /// If the definition is gone: the text that its file had while it was there.
    pub removed_from: Option<String>,
    /// The name of the definition that took its place.
    pub renamed_to: Option<String>,
    pub kind: SubjectKind,
    pub wants_tests: bool,
    /// Without it, the trace has only tests, and few other files are parsed.
    pub wants_uses: bool,
    /// Of more files that have its name, only those nearest to `path` are parsed.
    pub max_files: usize,
    /// A lower limit for that case, since the trace is then a part anyway.
    pub max_files_if_cut: usize,
    /// No file is left out while those of all subjects are no more than this.
    pub max_files_together: usize,
}

#[derive(Clone, PartialEq)]
pub(crate) enum SubjectKind {
    Definition,
    /// A method that runs when an instance is called. Those calls are among its uses.
    CallOperator,
    /// An interface of Go, as it was. Its uses are the types that implemented it, and lack a member that it has gained.
    Interface {
        new_member: String,
    },
    /// A name that the file still has, but does not pass on by that name. Its uses are those that take it from there.
    ReExport,
    /// A name that the file no longer imports, and perhaps passed on.
    Import,
    /// The file itself, which is gone. Its uses are the imports of it, and those in it that do not hold where it was moved to.
    File {
        moved_to: Option<RelPath>,
    },
}

#[derive(Default)]
pub(crate) struct Trace {
    /// In the order of their paths and lines. For a removed definition, those that now lead to nothing else.
    pub uses: Vec<Usage>,
    /// The resolved uses in tests, of the definition or of a function that uses it.
    pub tests: Vec<Usage>,
    /// Whether some files that have the name were left out for `max_files`.
    pub is_partial: bool,
}

#[derive(Clone)]
pub(crate) struct Usage {
    pub path: RelPath,
    pub line: usize,
    pub kind: UseKind,
    pub certainty: Certainty,
    /// Set where the line declares an implementation or a base.
    pub relation: Option<Relation>,
    /// For an implementation or a base of a removed member: that it cannot do without that one.
    pub needs_it: bool,
    /// Whether its holder is of a type such as `Partial<Pool>`.
    pub is_of_partial_type: bool,
    /// For a use of a call operator that does not spell its name.
    pub called_instance: Option<CalledInstance>,
    /// The qualified name of the definition around it. It takes an outline, so it is set only if the subject wants tests.
    pub symbol: Option<String>,
    pub in_test: bool,
    /// The line, and for a call the further lines that its parentheses reach.
    pub text: String,
}

/// How a line names an instance that it calls.
#[derive(Clone)]
pub(crate) enum CalledInstance {
    /// `send` of `send(body)`.
    Variable(String),
    /// `Sender` of `Sender()(body)`. The line may also only construct one.
    NewOfClass(String),
}

impl Subject {
    pub fn new(path: RelPath, symbol: String) -> Self {
        Self {
            path,
            symbol,
            line: None,
            removed_from: None,
            renamed_to: None,
            kind: SubjectKind::Definition,
            wants_tests: false,
            wants_uses: true,
            max_files: USUAL_MAX_FILES,
            max_files_if_cut: usize::MAX,
            max_files_together: 0,
        }
    }

    pub(super) fn lookout(&self) -> Lookout {
        Lookout::Word(last_word(&self.symbol).to_owned())
    }

    pub(super) fn limit(&self) -> FileLimit {
        FileLimit {
            near: vec![self.path.clone()],
            max_files: self.max_files,
            max_files_if_cut: self.max_files_if_cut.min(self.max_files),
            max_files_together: self.max_files_together,
            max_without_tests: if self.wants_uses {
                self.max_files
            } else {
                MAX_CALLERS
            },
        }
    }
}

/// What was found of one subject, before any line is read.
pub(super) struct Traced {
    pub findings: Vec<Finding>,
    pub is_partial: bool,
    /// The words by which the subject is known.
    pub words: BTreeSet<String>,
    /// The bindings that declare it.
    pub symbols: Vec<Symbol>,
}

/// Traces subjects that the project's files define.
pub(super) fn trace_in(
    search: &mut Search,
    subjects: &[&Subject],
    limit_of: impl Fn(&Subject) -> FileLimit,
) -> Result<Vec<Option<Traced>>> {
    let mut lookouts = Lookouts::default();
    for subject in subjects {
        lookouts.add(subject.lookout(), Some(limit_of(subject)));
    }
    search.widen(lookouts)?;
    let mut paths: Vec<_> = subjects.iter().map(|subject| &subject.path).collect();
    paths.sort();
    paths.dedup();
    let outlines: HashMap<_, _> = paths
        .iter()
        .copied()
        .zip(search.project.outline_all(&paths))
        .collect();

    let mut quests = Vec::new();
    let mut are_defined = Vec::new();
    let mut by_word = HashMap::new();
    for subject in subjects {
        if subject.kind == SubjectKind::ReExport {
            are_defined.push(false);
            continue;
        }
        let word = last_word(&subject.symbol);
        let namesakes = by_word
            .entry(word)
            .or_insert_with(|| Namesakes::new(search, word));
        let mut meant = match &outlines[&subject.path] {
            Some(outline) => definitions_of(outline, subject),
            None => Vec::new(),
        };
        if let Some(line) = subject.line
            && meant.is_empty()
        {
            meant.extend(namesakes.unlisted_at(&subject.path, line));
        }
        are_defined.push(!meant.is_empty());
        if !meant.is_empty() {
            quests.push(Quest::new(namesakes.target(meant), Some(limit_of(subject))));
        }
    }
    drop(by_word);
    let resolver = follow(search, &mut quests)?;
    let mut quests = quests.iter();
    let mut all = Vec::new();
    for is_defined in are_defined {
        let quest = if is_defined { quests.next() } else { None };
        let Some(quest) = quest else {
            all.push(None);
            continue;
        };
        let mut findings = Findings::of(search, &resolver, quest)?;
        // The constructor of a subclass overrides its base's, but need not have the same parameters.
        if quest.judge(&resolver).is_constructor() {
            findings.listed.retain(|finding| finding.relation.is_none());
        }
        all.push(Some(Traced {
            findings: findings.listed,
            is_partial: quest
                .lookouts()
                .any(|lookout| search.cut_short.contains_key(&lookout)),
            words: quest.words.clone(),
            symbols: quest.judge(&resolver).symbols,
        }));
    }
    Ok(all)
}

fn definitions_of(outline: &Arc<Outline>, subject: &Subject) -> Vec<Located> {
    let word = last_word(&subject.symbol);
    let mut found = Vec::new();
    for definition in outline
        .definitions()
        .iter()
        .filter(|each| each.name.contains(word))
    {
        if !is_named_after_another(definition)
            && subject.line.is_none_or(|line| line == definition.line)
            && outline.qualified_name(definition) == subject.symbol
        {
            found.push(Located {
                path: subject.path.clone(),
                role: Role::Source,
                outline: outline.clone(),
                definition: definition.clone(),
            });
        }
    }
    found
}

impl Usage {
    /// Without its `symbol`.
    pub(super) fn of(lines: &LineReader, finding: &Finding) -> Self {
        Self {
            path: finding.path.clone(),
            line: finding.line,
            kind: finding.kind,
            certainty: finding.certainty,
            relation: finding.relation,
            needs_it: false,
            is_of_partial_type: finding.is_of_partial_type,
            called_instance: None,
            symbol: None,
            in_test: is_in_test(finding),
            text: lines.call(&finding.path, finding.line),
        }
    }

    pub(super) fn name_caller(&mut self, lines: &LineReader) {
        self.symbol = lines.enclosing(&self.path, self.line);
    }
}

pub(super) fn is_in_test(finding: &Finding) -> bool {
    finding.is_in_test_module || Role::of(&finding.path, [None; 2]) == Role::Test
}
