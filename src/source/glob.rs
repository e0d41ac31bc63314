//! Globs as people write them, which is often as paths, turned into lines of a `.gitignore` at the root.

use std::path::Path;

/// The line that means `glob`. None where it holds a `..`, which no path would match.
pub(super) fn as_line(root: &Path, glob: &str) -> Option<String> {
    let (negation, glob) = glob
        .strip_prefix('!')
        .map_or(("", glob), |rest| ("!", rest));
    let inside = below(root, glob);
    let is_anchored =
        inside.is_some() || glob == "." || glob.starts_with("./") || glob.starts_with('/');
    let parts: Vec<_> = inside
        .as_deref()
        .unwrap_or(glob)
        .split('/')
        .filter(|part| !["", "."].contains(part))
        .collect();
    if parts.contains(&"..") {
        return None;
    }
    if parts.is_empty() {
        return Some(format!("{negation}{}", if is_anchored { "*" } else { "" }));
    }
    let start = if is_anchored {
        "/"
    } else if glob.starts_with('#') {
        // It would be a comment.
        "\\"
    } else {
        ""
    };
    Some(format!(
        "{negation}{start}{}{}",
        parts.join("/"),
        if glob.ends_with('/') { "/" } else { "" }
    ))
}

/// What an absolute `glob` has after the root, under whichever name it reaches the root.
fn below(root: &Path, glob: &str) -> Option<String> {
    let in_home = glob
        .strip_prefix("~/")
        .and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    let glob = in_home
        .as_deref()
        .or(Some(Path::new(glob)))
        .filter(|glob| glob.is_absolute())?;
    let is_root = |start: &&Path| start.canonicalize().is_ok_and(|real| real == root);
    let rest = glob.strip_prefix(glob.ancestors().find(is_root)?).ok()?;
    Some(
        rest.iter()
            .map(|part| part.to_string_lossy())
            .collect::<Vec<_>>()
            .join("/"),
    )
}
