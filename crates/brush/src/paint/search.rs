//! Finds tiles at any height, without visiting the cells between them.

use super::Canvas;
use super::heights::CellSet;
use crate::{Base, CellChange, MAX_COORDINATE, Rect, Rules};
use tilecraft_grid::{CellBox, CellPos, Chunk, ChunkSize, Loose, Slot, Tile};

/// Some columns of a canvas, as they were when it was made.
pub(super) struct Search<'a> {
    rules: &'a Rules,
    base: &'a dyn Base,
    size: ChunkSize,
    rect: Rect,
    /// Where the tiles lie whose footprints may reach `rect`.
    anchors: Rect,
    changes: Vec<CellChange>,
    loose: Vec<(CellPos, Loose)>,
}

impl<'a> Search<'a> {
    /// It reads a footprint's reach around `rect`.
    pub(super) fn new(canvas: &mut Canvas<'a>, rect: Rect) -> Self {
        let (rules, (base, size)) = (canvas.rules, canvas.base());
        let (anchors, mut changes) = (rect.grown(rules.footprint_reach()), Vec::new());
        canvas.differences(anchors, |change, _| changes.push(change));
        Self { rules, base, size, rect, anchors, changes, loose: canvas.loose_within(rect) }
    }

    /// The cells that a `wanted` tile in one of `slots` takes, with all of its footprint. Loose instances count
    /// as props.
    pub(super) fn find(&self, slots: &[Slot], wanted: &dyn Fn(Tile) -> bool) -> CellSet {
        let mut found = CellSet::new(self.rect);
        for &slot in slots {
            let changes = || self.changes.iter().filter(|change| change.slot == slot);
            let mut replaced = CellSet::new(self.anchors);
            changes().for_each(|change| add(&mut replaced, CellBox::new(change.cell, change.cell)));
            let mut plain = CellSet::new(self.rect);
            self.base_spans(slot, wanted, &mut |span, tile| {
                if self.rules.has_footprint(tile) {
                    let shown = span.iter().filter(|cell| !replaced.at((*cell).into()).contains(cell.y));
                    shown.for_each(|cell| self.add_tile(&mut found, cell, tile));
                } else {
                    add(&mut plain, span);
                }
            });
            for (column, heights) in plain.columns() {
                found.at_mut(column).add_all(&heights.filtered(replaced.at(column), 0, false));
            }
            for change in changes() {
                let tile = change.tile.filter(|tile| wanted(*tile));
                tile.into_iter().for_each(|tile| self.add_tile(&mut found, change.cell, tile));
            }
        }
        let loose =
            self.loose.iter().filter(|(_, loose)| slots.contains(&Slot::Prop) && wanted(loose.tile()));
        loose.for_each(|&(cell, _)| add(&mut found, CellBox::new(cell, cell)));
        found
    }

    fn add_tile(&self, found: &mut CellSet, cell: CellPos, tile: Tile) {
        let kind = self.rules.kinds().get(tile.kind());
        let cells = kind.and_then(|kind| kind.cells_at(cell, tile.orientation()));
        add(found, cells.unwrap_or(CellBox::new(cell, cell)));
    }

    fn base_spans(&self, slot: Slot, wanted: &dyn Fn(Tile) -> bool, visit: &mut dyn FnMut(CellBox, Tile)) {
        let (size, Some(cells)) = (self.size, self.anchors.cells()) else { return };
        for stack in self.anchors.stacks(size) {
            let mut heights = self.base.stack_of(slot, stack);
            heights.sort_unstable();
            heights.dedup();
            for key in heights.into_iter().map(|y| stack.at(y)) {
                let chunk = self.base.chunk(slot, key).filter(|chunk| {
                    chunk
                        .bricks()
                        .is_none_or(|bricks| bricks.palette().iter().flatten().any(|tile| wanted(*tile)))
                });
                let Some((chunk, part)) = chunk.zip(size.clip(key, cells)) else { continue };
                chunk.for_each_span(part, |span, &tile| {
                    if wanted(tile)
                        && let Some((min, max)) = size.join(key, span.min()).zip(size.join(key, span.max()))
                    {
                        visit(CellBox::new(min, max), tile);
                    }
                });
            }
        }
    }
}

/// Brushes see no higher or lower than they may lie.
fn add(set: &mut CellSet, cells: CellBox) {
    let (low, high) = (cells.min().y.max(-MAX_COORDINATE), cells.max().y.min(MAX_COORDINATE));
    if low <= high {
        set.add(cells.into(), low, high);
    }
}
