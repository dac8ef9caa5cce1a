//! Everything that must pass before a change lands.

use crate::cargo;
use anyhow::Result;
use std::process::Command;

pub(crate) fn run() -> Result<()> {
    cargo::run(&mut cargo::command(&["fmt", "--all", "--check"]))?;
    // The tests' build lints all that it builds. These are the rest.
    let rest: [&[&str]; 2] = [
        &["--all-targets", "--package", "bench-*", "--package", "web-bindings"],
        &["--package", "tilecraft", "--no-default-features"],
    ];
    for args in rest {
        cargo::run(cargo::command(&["clippy"]).args(args).args(["--", "--deny", "warnings"]))?;
    }
    cargo::run(&mut cargo::tests())?;
    if !["nginx", "/usr/sbin/nginx"].iter().any(|nginx| Command::new(nginx).arg("-v").output().is_ok()) {
        eprintln!("nginx is not installed, so streaming was tested only against the tests' own server.");
        return Ok(());
    }
    cargo::run(cargo::tests().args(["--test", "cli", "nginx", "--", "--ignored"]))
}

/// The tests that draw, which need a GPU or a software Vulkan driver, but no display.
pub(crate) fn run_gpu() -> Result<()> {
    cargo::run(cargo::tests().args(["--test", "pictures", "gpu::", "--", "--ignored"]))?;
    cargo::run(cargo::tests().args(["--lib", "tests::window::", "--", "--ignored"]))
}
