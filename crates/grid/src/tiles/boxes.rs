//! Kinds that are made of a few boxes.

use super::{Cube, MaterialId};

/// One of a kind's [`Boxes`], along the axes and unturned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cuboid {
    /// Its low corner, in cells from the low corner of its tile's own cell. It may lie outside that cell.
    pub min: [f32; 3],
    /// Its high corner.
    pub max: [f32; 3],
    /// What all its faces are made of. With none they are like those of the [cube](Boxes::cube), and a texture
    /// covers each once.
    pub material: Option<MaterialId>,
    /// The appearance that shows it.
    pub appearance: u8,
}

impl Cuboid {
    /// The box between two corners, in the cube's materials and for appearance 0.
    pub fn new(a: [f32; 3], b: [f32; 3]) -> Self {
        let [min, max] = [f32::min, f32::max].map(|pick| [0, 1, 2].map(|axis| pick(a[axis], b[axis])));
        Self { min, max, material: None, appearance: 0 }
    }

    /// Whether all of its tile's own cell lies in it.
    pub fn fills_cell(&self) -> bool {
        self.min.iter().all(|&low| low <= 0.0) && self.max.iter().all(|&high| high >= 1.0)
    }
}

/// A look that needs no file, so that a world can store it: a stair, a fence, a picture that overhangs its cell.
/// The boxes are drawn as a model is, and are what collides. With none, a tile is not seen.
#[derive(Clone, Debug, PartialEq)]
pub struct Boxes {
    /// The materials of the boxes' faces. It also stands in for them where only a cube will do.
    pub cube: Cube,
    /// Those of every appearance. They may overlap.
    pub boxes: Vec<Cuboid>,
    /// What the boxes stand in. It is meshed with its neighbours, as any cube is.
    pub liquid: Option<Cube>,
}

impl Boxes {
    /// The most boxes that a world stores for one kind.
    pub const MAX: usize = 128;

    /// How many cells a stored box may reach from its own.
    pub const REACH: f32 = 4096.0;

    /// The boxes of one appearance, or those of the first if it has none.
    pub fn of(&self, appearance: u8) -> impl Iterator<Item = &Cuboid> + Clone {
        let shown = if self.boxes.iter().any(|own| own.appearance == appearance) { appearance } else { 0 };
        self.boxes.iter().filter(move |own| own.appearance == shown)
    }

    pub(super) fn materials(&self) -> impl Iterator<Item = MaterialId> {
        let cubes = self.liquid.into_iter().chain([self.cube]).flat_map(|cube| cube.materials);
        cubes.chain(self.boxes.iter().filter_map(|own| own.material))
    }
}
