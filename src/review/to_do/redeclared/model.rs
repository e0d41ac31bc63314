//! Something whose uses have to follow its new declaration, and how those are traced.

use crate::outline::names::{Conformance, UseKind};
use crate::outline::{DeclaredParameter, FunctionHead};
use crate::patch::Change;
use crate::read::references::{Subject, SubjectKind, Usage};
use crate::review::to_do::edited::{EditedFile, owner_in};
use crate::review::words::{after_each, words};

/// The method that Python runs when an instance is called.
const CALL_OPERATOR: &str = "__call__";

#[derive(Default, PartialEq)]
pub(in crate::review::to_do) enum RedeclaredKind {
    #[default]
    Function,
    /// A type whose implicit constructor changed.
    Type,
    /// An interface that has a new required field. Its literals are found by one of its other fields, which `name` and
    /// `line` give.
    Shape,
    /// A field of another type, or another type of function under a name. Unless it is a function's, that type is the
    /// result of its heads.
    Value,
    /// A member that subtypes now have to define. `name` and `line` give its type.
    Required {
        member: String,
        /// In Python, where no word marks a class as abstract, the members that they had to define before.
        siblings: Vec<String>,
    },
}

/// Something whose uses have to follow its new declaration.
#[derive(Default)]
pub(in crate::review::to_do) struct Redeclared {
    pub symbol: String,
    pub name: String,
    /// Its line in the new version.
    pub line: usize,
    pub kind: RedeclaredKind,
    /// The names by which it is called: its own, and for a constructor that of its class.
    pub called_as: Vec<String>,
    pub signatures: Change<String>,
    /// `None` where they cannot be read.
    pub heads: Option<Change<FunctionHead>>,
    /// The other functions of that name in the new version.
    pub overloads: Vec<FunctionHead>,
    /// Whether it is a method that leaves its body to subtypes.
    pub is_abstract: bool,
    /// Whether a new decorator or an annotation may give it other parameters than it shows.
    pub may_be_wrapped: bool,
    /// Whether a compiler would refuse it where it is passed as a value. Only the whole change tells.
    pub breaks_as_value: bool,
}

impl Redeclared {
    pub fn is_constructor(&self) -> bool {
        !matches!(self.kind, RedeclaredKind::Function | RedeclaredKind::Value)
            || self.called_as.len() > 1
    }

    /// The names by which `usage` may call it. A constructor also runs under the name of a subclass or an alias, which is
    /// evident where the line constructs only one type.
    pub fn names_at<'a>(&'a self, usage: &'a Usage) -> Vec<&'a str> {
        let mut names = Vec::from_iter(self.called_as.iter().map(String::as_str));
        let line = usage.text.lines().next().unwrap_or_default();
        let is_called =
            |word: &str| after_each(line, word).any(|rest| rest.starts_with(['(', '<']));
        // `this.pool` is no call of `this`.
        let is_spelt = |word: &str| after_each(line, word).any(|rest| !rest.starts_with('.'));
        if self.is_constructor()
            && usage.kind == UseKind::Call
            && !names.iter().any(|name| is_spelt(name))
        {
            let types =
                words(line).filter(|word| word.starts_with(char::is_uppercase) && is_called(word));
            if let [only] = Vec::from_iter(types)[..] {
                names.push(only);
            }
        }
        names
    }

    /// Whether a call or a read of it gives a value of another type.
    pub fn gives_another_type(&self) -> bool {
        self.heads
            .as_ref()
            .is_some_and(|heads| heads.before.result != heads.after.result)
    }

    /// Whether what is passed or assigned to it may be of another type.
    pub fn takes_another_type(&self) -> bool {
        let Some(Change { before, after }) = &self.heads else {
            return false;
        };
        let is_new =
            |new: &DeclaredParameter| before.parameters.iter().all(|old| old.r#type != new.r#type);
        self.kind == RedeclaredKind::Value || after.parameters.iter().any(is_new)
    }

    /// Whether the language calls it with no mention of its name, as Python does `__call__`, and old calls may not fit.
    /// Not all of those can be found.
    pub fn has_implicit_callers(&self) -> bool {
        let counts = self
            .heads
            .as_ref()
            .map(|heads| heads.as_ref().map(|head| head.parameters.len()));
        let is_special =
            self.name.starts_with("__") && self.name.ends_with("__") && !self.is_constructor();
        is_special && counts.is_some_and(|counts| counts.before != counts.after)
    }

    /// Whether a use is worth a look at its file.
    pub fn is_concerned_with(&self, usage: &Usage) -> bool {
        match self.kind {
            RedeclaredKind::Required { .. } => usage.relation.is_some(),
            _ => usage.kind != UseKind::Import,
        }
    }

    /// What to trace for it, in its `file`.
    pub fn subject(&self, file: &EditedFile) -> Subject {
        let mut subject = Subject::new(file.paths.after.clone(), self.symbol.clone());
        subject.line = Some(self.line);
        match &self.kind {
            // A call that fits no overload is a use of them all, so they are traced as one.
            RedeclaredKind::Function if !self.overloads.is_empty() => subject.line = None,
            RedeclaredKind::Function if self.name == CALL_OPERATOR => {
                subject.kind = SubjectKind::CallOperator
            }
            RedeclaredKind::Function | RedeclaredKind::Type | RedeclaredKind::Value => {}
            RedeclaredKind::Shape => subject.symbol = format!("{}.{}", self.symbol, self.name),
            RedeclaredKind::Required { member, .. } => {
                subject.symbol = owner_in(&self.symbol, member).to_owned();
                // A type of Go that lacks the member no longer implements the interface, so the old text has to tell.
                if file.language().is_some_and(|language| {
                    language.naming().conformance == Conformance::Structural
                }) {
                    subject.kind = SubjectKind::Interface {
                        new_member: member.clone(),
                    };
                    subject.removed_from = Some(file.texts.before.clone());
                    subject.line = None;
                }
            }
        }
        subject
    }
}
