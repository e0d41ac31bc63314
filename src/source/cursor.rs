//! Moves through a text of any size in bounded memory, counting its lines.

use std::borrow::Cow;
use std::io::{self, Read};

use memchr::{memchr, memchr_iter, memrchr};

use crate::base::control::Control;
use crate::base::error::{Error, Result};

/// Small enough to stay in the processor's cache between being read and being searched.
const BLOCK_BYTES: usize = 256 << 10;

pub(super) struct Cursor<'a> {
    /// What is not in the buffer yet.
    source: Option<Box<dyn Read + 'a>>,
    buffer: Cow<'a, [u8]>,
    /// The block is `at..end` of the buffer; `end..filled` begins the one after it.
    at: usize,
    end: usize,
    filled: usize,
    line: usize,
    /// Whether it is past the first byte of that line.
    in_line: bool,
    control: &'a Control,
}

impl<'a> Cursor<'a> {
    pub fn over(bytes: &'a [u8], control: &'a Control) -> Self {
        Self {
            source: None,
            buffer: bytes.into(),
            at: 0,
            end: bytes.len(),
            filled: bytes.len(),
            line: 1,
            in_line: false,
            control,
        }
    }

    pub fn reading(source: impl Read + 'a, control: &'a Control) -> Self {
        Self {
            source: Some(Box::new(source)),
            buffer: vec![0; BLOCK_BYTES].into(),
            ..Self::over(&[], control)
        }
    }

    /// The number of the line that the cursor is in.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The bytes ahead, or none at the end. They are whole lines, or else whole characters of one very long line.
    pub fn block(&mut self) -> Result<&[u8]> {
        if self.at == self.end && self.source.is_some() {
            self.control.check()?;
            self.refill()
                .map_err(|cause| Error::io("read the file", &cause))?;
        }
        Ok(&self.buffer[self.at..self.end])
    }

    fn refill(&mut self) -> io::Result<()> {
        let buffer = self.buffer.to_mut();
        buffer.copy_within(self.end..self.filled, 0);
        self.filled -= self.end;
        while self.filled < buffer.len()
            && let Some(source) = &mut self.source
        {
            match source.read(&mut buffer[self.filled..]) {
                Ok(0) => self.source = None,
                Ok(count) => self.filled += count,
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Err(cause) => return Err(cause),
            }
        }
        self.at = 0;
        self.end = match memrchr(b'\n', &buffer[..self.filled]) {
            _ if self.source.is_none() => self.filled,
            Some(newline) => newline + 1,
            // A character that begins in the last three bytes may be incomplete, so it waits for the next block.
            None => (self.filled - 3..self.filled)
                .rfind(|at| buffer[*at] >= 0xc0)
                .unwrap_or(self.filled),
        };
        Ok(())
    }

    /// Moves past `count` bytes of the block, of which `newlines` end a line.
    pub fn advance(&mut self, count: usize, newlines: usize) {
        if count > 0 {
            self.at += count;
            self.line += newlines;
            self.in_line = self.buffer[self.at - 1] != b'\n';
        }
    }

    /// Moves on to the start of `line`, or to the end of the text.
    pub fn skip_to(&mut self, line: usize) -> Result<()> {
        while self.line < line {
            let wanted = line - self.line;
            let block = self.block()?;
            if block.is_empty() {
                break;
            }
            // Counting is much quicker than visiting each newline, but a short step should not count far past its end.
            let part = &block[..block.len().min(wanted.saturating_mul(64)).min(BLOCK_BYTES)];
            match count_newlines(part) {
                found if found < wanted => {
                    let count = part.len();
                    self.advance(count, found);
                }
                _ => {
                    let count = memchr_iter(b'\n', part)
                        .nth(wanted - 1)
                        .map_or(part.len(), |newline| newline + 1);
                    self.advance(count, wanted);
                }
            }
        }
        Ok(())
    }

    /// Hands over the rest of the line with its newline, in pieces of whole characters. False at the end of the text.
    pub fn read_line(&mut self, mut take: impl FnMut(&[u8])) -> Result<bool> {
        let mut found = false;
        loop {
            let block = self.block()?;
            if block.is_empty() {
                return Ok(found);
            }
            let newline = memchr(b'\n', block);
            let count = newline.map_or(block.len(), |newline| newline + 1);
            take(&block[..count]);
            self.advance(count, usize::from(newline.is_some()));
            if newline.is_some() {
                return Ok(true);
            }
            found = true;
        }
    }

    /// The number of lines in the whole text.
    pub fn total_lines(mut self) -> Result<usize> {
        self.skip_to(usize::MAX)?;
        Ok(self.line - 1 + usize::from(self.in_line))
    }
}

pub(super) fn count_newlines(bytes: &[u8]) -> usize {
    memchr_iter(b'\n', bytes).count()
}

impl Read for Cursor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.block().map_err(io::Error::other)?.read(buffer)?;
        self.advance(count, count_newlines(&buffer[..count]));
        Ok(count)
    }
}
