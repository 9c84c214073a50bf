//! The records in the functions of the inner frames, read only as far as an answer needs them.

use crate::evidence::Clues;
use crate::place::{Place, function_of};
use crate::{Candidate, Filing, Index};

/// The frames whose functions count, and the frames that may match with no text.
const FETCHED_FRAMES: usize = 8;
pub(crate) const BARE_FRAMES: usize = 4;

/// A frame whose function may have records.
pub(crate) struct Framed<E> {
    /// Its place among the clues.
    pub(crate) at: usize,
    filing: Filing,
    /// Nothing until it is read.
    entries: Option<Vec<E>>,
}

impl<E: AsRef<Candidate> + Clone> Framed<E> {
    /// The innermost first, with none read.
    pub(crate) fn all<I: Index<Entry = E>>(
        index: &mut I,
        places: &[Place],
    ) -> Result<Vec<Framed<E>>, I::Error> {
        let mut frames = Vec::new();
        for (at, place) in places.iter().enumerate().take(FETCHED_FRAMES) {
            // A frame without a function means a whole file, which only the innermost is worth.
            let tries = match place.function {
                Some(_) => 2,
                None => usize::from(place.depth < BARE_FRAMES),
            };
            for filing in place.filings().into_iter().take(tries) {
                if index.count(filing)? > 0 {
                    frames.push(Framed { at, filing, entries: None });
                    break;
                }
            }
        }
        Ok(frames)
    }

    pub(crate) fn entries(&self) -> &[E] {
        self.entries.as_deref().unwrap_or_default()
    }

    /// Reads its records, and adds where they put the frame's function to the clues.
    pub(crate) fn read<I: Index<Entry = E>>(
        &mut self,
        index: &mut I,
        clues: &mut Clues,
    ) -> Result<(), I::Error> {
        if self.entries.is_some() {
            return Ok(());
        }
        let place = &clues.places[self.at];
        let all = index.records(self.filing)?;
        let entries: Vec<_> = all.iter().filter(|e| is_at(index, e, place)).cloned().collect();
        for Candidate { record, revision, .. } in entries.iter().map(AsRef::as_ref) {
            let sites = record.sites.iter().filter(|site| function_of(site) == place.function);
            for lines in sites.filter_map(|site| site.function_lines) {
                clues.function_lines.push((place.depth, lines));
                clues.dating.note(revision, place, lines);
            }
        }
        clues.function_lines.dedup();
        self.entries = Some(entries);
        Ok(())
    }

    /// Its records that may have this wording.
    pub(crate) fn with_wording<I: Index<Entry = E>>(
        &self,
        index: &mut I,
        places: &[Place],
        id: u64,
    ) -> Result<Vec<E>, I::Error> {
        let mut entries = index.records_tagged(self.filing, |tag| tag.may_hold(id))?;
        entries.retain(|entry| is_at(index, entry, &places[self.at]));
        Ok(entries)
    }
}

fn is_at<I: Index>(index: &I, entry: &I::Entry, place: &Place) -> bool {
    entry.as_ref().path.agreement(&place.path) > 0.0 && index.standing(entry).is_some()
}
