//! The table of languages. To add one: a row here, a file in `queries/`, and its grammar behind a feature.

use std::borrow::Cow;

use super::found::Found;
use super::grammar::{Keep, buffers};
use super::lex::Syntax;
use super::{mask, scan};

pub(super) enum OutlineReader {
    /// Query files to run on the grammar's tree, and what to keep of the text if not all of it.
    Query(&'static [&'static str], Option<&'static Keep>),
    Scanner(fn(&str) -> Vec<Found>),
}

/// The lists are separated by spaces.
pub(super) struct LanguageEntry {
    pub(super) name: &'static str,
    pub(super) extensions: &'static str,
    pub(super) file_names: &'static str,
    /// Without a version number.
    pub(super) interpreters: &'static str,
    pub(super) syntax: Syntax,
    /// What joins the parts of a qualified name.
    pub(super) separator: &'static str,
    pub(super) grammar: Option<fn() -> tree_sitter::Language>,
    /// Whether the grammar can be given this text without overrunning a buffer of its own.
    pub(super) can_take: fn(&str) -> bool,
    /// Hides from the reader what it would stumble on.
    pub(super) mask: fn(&str) -> Cow<'_, str>,
    pub(super) reader: OutlineReader,
    /// Whether the grammar is for only a part of the file, which the mask picks.
    pub(super) is_embedded: bool,
}

const PLAIN: LanguageEntry = LanguageEntry {
    name: "",
    extensions: "",
    file_names: "",
    interpreters: "",
    syntax: Syntax::Markup,
    separator: ".",
    grammar: None,
    can_take: |_| true,
    mask: |text| text.into(),
    reader: OutlineReader::Query(&[], None),
    is_embedded: false,
};

const TYPESCRIPT: OutlineReader = OutlineReader::Query(
    &[
        include_str!("queries/typescript.scm"),
        include_str!("queries/ecmascript.scm"),
    ],
    Some(&Keep::SCRIPT),
);

pub(super) const TABLE: &[LanguageEntry] = &[
    #[cfg(feature = "lang-bash")]
    LanguageEntry {
        name: "bash",
        extensions: "sh bash zsh ksh bats ebuild",
        file_names: ".bashrc .bash_profile .bash_aliases .profile .zshrc .zprofile PKGBUILD APKBUILD",
        interpreters: "sh bash dash zsh ksh ash",
        syntax: Syntax::Hash,
        grammar: Some(|| tree_sitter_bash::LANGUAGE.into()),
        mask: mask::shell,
        reader: OutlineReader::Query(&[include_str!("queries/bash.scm")], None),
        ..PLAIN
    },
    #[cfg(feature = "lang-c")]
    LanguageEntry {
        name: "c",
        extensions: "c h",
        syntax: Syntax::C,
        separator: "::",
        grammar: Some(|| tree_sitter_c::LANGUAGE.into()),
        reader: OutlineReader::Scanner(scan::c),
        ..PLAIN
    },
    #[cfg(feature = "lang-cpp")]
    LanguageEntry {
        name: "cpp",
        extensions: "cc cpp cxx c++ hh hpp hxx h++ h inl ipp tcc tpp cppm ixx cu cuh ino",
        syntax: Syntax::C,
        separator: "::",
        grammar: Some(|| tree_sitter_cpp::LANGUAGE.into()),
        reader: OutlineReader::Scanner(scan::c),
        ..PLAIN
    },
    #[cfg(feature = "lang-csharp")]
    LanguageEntry {
        name: "csharp",
        extensions: "cs csx",
        syntax: Syntax::CSharp,
        grammar: Some(|| tree_sitter_c_sharp::LANGUAGE.into()),
        reader: OutlineReader::Query(&[include_str!("queries/csharp.scm")], Some(&Keep::CSHARP)),
        ..PLAIN
    },
    #[cfg(feature = "lang-css")]
    LanguageEntry {
        name: "css",
        extensions: "css",
        syntax: Syntax::Css,
        separator: " > ",
        grammar: Some(|| tree_sitter_css::LANGUAGE.into()),
        reader: OutlineReader::Query(&[include_str!("queries/css.scm")], Some(&Keep::NESTED)),
        ..PLAIN
    },
    #[cfg(feature = "lang-elixir")]
    LanguageEntry {
        name: "elixir",
        extensions: "ex exs",
        interpreters: "elixir",
        syntax: Syntax::Hash,
        grammar: Some(|| tree_sitter_elixir::LANGUAGE.into()),
        reader: OutlineReader::Query(&[include_str!("queries/elixir.scm")], None),
        ..PLAIN
    },
    #[cfg(feature = "lang-go")]
    LanguageEntry {
        name: "go",
        extensions: "go",
        syntax: Syntax::Go,
        grammar: Some(|| tree_sitter_go::LANGUAGE.into()),
        reader: OutlineReader::Query(&[include_str!("queries/go.scm")], Some(&Keep::GO)),
        ..PLAIN
    },
    #[cfg(feature = "lang-html")]
    LanguageEntry {
        name: "html",
        extensions: "html htm xhtml",
        separator: " > ",
        grammar: Some(|| tree_sitter_html::LANGUAGE.into()),
        reader: OutlineReader::Query(&[include_str!("queries/html.scm")], None),
        ..PLAIN
    },
    #[cfg(feature = "lang-java")]
    LanguageEntry {
        name: "java",
        extensions: "java",
        interpreters: "java",
        syntax: Syntax::Java,
        grammar: Some(|| tree_sitter_java::LANGUAGE.into()),
        reader: OutlineReader::Query(&[include_str!("queries/java.scm")], Some(&Keep::JAVA)),
        ..PLAIN
    },
    #[cfg(feature = "lang-javascript")]
    LanguageEntry {
        name: "javascript",
        extensions: "js mjs cjs jsx",
        interpreters: "node nodejs bun zx",
        syntax: Syntax::JavaScript,
        grammar: Some(|| tree_sitter_javascript::LANGUAGE.into()),
        reader: OutlineReader::Query(
            &[
                include_str!("queries/javascript.scm"),
                include_str!("queries/ecmascript.scm"),
            ],
            Some(&Keep::SCRIPT),
        ),
        ..PLAIN
    },
    #[cfg(feature = "lang-json")]
    LanguageEntry {
        name: "json",
        extensions: "json jsonc json5 webmanifest",
        file_names: ".babelrc .eslintrc composer.lock flake.lock Pipfile.lock",
        syntax: Syntax::Json,
        grammar: Some(|| tree_sitter_json::LANGUAGE.into()),
        reader: OutlineReader::Scanner(scan::json),
        ..PLAIN
    },
    #[cfg(feature = "lang-kotlin")]
    LanguageEntry {
        name: "kotlin",
        extensions: "kt kts",
        interpreters: "kotlin",
        syntax: Syntax::Kotlin,
        grammar: Some(|| tree_sitter_kotlin_ng::LANGUAGE.into()),
        mask: mask::kotlin,
        reader: OutlineReader::Query(&[include_str!("queries/kotlin.scm")], Some(&Keep::KOTLIN)),
        ..PLAIN
    },
    #[cfg(feature = "lang-lua")]
    LanguageEntry {
        name: "lua",
        extensions: "lua rockspec",
        interpreters: "lua luajit",
        syntax: Syntax::Dashes,
        grammar: Some(|| tree_sitter_lua::LANGUAGE.into()),
        reader: OutlineReader::Query(&[include_str!("queries/lua.scm")], None),
        ..PLAIN
    },
    #[cfg(feature = "lang-markdown")]
    LanguageEntry {
        name: "markdown",
        extensions: "md markdown mdx mdc",
        separator: " > ",
        reader: OutlineReader::Scanner(scan::markdown),
        ..PLAIN
    },
    #[cfg(feature = "lang-php")]
    LanguageEntry {
        name: "php",
        extensions: "php phtml",
        interpreters: "php",
        syntax: Syntax::Php,
        separator: "::",
        grammar: Some(|| tree_sitter_php::LANGUAGE_PHP.into()),
        reader: OutlineReader::Query(&[include_str!("queries/php.scm")], Some(&Keep::PHP)),
        ..PLAIN
    },
    #[cfg(feature = "lang-python")]
    LanguageEntry {
        name: "python",
        extensions: "py pyi pyw bzl",
        file_names: "SConstruct SConscript",
        interpreters: "python pypy uv",
        syntax: Syntax::Python,
        grammar: Some(|| tree_sitter_python::LANGUAGE.into()),
        can_take: buffers::shallow_indentation,
        reader: OutlineReader::Scanner(scan::python),
        ..PLAIN
    },
    #[cfg(feature = "lang-ruby")]
    LanguageEntry {
        name: "ruby",
        extensions: "rb rake gemspec ru podspec",
        file_names: "Gemfile Rakefile Vagrantfile Podfile Fastfile Guardfile",
        interpreters: "ruby jruby",
        syntax: Syntax::Hash,
        grammar: Some(|| tree_sitter_ruby::LANGUAGE.into()),
        can_take: buffers::few_open_strings,
        reader: OutlineReader::Query(&[include_str!("queries/ruby.scm")], None),
        ..PLAIN
    },
    #[cfg(feature = "lang-rust")]
    LanguageEntry {
        name: "rust",
        extensions: "rs",
        interpreters: "rust-script cargo",
        syntax: Syntax::Rust,
        separator: "::",
        grammar: Some(|| tree_sitter_rust::LANGUAGE.into()),
        reader: OutlineReader::Query(&[include_str!("queries/rust.scm")], Some(&Keep::RUST)),
        ..PLAIN
    },
    #[cfg(feature = "lang-scala")]
    LanguageEntry {
        name: "scala",
        extensions: "scala sc sbt",
        interpreters: "scala",
        syntax: Syntax::Scala,
        grammar: Some(|| tree_sitter_scala::LANGUAGE.into()),
        reader: OutlineReader::Query(&[include_str!("queries/scala.scm")], Some(&Keep::SCALA)),
        ..PLAIN
    },
    #[cfg(feature = "lang-sql")]
    LanguageEntry {
        name: "sql",
        extensions: "sql psql ddl",
        syntax: Syntax::Sql,
        grammar: Some(|| tree_sitter_sequel::LANGUAGE.into()),
        reader: OutlineReader::Scanner(scan::sql),
        ..PLAIN
    },
    #[cfg(feature = "lang-swift")]
    LanguageEntry {
        name: "swift",
        extensions: "swift",
        interpreters: "swift",
        syntax: Syntax::Swift,
        grammar: Some(|| tree_sitter_swift::LANGUAGE.into()),
        reader: OutlineReader::Query(&[include_str!("queries/swift.scm")], Some(&Keep::SWIFT)),
        ..PLAIN
    },
    #[cfg(feature = "lang-toml")]
    LanguageEntry {
        name: "toml",
        extensions: "toml",
        file_names: "Cargo.lock Pipfile poetry.lock uv.lock",
        syntax: Syntax::Hash,
        grammar: Some(|| tree_sitter_toml_ng::LANGUAGE.into()),
        reader: OutlineReader::Query(&[include_str!("queries/toml.scm")], None),
        ..PLAIN
    },
    #[cfg(feature = "lang-typescript")]
    LanguageEntry {
        name: "typescript",
        extensions: "ts mts cts",
        interpreters: "deno ts-node tsx",
        syntax: Syntax::JavaScript,
        grammar: Some(|| tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()),
        reader: TYPESCRIPT,
        ..PLAIN
    },
    #[cfg(feature = "lang-typescript")]
    LanguageEntry {
        name: "tsx",
        extensions: "tsx",
        syntax: Syntax::JavaScript,
        grammar: Some(|| tree_sitter_typescript::LANGUAGE_TSX.into()),
        reader: TYPESCRIPT,
        ..PLAIN
    },
    // JavaScript with Flow's types, which are closest to TypeScript's.
    #[cfg(feature = "lang-typescript")]
    LanguageEntry {
        name: "flow",
        extensions: "flow",
        syntax: Syntax::JavaScript,
        grammar: Some(|| tree_sitter_typescript::LANGUAGE_TSX.into()),
        reader: TYPESCRIPT,
        ..PLAIN
    },
    #[cfg(feature = "lang-typescript")]
    LanguageEntry {
        name: "svelte",
        extensions: "svelte",
        syntax: Syntax::JavaScript,
        grammar: Some(|| tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()),
        mask: mask::scripts,
        reader: TYPESCRIPT,
        is_embedded: true,
        ..PLAIN
    },
    #[cfg(feature = "lang-typescript")]
    LanguageEntry {
        name: "vue",
        extensions: "vue",
        syntax: Syntax::JavaScript,
        grammar: Some(|| tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()),
        mask: mask::scripts,
        reader: TYPESCRIPT,
        is_embedded: true,
        ..PLAIN
    },
    #[cfg(feature = "lang-markdown")]
    LanguageEntry {
        name: "restructuredtext",
        extensions: "rst",
        separator: " > ",
        reader: OutlineReader::Scanner(scan::restructured),
        ..PLAIN
    },
    #[cfg(feature = "lang-yaml")]
    LanguageEntry {
        name: "yaml",
        extensions: "yaml yml",
        file_names: ".clang-format .clang-tidy CITATION.cff",
        syntax: Syntax::Hash,
        grammar: Some(|| tree_sitter_yaml::LANGUAGE.into()),
        can_take: buffers::short_and_shallow,
        reader: OutlineReader::Scanner(scan::yaml),
        ..PLAIN
    },
];
