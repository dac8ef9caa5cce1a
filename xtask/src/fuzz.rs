//! Runs the targets in `fuzz/` under libFuzzer, which takes a nightly compiler and `cargo-fuzz`.

use crate::cargo;
use anyhow::{Context, Result, bail, ensure};
use std::path::Path;
use std::process::Command;

const USAGE: &str = "usage: cargo xtask fuzz [TARGET] [--seconds N]";

pub(crate) fn run(args: &[String]) -> Result<()> {
    let (mut wanted, mut seconds, mut args) = (None, 60u32, args.iter());
    while let Some(arg) = args.next() {
        match arg.as_str() {
            "--seconds" => {
                seconds = args.next().and_then(|n| n.parse().ok()).filter(|n| *n > 0).context(USAGE)?
            }
            target if wanted.is_none() && !target.starts_with('-') => wanted = Some(target),
            _ => bail!(USAGE),
        }
    }
    let folder = cargo::root().join("fuzz");
    let mut targets = targets(&folder)?;
    let known = targets.join(", ");
    targets.retain(|target| wanted.is_none_or(|wanted| wanted == target));
    ensure!(!targets.is_empty(), "no such fuzz target; there are: {known}");
    ensure!(
        cargo_fuzz().arg("--version").output().is_ok_and(|output| output.status.success()),
        "fuzzing needs `rustup toolchain install nightly` and `cargo install cargo-fuzz`"
    );

    // The same versions of the dependencies as the tests ran with.
    std::fs::copy(cargo::root().join("Cargo.lock"), folder.join("Cargo.lock"))?;
    for target in targets {
        let corpus = folder.join("corpus").join(&target);
        std::fs::create_dir_all(&corpus)?;
        let seeds = Some(folder.join("seeds").join(&target)).filter(|seeds| seeds.is_dir());
        // The decoders are safe Rust, so a sanitizer would cost speed and find nothing. Overflow
        // checks, and the limits on time and memory, are what can fail.
        let mut command = cargo_fuzz();
        command.args([
            "run",
            "--sanitizer",
            "none",
            "--debug-assertions",
            "--release",
            "--codegen-units",
            "16",
        ]);
        command.arg(&target).arg(corpus).args(seeds).args(["--", "-timeout=10", "-malloc_limit_mb=512"]);
        cargo::run(command.arg(format!("-max_total_time={seconds}")))?;
    }
    Ok(())
}

fn targets(folder: &Path) -> Result<Vec<String>> {
    let mut targets = Vec::new();
    for entry in std::fs::read_dir(folder.join("fuzz_targets"))? {
        targets
            .extend(entry?.file_name().to_str().and_then(|name| name.strip_suffix(".rs")).map(String::from));
    }
    targets.sort();
    Ok(targets)
}

/// Through rustup's proxy, since the cargo that started this program is tied to its own toolchain.
fn cargo_fuzz() -> Command {
    let mut command = Command::new("cargo");
    command.args(["+nightly", "fuzz"]).current_dir(cargo::root());
    command
}
