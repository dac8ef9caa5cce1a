//! What is solid, for any physics engine.

use crate::space::{affine, stand_in_chunk};
use bevy::math::Affine3A;
use bevy::math::bounding::Aabb3d;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use tilecraft::grid::{Collision, Look};
use tilecraft::stream::Place;
use tilecraft::{ChunkContent, Solid, Tile};

/// What is solid in a [`Chunk`](crate::Chunk), or in one tile that moves, in its entity's own space. It is
/// inserted again only when it differs, and removed when nothing is solid.
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[component(immutable)]
#[non_exhaustive]
pub struct Solids {
    /// Merged cubes, walls, floors and the like.
    pub boxes: Vec<Aabb3d>,
    /// Ramps and stairs. Each is the convex hull of its six corners.
    pub wedges: Vec<[Vec3; 6]>,
    /// Smooth ground, curves and the models of kinds whose collision is `mesh`, wound anticlockwise seen from outside.
    pub triangles: Vec<[Vec3; 3]>,
}

/// One body's solids, and what Avian makes of them.
pub(crate) struct Shaped {
    solids: Solids,
    #[cfg(feature = "avian")]
    avian: Option<crate::avian::Parts>,
}

pub(crate) struct ChunkSolids {
    pub(crate) fixed: Option<Shaped>,
    pub(crate) moving: HashMap<Place, Shaped>,
}

/// What the workers need to turn a chunk's colliders into solids.
pub(crate) struct Shapes {
    cell_size: Vec3,
    /// The triangles of each unturned tile that collides by its model.
    models: HashMap<Tile, Vec<[Vec3; 3]>>,
    #[cfg(feature = "avian")]
    has_avian: bool,
}

impl Shapes {
    pub(crate) fn new(world: &tilecraft::World, is_needed: bool) -> Self {
        let kinds = world.kinds().iter().filter(|(_, kind)| is_needed && kind.collision == Collision::Mesh);
        let tiles = kinds.flat_map(|(id, kind)| {
            let appearances = if let Look::Model(names) = &kind.look { names.len() as u8 } else { 1 };
            (0..appearances).map(move |appearance| Tile::new(id).with_appearance(appearance))
        });
        let triangles =
            |tile| world.collider_model(tile).triangles().map(|corners| corners.map(Vec3::from)).collect();
        Self {
            cell_size: world.cell_size().into(),
            models: tiles.map(|tile| (tile, triangles(tile))).collect(),
            #[cfg(feature = "avian")]
            has_avian: false,
        }
    }

    #[cfg(feature = "avian")]
    pub(crate) fn with_avian(self, has_avian: bool) -> Self {
        Self { has_avian, ..self }
    }

    pub(crate) fn of_chunk(&self, content: &ChunkContent) -> ChunkSolids {
        let (mut fixed, mut moving) = (Solids::default(), HashMap::<Place, Solids>::new());
        let scale = Affine3A::from_scale(self.cell_size);
        for collider in &content.colliders {
            match collider.tile.filter(|_| collider.moves) {
                None => self.add(&collider.solid, scale, &mut fixed),
                Some((place, tile)) => {
                    let own = stand_in_chunk(place.0, tile.orientation(), self.cell_size).inverse() * scale;
                    self.add(&collider.solid, own, moving.entry(place).or_default());
                }
            }
        }
        let moving =
            moving.into_iter().filter_map(|(place, solids)| Some((place, self.shape(solids, true)?)));
        ChunkSolids { fixed: self.shape(fixed, false), moving: moving.collect() }
    }

    /// `from_cells` turns only by quarters, so a box stays along the axes.
    fn add(&self, solid: &Solid, from_cells: Affine3A, solids: &mut Solids) {
        let point = |point: [f32; 3]| from_cells.transform_point3(point.into());
        match *solid {
            Solid::Box { min, max } => {
                let (a, b) = (point(min), point(max));
                solids.boxes.push(Aabb3d { min: a.min(b).into(), max: a.max(b).into() });
            }
            Solid::Wedge(corners) => solids.wedges.push(corners.map(point)),
            Solid::Mesh { tile, transform } => {
                let matrix = from_cells * affine(transform);
                let is_mirrored = matrix.matrix3.determinant() < 0.0;
                let model = self.models.get(&tile).or_else(|| self.models.get(&tile.with_appearance(0)));
                solids.triangles.extend(model.into_iter().flatten().map(|&[a, b, c]| {
                    if is_mirrored { [a, c, b] } else { [a, b, c] }
                        .map(|corner| matrix.transform_point3(corner))
                }));
            }
            Solid::Surface(ref surface) => {
                solids.triangles.extend(surface.corners().map(|own| own.map(point)))
            }
            _ => {}
        }
    }

    #[cfg_attr(not(feature = "avian"), expect(unused_variables, clippy::unnecessary_lazy_evaluations))]
    fn shape(&self, solids: Solids, moves: bool) -> Option<Shaped> {
        (solids != Solids::default()).then(|| Shaped {
            #[cfg(feature = "avian")]
            avian: self.has_avian.then(|| crate::avian::Parts::of(&solids, moves)),
            solids,
        })
    }
}

/// Gives an entity other solids, unless they are the same.
pub(crate) fn give(entity: Entity, shaped: Option<Shaped>, commands: &mut Commands) {
    commands.entity(entity).queue_silenced(|mut entity: EntityWorldMut| {
        if entity.get::<Solids>() == shaped.as_ref().map(|shaped| &shaped.solids) {
            return;
        }
        #[cfg(feature = "avian")]
        crate::avian::embody(&mut entity, shaped.as_ref().and_then(|shaped| shaped.avian.clone()));
        match shaped {
            Some(shaped) => entity.insert(shaped.solids),
            None => entity.remove::<Solids>(),
        };
    });
}
