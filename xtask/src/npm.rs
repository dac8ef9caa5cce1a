//! Fetching the tools that come from npm.

use crate::cargo;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::process::Command;

pub(crate) fn command() -> Command {
    Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" })
}

/// Installs versions of packages under `folder`, unless all are there, and gives the path for `NODE_PATH`.
pub(crate) fn install(folder: &Path, packages: &[(&str, &str)]) -> Result<PathBuf> {
    let modules = folder.join("node_modules");
    if !packages.iter().all(|(package, _)| modules.join(package).exists()) {
        std::fs::create_dir_all(folder)?;
        let mut npm = command();
        npm.args(["install", "--no-save", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix"])
            .arg(folder);
        cargo::run(npm.args(packages.iter().map(|(package, version)| format!("{package}@{version}"))))
            .context("this needs Node.js and npm")?;
    }
    Ok(modules)
}
