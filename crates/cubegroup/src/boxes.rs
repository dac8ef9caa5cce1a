//! Solid cells as few boxes, for colliders.

use tilecraft_grid::{Chunk, ChunkSize, LocalBox, LocalPos};

/// Cells along the side of the part that is merged at once: a row of it is one `u64`.
const SIDE: u32 = 64;

/// Covers the solid cells of a chunk, each exactly once, with few boxes.
///
/// A box grows along x, then z, then y, and spans at most 64 cells. Values do not matter: all
/// solid cells merge.
///
/// ```
/// use tilecraft_cubegroup::BoxMerger;
/// use tilecraft_grid::{CellBox, ChunkKey, LocalBox, Map};
///
/// let mut map: Map<char> = Map::default();
/// map.fill(CellBox::new([0, 0, 0], [9, 2, 9]), '#')?;
/// map.fill(CellBox::new([0, 2, 0], [9, 2, 9]), '~')?;
/// map.set([4, 0, 4], '$');
///
/// let mut boxes = Vec::new();
/// BoxMerger::new().merge_chunk(&**map.chunk(ChunkKey::ZERO).unwrap(), |cell| *cell != '~', &mut boxes);
/// assert_eq!(boxes, [LocalBox::new([0, 0, 0], [9, 1, 9])]);
/// # Ok::<(), tilecraft_grid::EditError>(())
/// ```
#[derive(Clone, Debug)]
pub struct BoxMerger {
    /// `[y][z]` with a bit for each x. All zero between calls, since merging uses the bits up.
    rows: Vec<[u64; SIDE as usize]>,
}

impl BoxMerger {
    /// A merger with 32 kB of working memory.
    pub fn new() -> Self {
        Self { rows: vec![[0; SIDE as usize]; SIDE as usize] }
    }

    /// Replaces `out` with the boxes of a chunk. `is_solid` may be called once for many cells.
    pub fn merge_chunk<C: Chunk>(
        &mut self,
        chunk: &C,
        mut is_solid: impl FnMut(&C::Value) -> bool,
        out: &mut Vec<LocalBox>,
    ) {
        out.clear();
        let whole = chunk.size().local_box();
        let filled =
            if whole.size().iter().all(|cells| *cells <= SIDE) { Some(whole) } else { chunk.bounds() };
        for part in filled.into_iter().flat_map(parts) {
            let origin = part.min();
            chunk.for_each_span(part, |span, value| {
                if is_solid(value) {
                    let (min, max) = (span.min(), span.max());
                    let bits = u64::MAX >> (SIDE - span.size()[0]) << (min.x - origin.x);
                    for layer in &mut self.rows[(min.y - origin.y) as usize..=(max.y - origin.y) as usize] {
                        let rows = &mut layer[(min.z - origin.z) as usize..=(max.z - origin.z) as usize];
                        rows.iter_mut().for_each(|row| *row |= bits);
                    }
                }
            });
            self.drain(part, out);
        }
    }

    /// Replaces `out` with the boxes of a chunk in a slice with no border: x runs fastest, then z,
    /// then y.
    ///
    /// # Panics
    /// If there is not exactly one item for each cell.
    pub fn merge<T>(
        &mut self,
        cells: &[T],
        size: ChunkSize,
        mut is_solid: impl FnMut(&T) -> bool,
        out: &mut Vec<LocalBox>,
    ) {
        assert_eq!(cells.len(), size.volume(), "the slice must have one item for each cell of {size}");
        out.clear();
        for part in parts(size.local_box()) {
            let [xs, ys, zs] = part.ranges();
            for (layer, y) in self.rows.iter_mut().zip(ys) {
                for (bits, z) in layer.iter_mut().zip(zs.clone()) {
                    let row = &cells[size.index_of(LocalPos::new(xs.start, y, z))..][..xs.len()];
                    *bits = row
                        .iter()
                        .enumerate()
                        .fold(0, |bits, (x, cell)| bits | u64::from(is_solid(cell)) << x);
                }
            }
            self.drain(part, out);
        }
    }

    fn drain(&mut self, part: LocalBox, out: &mut Vec<LocalBox>) {
        let ([_, height, depth], origin) = (part.size().map(|cells| cells as usize), part.min());
        for (y, z) in (0..height).flat_map(|y| (0..depth).map(move |z| (y, z))) {
            while let row @ 1.. = self.rows[y][z] {
                let x = row.trailing_zeros();
                let width = (row >> x).trailing_ones();
                let run = u64::MAX >> (SIDE - width) << x;
                let has_run = |row: &u64| row & run == run;
                let zs = z..z + self.rows[y][z..depth].iter().take_while(|row| has_run(row)).count();
                let layers = self.rows[y..height]
                    .iter()
                    .take_while(|layer| layer[zs.clone()].iter().all(has_run))
                    .count();
                for layer in &mut self.rows[y..y + layers] {
                    layer[zs.clone()].iter_mut().for_each(|row| *row &= !run);
                }
                let min = [origin.x + x, origin.y + y as u32, origin.z + z as u32];
                out.push(LocalBox::new(
                    min,
                    [min[0] + width - 1, min[1] + layers as u32 - 1, min[2] + zs.len() as u32 - 1],
                ));
            }
        }
    }
}

impl Default for BoxMerger {
    fn default() -> Self {
        Self::new()
    }
}

/// Cuts `area` into parts of at most [`SIDE`] cells a side.
fn parts(area: LocalBox) -> impl Iterator<Item = LocalBox> {
    let first = area.min().to_array();
    LocalBox::new([0; 3], area.size().map(|cells| (cells - 1) / SIDE)).iter().map(move |part| {
        let min = [0, 1, 2].map(|axis| first[axis] + part.to_array()[axis] * SIDE);
        LocalBox::new(min, area.max().min_each(min.map(|v| v + SIDE - 1).into()))
    })
}
