//! Tells text that some morsel wrote, and nobody has edited since, from text that is the user's.
//!
//! Such a text ends with a comment that holds its hash, so no release needs to know what another one wrote.

use sha1::{Digest, Sha1};

use super::files::FileEdit;
use super::lines::{BOM, line_end};

pub const EDITED: &str = "it is not as morsel wrote it; see --force";

const LABEL: &str = "written by morsel install, ";

/// What opens and closes a comment.
pub type Comment = [&'static str; 2];
pub const MARKDOWN: Comment = ["<!-- ", " -->"];
pub const JAVASCRIPT: Comment = ["// ", ""];

/// The text with its stamp as the last line, which has no line end.
pub fn stamped(text: &str, [open, close]: Comment) -> String {
    let text = text.trim_end().replace("\r\n", "\n");
    format!("{text}\n\n{open}{LABEL}{}{close}", hash(&text))
}

pub fn is_stamp(line: &str) -> bool {
    line.contains(LABEL)
}

pub fn is_untouched(text: &str, comment: Comment) -> bool {
    let text = text
        .trim_start_matches(BOM)
        .trim_end()
        .replace("\r\n", "\n");
    let body = text.rsplit_once('\n').map_or("", |(body, _)| body);
    stamped(body, comment) == text
}

/// Plans a file that is all morsel's: it gets `text` if it is `wanted`, and else goes.
pub fn plan_file(file: &mut FileEdit, text: &str, comment: Comment, wanted: bool, force: bool) {
    let old = file.after.clone().unwrap_or_default();
    let is_ours = is_untouched(&old, comment) || old.lines().eq(text.lines());
    if file.after.is_some() && !is_ours && !force {
        file.kept = Some(EDITED);
    } else {
        let new = (stamped(text, comment) + "\n").replace('\n', line_end(&old));
        file.after = wanted.then_some(new);
    }
}

/// git and editors change line ends and the space around a text, and that is no edit.
fn hash(text: &str) -> String {
    let digest = Sha1::digest(text.trim());
    String::from_iter(digest[..6].iter().map(|byte| format!("{byte:02x}")))
}
