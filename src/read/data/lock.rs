//! The shape of a lock file: the packages that it pins, each with its version.
//!
//! It goes line by line, since these files are written by programs in a fixed layout, and several are in no standard
//! format.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::ends::FileEnds;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::wording::{clip, count};
use crate::source::FileText;

const MAX_NAMED: usize = 150;

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the regex is valid")
}

/// A package and its version on one line: in `go.sum`, `Gemfile.lock` and `pnpm-lock.yaml`.
static NAME_AND_VERSION: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"^(\S+) (v[^\s/]+) h1:|^    ([\w.-]+) \((\d[^)]*)\)$|^  '?(@?[^@\s']+)@(\d[^('\s]*?)'?:$",
    )
});

/// A line that begins a package whose version follows: in the TOML of Cargo, Poetry and uv, and in `yarn.lock`.
static NAME: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"^name = "([^"]+)"$|^"?(@?[^@\s"]+)@.*:$"#));
static VERSION: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"^(?:version = |  version:? )"?([^"\s]+)"?$"#));

pub(super) fn shapes(text: &FileText, control: &Control) -> Result<Vec<String>> {
    let mut packages = std::collections::BTreeSet::new();
    let mut pending_name = None;
    let ends = FileEnds::of(text, control, |_, line| {
        if let Some(both) = captured(&NAME_AND_VERSION, line) {
            packages.insert(both);
        } else if let Some(name) = captured(&NAME, line) {
            pending_name = Some(name);
        } else if let Some(version) = captured(&VERSION, line)
            && let Some(name) = pending_name.take()
        {
            packages.insert(format!("{name} {version}"));
        }
    })?;
    let lines = count(ends.total_lines, "line");
    if packages.is_empty() {
        return Ok([10, 3, 0]
            .map(|shown| format!("{lines}\n{}", ends.text(shown)))
            .into());
    }
    let naming = |shown: usize| {
        let named: Vec<_> = packages.iter().take(shown).map(String::as_str).collect();
        let more = if packages.len() > shown { ", …" } else { "" };
        format!(
            "{lines}, {}: {}{more}\n",
            count(packages.len(), "package"),
            named.join(", ")
        )
    };
    Ok([MAX_NAMED, 100, 60, 20, 1].map(naming).into())
}

/// The groups that `regex` captures in `line`, with a space between them.
fn captured(regex: &Regex, line: &[u8]) -> Option<String> {
    let found = regex.captures(line)?;
    let groups: Vec<_> = found
        .iter()
        .skip(1)
        .flatten()
        .map(|group| String::from_utf8_lossy(group.as_bytes()))
        .collect();
    Some(clip(&groups.join(" "), 120).into_owned())
}
