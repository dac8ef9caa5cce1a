//! The component that systems read and edit a world through.

use crate::TileSettings;
use crate::saving::Saving;
use crate::stage::{self, Stage};
use bevy::math::{Affine3A, DVec3};
use bevy::prelude::*;
use std::fmt;
use std::ops::{Deref, DerefMut};
use tilecraft::stream::{Hold, Origin, Readiness};
use tilecraft::{Applied, CellBox, CellPos, ChunkKey, History, Hit, Slot, WorldError};

/// A [`tilecraft::World`], to which it dereferences, shown under its entity. Whatever changes it shows a few
/// frames later.
///
/// A [`LoadWorld`](crate::LoadWorld) inserts one, or make your own, as from a generator or a file that is
/// open for writing. To change worlds, insert another. Removing it despawns all that it spawned.
///
/// Points and rays are in Bevy's global space, with the entity's transform as it was at the last frame's end.
#[derive(Component)]
#[component(on_discard = stage::strike)]
#[require(Transform, Visibility)]
pub struct TileWorld {
    pub(crate) world: tilecraft::World,
    history: History,
    pub(crate) origin: Origin,
    /// The entity's global transform.
    pub(crate) pose: Affine3A,
    pub(crate) stage: Stage,
    pub(crate) saving: Saving,
}

/// Where a ray met something solid.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RayHit {
    /// In Bevy's global space.
    pub point: Vec3,
    /// Of length 1, and facing the ray.
    pub normal: Vec3,
    /// The tile, its cell and slot, and the micro-tile.
    pub hit: Hit,
}

impl TileWorld {
    /// With the default settings.
    pub fn new(world: tilecraft::World) -> Self {
        Self::with_settings(world, TileSettings::default())
    }

    /// Shows a world. Its tileset's models and textures are loaded first, in the background.
    pub fn with_settings(mut world: tilecraft::World, settings: TileSettings) -> Self {
        let mut origin = Origin::new(world.cell_size());
        origin.move_to(settings.origin);
        let stage = Stage::new(&mut world, settings, origin);
        Self {
            world,
            history: History::new(),
            origin,
            pose: Affine3A::IDENTITY,
            stage,
            saving: Saving::default(),
        }
    }

    /// Makes an edit that can be undone: `change` calls `apply`, `apply_blocking` or `edit_brushes`.
    ///
    /// # Errors
    /// Those of `change` and of [`History::record`].
    pub fn edit<T>(
        &mut self,
        label: &str,
        change: impl FnOnce(&mut tilecraft::World) -> Result<Applied<T>, WorldError>,
    ) -> Result<(), WorldError> {
        let applied = change(&mut self.world)?;
        self.history.record(&mut self.world, label, applied)
    }

    /// Takes back the last [edit](Self::edit), and returns its label. It reads from the file only if that
    /// edit's chunks have left memory.
    ///
    /// # Errors
    /// As for [`History::undo`].
    pub fn undo_blocking(&mut self) -> Result<Option<String>, WorldError> {
        self.world.blocking(|world| self.history.undo(world))
    }

    /// Makes the edit that was last undone again, and returns its label.
    ///
    /// # Errors
    /// As for [`History::redo`].
    pub fn redo_blocking(&mut self) -> Result<Option<String>, WorldError> {
        self.world.blocking(|world| self.history.redo(world))
    }

    /// The world and its history, for the rest of what a history can do, such as making one step of a drag.
    pub fn world_and_history(&mut self) -> (&mut tilecraft::World, &mut History) {
        (&mut self.world, &mut self.history)
    }

    /// Saves on another thread, beginning this frame or when the save under way ends, and then sends a
    /// [`WorldEvent`](crate::WorldEvent). If the world is closed or the app exits first, that waits for it.
    pub fn save_in_background(&mut self) {
        self.saving.is_wanted = true;
    }

    /// Whether a background save has yet to end.
    pub fn is_saving(&self) -> bool {
        self.saving.is_busy()
    }

    /// The first solid tile along a ray, by the shapes of the [`Solids`](crate::Solids).
    ///
    /// # Errors
    /// [`WorldError::NotLoaded`] if the ray leaves the view before it hits, or if a chunk is damaged.
    pub fn cast_ray(&self, ray: Ray3d, max_distance: f32) -> Result<Option<RayHit>, WorldError> {
        let inverse = self.pose.inverse();
        let from = self.origin.to_world(inverse.transform_point3(ray.origin).into());
        let along = inverse.transform_vector3(*ray.direction).as_dvec3();
        let hit = self.world.raycast(from, along.into(), along.length() * f64::from(max_distance))?;
        Ok(hit.map(|hit| RayHit {
            point: self.pose.transform_point3(self.origin.to_engine(hit.position).into()),
            normal: (inverse.matrix3.transpose() * DVec3::from(hit.normal).as_vec3()).normalize_or_zero(),
            hit,
        }))
    }

    /// The cell that holds a point; `None` beyond the end of space.
    pub fn cell_at(&self, point: Vec3) -> Option<CellPos> {
        let units = DVec3::from(self.origin.to_world(self.pose.inverse().transform_point3(point).into()));
        CellPos::containing((units / Vec3::from(self.cell_size()).as_dvec3()).into())
    }

    /// The point at a position that is given in cells, such as a cell's `centre()` or a walker's eye.
    pub fn point_at(&self, cells: impl Into<DVec3>) -> Vec3 {
        let units = cells.into() * Vec3::from(self.cell_size()).as_dvec3();
        self.pose.transform_point3(self.origin.to_engine(units.into()).into())
    }

    /// The cell whose low corner lies at the entity's own position.
    pub fn origin(&self) -> CellPos {
        self.origin.position()
    }

    /// Makes another cell the [origin](Self::origin), as for a long teleport. The game's entities stay where
    /// they are, so place them by [`point_at`](Self::point_at) afterwards.
    pub fn move_origin(&mut self, cell: impl Into<CellPos>) {
        self.origin.move_to(cell);
    }

    /// Whether the entities and solids of `area` are there, and if not, why. Let a body fall only on
    /// ground that is `Ready`.
    pub fn readiness(&self, area: CellBox) -> Readiness {
        let is_inside =
            |key| self.chunk_size().chunk_box(key).and_then(|own| own.intersection(area)).is_some();
        match self.stage.stream.readiness(area) {
            Readiness::Ready if self.stage.mirror.arriving().any(is_inside) => Readiness::Waiting,
            readiness => readiness,
        }
    }

    /// Whether everything in view had arrived, edits included, at the end of the last frame.
    pub fn is_settled(&self) -> bool {
        self.stage.is_settled
    }

    /// How many files, chunks and stacks of chunks are still to come, for a loading bar.
    pub fn waiting(&self) -> usize {
        let files = self.asset_progress();
        files.total - files.done + self.stage.stream.waiting() + self.stage.mirror.waiting()
    }

    /// Keeps an area in view and in memory wherever the viewers go, until it is [released](Self::release).
    pub fn hold(&mut self, area: CellBox) -> Hold {
        self.stage.stream.hold(area)
    }

    /// Lets go of an area.
    pub fn release(&mut self, hold: Hold) {
        self.stage.stream.release(hold);
    }

    /// Tries again the chunks that have failed.
    pub fn retry_failed(&mut self) {
        self.stage.stream.retry_failed(&mut self.world);
    }

    /// The [`Chunk`](crate::Chunk) entity with this key, if it is in view and not empty.
    pub fn chunk_entity(&self, key: ChunkKey) -> Option<Entity> {
        self.stage.mirror.chunks.get(&key).filter(|view| view.level.is_some()).map(|view| view.entity)
    }

    /// The [`PooledTile`](crate::PooledTile) or [`MovingTile`](crate::MovingTile) entity of the tile in a place.
    pub fn tile_entity(&self, slot: Slot, cell: impl Into<CellPos>) -> Option<Entity> {
        let (cell, pools) = (cell.into(), &self.stage.mirror.pools);
        let (key, local) = self.chunk_size().split(cell);
        let pooled = pools.handle(cell, slot).and_then(|handle| pools.get(handle));
        pooled
            .map(|(object, _)| object.entity)
            .or_else(|| self.stage.mirror.chunks.get(&key)?.mover((local, slot)))
    }

    /// The [`PlacedObject`](crate::PlacedObject) entity of an object that is in view.
    pub fn object_entity(&self, id: tilecraft::morsels::ObjectId) -> Option<Entity> {
        self.stage.mirror.objects.entity(id)
    }
}

impl Deref for TileWorld {
    type Target = tilecraft::World;

    fn deref(&self) -> &tilecraft::World {
        &self.world
    }
}

impl DerefMut for TileWorld {
    fn deref_mut(&mut self) -> &mut tilecraft::World {
        &mut self.world
    }
}

impl Drop for TileWorld {
    fn drop(&mut self) {
        self.saving.flush(&mut self.world);
    }
}

impl fmt::Debug for TileWorld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TileWorld")
            .field("world", &self.world)
            .field("origin", &self.origin)
            .finish_non_exhaustive()
    }
}
