//! Nodes as JSON. There may be millions, so they are written directly.

use super::spool::List;
use super::{ExportError, Exporter};
use std::fmt::{self, Debug, Display};

pub(super) const UNTURNED: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

/// Its numbers are finite.
pub(super) struct Node<'a> {
    /// As JSON.
    pub(super) name: &'a str,
    pub(super) mesh: Option<usize>,
    pub(super) translation: [f64; 3],
    pub(super) rotation: [f32; 4],
    pub(super) scale: [f32; 3],
    pub(super) children: &'a [usize],
    /// Further keys as JSON, each with a comma before it.
    pub(super) more: &'a str,
}

impl<'a> Node<'a> {
    pub(super) fn named(name: &'a str) -> Self {
        Self {
            name,
            mesh: None,
            translation: [0.0; 3],
            rotation: UNTURNED,
            scale: [1.0; 3],
            children: &[],
            more: "",
        }
    }
}

/// Writes a list unless it has its default. `Debug` gives a float's shortest exact form, which is valid JSON.
fn list<T: Debug + PartialEq>(
    f: &mut fmt::Formatter<'_>,
    key: &str,
    values: &[T],
    default: &[T],
) -> fmt::Result {
    if values == default {
        return Ok(());
    }
    write!(f, r#","{key}":"#)?;
    values
        .iter()
        .enumerate()
        .try_for_each(|(i, value)| write!(f, "{}{value:?}", if i == 0 { '[' } else { ',' }))?;
    f.write_str("]")
}

impl Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, r#"{{"name":{}"#, self.name)?;
        self.mesh.iter().try_for_each(|mesh| write!(f, r#","mesh":{mesh}"#))?;
        list(f, "translation", &self.translation, &[0.0; 3])?;
        list(f, "rotation", &self.rotation, &UNTURNED)?;
        list(f, "scale", &self.scale, &[1.0; 3])?;
        list(f, "children", self.children, &[])?;
        write!(f, "{}}}", self.more)
    }
}

impl Exporter<'_> {
    pub(super) fn add(&mut self, node: &Node<'_>) -> Result<usize, ExportError> {
        self.meshes.glb.push(List::Nodes, node)
    }

    /// From cells to the game's units.
    pub(super) fn in_units(&self, cells: [f32; 3]) -> [f64; 3] {
        [0, 1, 2].map(|axis| f64::from(cells[axis]) * self.cell_size[axis])
    }
}
