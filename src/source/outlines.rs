//! Outlines of file contents, remembered by content so that none is ever stale.

use std::sync::Arc;

use quick_cache::sync::Cache;
use quick_cache::{OptionsBuilder, Weighter};

use super::text::{Digest, digest};
use super::{FileText, decode};
use crate::base::path::RelPath;
use crate::outline::{Language, Outline, Skipped};

const CACHE_BYTES: u64 = 16 << 20;

/// Enough for a shebang, and for telling apart languages that share an extension.
const DETECT_BYTES: usize = 8 << 10;

type Key = (Language, Digest);

pub(crate) struct Outlines(Cache<Key, Arc<Outline>, HeapBytes>);

#[derive(Clone)]
struct HeapBytes;

impl Weighter<Key, Arc<Outline>> for HeapBytes {
    /// A huge outline counts as half the cache, so that it is kept at all.
    fn weight(&self, _: &Key, outline: &Arc<Outline>) -> u64 {
        let definitions = outline.definitions().iter();
        let bytes =
            definitions.map(|each| size_of_val(each) + each.name.len() + each.signature.len() + 32);
        (128 + bytes.sum::<usize>() as u64).min(CACHE_BYTES / 2)
    }
}

impl Default for Outlines {
    fn default() -> Self {
        let options = OptionsBuilder::new()
            .shards(1)
            .estimated_items_capacity(1000)
            .weight_capacity(CACHE_BYTES)
            .build()
            .expect("both capacities are set");
        Self(Cache::with_options(
            options,
            HeapBytes,
            Default::default(),
            Default::default(),
        ))
    }
}

impl Outlines {
    /// The outline of a file's raw bytes, from the work tree or from git, if it has one.
    pub fn of_bytes(&self, path: &RelPath, bytes: &[u8]) -> Option<Arc<Outline>> {
        let text = decode(bytes)?;
        self.parse(detect(path, &text)?, &text, digest(&text)).ok()
    }

    /// The language and outline of a text, or the reason why it has none.
    pub fn of_text(
        &self,
        path: &RelPath,
        text: &FileText,
    ) -> Result<(Language, Arc<Outline>), NoOutline> {
        let Some((text, digest)) = text.whole() else {
            let has_grammar = detect(path, "").is_some();
            return Err(if has_grammar {
                NoOutline::Skipped(Skipped::TooLarge)
            } else {
                NoOutline::NoGrammar
            });
        };
        let language = detect(path, text).ok_or(NoOutline::NoGrammar)?;
        Ok((
            language,
            self.parse(language, text, digest)
                .map_err(NoOutline::Skipped)?,
        ))
    }

    /// A failure is not remembered.
    fn parse(
        &self,
        language: Language,
        text: &str,
        digest: Digest,
    ) -> Result<Arc<Outline>, Skipped> {
        let parse = || Outline::of(language, text).map(Arc::new);
        self.0.get_or_insert_with(&(language, digest), parse)
    }
}

/// Why a text has no outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NoOutline {
    NoGrammar,
    Skipped(Skipped),
}

impl std::fmt::Display for NoOutline {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::NoGrammar => f.write_str("there is no grammar for this kind of file"),
            Self::Skipped(reason) => reason.fmt(f),
        }
    }
}

fn detect(path: &RelPath, text: &str) -> Option<Language> {
    Language::detect(
        path.as_bytes(),
        &text.as_bytes()[..text.len().min(DETECT_BYTES)],
    )
}

#[cfg(all(test, feature = "lang-python"))]
mod tests {
    use super::*;

    #[test]
    fn the_same_content_is_parsed_once_and_other_content_anew() {
        let (outlines, path) = (Outlines::default(), RelPath::new("a.py"));
        let of = |text: &str| outlines.of_bytes(&path, text.as_bytes()).unwrap();
        assert!(Arc::ptr_eq(&of("def a(): pass"), &of("def a(): pass")));
        assert_eq!(of("def b(): pass").definitions()[0].name, "b");
    }

    #[test]
    fn a_failure_is_not_remembered() {
        let (outlines, text) = (Outlines::default(), "def a(): pass");
        let language = detect(&RelPath::new("a.py"), text).unwrap();
        let too_large = " ".repeat(crate::outline::MAX_BYTES + 1);
        assert!(outlines.parse(language, &too_large, digest(text)).is_err());
        assert!(outlines.parse(language, text, digest(text)).is_ok());
    }
}
