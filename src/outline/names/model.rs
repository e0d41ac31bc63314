//! The scopes, bindings and occurrences of one file. Offsets are bytes, and lines count from 1.

use std::ops::{Index, IndexMut, Range, RangeInclusive};

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::expr::{Argument, Expr, Namespaces, ScopeId};

/// The name under which `export default` binds its value.
pub(crate) const DEFAULT_EXPORT: &str = "default";
/// The name under which `module.exports = …` binds its value. No identifier can spell it.
pub(crate) const WHOLE_EXPORT: &str = "module.exports";
/// A method's call of its base is looked for so far below its name.
const MAX_LINES_TO_SUPER: usize = 200;

#[derive(Default)]
pub(crate) struct Names {
    /// In the order of their starts. The first is the whole file.
    pub(super) scopes: Vec<LexicalScope>,
    pub(super) bindings: Vec<Binding>,
    /// The extensions, by the name of the type that they extend.
    pub(super) extensions: FxHashMap<String, Vec<ScopeId>>,
    /// Each place in code where a wanted word stands, in order.
    pub occurrences: Vec<Occurrence>,
    /// The wanted words that stand in comments, once for each time.
    pub in_comments: Vec<String>,
    /// Those in strings, each with its line.
    pub in_strings: Vec<(String, usize)>,
    /// The calls of a constructor that no name stands for.
    pub implicit_calls: Vec<ImplicitCall>,
    /// The lambdas and method references, in a language where they implement interfaces.
    pub lambdas: Vec<Lambda>,
    /// Whether the grammar met a syntax error anywhere.
    pub has_errors: bool,
    /// The package that the file says it belongs to, in Go and Java.
    pub package: String,
    /// Go's imports that give no name. Each binds the name that the imported package declares for itself.
    pub unnamed_imports: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BindingId(pub(super) usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ScopeKind {
    Module,
    Function,
    /// Also an arrow function or a lambda, which has no `this` of its own.
    Block,
    Type,
    Interface,
    /// An object literal. Its base is the type that its context expects.
    Object,
    /// Members of a type that is declared elsewhere: an `impl` block, or one method of Go.
    Extension,
}

pub(crate) struct LexicalScope {
    pub kind: ScopeKind,
    pub range: Range<usize>,
    /// What stands before this offset, such as a default value or a base class, is evaluated outside the scope.
    pub body_start: usize,
    /// A part of its range that does not see its names: `items()` in `[x for x in items()]`.
    pub outside: Range<usize>,
    pub parent: Option<ScopeId>,
    /// Empty if it has none. An extension has the name of its type.
    pub name: String,
    /// The line of its name.
    pub line: usize,
    /// The type that an extension adds to, or that Go's `type Admin User` is made from.
    pub owner: Expr,
    pub bases: Vec<Expr>,
    /// The modules all of whose names it imports.
    pub globs: Vec<Expr>,
    /// Whether a glob may take the place of its own bindings: one under Rust's `cfg`, or a spread in JavaScript.
    pub globs_compete: bool,
    pub constructors: Vec<BindingId>,
    pub(super) bound: FxHashMap<String, Vec<BindingId>>,
}

/// One declaration of a name, or one assignment to it. A name may have several in one scope.
pub(crate) struct Binding {
    pub name: String,
    pub scope: ScopeId,
    pub line: usize,
    /// Before this offset, the bare name means something else.
    pub visible_from: usize,
    /// From this offset on it does so again.
    pub visible_until: usize,
    /// Whether it is in scope only on some paths, as after Java's `instanceof`, so that it may not hide an outer one.
    pub is_conditional: bool,
    /// Whether it is a type parameter. Its meaning is then only a bound on the type that it stands for.
    pub is_type_parameter: bool,
    /// Whether it is a member that some code cannot see, so that its name may mean something else there.
    pub is_private: bool,
    pub namespaces: Namespaces,
    pub reach: Reach,
    pub meaning: Meaning,
}

/// How code gets at a binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    /// By its bare name, or through its module.
    Lexical,
    /// Through its type or an instance.
    Member,
    /// Only from other modules, as `b` in `export { a as b }`.
    Export,
}

#[derive(Debug)]
pub(crate) enum Meaning {
    /// A type or a module, with the scope of its members.
    Holder(ScopeId),
    Function(Box<Signature>),
    /// A variable, a field, a property or a type alias, with what it holds.
    Value(Expr),
    /// An import: the same thing under this name.
    Alias(Expr),
}

#[derive(Debug, Default)]
pub(crate) struct Signature {
    pub returns: Expr,
    /// Whether its result has the type of its receiver, which may be a subtype of its own.
    pub returns_receiver: bool,
    /// A value of the type that it shows its first argument to have, if it is a type guard.
    pub guards: Option<Expr>,
    /// Without the one that takes the receiver.
    pub parameters: Vec<Parameter>,
    /// How a method of Rust takes its receiver, such as `&mut self`.
    pub receiver: Option<String>,
    /// Whether it is a method of Java that has no body.
    pub is_abstract: bool,
    /// Whether a call may give more or fewer arguments than there are parameters.
    pub is_variadic: bool,
    /// Whether its head has `override` or `@Override`.
    pub says_override: bool,
    /// Whether it is one platform's version of a function that is declared for all, as Kotlin's `actual` says.
    pub is_for_platform: bool,
    /// Whether a framework calls it for each parameter that has its name, as pytest does a fixture.
    pub is_injected: bool,
    /// The name that those parameters have instead of its own.
    pub injected_as: Option<String>,
}

#[derive(Debug, Default)]
pub(crate) struct Parameter {
    /// Its name, where a call can give it by name.
    pub keyword: Option<String>,
    /// The type's name, to tell overloads apart. `None` where any type may stand, as for a type variable.
    pub type_name: Option<String>,
    /// A value of that type.
    pub value: Expr,
    /// If that is the type of a function: values of its parameters' types.
    pub callback: Vec<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum UseKind {
    Call,
    Import,
    Type,
    /// A further declaration of the same thing: a prototype, an overload's signature or a property's setter.
    Declaration,
    Other,
}

/// A wanted word in code. It declares something, refers to something, or both, as `{ size }` does.
pub(crate) struct Occurrence {
    pub name: String,
    pub line: usize,
    /// The innermost around it.
    pub scope: ScopeId,
    pub kind: UseKind,
    pub declares: Option<BindingId>,
    /// What it refers to. Rust's `Pool { size }` refers to both a field and a variable.
    pub refers_to: Vec<Expr>,
    pub arguments: Option<usize>,
    /// Where its value, or what a call of it gives, is passed, returned or stored: a value of the type expected there.
    pub handed_to: Option<Expr>,
    /// The type among whose bases it stands.
    pub base_of: Option<ScopeId>,
    /// Whether a syntax error nearby may have bent the scopes around it.
    pub is_near_error: bool,
    /// Whether its line reads like the head of an override that it names, whatever the grammar made of it.
    pub follows_override: bool,
}

/// A place that runs a constructor and does not name its class, such as a constant of a Java enum.
pub(crate) struct ImplicitCall {
    pub line: usize,
    pub class: Expr,
    pub arguments: usize,
}

/// A function with no name, which implements the one method of the interface that its place expects.
pub(crate) struct Lambda {
    pub line: usize,
    /// A value of the type that is expected.
    pub expected: Expr,
}

impl Names {
    /// The scopes around `offset`, the innermost first.
    pub fn scopes_at(&self, offset: usize) -> impl Iterator<Item = ScopeId> {
        let begun = self
            .scopes
            .partition_point(|scope| scope.range.start <= offset);
        self.outwards_from(ScopeId(begun.saturating_sub(1)))
            .filter(move |id| *id == ScopeId::FILE || self[*id].range.contains(&offset))
    }

    /// `scope`, and then each scope around it.
    pub fn outwards_from(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |id| self[*id].parent)
    }

    pub fn scope_ids(&self) -> impl Iterator<Item = ScopeId> + use<> {
        (0..self.scopes.len()).map(ScopeId)
    }

    pub fn binding_ids(&self) -> impl Iterator<Item = BindingId> + use<> {
        (0..self.bindings.len()).map(BindingId)
    }

    /// The bindings of `name` in one scope, in order.
    pub fn bound(&self, scope: ScopeId, name: &str) -> &[BindingId] {
        self[scope].bound.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn occurrences_in(&self, lines: RangeInclusive<usize>) -> &[Occurrence] {
        let all = &self.occurrences;
        let first = all.partition_point(|each| each.line < *lines.start());
        let past = all.partition_point(|each| each.line <= *lines.end());
        &all[first..past.max(first)]
    }

    /// Whether a member takes its name from a base: it says so, implements a trait, or calls it through `super`. That
    /// name has to be among the wanted words.
    pub fn overrides(&self, member: BindingId) -> bool {
        let binding = &self[member];
        let holder = &self[binding.scope];
        let is_through_super = |expr: &Expr| match expr {
            Expr::Member(base, word) => {
                word.text == binding.name
                    && matches!(**base, Expr::Bases(class) if class == binding.scope)
            }
            _ => false,
        };
        let below = self.occurrences_in(binding.line..=binding.line + MAX_LINES_TO_SUPER);
        binding
            .signature()
            .is_some_and(|signature| signature.says_override)
            || (holder.kind == ScopeKind::Extension && !holder.bases.is_empty())
            || below
                .iter()
                .flat_map(|each| &each.refers_to)
                .any(is_through_super)
    }

    pub fn extensions_of(&self, type_name: &str) -> &[ScopeId] {
        self.extensions.get(type_name).map_or(&[], Vec::as_slice)
    }

    /// The names that one scope binds, in no order.
    pub fn names_in(&self, scope: ScopeId) -> impl Iterator<Item = &str> {
        self[scope].bound.keys().map(String::as_str)
    }

    /// Gives each line the number that it has in the file from which the text was taken, such as a notebook.
    pub fn renumber(&mut self, line_in_file: impl Fn(usize) -> usize) {
        for scope in &mut self.scopes {
            scope.line = line_in_file(scope.line);
        }
        for binding in &mut self.bindings {
            binding.line = line_in_file(binding.line);
        }
        for (_, line) in &mut self.in_strings {
            *line = line_in_file(*line);
        }
        for occurrence in &mut self.occurrences {
            occurrence.line = line_in_file(occurrence.line);
        }
    }
}

impl Meaning {
    pub fn function(signature: Signature) -> Self {
        Self::Function(Box::new(signature))
    }
}

impl ScopeKind {
    pub fn has_members(self) -> bool {
        matches!(
            self,
            Self::Type | Self::Interface | Self::Object | Self::Extension
        )
    }
}

impl Binding {
    pub fn signature(&self) -> Option<&Signature> {
        match &self.meaning {
            Meaning::Function(signature) => Some(signature),
            _ => None,
        }
    }

    pub fn is_variable(&self) -> bool {
        matches!(self.meaning, Meaning::Value(_))
    }

    pub fn is_alias(&self) -> bool {
        matches!(self.meaning, Meaning::Alias(_))
    }
}

impl Signature {
    /// A function of which only the number of parameters is known.
    pub fn counted(parameters: usize) -> Self {
        Self {
            parameters: (0..parameters).map(|_| Parameter::default()).collect(),
            ..Self::default()
        }
    }

    pub fn parameter(&self, argument: &Argument) -> Option<&Parameter> {
        match argument {
            Argument::Position(index) => self.parameters.get(*index),
            Argument::Keyword(name) => {
                let mut all = self.parameters.iter();
                all.find(|each| each.keyword.as_ref() == Some(name))
            }
        }
    }

    pub fn takes(&self, arguments: usize) -> bool {
        let count = self.parameters.len();
        arguments == count || (self.is_variadic && arguments + 1 >= count)
    }

    /// Whether one can override the other: they have as many parameters, and no two types are known to differ.
    pub fn matches(&self, other: &Self) -> bool {
        let agree = |(own, other): (&Parameter, &Parameter)| {
            own.type_name.is_none() || other.type_name.is_none() || own.type_name == other.type_name
        };
        self.parameters.len() == other.parameters.len()
            && self.parameters.iter().zip(&other.parameters).all(agree)
    }
}

impl Index<ScopeId> for Names {
    type Output = LexicalScope;

    fn index(&self, id: ScopeId) -> &LexicalScope {
        &self.scopes[id.0]
    }
}

impl IndexMut<ScopeId> for Names {
    fn index_mut(&mut self, id: ScopeId) -> &mut LexicalScope {
        &mut self.scopes[id.0]
    }
}

impl Index<BindingId> for Names {
    type Output = Binding;

    fn index(&self, id: BindingId) -> &Binding {
        &self.bindings[id.0]
    }
}

impl IndexMut<BindingId> for Names {
    fn index_mut(&mut self, id: BindingId) -> &mut Binding {
        &mut self.bindings[id.0]
    }
}
