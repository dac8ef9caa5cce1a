//! Exports scenes of every sort, and runs Khronos's validator on them. It takes Node.js and npm.

use crate::cargo;
use anyhow::{Context, Result};
use std::process::Command;

const VALIDATOR: &str = "gltf-validator@2.0.0-dev.3.10";

pub(crate) fn run() -> Result<()> {
    let folder = cargo::root().join("target/gltf");
    let (scenes, modules) = (folder.join("scenes"), folder.join("node_modules"));
    if scenes.exists() {
        std::fs::remove_dir_all(&scenes)?;
    }
    std::fs::create_dir_all(&scenes)?;
    if !modules.join("gltf-validator").exists() {
        let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
        npm.args(["install", "--no-save", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix"]);
        cargo::run(npm.arg(&folder).arg(VALIDATOR)).context("the validator needs Node.js and npm")?;
    }
    // The same packages and features as `cargo xtask test` builds, so that nothing is built again.
    let mut export = cargo::command(&["test", "--workspace", "--exclude", "bench-*", "--all-features"]);
    cargo::run(
        export.args(["--test", "cli", "kits::every_layout_exports"]).env("TILECRAFT_KEEP_GLB", &scenes),
    )?;
    let script = cargo::root().join("xtask/gltf/validate.cjs");
    cargo::run(Command::new("node").arg(script).arg(scenes).env("NODE_PATH", modules))
}
