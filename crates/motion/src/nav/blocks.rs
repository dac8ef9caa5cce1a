//! The blocks of one unit in one world: built when they are asked for, and checked again after a change.

use super::block::{Block, BlockKey, SIDE};
use super::links::Links;
use super::metric::Metric;
use super::roles::Roles;
use super::survey::Survey;
use super::{NavError, Unit};
use rustc_hash::FxHashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use tilecraft_brush::Rect;
use tilecraft_world::{Change, MapRef, WorldView};

/// The work of building a block, or the table of one, where taking one place from a search's queue is 1.
pub(super) const BUILDING: u64 = 1000;
/// How far a block reads beyond its margin and the longest tile, for the pieces of the widest curve.
const CURVE_REACH: u32 = 9;

#[derive(Debug)]
struct Entry {
    block: Arc<Block>,
    reads: Rect,
    is_stale: bool,
}

#[derive(Debug)]
pub(super) struct Blocks {
    pub(super) view: WorldView,
    pub(super) unit: Unit,
    pub(super) metric: Metric,
    pub(super) roles: Roles,
    entries: FxHashMap<BlockKey, Entry>,
    /// The most blocks that one question may look at.
    pub(super) limit: usize,
    /// Changes whenever a block may have.
    pub(super) epoch: u64,
    /// All the work so far.
    pub(super) work: u64,
    pub(super) built: u64,
    survey: Survey,
    links: Links,
}

/// No two navigators share one, so a search or a route that is handed to another is not taken for current.
fn new_epoch() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Blocks {
    pub(super) fn new(view: WorldView, unit: Unit) -> Result<Self, NavError> {
        unit.check()?;
        let (metric, roles) = (Metric::new(&unit, view.cell_size()), Roles::new(&view));
        let (entries, survey, links) = Default::default();
        Ok(Self {
            view,
            unit,
            metric,
            roles,
            entries,
            limit: 1 << 14,
            epoch: new_epoch(),
            work: 0,
            built: 0,
            survey,
            links,
        })
    }

    /// Links lead one column out of a block, and a wide unit stands on more.
    fn margin(&self) -> u32 {
        1 + self.unit.side() / 2
    }

    pub(super) fn get(&mut self, key: BlockKey) -> Result<&Arc<Block>, NavError> {
        if self.entries.get(&key).is_none_or(|entry| entry.is_stale) {
            self.build(key)?;
        }
        Ok(&self.entries[&key].block)
    }

    #[cold]
    fn build(&mut self, key: BlockKey) -> Result<(), NavError> {
        let margin = self.margin();
        let origin = key.origin().map(|v| i64::from(v) - i64::from(margin));
        let reads = self.survey.read(
            (&self.view, &self.unit, &mut self.roles),
            origin,
            SIDE + 2 * margin as usize,
        )?;
        self.links.find(&mut self.survey, &self.view, &self.unit)?;
        let block = Block::new(key, &self.survey, &self.links)?;
        // The change log names more than changes. A block that is as it was keeps its tables, and its routes stay current.
        let old = self.entries.remove(&key).map(|entry| entry.block).filter(|old| **old == block);
        self.entries
            .insert(key, Entry { block: old.unwrap_or_else(|| block.into()), reads, is_stale: false });
        (self.work, self.built) = (self.work + BUILDING, self.built + 1);
        Ok(())
    }

    /// Whether the world still has a block as it is.
    pub(super) fn has(&mut self, block: &Arc<Block>) -> bool {
        self.entries.contains_key(&block.key) && self.get(block.key).is_ok_and(|own| Arc::ptr_eq(own, block))
    }

    pub(super) fn mend(&mut self, view: WorldView, changes: &[Change]) {
        self.view = view;
        for change in changes {
            match *change {
                Change::Cells(map @ MapRef::User(_), _)
                    if self.unit.maps.iter().all(|own| own.map != map) => {}
                Change::Cells(_, cells) => self.outdate(cells.into()),
                Change::Ground(columns) | Change::Brushes(columns) => self.outdate(columns),
                Change::Placed(_) | Change::Material(_) => {}
                _ => {
                    self.roles = Roles::new(&self.view);
                    self.metric = Metric::new(&self.unit, self.view.cell_size());
                    self.retain(|_| false);
                }
            }
        }
    }

    fn outdate(&mut self, columns: Rect) {
        let near = columns.grown(self.margin() + self.roles.reach.max(CURVE_REACH));
        let outdate = |entry: &mut Entry| entry.is_stale |= entry.reads.intersects(columns);
        let [width, depth] = near.size().map(|side| side / SIDE as u64 + 2);
        if near.is_empty() || width.saturating_mul(depth) > self.entries.len() as u64 {
            self.entries.values_mut().for_each(outdate);
        } else {
            BlockKey::all_in(near).for_each(|key| self.entries.get_mut(&key).into_iter().for_each(outdate));
        }
        self.epoch = new_epoch();
    }

    pub(super) fn retain(&mut self, mut keep: impl FnMut(Rect) -> bool) {
        self.entries.retain(|key, _| keep(key.columns()));
        self.epoch = new_epoch();
    }

    /// Keeps a navigator that is taken through an endless world from growing without end.
    pub(super) fn trim(&mut self) {
        if self.entries.len() > self.limit.saturating_mul(2) {
            self.entries.retain(|_, entry| Arc::strong_count(&entry.block) > 1);
        }
    }

    pub(super) fn too_far(&self) -> NavError {
        NavError::TooFar((self.limit as u64).saturating_mul((SIDE * SIDE) as u64))
    }
}
