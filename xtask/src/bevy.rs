//! The checks of the Bevy plugin, which is a workspace of its own.

use crate::cargo;
use crate::web::TARGET;
use anyhow::{Context, Result};
use std::path::Path;

pub(crate) fn run() -> Result<()> {
    let folder = cargo::root().join("integrations/bevy");
    cargo::run(cargo::command(&["fmt", "--check"]).current_dir(&folder))?;
    // This also builds the examples. Any other set of features would compile parts of Bevy again.
    cargo::run(cargo::linted(&mut cargo::command(&["test", "--all-features"])).current_dir(&folder))?;
    check_for_browsers(&folder)
}

/// `clippy.toml` there lists the calls that would compile, and then fail in a browser.
fn check_for_browsers(folder: &Path) -> Result<()> {
    let mut check = cargo::of_toolchain("WASM_RUST")?;
    check.args(["check", "--target", TARGET, "--target-dir"]).arg(cargo::root().join("target/wasm-bevy"));
    cargo::run(cargo::linted(&mut check).current_dir(folder))
        .with_context(|| format!("the check failed; if it lacks `core`, run `rustup target add {TARGET}`"))
}
