//! The two versions of a file, parsed for the heads of their definitions.

use crate::outline::{CallReader, Definition, FunctionHead, Outline};
use crate::patch::Change;
use crate::review::to_do::edited::{ByName, EditedFile};

/// Both versions of a file, with the definitions of the new one.
pub(super) struct ParsedVersions<'a> {
    pub readers: Change<Option<CallReader<'a>>>,
    pub file: &'a EditedFile,
    pub lines: &'a Change<Vec<&'a str>>,
    pub outline: &'a Outline,
    pub by_name: &'a Change<ByName<'a>>,
}

pub(super) fn head(reader: &Option<CallReader>, function: &Definition) -> Option<FunctionHead> {
    reader.as_ref()?.function(&function.name, function.line)
}
