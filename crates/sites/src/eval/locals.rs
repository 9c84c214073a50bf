//! A function's variables, with a trail of changes so that a branch can be tried and undone.

use rustc_hash::FxHashMap;

use super::value::{Value, Written};

/// So many recent changes are looked back on, so that thousands of labels do not cost their square.
const MAX_HISTORY: usize = 256;

/// A few hundred megabytes, however large the file is.
const MAX_TRAIL_WEIGHT: usize = 6_000_000;

/// The name under which the object of a method is kept.
pub(super) const THIS: &str = "<this>";

#[derive(Default)]
pub(super) struct Locals<'a> {
    values: FxHashMap<&'a str, Value<'a>>,
    trail: Vec<(&'a str, Option<Value<'a>>)>,
    /// The weight of the texts in the trail. Each append to a builder leaves a copy there.
    trail_weight: usize,
}

/// The variables that a branch changed, with their last values.
pub(super) type Changes<'a> = Vec<(&'a str, Value<'a>)>;

impl<'a> Locals<'a> {
    pub(super) fn get(&self, name: &str) -> Option<&Value<'a>> {
        self.values.get(name)
    }

    pub(super) fn set(&mut self, name: &'a str, value: Value<'a>) {
        let old = self.values.insert(name, value);
        self.trail_weight += old.as_ref().map_or(0, Value::text_weight);
        self.trail.push((name, old));
    }

    pub(super) fn is_too_heavy(&self) -> bool {
        self.trail_weight > MAX_TRAIL_WEIGHT
    }

    pub(super) fn mark(&self) -> usize {
        self.trail.len()
    }

    pub(super) fn undo(&mut self, mark: usize) -> Changes<'a> {
        let mut changes = Changes::new();
        for (name, old) in self.trail.drain(mark..).rev() {
            self.trail_weight -= old.as_ref().map_or(0, Value::text_weight);
            let newer = match old {
                Some(old) => self.values.insert(name, old),
                None => self.values.remove(name),
            };
            changes.extend(newer.map(|value| (name, value)));
        }
        changes.sort_by_key(|(name, _)| *name);
        changes.dedup_by_key(|(name, _)| *name);
        changes
    }

    /// Every text that each variable has held since the mark, for code that a jump can reach.
    pub(super) fn history(&self, mark: usize) -> Changes<'a> {
        let recent = &self.trail[mark.max(self.trail.len().saturating_sub(MAX_HISTORY))..];
        let mut held: Vec<_> = recent.iter().collect();
        held.sort_by_key(|(name, _)| *name);
        let all = |changes: &[&(&'a str, Option<Value<'a>>)]| {
            let (name, now) = (changes[0].0, self.get(changes[0].0)?);
            let values: Vec<_> =
                changes.iter().filter_map(|(_, old)| old.clone()).chain([now.clone()]).collect();
            let is_assigned_text = values
                .iter()
                .any(|value| value.as_text().is_some_and(|text| text.written != Written::Built));
            Some((
                name,
                if is_assigned_text { Value::either(now.place, values) } else { now.clone() },
            ))
        };
        held.chunk_by(|a, b| a.0 == b.0).filter_map(all).collect()
    }

    /// Goes on after branches of which exactly one ran. Gives how many values it had to compare.
    pub(super) fn merge(&mut self, branches: Vec<Changes<'a>>) -> usize {
        let (count, mut compared) = (branches.len(), 0);
        let mut changes: Changes<'a> = branches.into_iter().flatten().collect();
        changes.sort_by_key(|(name, _)| *name);
        for same in changes.chunk_by(|a, b| a.0 == b.0) {
            let (name, before) = (same[0].0, self.get(same[0].0));
            let kept = before.filter(|_| same.len() < count).cloned();
            let values =
                kept.into_iter().chain(same.iter().map(|(_, value)| value.clone())).collect();
            let merged = Value::merged(before.unwrap_or(&same[0].1).place, before, values);
            compared += merged.alternatives().len();
            self.set(name, merged);
        }
        compared
    }
}

#[cfg(test)]
mod tests {
    use super::super::value::Place;
    use super::*;

    #[test]
    fn the_trail_weighs_only_what_it_still_holds() {
        let (text, place) = ("a".repeat(300_000), Place { file: 0, span: <_>::default() });
        let mut locals = Locals::default();
        (0..400).for_each(|_| locals.set("builder", Value::literal(place, &text)));
        assert!(locals.is_too_heavy());
        locals.undo(100);
        assert!(!locals.is_too_heavy());
    }
}
