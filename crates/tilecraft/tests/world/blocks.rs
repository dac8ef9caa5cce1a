//! Blocks, batches and pools in a streamed world.

use crate::host::Host;
use crate::{Saved, fill, small_world};
use std::collections::BTreeMap;
use tilecraft::grid::{Block, KindId, MicroPos};
use tilecraft::stream::{Hooks, PlacedTile, Pools, Viewer, Workers};
use tilecraft::*;

fn brick(x: i32, at: [u8; 2]) -> MicroTile {
    MicroTile { slot: Slot::WallZ, cell: [x, 0, 0].into(), pos: MicroPos::new([at[0], at[1], 0]).unwrap() }
}

fn build(world: &mut World, length: i32) -> Applied {
    let wall = world.tile("wall.bricks").unwrap();
    world
        .apply_blocking(&Transaction::new().fill(Slot::WallZ, CellBox::new([0; 3], [length - 1, 0, 0]), wall))
        .unwrap()
}

fn restyle(world: &mut World, changes: impl IntoIterator<Item = (MicroTile, u8)> + Clone) -> Applied {
    let restyling = world.blocking(|world| world.restyling(changes.clone())).unwrap();
    world.apply(&restyling).unwrap()
}

/// The size and revision of each batch of the first chunk, by kind and appearance.
fn batches(host: &mut Host, world: &mut World) -> BTreeMap<String, (usize, u64)> {
    host.look(world, Viewer::sphere([0.0; 3], 9.0));
    let name = |tile: Tile| format!("{}/{}", world.kinds()[tile.kind()].name, tile.appearance());
    let batches = host.mirror[&ChunkKey::ZERO].batches.iter();
    batches.map(|batch| (name(batch.key().tile()), (batch.instances().len(), batch.revision()))).collect()
}

#[test]
fn an_edit_patches_its_batch_and_no_other() {
    let mut world = small_world();
    build(&mut world, 3);
    fill(&mut world, [0, 0, 4], [1, 0, 4], "pier");
    let mut host = Host::new(&mut world, Workers::blocking(), StreamOptions::default());
    let first = batches(&mut host, &mut world);
    assert_eq!((first["brick/0"].0, first["pier/0"].0), (192, 2));

    fill(&mut world, [2, 0, 4], [2, 0, 4], "pier");
    let second = batches(&mut host, &mut world);
    assert!(
        second["brick/0"] == first["brick/0"]
            && second["pier/0"].0 == 3
            && second["pier/0"].1 > first["pier/0"].1
    );

    let undo = restyle(&mut world, [(brick(1, [3, 3]), 4), (brick(2, [0, 0]), Block::GONE)]).undo;
    let third = batches(&mut host, &mut world);
    assert_eq!(
        (third["brick/0"].0, third["brick/4"].0, third["pier/0"], third.len()),
        (190, 1, second["pier/0"], 3)
    );
    world.apply(&undo).unwrap();
    let fourth = batches(&mut host, &mut world);
    assert_eq!((fourth["brick/0"].0, fourth["brick/4"].0), (192, 0));
}

#[test]
fn thousands_of_micro_tiles_change_in_one_transaction_and_are_saved() {
    let mut world = small_world();
    build(&mut world, 100);
    let look = |x: i32, at: u8| (x as u8 + at) % 5;
    restyle(
        &mut world,
        (0..100).flat_map(|x| (0..64).map(move |at| (brick(x, [at % 8, at / 8]), look(x, at)))),
    );
    let saved = Saved::new(world);
    let mut world = saved.open();
    for x in [0, 37, 99] {
        let found = world.blocking(|world| world.micro_tiles(Slot::WallZ, [x, 0, 0])).unwrap();
        assert_eq!(found, Vec::from_iter((0..64).map(|at| (brick(x, [at % 8, at / 8]), look(x, at)))));
    }
    assert_eq!(world.check_blocking().unwrap().errors, [""; 0]);
    let refusal = |world: &mut World, change| {
        world.blocking(|world| world.restyling([change])).unwrap_err().to_string()
    };
    assert_eq!(
        refusal(&mut world, (brick(100, [0, 0]), 1)),
        "there is no micro-tile at [0, 0, 0] in the wall_z of cell 100,0,0"
    );
    assert_eq!(refusal(&mut world, (brick(0, [0, 0]), 16)), "an appearance is from 0 to 15, not 16");
}

#[test]
fn a_wall_built_where_a_ruin_stood_is_whole_and_undo_brings_the_ruin_back() {
    let mut world = small_world();
    let ruined = |world: &mut World| {
        world.micro_tiles(Slot::WallZ, [0; 3]).unwrap().iter().filter(|(_, look)| *look > 0).count()
    };
    build(&mut world, 1);
    restyle(&mut world, [(brick(0, [1, 1]), 3)]);
    let erased = world.apply(&Transaction::new().erase_tiles(CellBox::single([0; 3]))).unwrap();
    let rebuilt = build(&mut world, 1);
    assert_eq!(ruined(&mut world), 0);
    world.apply(&rebuilt.undo).and_then(|_| world.apply(&erased.undo)).unwrap();
    assert_eq!(ruined(&mut world), 1);
}

#[derive(Default)]
struct Door {
    is_open: bool,
}

/// A door is open if its tile has appearance 1. Activating only ever opens, so a missed reset would show.
#[derive(Default)]
struct Doors {
    created: usize,
}

impl Hooks<Door> for Doors {
    fn create(&mut self, _: KindId) -> Door {
        self.created += 1;
        Door::default()
    }

    fn activate(&mut self, door: &mut Door, at: PlacedTile) {
        door.is_open |= at.tile.appearance() == 1;
    }

    fn reset(&mut self, door: &mut Door) {
        door.is_open = false;
    }

    fn park(&mut self, _: &mut Door) {}
}

#[test]
fn a_reused_door_comes_back_closed_and_the_opened_one_is_still_open_on_return() {
    let mut world = small_world();
    let door = world.tile("door").unwrap();
    world
        .apply(&Transaction::new().set(Slot::WallZ, [0; 3], door).set(Slot::WallZ, [500, 0, 0], door))
        .unwrap();
    let saved = Saved::new(world);
    let (mut world, mut pools, mut hooks) = (saved.open(), Pools::new(), Doors::default());
    let mut host =
        Host::new(&mut world, Workers::blocking(), StreamOptions::default().with_pooled([door.kind()]));
    let mut visit = |world: &mut World, x: i32| {
        let keys = host.look(world, Viewer::sphere([x.into(), 0.0, 0.0], 9.0));
        keys.iter()
            .filter(|key| !host.mirror.contains_key(key))
            .for_each(|&key| pools.remove_chunk(key, &mut hooks));
        for (&key, chunk) in &host.mirror {
            assert!(chunk.batches.is_empty());
            pools.set_chunk(key, chunk.pooled.iter().copied(), &mut hooks);
        }
        let handle = pools.handle([x, 0, 0], Slot::WallZ).unwrap();
        (handle, pools.get(handle).unwrap().0.is_open)
    };
    let (first, is_open) = visit(&mut world, 0);
    assert!(!is_open);
    world.apply(&Transaction::new().set(Slot::WallZ, [0; 3], door.with_appearance(1))).unwrap();
    assert_eq!(visit(&mut world, 0), (first, true));
    assert!(!visit(&mut world, 500).1 && visit(&mut world, 0).1);
    assert!(pools.get(first).is_none() && hooks.created == 1);
}
