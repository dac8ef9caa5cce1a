//! Writing many cells at once: boxes and floods.

use super::Map;
use super::directory::Entry;
use crate::{CellBox, CellPos, Chunk, EditError, LocalBox, SharedChunk, Value};
use rustc_hash::FxHashSet;

pub(super) const DEFAULT_EDIT_LIMIT: u64 = 1 << 31;

impl<T: Value, C: Chunk<Value = T>> Map<T, C> {
    /// The most bytes that one fill or copy may be estimated to take: 2 GiB unless you set it.
    pub fn edit_limit(&self) -> u64 {
        self.edit_limit
    }

    /// Changes [`edit_limit`](Self::edit_limit).
    pub fn set_edit_limit(&mut self, bytes: u64) {
        self.edit_limit = bytes;
    }

    /// Sets every cell of a box. Chunks that it covers whole share their memory until written to.
    ///
    /// # Errors
    /// As for [`check_fill`](Self::check_fill), before anything changes.
    pub fn fill(&mut self, area: CellBox, value: T) -> Result<(), EditError> {
        self.check_fill(area)?;
        let mut full: Option<SharedChunk<C>> = None;
        for key in self.size.keys_in(area) {
            let Some(part) = self.size.clip(key, area) else { continue };
            if part == self.size.local_box() {
                let chunk = full.get_or_insert_with(|| {
                    let mut chunk = C::new(self.size);
                    chunk.fill(part, Some(&value));
                    chunk.into()
                });
                self.replace_chunk(key, chunk.clone());
            } else {
                self.write_chunk(key, |chunk| chunk.fill(part, Some(&value)));
            }
        }
        Ok(())
    }

    /// Says in constant time whether [`fill`](Self::fill) would accept a box.
    ///
    /// # Errors
    /// If the chunks in the box, once none is shared, would take more than
    /// [`edit_limit`](Self::edit_limit).
    #[inline(never)]
    pub fn check_fill(&self, area: CellBox) -> Result<(), EditError> {
        // Along each axis there is a first chunk, a last one, and any number of whole ones between.
        let (first, last) = (self.size.split(area.min()), self.size.split(area.max()));
        let [xs, ys, zs] = std::array::from_fn(|a| {
            let (low, high, end) = (first.1.to_array()[a], last.1.to_array()[a], self.size.to_array()[a] - 1);
            match last.0.to_array()[a].abs_diff(first.0.to_array()[a]) {
                0 => [(low, high, 1), (0, 0, 0), (0, 0, 0)],
                apart => [(low, end, 1), (0, end, u64::from(apart) - 1), (0, high, 1)],
            }
        });
        let overhead = (size_of::<C>() + 2 * size_of::<Entry<C>>()) as u64;
        let mut bytes = 0u64;
        for (x, y, z) in xs.into_iter().flat_map(|x| ys.into_iter().flat_map(move |y| zs.map(|z| (x, y, z))))
        {
            let chunks = x.2.saturating_mul(y.2).saturating_mul(z.2);
            if chunks > 0 {
                let each = C::fill_bytes(self.size, LocalBox::new([x.0, y.0, z.0], [x.1, y.1, z.1]));
                bytes = bytes.saturating_add(chunks.saturating_mul(each.saturating_add(overhead)));
            }
        }
        if bytes > self.edit_limit {
            Err(EditError::TooLarge { area, bytes, limit: self.edit_limit })
        } else {
            Ok(())
        }
    }

    /// Empties a box and returns how many cells were filled. However large the box, it costs only
    /// the chunks that exist.
    pub fn erase(&mut self, area: CellBox) -> u64 {
        let before = self.len;
        let parts: Vec<_> = self
            .chunks_in(area)
            .filter(|(_, chunk, part)| *part == self.size.local_box() || count_in::<C>(chunk, *part) > 0)
            .map(|(key, _, part)| (key, part))
            .collect();
        for (key, part) in parts {
            if part == self.size.local_box() {
                self.remove_chunk(key);
            } else {
                self.write_chunk(key, |chunk| chunk.fill(part, None));
            }
        }
        before - self.len
    }

    /// How many cells of a box are filled.
    pub fn count_in(&self, area: CellBox) -> u64 {
        self.chunks_in(area).map(|(_, chunk, part)| count_in::<C>(chunk, part) as u64).sum()
    }

    /// The cells inside `within` that hold what `start` holds, or are empty as it is, and are joined
    /// to it by their faces; nearest first. A box one cell thick keeps the flood in a plane.
    ///
    /// # Errors
    /// If there are more than `limit`.
    pub fn flood(
        &self,
        start: impl Into<CellPos>,
        within: CellBox,
        limit: usize,
    ) -> Result<Vec<CellPos>, EditError> {
        let start = start.into();
        let (mut cursor, target) = (self.cursor(), self.get(start));
        let mut found = Vec::from_iter(within.contains(start).then_some(start));
        let mut seen = FxHashSet::from_iter([start]);
        let mut next = 0;
        while let Some(&pos) = found.get(next) {
            if found.len() > limit {
                return Err(EditError::FloodLimit { start, limit });
            }
            found.extend(
                pos.neighbours().filter(|&n| within.contains(n) && cursor.get(n) == target && seen.insert(n)),
            );
            next += 1;
        }
        Ok(found)
    }

    /// Fills or empties the cells that [`flood`](Self::flood) finds, and returns how many they are.
    ///
    /// # Errors
    /// If there are more than `limit`, before anything changes.
    pub fn flood_fill(
        &mut self,
        start: impl Into<CellPos>,
        within: CellBox,
        limit: usize,
        value: Option<T>,
    ) -> Result<usize, EditError> {
        let cells = self.flood(start, within, limit)?;
        for &pos in &cells {
            self.put(pos, value.clone());
        }
        Ok(cells.len())
    }
}

fn count_in<C: Chunk>(chunk: &C, area: LocalBox) -> usize {
    if area == chunk.size().local_box() {
        return chunk.len();
    }
    let mut count = 0;
    chunk.for_each_span(area, |span, _| count += span.volume());
    count
}
