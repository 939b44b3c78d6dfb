//! The values of the kept dice, in no order. That is all that a total or a count depends on.

/// So many dice are quicker to find one by one than by partitioning.
const FEW: usize = 4;

/// The integers from one to another, in a form that takes one comparison to test.
#[derive(Clone, Copy)]
pub(crate) struct Between {
    low: i64,
    width: u64,
}

impl Between {
    /// If the ends are out of order, it has no value that a hand can hold.
    pub fn new(low: i64, high: i64) -> Between {
        let (low, high) = if low <= high { (low, high) } else { (i64::MIN, i64::MIN) };
        Between { low, width: high.abs_diff(low) }
    }

    #[inline(always)]
    fn has(self, value: i64) -> bool {
        value.wrapping_sub(self.low) as u64 <= self.width
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum End {
    Highest,
    Lowest,
}

impl End {
    pub fn other(self) -> End {
        if self == End::Highest { End::Lowest } else { End::Highest }
    }

    /// A key that is greater for the values that are nearer this end.
    #[inline(always)]
    pub(super) fn key(self, value: i64) -> i64 {
        value ^ -i64::from(self == End::Lowest)
    }

    /// Puts first the value that is nearest this end.
    #[inline(always)]
    fn bring_forward(self, values: &mut [i64]) {
        let Some((first, rest)) = values.split_first_mut() else { return };
        let mut best = self.key(*first);
        for value in rest {
            let key = self.key(*value);
            (best, *value) = (best.max(key), self.key(best.min(key)));
        }
        *first = self.key(best);
    }
}

/// Whoever fills it sees to it that the values are small enough to be added up.
#[derive(Default)]
pub(crate) struct Hand {
    pub values: Vec<i64>,
}

impl Hand {
    #[inline(always)]
    pub fn total(&self) -> i64 {
        self.values.iter().sum()
    }

    /// How many of the values from position `first` on are in a range.
    #[inline(always)]
    pub fn count(&self, first: usize, range: Between) -> usize {
        self.values[first..].iter().filter(|&&value| range.has(value)).count()
    }

    /// From position `first` on, takes out the values that are `inside` a range, or else those outside it. Gives how many.
    #[inline(always)]
    pub fn take(&mut self, first: usize, range: Between, inside: bool) -> usize {
        let (values, mut kept) = (&mut self.values[..], first);
        for at in first..values.len() {
            values[kept] = values[at];
            kept += usize::from(range.has(values[at]) != inside);
        }
        let taken = values.len() - kept;
        self.values.truncate(kept);
        taken
    }

    /// Keeps only so many values at one end.
    #[inline(always)]
    pub fn keep(&mut self, count: usize, end: End) {
        let dropped = self.values.len().saturating_sub(count);
        if dropped <= count.min(FEW) {
            for _ in 0..dropped {
                end.other().bring_forward(&mut self.values);
                self.values.swap_remove(0);
            }
        } else {
            self.keep_among_many(count, end);
        }
    }

    /// Keeps only the values at these places, counted from the lowest. The places are in order, and it has them all.
    #[inline(never)]
    pub fn keep_places(&mut self, places: &[usize]) {
        let (Some(&first), Some(&last)) = (places.first(), places.last()) else { return };
        self.keep(last + 1, End::Lowest);
        self.keep(last + 1 - first, End::Highest);
        if self.values.len() > places.len() {
            self.values.sort_unstable();
            for (to, place) in places.iter().enumerate() {
                self.values[to] = self.values[place - first];
            }
            self.values.truncate(places.len());
        }
    }

    #[inline(never)]
    fn keep_among_many(&mut self, count: usize, end: End) {
        if count <= FEW {
            (0..count).for_each(|at| end.bring_forward(&mut self.values[at..]));
        } else {
            self.values.select_nth_unstable_by_key(count, |&value| !end.key(value));
        }
        self.values.truncate(count);
    }
}
