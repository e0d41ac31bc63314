//! What the target's own name is where it refers to something.

use super::{Judge, elsewhere};
use crate::outline::names::{Expr, MemberLookup, Namespaces, ScopeKind};
use crate::read::references::project::ParsedFile;
use crate::read::references::relations::{dispatch, is_reached_from_outside, super_may_reach};
use crate::read::references::resolve::{BUILT_IN, FileScope, Leads, OutsideKind, Symbol, Value};
use crate::read::references::verdict::{Certainty, Destination, Verdict};
use std::rc::Rc;

impl Judge<'_, '_> {
    /// The target's own name, as it refers to something.
    pub(super) fn reference(&self, file: &Rc<ParsedFile>, expr: &Expr, leads: &Leads) -> Verdict {
        if leads.symbols().any(|found| self.is_target(found)) {
            let is_all_target = leads
                .values
                .iter()
                .all(|value| value.symbol().is_some_and(|found| self.is_target(found)));
            return Verdict::used(Certainty::proven_if(!leads.is_split || is_all_target));
        }
        if let Some(verdict) = self.out_of_reach_of_super(file, expr, leads) {
            return verdict;
        }
        let of_value = |value: &Value| match value {
            _ if value.is_unknown() => self.unknown(file, expr),
            Value::Symbol(found) if leads.is_declared && self.other_names.stands_for(found) => {
                Verdict::through(found.whole_name())
            }
            Value::Symbol(found) if leads.is_overridable => {
                self.other_symbol(found).min(self.unknown(file, expr))
            }
            Value::Symbol(found) => self.other_symbol(found),
            Value::Outside(outside) if self.may_be_reached_from_outside(outside.kind) => {
                Verdict::POSSIBLE
            }
            Value::Outside(outside) => {
                Verdict::Elsewhere(Destination::Package(outside.package.to_string()))
            }
            Value::Holder(module) => Verdict::Elsewhere(Destination::Definition {
                path: module.file.path.clone(),
                line: module.scope().line,
            }),
            _ => Verdict::LOCAL,
        };
        leads
            .values
            .iter()
            .map(of_value)
            .min()
            .unwrap_or(Verdict::POSSIBLE)
    }

    /// What a member of `super` means, if it cannot be the target. No override can take its place.
    fn out_of_reach_of_super(
        &self,
        file: &Rc<ParsedFile>,
        expr: &Expr,
        leads: &Leads,
    ) -> Option<Verdict> {
        let Expr::Member(holder, _) = expr else {
            return None;
        };
        let Expr::Bases(class) = **holder else {
            return None;
        };
        let class = FileScope::new(file, class);
        let is_out_of_reach = |own: &Symbol| {
            own.is_member()
                && own.binding().signature().is_some()
                && own.place().kind() == ScopeKind::Type
                && !super_may_reach(self.resolver, &class, &own.place())
        };
        if self.symbols.is_empty() || !self.symbols.iter().all(is_out_of_reach) {
            return None;
        }
        if let Some(found) = leads.symbols().next() {
            return Some(elsewhere(found));
        }
        let package = self.resolver.ancestry(&class).package.clone();
        let package = package.as_deref().unwrap_or(BUILT_IN).to_owned();
        Some(Verdict::Elsewhere(Destination::Package(package)))
    }

    /// A name that leads nowhere known is possible, unless the language keeps its kind of name apart from the target's.
    pub(super) fn unknown(&self, file: &Rc<ParsedFile>, expr: &Expr) -> Verdict {
        let Some(word) = expr.last_word() else {
            return Verdict::POSSIBLE;
        };
        let can_mean = |own: &Symbol| {
            let binding = own.binding();
            let naming = own.file.naming;
            let is_bare = matches!(expr, Expr::Name(_));
            let is_method = own.is_member() && binding.signature().is_some();
            // What a function declares for itself cannot be named from another file, nor as the member of a value.
            let names = &own.file.names;
            // That changes once it is handed out, as by `return { reset }`.
            let is_handed_out = || {
                let mut scopes = names.scope_ids();
                scopes.any(|id| {
                    names[id].kind == ScopeKind::Object
                        && !names.bound(id, &binding.name).is_empty()
                })
            };
            let is_nested = !own.is_member()
                && naming.resolves
                && (is_bare || !is_handed_out())
                && names
                    .outwards_from(binding.scope)
                    .any(|id| names[id].kind == ScopeKind::Function);
            let is_other_language = !std::ptr::eq(naming, file.naming)
                && (naming.family != file.naming.family
                    || !naming.resolves
                    || !file.naming.resolves);
            is_other_language
                || (word.namespaces.meets(binding.namespaces)
                    && !(is_bare && is_method && naming.member_lookup != MemberLookup::Inside)
                    && (!is_nested || own.file.id == file.id && (is_bare || !naming.is_dynamic)))
        };
        if self.symbols.is_empty() || self.symbols.iter().any(can_mean) {
            Verdict::POSSIBLE
        } else {
            Verdict::LOCAL
        }
    }

    /// A name that leads to another binding may reach the target all the same: by dispatch, or as a variable that holds it.
    fn other_symbol(&self, found: &Symbol) -> Verdict {
        if self.symbols.is_empty() && found.is_member() {
            return Verdict::POSSIBLE;
        }
        if self.is_declared_by(found) {
            return Verdict::POSSIBLE;
        }
        let dispatched = self
            .symbols
            .iter()
            .filter_map(|own| dispatch(self.resolver, own, found))
            .min();
        match dispatched {
            Some(verdict) => verdict,
            None if self.holds_target(found) || self.is_wrapped_by(found) => Verdict::POSSIBLE,
            None if self.is_injected_into(found) || self.is_matched_by(found) => Verdict::POSSIBLE,
            None => elsewhere(found),
        }
    }

    /// Whether a declaration that has no code of its own may stand for the target.
    fn is_declared_by(&self, found: &Symbol) -> bool {
        let is_outer = found.is_member() || found.place().kind() == ScopeKind::Module;
        let can_be_meant = |own: &Symbol| {
            own.file.naming.family == found.file.naming.family
                && !own.is_ambient()
                && own
                    .binding()
                    .namespaces
                    .shared_with(found.binding().namespaces)
                    .meets(Namespaces::VALUE)
                && (!own.is_member()
                    || own.place().kind() == ScopeKind::Object
                    || own.place().name() == found.place().name())
        };
        is_outer && found.is_ambient() && self.symbols.iter().any(can_be_meant)
    }

    /// `close = pool.close`, or `load` in `{ load }`.
    fn holds_target(&self, variable: &Symbol) -> bool {
        let is_callable = self.symbols.iter().any(|own| !own.binding().is_variable());
        if !is_callable || !variable.binding().is_variable() {
            return false;
        }
        let held = self
            .resolver
            .contents(&Value::Symbol(variable.clone()).into());
        held.values.iter().any(|value| match value {
            Value::Symbol(function) => self.is_target(function),
            Value::Holder(place) => self.is_own_scope(place),
            // An embedded field of Go is named by its type.
            Value::Instance(place) => variable.is_member() && self.is_own_scope(place),
            Value::Unknown(Some(name)) => **name == self.target.word,
            _ => false,
        })
    }

    fn may_be_reached_from_outside(&self, kind: OutsideKind) -> bool {
        // A foreign name that Rust imports may be of any kind, and then hides no macro.
        let is_macro = |own: &Symbol| own.binding().namespaces == Namespaces::MACRO;
        if self
            .symbols
            .iter()
            .any(|own| own.is_ambient() || is_macro(own))
        {
            return true;
        }
        if matches!(kind, OutsideKind::Module | OutsideKind::Item) {
            return false;
        }
        let can_be_reached = |own: &Symbol| is_reached_from_outside(self.resolver, own, kind);
        self.symbols.is_empty()
            || self
                .symbols
                .iter()
                .filter(|own| own.is_member())
                .any(can_be_reached)
    }
}
