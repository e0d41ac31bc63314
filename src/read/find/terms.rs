//! Sets and counts of a query's terms, and what the terms are worth among some texts: the rarer, the more.

/// A [`TermSet`] has a bit for each.
pub(super) const MAX_TERMS: usize = 32;

/// Some of a query's terms, by their indexes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct TermSet(u32);

impl TermSet {
    pub fn insert(&mut self, term: usize) {
        self.0 |= 1 << term;
    }

    pub fn contains(self, term: usize) -> bool {
        self.0 & (1 << term) != 0
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    /// The term before each of these, in the query's order.
    pub fn predecessors(self) -> Self {
        Self(self.0 >> 1)
    }
}

impl FromIterator<usize> for TermSet {
    fn from_iter<I: IntoIterator<Item = usize>>(terms: I) -> Self {
        let mut set = Self::default();
        for term in terms {
            set.insert(term);
        }
        set
    }
}

/// How often a text has each term.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct TermCounts([u16; MAX_TERMS]);

impl TermCounts {
    pub fn add(&mut self, term: usize) {
        self.0[term] = self.0[term].saturating_add(1);
    }

    pub fn has(&self, term: usize) -> bool {
        self.0[term] > 0
    }
}

/// The worth of each term.
pub(super) struct Worth(Vec<f64>);

impl Worth {
    /// Each term's own weight, times its rarity among `total` texts. `counts` need only be of those that have any term.
    pub fn by_rarity(
        weights: impl Iterator<Item = f64>,
        counts: &[&TermCounts],
        total: usize,
    ) -> Self {
        let worth_of = |(term, weight): (usize, f64)| {
            let having = counts.iter().filter(|counts| counts.has(term)).count();
            weight * rarity(having, total)
        };
        Self(weights.enumerate().map(worth_of).collect())
    }

    /// The same proportions, with a sum of 1.
    pub fn as_shares(&self) -> Self {
        let sum: f64 = self.0.iter().sum();
        Self(self.0.iter().map(|worth| worth / sum).collect())
    }

    pub fn of(&self, terms: TermSet) -> f64 {
        (0..self.0.len())
            .filter(|term| terms.contains(*term))
            .map(|term| self.0[term])
            .sum()
    }

    /// The BM25 score of a text, with the usual `k1` of 1.2. `length` is the text's over the usual one, and `damping`
    /// is BM25's `b`: how much that counts against it.
    pub fn bm25(&self, counts: &TermCounts, length: f64, damping: f64) -> f64 {
        let saturation = 1.2 * (1.0 - damping + damping * length);
        let terms = self.0.iter().zip(counts.0.map(f64::from));
        terms
            .map(|(worth, count)| worth * 2.2 * count / (count + saturation))
            .sum()
    }
}

/// The inverse document frequency of a term that `having` of `total` texts have.
pub(super) fn rarity(having: usize, total: usize) -> f64 {
    ((total as f64 + 1.0) / (having as f64 + 0.5)).ln()
}
