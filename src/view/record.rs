//! One record, for people.

use std::io::Write;

use anyhow::Result;
use throwsite_catalog::Catalog;
use throwsite_lookup::Entry;

use super::diagnostic::{Diagnostic, write_field};
use super::{Inline, qualified};

pub(crate) fn write(out: &mut dyn Write, catalog: &Catalog, entry: &Entry) -> Result<()> {
    let Entry { record, facts, .. } = entry;
    let site = (record.line_number, &record.error_class);
    let diagnostic = Diagnostic::read(catalog, &record.id, &facts.revision, site)?;
    let safe = |text: &String| Inline(text).to_string();
    diagnostic.write_header(out, diagnostic.stored.record.template())?;
    diagnostic.write_source(out, (18, 8))?;
    write_field(out, "or worded", facts.templates[1..].iter().map(safe))?;
    diagnostic.write_context(out, &facts.revisions)?;

    let others = facts.sites.iter().filter(|site| site.start_line != record.line_number);
    let others = others.map(|site| {
        let mut text = format!("line {}", site.start_line);
        let details =
            [("in", qualified(&site.owner, &site.function)), ("when", site.guard.join("; "))];
        for (word, detail) in details.iter().filter(|(_, detail)| !detail.is_empty()) {
            text += &format!(" {word} {detail}");
        }
        safe(&text)
    });
    write_field(out, "also", others)?;
    let listed = |items: &[String]| (!items.is_empty()).then(|| safe(&items.join(", ")));
    write_field(out, "extends", listed(&facts.class_ancestors))?;
    write_field(out, "codes", listed(&facts.codes))?;
    write_field(out, "status", record.http_status.map(|status| format!("HTTP {status}")))?;
    diagnostic.write_link(out)?;
    write_field(out, "id", [format!("{} ({}/{})", record.id, record.repo, record.slug)])?;
    Ok(())
}
