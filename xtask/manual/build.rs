//! Cuts each block of Rust out of the manual's pages, as `PAGE-NUMBER.rs`.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

/// Its blocks are whole programs, which the Bevy plugin compiles.
const BEVY_PAGE: &str = "bevy";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=../../docs\ncargo::rerun-if-changed=src/lib.rs");
    let (out, settings) = (PathBuf::from(env::var("OUT_DIR")?), fs::read_to_string("src/lib.rs")?);
    // A block that has left the manual must not go on compiling.
    fs::remove_dir_all(&out)?;
    fs::create_dir(&out)?;
    for entry in fs::read_dir("../../docs")? {
        let entry = entry?;
        let file = entry.file_name().to_string_lossy().into_owned();
        let Some(page) = file.strip_suffix(".md").filter(|page| *page != BEVY_PAGE) else { continue };
        for (block, number) in fs::read_to_string(entry.path())?.split("\n```rust").skip(1).zip(1..) {
            let lines = block.lines().skip(1).take_while(|line| *line != "```");
            let (name, code) = (format!("{page}-{number}"), Vec::from_iter(lines).join("\n"));
            if !settings.contains(&format!("snippet!(\"{name}\")")) {
                println!(
                    "cargo::error=block {number} of docs/{file} needs a setting in xtask/manual/src/lib.rs"
                );
            }
            fs::write(out.join(name + ".rs"), format!("{{\n{code}\n}}\n"))?;
        }
    }
    Ok(())
}
