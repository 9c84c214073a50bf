//! Keeps a JAR from silently replacing a better scan of itself, or other code of its name.

use std::collections::HashSet;

use throwsite_catalog::{Catalog, Revision};
use throwsite_source::Jars;

use crate::Error;
use crate::found::Found;

/// What a revision that is about to be replaced has in it.
pub(crate) struct Held<'a> {
    revision: &'a Revision,
    /// The files with records.
    paths: HashSet<String>,
    has_source: bool,
}

impl Held<'_> {
    pub(crate) fn read<'a>(catalog: &Catalog, revision: &'a Revision) -> Result<Held<'a>, Error> {
        let records = catalog.records(revision)?.into_iter().map(|stored| stored.record);
        let (compiled, paths): (Vec<_>, _) =
            records.map(|record| (record.facts.is_compiled, record.file_path)).unzip();
        Ok(Held { revision, paths, has_source: compiled.contains(&false) })
    }

    /// Whether these very classes were read with source from beside them, which is gone.
    pub(crate) fn is_better_than(&self, jars: &Jars, all_logs: bool) -> bool {
        let (info, digest) = (&self.revision.info, jars.digest());
        let was_alone = info.fingerprint.split(' ').next() == Some(&digest);
        let lost_source = self.has_source && !was_alone && !jars.has_sources();
        lost_source && info.sha == digest && (info.has_all_logs() || !all_logs)
    }

    /// Unrelated programs are often both called `app.jar`, and only their classes tell them apart.
    pub(crate) fn is_other_code_than(&self, found: &[Found<'_>]) -> bool {
        !self.paths.is_empty() && found.iter().all(|file| !self.paths.contains(&file.path))
    }

    pub(crate) fn loses_source_to(&self, found: &[Found<'_>]) -> bool {
        self.has_source && found.iter().all(|file| file.text.is_none())
    }
}
