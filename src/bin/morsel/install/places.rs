//! Where a client's file is, in a project or among the user's settings.

use std::env;
use std::path::{Path, PathBuf};

/// The folder that an installation is for.
pub enum InstallScope {
    Project(PathBuf),
    User(PathBuf),
}

impl InstallScope {
    pub fn shown(&self, path: &Path) -> String {
        let short = match self {
            Self::Project(root) => path.strip_prefix(root).unwrap_or(path),
            Self::User(_) => path,
        };
        short.display().to_string()
    }
}

/// The paths at which a client looks for one thing, in its own order.
pub struct ClientPaths {
    pub project: &'static [&'static str],
    pub user: &'static [(UserFolder, &'static str)],
}

impl ClientPaths {
    pub fn paths(&self, scope: &InstallScope) -> Vec<PathBuf> {
        match scope {
            InstallScope::Project(root) => {
                self.project.iter().map(|path| root.join(path)).collect()
            }
            InstallScope::User(home) => {
                let paths = self.user.iter();
                paths.map(|(base, path)| base.of(home).join(path)).collect()
            }
        }
    }
}

/// The first that exists, or else the first.
pub fn in_use(paths: &[PathBuf]) -> Option<PathBuf> {
    let existing = paths.iter().find(|path| path.is_file());
    existing.or(paths.first()).cloned()
}

/// A folder of the user's.
pub enum UserFolder {
    Home,
    /// What this variable names, or else this path below the home folder.
    Named(&'static str, &'static str),
    /// Where the system keeps the settings of applications.
    Applications,
    ClineData,
    Zed,
}

pub const XDG: UserFolder = UserFolder::Named("XDG_CONFIG_HOME", ".config");

impl UserFolder {
    fn of(&self, home: &Path) -> PathBuf {
        match (self, env::consts::OS) {
            (Self::Home, _) => home.into(),
            (Self::Named(variable, usual), _) => named(variable).unwrap_or(home.join(usual)),
            (Self::Applications, "windows") => Self::Named("APPDATA", "AppData/Roaming").of(home),
            (Self::Applications, "macos") => home.join("Library/Application Support"),
            (Self::Applications, _) => XDG.of(home),
            (Self::ClineData, _) => named("CLINE_DATA_DIR")
                .unwrap_or(Self::Named("CLINE_DIR", ".cline").of(home).join("data")),
            (Self::Zed, "windows") => Self::Applications.of(home).join("Zed"),
            (Self::Zed, "macos") => home.join(".config/zed"),
            (Self::Zed, _) => XDG.of(home).join("zed"),
        }
    }
}

fn named(variable: &str) -> Option<PathBuf> {
    env::var_os(variable)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}
