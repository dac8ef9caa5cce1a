//! Cubes: six face materials and eight movable corners.

use crate::{Face, Opacity, Orientation, Texture};

/// A material's number in a [`KindTable`](crate::KindTable).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MaterialId(pub u32);

impl MaterialId {
    /// How many materials a table can hold.
    pub const COUNT: usize = 1 << 21;

    /// Counts up from 0, for use in arrays of your own.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a cube's face is made of.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Material {
    /// Unique within a table.
    pub name: String,
    /// Red, green and blue in sRGB, then opacity. With a texture, the opacity still counts, and the
    /// colour stands in wherever pictures cannot be shown.
    pub colour: [u8; 4],
    /// A picture that covers each face once and turns with its tile. Its pixels show as squares.
    pub texture: Option<Texture>,
}

impl Material {
    /// A material of one colour.
    pub fn new(name: impl Into<String>, colour: [u8; 4]) -> Self {
        Self { name: name.into(), colour, texture: None }
    }

    /// A material that shows a picture. For a tile of a sheet, [crop](Texture::crop) the sheet.
    pub fn textured(name: impl Into<String>, texture: Texture) -> Self {
        let [r, g, b] = texture.mean_colour();
        Self { name: name.into(), colour: [r, g, b, u8::MAX], texture: Some(texture) }
    }

    /// Whether what lies behind it shows through.
    pub fn is_transparent(&self) -> bool {
        self.colour[3] < u8::MAX || self.texture.as_ref().is_some_and(|own| own.opacity() != Opacity::Opaque)
    }
}

/// Where a cube's eight corners lie, on a lattice of quarter cells.
///
/// Corner `x + 2 * y + 4 * z` is the one that a plain cube has at the low (0) or high (1) end of each
/// axis. Each is an `[x, y, z]` from 0 to 4, measured from the cell's low corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Corners([[u8; 3]; 8]);

impl Corners {
    /// The whole cell.
    pub const PLAIN: Self =
        Self([[0, 0, 0], [4, 0, 0], [0, 4, 0], [4, 4, 0], [0, 0, 4], [4, 0, 4], [0, 4, 4], [4, 4, 4]]);

    /// `None` if a coordinate is above 4.
    pub fn new(corners: [[u8; 3]; 8]) -> Option<Self> {
        corners.as_flattened().iter().all(|&v| v <= 4).then_some(Self(corners))
    }

    /// The eight lattice points.
    pub const fn to_array(self) -> [[u8; 3]; 8] {
        self.0
    }

    /// Whether the cube fills its cell.
    pub fn is_plain(self) -> bool {
        self == Self::PLAIN
    }

    /// The same shape turned about the centre of its cell.
    #[must_use]
    pub fn turned(self, turn: Orientation) -> Self {
        let turn = |point: [u8; 3]| turn.apply(point.map(|v| v as i8 - 2)).map(|v| (v + 2) as u8);
        let mut turned = self.0;
        for (plain, corner) in Self::PLAIN.0.into_iter().zip(self.0) {
            let [x, y, z] = turn(plain).map(|v| usize::from(v / 4));
            turned[x + 2 * y + 4 * z] = turn(corner);
        }
        Self(turned)
    }
}

impl Default for Corners {
    fn default() -> Self {
        Self::PLAIN
    }
}

/// The look of a voxel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cube {
    /// One for each face, by [`Face::index`].
    pub materials: [MaterialId; 6],
    /// Its shape.
    pub corners: Corners,
}

impl Cube {
    /// A plain cube of one material.
    pub const fn solid(material: MaterialId) -> Self {
        Self { materials: [material; 6], corners: Corners::PLAIN }
    }

    /// The material of one face.
    #[inline]
    pub const fn material(&self, face: Face) -> MaterialId {
        self.materials[face.index()]
    }

    /// The same cube turned about the centre of its cell.
    #[must_use]
    pub fn turned(&self, turn: Orientation) -> Self {
        let back = turn.inverse();
        Self {
            materials: Face::ALL.map(|face| self.material(back.apply_face(face))),
            corners: self.corners.turned(turn),
        }
    }
}
