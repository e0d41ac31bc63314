//! Where a reading tool gets its files: the work tree, or a revision. The root and the deny list hold in both.

use std::io::Seek;

use encoding_rs::Encoding;

use super::encoding::Decoding;
use super::{
    Content, Kind, PastState, Workspace, did_you_mean, encoding, is_folder_error, near_paths,
};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::base::path::RelPath;
use crate::base::wording::clip;
use crate::git::{Mode, Oid, TreeEntry};

pub(crate) struct Source<'a> {
    workspace: &'a Workspace,
    revision: Option<Revision>,
    encoding: Option<&'static Encoding>,
}

/// What is below a folder, in the order of the paths.
pub(crate) struct FolderFiles {
    pub files: Vec<RelPath>,
    /// The folders that could not be read.
    pub unreadable: Vec<RelPath>,
}

struct Revision {
    name: String,
    state: PastState,
}

impl<'a> Source<'a> {
    pub fn new(workspace: &'a Workspace, revision: Option<&str>) -> Result<Self> {
        let open = |name: &str| {
            Ok(Revision {
                name: clip(name, 60).escape_debug().to_string(),
                state: PastState::of_revision(workspace, name)?,
            })
        };
        Ok(Self {
            workspace,
            revision: revision.map(open).transpose()?,
            encoding: None,
        })
    }

    /// Reads every file in the encoding that `label` names, whatever its bytes suggest.
    pub fn with_encoding(mut self, label: Option<&str>) -> Result<Self> {
        self.encoding = label.map(encoding::requested).transpose()?;
        Ok(self)
    }

    /// What a caller's path leads to, if its content may be shown. A revision has symlinks of its own.
    pub fn resolve(&mut self, given: &str) -> Result<RelPath> {
        let root = self.workspace.root();
        let Some(Revision { state, .. }) = &mut self.revision else {
            return root.resolve_readable(given);
        };
        let tree = &mut state.tree;
        let target = root.resolve_target_with(given, |path| match tree.entry(path)? {
            Some(TreeEntry {
                mode: Mode::Symlink,
                oid,
            }) => {
                root.check_allowed(path)?;
                tree.objects.read(&oid).map(Some)
            }
            _ => Ok(None),
        })?;
        root.check_allowed(&target).map(|()| target)
    }

    /// Whether anything is at a caller's path. It is cheap, and tells nothing of the content.
    pub fn has(&mut self, given: &str) -> bool {
        let root = self.workspace.root();
        let Ok(path) = root.resolve(given) else {
            return false;
        };
        if let Some(revision) = &mut self.revision {
            return revision
                .state
                .tree
                .entry(&path)
                .is_ok_and(|entry| entry.is_some());
        }
        let (dir, name) = root.locate(&path);
        dir.symlink_metadata(name).is_ok()
    }

    pub fn is_folder(&mut self, path: &RelPath) -> Result<bool> {
        match &mut self.revision {
            Some(revision) => Ok(revision.entry(path)?.mode == Mode::Tree),
            None => self.workspace.root().is_folder(path),
        }
    }

    pub fn content(&mut self, path: &RelPath) -> Result<Content> {
        let Some(revision) = &mut self.revision else {
            return self.workspace.root().content_in(path, self.encoding);
        };
        match revision.entry(path)? {
            TreeEntry { mode, oid } if mode.is_regular() => revision.content(
                &oid,
                Decoding {
                    path,
                    requested: self.encoding,
                },
            ),
            TreeEntry {
                mode: Mode::Tree, ..
            } => Err(is_folder_error(path)),
            TreeEntry { oid, .. } => {
                let message = format!("{path} is a submodule, at commit {}.", oid.short());
                Err(ErrorKind::Unsupported
                    .error(message, message!("Read its files without `revision`.")))
            }
        }
    }

    /// The regular files below `folder`.
    pub fn files_below(&mut self, folder: &RelPath) -> Result<FolderFiles> {
        if let Some(Revision { state, .. }) = &mut self.revision {
            let mut files = Vec::new();
            for (path, entry) in state.tree.files(folder)? {
                if entry.mode.is_regular() && state.has_recorded(&path) {
                    files.push(path);
                }
            }
            return Ok(FolderFiles {
                files,
                unreadable: Vec::new(),
            });
        }
        let walked = self
            .workspace
            .walk(folder, |visit| (visit.kind == Kind::File).then_some(()))?;
        let files = walked.found.into_iter().map(|(path, ())| path).collect();
        Ok(FolderFiles {
            files,
            unreadable: walked.unreadable,
        })
    }
}

impl Revision {
    fn entry(&mut self, path: &RelPath) -> Result<TreeEntry> {
        self.state.check_recorded(path)?;
        if let Some(entry) = self.state.tree.entry(path)? {
            return Ok(entry);
        }
        let near = near_paths(
            path,
            self.state
                .tree
                .files(&RelPath::default())?
                .into_iter()
                .map(|(path, _)| path),
        );
        let hint = did_you_mean(&near).map_or_else(
            || message!("<git_log> with this path lists the commits that have it."),
            Into::into,
        );
        Err(ErrorKind::NotFound.error(format!("There is no {path} at {}.", self.name), hint))
    }

    fn content(&mut self, blob: &Oid, decoding: Decoding) -> Result<Content> {
        let size = self.state.tree.objects.size(blob)?;
        if size <= Content::MAX_HELD_BYTES {
            return Ok(Content::of_bytes(
                self.state.tree.objects.read(blob)?,
                decoding,
            ));
        }
        let failed = |cause| Error::io("copy a large file out of git", &cause);
        let mut copy = tempfile::tempfile().map_err(failed)?;
        self.state.tree.objects.copy(blob, &mut copy)?;
        copy.rewind()
            .and_then(|()| Content::of_file(copy, size, decoding))
            .map_err(failed)
    }
}
