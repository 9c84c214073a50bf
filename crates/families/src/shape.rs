//! What kind of check a guard is, as far as its text shows.

use throwsite_model::{Condition, ConditionKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// `glaze == null`
    Null,
    /// `pots.isEmpty()`
    Empty,
    /// `heat > MAX`
    Bound,
    /// `!(pot instanceof Vase)`
    Type,
    /// `rows != columns`
    Unequal,
    /// `shelf.containsKey(id)`
    Present,
    /// `!shelf.containsKey(id)`
    Absent,
    /// The arm of a switch that takes what no other does.
    Default,
}

impl Shape {
    /// The shape of a simple condition. One that joins several checks has none.
    pub(crate) fn of(condition: &Condition) -> Option<Shape> {
        let text = condition.text.as_str();
        match condition.kind {
            ConditionKind::If | ConditionKind::Else => {}
            ConditionKind::Case => return condition.is_default().then_some(Shape::Default),
            ConditionKind::Catch | ConditionKind::Loop => return None,
        }
        // A pattern can ask for any outcome of the calls that it matches.
        if text.contains("&&") || text.contains(" and ") || text.starts_with("let ") {
            return None;
        }
        let negated = text.starts_with('!') || text.starts_with("not ");
        let has = |signs: &[&str]| signs.iter().any(|sign| text.contains(sign));
        // `fire(pot) < 0` asks whether a call failed.
        if [") < 0", ") != 0", ") == -1"].iter().any(|test| text.ends_with(test)) {
            return None;
        }
        let shapes = [
            (Shape::Null, has(&["== null", "null ==", "== nil", "is None", ".nil?"]) && !negated),
            (Shape::Null, has(&["!= null", "null !=", "is not None"]) && negated),
            (Shape::Empty, has(&["sEmpty(", "OrEmpty(", "is_empty(", ".empty?"]) && !negated),
            (
                Shape::Type,
                has(&["instanceof ", "isinstance(", ".is_a?"])
                    && negated
                    && !has(&["Exception", "Error"]),
            ),
            (Shape::Type, has(&["typeof "]) && has(&[" != ", " !== "])),
            (Shape::Bound, has(&[" < ", " > ", " <= ", " >= "])),
            (Shape::Absent, has(&[" not in "])),
            (Shape::Absent, has(&[".contains", ".has(", "exists("]) && negated),
            (Shape::Present, has(&[".contains", ".has(", "exists(", " in "]) && !negated),
            (Shape::Unequal, has(&[" != ", " !== "]) && !has(&["null", "nil"]) && !negated),
            (Shape::Unequal, has(&[" == ", "equals("]) && !has(&["null", "nil"]) && negated),
        ];
        shapes.into_iter().find_map(|(shape, holds)| holds.then_some(shape))
    }
}
