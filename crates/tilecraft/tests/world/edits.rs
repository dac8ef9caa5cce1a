use crate::{Saved, fill, small_world, tiles};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::collections::BTreeMap;
use tilecraft::brush::Shape;
use tilecraft::grid::{KindId, SparseChunk};
use tilecraft::*;

#[test]
fn a_transaction_that_fails_leaves_no_trace() {
    let mut world = small_world();
    let mut fragment = Fragment::new(world.chunk_size());
    let red = fragment.colour_tile([255, 0, 0]).unwrap();
    fragment.cells.set([0, 0, 0], red);
    let mut edit = world.brush_edit();
    edit.set_area("woods", "forest", &Shape::circle([0, 0], 5)).unwrap();
    let brush = edit.finish();
    let good = Transaction::from(brush).paste(fragment, [0; 3]);

    let foreign = Tile::new(KindId::from_index(9999).unwrap());
    let too_large = good.clone().fill(Slot::Body, CellBox::EVERYWHERE, world.tile("stone").unwrap());
    assert!(matches!(world.apply(&too_large), Err(WorldError::Cells(CellError::Edit(_)))));
    assert!(matches!(
        world.apply(&good.clone().set(Slot::Prop, [0, 0, 0], foreign)),
        Err(WorldError::Cells(CellError::ForeignKind(_)))
    ));
    assert!(!world.has_unsaved_edits() && world.objects().is_empty() && world.tile("rgb.ff0000").is_err());
    assert_eq!(tiles(&mut world, View::Composed), [""; 0]);

    world.apply(&good).unwrap();
    assert_eq!(tiles(&mut world, View::Base), ["0,0,0 body rgb.ff0000 0 0"]);
}

#[test]
fn empty_and_not_loaded_are_different_answers() {
    let mut world = small_world();
    fill(&mut world, [0, 0, 0], [1, 0, 0], "stone");
    let saved = Saved::new(world);
    let mut world = saved.open();
    assert_eq!(world.get(Slot::Body, [100, 0, 0]).unwrap(), None);
    let Err(WorldError::NotLoaded(needs)) = world.get(Slot::Body, [5, 5, 5]) else {
        panic!("it is not loaded")
    };
    assert_eq!(needs.chunks(&world).collect::<Vec<_>>(), [("body", ChunkKey::ZERO)]);

    let write = Transaction::new().set(Slot::Body, [1, 0, 0], world.tile("sand").unwrap());
    assert!(matches!(world.apply(&write), Err(WorldError::NotLoaded(_))));
    let bytes = world.reader().unwrap().chunk("body", ChunkKey::ZERO).unwrap().unwrap();
    world.supply("body", ChunkKey::ZERO, bytes.clone()).unwrap();
    world.apply(&write).unwrap();
    // A late second answer must not undo the edit.
    world.supply("body", ChunkKey::ZERO, bytes).unwrap();
    assert_eq!(tiles(&mut world, View::Base), ["0,0,0 body stone 0 0", "1,0,0 body sand 0 0"]);
}

#[test]
fn a_cell_holds_a_tile_in_each_slot() {
    let mut world = small_world();
    let [floor, wall] = ["floor", "wall"].map(|kind| world.tile(kind).unwrap());
    let both = Transaction::new().set(Slot::WallX, [0, 0, 0], wall.turned(Orientation::turn_y(1))).set(
        Slot::Floor,
        [0, 0, 0],
        floor,
    );
    world.apply(&both).unwrap();
    assert_eq!(Saved::new(world).tiles(), ["0,0,0 floor floor 0 0", "0,0,0 wall_x wall 1 0"]);
}

#[test]
fn a_map_id_and_a_map_type_are_checked() {
    let (mut one, mut other) = (small_world(), small_world());
    let spawns = one.open_map::<SparseChunk<u8>>("spawns").unwrap();
    assert!(matches!(
        one.open_map::<SparseChunk<u16>>("spawns"),
        Err(WorldError::Cells(CellError::MapType(_)))
    ));
    assert!(matches!(
        other.apply(&Transaction::new().set(spawns, [0, 0, 0], 1)),
        Err(WorldError::Cells(CellError::ForeignMap))
    ));
}

#[test]
fn terrain_has_grass_over_dirt_over_stone_and_holes() {
    let terrain = Terrain::from_fn(3, 1, |x, _| [Some(3), None, Some(-1)][x as usize]);
    let mut world = small_world();
    world
        .apply(
            &Transaction::new()
                .paste(terrain.to_fragment(ChunkSize::DEFAULT, |_, _| {}).unwrap(), [0, 10, 0]),
        )
        .unwrap();
    let expected = [
        "0,9,0 body stone",
        "2,9,0 body grass",
        "0,10,0 body stone",
        "0,11,0 body dirt",
        "0,12,0 body dirt",
        "0,13,0 body grass",
    ];
    assert_eq!(tiles(&mut world, View::Base), expected.map(|line| format!("{line} 0 0")));
}

#[derive(Clone, Debug)]
enum Step {
    Fill([i32; 3], [i32; 3], Option<&'static str>),
    Set([i32; 3], Option<&'static str>),
    Paste([i32; 3], u8),
    Undo,
    Unload,
    Save,
    Reopen,
}

fn step() -> impl Strategy<Value = Step> {
    let pos = || [-10..10, -3..10, -10..10];
    let kind = || prop::option::weighted(0.7, prop::sample::select(vec!["stone", "sand", "water"]));
    prop_oneof![
        3 => (pos(), pos(), kind()).prop_map(|(a, b, kind)| Step::Fill(a, b, kind)),
        2 => (pos(), kind()).prop_map(|(pos, kind)| Step::Set(pos, kind)),
        1 => (pos(), 0..3u8).prop_map(|(pos, grey)| Step::Paste(pos, grey)),
        2 => Just(Step::Undo),
        3 => prop::sample::select(vec![Step::Unload, Step::Save, Step::Reopen]),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() })]

    #[test]
    fn edits_undos_saves_and_unloads_match_a_plain_map(steps in prop::collection::vec(step(), 1..24)) {
        let saved = Saved::new(small_world());
        let (mut world, mut model, mut history) = (saved.open(), BTreeMap::<CellPos, String>::new(), Vec::new());
        for step in steps {
            let tile = |kind: Option<&str>| kind.map(|kind| world.tile(kind).unwrap());
            let (transaction, area, kind) = match step {
                Step::Fill(a, b, kind) => {
                    let (new, area) = (Transaction::new(), CellBox::new(a, b));
                    (tile(kind).map_or(new.clone().erase_tiles(area), |tile| new.fill(Slot::Body, area, tile)), area, kind.map(String::from))
                }
                Step::Set(pos, kind) => (Transaction::new().put(Slot::Body, [(pos.into(), tile(kind))]), CellBox::single(pos), kind.map(String::from)),
                Step::Paste(pos, grey) => {
                    let (mut fragment, area) = (Fragment::new(world.chunk_size()), CellBox::new([0; 3], [4; 3]));
                    let tile = fragment.colour_tile([grey; 3]).unwrap();
                    fragment.cells.fill(area, tile).unwrap();
                    (Transaction::new().paste(fragment, pos), area.offset(pos).unwrap(), Some(format!("rgb.0{grey}0{grey}0{grey}")))
                }
                Step::Undo => {
                    if let Some((undo, earlier)) = history.pop() {
                        world.apply_blocking(&undo).unwrap();
                        model = earlier;
                    }
                    continue;
                }
                Step::Unload => { world.unload(|_| true); continue }
                Step::Save => { world.save().unwrap(); continue }
                Step::Reopen => {
                    world.save().unwrap();
                    drop(world);
                    (world, history) = (saved.open(), Vec::new());
                    continue;
                }
            };
            history.push((world.apply_blocking(&transaction).unwrap().undo, model.clone()));
            model.retain(|pos, _| !area.contains(*pos));
            model.extend(area.iter().filter_map(|pos| Some((pos, kind.clone()?))));
        }
        let expected: Vec<_> = model.iter().map(|(pos, kind)| format!("{pos} body {kind} 0 0")).collect();
        prop_assert_eq!(&tiles(&mut world, View::Base), &expected);
        world.save().unwrap();
        prop_assert_eq!(saved.tiles(), expected);
    }
}
