//! The chunks of documents, side by side, whatever their values are.

use super::kinds::{Common, tile_of};
use super::{Document, text};
use crate::DocumentError;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use tilecraft_codec::chunk::{Outline, RawChunk};
use tilecraft_codec::{Bytes, FROZEN, ReadError, Reader};
use tilecraft_grid::{Chunk, ChunkKey, LocalBox, Slot, Strides, Tile};
use tilecraft_store::parallel;

/// Chunks read at a time, which bounds the memory taken.
const BATCH: usize = 256;

/// Whether the values of a map are tiles, whose kinds are numbers that only their file knows.
pub(crate) fn holds_tiles(map: &str) -> bool {
    Slot::from_name(map).is_some() || map.starts_with("user/tiles/")
}

/// The names of the maps of any of `documents`: every slot, and then the rest in order. Coarse ground is only derived
/// from those, and is left out.
pub(crate) fn map_names<'a>(documents: &[&'a Document]) -> Vec<&'a str> {
    let all = documents.iter().flat_map(|document| document.reader.catalog().maps());
    let others: BTreeSet<_> = all
        .filter(|map| {
            Slot::from_name(map).is_none() && !map.starts_with(tilecraft_store::layout::COARSE_PREFIX)
        })
        .collect();
    Slot::ALL.into_iter().map(|slot| -> &str { slot.name() }).chain(others).collect()
}

/// What a file has under one key.
pub(crate) enum Content {
    Nothing,
    Cells(Box<RawChunk>),
    /// Bytes that are not filled cells, and mean something only to whoever wrote them.
    Opaque(Bytes),
}

/// Documents of one chunk size, with one numbering of their kinds.
pub(crate) struct Versions<'a, const N: usize> {
    pub(crate) documents: [&'a Document; N],
    pub(crate) kinds: Common,
}

impl<'a, const N: usize> Versions<'a, N> {
    pub(crate) fn new(documents: [&'a Document; N]) -> Result<Self, DocumentError> {
        Ok(Self { kinds: Common::new(&documents.map(|document| &document.kinds))?, documents })
    }

    /// Hands `take` what `visit` makes of each key that any of them has in a map, by z, x and y.
    pub(crate) fn each_chunk<T: Send>(
        &self,
        map: &str,
        visit: impl Fn(&Stored<'_, N>) -> Result<T, DocumentError> + Sync + Send,
        mut take: impl FnMut(T),
    ) -> Result<(), DocumentError> {
        for keys in self.keys(map)?.chunks(BATCH) {
            self.each_of(map, keys, &visit)?.into_iter().for_each(&mut take);
        }
        Ok(())
    }

    /// The keys that any of them has in a map, by z, x and y.
    pub(crate) fn keys(&self, map: &str) -> Result<Vec<ChunkKey>, DocumentError> {
        let mut keys = Vec::new();
        for document in self.documents {
            keys.extend(document.reader.keys(map)?);
        }
        keys.sort_unstable_by_key(|key| (key.z, key.x, key.y));
        keys.dedup();
        Ok(keys)
    }

    /// Gathers what `visit` makes of some keys.
    pub(crate) fn each_of<T: Send>(
        &self,
        map: &str,
        keys: &[ChunkKey],
        visit: impl Fn(&Stored<'_, N>) -> Result<T, DocumentError> + Sync + Send,
    ) -> Result<Vec<T>, DocumentError> {
        let mut results = Vec::with_capacity(keys.len());
        for keys in keys.chunks(BATCH) {
            let stored = |&key| Stored { versions: self, map, key, bytes: [const { None }; N] };
            let mut batch: Vec<_> = keys.iter().map(stored).collect();
            for (file, document) in self.documents.iter().enumerate() {
                for (stored, bytes) in batch.iter_mut().zip(document.reader.chunks(map, keys)?) {
                    stored.bytes[file] = bytes?;
                }
            }
            for result in parallel::map(&batch, &visit) {
                results.push(result?);
            }
        }
        Ok(results)
    }

    /// A value of a map as the text form writes it. Tiles have their common numbers.
    pub(crate) fn word(&self, map: &str, (version, value): &Cell) -> String {
        match tile_of(value).filter(|_| holds_tiles(map)) {
            Some(tile) => text::tile_word(&self.kinds.names[tile.kind().index()], tile),
            None => text::value_word(*version, value),
        }
    }
}

/// One chunk as each of the documents has it, not yet decoded.
pub(crate) struct Stored<'a, const N: usize> {
    versions: &'a Versions<'a, N>,
    map: &'a str,
    pub(crate) key: ChunkKey,
    pub(crate) bytes: [Option<Bytes>; N],
}

impl<const N: usize> Stored<'_, N> {
    /// Whether a document's bytes mean the same in the first.
    pub(crate) fn is_portable(&self, file: usize) -> bool {
        !holds_tiles(self.map) || self.versions.kinds.keeps_numbers_of(file)
    }

    /// Whether two of them are the same as far as can be told without decoding their cells.
    pub(crate) fn look_alike(&self, a: usize, b: usize) -> bool {
        let outline = |file: usize| {
            let mut outline = Outline::read(self.bytes[file].clone()?).ok()?;
            for value in &mut outline.values {
                *value = self.versions.kinds.translate(file, value)?;
            }
            Some(outline)
        };
        if self.is_portable(a) && self.is_portable(b) {
            return self.bytes[a] == self.bytes[b];
        }
        match (outline(a), outline(b)) {
            (None, None) => self.bytes[a] == self.bytes[b],
            (a, b) => a == b,
        }
    }

    /// Decodes one of them. Tiles get their common numbers.
    pub(crate) fn content(&self, file: usize) -> Result<Content, DocumentError> {
        let Some(bytes) = self.bytes[file].clone() else { return Ok(Content::Nothing) };
        match self.decode(file, &bytes) {
            Ok(chunk) if chunk.cells.is_empty() => Ok(Content::Opaque(bytes)),
            Ok(chunk) if tilecraft_store::layout::holds_cells(self.map) => {
                Ok(Content::Cells(Box::new(chunk)))
            }
            // In a map of an unknown sort, bytes may decode by chance. Then they do not encode alike.
            Ok(chunk) => {
                let again = Outline::read(bytes.clone()).ok().and_then(|own| chunk.encode(own.mode).ok());
                Ok(if again.as_ref() == Some(&bytes) {
                    Content::Cells(Box::new(chunk))
                } else {
                    Content::Opaque(bytes)
                })
            }
            Err(error) if error.is_unsupported() && self.is_portable(file) => Ok(Content::Opaque(bytes)),
            Err(error) if tilecraft_store::layout::holds_cells(self.map) && !bytes.is_empty() => {
                Err(self.fault(file, error))
            }
            Err(_) => Ok(Content::Opaque(bytes)),
        }
    }

    /// Fails if one of them has cells that only a newer version can read.
    pub(crate) fn check_supported(&self, file: usize) -> Result<(), DocumentError> {
        let bytes = self.bytes[file].as_ref().filter(|_| tilecraft_store::layout::holds_cells(self.map));
        let error = bytes.and_then(|bytes| self.decode(file, bytes).err()).filter(ReadError::is_unsupported);
        error.map_or(Ok(()), |error| Err(self.fault(file, error)))
    }

    fn fault(&self, file: usize, error: ReadError) -> DocumentError {
        let name = self.versions.documents[file].reader.source().name();
        tilecraft_store::layout::damaged(self.map, self.key, error).in_file(name).into()
    }

    fn decode(&self, file: usize, bytes: &Bytes) -> Result<RawChunk, ReadError> {
        let size = self.versions.documents[file].settings.chunk_size;
        let mut chunk = RawChunk::decode(bytes.clone(), size)?;
        let fits = |area: LocalBox| size.join(self.key, area.min()).and(size.join(self.key, area.max()));
        if size.chunk_box(self.key).is_none_or(|all| all.volume() != size.volume() as u128)
            && chunk.cells.bounds().is_some_and(|area| fits(area).is_none())
        {
            return Err(ReadError::invalid(0, "it has cells beyond the range of coordinates"));
        }
        if holds_tiles(self.map) {
            if chunk.version != FROZEN {
                return Err(Reader::new(bytes.clone()).unknown_version::<Tile>(chunk.version));
            }
            let mut all_tiles = true;
            chunk.cells = chunk.cells.map_values(|value| {
                let tile = self.versions.kinds.translate(file, value);
                all_tiles &= tile.is_some();
                tile.unwrap_or_default()
            });
            if !all_tiles {
                return Err(ReadError::invalid(0, "it holds a value that is no tile of a listed kind"));
            }
        }
        Ok(chunk)
    }
}

/// A cell's value and its data version.
pub(crate) type Cell = (u16, Bytes);

/// Chunks laid out for comparing: a number for each cell, 0 if it is empty, that is equal for equal values.
pub(crate) struct Dense<const N: usize> {
    /// Around the filled cells of them all.
    pub(crate) area: LocalBox,
    /// For each chunk, with x running fastest, then y, then z.
    pub(crate) cells: [Vec<u32>; N],
    /// The value of each number from 1.
    pub(crate) values: Vec<Cell>,
}

impl<const N: usize> Dense<N> {
    /// `None` if none of them has cells.
    pub(crate) fn new(contents: &[Content; N]) -> Option<Self> {
        let chunks = contents.each_ref().map(|content| match content {
            Content::Cells(chunk) => Some(&**chunk),
            _ => None,
        });
        let area =
            chunks.iter().flatten().filter_map(|chunk| chunk.cells.bounds()).reduce(LocalBox::union)?;
        let [width, height, _] = area.size().map(|side| side as usize);
        let (mut numbers, mut values) = (FxHashMap::default(), Vec::new());
        let cells = chunks.map(|chunk| {
            let mut cells = vec![0; area.volume()];
            if let Some(RawChunk { version, cells: chunk }) = chunk {
                chunk.read_into(area, &mut cells, Strides { y: width, z: width * height }, 0, |value| {
                    *numbers.entry((*version, value.clone())).or_insert_with_key(|cell| {
                        values.push(cell.clone());
                        values.len() as u32
                    })
                });
            }
            cells
        });
        Some(Self { area, cells, values })
    }

    pub(crate) fn value(&self, number: u32) -> Option<&Cell> {
        self.values.get((number as usize).checked_sub(1)?)
    }

    /// Covers with runs along x the cells for which `classify`, given their numbers, says something.
    pub(crate) fn runs<T: PartialEq>(
        &self,
        classify: impl Fn([u32; N]) -> Option<T>,
        mut visit: impl FnMut(LocalBox, T),
    ) {
        let (min, [width, height, _]) = (self.area.min(), self.area.size());
        for (row, start) in (0..).zip((0..self.area.volume()).step_by(width as usize)) {
            let class = |x: u32| classify(self.cells.each_ref().map(|cells| cells[start + x as usize]));
            let at = |x: u32| [min.x + x, min.y + row % height, min.z + row / height];
            let mut x = 0;
            while x < width {
                let own = class(x);
                let end = (x + 1..width).find(|&next| class(next) != own).unwrap_or(width);
                own.into_iter().for_each(|own| visit(LocalBox::new(at(x), at(end - 1)), own));
                x = end;
            }
        }
    }
}
