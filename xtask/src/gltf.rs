//! Exports scenes of every sort, and runs Khronos's validator on them. It takes Node.js and npm.

use crate::{cargo, npm};
use anyhow::Result;
use std::process::Command;

const VALIDATOR: (&str, &str) = ("gltf-validator", "2.0.0-dev.3.10");

pub(crate) fn run() -> Result<()> {
    let folder = cargo::root().join("target/gltf");
    let scenes = cargo::fresh(folder.join("scenes"))?;
    let modules = npm::install(&folder, &[VALIDATOR])?;
    let export = ["--test", "cli", "kits::every_layout_exports"];
    cargo::run(cargo::tests().args(export).env("TILECRAFT_KEEP_GLB", &scenes))?;
    let script = cargo::root().join("xtask/gltf/validate.cjs");
    cargo::run(Command::new("node").arg(script).arg(scenes).env("NODE_PATH", modules))
}
