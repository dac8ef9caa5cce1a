//! The cells that an import empties when it carves.

use super::{ImportError, ImportOptions, Input, Output, recognise};
use std::collections::BTreeSet;
use std::sync::Arc;
use tilecraft::grid::{EditError, RegionCopy};
use tilecraft::store::{CellError, MapRef, RawCells};
use tilecraft::{CellBox, ChunkSize, Fragment, Transaction, World, WorldError};

/// Cells that are emptied of every tile before a file's own are written.
#[derive(Clone, Debug)]
pub(super) enum Air {
    /// Those that the file fills or marks as air.
    Marked(RawCells),
    /// The box around the tiles of a file that marks none.
    Around(CellBox),
}

/// Goes through a file, and hands `take` its air piece by piece. It is a pass of its own, since air must not erase
/// the file's own tiles, and the box around them is known only at the end.
pub(super) fn find(
    file: &mut dyn Input,
    options: &ImportOptions,
    size: ChunkSize,
    take: &mut dyn FnMut(Air) -> Result<(), WorldError>,
) -> Result<(), ImportError> {
    let mut around = None::<CellBox>;
    let mut take_piece = |piece: &Arc<Fragment>| {
        around = around.into_iter().chain(piece.cells.bounds()).reduce(CellBox::union);
        let (mut cells, mut filled) = (RawCells::new(size), Ok(()));
        piece.cells.for_each_span(CellBox::EVERYWHERE, |span, _| {
            if filled.is_ok() {
                filled = cells.fill(span, None);
            }
        });
        filled?;
        take(Air::Marked(cells))
    };
    let mut progress = |_, _| {};
    let mut out = Output::new(size, Some(&mut take_piece), &mut progress);
    out.air_tile = Some(out.colour_tile([0; 3])?);
    recognise::read(file, options, &mut out)?;
    out.hand_over()?;
    let marks_air = out.marks_air;
    Ok(around.filter(|_| !marks_air).map_or(Ok(()), |area| take(Air::Around(area)))?)
}

impl Air {
    /// The transactions that empty it in `world`, moved by `offset`. None needs many more chunks than a piece has.
    pub(super) fn erasing(&self, world: &World, offset: [i32; 3]) -> Result<Vec<Transaction>, WorldError> {
        let contents = world.store().contents();
        let moved = |area: CellBox| {
            area.offset(offset).ok_or(CellError::from(EditError::OutOfSpace { area, to: offset.into() }))
        };
        match self {
            Self::Marked(cells) => {
                let Some(area) = cells.bounds() else { return Ok(Vec::new()) };
                let cells = Arc::new(cells.copied(RegionCopy::new(area, moved(area)?.min()))?);
                let maps = contents.maps_in_use().filter(|(map, _)| map.has_tiles());
                Ok(maps.map(|(_, index)| Transaction::new().write_raw(index.name(), cells.clone())).collect())
            }
            Self::Around(area) => {
                let (area, size) = (moved(*area)?, world.chunk_size());
                if contents.unlisted(area.into()).next().is_some() {
                    return Ok(vec![Transaction::new().erase_tiles(area)]);
                }
                let chunks = contents.chunks_in(area).filter(|(map, _)| MapRef::has_tiles(*map));
                let part = |key| {
                    let part = size.clip(key, area)?;
                    Some(CellBox::new(size.join(key, part.min())?, size.join(key, part.max())?))
                };
                let parts = BTreeSet::from_iter(chunks.map(|(_, key)| key)).into_iter().filter_map(part);
                Ok(parts.map(|part| Transaction::new().erase_tiles(part)).collect())
            }
        }
    }
}
