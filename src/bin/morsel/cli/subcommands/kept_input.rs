//! `morsel read -`: standard input is copied to a file that only its owner can read, and that file is then read as a log.
//! So input of any size takes little memory, and the reply's `next`, or a search of that file, works afterwards.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ArgMatches;

use super::flags::WORDS;
use crate::common::failure::Failure;

const FOLDER_PREFIX: &str = "morsel-input-";
const FILE_NAME: &str = "stdin.log";

/// A copy that is older than this is removed when the next one is made.
const KEPT_FOR: Duration = Duration::from_secs(24 * 60 * 60);

/// Input that never ends must not fill the disk.
const MAX_KEPT_BYTES: u64 = 4 << 30;

pub struct KeptInput {
    pub copy: PathBuf,
    /// Why the copy has only the start of the input, if so.
    pub warning: Option<String>,
}

/// If the command line reads `-`, copies standard input to a temporary folder of its own.
pub fn keep_if_named(subcommand: &str, matches: &ArgMatches) -> Result<Option<KeptInput>, Failure> {
    if subcommand != "read" {
        return Ok(None);
    }
    let mut words = matches.get_many::<PathBuf>(WORDS).into_iter().flatten();
    if !words.any(|word| word == Path::new("-")) {
        return Ok(None);
    }
    remove_old_copies();
    let kept = keep(io::stdin().lock(), MAX_KEPT_BYTES)
        .map_err(|cause| Failure::io("keep standard input in a temporary file", &cause))?;
    Ok(Some(kept))
}

fn keep(mut input: impl Read, most_bytes: u64) -> io::Result<KeptInput> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(FOLDER_PREFIX);
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = builder.tempdir()?;
    let mut file = File::create_new(folder.path().join(FILE_NAME))?;
    let copied = io::copy(&mut input.by_ref().take(most_bytes), &mut file);
    let kept_bytes = file.metadata()?.len();
    let reason = match copied {
        Ok(_) if kept_bytes == most_bytes && input.read(&mut [0])? > 0 => {
            Some("that is the limit".to_owned())
        }
        Ok(_) => None,
        Err(cause) if kept_bytes == 0 => return Err(cause),
        Err(cause) => Some(cause.to_string()),
    };
    Ok(KeptInput {
        copy: folder.keep().join(FILE_NAME).canonicalize()?,
        warning: reason.map(|reason| {
            format!("Only the first {kept_bytes} bytes of the input were read: {reason}.")
        }),
    })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn input_that_never_ends_is_cut_and_that_is_said() {
        let endless = keep(io::repeat(b'y'), 10).unwrap();
        let exact = keep(io::repeat(b'y').take(10), 10).unwrap();
        for kept in [&endless, &exact] {
            assert_eq!(fs::read(&kept.copy).unwrap(), b"yyyyyyyyyy");
            fs::remove_dir_all(kept.copy.parent().unwrap()).unwrap();
        }
        assert_eq!(exact.warning, None);
        assert_eq!(
            endless.warning.unwrap(),
            "Only the first 10 bytes of the input were read: that is the limit."
        );
    }
}
