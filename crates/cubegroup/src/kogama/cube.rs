//! A cube as the game stores it.

use tilecraft_grid::{self as grid, CellPos, Corners, Face, MaterialId};

/// The same cell in the other handedness: `(x, y, -1 - z)`. It is its own inverse.
pub const fn mirror(pos: CellPos) -> CellPos {
    CellPos::new(pos.x, pos.y, !pos.z)
}

/// The face that each of the game's six materials is on, once z is mirrored.
const FACES: [Face; 6] = [Face::PosY, Face::NegY, Face::PosZ, Face::NegZ, Face::NegX, Face::PosX];

/// The index in [`Corners`] of each of the game's eight corners, once z is mirrored.
const CORNERS: [usize; 8] = [6, 7, 3, 2, 0, 1, 5, 4];

/// Six face materials and eight corners on a 5x5x5 lattice.
///
/// Materials are for the faces +y, -y, -z, +z, -x, +x, and 0 is one like any other. A corner is
/// `25 * x + 5 * y + z`, each from 0 to 4; [`PLAIN_CORNERS`](Self::PLAIN_CORNERS) shows their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cube {
    materials: [u8; 6],
    corners: [u8; 8],
}

impl Cube {
    /// The corners of a cube that fills its cell: four around the top, then four around the bottom.
    pub const PLAIN_CORNERS: [u8; 8] = [20, 120, 124, 24, 4, 104, 100, 0];

    /// The highest valid corner.
    pub const MAX_CORNER: u8 = 124;

    /// A cube of one material that fills its cell.
    pub const fn plain(material: u8) -> Self {
        Self { materials: [material; 6], corners: Self::PLAIN_CORNERS }
    }

    /// `None` if a corner is above [`MAX_CORNER`](Self::MAX_CORNER).
    pub fn new(materials: [u8; 6], corners: [u8; 8]) -> Option<Self> {
        corners.iter().all(|corner| *corner <= Self::MAX_CORNER).then_some(Self { materials, corners })
    }

    /// The six materials.
    pub const fn materials(&self) -> [u8; 6] {
        self.materials
    }

    /// The eight corners.
    pub const fn corners(&self) -> [u8; 8] {
        self.corners
    }

    /// Whether it fills its cell.
    pub fn is_plain(&self) -> bool {
        self.corners == Self::PLAIN_CORNERS
    }

    /// The cube that looks the same in right-handed axes, at the [`mirror`] of its cell.
    pub fn to_grid(&self, mut material: impl FnMut(u8) -> MaterialId) -> grid::Cube {
        let (mut materials, mut points) = ([MaterialId(0); 6], [[0; 3]; 8]);
        for (face, own) in FACES.into_iter().zip(self.materials) {
            materials[face.index()] = material(own);
        }
        for (index, own) in CORNERS.into_iter().zip(self.corners) {
            points[index] = [own / 25, own / 5 % 5, 4 - own % 5];
        }
        grid::Cube {
            materials,
            corners: Corners::new(points).expect("corners are checked when a cube is made"),
        }
    }

    /// The inverse of [`to_grid`](Self::to_grid).
    pub fn from_grid(cube: &grid::Cube, mut material: impl FnMut(MaterialId) -> u8) -> Self {
        let points = CORNERS.map(|index| cube.corners.to_array()[index]);
        Self {
            materials: FACES.map(|face| material(cube.material(face))),
            corners: points.map(|[x, y, z]| 25 * x + 5 * y + (4 - z)),
        }
    }
}
