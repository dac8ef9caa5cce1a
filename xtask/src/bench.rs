//! Runs the benchmark suites and prints their rows as one table.

use crate::cargo;
use anyhow::{Context, Result, bail};
use std::path::PathBuf;
use std::process::Command;

pub(crate) fn run(args: &[String]) -> Result<()> {
    let out = cargo::root().join("target/bench");
    std::fs::create_dir_all(&out)?;
    let rows = out.join("last-run.json");
    std::fs::write(&rows, r#"{"rows": []}"#)?;
    let mut suites = Vec::new();
    for entry in std::fs::read_dir(cargo::root().join("bench/suites"))? {
        suites.push(format!("bench-{}", entry?.file_name().to_string_lossy()));
    }
    suites.sort();
    // One build for all: suites built one by one would each compile the libraries with other features.
    let mut build = cargo::command(&["build", "--release", "--package", "tilecraft-bench"]);
    cargo::run(build.args(suites.iter().flat_map(|suite| ["--package", suite])))?;
    // Only these rows need programs in other languages.
    if args.first().is_none_or(|filter| {
        filter.starts_with('-') || "c.stream csharp.stream csharp.mono js.stream".contains(filter)
    }) {
        crate::bindings::build_players(&release()?)?;
    }
    for suite in &suites {
        // Criterion's running commentary is progress; the table is the result.
        cargo::run(built(suite)?.arg("--rows").arg(&rows).args(args).stdout(std::io::stderr()))?;
    }
    let results: serde_json::Value = serde_json::from_slice(&std::fs::read(&rows)?)?;
    if results["rows"].as_array().context("the results have no rows")?.is_empty() {
        bail!("no benchmark matches `{}`", args.join(" "));
    }
    cargo::run(built("tilecraft-bench")?.arg(&rows))
}

/// The folder of the release build, which lies beside the folder of this program.
fn release() -> Result<PathBuf> {
    Ok(std::env::current_exe()?
        .ancestors()
        .nth(2)
        .context("xtask is not in a target folder")?
        .join("release"))
}

fn built(name: &str) -> Result<Command> {
    Ok(Command::new(release()?.join(name)))
}
