use crate::size;
use tilecraft_grid::conformance::{check, check_size};
use tilecraft_grid::*;

/// A value that owns memory, as a cell with a bit set does.
#[derive(Clone, Debug, PartialEq)]
struct Flags(Vec<u64>);

fn conforms<T: Value + std::fmt::Debug>(values: &[T]) {
    check::<PackedChunk<T>>(values).unwrap();
    check::<LinearChunk<T>>(values).unwrap();
    check::<SparseChunk<T>>(values).unwrap();
}

#[test]
fn every_kind_conforms_for_every_sort_of_value() {
    conforms(&[1u16, 2, 3]);
    conforms(&[0.5f32, -7.0]);
    conforms(&[Face::PosX, Face::NegY]);
    conforms(&[Flags(vec![1, 2]), Flags(vec![])]);
    conforms(&[()]);
}

#[test]
fn kinds_conform_past_their_small_forms() {
    check_size::<PackedChunk<u32>>(size(24, 16, 17), &Vec::from_iter(0..600)).unwrap();
    check_size::<PackedChunk<u32>>(size(8, 5000, 8), &[1, 2]).unwrap();
    check_size::<SparseChunk<u8>>(size(48, 32, 48), &[1, 2]).unwrap();
}

/// Forgets that emptying a cell lowers the count.
#[derive(Clone)]
struct Miscounts(LinearChunk<u8>, usize);

impl Chunk for Miscounts {
    type Value = u8;
    fn new(size: ChunkSize) -> Self {
        Self(LinearChunk::new(size), 0)
    }
    fn size(&self) -> ChunkSize {
        self.0.size()
    }
    fn len(&self) -> usize {
        self.1
    }
    fn get(&self, pos: LocalPos) -> Option<&u8> {
        self.0.get(pos)
    }
    fn set(&mut self, pos: LocalPos, value: Option<u8>) -> Option<u8> {
        self.1 += usize::from(value.is_some() && self.get(pos).is_none());
        self.0.set(pos, value)
    }
}

#[test]
fn the_conformance_check_catches_a_faulty_kind() {
    assert!(check::<Miscounts>(&[1]).unwrap_err().problem.starts_with("len gave"));
}

#[test]
fn a_linear_chunk_grows_to_its_top_layer() {
    let mut chunk = LinearChunk::new(size(16, 1_000_000, 16));
    chunk.set([0, 999, 0].into(), None);
    assert_eq!(chunk.layers(), 0);
    chunk.set([0, 3, 0].into(), Some(7u8));
    assert_eq!((chunk.layers(), chunk.as_slice().len()), (4, 4 * 256));
    assert_eq!(chunk.as_slice()[3 * 256], Some(7));
}

#[test]
fn bricks_written_cell_by_cell_become_one_value_again() {
    let mut chunk = PackedChunk::new(ChunkSize::DEFAULT);
    for pos in ChunkSize::DEFAULT.local_box().iter() {
        chunk.set(pos, Some(5u16));
    }
    assert!(chunk.bricks().unwrap().iter().all(|brick| brick == Brick::Uniform(1)));
    assert!(chunk.heap_bytes() < 1000, "{}", chunk.heap_bytes());
}

#[test]
fn a_palette_sheds_old_values_and_outgrows_255() {
    let mut chunk = PackedChunk::new(ChunkSize::DEFAULT);
    for value in 0..2000u32 {
        chunk.set(ChunkSize::DEFAULT.pos_of(value as usize % 10), Some(value));
    }
    assert!(chunk.bricks().is_some());
    assert_eq!(chunk.get([3, 0, 0].into()), Some(&1993));
    for value in 0..2000u32 {
        chunk.set(ChunkSize::DEFAULT.pos_of(value as usize), Some(value));
    }
    assert!(chunk.bricks().is_none());
    assert!((0..2000).all(|value| chunk.get(ChunkSize::DEFAULT.pos_of(value as usize)) == Some(&value)));
}

#[test]
fn bulk_constructors_match_single_writes() {
    for size in [ChunkSize::DEFAULT, size(10, 9, 20), size(4, 1, 4)] {
        let indices: Vec<u8> =
            (0..size.volume()).map(|i| if i < size.volume() / 2 { 2 } else { (i % 3) as u8 }).collect();
        let mut expected = PackedChunk::new(size);
        for (i, &index) in indices.iter().enumerate() {
            expected.set(size.pos_of(i), [None, Some('a'), Some('b')][usize::from(index)]);
        }
        let chunk = PackedChunk::from_indices(size, vec!['a', 'b'], &indices).unwrap();
        assert_eq!(chunk, expected);
        if let Some(bricks) = chunk.bricks() {
            assert_eq!(
                PackedChunk::from_bricks(size, vec!['a', 'b'], Vec::from_iter(bricks.iter())),
                Some(expected)
            );
        }
    }
}

#[test]
fn bulk_constructors_refuse_what_would_break_a_chunk() {
    let build = |size, values: &[u8], bricks: &[Brick<'_>]| {
        PackedChunk::from_bricks(size, values.to_vec(), bricks.to_vec())
    };
    assert!(build(size(8, 8, 8), &[1], &[Brick::Uniform(1)]).is_some());
    assert!(build(size(8, 8, 8), &[1], &[Brick::Uniform(2)]).is_none());
    assert!(build(size(8, 8, 8), &[1, 1], &[Brick::Uniform(1)]).is_none());
    assert!(build(size(8, 8, 8), &[1], &[Brick::Uniform(1); 2]).is_none());
    assert!(build(size(8, 7, 8), &[1], &[Brick::Uniform(1)]).is_none());
    assert!(PackedChunk::from_indices(size(2, 1, 2), vec![1], &[0, 1, 2, 0]).is_none());
    assert!(PackedChunk::from_indices(size(2, 1, 2), vec![1], &[0, 1]).is_none());
}

#[test]
fn values_are_those_in_cells_and_can_be_replaced() {
    for size in [ChunkSize::DEFAULT, size(4, 1, 4)] {
        let mut chunk = PackedChunk::new(size);
        for (x, value) in [(0, 9), (0, 1), (1, 2), (2, 3)] {
            chunk.set([x, 0, 0].into(), Some(value));
        }
        assert_eq!(chunk.values().sum::<u32>(), 6);
        let row = |chunk: PackedChunk<u32>| [0, 1, 2, 3].map(|x| chunk.get([x, 0, 0].into()).copied());
        assert_eq!(row(chunk.clone().map_values(|v| v + 1)), [Some(2), Some(3), Some(4), None]);
        assert_eq!(row(chunk.map_values(|v| v % 2)), [Some(1), Some(0), Some(1), None]);
    }
}

#[test]
fn repeated_bricks_are_stored_once_and_part_again_when_written_to() {
    let layer = |pos: LocalPos| 1 + u16::from(pos.y > 1);
    let mut chunk = PackedChunk::new(ChunkSize::DEFAULT);
    ChunkSize::DEFAULT.local_box().iter().for_each(|pos| _ = chunk.set(pos, Some(layer(pos))));
    assert!(chunk.heap_bytes() < 2500, "{}", chunk.heap_bytes());

    chunk.set([9, 1, 9].into(), None);
    chunk.fill(LocalBox::new([16, 0, 0], [23, 7, 7]), Some(&3));
    chunk.fill(LocalBox::new([24, 0, 0], [24, 0, 0]), Some(&3));
    let expected = |pos: LocalPos| match pos.to_array() {
        [9, 1, 9] => None,
        [16..24, 0..8, 0..8] | [24, 0, 0] => Some(3),
        _ => Some(layer(pos)),
    };
    assert!(ChunkSize::DEFAULT.local_box().iter().all(|pos| chunk.get(pos).copied() == expected(pos)));
}

#[test]
fn a_brick_made_uniform_in_any_order_reads_as_uniform() {
    let mut chunk = PackedChunk::new(size(8, 8, 8));
    (0..512).for_each(|i| _ = chunk.set(size(8, 8, 8).pos_of((i + 100) % 512), Some(1u16)));
    assert_eq!(chunk.bricks().unwrap().get(0), Brick::Uniform(1));
}

#[test]
fn bricks_that_are_shared_and_parted_at_random_keep_their_cells() {
    // Edits that repeat in every second brick make equal bricks all the time.
    let size = size(32, 8, 16);
    let (mut packed, mut plain) = (PackedChunk::new(size), LinearChunk::new(size));
    let mut state = 1u32;
    let mut below = |bound: u32| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 16) % bound
    };
    for _ in 0..600 {
        let (value, [x, y, z], whole) =
            ([None, Some(1u16), Some(2)][below(3) as usize], [8; 3].map(&mut below), below(3) == 0);
        for brick in (below(8)..8).step_by(1 + below(2) as usize) {
            let at = |[x, y, z]: [u32; 3]| LocalPos::new(brick % 4 * 8 + x, y, brick / 4 * 8 + z);
            if whole {
                packed.fill(LocalBox::new(at([0; 3]), at([7; 3])), value.as_ref());
                plain.fill(LocalBox::new(at([0; 3]), at([7; 3])), value.as_ref());
            } else {
                assert_eq!(packed.set(at([x, y, z]), value), plain.set(at([x, y, z]), value));
            }
        }
        assert_eq!(packed.len(), plain.len());
        assert!(size.local_box().iter().all(|pos| packed.get(pos) == plain.get(pos)));
    }
}
