//! Making chunks of a map's rows, which come in any order and may be too many to keep as they are.

use super::Fault;
use rustc_hash::FxHashMap;
use tilecraft_codec::Bytes;
use tilecraft_codec::chunk::{self, Mode, RawChunk};
use tilecraft_grid::{Chunk, ChunkKey, ChunkSize, LocalBox, PackedChunk};
use tilecraft_store::parallel;

/// A box in one chunk, the number of its word, and the line that gave it.
pub(super) struct Piece {
    pub(super) area: LocalBox,
    pub(super) word: u32,
    pub(super) line: usize,
}

/// What is known of a chunk's pieces once they are cells.
#[derive(Clone, Copy)]
struct Origin {
    first_line: usize,
    last_line: usize,
    version: u16,
}

/// A chunk of the numbers of words, encoded; or its first fault.
type Folded = Result<(Box<[u8]>, Origin), Fault>;

/// The chunks of one map.
#[derive(Default)]
pub(super) struct Gathered {
    folded: FxHashMap<ChunkKey, Folded>,
    /// What has come since.
    pieces: FxHashMap<ChunkKey, Vec<Piece>>,
}

impl Gathered {
    pub(super) fn add(&mut self, key: ChunkKey, piece: Piece) {
        self.pieces.entry(key).or_default().push(piece);
    }

    pub(super) fn has(&self, key: ChunkKey) -> bool {
        self.pieces.contains_key(&key) || self.folded.contains_key(&key)
    }

    /// Turns the pieces into few bytes. `versions` has the data version of each word.
    pub(super) fn fold(&mut self, size: ChunkSize, versions: &[u16]) {
        let keys = Vec::from_iter(self.pieces.keys().copied());
        let folded = parallel::map(&keys, |&key| {
            let (cells, origin) = self.cells(key, size, versions)?;
            let bytes =
                chunk::encode(&cells, Mode::Fast).map_err(|error| (origin.first_line, error.to_string()))?;
            Ok((bytes[..].into(), origin))
        });
        self.folded.extend(keys.into_iter().zip(folded));
        self.pieces.clear();
    }

    /// Each chunk as a file holds it, or its first fault. `values` has the bytes of each word.
    pub(super) fn encode(
        self,
        size: ChunkSize,
        versions: &[u16],
        values: &[Bytes],
    ) -> impl Iterator<Item = (ChunkKey, Result<Bytes, Fault>)> + use<> {
        let fresh = self.pieces.keys().filter(|key| !self.folded.contains_key(key));
        let keys = Vec::from_iter(self.folded.keys().chain(fresh).copied());
        let encoded = parallel::map(&keys, |&key| {
            let (cells, Origin { first_line, version, .. }) = self.cells(key, size, versions)?;
            let chunk = RawChunk { version, cells: cells.map_values(|&word| values[word as usize].clone()) };
            let bytes = chunk.encode(Mode::Fast).map_err(|error| (first_line, error.to_string()))?;
            Ok(Bytes::copy_from_slice(&bytes))
        });
        keys.into_iter().zip(encoded)
    }

    fn cells(
        &self,
        key: ChunkKey,
        size: ChunkSize,
        versions: &[u16],
    ) -> Result<(PackedChunk<u32>, Origin), Fault> {
        let pieces = self.pieces.get(&key).map_or(&[][..], Vec::as_slice);
        let (mut cells, origin) = match self.folded.get(&key).cloned().transpose()? {
            Some((bytes, origin)) => (chunk::decode(bytes, size).expect("it reads back"), origin),
            None => {
                let Piece { word, line, .. } = pieces[0];
                (
                    PackedChunk::new(size),
                    Origin { first_line: line, last_line: line, version: versions[word as usize] },
                )
            }
        };
        for (index, &Piece { area, word, line }) in pieces.iter().enumerate() {
            let expected = cells.len() + area.volume();
            cells.fill(area, Some(&word));
            if cells.len() != expected {
                let earlier =
                    match pieces[..index].iter().find(|piece| piece.area.intersection(area).is_some()) {
                        Some(piece) => format!("line {}", piece.line),
                        None => format!("a line from {} to {}", origin.first_line, origin.last_line),
                    };
                return Err((line, format!("{earlier} gives some of these cells too")));
            }
            if versions[word as usize] != origin.version {
                return Err((
                    line,
                    format!("line {}, in the same chunk, has another data version", origin.first_line),
                ));
            }
        }
        Ok((
            cells,
            Origin { last_line: pieces.last().map_or(origin.last_line, |piece| piece.line), ..origin },
        ))
    }
}
