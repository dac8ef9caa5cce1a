//! Builds the npm package in `target/js`, installs it in a project as a user would, and tests that.

use crate::web::{self, PLAYWRIGHT};
use crate::{cargo, npm};
use anyhow::{Result, bail};
use std::path::{Path, PathBuf};
use std::process::Command;

const BINARYEN: (&str, &str) = ("binaryen", "132.0.0");
const THREE: (&str, &str) = ("three", "0.188.0");
const THREE_TYPES: (&str, &str) = ("@types/three", "0.188.0");
const TYPESCRIPT: (&str, &str) = ("typescript", "7.1.2");
const VITE: (&str, &str) = ("vite", "8.4.6");

/// Those of WebAssembly that the compiler uses.
const FEATURES: &str = "bulk-memory bulk-memory-opt multivalue mutable-globals nontrapping-float-to-int reference-types sign-ext simd";

fn fresh(name: &str) -> Result<PathBuf> {
    cargo::fresh(cargo::root().join("target/js").join(name))
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    if !from.is_dir() {
        return Ok(std::fs::copy(from, to).map(drop)?);
    }
    std::fs::create_dir_all(to)?;
    for entry in std::fs::read_dir(from)? {
        let name = entry?.file_name();
        copy(&from.join(&name), &to.join(&name))?;
    }
    Ok(())
}

fn node(folder: &Path) -> Command {
    let mut node = Command::new("node");
    node.current_dir(folder);
    node
}

/// Gives the file that `npm pack` makes.
fn pack(is_quick: bool) -> Result<PathBuf> {
    let (source, package) = (cargo::root().join("bindings/js"), fresh("package")?);
    for name in ["README.md", "example", "package.json", "src", "tsconfig.json"] {
        copy(&source.join(name), &package.join(name))?;
    }
    for name in ["LICENSE-APACHE", "LICENSE-MIT"] {
        copy(&cargo::root().join(name), &package.join(name))?;
    }
    let (src, dist) = (package.join("src"), package.join("dist"));
    web::compile(
        &["--package", "web-package"],
        (!is_quick).then_some("js"),
        "web_package.wasm",
        (&src, "tilecraft"),
    )?;
    npm::install(&package, &[BINARYEN, THREE_TYPES, TYPESCRIPT])?;
    cargo::run(node(&package).arg("node_modules/typescript/bin/tsc"))?;
    copy(&src.join("tilecraft.js"), &dist.join("tilecraft.js"))?;
    let mut shrink = node(&package);
    shrink.args([
        "node_modules/binaryen/bin/wasm-opt",
        "src/tilecraft_bg.wasm",
        "--output",
        "dist/tilecraft.wasm",
    ]);
    shrink.args(FEATURES.split(' ').map(|feature| format!("--enable-{feature}")));
    // The copies of a generic function compress better side by side. Its optimiser makes the download no smaller.
    cargo::run(shrink.arg("--reorder-functions-by-name"))?;
    cargo::run(npm::command().args(["pack", "--silent", "--pack-destination", ".."]).current_dir(&package))?;
    Ok(package.with_file_name(concat!("tilecraft-", env!("CARGO_PKG_VERSION"), ".tgz")))
}

/// Makes the package, and gives a project that has installed it. Its own files are the example's.
pub(crate) fn build(is_quick: bool) -> Result<PathBuf> {
    let (packed, project) = (pack(is_quick)?, fresh("example")?);
    let file = format!("file:{}", packed.display());
    npm::install(&project, &[("tilecraft", &file), THREE, THREE_TYPES, TYPESCRIPT, VITE, PLAYWRIGHT])?;
    copy(&project.join("node_modules/tilecraft/example"), &project)?;
    let demo = fresh("demo")?;
    let tilecraft = cargo::program("tilecraft")?;
    cargo::run(Command::new(&tilecraft).args(["demo", "--size", "32x18", "--out"]).arg(&demo))?;
    cargo::run(
        Command::new(&tilecraft).arg("pack").arg(demo.join("valley.tcw")).arg(project.join("valley.tcw")),
    )?;
    copy(&cargo::root().join("bindings/js/test"), &project.join("test"))?;
    eprintln!(
        "The package is {}, and any server of static files can serve {}.",
        packed.display(),
        project.display()
    );
    Ok(project)
}

pub(crate) fn test(project: &Path, is_quick: bool) -> Result<()> {
    cargo::run(node(project).args(["node_modules/typescript/bin/tsc", "--project", "test"]))?;
    let mut tests = node(project);
    tests.args([
        "--test",
        "--test-concurrency=1",
        "--test-reporter=spec",
        "test/node.mjs",
        "test/browser.mjs",
    ]);
    tests.env("TILECRAFT", cargo::program("tilecraft")?).env("CHECKOUT", cargo::root());
    cargo::run(tests.env("IS_QUICK", if is_quick { "yes" } else { "" }))
}

pub(crate) fn run(args: &[String]) -> Result<()> {
    if let Some(unknown) = args.iter().find(|arg| !["--quick", "--test"].contains(&arg.as_str())) {
        bail!("`{unknown}` is unknown; usage: cargo xtask js [--quick] [--test]");
    }
    let is_quick = args.iter().any(|arg| arg == "--quick");
    let project = build(is_quick)?;
    if args.iter().any(|arg| arg == "--test") { test(&project, is_quick) } else { Ok(()) }
}
