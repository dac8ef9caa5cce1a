//! What `cargo package` puts in each package.

use super::{Crate, Release};
use crate::cargo;
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Packages every crate, once, and returns the folder in which they lie unpacked. Whatever is built in or
/// under that folder finds them as if they were on crates.io.
pub(super) fn unpacked(release: &Release) -> Result<PathBuf> {
    let folder = release.scratch.path().join("packaged");
    let settings = folder.join(".cargo/config.toml");
    if !settings.exists() {
        let mut package = release.cargo(&["package", "--quiet", "--no-verify", "--allow-dirty"]);
        cargo::run(package.args(release.crates.iter().flat_map(|own| ["--package", &own.name])))?;
        fs::create_dir_all(folder.join(".cargo"))?;
        let mut patches = "[patch.crates-io]\n".to_owned();
        for own in &release.crates {
            let archive = release.target.join(format!("package/{}.crate", stem(own)));
            cargo::run(Command::new("tar").arg("-xzf").arg(archive).current_dir(&folder))?;
            if own.is_library {
                patches += &format!("{} = {{ path = '{}' }}\n", own.name, stem(own));
            }
        }
        fs::write(settings, patches)?;
    }
    Ok(folder)
}

/// The name of a crate's archive, and of the folder in it.
pub(super) fn stem(own: &Crate) -> String {
    format!("{}-{}", own.name, own.version)
}

pub(super) fn check(release: &Release) -> Result<()> {
    let folder = unpacked(release)?;
    for own in &release.crates {
        let package = folder.join(stem(own)).canonicalize()?;
        release.note(&own.name, has_its_papers(&package).and_then(|()| includes_its_own(&package, &package)));
    }
    Ok(())
}

fn has_its_papers(package: &Path) -> Result<()> {
    for name in ["LICENSE-APACHE", "LICENSE-MIT"] {
        let text = fs::read(package.join(name)).with_context(|| format!("its package lacks {name}"))?;
        ensure!(text == fs::read(cargo::root().join(name))?, "its {name} is not the workspace's");
    }
    ensure!(package.join("README.md").is_file(), "its package lacks README.md");
    Ok(())
}

/// Sees that the files which the code under `folder` takes in by a literal path are in the package.
fn includes_its_own(package: &Path, folder: &Path) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let file = entry?.path();
        if file.is_dir() {
            includes_its_own(package, &file)?;
        } else if file.extension().is_some_and(|extension| extension == "rs") {
            let code = fs::read_to_string(&file)?;
            let openings = ["include_str!(\"", "include_bytes!(\"", "#[path = \""];
            let rests = openings.into_iter().flat_map(|opening| code.split(opening).skip(1));
            for path in rests.filter_map(|rest| rest.split('"').next()) {
                let is_inside = folder.join(path).canonicalize().is_ok_and(|real| real.starts_with(package));
                ensure!(is_inside, "{} needs {path}, which its package lacks", file.display());
            }
        }
    }
    Ok(())
}
