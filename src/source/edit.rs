//! Reads and replaces a work-tree entry as it is on disk: exact bytes, permissions, and symlinks never followed.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Root;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::RelPath;
use crate::git::{Mode, Writer};

/// Fixed, so that the write after a kill can remove it, and odd enough to be nobody's own file.
const TEMPORARY_NAME: &str = ".morsel-7c41e09b5d.tmp";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum RawKind {
    /// With these permission bits.
    File(u32),
    /// The bytes are its target.
    Symlink,
}

impl RawKind {
    /// As git would record it.
    pub fn mode(self) -> Mode {
        match self {
            Self::Symlink => Mode::Symlink,
            Self::File(bits) if bits & 0o100 != 0 => Mode::Executable,
            Self::File(_) => Mode::File,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct RawFile {
    pub kind: RawKind,
    pub bytes: Vec<u8>,
}

impl Root {
    /// Whether anything is at `path`, even a broken symlink.
    pub fn has(&self, path: &RelPath) -> bool {
        self.dir.symlink_metadata(path.to_os()).is_ok()
    }

    /// The size of the entry at `path`, or 0.
    pub fn raw_size(&self, path: &RelPath) -> u64 {
        self.dir
            .symlink_metadata(path.to_os())
            .map_or(0, |metadata| metadata.len())
    }

    /// The permission bits of the file at `path`, if it is a regular one.
    pub fn permissions(&self, path: &RelPath) -> Option<u32> {
        let metadata = self.dir.symlink_metadata(path.to_os()).ok()?;
        metadata.is_file().then(|| system::permissions(&metadata))
    }

    /// The file or symlink at `path`. As for git, there is none behind a symlink, or where a folder stands.
    pub fn raw(&self, path: &RelPath) -> Result<Option<RawFile>> {
        let name = path.to_os();
        let metadata = self.dir.symlink_metadata(&name).ok();
        if metadata.is_some() && self.obstacle(&name).is_some() {
            return Ok(None);
        }
        let read = || match &metadata {
            Some(metadata) if metadata.is_symlink() => {
                let bytes = self
                    .dir
                    .read_link_contents(&name)?
                    .into_os_string()
                    .into_encoded_bytes();
                Ok(Some(RawFile {
                    kind: RawKind::Symlink,
                    bytes,
                }))
            }
            Some(metadata) if metadata.is_file() => {
                let mut bytes = Vec::new();
                self.dir.open(&name)?.read_to_end(&mut bytes)?;
                Ok(Some(RawFile {
                    kind: RawKind::File(system::permissions(metadata)),
                    bytes,
                }))
            }
            Some(metadata) if !metadata.is_dir() => {
                Err(io::Error::other("it is not a regular file"))
            }
            _ => Ok(None),
        };
        read().map_err(|cause| Error::io(format_args!("read {path}"), &cause))
    }

    /// Replaces the entry at `path` in one step. `None` removes it, and the folders that it leaves empty.
    ///
    /// The `writer` proves that morsel's lock is held.
    pub fn put_raw(&self, writer: &Writer, path: &RelPath, file: Option<&RawFile>) -> Result<()> {
        let name = path.to_os();
        let failed = |cause| Error::io(format_args!("write {path}"), &cause);
        let in_the_way = |what: &str, obstacle: &Path| {
            let message = format!(
                "{path} cannot be written while the {what} {} is in its way.",
                RelPath::from_os(obstacle)
            );
            ErrorKind::Conflict.error(
                message,
                "Move that away, then call again. A discard can also select it.",
            )
        };
        if let Some(obstacle) = self.obstacle(&name) {
            return Err(in_the_way("file", &obstacle));
        }
        let Some(file) = file else {
            self.dir.remove_file(&name).map_err(failed)?;
            self.remove_emptied_folders(&name);
            return Ok(());
        };
        if self
            .dir
            .symlink_metadata(&name)
            .is_ok_and(|metadata| metadata.is_dir())
            && self.dir.remove_dir(&name).is_err()
        {
            return Err(in_the_way("folder", &name));
        }
        let temporary = name.with_file_name(TEMPORARY_NAME);
        let replace = || {
            folders(&name)
                .next()
                .map_or(Ok(()), |folder| self.dir.create_dir_all(folder))?;
            self.remove_leftover(writer, path);
            self.create(&temporary, file)?;
            self.dir.rename(&temporary, &self.dir, &name)
        };
        replace()
            .inspect_err(|_| self.remove_leftover(writer, path))
            .map_err(failed)
    }

    pub fn make_folder(&self, _: &Writer, path: &RelPath) -> Result<()> {
        let made = self.dir.create_dir_all(path.to_os());
        made.map_err(|cause| Error::io(format_args!("make the folder {path}"), &cause))
    }

    /// Removes a folder if it is empty, and then those above it that it leaves empty.
    pub fn remove_empty_folder(&self, _: &Writer, path: &RelPath) {
        let name = path.to_os();
        if self.dir.remove_dir(&name).is_ok() {
            self.remove_emptied_folders(&name);
        }
    }

    /// Removes the folders above `name` for as long as they are empty. As git does, it spares the caller's own.
    fn remove_emptied_folders(&self, name: &Path) {
        let current = std::env::current_dir().unwrap_or_default();
        for folder in folders(name) {
            if self.path().join(folder) == current || self.dir.remove_dir(folder).is_err() {
                break;
            }
        }
    }

    /// Removes what a write to `path` that was cut short left beside it.
    pub fn remove_leftover(&self, _: &Writer, path: &RelPath) {
        _ = self
            .dir
            .remove_file(path.to_os().with_file_name(TEMPORARY_NAME));
    }

    fn create(&self, name: &Path, file: &RawFile) -> io::Result<()> {
        let RawKind::File(permissions) = file.kind else {
            return system::symlink(&self.dir, &file.bytes, name);
        };
        let mut created = self.dir.open_with(
            name,
            cap_std::fs::OpenOptions::new().write(true).create_new(true),
        )?;
        // Before the content, which may be for the owner's eyes only.
        system::set_permissions(&created, permissions)?;
        created.write_all(&file.bytes)
    }

    /// A file or a symlink that stands where `name` needs a folder.
    fn obstacle(&self, name: &Path) -> Option<PathBuf> {
        let is_no_folder = |folder: &&Path| {
            self.dir
                .symlink_metadata(folder)
                .is_ok_and(|metadata| !metadata.is_dir())
        };
        folders(name).find(is_no_folder).map(Path::to_owned)
    }
}

/// The folders above `name`, the nearest first, without the root.
fn folders(name: &Path) -> impl Iterator<Item = &Path> {
    name.ancestors()
        .skip(1)
        .filter(|folder| !folder.as_os_str().is_empty())
}

#[cfg(unix)]
mod system {
    use std::io;
    use std::path::Path;

    use cap_std::fs::{Dir, File, Metadata, Permissions, PermissionsExt};

    pub fn permissions(metadata: &Metadata) -> u32 {
        metadata.permissions().mode() & 0o7777
    }

    pub fn set_permissions(file: &File, bits: u32) -> io::Result<()> {
        file.set_permissions(Permissions::from_mode(bits))
    }

    pub fn symlink(dir: &Dir, target: &[u8], name: &Path) -> io::Result<()> {
        dir.symlink_contents(crate::base::path::os_string(target), name)
    }
}

#[cfg(not(unix))]
mod system {
    use std::io;
    use std::path::Path;

    use cap_std::fs::{Dir, File, Metadata};

    pub fn permissions(_: &Metadata) -> u32 {
        0o644
    }

    pub fn set_permissions(_: &File, _: u32) -> io::Result<()> {
        Ok(())
    }

    pub fn symlink(dir: &Dir, target: &[u8], name: &Path) -> io::Result<()> {
        dir.symlink_file(crate::base::path::os_string(target), name)
    }
}
