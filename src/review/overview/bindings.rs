//! What the names at the top of a file are bound to. A function that moves to another file keeps its text, but its
//! `helper` may be another one there.

use std::collections::{BTreeSet, HashMap};

use super::versions::ComparedFile;
use crate::outline::names::{Expr, Meaning, Names, ScopeId, WantedWords};
use crate::review::words::words;

enum NameOrigin<'a> {
    /// The file defines it, on a line with this text.
    Own(&'a str),
    /// The words of the path that it is imported by.
    Import(BTreeSet<String>),
}

/// The names that one version of a file binds once at its top level.
#[derive(Default)]
pub(super) struct TopLevelNames<'a> {
    by_name: HashMap<String, (NameOrigin<'a>, usize)>,
}

impl<'a> TopLevelNames<'a> {
    pub fn of(version: &'a ComparedFile) -> Self {
        let mut found = Self::default();
        let language = version.language();
        let Some(names) =
            language.and_then(|each| Names::of(each, &version.text, &WantedWords::None))
        else {
            return found;
        };
        let lines: Vec<&str> = version.text.lines().collect();
        for name in names.names_in(ScopeId::FILE) {
            let &[id] = names.bound(ScopeId::FILE, name) else {
                continue;
            };
            let binding = &names[id];
            let origin = match &binding.meaning {
                Meaning::Alias(path) => NameOrigin::Import(path_words(path)),
                _ => NameOrigin::Own(lines.get(binding.line - 1).copied().unwrap_or_default()),
            };
            found
                .by_name
                .insert(name.to_owned(), (origin, binding.line));
        }
        found
    }

    /// Whether `name` means something else in `other`, which are the names of the file version `there`. What came along
    /// with the change does not count, and neither does an import that may only be spelt in another way.
    pub fn differs_in(&self, other: &Self, there: &ComparedFile, name: &str) -> bool {
        let (Some((old, _)), Some((new, line))) = (self.by_name.get(name), other.by_name.get(name))
        else {
            return false;
        };
        match (old, new) {
            (NameOrigin::Import(old), NameOrigin::Import(new)) => {
                !old.is_subset(new) && !new.is_subset(old)
            }
            (NameOrigin::Own(old), NameOrigin::Own(new)) => {
                old != new && !there.touched.contains(*line)
            }
            _ => false,
        }
    }
}

/// `a`, `b` and `c` for `a.b.c`. The words that make a path relative are left out.
fn path_words(mut path: &Expr) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    while let Expr::Member(outer, word) = path {
        found.insert(word.text.clone());
        path = outer;
    }
    match path {
        Expr::Module(module) | Expr::Required(module) => {
            found.extend(words(module).map(str::to_owned))
        }
        Expr::Name(word) => found.extend([word.text.clone()]),
        _ => {}
    }
    found.retain(|word| !matches!(word.as_str(), "crate" | "self" | "super"));
    found
}
