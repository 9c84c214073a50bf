//! Frames of Python, JavaScript, Ruby and PHP.

use super::{Style, in_file, non_empty};
use crate::Frame;
use crate::text::{is_name, location, number, strip_any, word};

/// A column past this is in a bundle.
const MAX_COLUMN: u32 = 1000;

/// The interpreter's `File "x.py", line 40, in add`, and the forms of IPython and pytest.
pub(super) fn python(text: &str) -> Option<Frame> {
    let (path, line, function) = if let Some(rest) = strip_any(text, &["File \"", "File “"]) {
        let (path, rest) = rest.split_once(", line ")?;
        let (line, rest) = number(rest)?;
        (path.trim_end_matches(['"', '”']), Some(line), rest.strip_prefix(", in ").unwrap_or(""))
    } else if let Some(rest) = text.strip_prefix("File ") {
        let (place, function) = rest.split_once(", in ").unwrap_or((rest, ""));
        let (path, line, _) = location(place).filter(|(path, ..)| path.ends_with(".py"))?;
        (path, Some(line), function)
    } else if text.starts_with("Cell In") {
        return Some(Frame::default());
    } else {
        let (place, rest) = word(text);
        let function = rest.strip_prefix(" in ")?;
        match place.strip_suffix(':').and_then(location) {
            Some((path, line, _)) if is_name(function) || function.starts_with('<') => {
                (path, Some(line), function)
            }
            None if function.ends_with([')', '>']) => (place, None, function),
            _ => return None,
        }
    };
    let function = word(function).0.split('(').next()?;
    Some(Frame { line, ..named(in_file(path), function) })
}

/// Gives the frame the owner and function of a dotted name.
fn named(frame: Frame, name: &str) -> Frame {
    let (owner, function) = name.rsplit_once('.').unwrap_or(("", name));
    let function = non_empty(function).filter(|name| !name.starts_with(['<', '{']));
    Frame { owner: non_empty(owner), function, ..frame }
}

/// V8's `Shelf.add (/app/shelf.js:40:3)` or `/app/shelf.js:40:3`, after `at`.
pub(super) fn node(text: &str) -> Option<(Frame, Style)> {
    let text = text.trim_end_matches([' ', '{', ',']);
    let text = text.strip_prefix("async ").unwrap_or(text);
    let call = text.strip_suffix(')').and_then(|text| text.split_once(" ("));
    let (name, place) = call.unwrap_or(("", text));
    if ["<anonymous>", "native"].contains(&place) || place.starts_with("index ") {
        return Some((Frame::default(), Style::Useless));
    }
    let name = name.strip_prefix("new ").unwrap_or(name);
    let name = name.split(" [as ").next()?;
    script_frame(strip_any(name, &["get ", "set "]).unwrap_or(name), place)
}

/// Firefox's and Safari's `add@https://host/shelf.js:40:3`.
pub(super) fn firefox(text: &str) -> Option<(Frame, Style)> {
    let (name, place) = text.split_once('@').filter(|(_, place)| place.contains("://"))?;
    script_frame(name.split('/').next()?, place)
}

fn script_frame(name: &str, place: &str) -> Option<(Frame, Style)> {
    let (path, line, column) = location(place)?;
    let path = path.split('?').next()?;
    let is_path = path.contains(['/', '\\', ':', '<', '[']) || crate::text::is_source_path(path);
    if !is_path || (column.is_none() && !crate::text::is_source_path(path)) {
        return None;
    }
    let is_minified = column.is_some_and(|column| column > MAX_COLUMN) || path.ends_with(".min.js");
    let name = strip_any(name, &["Object.", "Function.", "Module.", "module.exports.", "exports."])
        .unwrap_or(name);
    let name = if name == "module.exports" { "" } else { name };
    let frame = Frame { line: Some(line), ..named(in_file(path), name) };
    Some((frame, if is_minified { Style::Useless } else { Style::Plain }))
}

/// ``shelf.rb:40:in `block in add'``, and since Ruby 3.4 `shelf.rb:40:in 'Kiln::Shelf#add'`.
pub(crate) fn ruby(text: &str) -> Option<Frame> {
    let (place, label) = text.split_once(":in ")?;
    let (path, line, _) = location(place)?;
    let label =
        label.strip_prefix(['`', '\''])?.strip_suffix('\'').filter(|l| !l.contains('\''))?;
    let name = label.rsplit(" in ").next()?;
    let name = if name.starts_with('<') {
        String::new()
    } else {
        name.replace("::", ".").replace('#', ".")
    };
    Some(Frame { line: Some(line), ..named(in_file(path), &name) })
}

/// `#0 /app/run.php(12): Kiln\Shelf->add('top')`. The function is the one that is called there.
pub(super) fn php(text: &str) -> Option<(Frame, Style)> {
    let rest = number(text.strip_prefix('#')?)?.1.trim_start();
    if rest == "{main}" {
        return Some((Frame::default(), Style::Useless));
    }
    let (frame, call) = match rest.strip_prefix("[internal function]: ") {
        Some(call) => (Frame::default(), call),
        None => {
            let (place, call) = rest.split_once("): ")?;
            let (path, line) = place.rsplit_once('(')?;
            (Frame { line: Some(line.parse().ok()?), ..in_file(path) }, call)
        }
    };
    let name =
        call.split(['(', '{']).next()?.replace("->", ".").replace("::", ".").replace('\\', ".");
    Some((named(frame, &name), Style::Php))
}
