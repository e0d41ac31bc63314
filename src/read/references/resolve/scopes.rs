//! What a bare name means at its place: a binding of a scope around it, something that a glob imports, or else what the
//! language gives every file.

use std::rc::Rc;

use super::resolver::{Resolver, Topic};
use super::value::{FileScope, Leads, Outside, OutsideKind, PackageValue, Symbol, Value};
use crate::outline::names::{
    Binding, Expr, Meaning, MemberLookup, Namespaces, Origin, Reach, ScopeId, ScopeKind, Word,
};
use crate::read::references::project::ParsedFile;

/// Of more bindings of one name in one scope, the rest are not looked at.
const MAX_BINDINGS: usize = 64;

impl Resolver<'_> {
    pub(super) fn look_up(
        &self,
        file: &Rc<ParsedFile>,
        word: &Word,
        namespaces: Namespaces,
    ) -> Leads {
        if namespaces == Namespaces::NONE {
            return Value::Local.into();
        }
        let mut is_inside_function = false;
        let mut is_nested = false;
        let mut is_past_unknown_glob = false;
        let mut is_past_foreign_base = false;
        // A variable that may not be in scope here, or a member that may not be inherited, so that the search goes on past it.
        let mut conditional = Leads::default();
        for id in file.names.scopes_at(word.offset) {
            let place = FileScope::new(file, id);
            if place.scope().outside.contains(&word.offset) {
                continue;
            }
            let is_in_body = word.offset >= place.scope().body_start;
            let sees_members = match file.naming.member_lookup {
                MemberLookup::Nowhere => false,
                MemberLookup::ClassBody => !is_nested,
                MemberLookup::Inside => is_in_body && file.naming.resolves,
            };
            let mut found = self.visible_in(&place, word, namespaces, sees_members);
            if is_inside_function && !file.naming.functions_capture {
                found.values.retain(|value| {
                    value
                        .symbol()
                        .is_none_or(|symbol| symbol.binding().visible_from == 0)
                });
            }
            if found
                .symbols()
                .any(|symbol| symbol.binding().is_conditional)
            {
                conditional.merge(std::mem::take(&mut found));
            }
            if found.is_empty() && sees_members && file.naming.member_lookup == MemberLookup::Inside
            {
                found = self.inherited_in_scope(&place, word, namespaces);
                if found.symbols().any(|symbol| symbol.binding().is_private) {
                    conditional.merge(std::mem::take(&mut found));
                }
            }
            if found.is_empty()
                && sees_members
                && self.may_inherit_from_outside(&place, word, namespaces)
            {
                is_past_foreign_base = true;
            }
            // Where a later statement can rebind a name, a glob may too.
            let may_be_overloaded = file.naming.has_overloads && namespaces == Namespaces::METHOD;
            let asks_globs = file.naming.globs_bind
                && (found.is_empty()
                    || file.naming.is_dynamic
                    || place.scope().globs_compete
                    || may_be_overloaded);
            if asks_globs && id != ScopeId::FILE {
                let mut imported =
                    self.through_globs(&place, &word.text, namespaces, &mut Vec::new());
                is_past_unknown_glob |= imported.has_unknown();
                imported.values.retain(|value| !value.is_unknown());
                found.merge(imported);
            } else if asks_globs && !found.is_empty() {
                let imported = self.through_globs(&place, &word.text, namespaces, &mut Vec::new());
                imported
                    .symbols()
                    .for_each(|symbol| found.add(Value::Symbol(symbol.clone())));
            }
            if found.is_empty() && id == ScopeId::FILE {
                found = self.unbound(file, &word.text, namespaces);
            }
            if !found.is_empty() && !conditional.is_empty() {
                found.values.retain(|value| value.symbol().is_some());
                conditional.is_split = !found.is_empty();
                conditional.merge(found);
                return conditional;
            }
            if !found.is_empty() {
                if is_past_foreign_base && found.symbols().next().is_some() {
                    found.add(Value::built_in(OutsideKind::MemberOfInstance));
                    found.is_split = true;
                }
                if is_past_unknown_glob {
                    found.add(Value::Unknown(None));
                }
                return found;
            }
            is_inside_function |= place.kind() == ScopeKind::Function && is_in_body;
            is_nested |= is_in_body;
        }
        Leads::unknown()
    }

    /// The bindings of one scope that a bare name sees.
    fn visible_in(
        &self,
        place: &FileScope,
        word: &Word,
        namespaces: Namespaces,
        sees_members: bool,
    ) -> Leads {
        let is_local = matches!(place.kind(), ScopeKind::Function | ScopeKind::Block);
        let is_visible = |binding: &Binding| {
            let is_reached = match binding.reach {
                Reach::Lexical => true,
                Reach::Member => sees_members,
                Reach::Export => false,
            };
            // The first name of `use log::log` does not mean what that very line binds.
            let is_own_import = matches!(&binding.meaning, Meaning::Alias(imported)
                if matches!(imported.start(), Expr::Name(first) if first.offset == word.offset));
            // Where not every binding is known, only a local variable is sure to be the nearest.
            let is_sure = place.file.naming.resolves
                || binding.is_alias()
                || (is_local && binding.is_variable());
            is_reached
                && is_sure
                && !is_own_import
                && (binding.visible_from..binding.visible_until).contains(&word.offset)
        };
        if place.rebinding_shadows() {
            let names = &place.file.names;
            let mut bound = names.bound(place.id, &word.text);
            if bound.len() > MAX_BINDINGS {
                bound =
                    &bound[..bound.partition_point(|id| names[*id].visible_from <= word.offset)];
            }
            let latest = bound.iter().rev().find(|id| {
                let binding = &names[**id];
                binding.is_variable() && binding.namespaces.meets(namespaces) && is_visible(binding)
            });
            if let Some(id) = latest {
                return Value::Symbol(Symbol::new(&place.file, *id)).into();
            }
        }
        self.bound_in(place, &word.text, namespaces, is_visible)
    }

    /// Whether a base outside the root may give a type the method, which then hides one of a type around it.
    fn may_inherit_from_outside(
        &self,
        place: &FileScope,
        word: &Word,
        namespaces: Namespaces,
    ) -> bool {
        let naming = place.file.naming;
        if naming.member_lookup != MemberLookup::Inside
            || namespaces != Namespaces::METHOD
            || !place.kind().has_members()
        {
            return false;
        }
        let ancestry = self.ancestry(place);
        (naming.is_implicit_member)(&word.text)
            || ancestry
                .outside
                .iter()
                .any(|base| !naming.empty_bases.has(base))
    }

    /// Java's `close()` inside a subclass. A base that was not found is passed over, or no outer name could be resolved.
    fn inherited_in_scope(&self, place: &FileScope, word: &Word, namespaces: Namespaces) -> Leads {
        if !place.kind().has_members() {
            return Leads::default();
        }
        let mut found = self.member_of_type(place, &word.text, namespaces);
        found.values.retain(|value| value.symbol().is_some());
        found
    }

    /// All bindings of `name` in one scope that `admits`, with each import followed. Assignments to one variable give one.
    pub(super) fn bound_in(
        &self,
        place: &FileScope,
        name: &str,
        namespaces: Namespaces,
        admits: impl Fn(&Binding) -> bool,
    ) -> Leads {
        let mut found = Leads::default();
        let mut variables = Namespaces::NONE;
        for symbol in place.symbols(name).take(MAX_BINDINGS) {
            let binding = symbol.binding();
            if !binding.namespaces.meets(namespaces) || !admits(binding) {
                continue;
            }
            match &binding.meaning {
                Meaning::Alias(imported) => {
                    let topic = Topic::Alias(symbol.id, namespaces);
                    found.merge(self.remembered(place.file.id, topic, Leads::default, || {
                        self.resolve_within(&place.file, imported, namespaces)
                    }));
                }
                Meaning::Value(_) if variables.meets(binding.namespaces) => {}
                Meaning::Value(_) => {
                    variables = variables.and(binding.namespaces);
                    found.add(Value::Symbol(symbol.clone()));
                }
                Meaning::Holder(_) | Meaning::Function(_) => {
                    found.add(Value::Symbol(symbol.clone()))
                }
            }
        }
        // An overload may be inherited.
        if place.file.naming.has_overloads
            && place.kind().has_members()
            && found.symbols().any(is_function)
        {
            self.add_inherited_overloads(place, name, &mut found);
        }
        found
    }

    /// What a name means that no scope of its file binds.
    fn unbound(&self, file: &Rc<ParsedFile>, name: &str, namespaces: Namespaces) -> Leads {
        if !file.naming.resolves {
            return Leads::unknown_named(name);
        }
        self.remembered(
            file.id,
            Topic::Unbound(name.to_owned(), namespaces),
            Leads::default,
            || {
                let mut origins = (file.naming.find_unbound)(&self.project.importer(file), name);
                // A crate or a package is no value.
                if !namespaces.meets(Namespaces::TYPE) {
                    origins.retain(|origin| {
                        matches!(origin, Origin::TopLevelOf(_) | Origin::Standard(_))
                    });
                }
                let mut given = self.open(file, &origins, name, namespaces, OutsideKind::Item);
                let mut imported = Leads::default();
                if file.naming.globs_bind {
                    imported = self.through_globs(
                        &FileScope::new(file, ScopeId::FILE),
                        name,
                        namespaces,
                        &mut Vec::new(),
                    );
                }
                // What the root has goes before what is only built in, or only possible.
                let is_in_root =
                    |value: &Value| !value.is_unknown() && !matches!(value, Value::Outside(_));
                if given.values.iter().any(is_in_root) {
                    imported.values.retain(is_in_root);
                } else if imported.values.iter().any(|value| !value.is_unknown()) {
                    given = Leads::default();
                    imported.values.retain(|value| !value.is_unknown());
                }
                given.merge(imported);
                given.or_unknown()
            },
        )
    }

    pub(super) fn module(&self, file: &Rc<ParsedFile>, specifier: &str) -> Leads {
        self.remembered(
            file.id,
            Topic::Module(specifier.to_owned()),
            Leads::unknown,
            || {
                let origins = self.project.find_module(file, specifier);
                let last_part = specifier.rsplit('/').next().unwrap_or(specifier);
                let name = last_part.split('.').next().unwrap_or(last_part);
                let modules = self.open(file, &origins, name, Namespaces::ALL, OutsideKind::Module);
                if modules.is_empty() {
                    Leads::unknown_named(name)
                } else {
                    modules
                }
            },
        )
    }

    /// What `origins` are, as found for `name` by `importer`. One outside the root is of the given kind.
    pub(super) fn open(
        &self,
        importer: &Rc<ParsedFile>,
        origins: &[Origin],
        name: &str,
        namespaces: Namespaces,
        outside_kind: OutsideKind,
    ) -> Leads {
        let mut found = Leads::default();
        for origin in origins {
            match origin {
                Origin::File(path) => found.add(match self.project.file(path) {
                    Some(file) => Value::Holder(FileScope::new(&file, ScopeId::FILE)),
                    None => Value::Unknown(Some(name.into())),
                }),
                Origin::TopLevelOf(path) => {
                    if let Some(file) = self.project.file(path) {
                        let top = FileScope::new(&file, ScopeId::FILE);
                        found.merge(
                            self.bound_in(&top, name, namespaces, |binding| !binding.is_alias()),
                        );
                    }
                }
                Origin::Package(package) | Origin::PossiblePackage(package) => {
                    found.add(Value::Package(PackageValue {
                        name: package.clone(),
                        importer: Rc::clone(importer),
                        is_proven: matches!(origin, Origin::Package(_)),
                    }))
                }
                Origin::Standard(package) | Origin::Dependency(package) => {
                    found.add(Value::Outside(Outside {
                        package: package.as_str().into(),
                        name: name.into(),
                        is_standard: matches!(origin, Origin::Standard(_)),
                        kind: outside_kind,
                    }))
                }
                Origin::Unknown => found.add(Value::Unknown(Some(name.into()))),
            }
        }
        found
    }
}

fn is_function(symbol: &Symbol) -> bool {
    symbol.binding().signature().is_some()
}
