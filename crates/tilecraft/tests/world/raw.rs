//! Cells and transactions by name, between worlds that share no ids and no Rust types.

use super::*;
use tilecraft::codec::{ReadError, Reader, from_bytes, impl_value, to_bytes};
use tilecraft::grid::{LinearChunk, PackedChunk, SparseChunk};
use tilecraft::{CellError, Fragment, Orientation, RawCells, RawValue, Tile};

#[derive(Clone, Debug, PartialEq)]
struct OldHeat(u8);
impl_value!(OldHeat { 0 });

#[derive(Clone, Debug, PartialEq)]
struct Heat(u16);
impl_value!(
    Heat { 0 },
    version = 2,
    migrate = |reader: &mut Reader, _| Ok::<_, ReadError>(Heat(reader.u8()?.into()))
);

fn sent(transaction: &Transaction, from: &World) -> Transaction {
    Transaction::from_bytes(transaction.to_bytes(from).unwrap()).unwrap()
}

fn mixed_edit(world: &mut World) -> Transaction {
    let heat = world.open_map::<LinearChunk<Heat>>("heat").unwrap();
    let decals = world.open_map::<SparseChunk<Tile>>("decals").unwrap();
    let mut fragment = Fragment::new(ChunkSize::DEFAULT);
    for x in 0..200 {
        let colour = fragment.colour_tile([x as u8 % 7, 2, 3]).unwrap();
        fragment.cells.set([x % 20, 0, x / 20], colour);
    }
    let sand = world.tile("sand").unwrap().turned(Orientation::MIRROR_X).with_appearance(3);
    let mut edit = world.brush_edit();
    edit.add_path("main", "road", &[[0, 0], [9, 0]]).unwrap();
    Transaction::from(edit.finish())
        .fill(Slot::Body, CellBox::new([-9, -9, -9], [9, -1, 9]), world.tile("stone").unwrap())
        .erase_tiles(CellBox::new([0, i32::MIN, 0], [1, i32::MAX, 1]))
        .paste(fragment, [30, 0, -5])
        .set(Slot::Prop, [i32::MAX, 0, i32::MIN], sand)
        .set(decals, [1, 2, 3], sand)
        .put(heat, (0..300).map(|i| ([i % 10, 0, i / 10].into(), Some(Heat(i as u16)))))
}

#[test]
fn a_transaction_reaches_a_world_with_another_chunk_size_and_none_of_its_types() {
    let (mut from, saved) = (World::new(), Saved::new(small_world()));
    let transaction = mixed_edit(&mut from);
    let mut to = saved.open();
    to.apply(&sent(&transaction, &from)).unwrap();
    from.apply(&transaction).unwrap();
    to.save().unwrap();
    drop(to);

    let mut to = saved.open();
    assert_eq!(to.map_names(), from.map_names());
    assert!(matches!(
        to.read_raw("user/heat", CellBox::EVERYWHERE),
        Err(WorldError::Cells(CellError::MapNotOpen(_)))
    ));
    for map in from.map_names() {
        let theirs = to.blocking(|world| world.read_raw(&map, CellBox::EVERYWHERE)).unwrap();
        assert_eq!(theirs, from.read_raw(&map, CellBox::EVERYWHERE).unwrap(), "{map}");
    }
    assert_eq!(to.objects(), from.objects());
    let heat = to.open_map::<PackedChunk<Heat>>("heat").unwrap();
    assert_eq!(to.get(heat, [9, 0, 29]).unwrap(), Some(&Heat(299)));
    let decals = to.open_map::<LinearChunk<Tile>>("decals").unwrap();
    let decal = *to.get(decals, [1, 2, 3]).unwrap().unwrap();
    assert_eq!((to.kinds()[decal.kind()].name.as_str(), decal.appearance()), ("sand", 3));
    let colour = to.tile("rgb.060203").unwrap();
    assert!(matches!(to.kinds()[colour.kind()].look, tilecraft::grid::Look::Cube(_)));
}

#[test]
fn an_edit_made_without_the_type_is_undone_with_it() {
    let mut world = small_world();
    let value = RawValue::encode(&Heat(7)).unwrap();
    let area = CellBox::new([0, 0, 0], [9, 9, 9]);
    let undo = world.apply(&Transaction::new().fill_raw("user/heat", area, Some(value))).unwrap().undo;
    assert!(matches!(
        world.open_map::<SparseChunk<u8>>("heat"),
        Err(WorldError::Cells(CellError::MapValue { .. }))
    ));
    let heat = world.open_map::<SparseChunk<Heat>>("heat").unwrap();
    assert_eq!(world.loaded_map(heat).unwrap().len(), 1000);
    world.apply(&undo).unwrap();
    assert!(world.loaded_map(heat).unwrap().is_empty());
}

#[test]
fn two_data_versions_share_a_chunk_only_where_the_type_can_migrate_them() {
    let put = |x, value| Transaction::new().fill_raw("user/heat", CellBox::single([x, 0, 0]), Some(value));
    let (old, new) = (RawValue::encode(&OldHeat(1)).unwrap(), RawValue::encode(&Heat(2)).unwrap());
    let mut world = small_world();
    world.apply(&put(0, old).then(put(8, new.clone()))).unwrap();
    let refused = world.apply(&put(1, new.clone())).unwrap_err().to_string();
    assert!(refused.contains("`user/heat`: data versions 1 and 2"), "{refused}");

    let mut world = Saved::new(world).open();
    let heat = world.open_map::<SparseChunk<Heat>>("heat").unwrap();
    world.apply_blocking(&put(1, new)).unwrap();
    assert_eq!(world.get(heat, [0, 0, 0]).unwrap(), Some(&Heat(1)));
}

#[test]
fn a_refused_raw_edit_leaves_no_map_and_no_kind() {
    let (mut world, cell) = (small_world(), CellBox::single([0, 0, 0]));
    let (maps, kinds) = (world.map_names(), world.kinds().len());
    let (number, tile) =
        (RawValue::encode(&1u8).unwrap(), tilecraft::NamedTile::new("new", Orientation::IDENTITY, 0));
    let start = Transaction::new().fill_raw("user/new", cell, Some(number.clone())).fill_raw(
        "body",
        cell,
        tile.clone().map(Into::into),
    );
    for (map, value) in [("body", number.clone()), ("elsewhere", number), ("user/x", tile.unwrap().into())] {
        let refused = world.apply(&start.clone().fill_raw(map, cell, Some(value))).unwrap_err();
        assert!(refused.to_string().contains(map), "{refused}");
        assert_eq!((world.map_names(), world.kinds().len()), (maps.clone(), kinds));
    }
}

#[test]
fn equal_cells_give_equal_bytes() {
    let values = [1u8, 2, 3].map(|value| RawValue::encode(&value).unwrap());
    let (mut forwards, mut backwards) =
        (RawCells::new(ChunkSize::DEFAULT), RawCells::new(ChunkSize::DEFAULT));
    backwards.fill(CellBox::new([0, 0, 0], [69, 0, 0]), Some(&RawValue::encode(&9u8).unwrap())).unwrap();
    (0..70).for_each(|x| forwards.set([x, 0, 0], values.get(x as usize % 4)));
    (0..70).rev().for_each(|x| backwards.set([x, 0, 0], values.get(x as usize % 4)));
    assert_eq!(to_bytes(&forwards).unwrap(), to_bytes(&backwards).unwrap());
    assert_eq!(from_bytes::<RawCells>(to_bytes(&forwards).unwrap()).unwrap(), backwards);
    backwards.set([3, 0, 0], values.first());
    assert_ne!(forwards, backwards);
}

#[test]
fn damaged_bytes_are_refused_or_applied_and_never_panic() {
    let mut from = small_world();
    let bytes = mixed_edit(&mut from).to_bytes(&from).unwrap();
    let mut refused = 0;
    for at in (0..bytes.len()).step_by(3) {
        assert!(Transaction::from_bytes(bytes[..at].to_vec()).is_err());
        let mut damaged = bytes.clone();
        damaged[at] ^= 1 << (at % 5);
        let applied = Transaction::from_bytes(damaged).ok().filter(|_| at > 60);
        refused += usize::from(applied.is_none_or(|transaction| from.apply(&transaction).is_err()));
    }
    assert!(refused > 50);
}
