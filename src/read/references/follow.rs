//! Widens a search to the files that use a definition without spelling its name: under an alias, as a default export, by
//! calling its class, by having an interface's methods, as a lambda, or through a class of the same shape.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::judge::Judge;
use super::lambdas::FunctionalInterface;
use super::other_names::OtherNames;
use super::project::ParsedFile;
use super::resolve::{FileScope, Resolver, Symbol, Value};
use super::search::{FileLimit, Lookout, Lookouts, Search};
use super::stand_ins::StandIns;
use super::target::Target;
use crate::base::error::Result;
use crate::outline::names::{
    Conformance, DEFAULT_EXPORT, Expr, Meaning, Reach, ScopeId, ScopeKind, Spelling, WHOLE_EXPORT,
};

/// An alias of an alias is followed this far.
const MAX_ROUNDS: usize = 5;

/// A target, and what has been learnt of the other names that it goes by.
pub(super) struct Quest {
    pub target: Target,
    pub limit: Option<FileLimit>,
    /// The words whose occurrences are judged: the target's own, its aliases, and for a constructor its classes'.
    pub words: BTreeSet<String>,
    pub other_names: OtherNames,
    /// Text that leads to it, in files that may have none of the words.
    marks: BTreeSet<String>,
    bystanders: BTreeSet<String>,
}

/// What one round adds to a [`Quest`].
#[derive(Default)]
struct Clues {
    words: Vec<String>,
    other_names: OtherNames,
    marks: Vec<String>,
    bystanders: Vec<String>,
}

impl Quest {
    pub fn new(target: Target, limit: Option<FileLimit>) -> Self {
        Self {
            words: BTreeSet::from([target.word.clone()]),
            target,
            limit,
            other_names: OtherNames::default(),
            marks: BTreeSet::new(),
            bystanders: BTreeSet::new(),
        }
    }

    pub fn judge<'a, 'p>(&'a self, resolver: &'a Resolver<'p>) -> Judge<'a, 'p> {
        Judge::new(resolver, &self.target, &self.other_names)
    }

    pub fn lookouts(&self) -> impl Iterator<Item = Lookout> {
        let words = self
            .words
            .difference(&self.bystanders)
            .cloned()
            .map(Lookout::Word);
        let bystanders = self.bystanders.iter().cloned().map(Lookout::Bystander);
        words
            .chain(bystanders)
            .chain(self.marks.iter().cloned().map(Lookout::Mark))
    }

    /// Returns whether any of them was new.
    fn learn(&mut self, clues: Clues) -> bool {
        let known = self.words.len() + self.other_names.len() + self.marks.len();
        self.words.extend(clues.words);
        self.words.extend(clues.bystanders.iter().cloned());
        self.bystanders.extend(clues.bystanders);
        self.other_names.merge(clues.other_names);
        self.marks.extend(clues.marks);
        self.words.len() + self.other_names.len() + self.marks.len() > known
    }
}

/// Follows all `quests` at once, with one pass over the files for each round. Returns the resolver for the files as they
/// are then parsed.
pub(super) fn follow<'a>(search: &mut Search<'a>, quests: &mut [Quest]) -> Result<Resolver<'a>> {
    let mut resolver = Resolver::new(search.project);
    for _ in 0..MAX_ROUNDS {
        let mut lookouts = Lookouts::default();
        let mut has_learnt = false;
        let renamings = renamings(search);
        for quest in quests.iter_mut() {
            search.project.workspace.control.check()?;
            let mut clues = Clues::default();
            let judge = quest.judge(&resolver);
            find_aliases(&judge, quest, &renamings, &mut clues);
            find_classes(&judge, quest, search, &mut clues);
            find_implementers(&judge, search, &mut clues);
            find_spellings(&judge, &mut clues);
            find_lambdas(&judge, search, &mut clues);
            // Such uses are only ever possible, and take more files than a search with limits can spare.
            if quest.limit.is_none() {
                find_stand_ins(&judge, search, &mut clues);
            }
            has_learnt |= quest.learn(clues);
            for lookout in quest.lookouts() {
                lookouts.add(lookout, quest.limit.clone());
            }
        }
        if search.widen(lookouts)? {
            resolver = Resolver::new(search.project);
        } else if !has_learnt {
            break;
        }
    }
    Ok(resolver)
}

/// The imports and exports that give something another name than its own.
fn renamings(search: &Search) -> Vec<Symbol> {
    let mut found = Vec::new();
    for file in search.files.values() {
        for id in file.names.binding_ids() {
            let binding = &file.names[id];
            if let Meaning::Alias(imported) = &binding.meaning
                && imported
                    .last_word()
                    .is_none_or(|word| word.text != binding.name || word.text == DEFAULT_EXPORT)
                && !matches!(imported, Expr::Module(_))
            {
                found.push(Symbol::new(file, id));
            }
        }
    }
    found
}

fn find_aliases(judge: &Judge, quest: &Quest, renamings: &[Symbol], clues: &mut Clues) {
    for own in &judge.symbols {
        let top_level = FileScope::new(&own.file, ScopeId::FILE);
        let is_wrapped = top_level
            .symbols(DEFAULT_EXPORT)
            .any(|export| judge.is_wrapped_by(&export));
        if is_wrapped || own.binding().name == DEFAULT_EXPORT {
            note_default_export(judge, &own.file, clues);
        }
    }
    let classes: Vec<_> = judge
        .symbols
        .iter()
        .filter(|own| own.is_constructor())
        .map(Symbol::place)
        .collect();
    for alias in renamings {
        let binding = alias.binding();
        let Meaning::Alias(imported) = &binding.meaning else {
            continue;
        };
        // Following an import opens a file, so only those that look right are followed.
        let last = imported.last_word().map(|word| word.text.as_str());
        let looks_right = match (last, imported.start()) {
            (None | Some(DEFAULT_EXPORT), Expr::Module(specifier) | Expr::Required(specifier)) => {
                let quoted = format!("'{specifier}'");
                quest
                    .other_names
                    .module_marks
                    .iter()
                    .any(|mark| quoted.contains(mark))
            }
            (None, Expr::ScopeAt(_)) => true,
            _ => last.is_some_and(|last| quest.words.contains(last)),
        };
        if !looks_right {
            continue;
        }
        let leads = judge.resolver.resolve(&alias.file, imported);
        let held = judge.resolver.contents(&leads);
        let is_class = |value: &Value| matches!(value, Value::Holder(place) if classes.contains(place) || judge.is_own_scope(place));
        if judge.alias(imported, &leads).is_none() && !held.values.iter().any(is_class) {
            continue;
        }
        if matches!(binding.name.as_str(), DEFAULT_EXPORT | WHOLE_EXPORT) {
            note_default_export(judge, &alias.file, clues);
        } else {
            clues.words.push(binding.name.clone());
            clues.other_names.imported_as.insert(binding.name.clone());
            if binding.reach == Reach::Export {
                clues.other_names.exported_as.insert(binding.name.clone());
            }
        }
    }
}

/// Whoever imports a default export names only its file.
fn note_default_export(judge: &Judge, file: &Rc<ParsedFile>, clues: &mut Clues) {
    let marks = (file.naming.import_marks)(&judge.resolver.project.importer(file));
    clues.marks.extend(marks.iter().cloned());
    clues.other_names.module_marks.extend(marks);
    // `ns.default()` may stand in a file that knows the module only as `ns`.
    clues.marks.push(format!(".{DEFAULT_EXPORT}"));
    clues
        .bystanders
        .extend(file.naming.import_words.words().map(str::to_owned));
    let stem = file.path.to_os().with_extension("");
    let named = stem
        .iter()
        .rev()
        .filter_map(|part| part.to_str())
        .find(|part| *part != "index");
    clues
        .other_names
        .imported_as
        .extend(named.map(str::to_owned));
}

fn find_spellings(judge: &Judge, clues: &mut Clues) {
    for own in &judge.symbols {
        let importer = judge.resolver.project.importer(&own.file);
        for spelling in (own.file.naming.other_spellings)(&importer, own.binding()) {
            let name = &own.binding().name;
            match &spelling {
                Spelling::Word(word) | Spelling::WordInOtherLanguage(word) => {
                    clues.words.push(word.clone())
                }
                Spelling::Quoted => {}
                Spelling::JoinedBy(joint) => clues
                    .marks
                    .extend([format!("{name}{joint}"), format!("{joint}{name}")]),
            }
            clues.other_names.spellings.insert(spelling);
        }
    }
}

fn find_lambdas(judge: &Judge, search: &Search, clues: &mut Clues) {
    for interface in judge.symbols.iter().filter_map(FunctionalInterface::of) {
        clues.words.push(interface.place.name().to_owned());
        clues.words.extend(interface.takers(search));
    }
}

fn find_stand_ins(judge: &Judge, search: &Search, clues: &mut Clues) {
    let Some(own) = judge.symbols.first() else {
        return;
    };
    let found = StandIns::of(judge.resolver, search, own);
    clues
        .words
        .extend(found.classes.iter().map(|class| class.name().to_owned()));
    for carrier in &found.carriers {
        let binding = carrier.binding();
        if binding.is_variable() {
            clues.bystanders.push(binding.name.clone());
        } else {
            clues.words.push(binding.name.clone());
        }
    }
    for member in found.stood_for {
        let place = (member.file.path.clone(), member.binding().line);
        clues.other_names.stood_for.insert(place);
    }
}

/// A constructor is run by calls of its class, and of the subclasses that have none of their own.
fn find_classes(judge: &Judge, quest: &Quest, search: &Search, clues: &mut Clues) {
    for constructor in judge.symbols.iter().filter(|own| own.is_constructor()) {
        let class = constructor.place();
        if class.name().is_empty() {
            continue;
        }
        let mut names = vec![class.name().to_owned()];
        for word in &quest.words {
            for (file, indices) in search.occurrences_of(word) {
                for id in indices
                    .iter()
                    .filter_map(|index| file.names.occurrences[*index].base_of)
                {
                    let subclass = FileScope::new(file, id);
                    let inherits_it =
                        subclass.scope().constructors.is_empty() && !subclass.name().is_empty();
                    if inherits_it && judge.resolver.descends(&subclass, &class).is_some() {
                        names.push(subclass.name().to_owned());
                    }
                }
            }
        }
        // A search with limits parses only the files with a mark again, now for `super` and the like.
        if quest.limit.is_some() {
            clues.marks.push(class.name().to_owned());
        }
        clues.bystanders.extend(
            class
                .file
                .naming
                .constructor_words
                .words()
                .map(str::to_owned),
        );
        clues.other_names.imported_as.extend(names.iter().cloned());
        clues.words.extend(names);
    }
}

/// A Go type that implements an interface does not name it. It has the interface's methods, or embeds a type that has.
fn find_implementers(judge: &Judge, search: &Search, clues: &mut Clues) {
    for interface in judge.own_scopes() {
        if interface.kind() != ScopeKind::Interface
            || interface.file.naming.conformance != Conformance::Structural
        {
            continue;
        }
        let ancestry = judge.resolver.ancestry(&interface);
        let parts = [&interface]
            .into_iter()
            .chain(ancestry.in_root.iter().map(|ancestor| &ancestor.place));
        let methods = parts.flat_map(|part| part.file.names.names_in(part.id));
        let Some(rarest) = methods.max_by_key(|name| (name.len(), *name)) else {
            continue;
        };
        clues.marks.push(format!("{rarest}("));
        for file in search.files.values() {
            let having = file
                .names
                .scope_ids()
                .filter(|id| !file.names.bound(*id, rarest).is_empty());
            let names = having
                .map(|id| &file.names[id].name)
                .filter(|name| !name.is_empty());
            clues.marks.extend(names.cloned());
        }
    }
}
