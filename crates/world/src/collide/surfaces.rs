//! What is solid by its own triangles: smooth ground, and models that are bent along a curve.

use super::bend::Bendable;
use super::ray::{Contact, Ray, Triangle};
use super::tree::{Tree, around};
use super::{Collider, Meshes, Solid, Target, Touched, is_flooded};
use crate::{ComposedChunk, TileChunk};
use glam::{DVec3, IVec3, UVec3, Vec3};
use std::sync::{Arc, PoisonError, RwLock};
use tilecraft_cubegroup::{MeshOptions, Mesher, Neighbourhood, Pass, Quads, SmoothMesh};
use tilecraft_grid::{Chunk, Collision, KindTable, LocalBox, LocalPos, Loose, SharedChunk, Tile};
use tilecraft_tileset::Model;

/// Triangles in cells from the low corner of their chunk, which wind anticlockwise seen from outside.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// For each vertex.
    pub positions: Vec<[f32; 3]>,
    /// The vertices of each triangle.
    pub triangles: Vec<[u32; 3]>,
}

impl Surface {
    /// The corners of each triangle.
    pub fn corners(&self) -> impl Iterator<Item = [[f32; 3]; 3]> {
        self.triangles.iter().map(|corners| corners.map(|index| self.positions[index as usize]))
    }

    pub(super) fn of_corners(all: &[Triangle]) -> Self {
        let triangles = (0..all.len() as u32).map(|i| [0, 1, 2].map(|corner| 3 * i + corner));
        Self { positions: all.as_flattened().to_vec(), triangles: triangles.collect() }
    }

    pub(super) fn collider(self) -> Option<Collider> {
        let solid = (!self.triangles.is_empty()).then(|| Solid::Surface(Arc::new(self)))?;
        Some(Collider { solid, tile: None, loose: None, moves: false })
    }
}

impl Collider {
    /// Whether a tile in the body slot is a plain cell: one that is solid all through, and shares its boxes with its neighbours.
    pub fn is_plain(kinds: &KindTable, tile: Tile) -> bool {
        super::is_plain(kinds, tilecraft_grid::Slot::Body, tile)
    }

    /// That of a chunk's smooth ground, if it has any, from its mesh.
    pub fn of_ground(quads: &Quads) -> Option<Self> {
        let SmoothMesh { positions, triangles, .. } = quads.smooth(Pass::Opaque);
        Surface { positions: positions.clone(), triangles: triangles.clone() }.collider()
    }

    fn of_model(model: &Model) -> Option<Self> {
        let mut surface = Surface::default();
        for part in &model.parts {
            let first = surface.positions.len() as u32;
            surface.positions.extend(&part.positions);
            surface
                .triangles
                .extend(part.indices.as_chunks::<3>().0.iter().map(|own| own.map(|i| first + i)));
        }
        surface.collider()
    }
}

impl Meshes {
    /// Some bent instances as one model, in cells from the low corner of their chunk.
    pub(crate) fn bend<'a>(
        &self,
        kinds: &KindTable,
        all: impl Iterator<Item = &'a (LocalPos, Loose)>,
    ) -> Model {
        let mut model = Model::default();
        for (pos, tile, bend) in all.filter_map(|(pos, loose)| Some((pos, loose.tile(), loose.bend()?))) {
            let bands = Bendable::bands_for(bend);
            let straight = self.bendable.entry((tile, bands)).get_or_init(|| {
                let footprint = kinds.get(tile.kind()).map_or([1; 3], |kind| kind.footprint);
                Bendable::new(&self.models.model(kinds, tile), footprint, tile.orientation(), bands)
            });
            straight.add_to(&mut model, bend, [pos.x as f32 + 0.5, pos.y as f32, pos.z as f32 + 0.5]);
        }
        model
    }

    /// The collider of a chunk's bent instances. `all` is their model, if that is at hand.
    pub(crate) fn bent_collider(
        &self,
        kinds: &KindTable,
        chunk: &ComposedChunk,
        all: Option<&Model>,
    ) -> Option<Collider> {
        let bent = || chunk.loose().iter().filter(|own| own.1.bend().is_some());
        let is_solid = |own: &&(LocalPos, Loose)| collides(kinds, own.1.tile());
        match all.filter(|_| bent().all(|own| is_solid(&own))) {
            Some(all) => Collider::of_model(all),
            None => Collider::of_model(&self.bend(kinds, bent().filter(is_solid))),
        }
    }
}

pub(super) fn collides(kinds: &KindTable, tile: Tile) -> bool {
    kinds.get(tile.kind()).is_some_and(|kind| kind.collision != Collision::None)
}

/// The body chunks from offset `[-1; 3]` to `[1; 3]`, at `x + 3z + 9y`.
pub(crate) type Around<T> = [Option<T>; 27];

/// The smooth ground of a chunk, ready for rays and sweeps.
#[derive(Debug)]
pub(crate) struct Ground {
    /// What it was made from. A chunk that is held here is never changed in place.
    of: Around<SharedChunk<TileChunk>>,
    pub(super) triangles: Tree<Triangle>,
    /// The water that reaches over it.
    shores: Tree<Triangle>,
}

/// The last ground that was made of a chunk. It depends on the neighbours, which may differ from view to view.
#[derive(Debug, Default)]
pub(crate) struct LastGround(RwLock<Option<Arc<Ground>>>);

impl Clone for LastGround {
    fn clone(&self) -> Self {
        Self(RwLock::new(self.get()))
    }
}

impl LastGround {
    fn get(&self) -> Option<Arc<Ground>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(crate) fn of(&self, bodies: Around<&SharedChunk<TileChunk>>, kinds: &KindTable) -> Arc<Ground> {
        let is_same = |ground: &Arc<Ground>| {
            ground.of.iter().zip(bodies).all(|(old, new)| match (old, new) {
                (Some(old), Some(new)) => old.ptr_eq(new),
                _ => old.is_none() && new.is_none(),
            })
        };
        self.get().filter(is_same).unwrap_or_else(|| {
            let (find, mut quads) =
                (|[x, y, z]: [i32; 3]| Some(&**bodies[(13 + x + 3 * z + 9 * y) as usize]?), Quads::new());
            if let Some(Ok(chunks)) = find([0; 3]).map(|centre| Neighbourhood::new(centre, find)) {
                Mesher::new().mesh_chunk(&chunks, kinds, MeshOptions::GREEDY, &mut quads);
            }
            let [triangles, shores] = Pass::ALL
                .map(|pass| Tree::new(quads.smooth(pass).corners().map(|own| (around(own), own)).collect()));
            let ground = Arc::new(Ground { of: bodies.map(Option::<&_>::cloned), triangles, shores });
            self.0.write().unwrap_or_else(PoisonError::into_inner).insert(ground).clone()
        })
    }
}

impl Ground {
    /// Where a ray from the chunk's low corner first meets a tile that `stops` it, before `end`.
    pub(crate) fn first(
        &self,
        kinds: &KindTable,
        ray: &Ray,
        end: f64,
        stops: &mut dyn FnMut(LocalPos, Tile) -> bool,
    ) -> Option<(Contact, Touched)> {
        let (body, mut best) = (self.of[13].as_ref()?, None);
        self.triangles.search(ray, end, |corners, end| {
            let Some(contact) = ray.meets_triangle(*corners).filter(|own| own.0 < *end) else { return };
            let inside = ray.origin + ray.direction * contact.0 - contact.1.normalize_or_zero() * 0.01;
            if let Some((pos, tile)) = nearest_smooth(body, kinds, inside).filter(|own| stops(own.0, own.1)) {
                (*end, best) = (contact.0, Some((contact, Target::body(pos, tile))));
            }
        });
        best
    }

    /// The same for the water on its shores. That is of a cell beside the shore's, which is given from the chunk's
    /// low corner and may lie outside the chunk.
    pub(crate) fn first_shore(
        &self,
        kinds: &KindTable,
        ray: &Ray,
        end: f64,
        stops: &mut dyn FnMut(IVec3, Tile) -> bool,
    ) -> Option<(Contact, IVec3, Tile)> {
        let mut best = None;
        self.shores.search(ray, end, |&corners, end| {
            let Some(contact) = ray.meets_triangle(corners).filter(|own| own.0 < *end) else { return };
            let shore = (middle(corners) - DVec3::Y * 0.5).floor().as_ivec3();
            let beside = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [1, -1], [-1, 1], [-1, -1]];
            let cells = beside.into_iter().map(|[x, z]| shore + IVec3::new(x, 0, z));
            let water =
                cells.filter_map(|cell| Some((cell, self.tile(cell)?))).find(|own| is_flooded(kinds, own.1));
            if let Some((cell, tile)) = water.filter(|own| stops(own.0, own.1)) {
                (*end, best) = (contact.0, Some((contact, cell, tile)));
            }
        });
        best
    }

    /// In a cell of the chunk or of one beside it.
    fn tile(&self, cell: IVec3) -> Option<Tile> {
        let (key, pos) = self.of[13].as_ref()?.size().split(cell.to_array().into());
        let body = self.of.get(usize::try_from(13 + key.x + 3 * key.z + 9 * key.y).ok()?)?;
        body.as_ref()?.get(pos).copied()
    }

    /// The tile that one of its triangles is of.
    pub(super) fn under(&self, kinds: &KindTable, corners: Triangle) -> Option<Touched> {
        let [a, b, c] = corners.map(Vec3::from);
        let inside = middle(corners) - (b - a).cross(c - a).normalize_or_zero().as_dvec3() * 0.01;
        nearest_smooth(self.of[13].as_ref()?, kinds, inside).map(|(pos, tile)| Target::body(pos, tile))
    }
}

fn middle(corners: Triangle) -> DVec3 {
    corners.into_iter().map(|corner| Vec3::from(corner).as_dvec3()).sum::<DVec3>() / 3.0
}

fn nearest_smooth(body: &TileChunk, kinds: &KindTable, point: DVec3) -> Option<(LocalPos, Tile)> {
    let last = body.size().local_box().max();
    let [min, max] = [point - 1.0, point + 1.0].map(|own| last.min_each(own.as_uvec3().to_array().into()));
    let cells = LocalBox::new(min, max).iter().filter_map(|pos| Some((pos, *body.get(pos)?)));
    let distance = |pos: LocalPos| (UVec3::from(pos.to_array()).as_dvec3() + 0.5).distance_squared(point);
    cells.filter(|own| kinds.is_smooth(own.1)).min_by(|a, b| distance(a.0).total_cmp(&distance(b.0)))
}
