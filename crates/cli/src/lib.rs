//! The `tilecraft` command. Results go to standard output, and messages and progress bars to standard
//! error. It exits with 0 on success, 1 on an error and 2 on wrong usage.
//!
//! As a library it lets a studio build the command with its own brush types, verbs and importers:
//!
//! ```no_run
//! use tilecraft::script::Verb;
//! use tilecraft::{CellBox, Transaction};
//!
//! fn main() -> std::process::ExitCode {
//!     let clear = Verb::new("clear", "", |_, _| Ok(Transaction::new().erase_tiles(CellBox::EVERYWHERE)));
//!     tilecraft_cli::run(&tilecraft_cli::Studio::new().with_verb(clear))
//! }
//! ```

mod args;
mod art;
mod clipboard;
mod commands;
mod examples;
mod files;
mod lacking;
mod open;
mod output;
mod place;
mod replace;

pub use tilecraft_studio::Studio;

use clap::{CommandFactory, FromArgMatches, Parser};
use std::{ffi::OsString, process::ExitCode};

/// Make, import, edit, inspect and draw boundless 3D tile and voxel worlds.
#[derive(Debug, Parser)]
#[command(name = "tilecraft", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// About the most memory to use, such as 256MB. Larger worlds go through the disk [default: 2GB]
    #[arg(long, global = true, value_name = "SIZE", value_parser = open::size, display_order = 900)]
    memory: Option<usize>,
}

/// A mistake in the arguments that shows only once a command looks at them.
#[derive(Debug)]
struct WrongUsage(String);

impl std::fmt::Display for WrongUsage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for WrongUsage {}

/// Does what the process's arguments say. After `--help` or a mistake in them, it ends the process.
pub fn run(studio: &Studio) -> ExitCode {
    run_with(studio, std::env::args_os())
}

/// The same for other arguments, of which the first is the program's name.
pub fn run_with(studio: &Studio, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    run_line(studio, &Vec::from_iter(arguments.into_iter().map(Into::into)))
}

fn run_line(studio: &Studio, arguments: &[OsString]) -> ExitCode {
    let command = Cli::command().mut_subcommands(|command| match command.get_name() {
        "edit" => command.after_help(commands::verb_help(studio)),
        _ => command,
    });
    let matches = place::parse(examples::added_to(command), arguments);
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    cli.memory.into_iter().for_each(open::set_memory);
    let Err(error) = cli.command.run(studio) else { return ExitCode::SUCCESS };
    // Whoever was reading, such as `head`, has all that it wanted.
    if error
        .downcast_ref::<std::io::Error>()
        .is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    output::message(format_args!("error: {error:#}"));
    ExitCode::from(if error.is::<WrongUsage>() { 2 } else { 1 })
}
