//! The tools for reading files.

mod catalog;
mod grep_files;
mod list_definitions;
mod list_files;
mod matches;
mod page;
pub(super) mod parallel;
mod read_file;
mod reading;
mod several;
pub(super) mod source;
pub(super) mod symbol;

use crate::error::{Error, Result};
use crate::path::RelPath;
use crate::text::{clip_middle, count};
use crate::tool::ToolSpec;

pub(super) fn specs() -> Vec<ToolSpec> {
    vec![
        ToolSpec::of::<read_file::ReadFile>(),
        ToolSpec::of::<list_definitions::ListDefinitions>(),
        ToolSpec::of::<grep_files::GrepFiles>(),
        ToolSpec::of::<list_files::ListFiles>(),
    ]
}

/// A reply's `info`, from its sentences.
fn info(sentences: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    let sentences: Vec<_> = sentences.into_iter().flatten().collect();
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

/// A sentence that counts what a tool passed over, and names the first few.
fn skipped(noun: &str, paths: &[RelPath]) -> Option<String> {
    const NAMED: usize = 3;
    let names: Vec<_> = paths
        .iter()
        .take(NAMED)
        .map(|path| clip_middle(&path.to_string(), 100).into_owned())
        .collect();
    let more = if paths.len() > NAMED { ", …" } else { "" };
    (!paths.is_empty()).then(|| {
        format!(
            "Skipped {}: {}{more}.",
            count(paths.len(), noun),
            names.join(", ")
        )
    })
}

/// The levels that a `depth` argument asks for.
fn levels(depth: Option<usize>) -> Result<usize> {
    match depth {
        Some(0) => Err(Error::invalid(
            "`depth` is 0.",
            "Give 1 for the top level, or leave it out for all levels.",
        )),
        depth => Ok(depth.unwrap_or(usize::MAX)),
    }
}

/// Refuses an `offset` that is past a list, which has then changed since the page before.
pub(super) fn check_offset(offset: usize, total: usize) -> Result<()> {
    if offset > 0 && offset >= total {
        let message = format!("`offset` {offset} is past the end of the list, which has {total}.");
        return Err(Error::invalid(message, "Leave out `offset` to start over."));
    }
    Ok(())
}
