//! Runs the base crates' inner loops on other processors: ARM under qemu-user, and WebAssembly under Node.

use crate::cargo;
use anyhow::{Context, Result, bail};
use std::process::Command;

const ARM: &str = "aarch64-unknown-linux-gnu";
const WASM: &str = "wasm32-unknown-unknown";

/// A cargo command for `target`, in a folder of its own, since another toolchain would make the usual one build again.
fn command(toolchain: &str, verb: &str, target: &str, folder: &str) -> Result<Command> {
    let mut command = cargo::of_toolchain(toolchain)?;
    command.current_dir(cargo::root()).args([verb, "--target", target, "--target-dir", folder]);
    Ok(command)
}

/// Whether the toolchain has ARM's standard library ready built.
fn has_arm_library() -> Result<bool> {
    let rustc =
        std::env::var_os("CROSS_RUST").map_or("rustc".into(), |bin| std::path::Path::new(&bin).join("rustc"));
    let folder = Command::new(rustc).args(["--print", "target-libdir", "--target", ARM]).output()?.stdout;
    Ok(std::path::Path::new(String::from_utf8(folder)?.trim()).exists())
}

/// The tests hold each mesher to a naive one, each chunk kind to a plain map, and each coder to the bytes of the
/// samples, which an x86 wrote. `args` replace that choice of tests.
pub(crate) fn test_arm(args: &[String]) -> Result<()> {
    let mut test = command("CROSS_RUST", "test", ARM, "target/arm")?;
    test.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc");
    test.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER", "qemu-aarch64 -L /usr/aarch64-linux-gnu");
    if !has_arm_library()? {
        test.env("RUSTC_BOOTSTRAP", "1").arg("-Zbuild-std");
    }
    if args.is_empty() {
        test.args(["-p", "tilecraft-grid", "-p", "tilecraft-cubegroup", "-p", "tilecraft-codec"]);
        test.args([
            "--features",
            "tilecraft-codec/morsels",
            "--lib",
            "--test",
            "grid",
            "--test",
            "mesh",
            "--test",
            "it",
            "--",
        ]);
        // These try the file's logic, at length.
        for module in ["crashes", "damage", "decoders", "files", "fs", "mutations"] {
            test.args(["--skip", &format!("{module}::")]);
        }
    }
    cargo::run(test.args(args)).with_context(|| {
        format!(
            "it needs Debian's qemu-user, gcc-aarch64-linux-gnu and libc6-dev-arm64-cross, and \
             `rustup target add {ARM}` or else the component rust-src"
        )
    })
}

/// Only the mesher has code of its own for WebAssembly. A test binary prints nothing there, and traps on a failure.
pub(crate) fn test_wasm() -> Result<()> {
    let runner = cargo::root().join("xtask/wasm/run.cjs");
    let mut test = command("WASM_RUST", "test", WASM, "target/wasm")?;
    test.arg("--config").arg(format!("target.{WASM}.runner=['node', {runner:?}]"));
    cargo::run(test.args(["-p", "tilecraft-cubegroup", "--lib", "--test", "mesh"]))
        .with_context(|| format!("it needs Node, and `rustup target add {WASM}`"))
}

pub(crate) fn bench_wasm(args: &[String]) -> Result<()> {
    let filter = match args {
        [] => "",
        [filter] => filter,
        _ => bail!("usage: cargo xtask bench-wasm [FILTER]"),
    };
    cargo::run(command("WASM_RUST", "build", WASM, "target/wasm")?.args(["--release", "-p", "bench-wasm"]))
        .with_context(|| format!("the build failed; if it lacks `core`, run `rustup target add {WASM}`"))?;
    std::fs::create_dir_all(cargo::root().join("target/bench"))?;
    let mut node = Command::new("node");
    // Code that is still running is never replaced by its optimised form.
    node.current_dir(cargo::root()).args(["--no-liftoff", "xtask/wasm/run.cjs"]);
    node.args([&format!("target/wasm/{WASM}/release/bench-wasm.wasm"), filter, "target/bench/results.json"]);
    cargo::run(&mut node)
}
