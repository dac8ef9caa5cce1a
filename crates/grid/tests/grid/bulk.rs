//! Calls that write many cells, beside single writes.

use crate::size;
use tilecraft_grid::*;

struct Random(u64);

impl Random {
    fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as u32 % bound
    }
}

/// Writes `count` cells within `reach` of `corner`, three times over, with a snapshot held each time.
fn check_many<C: Chunk<Value = u16>>(
    size: ChunkSize,
    corner: [i32; 3],
    reach: [u32; 3],
    count: usize,
    values: u32,
) {
    let (mut many, mut single, mut random) = (Map::<u16, C>::new(size), Map::<u16>::new(size), Random(1));
    for round in 0..3 {
        let cells = Vec::from_iter((0..count).map(|_| {
            let pos = CellPos::from(corner).offset(reach.map(|reach| random.below(reach) as i32)).unwrap();
            (pos, (round * values / 2 + random.below(values)) as u16)
        }));
        let (before, revisions) =
            ((many.snapshot(), single.snapshot()), (many.revision(), single.revision()));
        many.set_many(&cells);
        single.extend(cells);
        assert!(many == single && before.0 == before.1);
        assert_eq!(many.changed_since(revisions.0), single.changed_since(revisions.1));
    }
}

#[test]
fn many_writes_do_what_single_ones_do() {
    for corner in [[-40, -3, -33], [i32::MIN; 3], [i32::MAX - 69; 3]] {
        check_many::<PackedChunk<u16>>(ChunkSize::DEFAULT, corner, [70, 9, 40], 3000, 5);
    }
    check_many::<SparseChunk<u16>>(ChunkSize::DEFAULT, [-9; 3], [40; 3], 2000, 5);
    check_many::<LinearChunk<u16>>(ChunkSize::DEFAULT, [-9; 3], [40; 3], 2000, 5);
    check_many::<PackedChunk<u16>>(size(20, 15, 12), [-9; 3], [40; 3], 2000, 5);
    check_many::<PackedChunk<u16>>(ChunkSize::DEFAULT, [i32::MIN; 3], [1 << 31; 3], 50, 5);
    check_many::<PackedChunk<u16>>(ChunkSize::DEFAULT, [0; 3], [1; 3], 0, 5);
}

#[test]
fn the_last_of_many_writes_to_a_cell_wins_while_the_palette_is_swept_or_outgrown() {
    for (reach, count, values) in [(4, 5000, 400), (12, 5000, 400), (3, 140_000, 3)] {
        check_many::<PackedChunk<u16>>(ChunkSize::DEFAULT, [2; 3], [reach; 3], count, values);
    }
}

#[test]
fn many_writes_that_change_nothing_copy_nothing() {
    let cells = Vec::from_iter(CellBox::new([-5; 3], [5; 3]).iter().map(|pos| (pos, pos.x as u8)));
    let mut map: Map<u8> = cells.iter().copied().collect();
    let (snapshot, revision) = (map.snapshot(), map.revision());
    map.set_many(&cells);
    assert_eq!(map.changed_since(revision), []);
    assert!(map.chunks().all(|(key, chunk)| chunk.ptr_eq(snapshot.chunk(key).unwrap())));
}

#[test]
fn fills_through_bricks_that_are_stored_once_reach_no_other() {
    let mut random = Random(2);
    for size in [ChunkSize::DEFAULT, size(90, 12, 70), size(17, 60, 24)] {
        let (mut packed, mut plain) = (PackedChunk::new(size), vec![None; size.volume()]);
        for step in 0..150 {
            // Sides often lie on the chunk's own, or where others did.
            let mut corner = || {
                size.to_array()
                    .map(|cells| [0, 3, 8, cells - 1, random.below(cells)][random.below(5) as usize])
            };
            let first = corner();
            let area = LocalBox::new(first, if step % 5 == 0 { first } else { corner() });
            let value = random.below(4).checked_sub(1);
            packed.fill(area, value.as_ref());
            area.iter().for_each(|pos| plain[size.index_of(pos)] = value);
            assert_eq!(packed.len(), plain.iter().flatten().count());
            if step % 10 == 9 {
                assert!(
                    size.local_box().iter().all(|pos| packed.get(pos).copied() == plain[size.index_of(pos)])
                );
            }
        }
    }
}

#[test]
fn a_slab_is_one_brick_in_memory() {
    let mut chunk = PackedChunk::new(ChunkSize::DEFAULT);
    for (top, value) in [(4, 1u8), (2, 2), (0, 3)] {
        chunk.fill(LocalBox::new([0; 3], [31, top, 31]), Some(&value));
    }
    assert!(chunk.heap_bytes() < 2 * BRICK_CELLS, "{}", chunk.heap_bytes());
}
