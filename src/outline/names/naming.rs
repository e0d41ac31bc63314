//! All that a language says about names: how its syntax declares and uses them, and where its imports lead.

use std::borrow::Cow;
use std::rc::Rc;

use tree_sitter::{Node, Tree};

use super::builder::{Builder, ExprReader};
use super::expr::Expr;
use super::idle::IdleRules;
use super::model::{Binding, Names};
use super::syntax::WordList;
use super::wanted::{WantedWords, is_letter};
use crate::base::path::RelPath;
use crate::outline::manifest::Manifest;

/// Start from [`NO_NAMING`], and set the fields in which the language differs.
///
/// With only `declare` and `type_keywords`, implementations and local variables are found, and other uses are possible.
/// To resolve uses too, a language sets `resolves`, reads its expressions, and says where its imports lead.
pub(crate) struct Naming {
    /// Languages of one family can extend each other's types, as Java and Kotlin do.
    pub family: &'static str,
    /// Notes the scope that a named node opens and the names that it binds. Parents come before their children.
    pub declare: for<'a> fn(&mut Builder<'a>, Node<'a>),
    /// What an expression or a type refers to. It reads the parts of a node with [`Builder::expr`].
    pub expr: ExprReader,
    /// What the language or its tools make of the word that begins at an offset inside a string. The builder's
    /// ancestors are the nodes around the word.
    pub word_in_string: fn(&Builder, usize) -> InString,
    /// For a language in which a class can stand for another of its shape: [`Occurrence::handed_to`] of a name. The
    /// builder's ancestors are the nodes around it.
    ///
    /// [`Occurrence::handed_to`]: super::Occurrence::handed_to
    pub handed_to: fn(&Builder, Node) -> Option<Expr>,
    /// Whether a tool reads the word at an offset of the text as a name, though it stands in a comment.
    pub is_name_in_comment: fn(&str, usize) -> bool,
    /// Leaves out what cannot matter to the wanted words, or would derail the grammar. Lines keep their numbers.
    pub shorten: for<'a> fn(&'a str, &WantedWords) -> Cow<'a, str>,
    /// For a language with braces: which of its code need not be parsed.
    pub idle: Option<IdleRules>,
    /// A text with the same lines to parse instead, in which the grammar sees more.
    pub reshape: fn(&str, &Tree) -> Option<String>,
    /// The words that begin the declaration of a type or an extension. Files are searched for them to find a type by name.
    pub type_keywords: WordList,
    /// The words that give a type a base from inside its body, such as Ruby's `include`.
    pub mixin_keywords: WordList,

    /// Whether `declare` notes every binding, so that a name can be followed through scopes and imports.
    pub resolves: bool,
    /// Where the module that an import spells lies.
    pub find_module: fn(&Importer, specifier: &str) -> Vec<Origin>,
    /// What an [`Origin::Package`] has by a name. It is empty if the package has no such thing.
    pub find_in_package: fn(&Importer, package: &str, name: &str) -> Vec<Origin>,
    /// What a name means that no scope of its file binds. It is empty if nothing is known.
    pub find_unbound: fn(&Importer, name: &str) -> Vec<Origin>,
    /// Pieces of text, one of which any import of this file has. They find who imports its default export.
    pub import_marks: fn(&Importer) -> Vec<String>,
    /// Names that some runtimes give every file, so that code may do without their import.
    pub possible_globals: WordList,
    /// The word by which imports name a file, where they do so without quotes.
    pub module_word: fn(&RelPath) -> Option<String>,
    /// The names that an import binds if it gives none, as in Go.
    pub package_names: fn(specifier: &str) -> Vec<&str>,
    /// Pieces of text, one of which a module has if it passes on names that it does not spell. With none, any may.
    pub glob_marks: &'static [&'static str],
    /// Words that can use a default export without naming it, as in `require("./load")()`.
    pub import_words: WordList,

    /// Whether a test's parameter gets the fixture of its name, as in pytest.
    pub injects_into_tests: bool,
    /// A file in a folder of this name takes the place, in tests, of its namesake beside that folder.
    pub mock_folder: Option<&'static str>,
    /// The endings of files that only declare what other code defines, also code outside the root.
    pub declaration_files: WordList,

    pub member_lookup: MemberLookup,
    pub rebinding: Rebinding,
    /// Whether a function inside another sees that one's variables.
    pub functions_capture: bool,
    pub conformance: Conformance,
    /// Whether functions of one name in one scope are different functions.
    pub has_overloads: bool,
    /// Whether a type and a value of one name in one scope are one thing, which is imported and renamed as one.
    pub merges_declarations: bool,
    /// Whether a name in a pattern means the constant of that name, if one is in scope, and binds no variable.
    pub patterns_match_constants: bool,
    /// Whether a function can be declared in one place and defined in another.
    pub has_prototypes: bool,
    /// Whether a variable can hold a module, so that `x.load` may mean a function at the top level of a file.
    pub is_dynamic: bool,
    /// Whether a glob brings names into its own file. JavaScript's `export *` only passes them on.
    pub globs_bind: bool,
    /// Whether an outline has definitions that bind no name, such as `Pool.prototype.close = function () {}`.
    pub defines_by_assignment: bool,
    pub extensions: Extensions,
    /// What else code may write to use a member or a type, such as `[Audit]` for C#'s `AuditAttribute`.
    pub other_spellings: fn(&Importer, &Binding) -> Vec<Spelling>,
    /// Foreign types that give a class which extends them no method that it would call.
    pub empty_bases: WordList,
    /// Words other than a class's name that can call its constructor, such as `super`.
    pub constructor_words: WordList,
    /// Members that every type has, and that the language or its library calls by itself.
    pub is_implicit_member: fn(&str) -> bool,
    /// Whether only code in the same folder can name a member that is spelt so.
    pub is_for_folder: fn(&str) -> bool,
    /// Generic types that have the members of their first argument, such as `Box`.
    pub pointers: WordList,
    /// Those of them whose values may lack some of the members.
    pub partial_types: WordList,
    /// Standard types that hold values of their first argument, such as `Vec` and `Option`.
    pub containers: WordList,
    /// Other standard types that pass no member on to what they hold, such as `String` and `HashMap`.
    pub plain_types: WordList,
    /// Methods of a container that give a container of the same values, such as `iter`.
    pub keeping_methods: WordList,
    /// Methods of a container that give one of its values, such as `unwrap`.
    pub taking_methods: WordList,
    /// Functions of a type that give a value of it although no source declares them, such as a derived `clone`.
    pub making_methods: WordList,
}

pub(crate) const NO_NAMING: Naming = Naming {
    family: "",
    declare: |_, _| {},
    expr: |file, node| file.expr_by_punctuation(node),
    // `pool["close"]`
    word_in_string: |file, offset| {
        let before = &file.text[..offset];
        InString::any_name_if(before.ends_with("[\"") || before.ends_with("['"))
    },
    handed_to: |_, _| None,
    is_name_in_comment: |_, _| false,
    shorten: |text, _| text.into(),
    idle: None,
    reshape: |_, _| None,
    type_keywords: WordList(""),
    mixin_keywords: WordList(""),
    resolves: false,
    find_module: |_, _| Vec::new(),
    find_in_package: |_, _, _| Vec::new(),
    find_unbound: |_, _| Vec::new(),
    import_marks: |_| Vec::new(),
    possible_globals: WordList(""),
    module_word: |_| None,
    package_names: |_| Vec::new(),
    glob_marks: &[],
    import_words: WordList(""),
    injects_into_tests: false,
    mock_folder: None,
    declaration_files: WordList(""),
    member_lookup: MemberLookup::Inside,
    rebinding: Rebinding::Adds,
    functions_capture: true,
    conformance: Conformance::Declared,
    has_overloads: false,
    merges_declarations: false,
    patterns_match_constants: false,
    has_prototypes: false,
    is_dynamic: false,
    globs_bind: true,
    defines_by_assignment: false,
    extensions: Extensions::None,
    other_spellings: |_, _| Vec::new(),
    empty_bases: WordList(""),
    constructor_words: WordList(""),
    is_implicit_member: |_| false,
    is_for_folder: |_| false,
    pointers: WordList(""),
    partial_types: WordList(""),
    containers: WordList(""),
    plain_types: WordList(""),
    keeping_methods: WordList(""),
    taking_methods: WordList(""),
    making_methods: WordList(""),
};

/// A way to use a definition that does not spell its name as it is declared. Such a use is only ever possible.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Spelling {
    Word(String),
    /// A word that only another language of the family would write, as Kotlin writes `title` for Java's `getTitle()`.
    WordInOtherLanguage(String),
    /// The name, joined to others by this text: `nick__icontains`.
    JoinedBy(&'static str),
    /// The name as a whole string, as for a key of Python's `TypedDict`. Django may put a minus before it.
    Quoted,
}

impl Spelling {
    /// `getEmail`, `setEmail` and the like for `email`.
    pub fn accessors(name: &str) -> Vec<String> {
        let (first, rest) = name.split_at(name.ceil_char_boundary(1));
        let prefixes = ["get", "set", "is", "with"].iter();
        prefixes
            .map(|prefix| format!("{prefix}{}{rest}", first.to_uppercase()))
            .collect()
    }
}

/// What a word inside a string is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum InString {
    Text,
    /// A name that is looked up where the string stands, as in a quoted type.
    Name,
    /// A name of something that is found when the program runs, as by `getattr`.
    AnyName,
}

impl InString {
    pub fn any_name_if(is_name: bool) -> Self {
        if is_name { Self::AnyName } else { Self::Text }
    }

    /// Whether the word at `offset` is a whole string, and the first argument of one of `callees`: `send("close")`.
    pub fn any_name_if_given_to(callees: WordList, text: &str, offset: usize) -> Self {
        let is_whole = text[offset..]
            .trim_start_matches(is_letter)
            .starts_with(['"', '\'']);
        let before = text[..offset].strip_suffix(['"', '\'']).unwrap_or_default();
        let before = before
            .trim_end()
            .trim_end_matches('(')
            .trim_end_matches('?');
        let callee = &before[before.trim_end_matches(is_letter).len()..];
        Self::any_name_if(is_whole && !callee.is_empty() && callees.has(callee))
    }
}

/// Where a bare name can mean a member of the type around it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum MemberLookup {
    Nowhere,
    /// In the body of the class, but not inside its methods, as in Python.
    ClassBody,
    /// Anywhere inside the type or a subtype, as in Java.
    Inside,
}

/// What a second binding of a local variable does to the first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rebinding {
    /// It is the same variable, which may now hold either value.
    Adds,
    /// It is a new variable, as after Rust's `let`.
    Shadows,
}

/// Where members can be added to a type outside its own declaration.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extensions {
    None,
    /// In the other files of its folder, as Go's methods.
    SameFolder,
    /// In any file, and to foreign types too, as by Rust's `impl` or Ruby's reopening of a class.
    Anywhere,
}

/// How a type comes to implement an interface.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Conformance {
    /// By saying so.
    Declared,
    /// By saying so, though a type that merely has the members passes too, as in TypeScript.
    DeclaredOrStructural,
    /// By having the methods, as in Go.
    Structural,
}

/// Where an import or an unbound name leads. Several origins mean that it leads to all of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The module that this file is.
    File(RelPath),
    /// What this file binds by the name at its top level.
    TopLevelOf(RelPath),
    /// Something that spans files, in a form that [`Naming::find_in_package`] understands.
    Package(String),
    /// The same, where the name may equally be a variable whose declaration is out of sight.
    PossiblePackage(String),
    /// A module of the language's standard library.
    Standard(String),
    /// A package outside the root, which a manifest lists.
    Dependency(String),
    Unknown,
}

/// A file that imports something, and the repository around it.
pub(crate) struct Importer<'a> {
    pub files: &'a dyn Files,
    pub path: &'a RelPath,
    pub names: &'a Names,
}

/// What a language may ask about the repository.
pub(crate) trait Files {
    fn exists(&self, path: &RelPath) -> bool;
    fn is_folder(&self, path: &RelPath) -> bool;
    /// The files directly in a folder, in order.
    fn in_folder(&self, folder: &RelPath) -> &[RelPath];
    /// The files and folders whose paths end in `tail`, such as `db/pool.py`.
    fn ending_in(&self, tail: &str) -> Vec<&RelPath>;
    /// Whether the name of any file ends in this text, such as `.kt`.
    fn has_any(&self, ending: &str) -> bool;
    /// Whether a file has this text anywhere, which is cheaper to find out than what it declares.
    fn mentions(&self, path: &RelPath, text: &str) -> bool;
    fn names(&self, path: &RelPath) -> Option<Rc<Names>>;
    /// The files of the importer's family that may declare or extend a type of this name.
    fn declaring_type(&self, importer: &RelPath, name: &str) -> Vec<RelPath>;
    /// `None` if there is no such file, or it does not parse. The reply then says so.
    fn manifest(&self, path: &RelPath) -> Option<Rc<Manifest>>;
    /// The manifests called `file_name` that declare the package `name`, or that mention it and do not parse.
    fn declaring_package(&self, file_name: &str, name: &str) -> Vec<RelPath>;
}

impl Importer<'_> {
    pub fn folder(&self) -> RelPath {
        self.path.folder()
    }

    /// The files called `file_name` in the importer's folder and in those above it, the nearest first.
    pub fn files_above(&self, file_name: &str) -> Vec<RelPath> {
        let candidates = self
            .path
            .and_folders()
            .skip(1)
            .map(|folder| folder.reach(file_name));
        candidates.filter(|path| self.files.exists(path)).collect()
    }

    /// Those of them that parse as manifests.
    pub fn manifests_above(&self, file_name: &str) -> Vec<Rc<Manifest>> {
        let paths = self.files_above(file_name);
        paths
            .iter()
            .filter_map(|path| self.files.manifest(path))
            .collect()
    }
}
