//! The checks of the Bevy plugin, which is a workspace of its own.

use crate::cargo;
use anyhow::Result;

pub(crate) fn run() -> Result<()> {
    let folder = cargo::root().join("integrations/bevy");
    cargo::run(cargo::command(&["fmt", "--check"]).current_dir(&folder))?;
    // This also builds the examples. Any other set of features would compile parts of Bevy again.
    cargo::run(cargo::linted(&mut cargo::command(&["test", "--all-features"])).current_dir(&folder))
}
