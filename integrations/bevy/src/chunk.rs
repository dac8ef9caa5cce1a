//! The entities of one chunk.

use crate::cubes::CubeMesh;
use crate::instances::Instances;
use crate::origin::Anchor;
use crate::solids::give;
use crate::space::{stand_in_chunk, transform};
use crate::stage::{Built, Crew};
use bevy::camera::visibility::NoAutoAabb;
use bevy::light::NotShadowCaster;
use bevy::math::{Affine3A, DVec3};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use tilecraft::cubegroup::Quads;
use tilecraft::stream::{Event, FarKey, Mover, Place, PlacedTile};
use tilecraft::{Alpha, ChunkContent, ChunkKey, Stream, WorldError};

/// A chunk in view. Its entity lies at the chunk's low corner, unscaled, and has its [`Solids`](crate::Solids).
/// Its meshes, instances and [`MovingTile`]s are its descendants, and the game may add its own.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable)]
#[non_exhaustive]
pub struct Chunk {
    /// Which.
    pub key: ChunkKey,
    /// Its level of detail; 0 is the finest.
    pub level: u8,
}

/// A square of the distance, as a [horizon](crate::TileViewer::horizon) brings it. Its entity lies at the square's low
/// corner, unscaled, and its meshes and instances are its descendants. Nothing in it is solid.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(immutable)]
#[non_exhaustive]
pub struct FarChunk {
    /// Which, and its level of detail.
    pub key: FarKey,
}

/// A tile of a kind that `moves`. Change its entity's `Transform`, and its model or its micro-tiles follow,
/// with its own [`Solids`](crate::Solids). It is a child of its [`Chunk`], and is at rest again when that
/// comes back into view.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(immutable)]
#[non_exhaustive]
pub struct MovingTile {
    /// What it is, and where it is stored.
    pub at: PlacedTile,
    /// Its transform at rest: at the middle of its foot, and turned with it.
    pub rest: Transform,
}

pub(crate) struct ChunkView {
    pub(crate) entity: Entity,
    /// The parent of what is measured in cells.
    cells: Entity,
    /// `None` until it is whole for the first time.
    pub(crate) level: Option<u8>,
    quads: Quads,
    bent: std::sync::Arc<tilecraft::Model>,
    cubes: Vec<Entity>,
    instances: Instances,
    movers: HashMap<Place, MoverView>,
}

struct MoverView {
    entity: Entity,
    cells: Entity,
    at: PlacedTile,
    instances: Instances,
}

impl ChunkView {
    pub(crate) fn spawn(key: ChunkKey, crew: &mut Crew) -> Self {
        let corner = DVec3::from(crew.world.chunk_size().origin(key).map(|cell| cell as f64));
        let anchor = Anchor(corner * crew.cell_size.as_dvec3());
        let place = Transform::from_translation(anchor.at(&crew.origin));
        let entity = crew.commands.spawn((anchor, place, Visibility::Inherited, ChildOf(crew.root))).id();
        let cells = (Transform::from_scale(crew.cell_size), Visibility::Inherited, ChildOf(entity));
        crew.spend(2);
        let (quads, bent, cubes, instances, movers) = Default::default();
        Self {
            entity,
            cells: crew.commands.spawn(cells).id(),
            level: None,
            quads,
            bent,
            cubes,
            instances,
            movers,
        }
    }

    pub(crate) fn mover(&self, place: Place) -> Option<Entity> {
        Some(self.movers.get(&place)?.entity)
    }

    pub(crate) fn despawn(self, crew: &mut Crew) {
        let moving: usize = self.movers.values().map(|view| 2 + view.instances.entity_count()).sum();
        crew.spend(1 + self.cubes.len() + self.instances.entity_count() + moving);
        crew.despawn(self.entity);
    }

    /// Wakes the bodies on it if its tiles have changed. One that only recedes leaves them asleep, lest they fall.
    #[cfg_attr(not(feature = "avian"), expect(unused_variables))]
    pub(crate) fn wake_bodies(
        &self,
        event: &Event<Built, WorldError>,
        stream: &Stream<Built>,
        crew: &mut Crew,
    ) {
        #[cfg(feature = "avian")]
        if match event {
            Event::Changed { chunk, .. } => self.level == Some(chunk.content.level),
            Event::Left { key } => (crew.world.chunk_size().chunk_box(*key))
                .is_some_and(|cells| stream.readiness(cells) != tilecraft::stream::Readiness::OutOfView),
            _ => false,
        } {
            crew.commands.entity(self.entity).queue_silenced(crate::avian::wake_neighbours);
        }
    }

    /// Changes its cubes and its solids, and takes away the moving tiles that have gone.
    pub(crate) fn begin(&mut self, built: &mut Built, crew: &mut Crew) {
        let content = &built.content;
        if self.quads != content.quads || self.bent != content.bent {
            self.quads.clone_from(&content.quads);
            self.bent.clone_from(&content.bent);
            self.show_cubes(std::mem::take(&mut built.cubes), crew);
        }
        give(self.entity, built.solids.fixed.take(), &mut crew.commands);

        let mut old = std::mem::take(&mut self.movers);
        for mover in content.batches.movers() {
            let is_same =
                |view: &MoverView| view.at.tile.with_appearance(0) == mover.tile().with_appearance(0);
            if old.get(&mover.place()).is_some_and(is_same) {
                self.movers.extend(old.remove_entry(&mover.place()));
            }
        }
        old.into_values().for_each(|view| crew.despawn(view.entity));
    }

    /// Shows as many more of its moving tiles as the crew has room for, and counts those that are `done`.
    pub(crate) fn show_movers(
        &mut self,
        built: &mut Built,
        done: &mut usize,
        has_models: bool,
        crew: &mut Crew,
    ) {
        for mover in built.content.batches.movers().skip(*done) {
            if crew.room == 0 {
                return;
            }
            let view = self.movers.remove(&mover.place());
            if let Some(mut view) =
                view.or_else(|| MoverView::spawn(built.content.key, mover, self.entity, crew))
            {
                let (is_whole, entity) = (view.show(mover, has_models, crew), view.entity);
                self.movers.insert(mover.place(), view);
                if !is_whole {
                    return;
                }
                give(entity, built.solids.moving.remove(&mover.place()), &mut crew.commands);
            }
            *done += 1;
        }
    }

    /// Shows as many more of its instances as the crew has room for, and says whether it is whole.
    pub(crate) fn finish(
        &mut self,
        content: &ChunkContent,
        far: Option<FarKey>,
        has_models: bool,
        crew: &mut Crew,
    ) -> bool {
        let (batches, level) = (content.batches.iter().filter(|_| has_models), content.level);
        let is_whole = self.instances.show((batches, level), self.cells, crew);
        // This comes last, so that an observer of it finds the rest.
        if is_whole && self.level.replace(level) != Some(level) {
            let mut entity = crew.commands.entity(self.entity);
            match far {
                Some(key) => entity.try_insert(FarChunk { key }),
                None => entity.try_insert(Chunk { key: content.key, level }),
            };
        }
        is_whole
    }

    fn show_cubes(&mut self, cubes: Vec<CubeMesh>, crew: &mut Crew) {
        self.cubes.drain(..).for_each(|entity| crew.despawn(entity));
        for CubeMesh { material, mesh, bounds } in cubes {
            let Some(drawn) = crew.painter.paint(mesh, &material) else { continue };
            let mut entity = crew.commands.spawn((drawn, bounds, NoAutoAabb, ChildOf(self.cells)));
            self.cubes.push(entity.insert_if(NotShadowCaster, || material.alpha == Alpha::Blend).id());
        }
        crew.spend(self.cubes.len());
    }
}

impl MoverView {
    fn rest(mover: &Mover, crew: &Crew) -> Affine3A {
        stand_in_chunk(mover.place().0, mover.tile().orientation(), crew.cell_size)
    }

    fn spawn(key: ChunkKey, mover: &Mover, chunk: Entity, crew: &mut Crew) -> Option<Self> {
        let ((local, slot), rest) = (mover.place(), Self::rest(mover, crew));
        let at = PlacedTile { cell: crew.world.chunk_size().join(key, local)?, slot, tile: mover.tile() };
        let own = (MovingTile { at, rest: transform(rest) }, transform(rest), Visibility::Inherited);
        let entity = crew.commands.spawn((own, ChildOf(chunk))).id();
        // Its instances are given from the chunk's corner.
        let back = transform(rest.inverse() * Affine3A::from_scale(crew.cell_size));
        let cells = crew.commands.spawn((back, Visibility::Inherited, ChildOf(entity))).id();
        crew.spend(2);
        Some(Self { entity, cells, at, instances: Instances::default() })
    }

    /// Says whether the crew had room for all of it.
    fn show(&mut self, mover: &Mover, has_models: bool, crew: &mut Crew) -> bool {
        if std::mem::replace(&mut self.at.tile, mover.tile()) != mover.tile() {
            let rest = transform(Self::rest(mover, crew));
            crew.commands.entity(self.entity).try_insert(MovingTile { at: self.at, rest });
        }
        self.instances.show((mover.batches().filter(|_| has_models), 0), self.cells, crew)
    }
}
