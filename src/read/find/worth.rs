//! What the terms of a query are worth among some texts: the rarer, the more.

use crate::read::query::{MAX_TERMS, Query};

/// How often a text has each term.
pub(super) type Counts = [u16; MAX_TERMS];

pub(super) struct Worth(Vec<f64>);

impl Worth {
    /// `counts` need only be of those among the `total` texts that have any term.
    pub fn by_rarity<'a>(
        query: &Query,
        counts: impl Iterator<Item = &'a Counts> + Clone,
        total: usize,
    ) -> Self {
        let each = query.terms.iter().enumerate().map(|(index, term)| {
            let having = counts.clone().filter(|counts| counts[index] > 0).count();
            term.weight * rarity(having, total)
        });
        Self(each.collect())
    }

    /// The same proportions, with a sum of 1.
    pub fn as_shares(&self) -> Self {
        let sum: f64 = self.0.iter().sum();
        Self(self.0.iter().map(|worth| worth / sum).collect())
    }

    /// Of a set of terms, as bits.
    pub fn of(&self, terms: u32) -> f64 {
        let among = (0..self.0.len()).filter(|index| terms >> index & 1 == 1);
        among.map(|index| self.0[index]).sum()
    }

    /// `length` is the text's, over the usual one. `damping` says how much that counts against it.
    pub fn bm25(&self, counts: &Counts, length: f64, damping: f64) -> f64 {
        let saturation = 1.2 * (1.0 - damping + damping * length);
        let each = self.0.iter().zip(counts.map(f64::from));
        each.map(|(worth, count)| worth * 2.2 * count / (count + saturation))
            .sum()
    }
}

pub(super) fn rarity(having: usize, total: usize) -> f64 {
    ((total as f64 + 1.0) / (having as f64 + 0.5)).ln()
}
