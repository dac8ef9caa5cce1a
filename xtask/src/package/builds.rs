//! Builds of the workspace that its tests do not make.

use super::Release;
use crate::cargo;
use anyhow::Result;

/// Each library with no feature and then with each alone, in which it must use every dependency that it has.
pub(super) fn features(release: &Release) -> Result<()> {
    for own in release.libraries() {
        for feature in [""].into_iter().chain(own.features.iter().map(String::as_str)) {
            let mut check = release.cargo(&["rustc", "--lib", "--profile", "check", "--package", &own.name]);
            check.args(["--no-default-features", "--features", feature]);
            check.args(["--", "--deny", "warnings", "--deny", "unused-crate-dependencies"]);
            release.note(&own.name, cargo::run(&mut check));
        }
    }
    Ok(())
}

/// `tilecraft`, and with it the crates beneath, with every feature that needs no system.
pub(super) fn wasm(release: &Release) -> Result<()> {
    let mut build = release.cargo(&["build", "--package", "tilecraft", "--target", "wasm32-unknown-unknown"]);
    cargo::run(build.args(["--no-default-features", "--features", "glam032,live"]))
}

/// The libraries' documentation, with their features.
pub(super) fn docs(release: &Release) -> Result<()> {
    let mut doc = release.cargo(&["doc", "--no-deps", "--keep-going"]);
    for own in release.libraries() {
        let features: Vec<_> = own.features.iter().map(|feature| format!("{}/{feature}", own.name)).collect();
        doc.args(["--package", &own.name, "--features", &features.join(",")]);
    }
    cargo::run(doc.env("RUSTDOCFLAGS", "--deny warnings"))
}
