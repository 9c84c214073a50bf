//! A lookup's answer in the few lines that an agent needs.

use anyhow::Result;
use throwsite_catalog::Catalog;
use throwsite_lookup::{Answer, Match};
use throwsite_page::{Inline, clipped, inline_code, qualified};

use crate::tools::Texts;

const FIXES: usize = 3;

/// Beyond these, the errors of one paste are only in the JSON.
const BRIEFS: usize = 3;

/// The answer as JSON, then in a few lines. `searched` says where it was looked for.
pub(crate) fn present(
    catalog: &Catalog,
    answer: &Answer,
    message: &str,
    searched: &str,
) -> Result<Texts> {
    let mut lines = Vec::new();
    let chains = answer.chains();
    let best = chains.iter().flat_map(|chain| chain.iter().enumerate());
    for (at, found) in best.take(BRIEFS) {
        lines.extend(brief(catalog, found, at == 0)?);
    }
    if lines.is_empty() {
        lines.push(format!(
            "No match in {searched}. Other code or another version may have printed this, and info and \
             debug lines are found only after a scan of all logs."
        ));
        let origin = throwsite_lookup::trace_origin(message);
        lines.extend(origin.map(|origin| format!("The trace starts in {}.", code(&origin))));
    }
    Ok(vec![serde_json::to_string(answer)?, lines.join("\n")])
}

/// What an agent needs to act on a match without another call.
fn brief(catalog: &Catalog, found: &Match, is_deepest: bool) -> Result<Vec<String>> {
    let label = match (is_deepest, found.depth) {
        (true, 0) => "Best match",
        (true, _) => "Deepest known cause",
        (false, _) => "Which led to",
    };
    let place = code(&format!("{}:{}", found.file_path, found.line_number));
    let mut lines = vec![format!("{label}: {place} of {} (id {})", found.repo, found.id)];
    lines.extend(found.verdict().map(|(verdict, reason)| format!("{verdict}: {reason}")));
    lines.extend(found.version_warning().map(|why| format!("Another version: {}", Inline(&why))));
    lines.extend(found.revision_summary.as_ref().map(|all| {
        format!("Revision: {}. The error is in {}", Inline(&found.revision), Inline(all))
    }));
    let site = &found.sites[0];
    let mut field = |label: &str, items: Vec<String>, joint: &str| {
        lines.extend((!items.is_empty()).then(|| format!("{label}: {}", items.join(joint))));
    };
    let function = site.function.iter().map(|_| code(&qualified(&site.owner, &site.function)));
    field("In", function.collect(), "");
    let values = found.values.iter();
    let values = values.map(|one| format!("{} = {}", code(&one.expression), code(&one.value)));
    field("Values", values.collect(), ", ");
    field("When", site.guard.iter().map(|condition| code(condition)).collect(), " and ");
    let Some(stored) = found.stored(catalog)? else { return Ok(lines) };
    lines.extend(stored.record.facts.is_compiled.then(|| throwsite_page::NO_SOURCE.to_owned()));
    if is_deepest {
        let fixes = found.first_fixes(catalog, &stored, FIXES)?;
        lines.extend(fixes.iter().map(|fix| format!("Try: {}", Inline(fix))));
    }
    Ok(lines)
}

/// Scanned or pasted text, on one line and cut if it is long.
fn code(text: &str) -> String {
    inline_code(&clipped(text, 300))
}
