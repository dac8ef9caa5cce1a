//! Random edits on every chunk kind, beside a plain ordered map.

use crate::{seeded, size};
use proptest::prelude::*;
use std::collections::BTreeMap;
use tilecraft_grid::*;

type Model = BTreeMap<CellPos, u16>;
type Offset = [i32; 3];

#[derive(Clone, Debug)]
enum Edit {
    Put(Offset, Option<u16>),
    Fill(Offset, Offset, Option<u16>),
    Copy { a: Offset, b: Offset, to: Offset, turn: u8, overlay: bool },
}

fn edit() -> impl Strategy<Value = Edit> {
    let offset = || [0..21, 0..21, 0..21];
    let value = || prop::option::weighted(0.7, 0..4u16);
    prop_oneof![
        3 => (offset(), value()).prop_map(|(at, value)| Edit::Put(at, value)),
        2 => (offset(), offset(), value()).prop_map(|(a, b, value)| Edit::Fill(a, b, value)),
        1 => (offset(), offset(), offset(), 0..48u8, any::<bool>())
            .prop_map(|(a, b, to, turn, overlay)| Edit::Copy { a, b, to, turn, overlay }),
    ]
}

fn put(model: &mut Model, pos: CellPos, value: Option<u16>) -> Option<u16> {
    match value {
        Some(value) => model.insert(pos, value),
        None => model.remove(&pos),
    }
}

fn apply<C: Chunk<Value = u16>>(map: &mut Map<u16, C>, model: &mut Model, corner: CellPos, edit: &Edit) {
    let at = |offset| corner.offset(offset).unwrap();
    match *edit {
        Edit::Put(pos, Some(value)) => assert_eq!(map.set(at(pos), value), put(model, at(pos), Some(value))),
        Edit::Put(pos, None) => assert_eq!(map.remove(at(pos)), put(model, at(pos), None)),
        Edit::Fill(a, b, value) => {
            let area = CellBox::new(at(a), at(b));
            let were_filled = area.iter().filter_map(|pos| put(model, pos, value)).count();
            match value {
                Some(value) => map.fill(area, value).unwrap(),
                None => assert_eq!(map.erase(area), were_filled as u64),
            }
        }
        Edit::Copy { a, b, to, turn, overlay } => {
            let (area, turn) = (CellBox::new(a, b), Orientation::from_index(turn).unwrap());
            let low = CellBox::new(turn.apply(a), turn.apply(b)).min().to_array();
            let moved: Option<Vec<_>> = (area.iter().map(CellPos::to_array))
                .map(|pos| {
                    let landing = at(to).offset(std::array::from_fn(|i| turn.apply(pos)[i] - low[i]))?;
                    Some((landing, model.get(&at(pos)).copied()))
                })
                .collect();
            let copy = RegionCopy::new(CellBox::new(at(a), at(b)), at(to)).turned(turn);
            assert_eq!(
                map.copy_within(if overlay { copy.overlay() } else { copy }, |&v| v).is_ok(),
                moved.is_some()
            );
            for (pos, value) in moved.into_iter().flatten().filter(|(_, value)| value.is_some() || !overlay) {
                put(model, pos, value);
            }
        }
    }
}

fn sorted<'a>(cells: impl Iterator<Item = (CellPos, &'a u16)>) -> Vec<(CellPos, u16)> {
    let mut cells: Vec<_> = cells.map(|(pos, &value)| (pos, value)).collect();
    cells.sort_unstable();
    cells
}

fn compare<C: Chunk<Value = u16>>(map: &Map<u16, C>, model: &Model, area: CellBox) {
    let all: Vec<_> = model.iter().map(|(&pos, &value)| (pos, value)).collect();
    assert_eq!(map.len(), all.len() as u64);
    assert_eq!(sorted(map.iter()), all);
    assert_eq!(sorted(map.chunks().flat_map(|(key, _)| map.iter_chunk(key))), all);
    assert_eq!(map.bounds(), model.keys().map(|&pos| CellBox::single(pos)).reduce(CellBox::union));
    assert!(map.chunks().all(|(_, chunk)| !chunk.is_empty()));

    let mut rest = map.iter();
    let mut folded = Vec::from_iter(rest.next());
    rest.for_each(|cell| folded.push(cell));
    assert_eq!(sorted(folded.into_iter()), all);

    let inside: Vec<_> = all.into_iter().filter(|(pos, _)| area.contains(*pos)).collect();
    assert_eq!(map.count_in(area), inside.len() as u64);
    assert_eq!(sorted(map.iter_in(area)), inside);
    let (mut dense, mut cursor) = (vec![Some(9); area.volume() as usize], map.cursor());
    map.read_box(area, &mut dense, None, |&value| Some(value));
    for (pos, read) in area.iter().zip(dense) {
        assert_eq!(map.get_or(pos, 9), *model.get(&pos).unwrap_or(&9));
        assert_eq!([map.get(pos), cursor.get(pos), read.as_ref()], [model.get(&pos); 3], "at {pos}");
    }
}

fn check<C: Chunk<Value = u16>>(size: ChunkSize, corner: CellPos, edits: &[Edit]) {
    let (mut map, mut model) = (Map::<u16, C>::new(size), Model::new());
    let (early, late) = edits.split_at(edits.len() / 2);
    early.iter().for_each(|edit| apply(&mut map, &mut model, corner, edit));
    let (snapshot, snapshot_model, revision) = (map.snapshot(), model.clone(), map.revision());
    late.iter().for_each(|edit| apply(&mut map, &mut model, corner, edit));

    let area = CellBox::new(corner.offset([1, 0, 2]).unwrap(), corner.offset([20, 17, 20]).unwrap());
    compare(&map, &model, area);
    compare(&snapshot, &snapshot_model, area);
    assert_eq!(map == snapshot, model == snapshot_model);
    let changed = map.changed_since(revision);
    for pos in
        model.keys().chain(snapshot_model.keys()).filter(|pos| model.get(pos) != snapshot_model.get(pos))
    {
        assert!(changed.binary_search(&size.key_of(*pos)).is_ok(), "{pos} changed unreported");
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn every_kind_behaves_as_a_plain_map(
        size in prop::sample::select(vec![ChunkSize::DEFAULT, size(16, 8, 16), size(2, 1, 2), size(3, 50, 3), size(20, 15, 12)]),
        corner in prop::array::uniform3(prop::sample::select(vec![-10, 0, i32::MIN, i32::MAX - 20])),
        edits in prop::collection::vec(edit(), 1..24),
    ) {
        check::<PackedChunk<u16>>(size, corner.into(), &edits);
        check::<LinearChunk<u16>>(size, corner.into(), &edits);
        check::<SparseChunk<u16>>(size, corner.into(), &edits);
    }
}

/// Single writes and removals within one chunk, among ever more distinct values and ever more cells.
fn check_scattered<C: Chunk<Value = u16>>(size: ChunkSize) {
    let (mut map, mut model) = (Map::<u16, C>::new(size), Model::new());
    let (mut state, mut earlier) = (1u64, (map.snapshot(), model.clone()));
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    let key = ChunkKey::new(-1, 0, 2);
    for (cells, values) in [(40, 3), (49, 15), (60, 16), (3000, 17), (3000, 300)] {
        for _ in 0..4000 {
            let index = size.volume() - 1 - below(cells) * 7;
            let pos = size.join(key, size.pos_of(index)).unwrap();
            let value = (below(8) > 0).then(|| below(values) as u16);
            let old = match value {
                Some(value) => map.set(pos, value),
                None => map.remove(pos),
            };
            assert_eq!(old, put(&mut model, pos, value));
        }
        compare(&map, &model, size.chunk_box(key).unwrap());
        compare(&earlier.0, &earlier.1, size.chunk_box(key).unwrap());
        earlier = (map.snapshot(), model.clone());
    }
}

#[test]
fn scattered_writes_outgrow_short_palettes_and_short_lists() {
    // The second has the most cells that 16 bits can number.
    for size in [ChunkSize::DEFAULT, size(51, 5, 257)] {
        check_scattered::<PackedChunk<u16>>(size);
        check_scattered::<SparseChunk<u16>>(size);
    }
}
