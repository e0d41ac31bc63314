//! Whether a write leaves a source file unable to parse.

use crate::base::path::RelPath;
use crate::outline::{Language, parses_cleanly};
use crate::source::decode;

/// A write parses no larger file. A syntax tree takes about 70 times the memory of its text.
pub(crate) const MAX_PARSED_BYTES: usize = 2 << 20;

/// Whether the grammar of the file at `path` rejects `text`, though it accepts each of the versions that the text was
/// made from. A grammar may lag its language, so a file that it never understood proves nothing.
pub(crate) fn stops_parsing(path: &RelPath, text: &[u8], made_from: &[&[u8]]) -> bool {
    parses(path, text) == Some(false)
        && made_from
            .iter()
            .all(|version| parses(path, version) == Some(true))
}

/// `None` where there is no grammar for the file, or it is too large or not text.
fn parses(path: &RelPath, bytes: &[u8]) -> Option<bool> {
    if bytes.len() > MAX_PARSED_BYTES {
        return None;
    }
    let text = decode(bytes)?;
    parses_cleanly(Language::detect(path.as_bytes(), text.as_bytes())?, &text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_text_made_from_sound_ones_stops_parsing() {
        let (sound, broken) = (&b"fn f() {}\n"[..], &b"fn f() {\n"[..]);
        let source = RelPath::new("a.rs");
        assert!(stops_parsing(&source, broken, &[sound, sound]));
        assert!(!stops_parsing(&source, broken, &[sound, broken]));
        assert!(!stops_parsing(&source, sound, &[sound]));
        assert!(!stops_parsing(&RelPath::new("a.txt"), broken, &[sound]));
    }
}
