//! The lambdas and method references that implement the one abstract method of a Java interface.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::project::ParsedFile;
use super::resolve::{FileScope, Resolver, Symbol, Value};
use super::search::Search;
use super::verdict::Certainty;
use crate::outline::names::{Expr, Lambda, Meaning, ScopeKind};

pub(super) struct FunctionalInterface {
    pub place: FileScope,
}

impl FunctionalInterface {
    /// The interface of which `method` is the only abstract one.
    pub fn of(method: &Symbol) -> Option<Self> {
        let place = method.place();
        let is_abstract = |each: &Symbol| {
            let binding = each.binding();
            binding
                .signature()
                .is_some_and(|signature| signature.is_abstract)
                && !(each.file.naming.is_implicit_member)(&binding.name)
        };
        if place.kind() != ScopeKind::Interface || !is_abstract(method) {
            return None;
        }
        let names = place.file.names.names_in(place.id);
        let count = names
            .flat_map(|name| place.symbols(name))
            .filter(is_abstract)
            .count();
        (count == 1).then_some(Self { place })
    }

    /// The names of the methods, constructors and fields that take one. A lambda that is given to them does not name it.
    pub fn takers(&self, search: &Search) -> BTreeSet<String> {
        let name = self.place.name();
        let mut takers = BTreeSet::new();
        for (file, _) in search.occurrences_of(name) {
            for binding in file.names.binding_ids().map(|id| &file.names[id]) {
                let takes_it = match &binding.meaning {
                    Meaning::Function(signature) => signature
                        .parameters
                        .iter()
                        .any(|each| each.value.names_type(name)),
                    Meaning::Value(held) => {
                        file.names[binding.scope].kind.has_members() && held.names_type(name)
                    }
                    Meaning::Holder(_) | Meaning::Alias(_) => false,
                };
                if takes_it {
                    takers.insert(binding.name.clone());
                }
                // The constructor of a record takes its fields.
                let holder = &file.names[binding.scope];
                if takes_it && binding.is_variable() && holder.constructors.is_empty() {
                    takers.insert(holder.name.clone());
                }
            }
        }
        takers
    }

    /// How sure it is that a lambda implements it. One that is given to an unknown method with a taker's name may.
    pub fn implemented_by(
        &self,
        resolver: &Resolver,
        file: &Rc<ParsedFile>,
        lambda: &Lambda,
        takers: &BTreeSet<String>,
    ) -> Option<Certainty> {
        let taker = match &lambda.expected {
            Expr::Parameter { callee, .. } => callee,
            other => other,
        };
        let is_given_to_taker = match taker {
            Expr::Scope(class) => takers.contains(&file.names[*class].name),
            named => named
                .last_word()
                .is_some_and(|word| takers.contains(&word.text)),
        };
        if !is_given_to_taker && !lambda.expected.names_type(self.place.name()) {
            return None;
        }
        let expected = resolver.values(file, &lambda.expected).or_unknown();
        let is_it = |value: &Value| value.place() == Some(&self.place);
        if expected.values.iter().all(is_it) {
            return Some(Certainty::Resolved);
        }
        (expected.has_unknown() || expected.values.iter().any(is_it)).then_some(Certainty::Possible)
    }
}
