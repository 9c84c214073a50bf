//! The commonest values of one hole, in bounded memory.

use rustc_hash::FxHashMap;

use crate::{Hole, ValueCount};

/// Longer values are told apart by their start.
const MAX_VALUE_BYTES: usize = 200;
/// The values that all holes together may hold, and the least and the most that one may.
const BUDGET: usize = 150_000;
const ROOM: (usize, usize) = (8, 2048);
const REPORTED: usize = 5;

pub(crate) struct Values {
    pub(crate) expression: String,
    counts: FxHashMap<Box<str>, u64>,
    is_exact: bool,
}

impl Values {
    pub(crate) fn new(expression: &str) -> Values {
        Values { expression: expression.to_owned(), counts: FxHashMap::default(), is_exact: true }
    }

    /// How many values each hole may hold when there are this many holes.
    pub(crate) fn room(holes: usize) -> usize {
        (BUDGET / holes.next_power_of_two()).clamp(ROOM.0, ROOM.1)
    }

    pub(crate) fn add(&mut self, value: &str, room: usize) {
        let value = &value[..value.floor_char_boundary(MAX_VALUE_BYTES)];
        if let Some(count) = self.counts.get_mut(value) {
            *count += 1;
            return;
        }
        self.fit(room);
        self.counts.insert(value.into(), 1);
    }

    /// Makes room by forgetting all but the commonest quarter.
    pub(crate) fn fit(&mut self, room: usize) {
        if self.counts.len() < room {
            return;
        }
        let mut all: Vec<_> = self.counts.drain().collect();
        all.select_nth_unstable_by(room / 4, |a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        self.counts.extend(all.into_iter().take(room / 4));
        self.counts.shrink_to(room);
        self.is_exact = false;
    }

    pub(crate) fn report(&self) -> Hole {
        let mut all: Vec<_> = self.counts.iter().map(|(value, &count)| (&**value, count)).collect();
        all.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(b.0)));
        let counted = |(value, count): (&str, u64)| ValueCount { value: value.to_owned(), count };
        Hole {
            expression: self.expression.clone(),
            distinct: self.is_exact.then_some(all.len()),
            top: all.into_iter().take(REPORTED).map(counted).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_common_value_outlasts_a_flood_of_rare_ones() {
        let mut values = Values::new("bobbin");
        for number in 0..10_000 {
            values.add(&number.to_string(), 64);
            if number >= 5000 && number % 10 == 0 {
                values.add("red", 64);
            }
            assert!(values.counts.len() <= 64);
        }
        let hole = values.report();
        assert_eq!((hole.top[0].value.as_str(), hole.distinct), ("red", None));
        assert!((499..=500).contains(&hole.top[0].count));
    }
}
