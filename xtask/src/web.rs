//! Builds the editor as a static site in `target/web`, and tests that in Chromium.

use crate::{cargo, npm};
use anyhow::{Context, Result, bail};
use std::path::Path;
use std::process::Command;

pub(crate) const TARGET: &str = "wasm32-unknown-unknown";
pub(crate) const PLAYWRIGHT: (&str, &str) = ("playwright-core", "1.64.1");

/// Compiles a package with these arguments, and writes its WebAssembly `file` to `folder` as `name`, with the JavaScript that
/// loads it. With no profile, it is quick to build and slow to run.
pub(crate) fn compile(
    args: &[&str],
    profile: Option<&str>,
    file: &str,
    (folder, name): (&Path, &str),
) -> Result<()> {
    // A folder of its own, as another toolchain would make the usual one build everything again.
    let builds = cargo::root().join("target/wasm");
    let mut build = cargo::of_toolchain("WASM_RUST")?;
    if profile.is_none() {
        cargo::linted(&mut build);
    }
    let profile = profile.unwrap_or("web-quick");
    build
        .arg("build")
        .args(args)
        .args(["--target", TARGET, "--profile", profile, "--target-dir"])
        .arg(&builds);
    cargo::run(&mut build)
        .with_context(|| format!("the build failed; if it lacks `core`, run `rustup target add {TARGET}`"))?;

    let mut bindings = cargo::command(&["run", "--package", "web-bindings", "--"]);
    cargo::run(cargo::linted(
        bindings.arg(builds.join(TARGET).join(profile).join(file)).arg(folder).arg(name),
    ))
}

fn build(site: &Path, is_quick: bool) -> Result<()> {
    if site.exists() {
        std::fs::remove_dir_all(site)?;
    }
    let args = ["--package", "tilecraft-editor", "--no-default-features"];
    compile(&args, (!is_quick).then_some("web"), "tilecraft-editor.wasm", (site, "editor"))?;
    std::fs::copy(cargo::root().join("crates/editor/web/index.html"), site.join("index.html"))?;
    eprintln!("The site is in {}. Any server of static files can serve it.", site.display());
    Ok(())
}

fn test(site: &Path) -> Result<()> {
    let folder = cargo::root().join("target/browser");
    let modules = npm::install(&folder, &[PLAYWRIGHT])?;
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
