//! Tells a hook's own changes, such as a formatter's, from uncommitted work that it swept into a commit by `git add`.
//!
//! A line is such work if the file on disk had gained or lost it before any hook ran, and the planned commit had not.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::SystemTime;

use bstr::ByteSlice;

use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::change::list::loader::PatchLoader;
use crate::git::{Swap, TreeEntry, Writer};
use crate::source::Root;

/// A larger file is not kept in memory while the hooks run.
const MAX_REMEMBERED_BYTES: u64 = 1 << 20;

/// The work tree before the first hook, as far as that can be known without reading all of it.
pub(super) struct WorkBeforeHooks<'a> {
    root: &'a Root,
    /// By the file system's clock. A file that is older is still as it was.
    time: SystemTime,
    /// The files of the commits, which a formatter is likely to write.
    remembered: HashMap<RelPath, Vec<u8>>,
}

impl<'a> WorkBeforeHooks<'a> {
    /// `changes` have paths from the top of the work tree.
    pub fn read<'s>(
        writer: &Writer,
        root: &'a Root,
        changes: impl Iterator<Item = &'s Swap>,
    ) -> Result<Self> {
        let mut remembered = HashMap::new();
        for path in changes.filter_map(|swap| writer.root_path(swap.path.as_bytes())) {
            let metadata = root.path().join(path.to_os()).symlink_metadata();
            if metadata.is_ok_and(|metadata| metadata.len() <= MAX_REMEMBERED_BYTES)
                && let Ok(Some(file)) = root.raw(&path)
            {
                remembered.insert(path, file.bytes);
            }
        }
        Ok(Self {
            root,
            time: writer.file_system_time()?,
            remembered,
        })
    }

    /// The files in which hooks took in work that was there before. Each swap leads from a planned entry to the committed.
    pub fn swept_in(
        &self,
        loader: &mut PatchLoader,
        writer: &Writer,
        by_hook: &[Swap],
    ) -> Result<Vec<RelPath>> {
        let mut inside = Vec::new();
        for swap in by_hook {
            if let Some(path) = writer.root_path(swap.path.as_bytes()) {
                inside.push(Swap {
                    path,
                    ..swap.clone()
                });
            }
        }
        let converted = writer.are_converted(inside.iter().map(|swap| &swap.path))?;
        let mut swept = Vec::new();
        for (swap, is_converted) in inside.into_iter().zip(converted) {
            if self.is_swept_in(loader, &swap, is_converted)? {
                swept.push(swap.path);
            }
        }
        Ok(swept)
    }

    fn is_swept_in(
        &self,
        loader: &mut PatchLoader,
        by_hook: &Swap,
        is_converted: bool,
    ) -> Result<bool> {
        let path = &by_hook.path;
        let metadata = self.root.path().join(path.to_os()).symlink_metadata();
        let is_untouched = metadata
            .and_then(|metadata| metadata.modified())
            .is_ok_and(|modified| modified < self.time);
        // A converted file has other lines on disk than git stores, so only its time can tell.
        if is_converted || (is_untouched && by_hook.before.is_none()) {
            return Ok(is_untouched);
        }
        let on_disk = match self.remembered.get(path) {
            Some(bytes) => bytes.clone(),
            None if is_untouched => self
                .root
                .raw(path)?
                .map(|file| file.bytes)
                .unwrap_or_default(),
            None => return Ok(false),
        };
        let mut text = |entry: &Option<TreeEntry>| match entry {
            Some(entry) if entry.mode.is_regular() => loader.text(&entry.oid),
            _ => Ok(Arc::default()),
        };
        let planned = text(&by_hook.before)?;
        let by_hook = gains(planned.bytes(), text(&by_hook.after)?.bytes());
        let unselected = gains(planned.bytes(), &on_disk);
        Ok(by_hook.iter().any(|(line, gain)| {
            unselected
                .get(line)
                .is_some_and(|other| gain.signum() == other.signum())
        }))
    }
}

/// How many more times `new` has each line than `old`, where that is not 0. White space is left out, since a formatter
/// may change it in the lines that it sweeps in.
fn gains(old: &[u8], new: &[u8]) -> HashMap<Vec<u8>, isize> {
    let mut gains = HashMap::<Vec<u8>, isize>::new();
    for (text, gain) in [(old, -1), (new, 1)] {
        for line in text.lines() {
            let mut line = line.to_vec();
            line.retain(|byte| !byte.is_ascii_whitespace());
            *gains.entry(line).or_default() += gain;
        }
    }
    gains.retain(|line, gain| !line.is_empty() && *gain != 0);
    gains
}
