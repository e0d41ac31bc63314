//! The names by which code can use a definition, besides its own.

use std::collections::BTreeSet;

use crate::outline::names::Spelling;

#[derive(Default)]
pub(super) struct OtherNames {
    /// What an import that could not be followed may be named, if it brings in the definition.
    pub imported_as: BTreeSet<String>,
    /// Pieces of the specifiers by which it is imported, if it is a default export.
    pub module_marks: BTreeSet<String>,
    /// What its language or a common library makes of its name, such as `getEmail` of a field `email`.
    pub spellings: BTreeSet<Spelling>,
}

impl OtherNames {
    pub fn len(&self) -> usize {
        self.imported_as.len() + self.module_marks.len() + self.spellings.len()
    }

    pub fn merge(&mut self, other: Self) {
        self.imported_as.extend(other.imported_as);
        self.module_marks.extend(other.module_marks);
        self.spellings.extend(other.spellings);
    }

    /// Whether a text may import the module whose default export the definition is.
    pub fn may_be_imported_by(&self, text: &str) -> bool {
        self.module_marks
            .iter()
            .any(|mark| mark.starts_with('/') && text.contains(mark))
    }
}
