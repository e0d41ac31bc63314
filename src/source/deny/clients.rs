//! Finds and reads the files in which users tell their coding agents what not to read.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::patterns::{Anchors, Patterns};
use crate::base::path::RelPath;
use crate::base::wording::clip;
use crate::git::{Comparison, Repo};
use crate::source::encoding::decode;

const PROJECT_SETTINGS: &str = ".claude/settings.json";
const LOCAL_SETTINGS: &str = ".claude/settings.local.json";

/// Those of Gemini CLI, Cursor and Cline.
const IGNORE_FILES: [&str; 3] = [".geminiignore", ".cursorignore", ".clineignore"];

/// The rules of one file.
pub(super) struct RuleFile {
    path: PathBuf,
    /// The path as a reply gives it.
    shown: String,
    format: RuleFormat,
    patterns: Vec<Patterns>,
}

#[derive(Clone)]
enum RuleFormat {
    ClaudeSettings(Anchors),
    IgnoreFile { folder: PathBuf },
}

/// A rule file on the two sides of a change.
pub(super) struct RuleVersions {
    pub before: RuleFile,
    pub after: RuleFile,
}

impl RuleFile {
    fn read(root: &Path, path: PathBuf, format: RuleFormat) -> Option<Self> {
        let mut text = read_text(&path)?;
        if let RuleFormat::IgnoreFile { folder } = &format {
            text = with_includes(folder, &text);
        }
        let shown = RelPath::from_os(path.strip_prefix(root).unwrap_or(&path)).to_string();
        log::debug!("following the rules in {shown}");
        let patterns = format.parse(&text);
        Some(Self {
            path,
            shown,
            format,
            patterns,
        })
    }

    fn with_content(&self, bytes: &[u8]) -> Self {
        Self {
            path: self.path.clone(),
            shown: self.shown.clone(),
            format: self.format.clone(),
            patterns: self.format.parse(&decode(bytes).unwrap_or_default()),
        }
    }

    /// Most settings files have none.
    pub fn has_rules(&self) -> bool {
        !self.patterns.iter().all(Patterns::is_empty)
    }

    pub fn hides_content_only(&self) -> bool {
        matches!(self.format, RuleFormat::IgnoreFile { .. })
    }

    /// The rule that matches the absolute `path`, and where it stands: `docs/ in .cursorignore`.
    pub fn rule_against(&self, path: &Path) -> Option<String> {
        let rule = self
            .patterns
            .iter()
            .find_map(|patterns| patterns.rule_against(path))?;
        Some(format!(
            "{} in {}",
            RelPath::new(clip(rule, 200).as_bytes()),
            self.shown
        ))
    }

    /// This file before and after a change. `None` if it is no part of the comparison, or git cannot say.
    pub fn versions(
        &self,
        root: &Path,
        repo: &Repo,
        comparison: &Comparison,
    ) -> Option<RuleVersions> {
        let path = RelPath::from_os(self.path.strip_prefix(root).ok()?);
        let in_tree = |tree| Some(repo.file_in_tree(tree, &path).ok()?.unwrap_or_default());
        let in_index = || repo.file_in_index(&path).ok()?;
        let (before, after) = match comparison {
            Comparison::Unstaged => (in_index()?, read_text(&self.path)?.into_bytes()),
            Comparison::Staged { head } => (in_tree(head)?, in_index()?),
            Comparison::WorkTree { old } => (in_tree(old)?, read_text(&self.path)?.into_bytes()),
            Comparison::Trees { old, new } => (in_tree(old)?, in_tree(new)?),
        };
        Some(RuleVersions {
            before: self.with_content(&before),
            after: self.with_content(&after),
        })
    }
}

impl RuleFormat {
    fn parse(&self, text: &str) -> Vec<Patterns> {
        match self {
            Self::ClaudeSettings(anchors) => Patterns::of_settings(anchors, text),
            Self::IgnoreFile { folder } => vec![Patterns::of_ignore_file(folder, text)],
        }
    }
}

/// The rule files that hold for `root`, Claude Code's settings first. `variables` overrule this process's own.
pub(super) fn rule_files(root: &Path, variables: &[(OsString, OsString)]) -> Vec<RuleFile> {
    let folder_in = |name: &str| {
        let given = variables
            .iter()
            .rfind(|(each, _)| each == name)
            .map(|(_, value)| value.clone());
        let folder = PathBuf::from(given.or_else(|| std::env::var_os(name))?);
        folder.canonicalize().ok()
    };
    let home = folder_in("HOME").or_else(std::env::home_dir);
    let settings_from = |project: &Path, settings_source: &Path| {
        RuleFormat::ClaudeSettings(Anchors {
            project: project.to_owned(),
            settings_source: settings_source.to_owned(),
            home: home.clone(),
        })
    };
    let mut files = Vec::new();
    if let Some(folder) =
        folder_in("CLAUDE_CONFIG_DIR").or_else(|| Some(home.as_ref()?.join(".claude")))
    {
        files.extend(RuleFile::read(
            root,
            folder.join("settings.json"),
            settings_from(root, &folder),
        ));
    }
    for project in projects(root, home.as_deref()) {
        let main = main_work_tree(&project);
        for name in [PROJECT_SETTINGS, LOCAL_SETTINGS]
            .into_iter()
            .chain(IGNORE_FILES)
        {
            let format = if IGNORE_FILES.contains(&name) {
                RuleFormat::IgnoreFile {
                    folder: project.clone(),
                }
            } else {
                settings_from(&project, &project)
            };
            let own = RuleFile::read(root, project.join(name), format.clone());
            // A linked work tree lacks the untracked files of the main one, where Claude Code keeps local settings.
            if let Some(main) = &main
                && (own.is_none() || name == LOCAL_SETTINGS)
            {
                files.extend(RuleFile::read(root, main.join(name), format));
            }
            files.extend(own);
        }
    }
    files.sort_by_key(RuleFile::hides_content_only);
    files
}

/// The folders that a client may have been started in: those from the current one up to the root, and the top of each
/// repository around the root, as a submodule's parent is.
fn projects(root: &Path, home: Option<&Path>) -> Vec<PathBuf> {
    let mut projects = Vec::new();
    if let Ok(current) = std::env::current_dir() {
        let below_root = current
            .ancestors()
            .take_while(|folder| folder.starts_with(root) && *folder != root);
        projects.extend(below_root.map(Path::to_owned));
    }
    for folder in root.ancestors() {
        if folder != root && home.is_some_and(|home| home.starts_with(folder)) {
            break;
        }
        if folder == root || folder.join(".git").exists() {
            projects.push(folder.to_owned());
        }
        // A linked work tree is a project of its own, even where it lies inside the main one.
        if main_work_tree(folder).is_some() {
            break;
        }
    }
    projects
}

/// The main work tree, if `folder` is the top of a linked one. Its `.git` file then names `MAIN/.git/worktrees/NAME`.
pub(super) fn main_work_tree(folder: &Path) -> Option<PathBuf> {
    let link = read_text(&folder.join(".git"))?;
    let git_dir = folder.join(link.strip_prefix("gitdir:")?.trim());
    let work_trees = git_dir.parent()?;
    if !work_trees.ends_with(".git/worktrees") {
        return None;
    }
    work_trees.parent()?.parent()?.canonicalize().ok()
}

/// The text with the lines of each file that Cline's `!include FILE` names.
fn with_includes(folder: &Path, text: &str) -> String {
    let mut whole = String::new();
    for line in text.lines() {
        match line.strip_prefix("!include ") {
            Some(name) => whole += &read_text(&folder.join(name.trim())).unwrap_or_default(),
            None => whole += line,
        }
        whole.push('\n');
    }
    whole
}

/// `None` for anything but a regular file, so that a pipe of that name cannot hang every call.
fn read_text(path: &Path) -> Option<String> {
    if !path.is_file() {
        return None;
    }
    Some(decode(&fs::read(path).ok()?)?.into_owned())
}
