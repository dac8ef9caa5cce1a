//! Baking: a brush's tiles go into the base, and all that is seen stays as it is.
//!
//! Other brushes answer to a brush's line or shape, and to the base, in ways that its baked tiles do not
//! always bring about. So the result is tried out first. A level area that would move gets a fixed height,
//! and each cell that would still differ gets a pin.

use crate::compose::sorted;
use crate::loose::LooseCells;
use crate::{Premise, TileChunk, Transaction, World, WorldError};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use tilecraft_brush::{
    Base, Brush, BrushEdit, BrushError, Effect, Evaluator, Form, Output, Overlay, Rect, Region,
};
use tilecraft_grid::{CellPos, Chunk, ChunkKey, Loose, SharedChunk, Slot, StackKey, Tile};
use tilecraft_morsels::{SeededIds, Snapshot};
use tilecraft_store::Contents;
use tilecraft_store::parallel;

/// A bake that needs more pins than this is refused.
const MOST_PINS: usize = 1 << 14;
/// Only pins with footprints change what brushes do, so one round of pinning is nearly always enough.
const MOST_ROUNDS: usize = 8;

/// A tile for one slot of a cell. Of two for one place, the later counts.
pub(crate) type Put = (Slot, CellPos, Option<Tile>);

pub(crate) fn tiles_of<'a>(outputs: impl IntoIterator<Item = &'a Output>) -> Vec<Put> {
    outputs
        .into_iter()
        .flat_map(|own| &own.tiles)
        .map(|change| (change.slot, change.cell, change.tile))
        .collect()
}

/// What a bake writes to the base.
#[derive(Default)]
pub(crate) struct Baked {
    pub(crate) tiles: Vec<Put>,
    pub(crate) loose: LooseCells,
}

impl Baked {
    /// Tiles that a brush writes, which take the place of the base's loose instances.
    pub(crate) fn of_tiles(base: &Contents, tiles: Vec<Put>) -> Result<Self, WorldError> {
        let mut loose = LooseCells::default();
        loose.displace(base, tiles.iter().filter(|own| own.0 == Slot::Body).map(|own| own.1))?;
        Ok(Self { tiles, loose })
    }
}

/// The base as it would be with some tiles written to it.
struct Written<'a> {
    base: &'a Contents,
    /// All the loose instances of the stacks in which any differ.
    loose: FxHashMap<StackKey, Vec<(CellPos, Loose)>>,
    stacks: FxHashMap<StackKey, FxHashMap<(Slot, i32), TileChunk>>,
}

impl<'a> Written<'a> {
    fn new(world: &'a World, Baked { tiles, loose }: &Baked) -> Self {
        let (size, base) = (world.chunk_size(), world.contents());
        let mut written = Self { base, loose: FxHashMap::default(), stacks: FxHashMap::default() };
        for (&cell, own) in &loose.0 {
            let stack = size.key_of(cell).into();
            let others =
                || base.loose(stack).into_iter().filter(|(cell, _)| !loose.0.contains_key(cell)).collect();
            let instances = own.instances(world.kinds()).map(|own| (cell, own));
            written.loose.entry(stack).or_insert_with(others).extend(instances);
        }
        for &(slot, cell, tile) in tiles {
            let (key, local) = size.split(cell);
            let copy =
                || Base::chunk(world.contents(), slot, key).cloned().unwrap_or_else(|| TileChunk::new(size));
            written
                .stacks
                .entry(key.into())
                .or_default()
                .entry((slot, key.y))
                .or_insert_with(copy)
                .set(local, tile);
        }
        written
    }

    fn keys(&self, stack: StackKey) -> impl Iterator<Item = ChunkKey> {
        self.stacks.get(&stack).into_iter().flat_map(FxHashMap::keys).map(move |(_, y)| stack.at(*y))
    }
}

impl Base for Written<'_> {
    fn stack(&self, stack: StackKey) -> Vec<i32> {
        self.base.stack(stack).into_iter().chain(self.keys(stack).map(|key| key.y)).collect()
    }

    fn stack_of(&self, slot: Slot, stack: StackKey) -> Vec<i32> {
        self.base.stack_of(slot, stack).into_iter().chain(self.keys(stack).map(|key| key.y)).collect()
    }

    fn chunk(&self, slot: Slot, key: ChunkKey) -> Option<&TileChunk> {
        match self.stacks.get(&key.into()).and_then(|stack| stack.get(&(slot, key.y))) {
            Some(chunk) => Some(chunk).filter(|chunk| !chunk.is_empty()),
            None => Base::chunk(self.base, slot, key),
        }
    }

    fn has_loose(&self) -> bool {
        !self.loose.is_empty() || self.base.has_loose()
    }

    fn loose(&self, stack: StackKey) -> Vec<(CellPos, Loose)> {
        self.loose.get(&stack).cloned().unwrap_or_else(|| self.base.loose(stack))
    }
}

/// A world's objects as a bake would leave them.
#[derive(Default)]
pub(crate) struct Trial {
    /// What leads there.
    changes: tilecraft_morsels::Transaction,
    /// The objects and their brushes, unless no other brush is near enough to matter.
    after: Option<(Snapshot, Evaluator)>,
    pins: usize,
    /// The columns in which what is seen has been compared.
    compared: Region,
}

impl Trial {
    pub(crate) fn brushes(&self) -> Option<&Evaluator> {
        self.after.as_ref().map(|(_, brushes)| brushes)
    }

    /// Its changes, which apply only while all that it went by is as it was.
    pub(crate) fn finish(self, world: &World) -> Result<Transaction, WorldError> {
        let deciding: Region = self
            .compared
            .rects()
            .iter()
            .flat_map(|columns| world.brushes().deciding(*columns).rects().to_vec())
            .collect();
        Ok(world
            .assuming_all(deciding.rects().iter().copied().map(Premise::Columns))?
            .change_objects(self.changes))
    }

    /// Makes more changes, and returns the columns that may look different for them. Their premises are left
    /// out, since they speak of the trial and not of the world.
    fn change(
        &mut self,
        world: &World,
        changes: tilecraft_morsels::Transaction,
    ) -> Result<Region, WorldError> {
        let (objects, brushes) =
            self.after.get_or_insert_with(|| (world.objects().clone(), world.brushes().clone()));
        *objects = objects.applied(&changes)?;
        let dirty = brushes.update(objects, changes.changes());
        self.changes.extend(changes);
        Ok(dirty)
    }

    fn edit(
        &mut self,
        world: &World,
        (base, ids): (&Written<'_>, &mut SeededIds),
        steps: impl FnOnce(&mut BrushEdit<'_>) -> Result<(), BrushError>,
    ) -> Result<Region, WorldError> {
        let mut edit = self.brushes().unwrap_or(world.brushes()).edit(ids).over(base);
        steps(&mut edit)?;
        let changes = edit.finish();
        self.change(world, changes)
    }
}

impl World {
    /// The transaction that bakes a brush: what it paints becomes base cells, less what pins erase, and it is
    /// removed. An area that masks other brushes stays for them, with no style.
    ///
    /// All that is seen stays as it is. Where other brushes would answer differently to the baked cells, a
    /// level area gets a fixed height and other tiles get pins.
    ///
    /// # Errors
    /// If there is no such brush; it is switched off, at fault, or covers more than about a billion columns; it
    /// would take more than 16,384 pins; or a chunk within its reach is not loaded or is damaged.
    pub fn baking(&mut self, name: &str) -> Result<Transaction, WorldError> {
        self.store().require_brush(name)?;
        let brush =
            self.brushes().brush(name).ok_or_else(|| BrushError::NoSuchBrush(name.to_owned()))?.clone();
        let refuse = |cause| Err(BrushError::CannotBake { name: name.to_owned(), cause }.into());
        if let Some(fault) = self.brushes().fault_of(brush.id()) {
            return Err(BrushError::BakeFaulty { name: name.to_owned(), fault: fault.clone() }.into());
        }
        match brush.form() {
            _ if !brush.is_enabled() => return refuse("it is switched off"),
            _ if !self.objects().contains(brush.id()) => {
                return refuse("it is part of a placement; unpack that first");
            }
            Form::Area if brush.style().is_empty() => return refuse("it is only a mask, and paints nothing"),
            Form::Placement => return self.unpacking_to_depth(name, true),
            _ => {}
        }
        let (removal, ids) = (self.describing(|edit| edit.retire(name))?.0, self.trial_ids());
        let blocks = self.scene().blocks_of(&self.brushes().parts_of(brush.id()))?;
        self.scene().require_columns(&blocks)?;
        let erased = self.erased_from(&brush, &blocks)?;
        let attempt = |brushes: &Evaluator| {
            let output =
                parallel::map(&blocks, |&block| brushes.whole_output_of(brush.id(), block, self.contents()));
            let all = || output.iter().chain(&erased);
            let mut baked = Baked::of_tiles(self.contents(), tiles_of(all()))?;
            baked.loose.change(self.contents(), all().flat_map(|own| own.loose.iter().copied()))?;
            let trial =
                self.keeping_seen(&brush, &blocks, &baked, removal.object_changes().clone(), ids.clone())?;
            Ok::<_, WorldError>((trial, baked))
        };
        // Networks that meet share their junctions. Each can join the other's baked pieces just as well, and
        // then neither has a gap or a stub when the other moves away.
        let (mut trial, baked) =
            match self.brushes().without_peers(&brush, &blocks).map(|alone| attempt(&alone)) {
                Some(Ok(alone)) if alone.0.pins == 0 => alone,
                Some(Err(error)) if !matches!(error, WorldError::Brush(_)) => return Err(error),
                Some(Ok(alone)) => match attempt(self.brushes()) {
                    Ok(joined) if joined.0.pins < alone.0.pins => joined,
                    Ok(_) | Err(WorldError::Brush(_)) => alone,
                    Err(error) => return Err(error),
                },
                _ => attempt(self.brushes())?,
            };
        trial.compared.extend(blocks);
        Ok(putting(&baked.tiles).then(baked.loose.putting()).then(trial.finish(self)?))
    }

    pub(crate) fn trial_ids(&mut self) -> SeededIds {
        SeededIds::new(self.new_id().to_bits())
    }

    /// What is seen in the cells where pins erase a brush's tiles, and its loose instances that they erase.
    pub(crate) fn erased_from(&self, brush: &Brush, blocks: &[Rect]) -> Result<Vec<Output>, WorldError> {
        let is_pinned = |block: &Rect| self.brushes().parts(*block).any(|part| part.brush().is_none());
        let pinned: Vec<_> = blocks.iter().copied().filter(is_pinned).collect();
        self.scene().require_columns(&pinned)?;
        Ok(parallel::map(&pinned, |&block| self.brushes().erased_from(brush.id(), block, self.contents())))
    }

    /// Adds to the `removal` of a brush whatever keeps all that is seen, once what is `baked` is in the base.
    /// `blocks` are the patches that it covers.
    pub(crate) fn keeping_seen(
        &self,
        brush: &Brush,
        blocks: &[Rect],
        baked: &Baked,
        removal: tilecraft_morsels::Transaction,
        mut ids: SeededIds,
    ) -> Result<Trial, WorldError> {
        if let Some(other) = self.brushes().lacking_near(brush) {
            let (name, other) = (brush.name().to_owned(), other.name().to_owned());
            return Err(BrushError::BakeUnseen { name, other }.into());
        }
        let shared: Vec<_> =
            blocks.iter().copied().filter(|block| !self.brushes().is_alone(brush.id(), *block)).collect();
        if shared.is_empty() {
            return Ok(Trial { changes: removal, ..Trial::default() });
        }
        let levelled: BTreeMap<_, _> = shared
            .iter()
            .flat_map(|block| self.brushes().levelled_by(*block))
            .filter(|(area, _)| area.id() != brush.id())
            .map(|own| (own.0.id(), own))
            .collect();
        self.scene().require_columns(&Vec::from_iter(
            blocks.iter().copied().chain(levelled.values().map(|own| own.1)),
        ))?;
        let (base, mut trial) = (Written::new(self, baked), Trial::default());
        trial.changes.share_premises(&removal);
        trial.change(self, removal)?;

        let mut dirty: Vec<_> = shared.iter().map(|block| self.brushes().spread_of(*block)).collect();
        for (area, _) in levelled.into_values() {
            let level = self.brushes().level_of(area, self.contents());
            if level != self.brushes().level_of(area, &base) {
                if trial.after.as_ref().is_some_and(|(objects, _)| objects.contains(area.id())) {
                    trial.edit(self, (&base, &mut ids), |edit| edit.set_height(area.name(), level))?;
                }
                let own = self.scene().blocks_of(&self.brushes().parts_of(area.id()))?;
                dirty.extend(own.into_iter().map(|block| self.brushes().spread_of(block)));
            }
        }
        for round in 0.. {
            let after = trial.after.as_ref().map_or(self.brushes(), |(_, brushes)| brushes);
            let patches =
                sorted(dirty.iter().flat_map(|columns| columns.stacks(self.scene().canvas.grid.size)));
            let columns: Vec<_> = patches
                .into_iter()
                .map(|patch| Rect::of_stack(patch, self.scene().canvas.grid.size))
                .collect();
            self.scene().require_columns(&columns)?;
            self.contents().require(
                parallel::map(&columns, |&block| self.scene().in_stacks(&after.needs(block))).concat(),
            )?;
            let lost = parallel::map(&columns, |&block| {
                self.lost_in(
                    &self.brushes().overlay(block, self.contents()),
                    &after.overlay(block, &base),
                    &base,
                )
            })
            .concat();
            trial.compared.extend(columns);
            let Some(at) = lost.first().map(|own| own.0) else { break };
            trial.pins += lost.len();
            if trial.pins > MOST_PINS || round == MOST_ROUNDS {
                let reasons = [after.explain(at, &base), self.brushes().explain(at, self.contents())]
                    .map(|why| why.reasons);
                let mut authors = reasons
                    .into_iter()
                    .flatten()
                    .filter(|reason| {
                        matches!(
                            reason.effect,
                            Effect::Wrote { .. } | Effect::Added { .. } | Effect::Removed { .. }
                        )
                    })
                    .filter_map(|reason| reason.brush);
                let name = brush.name().to_owned();
                return Err(match authors.find(|other| *other != name) {
                    Some(other) => BrushError::BakeChanges { name, other, at },
                    None => BrushError::CannotBake {
                        name,
                        cause: "too many pins would be needed to keep what is seen",
                    },
                }
                .into());
            }
            let pin = |edit: &mut BrushEdit<'_>| {
                lost.iter().try_for_each(|&(cell, mend)| match mend {
                    Mend::Pin(slot, tile) => edit.pin(cell, slot, tile),
                    Mend::Add(loose) => edit.pin_loose(cell, loose),
                    Mend::Erase(loose) => edit.erase_loose(cell, loose),
                })
            };
            dirty = trial.edit(self, (&base, &mut ids), pin)?.rects().to_vec();
            dirty.extend(lost.iter().map(|(cell, _)| Rect::single((*cell).into())));
        }
        Ok(trial)
    }

    /// What brings back all that is seen in a patch `before` a bake, wherever that differs `after` it.
    fn lost_in(&self, before: &Overlay, after: &Overlay, base: &Written<'_>) -> Vec<(CellPos, Mend)> {
        let (size, mut lost) = (self.chunk_size(), Vec::new());
        let written = before.columns().stacks(size).flat_map(|stack| base.keys(stack));
        let mut keys: Vec<_> = before.chunks().chain(after.chunks()).chain(written).collect();
        keys.sort_unstable();
        keys.dedup();
        for (key, slot) in keys.into_iter().flat_map(|key| Slot::ALL.map(|slot| (key, slot))) {
            let old = before.compose(key, slot, self.contents().loaded_chunk(slot, key));
            let new =
                after.compose(key, slot, base.chunk(slot, key).map(|chunk| chunk.clone().into()).as_ref());
            if old == new {
                continue;
            }
            let tile = |chunk: &Option<SharedChunk<TileChunk>>, local| chunk.as_ref()?.get(local).copied();
            let differing = size.local_box().iter().filter(|local| tile(&old, *local) != tile(&new, *local));
            lost.extend(
                differing
                    .filter_map(|local| Some((size.join(key, local)?, Mend::Pin(slot, tile(&old, local))))),
            );
        }
        let [old, new] = [seen_loose(before, self.contents()), seen_loose(after, base)];
        lost.extend(new.difference(&old).map(|&(cell, loose)| (cell, Mend::Erase(loose))));
        lost.extend(old.difference(&new).map(|&(cell, loose)| (cell, Mend::Add(loose))));
        lost
    }
}

/// A pin that keeps a cell as it was seen.
#[derive(Clone, Copy)]
enum Mend {
    Pin(Slot, Option<Tile>),
    Add(Loose),
    Erase(Loose),
}

/// The loose instances that are seen in the stacks of an overlay.
fn seen_loose(overlay: &Overlay, base: &dyn Base) -> BTreeSet<(CellPos, Loose)> {
    let stacks = overlay.columns().stacks(overlay.chunk_size());
    let mut seen = BTreeSet::from_iter(stacks.flat_map(|stack| base.loose(stack)));
    for key in overlay.chunks() {
        overlay.removed_loose(key).iter().for_each(|own| _ = seen.remove(own));
        seen.extend(overlay.loose(key));
    }
    seen
}

/// The transaction that writes tiles to the base.
pub(crate) fn putting(tiles: &[Put]) -> Transaction {
    let used = Slot::ALL.into_iter().filter(|slot| tiles.iter().any(|own| own.0 == *slot));
    used.fold(Transaction::new(), |transaction, slot| {
        transaction.put(slot, tiles.iter().filter(|own| own.0 == slot).map(|&(_, cell, tile)| (cell, tile)))
    })
}
