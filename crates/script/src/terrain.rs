//! Ground from a height for each column.

use crate::noise::noise;
use tilecraft_brush::Rect;
use tilecraft_grid::{CellBox, Chunk, ChunkKey, ChunkSize, Fill, StackKey, Tile};
use tilecraft_store::layout::StoredKind;
use tilecraft_store::parallel;
use tilecraft_world::{Fragment, TileChunk, Tileset, WorldError};

const KINDS: [&str; 4] = ["stone", "dirt", "grass", "snow"];
const STONE: u8 = 1;
const DIRT: u8 = 2;
const GRASS: u8 = 3;
const SNOW: u8 = 4;
/// Cells of grass and dirt over the stone.
const SOIL: i32 = 3;

/// A rectangle of columns, from x = 0 and z = 0, each with a height.
///
/// It becomes grass over dirt over stone. Steep ground is bare, and so is ground near the snow line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Terrain {
    width: usize,
    /// The y of each column's top cell, row by row; `None` for a hole.
    tops: Vec<Option<i32>>,
    /// How full each top cell is. Ground of cubes has none.
    fills: Vec<Fill>,
    snow_line: Option<i32>,
    /// The z of the first row.
    first_row: i32,
    /// The y of the lowest cells.
    floor: i32,
    highest: Option<i32>,
    /// As a tile, the x and z of its column 0,0 in the whole.
    corner: Option<[i32; 2]>,
}

/// A value for each column, row by row.
fn each_column<T: Clone + Send>(width: u32, depth: u32, at: impl Fn(u32, u32) -> T + Sync + Send) -> Vec<T> {
    parallel::map(&Vec::from_iter(0..depth), |&z| Vec::from_iter((0..width).map(|x| at(x, z)))).concat()
}

impl Terrain {
    /// `top(x, z)` gives the y of a column's top cell, or `None` for no column.
    pub fn from_fn(width: u32, depth: u32, top: impl Fn(u32, u32) -> Option<i32> + Sync + Send) -> Self {
        Self::new(width, each_column(width, depth, top), Vec::new())
    }

    fn new(width: u32, tops: Vec<Option<i32>>, fills: Vec<Fill>) -> Self {
        let known = || tops.iter().flatten().copied();
        let (floor, highest) = (known().fold(0, i32::min), known().max());
        Self {
            width: width as usize,
            tops,
            fills,
            snow_line: None,
            first_row: 0,
            floor,
            highest,
            corner: None,
        }
    }

    /// Ground of the starter's smooth kinds. `height(x, z)` gives the y of the surface over the middle of a column.
    pub fn smooth(width: u32, depth: u32, height: impl Fn(u32, u32) -> Option<f64> + Sync + Send) -> Self {
        let whole = i64::from(Fill::STEPS);
        let column = |x, z| {
            let steps = ((height(x, z)? * whole as f64).round() as i64).saturating_sub(1);
            Some((i32::try_from(steps.div_euclid(whole)).ok()?, Fill::new(steps.rem_euclid(whole) as u8 + 1)))
        };
        let parted =
            |column: Option<(i32, Fill)>| column.map_or((None, Fill::FULL), |(top, fill)| (Some(top), fill));
        let (tops, fills) = each_column(width, depth, column).into_iter().map(parted).unzip();
        Self::new(width, tops, fills)
    }

    /// As some rows of larger ground: the first is at z = `first_row`, and columns reach down to
    /// `floor`. A band gives the same cells as the whole if it has a spare row on each side.
    #[must_use]
    pub fn into_band(self, first_row: i32, floor: i32) -> Self {
        Self { first_row, floor: floor.min(self.floor), ..self }
    }

    /// As one tile of larger ground, where its column 0,0 lies at `corner`. Its snow and rock then carry on those of the
    /// tiles beside it. A band of it needs two spare rows on each side.
    #[must_use]
    pub fn into_tile(self, corner: [i32; 2]) -> Self {
        Self { corner: Some(corner), ..self }
    }

    /// With columns that reach down to `floor`, or to the lowest top if that is lower.
    #[must_use]
    pub fn standing_on(self, floor: i32) -> Self {
        Self { floor: self.tops.iter().flatten().copied().fold(floor, i32::min), ..self }
    }

    /// With snow from about this height up.
    #[must_use]
    pub fn with_snow_line(self, y: i32) -> Self {
        Self { snow_line: Some(y), ..self }
    }

    /// The y of a column's top cell.
    pub fn top(&self, x: i32, z: i32) -> Option<i32> {
        *self.tops.get(self.index(x, z)?)?
    }

    fn index(&self, x: i32, z: i32) -> Option<usize> {
        let x = usize::try_from(x).ok().filter(|&x| x < self.width)?;
        let z = usize::try_from(z.checked_sub(self.first_row)?).ok()?;
        Some(z * self.width + x)
    }

    /// The box that its cells take. Columns stand on y = 0, or on the lowest top if that is lower.
    pub fn bounds(&self) -> Option<CellBox> {
        let highest = self.highest?;
        let last_row = self.first_row.saturating_add((self.tops.len() / self.width) as i32 - 1);
        Some(CellBox::new([0, self.floor, self.first_row], [self.width as i32 - 1, highest, last_row]))
    }

    /// The y of a column's top cell, less what that lacks of being full.
    fn height(&self, x: i32, z: i32) -> Option<f64> {
        let lacking = self.fills.get(self.index(x, z)?).map_or(0, |fill| Fill::STEPS - fill.steps());
        Some(f64::from(self.top(x, z)?) - f64::from(lacking) / f64::from(Fill::STEPS))
    }

    /// The kind of a column's top cell, and of the cells just under it. On smooth ground no step of the cells shows in it.
    fn cover(&self, x: i32, z: i32) -> Option<(u8, u8)> {
        let own = self.height(x, z)?;
        let step = |dx, dz| {
            let at = |steps: i32| self.height(x + steps * dx, z + steps * dz);
            match (at(-1), at(1)) {
                // Beyond a tile's edge, the ground is taken to go on as steeply.
                (None, Some(near)) if self.corner.is_some() => at(2).unwrap_or(near) - own,
                (Some(near), None) if self.corner.is_some() => at(-2).unwrap_or(near) - own,
                (before, after) => before.unwrap_or(own) - after.unwrap_or(own),
            }
        };
        let slope = step(1, 0).abs().max(step(0, 1).abs());
        // Level lines of snow and rock would look ruled, so they wander a few cells.
        let wander = || {
            let [left, back] = self.corner.unwrap_or_default();
            let (x, z) = (x.saturating_add(left) as f32, z.saturating_add(back) as f32);
            let cells = f64::from(9.0 * noise(1, x, z, 23.0) + 4.0 * noise(2, x, z, 6.0));
            if self.fills.is_empty() { cells.trunc() - 6.0 } else { cells - 7.0 }
        };
        let below_snow = self.snow_line.map_or(f64::MAX, |line| f64::from(line) - own);
        Some(match if below_snow < 20.0 { below_snow + wander() } else { below_snow } {
            ..0.5 if slope < 4.5 => (SNOW, STONE),
            ..10.5 => (STONE, STONE),
            _ if slope >= 3.5 => (STONE, STONE),
            _ => (GRASS, DIRT),
        })
    }

    /// Builds its cells, in parallel. `progress` hears how many rows of chunks are done, and of how many.
    ///
    /// # Errors
    /// If they would be too many to hold.
    pub fn to_fragment(
        &self,
        size: ChunkSize,
        mut progress: impl FnMut(u64, u64),
    ) -> Result<Fragment, WorldError> {
        self.build_all(size, &mut progress)
    }

    fn build_all(&self, size: ChunkSize, progress: &mut dyn FnMut(u64, u64)) -> Result<Fragment, WorldError> {
        let mut fragment = Fragment::new(size);
        let Some(bounds) = self.bounds() else { return Ok(fragment) };
        fragment.cells.check_fill(bounds)?;
        let stacks: Vec<_> = Rect::from(bounds).stacks(size).collect();
        let rows: Vec<_> = stacks.chunk_by(|a, b| a.z == b.z).collect();
        for (done, row) in (1..).zip(&rows) {
            self.build_stacks(row, bounds, &mut fragment)?;
            progress(done, rows.len() as u64);
        }
        Ok(fragment)
    }

    /// Adds to `fragment` the whole stacks of chunks that touch `columns`, built in parallel.
    ///
    /// # Errors
    /// If the fragment's table of kinds is full.
    pub fn build(&self, columns: Rect, fragment: &mut Fragment) -> Result<(), WorldError> {
        let Some(bounds) = self.bounds() else { return Ok(()) };
        let stacks: Vec<_> =
            columns.intersection(bounds.into()).stacks(fragment.cells.chunk_size()).collect();
        self.build_stacks(&stacks, bounds, fragment)
    }

    fn build_stacks(
        &self,
        stacks: &[StackKey],
        bounds: CellBox,
        fragment: &mut Fragment,
    ) -> Result<(), WorldError> {
        let (size, starter, mut tiles) = (fragment.cells.chunk_size(), Tileset::starter(), Vec::new());
        let suffix = if self.fills.is_empty() { "" } else { ".smooth" };
        for kind in KINDS.into_iter().filter_map(|name| starter.kinds().find(&format!("{name}{suffix}"))) {
            tiles.push(Tile::new(StoredKind::with_look(starter.kinds(), kind).define(&mut fragment.kinds)?));
        }
        // Each fill of each kind follows the full ones.
        for steps in (1..Fill::STEPS).rev().filter(|_| !self.fills.is_empty()) {
            tiles.extend(Vec::from_iter(
                tiles[..KINDS.len()].iter().map(|tile| tile.with_fill(Fill::new(steps))),
            ));
        }
        for (key, chunk) in
            parallel::map(stacks, |&stack| self.stack(stack, size, bounds, &tiles)).into_iter().flatten()
        {
            fragment.cells.insert_chunk(key, chunk)?;
        }
        Ok(())
    }

    fn stack(
        &self,
        stack: StackKey,
        size: ChunkSize,
        bounds: CellBox,
        tiles: &[Tile],
    ) -> Vec<(ChunkKey, TileChunk)> {
        let column = |column: tilecraft_brush::Column| {
            let top = self.top(column.x, column.z)?;
            let (surface, soil) = self.cover(column.x, column.z)?;
            let fill = self.fills.get(self.index(column.x, column.z)?);
            let lacking = fill.map_or(0, |fill| Fill::STEPS - fill.steps());
            // The surface over a thinly filled cell belongs to the cell below it.
            Some((top, (surface + lacking * KINDS.len() as u8, if fill.is_some() { surface } else { soil })))
        };
        let columns: Vec<_> = Rect::of_stack(stack, size).columns().map(column).collect();
        let Some(highest) = columns.iter().flatten().map(|column| column.0).max() else { return Vec::new() };
        let all_stone = columns
            .iter()
            .map(|column| column.map(|(top, _)| i64::from(top) - i64::from(SOIL)))
            .min()
            .flatten();
        let key_y = |y| size.key_of([0, y, 0].into()).y;
        let mut indices = Vec::new();
        let mut chunk = |key: ChunkKey| {
            let (bottom, floor) = (size.origin(key)[1], i64::from(bounds.min().y));
            if bottom >= floor && all_stone.is_some_and(|stone| bottom + i64::from(size.y()) <= stone) {
                let mut chunk = TileChunk::new(size);
                chunk.fill(size.local_box(), Some(&tiles[usize::from(STONE) - 1]));
                return chunk;
            }
            indices.clear();
            for y in bottom..bottom + i64::from(size.y()) {
                indices.extend(columns.iter().map(|column| match *column {
                    Some((top, (surface, soil))) if y >= floor => match i64::from(top) - y {
                        ..0 => 0,
                        0 => surface,
                        depth if depth < i64::from(SOIL) => soil,
                        _ => STONE,
                    },
                    _ => 0,
                }));
            }
            TileChunk::from_indices(size, tiles.to_vec(), &indices).expect("one known index for each cell")
        };
        (key_y(bounds.min().y)..=key_y(highest)).map(|y| (stack.at(y), chunk(stack.at(y)))).collect()
    }
}
