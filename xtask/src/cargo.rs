//! Running cargo on the workspace.

use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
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

/// The cargo for another target. `variable` can name the `bin` folder of another toolchain than the usual.
pub(crate) fn of_toolchain(variable: &str) -> Result<Command> {
    let Some(bin) = std::env::var_os(variable).map(PathBuf::from) else { return Ok(command(&[])) };
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut command = Command::new(bin.join("cargo"));
    command.env("PATH", std::env::join_paths([bin].into_iter().chain(std::env::split_paths(&path)))?);
    Ok(command)
}

/// Makes clippy the compiler of the workspace's own code, and a warning an error. `cargo clippy` beside the
/// build would compile every dependency a second time.
pub(crate) fn linted(command: &mut Command) -> &mut Command {
    command.env("RUSTC_WORKSPACE_WRAPPER", "clippy-driver").env("CLIPPY_ARGS", "--deny=warnings")
}

/// A cargo command on the packages and features that every chore uses, so that they share one build.
fn shared(verb: &str) -> Command {
    let mut shared =
        command(&[verb, "--workspace", "--exclude", "bench-*", "--exclude", "web-*", "--all-features"]);
    linted(&mut shared);
    shared
}

pub(crate) fn tests() -> Command {
    shared("test")
}

/// Builds one of the workspace's programs as the tests' build would, and gives its path.
pub(crate) fn program(name: &str) -> Result<PathBuf> {
    // With any test among the targets, the dependencies have the tests' features.
    run(shared("build").args(["--test", "cli", "--bin", name]))?;
    Ok(std::env::current_exe()?.with_file_name(name).with_extension(std::env::consts::EXE_EXTENSION))
}

/// Builds the workspace's libraries in the same way, and gives the folder that has the C interface's.
pub(crate) fn libraries() -> Result<PathBuf> {
    run(shared("build").args(["--test", "cli", "--lib"]))?;
    Ok(std::env::current_exe()?.with_file_name(""))
}

/// Makes or empties the folder for a chore's output.
pub(crate) fn fresh(folder: PathBuf) -> Result<PathBuf> {
    if folder.exists() {
        std::fs::remove_dir_all(&folder)?;
    }
    std::fs::create_dir_all(&folder)?;
    Ok(folder)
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
