//! How every front reads an answer out to a person.

use std::cmp::Reverse;

use throwsite_catalog::{Catalog, Result, StoredRecord};
use throwsite_model::CodeFacts;

use crate::{Answer, Doubt, Match, MatchType, PastedVersion, explanation};

impl Answer {
    /// The best matches, as one chain for each outermost error, with the deepest cause first.
    pub fn chains(&self) -> Vec<Vec<&Match>> {
        let mut best: Vec<_> = self.matches.iter().filter(|found| found.rank == 0).collect();
        best.sort_by_key(|found| found.error_index);
        let chains = best.chunk_by(|outer, cause| cause.depth > outer.depth);
        let mut chains: Vec<_> = chains.map(<[_]>::to_vec).collect();
        chains.iter_mut().for_each(|chain| chain.sort_by_key(|found| Reverse(found.depth)));
        chains
    }

    /// The runners-up for the same error as this match.
    pub fn rivals(&self, best: &Match) -> impl Iterator<Item = &Match> + use<'_> {
        let error = best.error_index;
        self.matches.iter().filter(move |found| found.error_index == error && found.rank > 0)
    }

    /// Puts the site's address, which has no last slash, before each `url`.
    pub fn make_absolute(&mut self, base_url: &str) {
        for url in self.matches.iter_mut().filter_map(|found| found.url.as_mut()) {
            url.insert_str(0, base_url);
        }
    }
}

impl Match {
    /// A label and its reason, if the match is less than sure or exact.
    pub fn verdict(&self) -> Option<(&'static str, String)> {
        let doubt = self.doubt.map(Doubt::describe);
        let (verdict, reason) = match (self.match_type, self.near, self.doubt) {
            (MatchType::Fuzzy, ..) => {
                return Some(("Fuzzy match", "no message fits; this one only shares words".into()));
            }
            (_, _, Some(Doubt::Tie)) => ("Tie", Doubt::Tie.describe()),
            (_, Some(near), None | Some(Doubt::Inexact)) => ("Near match", near.describe()),
            _ if !self.confident => ("Possible match", doubt.unwrap_or("the evidence is thin")),
            (MatchType::Frame, ..) => ("Found by its stack frame", "there was no text to go by"),
            _ => return None,
        };
        let near = self.near.map(|near| near.describe()).filter(|near| *near != reason);
        Some((verdict, near.map_or(reason.to_owned(), |near| format!("{reason}; also, {near}"))))
    }

    /// A sentence without its full stop, if the lines may not be those of the pasted version.
    pub fn version_warning(&self) -> Option<String> {
        let PastedVersion { library, version, in_catalog } = self.pasted_version.as_ref()?;
        let lack = if *in_catalog { "" } else { ", which is not in the catalog" };
        let ours = &self.revision;
        Some(format!(
            "the trace is from {library} {version}{lack}; these lines are from {ours} and may differ"
        ))
    }

    /// The record, in the revision that the match's lines belong to.
    pub fn stored(&self, catalog: &Catalog) -> Result<Option<StoredRecord>> {
        catalog.state_in(&self.id, &self.revision)
    }

    /// A record's facts are about its lead site, so another site is explained from its guard alone.
    pub fn first_fixes(
        &self,
        catalog: &Catalog,
        stored: &StoredRecord,
        most: usize,
    ) -> Result<Vec<String>> {
        let mut stored = stored.clone();
        let sites = stored.record.sites.iter().filter(|site| site.start_line == self.line_number);
        let site = sites.min_by_key(|site| site.error_class != self.error_class);
        if let Some(site) = site.filter(|site| *site != stored.record.lead()).cloned() {
            (stored.record.sites, stored.record.facts) = (vec![site], CodeFacts::default());
        }
        Ok(explanation(catalog, &stored)?.solutions.into_iter().take(most).collect())
    }
}

/// The library, file or class in which the root cause's trace starts: what to scan for a match.
pub fn trace_origin(paste: &str) -> Option<String> {
    let errors = throwsite_paste::read(paste);
    let frame = errors.iter().max_by_key(|error| error.depth)?.frames.first()?;
    match (&frame.release, &frame.path) {
        (Some((library, version)), _) => Some(format!("{library} {version}")),
        (None, Some(path)) if path.contains('/') => Some(path.clone()),
        _ => frame.owner.clone().or_else(|| frame.path.clone()),
    }
}
