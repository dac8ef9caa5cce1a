//! Fetching the tools that come from npm.

use crate::cargo;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Installs a version of a package under `folder`, unless it is there, and gives the path for `NODE_PATH`.
pub(crate) fn install(folder: &Path, (package, version): (&str, &str)) -> Result<PathBuf> {
    let modules = folder.join("node_modules");
    if !modules.join(package).exists() {
        std::fs::create_dir_all(folder)?;
        let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
        npm.args(["install", "--no-save", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix"]);
        cargo::run(npm.arg(folder).arg(format!("{package}@{version}")))
            .with_context(|| format!("{package} needs Node.js and npm"))?;
    }
    Ok(modules)
}
