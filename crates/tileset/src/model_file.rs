//! How a file's model lies in its cell.

use crate::document::offer;
use crate::{Model, ModelMaterial, ModelNode, Part};
use tilecraft_grid::Orientation;
use tilecraft_stream::asset::AssetPath;

/// In cells.
const MAX_REACH: f32 = 4096.0;

/// The file behind one appearance of a kind, and how its model lies in the cell.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelFile {
    pub(crate) file: AssetPath,
    pub(crate) node: Option<String>,
    pub(crate) hide: Vec<String>,
    pub(crate) scale: [f32; 3],
    pub(crate) turn: u8,
    pub(crate) cell_size: [f32; 3],
    pub(crate) offset: [f32; 3],
    /// The quarter turns at which the placed model stands in its cell.
    pub(crate) copies: Vec<u8>,
    /// Whether the box around it collides in its place.
    pub(crate) is_boxed: bool,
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

    /// Whether a node of this name is left out, by `hide` or by a suffix such as `-colonly`.
    pub fn hides(&self, node: &str) -> bool {
        self.hide.iter().any(|own| own == node) || !ModelNode::new(node, None).is_drawn()
    }

    /// Whether the model is the file's whole scene, once. If not, because of `node` or `copies`, the
    /// [`matrix`](Self::matrix) does not place it: ask the world for its model.
    pub fn is_whole_scene(&self) -> bool {
        self.node.is_none() && self.copies == [0]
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

    /// Fails if the file lacks a node that is named, or is plainly in the wrong units.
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
        if let Some(node) = self.node.as_ref().filter(|node| file.find_node(node).is_none()) {
            return Err(format!("it has no node `{node}`{}", offer(node, names())));
        }
        match self.hide.iter().find(|hidden| names().all(|name| name != *hidden)) {
            Some(hidden) => Err(format!("it has no node `{hidden}` to hide{}", offer(hidden, names()))),
            None => Ok(()),
        }
    }

    /// What is drawn.
    pub(crate) fn apply(&self, file: &Model) -> Model {
        self.place(file, &file.drawn_parts(self.node.as_deref(), &self.hide))
    }

    /// What collides: the nodes that the file marks for that, or else what is drawn.
    pub(crate) fn collider(&self, file: &Model) -> Model {
        let marked = file.colliding_parts(self.node.as_deref(), &self.hide);
        let model = if marked.is_empty() { self.apply(file) } else { self.place(file, &marked) };
        match model.bounds() {
            Some(bounds) if self.is_boxed => Model::of_box(bounds, |_| ModelMaterial::default()),
            _ => model,
        }
    }

    fn place(&self, file: &Model, parts: &[&Part]) -> Model {
        let origin =
            self.node.as_ref().and_then(|node| file.find_node(node)).map_or([0.0; 3], |node| node.origin);
        let (turn, stretch) = (self.orientation(), self.stretch());
        let origin = turn.apply([0, 1, 2].map(|axis| origin[axis] * stretch[axis]));
        let offset = [0, 1, 2].map(|axis| self.offset[axis] - origin[axis]);
        let mut model = Model::default();
        for (&copy, part) in self.copies.iter().flat_map(|copy| parts.iter().map(move |part| (copy, part))) {
            let (both, moved) = (
                Orientation::turn_y((self.turn + copy).into()),
                Orientation::turn_y(copy.into()).apply(offset),
            );
            model.part_mut(part.material.clone()).append(part, stretch, both, moved);
        }
        model
    }
}
