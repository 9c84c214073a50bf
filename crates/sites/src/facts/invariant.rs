//! Whether the helper that raises an error says that it can never happen.

use throwsite_model::Site;

use super::graph::Graph;
use super::text::is_word;
use crate::eval::stretches;
use crate::names;
use crate::symbols::FileId;

/// A longer line may be minified, and hold other sites.
const LONGEST_LINE: usize = 400;

pub(super) fn is_claimed(graph: &Graph<'_, '_>, file: FileId, site: &Site) -> bool {
    let line = graph.lines(file).span(site.start_line).of(graph.symbols.sources[file].text);
    if line.len() > LONGEST_LINE {
        return false;
    }
    let code = stretches(line).into_iter().filter(|(_, is_string)| !is_string);
    let heads = code.flat_map(|(code, _)| code.split_inclusive('('));
    let heads = heads.filter_map(|head| head.strip_suffix('('));
    heads
        .filter_map(|head| head.trim_end_matches('!').rsplit(|c| !is_word(c)).next())
        .any(is_helper)
}

/// `BUG_ON` and `assertUnreachable`, but not `findBug` or `hostUnreachable`.
fn is_helper(name: &str) -> bool {
    let is_claim = |word: &str| names::is_any(word, &["bug", "unreachable"]);
    let is_filler = |word: &str| names::is_any(word, &["assert", "if", "on", "throw"]);
    names::words(name).any(is_claim)
        && names::words(name).all(|word| is_claim(word) || is_filler(word))
}
