//! Divides the budget: first the list of files, then their names, then the hunks of source, then the other hunks.

use super::file::{FileDetail, OverviewFile};
use super::inspect::ReviewedFile;
use crate::reply::Budget;
use crate::source::role::Role;

/// A smaller share holds no more than a hunk header and a line or two.
const SMALL_SHARE_BYTES: usize = 280;
/// Fewer tokens for each file are of no use for hunks.
const LEAST_TOKENS_PER_FILE: usize = 40;

/// How much each file of a reply may show. The files of one rank have equal shares, and what a small one leaves goes
/// to the others.
#[derive(Clone, Copy, Default)]
pub(super) struct Shares {
    names: usize,
    /// The bytes for the hunks of each file of source or configuration.
    source: usize,
    /// The same for each test, document, example and snapshot.
    other: usize,
    /// Whether one of those others may show a part of its hunks.
    samples_other: bool,
}

impl Shares {
    pub const ALL: Self = Self {
        names: usize::MAX,
        source: usize::MAX,
        other: usize::MAX,
        samples_other: true,
    };

    pub fn of(self, file: &ReviewedFile) -> FileDetail {
        let share = if is_source(file) {
            self.source
        } else if self.samples_other || file.hunks().bytes <= self.other {
            self.other
        } else {
            0
        };
        FileDetail {
            names: self.names,
            share,
        }
    }

    /// The largest shares for which `text_of`, the whole reply, fits. It must fit with none.
    pub fn largest(
        budget: Budget,
        files: &[ReviewedFile],
        with_hunks: bool,
        text_of: impl Fn(Self) -> String,
    ) -> Self {
        let mut shares = Self::default();
        let free_with = |shares: Self| budget.room().saturating_sub(budget.cost(&text_of(shares)));
        let has_hunks = |file: &&ReviewedFile| {
            with_hunks && file.findings.noise.is_none() && file.hunks().lines > 0
        };
        let (sources, others): (Vec<_>, Vec<_>) = files
            .iter()
            .filter(has_hunks)
            .partition(|file| is_source(file));

        // Names leave a quarter of what is free to the hunks, unless that is too little to be of use.
        let first_rank = if sources.is_empty() {
            others.len()
        } else {
            sources.len()
        };
        let mut for_hunks = free_with(shares) / 4;
        if first_rank == 0 || for_hunks <= LEAST_TOKENS_PER_FILE * first_rank {
            for_hunks = 0;
        }
        let most_names = files.iter().map(|file| file.findings.name_count()).max();
        shares.names = budget
            .less(for_hunks)
            .largest(most_names.unwrap_or(0), |names| {
                text_of(Self { names, ..shares })
            });

        // So that a giant source file cannot crowd out every one-line edit, the others that are small enough to be whole
        // may take an eighth. They give it up if the source then fits whole.
        let source_whole = Self {
            source: most_bytes(&sources),
            ..shares
        };
        if budget.fits(&text_of(source_whole)) {
            shares = source_whole;
            shares.samples_other = true;
            shares.other = budget.largest(most_bytes(&others), |other| {
                text_of(Self { other, ..shares })
            });
            if is_unfair(shares.other, &others, shares) {
                shares.samples_other = false;
            }
            return shares;
        }
        let eighth = budget.less(free_with(shares) * 7 / 8);
        let small = most_bytes(&others).min(SMALL_SHARE_BYTES);
        shares.other = eighth.largest(small, |other| text_of(Self { other, ..shares }));
        shares.source = budget.largest(most_bytes(&sources), |source| {
            text_of(Self { source, ..shares })
        });
        if is_unfair(shares.source, &sources, shares) {
            shares.source = 0;
            shares.other = 0;
        }
        shares
    }
}

fn is_source(file: &ReviewedFile) -> bool {
    matches!(file.role, Role::Source | Role::Config)
}

fn most_bytes(files: &[&ReviewedFile]) -> usize {
    files
        .iter()
        .map(|file| file.hunks().bytes)
        .max()
        .unwrap_or(0)
}

/// Whether `share` is so small that only stray short lines fit into it, and most of `files` show nothing.
fn is_unfair(share: usize, files: &[&ReviewedFile], shares: Shares) -> bool {
    let shows = |file: &&&ReviewedFile| OverviewFile::new(file, shares.of(file)).shows_content();
    share < SMALL_SHARE_BYTES && files.iter().filter(shows).count() * 2 < files.len()
}
