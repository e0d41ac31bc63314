//! The journal on disk: a file for each operation, outside git's objects and refs. `docs/guarantees.md` has the format.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha1::{Digest, Sha1};

use super::operation::{
    BranchMove, FileSwap, MergeFile, Operation, OperationInfo, StageSwap, Switch,
};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::{RelPath, quote, unquote};
use crate::git::{Oid, Repo, Swap, TreeEntry};
use crate::source::{RawFile, RawKind};

const VERSION: u32 = 2;
const CHECKSUM_BYTES: usize = 20;
const MAX_OPERATIONS: usize = 500;
const MAX_BYTES: u64 = 2 << 30;

const DONE: &str = "op";
/// An operation has this ending from before its first change until after its last.
const PENDING: &str = "pending";

#[derive(Serialize, Deserialize)]
struct FirstLine {
    version: u32,
    #[serde(flatten)]
    heading: OperationInfo,
}

/// Paths are quoted, and relative to the top of the work tree.
#[derive(Serialize, Deserialize)]
struct SecondLine {
    index: Vec<JournalRow<TreeEntry>>,
    intents: Vec<String>,
    head: Option<Oid>,
    files: Vec<JournalRow<Kept>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    conflicts: Vec<StageSwap<String>>,
    branch: Option<BranchMove>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    others: Vec<BranchMove>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    switch: Option<Switch>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    sparse: Vec<String>,
    merge: Vec<MergeFile>,
    pack_length: usize,
}

#[derive(Serialize, Deserialize)]
struct JournalRow<T> {
    path: String,
    before: Option<T>,
    after: Option<T>,
}

/// A file whose bytes follow the second line.
#[derive(Serialize, Deserialize)]
struct Kept {
    kind: RawKind,
    length: usize,
}

pub(crate) struct Journal {
    repo: Repo,
    folder: PathBuf,
}

impl Journal {
    pub fn new(repo: &Repo) -> Self {
        Self {
            repo: repo.clone(),
            folder: repo.own_folder().join("journal"),
        }
    }

    /// The operations that were finished, the newest first.
    pub fn done(&self) -> Vec<u64> {
        self.numbers(DONE)
    }

    pub fn pending(&self) -> Option<u64> {
        self.numbers(PENDING).pop()
    }

    fn numbers(&self, ending: &str) -> Vec<u64> {
        let names = fs::read_dir(&self.folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.file_name());
        let mut numbers: Vec<u64> = names
            .filter_map(|name| {
                name.to_str()?
                    .strip_suffix(ending)?
                    .strip_suffix('.')?
                    .parse()
                    .ok()
            })
            .collect();
        numbers.sort_unstable_by(|a, b| b.cmp(a));
        numbers
    }

    pub fn next_number(&self) -> u64 {
        self.done().first().map_or(1, |last| last + 1)
    }

    pub fn done_path(&self, number: u64) -> PathBuf {
        self.path(number, DONE)
    }

    pub fn pending_path(&self, number: u64) -> PathBuf {
        self.path(number, PENDING)
    }

    fn path(&self, number: u64, ending: &str) -> PathBuf {
        self.folder.join(format!("{number}.{ending}"))
    }

    /// Writes an operation as pending, or writes it anew.
    pub fn begin(&self, number: u64, operation: &Operation) -> Result<()> {
        let name = |path: &RelPath| quote(&self.repo.git_path(path));
        let kept = |file: &Option<RawFile>| {
            file.as_ref().map(|file| Kept {
                kind: file.kind,
                length: file.bytes.len(),
            })
        };
        let index = operation.index.iter().map(|s| JournalRow {
            path: name(&s.path),
            before: s.before.clone(),
            after: s.after.clone(),
        });
        let files = operation.files.iter().map(|s| JournalRow {
            path: name(&s.path),
            before: kept(&s.before),
            after: kept(&s.after),
        });
        let second = SecondLine {
            index: index.collect(),
            intents: operation.intents.iter().map(name).collect(),
            head: operation.head.clone(),
            files: files.collect(),
            conflicts: operation
                .conflicts
                .iter()
                .map(|swap| swap.clone().at(name(&swap.path)))
                .collect(),
            branch: operation.branch.clone(),
            others: operation.others.clone(),
            switch: operation.switch.clone(),
            sparse: operation.sparse.iter().map(name).collect(),
            merge: operation.merge.clone(),
            pack_length: operation.pack.len(),
        };
        let write = || -> io::Result<()> {
            fs::create_dir_all(&self.folder)?;
            let mut file = tempfile::NamedTempFile::new_in(self.repo.own_folder().join("tmp"))?;
            let mut out = BufWriter::new(Summed::new(&mut file));
            serde_json::to_writer(
                &mut out,
                &FirstLine {
                    version: VERSION,
                    heading: operation.heading.clone(),
                },
            )?;
            out.write_all(b"\n")?;
            serde_json::to_writer(&mut out, &second)?;
            out.write_all(b"\n")?;
            for raw in operation
                .files
                .iter()
                .flat_map(|swap| swap.before.iter().chain(&swap.after))
            {
                out.write_all(&raw.bytes)?;
            }
            out.write_all(&operation.pack)?;
            let checksum = out
                .into_inner()
                .map_err(io::IntoInnerError::into_error)?
                .hasher
                .finalize();
            file.write_all(&checksum)?;
            // Work-tree bytes are about to have no other copy.
            if !operation.files.is_empty() {
                file.as_file().sync_all()?;
            }
            file.persist(self.path(number, PENDING))?;
            Ok(())
        };
        write().map_err(|cause| Error::io("write the undo journal", &cause))
    }

    /// Marks the operation as done, and drops the oldest beyond the limits. If that fails, the next write does it.
    pub fn finish(&self, number: u64) {
        _ = fs::rename(self.path(number, PENDING), self.path(number, DONE));
        let mut bytes = 0;
        for (newer, number) in self.done().into_iter().enumerate() {
            let path = self.path(number, DONE);
            bytes += fs::metadata(&path).map_or(0, |metadata| metadata.len());
            if newer >= MAX_OPERATIONS || (newer > 0 && bytes > MAX_BYTES) {
                _ = fs::remove_file(path);
            }
        }
    }

    /// Forgets a pending operation that changed nothing.
    pub fn abandon(&self, number: u64) {
        _ = fs::remove_file(self.path(number, PENDING));
    }

    pub fn heading(&self, number: u64) -> Result<OperationInfo> {
        self.open(number).map(|(first, _)| first.heading)
    }

    pub fn read(&self, number: u64) -> Result<Operation> {
        let (FirstLine { version, heading }, mut reader) = self.open(number)?;
        if version > 1 {
            self.verify(number)
                .map_err(|cause| self.damaged(number, &cause))?;
        }
        let second: SecondLine = line(&mut reader).map_err(|cause| self.damaged(number, &cause))?;
        let mut bytes = |length: usize| {
            let mut bytes = Vec::new();
            let read = reader.by_ref().take(length as u64).read_to_end(&mut bytes);
            let whole = read.and_then(|read| {
                if read == length {
                    Ok(bytes)
                } else {
                    Err(io::ErrorKind::UnexpectedEof.into())
                }
            });
            whole.map_err(|cause| self.damaged(number, &cause))
        };
        let mut raw = |kept: Option<Kept>| {
            kept.map(|Kept { kind, length }| bytes(length).map(|bytes| RawFile { kind, bytes }))
                .transpose()
        };
        let path = |name: &String| {
            unquote(name.as_bytes())
                .and_then(|(path, _)| self.repo.root_path(&path))
                .ok_or_else(|| {
                    let message =
                        format!("Operation {number} changes {name}, which is outside the root.");
                    ErrorKind::OutsideRoot
                        .error(message, "Run morsel from the top of the work tree.")
                })
        };
        let index = second.index.into_iter().map(|row| {
            Ok(Swap {
                path: path(&row.path)?,
                before: row.before,
                after: row.after,
            })
        });
        let files = second.files.into_iter().map(|row| {
            Ok(FileSwap {
                path: path(&row.path)?,
                before: raw(row.before)?,
                after: raw(row.after)?,
            })
        });
        let operation = Operation {
            heading,
            index: index.collect::<Result<_>>()?,
            intents: second.intents.iter().map(path).collect::<Result<_>>()?,
            head: second.head,
            files: files.collect::<Result<_>>()?,
            conflicts: second
                .conflicts
                .into_iter()
                .map(|swap| path(&swap.path).map(|path| swap.at(path)))
                .collect::<Result<_>>()?,
            branch: second.branch,
            others: second.others,
            switch: second.switch,
            sparse: second.sparse.iter().map(path).collect::<Result<_>>()?,
            merge: second.merge,
            pack: bytes(second.pack_length)?,
            reachable: HashSet::new(),
        };
        bytes(if version > 1 { CHECKSUM_BYTES } else { 0 })?;
        match reader.fill_buf() {
            Ok([]) => Ok(operation),
            _ => Err(self.damaged(number, &io::Error::other("it is longer than it says"))),
        }
    }

    fn verify(&self, number: u64) -> io::Result<()> {
        let mut file = self.file(number)?;
        let length = file.metadata()?.len().saturating_sub(CHECKSUM_BYTES as u64);
        let (mut summed, mut stored) = (Summed::new(io::sink()), [0; CHECKSUM_BYTES]);
        io::copy(&mut Read::by_ref(&mut file).take(length), &mut summed)?;
        file.read_exact(&mut stored)?;
        if summed.hasher.finalize()[..] != stored {
            return Err(io::Error::other("its checksum does not match"));
        }
        Ok(())
    }

    fn file(&self, number: u64) -> io::Result<File> {
        File::open(self.path(number, DONE)).or_else(|_| File::open(self.path(number, PENDING)))
    }

    fn open(&self, number: u64) -> Result<(FirstLine, BufReader<File>)> {
        let damaged = |cause| self.damaged(number, &cause);
        let mut reader = BufReader::new(self.file(number).map_err(damaged)?);
        let first: serde_json::Value = line(&mut reader).map_err(damaged)?;
        if first["version"]
            .as_u64()
            .is_some_and(|version| version > VERSION.into())
        {
            let message = format!("Operation {number} was journalled by a newer morsel.");
            return Err(ErrorKind::Unsupported.error(message, "Upgrade morsel."));
        }
        Ok((
            FirstLine::deserialize(first).map_err(|cause| damaged(cause.into()))?,
            reader,
        ))
    }

    fn damaged(&self, number: u64, cause: &io::Error) -> Error {
        let hint = format!(
            "To go on without it, remove its file from {}.",
            self.folder.display()
        );
        ErrorKind::Io.error(
            format!("Operation {number} cannot be read from the journal: {cause}."),
            hint,
        )
    }
}

fn line<T: DeserializeOwned>(reader: &mut impl BufRead) -> io::Result<T> {
    let mut line = Vec::new();
    reader.read_until(b'\n', &mut line)?;
    Ok(serde_json::from_slice(&line)?)
}

/// Hashes what is written through it.
struct Summed<W> {
    inner: W,
    hasher: Sha1,
}

impl<W> Summed<W> {
    fn new(inner: W) -> Self {
        Self {
            inner,
            hasher: Sha1::new(),
        }
    }
}

impl<W: Write> Write for Summed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.inner.write(bytes)?;
        self.hasher.update(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
