//! Uses the crates as an outsider would: alone, by git URL and from `cargo package`'s output.

mod builds;
mod contents;
mod outside;

use crate::cargo;
use anyhow::{Context, Result, bail, ensure};
use outside::Source;
use serde_json::Value;
use std::cell::RefCell;
use std::path::PathBuf;
use std::process::{Command, Stdio};

type Step = fn(&Release) -> Result<()>;

/// Each can be run alone, by its name.
const STEPS: [(&str, Step); 8] = [
    ("contents", contents::check),
    ("examples-packaged", |release| outside::examples(release, Source::Packaged)),
    ("examples-git", |release| outside::examples(release, Source::Git)),
    ("install-packaged", |release| outside::install(release, Source::Packaged)),
    ("install-git", |release| outside::install(release, Source::Git)),
    ("wasm", builds::wasm),
    ("features", builds::features),
    ("docs", builds::docs),
];

/// These bring wgpu or eframe, which take longer to compile than all the rest. They are only packaged here, and
/// the tests build them.
const COSTLY_CRATE: &str = "tilecraft-editor";
const COSTLY_FEATURE: &str = "gpu";

/// A crate that is published.
struct Crate {
    name: String,
    version: String,
    folder: PathBuf,
    is_library: bool,
    features: Vec<String>,
}

struct Release {
    crates: Vec<Crate>,
    /// Every build goes here, so that the workspace's dependencies are not compiled again.
    target: PathBuf,
    /// Outside the checkout.
    scratch: tempfile::TempDir,
    failures: RefCell<Vec<String>>,
}

pub(crate) fn run(wanted: &[String]) -> Result<()> {
    let names = STEPS.map(|(name, _)| name);
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        bail!("there is no step `{unknown}`; the steps are {}", names.join(", "));
    }
    let release = Release::new()?;
    for (name, step) in STEPS {
        if wanted.is_empty() || wanted.iter().any(|own| own == name) {
            eprintln!("== {name}");
            release.note(name, step(&release));
        }
    }
    let failures = release.failures.into_inner();
    ensure!(failures.is_empty(), "{} check(s) failed:\n{}", failures.len(), failures.join("\n"));
    eprintln!("Every check passed.");
    Ok(())
}

impl Release {
    fn new() -> Result<Self> {
        let mut metadata = cargo::command(&["metadata", "--no-deps", "--format-version", "1"]);
        let metadata: Value = serde_json::from_str(&output(metadata.current_dir(cargo::root()))?)?;
        let packages = metadata["packages"].as_array().into_iter().flatten();
        let crates = packages.filter(|package| package["publish"].is_null()).map(Crate::read);
        Ok(Self {
            crates: crates.collect::<Option<_>>().context("cargo's metadata has changed")?,
            target: metadata["target_directory"].as_str().context("there is no target folder")?.into(),
            scratch: tempfile::Builder::new().prefix("tilecraft-package").tempdir()?,
            failures: RefCell::default(),
        })
    }

    /// Cargo in the workspace, building as cheaply as it can.
    fn cargo(&self, args: &[&str]) -> Command {
        let mut command = cargo::command(args);
        command.current_dir(cargo::root()).env("CARGO_TARGET_DIR", &self.target).envs([
            ("CARGO_PROFILE_DEV_OPT_LEVEL", "0"),
            ("CARGO_PROFILE_DEV_DEBUG", "false"),
            ("CARGO_INCREMENTAL", "0"),
        ]);
        command
    }

    /// Keeps a failure for the end, since a run is too long to learn of one at a time.
    fn note(&self, what: &str, outcome: Result<()>) {
        if let Err(error) = outcome {
            eprintln!("FAILED: {what}: {error:#}");
            self.failures.borrow_mut().push(format!("  {what}: {error:#}"));
        }
    }

    fn find(&self, name: &str) -> Result<&Crate> {
        self.crates.iter().find(|own| own.name == name).with_context(|| format!("{name} is not published"))
    }

    fn libraries(&self) -> impl Iterator<Item = &Crate> {
        self.crates.iter().filter(|own| own.is_library && own.name != COSTLY_CRATE)
    }
}

impl Crate {
    fn read(package: &Value) -> Option<Self> {
        Some(Self {
            name: package["name"].as_str()?.to_owned(),
            version: package["version"].as_str()?.to_owned(),
            folder: PathBuf::from(package["manifest_path"].as_str()?).parent()?.to_owned(),
            is_library: package["targets"].as_array()?.iter().any(|target| target["kind"][0] == "lib"),
            features: package["features"]
                .as_object()?
                .keys()
                .filter(|own| !["default", COSTLY_FEATURE].contains(&own.as_str()))
                .cloned()
                .collect(),
        })
    }
}

/// What a command that must succeed printed.
fn output(command: &mut Command) -> Result<String> {
    let output =
        command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(String::from_utf8(output.stdout)?)
}
