//! What a module, a package or a type has by a name.

use std::rc::Rc;

use super::resolver::{Resolver, Topic};
use super::value::{FileScope, Leads, Outside, OutsideKind, Value};
use crate::base::path::RelPath;
use crate::outline::names::{
    DEFAULT_EXPORT, Expr, Extensions, Files, Namespaces, Origin, Reach, ScopeId, ScopeKind,
};
use crate::read::references::project::ParsedFile;

impl Resolver<'_> {
    /// The member of whichever of `holders` is meant. One that lacks it gives an unknown, since a subtype may have it.
    pub(super) fn member_of_any(
        &self,
        asker: &Rc<ParsedFile>,
        holders: &Leads,
        name: &str,
        namespaces: Namespaces,
    ) -> Leads {
        let mut found = holders.flat_map(|holder| {
            let found = self.member(asker, holder, name, namespaces);
            if found.is_empty() && !holder.is_module() {
                Leads::unknown_named(name)
            } else {
                found
            }
        });
        // A Python package is both a file and a folder, and a name may be in either.
        found.is_split |= found.values.len() > 1
            && holders.values.len() > 1
            && !holders.values.iter().all(Value::is_module);
        if !found.is_empty() {
            return found;
        }
        // `use a::parse` brings in no type if `a` has only a function of that name.
        let in_any_namespace =
            holders.flat_map(|holder| self.member(asker, holder, name, Namespaces::ALL));
        if namespaces != Namespaces::ALL && in_any_namespace.symbols().next().is_some() {
            Leads::default()
        } else {
            Leads::unknown_named(name)
        }
    }

    /// Empty where the holder is known to declare no such member.
    pub(super) fn member(
        &self,
        asker: &Rc<ParsedFile>,
        holder: &Value,
        name: &str,
        namespaces: Namespaces,
    ) -> Leads {
        match holder {
            // The default export of a module that was not found is known by that module's name.
            Value::Unknown(Some(_)) if name == DEFAULT_EXPORT && asker.naming.is_dynamic => {
                holder.clone().into()
            }
            Value::Unknown(_) if (asker.naming.is_for_folder)(name) => {
                self.member_in_folder(asker, name, namespaces)
            }
            Value::Unknown(_) | Value::Local | Value::Symbol(_) => Leads::unknown_named(name),
            Value::Outside(outside) => member_of_outside(asker, outside, name, namespaces),
            Value::Container(_) => Value::built_in(OutsideKind::MemberOfBuiltIn).into(),
            Value::Bases(place) => self.inherited(place, name, namespaces),
            Value::Holder(place) | Value::Instance(place) if place.kind().has_members() => {
                self.member_of_type(place, name, namespaces)
            }
            Value::Holder(module) | Value::Instance(module) => {
                self.member_of_module(module, name, namespaces, &mut Vec::new())
            }
            Value::Package(package) => {
                let importer = &package.importer;
                let topic = Topic::InPackage(package.name.clone(), name.to_owned(), namespaces);
                self.remembered(importer.id, topic, Leads::default, || {
                    let find = importer.naming.find_in_package;
                    let origins = find(&self.project.importer(importer), &package.name, name);
                    self.open(importer, &origins, name, namespaces, OutsideKind::Item)
                })
            }
        }
    }

    /// A member that Go does not export is one of its own package's, whatever the type of its holder.
    fn member_in_folder(
        &self,
        asker: &Rc<ParsedFile>,
        name: &str,
        namespaces: Namespaces,
    ) -> Leads {
        let topic = Topic::InFolder(name.to_owned(), namespaces);
        self.remembered(asker.id, topic, Leads::unknown, || {
            let mut found = Leads::default();
            for path in self.siblings(&asker.path, name) {
                let Some(file) = self
                    .project
                    .file(&path)
                    .filter(|file| !file.names.has_errors)
                else {
                    return Leads::unknown_named(name);
                };
                for id in file.names.scope_ids() {
                    found.merge(self.declared_in(&FileScope::new(&file, id), name, namespaces));
                }
            }
            found.is_split = found.values.len() > 1;
            if found.is_empty() {
                Leads::unknown_named(name)
            } else {
                found
            }
        })
    }

    /// The files of one's folder and language that have a text.
    fn siblings(&self, own: &RelPath, text: &str) -> Vec<RelPath> {
        let extension = own.to_os().extension().map(ToOwned::to_owned);
        let mut beside = self.project.in_folder(&own.folder()).to_vec();
        beside.retain(|path| {
            path.to_os().extension() == extension.as_deref() && self.project.mentions(path, text)
        });
        beside
    }

    /// `visited` has the modules whose globs have been searched, since globs may run in a circle.
    fn member_of_module(
        &self,
        module: &FileScope,
        name: &str,
        namespaces: Namespaces,
        visited: &mut Vec<FileScope>,
    ) -> Leads {
        let is_exported = module
            .symbols(name)
            .any(|symbol| symbol.binding().reach == Reach::Export);
        let mut found = self.bound_in(module, name, namespaces, |binding| {
            is_exported == (binding.reach == Reach::Export)
        });
        if found.is_empty() {
            return self.through_globs(module, name, namespaces, visited);
        }
        // Its own binding may be one that it does not export, or that a later glob replaces.
        if (module.file.naming.is_dynamic && !is_exported) || module.scope().globs_compete {
            let imported = self.through_globs(module, name, namespaces, visited);
            imported
                .symbols()
                .for_each(|symbol| found.add(Value::Symbol(symbol.clone())));
        }
        found
    }

    /// What the globs of a scope import by this name. It has an unknown if a module that was not found may have it.
    pub(super) fn through_globs(
        &self,
        place: &FileScope,
        name: &str,
        namespaces: Namespaces,
        visited: &mut Vec<FileScope>,
    ) -> Leads {
        if place.scope().globs.is_empty() || visited.contains(place) {
            return Leads::default();
        }
        visited.push(place.clone());
        let mut modules = Leads::default();
        for (index, glob) in place.scope().globs.iter().enumerate() {
            if self.surely_lacks(&place.file, glob, name) {
                continue;
            }
            modules.merge(self.remembered(
                place.file.id,
                Topic::Glob(place.id, index),
                Leads::default,
                || self.values(&place.file, glob).or_unknown(),
            ));
        }
        self.step(|| {
            modules.flat_map(|module| match module {
                // What a foreign module has is not known, so a name that nothing else binds stays unknown.
                Value::Outside(_) => Leads::default(),
                Value::Holder(module) if !module.kind().has_members() => {
                    self.member_of_module(module, name, namespaces, visited)
                }
                Value::Package(_) => {
                    let mut found = self.member(&place.file, module, name, namespaces);
                    found.values.retain(|value| value.symbol().is_some());
                    found
                }
                _ => self.member(&place.file, module, name, namespaces),
            })
        })
    }

    /// Whether the text of the module that a glob imports shows that it has no such name, so that it need not be parsed.
    fn surely_lacks(&self, importer: &ParsedFile, glob: &Expr, name: &str) -> bool {
        let marks = importer.naming.glob_marks;
        let Expr::Module(specifier) = glob else {
            return false;
        };
        let lacks_it = |origin: &Origin| {
            let Origin::File(path) = origin else {
                return false;
            };
            self.project.text(path).is_some_and(|text| {
                !text.contains(name) && !marks.iter().any(|mark| text.contains(mark))
            })
        };
        let origins = self.project.find_module(importer, specifier);
        !marks.is_empty() && !origins.is_empty() && origins.iter().all(lacks_it)
    }

    /// A type's own member, or else one that an extension gives it, or else an inherited one.
    pub fn member_of_type(&self, place: &FileScope, name: &str, namespaces: Namespaces) -> Leads {
        let topic = Topic::Member(place.id, name.to_owned(), namespaces);
        self.remembered(place.file.id, topic, Leads::unknown, || {
            let own = self.declared_in(place, name, namespaces);
            if !own.is_empty() {
                return own;
            }
            // A Rust method of the type's own hides those of its traits. Most are in the type's own file.
            let nearby = self.extensions_in(place, std::slice::from_ref(&place.file.path));
            let inherent = self.declared_by(&nearby, name, namespaces, |each| {
                each.scope().bases.is_empty()
            });
            if !inherent.is_empty() && place.file.naming.extensions != Extensions::SameFolder {
                return inherent;
            }
            let extensions = self.extensions(place, name);
            let mut found = self.declared_by(&extensions, name, namespaces, |each| {
                each.scope().bases.is_empty()
            });
            if found.is_empty() {
                found = self.declared_by(&extensions, name, namespaces, |_| true);
                // Which of several traits' methods is meant depends on types that the text does not show.
                found.is_split |= found.values.len() > 1;
            }
            if found.is_empty() {
                for holder in [place].into_iter().chain(&extensions) {
                    let mut inherited = self.inherited(holder, name, namespaces);
                    // A trait that was not found gives no more doubt than the traits that nothing names.
                    inherited
                        .values
                        .retain(|value| !(holder.is_extension() && value.is_unknown()));
                    found.merge(inherited);
                }
            }
            if found.is_empty() && place.kind() == ScopeKind::Type {
                found = self.of_underlying_type(place, name, namespaces);
            }
            found
        })
    }

    /// What Go's `type Admin User` has of `User`.
    fn of_underlying_type(&self, place: &FileScope, name: &str, namespaces: Namespaces) -> Leads {
        let mut found = Leads::default();
        for underlying in self
            .values(&place.file, &place.scope().owner)
            .values
            .iter()
            .filter_map(Value::place)
        {
            let own = self.declared_in(underlying, name, namespaces);
            found.merge(if own.is_empty() {
                self.inherited(underlying, name, namespaces)
            } else {
                own
            });
        }
        found
    }

    fn declared_in(&self, place: &FileScope, name: &str, namespaces: Namespaces) -> Leads {
        self.bound_in(place, name, namespaces, |binding| {
            binding.reach == Reach::Member
        })
    }

    fn declared_by(
        &self,
        places: &[FileScope],
        name: &str,
        namespaces: Namespaces,
        counts: impl Fn(&FileScope) -> bool,
    ) -> Leads {
        let mut found = Leads::default();
        for place in places.iter().filter(|place| counts(place)) {
            found.merge(self.declared_in(place, name, namespaces));
        }
        found
    }

    /// The files that may add the member `name` to a type.
    fn extending_files(&self, place: &FileScope, name: &str) -> Vec<RelPath> {
        let own = &place.file.path;
        let mut files = match place.file.naming.extensions {
            _ if place.name().is_empty() => return Vec::new(),
            Extensions::None => return Vec::new(),
            Extensions::SameFolder => {
                let mut beside = self.siblings(own, name);
                beside.retain(|path| self.project.mentions(path, place.name()));
                beside
            }
            Extensions::Anywhere => self
                .project
                .declaring_in_family(place.file.naming.family, place.name()),
        };
        if !files.contains(own) {
            files.push(own.clone());
        }
        files
    }

    /// The `impl` blocks of a type, and those of its Go methods that may be called `name`.
    pub fn extensions(&self, place: &FileScope, name: &str) -> Vec<FileScope> {
        self.extensions_in(place, &self.extending_files(place, name))
    }

    /// The `impl` blocks and Go methods of a type that lie in some files.
    fn extensions_in(&self, place: &FileScope, paths: &[RelPath]) -> Vec<FileScope> {
        let mut found = Vec::new();
        if place.file.naming.extensions == Extensions::None {
            return found;
        }
        for file in paths.iter().filter_map(|path| self.project.file(path)) {
            for id in file.names.extensions_of(place.name()) {
                let extension = FileScope::new(&file, *id);
                if self
                    .owners(&extension)
                    .values
                    .iter()
                    .any(|owner| owner.place() == Some(place))
                {
                    found.push(extension);
                }
            }
        }
        found
    }

    /// What the first of a type's bases to have the member gives. It has an unknown if a base before that was not found.
    pub(super) fn inherited(&self, place: &FileScope, name: &str, namespaces: Namespaces) -> Leads {
        let mut found = Leads::default();
        for base in &place.scope().bases {
            for value in &self.base_values(place, base).values {
                match value.place() {
                    Some(base) if base.id != ScopeId::FILE => {
                        found.merge(self.member_of_type(base, name, namespaces))
                    }
                    _ if value.is_unknown() => found.add(Value::Unknown(Some(name.into()))),
                    _ => {}
                }
            }
            // Go takes the shallowest of the embedded types' members, and Java may take an overload from any base.
            // A member of `A & B` is that of both.
            let takes_first = place.file.naming.is_dynamic && place.kind() != ScopeKind::Interface;
            if takes_first && found.symbols().next().is_some() {
                break;
            }
        }
        found.is_split |= found.symbols().count() > 1 && !place.file.naming.has_overloads;
        found
    }

    /// Adds the overloads of `name` that a type inherits and does not override.
    pub(super) fn add_inherited_overloads(&self, place: &FileScope, name: &str, found: &mut Leads) {
        let own: Vec<_> = found.symbols().cloned().collect();
        for inherited in self.inherited(place, name, Namespaces::METHOD).symbols() {
            let Some(signature) = inherited.binding().signature() else {
                continue;
            };
            let mut own_signatures = own.iter().filter_map(|symbol| symbol.binding().signature());
            if !own_signatures.any(|own| own.matches(signature)) {
                found.add(Value::Symbol(inherited.clone()));
            }
        }
    }
}

fn member_of_outside(
    asker: &ParsedFile,
    outside: &Outside,
    name: &str,
    namespaces: Namespaces,
) -> Leads {
    // A foreign module's variable may hold an object of the root's, as `settings` and `current_app` do.
    let may_be_roots = asker.naming.is_dynamic
        && !outside.is_standard
        && !outside.name.starts_with(char::is_uppercase);
    let kind = match outside.kind {
        OutsideKind::Module => OutsideKind::Item,
        // What a pattern takes out of `Err(error)` or `Json(body)` may be of any type.
        OutsideKind::Item | OutsideKind::MemberOfItem if namespaces == Namespaces::FIELD => {
            OutsideKind::MemberOfInstance
        }
        OutsideKind::Item | OutsideKind::MemberOfItem if !may_be_roots => OutsideKind::MemberOfItem,
        OutsideKind::Instance => OutsideKind::MemberOfInstance,
        OutsideKind::BuiltIn => OutsideKind::MemberOfBuiltIn,
        _ => return Leads::unknown_named(name),
    };
    let name = name.into();
    Value::Outside(Outside {
        kind,
        name,
        ..outside.clone()
    })
    .into()
}
