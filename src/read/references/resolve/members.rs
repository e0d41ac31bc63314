//! What a type, a module or a package has by a name, and what a type inherits.

use std::rc::Rc;

use super::{MAX_DEPTH, Place, Resolver, Value};
use crate::base::path::RelPath;
use crate::outline::names::{Expr, Family, Meaning, ScopeKind};
use crate::read::references::modules::{Module, folder_of};
use crate::read::references::project::File;

impl Resolver<'_> {
    /// `None` where it is known to have no such member.
    pub(super) fn member(&self, holder: &Value, name: &str) -> Option<Value> {
        match holder {
            Value::Unknown | Value::Symbol(_) => Some(Value::Unknown),
            Value::Foreign(of) => Some(Value::Foreign(if name.starts_with(char::is_uppercase) {
                name.to_owned()
            } else {
                format!("_{of}")
            })),
            Value::Wrapped(_) => Some(Value::Foreign(name.to_owned())),
            Value::Bases(place) => self.inherited(place, name),
            Value::Holder(place) if place.kind() == ScopeKind::Module => {
                let (file, family) = (&place.0, place.0.names.family);
                if name == "super" && family == Some(Family::Rust) {
                    return Some(self.parent_module(place));
                }
                let inside = || {
                    let is_package = file.path.folder_and_name().1 == b"__init__.py";
                    Some(
                        self.opened(
                            self.project
                                .python_inside(&folder_of(&file.path), name)
                                .filter(|_| is_package)?,
                            file,
                        ),
                    )
                };
                let own = self
                    .bound(place, name, |_| true)
                    .or_else(|| self.through_globs(place, name));
                own.clone()
                    .filter(|value| !matches!(value, Value::Unknown))
                    .or_else(inside)
                    .or(own)
            }
            Value::Holder(place) => {
                let own = |place: &Place| self.bound(place, name, |each| each.is_member);
                let (field, extensions) = (own(place), self.extensions(place, name));
                let inherent = extensions
                    .iter()
                    .filter(|each| each.0.names.scopes[each.1].bases.is_empty());
                let mut of_traits: Vec<_> = extensions.iter().filter_map(own).collect();
                // Which of several traits' methods is meant depends on types that the text does not show.
                let of_trait = if of_traits.len() > 1 {
                    Some(Value::Unknown)
                } else {
                    of_traits.pop()
                };
                let inherited = || {
                    [place]
                        .into_iter()
                        .chain(&extensions)
                        .find_map(|each| self.inherited(each, name))
                };
                field
                    .or_else(|| inherent.into_iter().find_map(own))
                    .or(of_trait)
                    .or_else(inherited)
            }
            Value::Folder(folder) => {
                let in_go = self.go_files(folder, name).find_map(|file| {
                    self.bound(&Place(file, 0), name, |each| {
                        !matches!(each.meaning, Meaning::Alias(_))
                    })
                });
                in_go.or_else(|| match self.project.python_inside(folder, name)? {
                    Module::File(path) => Some(Value::Holder(Place(self.project.file(&path)?, 0))),
                    _ => None,
                })
            }
            Value::Package(package, from) => {
                let tail = format!("{package}/{name}");
                let file = self
                    .project
                    .ending_in(format!("{tail}.java").trim_start_matches('/'), from)
                    .first()
                    .and_then(|path| self.project.file(path));
                match file {
                    Some(file) => self.bound(&Place(file, 0), name, |_| true),
                    None if name.starts_with(char::is_uppercase) => {
                        self.top_level_elsewhere(package, name)
                    }
                    None => Some(Value::Package(tail, from.clone())),
                }
            }
        }
    }

    /// A Java class that shares the file of another.
    fn top_level_elsewhere(&self, package: &str, name: &str) -> Option<Value> {
        let mut files = self
            .extending
            .iter()
            .filter(|file| file.path.folder_and_name().0.ends_with(package.as_bytes()));
        files.find_map(|file| {
            self.bound(&Place(Rc::clone(file), 0), name, |each| {
                matches!(each.meaning, Meaning::Holder(_))
            })
        })
    }

    fn go_files<'s>(
        &'s self,
        folder: &RelPath,
        word: &'s str,
    ) -> impl Iterator<Item = Rc<File>> + 's {
        let paths = self
            .project
            .in_folder(folder)
            .iter()
            .filter(|path| path.as_bytes().ends_with(b".go"));
        paths
            .filter(move |path| {
                self.project
                    .text(path)
                    .is_some_and(|text| text.contains(word))
            })
            .filter_map(|path| self.project.file(path))
    }

    /// The `impl` blocks and Go methods of a type, in the files that may have its member `name`.
    fn extensions(&self, of: &Place, name: &str) -> Vec<Place> {
        let mut files: Vec<_> = match of.0.names.family {
            Some(Family::Go) => self.go_files(&folder_of(&of.0.path), name).collect(),
            Some(Family::Rust) => self
                .extending
                .iter()
                .filter(|file| file.path != of.0.path && !file.names.bound(name).is_empty())
                .cloned()
                .collect(),
            _ => return Vec::new(),
        };
        files.extend((of.0.names.family == Some(Family::Rust)).then(|| Rc::clone(&of.0)));
        let places = files.iter().flat_map(|file| {
            let scopes = file.names.scopes.iter().enumerate();
            let named = scopes.filter(|(_, scope)| matches!(&scope.owner, Expr::Name(name, _) | Expr::Member(_, name) if name == of.name()));
            // A trait may bring a method that its `impl` does not have.
            let useful = named.filter(|(index, scope)| !scope.bases.is_empty() || file.names.bound(name).iter().any(|each| each.scope == *index));
            useful.map(|(index, _)| Place(Rc::clone(file), index))
        });
        places
            .filter(|place| matches!(self.owner(place), Value::Holder(owner) if owner.is(of)))
            .collect()
    }

    fn bases(&self, place: &Place) -> Vec<Value> {
        place.0.names.scopes[place.1]
            .bases
            .iter()
            .map(|base| self.contents(self.value(&place.0, base, false)))
            .collect()
    }

    pub(super) fn inherited(&self, place: &Place, name: &str) -> Option<Value> {
        let own_bases = self
            .bases(place)
            .into_iter()
            .filter(|base| matches!(base, Value::Holder(_)));
        own_bases
            .into_iter()
            .find_map(|base| self.bounded(None, || self.member(&base, name)))
    }

    /// All that the type or the `impl` of `place` extends, at any remove.
    pub fn ancestors(&self, place: &Place) -> Vec<Value> {
        self.steps.set(0);
        let mut all = self.bases(place);
        for index in 0..MAX_DEPTH {
            if let Some(Value::Holder(base)) = all.get(index) {
                all.extend(self.bases(base));
            }
        }
        all
    }
}
