//! The languages, one file each.
//!
//! `docs/outlines.md` says how to add one, and `entry.rs` what each field of its entry means.

#[cfg(feature = "lang-bash")]
mod bash;
#[cfg(any(feature = "lang-c", feature = "lang-cpp"))]
mod c;
#[cfg(feature = "lang-csharp")]
mod csharp;
#[cfg(feature = "lang-css")]
mod css;
#[cfg(any(feature = "lang-javascript", feature = "lang-typescript"))]
mod ecmascript;
#[cfg(feature = "lang-elixir")]
mod elixir;
#[cfg(feature = "lang-go")]
mod go;
#[cfg(feature = "lang-html")]
mod html;
#[cfg(feature = "lang-java")]
mod java;
#[cfg(feature = "lang-javascript")]
mod javascript;
#[cfg(feature = "lang-json")]
mod json;
#[cfg(feature = "lang-kotlin")]
mod kotlin;
#[cfg(feature = "lang-lua")]
mod lua;
#[cfg(feature = "lang-markdown")]
mod markdown;
#[cfg(feature = "lang-php")]
mod php;
#[cfg(feature = "lang-python")]
mod python;
#[cfg(feature = "lang-markdown")]
mod restructuredtext;
#[cfg(feature = "lang-ruby")]
mod ruby;
#[cfg(feature = "lang-rust")]
mod rust;
#[cfg(feature = "lang-scala")]
mod scala;
#[cfg(feature = "lang-sql")]
mod sql;
#[cfg(feature = "lang-swift")]
mod swift;
#[cfg(feature = "lang-toml")]
mod toml;
#[cfg(feature = "lang-typescript")]
mod typescript;
#[cfg(feature = "lang-yaml")]
mod yaml;

use super::entry::LanguageEntry;

pub(super) static ALL: &[&LanguageEntry] = &[
    #[cfg(feature = "lang-bash")]
    &bash::ENTRY,
    #[cfg(feature = "lang-c")]
    &c::C,
    #[cfg(feature = "lang-cpp")]
    &c::CPP,
    #[cfg(feature = "lang-csharp")]
    &csharp::ENTRY,
    #[cfg(feature = "lang-css")]
    &css::ENTRY,
    #[cfg(feature = "lang-elixir")]
    &elixir::ENTRY,
    #[cfg(feature = "lang-go")]
    &go::ENTRY,
    #[cfg(feature = "lang-html")]
    &html::ENTRY,
    #[cfg(feature = "lang-java")]
    &java::ENTRY,
    #[cfg(feature = "lang-javascript")]
    &javascript::ENTRY,
    #[cfg(feature = "lang-json")]
    &json::ENTRY,
    #[cfg(feature = "lang-kotlin")]
    &kotlin::ENTRY,
    #[cfg(feature = "lang-lua")]
    &lua::ENTRY,
    #[cfg(feature = "lang-markdown")]
    &markdown::ENTRY,
    #[cfg(feature = "lang-php")]
    &php::ENTRY,
    #[cfg(feature = "lang-python")]
    &python::ENTRY,
    #[cfg(feature = "lang-markdown")]
    &restructuredtext::ENTRY,
    #[cfg(feature = "lang-ruby")]
    &ruby::ENTRY,
    #[cfg(feature = "lang-rust")]
    &rust::ENTRY,
    #[cfg(feature = "lang-scala")]
    &scala::ENTRY,
    #[cfg(feature = "lang-sql")]
    &sql::ENTRY,
    #[cfg(feature = "lang-swift")]
    &swift::ENTRY,
    #[cfg(feature = "lang-toml")]
    &toml::ENTRY,
    #[cfg(feature = "lang-typescript")]
    &typescript::ENTRY,
    #[cfg(feature = "lang-typescript")]
    &typescript::TSX,
    #[cfg(feature = "lang-typescript")]
    &typescript::FLOW,
    #[cfg(feature = "lang-typescript")]
    &typescript::SVELTE,
    #[cfg(feature = "lang-typescript")]
    &typescript::VUE,
    #[cfg(feature = "lang-yaml")]
    &yaml::ENTRY,
];
