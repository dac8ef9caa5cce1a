//! The rows of kind `schem`.

use crate::manifest::Row;
use crate::tally;
use anyhow::{Result, ensure};
use tilecraft_formats::ImportOptions;
use tilecraft_formats::schem::Header;

pub(crate) fn check(row: &Row<'_>, bytes: &[u8]) -> Result<()> {
    let header = Header::read(bytes)?;
    row.expect("version", &[header.version()], "")?;
    row.expect("dims", &header.size(), "x")?;
    row.expect("palette", &[header.palette_len()], "")?;
    row.expect("offset", &header.offset(), ",")?;

    let (mut world, notes) = crate::imported(bytes, &ImportOptions::default())?;
    let tiles = tally::tiles(&mut world)?;
    tally::check(row, &tiles, |pos| pos.to_array())?;
    row.expect("distinct", &[tally::distinct_kinds(&tiles)], "")?;
    let noted = notes.iter().any(|note| note.contains("block entities"));
    ensure!(noted == row.field("exercises").contains("block-entities"), "the notes are wrong: {notes:?}");
    Ok(())
}
