//! Names on a file system that ignores case and Unicode form, as those of macOS and Windows do.
//!
//! There `SRC/main.py` opens `src/Main.py`, but git and the deny list compare bytes. So a caller's path is brought to
//! the spelling that is stored.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

/// What the spellings of one name have in common.
pub(crate) fn folded(name: &[u8]) -> Vec<u8> {
    match std::str::from_utf8(name) {
        Ok(text) if !text.is_ascii() => text.to_lowercase().nfd().collect::<String>().into(),
        _ => name.to_ascii_lowercase(),
    }
}

/// `text` as it is, with its accents composed, and with them decomposed.
pub(super) fn unicode_forms(text: &str) -> Vec<String> {
    let mut forms = vec![text.to_owned()];
    for form in [text.nfc().collect(), text.nfd().collect()] {
        if !forms.contains(&form) {
            forms.push(form);
        }
    }
    forms
}

/// Whether the file system ignores case in `folder`, as far as the names in it can show.
pub(super) fn ignores_case(folder: &Path) -> bool {
    if exists(&folder.join(".git")) && !exists(&folder.join(".GIT")) {
        return false;
    }
    let names = names_in(folder);
    let other = names.iter().find_map(|name| in_other_case(name));
    other.is_some_and(|other| !names.contains(&other) && exists(&folder.join(other)))
}

/// The name under which the last part of `path` is stored, if it exists under another than that.
pub(super) fn stored_name(path: &Path) -> Option<OsString> {
    let name = path.file_name()?;
    // Where case counts, this spares reading the folder.
    let may_differ = !name.is_ascii() || exists(&path.with_file_name(in_other_case(name)?));
    if !may_differ || !exists(path) {
        return None;
    }
    let mut names = names_in(path.parent()?);
    if names.iter().any(|stored| stored == name) {
        return None;
    }
    let wanted = folded(name.as_encoded_bytes());
    names.retain(|stored| folded(stored.as_encoded_bytes()) == wanted);
    let stored = names.pop()?;
    match stored.to_str() {
        // There git composes the accents of each name that it reads from the disk.
        Some(text) if cfg!(target_os = "macos") => Some(text.nfc().collect::<String>().into()),
        _ => Some(stored),
    }
}

fn in_other_case(name: &OsStr) -> Option<OsString> {
    let spellings = [name.to_ascii_uppercase(), name.to_ascii_lowercase()];
    spellings.into_iter().find(|other| other != name)
}

fn names_in(folder: &Path) -> Vec<OsString> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name()).collect()
}

fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_and_unicode_form_are_folded_and_accents_are_not() {
        let name = folded("src/Caf\u{e9}".as_bytes());
        assert_eq!(name, folded("SRC/CAFE\u{301}".as_bytes()));
        assert_ne!(name, folded(b"src/cafe"));
        assert_eq!(folded(b"A\xff"), b"a\xff");
    }
}
