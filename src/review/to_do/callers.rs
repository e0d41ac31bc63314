//! Picks out the calls and implementations that did not follow a changed signature.

use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;

use super::definitions::Redeclared;
use super::edited::EditedFile;
use super::fit::{self, Fit, TypeRules};
use super::report::{AffectedPlace, Confidence};
use crate::base::path::RelPath;
use crate::base::wording::put;
use crate::outline::names::UseKind;
use crate::outline::{CallReader, CallSite, FunctionHead, Language, Outline};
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
    /// `None` for a use that has followed `function`, or that its signature does not concern.
    pub fn judge(&self, function: &Redeclared, usage: &Usage) -> Option<Unfollowed> {
        let mut place = AffectedPlace::of(usage);
        // A prototype has to agree with its function as a base does.
        let is_prototype = usage.kind == UseKind::Declaration;
        if let Some(relation) = usage.relation.or(is_prototype.then_some(Relation::Base)) {
            let head = self
                .reader
                .as_ref()
                .and_then(|reader| reader.function(&function.name, usage.line));
            if self.has_followed(function, relation, head.as_ref(), usage.line) {
                return None;
            }
            // Where nothing declares the relation, as in Go, it held if the member has the old parameters.
            if let Some(own) = &head
                && let Some(heads) = &function.heads
                && self.agree(own, relation, &heads.before)
            {
                place.certainty = place.certainty.min(Confidence::Likely);
            }
            return Some(Unfollowed::Implementation(place));
        }
        let mut calls = Vec::new();
        if let Some(reader) = &self.reader {
            for name in &function.called_as {
                calls.extend(reader.calls(name, usage.line));
            }
        }
        // What is passed as a value has to have the right type too, but only a call is a caller.
        let is_call = usage.kind == UseKind::Call || !calls.is_empty();
        if !is_call && (usage.kind != UseKind::Other || function.called_as.len() > 1) {
            return None;
        }
        let needs = if calls.is_empty() {
            self.needs(function, None, usage.line..=usage.line)
        } else {
            let each = calls
                .iter()
                .map(|call| self.needs(function, Some(call), call.lines.clone()));
            each.min()?
        };
        match needs {
            CallNeeds::Edit if is_call => {}
            // Whether a function that is passed as a value still fits depends on who calls it.
            CallNeeds::Edit => place.certainty = Confidence::Possible,
            CallNeeds::EditUnlessOverload => place.certainty = Confidence::Possible,
            CallNeeds::NothingAsItFits if is_call => place.fits = true,
            CallNeeds::NothingAsItFits | CallNeeds::NothingAsItWasEdited => return None,
        }
        Some(Unfollowed::Call(place))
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
        let is_edited = self.is_edited(call, lines.clone());
        let is_seen_to = match &fit {
            Fit::Broken => false,
            _ if is_edited => true,
            Fit::Fits => return CallNeeds::NothingAsItFits,
            // The value may have been changed where it is made, and the result where it is used.
            Fit::OtherTypes(arguments) => {
                let added = self
                    .bindings_added_around(*lines.start())
                    .unwrap_or_default();
                arguments
                    .iter()
                    .all(|argument| shares_a_name(argument, &added))
            }
            Fit::OtherResult => self.bindings_added_around(*lines.start()).is_some(),
            Fit::Shifted | Fit::Unknown => false,
        };
        if is_seen_to {
            return CallNeeds::NothingAsItWasEdited;
        }
        let takes = |overload| call.is_none_or(|call| fit::bind(overload, call).is_some());
        if function.overloads.iter().any(takes) {
            return if is_edited {
                CallNeeds::NothingAsItWasEdited
            } else {
                CallNeeds::EditUnlessOverload
            };
        }
        CallNeeds::Edit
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

    /// Where the change binds names anew in the definition around `line`: in its declaration, and on the left of its
    /// assignments. `None` if it left that definition alone.
    fn bindings_added_around(&self, line: usize) -> Option<String> {
        let holder = self.outline?.enclosing(line)?;
        let hunks = self.edit?.hunks_in(holder.start_line..=holder.end_line);
        if hunks.is_empty() {
            return None;
        }
        let mut from_name = self.lines(holder.line..=holder.end_line);
        let head_end = holder.line
            + from_name
                .position(|line| line.trim_end().ends_with(['{', ':']))
                .unwrap_or(0);
        let mut bindings = String::new();
        for hunk in hunks {
            let numbers = hunk.new.start + 1..=hunk.new.end;
            for (number, text) in numbers.clone().zip(self.lines(numbers)) {
                if number <= head_end {
                    bindings.push_str(text);
                } else if let Some((left, _)) = text.split_once(" = ").or(text.split_once(" := ")) {
                    put!(bindings, "{left}");
                }
            }
        }
        Some(bindings)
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
        let (Some(own), Some(heads)) = (head, &function.heads) else {
            return is_edited;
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
            && types.takes(&member.result, &base.result)
    }
}

/// From the most to the least.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum CallNeeds {
    Edit,
    EditUnlessOverload,
    NothingAsItFits,
    NothingAsItWasEdited,
}

/// Whether `text` has one of the names in `argument`. The words of a string are no names.
fn shares_a_name(argument: &str, text: &str) -> bool {
    let argument = argument.split(['"', '\'']).next().unwrap_or_default();
    let mut names = words(argument).filter(|word| !word.starts_with(char::is_numeric));
    names.any(|name| whole_words(text, name).next().is_some())
}

/// The uses of several functions, by their file. Each comes with the index of its function.
pub(super) fn by_file<'a>(
    uses: impl Iterator<Item = &'a [Usage]>,
) -> BTreeMap<&'a RelPath, Vec<(usize, &'a Usage)>> {
    let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (index, uses) in uses.enumerate() {
        for usage in uses.iter().filter(|usage| usage.kind != UseKind::Import) {
            by_file.entry(&usage.path).or_default().push((index, usage));
        }
    }
    by_file
}
