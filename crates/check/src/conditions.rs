//! Checks that the conditions which prose quotes are the real ones, the right way round.

use throwsite_model::{ConditionKind, Site, Span, spans};

use crate::Subject;
use crate::plain::Predicate;

const COMPARISONS: [&str; 9] =
    ["==", "!=", " < ", " > ", "<=", ">=", " instanceof ", " is None", " is not "];
/// After these words, quoted code is said to hold.
const CLAIMS: [&str; 6] = ["when", "whenever", "if", "and", "while", "where"];

impl Subject<'_> {
    /// For the parts that describe the code. Advice may well state a condition of its own.
    pub(crate) fn check_conditions(&self, text: &str) -> Vec<String> {
        let guard = self.record.sites.iter().flat_map(|site| &site.guard);
        let guard: Vec<_> = guard
            .filter(|condition| matches!(condition.kind, ConditionKind::If | ConditionKind::Else))
            .map(|condition| condition.text.as_str())
            .collect();
        let holding: Vec<_> =
            guard.iter().flat_map(|text| conjuncts(text)).map(Claim::read).collect();
        let code = squeezed(&format!("{} {}", self.source, guard.join(" ")));
        let real =
            || guard.iter().map(|text| format!("`{text}`")).collect::<Vec<_>>().join(" and ");

        let spans = spans(text);
        let text_at = |at: Option<usize>| match at.and_then(|at| spans.get(at)) {
            Some(Span::Text(text)) => text.trim().to_lowercase(),
            _ => String::new(),
        };
        let mut problems = Vec::new();
        for (at, span) in spans.iter().enumerate() {
            let Span::Code(quote) = *span else { continue };
            let mut claim = Claim::read(quote);
            let said = truth_said(&text_at(at.checked_sub(1)), &text_at(Some(at + 1)));
            claim.holds ^= said == Some(false);
            let agrees = |agree: bool| {
                holding
                    .iter()
                    .any(|real| real.test == claim.test && (real.holds == claim.holds) == agree)
            };
            let is_condition = quote.starts_with('!')
                || quote.starts_with("not ")
                || COMPARISONS.iter().any(|sign| quote.contains(sign));
            if said.is_some() && agrees(false) && !agrees(true) && is_about_firing(&spans[..at]) {
                problems.push(format!("`{quote}` is the wrong way round: the guard is {}", real()));
            } else if is_condition && !agrees(true) && !code.contains(&squeezed(quote)) {
                let real = if guard.is_empty() { "none".to_owned() } else { real() };
                problems.push(format!("`{quote}` is not in the code: the guard is {real}"));
            }
        }
        // With several sites, a sentence may be about any one of them.
        let holds_everywhere = |claim: &&Claim| {
            let has_it = |site: &Site| {
                let tests = site.guard.iter().flat_map(|condition| conjuncts(&condition.text));
                tests.map(Claim::read).any(|other| other == **claim)
            };
            self.record.sites.iter().all(has_it)
        };
        let predicates = holding.iter().filter(holds_everywhere);
        let predicates = predicates.filter_map(|claim| Predicate::read(&claim.test, claim.holds));
        for clause in predicates.filter_map(|predicate| predicate.denial(text)) {
            problems.push(format!("\"{clause}\" is the wrong way round: the guard is {}", real()));
        }
        problems.dedup();
        problems
    }
}

/// A test, and whether it is true.
#[derive(PartialEq)]
struct Claim {
    test: String,
    holds: bool,
}

impl Claim {
    fn read(condition: &str) -> Claim {
        let condition = unwrapped(condition.trim());
        let negated = condition.strip_prefix('!').or_else(|| condition.strip_prefix("not "));
        match negated.filter(|_| conjuncts(condition).len() == 1) {
            Some(inner) => {
                let claim = Claim::read(inner);
                Claim { holds: !claim.holds, ..claim }
            }
            None => {
                let test = squeezed(condition);
                let holds = test.matches("!=").count() != 1 || test.contains(['|', '&']);
                Claim { test: if holds { test } else { test.replace("!=", "==") }, holds }
            }
        }
    }
}

/// What the words around a quoted test say of its truth, if anything.
fn truth_said(before: &str, after: &str) -> Option<bool> {
    let verb = ["is ", "returns ", "evaluates to "].iter().find_map(|v| after.strip_prefix(v));
    let last = before.rsplit(' ').next().unwrap_or_default();
    let ends_clause =
        after.is_empty() || after.starts_with(['.', ',', ';']) || after.starts_with("and");
    let truth = match verb {
        Some(rest) if rest.starts_with("true") => true,
        Some(rest) if rest.starts_with("false") || rest.starts_with("not true") => false,
        _ if after.starts_with("fails") || after.starts_with("does not hold") => false,
        _ if after.starts_with("holds") || (ends_clause && CLAIMS.contains(&last)) => true,
        _ => return None,
    };
    Some(truth != (last == "unless"))
}

/// Whether the sentence so far speaks of the error firing, rather than of its not firing.
fn is_about_firing(before: &[Span<'_>]) -> bool {
    let texts = before.iter().filter_map(|span| match span {
        Span::Text(text) => Some(text.to_lowercase()),
        Span::Code(_) => None,
    });
    let text: String = texts.collect();
    let sentence = text.rsplit(['.', ';']).next().unwrap_or_default();
    let spared = ["not ", "never ", "skip", "pass", "succe", "allow", "proceed", "require", "must"];
    !spared.iter().any(|word| sentence.contains(word))
}

/// The operands of the outermost `&&` or `and`, each of which holds if the whole does.
fn conjuncts(condition: &str) -> Vec<&str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, c) in condition.char_indices() {
        depth += i32::from(c == '(') - i32::from(c == ')');
        let starts = |signs: [&'static str; 2]| {
            signs
                .into_iter()
                .find(|sign| depth == 0 && at >= start && condition[at..].starts_with(sign))
        };
        if starts(["||", " or "]).is_some() {
            return vec![condition];
        }
        if let Some(sign) = starts(["&&", " and "]) {
            parts.push(&condition[start..at]);
            start = at + sign.len();
        }
    }
    parts.push(&condition[start..]);
    parts
}

/// Without the brackets around all of it.
fn unwrapped(text: &str) -> &str {
    let Some(inner) = text.strip_prefix('(').and_then(|text| text.strip_suffix(')')) else {
        return text;
    };
    let mut depths = inner.chars().scan(0, |depth, c| {
        *depth += i32::from(c == '(') - i32::from(c == ')');
        Some(*depth)
    });
    if depths.all(|depth| depth >= 0) { inner } else { text }
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}
