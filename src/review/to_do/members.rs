//! Compares the names that two versions of a file bind outside its functions. That shows what no outline does: fields,
//! variants, short variables and imports that are gone, and definitions that fewer files may use.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::edited::{ByName, EditedFile};
use crate::outline::names::{
    Binding, DEFAULT_EXPORT, Meaning, Names, Reach, ScopeId, ScopeKind, WantedWords,
};
use crate::outline::{Definition, Language, Outline, Visibility};
use crate::patch::Change;
use crate::review::words::{after_each, whole_words, words};

/// The first line of an import is looked for so far above one of its names.
const MAX_IMPORT_LINES: usize = 200;

/// A definition that its file no longer has, or that left with the file's old path.
pub(super) struct RemovedDefinition {
    pub symbol: String,
    pub name: String,
    /// Its line in the old version.
    pub line: usize,
    /// Whether it stands for several functions of that name, of which `line` gives the first.
    pub is_overloaded: bool,
    /// The name of the definition that took its place.
    pub renamed_to: Option<String>,
    /// Those of a type. They are of concern only if another type took its place.
    pub members: Vec<RemovedDefinition>,
}

/// A definition that is new in its file.
pub(super) struct AddedDefinition {
    pub symbol: String,
    pub definition: Definition,
}

/// A definition that fewer files may use than before.
pub(super) struct NarrowedDefinition {
    pub symbol: String,
    pub name: String,
    /// Its line in the new version.
    pub line: usize,
    pub visibility: Change<Visibility>,
    /// Whether it only concerns those that take its name from this file: it is an import, or now the default export.
    pub is_only_passed_on: bool,
}

/// A name that a file no longer imports or re-exports.
pub(super) struct LostImport {
    pub name: String,
    pub users: ImportUsers,
}

/// Which files may have relied on an import.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ImportUsers {
    /// It was a re-export.
    Any,
    /// The file itself used it, but the language lets others take it from there.
    Few,
    OwnFile,
}

#[derive(Default)]
pub(super) struct NameChanges {
    pub lost_imports: Vec<LostImport>,
    pub removed: Vec<RemovedDefinition>,
    pub narrowed: Vec<NarrowedDefinition>,
    /// The lines of the methods that were fields.
    pub former_fields: Vec<usize>,
}

/// A member or a top-level name.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct OuterName<'a> {
    /// The name of its type, or `""`.
    holder: &'a str,
    own: &'a str,
}

impl OuterName<'_> {
    fn symbol(&self) -> String {
        if self.holder.is_empty() {
            self.own.to_owned()
        } else {
            format!("{}.{}", self.holder, self.own)
        }
    }
}

/// One version of a file.
struct BoundNames<'a> {
    language: Language,
    names: &'a Names,
    lines: Vec<&'a str>,
    outer: BTreeMap<OuterName<'a>, Vec<&'a Binding>>,
}

pub(super) fn changes(
    file: &EditedFile,
    outlines: Change<&Outline>,
    by_name: &Change<ByName>,
) -> NameChanges {
    let Some(language) = file.language() else {
        return NameChanges::default();
    };
    let suspects = suspect_words(file, outlines.before, by_name);
    // Between conflict markers, a local variable may pass for a global one.
    let has_markers = |text: &str| text.lines().any(|line| line.starts_with("<<<<<<< "));
    if suspects.is_empty() || has_markers(&file.texts.before) || has_markers(&file.texts.after) {
        return NameChanges::default();
    }
    let wanted = WantedWords::of(
        lost_words(file)
            .into_iter()
            .filter(|word| suspects.contains(word))
            .map(str::to_owned),
    );
    let read = |text: &str| Names::of(language, text, &wanted);
    let (Some(before), Some(after)) = (read(&file.texts.before), read(&file.texts.after)) else {
        return NameChanges::default();
    };
    let versions = Change {
        before: BoundNames::new(language, &before, &file.texts.before),
        after: BoundNames::new(language, &after, &file.texts.after),
    };
    NameChanges {
        lost_imports: lost_imports(&versions, &suspects),
        removed: removed(&versions, outlines.before, &suspects),
        narrowed: narrowed(&versions, outlines.after),
        former_fields: former_fields(&versions),
    }
}

/// The words that the removed lines have more often than the added ones.
fn lost_words(file: &EditedFile) -> HashSet<&str> {
    let changed = file.changed_lines();
    let mut balance: HashMap<&str, isize> = HashMap::new();
    for (lines, step) in [(changed.before, -1), (changed.after, 1)] {
        for word in lines.into_iter().flat_map(|(_, text)| words(text)) {
            *balance.entry(word).or_default() += step;
        }
    }
    balance.retain(|_, count| *count < 0);
    balance.into_keys().collect()
}

/// The words on removed lines that may have bound an outer name. An edit inside a function has none as a rule, which
/// spares two parses.
fn suspect_words<'a>(
    file: &'a EditedFile,
    old: &Outline,
    by_name: &Change<ByName>,
) -> HashSet<&'a str> {
    let mut suspects = HashSet::new();
    for (number, text) in file.changed_lines().before {
        let Some(function) = old.enclosing(number).filter(|holder| holder.is_callable()) else {
            suspects.extend(words(text));
            continue;
        };
        let has_other_modifiers = || {
            let mut news = by_name
                .after
                .get(&old.qualified_name(function))
                .into_iter()
                .flatten();
            news.any(|new| {
                new.signature.split(&new.name).next()
                    != function.signature.split(&function.name).next()
            })
        };
        // TypeScript's constructor declares fields in its parameters.
        if function.name == "constructor" || (number == function.line && has_other_modifiers()) {
            suspects.extend(words(text));
        } else if let Some(field) = ["self.", "this."]
            .iter()
            .find_map(|own| text.trim_start().strip_prefix(own))
            && let Some(name) = words(field).next()
            && field[name.len()..]
                .trim_start()
                .starts_with(['=', ':', ','])
        {
            suspects.insert(name);
        }
    }
    suspects
}

/// What `old`, the old outline, does not list. A type that is gone stands for its members.
fn removed(
    versions: &Change<BoundNames>,
    old: &Outline,
    suspects: &HashSet<&str>,
) -> Vec<RemovedDefinition> {
    let Change { before, after } = versions;
    let holders: HashSet<&str> = holder_names(after.names).into_values().collect();
    let listed: HashSet<(&str, usize)> = old
        .definitions()
        .iter()
        .filter(|each| !each.borrows_its_name())
        .map(|each| (each.name.as_str(), each.line))
        .collect();
    let mut removed = Vec::new();
    for (name, bindings) in &before.outer {
        let has_holder = name.holder.is_empty() || holders.contains(name.holder);
        let is_listed = bindings
            .iter()
            .any(|binding| listed.contains(&(name.own, binding.line)));
        // In Java and Rust, a method of its name does not stand in for a field.
        let mut news = after.outer.get(name).into_iter().flatten();
        let stays =
            news.any(|new| name.holder.is_empty() || new.namespaces.meets(bindings[0].namespaces));
        if !suspects.contains(name.own) || stays || !has_holder || is_listed {
            continue;
        }
        let binding = bindings[0];
        let mut definition = RemovedDefinition {
            symbol: name.symbol(),
            name: name.own.to_owned(),
            line: binding.line,
            is_overloaded: false,
            renamed_to: None,
            members: Vec::new(),
        };
        if let Meaning::Alias(exported) = &binding.meaning {
            // Whoever imports a default export gives it a name, so only its definition leads to those uses.
            let own = exported
                .last_word()
                .and_then(|word| old.find(&word.text).pop());
            let (DEFAULT_EXPORT, Some(own)) = (name.own, own) else {
                continue;
            };
            definition.symbol = old.qualified_name(own);
            definition.line = own.line;
        }
        removed.push(definition);
    }
    removed
}

fn former_fields(Change { before, after }: &Change<BoundNames>) -> Vec<usize> {
    let mut lines = Vec::new();
    for (name, olds) in before
        .outer
        .iter()
        .filter(|(name, _)| !name.holder.is_empty())
    {
        if let Some([method]) = after.outer.get(name).map(Vec::as_slice)
            && method.signature().is_some()
            && olds.iter().all(|old| old.is_variable())
        {
            lines.push(method.line);
        }
    }
    lines
}

fn lost_imports(versions: &Change<BoundNames>, suspects: &HashSet<&str>) -> Vec<LostImport> {
    let Change { before, after } = versions;
    let mut lost = Vec::new();
    for (name, bindings) in &before.outer {
        let is_gone = suspects.contains(name.own) && !after.outer.contains_key(name);
        if !is_gone
            || name.own == DEFAULT_EXPORT
            || !bindings.iter().all(|binding| binding.is_alias())
        {
            continue;
        }
        let mut occurrences = before
            .names
            .occurrences
            .iter()
            .filter(|each| each.name == name.own);
        let was_used = occurrences.any(|each| each.scope != ScopeId::FILE);
        let is_exported = bindings
            .iter()
            .any(|binding| binding.reach == Reach::Export);
        let users =
            if is_exported || (before.language.visibility().passes_imports_on() && !was_used) {
                ImportUsers::Any
            } else if before.language.visibility().passes_imports_on() {
                ImportUsers::Few
            } else if after
                .lines
                .iter()
                .any(|line| whole_words(line, name.own).next().is_some())
            {
                ImportUsers::OwnFile
            } else {
                continue;
            };
        lost.push(LostImport {
            name: name.own.to_owned(),
            users,
        });
    }
    lost.extend(lost_packages(versions));
    // A package may call itself otherwise than its path does. Go refuses an import that is not used, so a new one whose
    // names the file never spells gives some other.
    let names_of = after.language.naming().package_names;
    for path in &after.names.unnamed_imports {
        let names = names_of(path);
        let has_unknown_name = !before.names.unnamed_imports.contains(path)
            && !names.iter().any(|name| after.has_member_of(name));
        lost.retain(|import| !has_unknown_name && !names.contains(&import.name.as_str()));
    }
    lost
}

/// The names that Go's imports took from their paths, and that the file still uses.
fn lost_packages(Change { before, after }: &Change<BoundNames>) -> Vec<LostImport> {
    let mut lost = Vec::new();
    for path in &before.names.unnamed_imports {
        let mut names = (after.language.naming().package_names)(path).into_iter();
        if !after.names.unnamed_imports.contains(path)
            && let Some(name) = names.find(|name| after.has_member_of(name))
        {
            lost.push(LostImport {
                name: name.to_owned(),
                users: ImportUsers::OwnFile,
            });
        }
    }
    lost
}

fn narrowed(versions: &Change<BoundNames>, new: &Outline) -> Vec<NarrowedDefinition> {
    let exported = versions.as_ref().map(BoundNames::exported_by_statement);
    let mut narrowed = Vec::new();
    for (name, bindings) in &versions.after.outer {
        let Some(olds) = versions.before.outer.get(name) else {
            continue;
        };
        let visibility_in = |version: &BoundNames, exported: &BTreeSet<&str>, binding: &Binding| {
            if name.holder.is_empty() && exported.contains(name.own) {
                Some(Visibility::Public)
            } else {
                version.visibility(binding)
            }
        };
        // `export { a }` only passes on a definition that stands beside it.
        let is_import = bindings
            .iter()
            .chain(olds)
            .all(|binding| binding.is_alias());
        for binding in bindings
            .iter()
            .filter(|binding| binding.is_alias() == is_import)
        {
            let parameters = |binding: &Binding| {
                binding
                    .signature()
                    .map(|signature| signature.parameters.len())
            };
            // Of overloads that cannot be told apart, the narrowest old one counts.
            let alike = olds.iter().filter(|old| {
                old.is_alias() == is_import
                    && (olds.len() == 1 || parameters(old) == parameters(binding))
            });
            let before = alike
                .map(|old| visibility_in(&versions.before, &exported.before, old))
                .min()
                .flatten();
            let mut after = visibility_in(&versions.after, &exported.after, binding);
            let becomes_default = name.holder.is_empty()
                && versions.after.is_only_default(binding)
                && !olds.iter().any(|old| versions.before.is_only_default(old));
            if becomes_default {
                after = Some(versions.after.language.visibility().of("", false));
            }
            if let (Some(before), Some(after)) = (before, after)
                && after < before
            {
                let listed = new
                    .enclosing(binding.line)
                    .filter(|each| each.name == name.own && each.line == binding.line);
                narrowed.push(NarrowedDefinition {
                    symbol: listed
                        .map_or_else(|| name.symbol(), |listed| new.qualified_name(listed)),
                    name: name.own.to_owned(),
                    line: binding.line,
                    visibility: Change { before, after },
                    is_only_passed_on: is_import || becomes_default,
                });
            }
        }
    }
    narrowed
}

/// The name of each scope. An object literal at the top level has that of the variable on whose line it begins.
fn holder_names(names: &Names) -> HashMap<ScopeId, &str> {
    let mut variables = HashMap::new();
    for binding in names.binding_ids().map(|id| &names[id]) {
        if binding.scope == ScopeId::FILE && binding.is_variable() {
            variables.insert(binding.line, binding.name.as_str());
        }
    }
    let mut holders = HashMap::new();
    for id in names.scope_ids() {
        let scope = &names[id];
        let is_outer_object =
            scope.kind == ScopeKind::Object && scope.parent == Some(ScopeId::FILE);
        let variable = variables.get(&scope.line).filter(|_| is_outer_object);
        holders.insert(id, variable.copied().unwrap_or(&scope.name));
    }
    holders
}

impl<'a> BoundNames<'a> {
    fn new(language: Language, names: &'a Names, text: &'a str) -> Self {
        let holders = holder_names(names);
        let mut outer: BTreeMap<OuterName, Vec<&Binding>> = BTreeMap::new();
        for binding in names.binding_ids().map(|id| &names[id]) {
            let holder = holders.get(&binding.scope).copied().unwrap_or_default();
            let own = binding.name.as_str();
            if binding.scope == ScopeId::FILE {
                outer
                    .entry(OuterName { holder: "", own })
                    .or_default()
                    .push(binding);
            } else if binding.reach == Reach::Member && !holder.is_empty() {
                outer
                    .entry(OuterName { holder, own })
                    .or_default()
                    .push(binding);
            }
        }
        Self {
            language,
            names,
            lines: text.lines().collect(),
            outer,
        }
    }

    /// Whether some line spells `name` before a dot and a capital, as a use of a Go package does.
    fn has_member_of(&self, name: &str) -> bool {
        let is_before_member = |rest: &str| {
            rest.strip_prefix('.')
                .is_some_and(|member| member.starts_with(char::is_uppercase))
        };
        self.lines
            .iter()
            .any(|line| after_each(line, name).any(is_before_member))
    }

    /// The names that a statement such as `export { a }` or `export default a` exports.
    fn exported_by_statement(&self) -> BTreeSet<&'a str> {
        let mut exported = BTreeSet::new();
        for binding in self.outer.values().flatten() {
            if binding.reach == Reach::Export
                && let Meaning::Alias(value) = &binding.meaning
            {
                exported.extend(value.last_word().map(|word| word.text.as_str()));
            }
        }
        exported
    }

    /// Whether it is the default export, and is not exported by its name too.
    fn is_only_default(&self, binding: &Binding) -> bool {
        let mut exported_as = Vec::new();
        for export in self.outer.values().flatten() {
            if export.reach == Reach::Export
                && matches!(&export.meaning, Meaning::Alias(value) if value.last_word().is_some_and(|word| word.text == binding.name))
            {
                exported_as.push(export.name.as_str());
            }
        }
        let line = self.lines.get(binding.line - 1).unwrap_or(&"").trim_start();
        exported_as == [DEFAULT_EXPORT]
            && (!line.starts_with("export ") || line.starts_with("export default "))
    }

    /// A list of imports may span lines, and only its first says who may use them.
    fn visibility_of_import(&self, binding: &Binding) -> Option<Visibility> {
        if binding.reach == Reach::Export {
            return Some(Visibility::Public);
        }
        let rules = self.language.visibility();
        let mut upwards = self
            .lines
            .get(..binding.line)?
            .iter()
            .rev()
            .take(MAX_IMPORT_LINES);
        let before_keyword = upwards.find_map(|line| {
            let start = ["use", "import"]
                .iter()
                .find_map(|keyword| whole_words(line, keyword).next())?;
            Some(&line[..start])
        })?;
        Some(rules.of(before_keyword, false))
    }

    /// `None` where its line does not say, as for a member of an interface or of a trait's implementation.
    fn visibility(&self, binding: &Binding) -> Option<Visibility> {
        let holder = &self.names[binding.scope];
        let implements_trait = holder.kind == ScopeKind::Extension && !holder.bases.is_empty();
        if holder.kind == ScopeKind::Interface || implements_trait {
            return None;
        }
        if binding.is_alias() {
            return self.visibility_of_import(binding);
        }
        let line = self.lines.get(binding.line - 1)?;
        let start = whole_words(line, &binding.name).next()?;
        // A line such as `struct Pool { pub size: u8 }` has two declarations.
        let before_name = line[..start].rsplit(['{', ';']).next()?;
        Some(
            self.language
                .visibility()
                .of(before_name, binding.scope != ScopeId::FILE),
        )
    }
}
