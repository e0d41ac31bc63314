//! Tells, for each patch, whether a caller's `since` means it. Hunks are cut wherever their author changes.

use super::file::{Age, FileChange, FilePatches, PatchPart};
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::conversation::{Author, Authorship, Share};
use crate::patch::{Diff, Mode};
use crate::source::Root;

/// The same changes, with each patch's `age` and `author` set.
pub(crate) fn divide_all(
    authorship: &mut Authorship,
    root: &Root,
    files: Vec<FilePatches>,
) -> Result<Vec<FilePatches>> {
    let mut divided = Vec::new();
    for file in files {
        authorship.overlay.repo.control().check()?;
        divided.push(divide(authorship, root, file));
    }
    Ok(divided)
}

fn divide(authorship: &mut Authorship, root: &Root, mut file: FilePatches) -> FilePatches {
    let change = file.change.clone();
    if let Some(author) = settled_author(authorship, root, &change) {
        for patch in &mut file.patches {
            patch.age = age_of(authorship, &sure(author.clone()), 0);
            patch.author = author.clone();
        }
        return file;
    }
    let mut hunk_shares = Vec::new();
    if let Some(diff) = file.diff.clone() {
        let (cut, shares) = cut_by_author(authorship, &change, diff);
        if cut.hunks != change.edits.hunks {
            file = file.with_hunks(cut);
        }
        hunk_shares = shares;
    }
    // A new file's mode is no patch of its own, so another hand's `chmod +x` would go with any of its lines.
    if let Some(new) = &mut file.change.new
        && new.mode == Mode::Executable
        && change.old.is_none()
        && !change.is_staged()
        && authorship.has_anothers_mode(&change.path)
    {
        new.mode = Mode::File;
    }
    for patch in &mut file.patches {
        let (share, line) = match patch.part {
            PatchPart::Rename => {
                let author = authorship.author_of_rename(&change.old_path, &change.path);
                (sure(author), 0)
            }
            PatchPart::Mode => (sure(authorship.author_of_mode(&change.path)), 0),
            PatchPart::Whole => (authorship.whole_share(&change.path), 0),
            PatchPart::Hunk(index) => {
                let line = file.change.edits.hunks[index].new.start + 1;
                (hunk_shares[index].clone(), line)
            }
        };
        patch.age = age_of(authorship, &share, line);
        patch.author = share.author;
    }
    file
}

/// The author of all of a file's change, where its lines need not be looked at.
fn settled_author(authorship: &mut Authorship, root: &Root, change: &FileChange) -> Option<Author> {
    if authorship.withheld.contains(&change.path) {
        return Some(Author::Withheld);
    }
    if authorship.is_by_steps {
        let is_denied = root.is_denied(&change.path) || root.is_denied(&change.old_path);
        return is_denied.then_some(Author::Nobody);
    }
    if change.is_staged() && authorship.was_staged_then(&change.path, change.new.as_ref()) {
        return Some(Author::BeforeCheckpoint);
    }
    // `git rm --cached` changes no file.
    let leaves_index = change.is_staged() && change.new.is_none() && root.has(&change.path);
    if leaves_index && !root.is_denied(&change.path) {
        return Some(Author::Conversation(authorship.asker.clone()));
    }
    let is_unchanged =
        !authorship.has_changed(&change.path) && !authorship.has_changed(&change.old_path);
    is_unchanged.then_some(Author::BeforeCheckpoint)
}

/// The diff with each hunk all one author's, and the share of each.
fn cut_by_author(
    authorship: &mut Authorship,
    change: &FileChange,
    diff: Diff,
) -> (Diff, Vec<Share>) {
    let Some(parts) = authorship.divide(&change.path, &diff) else {
        let shares = vec![authorship.whole_share(&change.path); diff.hunks.len()];
        return (diff, shares);
    };
    let (hunks, mut shares): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
    let is_own = |share: &Share| share.author.is(&authorship.asker);
    if change.new.is_none() && shares.len() > 1 {
        // Part of a deletion would leave a file of stray lines, so it goes whole with whoever deleted the file.
        let is_shared = !shares
            .iter()
            .all(|share| is_own(share) && !share.is_entangled);
        let author = authorship.author_of_existence(&change.path);
        let is_entangled = is_shared && author.is(&authorship.asker);
        shares = vec![Share {
            author,
            is_entangled,
        }];
    }
    // Git's own hunks keep the IDs that a listing without `since` gives.
    if let Some(first) = shares.first()
        && shares.iter().all(|share| share == first)
    {
        let shares = vec![first.clone(); diff.hunks.len()];
        return (diff, shares);
    }
    (Diff { hunks, ..diff }, shares)
}

fn sure(author: Author) -> Share {
    Share {
        author,
        is_entangled: false,
    }
}

fn age_of(authorship: &Authorship, share: &Share, line: usize) -> Age {
    if share.is_entangled {
        Age::Both(line)
    } else if share.author.is(&authorship.asker) {
        Age::Later
    } else if share.author.may_be(&authorship.asker) {
        Age::Unsure
    } else {
        Age::Earlier
    }
}

/// Names the files with patches that `since` passes over, each with whose those are.
/// `is_concerned` tells the files that the call is about.
pub(crate) fn left_alone(
    authorship: &Authorship,
    files: &[FilePatches],
    is_concerned: impl Fn(&RelPath) -> bool,
    ages: &[Age],
) -> Option<String> {
    let mut others = Vec::new();
    for file in files.iter().filter(|file| is_concerned(&file.change.path)) {
        for patch in &file.patches {
            if ages.contains(&patch.age) && !patch.is_chosen() {
                others.push((file.change.path.clone(), patch.author.clone()));
            }
        }
    }
    authorship.note(others)
}
