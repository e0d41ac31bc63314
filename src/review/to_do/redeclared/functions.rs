//! Pairs the old and the new versions of a file's functions, and compares their heads.

use super::constructors::is_constructor;
use super::model::{Redeclared, RedeclaredKind};
use super::versions::{ParsedVersions, head};
use crate::outline::{CallReader, Definition, FunctionHead, Language};
use crate::patch::Change;
use crate::read::definitions::last_word;
use crate::review::to_do::edited::{EditedFile, FUNCTION_KINDS, owner_in};

/// The heads of a function's overloads are looked for so far above it.
const MAX_OVERLOAD_LINES: usize = 200;

impl ParsedVersions<'_> {
    /// The heads above a function that changed. `None` if it has none in one of the versions.
    pub(super) fn of_overload_heads(&self, both: Change<&Definition>) -> Option<Vec<Redeclared>> {
        let heads_above = |reader: &Option<CallReader>, function: &Definition| {
            let reader = reader.as_ref()?;
            let lines = reader
                .overload_lines(&function.name, function.line)
                .into_iter();
            let heads: Option<Vec<_>> = lines
                .map(|line| Some((line, reader.function(&function.name, line)?)))
                .collect();
            heads.filter(|heads| !heads.is_empty())
        };
        let olds = heads_above(&self.readers.before, both.before)?;
        let news = heads_above(&self.readers.after, both.after)?;
        let is_among =
            |head, heads: &[(usize, FunctionHead)]| heads.iter().any(|(_, each)| each == head);
        let mut unmatched = news.iter().filter(|(_, new)| !is_among(new, &olds));
        let mut found = Vec::new();
        for (old_line, old) in olds.iter().filter(|(_, old)| !is_among(old, &news)) {
            let changed = unmatched.next();
            let (new_line, new) = changed.unwrap_or(&news[0]);
            let heads = Change {
                before: old.clone(),
                after: new.clone(),
            };
            let mut function = self.function(
                both.after,
                self.lines.before[old_line - 1].trim().to_owned(),
                Some(heads),
            );
            function.signatures.after = self.lines.after[new_line - 1].trim().to_owned();
            let others = news.iter().filter(|each| Some(*each) != changed);
            function.overloads = others.map(|(_, head)| head.clone()).collect();
            found.push(function);
        }
        Some(found)
    }

    pub(super) fn of_function(
        &self,
        Change { before, after }: Change<&Definition>,
    ) -> Option<Redeclared> {
        let heads = head(&self.readers.before, before).zip(head(&self.readers.after, after));
        let heads = heads.map(|(before, after)| Change { before, after });
        let are_heads_alike = heads
            .as_ref()
            .is_none_or(|heads| heads.before == heads.after);
        if are_heads_alike && !differ(&before.signature, &after.signature) {
            return None;
        }
        let mut function = self.function(after, before.signature.clone(), heads);
        let counts = function
            .heads
            .as_ref()
            .map(|heads| heads.as_ref().map(|head| head.parameters.len()));
        function.may_be_wrapped = self.file.language().is_some_and(Language::has_type_hints)
            && counts.is_some_and(|counts| counts.before != counts.after)
            && decorators(&self.lines.before, before) != decorators(&self.lines.after, after);
        // Where an overload was dropped, the one that it is compared with takes its own calls as before.
        let mut olds = self
            .by_name
            .before
            .get(&function.symbol)
            .into_iter()
            .flatten();
        if olds.any(|old| old.line != before.line && old.signature == after.signature) {
            function.overloads.extend(head(&self.readers.after, after));
        }
        Some(function)
    }

    pub(super) fn function(
        &self,
        new: &Definition,
        old_signature: String,
        heads: Option<Change<FunctionHead>>,
    ) -> Redeclared {
        let symbol = self.outline.qualified_name(new);
        let mut overloads = Vec::new();
        for other in self.by_name.after.get(&symbol).into_iter().flatten() {
            if other.line != new.line {
                overloads.extend(head(&self.readers.after, other));
            }
        }
        Redeclared {
            called_as: called_as(new, &symbol),
            symbol,
            name: new.name.clone(),
            line: new.line,
            kind: RedeclaredKind::Function,
            signatures: Change {
                before: old_signature,
                after: new.signature.clone(),
            },
            heads,
            overloads,
            is_abstract: self
                .readers
                .after
                .as_ref()
                .is_some_and(|reader| reader.is_abstract(&new.name, new.line)),
            ..Redeclared::default()
        }
    }
}

fn called_as(function: &Definition, symbol: &str) -> Vec<String> {
    let mut names = vec![function.name.as_str()];
    if is_constructor(function) && function.parent.is_some() {
        names.extend([
            last_word(owner_in(symbol, &function.name)),
            "super",
            "this",
            "cls",
            "__class__",
        ]);
    }
    names.into_iter().map(str::to_owned).collect()
}

/// Pairs the functions of one name whose declarations may have changed. Of overloads, those that only one version has
/// are paired in their order, and one that was dropped is compared with the one that is nearest in its number of parameters.
pub(super) fn pair_up<'a>(
    file: &EditedFile,
    lines: &Change<Vec<&str>>,
    olds: &[&'a Definition],
    news: &[&'a Definition],
) -> Vec<Change<&'a Definition>> {
    let is_function = |each: &&Definition| FUNCTION_KINDS.contains(&each.kind);
    if !olds.iter().chain(news).all(is_function) {
        return Vec::new();
    }
    // A method that becomes a property may get a setter of the same name.
    if (olds.len() == 1 || news.len() == 1)
        && !differ(&olds[0].signature, &news[0].signature)
        && decorators(&lines.before, olds[0]) != decorators(&lines.after, news[0])
    {
        return vec![Change {
            before: olds[0],
            after: news[0],
        }];
    }
    if let (&[before], &[after]) = (olds, news) {
        // An outline cuts a long signature short, so only the parameters themselves can show a change at its end.
        let may_differ = before.signature != after.signature
            || may_have_edited_overloads(file, &lines.after, after)
            || (after.signature.contains('…')
                && !file.hunks_in(after.line..=after.end_line).is_empty());
        return if may_differ {
            vec![Change { before, after }]
        } else {
            Vec::new()
        };
    }
    let is_among = |each: &Definition, others: &[&Definition]| {
        others
            .iter()
            .any(|other| !differ(&other.signature, &each.signature))
    };
    let mut unmatched = news.iter().filter(|new| !is_among(new, olds));
    let mut pairs = Vec::new();
    for &before in olds.iter().filter(|old| !is_among(old, news)) {
        let distance = |new: &&&Definition| {
            new.signature
                .matches(',')
                .count()
                .abs_diff(before.signature.matches(',').count())
        };
        let nearest = news.iter().min_by_key(distance).unwrap_or(&news[0]);
        let after = *unmatched.next().unwrap_or(nearest);
        pairs.push(Change { before, after });
    }
    pairs
}

/// Whether the change edits the lines right above a function, and one of those declares it too. An outline has only the
/// last of TypeScript's overloads.
fn may_have_edited_overloads(file: &EditedFile, lines: &[&str], function: &Definition) -> bool {
    let start = function.line.saturating_sub(MAX_OVERLOAD_LINES).max(1);
    let opening = function
        .signature
        .split(['(', '<'])
        .next()
        .unwrap_or_default();
    let declares_it = |line: &&str| {
        let rest = line.trim_start().strip_prefix(opening);
        rest.is_some_and(|rest| rest.starts_with(['(', '<']))
    };
    let first = lines
        .get(start - 1..function.line - 1)
        .and_then(|above| above.iter().position(declares_it));
    first.is_some_and(|first| !file.hunks_in(start + first..=function.line).is_empty())
}

/// Whether two signatures differ in more than layout, quotes, and Rust's `mut` before a parameter's name.
fn differ(old: &str, new: &str) -> bool {
    let bare = |text: &str| {
        text.replace("(mut ", "(")
            .replace(", mut ", ",")
            .replace("( mut ", "(")
            .replace(char::is_whitespace, "")
            .replace(",)", ")")
            .replace('\'', "\"")
    };
    bare(old) != bare(new)
}

/// The lines above a function's name that begin with `@`.
fn decorators<'a>(lines: &[&'a str], function: &Definition) -> Vec<&'a str> {
    let above = lines
        .get(function.start_line - 1..function.line - 1)
        .unwrap_or_default();
    above
        .iter()
        .map(|line| line.trim())
        .filter(|line| line.starts_with('@'))
        .collect()
}
