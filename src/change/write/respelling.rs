//! Renames that change only the case of a name, on a file system that ignores case.
//!
//! An operation that takes `Readme` to `README` removes the one and makes the other. Until it is applied, the old file
//! is also found under the new name, where it would seem to be in the way.

use std::collections::HashMap;

use super::operation::Operation;
use super::step::FileSwap;
use crate::base::error::Result;
use crate::source::{RawFile, Root, folded};

/// Reads the files of an operation's steps, and sees each under one name only.
pub(crate) struct FilesOfSteps<'a> {
    root: &'a Root,
    /// The files that the operation removes, by their folded names, if it makes a file of such a name too.
    respelled: HashMap<Vec<u8>, RawFile>,
}

impl<'a> FilesOfSteps<'a> {
    pub fn new(root: &'a Root, operation: &Operation) -> Self {
        let mut removed = HashMap::new();
        for step in operation.all::<FileSwap>() {
            if let (Some(file), None) = (&step.before, &step.after) {
                removed.insert(folded(step.path.as_bytes()), file);
            }
        }
        let mut respelled = HashMap::new();
        for step in operation.all::<FileSwap>() {
            if step.before.is_none()
                && let Some((name, file)) = removed.remove_entry(&folded(step.path.as_bytes()))
                && root.ignores_case()
            {
                respelled.insert(name, file.clone());
            }
        }
        Self { root, respelled }
    }

    /// What is at the step's path now, unless that is a file which another step removes first.
    pub fn read(&self, step: &FileSwap) -> Result<Option<RawFile>> {
        let found = self.root.raw(&step.path)?;
        let going = self.respelled.get(&folded(step.path.as_bytes()));
        if step.before.is_none() && going == found.as_ref() {
            return Ok(None);
        }
        Ok(found)
    }
}
