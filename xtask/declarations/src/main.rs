//! Writes the C header, and the C# and TypeScript declarations, from the C interface's Rust. Its test checks that all are current.

mod csharp;
mod header;
mod typescript;

use anyhow::Result;
use std::path::{Path, PathBuf};

/// Each file, and what it should hold.
fn files() -> Result<[(PathBuf, String); 3]> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../bindings");
    let items = header::read(&folder.join("c/src/lib.rs"))?;
    let csharp = csharp::write(&items)?;
    Ok([
        (folder.join("js/src/native.g.ts"), typescript::write(&items)?),
        (folder.join("c/include/tilecraft.h"), header::write(items)?),
        (folder.join("csharp/Tilecraft/Native.g.cs"), csharp),
    ])
}

fn main() -> Result<()> {
    files()?.into_iter().try_for_each(|(path, text)| Ok(std::fs::write(path, text)?))
}

#[test]
fn the_declarations_are_current() {
    for (path, text) in files().unwrap() {
        let is_current = std::fs::read_to_string(&path).unwrap().lines().eq(text.lines());
        assert!(is_current, "{} is out of date; run `cargo xtask declarations`", path.display());
    }
}
