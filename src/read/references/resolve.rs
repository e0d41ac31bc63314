//! Follows an expression to the definition that it means. One resolver serves all languages.

mod members;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use super::modules::{Module, folder_of};
use super::project::{File, Project};
use crate::base::path::RelPath;
use crate::outline::names::{Binding, Expr, Family, Meaning, ScopeKind};

/// Imports and types can run in circles, so one question takes at most so many steps, and nests at most so deep.
const MAX_STEPS: usize = 3000;
const MAX_DEPTH: usize = 48;
/// Types that say nothing of a value's members.
const ANYTHING: [&str; 6] = ["any", "Any", "object", "Object", "unknown", "Self"];

/// A scope of a file.
#[derive(Clone)]
pub(super) struct Place(pub Rc<File>, pub usize);

/// A name in its scope. Overloads, and assignments to one variable, are one symbol.
#[derive(Clone)]
pub(super) struct Symbol {
    pub place: Place,
    pub name: String,
    /// The binding that was met, among those of the name in its file.
    pub binding: usize,
}

#[derive(Clone)]
pub(super) enum Value {
    Unknown,
    /// Something outside the root: a type by its name, and any other member as `_` and the name of what has it.
    Foreign(String),
    Symbol(Symbol),
    /// A type, an instance of it, or a module: all are asked for their members alike.
    Holder(Place),
    Bases(Place),
    Folder(RelPath),
    Package(String, RelPath),
    Wrapped(Box<Value>),
}

impl Place {
    pub fn is(&self, other: &Self) -> bool {
        self.1 == other.1 && self.0.path == other.0.path
    }

    pub fn kind(&self) -> ScopeKind {
        self.0.names.scopes[self.1].kind
    }

    pub fn name(&self) -> &str {
        &self.0.names.scopes[self.1].name
    }
}

impl Symbol {
    pub fn is(&self, other: &Self) -> bool {
        self.name == other.name && self.place.is(&other.place)
    }

    pub fn binding(&self) -> &Binding {
        &self.place.0.names.bound(&self.name)[self.binding]
    }
}

pub(super) struct Resolver<'a> {
    pub project: &'a Project<'a>,
    /// The files that have the name in question, and so any `impl` block that defines it.
    pub extending: Vec<Rc<File>>,
    /// Whether the last name of the expression is called. In Rust and Java a field and a method may share a name.
    is_called: Cell<bool>,
    steps: Cell<usize>,
    depth: Cell<usize>,
    modules: RefCell<HashMap<(RelPath, String), Value>>,
}

impl<'a> Resolver<'a> {
    pub fn new(project: &'a Project<'a>, extending: Vec<Rc<File>>) -> Self {
        let (is_called, steps, depth, modules) = Default::default();
        Self {
            project,
            extending,
            is_called,
            steps,
            depth,
            modules,
        }
    }

    pub fn resolve(&self, file: &Rc<File>, expr: &Expr, is_called: bool) -> Value {
        self.steps.set(0);
        self.value(file, expr, is_called)
    }

    fn bounded<T>(&self, otherwise: T, step: impl FnOnce() -> T) -> T {
        self.steps.set(self.steps.get() + 1);
        if self.steps.get() > MAX_STEPS || self.depth.get() > MAX_DEPTH {
            return otherwise;
        }
        self.depth.set(self.depth.get() + 1);
        let result = step();
        self.depth.set(self.depth.get() - 1);
        result
    }

    fn value(&self, file: &Rc<File>, expr: &Expr, is_called: bool) -> Value {
        self.bounded(Value::Unknown, || match expr {
            Expr::Unknown => Value::Unknown,
            Expr::BuiltIn => Value::Foreign(String::new()),
            Expr::Name(name, offset) => {
                self.asking(is_called, || self.look_up(file, name, *offset))
            }
            Expr::Member(holder, name) => {
                let holder = match self.contents(self.value(file, holder, false)) {
                    Value::Foreign(of) => {
                        java_package(file, holder, name).unwrap_or(Value::Foreign(of))
                    }
                    other => other,
                };
                // A value may be of a subtype, but a package has only the classes that are in it.
                let lacking = if matches!(holder, Value::Package(..)) {
                    Value::Foreign(name.clone())
                } else {
                    Value::Unknown
                };
                self.asking(is_called, || self.member(&holder, name).unwrap_or(lacking))
            }
            Expr::Call(callee) => self.result(file, callee),
            Expr::OwnType(offset) => self
                .own_type(file, *offset)
                .map_or(Value::Unknown, |place| self.owner(&place)),
            Expr::Bases(offset) => self
                .own_type(file, *offset)
                .map_or(Value::Unknown, Value::Bases),
            Expr::Module(spelt) => self.module(file, spelt),
            Expr::Wrapped(inner) => Value::Wrapped(Box::new(self.value(file, inner, false))),
            Expr::Unwrapped(inner) => match self.contents(self.value(file, inner, false)) {
                Value::Wrapped(inner) => *inner,
                _ => Value::Unknown,
            },
        })
    }

    fn asking(&self, is_called: bool, ask: impl FnOnce() -> Value) -> Value {
        let before = self.is_called.replace(is_called);
        let value = ask();
        self.is_called.set(before);
        value
    }

    /// What calling `callee` gives.
    fn result(&self, file: &Rc<File>, callee: &Expr) -> Value {
        if let Expr::Member(holder, name) = callee
            && file.names.family == Some(Family::Rust)
            && let Some(same) = [
                "unwrap", "expect", "clone", "default", "as_ref", "as_mut", "map_err",
            ]
            .iter()
            .position(|each| each == name)
        {
            match self.contents(self.value(file, holder, false)) {
                Value::Wrapped(inner) if same < 2 => return *inner,
                holder @ Value::Wrapped(_) => return holder,
                holder @ Value::Holder(_) if matches!(same, 2 | 3) => return holder,
                _ => {}
            }
        }
        match self.value(file, callee, true) {
            Value::Symbol(symbol) => match &symbol.binding().meaning {
                Meaning::Function { returns, .. } => self.value(&symbol.place.0, returns, false),
                // A variant gives its enum.
                Meaning::Holder(_)
                    if symbol.binding().is_member
                        && file.names.family == Some(Family::Rust)
                        && symbol.place.kind() == ScopeKind::Type =>
                {
                    Value::Holder(symbol.place)
                }
                Meaning::Holder(_) => self.contents(Value::Symbol(symbol)),
                // A type parameter has the members of its bound.
                _ if symbol.name.starts_with(char::is_uppercase)
                    && file.names.family != Some(Family::Python) =>
                {
                    self.contents(Value::Symbol(symbol))
                }
                _ => Value::Unknown,
            },
            // A foreign function can give anything, and any foreign type of Go may be an interface.
            Value::Foreign(name) => {
                let is_type = name.starts_with(char::is_uppercase)
                    || ["", "str", "list", "dict", "set", "bytes", "int"].contains(&name.as_str());
                let is_telling = is_type
                    && !ANYTHING.contains(&name.as_str())
                    && file.names.family != Some(Family::Go);
                if is_telling {
                    Value::Foreign(name)
                } else {
                    Value::Unknown
                }
            }
            Value::Wrapped(inner) => Value::Wrapped(Box::new(self.contents(*inner))),
            other => other,
        }
    }

    /// What a symbol holds: the value of a variable, or the members of a type.
    fn contents(&self, value: Value) -> Value {
        let Value::Symbol(symbol) = value else {
            return value;
        };
        let (file, own) = (&symbol.place.0, symbol.binding());
        let of = |binding: &Binding| match &binding.meaning {
            Meaning::Holder(scope) => Value::Holder(Place(Rc::clone(file), *scope)),
            Meaning::Value(expr) | Meaning::Alias(expr) => self.bounded(Value::Unknown, || {
                self.contents(self.value(file, expr, false))
            }),
            Meaning::Function { .. } => Value::Unknown,
        };
        let value = of(own);
        // A Python variable that is also given something of another type may hold either.
        let mut others = file
            .names
            .bound(&symbol.name)
            .iter()
            .filter(|other| other.scope == own.scope && other.offset != own.offset);
        let differs = |other: &Binding| match (&value, of(other)) {
            (Value::Holder(own), Value::Holder(other)) => !own.is(&other),
            (Value::Holder(_), _) | (Value::Foreign(_), Value::Foreign(_)) => false,
            _ => true,
        };
        if file.names.family == Some(Family::Python) && others.any(differs) {
            Value::Unknown
        } else {
            value
        }
    }

    fn own_type(&self, file: &Rc<File>, offset: usize) -> Option<Place> {
        let scope = file
            .names
            .scopes_at(offset)
            .find(|index| file.names.scopes[*index].kind.has_members())?;
        Some(Place(Rc::clone(file), scope))
    }

    /// The type whose members a scope holds.
    pub fn owner(&self, place: &Place) -> Value {
        match place.kind() {
            ScopeKind::Extension => {
                self.contents(self.value(&place.0, &place.0.names.scopes[place.1].owner, false))
            }
            _ => Value::Holder(place.clone()),
        }
    }

    /// The binding of `name` in one scope, among those that `admits`.
    fn bound(&self, place: &Place, name: &str, admits: impl Fn(&Binding) -> bool) -> Option<Value> {
        let names = &place.0.names;
        let all = names
            .bound(name)
            .iter()
            .enumerate()
            .filter(|(_, each)| each.scope == place.1 && admits(each));
        let is_strict = names.family == Some(Family::Java)
            || (names.family == Some(Family::Rust) && place.kind().has_members());
        let fits = |each: &Binding| match each.meaning {
            Meaning::Value(_) => {
                !is_strict || !self.is_called.get() || name.starts_with(char::is_uppercase)
            }
            Meaning::Function { .. } => {
                names.family != Some(Family::Java)
                    || self.is_called.get()
                    || names
                        .bound(name)
                        .iter()
                        .all(|other| !matches!(other.meaning, Meaning::Value(_)))
            }
            _ => true,
        };
        // A definition goes before an import of its name, and of a variable the latest counts.
        let rank = |(index, each): &(usize, &Binding)| match each.meaning {
            Meaning::Alias(Expr::Module(_)) if self.is_called.get() => (0, 0),
            Meaning::Alias(Expr::Module(_)) => (1, 1),
            Meaning::Alias(_) => (1, 0),
            Meaning::Value(_) if !each.is_member => (2, *index),
            Meaning::Function { .. }
                if !self.is_called.get() && names.family == Some(Family::Rust) =>
            {
                (0, 0)
            }
            _ => (3, usize::MAX - index),
        };
        let (binding, found) = all.filter(|(_, each)| fits(each)).max_by_key(rank)?;
        Some(match &found.meaning {
            Meaning::Alias(expr) => self.value(&place.0, expr, self.is_called.get()),
            _ => Value::Symbol(Symbol {
                place: place.clone(),
                name: name.to_owned(),
                binding,
            }),
        })
    }

    fn look_up(&self, file: &Rc<File>, name: &str, offset: usize) -> Value {
        let (names, family) = (&file.names, file.names.family);
        if family == Some(Family::Rust) && ["self", "super", "crate"].contains(&name) {
            let own = names
                .scopes_at(offset)
                .find(|index| names.scopes[*index].kind == ScopeKind::Module)
                .unwrap_or(0);
            return match name {
                "crate" => self.opened(self.project.rust_crate(&file.path, name), file),
                "super" => self.parent_module(&Place(Rc::clone(file), own)),
                _ => Value::Holder(Place(Rc::clone(file), own)),
            };
        }
        let (mut is_deferred, mut is_open) = (false, false);
        for index in names.scopes_at(offset) {
            let (scope, place) = (&names.scopes[index], Place(Rc::clone(file), index));
            let sees_members =
                family == Some(Family::Java) || (family == Some(Family::Python) && !is_deferred);
            // The body of a function runs later, and so may use what is declared after it.
            let hoists = is_deferred && matches!(family, Some(Family::Python | Family::Script));
            let is_own_import = |each: &Binding| {
                family == Some(Family::Rust)
                    && matches!(each.meaning, Meaning::Alias(Expr::Name(_, at)) if at == offset)
            };
            let admits = |each: &Binding| {
                (sees_members || !each.is_member)
                    && (hoists || each.visible_from <= offset)
                    && !is_own_import(each)
            };
            let inherited = || {
                (family == Some(Family::Java)
                    && scope.kind.has_members()
                    && offset >= scope.body_start)
                    .then(|| self.inherited(&place, name))
                    .flatten()
            };
            let found = self
                .bound(&place, name, admits)
                .or_else(|| inherited().filter(|value| matches!(value, Value::Symbol(_))));
            if let Some(value) = found {
                return value;
            }

            // The `export *` of a script brings no name into its own file.
            match (family != Some(Family::Script))
                .then(|| self.through_globs(&place, name))
                .flatten()
            {
                Some(Value::Unknown) => is_open = true,
                Some(value) => return value,
                None => {}
            }
            is_deferred |= scope.kind == ScopeKind::Function && offset >= scope.body_start;
        }
        let in_package = match family {
            Some(Family::Go) => self.member(&Value::Folder(folder_of(&file.path)), name),
            Some(Family::Java) => {
                let package = self.project.text(&file.path).and_then(|text| {
                    Some(
                        text.lines()
                            .find_map(|line| line.strip_prefix("package "))?
                            .trim_end_matches([';', ' '])
                            .replace('.', "/"),
                    )
                });
                self.member(
                    &Value::Package(package.unwrap_or_default(), file.path.clone()),
                    name,
                )
                .filter(|value| matches!(value, Value::Symbol(_)))
            }
            Some(Family::Rust) => {
                Some(self.opened(self.project.rust_crate(&file.path, name), file))
                    .filter(|value| matches!(value, Value::Holder(_)))
            }
            _ => None,
        };
        let is_built_in = !is_open
            && !self.extending.iter().any(|other| {
                other
                    .names
                    .bound(name)
                    .iter()
                    .any(|each| !matches!(each.meaning, Meaning::Alias(_)))
            });
        in_package.unwrap_or_else(|| {
            if is_built_in {
                Value::Foreign(name.to_owned())
            } else {
                Value::Unknown
            }
        })
    }

    /// `Unknown` if a module that cannot be looked into may have it.
    fn through_globs(&self, place: &Place, name: &str) -> Option<Value> {
        let mut is_open = false;
        for glob in &place.0.names.scopes[place.1].globs {
            // A glob's own path is not looked up through the globs.
            if first_name(glob) == Some(name) {
                continue;
            }
            match self.contents(self.value(&place.0, glob, false)) {
                Value::Unknown => is_open = true,
                Value::Foreign(_) => {}
                module => match self.bounded(Some(Value::Unknown), || self.member(&module, name)) {
                    Some(Value::Unknown) => is_open = true,
                    Some(Value::Package(..)) | None => {}
                    found => return found,
                },
            }
        }
        is_open.then_some(Value::Unknown)
    }

    fn parent_module(&self, module: &Place) -> Value {
        let names = &module.0.names;
        let mut outer = std::iter::successors(names.scopes[module.1].parent, |index| {
            names.scopes[*index].parent
        });
        match outer.find(|index| names.scopes[*index].kind == ScopeKind::Module) {
            Some(index) => Value::Holder(Place(Rc::clone(&module.0), index)),
            None => self.opened(self.project.rust_parent(&module.0.path), &module.0),
        }
    }

    fn module(&self, from: &Rc<File>, spelt: &str) -> Value {
        let key = (from.path.clone(), spelt.to_owned());
        if let Some(known) = self.modules.borrow().get(&key) {
            return known.clone();
        }
        let value = match from
            .names
            .family
            .map(|family| self.project.module(family, &from.path, spelt))
        {
            // Its last parts may be classes.
            Some(Module::Package(path)) => path.split('/').fold(
                Value::Package(String::new(), from.path.clone()),
                |holder, name| {
                    self.member(&self.contents(holder), name)
                        .unwrap_or_else(|| Value::Foreign(name.to_owned()))
                },
            ),
            module => self.opened(module.unwrap_or(Module::Unknown), from),
        };
        self.modules.borrow_mut().insert(key, value.clone());
        value
    }

    fn opened(&self, module: Module, from: &File) -> Value {
        match module {
            Module::File(path) => self
                .project
                .file(&path)
                .map_or(Value::Unknown, |file| Value::Holder(Place(file, 0))),
            Module::Folder(folder) => Value::Folder(folder),
            Module::Package(path) => Value::Package(path, from.path.clone()),
            Module::Foreign => Value::Foreign("module".to_owned()),
            Module::Unknown => Value::Unknown,
        }
    }
}

fn first_name(expr: &Expr) -> Option<&str> {
    match expr {
        Expr::Member(holder, _) => first_name(holder),
        Expr::Name(name, _) => Some(name),
        _ => None,
    }
}

/// The package before a class that is written in full, as `db.util` is in `db.util.Pool`. No import binds its first name.
fn java_package(file: &File, holder: &Expr, class: &str) -> Option<Value> {
    fn folder(expr: &Expr) -> Option<String> {
        let (outer, name) = match expr {
            Expr::Member(outer, name) => (folder(outer)? + "/", name),
            Expr::Name(name, _) => (String::new(), name),
            _ => return None,
        };
        name.starts_with(char::is_lowercase).then(|| outer + name)
    }
    let is_class = file.names.family == Some(Family::Java) && class.starts_with(char::is_uppercase);
    Some(Value::Package(
        folder(holder).filter(|_| is_class)?,
        file.path.clone(),
    ))
}
