//! Scratch projects outside the checkout, and `cargo install`.

use super::{Crate, Release, contents, output};
use crate::cargo;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The crates that are useful alone, each with those of ours that it may bring along by default.
const ALONE: [(&str, &[&str]); 7] = [
    ("tilecraft-grid", &[]),
    ("tilecraft-morsels", &[]),
    ("tilecraft-codec", &["grid"]),
    ("tilecraft-cubegroup", &["grid"]),
    ("tilecraft-stream", &["grid"]),
    ("tilecraft-brush", &["grid", "morsels"]),
    (
        "tilecraft",
        &[
            "brush",
            "codec",
            "cubegroup",
            "document",
            "grid",
            "morsels",
            "motion",
            "script",
            "store",
            "stream",
            "tileset",
            "world",
        ],
    ),
];

/// Costly crates that only a feature may bring in.
const BY_REQUEST: [&str; 5] = ["mio", "rustls", "tungstenite", "ureq", "wgpu"];
/// And those that `tilecraft` alone has by default.
const NOT_IN_BASE: [&str; 4] = ["glam", "rayon", "serde", "zstd"];

#[derive(Clone, Copy, Debug)]
pub(super) enum Source {
    /// The last commit of the checkout.
    Git,
    /// The working tree, as `cargo package` packs it.
    Packaged,
}

impl Source {
    /// A folder in which to work.
    fn folder(self, release: &Release) -> Result<PathBuf> {
        match self {
            Self::Git => {
                let folder = release.scratch.path().join("git");
                fs::create_dir_all(&folder)?;
                Ok(folder)
            }
            Self::Packaged => contents::unpacked(release),
        }
    }
}

/// The URL of the checkout, and its last commit.
fn repository() -> Result<(String, String)> {
    let commit = output(Command::new("git").args(["rev-parse", "HEAD"]).current_dir(cargo::root()))?;
    let path = cargo::root().to_string_lossy().replace('\\', "/");
    Ok((format!("file:///{}", path.trim_start_matches('/')), commit.trim().to_owned()))
}

pub(super) fn examples(release: &Release, source: Source) -> Result<()> {
    let folder = source.folder(release)?;
    for (name, beneath) in ALONE {
        let project = folder.join(format!("uses-{name}"));
        let outcome = write_project(&project, release.find(name)?, source)
            .and_then(|()| cargo::run(release.cargo(&["run", "--quiet"]).current_dir(&project)))
            .and_then(|()| brings_only(release, &project, name, beneath));
        release.note(&format!("{name} ({source:?})"), outcome);
    }
    Ok(())
}

/// A program that depends on one crate and is the example of its front page.
fn write_project(project: &Path, own: &Crate, source: Source) -> Result<()> {
    let from = match source {
        Source::Git => repository().map(|(url, commit)| format!("git = '{url}', rev = '{commit}'"))?,
        Source::Packaged => format!("version = '{}'", own.version),
    };
    let Crate { name, .. } = own;
    let package = format!("[package]\nname = 'uses-{name}'\nedition = '2024'\n");
    let example = first_example(&fs::read_to_string(own.folder.join("src/lib.rs"))?)?;
    fs::create_dir_all(project.join("src"))?;
    fs::write(project.join("Cargo.toml"), format!("{package}[dependencies]\n{name} = {{ {from} }}\n"))?;
    let main = format!("fn main() -> Result<(), impl std::fmt::Debug> {{\n{example}}}\n");
    fs::write(project.join("src/main.rs"), main)?;
    // The same versions as the workspace has built already.
    fs::copy(cargo::root().join("Cargo.lock"), project.join("Cargo.lock"))?;
    Ok(())
}

/// The first block of code in a crate's own documentation, with its hidden lines.
fn first_example(code: &str) -> Result<String> {
    let page = code.lines().map_while(|line| line.strip_prefix("//!")).map(str::trim_start);
    let lines = page.skip_while(|line| *line != "```").skip(1).take_while(|line| *line != "```");
    let example: String = lines.flat_map(|line| [line.strip_prefix("# ").unwrap_or(line), "\n"]).collect();
    ensure!(!example.is_empty(), "its front page has no example that runs");
    Ok(example)
}

fn brings_only(release: &Release, project: &Path, name: &str, beneath: &[&str]) -> Result<()> {
    let mut tree = release.cargo(&["tree", "--quiet", "--edges", "normal", "--prefix", "none"]);
    let tree = output(tree.current_dir(project))?;
    let all = tree.lines().skip(1).filter_map(|line| line.split(' ').next());
    let all: BTreeSet<_> = all.filter(|own| *own != name).collect();
    eprintln!("{name} ran, and brings {} crates along", all.len());
    let ours: Vec<_> = all.iter().filter_map(|own| own.strip_prefix("tilecraft-")).collect();
    ensure!(ours == beneath, "it brings {ours:?} along, and not {beneath:?}");
    let mut unwanted = BY_REQUEST.iter().chain(NOT_IN_BASE.iter().filter(|_| name != "tilecraft"));
    let found = unwanted.find(|own| all.contains(*own));
    ensure!(found.is_none(), "it brings {} along unasked", found.unwrap_or(&""));
    Ok(())
}

pub(super) fn install(release: &Release, source: Source) -> Result<()> {
    let (folder, cli) = (source.folder(release)?, release.find("tilecraft-cli")?);
    let mut install = release.cargo(&["install", "--debug", "--locked", "--root", "installed"]);
    match source {
        Source::Git => {
            let (url, commit) = repository()?;
            install.args(["--git", &url, "--rev", &commit, &cli.name])
        }
        Source::Packaged => {
            // Its lock file looks for our crates on crates.io. This changes that, and no other version.
            let package = folder.join(contents::stem(cli));
            cargo::run(release.cargo(&["update", "--workspace"]).current_dir(&package))?;
            install.arg("--path").arg(package)
        }
    };
    cargo::run(install.current_dir(&folder))?;

    let empty = folder.join("empty");
    fs::create_dir(&empty)?;
    let tilecraft = |args: &[&str]| {
        cargo::run(Command::new(folder.join("installed/bin/tilecraft")).args(args).current_dir(&empty))
    };
    // Unoptimised, the pictures would take minutes at their usual size.
    tilecraft(&["demo", "--size", "160x90"])?;
    let read =
        |name| fs::read(empty.join("demo").join(name)).with_context(|| format!("the demo made no {name}"));
    ensure!(read("before.png")? != read("after.png")?, "the demo's road did not move");
    tilecraft(&["explain", "demo/valley.tcw", "0,0,0"])
}
