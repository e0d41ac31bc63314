//! A map of bounded size that forgets what has not been used lately.

use std::collections::HashMap;
use std::hash::Hash;
use std::mem;
use std::sync::{Mutex, PoisonError};

/// Holds two generations of about `BYTES` each. When the young one is full, it takes the old one's place.
pub(crate) struct Cache<K, V, const BYTES: usize>(Mutex<Generations<K, V>>);

struct Generations<K, V> {
    young: HashMap<K, (V, usize)>,
    old: HashMap<K, (V, usize)>,
    young_bytes: usize,
}

impl<K, V, const BYTES: usize> Default for Cache<K, V, BYTES> {
    fn default() -> Self {
        Self(Mutex::new(Generations {
            young: HashMap::new(),
            old: HashMap::new(),
            young_bytes: 0,
        }))
    }
}

impl<K: Eq + Hash, V: Clone, const BYTES: usize> Cache<K, V, BYTES> {
    pub fn get(&self, key: &K) -> Option<V> {
        let mut generations = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((key, (value, bytes))) = generations.old.remove_entry(key) {
            generations.insert(key, value, bytes, BYTES);
        }
        generations.young.get(key).map(|(value, _)| value.clone())
    }

    /// `bytes` is about what the key and the value hold on the heap.
    pub fn insert(&self, key: K, value: V, bytes: usize) {
        let bytes = bytes + 2 * size_of::<(K, V, usize)>();
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(key, value, bytes, BYTES);
    }
}

impl<K: Eq + Hash, V> Generations<K, V> {
    fn insert(&mut self, key: K, value: V, bytes: usize, most: usize) {
        if self.young_bytes + bytes > most {
            (self.old, self.young_bytes) = (mem::take(&mut self.young), 0);
        }
        self.old.remove(&key);
        self.young_bytes += bytes;
        self.young.insert(key, (value, bytes));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_what_is_used_and_stays_bounded() {
        let cache = Cache::<usize, usize, 10_000>::default();
        for number in 0..1000 {
            cache.insert(number, number, 1000);
            assert_eq!(cache.get(&0), Some(0));
        }
        let generations = cache.0.lock().unwrap();
        assert!(generations.young.len() + generations.old.len() <= 20);
    }

    #[test]
    fn a_value_larger_than_a_generation_is_one_by_itself() {
        let cache = Cache::<usize, usize, 10_000>::default();
        (0..3).for_each(|number| cache.insert(number, number, 50_000));
        assert_eq!(
            [0, 2, 1].map(|key| cache.get(&key)),
            [None, Some(2), Some(1)]
        );
    }

    #[test]
    fn a_new_value_replaces_the_old_in_both_generations() {
        let cache = Cache::<usize, usize, 10_000>::default();
        for number in 0..100 {
            cache.insert(number + 1, 0, 3000);
            cache.insert(0, number, 2000);
            assert_eq!(cache.get(&0), Some(number));
        }
    }
}
