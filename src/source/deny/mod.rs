//! Which files' content is never shown, and by which rule.
//!
//! | The rule comes from | Content is shown | Checkpoints and folder selections take it |
//! |---|---|---|
//! | the built-in names (`names`), `--deny`, or Claude Code's `Read(…)` rules | no | no |
//! | an ignore file of a client, such as `.cursorignore` | no | yes |
//!
//! A copy that git or an editor made (`copies`) is treated as its original, and so is a denied file that has been
//! `moved` behind git's back. `--allow` lifts every rule.

mod clients;
mod copies;
mod glance;
mod moved;
mod names;
mod patterns;
mod tracking;

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use self::clients::{RuleFile, RuleVersions};
use self::glance::IndexGlance;
use self::moved::{MAX_COMPARED_BYTES, MissingFiles};
use self::tracking::{Tracking, repo_at};
use super::glob;
use super::spelling::{ignores_case, unicode_forms};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::base::options::Options;
use crate::base::path::RelPath;
use crate::git::{Comparison, Oid, Repo, Status, TreeEntry, allowed_variables};

/// Why a file's content may not be shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Denial {
    /// As a reply names it, such as `Read(./secrets/**) in .claude/settings.json`.
    pub rule: String,
    /// True for a line of a client's ignore file. Those often list mere noise, so writes and checkpoints take the file.
    pub hides_content_only: bool,
}

impl Denial {
    fn by(rule: impl fmt::Display) -> Self {
        Self {
            rule: rule.to_string(),
            hides_content_only: false,
        }
    }

    /// The error for a call that asks for the content of `path`.
    pub fn error(&self, path: &RelPath) -> Error {
        ErrorKind::Denied.error(
            message!("{} is on the deny list, by {}.", path, self.rule),
            "Ask the user for what you need from it, or to start morsel with --allow for it.",
        )
    }
}

/// The rules of one call.
pub(super) struct DenyList {
    root: PathBuf,
    /// The operator's globs, which read as lines of a `.gitignore`.
    deny: Gitignore,
    allow: Gitignore,
    /// What those globs call the root: nothing, or its path if a call has moved into a repository below their own root.
    glob_prefixes: Vec<RelPath>,
    /// The roots around a nested repository, whose clients' rules also hold in it.
    outer_roots: Vec<PathBuf>,
    /// The environment of git, whose `HOME` also says where the user's settings are.
    variables: Vec<(OsString, OsString)>,
    follows_clients: bool,
    /// Read when the first path is asked about. Those that deny come before those that only hide content.
    rule_files: OnceLock<Vec<RuleFile>>,
    tracking: Tracking,
    /// The untracked files in the stash. Read when a name that looks like a secret has no file.
    /// It is `None` if git cannot list them.
    stashed: OnceLock<Option<HashMap<RelPath, Vec<Oid>>>>,
    /// Read when the first path is asked about that no name denies.
    missing: OnceLock<MissingFiles>,
}

impl DenyList {
    pub fn new(root: &Path, options: &Options, variables: &[(OsString, OsString)]) -> Result<Self> {
        let has_globs = !options.deny.is_empty() || !options.allow.is_empty();
        let is_caseless = has_globs && ignores_case(root);
        Ok(Self {
            root: root.to_owned(),
            deny: compile(root, &options.deny, is_caseless)?,
            allow: compile(root, &options.allow, is_caseless)?,
            glob_prefixes: vec![RelPath::default()],
            outer_roots: Vec::new(),
            variables: variables.to_vec(),
            follows_clients: options.client_rules,
            rule_files: OnceLock::new(),
            tracking: Tracking::default(),
            stashed: OnceLock::new(),
            missing: OnceLock::new(),
        })
    }

    /// The same list for the next call, which reads the clients' rules and git's index anew.
    pub fn renewed(&self) -> Self {
        Self {
            root: self.root.clone(),
            deny: self.deny.clone(),
            allow: self.allow.clone(),
            glob_prefixes: self.glob_prefixes.clone(),
            outer_roots: self.outer_roots.clone(),
            variables: self.variables.clone(),
            follows_clients: self.follows_clients,
            rule_files: OnceLock::new(),
            tracking: Tracking::default(),
            stashed: OnceLock::new(),
            missing: OnceLock::new(),
        }
    }

    /// The same rules in another work tree. A linked one has the same files as this one, so a rule for `a/b` also holds
    /// for its `a/b`. In a nested repository, files keep the names that they have from here.
    pub fn moved_to(&self, root: &Path, is_linked: bool) -> Self {
        let mut moved = self.renewed();
        moved.root = root.to_owned();
        moved.variables = allowed_variables(&self.variables);
        if !is_linked {
            moved.glob_prefixes.clear();
            moved.outer_roots.push(self.root.clone());
        }
        if let Ok(below) = root.strip_prefix(&self.root) {
            let below = RelPath::from_os(below);
            let prefixes = self.glob_prefixes.iter();
            moved
                .glob_prefixes
                .extend(prefixes.map(|prefix| prefix.join(&below)));
        }
        moved
    }

    /// The strongest rule against `path`. For a file outside the root, `aliases` are the relative paths by which the
    /// operator's globs may name it.
    pub fn denial(&self, path: &RelPath, aliases: &[RelPath]) -> Option<Denial> {
        self.denial_unless_lifted(path, aliases, &|_, _| false)
    }

    /// `is_lifted` is asked about each rule file that hides a path, by its index.
    fn denial_unless_lifted(
        &self,
        path: &RelPath,
        aliases: &[RelPath],
        is_lifted: &dyn Fn(usize, &RelPath) -> bool,
    ) -> Option<Denial> {
        let own = self.own_denial(path, path, aliases, is_lifted);
        let is_settled = own.as_ref().is_some_and(|own| !own.hides_content_only);
        if is_settled || self.operator_glob(&self.allow, path, aliases).is_some() {
            return own;
        }
        for original in copies::originals(path) {
            if let Some(mut denial) = self.own_denial(&original, path, &[], is_lifted) {
                denial.rule += &format!(", as a copy of {original}");
                return Some(denial);
            }
        }
        own.or_else(|| self.denial_of_moved_content(path, is_lifted))
    }

    fn denial_of_moved_content(
        &self,
        path: &RelPath,
        is_lifted: &dyn Fn(usize, &RelPath) -> bool,
    ) -> Option<Denial> {
        let missing = self
            .missing
            .get_or_init(|| self.missing_files().unwrap_or_default());
        if missing.is_empty() || path.is_outside() {
            return None;
        }
        if self.is_tracked(path) && !missing.newly_staged.contains(path) {
            return None;
        }
        let origin = missing.origin_of(&self.absolute(path))?;
        let mut denial = self.own_denial(origin, origin, &[], is_lifted)?;
        denial.rule += &format!(", as the content of {origin}");
        Some(denial)
    }

    fn missing_files(&self) -> Result<MissingFiles> {
        let has_own_index = self
            .variables
            .iter()
            .any(|(name, _)| name == "GIT_DIR" || name == "GIT_INDEX_FILE");
        let glance = if has_own_index {
            IndexGlance::UNKNOWN
        } else {
            IndexGlance::at(&self.root)
        };
        let may_track_denied = glance.may_have_denied_name
            || !self.deny.is_empty()
            || self.rule_files().iter().any(RuleFile::has_rules);
        let mut missing = MissingFiles::default();
        if !may_track_denied && !glance.may_have_staged_changes {
            return Ok(missing);
        }
        let is_missing = |path: &RelPath, entry: &TreeEntry| {
            entry.mode.is_regular()
                && self.own_denial(path, path, &[], &|_, _| false).is_some()
                && self.absolute(path).symlink_metadata().is_err()
        };
        let repo = repo_at(&self.root, &self.variables)?;
        let mut blobs = Vec::new();
        if may_track_denied {
            for (path, found) in repo.index_entries(&[])? {
                // What a sparse checkout leaves out has not been moved, and a partial clone would have to fetch it.
                if !found.skips_work_tree() && is_missing(&path, &found.entry) {
                    blobs.push((path, found.entry.oid));
                }
            }
        }
        if blobs.is_empty() && !(glance.may_have_staged_changes && repo.has_staged_deletion()?) {
            return Ok(missing);
        }
        for swap in repo.swaps(&repo.compare_status(Status::Staged)?)? {
            let Some(path) = repo.root_path(swap.path.as_bytes()) else {
                continue;
            };
            match (swap.before, swap.after) {
                (None, _) => _ = missing.newly_staged.insert(path),
                (Some(entry), None) if is_missing(&path, &entry) => blobs.push((path, entry.oid)),
                _ => {}
            }
        }
        if blobs.is_empty() {
            return Ok(missing);
        }
        let mut objects = repo.objects()?;
        for (path, blob) in blobs {
            if let Some(content) = objects.read_if_small(&blob, MAX_COMPARED_BYTES)? {
                missing.add(path, &content);
            }
        }
        Ok(missing)
    }

    /// The rule against the name `path`. `holder` is the file that has the content: `path` itself, or a copy of it.
    fn own_denial(
        &self,
        path: &RelPath,
        holder: &RelPath,
        aliases: &[RelPath],
        is_lifted: &dyn Fn(usize, &RelPath) -> bool,
    ) -> Option<Denial> {
        if path.is_root() || self.operator_glob(&self.allow, path, aliases).is_some() {
            return None;
        }
        if let Some(pattern) = names::always_denied(path) {
            return Some(Denial::by(format_args!("the built-in rule {pattern}")));
        }
        if let Some(glob) = self.operator_glob(&self.deny, path, aliases) {
            return Some(Denial::by(format_args!("--deny {glob}")));
        }
        if let Some(pattern) = names::denied_if_untracked(path)
            && self.is_untracked(holder)
            && !self.is_tracked(path)
        {
            return Some(Denial::by(format_args!(
                "the built-in rule {pattern} for untracked files"
            )));
        }
        for (index, file) in self.rule_files().iter().enumerate() {
            if let Some(rule) = file.rule_against(&self.absolute(path))
                && !is_lifted(index, path)
            {
                return Some(Denial {
                    rule,
                    hides_content_only: file.hides_content_only(),
                });
            }
        }
        self.denial_in_linked_work_tree(path)
    }

    /// A linked work tree below the root has the same files, so a rule for `a/b` also holds for its `a/b`.
    fn denial_in_linked_work_tree(&self, path: &RelPath) -> Option<Denial> {
        if path.is_outside() || (self.deny.is_empty() && self.rule_files().is_empty()) {
            return None;
        }
        let bytes = path.as_bytes();
        for slash in memchr::memchr_iter(b'/', bytes) {
            let inner = RelPath::new(&bytes[slash + 1..]);
            let mut denial = self
                .operator_glob(&self.deny, &inner, &[])
                .map(|glob| Denial::by(format_args!("--deny {glob}")));
            for file in self.rule_files() {
                if denial.is_none()
                    && let Some(rule) = file.rule_against(&self.absolute(&inner))
                {
                    denial = Some(Denial {
                        rule,
                        hides_content_only: file.hides_content_only(),
                    });
                }
            }
            // The disk is asked last, since few paths get this far.
            if denial.is_some()
                && clients::main_work_tree(&self.absolute(&RelPath::new(&bytes[..slash]))).is_some()
            {
                return denial;
            }
        }
        None
    }

    /// The glob among the operator's that matches `path` or a folder above it, as it was written.
    fn operator_glob<'a>(
        &self,
        globs: &'a Gitignore,
        path: &RelPath,
        aliases: &[RelPath],
    ) -> Option<&'a str> {
        if globs.is_empty() {
            return None;
        }
        let mut names = aliases.to_vec();
        if !path.is_outside() {
            names.extend(self.glob_prefixes.iter().map(|prefix| prefix.join(path)));
        }
        for name in names {
            if !name.is_root()
                && let Match::Ignore(glob) = globs.matched_path_or_any_parents(name.to_os(), false)
            {
                return Some(glob.original());
            }
        }
        None
    }

    fn rule_files(&self) -> &[RuleFile] {
        if !self.follows_clients {
            return &[];
        }
        self.rule_files.get_or_init(|| {
            let mut files = Vec::new();
            for root in self.outer_roots.iter().chain([&self.root]) {
                files.extend(clients::rule_files(root, &self.variables));
            }
            files.sort_by_key(RuleFile::hides_content_only);
            files
        })
    }

    fn absolute(&self, path: &RelPath) -> PathBuf {
        self.root.join(path.to_os())
    }

    /// How git spells the tracked file or folder that `path` names, give or take case and Unicode form.
    pub fn tracked_spelling(&self, path: &RelPath) -> Option<RelPath> {
        self.tracking.spelling(&self.root, &self.variables, path)
    }

    fn is_tracked(&self, path: &RelPath) -> bool {
        self.tracking.has_content(&self.root, &self.variables, path)
    }

    /// Whether there is a file at `path` that git does not track. A path with no file can only be asked about for its
    /// content in a commit, where it was tracked, unless that commit is a stash's.
    fn is_untracked(&self, path: &RelPath) -> bool {
        let is_file = self
            .absolute(path)
            .symlink_metadata()
            .is_ok_and(|metadata| !metadata.is_dir());
        (is_file || self.may_be_stashed(path)) && !self.is_tracked(path)
    }

    /// Where git cannot say, it may be.
    fn may_be_stashed(&self, path: &RelPath) -> bool {
        self.stashed().is_none_or(|files| files.contains_key(path))
    }

    /// Whether `blob` is the content of a file in the stash which is denied at `path` only for being untracked.
    pub fn is_stashed_secret(&self, path: &RelPath, blob: &Oid) -> bool {
        if names::denied_if_untracked(path).is_none() || self.denial(path, &[]).is_none() {
            return false;
        }
        self.stashed()
            .is_none_or(|files| files.get(path).is_some_and(|blobs| blobs.contains(blob)))
    }

    fn stashed(&self) -> Option<&HashMap<RelPath, Vec<Oid>>> {
        let read = || {
            let mut files: HashMap<RelPath, Vec<Oid>> = HashMap::new();
            // A plain folder has no stash.
            if let Ok(repo) = repo_at(&self.root, &self.variables) {
                for (path, blob) in repo.stashed_untracked_files().ok()? {
                    files.entry(path).or_default().push(blob);
                }
            }
            Some(files)
        };
        self.stashed.get_or_init(read).as_ref()
    }

    /// The rules as they hold for showing `comparison`.
    pub fn for_change<'a>(&'a self, repo: &Repo, comparison: &Comparison) -> ChangeRules<'a> {
        ChangeRules {
            list: self,
            repo: repo.clone(),
            comparison: comparison.clone(),
            versions: OnceLock::new(),
            committed: OnceLock::new(),
        }
    }
}

/// The deny list for one diff. A rule that a change adds does not hide that change: otherwise a branch could keep a
/// file out of its own review by listing it in `.cursorignore`.
///
/// Claude Code's rules guard real secrets, and a user adds one to keep an agent out of what is on disk. So those give way
/// only where both the rule and the content have been committed.
pub(crate) struct ChangeRules<'a> {
    list: &'a DenyList,
    repo: Repo,
    comparison: Comparison,
    /// Each rule file on the two sides of the comparison. Git is asked only once such a file hides a path.
    versions: OnceLock<Vec<Option<RuleVersions>>>,
    committed: OnceLock<Option<CommittedPart>>,
}

/// How much of a comparison has been committed on this branch.
struct CommittedPart {
    /// From its old side to its last commit.
    comparison: Comparison,
    /// The files whose new side is not that commit's.
    edited_since: HashSet<RelPath>,
}

impl ChangeRules<'_> {
    pub fn is_for(&self, comparison: &Comparison) -> bool {
        self.comparison == *comparison
    }

    pub fn hides_content(&self, path: &RelPath) -> bool {
        let is_lifted = |index, path: &RelPath| self.adds_rule(index, path);
        self.list
            .denial_unless_lifted(path, &[], &is_lifted)
            .is_some()
    }

    /// Whether it is this change that makes the rule file at `index` hide `path`.
    fn adds_rule(&self, index: usize, path: &RelPath) -> bool {
        let list = self.list;
        let versions = self.versions.get_or_init(|| {
            let files = list.rule_files().iter();
            files.map(|file| self.versions_of(file)).collect()
        });
        let Some(RuleVersions { before, after }) = &versions[index] else {
            return false;
        };
        let absolute = list.absolute(path);
        if before.rule_against(&absolute).is_some() || after.rule_against(&absolute).is_none() {
            return false;
        }
        after.hides_content_only()
            || self
                .committed_part()
                .is_some_and(|part| !part.edited_since.contains(path))
    }

    fn versions_of(&self, file: &RuleFile) -> Option<RuleVersions> {
        let comparison = if file.hides_content_only() {
            &self.comparison
        } else {
            &self.committed_part()?.comparison
        };
        file.versions(&self.list.root, &self.repo, comparison)
    }

    /// `None` if nothing of it is, or if git cannot say.
    fn committed_part(&self) -> Option<&CommittedPart> {
        let read = || {
            let head = self.repo.head().ok()??;
            let old = match &self.comparison {
                Comparison::Unstaged => return None,
                Comparison::Staged { head: old } | Comparison::WorkTree { old } => old,
                // A stash is a commit too, but not one of the branch.
                Comparison::Trees { new, .. }
                    if self.repo.is_ancestor(new, &head).unwrap_or(false) =>
                {
                    return Some(CommittedPart {
                        comparison: self.comparison.clone(),
                        edited_since: HashSet::new(),
                    });
                }
                Comparison::Trees { old, .. } => old,
            };
            // Nor is a checkpoint, whose content may never have been committed.
            if *old != self.repo.empty_tree() && !self.repo.is_ancestor(old, &head).ok()? {
                return None;
            }
            let mut edited_since = HashSet::new();
            if let Comparison::Trees { new, .. } = &self.comparison {
                let swaps = self.repo.swaps(&Comparison::of_trees(&head, new)).ok()?;
                edited_since.extend(
                    swaps
                        .iter()
                        .filter_map(|swap| self.repo.root_path(swap.path.as_bytes())),
                );
            } else {
                edited_since.extend(self.repo.status(&[]).ok()?.1.paths().cloned());
            }
            Some(CommittedPart {
                comparison: Comparison::of_trees(old, &head),
                edited_since,
            })
        };
        self.committed.get_or_init(read).as_ref()
    }
}

fn compile(root: &Path, globs: &[String], is_caseless: bool) -> Result<Gitignore> {
    let bad = |cause| {
        Error::invalid(
            format!("A --deny or --allow glob is wrong: {cause}."),
            "Write it as in .gitignore.",
        )
    };
    let mut builder = GitignoreBuilder::new("");
    builder.case_insensitive(is_caseless).map_err(bad)?;
    for given in &Vec::from_iter(globs.iter().flat_map(|glob| unicode_forms(glob))) {
        let Some(line) = glob::as_line(root, given) else {
            let message =
                format!("The --deny or --allow glob {given:?} can match nothing in the root.");
            return Err(Error::invalid(
                message,
                format!("Write it from {}, with no `..`.", root.display()),
            ));
        };
        builder.add_line(None, &line).map_err(bad)?;
        // `/x` is also a line that starts at the root, and a guard must hold whichever was meant.
        if given.starts_with('/') {
            builder.add_line(None, given).map_err(bad)?;
        }
    }
    builder.build().map_err(bad)
}
