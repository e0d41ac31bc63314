//! Spreads the parsing of many files over the cores.

use std::num::NonZero;
use std::panic::resume_unwind;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

static THREADS: LazyLock<usize> = LazyLock::new(|| {
    thread::available_parallelism()
        .map_or(1, NonZero::get)
        .min(8)
});

/// How many files to take at a time: enough to keep the cores busy, and few enough to stop soon after a page is full.
pub(crate) fn batch() -> usize {
    8 * *THREADS
}

/// `work` of each item, in the items' order.
pub(crate) fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let taken = AtomicUsize::new(0);
    let share = || -> Vec<(usize, R)> {
        let indexes = std::iter::repeat_with(|| taken.fetch_add(1, Ordering::Relaxed));
        indexes
            .map_while(|index| Some((index, work(items.get(index)?))))
            .collect()
    };
    let mut done = thread::scope(|scope| {
        let others: Vec<_> = (1..items.len().min(*THREADS))
            .map(|_| scope.spawn(share))
            .collect();
        let mut done = share();
        done.extend(
            others
                .into_iter()
                .flat_map(|other| other.join().unwrap_or_else(|panic| resume_unwind(panic))),
        );
        done
    });
    done.sort_unstable_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
