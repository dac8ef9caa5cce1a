//! Everything that must pass before a change lands.

use crate::cargo;
use anyhow::Result;

pub(crate) fn run() -> Result<()> {
    // The benchmark suites have no tests, and clippy has already checked them.
    let steps: [&[&str]; 4] = [
        &["fmt", "--all", "--check"],
        &["clippy", "--workspace", "--all-targets", "--all-features", "--", "--deny", "warnings"],
        &["clippy", "--package", "tilecraft", "--no-default-features", "--", "--deny", "warnings"],
        &["test", "--workspace", "--exclude", "bench-*", "--all-features"],
    ];
    steps.into_iter().try_for_each(|args| cargo::run(&mut cargo::command(args)))
}
