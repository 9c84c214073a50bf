//! What `--deps` does for `scan` and for `lookup`.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use throwsite_catalog::Catalog;
use throwsite_lookup::Scope;
use throwsite_scan::{Done, Error, Survey};
use throwsite_source::{Target, without_credentials};

use super::Outcome;
use super::scan::{failure, present};
use crate::progress::{Bar, Scans};
use crate::store::Store;
use crate::view;

/// Before an answer, a longer list would push it off the screen.
const MISSING_IN_BRIEF: usize = 3;

/// The scans of a project and of what it has installed.
pub(crate) struct Project {
    /// Nothing for a project that is only a list of dependencies.
    own: Option<Scans>,
    installed: Scans,
    pub(crate) survey: Survey,
}

impl Project {
    pub(crate) fn scan(
        catalog: &mut Catalog,
        folder: &str,
        name: Option<&str>,
        all_logs: Option<bool>,
    ) -> Result<Project> {
        let bar = Bar::new(folder);
        let (targets, survey) = throwsite_scan::dependencies(catalog, Path::new(folder))
            .map_err(|error| failure(&without_credentials(folder), error))?;
        let mut own = bar.scan(catalog, Target::expand(folder, None), name, all_logs);
        own.done.retain(|scan| !matches!(scan.result, Err(Error::NoSource { .. })));
        // A project whose name is taken is refused before minutes are spent on its dependencies.
        if let Some(Done { label, result: Err(error), .. }) =
            own.done.pop_if(|scan| scan.result.is_err())
        {
            return Err(failure(&label, error));
        }
        // Others share these versions, so the lack of --all-logs takes nothing from them.
        let all_logs = all_logs.filter(|all| *all);
        let installed = Bar::new("dependencies").scan(catalog, targets, None, all_logs);
        Ok(Project { own: Some(own).filter(|own| !own.done.is_empty()), installed, survey })
    }

    /// As the result of `scan`.
    pub(crate) fn present(self, json: bool, store: &Store, out: &mut dyn Write) -> Result<Outcome> {
        if let Some(own) = self.own {
            present(own, json, store, out)?;
        }
        let outcome = match self.installed.done[..] {
            [] | [Done { result: Err(Error::NoSource { .. }), .. }] => Outcome::Success,
            _ => present(self.installed, json, store, out)?,
        };
        match json {
            true => {
                self.survey.missing.iter().try_for_each(|missing| view::json_line(out, missing))?
            }
            false => view::survey::write_missing(out, &self.survey, usize::MAX)?,
        }
        out.flush()?;
        view::survey::write_warnings(&mut anstream::stderr(), &self.survey, &[])?;
        Ok(outcome)
    }

    pub(crate) fn scope(&self) -> Scope {
        let own = self.own.iter().flat_map(|own| self.survey.revisions(&own.done));
        own.chain(self.survey.revisions(&self.installed.done)).collect()
    }

    /// Says what precedes an answer. With nothing new to scan, what is missing is said again only
    /// if it may be why the answer is not sure.
    pub(crate) fn brief(&self, is_sure: bool) {
        // A closed stderr must not cost the answer.
        let _ = self.write_brief(&mut anstream::stderr(), is_sure);
    }

    fn write_brief(&self, out: &mut dyn Write, is_sure: bool) -> io::Result<()> {
        let is_new = |scan: &Done| scan.result.as_ref().is_ok_and(|report| !report.unchanged);
        let mut brief = Vec::new();
        if let Some(own) = &self.own {
            for report in own.done.iter().filter(|scan| is_new(scan)).flat_map(|scan| &scan.result)
            {
                view::summary::write_headline(&mut brief, report, own.took)?;
                view::summary::write_trouble(&mut brief, report)?;
            }
        }
        let has_new = self.installed.done.iter().any(is_new);
        if has_new {
            view::summary::write_many(&mut brief, &self.installed.done, self.installed.took)?;
        }
        if has_new || !is_sure {
            view::survey::write_missing(&mut brief, &self.survey, MISSING_IN_BRIEF)?;
        }
        view::survey::write_warnings(&mut brief, &self.survey, &self.installed.done)?;
        if !brief.is_empty() {
            brief.push(b'\n');
        }
        out.write_all(&brief)
    }
}
