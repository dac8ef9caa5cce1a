//! Where an importer puts what it reads.

use super::{ImportError, Known, plain_name};
use std::sync::Arc;
use tilecraft::grid::{BRICK_SIDE, Kind, KindTable, Look, Map};
use tilecraft::morsels::{Object, ObjectId, Snapshot};
use tilecraft::{CellBox, CellPos, ChunkSize, Fragment, Tile, WorldError};

/// A world keeps a few dozen bytes in memory for each chunk, loaded or not.
pub(crate) const MAX_CHUNKS: u64 = 1 << 22;
/// The most memory that cells may take when nobody takes them piece by piece.
pub(super) const MAX_WHOLE: usize = 512 << 20;
/// Cells are handed over once they take this much memory.
const PIECE: usize = 4 << 20;
/// Or this much, while their chunks are unfinished.
const UNFINISHED_CHUNKS: usize = 32 << 20;
/// Or this much, while their bricks are.
const UNFINISHED_BRICKS: usize = 128 << 20;
/// How many writes pass between looks at the memory. One write adds a brick or a chunk to it.
const WRITES_BETWEEN_LOOKS: usize = 1 << 14;

type Take<'a> = &'a mut dyn FnMut(&Arc<Fragment>) -> Result<(), WorldError>;

/// Takes the tiles, objects and notes that an [`Importer`](crate::Importer) reads. Tiles go into the body slot,
/// and a later one replaces an earlier. They pass on to the world a few megabytes at a time.
pub struct Output<'a> {
    /// The cells since the last piece was handed over, and every kind so far.
    pub(crate) piece: Fragment,
    pub(crate) objects: Snapshot,
    pub(crate) notes: Vec<String>,
    pub(crate) known: Known,
    /// Where the file's origin goes, if that is known yet.
    pub(crate) offset: [i32; 3],
    /// What stands for air among the cells, in the pass that looks for it.
    pub(super) air_tile: Option<Tile>,
    /// Whether the file says which cells are air, so that its other gaps are not.
    pub(crate) marks_air: bool,
    /// With none, the first piece grows to be the whole.
    take: Option<Take<'a>>,
    progress: &'a mut dyn FnMut(u64, u64),
    chunks_taken: u64,
    writes: usize,
    piece_limit: usize,
}

impl<'a> Output<'a> {
    pub(super) fn new(
        size: ChunkSize,
        take: Option<Take<'a>>,
        progress: &'a mut dyn FnMut(u64, u64),
    ) -> Self {
        let (piece, objects, notes) = (Fragment::new(size), Snapshot::new(), Vec::new());
        let (known, offset, air_tile, marks_air) = Default::default();
        Self {
            piece,
            objects,
            notes,
            known,
            offset,
            air_tile,
            marks_air,
            take,
            progress,
            chunks_taken: 0,
            writes: 0,
            piece_limit: PIECE,
        }
    }

    /// A tile of the kind with this name: the file's own if it has defined one, and else the world's.
    ///
    /// # Errors
    /// If the table of kinds is full.
    pub fn tile(&mut self, kind: &str) -> Result<Tile, ImportError> {
        let (kinds, name) = (&mut self.piece.kinds, plain_name(kind));
        Ok(Tile::new(kinds.find(&name).map_or_else(|| kinds.add(Kind::new(name, Look::Placeholder)), Ok)?))
    }

    /// A plain cube of one sRGB colour.
    ///
    /// # Errors
    /// If the table of kinds is full.
    pub fn colour_tile(&mut self, colour: [u8; 3]) -> Result<Tile, ImportError> {
        Ok(self.piece.colour_tile(colour)?)
    }

    /// The kinds that its tiles refer to, for defining cubes. A world takes over those that it lacks.
    pub fn kinds_mut(&mut self) -> &mut KindTable {
        &mut self.piece.kinds
    }

    /// Writes one cell.
    ///
    /// # Errors
    /// If the cells so far are too many to hold, or the world refuses them.
    pub fn set(&mut self, cell: impl Into<CellPos>, tile: Tile) -> Result<(), ImportError> {
        self.piece.cells.set(cell.into(), tile);
        self.wrote(1)
    }

    /// Writes a box.
    ///
    /// # Errors
    /// As for [`set`](Self::set).
    pub fn fill(&mut self, cells: CellBox, tile: Tile) -> Result<(), ImportError> {
        self.piece.cells.fill(cells, tile)?;
        self.wrote(usize::try_from(1 + cells.volume() / 8).unwrap_or(usize::MAX))
    }

    /// Marks a box as air, which [carving](crate::ImportOptions::carve) empties. It never erases the file's own tiles.
    /// If a file marks none, all of the box around its tiles is air.
    ///
    /// # Errors
    /// As for [`set`](Self::set).
    pub fn air(&mut self, cells: CellBox) -> Result<(), ImportError> {
        self.marks_air = true;
        self.air_tile.map_or(Ok(()), |tile| self.fill(cells, tile))
    }

    /// Adds an object, and returns the id by which later ones can refer to it. A world gives it another.
    ///
    /// # Errors
    /// If it owns an object that another owns already.
    pub fn add_object(&mut self, object: Object) -> Result<ObjectId, ImportError> {
        let id = ObjectId::from_bits(self.objects.len() as u64 + 1);
        self.objects = self.objects.with_objects([(id, object)]).map_err(WorldError::from)?;
        Ok(id)
    }

    /// Tells the user of something that was left out or assumed.
    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    /// The size of the chunks that cells go into. Writing chunk by chunk is fastest.
    pub fn chunk_size(&self) -> ChunkSize {
        self.piece.cells.chunk_size()
    }

    /// Says how much is done, and of how much.
    pub fn progress(&mut self, done: u64, total: u64) {
        (self.progress)(done, total);
    }

    /// Adds a note about `count` things, unless there are none.
    pub(crate) fn note_count(&mut self, count: u64, note: impl FnOnce(u64) -> String) {
        self.notes.extend((count > 0).then(|| note(count)));
    }

    /// Writes `length` cells along +x. The last must lie within `i32`.
    pub(crate) fn row(&mut self, start: CellPos, length: u32, tile: Tile) -> Result<(), ImportError> {
        let end = CellPos { x: start.x + (length as i32 - 1), ..start };
        if length >= 8 {
            return self.fill(CellBox::new(start, end), tile);
        }
        (start.x..=end.x).for_each(|x| _ = self.piece.cells.set(CellPos { x, ..start }, tile));
        self.wrote(1)
    }

    /// As [`row`](Self::row), for air.
    pub(crate) fn row_of_air(&mut self, start: CellPos, length: u32) -> Result<(), ImportError> {
        self.air_tile.map_or(Ok(()), |tile| self.row(start, length, tile))
    }

    /// Counts writes to [`piece`](Self::piece), and hands it over once it has grown large.
    pub(crate) fn wrote(&mut self, writes: usize) -> Result<(), ImportError> {
        self.writes = self.writes.saturating_add(writes);
        // A look visits every chunk, so looks grow rarer as the whole grows.
        if self.writes < WRITES_BETWEEN_LOOKS.max(self.piece.cells.chunk_count() / 2) {
            return Ok(());
        }
        self.writes = 0;
        self.keep_within(self.piece_limit)
    }

    /// For a format that comes a layer of cells at a time, before each. A world takes a whole chunk as it is, and
    /// must merge any part of one, so a piece may grow larger to end with its chunks, or at least its bricks.
    pub(crate) fn begin_layer(&mut self, y: u32) -> Result<(), ImportError> {
        self.piece_limit = UNFINISHED_BRICKS;
        match self.take {
            Some(_) if y.is_multiple_of(self.chunk_size().to_array()[1]) => self.keep_within(PIECE),
            Some(_) if y.is_multiple_of(BRICK_SIDE) => self.keep_within(UNFINISHED_CHUNKS),
            _ => Ok(()),
        }
    }

    fn keep_within(&mut self, limit: usize) -> Result<(), ImportError> {
        let bytes: usize =
            self.piece.cells.chunks().map(|(_, chunk)| chunk.heap_bytes() + size_of_val(&**chunk)).sum();
        match self.take {
            None if bytes > MAX_WHOLE => Err(ImportError::TooLargeToHold),
            Some(_) if bytes > limit => self.hand_over(),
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

impl std::fmt::Debug for Output<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Output").field("notes", &self.notes).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use tilecraft::World;

    /// The lowest and highest layer of each piece, where each layer has a cell in each of `side`² bricks.
    fn pieces(side: i32, layers: &[i32]) -> Vec<(i32, i32)> {
        let (tile, mut heights) = (World::new().tile("stone").unwrap(), Vec::new());
        let mut take = |piece: &Arc<Fragment>| {
            heights.extend(piece.cells.bounds().map(|bounds| (bounds.min().y, bounds.max().y)));
            Ok(())
        };
        let mut progress = |_, _| {};
        let mut out = Output::new(ChunkSize::DEFAULT, Some(&mut take), &mut progress);
        for &y in layers {
            out.begin_layer(y as u32).unwrap();
            // Equal bricks of a chunk would be stored once.
            for (x, z) in (0..side * side).map(|n| (n % side, n / side)) {
                out.row(CellPos::new(8 * x + x % 4, y, 8 * z + z % 4), 1, tile).unwrap();
            }
        }
        out.hand_over().unwrap();
        heights
    }

    #[test]
    fn wide_layers_are_handed_over_as_whole_chunks_and_wider_ones_as_whole_bricks() {
        assert_eq!(pieces(100, &[0, 1, 8, 31, 32]), [(0, 31), (32, 32)]);
        assert_eq!(pieces(260, &[0, 7, 8]), [(0, 7), (8, 8)]);
    }
}
