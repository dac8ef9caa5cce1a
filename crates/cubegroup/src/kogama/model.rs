//! A model as a list of rows.

use super::Cube;
use crate::{Row, rows_of_cells, rows_of_map};
use tilecraft_grid::{CellPos, Chunk, Map};

/// Rows of cubes in the order of a file, which need not be sorted and may overlap.
///
/// One that was read from the official format writes back to the bytes that it came from.
/// [`regrouped`](Self::regrouped) gives the one canonical form of its cubes.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    rows: Vec<Row<Cube>>,
    /// The rows that a file spelt out though a short form applied, ascending, with their flags.
    pub(super) long_forms: Vec<(usize, u8)>,
    scale: f32,
}

impl Model {
    /// These rows, in this order.
    pub fn from_rows(rows: Vec<Row<Cube>>) -> Self {
        Self { rows, long_forms: Vec::new(), scale: 1.0 }
    }

    /// The canonical rows of cubes in any order. Of two in one cell the later counts.
    pub fn from_cubes(cubes: impl IntoIterator<Item = (CellPos, Cube)>) -> Self {
        let (mut cubes, mut rows) = (Vec::from_iter(cubes), Vec::new());
        rows_of_cells(&mut cubes, &mut rows);
        Self::from_rows(rows)
    }

    /// The canonical rows of a map.
    pub fn from_map<C: Chunk<Value = Cube>>(map: &Map<Cube, C>) -> Self {
        let mut rows = Vec::new();
        rows_of_map(map, &mut rows);
        Self::from_rows(rows)
    }

    /// With another scale. Only `.ktm` stores it.
    #[must_use]
    pub fn with_scale(self, scale: f32) -> Self {
        Self { scale, ..self }
    }

    /// The size of a cube; 1 unless a `.ktm` file says otherwise.
    pub fn scale(&self) -> f32 {
        self.scale
    }

    /// The rows.
    pub fn rows(&self) -> &[Row<Cube>] {
        &self.rows
    }

    /// The cubes of each row in turn. Where a cell comes twice, the later counts.
    pub fn cubes(&self) -> impl Iterator<Item = (CellPos, Cube)> {
        self.rows.iter().flat_map(|row| row.cells().map(|pos| (pos, *row.value())))
    }

    /// The same cubes in canonical rows: sorted, joined, and with no cell twice.
    #[must_use]
    pub fn regrouped(&self) -> Self {
        Self::from_cubes(self.cubes()).with_scale(self.scale)
    }

    /// The first cell that two rows fill, and how many cubes give way to another.
    pub(super) fn overlap(&self) -> Option<(CellPos, u64)> {
        let mut spans: Vec<_> = self.rows.iter().map(|row| (row.start(), row.end())).collect();
        spans.sort_unstable();
        let (mut reached, mut overlap) = (None, None);
        for (start, end) in spans {
            if let Some(reached) = reached.filter(|reached| *reached >= start) {
                overlap.get_or_insert((start, 0)).1 += u64::from(end.min(reached).x.abs_diff(start.x)) + 1;
            }
            reached = reached.max(Some(end));
        }
        overlap
    }
}
