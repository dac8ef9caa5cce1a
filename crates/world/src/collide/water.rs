//! Water that does not collide, for the rays that stop at it.

use super::ray::{Contact, Ray, Triangle};
use super::shapes::{Meshes, Target, Touched, affine};
use super::tree::{Tree, around};
use super::{Standing, surfaces::collides};
use crate::ComposedChunk;
use glam::{DAffine3, Vec3};
use tilecraft_grid::{Collision, Kind, KindTable, Slot, Tile};
use tilecraft_stream::Place;

/// What a ray does at water: kinds with the tag `water`, and the liquid that a kind's boxes stand in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Water {
    /// It goes through, unless the kind has a collider.
    #[default]
    Ignored,
    /// It stops at the surface, or at once if it begins in a cube of water.
    Stops,
}

pub(crate) fn is_water(kind: &Kind) -> bool {
    kind.has_tag("water")
}

/// Whether a tile fills its cell with water that is not solid.
pub(crate) fn is_flooded(kinds: &KindTable, tile: Tile) -> bool {
    kinds.get(tile.kind()).is_some_and(|kind| match kind.boxes() {
        Some(boxes) => boxes.liquid.is_some() && !super::is_plain(kinds, Slot::Body, tile),
        None => kind.collision == Collision::None && kind.cube().is_some() && is_water(kind),
    })
}

/// The triangles of a chunk's models of water, such as a curved river's.
#[derive(Clone, Debug)]
pub(super) struct Waters(Tree<(Triangle, Target)>);

impl Waters {
    #[cold]
    pub(super) fn new(chunk: &ComposedChunk, kinds: &KindTable, meshes: &Meshes) -> Self {
        let is_wanted = |slot, tile: Tile| {
            kinds.get(tile.kind()).is_some_and(|kind| is_water(kind) && !kind.is_unseen())
                && !collides(kinds, tile)
                && !(slot == Slot::Body && is_flooded(kinds, tile))
        };
        let mut all = Vec::new();
        let mut add = |corners: Triangle, target| all.push((around(corners), (corners, target)));
        let model = |tile: Tile, transform: DAffine3| {
            let place = |point| transform.transform_point3(Vec3::from(point).as_dvec3()).as_vec3().into();
            let unturned = tile.with_orientation(tilecraft_grid::Orientation::IDENTITY);
            Vec::<Triangle>::from_iter(meshes.of(kinds, unturned).triangles.iter().map(|own| own.map(place)))
        };
        for (place, tile) in chunk.tiles_where(is_wanted) {
            let transform = affine(&Standing { kinds, kind: &kinds[tile.kind()], place, tile }.transform());
            model(tile, transform).into_iter().for_each(|own| add(own, Target { place, tile, loose: None }));
        }
        for own @ &(pos, loose) in chunk.loose().iter().filter(|own| is_wanted(Slot::Prop, own.1.tile())) {
            let triangles = match loose.bend() {
                Some(_) => meshes.bend(kinds, [own].into_iter()).triangles().collect(),
                None => {
                    let cell = DAffine3::from_translation(pos.to_array().map(f64::from).into());
                    model(loose.tile(), cell * affine(&loose.matrix()))
                }
            };
            triangles.into_iter().for_each(|corners| add(corners, (*own).into()));
        }
        Self(Tree::new(all))
    }

    /// The first that `stops` a ray from the chunk's low corner before `end`.
    pub(super) fn first(
        &self,
        ray: &Ray,
        end: f64,
        stops: &mut dyn FnMut(Place, Tile) -> bool,
    ) -> Option<(Contact, Touched)> {
        let mut best = None;
        self.0.search(ray, end, |&(corners, target), end| {
            let contact = ray.meets_triangle(corners);
            if let Some(contact) = contact.filter(|own| own.0 < *end && stops(target.place, target.tile)) {
                (*end, best) = (contact.0, Some((contact, (target, None))));
            }
        });
        best
    }
}
