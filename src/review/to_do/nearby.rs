//! What a change did at and around a use. It may have seen to the use without editing the use itself.

use std::ops::RangeInclusive;

use super::edited::EditedFile;
use crate::base::wording::put;
use crate::outline::{CallSite, Outline, ResultUse};
use crate::review::words::{is_letter, whole_words, words};

/// What a change did in the definition around a use.
#[derive(Default)]
pub(super) struct NearbyEdits {
    /// The lines that it removed or added.
    touched: String,
    /// Where it binds names anew: in the definition's head, and on the left of assignments.
    bindings: String,
    has_head: bool,
}

impl NearbyEdits {
    /// `outline` is that of the new version of `file`.
    pub fn around(file: &EditedFile, outline: &Outline, line: usize) -> Self {
        let mut nearby = Self::default();
        let Some(holder) = outline.enclosing(line) else {
            return nearby;
        };
        let mut from_name = lines(&file.texts.after, holder.line..=holder.end_line);
        let head_lines = from_name.position(|line| line.trim_end().ends_with(['{', ':']));
        let head_end = holder.line + head_lines.unwrap_or(0);
        for hunk in file.hunks_in(holder.start_line..=holder.end_line) {
            nearby
                .touched
                .extend(lines(&file.texts.before, hunk.old.start + 1..=hunk.old.end));
            let numbers = hunk.new.start + 1..=hunk.new.end;
            for (number, text) in numbers.clone().zip(lines(&file.texts.after, numbers)) {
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

    /// Whether the change gave another value to a variable that `argument` names.
    pub fn rebinds(&self, argument: &str) -> bool {
        shares_a_name(argument, &self.bindings)
    }

    /// Whether the change edited a line with a variable that holds the result. A function with a new head may just pass
    /// the result on.
    pub fn sees_to_result(&self, call: &CallSite) -> bool {
        let is_passed_on = call.result_use == ResultUse::Used && call.assigned_to.is_empty();
        shares_a_name(call.assigned_to, &self.touched) || (self.has_head && is_passed_on)
    }
}

/// Whether the change wrote these lines of `file` anew, or the call on them. One that it only moved or wrapped is the
/// same call.
pub(super) fn is_rewritten(
    file: &EditedFile,
    call: Option<&CallSite>,
    numbers: RangeInclusive<usize>,
) -> bool {
    if file.hunks_in(numbers.clone()).is_empty() {
        return false;
    }
    let written: String = lines(&file.texts.after, numbers).collect();
    let bare = |text: &str| text.replace(|each: char| each.is_whitespace() || each == ',', "");
    let old = bare(&file.texts.before);
    !old.contains(&bare(&written)) || call.is_some_and(|call| !old.contains(&bare(call.text)))
}

/// `self.pool` of `self.pool.close()`, for the member `close`. `None` unless it is made of plain names.
pub(super) fn receiver_of<'a>(text: &'a str, member: &str) -> Option<&'a str> {
    let before = whole_words(text, member).find_map(|start| text[..start].strip_suffix('.'))?;
    let start = before
        .trim_end_matches(|each| is_letter(each) || each == '.')
        .len();
    before[start..]
        .starts_with(is_letter)
        .then_some(&before[start..])
}

fn lines(text: &str, numbers: RangeInclusive<usize>) -> impl Iterator<Item = &str> {
    text.split_inclusive('\n')
        .take(*numbers.end())
        .skip(numbers.start() - 1)
}

/// Whether `text` has one of the names in `argument`. The words of a string are no names.
fn shares_a_name(argument: &str, text: &str) -> bool {
    let argument = argument.split(['"', '\'']).next().unwrap_or_default();
    let mut names = words(argument).filter(|word| !word.starts_with(char::is_numeric));
    names.any(|name| whole_words(text, name).next().is_some())
}
