//! What speaks for a passage as the answer to a query. Its score is the sum of each signal times that signal's weight.
//!
//! To add one: add its field here, measure it in `score.rs`, give it a weight of 0 in `weights.rs`, and run
//! `benches/fit_ranking.py`.

use serde::Serialize;

/// A weight for each signal.
pub(super) type Weights = Signals;

macro_rules! signals {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// A "share" is of the worth of all the query's terms, from 0 to 1.
        #[derive(Clone, Copy, Default, Serialize)]
        pub(super) struct Signals {
            $($(#[$doc])* pub $name: f64,)*
        }

        impl Signals {
            pub fn score(&self, weights: &Weights) -> f64 {
                0.0 $(+ self.$name * weights.$name)*
            }

            pub fn scaled(&self, factor: f64) -> Self {
                Self { $($name: self.$name * factor,)* }
            }
        }
    };
}

signals! {
    /// BM25 of the lines that are not comments.
    code,
    /// The share in its best line.
    best_line,
    /// The share in terms that stand next to each other, as they do in the query.
    phrases,
    /// The logarithm of how many lines have a term.
    matching_lines,
    /// The weight of the frame of a stack trace that it holds.
    frame,
    /// The share in the definition's own name.
    name,
    /// How much of that name is terms.
    name_coverage,
    /// 1 if the query has that name exactly.
    name_spelt,
    /// The share in the names of what holds it.
    owner,
    /// Its file's score by words, over that of the best file.
    file,
    /// The share in the file's path.
    path,
    /// How much the file was changed in the last few hundred commits.
    changed_lately,
    /// How much it was changed in the very last ones.
    changed_just_now,
    /// How much it was changed by commits whose subjects are like the query.
    changed_alike,
    /// The logarithm of its own lines, less any comment above its name.
    size,
    /// The logarithm of the file's bytes. In a small file, a passage has few rivals.
    file_size,
}
