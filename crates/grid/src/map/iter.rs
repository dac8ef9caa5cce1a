//! Visiting chunks, spans and cells.
//!
//! The order is unspecified, but the same on every run for the same sequence of edits.

use super::Map;
use crate::{
    CellBox, CellPos, Chunk, ChunkKey, ChunkSize, LocalBox, LocalPos, PackedChunk, SharedChunk, Strides,
    Value,
};

/// A chunk, and the part of it that lies in the box asked for.
type Part<'a, C> = (ChunkKey, &'a SharedChunk<C>, LocalBox);

impl<T: Value, C: Chunk<Value = T>> Map<T, C> {
    /// Every chunk that holds something, in no particular order.
    pub fn chunks(&self) -> impl Iterator<Item = (ChunkKey, &SharedChunk<C>)> {
        self.directory.iter().map(|entry| (entry.key, &entry.chunk))
    }

    /// The chunks that a box touches, each with the part of it inside the box. It costs the smaller of
    /// the chunks in the box and the chunks in the map.
    pub fn chunks_in(&self, area: CellBox) -> impl Iterator<Item = (ChunkKey, &SharedChunk<C>, LocalBox)> {
        let small = self.size.count_keys_in(area) <= self.chunk_count() as u128;
        let by_key = small.then(|| self.size.keys_in(area).filter_map(|key| Some((key, self.chunk(key)?))));
        let by_scan = (!small).then(|| self.chunks());
        (by_key.into_iter().flatten())
            .chain(by_scan.into_iter().flatten())
            .filter_map(move |(key, chunk)| Some((key, chunk, self.size.clip(key, area)?)))
    }

    /// Every filled cell, in no particular order. `for_each`, `fold` and `sum` are faster than a loop.
    pub fn iter(&self) -> Cells<'_, T, C> {
        self.iter_in(CellBox::EVERYWHERE)
    }

    /// The filled cells of a box, in no particular order.
    pub fn iter_in(&self, area: CellBox) -> Cells<'_, T, C> {
        Cells::new(self.size, self.chunks_in(area).collect())
    }

    /// The filled cells of one chunk, in no particular order.
    pub fn iter_chunk(&self, key: ChunkKey) -> Cells<'_, T, C> {
        Cells::new(
            self.size,
            Vec::from_iter(self.chunk(key).map(|chunk| (key, chunk, self.size.local_box()))),
        )
    }

    /// Covers the filled cells of a box, each exactly once, with smaller boxes of one value.
    pub fn for_each_span<'a>(&'a self, area: CellBox, mut visit: impl FnMut(CellBox, &'a T)) {
        for (key, chunk, part) in self.chunks_in(area) {
            chunk.for_each_span(part, |span, value| visit(self.size.join_stored_box(key, span), value));
        }
    }

    /// Writes a box into a dense slice: x runs fastest, then z, then y. Empty cells become `empty`.
    /// `convert` may be called once for many cells, and for values that are not in the box.
    ///
    /// # Panics
    /// If `out` does not have one item for each cell.
    pub fn read_box<U: Copy>(
        &self,
        area: CellBox,
        out: &mut [U],
        empty: U,
        mut convert: impl FnMut(&T) -> U,
    ) {
        assert_eq!(out.len() as u128, area.volume(), "the slice must have one item for each cell of {area}");
        out.fill(empty);
        let [width, _, depth] = area.size().map(|v| v as usize);
        let strides = Strides { y: width * depth, z: width };
        for (key, chunk, part) in self.chunks_in(area) {
            let (first, min) = (self.size.join_stored(key, part.min()), area.min());
            let first =
                LocalPos::new(first.x.abs_diff(min.x), first.y.abs_diff(min.y), first.z.abs_diff(min.z));
            chunk.read_into(
                part,
                &mut out[strides.offset(LocalPos::ZERO, first)..],
                strides,
                empty,
                &mut convert,
            );
        }
    }
}

#[cfg(feature = "rayon")]
impl<T: Value, C: Chunk<Value = T>> Map<T, C> {
    /// [`chunks`](Self::chunks) on rayon's threads.
    pub fn par_chunks(
        &self,
    ) -> impl rayon::iter::IndexedParallelIterator<Item = (ChunkKey, &SharedChunk<C>)> {
        rayon::iter::IntoParallelIterator::into_par_iter(self.chunks().collect::<Vec<_>>())
    }

    /// [`iter`](Self::iter) on rayon's threads, a chunk at a time.
    pub fn par_iter(&self) -> impl rayon::iter::ParallelIterator<Item = (CellPos, &T)> {
        rayon::iter::ParallelIterator::flat_map_iter(self.par_chunks(), |(key, _)| self.iter_chunk(key))
    }
}

/// An iterator over filled cells and their values.
#[derive(Debug)]
pub struct Cells<'a, T, C = PackedChunk<T>> {
    size: ChunkSize,
    parts: std::vec::IntoIter<Part<'a, C>>,
    /// What is left of the current chunk, last first.
    spans: Vec<(CellBox, &'a T)>,
    /// The next cell of the last of `spans`, if that one has been begun.
    next: Option<CellPos>,
}

impl<'a, T, C> Cells<'a, T, C> {
    fn new(size: ChunkSize, parts: Vec<Part<'a, C>>) -> Self {
        Self { size, parts: parts.into_iter(), spans: Vec::new(), next: None }
    }
}

impl<'a, T: Value, C: Chunk<Value = T>> Cells<'a, T, C> {
    #[inline(never)]
    fn refill(&mut self) -> Option<()> {
        while self.spans.is_empty() {
            let (key, chunk, part) = self.parts.next()?;
            chunk.for_each_span(part, |span, value| {
                self.spans.push((self.size.join_stored_box(key, span), value))
            });
        }
        self.spans.reverse();
        Some(())
    }
}

impl<'a, T: Value, C: Chunk<Value = T>> Iterator for Cells<'a, T, C> {
    type Item = (CellPos, &'a T);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.spans.is_empty() {
            self.refill()?;
        }
        let &(span, value) = self.spans.last()?;
        let (min, max) = (span.min(), span.max());
        let pos = self.next.unwrap_or(min);
        self.next = if pos.x < max.x {
            Some(CellPos { x: pos.x + 1, ..pos })
        } else if pos.z < max.z {
            Some(CellPos::new(min.x, pos.y, pos.z + 1))
        } else if pos.y < max.y {
            Some(CellPos { y: pos.y + 1, ..min })
        } else {
            self.spans.pop();
            None
        };
        Some((pos, value))
    }

    /// All of it is inlined, and `add` is never handed to a call that is not. Otherwise what `add` writes
    /// to would have to stay in memory, and no loop over it could be vectorised.
    #[inline(always)]
    fn fold<B, F: FnMut(B, Self::Item) -> B>(mut self, mut sum: B, mut add: F) -> B {
        loop {
            let next = self.parts.as_slice().first().filter(|_| self.spans.is_empty());
            if let Some(&(key, chunk, part)) = next
                && let Some(packed) = chunk.as_packed().filter(|packed| packed.bricks().is_some())
            {
                self.parts.next();
                let corner = self.size.join_stored(key, LocalPos::ZERO);
                sum = packed.fold_cells(
                    part,
                    sum,
                    #[inline(always)]
                    |sum, pos, value| {
                        let join = i32::wrapping_add_unsigned;
                        add(
                            sum,
                            (
                                CellPos::new(
                                    join(corner.x, pos.x),
                                    join(corner.y, pos.y),
                                    join(corner.z, pos.z),
                                ),
                                value,
                            ),
                        )
                    },
                );
            } else if let Some(cell) = self.next() {
                sum = add(sum, cell);
            } else {
                return sum;
            }
        }
    }
}

impl<'a, T: Value, C: Chunk<Value = T>> IntoIterator for &'a Map<T, C> {
    type Item = (CellPos, &'a T);
    type IntoIter = Cells<'a, T, C>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
