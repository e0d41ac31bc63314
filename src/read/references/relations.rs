//! How two members of one name stand to each other, by what their types extend or implement.

use super::resolve::{FileScope, OutsideKind, Resolver, Symbol, Value};
use super::verdict::{Certainty, Relation, Verdict};
use crate::outline::names::{Conformance, Extensions, ScopeKind};

/// What a use that leads to the member `found` is to the member `own`. `None` if it cannot reach `own`.
pub(super) fn dispatch(resolver: &Resolver, own: &Symbol, found: &Symbol) -> Option<Verdict> {
    if is_mock_of(own, found) {
        return Some(Verdict::POSSIBLE);
    }
    if !are_like_members(own, found) {
        return None;
    }
    let (own_place, found_place) = (own.place(), found.place());
    let is_structural = found_place.kind() == ScopeKind::Interface
        && match found.file.naming.conformance {
            Conformance::Declared => false,
            Conformance::DeclaredOrStructural => own_place.kind() != ScopeKind::Interface,
            Conformance::Structural => own.binding().signature().is_some(),
        };
    let stands_in = || {
        resolver.descends(&own_place, &found_place).is_some()
            || is_inherited_for(resolver, own, found).is_some()
            || may_override(resolver, own, found)
    };
    if is_structural || (fit(own, found) && stands_in()) {
        return Some(Verdict::through(found.whole_name()));
    }
    if may_be_preferred(resolver, own, found) {
        return Some(Verdict::POSSIBLE);
    }
    let certainty = resolver.descends(&found_place, &own_place)?;
    if own.binding().is_variable() && found.binding().is_variable() && own.file.naming.is_dynamic {
        // A subclass that assigns to a field uses its base's.
        Some(Verdict::used(certainty))
    } else if (own_place.kind() == ScopeKind::Interface || found.binding().is_variable())
        && fit(found, own)
    {
        Some(Verdict::POSSIBLE)
    } else {
        None
    }
}

/// Whether Rust may take a trait's method in place of `found`, which an `impl` block gives the receiver's type.
///
/// Which of two traits is in scope is not known. An inherent method loses if it is private, if the trait's takes the
/// receiver in a way that is tried first, or if the trait is for a pointer to the type.
fn may_be_preferred(resolver: &Resolver, of_trait: &Symbol, found: &Symbol) -> bool {
    let (place, found_block) = (of_trait.place(), found.place());
    let (Some(signature), Some(found_signature)) =
        (of_trait.binding().signature(), found.binding().signature())
    else {
        return false;
    };
    let naming = place.file.naming;
    if !found_block.is_extension() || !naming.resolves || naming.extensions != Extensions::Anywhere
    {
        return false;
    }
    let types = resolver.owners(&found_block);
    let types: Vec<_> = types.values.iter().filter_map(Value::place).collect();
    let mut blocks = vec![place.clone()];
    if place.kind() == ScopeKind::Interface {
        blocks = Vec::from_iter(
            place
                .file
                .names
                .scope_ids()
                .map(|id| FileScope::new(&place.file, id)),
        );
        for each in &types {
            blocks.extend(resolver.extensions(each, &of_trait.binding().name));
        }
        blocks.retain(|block| trait_of(block) == Some(place.name()));
    }
    // `impl<T: Read> Close for T` is for any type.
    let is_that_type = |owner: &Value| match owner.place() {
        Some(owner) => owner.kind() == ScopeKind::Interface || types.contains(&owner),
        None => owner.is_unknown(),
    };
    let may_lose = trait_of(&found_block).is_some()
        || found.binding().is_private
        || signature.receiver != found_signature.receiver;
    blocks.iter().any(|block| {
        let is_rival = may_lose && trait_of(block) != trait_of(&found_block);
        trait_of(block).is_some()
            && (is_rival || naming.pointers.has(block.name()))
            && resolver.owners(block).values.iter().any(is_that_type)
    })
}

/// The name of the trait that an `impl` block implements.
fn trait_of(block: &FileScope) -> Option<&str> {
    let implemented = block.scope().bases.first()?.head().last_word()?;
    block.is_extension().then_some(&implemented.text)
}

/// Whether `super`, inside `class`, may reach a member of the type `other`. It does only if that is an ancestor, of the
/// class itself or, since Python goes on to the next base, of one of its descendants.
pub(super) fn super_may_reach(resolver: &Resolver, class: &FileScope, other: &FileScope) -> bool {
    let may_descend = |each: &FileScope| {
        let ancestry = resolver.ancestry(each);
        ancestry.has_unknown_base
            || ancestry.has_hidden_base
            || resolver.descends(each, other).is_some()
    };
    let has_several_bases = |heir: &&FileScope| heir.scope().bases.len() > 1;
    may_descend(class)
        || resolver
            .descendants(class)
            .iter()
            .filter(has_several_bases)
            .any(may_descend)
}

/// What the declaration of the member `other` is to the member `own`. `None` if they are unrelated.
pub(super) fn relation(resolver: &Resolver, own: &Symbol, other: &Symbol) -> Option<Verdict> {
    if let Some(relation) = relation_by_platform(own, other) {
        return Some(Verdict::Related(relation, Certainty::Possible));
    }
    if is_mock_of(other, own) {
        return Some(Verdict::Related(
            Relation::Implementation,
            Certainty::Possible,
        ));
    }
    if !are_like_members(own, other) || (own.is_constructor() && own.file.naming.has_overloads) {
        return None;
    }
    let (own_place, other_place) = (own.place(), other.place());
    let implements = |member: &Symbol, base: &Symbol| {
        let (place, base_place) = (member.place(), base.place());
        if let Some(certainty) = resolver.descends(&place, &base_place) {
            return Some(certainty.max(overrides(member, base)?));
        }
        if fit(member, base)
            && let Some(certainty) = is_inherited_for(resolver, member, base)
        {
            return Some(certainty);
        }
        if fit(member, base) && may_override(resolver, member, base) {
            return Some(Certainty::Possible);
        }
        // Only a method is implemented without saying so.
        base.binding().signature()?;
        resolver.satisfies(&place, &base_place)
    };
    let is_data = other.binding().is_variable() && own.binding().is_variable();
    if let Some(certainty) = implements(other, own) {
        // A key of a typed object literal sets the field.
        if other_place.kind() == ScopeKind::Object && is_data {
            return Some(Verdict::used(certainty));
        }
        return Some(Verdict::Related(Relation::Implementation, certainty));
    }
    if let Some(certainty) = implements(own, other) {
        return Some(Verdict::Related(Relation::Base, certainty));
    }
    // An object literal whose type is not known may be passed for any type that it fits.
    let ancestry = resolver.ancestry(&other_place);
    let is_untyped = other_place.kind() == ScopeKind::Object
        && (!ancestry.outside.is_empty() || !is_declared_above(resolver, other));
    if is_untyped
        && own_place.kind() == ScopeKind::Interface
        && other.binding().signature().is_some()
    {
        return Some(Verdict::Related(
            Relation::Implementation,
            Certainty::Possible,
        ));
    }
    let is_expected = own_place.kind() == ScopeKind::Interface
        || (own_place.kind() == ScopeKind::Type && !is_data);
    (is_untyped && is_expected).then_some(Verdict::POSSIBLE)
}

/// Whether one is what `__mocks__/api.ts` has in place of the other, which is in `api.ts`.
fn is_mock_of(mock: &Symbol, real: &Symbol) -> bool {
    let (path, real_path) = (&mock.file.path, &real.file.path);
    let is_outer = |each: &Symbol| each.is_member() || each.place().kind() == ScopeKind::Module;
    let is_in_mocks = |name: &str| path.folder() == real_path.folder().reach(name);
    mock.file.naming.mock_folder.is_some_and(is_in_mocks)
        && path.to_os().file_stem() == real_path.to_os().file_stem()
        && is_outer(mock)
        && is_outer(real)
}

/// Kotlin's `actual` function implements the one that is expected in a type of the same name, or at the top level.
fn relation_by_platform(own: &Symbol, other: &Symbol) -> Option<Relation> {
    let (own_signature, signature) = (own.binding().signature()?, other.binding().signature()?);
    let is_counterpart = own.file.id != other.file.id
        && std::ptr::eq(own.file.naming, other.file.naming)
        && own.place().name() == other.place().name()
        && own_signature.is_for_platform != signature.is_for_platform;
    let relation = if signature.is_for_platform {
        Relation::Implementation
    } else {
        Relation::Base
    };
    is_counterpart.then_some(relation)
}

/// Whether the type of `member` has a base that is not understood, and that may be the type of `base`.
fn may_override(resolver: &Resolver, member: &Symbol, base: &Symbol) -> bool {
    let (place, base_place) = (member.place(), base.place());
    let ancestry = resolver.ancestry(&place);
    matches!(base_place.kind(), ScopeKind::Type | ScopeKind::Interface)
        && !member.is_constructor()
        && (ancestry.has_hidden_base
            || (base.is_ambient()
                && ancestry
                    .outside
                    .iter()
                    .any(|name| name == base_place.name())))
        && resolver.descends(&base_place, &place).is_none()
}

/// Whether a third type inherits `member` and has it stand for `base`, though the type of `member` knows nothing of that.
/// `class Sub extends Base implements Handler {}` does so with the methods of `Base`, and so does any class with a mixin's.
fn is_inherited_for(resolver: &Resolver, member: &Symbol, base: &Symbol) -> Option<Certainty> {
    let (binding, base_place) = (member.binding(), base.place());
    let naming = member.file.naming;
    let is_structural = naming.conformance == Conformance::Structural;
    let can_be_inherited = member.place().kind() == ScopeKind::Type || is_structural;
    if !can_be_inherited
        || member.is_constructor()
        || resolver.descends(&base_place, &member.place()).is_some()
    {
        return None;
    }
    if base_place.kind() == ScopeKind::Object
        || (is_structural && base_place.kind() != ScopeKind::Interface)
    {
        return None;
    }
    let owners = resolver.owners(&member.place());
    let owner = owners.values.iter().find_map(Value::place)?;
    let mut certainties = Vec::new();
    for heir in resolver.descendants(owner).iter() {
        let conforms = if is_structural {
            resolver.satisfies(heir, &base_place)
        } else {
            resolver.descends(heir, &base_place)
        };
        let Some(certainty) = conforms else {
            continue;
        };
        if !naming.resolves {
            // Which of two bases gives the heir its member is not known.
            if heir.symbols(&binding.name).next().is_none() {
                certainties.push(Certainty::Possible);
            }
        } else if resolver
            .member_of_type(heir, &binding.name, binding.namespaces)
            .symbols()
            .any(|found| found == member)
        {
            certainties.push(certainty);
        }
    }
    certainties.into_iter().min()
}

/// Whether some ancestor of a member's type, in the root, declares its name and does not say that it overrides another.
fn is_declared_above(resolver: &Resolver, member: &Symbol) -> bool {
    let ancestry = resolver.ancestry(&member.place());
    let name = &member.binding().name;
    let mut above = ancestry
        .in_root
        .iter()
        .flat_map(|ancestor| ancestor.place.symbols(name));
    above.any(|each| {
        !each
            .binding()
            .signature()
            .is_some_and(|signature| signature.says_override)
    })
}

/// Whether a function says `override`, and nothing shows what it overrides. A syntax error may have hidden its type's bases,
/// or the type of one of `bases`, which are the members that it might override.
pub(super) fn overrides_unseen(resolver: &Resolver, bases: &[Symbol], function: &Symbol) -> bool {
    let (binding, file) = (function.binding(), &function.file);
    if !binding
        .signature()
        .is_some_and(|signature| signature.says_override)
        || is_declared_above(resolver, function)
    {
        return false;
    }
    let is_damaged = file.names.has_errors || bases.iter().all(|base| base.file.names.has_errors);
    // Where names are not resolved, nothing proves that a base which was not found is foreign.
    let is_unproven = !file.naming.resolves && !(file.naming.is_implicit_member)(&binding.name);
    let is_of_family = bases
        .iter()
        .all(|base| base.file.naming.family == file.naming.family);
    is_of_family && (is_damaged || is_unproven)
}

/// Whether a foreign type's member can be `own`: the type of `own` extends a foreign one, or it is added to one.
pub(super) fn is_reached_from_outside(
    resolver: &Resolver,
    own: &Symbol,
    kind: OutsideKind,
) -> bool {
    let (place, naming) = (own.place(), own.file.naming);
    let is_foreign_owner = || {
        resolver
            .owners(&place)
            .values
            .iter()
            .any(|owner| owner.place().is_none())
    };
    let is_added = naming.extensions == Extensions::Anywhere
        && (place.kind() == ScopeKind::Interface || is_foreign_owner());
    let bases = &resolver.ancestry(&place).outside;
    let is_inherited = match kind {
        OutsideKind::MemberOfBuiltIn => bases
            .iter()
            .any(|base| naming.containers.has(base) || naming.plain_types.has(base)),
        OutsideKind::MemberOfItem => place.is_extension() && !bases.is_empty(),
        // Where interfaces need no declaration, a foreign instance is known only if it is of no interface.
        _ if naming.conformance != Conformance::Declared => false,
        _ => !bases.is_empty() || (naming.is_implicit_member)(&own.binding().name),
    };
    // TypeScript's `interface Array<T>` adds to the built-in type.
    let is_merged = place.kind() == ScopeKind::Interface
        && naming.is_dynamic
        && !(naming.find_unbound)(&resolver.project.importer(&own.file), place.name()).is_empty();
    is_added || is_inherited || is_merged
}

/// Whether both are members of different types, and of a name and a kind by which one could stand in for the other.
fn are_like_members(one: &Symbol, other: &Symbol) -> bool {
    one.is_member()
        && other.is_member()
        && one.place() != other.place()
        && one.binding().name == other.binding().name
        && one.file.naming.family == other.file.naming.family
        && one.binding().namespaces.meets(other.binding().namespaces)
}

/// Whether the parameters of two members agree, where the language tells overloads apart by them.
fn fit(one: &Symbol, other: &Symbol) -> bool {
    match (one.binding().signature(), other.binding().signature()) {
        (Some(signature), Some(others)) if one.file.naming.has_overloads => {
            signature.matches(others)
        }
        _ => true,
    }
}

/// Whether a member overrides one of a base of its type. Parameters that differ rule that out only if another overload
/// fits better. Otherwise one of the two may just have been changed, and the other has yet to follow.
fn overrides(member: &Symbol, base: &Symbol) -> Option<Certainty> {
    if fit(member, base) {
        return Some(Certainty::Resolved);
    }
    let name = &member.binding().name;
    let has_better_fit = base
        .place()
        .symbols(name)
        .any(|overload| fit(member, &overload))
        || member
            .place()
            .symbols(name)
            .any(|overload| fit(&overload, base));
    let says_so = member
        .binding()
        .signature()
        .is_some_and(|signature| signature.says_override);
    (!has_better_fit).then_some(Certainty::proven_if(says_so))
}
