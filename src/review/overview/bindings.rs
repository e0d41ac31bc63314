//! What the names in one version of a file are bound to. Equal text is no proof of equal meaning: a function that moves to
//! another file may find another `helper` there, and `floor` that gives way to `ceil` was not renamed.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::versions::ComparedFile;
use crate::outline::names::{
    Binding, Expr, Meaning, MemberLookup, Names, Occurrence, Reach, ScopeId, ScopeKind, UseKind,
    WantedWords,
};
use crate::outline::{Language, Surroundings};
use crate::review::words::{whole_words, words};
use crate::source::role::Role;

/// What a name is at one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NameRole {
    /// It declares something outside any function.
    Declaration,
    /// It is bare, and means something outside any function or type.
    Global,
    /// It declares a variable or a parameter of this scope.
    LocalDeclaration(ScopeId),
    /// It uses one.
    Local(ScopeId),
    /// A member of something, or whatever is not understood.
    Other,
}

/// How a use gets at what it means.
#[derive(Clone)]
pub(super) enum Access {
    Bare,
    /// As a member or a keyword argument. `holder` is the word before the dot.
    Member {
        holder: Option<String>,
    },
    /// Through an import that is not relative, with the words of its path.
    Import {
        module: Vec<String>,
    },
    /// Through a relative import, or in a way that is not understood.
    Unknown,
}

impl Access {
    fn by_import(path: &Expr) -> Self {
        let first = match path.start() {
            Expr::Module(module) | Expr::Required(module) => module.as_str(),
            Expr::Name(word) => &word.text,
            _ => return Self::Unknown,
        };
        let is_relative = first.starts_with(['.', '~', '#', '$'])
            || first.starts_with("@/")
            || matches!(first, "" | "crate" | "self" | "super");
        if is_relative {
            return Self::Unknown;
        }
        Self::Import {
            module: path_words(path),
        }
    }
}

/// Where a name at the top level of a file comes from.
enum NameOrigin<'a> {
    /// The file defines it, on a line with this text.
    Own { text: &'a str, is_touched: bool },
    /// The words of the path that it is imported by, less those that make it relative.
    Import(Vec<String>),
    /// Another file of its package may define it, or the language itself.
    Unbound,
    /// It has several bindings, as in `try` and `except`, on lines with these texts.
    Several(Vec<&'a str>),
    /// A glob may bring it in.
    Unknown,
}

pub(super) struct FileBindings<'a> {
    version: &'a ComparedFile,
    pub language: Language,
    lines: Vec<&'a str>,
    names: Names,
}

/// How a name in a moved definition fares in its new file.
#[derive(PartialEq)]
pub(super) enum NameFate {
    Same,
    /// It means something else there.
    Rebound,
    /// It does if both packages define it.
    ReboundIfInBothPackages,
}

impl<'a> FileBindings<'a> {
    /// In a language that does not `resolve` names, one that seems unbound may have a binding that is not understood.
    pub fn of(
        version: &'a ComparedFile,
        syntax: &Surroundings,
        wanted: &WantedWords,
    ) -> Option<Self> {
        Some(Self {
            version,
            language: version.language()?,
            lines: version.text.lines().collect(),
            names: syntax.names(wanted)?,
        })
    }

    /// The places of the wanted words, in order.
    pub fn occurrences(&self) -> &[Occurrence] {
        &self.names.occurrences
    }

    /// The occurrence of a wanted word that starts at the byte `column` of a line, if that can be told.
    pub fn occurrence_at(&self, word: &str, line: usize, column: usize) -> Option<&Occurrence> {
        let on_line = self.names.occurrences_in(line..=line).iter();
        let namesakes: Vec<&Occurrence> = on_line.filter(|each| each.name == word).collect();
        if let [only] = namesakes[..] {
            return Some(only);
        }
        // An occurrence has no column. They are in order, so its index tells, unless some of the words are not code.
        let columns: Vec<usize> = whole_words(self.lines.get(line - 1)?, word).collect();
        let index = columns.binary_search(&column).ok()?;
        (columns.len() == namesakes.len()).then(|| namesakes[index])
    }

    pub fn scopes_around(&self, occurrence: &Occurrence) -> impl Iterator<Item = ScopeId> {
        self.names.outwards_from(occurrence.scope)
    }

    fn is_local(&self, scope: ScopeId) -> bool {
        matches!(
            self.names[scope].kind,
            ScopeKind::Function | ScopeKind::Block
        )
    }

    /// Whether what a declaration declares is reached through a type or a module of this file.
    pub fn declares_member(&self, declaration: &Occurrence) -> bool {
        declaration
            .declares
            .is_some_and(|id| self.names[id].scope != ScopeId::FILE)
    }

    /// In a dynamic language, a field in the body of a subclass counts too: a base may read it by its name, as a setting.
    pub fn overrides(&self, declaration: &Occurrence) -> bool {
        // The language itself calls such a method as `toString`.
        let is_implicit = |member: &Binding| {
            member.reach == Reach::Member
                && member.signature().is_some()
                && (self.language.naming().is_implicit_member)(&member.name)
        };
        let is_setting = |member: &Binding| {
            self.language.naming().is_dynamic
                && member.is_variable()
                && member.scope == declaration.scope
                && self.names[member.scope].kind == ScopeKind::Type
                && !self.names[member.scope].bases.is_empty()
        };
        declaration.declares.is_some_and(|id| {
            self.names.overrides(id) || is_setting(&self.names[id]) || is_implicit(&self.names[id])
        })
    }

    /// Whether it declares a method of a type that has a base.
    pub fn may_override(&self, declaration: &Occurrence) -> bool {
        let declared = declaration.declares.map(|id| &self.names[id]);
        declared.is_some_and(|method| {
            method.signature().is_some() && !self.names[method.scope].bases.is_empty()
        })
    }

    /// Whether a variable that is declared at `offset` is a parameter that the runner of the tests fills by its name.
    pub fn is_injected(&self, scope: ScopeId, offset: usize) -> bool {
        self.language.naming().injects_into_tests
            && offset < self.names[scope].body_start
            && Role::of(&self.version.path, [None; 2]) == Role::Test
    }

    /// Whether the scope that a declaration adds to already has `name`.
    pub fn is_declared_beside(&self, declaration: &Occurrence, name: &str) -> bool {
        let scope = declaration
            .declares
            .map_or(declaration.scope, |id| self.names[id].scope);
        !self.names.bound(scope, name).is_empty()
    }

    /// Whether it names a member of what a function is given, as an attribute of JSX does.
    pub fn is_attribute(occurrence: &Occurrence) -> bool {
        matches!(occurrence.refers_to.first(), Some(Expr::Member(holder, _)) if matches!(**holder, Expr::Parameter { .. }))
    }

    /// The function or class that is called with this keyword argument, by the last word of its name.
    pub fn callee_of_keyword(occurrence: &Occurrence) -> Option<&str> {
        match occurrence.refers_to.first()? {
            Expr::Keyword(callee, _) => Some(&callee.last_word()?.text),
            _ => None,
        }
    }

    /// The name by which the function with this scope is called: for a constructor, that of its class.
    pub fn called_name(&self, scope: ScopeId) -> Option<&str> {
        let outline = self.version.outline.as_ref()?;
        let bindings = self
            .names
            .names_in(scope)
            .flat_map(|name| self.names.bound(scope, name));
        let function = outline.enclosing(bindings.map(|id| self.names[*id].line).min()?)?;
        match function.parent {
            Some(class) if function.name == "__init__" => Some(&outline.definitions()[class].name),
            _ => Some(&function.name),
        }
    }

    /// Whether a bare name would mean a variable if it were spelt `name`.
    pub fn would_be_hidden(&self, occurrence: &Occurrence, name: &str) -> bool {
        let mut scopes = self.scopes_around(occurrence);
        is_bare(occurrence)
            && scopes.any(|scope| self.is_local(scope) && !self.names.bound(scope, name).is_empty())
    }

    /// How a use gets at what it means.
    pub fn access(&self, occurrence: &Occurrence) -> Access {
        if !self.language.naming().resolves {
            return Access::Unknown;
        }
        let declared = occurrence.declares.map(|id| &self.names[id].meaning);
        if let Some(Meaning::Alias(path)) = declared {
            return Access::by_import(path);
        }
        let expr = match occurrence.refers_to.first() {
            // The key of a Go literal is first of all a field of its type.
            Some(Expr::Otherwise(field, _)) if matches!(**field, Expr::Member(..)) => field,
            Some(expr) => expr,
            None => return Access::Unknown,
        };
        match expr.start() {
            Expr::Module(_) | Expr::Required(_) => return Access::by_import(expr),
            Expr::Name(first) => {
                let mut scopes = self.scopes_around(occurrence);
                let bound = scopes.find_map(|scope| self.names.bound(scope, &first.text).first());
                match bound.map(|id| &self.names[*id].meaning) {
                    Some(Meaning::Alias(path)) => return Access::by_import(path),
                    None if let NameOrigin::Import(path) = self.origin(&first.text) => {
                        let module = path
                            .iter()
                            .flat_map(|each| words(each))
                            .map(str::to_owned)
                            .collect();
                        return Access::Import { module };
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        match expr {
            Expr::Name(_) => Access::Bare,
            // Rust's `Self::f` and `super::f` name no holder.
            Expr::Member(holder, _)
                if matches!(**holder, Expr::Scope(_)) && !self.language.naming().is_dynamic =>
            {
                Access::Unknown
            }
            Expr::Member(holder, _) => Access::Member {
                holder: holder.last_word().map(|word| word.text.clone()),
            },
            Expr::Keyword(..) => Access::Member { holder: None },
            _ => Access::Unknown,
        }
    }

    pub fn role_of(&self, occurrence: &Occurrence) -> NameRole {
        if let Some(binding) = occurrence.declares.map(|id| &self.names[id]) {
            return if keeps_imported_name(binding) {
                NameRole::Global
            } else if self.is_local(binding.scope) {
                NameRole::LocalDeclaration(binding.scope)
            } else {
                NameRole::Declaration
            };
        }
        if occurrence.kind == UseKind::Import {
            return NameRole::Global;
        }
        if !is_bare(occurrence) {
            return NameRole::Other;
        }
        let sees_members = self.language.naming().member_lookup == MemberLookup::Inside;
        for scope in self.names.outwards_from(occurrence.scope) {
            let mut bindings = self
                .names
                .bound(scope, &occurrence.name)
                .iter()
                .map(|id| &self.names[*id]);
            let Some(binding) = bindings.find(|each| each.reach == Reach::Lexical || sees_members)
            else {
                continue;
            };
            return if scope == ScopeId::FILE || keeps_imported_name(binding) {
                NameRole::Global
            } else if self.is_local(scope) {
                NameRole::Local(scope)
            } else {
                NameRole::Other
            };
        }
        NameRole::Global
    }

    /// The wanted names that these lines take from outside any function or type.
    pub fn globals_in(&self, lines: RangeInclusive<usize>) -> BTreeSet<&str> {
        let mut globals = BTreeSet::new();
        for occurrence in self.names.occurrences_in(lines) {
            if self.role_of(occurrence) == NameRole::Global {
                globals.insert(occurrence.name.as_str());
            }
        }
        globals
    }

    fn origin(&self, name: &str) -> NameOrigin<'a> {
        let bound = self.names.bound(ScopeId::FILE, name);
        if let &[id] = bound {
            let binding = &self.names[id];
            return match &binding.meaning {
                Meaning::Alias(path) => NameOrigin::Import(path_words(path)),
                _ => NameOrigin::Own {
                    text: self
                        .lines
                        .get(binding.line - 1)
                        .copied()
                        .unwrap_or_default(),
                    is_touched: self.version.touched.contains(binding.line),
                },
            };
        }
        if !bound.is_empty() {
            let lines = bound
                .iter()
                .filter_map(|id| self.lines.get(self.names[*id].line - 1));
            return NameOrigin::Several(lines.map(|line| line.trim()).collect());
        }
        let mut packages = self.names.unnamed_imports.iter();
        if let Some(package) = packages.find(|path| path.rsplit('/').next() == Some(name)) {
            // `log` and `example.com/log` must not pass for two spellings of one path.
            return NameOrigin::Import(vec![package.clone()]);
        }
        let has_globs =
            self.language.naming().globs_bind && !self.names[ScopeId::FILE].globs.is_empty();
        if !has_globs {
            NameOrigin::Unbound
        } else {
            NameOrigin::Unknown
        }
    }

    /// What becomes of `name` when code moves from this file to `new`. What came along with the change does not count,
    /// and neither does an import that may only be spelt in another way.
    pub fn fate(&self, new: &Self, name: &str) -> NameFate {
        use NameOrigin::{Import, Own, Several, Unbound, Unknown};

        let has_packages = !self.names.package.is_empty();
        let changes_package =
            has_packages && self.version.path.folder() != new.version.path.folder();
        let differs = match (self.origin(name), new.origin(name)) {
            (Several(old), Several(new)) => old != new,
            (Unknown | Several(_), _)
            | (
                _,
                Unknown
                | Several(_)
                | Own {
                    is_touched: true, ..
                },
            ) => false,
            (Import(one), Import(other)) => {
                let is_within = |these: &[String], those: &[String]| {
                    these.iter().all(|word| those.contains(word))
                };
                !is_within(&one, &other) && !is_within(&other, &one)
            }
            // Two variables that stay where they are may well differ, however alike they are written.
            (
                Own {
                    text: old,
                    is_touched,
                },
                Own { text, .. },
            ) => old != text || !is_touched,
            (Own { is_touched, .. }, Import(path)) => {
                !is_touched && !self.may_be_imported_by(&path)
            }
            (Import(path), Own { .. }) => !new.may_be_imported_by(&path),
            (Own { .. } | Unbound, Own { .. } | Unbound) if changes_package => {
                return NameFate::ReboundIfInBothPackages;
            }
            // The other meaning is the language's own, as with Python's `open`, or there is none.
            (Own { .. } | Import(_), Unbound) | (Unbound, Own { .. } | Import(_)) => !has_packages,
            (Unbound, Unbound) => false,
        };
        if differs {
            NameFate::Rebound
        } else {
            NameFate::Same
        }
    }

    /// Whether the module that a path takes a name from may be this file, or a package around it.
    fn may_be_imported_by(&self, path: &[String]) -> bool {
        let [.., module, _name] = path else {
            return true;
        };
        let own_path = self.version.path.to_string().replace('-', "_");
        words(&own_path).any(|word| word.split('_').chain([word]).any(|part| part == module))
    }
}

pub(super) fn is_bare(occurrence: &Occurrence) -> bool {
    occurrence
        .refers_to
        .iter()
        .any(|expr| matches!(expr, Expr::Name(_)))
}

/// Whether it is an import that gives the name as it is, and not as in `import numpy as np`.
fn keeps_imported_name(binding: &Binding) -> bool {
    match &binding.meaning {
        Meaning::Alias(imported) => imported
            .last_word()
            .is_some_and(|word| word.text == binding.name),
        _ => false,
    }
}

/// `a`, `b` and `c` for `a.b.c`.
fn path_words(mut path: &Expr) -> Vec<String> {
    let mut found = Vec::new();
    while let Expr::Member(outer, word) = path {
        found.push(word.text.clone());
        path = outer;
    }
    match path {
        Expr::Module(module) | Expr::Required(module) => {
            let mut parts = Vec::from_iter(words(module).map(str::to_owned));
            parts.pop_if(|last| matches!(last.as_str(), "js" | "ts" | "mjs" | "jsx" | "tsx"));
            found.extend(parts.into_iter().rev());
        }
        Expr::Name(word) => found.push(word.text.clone()),
        _ => {}
    }
    found.retain(|word| !matches!(word.as_str(), "crate" | "self" | "super"));
    found.reverse();
    found
}
