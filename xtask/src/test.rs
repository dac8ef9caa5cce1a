//! Everything that must pass before a change lands.

use crate::cargo;
use anyhow::Result;
use std::process::Command;

// The benchmark suites have no tests, and clippy has already checked them.
const TEST: &[&str] = &["test", "--workspace", "--exclude", "bench-*", "--all-features"];

pub(crate) fn run() -> Result<()> {
    let steps: [&[&str]; 4] = [
        &["fmt", "--all", "--check"],
        &["clippy", "--workspace", "--all-targets", "--all-features", "--", "--deny", "warnings"],
        &["clippy", "--package", "tilecraft", "--no-default-features", "--", "--deny", "warnings"],
        TEST,
    ];
    steps.into_iter().try_for_each(|args| cargo::run(&mut cargo::command(args)))?;
    if !["nginx", "/usr/sbin/nginx"].iter().any(|nginx| Command::new(nginx).arg("-v").output().is_ok()) {
        eprintln!("nginx is not installed, so streaming was tested only against the tests' own server.");
        return Ok(());
    }
    cargo::run(cargo::command(TEST).args(["--test", "cli", "nginx", "--", "--ignored"]))
}
