//! The words that start this program when a client runs them, later and from elsewhere.

use std::io::Read;
use std::path::Path;
use std::{env, fs};

use morsel::ErrorKind;
use serde_json::Value;

use super::places::InstallScope;
use crate::common::failure::Failure;

const PACKAGE: &str = env!("CARGO_PKG_NAME");

pub fn words(scope: &InstallScope) -> Result<Vec<String>, Failure> {
    let program = env::current_exe().map_err(|cause| Failure::io("find this program", &cause))?;
    let has = |names: &[&str]| {
        program
            .iter()
            .any(|part| names.iter().any(|name| part == *name))
    };
    // `uvx` and `pipx run` keep the program in a cache that they may clear.
    let words: &[&str] = if has(&["archive-v0"]) {
        &["uvx", "--from", &source(&program)?, "morsel"]
    } else if has(&["pipx"]) && has(&[".cache", "Cache", "Caches"]) {
        &["pipx", "run", "--spec", &source(&program)?, "morsel"]
    } else if matches!(scope, InstallScope::Project(_)) && is_on_path(&program) {
        // A project's file is shared, so it names no path of this machine.
        &["morsel"]
    } else {
        &[program.to_str().ok_or_else(|| {
            Failure::usage("the path of this program is not UTF-8; put it on the PATH")
        })?]
    };
    Ok(words.iter().map(|word| word.to_string()).collect())
}

/// Whether some morsel could have written these words. Others are the user's own way to start it.
pub fn is_ours(words: &[String]) -> bool {
    match Vec::from_iter(words.iter().map(String::as_str))[..] {
        [program] => is_morsel(Path::new(program)),
        ["uvx", "--from", source, "morsel"] | ["pipx", "run", "--spec", source, "morsel"] => {
            source == PACKAGE || source.starts_with("file://")
        }
        _ => false,
    }
}

/// A copy may be named for its version or its system. A script of such a name is the user's wrapper.
fn is_morsel(program: &Path) -> bool {
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    let is_script = || {
        let mut start = [0; 2];
        let read = fs::File::open(program).and_then(|mut file| file.read_exact(&mut start));
        read.is_ok() && &start == b"#!"
    };
    let is_copy = program.is_absolute() && name.starts_with("morsel");
    program == Path::new("morsel")
        || env::current_exe().is_ok_and(|this| this == program)
        || (is_copy && !(program.is_file() && is_script()))
}

/// The wheel, folder or repository that a runner got this program from. The package's name would not do: it is not
/// published, so anyone could take it.
fn source(program: &Path) -> Result<String, Failure> {
    let recorded = || {
        let environment = program.parent()?.parent()?;
        let libraries = fs::read_dir(environment.join("lib")).into_iter().flatten();
        let record = format!(
            "site-packages/{}-{}.dist-info/direct_url.json",
            PACKAGE.replace('-', "_"),
            env!("CARGO_PKG_VERSION")
        );
        let text = libraries
            .filter_map(|library| Some(library.ok()?.path()))
            .chain([environment.join("Lib")])
            .find_map(|library| fs::read(library.join(&record)).ok())?;
        let origin: Value = serde_json::from_slice(&text).ok()?;
        let (url, vcs) = (origin["url"].as_str()?, &origin["vcs_info"]);
        Some(match (vcs["vcs"].as_str(), vcs["commit_id"].as_str()) {
            (Some(kind), Some(commit)) => format!("{kind}+{url}@{commit}"),
            _ => url.into(),
        })
    };
    recorded().ok_or_else(|| {
        Failure::new(
            ErrorKind::Unsupported,
            "This program runs from a cache that may be cleared, with no record of where it came from.",
            "Install it with `uv tool install` or `pipx install`, then run this again.",
        )
    })
}

/// Whether `morsel` finds this program, and not just while a Python environment is active.
fn is_on_path(program: &Path) -> bool {
    let name = format!("morsel{}", env::consts::EXE_SUFFIX);
    let path = env::var_os("PATH").unwrap_or_default();
    let mut folders =
        env::split_paths(&path).filter(|folder| !folder.join("../pyvenv.cfg").exists());
    let found = folders.find_map(|folder| folder.join(&name).canonicalize().ok());
    found.is_some() && found == program.canonicalize().ok()
}
