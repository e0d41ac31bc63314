//! Spreads the parsing of many files over the cores.

use std::num::NonZero;
use std::sync::LazyLock;
use std::thread::available_parallelism;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Each thread may hold a file's syntax tree, so their number bounds the memory.
fn threads() -> usize {
    // On Linux, asking reads several files.
    static CORES: LazyLock<usize> =
        LazyLock::new(|| available_parallelism().map_or(1, NonZero::get));
    (*CORES).min(8)
}

/// How many files to take at a time: enough to keep the cores busy, and few enough to stop soon after a page is full.
pub(crate) fn batch() -> usize {
    8 * threads()
}

/// `work` of each item, in the items' order.
pub(crate) fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    static POOL: LazyLock<Option<ThreadPool>> =
        LazyLock::new(|| ThreadPoolBuilder::new().num_threads(threads()).build().ok());
    if items.len() > 1
        && let Some(pool) = &*POOL
    {
        return pool.install(|| items.par_iter().with_max_len(1).map(&work).collect());
    }
    items.iter().map(work).collect()
}
