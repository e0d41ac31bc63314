//! The words that start this program when a client runs them, later and from elsewhere.

use std::env;
use std::path::Path;

use super::clients::Scope;
use crate::common::failure::Failure;

pub fn words(scope: &Scope) -> Result<Vec<String>, Failure> {
    let program = env::current_exe().map_err(|cause| Failure::io("find this program", &cause))?;
    let has = |names: &[&str]| {
        program
            .iter()
            .any(|part| names.iter().any(|name| part == *name))
    };
    // `uvx` and `pipx run` keep the program in a cache that they may clear.
    let words: &[&str] = if has(&["archive-v0"]) {
        &["uvx", "--from", env!("CARGO_PKG_NAME"), "morsel"]
    } else if has(&["pipx"]) && has(&[".cache", "Cache", "Caches"]) {
        &["pipx", "run", "--spec", env!("CARGO_PKG_NAME"), "morsel"]
    } else if matches!(scope, Scope::Project(_)) && is_on_path(&program) {
        // A project's file is shared, so it names no path of this machine.
        &["morsel"]
    } else {
        &[program.to_str().ok_or_else(|| {
            Failure::usage("the path of this program is not UTF-8; put it on the PATH")
        })?]
    };
    Ok(words.iter().map(|word| word.to_string()).collect())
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
