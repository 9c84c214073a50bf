//! The JSON shapes of a record and of a repo.

use schemars::JsonSchema;
use serde::Serialize;
use throwsite_catalog::{Catalog, FamilySize, RecordKey, Result, Revision, StoredRecord, Window};
use throwsite_model::{
    Action, Authorship, CodeFacts, ErrorType, Explanation, Origin, Part, Severity, Site, Strategy,
};

use crate::lineage::Lineage;

const SCHEMA_VERSION: u32 = 2;

/// All that is known of one record.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub record: ErrorRecord,
    pub facts: Facts,
    pub dataset_version: String,
}

/// A record in ErrLookup's schema. Its clients reject any other field, so ours go in [`Facts`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ErrorRecord {
    pub id: String,
    pub repo: String,
    pub slug: String,
    pub error_code: Option<String>,
    pub error_message: String,
    pub message_pattern: String,
    pub error_type: ErrorType,
    pub error_class: Option<String>,
    pub http_status: Option<u16>,
    pub severity: Severity,
    pub file_path: String,
    pub line_number: u32,
    pub source_code: Option<String>,
    pub source_code_start: Option<u32>,
    pub source_code_end: Option<u32>,
    pub github_url: String,
    pub documentation: String,
    pub trigger_scenarios: String,
    pub common_situations: String,
    pub solutions: Vec<String>,
    pub example_fix: Option<String>,
    pub handling_strategy: Option<Strategy>,
    pub validation_code: Option<String>,
    pub type_guard: Option<String>,
    pub try_catch_pattern: Option<String>,
    pub prevention_tips: Vec<String>,
    pub tags: Vec<String>,
    pub background_tag: Option<String>,
    pub analyzed_sha: String,
    pub analyzed_at: String,
    pub content_changed_at: String,
    pub schema_version: u32,
}

/// What the code says about a record.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Facts {
    pub template: String,
    pub parts: Vec<Part>,
    /// Every form in which the message can be printed, `template` first.
    pub templates: Vec<String>,
    pub sites: Vec<SiteFacts>,
    pub codes: Vec<String>,
    /// Nearest first.
    pub class_ancestors: Vec<String>,
    /// The nearest of those that belongs to the language.
    pub standard_ancestor: Option<String>,
    #[serde(flatten)]
    pub code: CodeFacts,
    pub family: Option<FamilyFacts>,
    /// The ids of `related_errors`.
    pub related: Vec<String>,
    pub related_errors: Vec<Related>,
    /// `derived`, `model` or `imported`.
    pub explanation_origin: &'static str,
    /// Which model wrote it, if one did.
    pub explanation_author: Option<Authorship>,
    /// Whether the function has changed since the prose was written or imported.
    pub explanation_stale: bool,
    pub revision: String,
    /// Every revision of the repo that has this error, the default first.
    pub revisions: Vec<String>,
    /// The same in few words, with those that lack it. Null for a repo with one revision.
    pub revision_summary: Option<String>,
}

/// A record's family, with its size in this catalog.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct FamilyFacts {
    pub slug: String,
    pub title: String,
    pub summary: String,
    pub errors: u32,
    pub libraries: u32,
}

/// A record like another, in the same revision.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Related {
    pub id: String,
    pub template: String,
    /// Its page, from the site's root.
    pub url: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SiteFacts {
    pub start_line: u32,
    pub end_line: u32,
    pub function: Option<String>,
    pub owner: Option<String>,
    pub error_class: Option<String>,
    pub error_type: ErrorType,
    pub severity: Severity,
    pub action: Action,
    /// The conditions around it as source text, outermost first.
    pub guard: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Repos {
    pub repos: Vec<RepoEntry>,
    pub dataset_version: String,
}

/// A repo, as its default revision has it.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RepoEntry {
    pub repo: String,
    pub description: Option<String>,
    pub language: Option<String>,
    pub stars: u32,
    pub source_files: u32,
    pub default_branch: String,
    pub analyzed_sha: String,
    pub analyzed_at: String,
    pub error_count: u32,
}

impl Entry {
    /// The record in the revision that `rev` names, or else in the foremost that has it. In a
    /// revision where the error has another id, it is that record.
    pub fn read(catalog: &Catalog, key: RecordKey, rev: Option<&str>) -> Result<Option<Entry>> {
        let _snapshot = catalog.snapshot()?;
        let states = catalog.states(key)?;
        let is_wanted = |state: &&StoredRecord| rev.is_none_or(|rev| state.revision.is_called(rev));
        let Some(stored) = states.iter().find(is_wanted).or(states.first()) else {
            return Ok(None);
        };
        let revisions = catalog.revisions_with(stored.revision.key)?;
        let lineage = Lineage::read(catalog, (key, &stored.record), &revisions)?;
        if !is_wanted(&stored) {
            let other = rev.and_then(|rev| lineage.key_in(rev));
            return other.map_or(Ok(None), |other| Entry::read(catalog, other, rev));
        }
        let source = catalog.source(stored)?;
        let lines: Option<Vec<_>> = source.as_ref().map(|text| text.lines().collect());
        let explanation = explanation(catalog, stored)?;
        Ok(Some(Entry {
            facts: Facts::read(catalog, stored, &lineage, &explanation.origin)?,
            record: ErrorRecord::new(stored, lines.as_deref(), explanation),
            dataset_version: catalog.dataset_version()?,
        }))
    }
}

/// A record's prose. This is the one place where a stored explanation overlays the derived one.
pub fn explanation(catalog: &Catalog, stored: &StoredRecord) -> Result<Explanation> {
    let derived = throwsite_prose::derive(&stored.record);
    let written = catalog.explanation(stored)?.map(|written| written.explanation);
    Ok(written.into_iter().fold(derived, Explanation::overlaid))
}

impl ErrorRecord {
    /// The records of a revision that have text, by path and line.
    pub fn read_all(catalog: &Catalog, revision: &Revision) -> Result<Vec<ErrorRecord>> {
        let _snapshot = catalog.snapshot()?;
        let mut stored = catalog.records(revision)?;
        stored.retain(|stored| stored.record.has_text());
        let mut records = Vec::with_capacity(stored.len());
        for file in stored.chunk_by(StoredRecord::shares_source) {
            let source = catalog.source(&file[0])?;
            let lines: Option<Vec<_>> = source.as_ref().map(|text| text.lines().collect());
            for stored in file {
                let explanation = explanation(catalog, stored)?;
                records.push(ErrorRecord::new(stored, lines.as_deref(), explanation));
            }
        }
        Ok(records)
    }

    fn new(stored: &StoredRecord, lines: Option<&[&str]>, prose: Explanation) -> ErrorRecord {
        let (record, site) = (&stored.record, stored.record.lead());
        let window = lines.map(|lines| Window::around(site.start_line, lines));
        let link = window.as_ref().and_then(|window| stored.permalink(window.start, window.end));
        let link = link.or_else(|| stored.page());
        ErrorRecord {
            id: record.id.clone(),
            repo: stored.revision.info.repo.clone(),
            slug: stored.slug.as_ref().unwrap_or(&record.id).clone(),
            error_code: record.code.clone(),
            error_message: site.message.clone(),
            message_pattern: record.pattern(),
            error_type: site.error_type,
            error_class: site.error_class.clone(),
            http_status: site.http_status,
            severity: site.severity,
            file_path: record.file_path.clone(),
            line_number: site.start_line,
            source_code_start: window.as_ref().map(|window| window.start),
            source_code_end: window.as_ref().map(|window| window.end),
            source_code: window.map(|window| window.text),
            github_url: link.unwrap_or_else(|| format!("/api/errors/{}", record.id)),
            documentation: prose.documentation,
            trigger_scenarios: prose.trigger_scenarios,
            common_situations: prose.common_situations,
            solutions: prose.solutions,
            example_fix: prose.example_fix,
            handling_strategy: prose.handling_strategy,
            validation_code: prose.validation_code,
            type_guard: prose.type_guard,
            try_catch_pattern: prose.try_catch_pattern,
            prevention_tips: prose.prevention_tips,
            tags: prose.tags,
            background_tag: record.family.clone(),
            analyzed_sha: stored.revision.info.sha.clone(),
            analyzed_at: stored.revision.analyzed_at.clone(),
            content_changed_at: stored.content_changed_at.clone(),
            schema_version: SCHEMA_VERSION,
        }
    }
}

impl Facts {
    fn read(
        catalog: &Catalog,
        stored: &StoredRecord,
        lineage: &Lineage,
        origin: &Origin,
    ) -> Result<Facts> {
        let (record, lead) = (&stored.record, stored.record.lead());
        let mut codes = Vec::new();
        for code in [lead].into_iter().chain(&record.sites).flat_map(|site| &site.codes) {
            if !codes.contains(code) {
                codes.push(code.clone());
            }
        }
        let related_errors = Related::read_all(catalog, stored)?;
        Ok(Facts {
            template: record.template().to_string(),
            parts: record.template().parts().to_vec(),
            templates: record.templates().iter().map(ToString::to_string).collect(),
            sites: record.sites.iter().map(SiteFacts::new).collect(),
            codes,
            class_ancestors: lead.class_ancestors.clone(),
            standard_ancestor: lead.standard_ancestor.clone(),
            code: record.facts.clone(),
            family: FamilyFacts::read(catalog, record.family.as_deref())?,
            related: related_errors.iter().map(|related| related.id.clone()).collect(),
            related_errors,
            explanation_origin: origin.name(),
            explanation_author: match origin {
                Origin::Model(author) => Some(author.clone()),
                Origin::Derived | Origin::Imported => None,
            },
            explanation_stale: catalog.explanation(stored)?.is_some_and(|written| written.stale),
            revision: stored.revision.info.name.clone(),
            revisions: lineage.names(),
            revision_summary: lineage.summary(),
        })
    }
}

impl FamilyFacts {
    fn read(catalog: &Catalog, slug: Option<&str>) -> Result<Option<FamilyFacts>> {
        let Some(family) = slug.and_then(throwsite_families::get) else { return Ok(None) };
        let FamilySize { errors, libraries } = catalog.family_size(family.slug)?;
        let [slug, title, summary] = [family.slug, family.title, family.summary].map(str::to_owned);
        Ok(Some(FamilyFacts { slug, title, summary, errors, libraries }))
    }
}

impl Related {
    fn read_all(catalog: &Catalog, of: &StoredRecord) -> Result<Vec<Related>> {
        let mut related = Vec::new();
        for id in &of.record.related {
            let states = catalog.key_of_id(id)?.map(|key| catalog.states(key)).transpose()?;
            let state = states.into_iter().flatten().find(|state| state.revision == of.revision);
            related.extend(state.and_then(|state| {
                let template = state.record.template().to_string();
                Some(Related { url: state.page()?, template, id: state.record.id })
            }));
        }
        Ok(related)
    }
}

impl SiteFacts {
    fn new(site: &Site) -> SiteFacts {
        SiteFacts {
            start_line: site.start_line,
            end_line: site.end_line,
            function: site.function.clone(),
            owner: site.owner.clone(),
            error_class: site.error_class.clone(),
            error_type: site.error_type,
            severity: site.severity,
            action: site.action,
            guard: site.guard.iter().map(|condition| condition.text.clone()).collect(),
        }
    }
}

impl Repos {
    pub fn read(catalog: &Catalog) -> Result<Repos> {
        let _snapshot = catalog.snapshot()?;
        let repos = catalog.repos()?.into_iter().map(RepoEntry::new).collect();
        Ok(Repos { repos, dataset_version: catalog.dataset_version()? })
    }
}

impl RepoEntry {
    fn new(Revision { info, analyzed_at, error_count, .. }: Revision) -> RepoEntry {
        RepoEntry {
            repo: info.repo,
            description: info.description,
            language: info.language,
            stars: 0,
            source_files: info.source_files,
            // The schema has no null here, so code without a branch gives its revision's name.
            default_branch: info.default_branch.unwrap_or(info.name),
            analyzed_sha: info.sha,
            analyzed_at,
            error_count,
        }
    }
}
