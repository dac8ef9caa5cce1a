//! A view is the world at one moment, whoever reads what and when.

use crate::mirror::{Step, edit, ground, step};
use crate::{Saved, fill, small_world};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::collections::BTreeMap;
use tilecraft::codec::file::MemoryStorage;
use tilecraft::morsels::Object;
use tilecraft::placed::Transform;
use tilecraft::*;

type Chunks = BTreeMap<ChunkKey, ComposedChunk>;

fn area() -> CellBox {
    CellBox::new([-56, -16, -24], [56, 23, 24])
}

/// All that is seen, by a scan, which keeps nothing and uses nothing that was kept.
fn scanned(world: &mut World) -> Chunks {
    let mut all = Chunks::new();
    let whole = CellBox::new([-64, -64, -64], [63, 63, 63]);
    let gather = |_: &World, chunks: &[(ChunkKey, ComposedChunk)]| {
        all.extend(chunks.iter().cloned());
        Ok::<_, WorldError>(())
    };
    world.scan_chunks_blocking(whole, View::Composed, |_, _| {}, gather).unwrap();
    all
}

/// Reads every `stride`th chunk. Those that cannot be had are passed over unless `is_whole`.
fn check(view: &WorldView, truth: &Chunks, stride: usize, is_whole: bool) {
    for key in view.chunk_size().keys_in(area()).step_by(stride) {
        match view.compose(key) {
            Ok(chunk) => {
                assert!(truth.get(&key).map_or(chunk.is_empty(), |own| *own == chunk), "{key} differs")
            }
            Err(error) => assert!(!is_whole && matches!(error, WorldError::NotLoaded(_)), "{error}"),
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(17), failure_persistence: None, max_shrink_iters: 100, ..Config::default() })]

    #[test]
    fn views_that_are_read_late_and_in_any_order_stay_as_they_were(steps in prop::collection::vec(step(), 30..90)) {
        let (mut world, mut views) = (ground(), Vec::new());
        world.save_to(MemoryStorage::new()).unwrap();
        let mut truth = scanned(&mut world);
        for step in &steps {
            if matches!(step, Step::Fill(..) | Step::Restyle(..) | Step::Forest(..) | Step::Road(..)) {
                views.push((world.view(), truth.clone(), world.contents().lacking(world.contents().chunks_in(CellBox::EVERYWHERE)).is_empty()));
                drop(edit(&mut world, step));
                truth = scanned(&mut world);
            }
            match step {
                Step::RunJobs(numbers) => {
                    for (number, stride) in numbers.iter().zip(5..).take(2).filter(|_| !views.is_empty()) {
                        let (view, truth, is_whole) = &views[views.len() - 1 - number % views.len().min(3)];
                        check(view, truth, stride + number % 7, *is_whole);
                    }
                }
                Step::Update(Some(count)) => check(&world.view(), &truth, 11 + count, false),
                Step::Nudge(0, _) => drop(views.pop()),
                Step::Nudge(..) => world.load_area_blocking(CellBox::EVERYWHERE).unwrap(),
                Step::BeginSave => drop(world.save().unwrap()),
                Step::Move(_, to) => world.unload_outside(&[CellBox::single(*to).grown([30; 3])]),
                _ => {}
            }
        }
        world.load_area_blocking(CellBox::EVERYWHERE).unwrap();
        views.iter().rev().take(4).for_each(|(view, truth, is_whole)| check(view, truth, 1, *is_whole));
        check(&world.view(), &truth, 1, true);
    }
}

#[test]
fn threads_read_one_view_while_the_road_is_dragged() {
    let mut world = ground();
    script::run_blocking(&mut world, "area woods forest --circle 0,0 30\npath main road -30,0 0,0 30,0")
        .unwrap();
    let (view, truth) = (world.view(), scanned(&mut world));
    std::thread::scope(|scope| {
        for view in [view.clone(), view] {
            let truth = &truth;
            scope.spawn(move || check(&view, truth, 1, true));
        }
        for z in 0..8 {
            world.edit_brushes(|edit| edit.move_node(edit.node_at("main", [0, z])?, [0, z + 1])).unwrap();
            assert!(world.composed(Slot::Body, [0, 0, z + 1]).unwrap().is_some());
        }
    });
    let after = scanned(&mut world);
    assert!(after != truth);
    check(&world.view(), &after, 1, true);
}

#[test]
fn a_view_keeps_its_objects_rays_and_own_maps() {
    let mut world = small_world();
    let heat = world.open_map::<grid::SparseChunk<u16>>("heat").unwrap();
    fill(&mut world, [0, 0, 0], [9, 0, 9], "grass");
    world.register_type(placed::object_type("lamp"));
    let mut edit = world.object_edit();
    edit.create_with(Transform::at([2.5, 1.0, 2.5]).on(Object::new("lamp"))).unwrap();
    let lamp = Transaction::from(edit.finish());
    let undo = world.apply(&lamp.set(heat, [1, 1, 1], 900)).unwrap().undo;

    let view = world.view();
    world.apply(&undo.erase_tiles(CellBox::EVERYWHERE)).unwrap();
    let seen = |view: &WorldView| {
        let hit = view.raycast([2.5, 5.0, 2.5], [0.0, -1.0, 0.0], 9.0).unwrap().map(|hit| hit.distance);
        (
            view.placed_in(CellBox::EVERYWHERE).len(),
            view.objects().len(),
            view.get(heat, [1, 1, 1]).unwrap().copied(),
            hit,
        )
    };
    assert_eq!(seen(&view), (1, 1, Some(900), Some(4.0)));
    assert_eq!(seen(&world.view()), (0, 0, None, None));
}

#[test]
fn a_view_tells_empty_from_not_loaded_from_damaged() {
    let saved = Saved::half_damaged();
    let mut world = saved.open();
    let early = world.view();
    assert_eq!(early.composed(Slot::Body, [0, 50, 0]).unwrap(), None);
    let Err(WorldError::NotLoaded(needs)) = early.get(Slot::Body, [8, 0, 0]) else {
        panic!("it is in the file")
    };
    assert_eq!(Vec::from_iter(needs.chunks(&early)), [("body", [1, 0, 0].into())]);

    world.load_blocking(&needs).unwrap();
    world.load_area_blocking(CellBox::single([0, 0, 0])).unwrap_err();
    let late = world.view();
    world.unload(|_| true);
    assert_eq!(late.composed(Slot::Body, [8, 0, 0]).unwrap(), world.tile("sand").ok());
    assert!(matches!(late.composed(Slot::Body, [0, 0, 0]), Err(WorldError::File(_))));
    assert!(matches!(world.composed(Slot::Body, [8, 0, 0]), Err(WorldError::NotLoaded(_))));
}

#[test]
fn a_cursor_reads_what_single_reads_do() {
    let mut world = ground();
    script::run_blocking(&mut world, "path main road -30,0 30,3\nfill -9,0,2 9,0,2 wall").unwrap();
    let (mut cursor, mut differing) = (world.cursor(), 0);
    for (cell, slot) in
        CellBox::new([-12, -2, -1], [12, 1, 4]).iter().flat_map(|cell| Slot::ALL.map(|slot| (cell, slot)))
    {
        let (seen, base) = (cursor.composed(slot, cell).unwrap(), cursor.get(slot, cell).unwrap());
        assert_eq!(
            (seen, base),
            (world.composed(slot, cell).unwrap(), world.get(slot, cell).unwrap().copied())
        );
        differing += usize::from(seen != base);
    }
    assert!(differing > 20);
}

#[test]
fn a_chunk_that_was_read_leaves_memory_with_its_base() {
    let mut world = ground();
    world.save_to(MemoryStorage::new()).unwrap();
    let key = ChunkKey::new(2, -2, 0);
    let chunk = world.compose(key).unwrap().slot(Slot::Body).unwrap().clone();
    let copying = |mut chunk: grid::SharedChunk<TileChunk>| {
        allocation_counter::measure(|| _ = chunk.make_mut()).count_total
    };
    assert!(copying(chunk.clone()) > 0);
    world.unload(|own| own == key);
    assert_eq!(copying(chunk), 0, "the world still has it");
}
