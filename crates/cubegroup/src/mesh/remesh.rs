//! Which meshes a change of materials puts out of date.

use tilecraft_grid::{Material, MaterialId};

/// What must be meshed again for one chunk, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remesh {
    /// Its materials are as they were.
    Nothing,
    /// The chunk itself.
    Chunk,
    /// Its neighbours too. A material has come to show or to hide the faces behind it, as when its texture
    /// turns out to have holes, and that reaches across a chunk's border.
    Neighbours,
}

impl Remesh {
    /// For a chunk with the `used` materials, once a table's `old` materials have become the `new` ones.
    pub fn after(old: &[Material], new: &[Material], used: impl IntoIterator<Item = MaterialId>) -> Self {
        let each = used.into_iter().map(|id| match (old.get(id.index()), new.get(id.index())) {
            (old, new) if old == new => Self::Nothing,
            (old, new) if old.map(Material::is_transparent) == new.map(Material::is_transparent) => {
                Self::Chunk
            }
            _ => Self::Neighbours,
        });
        each.max().unwrap_or(Self::Nothing)
    }
}
