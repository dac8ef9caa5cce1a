//! `tilecraft completions`.

use clap::CommandFactory;
use std::io::Write;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The shell that will read the script
    shell: clap_complete::Shell,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    // The generator panics if it cannot write, as when a pipe has closed.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "tilecraft", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}
