//! Words: how much they tell, and the terms under which word search files them.

/// Words that hold a sentence together, sorted.
const GLUE: &str = "a all an and any are as at be been being but by can cannot could did do does \
    for from had has have if in into is it its may must no non not of on one only or should t \
    than that the there this to too use was were when while will with you your";

/// Words that the errors of every library use, sorted.
const COMMON: &str = "allowed already arg argument arguments bad class closed connection create \
    data denied empty err error exception exist exists expected fail failed failure fatal file \
    format found got illegal implemented index input internal invalid key length method missing \
    name negative null number object open operation option out parameter path positive range read \
    required set size state string such supported timeout type unable undefined unexpected unknown \
    unsupported valid value warning write wrong";

static GLUE_WORDS: WordList = WordList::new(|| GLUE.split(' ').collect());
static COMMON_WORDS: WordList = WordList::new(|| COMMON.split(' ').collect());
type WordList = std::sync::LazyLock<Vec<&'static str>>;

/// Cutting words short lets `connected` find `connection`.
const TERM_LETTERS: usize = 6;

/// Runs of letters and digits in lower case. In a script without spaces, each pair of characters.
pub(crate) fn words(text: &str) -> Vec<String> {
    let is_unspaced = |c: &char| *c >= '\u{2e80}';
    let mut words = Vec::new();
    for run in text.split(|c: char| !c.is_alphanumeric()) {
        if run.is_ascii() {
            words.extend((!run.is_empty()).then(|| run.to_ascii_lowercase()));
            continue;
        }
        let letters: Vec<char> = run.to_lowercase().chars().collect();
        for script in letters.chunk_by(|a, b| is_unspaced(a) == is_unspaced(b)) {
            let width = if is_unspaced(&script[0]) { script.len().min(2) } else { script.len() };
            words.extend(script.windows(width).map(String::from_iter));
        }
    }
    words
}

fn weight_of(word: &str) -> f32 {
    match word {
        _ if GLUE_WORDS.binary_search(&word).is_ok() => 0.5,
        _ if COMMON_WORDS.binary_search(&word).is_ok() => 1.0,
        _ if word.len() == 1 => 0.5,
        _ if word.len() < 4 || word.starts_with(|c| c >= '\u{2e80}') => 1.5,
        _ if word.len() < 12 => 2.5,
        _ => 4.0,
    }
}

/// How unlikely it is that unrelated code says the same: about 1 for a word such as `invalid`.
///
/// This is fixed rather than counted, since a catalog of one library cannot tell that
/// `must not be null` is said everywhere.
pub(crate) fn rarity(text: &str) -> f32 {
    let marks = text.bytes().filter(u8::is_ascii_punctuation).take(4).count();
    words(text).iter().map(|word| weight_of(word)).sum::<f32>() + 0.2 * marks as f32
}

/// The distinct search terms of a text with their rarity, sorted by term.
pub(crate) fn terms(text: &str) -> Vec<(String, f32)> {
    let term = |word: String| {
        let weight = weight_of(&word);
        let is_term = weight >= 1.0 && !word.starts_with(|c: char| c.is_ascii_digit());
        is_term.then(|| (word.chars().take(TERM_LETTERS).collect(), weight))
    };
    let mut terms: Vec<(String, f32)> = words(text).into_iter().filter_map(term).collect();
    terms.sort_by(|a, b| a.0.cmp(&b.0));
    terms.dedup_by(|a, b| a.0 == b.0);
    terms
}

/// How alike two sets of terms are, from 0 to 1, or nothing if they share too little to mention.
pub(crate) fn likeness(asked: &[(String, f32)], known: &[(String, f32)]) -> Option<f32> {
    let total = |terms: &[(String, f32)]| terms.iter().map(|term| term.1).sum::<f32>();
    let is_asked = |term: &&(String, f32)| asked.binary_search_by(|t| t.0.cmp(&term.0)).is_ok();
    let shared: f32 = known.iter().filter(is_asked).map(|term| term.1).sum();
    let (of_asked, of_known) = (shared / total(asked), shared / total(known));
    // A long text holds half the words of many a short template.
    let is_most_of_known = of_known >= 0.75 || (of_known >= 0.5 && shared >= 8.0);
    let is_enough = of_asked > 0.6 || (shared >= 5.0 && (of_asked >= 0.5 || is_most_of_known));
    is_enough.then_some((2.0 * of_asked.min(1.0) + of_known) / 3.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_word_lists_are_sorted() {
        assert!(GLUE_WORDS.is_sorted() && COMMON_WORDS.is_sorted());
    }

    #[test]
    fn terms_are_short_and_need_no_spaces() {
        let terms: Vec<_> = terms("The Spindles 卷轴断 at 90").into_iter().map(|t| t.0).collect();
        assert_eq!(terms, ["spindl", "卷轴", "轴断"]);
    }
}
