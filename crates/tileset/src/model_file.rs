//! How a file's model lies in its cell.

use crate::Model;
use crate::document::offer;
use tilecraft_grid::Orientation;
use tilecraft_stream::asset::AssetPath;

/// In cells.
const MAX_REACH: f32 = 4096.0;

/// The file behind one appearance of a kind, and how its model lies in the cell.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelFile {
    pub(crate) file: AssetPath,
    pub(crate) hide: Vec<String>,
    pub(crate) scale: [f32; 3],
    pub(crate) turn: u8,
    pub(crate) cell_size: [f32; 3],
    pub(crate) offset: [f32; 3],
}

impl ModelFile {
    /// From the tileset's folder.
    pub fn file(&self) -> &AssetPath {
        &self.file
    }

    /// The names of the nodes to leave out, with all that hangs from them.
    pub fn hidden_nodes(&self) -> &[String] {
        &self.hide
    }

    /// From the file's units to a [`Model`]'s, as the rows `[x, y, z, translation]` of an affine matrix.
    pub fn matrix(&self) -> [[f32; 4]; 3] {
        let (turn, factors) = (self.orientation().matrix(), self.stretch());
        std::array::from_fn(|row| {
            let [x, y, z] = [0, 1, 2].map(|column| turn[row][column] as f32 * factors[column]);
            [x, y, z, self.offset[row]]
        })
    }

    fn orientation(&self) -> Orientation {
        Orientation::turn_y(self.turn.into())
    }

    /// The factors along the file's own axes, which come before the turn.
    fn stretch(&self) -> [f32; 3] {
        let cell = self.orientation().inverse().apply_size(self.cell_size);
        [0, 1, 2].map(|axis| self.scale[axis] / cell[axis])
    }

    /// Fails if the file lacks a node that is to be hidden, or is plainly in the wrong units.
    pub(crate) fn check(&self, file: &Model) -> Result<(), String> {
        let ([low, high], stretch) = (file.bounds().unwrap_or_default(), self.stretch());
        let reach = |axis: usize| {
            low[axis].abs().max(high[axis].abs()) * stretch[axis].abs() + self.offset[axis].abs()
        };
        let reach = reach(0).max(reach(1)).max(reach(2));
        if reach > MAX_REACH {
            return Err(format!(
                "it would reach {reach:.0} cells from its own; correct `cell_size`, `scale` or `offset`"
            ));
        }
        let names = || file.nodes.iter().map(|node| node.name.as_str());
        match self.hide.iter().find(|hidden| names().all(|name| name != *hidden)) {
            Some(hidden) => Err(format!("it has no node `{hidden}` to hide{}", offer(hidden, names()))),
            None => Ok(()),
        }
    }

    pub(crate) fn apply(&self, file: &Model) -> Model {
        let is_hidden = |node: Option<usize>| {
            let nodes = std::iter::successors(node, |&node| file.nodes.get(node)?.parent);
            nodes
                .take(file.nodes.len())
                .filter_map(|node| file.nodes.get(node))
                .any(|node| self.hide.contains(&node.name))
        };
        let mut model = Model::default();
        for part in file.parts.iter().filter(|part| !is_hidden(part.node)) {
            model.part_mut(part.material.clone()).append(
                part,
                self.stretch(),
                self.orientation(),
                self.offset,
            );
        }
        model
    }
}
