//! Imports each file that `DIR/manifest.tsv` lists, saves and reopens the world, and compares it with
//! the figures there.

mod glb;
mod heightmap;
mod kogama;
mod manifest;
mod schem;
mod support;
mod tally;
mod tiled;
mod vox;

use anyhow::{Context, Result, bail, ensure};
use manifest::Row;
use std::collections::BTreeMap;
use std::path::PathBuf;
use tilecraft::codec::Bytes;
use tilecraft::codec::file::{FileReader, MemoryStorage};
use tilecraft::{Tileset, World};
use tilecraft_formats::{ImportOptions, import, import_into_blocking};

/// A world as it comes back from its file.
fn saved_and_reopened(mut world: World) -> Result<World> {
    let storage = MemoryStorage::new();
    world.save_to(storage.clone())?;
    Ok(World::from_reader(FileReader::open(Bytes::from(storage.to_vec()))?, |_| Ok(Tileset::starter()))?)
}

/// The world that `tilecraft import` would make, as it comes back from its file, and the notes.
fn imported(bytes: &[u8], options: &ImportOptions) -> Result<(World, Vec<String>)> {
    let mut world = World::new();
    let report = import_into_blocking(&mut world, std::io::Cursor::new(bytes), [0; 3], options, |_, _| {})?;
    Ok((saved_and_reopened(world)?, report.notes))
}

type Check = fn(&Row<'_>, &[u8]) -> Result<()>;

fn run(row: &Row<'_>, bytes: &[u8], check: Check) -> Result<()> {
    support::check_identity(row, bytes)?;
    let refused = || import(bytes, &ImportOptions::default(), |_, _| {}).is_err();
    match row.field("expect") {
        "error" if refused() => Ok(()),
        "error" => bail!("it should have been refused"),
        "ok-or-error" if refused() => Ok(()),
        _ => check(row, bytes),
    }
}

fn main() -> Result<()> {
    let dir = PathBuf::from(std::env::args_os().nth(1).context("usage: cargo xtask corpus DIR")?);
    let path = dir.join("manifest.tsv");
    let text = std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let (mut results, mut skipped) = (Vec::new(), BTreeMap::<&str, usize>::new());
    for row in manifest::rows(&dir, &text) {
        let check: Check = match row.field("kind") {
            "vox" => vox::check,
            "heightmap" => heightmap::check,
            "tiled" => tiled::check,
            "schem" => schem::check,
            "glb" => glb::check,
            "support" => support::check,
            kind => {
                *skipped.entry(kind).or_default() += 1;
                continue;
            }
        };
        let bytes = std::fs::read(row.file());
        results.push((
            row.field("path").to_owned(),
            bytes.map_err(Into::into).and_then(|bytes| run(&row, &bytes, check)),
        ));
    }
    results.extend(glb::check_kits(manifest::rows(&dir, &text)));
    results.extend(kogama::check_all(&dir)?);
    for (name, result) in &results {
        match result {
            Ok(()) => println!("ok      {name}"),
            Err(error) => println!("FAILED  {name}: {error:#}"),
        }
    }
    skipped
        .iter()
        .for_each(|(kind, count)| println!("skipped {count} files of kind `{kind}`, which has no importer"));
    let failed = results.iter().filter(|(_, result)| result.is_err()).count();
    println!(
        "corpus: {} passed, {failed} failed, {} skipped",
        results.len() - failed,
        skipped.values().sum::<usize>()
    );
    ensure!(failed == 0 && !results.is_empty(), "the corpus check did not pass");
    Ok(())
}
