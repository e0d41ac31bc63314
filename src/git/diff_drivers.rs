//! Undoes the user's settings that reach even plumbing under names that cannot be known beforehand.

use std::path::PathBuf;

use bstr::ByteSlice;

use super::command::Git;
use super::comparison::Comparison;
use super::repo::Repo;
use crate::base::error::Result;
use crate::base::path::os_string;

/// Git's rule for the heading of a hunk where no driver gives one.
const DEFAULT_HEADING: &str = "^[A-Za-z_$].*";
/// Attributes that decide what `git add` would store.
const CONVERSIONS: [&str; 7] = [
    "text",
    "eol",
    "crlf",
    "filter",
    "ident",
    "working-tree-encoding",
    "binary",
];

impl Repo {
    /// A command, still without its subcommand, for which the user has set up no diff driver and hidden no submodule.
    pub(super) fn git_without_diff_drivers(&self, comparison: &Comparison) -> Result<Git> {
        let mut git = self
            .git([])
            .env("MORSEL_AUTO", "auto")
            .env("MORSEL_UNTRACKED", "untracked");
        git = git.env("MORSEL_HEADING", DEFAULT_HEADING);
        for setting in self.settings()?.iter() {
            let variable = match (setting.section(), setting.name_in_subsection()) {
                (b"diff", Some(b"binary")) => "=MORSEL_AUTO",
                (b"diff", Some(b"funcname" | b"xfuncname")) => "=MORSEL_HEADING",
                (b"submodule", Some(b"ignore")) => "=MORSEL_UNTRACKED",
                _ => continue,
            };
            // Unlike -c, this form takes a name that holds `=`.
            git = git.arg(os_string(
                &[b"--config-env=", &setting.key[..], variable.as_bytes()].concat(),
            ));
        }
        // Without its conversions, files of the work tree would seem changed that are not.
        if !comparison.ends_in_work_tree() || !self.own_attributes_convert()? {
            git = git.args(["-c", "core.attributesFile=/dev/null"]);
        }
        Ok(git)
    }

    /// Whether the user's own attributes file sets line endings, a filter or an encoding.
    fn own_attributes_convert(&self) -> Result<bool> {
        let path = self.configured_attributes_file()?.or_else(|| {
            let folder = self.variable("XDG_CONFIG_HOME").map(PathBuf::from);
            let folder =
                folder.or_else(|| Some(PathBuf::from(self.variable("HOME")?).join(".config")));
            folder.map(|folder| folder.join("git/attributes"))
        });
        let rules = path
            .filter(|path| path.is_file())
            .and_then(|path| std::fs::read(path).ok())
            .unwrap_or_default();
        let mut attributes = rules.lines().flat_map(|rule| rule.fields().skip(1));
        Ok(attributes.any(|attribute| {
            let name = attribute
                .trim_start_with(|c| c == '-' || c == '!')
                .split_str("=")
                .next()
                .unwrap_or_default();
            CONVERSIONS
                .iter()
                .any(|conversion| conversion.as_bytes() == name)
        }))
    }
}
