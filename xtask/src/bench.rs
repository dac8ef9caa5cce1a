//! Runs the benchmark suites and prints their rows as one table.

use crate::cargo;
use anyhow::{Context, Result, bail};
use std::process::Stdio;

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
    for suite in &suites {
        let mut command =
            cargo::command(&["run", "--quiet", "--release", "--package", suite, "--", "--rows"]);
        // Criterion's running commentary is progress; the table is the result.
        cargo::run(command.arg(&rows).args(args).stdout(Stdio::from(std::io::stderr())))?;
    }
    let results: serde_json::Value = serde_json::from_slice(&std::fs::read(&rows)?)?;
    if results["rows"].as_array().context("the results have no rows")?.is_empty() {
        bail!("no benchmark matches `{}`", args.join(" "));
    }
    cargo::run(
        cargo::command(&["run", "--quiet", "--release", "--package", "tilecraft-bench", "--"]).arg(&rows),
    )
}
