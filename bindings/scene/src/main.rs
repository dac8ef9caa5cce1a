//! Writes the scene's pack, and what its steps must print.

use anyhow::{Context, Result};
use std::fs;
use std::path::PathBuf;

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).context("usage: bindings-scene FOLDER")?);
    let pack = bindings_scene::pack()?;
    fs::write(folder.join("scene.tcw"), &pack)?;
    Ok(fs::write(folder.join("expected.txt"), bindings_scene::play(&pack, include_str!("../steps.txt"))?.0)?)
}
