//! Reads records in ErrLookup's schema, which have prose and a few lines of source but no facts.
//!
//! The records of one commit make a partial revision. A record that a scan has also found only
//! lends it its prose.

use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use throwsite_catalog::{Revision, RevisionInfo, StoredExplanation, StoredRecord};
use throwsite_model::{
    Action, ErrorType, Explanation, Language, Origin, Record, Severity, Site, Strategy, Template,
    url_path,
};
use throwsite_source::repo_name;

use super::repair;
use super::source::{ForeignRepo, RepoEntry};
use super::store::{Gathered, Store, is_hex};
use crate::Result;
use crate::format::{Carried, SCHEMA_VERSION, SourceFile};

/// The lines before a window are stored as blank ones.
const MAX_WINDOW_START: u32 = 200_000;
const MAX_MESSAGE_BYTES: usize = 64 << 10;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Foreign {
    schema_version: u32,
    id: String,
    repo: String,
    slug: String,
    error_code: Option<String>,
    error_message: String,
    message_pattern: String,
    error_type: ErrorType,
    error_class: Option<String>,
    http_status: Option<u16>,
    severity: Severity,
    file_path: String,
    line_number: u32,
    source_code: Option<String>,
    source_code_start: Option<u32>,
    github_url: Option<String>,
    documentation: Option<String>,
    trigger_scenarios: Option<String>,
    common_situations: Option<String>,
    solutions: Option<Vec<String>>,
    example_fix: Option<String>,
    handling_strategy: Option<Strategy>,
    validation_code: Option<String>,
    type_guard: Option<String>,
    try_catch_pattern: Option<String>,
    prevention_tips: Option<Vec<String>>,
    tags: Option<Vec<String>>,
    background_tag: Option<String>,
    analyzed_sha: String,
    analyzed_at: Timestamp,
    content_changed_at: Option<Timestamp>,
}

impl Store<'_> {
    /// A dataset has all records of a commit, so they replace those imported for it before.
    pub(super) fn foreign_repo(&mut self, repo: ForeignRepo) -> Result<()> {
        let values: Vec<Value> = repo.records.json()?;
        let ids: HashSet<_> = values.iter().filter_map(|value| value["id"].as_str()).collect();
        for id in repo.indexed.iter().filter(|id| !ids.contains(id.as_str())) {
            self.reject(&repo.entry.repo, id, "the index lists it, but its repo's file lacks it");
        }
        for records in self.by_commit(values) {
            self.foreign_revision(records, Some(&repo.entry))?;
        }
        Ok(())
    }

    /// These add to the records imported before.
    pub(super) fn single_records(&mut self, values: Vec<Value>) -> Result<()> {
        self.by_commit(values).try_for_each(|records| self.foreign_revision(records, None))
    }

    fn by_commit(&mut self, values: Vec<Value>) -> impl Iterator<Item = Vec<Foreign>> + use<> {
        let mut commits: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (number, value) in (1..).zip(values) {
            let value = value.get("record").unwrap_or(&value);
            match Foreign::read(value) {
                Ok(one) => commits
                    .entry((one.repo.clone(), one.analyzed_sha.clone()))
                    .or_default()
                    .push(one),
                Err(why) => {
                    let id = value["id"].as_str().map_or(format!("number {number}"), str::to_owned);
                    self.reject(value["repo"].as_str().unwrap_or("no repo"), &id, why);
                }
            }
        }
        commits.into_values()
    }

    fn foreign_revision(&mut self, records: Vec<Foreign>, entry: Option<&RepoEntry>) -> Result<()> {
        let mut info = revision_info(&records, entry.unwrap_or(&RepoEntry::default()));
        let earlier = self.catalog.revision(&info.repo, Some(&info.name))?;
        let earlier = earlier.filter(|_| entry.is_none());
        if let Some(earlier) = &earlier {
            let permalink = earlier.info.permalink.clone().or(info.permalink);
            info = RevisionInfo { permalink, ..earlier.info.clone() };
        }
        let analyzed_at = records.iter().map(|record| record.analyzed_at).max().unwrap_or_default();
        let mut gathered = Gathered::new(info);
        for foreign in records {
            if let Some(stored) = self.scanned(&foreign)? {
                let stale = !self.is_same_code(&stored, &foreign)?;
                let prose = StoredExplanation { stale, ..foreign.explanation() };
                self.report.errors += usize::from(self.lend(&stored, &prose)?);
            } else {
                let file = foreign.into_file(&gathered.new.info);
                self.report.errors += self.gather(&mut gathered, file)?;
            }
        }
        if gathered.ids.is_empty() {
            return Ok(());
        }
        for stored in earlier.map(|e| self.catalog.records(&e)).transpose()?.unwrap_or_default() {
            if !gathered.ids.contains(&stored.record.id) {
                let (source, committed) = (self.catalog.source(&stored)?, stored.is_committed());
                let (slug, changed_at) = (stored.slug, stored.content_changed_at);
                let kept = Carried { record: stored.record, slug, changed_at, explanation: None };
                self.gather(&mut gathered, SourceFile { source, committed, records: vec![kept] })?;
            }
        }
        self.write(gathered, analyzed_at)
    }

    /// The record as a scan found it, if possible in the same commit.
    fn scanned(&self, foreign: &Foreign) -> Result<Option<StoredRecord>> {
        let states = self.states(&foreign.id, &foreign.repo)?.into_iter();
        let scanned = states.filter(|s| !s.revision.info.name.starts_with(Revision::PARTIAL));
        Ok(scanned.min_by_key(|state| state.revision.info.sha != foreign.analyzed_sha))
    }

    fn is_same_code(&self, stored: &StoredRecord, foreign: &Foreign) -> Result<bool> {
        let source = self.catalog.source(stored)?.unwrap_or_default();
        let has_window = foreign.source_code.as_ref().is_some_and(|code| source.contains(code));
        Ok(has_window || stored.revision.info.sha == foreign.analyzed_sha)
    }
}

fn revision_info(records: &[Foreign], entry: &RepoEntry) -> RevisionInfo {
    let Foreign { repo, analyzed_sha: sha, file_path, .. } = &records[0];
    let language = || Language::of_path(file_path).map(|language| language.name().to_owned());
    RevisionInfo {
        repo: repo.clone(),
        name: format!("{}{sha:.10}", Revision::PARTIAL),
        origin: format!("github.com/{repo}"),
        sha: sha.clone(),
        permalink: records.iter().find_map(Foreign::permalink),
        default_branch: entry.default_branch.clone(),
        description: entry.description.clone(),
        language: entry.language.clone().or_else(language),
        source_files: entry.source_files.unwrap_or(0),
        ..RevisionInfo::default()
    }
}

impl Foreign {
    fn read(value: &Value) -> std::result::Result<Foreign, String> {
        let mut record: Foreign =
            serde_path_to_error::deserialize(value).map_err(|error| error.to_string())?;
        record.repo = repo_name(&record.repo).map_err(|error| error.to_string())?;
        if record.error_message.len().max(record.message_pattern.len()) > MAX_MESSAGE_BYTES {
            return Err(format!("its message is over {} KiB", MAX_MESSAGE_BYTES >> 10));
        }
        let rules = [
            (record.schema_version == SCHEMA_VERSION, "its schemaVersion is not 2"),
            (is_hex(&record.analyzed_sha, 40), "its analyzedSha is not 40 hex digits"),
            (record.templates().iter().any(Template::has_text), "its message has no text"),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map_or(Ok(record), |(_, why)| Err(why.into()))
    }

    fn templates(&self) -> Vec<Template> {
        repair::templates(&self.error_message, &self.message_pattern)
    }

    /// The record's link with its path and lines left open.
    fn permalink(&self) -> Option<String> {
        let (file, _lines) = self.github_url.as_ref()?.split_once("#L")?;
        let paths = [url_path(&self.file_path), self.file_path.clone()];
        let commit = paths.iter().find_map(|path| file.strip_suffix(path))?;
        Some(format!("{commit}{{path}}#L{{start}}-L{{end}}"))
    }

    fn explanation(&self) -> StoredExplanation {
        let explanation = Explanation {
            documentation: self.documentation.clone().unwrap_or_default(),
            trigger_scenarios: self.trigger_scenarios.clone().unwrap_or_default(),
            common_situations: self.common_situations.clone().unwrap_or_default(),
            solutions: self.solutions.clone().unwrap_or_default(),
            example_fix: self.example_fix.clone(),
            handling_strategy: self.handling_strategy,
            validation_code: self.validation_code.clone(),
            type_guard: self.type_guard.clone(),
            try_catch_pattern: self.try_catch_pattern.clone(),
            prevention_tips: self.prevention_tips.clone().unwrap_or_default(),
            tags: self.tags.clone().unwrap_or_default(),
            origin: Origin::Imported,
        };
        StoredExplanation { explanation, stale: false }
    }

    fn into_file(self, revision: &RevisionInfo) -> SourceFile {
        let committed = self.permalink() == revision.permalink;
        let (explanation, templates) = (Some(self.explanation()), self.templates());
        let site = Site {
            start_line: self.line_number,
            end_line: self.line_number,
            error_class: self.error_class,
            error_type: self.error_type,
            severity: self.severity,
            action: if self.error_type == ErrorType::Console {
                Action::Logs
            } else {
                Action::Throws
            },
            codes: self.error_code.iter().cloned().collect(),
            http_status: self.http_status,
            message: self.error_message,
            templates,
            ..Site::default()
        };
        let record = Record {
            id: self.id,
            file_path: self.file_path,
            code: self.error_code,
            sites: vec![site],
            family: self.background_tag,
            ..Record::default()
        };
        let start = self.source_code_start.filter(|start| (1..=MAX_WINDOW_START).contains(start));
        let source = self.source_code.zip(start);
        // The last line break keeps a window's last line, even if that is blank.
        let source = source.map(|(code, start)| "\n".repeat(start as usize - 1) + &code + "\n");
        let changed_at = self.content_changed_at.unwrap_or(self.analyzed_at).to_string();
        let carried = Carried { record, slug: Some(self.slug), changed_at, explanation };
        SourceFile { source, committed, records: vec![carried] }
    }
}
