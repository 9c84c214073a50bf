//! Writes `data/`: ErrLookup's files, and beside them every revision in full.

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use throwsite_catalog::{Catalog, Revision, RevisionInfo, StoredRecord};
use throwsite_lookup::{ErrorRecord, Repos};
use throwsite_website::Links;

use super::folder::{Folder, Output};
use crate::Result;
use crate::format::{
    Carried, Counts, Files, IndexEntry, Listed, Manifest, RevisionHead, SCHEMA_VERSION, SourceFile,
};

pub(super) struct Writer<'a> {
    catalog: &'a Catalog,
    links: &'a Links,
    index: Output,
    errors: usize,
    revisions: Vec<Listed>,
}

impl<'a> Writer<'a> {
    pub(super) fn new(folder: &mut Folder, catalog: &'a Catalog, links: &'a Links) -> Result<Self> {
        let (mut index, version) = (folder.create("/data/index.json")?, catalog.dataset_version()?);
        index.with(|out| {
            write!(out, r#"{{"schemaVersion":{SCHEMA_VERSION},"datasetVersion":"{version}","#)?;
            write!(out, r#""errors":["#)
        })?;
        Ok(Writer { catalog, links, index, errors: 0, revisions: Vec::new() })
    }

    pub(super) fn add(&mut self, folder: &mut Folder, default: &Revision) -> Result<()> {
        let repo = &default.info.repo;
        let mut records = ErrorRecord::read_all(self.catalog, default)?;
        for record in &mut records {
            self.links.complete(record);
            let comma = if self.errors == 0 { "" } else { "," };
            self.errors += 1;
            self.index.with(|out| {
                out.write_all(comma.as_bytes())?;
                Ok(serde_json::to_writer(out, &index_entry(record))?)
            })?;
        }
        folder.write_json(&format!("/data/repos/{repo}.json"), &records)?;
        drop(records);

        // A revision's name may hold any character, so its file has a number.
        for (number, revision) in self.catalog.revisions(repo)?.iter().enumerate().rev() {
            let mut output =
                folder.create(&format!("/data/revisions/{repo}/{number}.jsonl.zst"))?;
            self.write_revision(&mut output, revision)?;
            self.revisions.push(Listed { encoding: Some("zstd".into()), ..folder.finish(output)? });
        }
        Ok(())
    }

    fn write_revision(&self, output: &mut Output, revision: &Revision) -> Result<()> {
        let mut info = RevisionInfo { fingerprint: String::new(), ..revision.info.clone() };
        // A folder's path says who scanned it and where, and means nothing elsewhere.
        if Path::new(&info.origin).is_absolute() {
            info.origin.clear();
        }
        let aliases = revision.is_default.then(|| self.catalog.aliases(&info.repo)).transpose()?;
        let (analyzed_at, aliases) = (revision.analyzed_at.clone(), aliases.unwrap_or_default());

        let failed = output.failure();
        let mut packed = zstd::Encoder::new(&mut output.writer, 3).map_err(&failed)?;
        write_line(&mut packed, &RevisionHead { info, analyzed_at, aliases }).map_err(&failed)?;
        for file in self.catalog.records(revision)?.chunk_by(StoredRecord::shares_source) {
            let records = file.iter().map(|stored| self.carry(stored)).collect::<Result<_>>()?;
            let (source, committed) = (self.catalog.source(&file[0])?, file[0].is_committed());
            write_line(&mut packed, &SourceFile { source, committed, records }).map_err(&failed)?;
        }
        packed.finish().map(drop).map_err(failed)
    }

    fn carry(&self, stored: &StoredRecord) -> Result<Carried> {
        Ok(Carried {
            record: stored.record.clone(),
            slug: stored.slug.clone(),
            changed_at: stored.content_changed_at.clone(),
            explanation: self.catalog.explanation(stored)?,
        })
    }

    /// Gives the numbers of repos and of errors.
    pub(super) fn finish(
        mut self,
        folder: &mut Folder,
        info_pages: usize,
    ) -> Result<(usize, usize)> {
        self.index.with(|out| out.write_all(b"]}"))?;
        let Repos { repos, dataset_version } = Repos::read(self.catalog)?;
        let files = Files {
            index: folder.finish(self.index)?,
            repos: folder.write_json("/data/repos.json", &repos)?,
            revisions: Some(folder.write_json("/data/revisions.json", &self.revisions)?),
        };
        let counts = Counts { repos: repos.len(), errors: self.errors, info_pages };
        let manifest = Manifest { schema_version: SCHEMA_VERSION, dataset_version, counts, files };
        folder.write_json("/data/manifest.json", &manifest)?;
        Ok((repos.len(), self.errors))
    }
}

fn write_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    out.write_all(&serde_json::to_vec(value)?)?;
    out.write_all(b"\n")
}

fn index_entry(record: &ErrorRecord) -> IndexEntry<'_> {
    IndexEntry {
        id: &record.id,
        repo: &record.repo,
        slug: &record.slug,
        code: &record.error_code,
        msg: &record.error_message,
        pattern: &record.message_pattern,
        r#type: record.error_type,
        cls: &record.error_class,
        tags: &record.tags,
        sev: record.severity,
    }
}
