//! What a bake writes to the base.

use crate::loose::LooseCells;
use crate::{Transaction, World, WorldError};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use tilecraft_brush::{Evaluator, Output, Rect};
use tilecraft_grid::{CellPos, Slot, StackKey, Tile};
use tilecraft_store::edit::EncodedCells;
use tilecraft_store::{Contents, parallel};

/// A tile for one slot of a cell. Of two for one place, the later counts.
pub(crate) type Put = (Slot, CellPos, Option<Tile>);

pub(crate) fn tiles_of<'a>(outputs: impl IntoIterator<Item = &'a Output>) -> Vec<Put> {
    let changes = outputs.into_iter().flat_map(|own| &own.tiles);
    changes.map(|change| (change.slot, change.cell, change.tile)).collect()
}

/// The transaction that writes tiles to the base.
pub(crate) fn putting(tiles: &[Put]) -> Transaction {
    let used = Slot::ALL.into_iter().filter(|slot| tiles.iter().any(|own| own.0 == *slot));
    used.fold(Transaction::new(), |transaction, slot| {
        transaction.put(slot, tiles.iter().filter(|own| own.0 == slot).map(|&(_, cell, tile)| (cell, tile)))
    })
}

/// Tiles and loose instances, one by one.
#[derive(Default)]
pub(crate) struct Cells {
    pub(crate) tiles: Vec<Put>,
    pub(crate) loose: LooseCells,
}

impl Cells {
    /// Tiles that a brush writes, which take the place of the base's loose instances.
    pub(crate) fn of_tiles(base: &Contents, tiles: Vec<Put>) -> Result<Self, WorldError> {
        let mut loose = LooseCells::default();
        loose.displace(base, tiles.iter().filter(|own| own.0 == Slot::Body).map(|own| own.1))?;
        Ok(Self { tiles, loose })
    }
}

/// [`Cells`], encoded patch by patch.
#[derive(Default)]
pub(crate) struct Baked(BTreeMap<[i32; 2], EncodedCells>);

fn place(patch: StackKey) -> [i32; 2] {
    [patch.z, patch.x]
}

impl Baked {
    pub(crate) fn new(world: &World, cells: &Cells) -> Result<Self, WorldError> {
        let (size, mut patches) = (world.scene().canvas.grid.size, BTreeMap::<_, Cells>::new());
        let patch_of = |cell| place(size.key_of(cell).into());
        cells.tiles.iter().for_each(|put| patches.entry(patch_of(put.1)).or_default().tiles.push(*put));
        for (&cell, loose) in &cells.loose.0 {
            patches.entry(patch_of(cell)).or_default().loose.0.insert(cell, loose.clone());
        }
        let encode = |(patch, Cells { tiles, loose })| {
            Ok((patch, EncodedCells::of(&putting(&tiles).then(loose.putting()), world.contents())?))
        };
        patches.into_iter().map(encode).collect::<Result<_, _>>().map(Self)
    }

    /// Adds other patches.
    pub(super) fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub(super) fn putting(self) -> Transaction {
        self.0.into_values().fold(Transaction::new(), Transaction::write_encoded)
    }

    /// The base with these cells in it, wherever the world's brushes or those `after` read it to paint `blocks`.
    pub(super) fn base_for(
        &self,
        world: &World,
        blocks: &[Rect],
        after: &Evaluator,
    ) -> Result<Arc<Contents>, WorldError> {
        let (scene, size) = (world.scene(), world.chunk_size());
        let read = |block: &Rect| {
            [after.needs(*block), world.brushes().needs(*block), block.stacks(size).collect()].concat()
        };
        let stacks = crate::compose::sorted(parallel::map(blocks, read).concat());
        world.contents().require(scene.in_stacks(&stacks))?;
        scene.require_columns(blocks)?;
        let patches =
            BTreeSet::from_iter(stacks.iter().map(|stack| place(scene.canvas.grid.key_of(stack.at(0)))));
        let cells = patches.iter().filter_map(|patch| self.0.get(patch).cloned());
        Ok(world.contents().after(&cells.fold(Transaction::new(), Transaction::write_encoded))?.0)
    }
}
