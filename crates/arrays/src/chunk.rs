//! All of one chunk.

use crate::solids::Shape;
use crate::{Instances, Mesh, Solids, Space};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use tilecraft::grid::KindTable;
use tilecraft::placed::Placed;
use tilecraft::stream::{Place, PlacedTile};
use tilecraft::tileset::Models;
use tilecraft::{ChunkContent, ChunkSize, Tile, World};

/// All that an engine needs of one chunk, in the engine's space.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Chunk {
    /// Where it lies. Its meshes, instances, movers and solids are measured from here.
    pub origin: [f64; 3],
    /// Its level of detail; 0 is the finest.
    pub level: u8,
    /// Its cubes, smooth ground, water and curves.
    pub meshes: Vec<Mesh>,
    /// Its other tiles that stay where they are, and its loose instances.
    pub instances: Vec<Instances>,
    /// Its tiles that the game moves.
    pub movers: Vec<Mover>,
    /// What is solid in it, apart from the movers.
    pub solids: Solids,
    /// Its placed objects, in order of id. Their transforms are the engine's, and not measured from `origin`.
    pub objects: Vec<Placed>,
}

/// A tile of a kind that moves, such as a door or a lift, for a node and a body of its own.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mover {
    /// What it is, and where it is stored.
    pub at: PlacedTile,
    /// The middle of its cell's floor, from the chunk's origin. Its instances and solids are measured from here.
    pub position: [f32; 3],
    /// Its model or its micro-tiles.
    pub instances: Vec<Instances>,
    /// What is solid of it.
    pub solids: Solids,
}

/// Turns what a stream makes into [`Chunk`]s. It is meant for [`Stream::with_finish`](tilecraft::Stream::with_finish),
/// which runs it on the workers.
#[derive(Debug)]
pub struct Flattener {
    space: Space,
    size: ChunkSize,
    models: Models,
    shapes: Mutex<FxHashMap<Tile, Arc<Shape>>>,
}

impl Flattener {
    /// For a world whose models have loaded.
    pub fn new(world: &World, space: Space) -> Self {
        Self { space, size: world.chunk_size(), models: world.models().clone(), shapes: Mutex::default() }
    }

    /// The meshes for an [`Instances::model`], at their size in the engine, from the middle of their cell's floor. At a
    /// [`level`](Chunk::level) above 0 they are simplified. They are built on each call, so keep them.
    pub fn model(&self, kinds: &KindTable, model: Tile, level: u8) -> Vec<Mesh> {
        Mesh::of_model(
            &self.models.model(kinds, model).simplified(level),
            model.orientation().is_mirrored(),
            &self.space,
        )
    }

    fn shape(&self, kinds: &KindTable, tile: Tile) -> Arc<Shape> {
        let mut shapes = self.shapes.lock().unwrap_or_else(PoisonError::into_inner);
        shapes.entry(tile).or_insert_with(|| Arc::new(Shape::new(&self.models.collider(kinds, tile)))).clone()
    }

    /// The arrays of one chunk.
    pub fn chunk(&self, content: ChunkContent) -> Chunk {
        let ChunkContent { key, level, kinds, quads, bent, batches, colliders, mut objects, .. } = content;
        let (space, local) = (&self.space, self.space.local());
        let floor = |(cell, _): Place| [cell.x as f32 + 0.5, cell.y as f32, cell.z as f32 + 0.5];
        let mover = |place: Place, tile| {
            let at = PlacedTile { cell: self.size.join(key, place.0)?, slot: place.1, tile };
            Some(Mover {
                at,
                position: local.point(floor(place)),
                instances: Vec::new(),
                solids: Solids::default(),
            })
        };
        let mut movers = BTreeMap::new();
        for own in batches.movers() {
            let instances = Instances::of(own.batches(), floor(own.place()), &local);
            movers.insert(own.place(), mover(own.place(), own.tile()).map(|new| Mover { instances, ..new }));
        }
        let (mut solids, shape) = (Solids::default(), |tile| self.shape(&kinds, tile));
        for collider in &colliders {
            let Some((place, tile)) = collider.tile.filter(|_| collider.moves) else {
                solids.add(&collider.solid, [0.0; 3], &local, shape);
                continue;
            };
            if let Some(own) = movers.entry(place).or_insert_with(|| mover(place, tile)) {
                own.solids.add(&collider.solid, floor(place), &local, shape);
            }
        }
        let mut meshes = Mesh::of_quads(&quads, kinds.materials(), space);
        meshes.extend(Mesh::of_model(&bent, false, space));
        objects.iter_mut().for_each(|own| own.transform = space.transform(own.transform));
        Chunk {
            origin: space.from_cells(self.size.origin(key).map(|cell| cell as f64)),
            level,
            meshes,
            instances: Instances::of(batches.iter(), [0.0; 3], &local),
            movers: movers.into_values().flatten().collect(),
            solids,
            objects,
        }
    }
}
