//! Outlines of file contents, remembered by content so that none is ever stale.

use std::sync::Arc;

use super::text::{Digest, digest};
use super::{Text, decode};
use crate::base::cache::Cache;
use crate::base::path::RelPath;
use crate::outline::{Language, Outline, Skipped};

const GENERATION_BYTES: usize = 8 << 20;

/// Enough for a shebang, and for telling apart languages that share an extension.
const DETECT_BYTES: usize = 8 << 10;

type Parsed = Result<Arc<Outline>, Skipped>;

#[derive(Default)]
pub(crate) struct Outlines(Cache<(Language, Digest), Parsed, GENERATION_BYTES>);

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
        text: &Text,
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

    fn parse(&self, language: Language, text: &str, digest: Digest) -> Parsed {
        if let Some(known) = self.0.get(&(language, digest)) {
            return known;
        }
        let parsed = Outline::of(language, text).map(Arc::new);
        let definitions = parsed.as_deref().map_or(&[][..], Outline::definitions);
        let strings: usize = definitions
            .iter()
            .map(|each| each.name.len() + each.signature.len() + 32)
            .sum();
        self.0.insert(
            (language, digest),
            parsed.clone(),
            size_of_val(definitions) + strings,
        );
        parsed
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
}
