//! One record as a Markdown page. Scanned text only ever stands in code spans and fences.

use std::io::{self, Write};

use throwsite_lookup::Entry;
use throwsite_model::Language;

use super::{Block, Inline, class_with_ancestor, qualified};

pub(crate) fn write(out: &mut dyn Write, Entry { record, facts, .. }: &Entry) -> io::Result<()> {
    writeln!(out, "# {}\n", code(record.error_code.as_ref().unwrap_or(&facts.template)))?;
    write!(out, "{} · {}", code(&record.repo), record.severity.name())?;
    if let Some(class) = class_with_ancestor(&record.error_class, &facts.standard_ancestor) {
        write!(out, " · {}", code(&class))?;
    }
    writeln!(out, "\n\n## Error message\n\n{}\n", fenced("text", &record.error_message))?;

    let place = code(&format!("{}:{}", record.file_path, record.line_number));
    writeln!(out, "## Source\n\nThrown at {place}\n")?;
    if let Some(source) = &record.source_code {
        let language = Language::of_path(&record.file_path);
        let tag = language.map_or("text".to_owned(), |l| format!("{l:?}").to_lowercase());
        writeln!(out, "{}\n", fenced(&tag, source))?;
    }
    if record.github_url.starts_with("http") {
        writeln!(out, "<{}>\n", Inline(&record.github_url))?;
    }

    writeln!(out, "## When it happens\n")?;
    for site in &facts.sites {
        write!(out, "- Line {}", site.start_line)?;
        let function = qualified(&site.owner, &site.function);
        if !function.is_empty() {
            write!(out, ", in {}", code(&function))?;
        }
        for (at, condition) in site.guard.iter().enumerate() {
            write!(out, "{} {}", if at == 0 { ", when" } else { " and" }, code(condition))?;
        }
        writeln!(out)?;
    }
    let state = code(&format!("{}@{:.10}", record.repo, record.analyzed_sha));
    writeln!(
        out,
        "\nDerived from the source of {state} ({:.10}). Id: `{}`.",
        record.analyzed_at, record.id
    )
}

/// More backticks in a row than the text has.
fn backticks(text: &str, at_least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

fn code(text: &str) -> String {
    let (ticks, pad) = (backticks(text, 1), if text.contains('`') { " " } else { "" });
    format!("{ticks}{pad}{}{pad}{ticks}", Inline(text))
}

fn fenced(tag: &str, text: &str) -> String {
    let fence = backticks(text, 3);
    format!("{fence}{tag}\n{}\n{fence}", Block(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_close_its_span_or_fence() {
        assert_eq!(code("`a`\n<b>"), "`` `a`\\n<b> ``");
        assert_eq!(fenced("text", "```\n# b"), "````text\n```\n# b\n````");
    }
}
