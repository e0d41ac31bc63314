//! The calls of an instance, which run a method that they do not name, such as Python's `__call__`.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::findings::Finding;
use super::lines::LineReader;
use super::project::{Parse, ParsedFile, Project};
use super::resolve::{FileScope, Leads, Resolver, Symbol, Value};
use super::subject::{CalledInstance, Subject, Usage};
use super::verdict::Certainty;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::outline::names::{Namespaces, ScopeKind, UseKind, WantedWords};
use crate::read::definitions::last_word;
use crate::source::Workspace;

/// From the class to its subclasses and the variables that hold an instance, and from those to further ones.
const MAX_ROUNDS: usize = 3;

/// The calls that run `subject`, in the files that name its class or something that holds an instance of it.
pub(super) fn calls_of_instances(
    workspace: &Workspace,
    revision: Option<&str>,
    subject: &Subject,
) -> Result<Vec<Usage>> {
    let method = last_word(&subject.symbol);
    let class = subject.symbol.strip_suffix(method).unwrap_or_default();
    let mut words = BTreeSet::from([last_word(class.trim_end_matches('.')).to_owned()]);
    let project = Project::new(workspace, revision)?;
    let mut files: BTreeMap<RelPath, Rc<ParsedFile>> = BTreeMap::new();
    for _ in 0..MAX_ROUNDS {
        let wanted = WantedWords::of(words.iter().cloned());
        let has_word =
            |_: &RelPath, text: &str| (!wanted.present_in(text).is_empty()).then_some(());
        for (path, ()) in project.pass(|_| true, has_word)? {
            if files.len() < subject.max_files
                && !files.contains_key(&path)
                && let Some(text) = project.text(&path)
                && let Some(parse) = Parse::of(&path, &text, &WantedWords::All)
            {
                files.insert(path.clone(), project.add(path, parse));
            }
        }
        let operator = CallOperator {
            resolver: Resolver::new(&project),
            subject,
        };
        let count = words.len();
        for file in files.values() {
            words.extend(operator.holders_in(file));
        }
        if words.len() == count {
            break;
        }
    }
    let operator = CallOperator {
        resolver: Resolver::new(&project),
        subject,
    };
    let lines = LineReader::new(&project);
    Ok(files
        .values()
        .flat_map(|file| operator.calls_in(file, &lines))
        .collect())
}

struct CallOperator<'a> {
    resolver: Resolver<'a>,
    subject: &'a Subject,
}

impl CallOperator<'_> {
    fn is_run_by_instance_of(&self, class: &FileScope) -> bool {
        let method = last_word(&self.subject.symbol);
        let is_subject = |found: &Symbol| {
            found.file.path == self.subject.path && Some(found.binding().line) == self.subject.line
        };
        class.kind().has_members()
            && self
                .resolver
                .member_of_type(class, method, Namespaces::ALL)
                .symbols()
                .any(is_subject)
    }

    /// The names by which other files can get at the class or an instance.
    fn holders_in(&self, file: &Rc<ParsedFile>) -> Vec<String> {
        let mut names = Vec::new();
        for symbol in file.names.binding_ids().map(|id| Symbol::new(file, id)) {
            if symbol.is_member() || symbol.place().kind() == ScopeKind::Module {
                let held = self
                    .resolver
                    .contents(&Value::Symbol(symbol.clone()).into());
                if held
                    .values
                    .iter()
                    .filter_map(Value::place)
                    .any(|class| self.is_run_by_instance_of(class))
                {
                    names.push(symbol.binding().name.clone());
                }
            }
        }
        names
    }

    fn calls_in(&self, file: &Rc<ParsedFile>, lines: &LineReader) -> Vec<Usage> {
        let mut usages = Vec::new();
        for (index, occurrence) in file.names.occurrences.iter().enumerate() {
            if occurrence.kind != UseKind::Call {
                continue;
            }
            let mut callees = Leads::default();
            for leads in self.resolver.occurrence(file, index) {
                callees.merge(self.resolver.contents(&leads));
            }
            let runs_it = |callee: &&Value| {
                callee
                    .place()
                    .is_some_and(|class| self.is_run_by_instance_of(class))
            };
            let Some(callee) = callees.values.iter().find(runs_it) else {
                continue;
            };
            let finding = Finding {
                certainty: Certainty::proven_if(callees.values.len() == 1),
                ..Finding::at(file, occurrence)
            };
            let name = occurrence.name.clone();
            let mut usage = Usage::of(lines, &finding);
            usage.called_instance = Some(match callee {
                Value::Instance(_) => CalledInstance::Variable(name),
                _ => CalledInstance::NewOfClass(name),
            });
            usages.push(usage);
        }
        usages
    }
}
