//! The table of kinds and materials.

use super::{Boxes, Kind, KindId, Material, MaterialId, Tile};
use crate::KindError;
use std::collections::HashMap;
use std::ops::Index;

/// Every kind and material of a world, by id and by name. Ids count up from 0 and never change.
///
/// ```
/// use tilecraft_grid::{Cube, Kind, KindTable, Look, Material, Tile};
///
/// let mut kinds = KindTable::new();
/// let grey = kinds.set_material(Material::new("stone", [128, 128, 128, 255]))?;
/// let stone = kinds.add(Kind::new("stone", Look::Cube(Cube::solid(grey))).with_tags(["ground"]))?;
///
/// assert_eq!(kinds.find("stone"), Some(stone));
/// assert!(kinds[Tile::new(stone).kind()].has_tag("ground"));
/// # Ok::<(), tilecraft_grid::KindError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct KindTable {
    kinds: Vec<Kind>,
    kind_ids: HashMap<String, KindId>,
    materials: Vec<Material>,
    material_ids: HashMap<String, MaterialId>,
}

impl KindTable {
    /// An empty table.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a kind.
    ///
    /// # Errors
    /// If its name is taken, and as for [`set`](Self::set).
    pub fn add(&mut self, kind: Kind) -> Result<KindId, KindError> {
        if self.kind_ids.contains_key(&kind.name) {
            Err(KindError::Duplicate(kind.name))
        } else {
            self.set(kind)
        }
    }

    /// Adds a kind, or replaces the one with its name and keeps that id.
    ///
    /// # Errors
    /// If the table is full, lacks one of the kind's materials, or has its name as an alias.
    pub fn set(&mut self, kind: Kind) -> Result<KindId, KindError> {
        let of_boxes = kind.boxes().into_iter().flat_map(Boxes::materials);
        if kind.materials().iter().copied().chain(of_boxes).any(|id| self.material(id).is_none()) {
            return Err(KindError::UnknownMaterial(kind.name));
        }
        if let Some(id) = self.find(&kind.name) {
            if self.kinds[id.index()].name != kind.name {
                return Err(KindError::Duplicate(kind.name));
            }
            self.kinds[id.index()] = kind;
            return Ok(id);
        }
        let id = KindId::from_index(self.kinds.len()).ok_or_else(|| KindError::Full(kind.name.clone()))?;
        self.kind_ids.insert(kind.name.clone(), id);
        self.kinds.push(kind);
        Ok(id)
    }

    /// Lets [`find`](Self::find) know a kind by another name too, such as one that it used to have. It
    /// does nothing, and returns false, if the name is taken or there is no such kind.
    pub fn add_alias(&mut self, alias: &str, id: KindId) -> bool {
        let is_free = self.find(alias).is_none() && self.get(id).is_some();
        self.kind_ids.extend(is_free.then(|| (alias.to_owned(), id)));
        is_free
    }

    /// The kind with this id.
    #[inline]
    pub fn get(&self, id: KindId) -> Option<&Kind> {
        self.kinds.get(id.index())
    }

    /// Whether a tile is of a [smooth](crate::Look::Smooth) kind.
    #[inline]
    pub fn is_smooth(&self, tile: Tile) -> bool {
        self.get(tile.kind()).is_some_and(Kind::is_smooth)
    }

    /// The id of the kind with this name or alias.
    pub fn find(&self, name: &str) -> Option<KindId> {
        self.kind_ids.get(name).copied()
    }

    /// Every kind, by id.
    pub fn iter(&self) -> impl Iterator<Item = (KindId, &Kind)> {
        (0..).map_while(KindId::from_index).zip(&self.kinds)
    }

    /// How many kinds there are.
    pub fn len(&self) -> usize {
        self.kinds.len()
    }

    /// Whether there are no kinds.
    pub fn is_empty(&self) -> bool {
        self.kinds.is_empty()
    }

    /// Adds a material, or replaces the one with its name and keeps that id.
    ///
    /// # Errors
    /// If the table is full.
    pub fn set_material(&mut self, material: Material) -> Result<MaterialId, KindError> {
        if let Some(id) = self.find_material(&material.name) {
            self.materials[id.index()] = material;
            return Ok(id);
        }
        if self.materials.len() == MaterialId::COUNT {
            return Err(KindError::Full(material.name));
        }
        let id = MaterialId(self.materials.len() as u32);
        self.material_ids.insert(material.name.clone(), id);
        self.materials.push(material);
        Ok(id)
    }

    /// The material with this id.
    #[inline]
    pub fn material(&self, id: MaterialId) -> Option<&Material> {
        self.materials.get(id.index())
    }

    /// The id of the material with this name.
    pub fn find_material(&self, name: &str) -> Option<MaterialId> {
        self.material_ids.get(name).copied()
    }

    /// Every material, by [`MaterialId::index`].
    pub fn materials(&self) -> &[Material] {
        &self.materials
    }
}

impl Index<KindId> for KindTable {
    type Output = Kind;

    fn index(&self, id: KindId) -> &Kind {
        &self.kinds[id.index()]
    }
}
