use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use throwsite_model::Site;
use throwsite_scan::{sites_of, with_deep_stacks};

use super::Outcome;
use crate::view::{self, Block, Inline, style};

/// Print the sites that one file has, to debug a scan
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A source file or a JAR
    file: PathBuf,
    /// Resolve constants and helpers across this folder
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Print the file's syntax tree instead
    #[arg(long, conflicts_with = "root")]
    tree: bool,
    /// Also print info and debug statements
    #[arg(long)]
    all_logs: bool,
}

pub(crate) fn run(args: Args, out: &mut dyn Write) -> Result<Outcome> {
    let real = |path: &Path| {
        path.canonicalize().with_context(|| format!("cannot read {}", path.display()))
    };
    let (file, shown) = (real(&args.file)?, args.file.display());
    let name = file.to_string_lossy();
    if file.extension().is_some_and(|extension| extension == "jar") {
        for (path, sites) in sites_of(&name, args.all_logs)?.iter().filter(|it| !it.1.is_empty()) {
            writeln!(out, "{}", Inline(path))?;
            sites.iter().try_for_each(|site| write_site(out, site))?;
        }
        return Ok(Outcome::Success);
    }
    ensure!(file.is_file() && throwsite_sites::reads(&name), "{shown} is not a source file");
    if args.tree {
        let text = throwsite_source::decode(&fs::read(&file)?);
        let tree = with_deep_stacks(|| throwsite_sites::syntax_tree(&name, &text));
        writeln!(out, "{}", Block(tree.trim_end()))?;
        return Ok(Outcome::Success);
    }

    let root = args.root.as_deref().map(real).transpose()?;
    let base = root.as_deref().or(file.parent()).unwrap_or(&file);
    let wanted = file.strip_prefix(base).ok().context("the file is not inside --root")?;
    let files = sites_of(&root.as_ref().unwrap_or(&file).to_string_lossy(), args.all_logs)?;
    let found = files.into_iter().find(|(path, _)| Path::new(path) == wanted);
    let (_, mut sites) = found
        .with_context(|| format!("a scan leaves {shown} out; `throwsite scan --json` says why"))?;
    sites.sort_by_key(|site| site.start_line);
    for site in &sites {
        write_site(out, site)?;
    }
    Ok(Outcome::Success)
}

fn write_site(out: &mut dyn Write, site: &Site) -> io::Result<()> {
    let (bold, dim) = (style::BOLD, style::DIM);
    let kinds = format!("{:?}, {:?}, {:?}", site.action, site.error_type, site.role).to_lowercase();
    let (lines, severity) =
        (format!("{}-{}", site.start_line, site.end_line), site.severity.name());
    writeln!(out, "{bold}{lines}{bold:#} {dim}{kinds}, {severity}{dim:#}")?;
    let mut field = |name: &str, text: &str| match text {
        "" => Ok(()),
        _ => writeln!(out, "  {dim}{name:9}{dim:#}{}", Inline(text)),
    };
    for template in &site.templates {
        field("template", &template.to_string())?;
    }
    field("message", &site.message)?;
    let classes: Vec<_> = site.error_class.iter().chain(&site.class_ancestors).cloned().collect();
    field("class", &classes.join(" < "))?;
    field("codes", &site.codes.join(", "))?;
    field("status", &site.http_status.map(|status| status.to_string()).unwrap_or_default())?;
    field("in", &view::qualified(&site.owner, &site.function))?;
    site.guard.iter().try_for_each(|condition| field("when", &condition.text))
}
