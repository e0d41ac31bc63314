//! Notes in the git folder that make IDs last and lookups quick. Losing one can only make an ID stale, or a call
//! slower, so no failure here is an error.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use bstr::ByteSlice;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::path::{RelPath, quote, unquote};
use crate::git::{Oid, Repo, Status};
use crate::patch::{Id, PatchRef, hex_digest};

const MAX_NOTES: usize = 20_000;
const MAX_HINT_BYTES: u64 = 1 << 20;

pub(crate) struct IdCache {
    repo: Repo,
    folder: PathBuf,
}

impl IdCache {
    pub fn new(repo: &Repo) -> Self {
        Self {
            repo: repo.clone(),
            folder: repo.own_folder().join("cache-1"),
        }
    }

    /// The name of the note on how two versions of a file are expected to align.
    pub fn alignment_key(&self, status: Status, path: &RelPath, old: &Oid, new: &Oid) -> String {
        self.key(
            if status == Status::Staged {
                "staged"
            } else {
                "unstaged"
            },
            path,
            [Some(old), Some(new)],
        )
    }

    pub fn key(&self, topic: &str, path: &RelPath, versions: [Option<&Oid>; 2]) -> String {
        let [old, new] = versions.map(|oid| oid.map_or("", Oid::as_str).as_bytes());
        hex_digest(&[topic.as_bytes(), &self.repo.git_path(path), old, new])
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.folder.join(key)).ok()?).ok()
    }

    /// A note that is cut short does not parse, so it needs no atomic write.
    pub fn put(&self, key: &str, note: &impl Serialize) {
        let bytes = serde_json::to_vec(note).unwrap_or_default();
        _ = self.in_folder(|| fs::write(self.folder.join(key), &bytes));
    }

    pub fn remove(&self, key: &str) {
        _ = fs::remove_file(self.folder.join(key));
    }

    /// Drops the oldest notes beyond the limit.
    pub fn prune(&self) {
        let entries: Vec<_> = fs::read_dir(&self.folder)
            .into_iter()
            .flatten()
            .flatten()
            .collect();
        if entries.len() > MAX_NOTES {
            let age = |entry: &fs::DirEntry| {
                entry
                    .metadata()
                    .and_then(|data| data.modified())
                    .unwrap_or(SystemTime::UNIX_EPOCH)
            };
            let mut dated: Vec<_> = entries
                .iter()
                .map(|entry| (age(entry), entry.path()))
                .collect();
            dated.sort();
            dated[..entries.len() - MAX_NOTES]
                .iter()
                .for_each(|(_, path)| _ = fs::remove_file(path));
        }
    }

    /// Notes which file each ID was listed in, a line a file.
    pub fn hint<'a>(&self, files: impl Iterator<Item = (&'a RelPath, Vec<&'a Id>)>) {
        let mut lines = String::new();
        for (path, ids) in files.filter(|(_, ids)| !ids.is_empty()) {
            lines.extend(ids.iter().flat_map(|id| [id.as_str(), " "]));
            lines += &(quote(&self.repo.git_path(path)) + "\n");
        }
        let (newer, older) = (self.folder.join("hints"), self.folder.join("older-hints"));
        if fs::metadata(&newer).is_ok_and(|data| data.len() > MAX_HINT_BYTES) {
            _ = fs::rename(&newer, older);
        }
        if !lines.is_empty() {
            _ = self.in_folder(|| {
                File::options()
                    .create(true)
                    .append(true)
                    .open(&newer)?
                    .write_all(lines.as_bytes())
            });
        }
    }

    /// For each wanted ID, the files that it was listed in.
    pub fn hinted_paths(&self, wanted: &[&PatchRef]) -> Vec<Vec<RelPath>> {
        let mut by_key: HashMap<&[u8], Vec<usize>> = HashMap::new();
        for (index, wanted) in wanted.iter().enumerate() {
            by_key
                .entry(PatchRef::key(&wanted.prefix).as_bytes())
                .or_default()
                .push(index);
        }
        let mut found = vec![Vec::new(); wanted.len()];
        for name in ["hints", "older-hints"] {
            if found.iter().all(|paths| !paths.is_empty()) {
                break;
            }
            let hints = fs::read(self.folder.join(name)).unwrap_or_default();
            for line in hints.lines() {
                let (ids, path) = line.split_at(line.find_byte(b'"').unwrap_or(0));
                let ids = ids
                    .split(|byte| *byte == b' ')
                    .filter_map(|id| str::from_utf8(id).ok());
                for (id, index) in ids.flat_map(|id| {
                    by_key
                        .get(PatchRef::key(id).as_bytes())
                        .into_iter()
                        .flatten()
                        .map(move |i| (id, *i))
                }) {
                    let path = unquote(path).and_then(|(path, _)| self.repo.root_path(&path));
                    let path = path.filter(|path| {
                        id.starts_with(&wanted[index].prefix) && !found[index].contains(path)
                    });
                    found[index].extend(path);
                }
            }
        }
        found
    }

    fn in_folder(&self, write: impl Fn() -> io::Result<()>) -> io::Result<()> {
        write().or_else(|_| fs::create_dir_all(&self.folder).and_then(|()| write()))
    }
}
