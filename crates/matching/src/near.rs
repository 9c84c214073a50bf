//! Fits a wording to text that was cut, retyped or written by another version.
//!
//! This is an overlap alignment with affine gaps, in which a hole takes any text for free. It runs
//! on one stretch of bounded length, so its cost does not grow with the text.

use std::ops::Range;

use crate::fit::{Fit, Window};
use crate::{Near, Wording};

const MATCH: i32 = 4;
const MISMATCH: i32 = -6;
const OPEN_GAP: i32 = -8;
const WIDEN_GAP: i32 = -1;
/// Makes a whole fit win over an equally good cut one.
const CUT: i32 = -1;
const NEVER: i32 = i32::MIN / 2;

/// Only this much of a wording is aligned, with this much room for values.
const LONGEST: usize = 500;
const ROOM: usize = 300;
const FEWEST_MATCHED: usize = 8;

/// The stretch of text that shares most with a wording, and about how many bytes it shares.
pub(crate) fn likeliest_stretch(wording: &Wording, window: Window) -> (Range<usize>, usize) {
    let slot = |gram: &[u8; 3]| {
        (u32::from_le_bytes([gram[0], gram[1], gram[2], 0]).wrapping_mul(0x9e37_79b1) >> 20)
            as usize
    };
    let mut is_known = [false; 1 << 12];
    let grams = wording.literals.iter().flat_map(|literal| literal.folded.array_windows());
    grams.take(LONGEST).for_each(|gram| is_known[slot(gram)] = true);

    let text = &window.text.bytes[window.start..window.end];
    let known: Vec<bool> = text.array_windows().map(|gram| is_known[slot(gram)]).collect();
    let width = wording.len.min(LONGEST) + ROOM;
    let (mut shared, mut most, mut last) = (0, 0, 0);
    for at in 0..known.len() {
        shared += usize::from(known[at]);
        shared -= usize::from(at >= width && known[at - width]);
        if shared > most {
            (most, last) = (shared, at);
        }
    }
    let start = window.start + last.saturating_sub(width);
    let end = (window.start + last + ROOM).min(window.end);
    (start..end, (most + 2 * wording.literals.len()).min(wording.len))
}

/// One byte of the literals laid end to end.
#[derive(Clone, Copy)]
struct Cell {
    byte: u8,
    /// The hole before it.
    hole: Option<usize>,
    /// Whether a space parts it from that hole.
    is_spaced: bool,
}

fn cells(wording: &Wording) -> Vec<Cell> {
    let cells = wording.literals.iter().enumerate().flat_map(|(index, literal)| {
        literal.folded.iter().enumerate().map(move |(at, &byte)| {
            let hole = (at == 0 && index > 0).then_some(index);
            Cell { byte, hole, is_spaced: hole.is_some() && literal.space_before }
        })
    });
    cells.take(LONGEST).collect()
}

/// How the best path reached a point of the table.
#[derive(Clone, Copy, Default)]
struct Step {
    from: Move,
    widens_extra: bool,
    widens_missing: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Move {
    #[default]
    Start,
    Pair,
    /// A byte of the text that the wording lacks, or that fills a hole.
    Extra,
    /// A byte of the wording that the text lacks.
    Missing,
}

struct Table {
    steps: Vec<Step>,
    columns: usize,
    score: i32,
    /// Where the best path ends, as a row and a column.
    end: (usize, usize),
}

pub(crate) fn near_fit(wording: &Wording, window: Window, stretch: Range<usize>) -> Option<Fit> {
    let cells = cells(wording);
    let table = align(&cells, window, &stretch);
    let path = Path::trace(&table, &cells, wording, window, stretch.start);
    path.into_fit(wording, window, table.score)
}

fn align(cells: &[Cell], window: Window, stretch: &Range<usize>) -> Table {
    let text = window.text;
    let bytes = &text.bytes[stretch.clone()];
    let per_column = |f: &dyn Fn(usize) -> bool| (stretch.start..=stretch.end).map(f).collect();
    let is_break = |at| [window.start, window.message, window.end].contains(&at);
    let is_break = |at| is_break(at) || text.starts_line(at);
    let may_start: Vec<_> = per_column(&|at| is_break(at) || text.bytes[..at].ends_with(b"..."));
    let may_end: Vec<_> = per_column(&|at| is_break(at) || text.bytes[at..].starts_with(b"..."));
    let is_spaced: Vec<_> = per_column(&|at| text.is_spaced(at));

    let columns = bytes.len() + 1;
    let steps = vec![Step::default(); (cells.len() + 1) * columns];
    let mut table = Table { steps, columns, score: 0, end: (0, 0) };
    let (mut above, mut missing) = (vec![0; columns], vec![NEVER; columns]);
    for (row, cell) in (1..).zip(cells) {
        let is_hole = cells.get(row).is_some_and(|next| next.hole.is_some());
        let (open, widen) = if is_hole { (0, 0) } else { (OPEN_GAP, WIDEN_GAP) };
        let (mut diagonal, mut left, mut extra) = (NEVER, NEVER, NEVER);
        for column in 0..columns {
            let widens_extra = extra + widen > left + open;
            extra = (extra + widen).max(left + open);
            let widens_missing = missing[column] + WIDEN_GAP > above[column] + OPEN_GAP;
            missing[column] = (missing[column] + WIDEN_GAP).max(above[column] + OPEN_GAP);
            let pair = match column.checked_sub(1) {
                Some(at) if cell.is_spaced && !is_spaced[at] => diagonal + MISMATCH,
                Some(at) if bytes[at] == cell.byte => diagonal + MATCH,
                _ => diagonal + MISMATCH,
            };
            let start = if may_start[column] { CUT } else { NEVER };
            let mut best = (start, Move::Start);
            for way in [(pair, Move::Pair), (extra, Move::Extra), (missing[column], Move::Missing)]
            {
                if way.0 > best.0 {
                    best = way;
                }
            }
            (diagonal, left, above[column]) = (above[column], best.0, best.0);
            table.steps[row * columns + column] =
                Step { from: best.1, widens_extra, widens_missing };

            let is_whole = row == cells.len();
            let score = best.0 + if is_whole { 0 } else { CUT };
            if (is_whole || may_end[column]) && score > table.score {
                (table.score, table.end) = (score, (row, column));
            }
        }
    }
    table
}

/// What the best alignment did.
struct Path {
    /// The bytes of the wording between its cuts.
    rows: Range<usize>,
    span: Range<usize>,
    holes: Vec<Option<Range<usize>>>,
    cut_hole: Option<usize>,
    matched: usize,
    edits: usize,
}

impl Path {
    fn trace(
        table: &Table,
        cells: &[Cell],
        wording: &Wording,
        window: Window,
        base: usize,
    ) -> Path {
        let (mut row, mut column) = table.end;
        let mut path = Path {
            rows: row..row,
            span: window.end..window.start,
            holes: vec![None; wording.literals.len() + 1],
            cut_hole: None,
            matched: 0,
            edits: 0,
        };
        let hole_at = |row: usize| cells.get(row).and_then(|cell| cell.hole);
        let mut gap = None;
        loop {
            let (step, at) = (table.steps[row * table.columns + column], base + column);
            match gap.take().unwrap_or(step.from) {
                Move::Start => break,
                Move::Pair => {
                    (row, column) = (row - 1, column - 1);
                    if cells[row].byte == window.text.bytes[at - 1] {
                        path.matched += 1;
                        path.span = at - 1..path.span.end.max(at);
                    } else {
                        path.edits += 1;
                    }
                }
                Move::Extra => {
                    match hole_at(row) {
                        Some(hole) => path.holes[hole].get_or_insert(at..at).start = at - 1,
                        None => path.edits += 1,
                    }
                    gap = step.widens_extra.then_some(Move::Extra);
                    column -= 1;
                }
                Move::Missing => {
                    path.edits += 1;
                    gap = step.widens_missing.then_some(Move::Missing);
                    row -= 1;
                }
            }
        }
        path.rows.start = row;
        path.cut_hole = hole_at(path.rows.end).or(hole_at(row));
        path
    }

    fn into_fit(mut self, wording: &Wording, window: Window, score: i32) -> Option<Fit> {
        if self.matched < FEWEST_MATCHED || self.span.end <= window.message {
            return None;
        }
        let (has_head, has_tail) = (self.rows.start == 0, self.rows.end == wording.len);
        let share = |of: usize| self.matched as f32 / of as f32;
        let near = match self.edits {
            0 if !has_tail => Near::TailCut,
            0 if !has_head => Near::HeadCut,
            _ if share(wording.len) >= 0.65 && share(self.matched + self.edits) >= 0.55 => {
                Near::Reworded
            }
            _ if share(self.matched + self.edits) >= 0.9 => Near::Reworded,
            _ => return None,
        };
        if has_head && wording.opens_with_hole {
            self.holes[0] = Some(window.message.min(self.span.start)..self.span.start);
        }
        if has_tail && wording.ends_with_hole {
            self.holes[wording.literals.len()] = Some(self.span.end..window.end);
        }
        let worth = score as f32 / (MATCH as f32 * self.matched as f32);
        Some(Fit {
            span: self.span,
            holes: self.holes,
            cut_hole: self.cut_hole,
            matched: self.matched,
            fidelity: 0.65 * worth,
            is_glued: false,
            near: Some(near),
        })
    }
}
