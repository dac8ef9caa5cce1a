//! Minecraft builds: Sponge `.schem` schematics of versions 1 to 3, as WorldEdit saves them, and Litematica's
//! `.litematic`.
//!
//! Axes are kept, and the low corner is cell `(0, 0, 0)`. Each block state, such as
//! `minecraft:oak_log[axis=y]`, is a kind of that name, with its properties in alphabetical order.

mod colours;
mod header;
mod kinds;
mod litematic;
mod meaning;
mod nbt;
mod shapes;
mod state;
mod volume;

pub use header::Header;

use crate::ImportError;
use crate::import::{Input, Output};
use nbt::Nbt;
use tilecraft::CellBox;
use volume::Filling;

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

const LITEMATICA: SchemError = SchemError::OtherFormat("a Litematica file");

/// Gzip, or a bare compound tag that begins as these formats' roots do.
pub(crate) fn recognises(head: &[u8]) -> bool {
    let magics = [nbt::GZIP, b"\x0A\0\0\x0A\0", b"\x0A\0\0\x03\0", b"\x0A\0\x09Schematic"];
    magics.iter().any(|magic| head.starts_with(magic))
}

/// Goes through the file twice, since the blocks may come before the size and the palette.
pub(crate) fn import(input: &mut dyn Input, out: &mut Output<'_>) -> Result<(), ImportError> {
    let _span = tracing::debug_span!("read_schem").entered();
    let header = match header::read(input) {
        Err(error) if error == LITEMATICA => return litematic::import(input, out),
        header => header?,
    };
    header.notes(out);
    let [width, height, length] = header.size().map(i32::from);
    let Some(data) = header.data.filter(|_| header.volume() > 0) else { return Ok(()) };
    let area = CellBox::new([0; 3], [width - 1, height - 1, length - 1]);
    let (mut filling, mut nbt) = (Filling::new(&[area], out)?, Nbt::open(input)?);
    nbt.allow(data.start + data.bytes);
    nbt.skip(data.start)?;
    filling.fill(area, &header.palette, &mut nbt, |nbt| nbt.varint())?;
    if nbt.offset() != data.start + data.bytes {
        return Err(nbt.error(format!("there are more blocks than {width}x{height}x{length}")).into());
    }
    filling.finish();
    Ok(())
}
