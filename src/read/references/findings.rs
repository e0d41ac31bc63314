//! The verdicts on every occurrence of a definition's names, gathered by line.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use super::follow::Quest;
use super::judge::Judge;
use super::lambdas::FunctionalInterface;
use super::project::ParsedFile;
use super::resolve::{FileScope, Resolver};
use super::search::Search;
use super::target::is_named_after_another;
use super::verdict::{Certainty, Destination, Relation, Verdict};
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::outline::names::{Conformance, Occurrence, ScopeKind, Spelling, UseKind};
use crate::read::definitions::last_word;

/// A line that has the target, or may have.
#[derive(Clone)]
pub(super) struct Finding {
    pub path: RelPath,
    pub line: usize,
    pub kind: UseKind,
    pub certainty: Certainty,
    /// The member of an interface or a base class that it goes through.
    pub via: Option<String>,
    pub relation: Option<Relation>,
    /// How many occurrences on the line it stands for.
    pub count: usize,
    pub is_in_test_module: bool,
    /// Whether its holder is of a type such as `Partial<Pool>`.
    pub is_of_partial_type: bool,
}

#[derive(Default)]
pub(super) struct Findings {
    /// In the order of their paths and lines.
    pub listed: Vec<Finding>,
    /// How many occurrences were proven to mean each other thing.
    pub elsewhere: BTreeMap<Destination, usize>,
    /// The lines of those among them that could have meant the target, by their spelling and their kind of name,
    /// and of the strings that have its name.
    pub set_aside: BTreeSet<(RelPath, usize)>,
    pub in_comments: usize,
    pub in_strings: usize,
    /// The files in which a syntax error made a verdict weaker, or may have.
    pub damaged: BTreeSet<RelPath>,
}

impl Finding {
    pub fn possible(path: &RelPath, line: usize) -> Self {
        Self {
            path: path.clone(),
            line,
            kind: UseKind::Other,
            certainty: Certainty::Possible,
            via: None,
            relation: None,
            count: 1,
            is_in_test_module: false,
            is_of_partial_type: false,
        }
    }

    /// A possible use.
    pub fn at(file: &ParsedFile, occurrence: &Occurrence) -> Self {
        let mut around = file
            .names
            .outwards_from(occurrence.scope)
            .map(|id| &file.names[id]);
        Self {
            kind: occurrence.kind,
            is_in_test_module: around.any(|scope| {
                scope.kind == ScopeKind::Module && matches!(&*scope.name, "test" | "tests")
            }),
            ..Self::possible(&file.path, occurrence.line)
        }
    }

    /// Whether it uses the target, as opposed to declaring it or something related to it.
    pub fn is_use(&self) -> bool {
        self.relation.is_none() && self.kind != UseKind::Declaration
    }
}

impl Findings {
    pub fn of(search: &Search, resolver: &Resolver, quest: &Quest) -> Result<Self> {
        let judge = quest.judge(resolver);
        let own_word = &quest.target.word;
        let mut findings = Self::default();
        for word in &quest.words {
            for (file, indices) in search.occurrences_of(word) {
                search.project.workspace.control.check()?;
                let mut defined = HashMap::new();
                if word == own_word {
                    defined = declarations_by_outline(search, &judge, file);
                }
                for index in indices {
                    let occurrence = &file.names.occurrences[*index];
                    // The first occurrence on a definition's line is its name.
                    let mut verdict = match defined.remove(&occurrence.line) {
                        Some(verdict) => verdict,
                        None => findings.weigh(file, occurrence, judge.verdict(file, *index)),
                    };
                    if occurrence.follows_override
                        && is_unexplained(&judge, file, occurrence, &verdict)
                    {
                        findings.damaged.insert(file.path.clone());
                        verdict = Verdict::Related(Relation::Implementation, Certainty::Possible);
                    }
                    log::debug!("{}:{} {word}: {verdict:?}", file.path, occurrence.line);
                    if matches!(verdict, Verdict::Elsewhere(_))
                        && judge.could_mean(file, occurrence)
                    {
                        findings
                            .set_aside
                            .insert((file.path.clone(), occurrence.line));
                    }
                    let finding = Finding {
                        is_of_partial_type: resolver.is_of_partial_type(file, *index),
                        ..Finding::at(file, occurrence)
                    };
                    findings.add(finding, verdict);
                }
            }
        }
        for file in search.files.values() {
            findings.in_comments += file
                .names
                .in_comments
                .iter()
                .filter(|word| *word == own_word)
                .count();
            for (word, line) in &file.names.in_strings {
                if word == own_word {
                    findings.in_strings += 1;
                    findings.set_aside.insert((file.path.clone(), *line));
                }
            }
        }
        findings.add_unparsed(search, quest);
        findings.add_spellings_in_text(search, &judge);
        findings.add_implicit_calls(search, &judge);
        findings.add_structural_implementations(search, &judge);
        findings.add_lambdas(search, &judge);
        findings.merge_lines();
        Ok(findings)
    }

    /// Near a syntax error, nothing is proven.
    fn weigh(&mut self, file: &ParsedFile, occurrence: &Occurrence, verdict: Verdict) -> Verdict {
        // One that is only possible already may be so because the error hid its definition.
        let is_unaffected = verdict.weakened() == verdict && verdict != Verdict::POSSIBLE;
        if !occurrence.is_near_error || is_unaffected {
            return verdict;
        }
        self.damaged.insert(file.path.clone());
        verdict.weakened()
    }

    fn add(&mut self, mut finding: Finding, verdict: Verdict) {
        match verdict {
            Verdict::Related(relation, certainty) => {
                finding.relation = Some(relation);
                finding.certainty = certainty;
            }
            Verdict::Use { certainty, via } => {
                finding.certainty = certainty;
                finding.via = via;
            }
            Verdict::Declaration => {
                finding.kind = UseKind::Declaration;
                finding.certainty = Certainty::Resolved;
            }
            Verdict::Elsewhere(destination) => {
                *self.elsewhere.entry(destination).or_default() += 1;
                return;
            }
            Verdict::Itself | Verdict::Unrelated => return,
        }
        self.listed.push(finding);
    }

    fn add_unparsed(&mut self, search: &Search, quest: &Quest) {
        for (path, words) in &search.unparsed {
            let own = quest.target.shown().filter(|own| own.path == *path);
            let mut own_line = own.map(|own| own.definition.line);
            // A Vue component may import a default export under any name.
            let imports_it = |line: &str| {
                quest.other_names.may_be_imported_by(line)
                    && (line.contains("import") || line.contains("require"))
            };
            if !quest.other_names.module_marks.is_empty() {
                self.add_lines(search, path, imports_it);
            }
            for (word, line) in words {
                let is_name = *word == quest.target.word
                    || quest
                        .other_names
                        .spellings
                        .contains(&Spelling::WordInOtherLanguage(word.clone()))
                    || (quest.words.contains(word) && quest.other_names.imported_as.contains(word));
                if is_name && own_line.take_if(|own| own == line).is_none() {
                    self.listed.push(Finding::possible(path, *line));
                }
            }
        }
    }

    /// Lists the lines of a file that pass a test as possible uses, which stand for no occurrence of the name.
    fn add_lines(&mut self, search: &Search, path: &RelPath, is_use: impl Fn(&str) -> bool) {
        let text = search.project.text(path).unwrap_or_default();
        for (number, line) in (1..).zip(text.lines()) {
            if is_use(line) {
                self.listed.push(Finding {
                    count: 0,
                    ..Finding::possible(path, number)
                });
            }
        }
    }

    /// The spellings that are no word of code, and so are looked for in the text of each line.
    fn add_spellings_in_text(&mut self, search: &Search, judge: &Judge) {
        let name = &judge.target.word;
        let quoted = [
            format!("\"{name}\""),
            format!("'{name}'"),
            format!("\"-{name}\""),
            format!("'-{name}'"),
        ];
        for spelling in &judge.other_names.spellings {
            let spells_it = |line: &str| match spelling {
                Spelling::Quoted => quoted.iter().any(|string| line.contains(string)),
                Spelling::JoinedBy(joint) => {
                    let words = line.split(|c: char| !c.is_alphanumeric() && c != '_');
                    let mut joined =
                        words.filter(|word| word.contains(joint) && !word.starts_with(joint));
                    joined.any(|word| word.split(joint).any(|part| part == name))
                }
                Spelling::Word(_) | Spelling::WordInOtherLanguage(_) => false,
            };
            for file in search.files.values() {
                if judge
                    .symbols
                    .iter()
                    .any(|own| own.file.naming.family == file.naming.family)
                {
                    self.add_lines(search, &file.path, spells_it);
                }
            }
        }
    }

    /// The places that run a constructor and spell nothing for it, such as Java's implicit `super()`.
    fn add_implicit_calls(&mut self, search: &Search, judge: &Judge) {
        if !judge.is_constructor() {
            return;
        }
        for file in search.files.values() {
            for call in &file.names.implicit_calls {
                let classes = judge.resolver.resolve(file, &call.class);
                if let Some(Verdict::Use { certainty, .. }) =
                    judge.construction("", Some(call.arguments), &classes)
                {
                    self.listed.push(Finding {
                        kind: UseKind::Call,
                        certainty,
                        count: 0,
                        ..Finding::possible(&file.path, call.line)
                    });
                }
            }
        }
    }

    /// The types that implement a Go interface, though they do not name it.
    fn add_structural_implementations(&mut self, search: &Search, judge: &Judge) {
        for interface in judge
            .own_scopes()
            .filter(|own| own.file.naming.conformance == Conformance::Structural)
        {
            for file in search
                .files
                .values()
                .filter(|file| file.naming.family == interface.file.naming.family)
            {
                let mut types = Vec::new();
                for place in file.names.scope_ids().map(|id| FileScope::new(file, id)) {
                    if matches!(place.kind(), ScopeKind::Type | ScopeKind::Extension)
                        && !place.name().is_empty()
                    {
                        types.extend(
                            judge
                                .resolver
                                .owners(&place)
                                .values
                                .iter()
                                .filter_map(|owner| owner.place().cloned()),
                        );
                    }
                }
                types.dedup();
                for place in types {
                    if let Some(certainty) = judge.resolver.satisfies(&place, &interface) {
                        self.listed.push(Finding {
                            kind: UseKind::Type,
                            certainty,
                            relation: Some(Relation::Implementation),
                            count: 0,
                            ..Finding::possible(&place.file.path, place.scope().line)
                        });
                    }
                }
            }
        }
    }

    fn add_lambdas(&mut self, search: &Search, judge: &Judge) {
        for interface in judge.symbols.iter().filter_map(FunctionalInterface::of) {
            let takers = interface.takers(search);
            for file in search.files.values() {
                for lambda in &file.names.lambdas {
                    if let Some(certainty) =
                        interface.implemented_by(judge.resolver, file, lambda, &takers)
                    {
                        self.listed.push(Finding {
                            certainty,
                            relation: Some(Relation::Implementation),
                            count: 0,
                            ..Finding::possible(&file.path, lambda.line)
                        });
                    }
                }
            }
        }
    }

    /// Keeps the strongest finding of each line, and where that has a relation, the strongest use too.
    fn merge_lines(&mut self) {
        self.listed.sort_by(|one, other| {
            let strength = |each: &Finding| {
                (
                    each.relation.is_none(),
                    !each.is_use(),
                    each.certainty,
                    each.kind != UseKind::Call,
                )
            };
            (&one.path, one.line, strength(one)).cmp(&(&other.path, other.line, strength(other)))
        });
        self.listed.dedup_by(|later, kept| {
            let is_same_line = later.line == kept.line && later.path == kept.path;
            let is_merged = is_same_line && (kept.is_use() || !later.is_use());
            if is_merged {
                kept.count += later.count;
            }
            is_merged
        });
    }
}

/// Whether a syntax error may have kept the name of an override from being tied to what it overrides.
fn is_unexplained(
    judge: &Judge,
    file: &ParsedFile,
    occurrence: &Occurrence,
    verdict: &Verdict,
) -> bool {
    let is_placed = matches!(
        verdict,
        Verdict::Itself | Verdict::Declaration | Verdict::Related(..)
    );
    file.names.has_errors
        && !is_placed
        && (occurrence.declares.is_none() || occurrence.is_near_error)
        && occurrence.name == judge.target.word
        && judge.may_be_overridden()
}

/// By line, the verdicts on the definitions of the word that a file's outline has and that no binding stands for.
fn declarations_by_outline(
    search: &Search,
    judge: &Judge,
    file: &Rc<ParsedFile>,
) -> HashMap<usize, Verdict> {
    let mut verdicts = HashMap::new();
    let target = judge.target;
    let declared_here = target
        .declarations
        .iter()
        .find(|each| each.path == file.path);
    let own_outline = declared_here.map(|each| &each.outline);
    let Some(outline) = search.outlines.get(&file.path).or(own_outline) else {
        return verdicts;
    };
    for definition in outline
        .definitions()
        .iter()
        .filter(|each| last_word(&each.name) == target.word)
    {
        let line = definition.line;
        let position = target
            .declarations
            .iter()
            .position(|each| each.path == file.path && each.definition.line == line);

        let verdict = match position {
            Some(0) => Verdict::Itself,
            Some(_) => Verdict::Declaration,
            // JavaScript's `pool.close = function () {}` may replace the target.
            None if is_named_after_another(definition) || file.naming.resolves => continue,
            None => Verdict::Elsewhere(Destination::Definition {
                path: file.path.clone(),
                line,
            }),
        };
        verdicts.insert(line, verdict);
    }
    for occurrence in &file.names.occurrences {
        let is_bound = occurrence.declares.is_some() || occurrence.kind == UseKind::Import;
        if is_bound && occurrence.name == target.word {
            verdicts.remove(&occurrence.line);
        }
    }
    verdicts
}
