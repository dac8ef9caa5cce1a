//! The entities that stand for a stream's events, made within a frame's budget.

use crate::chunk::ChunkView;
use crate::placed::{Makers, Objects};
use crate::pool::{self, Pooled};
use crate::stage::{Built, Crew};
use crate::{ChunkChange, TileSettings};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use std::collections::VecDeque;
use tilecraft::stream::{Event, FarKey, Pools};
use tilecraft::{ChunkKey, Stream, WorldError};

#[derive(Default)]
pub(crate) struct Mirror {
    pub(crate) chunks: HashMap<ChunkKey, ChunkView>,
    far: HashMap<FarKey, ChunkView>,
    pub(crate) pools: Pools<Pooled>,
    pub(crate) objects: Objects,
    /// The events that no frame has had room for yet. They keep their order, so nothing goes before what replaces it
    /// is there.
    pub(crate) backlog: VecDeque<Event<Built, WorldError>>,
    begun: Option<Begun>,
}

/// A chunk that has only some of its entities so far.
struct Begun {
    far: Option<FarKey>,
    built: Built,
    step: Step,
}

/// What a chunk gets next. A step does what the crew has room for, and is taken again until it leaves some.
enum Step {
    Pooled,
    Objects,
    Movers { done: usize },
    Instances,
}

impl Mirror {
    /// How many events have yet to be mirrored in full.
    pub(crate) fn waiting(&self) -> usize {
        self.backlog.len() + usize::from(self.begun.is_some())
    }

    /// The chunks that the stream has sent, and that are not there yet.
    pub(crate) fn arriving(&self) -> impl Iterator<Item = ChunkKey> {
        let entering = self.backlog.iter().filter(|own| matches!(own, Event::Entered { .. })).map(Event::key);
        let begun = self.begun.iter().filter(|own| own.far.is_none()).map(|own| own.built.content.key);
        entering.chain(begun.filter(|key| self.chunks[key].level.is_none()))
    }

    /// Mirrors as much as the crew has room for, and says what to tell the game.
    pub(crate) fn advance(
        &mut self,
        (stream, settings, makers): (&Stream<Built>, &TileSettings, &Makers),
        crew: &mut Crew,
        mut report: impl FnMut(ChunkKey, ChunkChange),
    ) {
        while crew.room > 0 {
            if let Some(mut begun) = self.begun.take() {
                match self.step(&mut begun, (settings, makers), crew) {
                    None => self.begun = Some(begun),
                    Some(change) if begun.far.is_none() => report(begun.built.content.key, change),
                    Some(_) => {}
                }
            } else if let Some(event) = self.backlog.pop_front() {
                let key = event.key();
                if let Some(view) = self.chunks.get(&key) {
                    view.wake_bodies(&event, stream, crew);
                }
                self.begin(event, makers, crew).into_iter().for_each(|change| report(key, change));
            } else {
                return;
            }
        }
    }

    /// Takes a chunk's next step, and once it is whole says what became of it.
    fn step(
        &mut self,
        Begun { far, built, step }: &mut Begun,
        (settings, makers): (&TileSettings, &Makers),
        crew: &mut Crew,
    ) -> Option<ChunkChange> {
        let content = built.content.clone();
        let view = match far {
            Some(key) => self.far.get_mut(key),
            None => self.chunks.get_mut(&content.key),
        };
        let (view, has_models) = (view.expect("it has begun"), content.level <= settings.models_to);
        match step {
            Step::Pooled => {
                self.pools.set_chunk(content.key, content.pooled.iter().copied(), crew);
                if crew.room > 0 {
                    pool::give_solids(&self.pools, &content, &mut built.solids, crew);
                    *step = Step::Objects;
                }
            }
            Step::Objects => {
                self.objects.spawn_ahead(&content.objects, makers, crew);
                if crew.room > 0 {
                    self.objects.set_chunk(content.key, &content.objects, makers, crew);
                    *step = Step::Movers { done: 0 };
                }
            }
            Step::Movers { done } => {
                view.show_movers(built, done, has_models, crew);
                if crew.room > 0 {
                    *step = Step::Instances;
                }
            }
            Step::Instances => {
                let change = if view.level.is_none() { ChunkChange::Entered } else { ChunkChange::Changed };
                return view.finish(&content, *far, has_models, crew).then(|| change(view.entity, content));
            }
        }
        None
    }

    /// Does all for an event but the steps of its chunk.
    fn begin(
        &mut self,
        event: Event<Built, WorldError>,
        makers: &Makers,
        crew: &mut Crew,
    ) -> Option<ChunkChange> {
        match event {
            Event::Entered { key, chunk: mut built } | Event::Changed { key, chunk: mut built } => {
                self.chunks.entry(key).or_insert_with(|| ChunkView::spawn(key, crew)).begin(&mut built, crew);
                self.begun = Some(Begun { far: None, built, step: Step::Pooled });
            }
            Event::FarShown { key, chunk: mut built } => {
                let view = self.far.entry(key).or_insert_with(|| ChunkView::spawn(built.content.key, crew));
                view.begin(&mut built, crew);
                self.begun = Some(Begun { far: Some(key), built, step: Step::Instances });
            }
            Event::Left { key } => {
                self.pools.remove_chunk(key, crew);
                self.objects.set_chunk(key, &[], makers, crew);
                self.chunks.remove(&key)?.despawn(crew);
                return Some(ChunkChange::Left);
            }
            Event::FarLeft { key } => self.far.remove(&key)?.despawn(crew),
            Event::Failed { key, error } => {
                error!("chunk {},{},{} cannot be shown: {error}", key.x, key.y, key.z);
                return Some(ChunkChange::Failed(error));
            }
            _ => {}
        }
        None
    }
}
