//! Stable sorts for code that is not in a hurry.
//!
//! Each call of the standard library's sort is compiled to a copy of its own, and those came to a twentieth of the
//! WebAssembly module. These all share one, which sorts places.

use std::cmp::Ordering;

pub(crate) trait Arrange<T> {
    fn arrange_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// The key of each item is found once.
    fn arrange_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K);
}

impl<T> Arrange<T> for [T] {
    fn arrange_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let swaps = swaps(self.len(), &|a, b| compare(&self[a], &self[b]));
        swaps.into_iter().enumerate().for_each(|(a, b)| self.swap(a, b));
    }

    fn arrange_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        let keys: Vec<K> = self.iter().map(key).collect();
        let swaps = swaps(keys.len(), &|a, b| keys[a].cmp(&keys[b]));
        swaps.into_iter().enumerate().for_each(|(a, b)| self.swap(a, b));
    }
}

/// For each place in turn, the one to swap it with so that so many items come to be in order.
fn swaps(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut places: Vec<usize> = (0..length).collect();
    places.sort_by(|&a, &b| compare(a, b));
    for at in 0..length {
        // An item that was at an earlier place has gone where that one's came from.
        while places[at] < at {
            places[at] = places[places[at]];
        }
    }
    places
}

#[cfg(test)]
mod tests {
    use super::Arrange;

    #[test]
    fn it_agrees_with_the_standard_sort() {
        for length in 0..60 {
            let mut items: Vec<_> = (0..length).map(|at| (at * at * 7 % 11, at)).collect();
            let (mut by_key, mut wanted) = (items.clone(), items.clone());
            wanted.sort_by_key(|item| item.0);
            items.arrange_by(|a, b| a.0.cmp(&b.0));
            by_key.arrange_by_key(|item| item.0);
            assert_eq!((&items, &by_key), (&wanted, &wanted));
        }
    }
}
