//! What is solid: colliders for a physics engine, and rays and sweeps against the same shapes.

mod bend;
mod convex;
mod enclosure;
mod hull;
mod loose;
mod nearby;
mod queries;
mod ray;
mod shapes;
mod surfaces;
mod sweep;
mod tree;
mod water;

pub use hull::{Hull, ShapeError};
pub use queries::Maker;
pub use surfaces::Surface;
pub use water::Water;

pub(crate) use ray::Ray;
pub(crate) use shapes::{Meshes, Shapes, Target, Touched};
pub(crate) use surfaces::LastGround;
pub(crate) use water::{is_flooded, is_water};

use crate::ComposedChunk;
use loose::Posed;
use tilecraft_cubegroup::BoxMerger;
use tilecraft_grid::{Block, ChunkSize, Collision, Kind, KindTable, LocalBox, Loose, MicroPos, Slot, Tile};
use tilecraft_stream::{Matrix, Place};

/// Half the thickness of a wall's box, and the thickness of a floor's or a ceiling's.
const THIN: f32 = 0.05;

/// A solid, in cells from the low corner of its chunk.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Solid {
    /// A box along the axes.
    Box {
        /// Its low corner.
        min: [f32; 3],
        /// Its high corner.
        max: [f32; 3],
    },
    /// The convex hull of a ramp's six corners: one triangular side, and then the other in the same order. The
    /// box of a loose instance with a free turn comes as two of these.
    Wedge([[f32; 3]; 6]),
    /// The triangles of [`World::collider_model`](crate::World::collider_model) for `tile`, which is unturned, so
    /// one shape serves all its uses.
    Mesh {
        /// Whose model.
        tile: Tile,
        /// From the model's space. It turns, and may mirror. Only that of a loose instance scales, alike on all axes.
        transform: Matrix,
    },
    /// Smooth ground, or the models that are bent along curves.
    Surface(std::sync::Arc<Surface>),
}

/// One solid of a chunk.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Collider {
    /// Its shape and place.
    pub solid: Solid,
    /// The tile that it is of; `None` for plain cells, which are merged, and for a surface. For a loose instance the slot is `prop`.
    pub tile: Option<(Place, Tile)>,
    /// The loose instance that it is of, if any. None of those moves.
    pub loose: Option<Loose>,
    /// Whether that tile [moves](Kind::moves), so that this belongs on a body of its own.
    pub moves: bool,
}

/// Whether a tile fills just its cell, and so merges with its neighbours.
#[inline]
pub(crate) fn is_plain(kinds: &KindTable, slot: Slot, tile: Tile) -> bool {
    let is_plain = |kind: &Kind| {
        kind.collision == Collision::Box && kind.footprint == [1; 3] && !kind.moves && !kind.is_smooth()
    };
    slot == Slot::Body && kinds.get(tile.kind()).is_some_and(is_plain)
}

/// Whether a tile is solid, and has a shape of its own.
fn is_shaped(kinds: &KindTable, slot: Slot, tile: Tile) -> bool {
    surfaces::collides(kinds, tile)
        && !is_plain(kinds, slot, tile)
        && !(slot == Slot::Body && kinds.is_smooth(tile))
}

/// One tile in its place.
struct Standing<'a> {
    kinds: &'a KindTable,
    kind: &'a Kind,
    place: Place,
    tile: Tile,
}

impl<'a> Standing<'a> {
    /// `None` if nothing collides with it.
    fn new(kinds: &'a KindTable, place: Place, tile: Tile) -> Option<Self> {
        let kind = kinds.get(tile.kind()).filter(|kind| kind.collision != Collision::None)?;
        Some(Self { kinds, kind, place, tile })
    }

    /// A point that is given unturned and from the centre of the cell that the tile turns about.
    fn point(&self, point: [f32; 3]) -> [f32; 3] {
        let (turned, cell) = (self.tile.orientation().apply(point), self.place.0.to_array());
        let pivot = self.kind.pivot(self.place.1, self.tile.orientation());
        std::array::from_fn(|axis| cell[axis] as f32 + pivot[axis] as f32 + 0.5 + turned[axis])
    }

    fn span(&self, a: [f32; 3], b: [f32; 3]) -> [[f32; 3]; 2] {
        let (a, b) = (self.point(a), self.point(b));
        [f32::min, f32::max].map(|pick| std::array::from_fn(|axis| pick(a[axis], b[axis])))
    }

    /// Its block, if it collides by its micro-tiles.
    fn block(&self) -> Option<&'a Block> {
        self.kind.block().filter(|_| self.kind.collision == Collision::Mesh)
    }

    fn solid_micro_tiles(
        &self,
        block: &'a Block,
        changed: &'a [(MicroPos, u8)],
    ) -> impl Iterator<Item = MicroPos> {
        let is_solid = move |(pos, micro): &&(MicroPos, Tile)| {
            let now = changed
                .binary_search_by_key(pos, |(own, _)| *own)
                .map_or(micro.appearance(), |at| changed[at].1);
            now != Block::GONE
                && self.kinds.get(micro.kind()).is_some_and(|kind| kind.collision != Collision::None)
        };
        block.tiles().iter().filter(is_solid).map(|(pos, _)| *pos)
    }

    /// The box around the micro-tiles from `min` to `max`.
    fn micro_box(&self, block: &Block, min: MicroPos, max: MicroPos) -> Solid {
        let step = block.step(self.kind.footprint);
        let corner = |pos, sign: f32| {
            let centre = block.centre(pos, self.kind.footprint);
            std::array::from_fn(|axis| centre[axis] + sign * step[axis] / 2.0)
        };
        let [min, max] = self.span(corner(min, -1.0), corner(max, 1.0));
        Solid::Box { min, max }
    }

    /// Hands `add` its solids, with one for each micro-tile. `changed` are those that no longer look as they began.
    fn parts(&self, changed: &[(MicroPos, u8)], mut add: impl FnMut(Solid, Option<MicroPos>)) {
        if let (Some(boxes), Collision::Mesh) = (self.kind.boxes(), self.kind.collision) {
            return boxes.of(self.tile.appearance()).for_each(|own| {
                let [min, max] = self.span(own.min.map(|v| v - 0.5), own.max.map(|v| v - 0.5));
                add(Solid::Box { min, max }, None);
            });
        }
        let Some(block) = self.block() else { return add(self.solid(), None) };
        self.solid_micro_tiles(block, changed)
            .for_each(|pos| add(self.micro_box(block, pos, pos), Some(pos)));
    }

    /// The same, with the micro-tiles merged.
    fn solids(&self, changed: &[(MicroPos, u8)], merger: &mut BoxMerger, mut add: impl FnMut(Solid)) {
        let Some(block) = self.block() else { return self.parts(changed, |solid, _| add(solid)) };
        let (mut solid, mut boxes) = ([false; MicroPos::COUNT], Vec::new());
        self.solid_micro_tiles(block, changed).for_each(|pos| solid[pos.index()] = true);
        merger.merge(&solid, ChunkSize::new(8, 8, 8).expect("a small size"), |solid| *solid, &mut boxes);
        let micro = |pos: tilecraft_grid::LocalPos| MicroPos::new(pos.to_array().map(|v| v as u8));
        let corners = boxes.iter().filter_map(|cells| micro(cells.min()).zip(micro(cells.max())));
        corners.for_each(|(min, max)| add(self.micro_box(block, min, max)));
    }

    /// From the space of its unturned model.
    fn transform(&self) -> Matrix {
        let (turn, foot) = (self.tile.orientation().matrix(), self.point([0.0, -0.5, 0.0]));
        std::array::from_fn(|row| [turn[row][0] as f32, turn[row][1] as f32, turn[row][2] as f32, foot[row]])
    }

    /// Its shape, unless it collides by its micro-tiles.
    fn solid(&self) -> Solid {
        let [x, y, z] = self.kind.footprint.map(|cells| f32::from(cells) - 0.5);
        match self.kind.collision {
            Collision::Ramp => Solid::Wedge(std::array::from_fn(|corner| {
                let [y, z] = [[-0.5, -0.5], [-0.5, z], [y, z]][corner % 3];
                self.point([if corner < 3 { -0.5 } else { x }, y, z])
            })),
            Collision::Mesh => {
                let tile = self.tile.with_orientation(tilecraft_grid::Orientation::IDENTITY);
                Solid::Mesh { tile, transform: self.transform() }
            }
            _ => {
                let [mut min, mut max] = self.span([-0.5; 3], [x, y, z]);
                let cell = self.place.0.to_array().map(|v| v as f32);
                let thin = match self.place.1 {
                    Slot::Floor => Some((1, 0.0, THIN)),
                    Slot::Ceiling => Some((1, 1.0 - THIN, 1.0)),
                    Slot::WallX => Some((0, -THIN, THIN)),
                    Slot::WallZ => Some((2, -THIN, THIN)),
                    Slot::Body | Slot::Prop => None,
                };
                if let Some((axis, low, high)) = thin {
                    (min[axis], max[axis]) = (cell[axis] + low, cell[axis] + high);
                }
                Solid::Box { min, max }
            }
        }
    }
}

fn cells_box(cells: LocalBox) -> Solid {
    Solid::Box {
        min: cells.min().to_array().map(|v| v as f32),
        max: cells.max().to_array().map(|v| v as f32 + 1.0),
    }
}

impl ComposedChunk {
    /// Its solids: few boxes for all the plain cells, and each other tile and loose instance by its kind's [`Collision`].
    ///
    /// A box in a wall, floor or ceiling slot is thin. A block whose collision is `Mesh` gives boxes around
    /// the micro-tiles that are not [gone](Block::GONE).
    ///
    /// Smooth ground needs the neighbours, and bent instances need their models. So those are left to
    /// [`Collider::of_ground`] and [`World::bent_collider`](crate::World::bent_collider).
    pub fn colliders(&self, kinds: &KindTable) -> Vec<Collider> {
        let (mut merger, mut boxes) = (BoxMerger::new(), Vec::new());
        if let Some(body) = self.slot(Slot::Body) {
            merger.merge_chunk(&**body, |&tile| is_plain(kinds, Slot::Body, tile), &mut boxes);
        }
        let merged = boxes.iter().map(|&cells| Collider {
            solid: cells_box(cells),
            tile: None,
            loose: None,
            moves: false,
        });
        let mut colliders: Vec<_> = merged.collect();
        let collides = |slot, tile| is_shaped(kinds, slot, tile);
        for standing in self
            .tiles_where(collides)
            .into_iter()
            .filter_map(|(place, tile)| Standing::new(kinds, place, tile))
        {
            let (tile, moves) = (Some((standing.place, standing.tile)), standing.kind.moves);
            standing.solids(self.micro_changes(kinds, standing.place), &mut merger, |solid| {
                colliders.push(Collider { solid, tile, loose: None, moves });
            });
        }
        for &(pos, loose) in self.loose() {
            let Some(posed) = Posed::new(kinds, pos, loose) else { continue };
            let (tile, loose) = (Some(((pos, Slot::Prop), loose.tile())), Some(loose));
            posed.upright.solids(&[], &mut merger, |solid| {
                posed.place(solid, |solid| colliders.push(Collider { solid, tile, loose, moves: false }));
            });
        }
        colliders
    }
}
