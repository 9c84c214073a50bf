//! Shell completions and man pages, made from the commands' own help.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_complete::Shell;

use super::Outcome;
use crate::Cli;

/// Print a shell's completion script
#[derive(clap::Args)]
pub(crate) struct Completions {
    /// The shell
    shell: Shell,
}

/// Write a man page for each command
#[derive(clap::Args)]
pub(crate) struct Manual {
    /// The folder, such as ~/.local/share/man/man1
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub(crate) fn completions(args: Completions, out: &mut dyn Write) -> Result<Outcome> {
    // clap panics on a failed write, as to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "throwsite", &mut script);
    out.write_all(&script)?;
    Ok(Outcome::Success)
}

pub(crate) fn manual(Manual { folder }: Manual) -> Result<Outcome> {
    fs::create_dir_all(&folder)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
        .with_context(|| format!("cannot write to {}", folder.display()))?;
    Ok(Outcome::Success)
}
