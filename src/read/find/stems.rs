//! Finds where the stems of a query's terms may begin in a text. Every byte of every file passes through here.
//!
//! Three tables say which terms can have a given first, second and third byte. Unlike the steps of an automaton, the
//! look-ups for one place do not wait for those of the place before, so the processor does several at once.

use super::terms::TermSet;
use super::vocabulary::Term;

const PREFIX_BYTES: usize = 3;

pub(super) struct StemFinder {
    terms_by_byte: Box<[[TermSet; 256]; PREFIX_BYTES]>,
    /// For each term, the ways to write its stem. Case is ignored in ASCII only, so "платеж" also has one with a capital.
    spellings: Vec<Vec<String>>,
}

/// A place where a text has the stem of a term, perhaps inside another word.
pub(super) struct StemMatch {
    pub term: usize,
    pub bytes: std::ops::Range<usize>,
}

impl StemFinder {
    /// Each stem has two bytes or more.
    pub fn new(terms: &[Term]) -> Self {
        let spellings: Vec<_> = terms.iter().map(|term| spellings_of(&term.stem)).collect();
        let mut terms_by_byte = Box::new([[TermSet::default(); 256]; PREFIX_BYTES]);
        for (term, own) in spellings.iter().enumerate() {
            for spelling in own {
                for (place, table) in terms_by_byte.iter_mut().enumerate() {
                    if let Some(byte) = spelling.as_bytes().get(place) {
                        table[usize::from(byte.to_ascii_lowercase())].insert(term);
                        table[usize::from(byte.to_ascii_uppercase())].insert(term);
                    } else {
                        table.iter_mut().for_each(|terms| terms.insert(term));
                    }
                }
            }
        }
        Self {
            terms_by_byte,
            spellings,
        }
    }

    /// In the order of their starts.
    pub fn matches<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = StemMatch> + 'a {
        let mut start = 0;
        let mut next_start = 0;
        let mut untried = TermSet::default().iter();
        std::iter::from_fn(move || {
            loop {
                for term in untried.by_ref() {
                    if let Some(length) = self.length_at(term, &text[start..]) {
                        let bytes = start..start + length;
                        return Some(StemMatch { term, bytes });
                    }
                }
                let (skipped, terms) = self.first_prefix(&text[next_start..])?;
                start = next_start + skipped;
                next_start = start + 1;
                untried = terms.iter();
            }
        })
    }

    /// The first offset at which some stems' first bytes stand, and their terms.
    fn first_prefix(&self, text: &[u8]) -> Option<(usize, TermSet)> {
        let [first, second, third] = &*self.terms_by_byte;
        let terms_of = |bytes: &[u8]| {
            first[usize::from(bytes[0])]
                .intersection(second[usize::from(bytes[1])])
                .intersection(third[usize::from(bytes[2])])
        };
        if let Some(offset) = text
            .windows(PREFIX_BYTES)
            .position(|bytes| !terms_of(bytes).is_empty())
        {
            return Some((offset, terms_of(&text[offset..])));
        }
        // A stem of two bytes may end the text.
        let [one, two] = *text.last_chunk::<2>()?;
        Some((text.len() - 2, terms_of(&[one, two, 0])))
    }

    /// The length of the term's stem, if `text` begins with it.
    fn length_at(&self, term: usize, text: &[u8]) -> Option<usize> {
        let begins_text = |stem: &&String| {
            text.get(..stem.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(stem.as_bytes()))
        };
        self.spellings[term]
            .iter()
            .find(begins_text)
            .map(String::len)
    }
}

fn spellings_of(stem: &str) -> Vec<String> {
    let mut spellings = vec![stem.to_owned()];
    let mut rest = stem.chars();
    if let Some(first) = rest.next()
        && !first.is_ascii()
        && first.is_lowercase()
    {
        spellings.push(first.to_uppercase().chain(rest).collect());
    }
    spellings
}

#[cfg(test)]
mod tests {
    use super::super::sections::lines_of;
    use super::super::vocabulary::Vocabulary;
    use super::*;

    #[test]
    fn it_finds_what_trying_every_place_finds() {
        let terms = Vocabulary::of(&lines_of("ab abc bca cc abcab", false)).terms;
        let finder = StemFinder::new(&terms);
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let text: Vec<_> = (0..random.usize(0..12))
                .map(|_| b"abcAB "[random.usize(0..6)])
                .collect();
            let mut expected = Vec::new();
            for start in 0..text.len() {
                for (index, term) in terms.iter().enumerate() {
                    if text[start..]
                        .to_ascii_lowercase()
                        .starts_with(term.stem.as_bytes())
                    {
                        expected.push((start, index));
                    }
                }
            }
            let found: Vec<_> = finder
                .matches(&text)
                .map(|each| (each.bytes.start, each.term))
                .collect();
            assert_eq!(found, expected, "{:?}", String::from_utf8_lossy(&text));
        }
    }
}
