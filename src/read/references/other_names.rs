//! The names by which code can use a definition, besides its own.

use std::collections::BTreeSet;

use super::resolve::Symbol;
use crate::base::path::RelPath;
use crate::outline::names::Spelling;

#[derive(Default)]
pub(super) struct OtherNames {
    /// What an import that could not be followed may be named, if it brings in the definition.
    pub imported_as: BTreeSet<String>,
    /// Those of them under which a module exports it, so that they may be a member of any value.
    pub exported_as: BTreeSet<String>,
    /// Pieces of the specifiers by which it is imported, if it is a default export.
    pub module_marks: BTreeSet<String>,
    /// What its language or a common library makes of its name, such as `getEmail` of a field `email`.
    pub spellings: BTreeSet<Spelling>,
    /// The paths and lines of the members of other classes, for which the definition's class may be passed.
    pub stood_for: BTreeSet<(RelPath, usize)>,
}

impl OtherNames {
    pub fn len(&self) -> usize {
        self.imported_as.len()
            + self.exported_as.len()
            + self.module_marks.len()
            + self.spellings.len()
            + self.stood_for.len()
    }

    pub fn merge(&mut self, other: Self) {
        self.imported_as.extend(other.imported_as);
        self.exported_as.extend(other.exported_as);
        self.module_marks.extend(other.module_marks);
        self.spellings.extend(other.spellings);
        self.stood_for.extend(other.stood_for);
    }

    pub fn stands_for(&self, member: &Symbol) -> bool {
        self.stood_for
            .contains(&(member.file.path.clone(), member.binding().line))
    }

    /// Whether a text may import the module whose default export the definition is.
    pub fn may_be_imported_by(&self, text: &str) -> bool {
        self.module_marks
            .iter()
            .any(|mark| mark.starts_with('/') && text.contains(mark))
    }
}
