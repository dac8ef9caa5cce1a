//! The checks of the Bevy plugin, which is a workspace of its own.

use crate::cargo;
use anyhow::Result;

pub(crate) fn run() -> Result<()> {
    let folder = cargo::root().join("integrations/bevy");
    cargo::run(cargo::command(&["fmt", "--check"]).current_dir(&folder))?;
    // `cargo clippy` would compile Bevy a second time, so clippy is the compiler of this one package. That
    // also builds the examples. Any other set of features would compile parts of Bevy again.
    let mut test = cargo::command(&["test", "--all-features"]);
    test.env("RUSTC_WORKSPACE_WRAPPER", "clippy-driver").env("CLIPPY_ARGS", "--deny=warnings");
    cargo::run(test.current_dir(&folder))
}
