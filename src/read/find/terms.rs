//! Sets and counts of a query's terms, and what the terms are worth among some texts: the rarer, the more.

/// A [`TermSet`] has a bit for each.
pub(super) const MAX_TERMS: usize = 64;
/// A [`PairSet`] has a bit for each.
const MAX_PAIRS: usize = 64;

/// Some of a query's terms, or of its [`Pairs`], by their indexes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct IndexSet(u64);

pub(super) type TermSet = IndexSet;
pub(super) type PairSet = IndexSet;

impl IndexSet {
    pub fn insert(&mut self, index: usize) {
        self.0 |= 1 << index;
    }

    pub fn contains(self, index: usize) -> bool {
        self.0 & (1 << index) != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn union(self, others: Self) -> Self {
        Self(self.0 | others.0)
    }

    pub fn intersection(self, others: Self) -> Self {
        Self(self.0 & others.0)
    }

    pub fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            if rest == 0 {
                return None;
            }
            let lowest = rest.trailing_zeros() as usize;
            rest &= rest - 1;
            Some(lowest)
        })
    }
}

impl FromIterator<usize> for IndexSet {
    fn from_iter<I: IntoIterator<Item = usize>>(indexes: I) -> Self {
        let mut set = Self::default();
        for index in indexes {
            set.insert(index);
        }
        set
    }
}

/// The first [`MAX_PAIRS`] distinct pairs of terms that follow each other in a query.
pub(super) struct Pairs {
    pairs: Vec<(usize, usize)>,
    /// By the first term and then the second.
    indexes: Vec<[Option<u8>; MAX_TERMS]>,
}

impl Pairs {
    pub fn index_of(&self, first: usize, second: usize) -> Option<usize> {
        self.indexes[first][second].map(usize::from)
    }
}

impl FromIterator<(usize, usize)> for Pairs {
    fn from_iter<I: IntoIterator<Item = (usize, usize)>>(neighbours: I) -> Self {
        let mut pairs = Vec::new();
        let mut indexes = vec![[None; MAX_TERMS]; MAX_TERMS];
        for (first, second) in neighbours {
            if first != second && pairs.len() < MAX_PAIRS && indexes[first][second].is_none() {
                indexes[first][second] = Some(pairs.len() as u8);
                pairs.push((first, second));
            }
        }
        Self { pairs, indexes }
    }
}

/// How often a text has each term.
#[derive(Clone)]
pub(super) struct TermCounts {
    counts: [u16; MAX_TERMS],
    pub present: TermSet,
}

impl Default for TermCounts {
    fn default() -> Self {
        Self {
            counts: [0; MAX_TERMS],
            present: TermSet::default(),
        }
    }
}

impl TermCounts {
    pub fn add(&mut self, term: usize) {
        self.counts[term] = self.counts[term].saturating_add(1);
        self.present.insert(term);
    }
}

/// The constants of the BM25 formula.
#[derive(Clone, Copy)]
pub(super) struct Bm25 {
    /// `k1`: at so many times, a term has half its worth.
    pub saturation: f64,
    /// `b`: how much being longer than usual counts against a text, from 0 to 1.
    pub damping: f64,
}

/// The share of each term in the worth of them all.
pub(super) struct Worth(Vec<f64>);

impl Worth {
    /// `worth_of` gets a term and its rarity among `total` texts. `present` need only be of the texts that have any
    /// term. A term that none has is worth nothing.
    pub fn among(
        present: impl Iterator<Item = TermSet>,
        total: usize,
        worth_of: impl Fn(usize, f64) -> f64,
    ) -> Self {
        let mut having = [0; MAX_TERMS];
        for term in present.flat_map(TermSet::iter) {
            having[term] += 1;
        }
        let mut shares = vec![0.0; MAX_TERMS];
        for (term, texts) in having.into_iter().enumerate() {
            if texts > 0 {
                shares[term] = worth_of(term, rarity(texts, total));
            }
        }
        let sum = shares.iter().sum();
        Self(shares.iter().map(|worth| ratio(*worth, sum)).collect())
    }

    pub fn of(&self, terms: TermSet) -> f64 {
        terms.iter().map(|term| self.0[term]).sum()
    }

    /// The worth of the best of `terms`, over that of the query's best. Unlike a share, it does not shrink as the query
    /// grows.
    pub fn of_best(&self, terms: TermSet) -> f64 {
        let best = terms.iter().map(|term| self.0[term]).fold(0.0, f64::max);
        ratio(best, self.0.iter().copied().fold(0.0, f64::max))
    }

    pub fn of_phrases(&self, pairs: &Pairs, found: PairSet) -> f64 {
        let found = found.iter().map(|index| pairs.pairs[index]);
        found
            .map(|(first, second)| (self.0[first] * self.0[second]).sqrt())
            .sum()
    }

    /// The score of a text, from 0 to 1. `length` is the text's over the usual one.
    pub fn bm25(&self, counts: &TermCounts, length: f64, constants: Bm25) -> f64 {
        let half = constants.saturation * (1.0 - constants.damping + constants.damping * length);
        let score_of = |term: usize| {
            let count = f64::from(counts.counts[term]);
            self.0[term] * count / (count + half)
        };
        counts.present.iter().map(score_of).sum()
    }
}

/// The inverse document frequency of a term that `having` of `total` texts have.
pub(super) fn rarity(having: usize, total: usize) -> f64 {
    ((total as f64 + 1.0) / (having as f64 + 0.5)).ln()
}

/// 0 where `whole` is.
pub(super) fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

/// Divides one signal of each item by its highest value, or by `least` if that is more.
pub(super) fn relative_to_best<'a>(values: impl Iterator<Item = &'a mut f64>, least: f64) {
    let values: Vec<_> = values.collect();
    let best = values.iter().map(|value| **value).fold(least, f64::max);
    for value in values {
        *value = ratio(*value, best);
    }
}
