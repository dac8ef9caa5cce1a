//! Builds the editor as a static site in `target/web`, and tests that in Chromium.

use crate::{cargo, npm};
use anyhow::{Context, Result, bail};
use std::path::Path;
use std::process::Command;

pub(crate) const TARGET: &str = "wasm32-unknown-unknown";
const PLAYWRIGHT: (&str, &str) = ("playwright-core", "1.64.1");

fn build(site: &Path, is_quick: bool) -> Result<()> {
    // A folder of its own, as another toolchain would make the usual one build everything again.
    let (builds, profile) = (cargo::root().join("target/wasm"), if is_quick { "web-quick" } else { "web" });
    let mut build = cargo::of_toolchain("WASM_RUST")?;
    build.args(["build", "--package", "tilecraft-editor", "--no-default-features", "--target", TARGET]);
    build.args(["--profile", profile, "--target-dir"]).arg(&builds);
    if is_quick {
        cargo::linted(&mut build);
    }
    cargo::run(&mut build)
        .with_context(|| format!("the build failed; if it lacks `core`, run `rustup target add {TARGET}`"))?;

    if site.exists() {
        std::fs::remove_dir_all(site)?;
    }
    let wasm = builds.join(TARGET).join(profile).join("tilecraft-editor.wasm");
    let mut bindings = cargo::command(&["run", "--package", "web-bindings", "--"]);
    cargo::run(cargo::linted(bindings.arg(wasm).arg(site)))?;
    std::fs::copy(cargo::root().join("crates/editor/web/index.html"), site.join("index.html"))?;
    eprintln!("The site is in {}. Any server of static files can serve it.", site.display());
    Ok(())
}

fn test(site: &Path) -> Result<()> {
    let folder = cargo::root().join("target/browser");
    let modules = npm::install(&folder, PLAYWRIGHT)?;
    let tilecraft = cargo::program("tilecraft")?;
    let mut node = Command::new("node");
    node.arg(cargo::root().join("xtask/web/browser.cjs")).args([site, &tilecraft, &folder.join("out")]);
    cargo::run(node.env("NODE_PATH", modules))
}

pub(crate) fn run(args: &[String]) -> Result<()> {
    let site = cargo::root().join("target/web");
    if let Some(unknown) = args.iter().find(|arg| !["--quick", "--test"].contains(&arg.as_str())) {
        bail!("`{unknown}` is unknown; usage: cargo xtask web [--quick] [--test]");
    }
    build(&site, args.iter().any(|arg| arg == "--quick"))?;
    if args.iter().any(|arg| arg == "--test") { test(&site) } else { Ok(()) }
}
