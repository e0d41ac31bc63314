//! Picks out the calls that did not follow a changed signature.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::binding;
use super::edited::EditedFile;
use super::fit::{self, Fit};
use super::nearby::{NearbyEdits, is_rewritten, receiver_of};
use super::redeclared::{Redeclared, RedeclaredKind};
use super::report::AffectedPlace;
use super::types::{Acceptance, TypeRules};
use crate::outline::names::{Conformance, UseKind};
use crate::outline::{CallArgument, CallReader, CallSite, EvidentType, Outline, ValueDestination};
use crate::patch::Change;
use crate::read::references::{CalledInstance, Certainty, Relation, Usage};
use crate::review::words::words;

/// A file that uses a function whose signature changed, in its new version.
pub(super) struct UsingFile<'a> {
    pub reader: Option<CallReader<'a>>,
    pub outline: Option<&'a Outline>,
    /// `None` if the change leaves it alone.
    pub edit: Option<&'a EditedFile>,
    pub types: TypeRules<'a>,
    /// All that the change redeclares, by name.
    pub redeclared: &'a HashMap<&'a str, Vec<&'a Redeclared>>,
}

/// What a use of a function still needs.
pub(super) enum Unfollowed {
    Call(AffectedPlace),
    Implementation(AffectedPlace),
}

impl UsingFile<'_> {
    /// What a use of `function` still needs. There is nothing if it has followed, or if the signature does not concern it.
    pub fn judge(&self, function: &Redeclared, usage: &Usage) -> Vec<Unfollowed> {
        // A prototype has to agree with its function as a base does.
        let is_prototype = usage.kind == UseKind::Declaration;
        let relation = usage.relation.or(is_prototype.then_some(Relation::Base));
        let mut calls = Vec::new();
        let mut implementation = None;
        match (&function.kind, relation) {
            (RedeclaredKind::Function, Some(relation)) => {
                implementation = self.judge_member(function, usage, relation)
            }
            (RedeclaredKind::Function, None) => calls.extend(self.judge_use(function, usage)),
            (RedeclaredKind::Type, _) => calls = self.judge_constructions(function, usage),
            (RedeclaredKind::Shape, _) => calls.extend(self.judge_literal(function, usage)),
            (RedeclaredKind::Value, _) => calls.extend(self.judge_value(function, usage)),
            (RedeclaredKind::Required { member, siblings }, _) => {
                implementation = self.judge_subtype(function, member, siblings, usage)
            }
        }
        let calls = calls.into_iter().map(Unfollowed::Call);
        calls
            .chain(implementation.map(Unfollowed::Implementation))
            .collect()
    }

    fn judge_constructions(&self, function: &Redeclared, usage: &Usage) -> Vec<AffectedPlace> {
        let mut places = Vec::new();
        if usage.relation.is_none() {
            places.extend(self.judge_use(function, usage));
        } else if self.types.are_hints()
            && self.needs(function, None, usage.line..=usage.line) == CallNeeds::Edit
        {
            // A subclass in Python inherits the fields, and its own constructions are not traced.
            places.extend(CallNeeds::PerhapsAnEdit.of(AffectedPlace::of(usage)));
        }
        let as_self = self
            .reader
            .iter()
            .flat_map(|reader| reader.calls_as_self(&function.name, usage.line));
        for call in as_self {
            let place = AffectedPlace {
                line: *call.lines.start(),
                relation: None,
                ..AffectedPlace::of(usage)
            };
            places.extend(
                self.needs(function, Some(&call), call.lines.clone())
                    .of(place),
            );
        }
        places
    }

    /// Only a call shows what a use asks of a value. Any other may well do with the new type.
    fn judge_value(&self, value: &Redeclared, usage: &Usage) -> Option<AffectedPlace> {
        let heads = value.heads.as_ref()?;
        let Change { before, after } = heads;
        let may_break = if after.is_property {
            self.types.gives(&after.result, &before.result) == Acceptance::No
                || self.types.takes(&before.result, &after.result) == Acceptance::No
        } else if usage.kind == UseKind::Call && !value.called_as.is_empty() {
            return self.judge_use(value, usage);
        } else {
            fit::judge(heads, None, &self.types) != Fit::Fits
        };
        if !may_break || self.is_edited(None, usage.line..=usage.line) {
            return None;
        }
        CallNeeds::PerhapsAnEdit.of(AffectedPlace::of(usage))
    }

    /// A literal that lacked a required field before is of some other type, such as a `Partial`.
    fn judge_literal(&self, function: &Redeclared, usage: &Usage) -> Option<AffectedPlace> {
        let heads = function.heads.as_ref()?;
        let literals = self
            .reader
            .as_ref()?
            .literals_with(&function.name, usage.line);
        let takes =
            |head, literal| binding::acceptance(head, literal, &self.types) != Acceptance::No;
        let lacking = literals.iter().find(|literal| {
            !literal.is_open && takes(&heads.before, literal) && !takes(&heads.after, literal)
        })?;
        let needs = if usage.is_of_partial_type {
            CallNeeds::PerhapsAnEdit
        } else {
            CallNeeds::Edit
        };
        needs.of(AffectedPlace {
            line: *lacking.lines.start(),
            relation: None,
            ..AffectedPlace::of(usage)
        })
    }

    fn judge_use(&self, function: &Redeclared, usage: &Usage) -> Option<AffectedPlace> {
        let mut place = AffectedPlace::of(usage);
        if usage.certainty == Certainty::Possible && self.has_followed_receiver(function, usage) {
            place.certainty = Certainty::Resolved;
        }
        let mut calls = Vec::new();
        if let Some(reader) = &self.reader {
            match &usage.called_instance {
                Some(CalledInstance::Variable(name)) => calls = reader.calls(name, usage.line),
                Some(CalledInstance::NewOfClass(name)) => {
                    calls = reader.calls_of_result(name, usage.line)
                }
                None => calls.extend(
                    function
                        .names_at(usage)
                        .into_iter()
                        .flat_map(|name| reader.calls(name, usage.line)),
                ),
            }
        }
        // Only a literal constructs a type of Go. A call of its name is a conversion, or that of a method.
        if function.kind == RedeclaredKind::Type
            && self.types.conformance() == Conformance::Structural
        {
            calls.retain(|call| call.text.ends_with('}'));
            if calls.is_empty() {
                return None;
            }
        }
        if usage.called_instance.is_some() && calls.is_empty() {
            return None;
        }
        let is_call = usage.kind == UseKind::Call || !calls.is_empty();
        let line = usage.line..=usage.line;
        if let Some(Change { before, after }) = &function.heads
            && before.is_property != after.is_property
        {
            // As a type, a struct is named alike with fields and without.
            let is_misused = is_call == after.is_property && usage.kind != UseKind::Type;
            return (is_misused && !self.is_edited(None, line)).then_some(place);
        }
        let of_calls = calls
            .iter()
            .map(|call| self.needs(function, Some(call), call.lines.clone()));
        if let Some(needs) = of_calls.min() {
            return needs.of(place);
        }
        let is_value = usage.kind == UseKind::Other && !function.is_constructor();
        match self.needs(function, None, line) {
            needs if is_call => needs.of(place),
            CallNeeds::NothingAsItFits => None,
            needs if is_value => needs
                .max(self.needs_as_value(function, usage.line)?)
                .of(place),
            _ => None,
        }
    }

    /// Whether the change rewrote another call on the same receiver so that only the new parameters take it. That shows
    /// the receiver to be of the type whose method changed.
    fn has_followed_receiver(&self, function: &Redeclared, usage: &Usage) -> bool {
        let (Some(edit), Some(reader), Some(heads)) = (self.edit, &self.reader, &function.heads)
        else {
            return false;
        };
        let Some(receiver) = receiver_of(&usage.text, &function.name) else {
            return false;
        };
        let has_followed = |call: &CallSite| {
            let takes = heads
                .as_ref()
                .map(|head| binding::acceptance(head, call, &self.types) != Acceptance::No);
            takes.after && !takes.before
        };
        let changed = edit.changed_lines();
        let has_receiver =
            |(_, text): &&(usize, &str)| receiver_of(text, &function.name) == Some(receiver);
        changed.before.iter().any(|line| has_receiver(&line))
            && changed
                .after
                .iter()
                .filter(has_receiver)
                .any(|(line, _)| reader.calls(&function.name, *line).iter().any(has_followed))
    }

    /// Whether a function that is passed as a value still fits depends on who calls it. `None` if nobody does here.
    fn needs_as_value(&self, function: &Redeclared, line: usize) -> Option<CallNeeds> {
        let destination = self
            .reader
            .as_ref()
            .map(|reader| reader.destination(&function.name, line));
        match destination {
            Some(ValueDestination::Nowhere) => None,
            Some(ValueDestination::Typed) if function.breaks_as_value => Some(CallNeeds::Edit),
            _ => Some(CallNeeds::PerhapsAnEdit),
        }
    }

    fn needs(
        &self,
        function: &Redeclared,
        call: Option<&CallSite>,
        lines: RangeInclusive<usize>,
    ) -> CallNeeds {
        let fit = match &function.heads {
            Some(heads) => fit::judge(heads, call, &self.types),
            None => Fit::Doubtful,
        };
        let overloads = self.overload_acceptance(function, call);
        let was_meant = self.old_acceptance(function, call);
        if was_meant == Acceptance::No && overloads != Acceptance::No {
            return CallNeeds::NothingAsItIsAnothers;
        }
        let is_edited = self.is_edited(call, lines.clone());
        // What never fitted a type's fields is something else.
        if function.kind == RedeclaredKind::Type && was_meant == Acceptance::No && !is_edited {
            return CallNeeds::NothingAsItIsAnothers;
        }
        // What did not fit the old parameters either gets its arguments in some other way, as from a decorator.
        let is_past_understanding = fit != Fit::Fits
            && (function.may_be_wrapped || (was_meant == Acceptance::No && !is_edited));
        let is_seen_to = match (&fit, call) {
            (Fit::Broken, _) => false,
            _ if is_edited => true,
            (Fit::Fits, _) => return CallNeeds::NothingAsItFits,
            (Fit::Doubtful, _) => return CallNeeds::PerhapsAnEdit,
            // The value may have been changed where it is made, and the result where it is used.
            (Fit::OtherTypes { arguments, result }, Some(call)) => {
                let nearby = self.edits_around(*lines.start());
                arguments.iter().all(|argument| nearby.rebinds(argument))
                    && (!result || self.is_statement_edited(call) || nearby.sees_to_result(call))
            }
            _ => false,
        };
        if is_seen_to {
            return CallNeeds::NothingAsItWasEdited;
        }
        match overloads {
            Acceptance::No
                if call.is_some_and(|call| self.may_have_followed_afar(function, call, &fit)) =>
            {
                CallNeeds::PerhapsAnEdit
            }
            Acceptance::No if is_past_understanding => CallNeeds::PerhapsAnEdit,
            Acceptance::No => CallNeeds::Edit,
            _ if is_edited => CallNeeds::NothingAsItWasEdited,
            Acceptance::Yes => CallNeeds::NothingAsItFits,
            Acceptance::Perhaps => CallNeeds::PerhapsAnEdit,
        }
    }

    /// Whether a type that clashes may have changed at its other end too, as in `save(user.id)` once both take a number.
    /// That is so if the function around the call names something else that now gives or takes another type.
    fn may_have_followed_afar(&self, function: &Redeclared, call: &CallSite, fit: &Fit) -> bool {
        let Fit::OtherTypes { arguments, result } = fit else {
            return false;
        };
        let mut others = words(call.surroundings)
            .filter(|name| *name != function.name)
            .filter_map(|name| self.redeclared.get(name))
            .flatten();
        let is_evident = |given: &CallArgument| {
            arguments.contains(&given.text) && given.r#type != EvidentType::Unknown
        };
        let may_be_given = || {
            !call.arguments.iter().any(is_evident)
                && others.clone().any(|other| other.gives_another_type())
        };
        (arguments.is_empty() || may_be_given())
            && (!result || others.any(|other| other.takes_another_type()))
    }

    /// Whether another function of that name takes the call.
    fn overload_acceptance(&self, function: &Redeclared, call: Option<&CallSite>) -> Acceptance {
        let each = function.overloads.iter().map(|overload| match call {
            Some(call) => binding::acceptance(overload, call, &self.types),
            None => Acceptance::Perhaps,
        });
        each.max().unwrap_or(Acceptance::No)
    }

    /// Whether the old parameters took the call.
    fn old_acceptance(&self, function: &Redeclared, call: Option<&CallSite>) -> Acceptance {
        match (&function.heads, call) {
            (Some(heads), Some(call)) => binding::acceptance(&heads.before, call, &self.types),
            _ => Acceptance::Perhaps,
        }
    }

    fn is_edited(&self, call: Option<&CallSite>, lines: RangeInclusive<usize>) -> bool {
        self.edit
            .is_some_and(|edit| is_rewritten(edit, call, lines))
    }

    fn edits_around(&self, line: usize) -> NearbyEdits {
        match (self.edit, self.outline) {
            (Some(edit), Some(outline)) => NearbyEdits::around(edit, outline, line),
            _ => NearbyEdits::default(),
        }
    }

    fn is_statement_edited(&self, call: &CallSite) -> bool {
        self.edit
            .is_some_and(|edit| !edit.hunks_in(call.statement_lines.clone()).is_empty())
    }
}

/// From the most to the least.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum CallNeeds {
    Edit,
    PerhapsAnEdit,
    NothingAsItFits,
    NothingAsItWasEdited,
    /// It calls something else, such as another overload.
    NothingAsItIsAnothers,
}

impl CallNeeds {
    /// The place of a call with these needs, unless a reply leaves it out.
    fn of(self, mut place: AffectedPlace) -> Option<AffectedPlace> {
        match self {
            Self::Edit => {}
            Self::PerhapsAnEdit => place.certainty = Certainty::Possible,
            Self::NothingAsItFits => place.fits = true,
            Self::NothingAsItWasEdited | Self::NothingAsItIsAnothers => return None,
        }
        Some(place)
    }
}
