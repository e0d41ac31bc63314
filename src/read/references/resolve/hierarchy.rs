//! What a type extends or implements, by declaration or by having the methods.

use std::collections::VecDeque;
use std::rc::Rc;

use super::resolver::{Ancestor, Resolver, Supertypes};
use super::value::{FileScope, Leads, Value};
use crate::outline::names::{Conformance, Expr, Extensions, ScopeKind};
use crate::read::references::project::ParsedFile;
use crate::read::references::verdict::Certainty;

/// Of a type with more ancestors or descendants, the rest are not looked at.
const MAX_ANCESTORS: usize = 200;

impl Resolver<'_> {
    pub fn ancestry(&self, place: &FileScope) -> Rc<Supertypes> {
        let key = (place.file.id, place.id);
        if let Some(known) = self.ancestries.borrow().get(&key) {
            return Rc::clone(known);
        }
        let mut ancestry = Supertypes::default();
        let mut seen = vec![place.clone()];
        let mut pending = VecDeque::from(self.parts_of_type(place));
        while let Some(Ancestor { place, is_proven }) = pending.pop_front() {
            for base in &place.scope().bases {
                ancestry.has_hidden_base |=
                    place.kind() == ScopeKind::Type && self.is_hidden(&place, base);
                for mut ancestor in self.find_base(&place, base, &mut ancestry) {
                    if seen.len() < MAX_ANCESTORS && !seen.contains(&ancestor.place) {
                        ancestor.is_proven &= is_proven;
                        seen.push(ancestor.place.clone());
                        pending.push_back(ancestor.clone());
                        ancestry.in_root.push(ancestor);
                    }
                }
            }
        }
        let ancestry = Rc::new(ancestry);
        self.ancestries
            .borrow_mut()
            .insert(key, Rc::clone(&ancestry));
        ancestry
    }

    /// The scopes whose bases count for a member of `place`: itself, the type that it extends, and where names are not
    /// resolved, the other parts of a type that may be declared in several.
    fn parts_of_type(&self, place: &FileScope) -> Vec<Ancestor> {
        let proven = |place: &FileScope| Ancestor {
            place: place.clone(),
            is_proven: true,
        };
        let naming = place.file.naming;
        let mut parts = vec![proven(place)];
        if naming.resolves {
            parts.extend(
                self.owners(place)
                    .values
                    .iter()
                    .filter_map(Value::place)
                    .map(proven),
            );
        } else if naming.extensions == Extensions::Anywhere || place.is_extension() {
            // Two whole declarations of one name may be two types. One that names bases is taken to be whole.
            let is_whole =
                |place: &FileScope| !place.is_extension() && !place.scope().bases.is_empty();
            let namesakes = self.types_named(place, place.name()).into_iter();
            parts.extend(namesakes.filter(|other| !(is_whole(place) && is_whole(&other.place))));
        }
        parts
    }

    /// The type that one of a scope's bases names. It may be wrapped, as in `Partial<Store>` or `Promise<Store>`.
    pub(super) fn base_values(&self, place: &FileScope, base: &Expr) -> Leads {
        let is_wrapped = base
            .head()
            .last_word()
            .is_some_and(|word| place.file.naming.pointers.has(&word.text));
        if is_wrapped || place.kind() == ScopeKind::Object {
            self.values(&place.file, base)
        } else {
            self.values(&place.file, base.head())
        }
    }

    /// Whether an occurrence is a member of a value of a type such as `Partial<Pool>`, or a key of its literal.
    pub fn is_of_partial_type(&self, file: &Rc<ParsedFile>, index: usize) -> bool {
        let Some(key) = file.names.occurrences[index].declares else {
            return self
                .occurrence(file, index)
                .iter()
                .any(|leads| leads.is_partial);
        };
        let literal = FileScope::new(file, file.names[key].scope);
        literal
            .scope()
            .bases
            .iter()
            .any(|base| self.base_values(&literal, base).is_partial)
    }

    /// As in `extends Mixin(Base)`, `Base = make_base()` and `typealias Base = Shape`.
    fn is_hidden(&self, place: &FileScope, base: &Expr) -> bool {
        let naming = place.file.naming;
        if !naming.resolves {
            let name = base.head().last_word();
            return name
                .is_some_and(|name| self.project.is_alias_in_family(naming.family, &name.text));
        }
        let is_computed = || {
            let named = self.resolve(&place.file, base.head());
            base.head().last_word().is_none()
                || named.symbols().any(|found| found.binding().is_variable())
        };
        naming.is_dynamic && self.base_values(place, base).has_unknown() && is_computed()
    }

    fn find_base(
        &self,
        place: &FileScope,
        base: &Expr,
        ancestry: &mut Supertypes,
    ) -> Vec<Ancestor> {
        let spelt = base.head().last_word().map_or("", |word| &word.text);
        let mut found = Vec::new();
        for value in &self.base_values(place, base).or_unknown().values {
            match value {
                Value::Outside(outside) => {
                    ancestry
                        .package
                        .get_or_insert_with(|| Rc::clone(&outside.package));
                    ancestry.outside.push(spelt.to_owned());
                }
                Value::Holder(base) | Value::Instance(base) => found.push(Ancestor {
                    place: base.clone(),
                    is_proven: true,
                }),
                Value::Unknown(imported) if place.kind() != ScopeKind::Object => {
                    ancestry.has_unknown_base = true;
                    let mut namesakes =
                        self.types_named(place, imported.as_deref().unwrap_or(spelt));
                    namesakes.retain(|other| other.place != *place);
                    if namesakes.is_empty() || place.file.naming.resolves {
                        ancestry.outside.push(spelt.to_owned());
                    }
                    for namesake in &mut namesakes {
                        // A language that resolves names would have found it, were it surely the one.
                        namesake.is_proven &=
                            !(place.file.naming.resolves && namesake.place.file.naming.resolves);
                    }
                    found.extend(namesakes);
                }
                _ => {
                    ancestry.has_unknown_base = true;
                    ancestry.outside.push(spelt.to_owned());
                }
            }
        }
        found
    }

    /// The types of this name, and their extensions, in the languages of `asker`'s family. They are proven to be what
    /// the name means if only one type has it.
    pub fn types_named(&self, asker: &FileScope, name: &str) -> Vec<Ancestor> {
        let mut places = Vec::new();
        let paths = self
            .project
            .declaring_in_family(asker.file.naming.family, name);
        for file in paths
            .iter()
            .take(MAX_ANCESTORS)
            .filter_map(|path| self.project.file(path))
        {
            let ids = file.names.scope_ids();
            let named =
                ids.filter(|id| file.names[*id].kind.has_members() && file.names[*id].name == name);
            places.extend(named.map(|id| FileScope::new(&file, id)));
        }
        places.retain(|place| !(place.is_extension() && place.file.naming.resolves));
        let is_proven = places.iter().filter(|place| !place.is_extension()).count() <= 1;
        places
            .into_iter()
            .map(|place| Ancestor { place, is_proven })
            .collect()
    }

    /// The types that extend, implement or embed this one, at any remove.
    pub fn descendants(&self, place: &FileScope) -> Rc<Vec<FileScope>> {
        let key = (place.file.id, place.id);
        if let Some(known) = self.descendants.borrow().get(&key) {
            return Rc::clone(known);
        }
        let mut found = Vec::new();
        let mut pending = vec![place.clone()];
        while let Some(parent) = pending.pop() {
            let paths = self
                .project
                .extending_in_family(place.file.naming.family, parent.name());
            for file in paths
                .iter()
                .take(MAX_ANCESTORS)
                .filter_map(|path| self.project.file(path))
            {
                for heir in file.names.scope_ids().map(|id| FileScope::new(&file, id)) {
                    let names_parent = |base: &Expr| {
                        base.head()
                            .last_word()
                            .is_some_and(|word| word.text == parent.name())
                    };
                    if heir.kind() == ScopeKind::Type
                        && heir.scope().bases.iter().any(names_parent)
                        && found.len() < MAX_ANCESTORS
                        && !found.contains(&heir)
                        && self.descends(&heir, &parent).is_some()
                    {
                        found.push(heir.clone());
                        pending.push(heir);
                    }
                }
            }
        }
        let found = Rc::new(found);
        self.descendants.borrow_mut().insert(key, Rc::clone(&found));
        found
    }

    /// Whether the type of `place` declares, at any remove, that it extends or implements the type of `base`.
    pub fn descends(&self, place: &FileScope, base: &FileScope) -> Option<Certainty> {
        let mut owners = self.owners(base);
        // The methods of `impl<T: Close> Close for Box<T>` are not the trait's own.
        owners.values.retain(|owner| {
            owner
                .place()
                .is_some_and(|owner| owner.kind() != ScopeKind::Interface)
        });
        let is_base = |ancestor: &&Ancestor| {
            ancestor.place == *base
                || owners
                    .values
                    .iter()
                    .any(|owner| owner.place() == Some(&ancestor.place))
        };
        let ancestry = self.ancestry(place);
        let ancestor = ancestry.in_root.iter().find(is_base)?;
        Some(Certainty::proven_if(ancestor.is_proven))
    }

    /// Whether the type of `place` has all the methods of `interface`, in a language where that is enough.
    pub fn satisfies(&self, place: &FileScope, interface: &FileScope) -> Option<Certainty> {
        let conformance = interface.file.naming.conformance;
        if conformance == Conformance::Declared || interface.kind() != ScopeKind::Interface {
            return None;
        }
        let owners = self.owners(place);
        let owner = owners
            .values
            .iter()
            .find_map(Value::place)
            .filter(|owner| *owner != interface)?;
        if conformance == Conformance::DeclaredOrStructural && owner.kind() != ScopeKind::Type {
            return None;
        }
        let ancestry = self.ancestry(interface);
        let mut is_proven = conformance == Conformance::Structural && ancestry.outside.is_empty();
        let mut required = 0;
        for part in [interface]
            .into_iter()
            .chain(ancestry.in_root.iter().map(|ancestor| &ancestor.place))
        {
            for method in part
                .file
                .names
                .names_in(part.id)
                .flat_map(|name| part.symbols(name))
            {
                let binding = method.binding();
                let Some(wanted) = binding.signature() else {
                    continue;
                };
                required += 1;
                let found = self.member_of_type(owner, &binding.name, binding.namespaces);
                // A foreign type that it embeds may give it the method.
                if found.symbols().next().is_none() && self.ancestry(owner).outside.is_empty() {
                    return None;
                }
                let mut signatures = found
                    .symbols()
                    .filter_map(|symbol| symbol.binding().signature());
                is_proven &= signatures.any(|signature| signature.matches(wanted));
            }
        }
        (required > 0).then_some(Certainty::proven_if(is_proven))
    }
}
