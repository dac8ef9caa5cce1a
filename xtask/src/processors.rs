//! Runs the base crates' inner loops on other processors: ARM under qemu-user, and WebAssembly under Node.

use crate::cargo;
use anyhow::{Context, Result, bail, ensure};
use std::process::{Command, Stdio};

const ARM: &str = "aarch64-unknown-linux-gnu";
const WASM: &str = "wasm32-unknown-unknown";

/// Whether the toolchain has ARM's standard library ready built.
fn has_arm_library() -> Result<bool> {
    let rustc =
        std::env::var_os("CROSS_RUST").map_or("rustc".into(), |bin| std::path::Path::new(&bin).join("rustc"));
    let folder = Command::new(rustc).args(["--print", "target-libdir", "--target", ARM]).output()?.stdout;
    Ok(std::path::Path::new(String::from_utf8(folder)?.trim()).exists())
}

/// Runs the program `digests`, in a folder of its own, since another toolchain would make the usual one build again.
///
/// The base crates are optimised for another target, since that vectorises their loops, and not for this one.
fn digests(toolchain: &str, target: Option<&str>) -> Result<Command> {
    let mut run = cargo::of_toolchain(toolchain)?;
    run.current_dir(cargo::root()).args(["run", "--package", "digests", "--target-dir", "target/processors"]);
    run.args(target.iter().flat_map(|target| ["--target", target]));
    run.env("CARGO_PROFILE_DEV_OPT_LEVEL", if target.is_some() { "3" } else { "0" })
        .env("CARGO_INCREMENTAL", "0");
    run.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_PROFILE_DEV_DEBUG_ASSERTIONS", "false");
    run.env("CARGO_PROFILE_DEV_PANIC", "abort").stderr(Stdio::inherit());
    Ok(run)
}

fn printed(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    let text = String::from_utf8(output.stdout)?;
    ensure!(output.status.success() && !text.is_empty(), "`digests` failed, after printing:\n{text}");
    Ok(text)
}

fn compare(toolchain: &str, target: &str, found: &str) -> Result<()> {
    let expected = printed(&mut digests(toolchain, None)?)?;
    let differing =
        Vec::from_iter(expected.lines().filter(|line| !found.lines().any(|other| other == *line)));
    ensure!(found == expected, "{target} has other results than these:\n{}", differing.join("\n"));
    eprintln!("{target} has the same {} results.", expected.lines().count());
    Ok(())
}

pub(crate) fn test_arm() -> Result<()> {
    let mut run = digests("CROSS_RUST", Some(ARM))?;
    run.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc");
    run.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER", "qemu-aarch64 -L /usr/aarch64-linux-gnu");
    if !has_arm_library()? {
        run.env("RUSTC_BOOTSTRAP", "1").args(["-Zbuild-std=std,panic_abort", "-Zbuild-std-features="]);
    }
    let found = printed(&mut run).with_context(|| {
        format!(
            "the run on ARM failed. It needs Debian's qemu-user, gcc-aarch64-linux-gnu and libc6-dev-arm64-cross, \
             and `rustup target add {ARM}` or else the component rust-src"
        )
    })?;
    compare("CROSS_RUST", ARM, &found)
}

pub(crate) fn test_wasm() -> Result<()> {
    let mut run = digests("WASM_RUST", Some(WASM))?;
    run.env("CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUNNER", "node xtask/wasm/run.cjs");
    let found = printed(&mut run).with_context(|| {
        format!("the run as WebAssembly failed. It needs Node, and `rustup target add {WASM}`")
    })?;
    compare("WASM_RUST", WASM, &found)
}

pub(crate) fn bench_wasm(args: &[String]) -> Result<()> {
    let filter = match args {
        [] => "",
        [filter] => filter,
        _ => bail!("usage: cargo xtask bench-wasm [FILTER]"),
    };
    let mut build = cargo::of_toolchain("WASM_RUST")?;
    build.current_dir(cargo::root()).args(["build", "--release", "--package", "bench-wasm"]);
    cargo::run(build.args(["--target", WASM, "--target-dir", "target/wasm"]))
        .with_context(|| format!("the build failed; if it lacks `core`, run `rustup target add {WASM}`"))?;
    std::fs::create_dir_all(cargo::root().join("target/bench"))?;
    let mut node = Command::new("node");
    // Code that is still running is never replaced by its optimised form.
    node.current_dir(cargo::root()).args(["--no-liftoff", "xtask/wasm/run.cjs"]);
    node.args([&format!("target/wasm/{WASM}/release/bench-wasm.wasm"), filter, "target/bench/results.json"]);
    cargo::run(&mut node)
}
