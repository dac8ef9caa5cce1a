//! The triangles of anything that is drawn as instances.

use crate::name::Name;
use glam::Vec3;
use tilecraft::cubegroup::{MeshOptions, Mesher, Pass, Quads, Triangles};
use tilecraft::grid::{Block, Look};
use tilecraft::stream::BatchKey;
use tilecraft::{ChunkSize, Model, Orientation, Part, Slot, Tile, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Shape {
    /// An unturned tile's model, with the bits of a scale and a level of detail.
    Model(Tile, [u32; 3], u8),
    /// All the micro-tiles of an unturned block, as they begin.
    Block(Tile),
    /// An unturned cube, as the body slot shows it.
    Cube(Tile),
    /// Stands for a placed object that has no kind.
    Marker,
    /// The smooth ground and the bent instances of one chunk, which brings its own model.
    Surface(Name),
}

const UNSCALED: [u32; 3] = [1f32.to_bits(); 3];

impl Shape {
    pub(super) fn of_batch(key: BatchKey, level: u8) -> Self {
        Self::Model(key.tile(), key.scale().map(f32::to_bits), level.min(Model::COARSEST))
    }

    pub(super) fn of_tile(world: &World, slot: Slot, tile: Tile) -> Self {
        let tile = tile.with_orientation(Orientation::IDENTITY);
        match world.kinds().get(tile.kind()).map(|kind| &kind.look) {
            Some(Look::Cube(_)) if slot == Slot::Body => Self::Cube(tile),
            Some(Look::Block(_)) => Self::Block(tile),
            _ => Self::Model(tile, UNSCALED, 0),
        }
    }

    /// In cells, around the point that it turns about: the centre of its cell.
    pub(super) fn model(self, world: &World) -> Model {
        let mut whole = Model::default();
        let mut add = |model: &Model, scale: [f32; 3], turn: Orientation, centre: [f32; 3]| {
            let foot = Vec3::from(centre) - Vec3::from(turn.apply([0.0, scale[1] / 2.0, 0.0]));
            for part in &model.parts {
                whole.part_mut(part.material.clone()).append(part, scale, turn, foot.into());
            }
        };
        match self {
            Self::Model(tile, scale, level) => {
                add(&world.model_at(tile, level), scale.map(f32::from_bits), Orientation::IDENTITY, [0.0; 3])
            }
            Self::Block(tile) => {
                let kind = world.kinds().get(tile.kind());
                let Some((block, footprint)) = kind.and_then(|kind| Some((kind.block()?, kind.footprint)))
                else {
                    return Model::default();
                };
                let mut models = rustc_hash::FxHashMap::default();
                for &(pos, micro) in block.tiles().iter().filter(|own| own.1.appearance() != Block::GONE) {
                    let (turn, plain) = (micro.orientation(), micro.with_orientation(Orientation::IDENTITY));
                    let model = models.entry(plain).or_insert_with(|| world.model(plain));
                    add(
                        model,
                        turn.inverse().apply_size(block.step(footprint)),
                        turn,
                        block.centre(pos, footprint),
                    );
                }
            }
            Self::Cube(tile) => add(&cube(world, tile), [1.0; 3], Orientation::IDENTITY, [0.0; 3]),
            Self::Surface(_) => {}
            Self::Marker => add(&marker(), [1.0; 3], Orientation::IDENTITY, [0.0; 3]),
        }
        whole
    }
}

/// A cube alone, with its corners where they have been moved to.
fn cube(world: &World, tile: Tile) -> Model {
    let (mut cells, mut quads, mut mesh) = ([None; 6 * 6 * 6], Quads::new(), Triangles::new());
    cells[(6 + 1) * 6 + 1] = Some(tile);
    let size = ChunkSize::new(4, 4, 4).expect("that is the smallest chunk");
    let meshed = Mesher::new().mesh_tiles(&cells, size, world.kinds(), MeshOptions::CULLED, &mut quads);
    meshed.expect("the cell has its border");
    let mut model = Model::default();
    for pass in Pass::ALL {
        quads.triangulate(pass, world.kinds().materials(), &mut mesh);
        for (corners, material) in mesh.indices.as_chunks::<3>().0.iter().zip(&mesh.materials) {
            let part: &mut Part = model.part_mut((&world.kinds().materials()[material.index()]).into());
            for corner in corners.map(|index| index as usize) {
                let [x, y, z] = mesh.positions[corner];
                part.indices.push(part.positions.len() as u32);
                part.positions.push([x - 0.5, y, z - 0.5]);
                part.normals.push(mesh.normals[corner]);
                part.uvs.extend(part.material.texture.is_some().then_some(mesh.uvs[corner]));
            }
        }
    }
    model
}

/// A pin that stands on its point.
fn marker() -> Model {
    let mut model = Model::default();
    let ring = [[0.17, 0.45, 0.0], [0.0, 0.45, -0.17], [-0.17, 0.45, 0.0], [0.0, 0.45, 0.17]];
    for (from, to) in (0..4).map(|side| (ring[side], ring[(side + 1) % 4])) {
        model.add_polygon(&[from, to, [0.0, 0.62, 0.0]], [255, 196, 40, 255]);
        model.add_polygon(&[to, from, [0.0; 3]], [255, 140, 20, 255]);
    }
    model
}
