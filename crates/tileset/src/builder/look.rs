//! The looks of kinds, as code describes them.

use super::{list, put, table};
use crate::kind::FACE_KEYS;
use tilecraft_grid::{Corners, Face};
use toml::{Table, Value};

/// What covers a cube's face: a colour or a texture.
#[derive(Clone, Debug)]
#[must_use]
pub struct MaterialDef {
    key: &'static str,
    value: Value,
}

impl MaterialDef {
    /// An opaque sRGB colour.
    pub fn colour([red, green, blue]: [u8; 3]) -> Self {
        Self::translucent([red, green, blue, u8::MAX])
    }

    /// An sRGB colour with its opacity.
    pub fn translucent(rgba: [u8; 4]) -> Self {
        Self { key: "colour", value: format!("#{:08x}", u32::from_be_bytes(rgba)).into() }
    }

    /// A PNG or JPEG file.
    pub fn texture(file: &str) -> Self {
        Self { key: "texture", value: table([("file", file.into())]).into() }
    }

    /// The pixels of such a file at `[left, top, width, height]`.
    pub fn texture_part(file: &str, rect: [u32; 4]) -> Self {
        Self { key: "texture", value: table([("file", file.into()), ("rect", list(rect))]).into() }
    }
}

/// A cube, for [`KindDef::cube`](crate::KindDef::cube).
#[derive(Clone, Debug)]
#[must_use]
pub struct CubeDef(pub(super) Table);

impl CubeDef {
    /// The whole cell, with one material on every face.
    pub fn new(material: MaterialDef) -> Self {
        Self(table([(material.key, material.value)]))
    }

    /// With another material on one face.
    pub fn face(mut self, face: Face, material: MaterialDef) -> Self {
        self.0.insert(FACE_KEYS[face.index()].into(), material.value);
        self
    }

    /// With its corners moved.
    pub fn corners(mut self, corners: Corners) -> Self {
        self.0.insert("corners".into(), list(corners.to_array().map(list)));
        self
    }
}

/// A model's file and how it lies in its cell, for [`KindDef::models`](crate::KindDef::models). Nodes are
/// hidden first, and then come the scale, the turn and the offset.
#[derive(Clone, Debug)]
#[must_use]
pub struct ModelDef(pub(super) Table);

impl ModelDef {
    /// With its origin at the middle of the cell's bottom face.
    pub fn new(file: &str) -> Self {
        Self(table([("file", file.into())]))
    }

    /// Only this node of the file, with its own origin.
    pub fn node(self, name: &str) -> Self {
        self.with("node", name.into())
    }

    /// Without the nodes that have these names.
    pub fn hide(self, nodes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.with("hide", list(nodes.into_iter().map(Into::into)))
    }

    /// Stretched along its own axes. A negative factor mirrors.
    pub fn scale(self, factors: [f32; 3]) -> Self {
        self.with("scale", list(factors))
    }

    /// After quarter turns about Y, each of which takes +Z to +X.
    pub fn turn(self, quarters: i32) -> Self {
        self.with("turn", quarters.into())
    }

    /// Moved, in cells.
    pub fn offset(self, cells: [f32; 3]) -> Self {
        self.with("offset", list(cells))
    }

    /// Once for each of these quarter turns about the cell's middle, after all else.
    pub fn copies(self, quarters: impl IntoIterator<Item = i32>) -> Self {
        self.with("copies", list(quarters))
    }

    fn with(mut self, key: &str, value: Value) -> Self {
        self.0.insert(key.into(), value);
        self
    }
}

/// A lattice of up to 8 by 8 by 8 micro-tiles, for [`KindDef::block`](crate::KindDef::block).
#[derive(Clone, Debug)]
#[must_use]
pub struct BlockDef(pub(super) Table);

impl BlockDef {
    /// A full lattice of one kind.
    pub fn filled(size: [u8; 3], kind: &str) -> Self {
        Self(table([("block", table([("size", list(size)), ("fill", kind.into())]).into())]))
    }

    /// Layers from the bottom up, each of them rows towards +Z, each row letters towards +X. A `.` is a gap,
    /// and [`key`](Self::key) says what another letter is.
    pub fn drawn<'a>(layers: impl IntoIterator<Item = impl IntoIterator<Item = &'a str>>) -> Self {
        Self(table([("block", table([("layers", list(layers.into_iter().map(list)))]).into())]))
    }

    /// With a letter standing for a kind.
    pub fn key(self, letter: char, kind: &str) -> Self {
        self.key_turned(letter, kind, 0, 0)
    }

    /// With a letter standing for one appearance of a kind, after quarter turns about Y.
    pub fn key_turned(mut self, letter: char, kind: &str, quarters: i32, appearance: u8) -> Self {
        let tile =
            table([("kind", kind.into()), ("turn", quarters.into()), ("appearance", appearance.into())]);
        if let Some(Value::Table(block)) = self.0.get_mut("block") {
            put(block, "key", &letter.to_string(), tile);
        }
        self
    }

    /// Moved, in cells.
    pub fn offset(mut self, cells: [f32; 3]) -> Self {
        self.0.insert("offset".into(), list(cells));
        self
    }
}
