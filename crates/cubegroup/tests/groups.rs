//! Rows and boxes cover exactly the cells they were made from.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use tilecraft_cubegroup::{BoxMerger, MAX_ROW, Row, rows_of_cells, rows_of_map};
use tilecraft_grid::*;

fn random_map<C: Chunk<Value = u16>>(seed: u64, size: [u32; 3], area: CellBox, values: u32) -> Map<u16, C> {
    let (mut rng, mut map) = (Xoshiro256PlusPlus::seed_from_u64(seed), Map::new(size.try_into().unwrap()));
    for round in 0..1_500 {
        let mut cell =
            || [0, 1, 2].map(|a| area.min().to_array()[a] + (rng.next_u64() % area.size()[a]) as i32);
        let (a, b) = (cell(), cell());
        map.fill(CellBox::new(a, if round < 12 { b } else { a }), (rng.next_u32() % values) as u16).unwrap();
    }
    map
}

/// Rows from cells, one at a time.
fn naive_rows(mut cells: Vec<(CellPos, u16)>) -> Vec<Row<u16>> {
    cells.sort_by_key(|(pos, _)| (pos.z, pos.y, pos.x));
    let mut rows: Vec<Row<u16>> = Vec::new();
    for (pos, value) in cells {
        let joins = |last: &mut Row<u16>| {
            last.end().neighbour(Face::PosX) == Some(pos) && *last.value() == value && last.count() < 63
        };
        let (start, count) = rows.pop_if(joins).map_or((pos, 1), |last| (last.start(), last.count() + 1));
        rows.push(Row::new(start, count, value).unwrap());
    }
    rows
}

fn check_rows<C: Chunk<Value = u16>>() {
    let (low, high) = (i32::MIN, i32::MAX);
    let areas = [
        ([-150, -5, -5], [150, 9, 9]),
        ([high - 90; 3], [high, high - 80, high]),
        ([low; 3], [low + 70, low + 9, low + 9]),
    ];
    for (seed, size) in (0..).zip([[32; 3], [3, 5, 7], [200, 2, 9], [20, 12, 17]]) {
        for ((a, b), values) in areas.into_iter().zip([2, 3, 2_000]) {
            let map = random_map::<C>(seed, size, CellBox::new(a, b), values);
            let mut cells: Vec<_> = map.iter().map(|(pos, value)| (pos, *value)).collect();
            let (expected, mut rows) = (naive_rows(cells.clone()), vec![Row::new([0; 3], 1, 9).unwrap()]);
            rows_of_map(&map, &mut rows);
            assert!(rows == expected, "chunks of {size:?}");
            assert_eq!(rows_of_cells(&mut cells, &mut rows), 0);
            assert!(rows == expected);
        }
    }
}

#[test]
fn rows_do_not_depend_on_the_chunks() {
    check_rows::<PackedChunk<u16>>();
    check_rows::<SparseChunk<u16>>();
    check_rows::<LinearChunk<u16>>();
}

#[test]
fn a_long_run_is_cut_from_its_low_end() {
    let mut map: Map<&str> = Map::default();
    map.fill(CellBox::new([-40, 0, 0], [86, 0, 0]), "any value").unwrap();
    let mut rows = Vec::new();
    rows_of_map(&map, &mut rows);
    assert_eq!(
        rows.iter().map(|row| (row.start().x, row.count())).collect::<Vec<_>>(),
        [(-40, 63), (23, 63), (86, 1)]
    );
}

#[test]
fn the_later_of_two_values_for_a_cell_counts() {
    let mut cells = [(1, 'x'), (0, 'a'), (1, 'y'), (1, 'a')].map(|(x, value)| (CellPos::new(x, 0, 0), value));
    let mut rows = Vec::new();
    assert_eq!(rows_of_cells(&mut cells, &mut rows), 2);
    assert_eq!(rows, [Row::new([0; 3], 2, 'a').unwrap()]);
}

#[test]
fn a_row_is_never_empty_too_long_or_past_the_end() {
    let exists = |x, count| Row::new([x, 0, 0], count, ()).is_some();
    assert_eq!(
        [exists(0, 0), exists(0, MAX_ROW + 1), exists(i32::MAX, 2), exists(i32::MAX, 1)],
        [false, false, false, true]
    );
}

#[test]
fn boxes_cover_exactly_the_solid_cells() {
    let (mut merger, mut boxes) = (BoxMerger::new(), Vec::new());
    for (seed, size) in (0..).zip([[32; 3], [2, 1, 2], [64, 9, 64], [130, 3, 70], [5, 200, 7]]) {
        let chunk_size: ChunkSize = size.try_into().unwrap();
        let map =
            random_map::<PackedChunk<u16>>(seed, size, chunk_size.chunk_box(ChunkKey::ZERO).unwrap(), 4);
        let chunk = &**map.chunk(ChunkKey::ZERO).unwrap();
        let solid: Vec<_> = chunk_size
            .local_box()
            .iter()
            .map(|pos| u8::from(chunk.get(pos).is_some_and(|v| *v > 0)))
            .collect();
        let covered = |boxes: &[LocalBox]| {
            let mut times = vec![0; chunk_size.volume()];
            boxes.iter().flat_map(|solid| solid.iter()).for_each(|pos| times[chunk_size.index_of(pos)] += 1);
            times
        };
        merger.merge_chunk(chunk, |value| *value > 0, &mut boxes);
        assert!(covered(&boxes) == solid, "chunks of {size:?}");
        merger.merge(&solid, chunk_size, |cell| *cell == 1, &mut boxes);
        assert!(covered(&boxes) == solid, "a slice of {size:?}");
    }
}

#[test]
fn a_hollow_room_is_six_boxes() {
    let (size, inside) = (ChunkSize::new(64, 10, 20).unwrap(), LocalBox::new([1; 3], [62, 8, 18]));
    let (cells, mut boxes) = (Vec::from_iter(size.local_box().iter()), Vec::new());
    BoxMerger::new().merge(&cells, size, |pos| !inside.contains(*pos), &mut boxes);
    assert_eq!(boxes.len(), 6);
}
