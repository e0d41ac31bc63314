//! The definition that a request means, among those of one name.

use std::collections::HashSet;
use std::sync::Arc;

use super::project::ParsedFile;
use super::search::Search;
use crate::base::path::RelPath;
use crate::outline::names::{Binding, Reach, ScopeKind};
use crate::outline::{Definition, Outline};
use crate::read::definitions::{Located, among, last_word};
use crate::source::role::Role;

/// One definition, which may be declared in several places.
#[derive(Clone)]
pub(super) struct Target {
    pub word: String,
    /// The first is the one that a reply shows. The others are its prototypes, and the overloads that are meant too.
    /// There are none for a name that is used and that no file is seen to define, such as one that a macro makes.
    pub declarations: Vec<Located>,
}

/// All definitions of one word in the files of a search.
pub(super) struct Namesakes<'a, 'p> {
    search: &'a Search<'p>,
    word: String,
    all: Vec<Located>,
    outlined: Vec<(RelPath, Arc<Outline>)>,
}

impl Target {
    pub fn undefined(word: &str) -> Self {
        Self {
            word: word.to_owned(),
            declarations: Vec::new(),
        }
    }

    pub fn shown(&self) -> Option<&Located> {
        self.declarations.first()
    }
}

impl<'a, 'p> Namesakes<'a, 'p> {
    pub fn new(search: &'a Search<'p>, word: &str) -> Self {
        let has_word = |outline: &Outline| {
            outline
                .definitions()
                .iter()
                .any(|each| each.name.contains(word))
        };
        let outlined: Vec<_> = search
            .outlines
            .iter()
            .filter(|(_, outline)| has_word(outline))
            .map(|(path, outline)| (path.clone(), Arc::clone(outline)))
            .collect();
        let mut all = Vec::new();
        for (path, outline) in &outlined {
            let named = outline
                .find(word)
                .into_iter()
                .filter(|each| !is_named_after_another(each));
            all.extend(named.map(|definition| Located {
                path: path.clone(),
                role: Role::of(path, [None; 2]),
                outline: Arc::clone(outline),
                definition: definition.clone(),
            }));
        }
        Self {
            search,
            word: word.to_owned(),
            all,
            outlined,
        }
    }

    /// The definitions that `symbol` names below `within`, with no prototype among them whose definition is there too.
    pub fn named(&self, symbol: &str, within: &RelPath) -> Vec<Located> {
        let mut found = among(self.search.project.workspace, &self.outlined, symbol);
        found.retain(|each| each.path.is_within(within));
        let mut unlisted = self.unlisted(is_outer);
        let ends_in_symbol = |each: &Located| {
            let whole = format!(".{}", whole_name(each));
            whole.ends_with(&format!(".{}", symbol.replace("::", ".")))
        };
        unlisted.retain(|each| each.path.is_within(within) && ends_in_symbol(each));
        // A field is meant only where no function or type has the name.
        if !found.is_empty() {
            unlisted.retain(|each| each.definition.kind != FIELD);
        }
        let mut seen: HashSet<_> = found
            .iter()
            .map(|each| (each.path.clone(), whole_name(each)))
            .collect();
        found.extend(
            unlisted
                .into_iter()
                .filter(|each| seen.insert((each.path.clone(), whole_name(each)))),
        );
        found.sort_by_key(|each| each.role);

        let (prototypes, defined): (Vec<_>, Vec<_>) =
            found.into_iter().partition(|each| self.is_prototype(each));
        let mut found = defined;
        for prototype in prototypes {
            if !found
                .iter()
                .any(|each| self.declare_the_same(each, &prototype))
            {
                found.push(prototype);
            }
        }
        found
    }

    /// The definition whose name is on this line, among those that outlines leave out.
    pub fn unlisted_at(&self, path: &RelPath, line: usize) -> Option<Located> {
        let is_there =
            |file: &ParsedFile, binding: &Binding| file.path == *path && binding.line == line;
        let mut found =
            self.unlisted(|file, binding| is_there(file, binding) && is_outer(file, binding));
        found.extend(self.unlisted(is_there));
        found.into_iter().next()
    }

    /// Whether anything outside a function has the word for its name.
    pub fn are_any(&self) -> bool {
        !self.all.is_empty() || !self.unlisted(is_outer).is_empty()
    }

    /// The target that `chosen` are, which are one definition or the overloads of one name.
    pub fn target(&self, chosen: Vec<Located>) -> Target {
        let mut declarations = chosen;
        let first = declarations[0].clone();
        for other in &self.all {
            let is_known = declarations
                .iter()
                .any(|each| each.path == other.path && each.definition == other.definition);
            if !is_known && self.declare_the_same(&first, other) {
                declarations.push(other.clone());
            }
        }
        Target {
            word: self.word.clone(),
            declarations,
        }
    }

    /// Whether one is a prototype of the other. C++ may leave a namespace out of either name.
    fn declare_the_same(&self, one: &Located, other: &Located) -> bool {
        let is_private = |each: &Located| {
            each.definition.signature.starts_with("static ") && each.definition.parent.is_none()
        };
        let [one_name, other_name] = [one, other].map(|each| format!(".{}", whole_name(each)));
        let is_member =
            |each: &Located| each.definition.kind == "method" || each.definition.owner.is_some();
        (self.is_prototype(one) || self.is_prototype(other))
            && self.has_prototypes(one)
            && self.has_prototypes(other)
            && (one_name == other_name
                || (is_member(one)
                    && is_member(other)
                    && (one_name.ends_with(&other_name) || other_name.ends_with(&one_name))))
            && (one.path == other.path || !(is_private(one) || is_private(other)))
    }

    fn has_prototypes(&self, located: &Located) -> bool {
        self.search
            .files
            .get(&located.path)
            .is_some_and(|file| file.naming.has_prototypes)
    }

    /// A function with no body, or an `extern` variable.
    fn is_prototype(&self, located: &Located) -> bool {
        let definition = &located.definition;
        if !self.has_prototypes(located) {
            return false;
        }
        if !matches!(definition.kind, "function" | "method" | "constructor") {
            return definition.signature.starts_with("extern ");
        }
        let text = self.search.project.text(&located.path).unwrap_or_default();
        let mut lines = text
            .lines()
            .take(definition.end_line)
            .skip(definition.line - 1);
        !lines.any(|line| line.contains('{'))
    }

    /// What binds the word and is in no outline: fields, variants, short variables, and items inside a macro or a notebook.
    fn unlisted(&self, admits: impl Fn(&ParsedFile, &Binding) -> bool) -> Vec<Located> {
        let listed: HashSet<_> = self
            .all
            .iter()
            .map(|each| (&each.path, each.definition.line))
            .collect();
        let mut found = Vec::new();
        for (file, _) in self.search.occurrences_of(&self.word) {
            let outline = self
                .search
                .outlines
                .get(&file.path)
                .cloned()
                .unwrap_or_default();
            for binding in file.names.binding_ids().map(|id| &file.names[id]) {
                if last_word(&binding.name) == self.word
                    && admits(file, binding)
                    && !binding.is_alias()
                    && !listed.contains(&(&file.path, binding.line))
                {
                    found.push(locate_binding(file, binding, &outline));
                }
            }
        }
        found
    }
}

fn is_outer(file: &ParsedFile, binding: &Binding) -> bool {
    binding.reach == Reach::Member || file.names[binding.scope].kind == ScopeKind::Module
}

/// The kind of what an outline leaves out because it is small. Anything else that it lacks is an "item".
const FIELD: &str = "member";

fn locate_binding(file: &ParsedFile, binding: &Binding, outline: &Arc<Outline>) -> Located {
    let holder = &file.names[binding.scope];
    let is_holder = |outer: &Definition| {
        outer.name == holder.name && (outer.start_line..=outer.end_line).contains(&binding.line)
    };
    let parent = outline.definitions().iter().rposition(is_holder);
    let is_item = file.naming.resolves
        && !binding.is_variable()
        && matches!(holder.kind, ScopeKind::Module | ScopeKind::Extension);
    Located {
        path: file.path.clone(),
        role: Role::of(&file.path, [None; 2]),
        outline: Arc::clone(outline),
        definition: Definition {
            name: binding.name.clone(),
            kind: if is_item { "item" } else { FIELD },
            line: binding.line,
            start_line: binding.line,
            end_line: binding.line,
            parent,
            owner: (parent.is_none() && !holder.name.is_empty()).then(|| holder.name.clone()),
            ..Definition::default()
        },
    }
}

/// The qualified name, with dots whatever its language joins it with.
pub(super) fn whole_name(located: &Located) -> String {
    located
        .outline
        .qualified_name(&located.definition)
        .replace("::", ".")
}

/// Whether an outline's entry only repeats the name of something that is defined elsewhere, as `impl Pool` does.
pub(super) fn is_named_after_another(definition: &Definition) -> bool {
    matches!(
        definition.kind,
        "impl" | "extension" | "test" | "export" | "route"
    )
}
