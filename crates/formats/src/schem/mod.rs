//! Sponge `.schem` schematics, versions 1 to 3, as WorldEdit saves them.
//!
//! Axes are kept, and the low corner is cell `(0, 0, 0)`. Each block state, such as
//! `minecraft:oak_log[axis=y]`, is a kind of that name.

mod colours;
mod header;
mod kinds;
mod nbt;

pub use header::Header;

use crate::ImportError;
use crate::import::{Input, MAX_CHUNKS, Output};
use nbt::Nbt;
use rustc_hash::FxHashMap;
use tilecraft::{CellBox, CellPos, Tile};

/// Why a schematic was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SchemError {
    /// It is in the format that came before Sponge's.
    #[error(
        "it is a legacy MCEdit .schematic, whose blocks are numbers; load it in WorldEdit and save it again as a Sponge .schem"
    )]
    Legacy,
    /// It is some other file of Minecraft's or of a mod's.
    #[error("it is {0}, not a Sponge .schem")]
    OtherFormat(&'static str),
    /// It is cut short, malformed or over a limit.
    #[error("at byte {offset} of the unpacked schematic: {problem}")]
    At {
        /// Counted after decompression.
        offset: u64,
        /// What is wrong there.
        problem: String,
    },
}

/// Gzip, or a bare compound tag with one of the two names that the root has.
pub(crate) fn recognises(head: &[u8]) -> bool {
    [nbt::GZIP, b"\x0A\0\0\x0A", b"\x0A\0\x09Schematic"].iter().any(|magic| head.starts_with(magic))
}

/// Goes through the file twice, since the blocks may come before the size and the palette.
pub(crate) fn import(input: &mut dyn Input, out: &mut Output<'_>) -> Result<(), ImportError> {
    let _span = tracing::debug_span!("read_schem").entered();
    let header = header::read(input)?;
    header.notes(out);
    let [width, height, length] = header.size().map(i32::from);
    let Some(data) = header.data.filter(|_| header.volume() > 0) else { return Ok(()) };
    if out.chunk_size().count_keys_in(CellBox::new([0; 3], [width - 1, height - 1, length - 1]))
        > MAX_CHUNKS.into()
    {
        return Err(ImportError::TooManyChunks);
    }

    let mut nbt = Nbt::open(input)?;
    nbt.allow(data.start + data.bytes);
    nbt.skip(data.start)?;
    let (mut tiles, mut unknown) = (FxHashMap::<u32, Option<Tile>>::default(), Vec::new());
    for y in 0..height {
        out.begin_layer(y as u32)?;
        for z in 0..length {
            let mut write = |nbt: &Nbt<'_>, index: u32, x: i32, end: i32| {
                let tile = match tiles.get(&index) {
                    Some(tile) => *tile,
                    None => {
                        let state = header.palette.get(&index).ok_or_else(|| {
                            nbt.error(format!("block {x},{y},{z} is number {index}, which the palette lacks"))
                        })?;
                        *tiles.entry(index).or_insert(kinds::define(
                            state,
                            &mut out.piece.kinds,
                            &mut unknown,
                        )?)
                    }
                };
                tile.map_or(Ok(()), |tile| out.row(CellPos::new(x, y, z), (end - x) as u32, tile))
            };
            let (mut run, mut start) = (nbt.varint()?, 0);
            for x in 1..width {
                let index = nbt.varint()?;
                if index != run {
                    write(&nbt, run, start, x)?;
                    (run, start) = (index, x);
                }
            }
            write(&nbt, run, start, width)?;
        }
        out.progress(y as u64 + 1, height as u64);
    }
    if nbt.offset() != data.start + data.bytes {
        return Err(nbt.error(format!("there are more blocks than {width}x{height}x{length}")).into());
    }
    unknown.sort_unstable();
    unknown.dedup();
    out.note_count(unknown.len() as u64, |count| {
        format!("{count} block(s) that are not known, such as {}, have stand-in colours", unknown[0])
    });
    Ok(())
}
