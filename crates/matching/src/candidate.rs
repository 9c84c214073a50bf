//! A record made ready for ranking, and the names under which it is filed.

use std::cmp::Ordering;
use std::sync::{Arc, OnceLock};

use throwsite_model::{Language, Record, Site, Template};
use xxhash_rust::xxh3::xxh3_64;

use crate::place::{self, Path};
use crate::{RevisionName, Tag, Wording};

/// A name under which records are filed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Filing {
    Wording(u64),
    /// An error code, a class of the library's own, or a wrapper's class with its cause's.
    Name(u32),
    /// A file's stem, its function and its folder, each as a hash. A search may omit the last two.
    Place {
        file: u32,
        function: Option<u32>,
        folder: Option<u32>,
    },
}

impl Filing {
    pub(crate) fn name(name: &str) -> Filing {
        Filing::Name(place::hash(name))
    }

    /// The filings of a record with these wordings, and its tag in each. There may be repeats.
    pub fn of(record: &Record, wordings: &[u64]) -> Vec<(Filing, Tag)> {
        let path = Path::of_file(&record.file_path);
        let worded = wordings.iter().map(|&id| (Filing::Wording(id), path.tag()));
        let (mut filings, holding): (Vec<_>, _) =
            (worded.collect(), Tag::holding(wordings.iter().copied()));
        let named = |name: &str| (Filing::name(name), Tag::default());
        for site in &record.sites {
            filings.extend(site.codes.iter().map(|code| named(code)));
            let is_own = site.standard_ancestor.is_some() || path.language == Some(Language::Rust);
            let own_class = site.error_class.as_ref().filter(|_| is_own);
            filings.extend(own_class.map(|class| named(place::last_segment(class))));
            filings.extend(wrapping_of(site).map(|name| named(&name)));
            let function = Some(place::hash(place::function_of(site).unwrap_or_default()));
            let folder = Some(path.folder());
            filings.push((Filing::Place { file: path.stem, function, folder }, holding));
        }
        filings
    }

    /// The spelling of each template of a record that text can match. There may be repeats.
    pub fn spellings(record: &Record) -> impl Iterator<Item = String> {
        let templates = record.sites.iter().flat_map(|site| &site.templates);
        templates.filter(|template| is_worded(template)).map(Wording::spell)
    }
}

/// A wrapper's text is its cause's, and would fit that cause wherever it was raised.
pub(crate) fn is_worded(template: &Template) -> bool {
    template.has_text() && template.wrapped_class().is_none()
}

/// The name for one class thrown with nothing but another as its message.
pub(crate) fn wrapping(class: &str, cause: &str) -> String {
    format!("{}({cause})", place::last_segment(class))
}

pub(crate) fn wrapping_of(site: &Site) -> Option<String> {
    let cause = site.templates.first()?.wrapped_class()?;
    Some(wrapping(site.error_class.as_deref()?, cause))
}

/// A record as one revision of a repo has it.
pub struct Candidate {
    pub record: Record,
    pub revision: Arc<RevisionName>,
    /// A hash of the record's id.
    pub(crate) id: u64,
    pub(crate) path: Path,
    pub(crate) forms: Vec<Form>,
    wordings: OnceLock<Vec<Arc<Wording>>>,
}

/// One template of one site.
#[derive(Clone, Copy)]
pub(crate) struct Form {
    pub(crate) site: usize,
    pub(crate) template: usize,
    pub(crate) wording: u64,
    /// Whether the site writes these words itself, rather than a helper that it calls.
    pub(crate) is_own: bool,
}

impl Candidate {
    pub fn new(record: Record, revision: Arc<RevisionName>) -> Candidate {
        let mut forms = Vec::new();
        for (site, Site { templates, message, .. }) in record.sites.iter().enumerate() {
            for (template, text) in templates.iter().enumerate().filter(|t| is_worded(t.1)) {
                let spelling = Wording::spell(text);
                let words = spelling.split(|c: char| !c.is_alphanumeric());
                let is_own =
                    words.max_by_key(|word| word.len()).is_some_and(|word| message.contains(word));
                forms.push(Form { site, template, wording: Wording::id_of(&spelling), is_own });
            }
        }
        let path = Path::in_repo(&revision.repo, &record.file_path);
        let id = xxh3_64(record.id.as_bytes());
        Candidate { record, revision, id, path, forms, wordings: OnceLock::new() }
    }

    /// Orders level records by what they are, so that it never matters when they were stored.
    pub fn order(&self, other: &Candidate) -> Ordering {
        fn key(Candidate { record, revision, .. }: &Candidate) -> impl Ord {
            (
                &revision.repo,
                revision.rank(),
                &record.file_path,
                record.sites[0].start_line,
                &record.id,
            )
        }
        key(self).cmp(&key(other))
    }

    pub(crate) fn template(&self, site: usize, template: usize) -> &Template {
        &self.record.sites[site].templates[template]
    }

    pub(crate) fn wordings(&self) -> &[Arc<Wording>] {
        self.wordings.get_or_init(|| {
            let mut spellings: Vec<_> = Filing::spellings(&self.record).collect();
            spellings.sort();
            spellings.dedup();
            spellings.into_iter().map(|spelling| Arc::new(Wording::new(spelling))).collect()
        })
    }
}
