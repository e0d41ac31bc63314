//! The copies that git and editors leave beside a file, such as `key.pem.orig`, and the name of the file that each is
//! a copy of.

use bstr::ByteSlice;

use crate::base::path::RelPath;

/// What a backup adds to the name: git's and `patch`'s, then those of nano, JetBrains' editors and many others.
const BACKUP_ENDINGS: [&str; 9] = [
    ".orig",
    ".rej",
    ".save",
    "___jb_tmp___",
    "___jb_old___",
    ".bak",
    ".backup",
    ".old",
    ".tmp",
];

/// Vim and Kate keep their state in a hidden file: `.key.pem.swp`.
const SWAP_ENDINGS: [&str; 5] = [".swp", ".swo", ".swn", ".un~", ".kate-swp"];

/// `git mergetool` writes `key_LOCAL_1234.pem`, with its process ID.
const MERGE_SIDES: [&str; 4] = ["_BACKUP_", "_BASE_", "_LOCAL_", "_REMOTE_"];

/// A copy may be of a copy, as `.key.pem.orig.swp` is.
const MAX_GENERATIONS: usize = 3;

/// The files that `path` may be a copy of, going by its name. For nearly every path there are none.
pub(super) fn originals(path: &RelPath) -> Vec<RelPath> {
    let (folder, name) = path.folder_and_name();
    let mut originals = Vec::new();
    let mut names = direct_originals(name);
    for _ in 0..MAX_GENERATIONS {
        names.retain(|name| !matches!(&name[..], b"" | b"." | b".."));
        for name in &names {
            originals.push(RelPath::new(folder).join(&RelPath::new(name.clone())));
        }
        names = names
            .iter()
            .flat_map(|name| direct_originals(name))
            .collect();
    }
    originals
}

fn direct_originals(name: &[u8]) -> Vec<Vec<u8>> {
    if let Some(hidden) = without_ending(name, &SWAP_ENDINGS) {
        // A name that already begins with a dot gets no second one, so `.netrc.swp` has two readings.
        let plain = hidden.strip_prefix(b".").unwrap_or(hidden);
        return vec![plain.to_vec(), hidden.to_vec()];
    }
    if let Some(original) = before_merge_tool(name) {
        return vec![original];
    }
    match before_backup(name) {
        Some(original) => vec![original.to_vec()],
        None => Vec::new(),
    }
}

fn without_ending<'a>(name: &'a [u8], endings: &[&str]) -> Option<&'a [u8]> {
    endings
        .iter()
        .find_map(|ending| name.strip_suffix(ending.as_bytes()))
}

fn before_backup(name: &[u8]) -> Option<&[u8]> {
    // Emacs saves `#key.pem#` as one types.
    if let [b'#', original @ .., b'#'] = name {
        return Some(original);
    }
    // `key.pem~` and `key.pem.~1~` are editors' backups. In a conflict with a folder, git writes `key.pem~HEAD`.
    if let Some((original, _)) = name.split_once_str("~") {
        return Some(original.strip_suffix(b".").unwrap_or(original));
    }
    // Later backups are numbered: `key.pem.save.1`.
    let unnumbered = name.trim_end_with(|c| c.is_ascii_digit());
    without_ending(
        unnumbered.strip_suffix(b".").unwrap_or(unnumbered),
        &BACKUP_ENDINGS,
    )
}

fn before_merge_tool(name: &[u8]) -> Option<Vec<u8>> {
    let (stem, rest) = MERGE_SIDES
        .iter()
        .find_map(|side| name.rsplit_once_str(side))?;
    let extension = rest.trim_start_with(|c| c.is_ascii_digit());
    let has_process_id = extension.len() < rest.len();
    has_process_id.then(|| [stem, extension].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_leads_to_its_original() {
        for copy in [
            "a/key.pem.orig",
            "a/key.pem~",
            "a/key.pem~HEAD",
            "a/key.pem.~2~",
            "a/#key.pem#",
            "a/.key.pem.swp",
            "a/.key.pem.un~",
            "a/key.pem.save.1",
            "a/key_LOCAL_4711.pem",
            "a/.key.pem.orig.swp",
        ] {
            assert!(
                originals(&RelPath::new(copy)).contains(&RelPath::new("a/key.pem")),
                "{copy}"
            );
        }
        for name in ["src/main.rs", "old", "~", "MAX_BASE_SIZE.md", "a.orig/b"] {
            assert_eq!(originals(&RelPath::new(name)), [], "{name}");
        }
    }
}
