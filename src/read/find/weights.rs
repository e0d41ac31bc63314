//! The weights of the ranking. `benches/fit_ranking.py --write` writes this file, and `docs/benchmarks.md` says under
//! "Ranking" what they were fitted on.

use super::signals::Weights;

pub(super) const WEIGHTS: Weights = Weights {
    code: 3.26,
    best_line: 3.44,
    phrases: 1.84,
    matching_lines: 0.39,
    frame: 100.00,
    name: 2.62,
    name_coverage: 1.18,
    name_spelt: 1.54,
    owner: 7.68,
    file: 2.26,
    path: 5.42,
    changed_lately: 0.33,
    changed_just_now: 1.19,
    changed_alike: 0.82,
    size: 0.64,
    file_size: -0.52,
};
