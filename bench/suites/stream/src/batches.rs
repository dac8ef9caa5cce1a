//! A million micro-tiles: 16,384 of the starter tileset's brick walls, in 16 chunks.

use std::time::{Duration, Instant};
use tilecraft::grid::{Block, KindTable, LocalPos, MicroPos};
use tilecraft::stream::{Batches, Place};
use tilecraft::{Orientation, Slot, Tile, Tileset};
use tilecraft_bench::data::Random;
use tilecraft_bench::{Contender, Measured, Suite};

const CHUNKS: usize = 16;
const WALLS: usize = 1024;
const BRICKS: usize = 64;
const LOOKS: usize = 5;
const CHANGES: usize = 100_000;

/// What both sides must end with for each micro-tile, as in `Instance`.
#[derive(Clone, Copy)]
struct Transform {
    centre: [f32; 3],
    orientation: u32,
}

struct Appearance(u8);

/// What an entity needs so that gameplay can find it again: its wall and its place in that.
#[expect(dead_code, reason = "only spawned, as the batches' own index is only built")]
struct Parent(u32, MicroPos);

struct Scene {
    kinds: KindTable,
    block: Block,
    /// The same in every chunk.
    walls: Vec<(Place, Tile)>,
}

impl Scene {
    fn new() -> Self {
        let mut kinds = KindTable::clone(Tileset::starter().kinds());
        let mut kind = kinds[kinds.find("wall.bricks").expect("a starter kind")].clone();
        let starter = kind.block().expect("it is a block");
        let bricks = starter.tiles().iter().zip((0..LOOKS as u8).cycle());
        let bricks = bricks.map(|(&(pos, brick), look)| (pos.to_array(), brick.with_appearance(look)));
        let block = Block::new(starter.size(), bricks).expect("the same places");
        kind.look = tilecraft::grid::Look::Block(block.clone());
        let (wall, mut random) = (Tile::new(kinds.set(kind).expect("it is there")), Random(1));
        let place = |n: u32| (LocalPos::new(n % 32, 0, n / 32), Slot::WallZ);
        let walls =
            (0..WALLS as u32).map(|n| (place(n), wall.turned(Orientation::turn_y(random.below(4) as i32))));
        Self { kinds, block, walls: walls.collect() }
    }

    fn spawn(&self) -> Vec<Batches> {
        let mut chunks = vec![Batches::new(); CHUNKS];
        chunks.iter_mut().for_each(|batches| batches.spawn(&self.kinds, self.walls.iter().copied()));
        chunks
    }

    /// Every micro-tile, chunk by chunk and wall by wall. Each turn of the block is worked out only once.
    fn micro_tiles(&self) -> impl ExactSizeIterator<Item = (Transform, Appearance, Parent)> {
        let turned = |turn: Orientation| {
            let brick = |&(pos, brick): &(MicroPos, Tile)| {
                (turn.apply(self.block.centre(pos, [1; 3])), brick.turned(turn), pos)
            };
            Vec::from_iter(self.block.tiles().iter().map(brick))
        };
        let turns: Vec<_> = Orientation::all().map(turned).collect();
        let kind = &self.kinds[self.walls[0].1.kind()];
        let pivots = Vec::from_iter(
            Orientation::all().map(|turn| kind.pivot(Slot::WallZ, turn).map(|v| v as f32 + 0.5)),
        );
        (0..CHUNKS * WALLS * BRICKS).map(move |n| {
            let ((cell, _), wall) = self.walls[n / BRICKS % WALLS];
            let turn = usize::from(wall.orientation().index());
            let ((offset, brick, pos), pivot) = (turns[turn][n % BRICKS], pivots[turn]);
            let centre =
                std::array::from_fn(|axis| cell.to_array()[axis] as f32 + pivot[axis] + offset[axis]);
            let transform = Transform { centre, orientation: brick.orientation().index().into() };
            (transform, Appearance(brick.appearance()), Parent((n / BRICKS) as u32, pos))
        })
    }
}

fn digest(appearance: u8, Transform { centre: [x, y, z], orientation }: Transform) -> u64 {
    (u64::from(appearance) + 1)
        * (u64::from(x.to_bits() ^ y.to_bits().rotate_left(9) ^ z.to_bits() >> 3) + u64::from(orientation))
}

fn digest_batches(chunks: &[Batches]) -> u64 {
    let each = chunks.iter().flat_map(Batches::iter).flat_map(|batch| {
        batch.instances().iter().map(|one| {
            digest(
                batch.key().tile().appearance(),
                Transform { centre: one.centre(), orientation: one.orientation().index().into() },
            )
        })
    });
    each.sum()
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

pub(crate) fn spawn(suite: &mut Suite) -> Measured {
    let scene = Scene::new();
    let ours = || {
        let (chunks, time) = timed(|| scene.spawn());
        (digest_batches(&chunks), time)
    };
    let entities = || {
        let ((_world, groups), time) = timed(|| {
            let (mut world, mut groups) = (hecs::World::new(), [const { Vec::new() }; LOOKS]);
            world.spawn_batch(scene.micro_tiles()).for_each(drop);
            for (transform, appearance) in world.query_mut::<(&Transform, &Appearance)>() {
                groups[usize::from(appearance.0)].push(*transform);
            }
            (world, groups)
        });
        (
            groups
                .iter()
                .zip(0..)
                .flat_map(|(group, look)| group.iter().map(move |one| digest(look, *one)))
                .sum(),
            time,
        )
    };
    suite.time(
        "batch.spawn",
        &mut [Contender::self_timed("ours", ours), Contender::self_timed("hecs", entities)],
    )
}

/// Both sides get the changes in one random order, as a micro-tile's number and how many appearances on it
/// goes, so that every round really changes them.
pub(crate) fn restyle(suite: &mut Suite) -> Measured {
    let (scene, mut random) = (Scene::new(), Random(2));
    let mut numbers = Vec::from_iter(0..(CHUNKS * WALLS * BRICKS) as u32);
    (0..CHANGES).for_each(|at| numbers.swap(at, at + random.below(CHUNKS * WALLS * BRICKS - at)));
    let changes = |round: usize| {
        Vec::from_iter(
            numbers[..CHANGES].iter().map(|&n| (n as usize, ((n as usize % BRICKS + round) % LOOKS) as u8)),
        )
    };

    let (mut chunks, mut round) = (scene.spawn(), 0);
    let ours = || {
        round += 1;
        let changes = changes(round);
        let ((), time) = timed(|| {
            let mut by_chunk = vec![Vec::new(); CHUNKS];
            changes.into_iter().for_each(|(n, look)| by_chunk[n / BRICKS / WALLS].push((n, look)));
            for (batches, changes) in chunks.iter_mut().zip(by_chunk) {
                let named = |(n, look): (usize, u8)| {
                    (scene.walls[n / BRICKS % WALLS].0, scene.block.tiles()[n % BRICKS].0, look)
                };
                batches.restyle(&scene.kinds, changes.into_iter().map(named));
            }
        });
        (digest_batches(&chunks), time)
    };

    let mut all: Vec<_> =
        scene.micro_tiles().map(|(transform, appearance, _)| (appearance.0, transform)).collect();
    let (mut grouped, mut round) = (all.clone(), 0);
    let sorting = || {
        round += 1;
        let changes = changes(round);
        let ((), time) = timed(|| {
            changes.into_iter().for_each(|(n, look)| all[n].0 = look);
            grouped.copy_from_slice(&all);
            grouped.sort_unstable_by_key(|(look, _)| *look);
        });
        (grouped.iter().map(|&(look, one)| digest(look, one)).sum(), time)
    };
    suite.time(
        "batch.restyle",
        &mut [Contender::self_timed("ours", ours), Contender::self_timed("sorting", sorting)],
    )
}
