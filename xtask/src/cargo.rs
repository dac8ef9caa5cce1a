//! Running cargo on the workspace.

use anyhow::{Context, Result, ensure};
use std::path::Path;
use std::process::Command;

/// The top folder of the workspace.
pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies inside the workspace")
}

/// The cargo that started this program, with `args`. The working folder stays the caller's, so that
/// their relative paths hold.
pub(crate) fn command(args: &[&str]) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.args(args);
    command
}

/// Runs a command to its end, and fails if it does.
pub(crate) fn run(command: &mut Command) -> Result<()> {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default();
    let words = [program].into_iter().chain(command.get_args());
    let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    eprintln!("$ {line}");
    ensure!(
        command.status().with_context(|| format!("could not start `{line}`"))?.success(),
        "`{line}` failed"
    );
    Ok(())
}
