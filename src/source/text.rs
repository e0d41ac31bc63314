//! A text file of any size and encoding, and the lines that a read takes from it.

use std::borrow::Cow;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{Read, Seek, SeekFrom};
use std::ops::RangeInclusive;
use std::sync::{LazyLock, OnceLock};

use bstr::{ByteSlice, ByteVec};
use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::cursor::Cursor;
use super::encoding::{Charset, Decoding};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::base::wording::count;

/// A larger text is not held twice, even for a moment.
const COPIED_BYTES: usize = 1 << 20;

/// Lines of a text, counted from 1.
pub(crate) type Span = RangeInclusive<usize>;

/// A text's length and hash. The hash has a secret key, so no file can be made to pass for another.
pub(super) type Digest = (usize, u64);

pub(super) fn digest(text: &str) -> Digest {
    static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    (text.len(), HASHER.hash_one(text))
}

pub(crate) struct FileText {
    charset: Charset,
    store: Store,
    /// Whether its lines end in CR alone, as on the classic Mac OS. The text then has LF in their place.
    has_cr_line_ends: bool,
}

enum Store {
    Memory(String, OnceLock<Digest>),
    /// Only the first `size` bytes count, so that a log that is being written has an end.
    Disk {
        file: File,
        size: u64,
    },
}

/// Some spans of a text, as far as a limit on bytes lets them go.
pub(crate) struct Window {
    /// The spans, one after another.
    pub text: String,
    /// Where each span that was reached begins.
    pub starts: Vec<SpanStart>,
    /// Whether the limit ended it. Its last line may then be incomplete.
    pub overflowed: bool,
    pub total_lines: usize,
}

pub(crate) struct SpanStart {
    pub line: usize,
    /// In the window's `text`.
    pub offset: usize,
}

impl FileText {
    pub(super) fn in_memory(bytes: Vec<u8>, decoding: Decoding) -> Self {
        let charset = decoding.charset(&bytes);
        // Decoding checks far faster than `from_utf8` does, but copies.
        let mut text = if charset.is_plain() && bytes.len() > COPIED_BYTES {
            bytes.into_string_lossy()
        } else {
            charset.decode(&bytes).into_owned()
        };
        let has_cr_line_ends = !text.contains('\n') && text.trim_end().contains('\r');
        if has_cr_line_ends {
            text = text.replace('\r', "\n");
        }
        Self {
            charset,
            has_cr_line_ends,
            store: Store::Memory(text, OnceLock::new()),
        }
    }

    /// A file that is too large to hold. Its encoding is judged from `head`.
    pub(super) fn on_disk(file: File, size: u64, head: &[u8], decoding: Decoding) -> Self {
        let whole_characters = head
            .iter()
            .rposition(|byte| *byte <= b' ')
            .map_or(head, |last| &head[..=last]);
        Self {
            charset: decoding.charset(whole_characters),
            has_cr_line_ends: false,
            store: Store::Disk { file, size },
        }
    }

    /// The encoding's name, unless it is plain UTF-8.
    pub fn encoding(&self) -> Option<&'static str> {
        self.charset.name()
    }

    /// Whether the encoding is only a guess, which the caller may want to override.
    pub fn encoding_is_guess(&self) -> bool {
        self.charset.is_guess
    }

    /// All of it, unless it is too large to hold.
    pub fn as_str(&self) -> Option<&str> {
        match &self.store {
            Store::Memory(text, _) => Some(text),
            Store::Disk { .. } => None,
        }
    }

    /// A part of the text, with the line ends that the file has.
    pub fn with_own_line_ends<'a>(&self, part: &'a str) -> Cow<'a, str> {
        if self.has_cr_line_ends {
            return part.replace('\n', "\r").into();
        }
        part.into()
    }

    /// Says so if CR alone ends its lines, since git then numbers them otherwise.
    pub fn line_end_note(&self) -> Option<&'static str> {
        if self.has_cr_line_ends {
            return Some("Its lines end in CR alone, so to git it is one line.");
        }
        let text = self.as_str()?.trim_end();
        let note =
            "It has CR alone inside its one line. Convert those to LF for ranges and an outline.";
        (!text.contains('\n') && text.contains('\r')).then_some(note)
    }

    /// All of it and its digest, unless it is too large to hold.
    pub(super) fn whole(&self) -> Option<(&str, Digest)> {
        match &self.store {
            Store::Memory(text, known) => Some((text, *known.get_or_init(|| digest(text)))),
            Store::Disk { .. } => None,
        }
    }

    /// A cursor at its start. UTF-8 on disk is not checked on the way, so take lines from it lossily.
    pub(super) fn cursor<'a>(&'a self, control: &'a Control) -> Result<Cursor<'a>> {
        let (mut file, size) = match &self.store {
            Store::Memory(text, _) => return Ok(Cursor::over(text.as_bytes(), control)),
            Store::Disk { file, size } => (file, *size),
        };
        let start = self.charset.bom_len as u64;
        file.seek(SeekFrom::Start(start))
            .map_err(|cause| Error::io("read the file", &cause))?;
        let bytes = file.take(size - start);
        if self.charset.encoding == UTF_8 {
            return Ok(Cursor::reading(bytes, control));
        }
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(Some(self.charset.encoding))
            .build(bytes);
        Ok(Cursor::reading(decoded, control))
    }

    /// All of it in UTF-8, for a parser that streams.
    pub fn reader<'a>(&'a self, control: &'a Control) -> Result<impl std::io::BufRead + 'a> {
        Ok(std::io::BufReader::with_capacity(
            64 << 10,
            self.cursor(control)?,
        ))
    }

    /// Its size, in bytes of UTF-8 or on disk.
    pub fn size(&self) -> usize {
        match &self.store {
            Store::Memory(text, _) => text.len(),
            Store::Disk { size, .. } => *size as usize,
        }
    }

    /// The lines of `spans`, which are in order and apart, from `column` of the first. Stops soon after `max_bytes`.
    pub fn window(
        &self,
        spans: &[Span],
        column: usize,
        max_bytes: usize,
        control: &Control,
    ) -> Result<Window> {
        let mut cursor = self.cursor(control)?;
        let mut bytes = Vec::new();
        let mut starts = Vec::new();
        let mut overflowed = false;
        let mut to_skip = column - 1;
        'spans: for span in spans {
            cursor.skip_to(*span.start())?;
            starts.push(SpanStart {
                line: *span.start(),
                offset: bytes.len(),
            });
            while cursor.line() <= *span.end() {
                let found = cursor.read_line(|piece| {
                    let piece = skip_characters(piece, &mut to_skip);
                    let left = max_bytes.saturating_sub(bytes.len());
                    overflowed |= piece.len() > left;
                    bytes.extend_from_slice(&piece[..character_start(piece, left)]);
                })?;
                if found && bytes.is_empty() && column > 1 {
                    return Err(past_line_end(column, *span.start(), column - 1 - to_skip));
                }
                if overflowed || !found {
                    break 'spans;
                }
            }
        }
        Ok(Window {
            text: bytes.into_string_lossy(),
            starts,
            overflowed,
            total_lines: cursor.total_lines()?,
        })
    }
}

/// Takes up to `left` characters off the front, and counts them off.
fn skip_characters<'a>(bytes: &'a [u8], left: &mut usize) -> &'a [u8] {
    if *left == 0 {
        return bytes;
    }
    let all = count_characters(bytes);
    let start = if all <= *left {
        None
    } else {
        bytes.char_indices().nth(*left)
    };
    *left = left.saturating_sub(all);
    start.map_or(&[], |(start, ..)| &bytes[start..])
}

pub(super) fn count_characters(bytes: &[u8]) -> usize {
    bytes.to_str_lossy().chars().count()
}

/// The first place from `at` on that is not inside a character.
pub(super) fn character_start(bytes: &[u8], at: usize) -> usize {
    let rest = bytes.get(at..).unwrap_or_default();
    let inside = if at == 0 {
        0
    } else {
        rest.iter()
            .take(3)
            .take_while(|byte| (0x80..0xc0).contains(*byte))
            .count()
    };
    bytes.len().min(at.saturating_add(inside))
}

fn past_line_end(column: usize, line: usize, length: usize) -> Error {
    let message = message!(
        "`start_column` {} is past the end of line {}, after {}.",
        column,
        line,
        count(length, "character")
    );
    Error::invalid(
        message,
        message!("Leave out `start_column` to read the line from its start."),
    )
}
