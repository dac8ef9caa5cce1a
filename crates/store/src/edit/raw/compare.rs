//! Raw cells beside what a world holds in the same places.

use super::RawCells;
use tilecraft_grid::{Chunk, ChunkKey, LocalBox};

/// Some cells of a map, as boxes inside each chunk.
#[derive(Debug)]
pub struct Places(Vec<(ChunkKey, Vec<LocalBox>)>);

impl RawCells {
    /// The chunks that it has cells in.
    pub fn keys(&self) -> impl Iterator<Item = ChunkKey> {
        self.indices.chunks().map(|(key, _)| key)
    }

    /// Makes the cells of some chunks absent.
    pub fn remove_chunks(&mut self, keys: &[ChunkKey]) {
        keys.iter().for_each(|&key| drop(self.indices.remove_chunk(key)));
    }

    /// Every value that it has held.
    pub fn palette_values(&self) -> impl Iterator<Item = &super::RawValue> {
        self.palette.entries().flatten()
    }

    /// Where both have a cell and the two are equal, or with `equal` off, differ. They must have one
    /// chunk size. It is fastest if `self` has the larger spans.
    pub fn compare(&self, other: &Self, equal: bool) -> Places {
        let mut palette = other.palette.clone();
        let theirs: Vec<_> = self.palette.entries().map(|value| palette.index(value)).collect();
        let places = self.indices.chunks().filter_map(|(key, chunk)| {
            let (other, mut boxes) = (other.indices.chunk(key)?, Vec::new());
            chunk.for_each_span(chunk.size().local_box(), |span, &index| {
                other.for_each_span(span, |part, &other| {
                    if (theirs[index as usize] == other) == equal {
                        boxes.push(part);
                    }
                });
            });
            (!boxes.is_empty()).then_some((key, boxes))
        });
        Places(places.collect())
    }

    /// Makes some cells absent.
    pub fn remove_places(&mut self, places: &Places) {
        for (key, boxes) in &places.0 {
            let emptied =
                self.indices.edit_chunk(*key, |chunk| boxes.iter().for_each(|&part| chunk.fill(part, None)));
            emptied.expect("emptying adds no cell");
        }
    }
}
