//! The tiles of a chunk that are solid and are not plain cells, ready for rays and sweeps.

use super::bend::Bendable;
use super::ray::{Contact, Ray, Triangle, nearest};
use super::surfaces::collides;
use super::tree::{Bounds, Tree, around, overlaps, transformed};
use super::water::Waters;
use super::{Posed, Solid, Standing, is_shaped};
use crate::ComposedChunk;
use crate::memo::{Memo, MemoKey};
use glam::{DAffine3, DMat3, DVec3, Vec3};
use std::sync::OnceLock;
use tilecraft_grid::{KindTable, LocalPos, Loose, MicroPos, Slot, Tile};
use tilecraft_stream::{Matrix, Place};
use tilecraft_tileset::Models;

pub(super) const WEDGE_FACES: [[usize; 3]; 8] =
    [[0, 1, 2], [3, 4, 5], [0, 1, 4], [0, 4, 3], [1, 2, 5], [1, 5, 4], [0, 2, 5], [0, 5, 3]];

impl MemoKey for Tile {
    fn root(self) -> usize {
        self.kind().index()
    }
}

impl MemoKey for (Tile, u8) {
    fn root(self) -> usize {
        self.0.root()
    }
}

/// The collider of one model.
#[derive(Clone)]
pub(super) struct Mesh {
    pub(super) triangles: Tree<Triangle>,
    /// Whether its faces show from behind, so that it may be a room and no body.
    is_hollow: bool,
}

impl Mesh {
    /// Whether a point is behind its faces on every side. A model often has no bottom, so that side does not count.
    pub(super) fn encloses(&self, point: DVec3) -> bool {
        // Askew, so that they run along no edge.
        const WAYS: [[f64; 3]; 5] = [
            [0.013, 1.0, 0.029],
            [1.0, 0.017, 0.031],
            [-1.0, 0.019, 0.037],
            [0.023, 0.011, 1.0],
            [0.041, 0.007, -1.0],
        ];
        let is_covered = |way: [f64; 3]| {
            let (ray, mut depth) = (Ray::new(point, way.into()), 0);
            self.triangles.search(&ray, f64::INFINITY, |&corners, _| {
                depth +=
                    ray.meets_triangle(corners).map_or(0, |_| if ray.is_behind(corners) { 1 } else { -1 });
            });
            depth > 0
        };
        !self.is_hollow
            && self.triangles.bounds().is_some_and(|bounds| overlaps(bounds, [point; 2]))
            && WAYS.into_iter().all(is_covered)
    }
}

/// A tileset's models, and the triangles of those that rays have come near.
pub(crate) struct Meshes {
    pub(crate) models: Models,
    triangles: Memo<Tile, OnceLock<Mesh>, 64>,
    /// By tile and number of bands.
    pub(super) bendable: Memo<(Tile, u8), OnceLock<Bendable>, 16>,
}

impl Meshes {
    pub(crate) fn new(models: Models) -> Self {
        Self { models, triangles: Memo::default(), bendable: Memo::default() }
    }

    pub(super) fn of(&self, kinds: &KindTable, tile: Tile) -> &Mesh {
        self.triangles.entry(tile).get_or_init(|| {
            let model = self.models.collider(kinds, tile);
            Mesh {
                triangles: Tree::new(model.triangles().map(|corners| (around(corners), corners)).collect()),
                is_hollow: model.parts.iter().any(|part| part.material.double_sided),
            }
        })
    }

    pub(super) fn bounds(&self, kinds: &KindTable, solid: &Solid) -> Option<Bounds> {
        Some(match solid {
            Solid::Box { min, max } => around([*min, *max]),
            Solid::Wedge(corners) => around(*corners),
            Solid::Surface(_) => return None,
            Solid::Mesh { tile, transform } => {
                transformed(self.of(kinds, *tile).triangles.bounds()?, &affine(transform))
            }
        })
    }

    /// Where a ray first meets a tile, and at which micro-tile if it collides by those.
    #[inline]
    fn first<'a>(
        &self,
        standing: &Standing<'a>,
        ray: &Ray,
        changed: impl FnOnce() -> &'a [(MicroPos, u8)],
    ) -> Option<(Contact, Option<MicroPos>)> {
        let contact = |solid: Solid, micro| Some((self.contact(standing.kinds, ray, &solid)?, micro));
        let Some(block) = standing.block() else { return contact(standing.solid(), None) };
        let micro_tiles = standing.solid_micro_tiles(block, changed());
        let contacts = micro_tiles.filter_map(|pos| contact(standing.micro_box(block, pos, pos), Some(pos)));
        contacts.min_by(|a, b| a.0.0.total_cmp(&b.0.0))
    }

    fn contact(&self, kinds: &KindTable, ray: &Ray, solid: &Solid) -> Option<Contact> {
        match solid {
            Solid::Box { min, max } => ray.meets_box(*min, *max),
            Solid::Surface(_) => None,
            Solid::Wedge(corners) => {
                nearest(WEDGE_FACES.iter().filter_map(|face| ray.meets_triangle(face.map(|i| corners[i]))))
            }
            Solid::Mesh { tile, transform } => {
                // It only turns and mirrors, so its transpose undoes it.
                let DAffine3 { matrix3: turn, translation } = affine(transform);
                let (back, mut best) = (turn.transpose(), None);
                let ray = Ray::new(back * (ray.origin - translation), back * ray.direction);
                self.of(kinds, *tile).triangles.search(&ray, f64::INFINITY, |corners, end| {
                    if let Some((distance, normal)) = ray.meets_triangle(*corners).filter(|own| own.0 < *end)
                    {
                        (*end, best) = (distance, Some((distance, turn * normal)));
                    }
                });
                best
            }
        }
    }
}

pub(super) fn affine(rows: &Matrix) -> DAffine3 {
    let column = |column: usize| Vec3::from(rows.map(|row| row[column])).as_dvec3();
    DAffine3 { matrix3: DMat3::from_cols(column(0), column(1), column(2)), translation: column(3) }
}

/// A tile or a loose instance that a ray may meet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    pub(crate) place: Place,
    pub(crate) tile: Tile,
    pub(crate) loose: Option<Loose>,
}

impl Target {
    /// A tile in the body slot.
    #[inline]
    pub(crate) fn body(pos: LocalPos, tile: Tile) -> Touched {
        (Self { place: (pos, Slot::Body), tile, loose: None }, None)
    }
}

impl From<(LocalPos, Loose)> for Target {
    fn from((pos, loose): (LocalPos, Loose)) -> Self {
        Self { place: (pos, Slot::Prop), tile: loose.tile(), loose: Some(loose) }
    }
}

/// One that it has met, with the micro-tile if it collides by those.
pub(crate) type Touched = (Target, Option<MicroPos>);

#[derive(Clone, Debug)]
pub(crate) struct Shapes {
    pub(super) targets: Tree<Target>,
    /// The triangles of bent instances, each with the place of its own among the chunk's loose ones.
    pub(super) bent: Tree<(Triangle, u32)>,
    waters: OnceLock<Waters>,
    pub(crate) has_smooth: bool,
}

impl Shapes {
    #[cold]
    pub(crate) fn new(chunk: &ComposedChunk, kinds: &KindTable, meshes: &Meshes) -> Self {
        let bounds = |standing: &Standing<'_>| match standing.block() {
            Some(block) => {
                let low = Vec3::from(block.offset()) - 0.5;
                let high = low + Vec3::from(standing.kind.footprint.map(f32::from));
                Some(around(standing.span(low.into(), high.into())))
            }
            None => meshes.bounds(kinds, &standing.solid()),
        };
        let tiles = chunk.tiles_where(|slot, tile| is_shaped(kinds, slot, tile));
        let tiles = tiles.into_iter().filter_map(|(place, tile)| {
            Some((bounds(&Standing::new(kinds, place, tile)?)?, Target { place, tile, loose: None }))
        });
        let loose = chunk.loose().iter().filter_map(|&(pos, loose)| {
            let Posed { upright, transform, .. } = Posed::new(kinds, pos, loose)?;
            Some((transformed(bounds(&upright)?, &transform), Target::from((pos, loose))))
        });
        let mut bent = Vec::new();
        for (own, number) in chunk.loose().iter().zip(0..).filter(|(own, _)| collides(kinds, own.1.tile())) {
            let model = meshes.bend(kinds, [own].into_iter());
            bent.extend(model.triangles().map(|corners| (around(corners), (corners, number))));
        }
        Self {
            targets: Tree::new(tiles.chain(loose).collect()),
            bent: Tree::new(bent),
            waters: OnceLock::new(),
            has_smooth: chunk.has_smooth(kinds),
        }
    }

    /// Whether a ray can meet nothing in it.
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.targets.bounds().is_none() && self.bent.bounds().is_none() && !self.has_smooth
    }

    /// As [`first`](Self::first), among the models of water that do not collide.
    pub(crate) fn first_water(
        &self,
        (chunk, kinds, meshes): (&ComposedChunk, &KindTable, &Meshes),
        ray: &Ray,
        end: f64,
        stops: &mut dyn FnMut(Place, Tile) -> bool,
    ) -> Option<(Contact, Touched)> {
        self.waters.get_or_init(|| Waters::new(chunk, kinds, meshes)).first(ray, end, stops)
    }

    /// The first tile that `stops` a ray before `end`, of the chunk that these are of. The ray is from its low corner.
    pub(crate) fn first(
        &self,
        (chunk, kinds, meshes): (&ComposedChunk, &KindTable, &Meshes),
        ray: &Ray,
        end: f64,
        stops: &mut dyn FnMut(Place, Tile) -> bool,
    ) -> Option<(Contact, Touched)> {
        let mut best: Option<(Contact, Touched)> = None;
        self.bent.search(ray, end, |&(corners, number), end| {
            let target = Target::from(chunk.loose()[number as usize]);
            if let Some(contact) =
                ray.meets_triangle(corners).filter(|own| own.0 < *end && stops(target.place, target.tile))
            {
                (*end, best) = (contact.0, Some((contact, (target, None))));
            }
        });
        self.targets.search(
            ray,
            best.map_or(end, |own| own.0.0),
            |&target @ Target { place, tile, loose }, end| {
                if !stops(place, tile) {
                    return;
                }
                let found = match loose {
                    None => Standing::new(kinds, place, tile).and_then(|standing| {
                        meshes.first(&standing, ray, || chunk.micro_changes(kinds, place))
                    }),
                    Some(loose) => {
                        Posed::new(kinds, place.0, loose).and_then(|Posed { upright, transform, .. }| {
                            let back = transform.inverse();
                            let ray =
                                Ray::new(back.transform_point3(ray.origin), back.matrix3 * ray.direction);
                            let ((distance, normal), micro) = meshes.first(&upright, &ray, || &[])?;
                            Some(((distance, transform.matrix3 * normal), micro))
                        })
                    }
                };
                if let Some((contact, micro)) = found
                    && (contact.0 < *end || contact.0 == *end && best.is_none())
                {
                    (*end, best) = (contact.0, Some((contact, (target, micro))));
                }
            },
        );
        best
    }
}
