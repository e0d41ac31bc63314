//! The bytes of one journal entry: a line of JSON that describes the operation, a line with its steps, the bytes of
//! its files, a git pack, and a checksum. `docs/undo.md` documents it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha1::{Digest, Sha1};

use super::released::FieldsLine;
use super::stored::{StepsLine, StoredFile, StoredFileSwap, StoredStages, StoredStep, StoredSwap};
use crate::base::path::{RelPath, quote, unquote};
use crate::change::write::operation::{Operation, OperationInfo};
use crate::change::write::step::{
    EmptyFolderSwap, EntrySwap, FileSwap, OperationStep, StageSwap, StopFileSwap,
};
use crate::git::{Repo, Swap};
use crate::source::RawFile;

const VERSION: u64 = 3;
const FIRST_VERSION_WITH_CHECKSUM: u64 = 2;
const FIRST_VERSION_WITH_STEPS: u64 = 3;
const CHECKSUM_BYTES: usize = 20;

/// Why an entry cannot be used.
pub(super) enum UnreadableEntry {
    Damaged(io::Error),
    /// Its version is later than this program's.
    Newer,
    /// It changes this path, which is quoted and starts at the top of the work tree.
    OutsideRoot(String),
}

impl From<io::Error> for UnreadableEntry {
    fn from(cause: io::Error) -> Self {
        Self::Damaged(cause)
    }
}

#[derive(Serialize, Deserialize)]
struct InfoLine {
    version: u64,
    #[serde(flatten)]
    info: OperationInfo,
}

pub(super) fn write(file: &mut File, repo: &Repo, operation: &Operation) -> io::Result<()> {
    let info = InfoLine {
        version: VERSION,
        info: operation.info.clone(),
    };
    let steps = operation.steps.iter().map(|step| stored_form(repo, step));
    let clean_files = operation.clean_files.iter().map(|swap| StoredSwap {
        path: quote(&repo.git_path(&swap.path)),
        before: swap.before.clone(),
        after: swap.after.clone(),
    });
    let steps = StepsLine {
        steps: steps.collect(),
        clean_files: clean_files.collect(),
        staged_against: operation.staged_against.clone(),
        open_end: operation.open_end.clone(),
        unpushed: operation.unpushed.clone(),
        pack_length: operation.pack.len(),
    };
    let mut out = BufWriter::new(Summed::new(&mut *file));
    serde_json::to_writer(&mut out, &info)?;
    out.write_all(b"\n")?;
    serde_json::to_writer(&mut out, &steps)?;
    out.write_all(b"\n")?;
    for step in operation.all::<FileSwap>() {
        for raw in step.before.iter().chain(&step.after) {
            out.write_all(&raw.bytes)?;
        }
    }
    out.write_all(&operation.pack)?;
    let summed = out.into_inner().map_err(io::IntoInnerError::into_error)?;
    let checksum = summed.hasher.finalize();
    file.write_all(&checksum)?;
    // The work tree's bytes are about to have no other copy.
    if operation.has::<FileSwap>() {
        file.sync_all()?;
    }
    Ok(())
}

fn stored_form(repo: &Repo, step: &OperationStep) -> StoredStep {
    let name = |path: &RelPath| quote(&repo.git_path(path));
    let measured = |file: &RawFile| StoredFile {
        kind: file.kind,
        length: file.bytes.len(),
    };
    match step {
        OperationStep::Entry(step) => StoredStep::Entry {
            path: name(&step.swap.path),
            before: step.swap.before.clone(),
            after: step.swap.after.clone(),
            intent_to_add: step.is_intent_to_add,
            sparse: step.is_sparse,
        },
        OperationStep::Stages(step) => StoredStep::Stages(StoredStages {
            path: name(&step.path),
            before: step.before.clone(),
            after: step.after.clone(),
            during: step.during.clone(),
        }),
        OperationStep::File(step) => StoredStep::File(StoredFileSwap {
            path: name(&step.path),
            before: step.before.as_ref().map(measured),
            after: step.after.as_ref().map(measured),
        }),
        OperationStep::StopFile(step) => StoredStep::StopFile {
            name: step.name.clone(),
            before: step.before.as_deref().map(quote),
            after: step.after.as_deref().map(quote),
        },
        OperationStep::EmptyFolder(step) => StoredStep::EmptyFolder {
            path: name(&step.path),
            is_added: step.is_added,
        },
        OperationStep::Branch(step) => StoredStep::Branch(step.clone()),
        OperationStep::Head(step) => StoredStep::Head(step.clone()),
        OperationStep::Stash(step) => StoredStep::Stash(step.clone()),
        OperationStep::Upstream(step) => StoredStep::Upstream(step.clone()),
        OperationStep::Checkpoint(step) => StoredStep::Checkpoint(step.clone()),
    }
}

/// Reads the first line alone, and does not verify the checksum.
pub(super) fn read_info(file: File) -> Result<OperationInfo, UnreadableEntry> {
    Ok(read_info_line(&mut BufReader::new(file))?.info)
}

pub(super) fn read(file: File, repo: &Repo) -> Result<Operation, UnreadableEntry> {
    let mut reader = BufReader::new(file);
    let InfoLine { version, info } = read_info_line(&mut reader)?;
    let mut checksum_bytes = 0;
    if version >= FIRST_VERSION_WITH_CHECKSUM {
        verify(&mut reader)?;
        checksum_bytes = CHECKSUM_BYTES;
    }
    let line: StepsLine = if version >= FIRST_VERSION_WITH_STEPS {
        read_line(&mut reader)?
    } else {
        read_line::<FieldsLine>(&mut reader)?.into()
    };
    let mut operation = Operation {
        info,
        staged_against: line.staged_against,
        open_end: line.open_end,
        unpushed: line.unpushed,
        ..Operation::default()
    };
    for step in line.steps {
        operation.add(load(step, &mut reader, repo)?);
    }
    for StoredSwap {
        path,
        before,
        after,
    } in line.clean_files
    {
        let path = in_root(repo, path)?;
        operation.clean_files.push(Swap {
            path,
            before,
            after,
        });
    }
    operation.pack = read_bytes(&mut reader, line.pack_length)?;
    read_bytes(&mut reader, checksum_bytes)?;
    if !reader.fill_buf()?.is_empty() {
        return Err(io::Error::other("it is longer than it says").into());
    }
    Ok(operation)
}

fn read_info_line(reader: &mut impl BufRead) -> Result<InfoLine, UnreadableEntry> {
    // The version is looked at first, since a later one may have any other fields.
    let line: serde_json::Value = read_line(reader)?;
    if line["version"].as_u64() > Some(VERSION) {
        return Err(UnreadableEntry::Newer);
    }
    Ok(InfoLine::deserialize(line).map_err(io::Error::from)?)
}

/// Turns a stored step into the real one. `reader` is at the bytes of the step's files, if it has any.
fn load(
    step: StoredStep,
    reader: &mut impl Read,
    repo: &Repo,
) -> Result<OperationStep, UnreadableEntry> {
    let mut with_bytes = |file: StoredFile| -> io::Result<RawFile> {
        Ok(RawFile {
            kind: file.kind,
            bytes: read_bytes(reader, file.length)?,
        })
    };
    Ok(match step {
        StoredStep::Entry {
            path,
            before,
            after,
            intent_to_add,
            sparse,
        } => OperationStep::Entry(EntrySwap {
            swap: Swap {
                path: in_root(repo, path)?,
                before,
                after,
            },
            is_intent_to_add: intent_to_add,
            is_sparse: sparse,
        }),
        StoredStep::Stages(step) => OperationStep::Stages(StageSwap {
            path: in_root(repo, step.path)?,
            before: step.before,
            after: step.after,
            during: step.during,
        }),
        StoredStep::File(step) => OperationStep::File(FileSwap {
            path: in_root(repo, step.path)?,
            before: step.before.map(&mut with_bytes).transpose()?,
            after: step.after.map(&mut with_bytes).transpose()?,
        }),
        StoredStep::StopFile {
            name,
            before,
            after,
        } => OperationStep::StopFile(StopFileSwap {
            name,
            before: before.as_deref().map(unquoted).transpose()?,
            after: after.as_deref().map(unquoted).transpose()?,
        }),
        StoredStep::EmptyFolder { path, is_added } => OperationStep::EmptyFolder(EmptyFolderSwap {
            path: in_root(repo, path)?,
            is_added,
        }),
        StoredStep::Branch(step) => step.into(),
        StoredStep::Head(step) => step.into(),
        StoredStep::Stash(step) => step.into(),
        StoredStep::Upstream(step) => step.into(),
        StoredStep::Checkpoint(step) => step.into(),
    })
}

fn in_root(repo: &Repo, name: String) -> Result<RelPath, UnreadableEntry> {
    let path = repo.root_path(&unquoted(&name)?);
    path.ok_or(UnreadableEntry::OutsideRoot(name))
}

fn unquoted(text: &str) -> io::Result<Vec<u8>> {
    match unquote(text.as_bytes()) {
        Some((bytes, _)) => Ok(bytes),
        None => Err(io::Error::other("a name in it is not quoted")),
    }
}

fn read_line<T: DeserializeOwned>(reader: &mut impl BufRead) -> io::Result<T> {
    let mut line = Vec::new();
    reader.read_until(b'\n', &mut line)?;
    Ok(serde_json::from_slice(&line)?)
}

fn read_bytes(reader: &mut impl Read, length: usize) -> io::Result<Vec<u8>> {
    // A damaged entry may claim any length, so the buffer grows only with what is read.
    let mut bytes = Vec::new();
    if reader.take(length as u64).read_to_end(&mut bytes)? < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(bytes)
}

/// Compares the entry's last bytes with the checksum of all before them, and leaves `reader` where it was.
fn verify(reader: &mut BufReader<File>) -> io::Result<()> {
    let position = reader.stream_position()?;
    let length = reader.get_ref().metadata()?.len();
    reader.rewind()?;
    let mut summed = Summed::new(io::sink());
    let content_length = length.saturating_sub(CHECKSUM_BYTES as u64);
    io::copy(&mut reader.take(content_length), &mut summed)?;
    if summed.hasher.finalize()[..] != read_bytes(reader, CHECKSUM_BYTES)? {
        return Err(io::Error::other("its checksum does not match"));
    }
    reader.seek(io::SeekFrom::Start(position))?;
    Ok(())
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
