//! Gathering the base chunks that a stream lacks into few jobs.

use crate::residency::Loaded;
use crate::{World, WorldError};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;
use std::io::ErrorKind;
use tilecraft_grid::ChunkKey;
use tilecraft_stream::{Budget, Task, Workers};

/// A layer and a key.
pub(super) type Need = (usize, ChunkKey);

/// How many chunks one job loads. From a file on a worker they are many, so that neighbouring ranges are
/// read as one. Within a frame's budget, or from a generator, they are few.
const MANY: usize = 64;
const FEW: usize = 4;

#[derive(Default)]
pub(super) struct Loads {
    /// Not yet in a job, oldest first.
    wishes: VecDeque<Need>,
    wished: FxHashSet<Need>,
    /// By ticket.
    running: FxHashMap<u64, (Task<Loaded>, Vec<Need>)>,
}

/// Why a chunk could not be loaded. A source that says it would block has not failed, and is asked again.
pub(super) fn failure(world: &World, (layer, key): Need) -> Option<&WorldError> {
    world.layers[layer]
        .ledger()
        .failed
        .get(&key)
        .filter(|error| error.io_kind() != Some(ErrorKind::WouldBlock))
}

impl Loads {
    pub(super) fn is_idle(&self) -> bool {
        self.wishes.is_empty() && self.running.is_empty()
    }

    /// Whether a chunk that is lacking is on its way.
    pub(super) fn is_coming(&self, world: &World, need: Need) -> bool {
        self.wished.contains(&need)
            || world.load_ticket(need.0, need.1).is_some_and(|ticket| self.running.contains_key(&ticket))
    }

    /// Asks for those of `needs` that are lacking and have not failed, and returns the last of them.
    pub(super) fn request(&mut self, world: &mut World, needs: &[Need]) -> Option<Need> {
        let mut awaited = None;
        for &need @ (layer, key) in needs {
            world.layers[layer].ledger_mut().touch(key, world.memory.round);
            if world.layers[layer].ledger().lacks(key) && failure(world, need).is_none() {
                if !self.is_coming(world, need) {
                    self.wished.insert(need);
                    self.wishes.push_back(need);
                }
                awaited = Some(need);
            }
        }
        awaited
    }

    /// Makes jobs of the wishes, and says whether any chunk has arrived or failed already.
    pub(super) fn start(&mut self, world: &mut World, workers: &Workers, budget: Budget) -> bool {
        let is_hurried = workers.is_blocking() && budget.has_deadline();
        let (most, mut arrived) = (if is_hurried || world.is_generated() { FEW } else { MANY }, false);
        while !self.wishes.is_empty() {
            let mut needs: Vec<_> = self.wishes.drain(..most.min(self.wishes.len())).collect();
            needs.sort_unstable_by_key(|&(layer, key)| (layer, key.z, key.x, key.y));
            for group in needs.chunk_by(|a, b| a.0 == b.0) {
                group.iter().for_each(|need| _ = self.wished.remove(need));
                let load = world.begin_load(group[0].0, group.iter().map(|need| need.1));
                self.running.insert(load.ticket(), (workers.spawn(|| load.run(false)), group.to_vec()));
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
        self.running.retain(|_, (task, needs)| {
            let Some(loaded) = (!(arrived && budget.is_late())).then(|| task.take()).flatten() else {
                return true;
            };
            world.finish_load(loaded);
            arrived |= needs
                .iter()
                .any(|&need| !world.layers[need.0].ledger().lacks(need.1) || failure(world, need).is_some());
            false
        });
        arrived
    }

    /// Drops the work on chunks that are far away. Whoever still wants one asks again.
    pub(super) fn retain(&mut self, world: &mut World, is_near: impl Fn(ChunkKey) -> bool) {
        self.wishes.retain(|need| is_near(need.1));
        self.wished.retain(|need| is_near(need.1));
        for (ticket, (_, needs)) in
            self.running.extract_if(|_, (_, needs)| !needs.iter().any(|need| is_near(need.1)))
        {
            world.abandon_load(ticket, &needs);
        }
    }
}
