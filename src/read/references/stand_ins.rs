//! The classes for which the class of a member is passed, though it does not extend them.
//!
//! Python and TypeScript accept any value of the right shape, so `pool.close()` on a declared `Pool` may run the `close` of
//! a `FakePool`. That counts where the two classes look alike, and an instance is seen to go where the other may be expected.

use std::collections::BTreeSet;

use super::resolve::{FileScope, Leads, Resolver, Symbol, Value};
use super::search::Search;
use crate::outline::names::{Conformance, Meaning, ScopeKind};
use crate::source::role::Role;

/// The instances of a class are followed with those of so many of its subclasses.
const MAX_SUBCLASSES: usize = 8;
/// From so many names of classes, variables and functions they are followed further.
const MAX_CARRIER_NAMES: usize = 24;

/// What is known so far. The search must have the `classes` and `carriers` before `stood_for` is whole.
#[derive(Default)]
pub(super) struct StandIns {
    /// The member's class, and its subclasses.
    pub classes: Vec<FileScope>,
    /// The variables, fields and functions that hold or give one of their instances.
    pub carriers: Vec<Symbol>,
    /// The members of other classes whose uses may reach the member.
    pub stood_for: Vec<Symbol>,
}

impl StandIns {
    pub fn of(resolver: &Resolver, search: &Search, member: &Symbol) -> Self {
        let mut found = Self::default();
        let class = member.place();
        let can_stand_in = member.file.naming.conformance == Conformance::DeclaredOrStructural
            && member.is_member()
            && !member.is_constructor();
        let is_test_double = class.kind() != ScopeKind::Interface
            && Role::of(&class.file.path, [None; 2]) == Role::Test;
        // An object literal has no name to follow. In a test, one with methods is a fake.
        let is_fake_object = is_test_double
            && class.kind() == ScopeKind::Object
            && member.binding().signature().is_some();
        if !can_stand_in || (class.name().is_empty() && !is_fake_object) {
            return found;
        }
        let mut namesakes = used_through_declared_types(resolver, search, member);
        namesakes.retain(|other| looks_like(resolver, &class, &other.place()));
        if is_fake_object || namesakes.is_empty() {
            found.stood_for = namesakes;
            return found;
        }
        found.classes.push(class.clone());
        let subclasses = resolver.descendants(&class);
        found
            .classes
            .extend(subclasses.iter().take(MAX_SUBCLASSES).cloned());
        let expected = if found.find_carriers(search) || is_test_double {
            found.expected_types(resolver, search)
        } else {
            // To follow a type that is used all over would take the whole root, so it may go anywhere.
            found.carriers.clear();
            Leads::unknown()
        };
        for other in namesakes {
            let other_class = other.place();
            let has_other = |declared: &FileScope| {
                *declared == other_class || resolver.descends(declared, &other_class).is_some()
            };
            let is_passed_for_it = expected
                .values
                .iter()
                .filter_map(Value::place)
                .any(has_other);
            // One method in common is too little to take a class outside tests for another.
            let needed = methods_of(resolver, &other_class);
            let fits_anywhere = is_test_double
                || (class.kind() == ScopeKind::Type
                    && needed.len() > 1
                    && needed.is_subset(&methods_of(resolver, &class)));
            if is_passed_for_it || (expected.has_unknown() && fits_anywhere) {
                found.stood_for.push(other);
            }
        }
        found
    }

    /// Also the carriers that are given their value by another: `pool = make()`. Returns whether all were followed.
    fn find_carriers(&mut self, search: &Search) -> bool {
        let mut names: Vec<_> = self
            .classes
            .iter()
            .map(|class| class.name().to_owned())
            .collect();
        let mut followed = 0;
        while followed < names.len().min(MAX_CARRIER_NAMES) {
            let name = names[followed].clone();
            followed += 1;
            for (file, _) in search.occurrences_of(&name) {
                for id in file.names.binding_ids() {
                    let binding = &file.names[id];
                    let given = match &binding.meaning {
                        Meaning::Value(held) => held,
                        Meaning::Function(signature) => &signature.returns,
                        Meaning::Holder(_) | Meaning::Alias(_) => continue,
                    };
                    if given.names_type(&name) {
                        self.carriers.push(Symbol::new(file, id));
                        if !names.contains(&binding.name) {
                            names.push(binding.name.clone());
                        }
                    }
                }
            }
        }
        followed == names.len()
    }

    /// What is expected at all the places to which the classes and their carriers are handed.
    fn expected_types(&self, resolver: &Resolver, search: &Search) -> Leads {
        let mut words: BTreeSet<_> = self.classes.iter().map(FileScope::name).collect();
        words.extend(
            self.carriers
                .iter()
                .map(|each| each.binding().name.as_str()),
        );
        let is_followed = |value: &Value| match value {
            Value::Symbol(symbol) => {
                let is_class = |class: &FileScope| {
                    class.file.id == symbol.file.id && class.name() == symbol.binding().name
                };
                let is_carrier = |each: &Symbol| {
                    each.place() == symbol.place() && each.binding().name == symbol.binding().name
                };
                self.classes.iter().any(is_class) || self.carriers.iter().any(is_carrier)
            }
            other => other.is_unknown(),
        };
        let mut expected = Leads::default();
        for word in words {
            for (file, indices) in search.occurrences_of(word) {
                for index in indices {
                    let Some(place) = &file.names.occurrences[*index].handed_to else {
                        continue;
                    };
                    let meant = resolver.occurrence(file, *index);
                    if meant
                        .iter()
                        .any(|leads| leads.values.iter().any(is_followed))
                    {
                        expected.merge(resolver.values(file, place).or_unknown());
                    }
                }
            }
        }
        expected
    }
}

/// The members of other classes that have the name of `member`, and that are used on a value of a declared type.
fn used_through_declared_types(
    resolver: &Resolver,
    search: &Search,
    member: &Symbol,
) -> Vec<Symbol> {
    let mut found: Vec<Symbol> = Vec::new();
    for (file, indices) in search.occurrences_of(&member.binding().name) {
        if file.naming.family != member.file.naming.family {
            continue;
        }
        for leads in indices
            .iter()
            .flat_map(|index| resolver.occurrence(file, *index))
        {
            for other in leads.symbols() {
                // What is used through an interface reaches any class or object that fits it, with no need of this.
                let kind = if member.place().kind() == ScopeKind::Interface {
                    ScopeKind::Interface
                } else {
                    ScopeKind::Type
                };
                let is_of_other_class =
                    other.place().kind() == kind && other.place() != member.place();
                if leads.is_declared && is_of_other_class && !found.contains(other) {
                    found.push(other.clone());
                }
            }
        }
    }
    found
}

/// Whether neither class extends the other, and they share at least half of the smaller one's methods.
fn looks_like(resolver: &Resolver, class: &FileScope, other: &FileScope) -> bool {
    if resolver.descends(class, other).is_some() || resolver.descends(other, class).is_some() {
        return false;
    }
    let (own, others) = (methods_of(resolver, class), methods_of(resolver, other));
    2 * own.intersection(&others).count() >= own.len().min(others.len())
}

/// The names of the public methods that a class declares or inherits. Of an interface, the fields count too.
fn methods_of(resolver: &Resolver, class: &FileScope) -> BTreeSet<String> {
    let ancestry = resolver.ancestry(class);
    let ancestors = ancestry.in_root.iter().map(|ancestor| &ancestor.place);
    let mut names = BTreeSet::new();
    for place in [class].into_iter().chain(ancestors) {
        for name in place.file.names.names_in(place.id) {
            let is_method = |each: Symbol| {
                (each.binding().signature().is_some() || place.kind() == ScopeKind::Interface)
                    && !each.is_constructor()
            };
            if !name.starts_with(['_', '#']) && place.symbols(name).any(is_method) {
                names.insert(name.to_owned());
            }
        }
    }
    names
}
