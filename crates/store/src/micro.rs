//! The appearances that a game has given the micro-tiles of blocks.

use std::collections::BTreeMap;
use std::sync::Arc;
use tilecraft_codec::{ReadError, Reader, Value, WriteError, Writer};
use tilecraft_grid::{KindTable, MicroPos, SparseChunk, Tile};

/// The chunk kind of the maps that hold the state of a slot's blocks.
pub type MicroChunk = SparseChunk<MicroState>;

/// The micro-tiles of one placed block that no longer look as they began.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MicroState {
    /// A brush may put another kind of block in the cell, and this means nothing to that one.
    kind: Arc<str>,
    /// By place.
    changed: Arc<[(MicroPos, u8)]>,
}

impl MicroState {
    /// For a block of the kind with this name, with an appearance for some places.
    pub fn new(kind: &str, changed: BTreeMap<MicroPos, u8>) -> Self {
        Self { kind: kind.into(), changed: changed.into_iter().collect() }
    }

    /// What it says of `tile`.
    pub fn of<'a>(state: Option<&'a Self>, kinds: &KindTable, tile: Tile) -> &'a [(MicroPos, u8)] {
        state.filter(|state| kinds.find(&state.kind) == Some(tile.kind())).map_or(&[], |state| &state.changed)
    }
}

impl Value for MicroState {
    fn write(&self, writer: &mut Writer) -> Result<(), WriteError> {
        writer.text(&self.kind);
        writer.varint(self.changed.len() as u64);
        self.changed
            .iter()
            .for_each(|(pos, appearance)| writer.u16((pos.index() as u16) << 4 | u16::from(*appearance)));
        Ok(())
    }

    fn read(reader: &mut Reader, _: u16) -> Result<Self, ReadError> {
        let kind = reader.text()?.into();
        let mut changed = Vec::new();
        for _ in 0..reader.count()? {
            let bits = reader.u16()?;
            let pos = MicroPos::from_index(usize::from(bits >> 4));
            let pos = pos.filter(|pos| changed.last().is_none_or(|(last, _)| last < pos));
            changed
                .push((pos.ok_or_else(|| reader.invalid("a micro-tile is out of place"))?, bits as u8 & 15));
        }
        Ok(Self { kind, changed: changed.into() })
    }
}
