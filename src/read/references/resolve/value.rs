//! What a name or an expression can lead to.

use std::fmt;
use std::rc::Rc;

use crate::outline::names::{
    Binding, BindingId, LexicalScope, Reach, Rebinding, ScopeId, ScopeKind,
};
use crate::read::references::project::ParsedFile;

/// A scope of a file.
#[derive(Clone)]
pub(crate) struct FileScope {
    pub file: Rc<ParsedFile>,
    pub id: ScopeId,
}

/// A binding of a file.
#[derive(Clone)]
pub(crate) struct Symbol {
    pub file: Rc<ParsedFile>,
    pub id: BindingId,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Value {
    /// It may be anything. The name is the last that was looked for in vain, such as the one that an import spells.
    Unknown(Option<Rc<str>>),
    /// A variable or a label that its syntax alone shows to be one.
    Local,
    Outside(Outside),
    Symbol(Symbol),
    /// A type or a module.
    Holder(FileScope),
    /// A value of a type, or of one of its subtypes.
    Instance(FileScope),
    /// What a type extends, as `super` sees it.
    Bases(FileScope),
    Package(PackageValue),
    /// An array or an optional, with what it holds.
    Container(Leads),
}

/// Something of the standard library, or of a package that a manifest lists.
#[derive(Clone, PartialEq)]
pub(crate) struct Outside {
    pub package: Rc<str>,
    pub name: Rc<str>,
    pub is_standard: bool,
    pub kind: OutsideKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OutsideKind {
    Module,
    /// What a module has: `json.loads`, `io::Error`.
    Item,
    /// What an item has: `io::Error::new`.
    MemberOfItem,
    /// A value of a foreign type, which a type in the root may extend.
    Instance,
    MemberOfInstance,
    /// A string, a number or a standard collection.
    BuiltIn,
    MemberOfBuiltIn,
}

#[derive(Clone)]
pub(crate) struct PackageValue {
    /// In a form that the importer's language understands.
    pub name: String,
    pub importer: Rc<ParsedFile>,
    /// False for a name that only may be a package.
    pub is_proven: bool,
}

/// All that an expression may lead to. It is empty where something is proven to be absent.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Leads {
    pub values: Vec<Value>,
    /// Whether they differ because a receiver may have several types. One of them is then meant, and nothing shows
    /// which. Otherwise the name has several bindings, as under `cfg`, and it means all of them.
    pub is_split: bool,
    /// Whether a value of any other type may stand in their place. They then come from a field with no declared type,
    /// which a subclass may set; from the bound of a type parameter, which any type of that shape meets; or from `this`
    /// in an object literal, whose methods may be copied into another.
    pub is_overridable: bool,
    /// Whether they rest on a declared type, which in some languages any value of that shape meets.
    pub is_declared: bool,
    /// Whether they rest on a type such as `Partial<Pool>`, whose values need not have all the members.
    pub is_partial: bool,
}

/// The package of what the language itself gives.
pub(crate) const BUILT_IN: &str = "built-in";

/// Of more values, the rest count as unknown.
const MAX_LEADS: usize = 64;

impl FileScope {
    pub fn new(file: &Rc<ParsedFile>, id: ScopeId) -> Self {
        Self {
            file: Rc::clone(file),
            id,
        }
    }

    pub fn scope(&self) -> &LexicalScope {
        &self.file.names[self.id]
    }

    pub fn kind(&self) -> ScopeKind {
        self.scope().kind
    }

    pub fn name(&self) -> &str {
        &self.scope().name
    }

    pub fn is_extension(&self) -> bool {
        self.kind() == ScopeKind::Extension
    }

    /// Whether a second binding of a name here makes a new variable.
    pub fn rebinding_shadows(&self) -> bool {
        let is_local = matches!(self.kind(), ScopeKind::Function | ScopeKind::Block);
        is_local && self.file.naming.rebinding == Rebinding::Shadows
    }

    /// The bindings of `name` here.
    pub fn symbols(&self, name: &str) -> impl Iterator<Item = Symbol> {
        let bound = self.file.names.bound(self.id, name).iter();
        bound.map(|id| Symbol::new(&self.file, *id))
    }
}

impl Symbol {
    pub fn new(file: &Rc<ParsedFile>, id: BindingId) -> Self {
        Self {
            file: Rc::clone(file),
            id,
        }
    }

    /// Whether it is a variable such as Rust's `let` makes. An item holds in its whole block, so another of its name there
    /// is the same one under another `cfg`.
    pub fn shadows_namesakes(&self) -> bool {
        self.place().rebinding_shadows() && self.binding().visible_from > 0
    }

    pub fn binding(&self) -> &Binding {
        &self.file.names[self.id]
    }

    pub fn place(&self) -> FileScope {
        FileScope::new(&self.file, self.binding().scope)
    }

    pub fn is_member(&self) -> bool {
        self.binding().reach == Reach::Member
    }

    pub fn is_constructor(&self) -> bool {
        self.file.names[self.binding().scope]
            .constructors
            .contains(&self.id)
    }

    /// Whether it only declares what other code defines: it is in a `.d.ts` file, or in TypeScript's `declare module "…"`.
    pub fn is_ambient(&self) -> bool {
        let names = &self.file.names;
        let endings = self.file.naming.declaration_files;
        let is_of_other_module = |id: ScopeId| {
            id != ScopeId::FILE && names[id].kind == ScopeKind::Module && names[id].name.is_empty()
        };
        endings
            .words()
            .any(|ending| self.file.path.as_bytes().ends_with(ending.as_bytes()))
            || names
                .outwards_from(self.binding().scope)
                .any(is_of_other_module)
    }

    /// `Pool.close` for a member, and otherwise the bare name.
    pub fn whole_name(&self) -> String {
        let holder = &self.file.names[self.binding().scope].name;
        if self.is_member() && !holder.is_empty() {
            format!("{holder}.{}", self.binding().name)
        } else {
            self.binding().name.clone()
        }
    }
}

impl Value {
    pub fn is_unknown(&self) -> bool {
        match self {
            Self::Unknown(_) => true,
            Self::Package(package) => !package.is_proven,
            _ => false,
        }
    }

    pub fn is_module(&self) -> bool {
        match self {
            Self::Holder(place) => !place.kind().has_members(),
            Self::Package(_) => true,
            _ => false,
        }
    }

    /// The scope of the type or module that it is, or is a value of.
    pub fn place(&self) -> Option<&FileScope> {
        match self {
            Self::Holder(place) | Self::Instance(place) => Some(place),
            _ => None,
        }
    }

    pub fn symbol(&self) -> Option<&Symbol> {
        match self {
            Self::Symbol(symbol) => Some(symbol),
            _ => None,
        }
    }

    pub fn built_in(kind: OutsideKind) -> Self {
        Self::Outside(Outside {
            package: BUILT_IN.into(),
            name: "".into(),
            is_standard: true,
            kind,
        })
    }
}

impl Leads {
    pub fn unknown() -> Self {
        Value::Unknown(None).into()
    }

    pub fn unknown_named(name: &str) -> Self {
        Value::Unknown(Some(name.into())).into()
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn has_unknown(&self) -> bool {
        self.values.iter().any(Value::is_unknown)
    }

    pub fn symbols(&self) -> impl Iterator<Item = &Symbol> {
        self.values.iter().filter_map(Value::symbol)
    }

    pub fn add(&mut self, value: Value) {
        let value = if self.values.len() < MAX_LEADS {
            value
        } else {
            Value::Unknown(None)
        };
        if !self.values.contains(&value) {
            self.values.push(value);
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.is_split |= other.is_split;
        self.is_overridable |= other.is_overridable;
        self.is_declared |= other.is_declared;
        self.is_partial |= other.is_partial;
        for value in other.values {
            self.add(value);
        }
    }

    /// All that `step` gives for any of the values.
    pub fn flat_map(&self, mut step: impl FnMut(&Value) -> Self) -> Self {
        let mut all = Self {
            is_overridable: self.is_overridable,
            is_declared: self.is_declared,
            is_partial: self.is_partial,
            ..Self::default()
        };
        for value in &self.values {
            all.merge(step(value));
        }
        all
    }

    pub fn or_unknown(self) -> Self {
        if self.is_empty() {
            Self::unknown()
        } else {
            self
        }
    }
}

impl From<Value> for Leads {
    fn from(value: Value) -> Self {
        Self {
            values: vec![value],
            ..Self::default()
        }
    }
}

impl PartialEq for FileScope {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && self.file.id == other.file.id
    }
}

impl PartialEq for Symbol {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && self.file.id == other.file.id
    }
}

impl PartialEq for PackageValue {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// For the log. It gives places and the names of packages, and none of a file's text.
impl fmt::Display for Leads {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe = |value: &Value| match value {
            Value::Unknown(_) => "unknown".to_owned(),
            Value::Local => "a local name".to_owned(),
            Value::Outside(outside) => format!("outside, in {}", outside.package),
            Value::Symbol(symbol) => format!("{}:{}", symbol.file.path, symbol.binding().line),
            Value::Holder(place) | Value::Bases(place) => {
                format!("the scope at {}:{}", place.file.path, place.scope().line)
            }
            Value::Instance(place) => {
                format!("an instance of {}:{}", place.file.path, place.scope().line)
            }
            Value::Package(package) => format!("the package {:?}", package.name),
            Value::Container(items) => format!("a container of {items}"),
        };
        let described: Vec<_> = self.values.iter().map(describe).collect();
        write!(
            f,
            "[{}]",
            described.join(if self.is_split { " or " } else { " and " })
        )
    }
}
