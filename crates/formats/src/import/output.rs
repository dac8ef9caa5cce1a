//! Where an importer puts what it reads.

use super::ImportError;
use std::sync::Arc;
use tilecraft::grid::Map;
use tilecraft::morsels::Snapshot;
use tilecraft::{CellBox, CellPos, ChunkSize, Fragment, Tile, WorldError};

/// A world keeps a few dozen bytes in memory for each chunk, loaded or not.
pub(crate) const MAX_CHUNKS: u64 = 1 << 22;
/// The most memory that cells may take when nobody takes them piece by piece.
pub(super) const MAX_WHOLE: usize = 512 << 20;
/// Cells are handed over once they take this much memory.
const PIECE: usize = 4 << 20;
/// How many writes pass between looks at the memory. One write adds a brick or a chunk to it.
const WRITES_BETWEEN_LOOKS: usize = 1 << 14;

type Take<'a> = &'a mut dyn FnMut(&Arc<Fragment>) -> Result<(), WorldError>;

/// Later pieces go over earlier ones.
pub(crate) struct Output<'a> {
    /// The cells since the last piece was handed over, and every kind so far.
    pub(crate) piece: Fragment,
    pub(crate) objects: Snapshot,
    pub(crate) notes: Vec<String>,
    /// With none, the first piece grows to be the whole.
    take: Option<Take<'a>>,
    progress: &'a mut dyn FnMut(u64, u64),
    chunks_taken: u64,
    writes: usize,
}

impl<'a> Output<'a> {
    pub(super) fn new(
        size: ChunkSize,
        take: Option<Take<'a>>,
        progress: &'a mut dyn FnMut(u64, u64),
    ) -> Self {
        let (piece, objects, notes) = (Fragment::new(size), Snapshot::new(), Vec::new());
        Self { piece, objects, notes, take, progress, chunks_taken: 0, writes: 0 }
    }

    pub(crate) fn chunk_size(&self) -> ChunkSize {
        self.piece.cells.chunk_size()
    }

    pub(crate) fn progress(&mut self, done: u64, total: u64) {
        (self.progress)(done, total);
    }

    /// Adds a note about `count` things, unless there are none.
    pub(crate) fn note_count(&mut self, count: u64, note: impl FnOnce(u64) -> String) {
        self.notes.extend((count > 0).then(|| note(count)));
    }

    /// Writes `length` cells along +x. The last must lie within `i32`.
    pub(crate) fn row(&mut self, start: CellPos, length: u32, tile: Tile) -> Result<(), ImportError> {
        let end = CellPos { x: start.x + (length as i32 - 1), ..start };
        if length < 8 {
            (start.x..=end.x).for_each(|x| _ = self.piece.cells.set(CellPos { x, ..start }, tile));
        } else {
            self.piece.cells.fill(CellBox::new(start, end), tile)?;
        }
        self.wrote(1 + length as usize / 8)
    }

    /// Counts writes to [`piece`](Self::piece), and hands it over once it has grown large.
    pub(crate) fn wrote(&mut self, writes: usize) -> Result<(), ImportError> {
        self.writes = self.writes.saturating_add(writes);
        // A look visits every chunk, so looks grow rarer as the whole grows.
        if self.writes < WRITES_BETWEEN_LOOKS.max(self.piece.cells.chunk_count() / 2) {
            return Ok(());
        }
        self.writes = 0;
        let bytes: usize =
            self.piece.cells.chunks().map(|(_, chunk)| chunk.heap_bytes() + size_of_val(&**chunk)).sum();
        match self.take {
            None if bytes > MAX_WHOLE => Err(ImportError::TooLargeToHold),
            Some(_) if bytes > PIECE => self.hand_over(),
            _ => Ok(()),
        }
    }

    pub(super) fn hand_over(&mut self) -> Result<(), ImportError> {
        let size = self.chunk_size();
        let Some(take) = &mut self.take else { return Ok(()) };
        self.chunks_taken += self.piece.cells.chunk_count() as u64;
        // A chunk may come in more than one piece, hence the slack.
        if self.chunks_taken > 2 * MAX_CHUNKS {
            return Err(ImportError::TooManyChunks);
        }
        let piece = Arc::new(std::mem::replace(&mut self.piece, Fragment::new(size)));
        take(&piece)?;
        self.piece = Arc::unwrap_or_clone(piece);
        self.piece.cells = Map::new(size);
        Ok(())
    }
}
