//! A box of blocks, each a number in a palette. Both formats list them along x, then z, then y.

use super::SchemError;
use super::kinds::Blocks;
use super::nbt::Nbt;
use crate::ImportError;
use crate::import::Output;
use rustc_hash::FxHashMap;
use std::collections::hash_map::{Entry, HashMap};
use tilecraft::{CellBox, CellPos};

/// Of all of a file's blocks: 1,024 each way.
pub(super) const MAX_VOLUME: u64 = 1 << 30;
/// Of everything but the blocks' and the biomes' arrays, unpacked.
pub(super) const MAX_OTHER_BYTES: u64 = 128 << 20;
pub(super) const MAX_PALETTE: usize = 1 << 17;
pub(super) const MAX_STATE_BYTES: usize = 512;

/// Where an array's bytes lie in the unpacked file.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    pub(super) start: u64,
    pub(super) bytes: u64,
}

/// Writes the blocks of one box after another.
pub(super) struct Filling<'a, 'b> {
    out: &'a mut Output<'b>,
    blocks: Blocks,
    done: u64,
    total: u64,
}

impl<'a, 'b> Filling<'a, 'b> {
    /// For all of `boxes`, which lie in the positive octant.
    pub(super) fn new(boxes: &[CellBox], out: &'a mut Output<'b>) -> Result<Self, ImportError> {
        let chunks: u128 = boxes.iter().map(|own| out.chunk_size().count_keys_in(*own)).sum();
        if chunks > crate::import::MAX_CHUNKS.into() {
            return Err(ImportError::TooManyChunks);
        }
        let total = boxes.iter().map(|own| own.volume() as u64).sum();
        Ok(Self { blocks: Blocks::new(out), out, done: 0, total })
    }

    /// `next` reads the number of the next block.
    pub(super) fn fill(
        &mut self,
        area: CellBox,
        palette: &HashMap<u32, String>,
        nbt: &mut Nbt<'_>,
        mut next: impl FnMut(&mut Nbt<'_>) -> Result<u32, SchemError>,
    ) -> Result<(), ImportError> {
        let (low, high, mut defined) = (area.min(), area.max(), FxHashMap::default());
        for y in low.y..=high.y {
            self.out.begin_layer(y as u32)?;
            for z in low.z..=high.z {
                let mut write = |nbt: &Nbt<'_>, number: u32, x: i32, last: i32| {
                    let block = match defined.entry(number) {
                        Entry::Occupied(known) => *known.get(),
                        Entry::Vacant(new) => {
                            let state = palette.get(&number).ok_or_else(|| {
                                nbt.error(format!(
                                    "block {x},{y},{z} is number {number}, which the palette lacks"
                                ))
                            })?;
                            *new.insert(self.blocks.define(state, &mut self.out.piece.kinds)?)
                        }
                    };
                    self.blocks.write(block, CellPos::new(x, y, z), (last - x) as u32 + 1, self.out)
                };
                let (mut run, mut start) = (next(nbt)?, low.x);
                for last in low.x..high.x {
                    let number = next(nbt)?;
                    if number != run {
                        write(nbt, run, start, last)?;
                        (run, start) = (number, last + 1);
                    }
                }
                write(nbt, run, start, high.x)?;
            }
            self.done += area.size()[0] * area.size()[2];
            self.out.progress(self.done, self.total);
        }
        Ok(())
    }

    pub(super) fn finish(self) {
        self.blocks.notes(self.out);
    }
}

/// Says what a file holds beside its blocks.
pub(super) fn note_entities(block_entities: u64, entities: u64, out: &mut Output<'_>) {
    out.note_count(block_entities, |count| {
        format!("left out the contents of {count} block entities, such as chests and signs")
    });
    out.note_count(entities, |count| format!("left out {count} entities"));
}
