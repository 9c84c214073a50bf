//! Which tools there are, who may call each, and on which thread it runs.

use anyhow::{Context, Result, bail};
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;
use throwsite_catalog::Catalog;

use crate::{Caller, Tools, project, reading, save, triage};

/// What a tool answers: a few pieces of text.
pub(crate) type Texts = Vec<String>;

// Some models' APIs refuse an object schema that has no `properties`.
#[derive(JsonSchema)]
#[schemars(extend("properties" = {}))]
struct Nothing {}

pub(crate) fn offered_to(caller: Caller) -> Vec<Tool> {
    let reads = || ToolAnnotations::new().read_only(true).open_world(false);
    let writes = || ToolAnnotations::new().read_only(false).destructive(false).idempotent(true);
    let mut tools = vec![
        tool::<reading::Search>(
            "search_error",
            "Finds the source line that raised an error. Gives the matches as JSON, then the best \
             one's place, values, condition and first fixes.",
            reads(),
        ),
        tool::<reading::Get>(
            "get_error",
            "One error's whole page as Markdown: source, callers and fixes. Give id, or repo and slug.",
            reads(),
        ),
        tool::<Nothing>("list_repos", "The repos whose errors can be found.", reads()),
        tool::<Nothing>("refresh_dataset", "Imports again what was imported before.", writes()),
    ];
    if caller == Caller::Owner {
        tools.extend([
            tool::<project::Scan>(
                "scan_project",
                "Catalogs the errors of a local folder, without running its code. Use it when \
                 search_error finds nothing, or the code has changed. With deps and a message, it \
                 finds the line of a crash in the exact versions that the project has installed.",
                writes().open_world(false),
            ),
            tool::<triage::Triage>(
                "triage_log",
                "Reduces a local log file of any size to its commonest errors, each with its \
                 count and source line.",
                reads(),
            ),
            tool::<save::Save>(
                "save_explanation",
                "Saves your explanation on an error's page. Read get_error first. Each part is \
                 checked against the source, and one that fails is left out and named.",
                writes().open_world(false),
            ),
        ]);
    }
    tools
}

fn tool<Arguments: JsonSchema + 'static>(
    name: &'static str,
    description: &'static str,
    annotations: ToolAnnotations,
) -> Tool {
    let tool = Tool::new(name, description, JsonObject::new());
    tool.with_input_schema::<Arguments>().with_annotations(annotations)
}

impl Tools {
    pub(crate) async fn call(&self, name: &str, arguments: JsonObject) -> Result<Texts> {
        let base_url = self.base_url.clone().unwrap_or_default();
        match name {
            "search_error" => {
                let search = read(arguments)?;
                self.readers.run(move |reader| reading::search(reader, search, &base_url)).await?
            }
            "get_error" => {
                let get = read(arguments)?;
                self.readers.run(move |reader| reading::get(reader.catalog, get)).await?
            }
            "list_repos" => self.readers.run(|reader| reading::repos(reader.catalog)).await?,
            "refresh_dataset" if self.caller == Caller::Anyone => {
                self.readers.run(|reader| reading::dataset(reader.catalog, Vec::new())).await?
            }
            "refresh_dataset" => {
                self.write(|catalog| {
                    reading::dataset(catalog, throwsite_dataset::refresh(catalog)?)
                })
                .await
            }
            "scan_project" => {
                let scan = read(arguments)?;
                self.write(move |catalog| project::scan(catalog, scan, &base_url)).await
            }
            "save_explanation" => {
                let save = read(arguments)?;
                self.write(|catalog| save::save(catalog, save)).await
            }
            "triage_log" => {
                let (triage, catalog) = (read(arguments)?, self.catalog.clone());
                tokio::task::spawn_blocking(move || triage::triage(&catalog, triage)).await?
            }
            _ => bail!("there is no tool {name}"),
        }
    }

    /// Slow work gets a thread and a connection of its own, so that searches go on meanwhile.
    async fn write(
        &self,
        work: impl FnOnce(&mut Catalog) -> Result<Texts> + Send + 'static,
    ) -> Result<Texts> {
        let (turn, path) = (self.writing.clone().lock_owned().await, self.catalog.clone());
        let work = move || {
            let _turn = turn;
            work(&mut Catalog::open(&path)?)
        };
        tokio::task::spawn_blocking(work).await?
    }
}

fn read<T: DeserializeOwned>(arguments: JsonObject) -> Result<T> {
    serde_path_to_error::deserialize(Value::Object(arguments))
        .context("the arguments are not valid")
}
