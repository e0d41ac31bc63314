//! What morsel knows about one language. Each file of `languages/` fills in one [`LanguageEntry`], and the engines read
//! its fields, so that no engine has to ask which language it is working on.

use std::borrow::Cow;

use super::conditions::Conditions;
use super::definition::Definition;
use super::found::Found;
use super::grammar::Keep;
use super::layout::LayoutRules;
use super::lex::Syntax;
use super::names::{NO_NAMING, Naming};
use super::visibility::VisibilityRules;

/// One language. Start from [`PLAIN`], and set the fields in which the language differs.
pub(super) struct LanguageEntry {
    /// As replies give it, in lower case.
    pub(super) name: &'static str,
    /// In lower case and without the dot. Where two languages list one, the first in `languages::ALL` has it.
    pub(super) extensions: &'static [&'static str],
    /// Whole names, such as `Gemfile`. They count before the extension.
    pub(super) file_names: &'static [&'static str],
    /// The programs that a shebang may name, without their version number: `python` for `python3.11`.
    pub(super) interpreters: &'static [&'static str],
    /// The files with another language's extension that this one takes over.
    pub(super) dialect: Option<Dialect>,
    /// Whether a file with one of `extensions` is in some other language, judging by its first bytes.
    pub(super) is_foreign: fn(extension: &str, head: &[u8]) -> bool,
    /// False for data and prose, such as JSON and Markdown.
    pub(super) is_code: bool,
    /// How comments and strings are written.
    pub(super) syntax: Syntax,
    /// What joins the parts of a qualified name.
    pub(super) separator: &'static str,
    pub(super) grammar: Option<fn() -> tree_sitter::Language>,
    /// Whether the grammar can be given this text without overrunning a buffer of its own.
    pub(super) can_take: fn(&str) -> bool,
    /// Whether the grammar is for only a part of the file, which `mask` picks.
    pub(super) is_embedded: bool,
    /// Overwrites what the reader would stumble on. The result has the same length, so offsets stay true.
    pub(super) mask: fn(&str) -> Cow<'_, str>,
    pub(super) reader: OutlineReader,
    /// How it declares and uses names, for finding references.
    pub(super) naming: &'static Naming,
    /// Corrects what the reader found, given the text without the mask.
    pub(super) refine: fn(&str, Vec<Found>) -> Vec<Found>,
    /// Whether a symbol names a definition in a notation that only this language has, such as Elixir's `total/1`.
    pub(super) is_native_name: fn(symbol: &str, &Namesake<'_>) -> bool,
    /// What a formatter may change. With `None`, no change is ever called layout. A language gets rules only together
    /// with an oracle in `checks/layout.py`.
    pub(super) layout: Option<&'static LayoutRules>,
    /// The kinds of node that are identifiers, besides those with `identifier` in their name.
    pub(super) identifier_kinds: &'static [&'static str],
    pub(super) conditions: Conditions,
    /// Whether the types of parameters are hints, which the language itself does not check.
    pub(super) has_type_hints: bool,
    /// What a function returns if its head does not say. It is empty where that is inferred, or may be anything.
    pub(super) unwritten_result: &'static str,
    pub(super) visibility: VisibilityRules,
}

/// The defaults of a [`LanguageEntry`].
pub(super) const PLAIN: LanguageEntry = LanguageEntry {
    name: "",
    extensions: &[],
    file_names: &[],
    interpreters: &[],
    dialect: None,
    is_foreign: |_, _| false,
    is_code: true,
    syntax: Syntax::Markup,
    separator: ".",
    grammar: None,
    can_take: |_| true,
    is_embedded: false,
    mask: |text| text.into(),
    reader: OutlineReader::Scanner(|_| Vec::new()),
    naming: &NO_NAMING,
    refine: |_, found| found,
    is_native_name: |_, _| false,
    layout: None,
    identifier_kinds: &[],
    conditions: Conditions::NONE,
    has_type_hints: false,
    unwritten_result: "",
    visibility: VisibilityRules::UNMARKED,
};

/// How the definitions of a text are found.
pub(super) enum OutlineReader {
    /// By a query on the grammar's tree. `docs/outlines.md` describes the notation.
    Query {
        /// The parts of the query, in order. For each node, the first pattern that matches applies.
        sources: &'static [&'static str],
        /// Which blocks in braces can hold definitions. The others are cut before the parse. `None` parses all.
        keep: Option<&'static Keep>,
    },
    /// By hand-written code, where the grammar is too slow or is derailed by real files.
    Scanner(fn(&str) -> Vec<Found>),
}

/// Files that have another language's extension, such as a C++ header named `.h`.
pub(super) struct Dialect {
    pub(super) extensions: &'static [&'static str],
    /// Whether a file that begins with these bytes is in the dialect.
    pub(super) is_used_by: fn(head: &[u8]) -> bool,
}

/// A definition that a symbol might name.
pub(super) struct Namesake<'a> {
    pub(super) definition: &'a Definition,
    /// All definitions of its file, in source order.
    pub(super) in_file: &'a [Definition],
    /// Whether a name in the common notation, such as `Order.total`, means `definition`.
    pub(super) answers_to: &'a dyn Fn(&str) -> bool,
}
