//! Which far chunks are in view, and swapping them for finer or coarser ones without leaving a hole.

mod key;
mod plan;

pub use key::FarKey;
pub use plan::Detail;

use crate::viewer::Shape;
use crate::{Budget, Event, Streamer, Viewer};
use plan::{Eye, Plan};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;
use tilecraft_grid::{ChunkSize, StackKey};

/// A far chunk this coarse goes at once when a viewer comes to stand in it, as after a teleport.
const TOO_COARSE: u8 = 3;

/// The squares of level 1 whose stacks a streamer shows for the viewers that have a horizon.
pub(crate) type Whole = Arc<FxHashSet<FarKey>>;

/// The schedule of the far chunks around a [`Streamer`]'s [horizons](Viewer::horizon).
///
/// In each update, call [`plan`](Self::plan), update the streamer, hand over what has been [`made`](Self::made) of the
/// [`wanted`](Self::wanted) chunks, and send on what [`deliver`](Self::deliver) returns. A chunk stays until all that
/// takes its place is there.
#[derive(Debug)]
pub struct Horizon<C> {
    size: ChunkSize,
    /// Those with a horizon, as they were planned for.
    viewers: Vec<Viewer>,
    plan: Plan,
    /// Those of the plan, and those that wait for a far chunk to take their place.
    whole: Whole,
    /// What has been delivered, with whether it had anything to show.
    shown: FxHashMap<FarKey, bool>,
    made: FxHashMap<FarKey, Option<C>>,
    is_due: bool,
}

fn with_horizons(viewers: &[Viewer]) -> impl Iterator<Item = &Viewer> {
    viewers.iter().filter(|viewer| matches!(viewer.shape, Shape::Horizon(_)))
}

impl<C> Horizon<C> {
    /// With nothing in view yet.
    pub fn new(size: ChunkSize) -> Self {
        let (viewers, plan, whole, shown, made) = Default::default();
        Self { size, viewers, plan, whole, shown, made, is_due: false }
    }

    fn is_planned_for(&self, streamer: &Streamer, viewers: &[Viewer]) -> bool {
        with_horizons(viewers).count() == self.viewers.len()
            && with_horizons(viewers).zip(&self.viewers).all(|(new, old)| new.is_like(old, streamer.slack()))
    }

    /// Whether the plan suits these viewers, and nothing is ready to be delivered.
    pub fn is_settled(&self, streamer: &Streamer, viewers: &[Viewer]) -> bool {
        !self.is_due && self.is_planned_for(streamer, viewers)
    }

    /// Whether it has nothing in view and nothing to deliver.
    pub fn is_idle(&self) -> bool {
        !self.is_due && self.viewers.is_empty()
    }

    /// Drops what has been made and not delivered, and has the next update plan again.
    pub fn reset(&mut self) {
        (self.viewers, self.made, self.plan, self.is_due) =
            (Vec::new(), FxHashMap::default(), Plan::default(), true);
    }

    /// Follows the viewers, and tells the streamer which stacks are its to show. Returns whether it planned anew.
    pub fn plan(&mut self, streamer: &mut Streamer, viewers: &[Viewer]) -> bool {
        if self.is_planned_for(streamer, viewers) {
            return false;
        }
        self.viewers = with_horizons(viewers).cloned().collect();
        let ([x, _, z], size) = (streamer.cell_size(), self.size);
        let eyes =
            Vec::from_iter(self.viewers.iter().filter_map(|own| Eye::of(own, [x, z], streamer.slack())));
        self.plan = self.plan.after(&eyes, size);
        self.made.retain(|key, _| self.plan.far.contains_key(key));
        let lingers = |key: &FarKey| {
            let is_close = |eye: &Eye| eye.distances(*key, size)[1] <= eye.near() + 2.0 * streamer.far_side();
            eyes.iter().any(is_close) && has_arrived(streamer, *key)
        };
        let whole = self.whole.iter().copied().filter(lingers).chain(self.plan.whole()).collect();
        self.set_whole(streamer, whole);
        self.is_due = true;
        true
    }

    fn set_whole(&mut self, streamer: &mut Streamer, whole: FxHashSet<FarKey>) {
        if whole != *self.whole {
            self.whole = Arc::new(whole);
            streamer.set_whole(self.whole.clone());
        }
    }

    /// How fine the chunks should be.
    pub fn detail(&self) -> Detail {
        self.plan.detail
    }

    /// The far chunks that should be in view, in no particular order.
    pub fn wanted(&self) -> impl Iterator<Item = FarKey> {
        self.plan.far.keys().copied()
    }

    /// How far a chunk is from the nearest viewer, if it is wanted.
    pub fn distance(&self, key: FarKey) -> Option<f32> {
        self.plan.far.get(&key).copied()
    }

    /// Takes a wanted chunk, or a newer version of one; `None` if it is empty.
    pub fn made(&mut self, key: FarKey, chunk: Option<C>) {
        if self.plan.far.contains_key(&key) {
            self.made.insert(key, chunk);
            self.is_due = true;
        }
    }

    /// The events that are due. A swap comes whole, so it may overrun the budget's count.
    pub fn deliver<E>(&mut self, streamer: &mut Streamer, mut budget: Budget) -> Vec<Event<C, E>> {
        let (size, mut events) = (self.size, Vec::new());
        let mut outgoing = self.outgoing(streamer);
        let replaced = |key: FarKey| key.lineage(size).skip(1).find(|own| self.shown.contains_key(own));
        // Each chunk goes with the group that it is part of, or is a group alone.
        let mut groups = FxHashMap::<_, Vec<_>>::default();
        self.made.keys().for_each(|key| groups.entry(replaced(*key).unwrap_or(*key)).or_default().push(*key));
        let is_free = |key: &FarKey| self.plan.far.contains_key(key) || outgoing.contains(key);
        let mut groups = Vec::from_iter(groups.into_iter().filter(|group| is_free(&group.0)));
        groups.sort_unstable_by_key(|(key, _)| (self.distance(*key).map(f32::to_bits), *key));

        self.is_due = false;
        for (whole, mut keys) in groups {
            let has_any = keys.iter().any(|key| self.made[key].is_some());
            if has_any && budget.is_counted_out() {
                outgoing.remove(&whole);
                self.is_due = true;
                continue;
            }
            keys.sort_unstable();
            for key in keys {
                let chunk = self.made.remove(&key).flatten();
                let had_any = self.shown.insert(key, chunk.is_some()) == Some(true);
                chunk.iter().for_each(|_| budget.spend());
                events.extend(match chunk {
                    Some(chunk) => Some(Event::FarShown { key, chunk }),
                    None => had_any.then_some(Event::FarLeft { key }),
                });
            }
        }
        // Whatever is smaller goes once the chunk that it merges into is there.
        let is_awaited = |key: FarKey| {
            let wanted = key.lineage(size).find(|own| self.plan.far.contains_key(own));
            wanted.map(|own| !self.shown.contains_key(&own))
        };
        let is_merged = |key: &FarKey| !self.plan.far.contains_key(key) && is_awaited(*key) == Some(false);
        let mut leaving = Vec::from_iter(self.shown.keys().copied().filter(is_merged).chain(outgoing));
        let stays = |key: &FarKey| self.plan.cut.contains(key) || is_awaited(*key) == Some(true);
        let whole = self.whole.iter().copied().filter(stays).collect();
        self.set_whole(streamer, whole);
        leaving.sort_unstable();
        leaving.retain(|key| self.shown.remove(key) == Some(true));
        events.extend(leaving.into_iter().map(|key| Event::FarLeft { key }));
        events
    }

    /// The shown chunks that are out of view, or are cut up and have all their parts at hand.
    fn outgoing(&self, streamer: &Streamer) -> FxHashSet<FarKey> {
        let (size, plan) = (self.size, &self.plan);
        let is_unwanted = |key: &FarKey| !key.lineage(size).any(|own| plan.far.contains_key(&own));
        let mut outgoing = FxHashSet::from_iter(self.shown.keys().copied().filter(is_unwanted));
        if outgoing.is_empty() {
            return outgoing;
        }
        let lineage = |key: FarKey| key.lineage(size);
        let stood_in = plan.whole().flat_map(lineage).filter(|key| key.level >= TOO_COARSE);
        let stood_in = Vec::from_iter(stood_in.filter(|key| outgoing.contains(key)));
        let far = self.wanted().filter(|key| !self.made.contains_key(key) && !self.shown.contains_key(key));
        let near = plan.whole().filter(|key| !has_arrived(streamer, *key));
        far.chain(near).flat_map(lineage).for_each(|key| _ = outgoing.remove(&key));
        outgoing.extend(stood_in);
        outgoing
    }
}

/// Whether the streamer has sent all of a square, or found it empty or damaged.
fn has_arrived(streamer: &Streamer, key: FarKey) -> bool {
    let [wide, deep] = FarKey::stacks(streamer.chunk_size(), key.level);
    let stack = |i: i32| StackKey::new(key.x.saturating_add(i % wide), key.z.saturating_add(i / wide));
    (0..wide * deep).all(|i| streamer.has_arrived(stack(i)))
}
