//! Scopes, bindings and uses.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::Serialize;

/// The languages whose names are resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Python,
    Script,
    Rust,
    Go,
    Java,
}

/// As much of an expression or a type as tells what it refers to. Offsets are bytes of the file.
#[derive(Clone, Debug, Default)]
pub(crate) enum Expr {
    #[default]
    Unknown,
    /// A literal, or a type that the language has built in.
    BuiltIn,
    Name(String, usize),
    Member(Box<Expr>, String),
    /// What calling it gives. For a type that is an instance, so a value of a declared type is written this way too.
    Call(Box<Expr>),
    /// The type around this offset.
    OwnType(usize),
    /// What that type extends.
    Bases(usize),
    /// As an import spells it.
    Module(String),
    /// Rust's `Option` or `Result` of a type, and what `?` takes out of one.
    Wrapped(Box<Expr>),
    Unwrapped(Box<Expr>),
}

impl Expr {
    pub(super) fn member(self, name: &str) -> Self {
        Self::Member(Box::new(self), name.to_owned())
    }

    pub(super) fn called(self) -> Self {
        Self::Call(Box::new(self))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ScopeKind {
    Module,
    Function,
    Block,
    Type,
    Interface,
    /// Members of a type that is declared elsewhere: an `impl` block, or a method of Go.
    Extension,
}

pub(crate) struct Scope {
    pub kind: ScopeKind,
    pub range: Range<usize>,
    pub body_start: usize,
    pub parent: Option<usize>,
    pub name: String,
    /// The type that an extension adds to.
    pub owner: Expr,
    pub bases: Vec<Expr>,
    /// The modules all of whose names it imports.
    pub globs: Vec<Expr>,
}

#[derive(Debug)]
pub(crate) enum Meaning {
    /// A type or a module, with the scope of its members.
    Holder(usize),
    Function {
        returns: Expr,
        parameters: Option<usize>,
    },
    Value(Expr),
    /// An import: the same thing under this name.
    Alias(Expr),
}

pub(crate) struct Binding {
    pub scope: usize,
    pub line: usize,
    pub offset: usize,
    /// Before this offset the name means something else.
    pub visible_from: usize,
    /// Whether it is reached through its type.
    pub is_member: bool,
    pub meaning: Meaning,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum UseKind {
    Call,
    Import,
    Type,
    Other,
}

pub(crate) struct Use {
    pub name: String,
    pub line: usize,
    pub kind: UseKind,
    /// `Unknown` for a key or a label, and in a language with no rules.
    pub expr: Expr,
    /// Whether only a member can be meant, as after the `.` of a value in Rust.
    pub needs_member: bool,
    pub arguments: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Names {
    pub family: Option<Family>,
    /// In the order of their starts. The first is the file.
    pub scopes: Vec<Scope>,
    pub bindings: FxHashMap<String, Vec<Binding>>,
    pub uses: Vec<Use>,
    /// How often the wanted names stand in comments and in strings.
    pub in_comments: usize,
    pub in_strings: usize,
}

impl Names {
    /// The scopes around `offset`, the innermost first.
    pub fn scopes_at(&self, offset: usize) -> impl Iterator<Item = usize> {
        let last = self
            .scopes
            .partition_point(|scope| scope.range.start <= offset)
            .checked_sub(1);
        let outwards = std::iter::successors(last, |index| self.scopes[*index].parent);
        outwards.filter(move |index| *index == 0 || self.scopes[*index].range.contains(&offset))
    }

    pub fn bound(&self, name: &str) -> &[Binding] {
        self.bindings.get(name).map_or(&[], Vec::as_slice)
    }
}

impl ScopeKind {
    pub fn has_members(self) -> bool {
        matches!(self, Self::Type | Self::Interface | Self::Extension)
    }
}
