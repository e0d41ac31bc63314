//! `morsel read -`: standard input is copied to a file that only its owner can read, and that file is then read as a log.
//! So input of any size takes little memory, and the reply's `next`, or a search of that file, works afterwards.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ArgMatches;

use super::flags::WORDS;
use crate::common::failure::Failure;

const FOLDER_PREFIX: &str = "morsel-input-";
const FILE_NAME: &str = "stdin.log";

/// A copy that is older than this is removed when the next one is made.
const KEPT_FOR: Duration = Duration::from_secs(24 * 60 * 60);

/// If the command line reads `-`, copies standard input to a temporary folder of its own, and returns the copy's path.
pub fn keep_if_named(subcommand: &str, matches: &ArgMatches) -> Result<Option<PathBuf>, Failure> {
    if subcommand != "read" {
        return Ok(None);
    }
    let mut words = matches.get_many::<PathBuf>(WORDS).into_iter().flatten();
    if !words.any(|word| word == Path::new("-")) {
        return Ok(None);
    }
    remove_old_copies();
    let copy =
        keep().map_err(|cause| Failure::io("keep standard input in a temporary file", &cause))?;
    Ok(Some(copy))
}

fn keep() -> io::Result<PathBuf> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(FOLDER_PREFIX);
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = builder.tempdir()?;
    io::copy(
        &mut io::stdin().lock(),
        &mut File::create_new(folder.path().join(FILE_NAME))?,
    )?;
    folder.keep().join(FILE_NAME).canonicalize()
}

/// It removes only that one file and its then empty folder, and follows no symlink to them.
fn remove_old_copies() {
    for entry in fs::read_dir(std::env::temp_dir())
        .into_iter()
        .flatten()
        .flatten()
    {
        let is_ours = entry
            .file_name()
            .to_string_lossy()
            .starts_with(FOLDER_PREFIX);
        if is_ours
            && let Ok(metadata) = entry.metadata()
            && metadata.is_dir()
            && metadata
                .modified()
                .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR))
        {
            _ = fs::remove_file(entry.path().join(FILE_NAME));
            _ = fs::remove_dir(entry.path());
        }
    }
}
