//! Opens a file through the root, without ever waiting on a pipe or touching a device.

use std::fs::File;
use std::io::{self, Read};

use cap_std::fs::{FileType, OpenOptions};
use encoding_rs::Encoding;

use super::encoding::{Binary, Decoding, HEAD_BYTES};
use super::{FileText, Root};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::base::path::RelPath;
use crate::outline;
use crate::reply::Image;

const MAX_IMAGE_BYTES: u64 = 5 << 20;

/// How much of a file that is too large to hold decides its encoding.
const SAMPLE_BYTES: usize = 1 << 20;

/// What a regular file holds.
pub(crate) enum Content {
    Text(FileText),
    Binary {
        kind: Binary,
        size: u64,
        bytes: Box<dyn Read>,
    },
}

impl Content {
    /// A file this large is read from the disk each time, not held.
    pub const MAX_HELD_BYTES: u64 = outline::MAX_BYTES as u64;

    pub(super) fn of_bytes(bytes: Vec<u8>, decoding: Decoding) -> Self {
        match decoding.binary(&bytes) {
            Some(kind) => Self::Binary {
                kind,
                size: bytes.len() as u64,
                bytes: Box::new(io::Cursor::new(bytes)),
            },
            None => Self::Text(FileText::in_memory(bytes, decoding)),
        }
    }

    /// Reads no more than the head of a binary file. `file` stands at its start.
    pub(super) fn of_file(mut file: File, size: u64, decoding: Decoding) -> io::Result<Self> {
        let mut bytes = Vec::new();
        read_up_to(&mut file, &mut bytes, size.min(8 * HEAD_BYTES as u64))?;
        if let Some(kind) = decoding.binary(&bytes) {
            return Ok(Self::Binary {
                kind,
                size,
                bytes: Box::new(io::Cursor::new(bytes).chain(file)),
            });
        }
        if size > Self::MAX_HELD_BYTES {
            read_up_to(&mut file, &mut bytes, SAMPLE_BYTES as u64)?;
            return Ok(Self::Text(FileText::on_disk(file, size, &bytes, decoding)));
        }
        read_up_to(&mut file, &mut bytes, size)?;
        Ok(Self::Text(FileText::in_memory(bytes, decoding)))
    }

    /// The bytes of a small file that is UTF-8, and binary only for a NUL or some control codes.
    pub fn nearly_text(self) -> Option<Vec<u8>> {
        let Self::Binary {
            kind,
            size,
            mut bytes,
        } = self
        else {
            return None;
        };
        if kind.has_signature || size > SAMPLE_BYTES as u64 {
            return None;
        }
        let mut all = Vec::new();
        read_up_to(&mut bytes, &mut all, size).ok()?;
        str::from_utf8(&all).is_ok().then_some(all)
    }

    /// The text, or `unsupported`.
    pub fn text(self, path: &RelPath) -> Result<FileText> {
        match self {
            Self::Text(text) => Ok(text),
            Self::Binary { kind, size, .. } => {
                let hint = match kind.mime_type {
                    Some(_) => message!("To see it, give it alone as `path` of <read_file>."),
                    None => {
                        message!("Convert it to UTF-8 text with a program that knows the format.")
                    }
                };
                Err(ErrorKind::Unsupported
                    .error(format!("{path} is {} of {size} bytes.", kind.name), hint))
            }
        }
    }

    /// The file as an image, if it is one that a model can be shown.
    pub fn image(&mut self, path: &RelPath) -> Result<Option<Image>> {
        let Self::Binary {
            kind:
                Binary {
                    name,
                    mime_type: Some(mime_type),
                    ..
                },
            size,
            bytes,
        } = self
        else {
            return Ok(None);
        };
        if *size > MAX_IMAGE_BYTES {
            let message =
                format!("{path} is {name} of {size} bytes, past the limit of 5 MB for images.");
            return Err(ErrorKind::TooLarge.error(message, "Make a smaller copy, and read that."));
        }
        let mut image = Vec::new();
        read_up_to(bytes, &mut image, *size).map_err(|cause| unreadable(path, &cause))?;
        Ok(Some(Image {
            description: name,
            mime_type,
            bytes: image,
        }))
    }
}

/// Reads until `bytes` is `size` long or the source ends, in one call where it can.
fn read_up_to(source: &mut impl Read, bytes: &mut Vec<u8>, size: u64) -> io::Result<()> {
    let mut filled = bytes.len();
    bytes.resize(filled.max(size as usize), 0);
    while filled < bytes.len() {
        match source.read(&mut bytes[filled..]) {
            Ok(0) => bytes.truncate(filled),
            Ok(count) => filled += count,
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
            Err(cause) => return Err(cause),
        }
    }
    Ok(())
}

impl Root {
    /// The file or folder that a caller's path leads to, if both its name and its target may be shown.
    pub fn resolve_readable(&self, given: &str) -> Result<RelPath> {
        let target = self.resolve_target(given)?;
        self.check_allowed(&self.resolve(given)?)?;
        self.check_allowed(&target)?;
        Ok(target)
    }

    /// Whether `path` is a folder; `not_found` with near names if it is nothing.
    pub fn is_folder(&self, path: &RelPath) -> Result<bool> {
        Ok(self.file_type(path)?.is_dir())
    }

    /// What the regular file at `path` holds. The caller has checked the deny list.
    pub(super) fn content_in(
        &self,
        path: &RelPath,
        encoding: Option<&'static Encoding>,
    ) -> Result<Content> {
        check_regular(path, self.file_type(path)?)?;
        let (file, size) = self.open_regular(path)?;
        Content::of_file(
            file,
            size,
            Decoding {
                path,
                requested: encoding,
            },
        )
        .map_err(|cause| unreadable(path, &cause))
    }

    /// The same for a file that a walk has just seen to be regular.
    pub fn walked_content(&self, path: &RelPath) -> Result<Content> {
        let (file, size) = self.open_regular(path)?;
        Content::of_file(
            file,
            size,
            Decoding {
                path,
                requested: None,
            },
        )
        .map_err(|cause| unreadable(path, &cause))
    }

    /// The bytes of `path`, if it is a regular file, not a symlink, of at most `max_bytes`. The caller has checked
    /// the deny list.
    pub fn read_bytes(&self, path: &RelPath, max_bytes: usize) -> Option<Vec<u8>> {
        self.dir
            .symlink_metadata(path.to_os())
            .ok()
            .filter(|metadata| metadata.is_file())?;
        let (mut file, size) = self
            .open_regular(path)
            .ok()
            .filter(|(_, size)| *size <= max_bytes as u64)?;
        let mut bytes = Vec::new();
        read_up_to(&mut file, &mut bytes, size).ok().map(|()| bytes)
    }

    fn file_type(&self, path: &RelPath) -> Result<FileType> {
        let (dir, name) = self.locate(path);
        match dir.metadata(name) {
            Ok(metadata) => Ok(metadata.file_type()),
            Err(cause) if is_absence(&cause) => Err(self.not_found(path)),
            Err(cause) => Err(unreadable(path, &cause)),
        }
    }

    fn open_regular(&self, path: &RelPath) -> Result<(File, u64)> {
        let mut options = OpenOptions::new();
        // A pipe may have taken the file's place since it was looked at.
        #[cfg(unix)]
        cap_std::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK | libc::O_NOCTTY);
        let (dir, name) = self.locate(path);
        let file = dir
            .open_with(name, options.read(true))
            .map_err(|cause| unreadable(path, &cause))?;
        let metadata = file.metadata().map_err(|cause| unreadable(path, &cause))?;
        check_regular(path, metadata.file_type())?;
        Ok((file.into_std(), metadata.len()))
    }
}

fn is_absence(cause: &io::Error) -> bool {
    matches!(
        cause.kind(),
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory | io::ErrorKind::InvalidFilename
    )
}

fn check_regular(path: &RelPath, kind: FileType) -> Result<()> {
    if kind.is_dir() {
        return Err(is_folder_error(path));
    }
    if kind.is_file() {
        return Ok(());
    }
    let message = format!(
        "{path} is {} of 0 bytes, not a regular file.",
        special_name(kind)
    );
    Err(ErrorKind::Unsupported.error(message, "Name a regular file."))
}

#[cfg(unix)]
fn special_name(kind: FileType) -> &'static str {
    use cap_std::fs::FileTypeExt;
    if kind.is_fifo() {
        "a named pipe"
    } else if kind.is_socket() {
        "a socket"
    } else {
        "a device"
    }
}

#[cfg(not(unix))]
fn special_name(_: FileType) -> &'static str {
    "a device"
}

/// The error for a folder where a file is needed.
pub(crate) fn is_folder_error(path: &RelPath) -> Error {
    let hint = message!(
        "Use <list_files> for its files, or <list_code_definition_names> for their definitions."
    );
    ErrorKind::Unsupported.error(format!("{path} is a folder."), hint)
}

fn unreadable(path: &RelPath, cause: &io::Error) -> Error {
    Error::io(format_args!("read {path}"), cause)
}
