//! A small cache of the values that were last asked for.

use std::collections::HashMap;
use std::hash::Hash;

/// Keeps at least the last `N` values that were used, and at most twice as many.
pub struct Recent<K, V, const N: usize> {
    newer: HashMap<K, V>,
    older: HashMap<K, V>,
}

impl<K, V, const N: usize> Default for Recent<K, V, N> {
    fn default() -> Self {
        Self { newer: HashMap::new(), older: HashMap::new() }
    }
}

impl<K: Eq + Hash, V: Clone, const N: usize> Recent<K, V, N> {
    pub fn get(&mut self, key: K, make: impl FnOnce() -> V) -> V {
        if let Some(value) = self.newer.get(&key) {
            return value.clone();
        }
        let value = self.older.remove(&key).unwrap_or_else(make);
        if self.newer.len() == N {
            self.older = std::mem::take(&mut self.newer);
        }
        self.newer.insert(key, value.clone());
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_in_use_is_made_once_and_the_others_are_dropped() {
        let mut recent = Recent::<u32, u32, 4>::default();
        for round in 1..100 {
            assert_eq!([recent.get(0, || round), recent.get(round, || round)], [1, round]);
            assert!(recent.newer.len() + recent.older.len() <= 8);
        }
    }
}
