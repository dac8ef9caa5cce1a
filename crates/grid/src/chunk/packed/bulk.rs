//! Reading and building a packed chunk a brick at a time, for codecs, meshers and generators.

use super::PackedChunk;
use super::brick::{self, BRICK_CELLS, Cells};
use super::few::FewValues;
use super::store::{BrickStore, brick_counts, cut, for_each_part};
use crate::chunk::convert;
use crate::{Chunk, ChunkSize, LocalBox, LocalPos, Value};

/// 8x8x8 palette indices. Index 0 is empty, as are cells that overhang the chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Brick<'a> {
    /// Every cell has this index.
    Uniform(u8),
    /// An index for each cell: x runs fastest, then z, then y.
    Mixed(&'a [u8; BRICK_CELLS]),
}

/// A [`PackedChunk`] as it is stored.
#[derive(Debug)]
pub struct Bricks<'a, T> {
    chunk: &'a PackedChunk<T>,
}

impl<'a, T> Bricks<'a, T> {
    /// The value of each index. Entry 0 is `None` and no two are equal. Their order depends on the
    /// order of edits, and some may be in no cell.
    pub fn palette(&self) -> &'a [Option<T>] {
        &self.chunk.palette
    }

    /// Bricks along x, y and z.
    pub fn counts(&self) -> [u32; 3] {
        brick_counts(self.chunk.size)
    }

    /// Brick `number`, counting x fastest, then z, then y. A mixed brick's cells are never all equal.
    #[inline]
    pub fn get(&self, number: usize) -> Brick<'a> {
        match self.chunk.store.uniform(number) {
            Ok(index) => Brick::Uniform(index),
            Err(cells) if brick::is_all(cells, cells[0]) => Brick::Uniform(cells[0]),
            Err(cells) => Brick::Mixed(cells),
        }
    }

    /// Every brick, by number.
    pub fn iter(&self) -> impl Iterator<Item = Brick<'a>> + use<'a, '_, T> {
        (0..self.counts().into_iter().product::<u32>() as usize).map(|number| self.get(number))
    }
}

impl<T: Value> PackedChunk<T> {
    /// Its palette and bricks, or `None` while it stores a value for each cell.
    pub fn bricks(&self) -> Option<Bricks<'_, T>> {
        self.direct.is_none().then_some(Bricks { chunk: self })
    }

    /// Folds over the filled cells of `area`, in a chunk that has [`bricks`](Self::bricks).
    #[inline(always)]
    pub(crate) fn fold_cells<'a, B>(
        &'a self,
        area: LocalBox,
        mut sum: B,
        mut add: impl FnMut(B, LocalPos, &'a T) -> B,
    ) -> B {
        let (min, max) = (area.min(), area.max());
        for (y0, y1) in cut(min.y, max.y) {
            for (z0, z1) in cut(min.z, max.z) {
                for (x0, x1) in cut(min.x, max.x) {
                    let part = LocalBox::ordered(LocalPos::new(x0, y0, z0), LocalPos::new(x1, y1, z1));
                    let cells = match self.store.uniform(self.store.number(part.min())) {
                        Ok(0) => continue,
                        Ok(index) => &brick::UNIFORM[usize::from(index)],
                        Err(cells) => cells,
                    };
                    sum = brick::fold_cells(cells, part, &self.palette, sum, &mut add);
                }
            }
        }
        sum
    }

    /// The values in its cells, in no particular order. One may come more than once.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        let used = self.store.used();
        let in_palette =
            self.palette.iter().zip(used).filter_map(|(value, used)| value.as_ref().filter(|_| used));
        in_palette.chain(self.direct.iter().flat_map(|direct| direct.as_slice().iter().flatten()))
    }

    /// The same cells with each value replaced. Unless two values become one, this touches only the
    /// palette. `replace` may be called once for many cells, and for values that are in no cell.
    pub fn map_values<U: Value>(self, mut replace: impl FnMut(&T) -> U) -> PackedChunk<U> {
        let palette: Vec<_> = self.palette.iter().map(|value| value.as_ref().map(&mut replace)).collect();
        if self.direct.is_none() && all_differ(&palette) {
            let Self { store, size, len, .. } = self;
            let few = FewValues::of(&palette);
            return PackedChunk { palette, few, store, direct: None, size, len };
        }
        let mut mapped = PackedChunk::new(self.size);
        self.for_each_span(self.size.local_box(), |span, value| mapped.fill(span, Some(&replace(value))));
        mapped
    }

    /// Builds a chunk from its bricks, in the order of [`Bricks::get`]; those left out at the end are
    /// empty. Index 0 is empty and index `i` is `values[i - 1]`.
    ///
    /// Returns `None` if there are more than 255 values, two equal ones, an index with no value, too
    /// many bricks, or a filled cell that overhangs the chunk.
    pub fn from_bricks<'b>(
        size: ChunkSize,
        values: Vec<T>,
        bricks: impl IntoIterator<Item = Brick<'b>, IntoIter: Clone>,
    ) -> Option<Self> {
        let bricks = bricks.into_iter();
        let mut builder = Builder::new(size, values)?;
        builder.store().reserve(bricks.clone().filter(|brick| matches!(brick, Brick::Mixed(_))).count());
        for (number, brick) in bricks.enumerate() {
            builder.put(number, brick)?;
        }
        Some(builder.finish())
    }

    /// Builds a chunk from an index for each cell, in the order of [`ChunkSize::index_of`]. Index 0
    /// is empty and index `i` is `values[i - 1]`.
    ///
    /// Returns `None` if there are more than 255 values, two equal ones, an index with no value, or
    /// not exactly one index a cell.
    pub fn from_indices(size: ChunkSize, values: Vec<T>, indices: &[u8]) -> Option<Self> {
        let mut builder = Builder::new(size, values).filter(|_| indices.len() == size.volume())?;
        builder.store().reserve(brick_counts(size).into_iter().product::<u32>().min(64) as usize);
        let mut valid = true;
        for_each_part(size.local_box(), |part| {
            let (mut cells, width) = ([0; BRICK_CELLS], part.size()[0] as usize);
            part.for_each_row(|row| {
                let (to, from) = (&mut cells[brick::offset(row)..], &indices[size.index_of(row)..]);
                // A copy of constant length is one move rather than a call.
                if width == 8 {
                    to[..8].copy_from_slice(&from[..8]);
                } else {
                    to[..width].copy_from_slice(&from[..width]);
                }
            });
            let number = builder.store().number(part.min());
            valid &= builder.put(number, Brick::Mixed(&cells)).is_some();
        });
        builder.store().tidy();
        valid.then(|| builder.finish())
    }
}

fn all_differ<T: PartialEq>(values: &[T]) -> bool {
    (1..values.len()).all(|i| !values[..i].contains(&values[i]))
}

/// Checks bricks on their way into an empty chunk.
struct Builder<T>(PackedChunk<T>);

impl<T: Value> Builder<T> {
    fn new(size: ChunkSize, values: Vec<T>) -> Option<Self> {
        let valid = values.len() < 256 && all_differ(&values);
        valid.then(|| {
            Self(PackedChunk::with_bricks(
                size,
                [None].into_iter().chain(values.into_iter().map(Some)).collect(),
            ))
        })
    }

    fn store(&mut self) -> &mut BrickStore {
        &mut self.0.store
    }

    fn put(&mut self, number: usize, brick: Brick<'_>) -> Option<()> {
        let [x, y, z] = brick_counts(self.0.size);
        let n = u32::try_from(number).ok().filter(|&n| n < x * y * z)?;
        let cells: &Cells = match brick {
            Brick::Uniform(0) => return Some(()),
            Brick::Uniform(index) => &brick::UNIFORM[usize::from(index)],
            Brick::Mixed(cells) => cells,
        };
        if self.0.size.to_array().iter().any(|cells| cells % 8 != 0) {
            let corner = LocalPos::new(n % x * 8, n / (x * z) * 8, n / x % z * 8);
            let inside = |i: u32| {
                self.0.size.local_box().contains([corner.x + i % 8, corner.y + i / 64, corner.z + i / 8 % 8])
            };
            (0..).zip(cells).all(|(i, &index)| index == 0 || inside(i)).then_some(())?;
        }
        if matches!(brick, Brick::Uniform(_)) || brick::is_all(cells, cells[0]) {
            self.0.palette.get(usize::from(cells[0]))?;
            if cells[0] != 0 {
                self.store().set_uniform(number, cells[0]);
                self.0.len += BRICK_CELLS as u32;
            }
        } else {
            self.0.palette.get(usize::from(brick::highest(cells)))?;
            self.store().set_mixed(number, cells);
            self.0.len += brick::count_filled(cells) as u32;
        }
        Some(())
    }

    fn finish(mut self) -> PackedChunk<T> {
        self.store().shrink();
        if PackedChunk::<T>::suits_bricks(self.0.size) {
            self.0
        } else {
            PackedChunk::with_direct(convert(&self.0))
        }
    }
}
