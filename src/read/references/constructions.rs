//! Which calls of a class run the constructor that is the target.

use super::resolve::{FileScope, Leads, Resolver, Symbol, Value, fitting};
use super::verdict::{Certainty, Verdict};

/// The constructor that is asked about.
pub(super) struct Constructor<'a, 'p> {
    pub resolver: &'a Resolver<'p>,
    /// The bindings that declare it.
    pub symbols: &'a [Symbol],
}

impl Constructor<'_, '_> {
    /// What a call with so many arguments is to the constructor, if the callee is one of `classes`.
    pub fn run_by(&self, classes: &Leads, arguments: Option<usize>) -> Option<Verdict> {
        let of_class = |class: &Value| {
            let constructors = match class {
                Value::Holder(class) => self.constructors(Some(class), class),
                Value::Bases(class) => self.constructors(None, class),
                _ => return None,
            };
            let constructors = fitting(constructors, arguments);
            let is_run = constructors.symbols().any(|found| self.is(found));
            let is_proven = constructors.symbols().all(|found| self.is(found)) && !classes.is_split;
            is_run.then_some(Verdict::used(Certainty::proven_if(is_proven)))
        };
        classes.values.iter().filter_map(of_class).min()
    }

    /// With no overloads, all the heads of a class's constructor are one.
    fn is(&self, found: &Symbol) -> bool {
        let is_same = |own: &Symbol| {
            own == found || (!own.file.naming.has_overloads && own.place() == found.place())
        };
        self.symbols.iter().any(is_same)
    }

    /// The constructors of `own`, or else of the nearest ancestor of `class` that has any.
    fn constructors(&self, own: Option<&FileScope>, class: &FileScope) -> Leads {
        let ancestry = self.resolver.ancestry(class);
        let ancestors = ancestry.in_root.iter().map(|ancestor| &ancestor.place);
        let mut found = Leads::default();
        for place in own.into_iter().chain(ancestors) {
            for id in &place.scope().constructors {
                let symbol = Symbol::new(&place.file, *id);
                // Python runs both `__new__` and `__init__`, and finds each by itself.
                let has_name = |own: &Symbol| own.binding().name == symbol.binding().name;
                if place.file.naming.has_overloads || self.symbols.iter().any(has_name) {
                    found.add(Value::Symbol(symbol));
                }
            }
            if !found.is_empty() {
                break;
            }
        }
        found
    }
}
