//! Tells text from binary and finds its encoding, from the bytes alone.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::RangeInclusive;

use bstr::ByteSlice;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{
    EUC_JP, Encoding, GBK, ISO_8859_2, ISO_8859_4, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE,
    WINDOWS_1250, WINDOWS_1252, WINDOWS_1254, WINDOWS_1257, WINDOWS_1258,
};

/// How much of a file decides whether it is text. Git looks at as much.
pub(super) const HEAD_BYTES: usize = 8000;

/// The statistical guess is slow, and settles long before this.
const GUESS_BYTES: usize = 64 << 10;

const KANA: RangeInclusive<char> = '\u{3041}'..='\u{30ff}';
const HALF_WIDTH_KANA: RangeInclusive<char> = '\u{ff61}'..='\u{ff9f}';

/// What a file that is not text is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Binary {
    /// With its article, as in "a PNG image".
    pub name: &'static str,
    /// Set for the images that a model can be shown.
    pub mime_type: Option<&'static str>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Charset {
    pub encoding: &'static Encoding,
    pub bom_len: usize,
    /// UTF-8 but for some bytes, each of which reads as U+FFFD.
    damaged: bool,
}

/// The text in a file's bytes: UTF-8 with no BOM, and line endings as they are. `None` for a binary file.
pub(crate) fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    binary(bytes)
        .is_none()
        .then(|| Charset::of(bytes).decode(bytes))
}

/// What the file that begins with `head` is, unless it is text.
pub(super) fn binary(head: &[u8]) -> Option<Binary> {
    let head = &head[..head.len().min(HEAD_BYTES)];
    let image = |name, mime_type| {
        Some(Binary {
            name,
            mime_type: Some(mime_type),
        })
    };
    let other = |name| {
        Some(Binary {
            name,
            mime_type: None,
        })
    };
    let looks_binary = memchr::memchr(0, head).is_some() || count_noise(head) > 8 + head.len() / 20;
    match head {
        [0x89, b'P', b'N', b'G', b'\r', b'\n', ..] => image("a PNG image", "image/png"),
        [0xff, 0xd8, 0xff, ..] => image("a JPEG image", "image/jpeg"),
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => other("text in UTF-32"),
        _ if head.starts_with(b"%PDF-") && (looks_binary || !head.is_utf8()) => {
            other("a PDF document")
        }
        _ if !looks_binary || utf16(head).is_some() => None,
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => image("a GIF image", "image/gif"),
        [
            b'R',
            b'I',
            b'F',
            b'F',
            _,
            _,
            _,
            _,
            b'W',
            b'E',
            b'B',
            b'P',
            ..,
        ] => image("a WebP image", "image/webp"),
        [b'P', b'K', 3 | 5, 4 | 6, ..] => other("a ZIP archive"),
        [0x1f, 0x8b, ..] => other("a gzip archive"),
        [0x7f, b'E', b'L', b'F', ..] | [b'M', b'Z', ..] | [0xcf, 0xfa, 0xed, 0xfe, ..] => {
            other("a compiled program")
        }
        [0, b'a', b's', b'm', ..] => other("a WebAssembly module"),
        _ if head.starts_with(b"SQLite format 3") => other("an SQLite database"),
        _ if head.contains(&0) => other("a binary file (it holds a NUL)"),
        _ => other("a binary file (it is full of control codes)"),
    }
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
    /// The encoding of a text, or of its first whole lines.
    pub fn of(bytes: &[u8]) -> Self {
        let (marked, bom_len) = Encoding::for_bom(bytes).unzip();
        let charset = |encoding, damaged| Self {
            encoding,
            bom_len: bom_len.unwrap_or(0),
            damaged,
        };
        if let Some(encoding) =
            memchr::memchr(0, &bytes[..bytes.len().min(HEAD_BYTES)]).and_then(|_| utf16(bytes))
        {
            return charset(encoding, false);
        }
        match marked {
            Some(encoding) if encoding != UTF_8 => charset(encoding, false),
            _ if Encoding::utf8_valid_up_to(bytes) == bytes.len() => charset(UTF_8, false),
            _ if marked.is_some() || is_mostly_utf8(bytes) => charset(UTF_8, true),
            _ => {
                let encoding = declared(bytes).unwrap_or_else(|| guessed(bytes));
                charset(encoding, encoding == UTF_8)
            }
        }
    }

    pub fn decode(self, bytes: &[u8]) -> Cow<'_, str> {
        self.encoding
            .decode_without_bom_handling(&bytes[self.bom_len..])
            .0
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
    let (mut valid, mut invalid) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        valid += chunk.valid().bytes().filter(|byte| *byte >= 0xc0).count();
        invalid += usize::from(!chunk.invalid().is_empty());
    }
    valid >= invalid
}

/// The encoding that the first lines name, as Python, Ruby, XML, HTML and CSS do, if the bytes bear it out.
fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = bytes[..bytes.len().min(512)].to_ascii_lowercase();
    let (_, after) = ["coding:", "coding=", "charset"]
        .iter()
        .find_map(|mark| head.split_once_str(mark))?;
    let mut words = after.split(|byte| !byte.is_ascii_alphanumeric() && !b"-_".contains(byte));
    let label = words.find(|word| !word.is_empty())?;
    let encoding =
        Encoding::for_label(label).or_else(|| Encoding::for_label(&label.replace("-", "")))?;
    let holds = || {
        encoding
            .decode_without_bom_handling_and_without_replacement(bytes)
            .is_some()
    };
    (encoding.is_ascii_compatible() && holds()).then_some(encoding)
}

/// The detector is made for pages of prose. A source file often has a word or two, and then the common encodings are
/// the better bet.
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
    detector.feed(&sample, false);
    let guess = detector.guess(None, Utf8Detection::Deny);

    let reads_without = |encoding: &'static Encoding, unwanted: RangeInclusive<char>| {
        let text = encoding.decode_without_bom_handling_and_without_replacement(&sample);
        text.is_some_and(|text| !text.contains(|character| unwanted.contains(&character)))
    };
    let beyond_ascii = || sample.iter().filter(|byte| !byte.is_ascii());
    let is_latin = [
        WINDOWS_1250,
        WINDOWS_1252,
        WINDOWS_1254,
        WINDOWS_1257,
        WINDOWS_1258,
        ISO_8859_2,
        ISO_8859_4,
    ]
    .contains(&guess);
    // Two or three characters of Shift-JIS in a row. The second byte of each may be ASCII.
    let leads = |byte: &u8| (0x81..0xa0).contains(byte);
    let has_word = sample
        .split(u8::is_ascii)
        .any(|run| run.len() >= 4 && leads(&run[0]))
        || sample
            .windows(5)
            .any(|bytes| bytes.iter().step_by(2).all(leads));
    match () {
        () if is_latin && has_word && reads_without(SHIFT_JIS, HALF_WIDTH_KANA) => SHIFT_JIS,
        () if is_latin && beyond_ascii().collect::<HashSet<_>>().len() <= 3 => WINDOWS_1252,
        // A lone byte is no word, and a two-byte encoding would swallow the letter after it.
        () if beyond_ascii().count() == 1 => WINDOWS_1252,
        () if guess == EUC_JP && reads_without(EUC_JP, KANA) => GBK,
        () => guess,
    }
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
