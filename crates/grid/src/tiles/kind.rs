//! What a kind of tile is.

use super::{Block, Boxes, Cube, MaterialId, Slot};
use crate::{CellBox, CellPos, Orientation};
use std::collections::BTreeMap;

/// How a kind is drawn.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Look {
    /// A voxel, meshed with its neighbours.
    Cube(Cube),
    /// Ground of one opaque material, which makes a smooth surface with its neighbours. A tile's appearance says
    /// [how full](crate::Fill) its cell is.
    Smooth(MaterialId),
    /// A model for each appearance, by a name that whoever filled the table knows it by. With none, nothing is drawn.
    Model(Vec<String>),
    /// Micro-tiles of other kinds.
    Block(Block),
    /// A few boxes, which may stand in a liquid.
    Boxes(Boxes),
    /// Stands in for a kind that the tileset lacks.
    Placeholder,
}

/// What a kind blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Collision {
    /// Nothing.
    None,
    /// Its whole footprint.
    #[default]
    Box,
    /// A wedge that, unturned, rises by one cell towards +Z.
    Ramp,
    /// The triangles of its look, or the boxes that it is made of.
    Mesh,
}

/// A value that a game attaches to a kind.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum PropertyValue {
    /// True or false.
    Bool(bool),
    /// A whole number.
    Integer(i64),
    /// Any number.
    Float(f64),
    /// Text.
    String(String),
}

macro_rules! property_from {
    ($($plain:ty => $variant:ident),*) => {$(
        impl From<$plain> for PropertyValue {
            fn from(value: $plain) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
property_from!(bool => Bool, i32 => Integer, i64 => Integer, f64 => Float, &str => String, String => String);

/// Everything that tiles of one kind have in common.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Kind {
    /// Unique within a table, and what identifies the kind outside it.
    pub name: String,
    /// What brush rules and games match on.
    pub tags: Vec<String>,
    /// Where in a cell it goes.
    pub slot: Slot,
    /// How many cells it takes along x, y and z when unturned, starting at its own.
    pub footprint: [u8; 3],
    /// What it blocks.
    pub collision: Collision,
    /// Whether the game moves it, as it does a door or a lift. It is then drawn and collides apart from
    /// the static tiles.
    pub moves: bool,
    /// The game's own data.
    pub properties: BTreeMap<String, PropertyValue>,
    /// How it is drawn.
    pub look: Look,
}

impl Kind {
    /// A solid kind of one cell in the body slot, with no tags.
    pub fn new(name: impl Into<String>, look: Look) -> Self {
        Self {
            name: name.into(),
            tags: Vec::new(),
            slot: Slot::Body,
            footprint: [1; 3],
            collision: Collision::Box,
            moves: false,
            properties: BTreeMap::new(),
            look,
        }
    }

    /// With these tags added.
    #[must_use]
    pub fn with_tags<S: Into<String>>(mut self, tags: impl IntoIterator<Item = S>) -> Self {
        self.tags.extend(tags.into_iter().map(Into::into));
        self
    }

    /// In another slot.
    #[must_use]
    pub fn with_slot(self, slot: Slot) -> Self {
        Self { slot, ..self }
    }

    /// With another footprint.
    #[must_use]
    pub fn with_footprint(self, footprint: [u8; 3]) -> Self {
        Self { footprint, ..self }
    }

    /// With another collision shape.
    #[must_use]
    pub fn with_collision(self, collision: Collision) -> Self {
        Self { collision, ..self }
    }

    /// As one that the game [moves](Self::moves).
    #[must_use]
    pub fn moving(self) -> Self {
        Self { moves: true, ..self }
    }

    /// Whether it has the tag.
    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|own| own == tag)
    }

    /// Its cube, if it looks like one, or the liquid that its [boxes](Self::boxes) stand in.
    pub fn cube(&self) -> Option<&Cube> {
        match &self.look {
            Look::Cube(cube) | Look::Boxes(Boxes { liquid: Some(cube), .. }) => Some(cube),
            _ => None,
        }
    }

    /// Whether it is [smooth](Look::Smooth).
    #[inline]
    pub fn is_smooth(&self) -> bool {
        matches!(self.look, Look::Smooth(_))
    }

    /// Whether it is meshed with its neighbours in the body slot, as a cube or as smooth ground.
    #[inline]
    pub fn is_voxel(&self) -> bool {
        matches!(self.look, Look::Cube(_) | Look::Smooth(_) | Look::Boxes(Boxes { liquid: Some(_), .. }))
    }

    /// Whether it has no look at all, and only claims its cell.
    #[inline]
    pub fn is_unseen(&self) -> bool {
        match &self.look {
            Look::Model(models) => models.is_empty(),
            Look::Boxes(own) => own.boxes.is_empty() && own.liquid.is_none(),
            _ => false,
        }
    }

    /// The materials of its cube or its smooth ground.
    pub fn materials(&self) -> &[MaterialId] {
        match &self.look {
            Look::Cube(cube) => &cube.materials,
            Look::Smooth(material) => std::slice::from_ref(material),
            _ => &[],
        }
    }

    /// Its boxes, if it is made of them.
    #[inline]
    pub fn boxes(&self) -> Option<&Boxes> {
        match &self.look {
            Look::Boxes(boxes) => Some(boxes),
            _ => None,
        }
    }

    /// Its micro-tiles, if it is made of any.
    pub fn block(&self) -> Option<&Block> {
        match &self.look {
            Look::Block(block) => Some(block),
            _ => None,
        }
    }

    /// From the cell that stores a tile of this kind to the cell about whose centre it turns.
    ///
    /// That is no way at all, unless the tile is turned to show its other face. A wall in the slot for -Z
    /// with a half turn is the +Z wall of the cell behind, so it stays on the border where its slot is.
    ///
    /// ```
    /// use tilecraft_grid::{Kind, Look, Orientation, Slot};
    ///
    /// let wall = Kind::new("wall", Look::Placeholder).with_slot(Slot::WallZ);
    /// assert_eq!(wall.pivot(Slot::WallZ, Orientation::MIRROR_X), [0, 0, 0]);
    /// assert_eq!(wall.pivot(Slot::WallZ, Orientation::turn_y(2)), [0, 0, -1]);
    /// assert_eq!(wall.pivot(Slot::WallX, Orientation::turn_y(3)), [-1, 0, 0]);
    /// ```
    #[inline]
    pub fn pivot(&self, slot: Slot, orientation: Orientation) -> [i32; 3] {
        match (self.slot.face(), slot.face()) {
            (Some(own), Some(face)) if orientation.apply_face(own) == face.opposite() => face.normal(),
            _ => [0; 3],
        }
    }

    /// The cells taken by a tile of this kind at `anchor`, turned about the centre of that cell;
    /// `None` if they reach past the ends of `i32`.
    pub fn cells_at(&self, anchor: CellPos, orientation: Orientation) -> Option<CellBox> {
        let far = orientation.apply(self.footprint.map(|v| i32::from(v.saturating_sub(1))));
        Some(CellBox::new(anchor, anchor.offset(far)?))
    }
}
