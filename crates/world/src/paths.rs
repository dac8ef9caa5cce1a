//! The centre lines of paths, and finding a way for a new one.

use crate::{Premise, Transaction, World, WorldError, WorldView};
use tilecraft_brush::Point;

impl WorldView {
    /// The centre lines of a network, as [`World::trace`] gives them.
    ///
    /// # Errors
    /// If there is no such network, or the ground under it is not loaded.
    pub fn trace(&self, name: &str) -> Result<Vec<Vec<[f64; 3]>>, WorldError> {
        self.contents().require_named(name)?;
        self.contents().require(self.scene().in_stacks(&self.brushes().trace_needs(name)?))?;
        Ok(self.brushes().trace(name, self.contents())?)
    }
}

impl World {
    /// The centre lines of a network of any path style: one for each stretch between ends and junctions, and for each
    /// ring. Points are in cells, at most half a cell apart, and on the running surface. The middle of cell 0 is 0.5.
    ///
    /// # Errors
    /// If there is no such network, or the ground under it is not loaded.
    pub fn trace(&self, name: &str) -> Result<Vec<Vec<[f64; 3]>>, WorldError> {
        self.view().trace(name)
    }

    /// The transaction that lays a path between two points, within its style's gradient and radius. It adds ordinary
    /// nodes and edges to the network `name`.
    ///
    /// # Errors
    /// If no way is found, the style is not one for paths, or the ground around the points is not loaded.
    pub fn connecting(
        &mut self,
        name: &str,
        style: &str,
        ends: [Point; 2],
    ) -> Result<Transaction, WorldError> {
        let [from, to] = ends;
        self.contents().require(self.scene().in_stacks(&self.brushes().connect_needs(from, to)))?;
        let points = self.brushes().connect(style, from, to, self.contents())?;
        let ground = self.assuming(Premise::Columns(self.brushes().connect_area(from, to)))?;
        Ok(ground.then(self.describing(|edit| edit.add_path(name, style, &points))?.0))
    }
}
