//! Picks out the implementations and bases that did not follow a changed signature, or lack a new member.

use super::binding::{takes_anything, takes_every_old_call};
use super::callers::UsingFile;
use super::fit::{self, Fit};
use super::nearby::is_rewritten;
use super::redeclared::Redeclared;
use super::report::AffectedPlace;
use super::types::Acceptance;
use crate::outline::names::{Conformance, UseKind};
use crate::outline::{FunctionHead, MemberPresence};
use crate::patch::Change;
use crate::read::references::{Certainty, Relation, Usage};

impl UsingFile<'_> {
    /// The place of a type that implements `base`, unless it has `member`.
    pub(super) fn judge_subtype(
        &self,
        base: &Redeclared,
        member: &str,
        siblings: &[String],
        usage: &Usage,
    ) -> Option<AffectedPlace> {
        let mut place = AffectedPlace::of(usage);
        // Go's methods lie anywhere in a package, so the trace has already looked for it.
        if self.types.conformance() == Conformance::Structural {
            return Some(place);
        }
        let reader = self.reader.as_ref()?;
        let presence = |member| reader.member_presence(&base.name, usage.line, member);
        match presence(member) {
            // It leaves others to its subtypes too, or inherits them.
            MemberPresence::Missing
                if siblings
                    .iter()
                    .any(|each| presence(each) != MemberPresence::Fine) =>
            {
                place.certainty = Certainty::Possible
            }
            MemberPresence::Missing => {}
            MemberPresence::PerhapsInherited => place.certainty = Certainty::Possible,
            MemberPresence::Fine => return None,
        }
        Some(place)
    }

    /// The place of a member that implements `function` or is its base, unless it agrees with the new signature.
    pub(super) fn judge_member(
        &self,
        function: &Redeclared,
        usage: &Usage,
        relation: Relation,
    ) -> Option<AffectedPlace> {
        let mut place = AffectedPlace::of(usage);
        let is_edited = self
            .edit
            .is_some_and(|edit| !edit.hunks_in(usage.line..=usage.line).is_empty());
        let Some(heads) = &function.heads else {
            return (!is_edited).then_some(place);
        };
        let counts = heads.as_ref().map(|head| head.parameters.len());
        let reader = self.reader.as_ref();
        let Some(own) = reader.and_then(|reader| reader.function(&function.name, usage.line))
        else {
            if let Some(needs_edit) = self.lambda_needs_edit(usage.line, counts) {
                return needs_edit.then_some(place);
            }
            // A member that is declared by a type's name shows no parameters.
            let is_alike = counts.before == counts.after
                && fit::judge(heads, None, &self.types) != Fit::Unknown;
            return (!is_edited && !is_alike).then_some(place);
        };
        // The other overloads are traced with it, and so are their declarations.
        if usage.kind == UseKind::Declaration && function.overloads.contains(&own) {
            return None;
        }
        // Whatever agreed with one of two such heads agrees with the other, as when a type in them was only renamed.
        let are_heads_alike = [Relation::Base, Relation::Implementation]
            .iter()
            .all(|way| self.agreement(&heads.before, *way, &heads.after) == Acceptance::Yes);
        if are_heads_alike {
            return None;
        }
        let agreement = heads
            .as_ref()
            .map(|head| self.agreement(&own, relation, head));
        if agreement.after == Acceptance::Yes {
            return None;
        }
        let has_overloads = self
            .types
            .language
            .is_some_and(|language| language.naming().has_overloads);
        let is_for_overload =
            |overload| self.agreement(&own, relation, overload) == Acceptance::Yes;
        // With generics the two may never read alike. Then only a change of the same kind tells.
        let has_followed = if counts.before == counts.after {
            is_edited
                || agreement.before != Acceptance::Yes
                || function.overloads.iter().any(is_for_overload)
        } else {
            own.parameters.len() == counts.after
                || function.overloads.iter().any(is_for_overload)
                || (has_overloads
                    && self.parameter_acceptance(&own, relation, &heads.before) == Acceptance::No)
        };
        if has_followed {
            return None;
        }
        // Only the names in the changed heads are looked up, so a result of its own may well be a subtype of the new one.
        let may_be_covariant = own.result != heads.before.result
            && own.result.starts_with(char::is_uppercase)
            && self.parameter_acceptance(&own, relation, &heads.after) == Acceptance::Yes;
        if agreement.after == Acceptance::Perhaps || may_be_covariant {
            place.certainty = Certainty::Possible;
        } else if agreement.before == Acceptance::Yes
            && self.types.conformance() == Conformance::Structural
        {
            // Nothing declares the relation in Go. It held, since the type has all the methods, this one as it was.
            place.certainty = Certainty::Resolved;
        }
        Some(place)
    }

    /// Whether a lambda or a method reference on `line` still has the old number of parameters. `None` if it has neither.
    fn lambda_needs_edit(&self, line: usize, counts: Change<usize>) -> Option<bool> {
        let reader = self.reader.as_ref()?;
        let arities = reader.lambda_arities(line);
        let methods = reader.referenced_methods(line);
        if arities.is_empty() && methods.is_empty() {
            return None;
        }
        let is_edited = self
            .edit
            .is_some_and(|edit| is_rewritten(edit, None, line..=line));
        let is_as_before = |method: &&str| !is_edited && !self.redeclared.contains_key(*method);
        let has_old_form = arities.contains(&counts.before) || methods.iter().any(is_as_before);
        Some(counts.before != counts.after && has_old_form && !arities.contains(&counts.after))
    }

    /// Whether the implementation, of the two, takes every call of the base. `relation` says which of them `own` is.
    fn agreement(
        &self,
        own: &FunctionHead,
        relation: Relation,
        other: &FunctionHead,
    ) -> Acceptance {
        if own.mutates_receiver != other.mutates_receiver
            || own.consumes_receiver != other.consumes_receiver
        {
            return Acceptance::No;
        }
        let mut heads = base_then_member(own, relation, other);
        let mut of_result = self.types.takes(&heads.after.result, &heads.before.result);
        if takes_anything(&heads.after) {
            return of_result;
        }
        // In TypeScript it may ignore the last arguments, though it may well be meant to take them.
        if self.types.is_ecmascript()
            && heads.after.parameters.len() < heads.before.parameters.len()
        {
            heads
                .before
                .parameters
                .truncate(heads.after.parameters.len());
            of_result = of_result.min(Acceptance::Perhaps);
        }
        of_result.min(takes_every_old_call(&heads, &self.types))
    }

    /// As `agreement`, by the parameters alone. They are what tells overloads apart.
    fn parameter_acceptance(
        &self,
        own: &FunctionHead,
        relation: Relation,
        other: &FunctionHead,
    ) -> Acceptance {
        takes_every_old_call(&base_then_member(own, relation, other), &self.types)
    }
}

fn base_then_member(
    own: &FunctionHead,
    relation: Relation,
    other: &FunctionHead,
) -> Change<FunctionHead> {
    let (own, other) = (own.clone(), other.clone());
    match relation {
        Relation::Implementation => Change {
            before: other,
            after: own,
        },
        Relation::Base => Change {
            before: own,
            after: other,
        },
    }
}
