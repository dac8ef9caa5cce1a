//! What each cell index looks like, prepared for the mesher.

use super::MeshError;
use super::quads::split_turn;
use super::shape::FaceShape;
use rustc_hash::FxHashMap;
use tilecraft_grid::{Cube, Face, KindTable, Material, MaterialId};

/// How much work a cube takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    /// Has no faces and hides none.
    Empty,
    /// Plain and opaque.
    Solid,
    /// Plain, of one transparent material.
    Clear,
    /// Plain, with a transparent face and several materials.
    Mixed,
    /// Has corners that moved.
    Shaped,
    /// Has no faces here, and hides those of water that lie against it.
    Smooth,
}

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub(super) class: Class,
    /// A bit for each transparent face.
    transparent: u8,
    pub(super) shape: Option<Box<[FaceShape; 6]>>,
}

impl Entry {
    const EMPTY: Self = Self { class: Class::Empty, transparent: 0, shape: None };

    pub(super) fn is_opaque(&self) -> bool {
        self.transparent == 0 && self.has_faces()
    }

    pub(super) fn has_faces(&self) -> bool {
        !matches!(self.class, Class::Empty | Class::Smooth)
    }

    pub(super) fn is_transparent(&self, face: Face) -> bool {
        self.transparent >> face.index() & 1 != 0
    }

    fn face(&self, face: Face) -> Option<&FaceShape> {
        self.shape.as_ref().map(|faces| &faces[face.index()])
    }
}

/// Gives a cube to each `u16` in a slice of cells, for [`Mesher::mesh`](crate::Mesher::mesh).
///
/// Index 0 is empty. Meshing is fastest when plain opaque cubes come first.
#[derive(Clone, Debug)]
pub struct Palette {
    pub(super) entries: Vec<Entry>,
    /// Apart from `entries`, as the only thing that most quads look up.
    pub(super) materials: Vec<[MaterialId; 6]>,
    /// Every index from 1 to this is [`Class::Solid`].
    pub(super) last_solid: u16,
    /// Whether two plain cubes have one material on the same face, so that cells of different
    /// indices may join.
    pub(super) shares_materials: bool,
    faces_of_material: FxHashMap<MaterialId, u8>,
}

impl Palette {
    /// A palette with only the empty index 0.
    pub fn new() -> Self {
        Self {
            entries: vec![Entry::EMPTY],
            materials: vec![[MaterialId(0); 6]],
            last_solid: 0,
            shares_materials: false,
            faces_of_material: FxHashMap::default(),
        }
    }

    /// Every kind of a table, unturned, at its [`index`](tilecraft_grid::KindId::index) plus one.
    ///
    /// # Errors
    /// If the table has more than 65,535 kinds.
    pub fn of_kinds(kinds: &KindTable) -> Result<Self, MeshError> {
        let mut palette = Self::new();
        for (_, kind) in kinds.iter() {
            match kind.cube() {
                Some(cube) => palette.push_from(cube, kinds)?,
                None => palette.push_empty()?,
            };
        }
        Ok(palette)
    }

    /// Adds a cube and returns its index. They count up from 1.
    ///
    /// # Errors
    /// If the palette is full, or a material is not below [`MaterialId::COUNT`].
    pub fn push(
        &mut self,
        cube: &Cube,
        is_transparent: impl Fn(MaterialId) -> bool,
    ) -> Result<u16, MeshError> {
        match cube.materials.iter().find(|material| material.index() >= MaterialId::COUNT) {
            Some(&material) => Err(MeshError::MaterialTooLarge(material)),
            None => self.push_turned(cube, is_transparent),
        }
    }

    /// For a cube whose materials may carry turns.
    pub(super) fn push_turned(
        &mut self,
        cube: &Cube,
        is_transparent: impl Fn(MaterialId) -> bool,
    ) -> Result<u16, MeshError> {
        let index = self.next_index()?;
        let transparent =
            (0..6).fold(0, |bits, face| bits | u8::from(is_transparent(cube.materials[face])) << face);
        let one_material = cube.materials == [cube.materials[0]; 6];
        let class = match transparent {
            _ if !cube.corners.is_plain() => Class::Shaped,
            0 => Class::Solid,
            _ if one_material => Class::Clear,
            _ => Class::Mixed,
        };
        let mut shape = None;
        if class == Class::Shaped {
            shape = Some(Box::new(Face::ALL.map(|face| FaceShape::new(cube.corners, face))));
        } else if one_material {
            self.note_faces(cube.materials[0], 0b11_1111);
        } else {
            (0..6).for_each(|face| self.note_faces(cube.materials[face], 1 << face));
        }
        if class == Class::Solid && self.last_solid + 1 == index {
            self.last_solid = index;
        }
        self.entries.push(Entry { class, transparent, shape });
        self.materials.push(cube.materials);
        Ok(index)
    }

    /// Adds an index that has no faces and hides none, as for a cell that is drawn as a model.
    ///
    /// # Errors
    /// If the palette is full.
    pub fn push_empty(&mut self) -> Result<u16, MeshError> {
        let index = self.next_index()?;
        self.entries.push(Entry::EMPTY);
        self.materials.push([MaterialId(0); 6]);
        Ok(index)
    }

    pub(super) fn push_smooth(&mut self) -> u16 {
        let index = self.push_empty().expect("a block's cubes fit in a palette");
        self.entries[usize::from(index)].class = Class::Smooth;
        index
    }

    /// Removes every cube and keeps the memory.
    pub fn clear(&mut self) {
        self.entries.truncate(1);
        self.materials.truncate(1);
        self.faces_of_material.clear();
        (self.last_solid, self.shares_materials) = (0, false);
    }

    pub(super) fn push_from(&mut self, cube: &Cube, kinds: &KindTable) -> Result<u16, MeshError> {
        self.push_turned(cube, |id| kinds.material(split_turn(id).0).is_some_and(Material::is_transparent))
    }

    fn next_index(&self) -> Result<u16, MeshError> {
        u16::try_from(self.entries.len()).map_err(|_| MeshError::PaletteFull)
    }

    fn note_faces(&mut self, material: MaterialId, faces: u8) {
        let seen = self.faces_of_material.entry(material).or_default();
        self.shares_materials |= *seen & faces != 0;
        *seen |= faces;
    }

    #[inline]
    pub(super) fn entry(&self, index: u16) -> &Entry {
        &self.entries[usize::from(index)]
    }

    #[inline(always)]
    pub(super) fn material(&self, index: u16, face: Face) -> MaterialId {
        self.materials[usize::from(index)][face.index()]
    }

    /// Whether `face` of cube `own` is hidden by the cube `neighbour` across it.
    pub(super) fn hides(&self, own: u16, face: Face, neighbour: u16) -> bool {
        let (front, facing) = (self.entry(neighbour), face.opposite());
        if front.class == Class::Smooth {
            return self.entry(own).class == Class::Clear && face != Face::PosY;
        }
        let material = |index, face| split_turn(self.material(index, face)).0;
        let blocks = front.is_opaque()
            || front.is_transparent(facing) && material(neighbour, facing) == material(own, face);
        blocks && FaceShape::covers(front.face(facing), self.entry(own).face(face))
    }
}

impl Default for Palette {
    fn default() -> Self {
        Self::new()
    }
}
