//! Tells text from binary and finds its encoding.

use std::borrow::Cow;

use bstr::ByteSlice;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use infer::MatcherType;

use super::declaration::declared_label;
use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::base::path::RelPath;
use crate::base::wording::clip;

/// How much of a file decides whether it is text. Git looks at as much.
pub(super) const HEAD_BYTES: usize = 8000;

/// The statistical guess is slow, and settles long before this.
const GUESS_BYTES: usize = 64 << 10;

/// What a file that is not text is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Binary {
    /// With its article, as in "a PNG image".
    pub name: &'static str,
    /// Set for the images that a model can be shown.
    pub mime_type: Option<&'static str>,
    /// Whether its first bytes name its format. If not, it may be text in an encoding that only the caller knows.
    pub has_signature: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Charset {
    pub encoding: &'static Encoding,
    pub bom_len: usize,
    /// UTF-8 but for some bytes, each of which reads as U+FFFD.
    damaged: bool,
    /// Whether only statistics speak for it.
    pub is_guess: bool,
}

/// What is known about a file's encoding before its bytes are seen.
#[derive(Clone, Copy)]
pub(super) struct Decoding<'a> {
    pub path: &'a RelPath,
    /// The caller's choice, which overrules whatever the bytes suggest.
    pub requested: Option<&'static Encoding>,
}

impl Decoding<'_> {
    pub fn charset(self, bytes: &[u8]) -> Charset {
        match self.requested {
            Some(encoding) => Charset::named(encoding, bytes),
            None => Charset::of_file(self.path.folder_and_name().1, bytes),
        }
    }

    /// What the file that begins with `head` is, unless it is text. A requested encoding makes text of any file whose
    /// format has no signature.
    pub fn binary(self, head: &[u8]) -> Option<Binary> {
        binary(head).filter(|kind| kind.has_signature || self.requested.is_none())
    }
}

/// The text in a file's bytes: UTF-8 with no BOM, and line endings as they are. `None` for a binary file.
pub(crate) fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    binary(bytes)
        .is_none()
        .then(|| Charset::of(bytes).decode(bytes))
}

/// What the file that begins with `head` is, unless it is text.
fn binary(head: &[u8]) -> Option<Binary> {
    let head = &head[..head.len().min(HEAD_BYTES)];
    let looks_binary = memchr::memchr(0, head).is_some() || count_noise(head) > 8 + head.len() / 20;
    let (name, has_signature) = match head {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => ("text in UTF-32", true),
        // These formats may begin with no NUL.
        [0x89, b'P', b'N', b'G', ..] | [0xff, 0xd8, 0xff, ..] => return by_signature(head),
        [b'%', b'P', b'D', b'F', ..] if !head.is_utf8() => return by_signature(head),
        _ if !looks_binary || utf16(head).is_some() => return None,
        _ if head.contains(&0) => ("a binary file (it holds a NUL)", false),
        _ => ("a binary file (it is full of control codes)", false),
    };
    by_signature(head).or(Some(Binary {
        name,
        mime_type: None,
        has_signature,
    }))
}

fn by_signature(head: &[u8]) -> Option<Binary> {
    let format = infer::get(head)?;
    let name = match (format.extension(), format.matcher_type()) {
        ("png", _) => "a PNG image",
        ("jpg", _) => "a JPEG image",
        ("gif", _) => "a GIF image",
        ("webp", _) => "a WebP image",
        ("pdf", _) => "a PDF document",
        ("zip", _) => "a ZIP archive",
        ("gz", _) => "a gzip archive",
        ("wasm", _) => "a WebAssembly module",
        ("sqlite", _) => "an SQLite database",
        ("exe" | "elf" | "mach" | "class", _) => "a compiled program",
        (_, MatcherType::Image) => "an image",
        (_, MatcherType::Audio) => "an audio file",
        (_, MatcherType::Video) => "a video",
        (_, MatcherType::Font) => "a font",
        (_, MatcherType::Doc | MatcherType::Book) => "a document",
        _ => return None,
    };
    let can_be_shown = matches!(format.extension(), "png" | "jpg" | "gif" | "webp");
    Some(Binary {
        name,
        mime_type: can_be_shown.then(|| format.mime_type()),
        has_signature: true,
    })
}

/// The control codes that text does not use. Summed in bytes and without branches, the loop is vectorised.
fn count_noise(bytes: &[u8]) -> usize {
    let is_noise =
        |byte: &u8| (1..=6).contains(byte) | (14..=26).contains(byte) | (28..=29).contains(byte);
    bytes
        .chunks(128)
        .map(|chunk| {
            usize::from(
                chunk
                    .iter()
                    .map(|byte| u8::from(is_noise(byte)))
                    .sum::<u8>(),
            )
        })
        .sum()
}

/// UTF-16 by its BOM, or else by units that are mostly ASCII characters and never control codes.
fn utf16(head: &[u8]) -> Option<&'static Encoding> {
    if let Some((encoding, _)) = Encoding::for_bom(head) {
        return (encoding != UTF_8).then_some(encoding);
    }
    let units = head[..head.len().min(HEAD_BYTES)].as_chunks::<2>().0;
    let reads_as = |unit: fn([u8; 2]) -> u16| {
        let values = || units.iter().map(|pair| unit(*pair));
        !values().any(|unit| matches!(unit, 0..=8 | 14..=26))
            && values().filter(|unit| *unit < 0x7f).count() * 2 > units.len().max(4)
    };
    reads_as(u16::from_le_bytes)
        .then_some(UTF_16LE)
        .or_else(|| reads_as(u16::from_be_bytes).then_some(UTF_16BE))
}

impl Charset {
    /// The encoding of a text, or of its first whole lines, where the file's name is not known.
    pub fn of(bytes: &[u8]) -> Self {
        Self::of_file(b"", bytes)
    }

    /// The same for the file called `name`, which only tells which declarations its language has.
    pub(super) fn of_file(name: &[u8], bytes: &[u8]) -> Self {
        if let Some((marked, _)) = Encoding::for_bom(bytes) {
            return Self::named(marked, bytes);
        }
        let has_nul = memchr::memchr(0, &bytes[..bytes.len().min(HEAD_BYTES)]).is_some();
        if has_nul && let Some(encoding) = utf16(bytes) {
            return Self::named(encoding, bytes);
        }
        if Encoding::utf8_valid_up_to(bytes) == bytes.len() {
            // Given no bytes, `named` does not check them all a second time.
            return Self::named(UTF_8, b"");
        }
        if is_mostly_utf8(bytes) {
            return Self::named(UTF_8, bytes);
        }
        match declared(name, bytes) {
            Some(encoding) => Self::named(encoding, bytes),
            None => Self {
                is_guess: true,
                ..Self::named(guessed(bytes), bytes)
            },
        }
    }

    /// The text is taken to be in `encoding`. Only the byte order of UTF-16 is still up to its BOM.
    pub(super) fn named(encoding: &'static Encoding, bytes: &[u8]) -> Self {
        let is_utf16 = |encoding| encoding == UTF_16LE || encoding == UTF_16BE;
        let (encoding, bom_len) = Encoding::for_bom(bytes)
            .filter(|(marked, _)| *marked == encoding || (is_utf16(*marked) && is_utf16(encoding)))
            .unwrap_or((encoding, 0));
        let damaged = encoding == UTF_8 && Encoding::utf8_valid_up_to(bytes) < bytes.len();
        Self {
            encoding,
            bom_len,
            damaged,
            is_guess: false,
        }
    }

    pub fn decode(self, bytes: &[u8]) -> Cow<'_, str> {
        self.encoding
            .decode_without_bom_handling(&bytes[self.bom_len..])
            .0
    }

    /// One line of the text. Alone, it would be too short to tell its encoding.
    pub fn decode_line(self, line: &[u8]) -> Cow<'_, str> {
        self.encoding.decode_without_bom_handling(line).0
    }

    /// Whether the bytes are the text as they stand.
    pub fn is_plain(self) -> bool {
        self.name().is_none()
    }

    /// The name for a reply; none for plain UTF-8.
    pub fn name(self) -> Option<&'static str> {
        match self {
            _ if self.encoding != UTF_8 => Some(self.encoding.name()),
            Self { damaged: true, .. } => Some("UTF-8 with invalid bytes"),
            Self { bom_len: 1.., .. } => Some("UTF-8 with BOM"),
            _ => None,
        }
    }
}

/// A legacy code page forms valid UTF-8 by chance only, and far less often than it breaks it.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let mut valid = 0;
    let mut invalid = 0;
    for chunk in bytes.utf8_chunks() {
        valid += chunk.valid().bytes().filter(|byte| *byte >= 0xc0).count();
        invalid += usize::from(!chunk.invalid().is_empty());
    }
    valid >= invalid
}

/// The encoding that the file declares, if its bytes bear that out.
fn declared(name: &[u8], bytes: &[u8]) -> Option<&'static Encoding> {
    let encoding = by_label(&declared_label(name, bytes)?)?;
    let holds = || {
        encoding
            .decode_without_bom_handling_and_without_replacement(bytes)
            .is_some()
    };
    (encoding.is_ascii_compatible() && holds()).then_some(encoding)
}

/// The encoding that a caller names.
pub(super) fn requested(label: &str) -> Result<&'static Encoding> {
    by_label(label.to_ascii_lowercase().as_bytes()).ok_or_else(|| {
        Error::invalid(
            message!("`encoding` {} is not known.", format!("{:?}", clip(label, 40))),
            "Give a name such as utf-8, utf-16le, windows-1250, koi8-r, shift_jis, euc-jp, gbk or big5.",
        )
    })
}

/// Takes the web's names, and Python's.
fn by_label(label: &[u8]) -> Option<&'static Encoding> {
    let label: &[u8] = match label {
        b"utf-8-sig" => b"utf-8",
        b"cp932" => b"shift_jis",
        b"cp936" => b"gbk",
        b"cp949" => b"euc-kr",
        b"cp950" => b"big5",
        _ => label,
    };
    [label, &label.replace("-", ""), &label.replace("_", "-")]
        .into_iter()
        .find_map(Encoding::for_label_no_replacement)
}

/// The detector's answer, from the lines that are not ASCII.
fn guessed(bytes: &[u8]) -> &'static Encoding {
    let mut sample = Vec::new();
    for line in bytes
        .lines_with_terminator()
        .filter(|line| !line.is_ascii())
    {
        let from = Encoding::ascii_valid_up_to(line).saturating_sub(16);
        sample.extend_from_slice(&line[from..line.len().min(from + GUESS_BYTES - sample.len())]);
        if sample.len() == GUESS_BYTES {
            break;
        }
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample, sample.len() < GUESS_BYTES);
    detector.guess(None, Utf8Detection::Deny)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_control_codes_make_a_file_binary_and_a_few_do_not() {
        let with_codes = |count: usize| [vec![b'a'; 1000 - count], vec![1; count]].concat();
        assert!(binary(&with_codes(58)).is_none());
        assert!(binary(&with_codes(59)).is_some() && binary(&with_codes(1000)).is_some());
        assert!(binary(&b"\x1b[0m\t\x0c\r\n".repeat(100)).is_none());
    }
}
