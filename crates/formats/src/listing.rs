//! Tiles as lines of text, as `tilecraft dump` gives them.

use std::io::{self, BufWriter, Write};
use tilecraft::grid::BendEnd;
use tilecraft::{CellBox, Occupant, Tile, View, World, WorldError};

/// Why a listing ended early.
#[derive(Debug, thiserror::Error)]
pub enum ListError {
    /// The world could not be read.
    #[error(transparent)]
    World(#[from] WorldError),
    /// The lines could not be written.
    #[error(transparent)]
    Write(#[from] io::Error),
}

/// Writes a line for each tile in `area`, sorted by z, y, x and slot: x, y, z, slot, kind, orientation and appearance,
/// with tabs between them. A cell's loose instances follow its tiles. Their slot is `loose`, and they have three more
/// columns: the offset as `x,y,z` in 128ths of a cell, the turn in 256ths of a full turn, and the scale in 64ths. A bent
/// one has a further column for each of its two ends: its place as `x,y,z` in 1,024ths, a colon, and its heading.
///
/// `show` gives the text for a kind's name, and `progress` hears how many parts are done, and
/// of how many.
///
/// # Errors
/// If a chunk cannot be loaded, or `out` fails.
pub fn list_tiles_blocking(
    world: &mut World,
    (area, view): (CellBox, View),
    show: &dyn Fn(&str) -> String,
    progress: &dyn Fn(u64, u64),
    out: &mut dyn Write,
) -> Result<(), ListError> {
    let names = Vec::from_iter(world.kinds().iter().map(|(_, kind)| show(&kind.name)));
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let columns =
        |tile: Tile| format!("{}\t{}\t{}", names[tile.kind().index()], tile.orientation(), tile.appearance());
    // Neighbours mostly hold the same tile, so the end of the line is kept.
    let (mut last, mut end) = (None, String::new());
    world.scan_occupants_blocking(area, view, progress, |_, pos, occupant| {
        if last.replace(occupant) != Some(occupant) {
            end = match occupant {
                Occupant::Tile(slot, tile) => format!("{slot}\t{}\n", columns(tile)),
                Occupant::Loose(loose) => {
                    let ([x, y, z], turn, scale) = (loose.offset(), loose.turn(), loose.scale());
                    let end =
                        |BendEnd { at: [x, y, z], heading: [u, v, w] }| format!("\t{x},{y},{z}:{u},{v},{w}");
                    let ends = loose.bend().map_or(String::new(), |bend| bend.0.map(end).concat());
                    format!("loose\t{}\t{x},{y},{z}\t{turn}\t{scale}{ends}\n", columns(loose.tile()))
                }
                _ => "\n".into(),
            };
        }
        write!(out, "{}\t{}\t{}\t{end}", pos.x, pos.y, pos.z).map_err(ListError::Write)
    })?;
    Ok(out.flush()?)
}
