//! Equal cells along X as rows, in the order of z, then y, then x.

use tilecraft_grid::{CellPos, Chunk, ChunkKey, LocalPos, Map, Value};

/// The most cells in a row. A longer run is cut from its low end: 127 is 63 + 63 + 1.
pub const MAX_ROW: u8 = 63;

/// From 1 to [`MAX_ROW`] equal cells, side by side along X.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Row<T> {
    start: CellPos,
    count: u8,
    value: T,
}

impl<T> Row<T> {
    /// `None` if `count` is 0 or above [`MAX_ROW`], or the row would pass `i32::MAX`.
    pub fn new(start: impl Into<CellPos>, count: u8, value: T) -> Option<Self> {
        let start = start.into();
        let fits = (1..=MAX_ROW).contains(&count) && start.x.checked_add(i32::from(count) - 1).is_some();
        fits.then_some(Self { start, count, value })
    }

    /// The cell with the lowest x.
    pub fn start(&self) -> CellPos {
        self.start
    }

    /// The cell with the highest x.
    pub fn end(&self) -> CellPos {
        CellPos { x: self.start.x + (i32::from(self.count) - 1), ..self.start }
    }

    /// The number of cells.
    pub fn count(&self) -> u8 {
        self.count
    }

    /// What each cell holds.
    pub fn value(&self) -> &T {
        &self.value
    }

    /// The cells, from the lowest x up.
    pub fn cells(&self) -> impl Iterator<Item = CellPos> + use<T> {
        let start = self.start;
        (start.x..=self.end().x).map(move |x| CellPos { x, ..start })
    }
}

/// Adds `count` cells from `start` on, which come after all those in `rows`.
#[inline]
fn append<T: Clone + PartialEq>(rows: &mut Vec<Row<T>>, mut start: CellPos, mut count: u32, value: &T) {
    if let Some(last) = rows.last_mut()
        && last.end().offset([1, 0, 0]) == Some(start)
        && last.value == *value
    {
        let taken = count.min(u32::from(MAX_ROW - last.count));
        last.count += taken as u8;
        (start.x, count) = (start.x.wrapping_add_unsigned(taken), count - taken);
    }
    while count > 0 {
        let taken = count.min(MAX_ROW.into());
        rows.push(Row { start, count: taken as u8, value: value.clone() });
        (start.x, count) = (start.x.wrapping_add_unsigned(taken), count - taken);
    }
}

/// Replaces `out` with the rows of a list of cells in any order, which it sorts. O(n log n).
///
/// Of several values for one cell the last counts. Returns how many were passed over for that.
///
/// ```
/// use tilecraft_cubegroup::rows_of_cells;
///
/// let mut cells = [([2, 0, 0], 'a'), ([0, 0, 0], 'b'), ([1, 0, 0], 'a')].map(|(at, v)| (at.into(), v));
/// let mut rows = Vec::new();
/// rows_of_cells(&mut cells, &mut rows);
/// assert_eq!(rows.iter().map(|row| (*row.value(), row.count())).collect::<Vec<_>>(), [('b', 1), ('a', 2)]);
/// ```
pub fn rows_of_cells<T: Clone + PartialEq>(cells: &mut [(CellPos, T)], out: &mut Vec<Row<T>>) -> usize {
    out.clear();
    cells.sort_by_key(|(pos, _)| *pos);
    let mut passed_over = 0;
    for one_cell in cells.chunk_by(|a, b| a.0 == b.0) {
        let (pos, value) = &one_cell[one_cell.len() - 1];
        append(out, *pos, 1, value);
        passed_over += one_cell.len() - 1;
    }
    passed_over
}

/// Equal cells along X within one chunk.
struct Run<'a, T> {
    start: CellPos,
    count: u32,
    value: &'a T,
}

/// Replaces `out` with the rows of a map. They run on across chunk borders, so they do not depend on
/// the chunk size.
///
/// It works on the runs that chunks store, one layer of chunks at a time, and never on single cells
/// or on empty space.
pub fn rows_of_map<T: Value, C: Chunk<Value = T>>(map: &Map<T, C>, out: &mut Vec<Row<T>>) {
    out.clear();
    let size = map.chunk_size();
    let mut chunks: Vec<(ChunkKey, &C)> = map.chunks().map(|(key, chunk)| (key, &**chunk)).collect();
    chunks.sort_unstable_by_key(|(key, _)| *key);
    let mut runs = Vec::new();
    for layer in chunks.chunk_by(|a, b| a.0.z == b.0.z) {
        for &(key, chunk) in layer {
            // Only the chunk's corner can lie beyond `i32`; its filled cells do not.
            let [x, y, z] = size.origin(key).map(|v| v as i32);
            let cell = |at: LocalPos| {
                CellPos::new(
                    x.wrapping_add_unsigned(at.x),
                    y.wrapping_add_unsigned(at.y),
                    z.wrapping_add_unsigned(at.z),
                )
            };
            chunk.for_each_span(size.local_box(), |span, value| {
                let [xs, ys, zs] = span.ranges();
                for y in ys {
                    let run =
                        |z| Run { start: cell(LocalPos::new(xs.start, y, z)), count: xs.len() as u32, value };
                    runs.extend(zs.clone().map(run));
                }
            });
        }
        runs.sort_unstable_by_key(|run| run.start);
        runs.drain(..).for_each(|run| append(out, run.start, run.count, run.value));
    }
}
