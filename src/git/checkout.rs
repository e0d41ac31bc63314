//! The one way from a stored file to its bytes on disk: git's own checkout, into a temporary folder.

use std::collections::HashSet;
use std::fs;

use super::command::Git;
use super::oid::{Oid, TreeEntry};
use super::sandbox::Sandbox;
use super::scratch::ScratchIndex;
use super::writer::Writer;
use crate::base::error::{Error, Result};
use crate::base::path::{RelPath, os_string};

/// Whose `.gitattributes` decide the line endings, filters and encodings of a checkout.
pub(crate) enum Attributes<'a> {
    /// Those of the work tree as it is.
    OnDisk,
    /// Those of a tree that the work tree is about to become.
    Of(&'a Oid, &'a mut Sandbox),
}

/// A regular file as git would write it.
pub(crate) struct CheckedOut {
    pub bytes: Vec<u8>,
    pub permissions: u32,
}

impl Writer {
    /// Converts each stored file as a checkout would. The work tree and the index stay as they are.
    pub fn check_out(
        &self,
        files: &[(&RelPath, &TreeEntry)],
        attributes: Attributes,
    ) -> Result<Vec<CheckedOut>> {
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let paths: Vec<_> = files
            .iter()
            .map(|(path, _)| RelPath::new(self.git_path(path)))
            .collect();
        let (index, git) = self.git_with(attributes, &paths)?;
        let entries = paths.iter().zip(files);
        index.set(entries.map(|(path, (_, entry))| (path.as_bytes().to_vec(), Some(*entry))))?;
        let out = index.folder.path().join("out/");
        let prefix = [b"--prefix=", out.as_os_str().as_encoded_bytes()].concat();
        git.args(["checkout-index", "-z", "--stdin"])
            .arg(os_string(&prefix))
            .input(self.names(files.iter().map(|(path, _)| *path)))
            .output()?;

        let mut converted = Vec::new();
        for path in &paths {
            let failed = |cause| Error::io(format_args!("check out {path}"), &cause);
            let file = out.join(path.to_os());
            converted.push(CheckedOut {
                bytes: fs::read(&file).map_err(failed)?,
                permissions: permissions(&fs::metadata(&file).map_err(failed)?),
            });
        }
        Ok(converted)
    }

    /// For each path, whether git may take text out of the file as it stores it: by a filter, or between `$Id` and `$`.
    /// Paths count from the top of the work tree.
    pub fn are_filtered(&self, paths: &[RelPath], attributes: Attributes) -> Result<Vec<bool>> {
        let (_index, git) = self.git_with(attributes, paths)?;
        let flags = self.attributes(git, ["filter", "ident"], paths.iter())?;
        Ok(flags
            .iter()
            .map(|flags| flags.contains(&Some(true)))
            .collect())
    }

    /// A git command that sees `attributes` for `paths`, and the index of its own that it uses.
    fn git_with(
        &self,
        attributes: Attributes,
        paths: &[RelPath],
    ) -> Result<(ScratchIndex<'_>, Git)> {
        Ok(match attributes {
            Attributes::OnDisk => {
                // A copy, since git looks there for a `.gitattributes` that is not on disk.
                let index = self.copy_of_index()?;
                let git = index.git([]);
                (index, git)
            }
            Attributes::Of(tree, sandbox) => {
                // Only the files above these paths are read, which a sparse partial clone has.
                let folders: HashSet<_> = paths.iter().flat_map(RelPath::and_folders).collect();
                let mut needed = (*sandbox.attribute_files(tree)?).clone();
                needed.retain(|path, _| folders.contains(&RelPath::new(path.folder_and_name().0)));
                sandbox.lay_attributes(&needed)?;
                let index = self.empty_index()?;
                let git = sandbox.git(&index.path())?;
                (index, git)
            }
        })
    }
}

#[cfg(unix)]
pub(super) fn permissions(metadata: &fs::Metadata) -> u32 {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o777
}

#[cfg(not(unix))]
pub(super) fn permissions(_: &fs::Metadata) -> u32 {
    0o644
}
