//! Picks out the calls and implementations that did not follow a changed signature.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::edited::EditedFile;
use super::fit::{self, Fit};
use super::redeclared::{Redeclared, RedeclaredKind};
use super::report::{AffectedPlace, Confidence};
use super::types::{Acceptance, TypeRules};
use crate::base::wording::put;
use crate::outline::names::UseKind;
use crate::outline::{
    CallReader, CallSite, FunctionHead, Language, MemberPresence, Outline, ResultUse,
};
use crate::patch::Change;
use crate::read::references::{Relation, Usage};
use crate::review::words::{whole_words, words};

/// A file that uses a function whose signature changed, in its new version.
pub(super) struct UsingFile<'a> {
    pub text: &'a str,
    pub language: Option<Language>,
    pub reader: Option<CallReader<'a>>,
    pub outline: Option<&'a Outline>,
    /// `None` if the change leaves it alone.
    pub edit: Option<&'a EditedFile>,
    /// The names of the types that the change removed.
    pub removed_names: &'a HashSet<String>,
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
            (RedeclaredKind::Required { member }, _) => {
                implementation = self.judge_subtype(function, member, usage)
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

    /// A literal that lacked a required field before is of some other type, such as a `Partial`.
    fn judge_literal(&self, function: &Redeclared, usage: &Usage) -> Option<AffectedPlace> {
        let heads = function.heads.as_ref()?;
        let literals = self
            .reader
            .as_ref()?
            .literals_with(&function.name, usage.line);
        let takes =
            |head, literal| fit::acceptance(head, literal, &self.type_rules()) != Acceptance::No;
        let lacking = literals.iter().find(|literal| {
            !literal.is_open && takes(&heads.before, literal) && !takes(&heads.after, literal)
        })?;
        Some(AffectedPlace {
            line: *lacking.lines.start(),
            relation: None,
            ..AffectedPlace::of(usage)
        })
    }

    fn judge_subtype(
        &self,
        base: &Redeclared,
        member: &str,
        usage: &Usage,
    ) -> Option<AffectedPlace> {
        let mut place = AffectedPlace::of(usage);
        match self
            .reader
            .as_ref()?
            .member_presence(&base.name, usage.line, member)
        {
            MemberPresence::Missing => {}
            MemberPresence::PerhapsInherited => place.certainty = Confidence::Possible,
            MemberPresence::Fine => return None,
        }
        Some(place)
    }

    fn judge_member(
        &self,
        function: &Redeclared,
        usage: &Usage,
        relation: Relation,
    ) -> Option<AffectedPlace> {
        let head = self
            .reader
            .as_ref()
            .and_then(|reader| reader.function(&function.name, usage.line));
        // The other overloads are traced with it, and so are their declarations.
        let is_overload = usage.kind == UseKind::Declaration
            && head
                .as_ref()
                .is_some_and(|own| function.overloads.contains(own));
        if is_overload || self.has_followed(function, relation, head.as_ref(), usage.line) {
            return None;
        }
        let mut place = AffectedPlace::of(usage);
        // Where nothing declares the relation, as in Go, it held if the member has the old parameters.
        if let Some(own) = &head
            && let Some(heads) = &function.heads
            && self.agree(own, relation, &heads.before)
        {
            place.certainty = place.certainty.min(Confidence::Likely);
        }
        Some(place)
    }

    fn judge_use(&self, function: &Redeclared, usage: &Usage) -> Option<AffectedPlace> {
        let place = AffectedPlace::of(usage);
        let mut calls = Vec::new();
        if let Some(reader) = &self.reader {
            for name in &function.called_as {
                calls.extend(reader.calls(name, usage.line));
            }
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
        // Go's `(*Point)(nil)` constructs nothing.
        if function.kind == RedeclaredKind::Type
            && usage.text.contains(&format!("{})", function.name))
        {
            return None;
        }
        // Whether a function that is passed as a value still fits depends on who calls it.
        let is_value = usage.kind == UseKind::Other && !function.is_constructor();
        match self.needs(function, None, line) {
            needs if is_call => needs.of(place),
            CallNeeds::NothingAsItFits => None,
            needs if is_value => needs.max(CallNeeds::PerhapsAnEdit).of(place),
            _ => None,
        }
    }

    fn type_rules(&self) -> TypeRules<'_> {
        TypeRules {
            are_hints: self.language.is_some_and(Language::has_type_hints),
            removed: self.removed_names,
        }
    }

    fn needs(
        &self,
        function: &Redeclared,
        call: Option<&CallSite>,
        lines: RangeInclusive<usize>,
    ) -> CallNeeds {
        let fit = match &function.heads {
            Some(heads) => fit::judge(heads, call, &self.type_rules()),
            None => Fit::Unknown,
        };
        let overloads = self.overload_acceptance(function, call);
        let was_meant = self.old_acceptance(function, call);
        if was_meant == Acceptance::No && overloads != Acceptance::No {
            return CallNeeds::NothingAsItIsAnothers;
        }
        let is_edited = self.is_edited(call, lines.clone());
        // What never fitted a type's fields is something else, such as Go's conversion `Point(other)`.
        if function.kind == RedeclaredKind::Type && was_meant == Acceptance::No && !is_edited {
            return CallNeeds::NothingAsItIsAnothers;
        }
        let is_seen_to = match (&fit, call) {
            (Fit::Broken, _) => false,
            _ if is_edited => true,
            (Fit::Fits, _) => return CallNeeds::NothingAsItFits,
            (Fit::Doubtful, _) => return CallNeeds::PerhapsAnEdit,
            // The value may have been changed where it is made, and the result where it is used.
            (Fit::OtherTypes { arguments, result }, Some(call)) => {
                let nearby = self.edits_around(*lines.start());
                let is_made_anew = |argument: &&str| shares_a_name(argument, &nearby.bindings);
                arguments.iter().all(is_made_anew)
                    && (!result || self.is_result_seen_to(call, &nearby))
            }
            _ => false,
        };
        if is_seen_to {
            return CallNeeds::NothingAsItWasEdited;
        }
        match overloads {
            Acceptance::No => CallNeeds::Edit,
            _ if is_edited => CallNeeds::NothingAsItWasEdited,
            Acceptance::Yes => CallNeeds::NothingAsItFits,
            Acceptance::Perhaps if was_meant == Acceptance::Yes => CallNeeds::LikelyAnEdit,
            Acceptance::Perhaps => CallNeeds::PerhapsAnEdit,
        }
    }

    /// Whether another function of that name takes the call.
    fn overload_acceptance(&self, function: &Redeclared, call: Option<&CallSite>) -> Acceptance {
        let each = function.overloads.iter().map(|overload| match call {
            Some(call) => fit::acceptance(overload, call, &self.type_rules()),
            None => Acceptance::Perhaps,
        });
        each.max().unwrap_or(Acceptance::No)
    }

    /// Whether the old parameters took the call.
    fn old_acceptance(&self, function: &Redeclared, call: Option<&CallSite>) -> Acceptance {
        match (&function.heads, call) {
            (Some(heads), Some(call)) => fit::acceptance(&heads.before, call, &self.type_rules()),
            _ => Acceptance::Perhaps,
        }
    }

    /// Whether the change edited what takes a call's result: its statement, or a line with a variable that holds it. A
    /// function with a new head may just pass the result on.
    fn is_result_seen_to(&self, call: &CallSite, nearby: &NearbyEdits) -> bool {
        let is_statement_edited = self
            .edit
            .is_some_and(|edit| !edit.hunks_in(call.statement_lines.clone()).is_empty());
        is_statement_edited
            || shares_a_name(call.assigned_to, &nearby.touched)
            || (nearby.has_head
                && call.result_use == ResultUse::Used
                && call.assigned_to.is_empty())
    }

    /// Whether the change wrote this call anew. One that it only moved or wrapped is the same call.
    fn is_edited(&self, call: Option<&CallSite>, lines: RangeInclusive<usize>) -> bool {
        let Some(edit) = self
            .edit
            .filter(|edit| !edit.hunks_in(lines.clone()).is_empty())
        else {
            return false;
        };
        let written: String = self.lines(lines).collect();
        let bare = |text: &str| text.replace(|each: char| each.is_whitespace() || each == ',', "");
        let old = bare(&edit.texts.before);
        !old.contains(&bare(&written)) || call.is_some_and(|call| !old.contains(&bare(call.text)))
    }

    fn lines(&self, lines: RangeInclusive<usize>) -> impl Iterator<Item = &str> {
        let all = self.text.split_inclusive('\n');
        all.take(*lines.end()).skip(lines.start() - 1)
    }

    /// What the change did in the definition around `line`.
    fn edits_around(&self, line: usize) -> NearbyEdits {
        let mut nearby = NearbyEdits::default();
        let holder = self.outline.and_then(|outline| outline.enclosing(line));
        let (Some(holder), Some(edit)) = (holder, self.edit) else {
            return nearby;
        };
        let mut from_name = self.lines(holder.line..=holder.end_line);
        let head_lines = from_name.position(|line| line.trim_end().ends_with(['{', ':']));
        let head_end = holder.line + head_lines.unwrap_or(0);
        for hunk in edit.hunks_in(holder.start_line..=holder.end_line) {
            let removed = edit.texts.before.split_inclusive('\n');
            nearby
                .touched
                .extend(removed.take(hunk.old.end).skip(hunk.old.start));
            let numbers = hunk.new.start + 1..=hunk.new.end;
            for (number, text) in numbers.clone().zip(self.lines(numbers)) {
                nearby.touched.push_str(text);
                if number <= head_end {
                    nearby.has_head = true;
                    nearby.bindings.push_str(text);
                } else if let Some((left, _)) = text.split_once(" = ").or(text.split_once(" := ")) {
                    put!(nearby.bindings, "{left}");
                }
            }
        }
        nearby
    }

    /// Whether the member on `line`, which implements `function` or is its base, agrees with its new signature.
    fn has_followed(
        &self,
        function: &Redeclared,
        relation: Relation,
        head: Option<&FunctionHead>,
        line: usize,
    ) -> bool {
        let is_edited = self
            .edit
            .is_some_and(|edit| !edit.hunks_in(line..=line).is_empty());
        let Some(heads) = &function.heads else {
            return is_edited;
        };
        // A member that is declared by a type's name shows no parameters.
        let Some(own) = head else {
            let is_as_long = heads.before.parameters.len() == heads.after.parameters.len();
            let is_alike = fit::judge(heads, None, &self.type_rules()) != Fit::Unknown;
            return is_edited || (is_as_long && is_alike);
        };
        let agrees_with = |other: &FunctionHead| self.agree(own, relation, other);
        if agrees_with(&heads.after) {
            return true;
        }
        // With generics, or with a narrower result, the two never read alike. Then only a change of the same kind tells.
        let counts = heads.as_ref().map(|head| head.parameters.len());
        if counts.before != counts.after {
            return own.parameters.len() == counts.after
                || function.overloads.iter().any(agrees_with);
        }
        is_edited || !agrees_with(&heads.before)
    }

    /// Whether the implementation, of the two, takes every call of the base. `relation` says which of them `own` is.
    fn agree(&self, own: &FunctionHead, relation: Relation, other: &FunctionHead) -> bool {
        let (base, member) = match relation {
            Relation::Implementation => (other, own),
            Relation::Base => (own, other),
        };
        let heads = Change {
            before: base.clone(),
            after: member.clone(),
        };
        let types = self.type_rules();
        (fit::takes_every_old_call(&heads, &types) || fit::takes_anything(member))
            && types.gives(&member.result, &base.result)
    }
}

/// What a change did in the definition around a call.
#[derive(Default)]
struct NearbyEdits {
    /// The lines that it removed or added.
    touched: String,
    /// Where it binds names anew: in the definition's head, and on the left of assignments.
    bindings: String,
    has_head: bool,
}

/// From the most to the least.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum CallNeeds {
    Edit,
    LikelyAnEdit,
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
            Self::LikelyAnEdit => place.certainty = Confidence::Likely,
            Self::PerhapsAnEdit => place.certainty = Confidence::Possible,
            Self::NothingAsItFits => place.fits = true,
            Self::NothingAsItWasEdited | Self::NothingAsItIsAnothers => return None,
        }
        Some(place)
    }
}

/// Whether `text` has one of the names in `argument`. The words of a string are no names.
fn shares_a_name(argument: &str, text: &str) -> bool {
    let argument = argument.split(['"', '\'']).next().unwrap_or_default();
    let mut names = words(argument).filter(|word| !word.starts_with(char::is_numeric));
    names.any(|name| whole_words(text, name).next().is_some())
}
