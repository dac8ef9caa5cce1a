//! Gathering the base chunks that a stream lacks into few jobs.

use crate::World;
use rustc_hash::FxHashSet;
use std::collections::VecDeque;
use std::io::ErrorKind;

use tilecraft_store::{CellError, Loaded, Need};
use tilecraft_stream::{Budget, Task, Workers};

/// How many chunks one job loads. From a file on a worker they are many, so that neighbouring ranges are
/// read as one. Within a frame's budget, or from a generator, they are few.
const MANY: usize = 64;
const FEW: usize = 4;

#[derive(Default)]
pub(super) struct Loads {
    /// Not yet in a job, oldest first.
    wishes: VecDeque<Need>,
    running: Vec<(Task<Loaded>, Vec<Need>)>,
    /// The chunks of both.
    coming: FxHashSet<Need>,
    /// Whether a load has come back without its chunks, which someone else must bring.
    pub(super) is_put_off: bool,
    /// Whether a source has said that it would block.
    pub(super) is_unanswered: bool,
}

/// Why a chunk could not be loaded. A source that says it would block has not failed, and is asked again.
pub(super) fn failure(world: &World, (map, key): Need) -> Option<&CellError> {
    world
        .contents()
        .map_index(map)
        .failure(key)
        .filter(|error| error.io_kind() != Some(ErrorKind::WouldBlock))
}

/// Whether a chunk is lacking and has not failed.
pub(super) fn is_awaited(world: &World, need: Need) -> bool {
    world.contents().lacks(need) && failure(world, need).is_none()
}

impl Loads {
    pub(super) fn is_idle(&self) -> bool {
        self.coming.is_empty()
    }

    /// Whether a chunk is lacking and on its way.
    pub(super) fn is_coming(&self, world: &World, need: Need) -> bool {
        self.coming.contains(&need) && world.contents().lacks(need)
    }

    /// Asks for those of `needs` that are lacking and have not failed, and returns the last of them.
    pub(super) fn request(&mut self, world: &mut World, needs: &[Need]) -> Option<Need> {
        world.with_store(|store| needs.iter().for_each(|need| store.touch(*need)));
        let mut awaited = None;
        for &need in needs.iter().filter(|need| is_awaited(world, **need)) {
            if self.coming.insert(need) {
                self.wishes.push_back(need);
            }
            awaited = Some(need);
        }
        awaited
    }

    /// Makes jobs of the wishes, and says whether any chunk has arrived or failed already.
    pub(super) fn start(&mut self, world: &mut World, workers: &Workers, budget: Budget) -> bool {
        let is_hurried = workers.is_blocking() && budget.has_deadline();
        let (most, mut arrived) =
            (if is_hurried || world.contents().is_generated() { FEW } else { MANY }, false);
        while !self.wishes.is_empty() {
            let mut needs: Vec<_> = self.wishes.drain(..most.min(self.wishes.len())).collect();
            needs.sort_unstable_by_key(|&(map, key)| (map, key.z, key.x, key.y));
            for group in needs.chunk_by(|a, b| a.0 == b.0) {
                let keys = Vec::from_iter(group.iter().map(|need| need.1));
                let load = world.with_store(|store| store.begin_load(group[0].0, &keys));
                self.running.push((workers.spawn(|| load.run(false)), group.to_vec()));
            }
            arrived |= workers.is_blocking() && self.collect(world, Budget::UNLIMITED);
            if budget.is_late() {
                break;
            }
        }
        arrived
    }

    /// Hands the world what has been loaded, and says whether any chunk has arrived or failed.
    pub(super) fn collect(&mut self, world: &mut World, budget: Budget) -> bool {
        let mut arrived = false;
        self.running.retain_mut(|(task, needs)| {
            let Some(loaded) = (!(arrived && budget.is_late())).then(|| task.take()).flatten() else {
                return true;
            };
            self.is_put_off |= loaded.is_put_off();
            world.with_store(|store| store.finish_load(loaded));
            self.is_unanswered |= needs.iter().any(|&(map, key)| {
                world.contents().map_index(map).failure(key).is_some() && is_awaited(world, (map, key))
            });
            arrived |= needs.iter().any(|&need| !is_awaited(world, need));
            needs.iter().for_each(|need| _ = self.coming.remove(need));
            false
        });
        arrived
    }

    /// Drops the work on chunks that are far away. Whoever still wants one asks again.
    pub(super) fn retain(&mut self, world: &mut World, is_near: impl Fn(Need) -> bool) {
        self.wishes.retain(|need| is_near(*need) || !self.coming.remove(need));
        for (_, needs) in self.running.extract_if(.., |(_, needs)| !needs.iter().any(|need| is_near(*need))) {
            needs.iter().for_each(|need| _ = self.coming.remove(need));
            world.with_store(|store| needs.into_iter().for_each(|need| store.abandon_load(need)));
        }
    }
}
