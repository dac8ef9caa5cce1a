//! Whatever happens and in whatever order, the events add up to the world, and no edit is lost.

use crate::host::{Host, Jobs};
use crate::{fill, small_world, tiles};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::io::Cursor;
use std::time::Duration;
use tilecraft::brush::Shape;
use tilecraft::codec::file::{FileReader, MemoryStorage};
use tilecraft::cubegroup::{MeshOptions, Mesher, Neighbourhood, Pass, Quads};
use tilecraft::grid::MicroPos;
use tilecraft::stream::{Batches, Budget, Viewer, Workers};
use tilecraft::*;

const RADIUS: f64 = 11.0;

#[derive(Clone, Debug)]
pub(crate) enum Step {
    Move(usize, [i32; 3]),
    Nudge(usize, [i32; 2]),
    Fill([i32; 3], [i32; 3], Option<&'static str>),
    Restyle([i32; 3], u8, u8),
    Forest([i32; 2], u32),
    Road([i32; 2], [i32; 2]),
    Update(Option<usize>),
    RunJobs(Vec<usize>),
    BeginSave,
    FinishSave,
}

pub(crate) fn step() -> impl Strategy<Value = Step> {
    let (cell, column) = (|| [-40..40, -6..12, -10..10], || [-40..40, -10..10]);
    let kind = prop::sample::select(vec![
        None,
        None,
        Some("sand"),
        Some("water"),
        Some("pier"),
        Some("wall.bricks"),
    ]);
    prop_oneof![
        1 => (0..2usize, [-300..300, -6..12, -10..10]).prop_map(|(who, to)| Step::Move(who, to)),
        2 => (0..2usize, cell()).prop_map(|(who, to)| Step::Move(who, to)),
        3 => (0..2usize, [-6..7, -6..7]).prop_map(|(who, by)| Step::Nudge(who, by)),
        4 => (cell(), [0..12, 0..9, 0..9], kind).prop_map(|(at, size, kind)| Step::Fill(at, size, kind)),
        2 => ([-8..8, 0..1, 0..1], 0..8u8, 0..16u8).prop_map(|(at, x, look)| Step::Restyle(at, x, look)),
        1 => (column(), 1..14u32).prop_map(|(at, radius)| Step::Forest(at, radius)),
        1 => (column(), column()).prop_map(|(a, b)| Step::Road(a, b)),
        12 => prop::option::of(0..6usize).prop_map(Step::Update),
        10 => prop::collection::vec(0..99usize, 0..12).prop_map(Step::RunJobs),
        1 => Just(Step::BeginSave),
        1 => Just(Step::FinishSave),
    ]
}

pub(crate) fn ground() -> World {
    let mut world = small_world();
    fill(&mut world, [-40, -9, -12], [40, -1, 12], "grass");
    fill(&mut world, [-8, 0, 0], [8, 0, 0], "wall.bricks");
    world
}

/// Makes an edit, if `step` is one and can be made.
pub(crate) fn edit(world: &mut World, step: &Step) -> Result<(), WorldError> {
    match *step {
        Step::Fill(at, size, kind) => {
            let size = if kind == Some("wall.bricks") { [size[0], 0, 0] } else { size };
            let area = CellBox::new(at, std::array::from_fn::<_, 3, _>(|axis| at[axis] + size[axis]));
            let tile = kind.map(|kind| world.tile(kind)).transpose()?;
            let erase = Transaction::new().erase_tiles(area);
            world.apply_blocking(&tile.map_or(erase, |tile| Transaction::new().fill(Slot::Body, area, tile)))
        }
        Step::Restyle(at, x, look) => {
            let micro =
                MicroTile { slot: Slot::Body, cell: at.into(), pos: MicroPos::new([x, 0, 0]).unwrap() };
            let restyling = world.blocking(|world| world.restyling([(micro, look)]))?;
            world.apply_blocking(&restyling)
        }
        Step::Forest(at, radius) => {
            world.edit_brushes(|edit| edit.set_area("woods", "forest", &Shape::circle(at, radius)).map(drop))
        }
        Step::Road(a, b) => world.edit_brushes(|edit| {
            let _ = edit.remove("road");
            edit.add_path("road", "road", &[a, b]).map(drop)
        }),
        _ => return Ok(()),
    }
    .map(drop)
}

fn instances(batches: &Batches) -> Vec<String> {
    let each = batches
        .at_rest()
        .flat_map(|batch| batch.instances().iter().map(|one| format!("{:?} {one:?}", batch.key())));
    let mut all: Vec<_> = each.collect();
    all.sort();
    all
}

/// Checks a chunk that the host has against a world that was never saved, capped or streamed.
fn check_chunk(plain: &World, chunk: &ChunkContent) {
    let own = plain.compose(chunk.key).unwrap();
    assert!(own == chunk.tiles && !own.is_empty(), "the tiles of {}", chunk.key);
    assert_eq!(instances(&chunk.batches), instances(&own.batches(plain.kinds())));
    let offsets = CellBox::new([-1; 3], [1; 3]).iter().map(CellPos::to_array);
    let around: Vec<_> =
        offsets.map(|by| (by, plain.compose(chunk.key.offset(by).unwrap()).unwrap())).collect();
    let body = |by| around.iter().find(|(own, _)| *own == by)?.1.slot(Slot::Body).map(|tiles| &**tiles);
    let (mut quads, options) =
        (Quads::new(), MeshOptions::GREEDY.with_ambient_occlusion(true).with_level(chunk.level));
    if let Some(centre) = body([0; 3]) {
        Mesher::new().mesh_chunk(
            &Neighbourhood::new(centre, body).unwrap(),
            plain.kinds(),
            options,
            &mut quads,
        );
    }
    for pass in Pass::ALL {
        let sorted = |quads: &Quads| {
            Vec::from_iter(std::collections::BTreeSet::from_iter(
                quads.packed(pass).iter().map(|quad| quad.to_bits()),
            ))
        };
        assert!(sorted(&quads) == sorted(&chunk.quads), "the mesh of {}", chunk.key);
    }
}

/// Two viewers, which have one stream between them or one each.
fn check(steps: &[Step], threaded: bool, cap: Option<usize>, streams: usize) {
    let (mut plain, mut world, storage, jobs) = (ground(), ground(), MemoryStorage::new(), Jobs::default());
    world.save_to(storage.clone()).unwrap();
    world.unload(|_| true);
    world.set_memory_cap(cap);
    world.set_scratch(Scratch::new(Cursor::new(Vec::new())));
    let options =
        StreamOptions::default().with_meshes(Some(MeshOptions::GREEDY.with_ambient_occlusion(true)));
    let workers = if threaded { jobs.workers() } else { Workers::blocking() };
    let mut hosts =
        Vec::from_iter((0..streams).map(|_| Host::new(&mut world, workers.clone(), options.clone())));
    let (mut eyes, mut saving) = ([[0.0; 3], [20.0, 0.0, 0.0]], None);
    let viewers =
        |[a, b]: [[f64; 3]; 2]| [Viewer::sphere(a, RADIUS).with_levels([5.0]), Viewer::sphere(b, RADIUS)];
    let own = |host: usize| if streams == 1 { 0..2 } else { host..host + 1 };
    for (number, step) in steps.iter().enumerate() {
        assert_eq!(edit(&mut world, step).is_ok(), edit(&mut plain, step).is_ok());
        match step {
            Step::Move(who, to) => eyes[*who] = to.map(f64::from),
            Step::Nudge(who, [x, z]) => {
                eyes[*who] = [eyes[*who][0] + f64::from(*x), 0.5, eyes[*who][2] + f64::from(*z)]
            }
            Step::Update(count) => {
                let late = Budget::time_by(Duration::ZERO, || Duration::ZERO);
                let (budget, host) =
                    (count.map_or(late, |count| Budget::count(count * count)), number % streams);
                hosts[host].step(&mut world, &viewers(eyes)[own(host)], budget);
                // A game's own reads paint patches behind the streams' backs.
                drop(world.composed(Slot::Body, [number as i32 % 40 - 20, 0, 0]));
            }
            Step::RunJobs(numbers) => numbers.iter().for_each(|number| jobs.run(*number)),
            Step::BeginSave if saving.is_none() => saving = Some(world.begin_save().unwrap()),
            Step::FinishSave => {
                saving.take().into_iter().for_each(|job| drop(world.finish_save(job.run()).unwrap()))
            }
            _ => {}
        }
    }
    let is_settled = |hosts: &[Host], world: &World| {
        (0..streams).all(|host| hosts[host].stream.is_settled(world, &viewers(eyes)[own(host)]))
    };
    for frame in 0.. {
        assert!(frame < 2000, "the views do not converge");
        if is_settled(&hosts, &world) {
            break;
        }
        jobs.run_all();
        (0..streams).for_each(|host| {
            drop(hosts[host].step(&mut world, &viewers(eyes)[own(host)], Budget::UNLIMITED))
        });
    }

    assert_eq!(world.memory_use().overrun, 0);
    for (number, host) in hosts.iter().enumerate() {
        assert_eq!(host.failed, []);
        let distance = |key: ChunkKey| {
            let gap = |axis: usize, eye: [f64; 3]| {
                ((f64::from(key.to_array()[axis]) * 8.0 + 4.0 - eye[axis]).abs() - 4.0).max(0.0)
            };
            eyes[own(number)]
                .iter()
                .map(|&eye| gap(0, eye).hypot(gap(1, eye)).hypot(gap(2, eye)))
                .fold(f64::MAX, f64::min)
        };
        for key in plain.chunk_size().keys_in(CellBox::new([-60, -30, -30], [60, 30, 30])) {
            let is_visible = distance(key) <= RADIUS && !plain.compose(key).unwrap().is_empty();
            assert!(!is_visible || host.mirror.contains_key(&key), "{key} is missing");
        }
        for chunk in host.mirror.values() {
            assert!(distance(chunk.key) < RADIUS + 14.0, "{} stayed", chunk.key);
            check_chunk(&plain, chunk);
        }
    }

    drop(saving);
    world.save().unwrap();
    let saved = FileReader::open(codec::Bytes::from(storage.to_vec())).unwrap();
    let mut reopened = World::from_reader(saved, |_| unreachable!()).unwrap();
    assert!(tiles(&mut reopened, View::Composed) == tiles(&mut plain, View::Composed));
}

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(6), failure_persistence: None, max_shrink_iters: 200, ..Config::default() })]

    #[test]
    fn a_mirror_built_from_events_ends_equal_to_the_visible_world(
        steps in prop::collection::vec(step(), 20..120),
        threaded in prop::bool::weighted(0.75),
        cap in prop::option::weighted(0.7, 1..12_000usize),
        streams in 1..=2usize,
    ) {
        check(&steps, threaded, cap, streams);
    }
}
