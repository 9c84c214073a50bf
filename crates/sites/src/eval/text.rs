//! Texts with holes: joining them, listing their forms, and tracking which part a caller gave.

use std::rc::Rc;

use super::value::{Argument, Data, Deferred, Invocation, Piece, Place, Text, Value, Written};
use crate::names;

/// A text keeps at most this many forms. Further conditional pieces stay holes, so every message
/// still matches.
const MAX_FORMS: usize = 16;

/// Stands for a hole while the text around it is rewritten as a whole.
const MARK: &str = "\u{fffc}";

impl<'a> Text<'a> {
    pub(super) fn built() -> Text<'a> {
        Text { pieces: Vec::new(), written: Written::Built }
    }

    pub(super) fn push(&mut self, value: Value<'a>) {
        match &value.data {
            Data::Text(text) => text.pieces.iter().for_each(|piece| self.push_piece(piece.clone())),
            _ => self.pieces.push(Piece::Hole(value)),
        }
    }

    pub(super) fn push_piece(&mut self, piece: Piece<'a>) {
        match (self.pieces.last_mut(), &piece) {
            (_, Piece::Literal(text, _)) if text.is_empty() => {}
            (Some(Piece::Literal(last, a)), Piece::Literal(text, b)) if a == b => {
                last.to_mut().push_str(text)
            }
            _ => self.pieces.push(piece),
        }
    }

    pub(super) fn push_str(&mut self, text: &'a str) {
        self.push_piece(Piece::Literal(text.into(), None));
    }

    pub(super) fn is_same(&self, other: &Text<'a>) -> bool {
        self.pieces.len() == other.pieces.len()
            && self.pieces.iter().zip(&other.pieces).all(|(a, b)| a.is_same(b))
    }

    pub(super) fn constant(&self) -> Option<String> {
        self.pieces.iter().map(Piece::as_literal).collect()
    }

    pub(super) fn literals(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().filter_map(Piece::as_literal)
    }

    pub(super) fn word_count(&self) -> usize {
        let conditional = self.pieces.iter().filter_map(Piece::as_hole).map(Value::word_count);
        self.literals().map(names::word_count).chain(conditional).sum()
    }

    /// Each literal that a caller gave, with the argument that it came from.
    pub(super) fn given(&self) -> Vec<(&str, &Written<'a>)> {
        let mut given = Vec::new();
        for piece in &self.pieces {
            match piece {
                Piece::Literal(text, Some(written)) => given.push((&**text, written)),
                Piece::Hole(value) if value.is_given => {
                    given.extend(
                        value
                            .alternatives()
                            .iter()
                            .filter_map(Value::as_text)
                            .flat_map(Text::given),
                    );
                }
                _ => {}
            }
        }
        given
    }

    pub(super) fn is_given(&self) -> bool {
        !self.given().is_empty()
    }

    /// The text once for each way that its conditional pieces can go.
    pub(super) fn forms(&self) -> Vec<Text<'a>> {
        let mut forms = vec![Text { pieces: Vec::new(), written: self.written.clone() }];
        for piece in &self.pieces {
            let mut choices = piece.as_hole().map(choices).unwrap_or_default();
            if choices.len() > 1 && !self.literals().any(names::is_sentence) {
                keep_plainest(&mut choices, MAX_FORMS / forms.len());
            }
            if choices.is_empty() || forms.len() * choices.len() > MAX_FORMS {
                let piece = piece
                    .as_hole()
                    .filter(|_| !choices.is_empty())
                    .map_or_else(|| piece.clone(), |hole| Piece::Hole(Value::unknown(hole.place)));
                forms.iter_mut().for_each(|form| form.push_piece(piece.clone()));
                continue;
            }
            let extend = |form: &Text<'a>, choice: &Text<'a>| {
                let mut form = form.clone();
                choice.pieces.iter().for_each(|piece| form.push_piece(piece.clone()));
                form
            };
            forms = forms
                .iter()
                .flat_map(|form| choices.iter().map(|choice| extend(form, choice)))
                .collect();
        }
        forms
    }

    /// The text with a hole in place of the separator, or the unknown piece, that it ends in.
    pub(super) fn shortened(&self, place: Place) -> Text<'a> {
        let mut text = self.clone();
        if let Some(Piece::Literal(last, given)) = text.pieces.pop() {
            let kept = last.trim_end_matches(|c: char| !c.is_alphanumeric());
            text.push_piece(Piece::Literal(kept.to_owned().into(), given));
        }
        text.push(Value::unknown(place));
        text
    }

    /// Rewrites the literal text as a whole, as dedenting does. The holes must stay in order.
    pub(super) fn rewritten(&self, rewrite: impl Fn(&str) -> String) -> Text<'a> {
        let marked: String =
            self.pieces.iter().map(|piece| piece.as_literal().unwrap_or(MARK)).collect();
        let given = self.given().first().map(|(_, written)| (*written).clone());
        let mut holes = self.pieces.iter().filter(|piece| piece.as_literal().is_none());
        let written = match &self.written {
            Written::Literal(text) => Written::Joined(rewrite(text).into()),
            Written::Joined(text) => Written::Joined(rewrite(text).into()),
            written => written.clone(),
        };
        let mut text = Text { pieces: Vec::new(), written };
        for literal in rewrite(&marked).split(MARK) {
            text.push_piece(Piece::Literal(literal.to_owned().into(), given.clone()));
            text.pieces.extend(holes.next().cloned());
        }
        text
    }
}

/// What a conditional piece can be: a hole first, if one of its values is not known.
fn choices<'a>(hole: &Value<'a>) -> Vec<Text<'a>> {
    let known = hole.alternatives().iter().filter_map(Value::as_text);
    let mut choices: Vec<_> = known.flat_map(Text::forms).take(4 * MAX_FORMS).collect();
    if !choices.is_empty() && hole.alternatives().iter().any(|one| one.as_text().is_none()) {
        let unknown = Piece::Hole(Value::unknown(hole.place));
        choices.insert(0, Text { pieces: vec![unknown], written: Written::Built });
    }
    choices
}

/// Of too many ways to decorate one sentence of the caller's, keeps the plainest. As a hole, the
/// piece would lose that sentence.
fn keep_plainest(choices: &mut Vec<Text<'_>>, room: usize) {
    if choices.len() <= room {
        return;
    }
    let mut worded = choices.clone();
    worded.retain(|choice| choice.given().iter().any(|(text, _)| names::is_sentence(text)));
    let Some(first) = worded.first() else { return };
    let is_in_all = |written: &Written<'_>| {
        worded.iter().all(|choice| choice.given().iter().any(|given| given.1 == written))
    };
    if first.given().iter().any(|(_, written)| is_in_all(written)) {
        worded.sort_by_key(|choice| choice.pieces.len());
        worded.truncate(room);
        *choices = worded;
    }
}

impl<'a> Value<'a> {
    /// Applies a change to each text that the value may be.
    pub(super) fn map_text(&self, mut change: impl FnMut(&Text<'a>) -> Vec<Text<'a>>) -> Value<'a> {
        let changed = self.alternatives().iter().flat_map(|one| match one.as_text() {
            Some(text) => {
                change(text).into_iter().map(|text| Value::text(one.place, text)).collect()
            }
            None => vec![one.clone()],
        });
        Value::either(self.place, changed.collect::<Vec<_>>())
    }

    /// The value with more text after it. A builder that was declared without a value is empty.
    pub(super) fn appended(&self, more: Value<'a>) -> Value<'a> {
        let mut text = Text::built();
        if !matches!(self.data, Data::Null) {
            text.push(self.clone());
        }
        text.push(more);
        Value::text(self.place, text)
    }

    /// The value followed by text that is not known.
    pub(super) fn with_more(&self, place: Place) -> Value<'a> {
        self.appended(Value::unknown(place))
    }

    /// What a variable holds after branches that each left one of these in it. Texts that only
    /// grew stay one text, so that a builder's forms don't multiply with each `if`.
    pub(super) fn merged(
        place: Place,
        before: Option<&Value<'a>>,
        values: Vec<Value<'a>>,
    ) -> Value<'a> {
        let start = before.and_then(Value::as_text).filter(|start| !start.pieces.is_empty());
        let tails: Option<Vec<_>> =
            start.and_then(|start| values.iter().map(|v| v.after(start)).collect());
        match (before, tails) {
            (Some(before), Some(tails)) if tails.len() > 1 => {
                before.appended(Value::either(place, tails).at(place))
            }
            _ => Value::either(place, values),
        }
    }

    /// The rest of a text that begins with `start`.
    pub(super) fn after(&self, start: &Text<'a>) -> Option<Value<'a>> {
        let text = self.as_text()?;
        let Some((last, head)) = start.pieces.split_last() else { return Some(self.clone()) };
        let (same, rest) = text.pieces.split_at_checked(head.len())?;
        let (joint, rest) = rest.split_first()?;
        let mut tail = Text::built();
        match (last, joint) {
            (Piece::Literal(last, _), Piece::Literal(joint, given)) => {
                tail.push_piece(Piece::Literal(
                    joint.strip_prefix(&**last)?.to_owned().into(),
                    given.clone(),
                ));
            }
            _ if last.is_same(joint) => {}
            _ => return None,
        }
        tail.pieces.extend_from_slice(rest);
        head.iter().zip(same).all(|(a, b)| a.is_same(b)).then(|| Value::text(self.place, tail))
    }

    /// Marks the text in an argument as given by the call, so that it can be found again in
    /// whatever message comes of it. A named constant counts, since it may select a text.
    pub(super) fn given(&self) -> Value<'a> {
        self.given_within(4)
    }

    fn given_within(&self, levels: u8) -> Value<'a> {
        let Some(levels) = levels.checked_sub(1) else { return self.clone() };
        let each = |all: &[Value<'a>]| all.iter().map(|one| one.given_within(levels)).collect();
        let data = match &self.data {
            Data::Text(text) if !self.is_given => Data::Text(Rc::new(text.given_as(&text.written))),
            Data::Either(all) => Data::Either(each(all)),
            Data::List(all) if all.len() <= MAX_FORMS => Data::List(each(all)),
            Data::Map(all) if all.len() <= MAX_FORMS => Data::Map(
                all.iter().map(|(key, value)| (key.clone(), value.given_within(levels))).collect(),
            ),
            Data::Deferred(deferred) => match &**deferred {
                Deferred::Call(call) => {
                    Data::Deferred(Rc::new(Deferred::Call(call.given_within(levels))))
                }
                Deferred::Typed(file, name, value) => Data::Deferred(Rc::new(Deferred::Typed(
                    *file,
                    name,
                    value.given_within(levels),
                ))),
                _ => return self.clone().marked(self.constant_name().is_some()),
            },
            _ => return self.clone(),
        };
        Value::new(self.place, data)
    }

    /// Whether it is, or is looked up by, a constant or a key that the followed call was given.
    pub(super) fn selects(&self) -> bool {
        self.is_given
            && match &self.data {
                Data::Text(text) => text.word_count() < 2,
                Data::Object(object) => {
                    object.error.is_none() && !object.fields.iter().any(|(_, field)| field.is_given)
                }
                Data::Deferred(deferred) => match &**deferred {
                    Deferred::Name(..) => true,
                    Deferred::Member(holder, _) => !holder.is_given || holder.selects(),
                    Deferred::Index(_, key) | Deferred::Typed(_, _, key) => key.selects(),
                    Deferred::Call(call) => call.operands().any(Value::selects),
                },
                _ => false,
            }
    }

    pub(super) fn marked(mut self, is_given: bool) -> Value<'a> {
        self.is_given |= is_given;
        self
    }
}

impl<'a> Text<'a> {
    pub(super) fn given_as(&self, written: &Written<'a>) -> Text<'a> {
        let mark = |piece: &Piece<'a>| match piece {
            Piece::Literal(text, _) => Piece::Literal(text.clone(), Some(written.clone())),
            Piece::Hole(value) if value.is_text() => {
                Piece::Hole(value.map_text(|t| vec![t.given_as(written)]))
            }
            _ => piece.clone(),
        };
        Text { pieces: self.pieces.iter().map(mark).collect(), written: self.written.clone() }
    }
}

impl<'a> Invocation<'a> {
    pub(super) fn given(&self) -> Invocation<'a> {
        self.given_within(8)
    }

    fn given_within(&self, levels: u8) -> Invocation<'a> {
        let mark =
            |arg: &Argument<'a>| Argument { name: arg.name, value: arg.value.given_within(levels) };
        // A receiver that is only a name says where the function is, not what it should say.
        let receiver = self.receiver.as_ref().map(|receiver| match receiver.name() {
            Some(_) => receiver.clone(),
            None => receiver.given_within(levels),
        });
        Invocation {
            receiver,
            args: self.args.iter().map(mark).collect(),
            this: self.this.clone(),
            held: self.held.clone(),
            ..*self
        }
    }
}
