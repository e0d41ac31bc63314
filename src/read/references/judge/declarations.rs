//! What the target's own name is where it declares something.

use super::{Judge, elsewhere};
use crate::outline::names::{Expr, Meaning, ScopeKind};
use crate::read::references::relations::{overrides_unseen, relation};
use crate::read::references::resolve::Symbol;
use crate::read::references::verdict::{Certainty, Relation, Verdict};

impl Judge<'_, '_> {
    /// The target's name, as it declares something.
    pub(super) fn declaration(&self, declared: &Symbol) -> Verdict {
        if self.symbols.first() == Some(declared) {
            return Verdict::Itself;
        }
        // Elixir's outline gives a protocol's function and its implementation one name.
        if let Some(related @ Verdict::Related(..)) = self
            .symbols
            .first()
            .and_then(|own| relation(self.resolver, own, declared))
        {
            return related;
        }
        if self.is_target(declared) {
            // A property's setter is a variable that holds nothing.
            let is_assignment = matches!(&declared.binding().meaning, Meaning::Value(value) if !matches!(value, Expr::Nothing));
            let namespaces = declared.binding().namespaces;
            let is_alike = |own: &Symbol| own.binding().namespaces.meets(namespaces);
            let is_assignment = is_assignment && self.symbols.iter().any(is_alike);
            let is_same_line = self.symbols.contains(declared)
                && self.symbols[0].binding().line == declared.binding().line;
            return match (is_same_line, is_assignment) {
                (true, _) => Verdict::Itself,
                (false, true) => Verdict::used(Certainty::Resolved),
                (false, false) => Verdict::Declaration,
            };
        }
        // Java's constructor has the name of its class, and must follow a rename.
        if declared.is_constructor() && self.is_own_scope(&declared.place()) {
            return Verdict::Declaration;
        }
        // The component of a Java record declares a method too.
        let place = declared.place();
        let mut on_line: Vec<_> = place.symbols(&declared.binding().name).take(2).collect();
        on_line.retain(|each| {
            each != declared
                && each.binding().line == declared.binding().line
                && declared.binding().is_variable()
        });
        on_line.push(declared.clone());
        let mut related = Vec::new();
        for own in &self.symbols {
            related.extend(
                on_line
                    .iter()
                    .filter_map(|other| relation(self.resolver, own, other)),
            );
        }
        // `Base.prototype.close = …` belongs to no known type, so any subclass may override it.
        if self.symbols.is_empty()
            && declared.is_member()
            && place.kind() == ScopeKind::Type
            && self.resolver.ancestry(&place).has_unknown_base
            && declared.file.naming.defines_by_assignment
        {
            related.push(Verdict::Related(
                Relation::Implementation,
                Certainty::Possible,
            ));
        }
        match related.into_iter().min() {
            Some(verdict) => verdict,
            None if self.is_injected_into(declared)
                || self.is_fallback(declared)
                || self.is_matched_by(declared) =>
            {
                Verdict::POSSIBLE
            }
            None if self.may_be_overridden()
                && overrides_unseen(self.resolver, &self.symbols, declared) =>
            {
                Verdict::Related(Relation::Implementation, Certainty::Possible)
            }
            None => elsewhere(declared),
        }
    }

    /// Whether it stands in for an import of the target, as a class after `except ImportError:` does.
    fn is_fallback(&self, declared: &Symbol) -> bool {
        let place = declared.place();
        let imports_target = |other: Symbol| match &other.binding().meaning {
            Meaning::Alias(imported) if other.binding().reach == declared.binding().reach => {
                let leads = self.resolver.resolve(&other.file, imported);
                leads.symbols().any(|found| {
                    self.is_target(found)
                        && found
                            .binding()
                            .namespaces
                            .meets(declared.binding().namespaces)
                })
            }
            _ => false,
        };
        !place.rebinding_shadows() && place.symbols(&declared.binding().name).any(imports_target)
    }
}
