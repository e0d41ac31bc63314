//! The leading words of `diff`, `show` and `log`, which name revisions and mean what they mean to git.

use std::path::Path;

use super::request::{Request, text};
use crate::common::failure::Failure;

/// Takes the words that name revisions. As in git, those are all the words before `--`, and with no `--` the first
/// ones that name no file.
pub fn take<'a>(request: &mut Request<'a>) -> Result<Vec<&'a str>, Failure> {
    if request.arguments.contains_key("revision") {
        return Ok(Vec::new());
    }
    let is_path = |word: &Path| {
        let text = word.to_string_lossy();
        ["/", ".", ".."].iter().any(|start| word.starts_with(start))
            || [":!", ":^", ":("]
                .iter()
                .any(|magic| text.starts_with(magic))
            || (text.contains('*') && !text.contains(":/") && !text.contains("^{"))
            || request.folder.has(word)
    };
    let words = request.words.iter();
    let count = words
        .take_while(|word| request.has_dashes || !is_path(word))
        .count();
    request.guessed_revision = count > 0 && !request.has_dashes;
    request.words.drain(..count).map(text).collect()
}

/// For `log`: a commit or a range, if any.
pub fn take_one(request: &mut Request) -> Result<(), Failure> {
    match take(request)?[..] {
        [] => Ok(()),
        [revision] => request.set("revision", revision),
        [.., last] => Err(too_many(last)),
    }
}

/// For `diff`. `from_merge_base` is the word after `--merge-base`.
pub fn take_for_diff(request: &mut Request, from_merge_base: Option<&str>) -> Result<(), Failure> {
    let revisions = take(request)?;
    match (from_merge_base, &revisions[..]) {
        (Some(old), []) => request.set("against", &format!("{old}...HEAD")),
        (Some(old), [new]) => request.set("revision", &format!("{old}...{new}")),
        (None, []) => Ok(()),
        (None, [word]) if is_range(word) || request.arguments.contains_key("previous") => {
            request.set("revision", word)
        }
        (None, [commit]) => request.set("against", commit),
        (None, [old, new]) => request.set("revision", &format!("{old}..{new}")),
        (_, [.., last]) => Err(too_many(last)),
    }
}

/// For `show`, which is about HEAD unless a word or a flag says otherwise.
pub fn take_for_show(request: &mut Request) -> Result<(), Failure> {
    match take(request)?[..] {
        [] => {
            let sides = ["revision", "status", "since", "against", "previous"];
            if sides
                .iter()
                .any(|name| request.arguments.contains_key(*name))
            {
                return Ok(());
            }
            request.set("revision", "HEAD")
        }
        [word] => {
            let Some((revision, path)) = file_at_revision(word) else {
                return request.set("revision", word);
            };
            // As in git, the path counts from the root unless it says otherwise.
            if path.starts_with("./") || path.starts_with("../") {
                request.add_paths(&[Path::new(path)]);
            } else {
                request.paths.push(path.to_owned());
            }
            request.tool = Some("read_file");
            request.guessed_revision = false;
            request.set("revision", revision)
        }
        [.., last] => Err(too_many(last)),
    }
}

/// `A..B`, `A...B`, or `COMMIT^!` for that commit's own change. Dots in `:/text` belong to the text.
fn is_range(word: &str) -> bool {
    !word.starts_with(":/") && (word.contains("..") || word.ends_with("^!"))
}

/// `REVISION:PATH`. A revision may hold a colon too, in braces or as `:/text`.
fn file_at_revision(word: &str) -> Option<(&str, &str)> {
    let (revision, path) = word.split_once(':')?;
    let is_balanced = revision.matches('{').count() == revision.matches('}').count();
    (!revision.is_empty() && is_balanced).then_some((revision, path))
}

fn too_many(last: &str) -> Failure {
    Failure::usage(format!(
        "{last} is no file; give one revision, and gone paths after --"
    ))
}
