//! A pretend engine, which knows only what events have told it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use tilecraft::stream::{Budget, Event, Job, Viewer, Workers};
use tilecraft::*;

/// Workers whose jobs wait until the test runs them.
#[derive(Clone, Default)]
pub(crate) struct Jobs(Arc<Mutex<Vec<Job>>>);

impl Jobs {
    pub(crate) fn workers(&self) -> Workers {
        let jobs = self.clone();
        Workers::new(move |job| jobs.0.lock().unwrap().push(job))
    }

    pub(crate) fn len(&self) -> usize {
        self.0.lock().unwrap().len()
    }

    /// Runs one job, if there is any.
    pub(crate) fn run(&self, number: usize) {
        let job = number.checked_rem(self.len()).map(|at| self.0.lock().unwrap().remove(at));
        job.into_iter().for_each(|job| job());
    }

    pub(crate) fn run_all(&self) {
        (0..self.len()).for_each(|_| self.run(0));
    }
}

pub(crate) struct Host {
    pub(crate) stream: Stream,
    pub(crate) mirror: BTreeMap<ChunkKey, ChunkContent>,
    pub(crate) failed: Vec<ChunkKey>,
}

impl Host {
    pub(crate) fn new(world: &mut World, workers: Workers, options: StreamOptions) -> Self {
        Self { stream: Stream::new(world, workers, options), mirror: BTreeMap::new(), failed: Vec::new() }
    }

    pub(crate) fn of_tiles(world: &mut World) -> Self {
        Self::new(world, Workers::blocking(), StreamOptions::TILES)
    }

    pub(crate) fn tiles(&self) -> BTreeMap<ChunkKey, ComposedChunk> {
        self.mirror.iter().map(|(key, chunk)| (*key, chunk.tiles.clone())).collect()
    }

    /// Returns the keys of the events, sorted.
    fn take(&mut self, events: Vec<Event<ChunkContent, WorldError>>) -> Vec<ChunkKey> {
        let mut keys: Vec<_> = events.iter().map(Event::key).collect();
        for event in events {
            match event {
                Event::Entered { key, chunk } => {
                    assert!(self.mirror.insert(key, chunk).is_none(), "{key} came twice")
                }
                Event::Changed { key, chunk } => {
                    assert!(self.mirror.insert(key, chunk).is_some(), "{key} never came")
                }
                Event::Left { key } => assert!(self.mirror.remove(&key).is_some(), "{key} never came"),
                event => self.failed.push(event.key()),
            }
        }
        keys.sort();
        keys
    }

    pub(crate) fn step(&mut self, world: &mut World, viewers: &[Viewer], budget: Budget) -> Vec<ChunkKey> {
        let events = self.stream.update(world, viewers, budget);
        self.take(events)
    }

    pub(crate) fn look(&mut self, world: &mut World, viewer: Viewer) -> Vec<ChunkKey> {
        let events = self.stream.settle_blocking(world, &[viewer]);
        self.take(events)
    }

    pub(crate) fn settle(&mut self, world: &mut World, viewers: &[Viewer], jobs: &Jobs) -> Vec<ChunkKey> {
        let mut keys = Vec::new();
        for _ in 0..2000 {
            jobs.run_all();
            keys.extend(self.step(world, viewers, Budget::UNLIMITED));
            if self.stream.is_settled(world, viewers) {
                return keys;
            }
        }
        panic!("the view does not converge: {:?}", self.stream);
    }
}
