//! The two versions of a changed file, as the overview compares them.

use std::ops::Range;
use std::sync::Arc;

use crate::base::path::RelPath;
use crate::outline::{Language, Outline, Surroundings};
use crate::patch::Change;

/// Some lines of a file, as ascending runs of their numbers.
#[derive(Clone, Default)]
pub(super) struct LineRuns(Vec<Range<usize>>);

impl LineRuns {
    /// Adds a line after all the others.
    pub fn push(&mut self, number: usize) {
        match self.0.last_mut() {
            Some(run) if run.end == number => run.end += 1,
            _ => self.0.push(number..number + 1),
        }
    }

    pub fn contains(&self, number: usize) -> bool {
        let index = self.0.partition_point(|run| run.end <= number);
        self.0.get(index).is_some_and(|run| run.contains(&number))
    }

    pub fn run_count(&self) -> usize {
        self.0.len()
    }

    pub fn numbers(&self) -> impl Iterator<Item = usize> {
        self.0.iter().cloned().flatten()
    }
}

/// A text file before a change, or after it. Where the file does not exist, the text is empty.
pub(super) struct ComparedFile {
    pub path: RelPath,
    pub text: String,
    /// A version that the change does not touch may have none.
    pub outline: Option<Arc<Outline>>,
    /// Its removed or added lines that are not blank.
    pub touched: LineRuns,
}

pub(super) type FileVersions = Change<ComparedFile>;

impl ComparedFile {
    pub fn language(&self) -> Option<Language> {
        Language::detect(self.path.as_bytes(), self.text.as_bytes())
    }

    /// Parses the whole text, if its language is known.
    pub fn surroundings(&self) -> Option<Surroundings<'_>> {
        Some(Surroundings::new(self.language()?, &self.text))
    }
}
