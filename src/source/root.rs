//! The root: turns a caller's path into one that is known to stay inside it.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use cap_std::fs::Dir;

use super::deny::{ChangeRules, Denial, DenyList};
use super::spelling::{self, stored_name, unicode_forms};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::options::Options;
use crate::base::path::{RelPath, os_string, quote, unquote};
use crate::git::{Comparison, Oid, Repo};

const MAX_SYMLINKS: usize = 40;
const MAX_PATH_BYTES: usize = 4096;

pub(crate) struct Root {
    path: PathBuf,
    /// Files are opened through this handle, so that a symlink swapped in after a check still cannot lead out.
    pub(super) dir: Dir,
    deny: DenyList,
    /// The other folders that this call may read.
    others: Vec<(PathBuf, Dir)>,
}

/// The top of the git work tree around `folder`, or else `folder`.
pub(crate) fn find_root(folder: &Path) -> PathBuf {
    let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    let is_top = |dir: &&Path| dir.join(".git/HEAD").exists() || dir.join(".git").is_file();
    folder
        .ancestors()
        .find(is_top)
        .unwrap_or(&folder)
        .to_owned()
}

impl Root {
    pub fn open(
        path: &Path,
        options: &Options,
        variables: &[(OsString, OsString)],
    ) -> Result<Self> {
        let unusable = |cause| {
            let message = format!("The root {path:?} cannot be opened: {cause}.");
            ErrorKind::NotFound.error(message, "Give --root a folder that exists.")
        };
        let path = path.canonicalize().map_err(unusable)?;
        let dir = Dir::open_ambient_dir(&path, cap_std::ambient_authority()).map_err(unusable)?;
        Ok(Self {
            deny: DenyList::new(&path, options, variables)?,
            path,
            dir,
            others: Vec::new(),
        })
    }

    /// The folder that is at the root's path now, unless a symlink has taken its place. It also admits `others`.
    pub(super) fn reopened(&self, others: &[PathBuf]) -> Option<Self> {
        let open = |path: &PathBuf| {
            let path = path.canonicalize().ok().filter(|real| real == path)?;
            Some((
                path.clone(),
                Dir::open_ambient_dir(path, cap_std::ambient_authority()).ok()?,
            ))
        };
        let (path, dir) = open(&self.path)?;
        Some(Self {
            path,
            dir,
            deny: self.deny.renewed(),
            others: others.iter().filter_map(open).collect(),
        })
    }

    /// The root at `path`, in another work tree, under the same rules. `path` must have no symlink.
    pub(super) fn moved_to(&self, path: &Path, is_linked: bool) -> Option<Self> {
        let moved = Self {
            path: path.to_owned(),
            dir: Dir::open_ambient_dir(path, cap_std::ambient_authority()).ok()?,
            deny: self.deny.moved_to(path, is_linked),
            others: Vec::new(),
        };
        let others: Vec<_> = self.others.iter().map(|(top, _)| top.clone()).collect();
        moved.reopened(&others)
    }

    /// The handle through which `path` is read, and its name there.
    pub(super) fn locate(&self, path: &RelPath) -> (&Dir, PathBuf) {
        let name = path.to_os();
        let other = self
            .others
            .iter()
            .find_map(|(top, dir)| Some((dir, Path::new(".").join(name.strip_prefix(top).ok()?))));
        other.unwrap_or((&self.dir, name))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The rule that keeps the content of `path` from being shown, if there is one.
    pub fn denial(&self, path: &RelPath) -> Option<Denial> {
        if !path.is_outside() {
            return self.deny.denial(path, &[]);
        }
        // A glob may have been written from that folder, or from the top of the disk.
        let inside = self.locate(path).1;
        let inside = inside
            .strip_prefix(".")
            .map(RelPath::from_os)
            .unwrap_or_default();
        self.deny
            .denial(path, &[inside, RelPath::new(&path.as_bytes()[1..])])
    }

    /// Whether no reply may show the text of `path`. For a diff, ask [`Self::rules_for_change`] instead.
    pub fn hides_content(&self, path: &RelPath) -> bool {
        self.denial(path).is_some()
    }

    /// Whether `path` is also kept out of checkpoints and of selections that do not name it. A file that only a
    /// client's ignore file lists is not.
    pub fn is_denied(&self, path: &RelPath) -> bool {
        self.denial(path)
            .is_some_and(|denial| !denial.hides_content_only)
    }

    /// Whether `blob` is the content of an untracked key that the stash has at `path`. To track it would uncover it.
    pub fn is_stashed_secret(&self, path: &RelPath, blob: &Oid) -> bool {
        self.deny.is_stashed_secret(path, blob)
    }

    /// What may be shown of `comparison`, which the rules that it adds itself do not hide.
    pub fn rules_for_change(&self, repo: &Repo, comparison: &Comparison) -> ChangeRules<'_> {
        self.deny.for_change(repo, comparison)
    }

    /// Fails as `denied` if the content of `path` may not be shown.
    pub fn check_allowed(&self, path: &RelPath) -> Result<()> {
        match self.denial(path) {
            Some(denial) => Err(denial.error(path)),
            None => Ok(()),
        }
    }

    /// The entry that a caller's path names, as git sees it: a symlink at the end is itself. It need not exist.
    pub fn resolve(&self, given: &str) -> Result<RelPath> {
        self.follow_on_disk(given, false)
    }

    /// Whether `readme` and `README` are one file here.
    pub fn ignores_case(&self) -> bool {
        spelling::ignores_case(&self.path)
    }

    /// [`Root::follow`] in the work tree. The result is spelt as git has it, or else as the disk does.
    fn follow_on_disk(&self, given: &str, follow_last: bool) -> Result<RelPath> {
        let link_at = |_: Option<&Path>, path: &Path| Ok(path.read_link().ok());
        let on_disk = self.follow(given, follow_last, stored_name, link_at)?;
        let Ok(as_given) = self.follow(given, follow_last, |_| None, link_at) else {
            return Ok(on_disk);
        };
        if as_given == on_disk {
            return Ok(on_disk);
        }
        Ok(self.deny.tracked_spelling(&as_given).unwrap_or(on_disk))
    }

    pub fn resolve_all(&self, given: &[String]) -> Result<Vec<RelPath>> {
        given.iter().map(|path| self.resolve(path)).collect()
    }

    /// The file that a caller's path leads to: a symlink at the end is followed too. It need not exist.
    pub fn resolve_target(&self, given: &str) -> Result<RelPath> {
        // An accent can be stored in two ways that look the same.
        let forms = unicode_forms(given);
        let stored = forms
            .iter()
            .find(|form| given.is_ascii() || self.dir.exists(form));
        self.follow_on_disk(stored.map_or(given, String::as_str), true)
    }

    /// The same in another state of the root, such as a commit, in which `link_at` gives a symlink's target.
    pub fn resolve_target_with(
        &self,
        given: &str,
        mut link_at: impl FnMut(&RelPath) -> Result<Option<Vec<u8>>>,
    ) -> Result<RelPath> {
        self.follow(
            given,
            true,
            |_| None,
            |inside, path| match inside {
                Some(inside) => {
                    Ok(link_at(&RelPath::from_os(inside))?.map(|target| os_string(&target).into()))
                }
                None => Ok(path.read_link().ok()),
            },
        )
    }

    /// `link_at` gets each path on the way: relative if it is inside the root, and absolute. `respell` gives another
    /// spelling for the last part of such a path.
    fn follow(
        &self,
        given: &str,
        follow_last: bool,
        respell: fn(&Path) -> Option<OsString>,
        mut link_at: impl FnMut(Option<&Path>, &Path) -> Result<Option<PathBuf>>,
    ) -> Result<RelPath> {
        let shown = || quote(given.as_bytes());
        if given.len() > MAX_PATH_BYTES {
            return Err(ErrorKind::TooLarge
                .error("A path passes the limit of 4096 bytes.", "Give one path."));
        }
        let bytes = self.spelling(given);
        if bytes.contains(&0) {
            return Err(Error::invalid(
                format!("The path {} holds a NUL.", shown()),
                "Take it out.",
            ));
        }
        let parts_of = |path: &Path| {
            path.components()
                .rev()
                .map(|part| part.as_os_str().to_owned())
                .collect()
        };
        let mut pending: Vec<OsString> = parts_of(Path::new(&os_string(&bytes)));
        let mut here = self.path.clone();
        let mut links = 0;
        while let Some(part) = pending.pop() {
            match Path::new(&part).components().next() {
                Some(Component::CurDir) => {}
                Some(Component::ParentDir) => _ = here.pop(),
                _ => here.push(&part),
            }
            if !self.path.starts_with(&here)
                && let Some(name) = respell(&here)
            {
                here.set_file_name(name);
            }
            // The last part is also followed while it is outside, where it can only be another name for the root.
            let follow = follow_last || !pending.is_empty() || !here.starts_with(&self.path);
            if follow && let Some(target) = link_at(here.strip_prefix(&self.path).ok(), &here)? {
                links += 1;
                if links > MAX_SYMLINKS {
                    let message = format!("{} leads through a loop of symlinks.", shown());
                    return Err(ErrorKind::Unsupported.error(message, "Name the file itself."));
                }
                here.pop();
                pending.append(&mut parts_of(&target));
            }
        }
        if !here.starts_with(&self.path) && self.others.iter().any(|(top, _)| here.starts_with(top))
        {
            return Ok(RelPath::from_os(&here));
        }
        here.strip_prefix(&self.path)
            .map(RelPath::from_os)
            .map_err(|_| {
                let hint = format!("Give a path inside {}. To read another folder, start morsel with --also-read DIR.", self.path.display());
                ErrorKind::OutsideRoot.error(format!("{} leads outside the root.", shown()), hint)
            })
    }

    /// A name that replies show quoted comes back quoted. A file whose name really has those quotes wins.
    fn spelling(&self, given: &str) -> Vec<u8> {
        match unquote(given.as_bytes()) {
            Some((bytes, []))
                if given.contains('\\') && self.dir.symlink_metadata(given).is_err() =>
            {
                bytes
            }
            _ => given.into(),
        }
    }
}
