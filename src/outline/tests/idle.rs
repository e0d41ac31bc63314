//! The law of idle code: cutting it changes nothing that is known of a wanted word.

use std::collections::BTreeSet;

use super::sample;
use crate::outline::Language;
use crate::outline::names::{Names, ScopeId, WantedWords};

/// For each occurrence of the word: its line, its kind, whether it declares, and the lines of the scopes that bind it.
fn facts(names: &Names, word: &str) -> Vec<String> {
    let mut facts = Vec::new();
    for occurrence in names.occurrences.iter().filter(|each| each.name == word) {
        let scopes = names.outwards_from(occurrence.scope);
        let binders: Vec<_> = scopes
            .filter(|id| *id != ScopeId::FILE && !names.bound(*id, word).is_empty())
            .map(|id| names[id].line)
            .collect();
        let declares = occurrence.declares.is_some();
        facts.push(format!(
            "{} {:?} {declares} {binders:?}",
            occurrence.line, occurrence.kind
        ));
    }
    facts
}

#[test]
fn each_word_of_each_sample_is_read_as_in_the_whole_text() {
    for extension in ["go", "java", "jsx", "rs", "ts", "tsx"] {
        let (text, _) = sample(extension);
        let language = Language::detect(format!("a.{extension}").as_bytes(), b"").unwrap();
        let whole = Names::of(language, text, &WantedWords::All).unwrap();
        let words: BTreeSet<_> = whole.occurrences.iter().map(|each| &each.name).collect();
        for word in words {
            let cut = Names::of(language, text, &WantedWords::of([word.clone()])).unwrap();
            assert_eq!(
                facts(&cut, word),
                facts(&whole, word),
                "{word} in {extension}"
            );
        }
    }
}
