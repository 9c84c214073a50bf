//! Frames of the JVM and .NET, with the compilers' made-up names undone.

use super::{Style, in_file, non_empty, release};
use crate::Frame;
use crate::text::{is_capitalized, is_digits, is_name_byte, is_source_path, number};

/// `module/pkg.Class.method(File.java:40) ~[kiln-2.1.jar:2.1]`.
pub(super) fn jvm(text: &str) -> Option<Frame> {
    let (name, rest) = text.split_once('(')?;
    let (place, rest) = rest.split_once(')')?;
    let name = name.trim_end();
    let (file, line) = place.split_once(':').unwrap_or((place, ""));
    let has_file = is_source_path(file) && !file.contains(['/', '\\', ' ']) && !line.contains(':');
    let has_no_file =
        ["Native Method", "Unknown Source", "SourceFile", "<generated>"].contains(&file);
    let is_jvm_byte = |byte| is_name_byte(byte) || b"./<>-@".contains(&byte) || byte >= 0x80;
    let rest = rest.trim_start();
    let ends = rest.is_empty() || rest.starts_with(['~', '[']);
    if !(has_file || has_no_file) || !ends || !name.bytes().all(is_jvm_byte) {
        return None;
    }
    let (class, method) = name.rsplit_once('.')?;
    let class = class.split("/0x").next()?.rsplit('/').next()?;
    let (owner, function) = unmangle(class, method);
    Some(Frame {
        path: has_file.then(|| file.to_owned()),
        owner: Some(owner),
        function,
        line: line.parse().ok(),
        release: release::of_jvm_frame(name, rest),
    })
}

fn unmangle(class: &str, method: &str) -> (String, Option<String>) {
    let class = class.split("$$Lambda").next().unwrap_or(class);
    let mut pieces = class.split('$').filter(|piece| !piece.is_empty());
    let mut owner = pieces.next().unwrap_or_default().to_owned();
    // Kotlin and Scala name a closure's class after its function: `Shelf$add$1.invoke`.
    let mut enclosing = None;
    for piece in
        pieces.filter(|p| !is_digits(p) && !["anonfun", "anon", "class", "inlined"].contains(p))
    {
        if is_capitalized(piece) && enclosing.is_none() {
            owner.extend([".", piece]);
        } else {
            enclosing = enclosing.or(Some(piece));
        }
    }
    let is_closure =
        ["invoke", "invokeSuspend", "apply"].contains(&method.split('$').next().unwrap_or(method));
    let name = match enclosing.filter(|_| is_closure) {
        Some(name) => name,
        None => source_method(method),
    };
    let function = match name {
        "<init>" | "new" => owner.rsplit('.').next().and_then(non_empty),
        "<clinit>" | "static" | "null" | "access" => None,
        name => non_empty(name),
    };
    (owner, function)
}

/// Undoes `lambda$add$0`, `$anonfun$add$1`, `add$default`, `io$kiln$Shelf$$add` and `add-a1B2`.
fn source_method(method: &str) -> &str {
    let method = crate::text::strip_any(method, &["lambda$", "$anonfun$"]).unwrap_or(method);
    let method = method.rsplit("$$").next().unwrap_or(method);
    method.split(['$', '-']).next().unwrap_or(method)
}

/// `at Kiln.Shelf.Add(String pot) in C:\src\Shelf.cs:line 40`, in any language.
pub(super) fn dotnet(at: &str, text: &str) -> Option<(Frame, Style)> {
    let (name, rest) = text.split_once('(')?;
    let (_, place) = rest.split_once(')')?;
    let name = name.trim_end();
    let is_dotnet_byte = |byte| is_name_byte(byte) || b".<>`[],+|".contains(&byte);
    if !name.bytes().all(is_dotnet_byte) || !is_capitalized(name) {
        return None;
    }
    let mut frame = match place.split_once(".cs:") {
        Some((before, line)) => {
            // Mono puts an offset first.
            let before = before.rsplit("] ").next()?.trim_start();
            let path = format!("{}.cs", before.split_once(' ')?.1);
            let line = number(line.trim_start_matches(|c: char| !c.is_ascii_digit()));
            Frame { line: line.map(|(line, _)| line), ..in_file(&path) }
        }
        None => {
            let words = [
                "at", "bei", "à", "en", "em", "in", "w", "в", "在", "於", "場所", "v", "vid", "bij",
            ];
            let ends = place.is_empty() || place.starts_with(" [0x");
            (ends && words.contains(&at)).then(Frame::default)?
        }
    };
    let name = name.split('[').next()?;
    let (class, method) = match name.strip_suffix("..ctor").or_else(|| name.strip_suffix("..cctor"))
    {
        Some(class) => (class, class.rsplit(['.', '+']).next()?),
        None => name.rsplit_once('.')?,
    };
    let segments = class.split(['.', '+']).filter(|segment| !segment.starts_with('<'));
    let segments: Vec<_> = segments.filter_map(|segment| segment.split('`').next()).collect();
    // A state machine or a closure carries its method's name in angle brackets.
    let enclosing =
        name.split('<').skip(1).filter_map(|piece| piece.split_once('>')).find(|p| !p.0.is_empty());
    let method = enclosing.map_or(method, |(method, _)| method);
    frame.function = crate::text::strip_any(method, &["get_", "set_"])
        .unwrap_or(method)
        .split('`')
        .next()
        .and_then(non_empty);
    frame.owner = Some(segments.join("."));
    let only_throws = class.starts_with("System.Runtime.") || class == "System.ThrowHelper";
    Some((frame, if only_throws { Style::Useless } else { Style::Plain }))
}
