//! Picks out the uses of a definition that is gone, or that their files may no longer see.

use std::collections::HashSet;

use super::edited::EditedFile;
use super::members::{NarrowedDefinition, RemovedDefinition};
use super::nearby::receiver_of;
use super::report::{AffectedPlace, AffectedPlaces, UsedDefinition};
use crate::outline::Visibility;
use crate::outline::names::DEFAULT_EXPORT;
use crate::patch::Change;
use crate::read::references::{Certainty, Subject, SubjectKind, Usage};
use crate::review::words::{whole_words, words};

/// `is_moved` says that the change defines the same name elsewhere. A use that is only possible then most likely means
/// that one.
pub(super) fn of_removed(
    file: &EditedFile,
    definition: &RemovedDefinition,
    uses: &[Usage],
    is_moved: bool,
    edited: &[EditedFile],
) -> Option<UsedDefinition> {
    let may_be_generated = !uses.is_empty() && may_be_generated(file, &definition.name);
    let mut places = Vec::new();
    for usage in uses {
        // A member may outlive the one that it implemented, or that implemented it. It cannot keep its name alone.
        if usage.relation.is_some() && definition.renamed_to.is_none() && !usage.needs_it {
            continue;
        }
        // A lambda implements a method whatever its name is.
        if usage.relation.is_some() && whole_words(&usage.text, &definition.name).next().is_none() {
            continue;
        }
        let mut place = AffectedPlace::of(usage);
        if usage.certainty == Certainty::Possible {
            if is_moved {
                continue;
            }
            if has_lost_its_import(definition, usage, edited)
                || has_followed_receiver(file, definition, usage, edited)
            {
                place.certainty = Certainty::Resolved;
            }
        }
        if may_be_generated {
            place.certainty = Certainty::Possible;
        }
        places.push(place);
    }
    if places.is_empty() {
        return None;
    }
    // A default export is traced by the definition that it stood for, which may still be there.
    let symbol = if definition.name == DEFAULT_EXPORT {
        &definition.name
    } else {
        &definition.symbol
    };
    Some(UsedDefinition {
        symbol: symbol.clone(),
        path: file.paths.before.clone(),
        renamed_to: definition.renamed_to.clone(),
        narrowed: false,
        places: AffectedPlaces::new(places),
        more_places: 0,
    })
}

/// Whether a macro or an annotation may now make the member, as Ruby's `attr_reader :name` and Lombok's `@Getter` do.
fn may_be_generated(file: &EditedFile, name: &str) -> bool {
    let is_accessor = ["get", "set", "is"]
        .iter()
        .any(|start| name.starts_with(start));
    let names_as_symbol =
        |line: &str| whole_words(line, name).any(|start| line[..start].ends_with(" :"));
    (is_accessor && file.uses_lombok())
        || file
            .changed_lines()
            .after
            .iter()
            .any(|(_, line)| names_as_symbol(line))
}

/// Whether a use of a top-level definition is in a file from whose other lines the change took the name. That is how
/// a forgotten call looks once its import has been updated, when nothing leads from it to the definition any more.
fn has_lost_its_import(
    definition: &RemovedDefinition,
    usage: &Usage,
    edited: &[EditedFile],
) -> bool {
    let name = &definition.name;
    let is_bare =
        whole_words(&usage.text, name).any(|start| !usage.text[..start].ends_with(['.', ':', '>']));
    let has_fewer = |file: &EditedFile| {
        let counts = file
            .texts
            .as_ref()
            .map(|text| whole_words(text, name).count());
        counts.after < counts.before
    };
    definition.symbol == *name
        && is_bare
        && edited
            .iter()
            .any(|file| file.paths.after == usage.path && has_fewer(file))
}

/// Whether the change rewrote another use on the same receiver, in the same file, to a member that is new in `home`. That
/// shows the receiver to be of the type that lost the definition.
fn has_followed_receiver(
    home: &EditedFile,
    definition: &RemovedDefinition,
    usage: &Usage,
    edited: &[EditedFile],
) -> bool {
    let Some(file) = edited.iter().find(|file| file.paths.after == usage.path) else {
        return false;
    };
    let Some(receiver) = receiver_of(&usage.text, &definition.name) else {
        return false;
    };
    let is_new_member = |member: &str| {
        let is_in = |text: &str| whole_words(text, member).next().is_some();
        is_in(&home.texts.after) && !is_in(&home.texts.before)
    };
    let has_old = |line: &&str| receiver_of(line, &definition.name) == Some(receiver);
    let has_new = |line: &&str| {
        words(line).any(|word| receiver_of(line, word) == Some(receiver) && is_new_member(word))
    };
    let lines = file
        .texts
        .as_ref()
        .map(|text| Vec::from_iter(text.split('\n')));
    file.hunks.iter().any(|hunk| {
        lines.before[hunk.old.clone()].iter().any(has_old)
            && lines.after[hunk.new.clone()].iter().any(has_new)
    })
}

pub(super) fn of_narrowed(
    file: &EditedFile,
    definition: &NarrowedDefinition,
    uses: &[Usage],
) -> Option<UsedDefinition> {
    let home = &file.paths.after;
    let Change { before, after } = definition.visibility;
    let mut places = Vec::new();
    for usage in uses {
        // A file that never saw it means something else by the name.
        let saw_it = before.reaches(home, &usage.path) || before.includes_subclasses();
        let may_be_in_subclass =
            after.includes_subclasses() && !has_other_receiver(usage, &definition.name);
        // A program sees its own modules, but reaches those of its library by the package's name.
        let may_be_other_crate = after == Visibility::Crate
            && usage.path.folder_and_name().1 == b"main.rs"
            && usage.path != *home;
        let is_out_of_sight = !after.reaches(home, &usage.path) && !may_be_in_subclass;
        if !saw_it || !(is_out_of_sight || may_be_other_crate) {
            continue;
        }
        let mut place = AffectedPlace::of(usage);
        // A subclass reaches it on others of its kind too, and an anonymous class is one.
        if !is_out_of_sight || after.includes_subclasses() {
            place.certainty = Certainty::Possible;
        }
        places.push(place);
    }
    if places.is_empty() {
        return None;
    }
    Some(UsedDefinition {
        symbol: definition.symbol.clone(),
        path: home.clone(),
        renamed_to: None,
        narrowed: true,
        places: AffectedPlaces::new(places),
        more_places: 0,
    })
}

/// Adds what relies on imports and files that are gone, unless it is among the places of a definition already.
pub(super) fn add_unlinked(
    still_used: &mut Vec<UsedDefinition>,
    unlinked: &[(&Subject, &[Usage])],
) {
    let mut listed = HashSet::new();
    for place in still_used
        .iter()
        .flat_map(|each| each.places.named_places())
    {
        listed.insert((place.path.clone(), place.line));
    }
    for (subject, uses) in unlinked {
        let mut places = Vec::new();
        for usage in *uses {
            if listed.insert((usage.path.clone(), usage.line)) {
                places.push(AffectedPlace::of(usage));
            }
        }
        if places.is_empty() {
            continue;
        }
        let mut renamed_to = None;
        if let SubjectKind::File {
            moved_to: Some(new_path),
        } = &subject.kind
        {
            renamed_to = Some(new_path.to_string());
        }
        still_used.push(UsedDefinition {
            symbol: subject.symbol.clone(),
            path: subject.path.clone(),
            renamed_to,
            narrowed: false,
            places: AffectedPlaces::new(places),
            more_places: 0,
        });
    }
}

/// Whether it is like `pool.close()`, as opposed to `close()`, `this.close()` or `super.close()`.
fn has_other_receiver(usage: &Usage, name: &str) -> bool {
    whole_words(&usage.text, name).any(|start| {
        let before = &usage.text[..start];
        let is_own = before.ends_with("this.") || before.ends_with("super.");
        (before.ends_with('.') && !is_own) || before.ends_with("new ")
    })
}
