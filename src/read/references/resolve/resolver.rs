//! The state of a resolution: the answers so far, and the bounds that keep cycles of imports and types from running on.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::value::{FileScope, Leads};
use crate::outline::names::{BindingId, Namespaces, ScopeId};
use crate::read::references::project::Project;

/// One expression is followed for at most so many steps, and so deep. Past that it is unknown.
const MAX_STEPS: usize = 5000;
const MAX_DEPTH: usize = 80;

/// Its answers hold for the files as they were parsed, so a search that parses more makes a new one.
pub(crate) struct Resolver<'a> {
    pub project: &'a Project<'a>,
    answers: RefCell<FxHashMap<Question, Leads>>,
    /// The questions that are being answered, the outermost first.
    open: RefCell<Vec<Question>>,
    /// The index in `open` of the outermost question that the present one has run into again.
    cycle_start: Cell<usize>,
    steps: Cell<usize>,
    depth: Cell<usize>,
    pub(super) ancestries: RefCell<FxHashMap<ScopeKey, Rc<Supertypes>>>,
    pub(super) descendants: RefCell<FxHashMap<ScopeKey, Rc<Vec<FileScope>>>>,
}

/// The id of a file, and one of its scopes.
type ScopeKey = (usize, ScopeId);

/// A question about one file.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Question {
    pub file: usize,
    pub about: Topic,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Topic {
    Contents(BindingId),
    Alias(BindingId, Namespaces),
    Module(String),
    Unbound(String, Namespaces),
    Member(ScopeId, String, Namespaces),
    /// A member's name, on a holder that is not known.
    InFolder(String, Namespaces),
    /// A package, and a name in it.
    InPackage(String, String, Namespaces),
    /// The module that one of a scope's globs imports from, by the glob's index.
    Glob(ScopeId, usize),
    Owner(ScopeId),
    /// One of the things that an occurrence refers to, by their indices.
    Occurrence(usize, usize),
}

/// All that a type extends or declares that it implements, at any remove, the nearest first.
#[derive(Default)]
pub(crate) struct Supertypes {
    pub in_root: Vec<Ancestor>,
    /// The names of the bases that are foreign, or were not found.
    pub outside: Vec<String>,
    /// Whether a base is made by code or hidden behind an alias, so that it may be any type of the root.
    pub has_hidden_base: bool,
    /// Whether some base is neither found in the root nor proven to be outside it.
    pub has_unknown_base: bool,
    /// The package of the nearest base that is proven to be outside the root.
    pub package: Option<Rc<str>>,
}

#[derive(Clone)]
pub(crate) struct Ancestor {
    pub place: FileScope,
    /// False where it was found by a name that several types have, or past an import that could not be followed.
    pub is_proven: bool,
}

impl<'a> Resolver<'a> {
    pub fn new(project: &'a Project<'a>) -> Self {
        Self {
            project,
            answers: RefCell::default(),
            open: RefCell::default(),
            cycle_start: Cell::new(usize::MAX),
            steps: Cell::new(0),
            depth: Cell::new(0),
            ancestries: RefCell::default(),
            descendants: RefCell::default(),
        }
    }

    /// Takes one step, if the bounds allow it. A step at the top begins a new count.
    pub(super) fn step(&self, step: impl FnOnce() -> Leads) -> Leads {
        let depth = self.depth.get();
        self.steps
            .set(if depth == 0 { 0 } else { self.steps.get() + 1 });
        if self.steps.get() > MAX_STEPS || depth > MAX_DEPTH {
            // The answers on the way here are weaker than they could be, so none but the outermost is kept.
            self.cycle_start.set(0);
            return Leads::unknown();
        }
        self.depth.set(depth + 1);
        let leads = step();
        self.depth.set(depth);
        leads
    }

    /// The answer that was found before, or else what `find` gives. A question that comes up again while it is being
    /// answered gets `in_cycle`, and the answers that rest on that are not kept.
    pub(super) fn remembered(
        &self,
        file: usize,
        about: Topic,
        in_cycle: fn() -> Leads,
        find: impl FnOnce() -> Leads,
    ) -> Leads {
        let question = Question { file, about };
        if let Some(answer) = self.answers.borrow().get(&question) {
            return answer.clone();
        }
        if let Some(index) = self.open.borrow().iter().position(|open| *open == question) {
            self.cycle_start.set(self.cycle_start.get().min(index));
            return in_cycle();
        }
        let index = self.open.borrow().len();
        self.open.borrow_mut().push(question.clone());
        let outer_cycle_start = self.cycle_start.replace(usize::MAX);
        let answer = self.step(find);
        self.open.borrow_mut().pop();
        if self.cycle_start.get() >= index {
            self.answers.borrow_mut().insert(question, answer.clone());
            self.cycle_start.set(outer_cycle_start);
        } else {
            self.cycle_start
                .set(self.cycle_start.get().min(outer_cycle_start));
        }
        answer
    }
}
