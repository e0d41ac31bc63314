//! The merge drivers and filters that the user has configured: programs that git starts while it merges or checks out.

use bstr::ByteSlice;

use super::repo::Repo;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;

/// A setting whose value is a shell command, such as `merge.npm.driver` or `filter.lfs.smudge`.
#[derive(Clone)]
pub(super) struct Program {
    /// The whole name of the setting.
    pub key: Vec<u8>,
    pub command: Vec<u8>,
}

impl Program {
    /// The name that `.gitattributes` know it by: `npm` for `merge.npm.driver`.
    pub fn name(&self) -> String {
        let after_section = self.key.split_once_str(".").unwrap_or_default().1;
        let name = after_section.rsplit_once_str(".").unwrap_or_default().0;
        name.to_str_lossy().into_owned()
    }
}

#[derive(Clone, Default)]
pub(super) struct Programs {
    pub drivers: Vec<Program>,
    pub filters: Vec<Program>,
}

impl Repo {
    /// If a filter's long-running process ends while git awaits its answer, git only says that "the remote end hung up".
    /// This names the filter in such an `error`, or of several, each that it can be.
    pub fn name_filter_that_hung_up(&self, error: Error) -> Error {
        if error.kind() != ErrorKind::Git || !error.message.contains("the remote end hung up") {
            return error;
        }
        let mut settings = Vec::new();
        for filter in self.programs().unwrap_or_default().filters {
            if filter.key.ends_with(b".process") {
                settings.push(format!("{} ({})", filter.name(), filter.command.as_bstr()));
            }
        }
        // In a partial clone it may well be the remote.
        if settings.is_empty() || self.is_partial_clone().unwrap_or(false) {
            return error;
        }
        let filters = settings.join(" or ");
        ErrorKind::Git.error(
            message!(
                "A filter that .gitattributes names has ended early: {}.\n{}",
                filters,
                error.message
            ),
            "Install or mend that program, then call again.",
        )
    }

    pub(super) fn programs(&self) -> Result<Programs> {
        let mut programs = Programs::default();
        for setting in self.settings()?.iter() {
            let list = match (setting.section(), setting.name_in_subsection()) {
                (b"merge", Some(b"driver")) => &mut programs.drivers,
                (b"filter", Some(b"clean" | b"smudge" | b"process")) => &mut programs.filters,
                _ => continue,
            };
            let (key, Some(command)) = (&setting.key[..], &setting.value) else {
                continue;
            };
            // The last value of a setting counts, and an empty one turns it off.
            list.retain(|earlier| earlier.key != key);
            if !command.is_empty() {
                let (key, command) = (key.to_vec(), command.to_vec());
                list.push(Program { key, command });
            }
        }
        Ok(programs)
    }
}
