//! The entities that stand for a stream's events, made within a frame's budget.

use crate::chunk::ChunkView;
use crate::placed::{Makers, Objects};
use crate::pool::{self, Pooled};
use crate::stage::{Built, Crew};
use crate::{ChunkChange, TileSettings};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use std::collections::VecDeque;
use std::sync::Arc;
use tilecraft::stream::{Event, FarKey, Pools};
use tilecraft::{ChunkContent, ChunkKey, Stream, WorldError};

#[derive(Default)]
pub(crate) struct Mirror {
    pub(crate) chunks: HashMap<ChunkKey, ChunkView>,
    far: HashMap<FarKey, ChunkView>,
    pub(crate) pools: Pools<Pooled>,
    pub(crate) objects: Objects,
    /// The events that no frame has had room for yet. They keep their order, so nothing goes before what replaces it
    /// is there.
    pub(crate) backlog: VecDeque<Event<Built, WorldError>>,
    /// The chunk that has only some of its instances so far.
    begun: Option<(Option<FarKey>, Arc<ChunkContent>)>,
}

impl Mirror {
    /// How many events have yet to be mirrored in full.
    pub(crate) fn waiting(&self) -> usize {
        self.backlog.len() + usize::from(self.begun.is_some())
    }

    /// The chunks that the stream has sent, and that are not there yet.
    pub(crate) fn arriving(&self) -> impl Iterator<Item = ChunkKey> {
        let entering = self.backlog.iter().filter(|own| matches!(own, Event::Entered { .. })).map(Event::key);
        let begun = self.begun.iter().filter(|(far, _)| far.is_none()).map(|(_, content)| content.key);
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
            if let Some((far, content)) = self.begun.take() {
                let view = match far {
                    Some(key) => self.far.get_mut(&key),
                    None => self.chunks.get_mut(&content.key),
                };
                let Some(view) = view else { continue };
                let change = if view.level.is_none() { ChunkChange::Entered } else { ChunkChange::Changed };
                if !view.finish(&content, far, content.level <= settings.models_to, crew) {
                    self.begun = Some((far, content));
                } else if far.is_none() {
                    report(content.key, change(view.entity, content));
                }
            } else if let Some(event) = self.backlog.pop_front() {
                let key = event.key();
                if let Some(view) = self.chunks.get(&key) {
                    view.wake_bodies(&event, stream, crew);
                }
                self.begin(event, (settings, makers), crew)
                    .into_iter()
                    .for_each(|change| report(key, change));
            } else {
                return;
            }
        }
    }

    /// Does all for an event but its chunk's instances.
    fn begin(
        &mut self,
        event: Event<Built, WorldError>,
        (settings, makers): (&TileSettings, &Makers),
        crew: &mut Crew,
    ) -> Option<ChunkChange> {
        match event {
            Event::Entered { key, chunk: mut built } | Event::Changed { key, chunk: mut built } => {
                let content = built.content.clone();
                self.pools.set_chunk(key, content.pooled.iter().copied(), crew);
                pool::give_solids(&self.pools, &content, &mut built.solids, crew);
                self.objects.set_chunk(key, &content.objects, makers, crew);
                let view = self.chunks.entry(key).or_insert_with(|| ChunkView::spawn(key, crew));
                view.begin(built, content.level <= settings.models_to, crew);
                self.begun = Some((None, content));
            }
            Event::FarShown { key, chunk } => {
                self.begun = Some((Some(key), chunk.content.clone()));
                let view = self.far.entry(key).or_insert_with(|| ChunkView::spawn(chunk.content.key, crew));
                view.begin(chunk, false, crew);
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
