//! What a view of 4,096 cells costs beside one of 512, of a packed world that is mostly forest. Opening the world is
//! not counted, since that costs both the same.

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use std::collections::HashMap;
use std::error::Error;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use tilecraft::brush::{Rect, Shape};
use tilecraft::codec::Bytes;
use tilecraft::codec::file::{Batch, FileReader, MemoryStorage, Source, WorldFile};
use tilecraft::cubegroup::{Pass, Triangles};
use tilecraft::samples::EndlessHills;
use tilecraft::stream::asset::AssetSource;
use tilecraft::stream::{Event, Viewer, Workers};
use tilecraft::{ChunkKey, ChunkSize, Generator, Slot, Stream, StreamOptions, TileChunk, World};
use tilecraft_bench::{Measured, Suite};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The ground repeats after this many columns, and the world has this many such patches along each side.
const PATCH: i32 = 1024;
const PATCHES: i32 = 9;
/// Each square of this side has a wood that covers three quarters of it, two roads and a house.
const PLOT: i32 = 256;

struct Patch(EndlessHills);

impl Generator for Patch {
    fn columns(&self) -> Rect {
        Rect::new([-PATCH / 2; 2], [PATCH / 2 - 1; 2])
    }

    fn heights(&self, columns: Rect) -> Option<RangeInclusive<i32>> {
        self.0.heights(columns).filter(|_| columns.intersects(self.columns()))
    }

    fn generate(&self, slot: Slot, key: ChunkKey, size: ChunkSize) -> TileChunk {
        self.0.generate(slot, key, size)
    }
}

fn pack(is_smooth: bool) -> Result<Bytes> {
    let (mut world, storage) = (World::new(), MemoryStorage::new());
    let hills =
        if is_smooth { EndlessHills::with_mountains(&world, 7, true) } else { EndlessHills::new(&world, 7) }?;
    world.generate_blocking(&Patch(hills), |_, _| {})?;
    let plots = || (-PATCH / 2..PATCH * PATCHES - PATCH / 2).step_by(PLOT as usize);
    world.edit_brushes(|edit| {
        for (x, z) in plots().flat_map(|x| plots().map(move |z| (x, z))) {
            edit.set_area(&format!("wood {x} {z}"), "woods", &Shape::circle([x + 128, z + 128], 125))?;
            edit.set_area(
                &format!("house {x} {z}"),
                "building",
                &Shape::rect([x + 8, z + 8], [x + 16, z + 14]),
            )?;
            edit.add_path(&format!("road {x} {z}"), "road", &[[x + PLOT - 4, z], [x, z], [x, z + PLOT - 4]])?;
        }
        Ok(())
    })?;
    world.save_to(storage.clone())?;
    let stacks = PATCH / world.chunk_size().x() as i32;
    drop(world);

    let (mut file, mut batch) = (WorldFile::open(storage)?, Batch::new());
    for key in file.reader().keys("body")? {
        let bytes = file.reader().chunk("body", key)?.ok_or("a listed chunk is missing")?;
        for patch in 1..PATCHES * PATCHES {
            let [x, z] = [key.x + patch % PATCHES * stacks, key.z + patch / PATCHES * stacks];
            batch.put_chunk("body", ChunkKey::new(x, key.y, z), bytes.clone());
        }
    }
    file.commit(&batch)?;
    let packed = MemoryStorage::new();
    World::from_file(file, |_| unreachable!("it names no tileset"))?
        .save_pack_to(packed.clone(), |_: &_, _, _: &dyn AssetSource| {
            unreachable!("the starter names no files")
        })?;
    Ok(packed.to_vec().into())
}

#[derive(Debug)]
struct Counted(Bytes, Arc<AtomicU64>);

impl Source for Counted {
    fn size(&self) -> std::io::Result<u64> {
        self.0.size()
    }

    /// It copies, so that what is kept of it counts as memory.
    fn read(&self, range: Range<u64>) -> std::io::Result<Bytes> {
        self.1.fetch_add(range.end - range.start, Relaxed);
        Ok(Bytes::copy_from_slice(&self.0.read(range)?))
    }

    fn name(&self) -> String {
        "the pack".into()
    }
}

/// The memory that the world, the stream and the chunks of a settled view take, its triangles, and the bytes read.
fn costs(pack: &Bytes, near: f64, far: f64) -> Result<[f64; 3]> {
    let read = Arc::new(AtomicU64::new(0));
    let reader = FileReader::open(Counted(pack.clone(), read.clone()))?;
    let mut world = World::from_reader(reader, |_| unreachable!("it names no tileset"))?;
    read.store(0, Relaxed);
    let (region, middle) = (Region::new(ALLOCATOR), f64::from(PATCHES / 2 * PATCH) + 77.0);
    let mut stream = Stream::new(&mut world, Workers::blocking(), StreamOptions::default());
    let events = stream.settle_blocking(&mut world, &[Viewer::horizon([middle, 200.0, middle], near, far)]);
    let memory = region.change().bytes_allocated - region.change().bytes_deallocated;

    let (mut models, mut cubes, mut levels) = (HashMap::new(), Triangles::new(), [[0; 2]; 7]);
    for event in &events {
        let (Event::Entered { chunk, .. } | Event::FarShown { chunk, .. }) = event else {
            return Err(format!("{event:?}").into());
        };
        let [ground, instanced] = &mut levels[usize::from(chunk.level)];
        for pass in Pass::ALL {
            chunk.quads.triangulate(pass, chunk.kinds.materials(), &mut cubes);
            *ground += cubes.indices.len() / 3;
        }
        *ground += chunk.bent.triangles().count();
        for batch in chunk.batches.at_rest() {
            let (tile, level) = (batch.key().tile(), chunk.level);
            let each = models
                .entry((tile, level))
                .or_insert_with(|| world.model_at(tile, level).triangles().count());
            *instanced += *each * batch.instances().len();
        }
    }
    let costs =
        [memory as f64, levels.as_flattened().iter().sum::<usize>() as f64, read.load(Relaxed) as f64];
    eprintln!("view.far: {near} to {far}: {costs:?}; triangles of ground and of models by level: {levels:?}");
    Ok(costs)
}

#[global_allocator]
static ALLOCATOR: &StatsAlloc<std::alloc::System> = &INSTRUMENTED_SYSTEM;

/// The worst of memory, triangles and bytes read, on cubes and on smooth mountains, with a small and a large near view.
fn measure() -> Result<Measured> {
    let mut worst = 0.0_f64;
    for is_smooth in [false, true] {
        let pack = pack(is_smooth)?;
        for near in [128.0, 256.0] {
            let [short, long] = [costs(&pack, near, 512.0)?, costs(&pack, near, 4096.0)?];
            worst = long.into_iter().zip(short).map(|(long, short)| long / short).fold(worst, f64::max);
        }
    }
    Ok(Measured::new(worst, &[("512 cells", 1.0)]))
}

fn main() -> Result<()> {
    let mut suite = Suite::from_args();
    if suite.wants("view.far") {
        suite.row("view.far", 0.33, "times", &[measure()?]);
    }
    Ok(suite.finish()?)
}
