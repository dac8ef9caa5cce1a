//! Copying a region, turned or mirrored.

use super::Map;
use crate::{CellBox, CellPos, Chunk, EditError, Orientation, Value};

/// What to copy, where to, and how it is turned on the way.
///
/// ```
/// use tilecraft_grid::{CellBox, Map, Orientation, RegionCopy};
///
/// let mut map: Map<char> = [([0, 0, 0], 'a'), ([1, 0, 0], 'b')].into_iter().collect();
/// let copy = RegionCopy::new(CellBox::new([0, 0, 0], [1, 0, 0]), [10, 0, 0]).turned(Orientation::MIRROR_X);
/// map.copy_within(copy, |&value| value)?;
/// assert_eq!((map.get([10, 0, 0]), map.get([11, 0, 0])), (Some(&'b'), Some(&'a')));
/// # Ok::<(), tilecraft_grid::EditError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegionCopy {
    area: CellBox,
    to: CellPos,
    orientation: Orientation,
    overlay: bool,
}

impl RegionCopy {
    /// Copies `area`, empty cells too, so that the copy's low corner is `to`.
    pub fn new(area: CellBox, to: impl Into<CellPos>) -> Self {
        Self { area, to: to.into(), orientation: Orientation::IDENTITY, overlay: false }
    }

    /// Turns the region as well. Its low corner after turning is still `to`.
    #[must_use]
    pub fn turned(self, orientation: Orientation) -> Self {
        Self { orientation, ..self }
    }

    /// Leaves the destination as it is wherever the source is empty.
    #[must_use]
    pub fn overlay(self) -> Self {
        Self { overlay: true, ..self }
    }

    /// Where a cell of the source lands; `None` past the ends of `i32`.
    pub fn place(&self, pos: CellPos) -> Option<CellPos> {
        let turn = |pos: CellPos| self.orientation.apply(pos.to_array().map(i64::from));
        let (a, b, pos, to) = (turn(self.area.min()), turn(self.area.max()), turn(pos), self.to.to_array());
        let axis = |i: usize| i32::try_from(pos[i] - a[i].min(b[i]) + i64::from(to[i])).ok();
        Some(CellPos::new(axis(0)?, axis(1)?, axis(2)?))
    }

    /// The box that the copy covers; `None` if it reaches past the ends of `i32`.
    pub fn destination(&self) -> Option<CellBox> {
        self.place_box(self.area)
    }

    fn place_box(&self, area: CellBox) -> Option<CellBox> {
        Some(CellBox::new(self.place(area.min())?, self.place(area.max())?))
    }
}

impl<T: Value, C: Chunk<Value = T>> Map<T, C> {
    /// Copies a region of another map, of any type and chunk size, into this one. Each value goes
    /// through `convert`, which is the place to turn it too: `|tile| tile.turned(orientation)`.
    ///
    /// # Errors
    /// If the copy would reach past the ends of `i32`, or take more than
    /// [`edit_limit`](Self::edit_limit). Nothing has changed then.
    pub fn copy_from<U: Value, D: Chunk<Value = U>>(
        &mut self,
        source: &Map<U, D>,
        copy: RegionCopy,
        convert: impl FnMut(&U) -> T,
    ) -> Result<(), EditError> {
        let pieces = self.prepare_copy(source, copy, convert)?;
        self.finish_copy(pieces);
        Ok(())
    }

    /// Like [`copy_from`](Self::copy_from), inside one map. Source and destination may overlap.
    ///
    /// # Errors
    /// As for [`copy_from`](Self::copy_from).
    pub fn copy_within(&mut self, copy: RegionCopy, convert: impl FnMut(&T) -> T) -> Result<(), EditError> {
        let pieces = self.prepare_copy(self, copy, convert)?;
        self.finish_copy(pieces);
        Ok(())
    }

    /// Builds the copy in a map of its own, so that a refusal or an overlap cannot hurt this one.
    fn prepare_copy<U: Value, D: Chunk<Value = U>>(
        &self,
        source: &Map<U, D>,
        copy: RegionCopy,
        mut convert: impl FnMut(&U) -> T,
    ) -> Result<Prepared<T, C>, EditError> {
        let area = copy.destination().ok_or(EditError::OutOfSpace { area: copy.area, to: copy.to })?;
        let each_chunk = size_of::<C>() as u64 + C::fill_bytes(self.size, self.size.local_box());
        let dense = source.count_in(copy.area) / self.size.volume() as u64;
        let bytes = dense.saturating_mul(each_chunk);
        if bytes > self.edit_limit {
            return Err(EditError::TooLarge { area, bytes, limit: self.edit_limit });
        }
        let mut cells = Self::new(self.size);
        source.for_each_span(copy.area, |span, value| {
            let (span, value) = (copy.place_box(span).expect("inside the destination"), convert(value));
            for key in self.size.keys_in(span) {
                let part = self.size.clip(key, span).expect("the span touches this chunk");
                cells.write_chunk(key, |chunk| chunk.fill(part, Some(&value)));
            }
        });
        Ok(Prepared { cells, clear: (!copy.overlay).then_some(area) })
    }

    fn finish_copy(&mut self, Prepared { cells, clear }: Prepared<T, C>) {
        if let Some(area) = clear {
            self.erase(area);
        }
        for (key, from) in cells.chunks() {
            if self.chunk(key).is_none() {
                self.replace_chunk(key, from.clone());
            } else {
                let all = self.size.local_box();
                self.write_chunk(key, |to| from.for_each_span(all, |span, value| to.fill(span, Some(value))));
            }
        }
    }
}

struct Prepared<T, C> {
    cells: Map<T, C>,
    clear: Option<CellBox>,
}
