//! One record as a Markdown page. Text that we did not write is escaped, or stands in code.

use throwsite_lookup::Entry;
use throwsite_model::{Language, Span, code_span, spans};

use crate::wording::{self, class_with_ancestor};
use crate::{Block, Inline};

/// The whole page. A section with nothing to say is left out.
pub fn markdown(entry: &Entry) -> String {
    let Entry { record, facts, .. } = entry;
    let tag = language_tag(&record.file_path);
    let snippet = |code: &Option<String>| code.as_ref().map(|code| fenced(&tag, code));

    let class = class_with_ancestor(&record.error_class, &facts.standard_ancestor);
    let labels = [Some(code(&record.repo)), Some(record.severity.name().to_owned())];
    let labels: Vec<_> = labels.into_iter().chain([class.as_deref().map(code)]).flatten().collect();
    let title = code(record.error_code.as_ref().unwrap_or(&facts.template));
    let mut page = vec![format!("# {title}"), labels.join(" · ")];
    let mut section = |heading: &str, blocks: Vec<Option<String>>| {
        let blocks: Vec<_> = blocks.into_iter().flatten().collect();
        if !blocks.is_empty() {
            page.push(format!("## {heading}"));
            page.extend(blocks);
        }
    };

    section("Error message", vec![Some(fenced("text", &record.error_message))]);
    section("What it means", vec![paragraphs(&record.documentation)]);
    let place = code(&format!("{}:{}", record.file_path, record.line_number));
    let place = format!("{} {place}", wording::raised_at(entry));
    section("Source", vec![Some(place), snippet(&record.source_code), permalink(entry)]);
    section("Solutions", vec![list(&record.solutions, |at| format!("{}.", at + 1))]);
    section("Example fix", vec![snippet(&record.example_fix)]);
    section(
        "Defensive patterns",
        vec![
            record.handling_strategy.map(|strategy| format!("Strategy: {}", strategy.name())),
            labelled("Validation:\n\n", snippet(&record.validation_code)),
            labelled("Type guard:\n\n", snippet(&record.type_guard)),
            labelled("Handling:\n\n", snippet(&record.try_catch_pattern)),
            labelled("Prevention:\n\n", bullets(&record.prevention_tips)),
        ],
    );
    // Derived prose quotes the guard itself. Any other has the true one beside it.
    let is_quoted = facts.explanation_origin == "derived" && !record.trigger_scenarios.is_empty();
    section(
        "When it happens",
        vec![
            labelled("Trigger: ", paragraphs(&record.trigger_scenarios)),
            labelled("In the source:\n\n", bullets(&wording::guards(entry))).filter(|_| !is_quoted),
            labelled("Common situations: ", paragraphs(&record.common_situations)),
        ],
    );
    section("How you get there", how_you_get_there(entry));
    let background = facts.family.as_ref().map(|family| {
        let (title, size) = (line(&family.title), wording::family_size(family));
        format!(
            "Background: {title} (`{}`), with {size}.\n\n{}",
            family.slug,
            line(&family.summary)
        )
    });
    section("Understand the failure class", vec![background]);
    let related = facts.related_errors.iter();
    let related = related.map(|other| format!("{} ({})", code_span(&other.template), other.id));
    section("Related errors", vec![bullets(&related.collect::<Vec<_>>())]);

    page.push("---".to_owned());
    let tags: Vec<_> = record.tags.iter().map(|tag| code(tag)).collect();
    page.extend((!tags.is_empty()).then(|| format!("Tags: {}", tags.join(", "))));
    let origin = line(&wording::provenance(entry));
    page.push(format!("{origin} Data as JSON: `/api/errors/{}`.\n", record.id));
    page.join("\n\n")
}

fn how_you_get_there(entry: &Entry) -> Vec<Option<String>> {
    let facts = &entry.facts.code;
    let mut blocks = vec![labelled("Callers in the repo:\n\n", bullets(&wording::routes(entry)))];
    for (head, writes) in facts.fields.iter().map(wording::writes) {
        blocks.push(labelled(&format!("{}\n\n", line(&head)), bullets(&writes)));
    }
    for test in &facts.tests {
        let place = line(&wording::place(&test.place));
        blocks.push(Some(format!("The test {place} expects this message.")));
        let tag = language_tag(&test.place.file_path);
        blocks.push(test.code.as_ref().map(|code| fenced(&tag, code)));
    }
    blocks
}

fn permalink(Entry { record, .. }: &Entry) -> Option<String> {
    let url = &record.github_url;
    let host = url.strip_prefix("https://").or(url.strip_prefix("http://"))?.split('/').next()?;
    let host = if host == "github.com" { "GitHub".to_owned() } else { escaped(host) };
    let url = Inline(url).to_string().replace('<', "%3C").replace('>', "%3E");
    let sha = escaped(&format!("{:.10}", record.analyzed_sha));
    Some(format!("[View on {host}](<{url}>) (pinned to {sha})"))
}

fn language_tag(path: &str) -> String {
    Language::of_path(path).map_or("text".to_owned(), |known| format!("{known:?}").to_lowercase())
}

fn labelled(label: &str, block: Option<String>) -> Option<String> {
    Some(format!("{label}{}", block?))
}

fn bullets(items: &[String]) -> Option<String> {
    list(items, |_| "-".to_owned())
}

fn list(items: &[String], marker: fn(usize) -> String) -> Option<String> {
    let item = |(at, item): (usize, &String)| format!("{} {}", marker(at), line(item));
    let lines: Vec<_> = items.iter().enumerate().map(item).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

fn paragraphs(prose: &str) -> Option<String> {
    let all: Vec<_> = prose.split("\n\n").map(line).filter(|text| !text.is_empty()).collect();
    (!all.is_empty()).then(|| all.join("\n\n"))
}

/// Prose on one line, in which only code spans are markup.
fn line(prose: &str) -> String {
    let spell = |span| match span {
        Span::Text(text) => escaped(&text.replace('\n', " ")),
        Span::Code(text) => code(text),
    };
    let mut line: String = spans(prose.trim()).into_iter().map(spell).collect();
    // These begin a heading, a list or a rule, but only at the start of a line.
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    if line[digits..].starts_with(if digits == 0 { &['#', '-', '+'][..] } else { &['.', ')'] }) {
        line.insert(digits, '\\');
    }
    line
}

fn escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in Inline(text).to_string().chars() {
        if r"\`*_[]<>&~|".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

fn code(text: &str) -> String {
    code_span(&Inline(text).to_string())
}

fn fenced(tag: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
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

    #[test]
    fn prose_has_no_markup_but_code() {
        assert_eq!(line("# ![a](b)\n<i> `x[0]`"), r"\# !\[a\](b) \<i\> `x[0]`");
        assert_eq!(line("1. first"), r"1\. first");
    }
}
