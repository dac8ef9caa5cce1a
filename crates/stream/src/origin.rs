//! Single-precision positions that stay exact anywhere in the world.

use tilecraft_grid::{CellPos, ChunkKey, ChunkSize};

/// The cell that an engine's coordinates are counted from.
///
/// An `f32` cannot tell 16,777,216 from 16,777,217. So everything in a chunk is relative to the chunk,
/// each chunk is placed relative to this, and this follows the camera.
///
/// ```
/// use tilecraft_stream::Origin;
///
/// let mut origin = Origin::new([1.0; 3]);
/// origin.follow([16_777_200.0, 0.0, 0.0], 1000.0);
/// assert_eq!(origin.cell([16_777_217, 0, 0])[0] - origin.cell([16_777_216, 0, 0])[0], 1.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Origin {
    cell: CellPos,
    cell_size: [f64; 3],
}

impl Origin {
    /// At cell 0,0,0 of a world whose cells have these sides.
    pub fn new(cell_size: [f32; 3]) -> Self {
        Self { cell: CellPos::ZERO, cell_size: cell_size.map(f64::from) }
    }

    /// The cell whose low corner is the engine's zero.
    pub fn position(&self) -> CellPos {
        self.cell
    }

    /// Moves to the cell at `point`, which is in the world's units, if that is more than `distance` away
    /// along any axis. Place every chunk again then, and add the result to whatever else the engine holds.
    pub fn follow(&mut self, point: [f64; 3], distance: f32) -> Option<[f32; 3]> {
        self.to_engine(point).iter().any(|v| v.abs() > distance).then_some(())?;
        let cell = CellPos::containing(std::array::from_fn(|a| point[a] / self.cell_size[a]))?;
        (cell != self.cell).then(|| self.move_to(cell))
    }

    /// Moves to a cell, as before a game begins far from 0,0,0. The result is as for [`follow`](Self::follow).
    pub fn move_to(&mut self, cell: impl Into<CellPos>) -> [f32; 3] {
        let old = std::mem::replace(&mut self.cell, cell.into());
        self.cell(old)
    }

    fn place(&self, cell: [i64; 3]) -> [f32; 3] {
        let own = self.cell.to_array();
        std::array::from_fn(|a| ((cell[a] - i64::from(own[a])) as f64 * self.cell_size[a]) as f32)
    }

    /// A cell's low corner in the engine.
    pub fn cell(&self, cell: impl Into<CellPos>) -> [f32; 3] {
        self.place(cell.into().to_array().map(i64::from))
    }

    /// A chunk's low corner in the engine.
    pub fn chunk(&self, size: ChunkSize, key: ChunkKey) -> [f32; 3] {
        self.place(size.origin(key))
    }

    /// A point of the world in the engine.
    pub fn to_engine(&self, point: [f64; 3]) -> [f32; 3] {
        let own = self.to_world([0.0; 3]);
        std::array::from_fn(|a| (point[a] - own[a]) as f32)
    }

    /// A point of the engine in the world, as a [`Viewer`](crate::Viewer) takes it.
    pub fn to_world(&self, point: [f32; 3]) -> [f64; 3] {
        let own = self.cell.to_array();
        std::array::from_fn(|a| f64::from(own[a]) * self.cell_size[a] + f64::from(point[a]))
    }
}
