//! The `grid.*` rows, on the terrain.

use crate::sides::{Arrays, Pos, Side};
use building_blocks_storage::ChunkHashMap3x1;
use std::hint::black_box;
use std::time::Duration;
use tilecraft_bench::data::{self, Random, Volume};
use tilecraft_bench::{Contender, Instant, Measured, Suite};
use tilecraft_grid::Map;

const OPERATIONS: usize = 1 << 20;
/// Writes in one call of `set_many`.
const SLICE: usize = 100_000;

struct Work {
    terrain: Volume,
    random: Vec<(Pos, u16)>,
    walk: Vec<Pos>,
}

#[derive(Clone, Copy)]
enum Job {
    GetRandom,
    GetWalk,
    GetScan,
    SetRandom,
    SetMany,
    Fill,
    Iterate,
}

/// Cell by cell, which is the hardest way for a packed map to stay small.
fn build<S: Side>(terrain: &Volume) -> S {
    let mut side = S::new();
    for (pos, material) in terrain.filled() {
        side.set(pos, material);
    }
    side
}

#[inline(never)]
fn get_random(side: &impl Side, work: &Work) -> u64 {
    work.random.iter().map(|&(pos, _)| u64::from(side.get(pos))).sum()
}

#[inline(never)]
fn get_walk(side: &impl Side, work: &Work) -> u64 {
    let (mut get, mut sum) = (side.reader(), 0);
    for &pos in &work.walk {
        sum += u64::from(get(pos));
    }
    sum
}

#[inline(never)]
fn get_scan(side: &impl Side, work: &Work) -> u64 {
    let (mut get, mut sum) = (side.reader(), 0);
    let [sx, sy, sz] = work.terrain.size.map(|v| v as i32);
    for y in 0..sy {
        for z in 0..sz {
            for x in 0..sx {
                sum += u64::from(get([x, y, z]));
            }
        }
    }
    sum
}

/// Each call writes other materials than the last, so that every write is a change.
#[inline(never)]
fn set_random(side: &mut impl Side, work: &Work, call: u16) -> u64 {
    let mut sum = 0;
    for &(pos, material) in &work.random {
        sum += u64::from(side.set(pos, 1 + (material + call) % 6));
    }
    sum
}

/// The same writes a slice at a time. Only the calls are on the clock, and every cell is read back.
fn set_many(side: &mut impl Side, work: &Work, call: u16) -> (u64, Duration) {
    let mut time = Duration::ZERO;
    for cells in work.random.as_chunks::<SLICE>().0 {
        let cells = Vec::from_iter(cells.iter().map(|&(pos, material)| (pos, 1 + (material + call) % 6)));
        let start = Instant::now();
        side.set_many(&cells);
        time += start.elapsed();
    }
    (get_random(side, work), time)
}

#[inline(never)]
fn iterate(side: &impl Side) -> u64 {
    let mut sum = 0u64;
    side.for_each_filled(|[x, y, z], material| {
        sum += u64::from((x ^ y << 9 ^ z << 15) as u32 + u32::from(material))
    });
    sum
}

fn contender<'a, S: Side + 'a>(job: Job, work: &'a Work) -> Contender<'a> {
    let (mut side, mut call) = (build::<S>(&work.terrain), 0);
    Contender::self_timed(S::NAME, move || {
        call = (call + 1) % 6;
        let start = Instant::now();
        let checksum = match job {
            Job::GetRandom => get_random(&side, work),
            Job::GetWalk => get_walk(&side, work),
            Job::GetScan => get_scan(&side, work),
            Job::SetRandom => set_random(&mut side, work, call),
            Job::SetMany => return set_many(&mut side, work, call),
            Job::Iterate => iterate(&side),
            Job::Fill => {
                side.fill(black_box([13, 5, 27]), black_box([212, 54, 226]), 1 + call);
                let time = start.elapsed();
                return ((0..256).map(|i| u64::from(side.get([i, i / 4, i]))).sum(), time);
            }
        };
        (checksum, start.elapsed())
    })
}

fn work() -> Work {
    let (terrain, mut random) = (data::terrain(), Random(1));
    let size = terrain.size;
    let points =
        (0..OPERATIONS).map(|_| (size.map(|v| random.below(v) as i32), random.below(6) as u16)).collect();
    let mut pos = size.map(|v| v as i32 / 2);
    let mut step = || {
        let (axis, by) = (random.below(3), [-1, 1][random.below(2)]);
        pos[axis] += if (0..size[axis] as i32).contains(&(pos[axis] + by)) { by } else { -by };
        pos
    };
    Work { terrain, random: points, walk: (0..OPERATIONS).map(|_| step()).collect() }
}

pub(crate) fn run(suite: &mut Suite) {
    let work = std::cell::LazyCell::new(work);
    for (id, job, target, unit, per) in [
        ("grid.get_random", Job::GetRandom, 3.0, "ns", OPERATIONS),
        ("grid.get_walk", Job::GetWalk, 1.8, "ns", OPERATIONS),
        ("grid.get_scan", Job::GetScan, 2.0, "ns", 512 * 64 * 512),
        ("grid.set_random", Job::SetRandom, 1.0, "ns", OPERATIONS),
        ("grid.set_many", Job::SetMany, 2.0, "ns", OPERATIONS / SLICE * SLICE),
        ("grid.fill", Job::Fill, 2.5, "µs", 1000),
        ("grid.iterate", Job::Iterate, 1.3, "ms", 1_000_000),
    ] {
        if suite.wants(id) {
            let sides = [contender::<Map<u16>>, contender::<Arrays>, contender::<ChunkHashMap3x1<u16>>];
            let measured = suite.time(id, &mut sides.map(|side| side(job, &work)));
            suite.row(id, target, unit, &[measured.per(per as f64)]);
        }
    }
    if suite.wants("grid.memory") {
        let [ours, peers @ ..] = [memory::<Map<u16>>, memory::<Arrays>, memory::<ChunkHashMap3x1<u16>>]
            .map(|of| of(&work.terrain));
        let filled = work.terrain.filled().count() as f64;
        suite.row("grid.memory", 7.0, "B/cell", &[Measured::new(ours.1, &peers).per(filled)]);
    }
}

fn memory<S: Side>(terrain: &Volume) -> (&'static str, f64) {
    let (side, bytes) = crate::heap::with_heap_bytes(|| build::<S>(terrain));
    assert!(terrain.filled().all(|(pos, material)| side.get(pos) == material));
    (S::NAME, bytes)
}
