//! The marked block in a client's file of instructions.

use std::ops::Range;
use std::path::{Path, PathBuf};

use morsel::Toolbox;
use serde_json::Value;

use super::clients::Client;
use super::files::FileEdit;
use super::json::Json;
use super::lines::{BOM, line_end, without_line_end};
use super::places::{InstallScope, in_use};
use super::stamp::{self, MARKDOWN};
use crate::common::failure::Failure;
use crate::common::habits;

const OPENING: &str = "<!-- morsel: begin -->";

pub fn block(toolbox: &Toolbox) -> String {
    let text = format!(
        "{OPENING}\n\n## morsel\n\n{}\nWithout these MCP tools, run the same from a shell: see `morsel --help`.",
        habits::text(toolbox)
    );
    stamp::stamped(&text, MARKDOWN)
}

/// Every file that may have the client's block.
pub fn paths(client: &Client, scope: &InstallScope) -> Vec<PathBuf> {
    [renamed(client, scope), client.instructions.paths(scope)].concat()
}

/// The file that the client reads.
pub fn path(client: &Client, scope: &InstallScope) -> Option<PathBuf> {
    let mut paths = renamed(client, scope);
    if paths.is_empty() {
        paths = client.instructions.paths(scope);
        // Of Zed's many names, a new file gets the one that other clients read too.
        if client.name == "zed" && !paths.iter().any(|path| path.is_file()) {
            paths.retain(|path| path.ends_with("AGENTS.md"));
        }
    }
    in_use(&paths)
}

/// The files that Gemini CLI's settings name in place of GEMINI.md.
fn renamed(client: &Client, scope: &InstallScope) -> Vec<PathBuf> {
    let named = || {
        let settings = FileEdit::read(client.servers.paths(scope).pop()?, scope).ok()?;
        let names = Json::parse(settings.before.as_deref())
            .ok()?
            .get(&["context", "fileName"])?;
        let usual = client.instructions.paths(scope).pop()?;
        let names = names.as_array().cloned().unwrap_or(vec![names]);
        let plain = names
            .iter()
            .filter_map(Value::as_str)
            .filter(|name| Path::new(name).file_name() == Some(name.as_ref()));
        Some(plain.map(|name| usual.with_file_name(name)).collect())
    };
    (client.name == "gemini")
        .then(named)
        .flatten()
        .unwrap_or_default()
}

/// Plans the file with `block` in it, or with none.
pub fn plan(
    file: &mut FileEdit,
    block: Option<&str>,
    force: bool,
    scope: &InstallScope,
) -> Result<(), Failure> {
    let old = file.after.clone().unwrap_or_default();
    let eol = line_end(&old);
    let found = find(&old).map_err(|cause| file.refuse(scope, cause))?;
    let new = match (found, block.map(|block| block.replace('\n', eol))) {
        (Some(range), _) if !force && !stamp::is_untouched(&old[range.clone()], MARKDOWN) => {
            file.kept = Some(stamp::EDITED);
            return Ok(());
        }
        (Some(range), Some(block)) => {
            Some([&old[..range.start], &block, &old[range.end..]].concat())
        }
        (Some(range), None) => without(&old, range),
        // The line ends around the block record whether there was a file, and how it ended.
        (None, Some(block)) if file.after.is_none() => Some(block + eol),
        (None, Some(block)) if is_whole_lines(&old) => Some([&old, eol, &block, eol].concat()),
        (None, Some(block)) => Some([&old, eol, eol, &block].concat()),
        (None, None) => return Ok(()),
    };
    file.plan(new, "");
    Ok(())
}

/// The text without the block and the line ends that came with it. `None` if the file was made for the block.
fn without(text: &str, block: Range<usize>) -> Option<String> {
    let before = &text[..block.start];
    let below = text[block.end..].split_once('\n').map(|(_, below)| below);
    if before.is_empty() && below.is_none_or(str::is_empty) {
        return None;
    }
    let above = without_line_end(before).filter(|above| is_whole_lines(above));
    Some(match (above, below) {
        (above, Some(below)) => [above.unwrap_or(before), below].concat(),
        (Some(above), None) => without_line_end(above).unwrap_or(above).to_owned(),
        (None, None) => before.to_owned(),
    })
}

pub fn is_opening(line: &str) -> bool {
    line.trim_start_matches(BOM).trim_end() == OPENING
}

fn is_whole_lines(text: &str) -> bool {
    text.trim_start_matches(BOM).is_empty() || text.ends_with('\n')
}

/// From the opening line to the stamp, less the stamp's line end.
fn find(text: &str) -> Result<Option<Range<usize>>, &'static str> {
    let mut at = text.len() - text.trim_start_matches(BOM).len();
    let (mut start, mut found) = (None, None);
    for line in text[at..].split_inclusive('\n') {
        if is_opening(line) {
            if start.replace(at).is_some() || found.is_some() {
                return Err("it has two of morsel's blocks");
            }
        } else if let Some(start) = start.take_if(|_| stamp::is_stamp(line)) {
            found = Some(start..at + line.trim_end().len());
        }
        at += line.len();
    }
    match start {
        Some(_) => Err("morsel's block in it has lost its last line"),
        None => Ok(found),
    }
}
