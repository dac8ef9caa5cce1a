//! A chunk kind of your own, through the public API alone.
//!
//! Sand falls straight down, so this kind keeps each column together in memory, and settling a column
//! is one pass over a slice. With five methods it gets maps, iteration, parallel saving and streaming.
//!
//! Run it with `cargo run --example falling_sand`.

use tilecraft::codec::file::IfExists;
use tilecraft::codec::impl_value;
use tilecraft::grid::{Chunk, LocalPos, Map, conformance};
use tilecraft::stream::{Budget, Event, Streamer, Viewer};
use tilecraft::{CellBox, ChunkSize, Settings, Tileset, Transaction, World};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Grain {
    Sand,
    Rock,
}

impl_value!(
    enum Grain {
        Sand = 0,
        Rock = 1,
    }
);

/// Cells in columns: y runs fastest.
#[derive(Clone, Debug)]
struct Columns {
    size: ChunkSize,
    cells: Vec<Option<Grain>>,
    len: usize,
}

impl Columns {
    fn index(&self, pos: LocalPos) -> usize {
        ((pos.z * self.size.x() + pos.x) * self.size.y() + pos.y) as usize
    }

    /// Lets all sand fall until it lies on rock or on the chunk's floor.
    fn settle(&mut self) {
        for column in self.cells.chunks_mut(self.size.y() as usize) {
            for between_rocks in column.split_mut(|cell| *cell == Some(Grain::Rock)) {
                between_rocks.sort_by_key(Option::is_none);
            }
        }
    }
}

impl Chunk for Columns {
    type Value = Grain;

    fn new(size: ChunkSize) -> Self {
        Self { size, cells: vec![None; size.volume()], len: 0 }
    }

    fn size(&self) -> ChunkSize {
        self.size
    }

    fn len(&self) -> usize {
        self.len
    }

    fn get(&self, pos: LocalPos) -> Option<&Grain> {
        self.cells[self.index(pos)].as_ref()
    }

    fn set(&mut self, pos: LocalPos, value: Option<Grain>) -> Option<Grain> {
        let index = self.index(pos);
        let old = std::mem::replace(&mut self.cells[index], value);
        self.len = self.len + usize::from(value.is_some()) - usize::from(old.is_some());
        old
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    conformance::check::<Columns>(&[Grain::Sand, Grain::Rock])?;

    // A map: a cloud of sand over a ledge.
    let size = ChunkSize::new(8, 64, 8)?;
    let mut map: Map<Grain, Columns> = Map::new(size);
    map.fill(CellBox::new([-40, 50, -40], [39, 52, 39]), Grain::Sand)?;
    map.fill(CellBox::new([-2, 5, -40], [5, 5, 39]), Grain::Rock)?;
    for key in map.chunks().map(|(key, _)| key).collect::<Vec<_>>() {
        map.edit_chunk(key, Columns::settle)?;
    }

    // Iteration.
    let highest = map.iter().filter(|(_, grain)| **grain == Grain::Sand).map(|(pos, _)| pos.y).max();
    assert_eq!(highest, Some(8));
    for y in (0..9).rev() {
        let picture =
            |x| map.get([x, y, 0]).map_or(' ', |grain| if *grain == Grain::Sand { '.' } else { '#' });
        println!("{}", (-12..16).map(picture).collect::<String>());
    }

    // Saving, with the chunks encoded in parallel.
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("sand.tcw");
    let mut world = World::with_settings(Settings::default().with_chunk_size(size), Tileset::starter())?;
    let sand = world.open_map::<Columns>("sand")?;
    world.apply(&Transaction::new().overlay(sand, map.snapshot()))?;
    let saved = world.save_as(&path, IfExists::Refuse)?;
    println!("saved {} cells in {} chunks and {} bytes", map.len(), saved.chunks, saved.bytes);
    drop(world);

    // Streaming from the file: only what is near the viewer is read.
    let mut world = World::open_read_only(&path)?;
    let sand = world.open_map::<Columns>("sand")?;
    let (mut streamer, viewers) = (Streamer::new(size), [Viewer::cylinder([0.0; 3], 6.0)]);
    for event in streamer.update(&mut world.blocking_source(sand), &viewers, Budget::UNLIMITED) {
        match event {
            Event::Entered { key, chunk } => {
                assert_eq!(Some(&chunk.cells), map.chunk(key).map(|saved| &saved.cells))
            }
            Event::Failed { error, .. } => return Err(error.into()),
            _ => {}
        }
    }
    println!("streamed {} of them", world.loaded_chunks());
    assert_eq!(world.loaded_chunks(), 4);
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
