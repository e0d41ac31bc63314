//! As much of an expression or a type as tells what it refers to, in one form for all languages.

use super::syntax::WordList;

/// One of a file's scopes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ScopeId(pub(super) usize);

impl ScopeId {
    pub const FILE: Self = Self(0);
}

/// The kinds of name that a language keeps apart, as a set. A use can mean a binding only if their sets meet.
///
/// In Rust, `x.len` is a [`Self::FIELD`] and `x.len()` a [`Self::METHOD`]. In Python either can be anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Namespaces(u8);

impl Namespaces {
    pub const NONE: Self = Self(0);
    /// Types and modules.
    pub const TYPE: Self = Self(1);
    pub const VALUE: Self = Self(2);
    pub const FIELD: Self = Self(4);
    pub const METHOD: Self = Self(8);
    pub const MACRO: Self = Self(16);
    pub const ALL: Self = Self(31);

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub const fn shared_with(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub const fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// A name at its place in the file.
#[derive(Clone, Debug)]
pub(crate) struct Word {
    pub text: String,
    /// In bytes.
    pub offset: usize,
    /// The kinds of binding that it can mean there.
    pub namespaces: Namespaces,
}

#[derive(Clone, Debug, Default)]
pub(crate) enum Expr {
    /// Whatever is not understood. It may be anything.
    #[default]
    Unknown,
    /// `None` or `null`, which has no members.
    Nothing,
    /// A literal, or a type that the language has built in.
    BuiltIn,
    /// A name that its syntax alone shows to be a variable or a label, such as PHP's `$total`.
    Local,
    Name(Word),
    Member(Box<Expr>, Word),
    /// `arguments` is their number, unless a spread hides it.
    Call {
        callee: Box<Expr>,
        arguments: Option<usize>,
    },
    /// `new Pool(3)`.
    New {
        class: Box<Expr>,
        arguments: Option<usize>,
    },
    /// A value that is declared to have this type. It may be of a subtype.
    Instance(Box<Expr>),
    /// A value of a type that is known to be no interface, such as Go's `*Pool`.
    Concrete(Box<Expr>),
    /// A value of a generic type, with a value of its first argument: `Vec<Pool>`.
    Generic {
        head: Box<Expr>,
        argument: Box<Expr>,
    },
    /// An array or an optional of these values.
    Container(Box<Expr>),
    /// What a loop, an index or `?` takes out of a container.
    Item(Box<Expr>),
    /// One of these.
    Either(Vec<Expr>),
    /// The first, if all that it may be is known. Otherwise either. What a foreign type has is not known.
    Otherwise(Box<Expr>, Box<Expr>),
    /// The type or module that has this scope.
    Scope(ScopeId),
    /// The same for a scope that has yet to be opened, such as an object literal's, by the offset of its start.
    ScopeAt(usize),
    /// What the type that has this scope extends: `super`.
    Bases(ScopeId),
    /// A module, as an import spells it.
    Module(String),
    /// What `require` gives: the value that the module exports as a whole, or else the module.
    Required(String),
    /// The keyword of an argument: `size` in `Pool(size=3)`. It is a parameter of the callee, or else sets a field.
    Keyword(Box<Expr>, Word),
    /// A value of the type that a function tests its argument for. It is nothing if the function is no type guard.
    Guarded(Box<Expr>),
    /// A value of the type that a function declares for one of its parameters.
    Parameter {
        callee: Box<Expr>,
        argument: Argument,
    },
}

/// How a call says which parameter a value is for.
#[derive(Clone, Debug)]
pub(crate) enum Argument {
    Position(usize),
    Keyword(String),
}

impl Expr {
    pub fn member(self, word: Word) -> Self {
        Self::Member(Box::new(self), word)
    }

    pub fn called(self, arguments: Option<usize>) -> Self {
        Self::Call {
            callee: Box::new(self),
            arguments,
        }
    }

    pub fn constructed(self, arguments: Option<usize>) -> Self {
        Self::New {
            class: Box::new(self),
            arguments,
        }
    }

    pub fn instance(self) -> Self {
        Self::Instance(Box::new(self))
    }

    pub fn generic(self, argument: Self) -> Self {
        Self::Generic {
            head: Box::new(self),
            argument: Box::new(argument.instance()),
        }
    }

    pub fn container(self) -> Self {
        Self::Container(Box::new(self))
    }

    pub fn item(self) -> Self {
        Self::Item(Box::new(self))
    }

    /// What the function `self` gives to its callback first, if it is one of the `methods` of a container.
    pub fn item_for_callback(&self, methods: WordList) -> Option<Self> {
        match self {
            Self::Member(container, method) if methods.has(&method.text) => {
                Some(container.clone().item())
            }
            _ => None,
        }
    }

    pub fn parameter(self, argument: Argument) -> Self {
        Self::Parameter {
            callee: Box::new(self),
            argument,
        }
    }

    /// The same, with its last name able to mean only these kinds of binding.
    pub fn within(mut self, namespaces: Namespaces) -> Self {
        if let Self::Name(word) | Self::Member(_, word) = &mut self {
            word.namespaces = namespaces;
        }
        self
    }

    /// The type without its arguments: `Base` of `Base<T>`.
    pub fn head(&self) -> &Self {
        match self {
            Self::Generic { head, .. } | Self::Instance(head) | Self::Concrete(head) => head.head(),
            other => other,
        }
    }

    /// Whether it declares or makes a value of a type of this name, as `Pool | null` and `Pool(3)` do.
    pub fn names_type(&self, name: &str) -> bool {
        match self {
            Self::Instance(inner)
            | Self::Call { callee: inner, .. }
            | Self::New { class: inner, .. } => inner.names_type(name),
            Self::Generic { head, argument } => head.names_type(name) || argument.names_type(name),
            Self::Either(choices) => choices.iter().any(|each| each.names_type(name)),
            _ => self.last_word().is_some_and(|word| word.text == name),
        }
    }

    /// `c` of `a.b.c`.
    pub fn last_word(&self) -> Option<&Word> {
        match self {
            Self::Name(word) | Self::Member(_, word) | Self::Keyword(_, word) => Some(word),
            _ => None,
        }
    }

    /// `a` of `a.b.c`, or the module or other expression that stands there.
    pub fn start(&self) -> &Self {
        match self {
            Self::Member(holder, _) => holder.start(),
            other => other,
        }
    }

    /// The part that ends in the name at `offset`: `a.b` of `a.b(x).c`, given the offset of `b`.
    pub(super) fn part_ending_at(&self, offset: usize) -> Option<ExprPart<'_>> {
        if self.last_word().is_some_and(|word| word.offset == offset) {
            return Some(ExprPart {
                expr: self,
                is_called: false,
                arguments: None,
            });
        }
        match self {
            Self::Call { callee, arguments }
            | Self::New {
                class: callee,
                arguments,
            } => {
                let mut part = callee.part_ending_at(offset)?;
                if std::ptr::eq(part.expr, callee.head()) {
                    part.is_called = true;
                    part.arguments = *arguments;
                }
                Some(part)
            }
            Self::Member(inner, _)
            | Self::Instance(inner)
            | Self::Concrete(inner)
            | Self::Container(inner)
            | Self::Item(inner) => inner.part_ending_at(offset),
            Self::Generic { head, argument } => head
                .part_ending_at(offset)
                .or_else(|| argument.part_ending_at(offset)),
            Self::Either(choices) => choices.iter().find_map(|each| each.part_ending_at(offset)),
            _ => None,
        }
    }
}

/// A name or a member inside a longer expression.
pub(super) struct ExprPart<'a> {
    pub expr: &'a Expr,
    pub is_called: bool,
    pub arguments: Option<usize>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_name_before_the_brackets_is_called() {
        let word = |text: &str, offset| Word {
            text: text.to_owned(),
            offset,
            namespaces: Namespaces::ALL,
        };
        // a.b(x).c
        let call = Expr::Name(word("a", 0))
            .member(word("b", 2))
            .called(Some(1));
        let whole = call.member(word("c", 7));
        let arguments = |offset| whole.part_ending_at(offset).map(|part| part.arguments);
        assert_eq!(
            [0, 2, 4, 7].map(arguments),
            [Some(None), Some(Some(1)), None, Some(None)]
        );
    }
}
