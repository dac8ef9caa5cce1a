//! Trying a bake out, and mending what would look different.
//!
//! Other brushes answer to a brush's line or shape, and to the base, in ways that its baked tiles do not
//! always bring about. A level area that would move gets a fixed height, and each cell that would still differ gets a pin.

use super::{Baked, Pace};
use crate::compose::sorted;
use crate::{Premise, TileChunk, Transaction, World, WorldError};
use std::collections::{BTreeMap, BTreeSet};
use tilecraft_brush::{Base, Brush, BrushEdit, BrushError, Effect, Evaluator, Overlay, Rect, Region};
use tilecraft_grid::{CellPos, Chunk, Loose, SharedChunk, Slot, StackKey, Tile};
use tilecraft_morsels::{SeededIds, Snapshot};
use tilecraft_store::{Contents, parallel};

/// A bake that needs more pins than this is refused.
const MOST_PINS: usize = 1 << 14;
/// Only pins with footprints change what brushes do, so one round of pinning is nearly always enough.
const MOST_ROUNDS: usize = 8;

/// A world's objects as a bake would leave them.
pub(crate) struct Trial {
    /// What leads there.
    changes: tilecraft_morsels::Transaction,
    /// The objects and their brushes, unless no other brush is near enough to matter.
    after: Option<(Snapshot, Evaluator)>,
    ids: SeededIds,
    pub(super) pins: usize,
    /// The patches in which what is seen has been compared.
    pub(super) compared: Vec<Rect>,
}

impl Trial {
    pub(crate) fn brushes(&self) -> Option<&Evaluator> {
        self.after.as_ref().map(|(_, brushes)| brushes)
    }

    fn brushes_or<'a>(&'a self, world: &'a World) -> &'a Evaluator {
        self.brushes().unwrap_or(world.brushes())
    }

    /// Its changes, which apply only while all that it went by is as it was.
    pub(crate) fn finish(self, world: &mut World, pace: Pace) -> Result<Transaction, WorldError> {
        let mut facts = Vec::new();
        world.in_groups(pace, &world.patches_of(&self.compared), &mut |world, group| {
            let compared = Region::from_iter(group.iter().copied());
            let deciding = compared
                .rects()
                .iter()
                .flat_map(|columns| world.brushes().deciding(*columns).rects().to_vec());
            let deciding = Region::from_iter(deciding);
            facts.extend_from_slice(
                world.assuming_all(deciding.rects().iter().copied().map(Premise::Columns))?.facts(),
            );
            Ok(())
        })?;
        Ok(Transaction::from(self.changes).with_facts(facts))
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
        base: &Contents,
        steps: &dyn Fn(&mut BrushEdit<'_>) -> Result<(), BrushError>,
    ) -> Result<Region, WorldError> {
        let brushes = self.after.as_ref().map_or(world.brushes(), |(_, brushes)| brushes);
        let mut edit = brushes.edit(&mut self.ids).over(base);
        steps(&mut edit)?;
        let changes = edit.finish();
        self.change(world, changes)
    }
}

/// What is tried out.
#[derive(Clone, Copy)]
pub(crate) struct Bake<'a> {
    pub(crate) brush: &'a Brush,
    /// The patches that it covers.
    pub(crate) blocks: &'a [Rect],
    pub(crate) baked: &'a Baked,
    pub(crate) pace: Pace,
}

impl World {
    pub(crate) fn trial_ids(&mut self) -> SeededIds {
        SeededIds::new(self.new_id().to_bits())
    }

    /// Adds to the `removal` of a brush whatever keeps all that is seen, once what is baked is in the base.
    pub(crate) fn keeping_seen(
        &mut self,
        bake: Bake<'_>,
        removal: tilecraft_morsels::Transaction,
        ids: SeededIds,
    ) -> Result<Trial, WorldError> {
        if let Some(other) = self.brushes().lacking_near(bake.brush) {
            let (name, other) = (bake.brush.name().to_owned(), other.name().to_owned());
            return Err(BrushError::BakeUnseen { name, other }.into());
        }
        let mut trial =
            Trial { changes: Default::default(), after: None, ids, pins: 0, compared: Vec::new() };
        let shared =
            bake.blocks.iter().copied().filter(|block| !self.brushes().is_alone(bake.brush.id(), *block));
        let shared = Vec::from_iter(shared);
        if shared.is_empty() {
            return Ok(Trial { changes: removal, ..trial });
        }
        trial.changes.share_premises(&removal);
        trial.change(self, removal)?;
        let mut dirty: Vec<_> = shared.iter().map(|block| self.brushes().spread_of(*block)).collect();
        dirty.extend(self.keep_levels(bake, &shared, &mut trial)?);
        for round in 0.. {
            let blocks = self.patches_of(&dirty);
            let lost = self.lost_in_all(bake, &blocks, &trial)?;
            trial.compared.extend(blocks);
            let Some(at) = lost.first().map(|own| own.0) else { break };
            trial.pins += lost.len();
            if trial.pins > MOST_PINS || round == MOST_ROUNDS {
                return Err(self.refusal(bake, at, &trial)?.into());
            }
            dirty = self.pin(bake, &lost, &mut trial)?;
        }
        Ok(trial)
    }

    /// The columns of each patch that touches these, by z and then x.
    fn patches_of(&self, columns: &[Rect]) -> Vec<Rect> {
        let size = self.scene().canvas.grid.size;
        let patches = sorted(columns.iter().flat_map(|columns| columns.stacks(size)));
        patches.into_iter().map(|patch| Rect::of_stack(patch, size)).collect()
    }

    /// Fixes the height of each level area that would move, and returns the columns that may look different for those.
    fn keep_levels(
        &mut self,
        bake: Bake<'_>,
        shared: &[Rect],
        trial: &mut Trial,
    ) -> Result<Vec<Rect>, WorldError> {
        let levelled = shared.iter().flat_map(|block| self.brushes().levelled_by(*block));
        let levelled = levelled.filter(|(area, _)| area.id() != bake.brush.id()).map(|own| (own.0.id(), own));
        let levelled =
            Vec::from_iter(BTreeMap::from_iter(levelled).into_values().map(|own| (own.0.clone(), own.1)));
        let (mut areas, mut dirty) = (&levelled[..], Vec::new());
        self.in_groups(
            bake.pace,
            &Vec::from_iter(levelled.iter().map(|own| own.1)),
            &mut |world, probes| {
                let (base, brushes) = (bake.baked.base_for(world, probes, world.brushes())?, world.brushes());
                for (area, _) in areas.split_off(..probes.len()).unwrap_or_default() {
                    let level = brushes.level_of(area, world.contents());
                    if level != brushes.level_of(area, &*base) {
                        if trial.after.as_ref().is_some_and(|(objects, _)| objects.contains(area.id())) {
                            trial.edit(world, &base, &|edit| edit.set_height(area.name(), level))?;
                        }
                        let own = world.scene().blocks_of(&brushes.parts_of(area.id()))?;
                        dirty.extend(own.into_iter().map(|block| brushes.spread_of(block)));
                    }
                }
                Ok(())
            },
        )?;
        Ok(dirty)
    }

    /// It stops looking once there are too many.
    fn lost_in_all(
        &mut self,
        bake: Bake<'_>,
        blocks: &[Rect],
        trial: &Trial,
    ) -> Result<Vec<(CellPos, Mend)>, WorldError> {
        let mut lost = Vec::new();
        self.in_groups(bake.pace, blocks, &mut |world, group| {
            if lost.len() <= MOST_PINS {
                let after = trial.brushes_or(world);
                let base = bake.baked.base_for(world, group, after)?;
                let compare = |&block: &Rect| {
                    world.lost_in(
                        &world.brushes().overlay(block, world.contents()),
                        &after.overlay(block, &*base),
                        &base,
                    )
                };
                lost.extend(parallel::map(group, compare).concat());
            }
            Ok(())
        })?;
        Ok(lost)
    }

    /// Adds the pins, and returns the columns that may look different for them. Those of one patch follow each other.
    fn pin(
        &mut self,
        bake: Bake<'_>,
        mut lost: &[(CellPos, Mend)],
        trial: &mut Trial,
    ) -> Result<Vec<Rect>, WorldError> {
        let mut dirty = Vec::from_iter(lost.iter().map(|(cell, _)| Rect::single((*cell).into())));
        self.in_groups(bake.pace, &self.patches_of(&dirty), &mut |world, group| {
            let base = bake.baked.base_for(world, group, trial.brushes_or(world))?;
            let count = |rest: &[(CellPos, _)], block: &Rect| {
                rest.partition_point(|own| block.contains(own.0.into()))
            };
            let own =
                lost.split_off(..group.iter().fold(0, |done, block| done + count(&lost[done..], block)));
            let pin = |edit: &mut BrushEdit<'_>| {
                own.unwrap_or_default().iter().try_for_each(|&(cell, mend)| match mend {
                    Mend::Pin(slot, tile) => edit.pin(cell, slot, tile),
                    Mend::Add(loose) => edit.pin_loose(cell, loose),
                    Mend::Erase(loose) => edit.erase_loose(cell, loose),
                })
            };
            dirty.extend(trial.edit(world, &base, &pin)?.rects());
            Ok(())
        })?;
        Ok(dirty)
    }

    /// Names another brush that would change at a cell, if there is one.
    fn refusal(&mut self, bake: Bake<'_>, at: CellPos, trial: &Trial) -> Result<BrushError, WorldError> {
        let mut reasons = Vec::new();
        self.in_groups(bake.pace, &[Rect::single(at.into())], &mut |world, column| {
            let base = bake.baked.base_for(world, column, trial.brushes_or(world))?;
            reasons = trial.brushes_or(world).explain(at, &*base).reasons;
            reasons.extend(world.brushes().explain(at, world.contents()).reasons);
            Ok(())
        })?;
        reasons.retain(|reason| {
            matches!(reason.effect, Effect::Wrote { .. } | Effect::Added { .. } | Effect::Removed { .. })
        });
        let name = bake.brush.name().to_owned();
        Ok(match reasons.into_iter().filter_map(|reason| reason.brush).find(|other| *other != name) {
            Some(other) => BrushError::BakeChanges { name, other, at },
            None => {
                BrushError::CannotBake { name, cause: "too many pins would be needed to keep what is seen" }
            }
        })
    }

    /// What brings back all that is seen in a patch `before` a bake, wherever that differs `after` it.
    fn lost_in(&self, before: &Overlay, after: &Overlay, base: &Contents) -> Vec<(CellPos, Mend)> {
        let (size, mut lost) = (self.chunk_size(), Vec::new());
        let stored = |stack: StackKey| {
            [base, self.contents()]
                .map(|own| Base::stack(own, stack))
                .concat()
                .into_iter()
                .map(move |y| stack.at(y))
        };
        let written = before.columns().stacks(size).flat_map(stored);
        let mut keys: Vec<_> = before.chunks().chain(after.chunks()).chain(written).collect();
        keys.sort_unstable();
        keys.dedup();
        for (key, slot) in keys.into_iter().flat_map(|key| Slot::ALL.map(|slot| (key, slot))) {
            let old = before.compose(key, slot, self.contents().loaded_chunk(slot, key));
            let new = after.compose(key, slot, base.loaded_chunk(slot, key));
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
