//! Proves that two texts differ only in what their language does not read.
//!
//! Each text is reduced to its `form`: its tokens, the shape of its syntax tree, the line breaks that matter, and its
//! comments with their places. Texts with equal forms mean the same.
//!
//! Equal trees alone would prove little, because tree-sitter's grammars accept more than the languages do. So there is
//! no proof in a language without `rules`, and a language gets those only together with an oracle in
//! `checks/layout.py`, which holds them to the language's own parser under random edits.

mod comments;
mod form;
mod imports;
mod proof;
mod rules;

pub(crate) use form::Leeway;
pub(crate) use proof::LayoutProof;
pub(super) use rules::{CodeToken, LayoutRules, LineBreak, Site};
