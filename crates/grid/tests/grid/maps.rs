use crate::size;
use tilecraft_grid::*;

#[test]
fn a_fill_too_large_is_refused_and_changes_nothing() {
    let mut map: Map<u8> = Map::default();
    map.set([0, 0, 0], 1);
    let revision = map.revision();
    for area in [
        CellBox::EVERYWHERE,
        CellBox::new([0; 3], [100_000; 3]),
        CellBox::new([i32::MIN, 0, 0], [i32::MAX, 0, 0]),
    ] {
        assert!(matches!(map.fill(area, 2), Err(EditError::TooLarge { .. })));
    }
    assert_eq!((map.len(), map.get([0, 0, 0]), map.revision()), (1, Some(&1), revision));

    // The same box is fine as bricks, and far too much as a value for each cell.
    let area = CellBox::new([0; 3], [1023; 3]);
    map.fill(area, 2).unwrap();
    assert_eq!(map.len(), 1 << 30);
    assert!(Map::<u64, LinearChunk<u64>>::default().fill(area, 2).is_err());
    assert_eq!(map.erase(CellBox::EVERYWHERE), 1 << 30);
}

#[test]
fn a_copy_too_large_or_past_the_ends_changes_nothing() {
    let mut map: Map<u8> = Map::default();
    let area = CellBox::new([0; 3], [127; 3]);
    map.fill(area, 1).unwrap();
    let off_the_end = RegionCopy::new(area, [i32::MAX - 5, 0, 0]);
    assert!(matches!(map.copy_within(off_the_end, |&v| v), Err(EditError::OutOfSpace { .. })));
    map.set_edit_limit(1000);
    assert!(matches!(
        map.copy_within(RegionCopy::new(area, [64, 0, 0]), |_| 2),
        Err(EditError::TooLarge { .. })
    ));
    assert_eq!((map.bounds(), map.get([64, 0, 0])), (Some(area), Some(&1)));
}

#[test]
fn nothing_wraps_at_the_ends_of_space() {
    for size in [ChunkSize::DEFAULT, size(24, 24, 24), size(3, 3, 3)] {
        let mut map: Map<u32> = Map::new(size);
        map.set([i32::MIN, 0, 0], 1);
        map.set([i32::MAX, 0, 0], 2);
        let mut cursor = map.cursor();
        for _ in 0..2 {
            assert_eq!(cursor.get([i32::MAX, 0, 0]), Some(&2));
            assert_eq!(cursor.neighbour([i32::MAX, 0, 0].into(), Face::PosX), None);
            assert_eq!(cursor.get([i32::MIN, 0, 0]), Some(&1));
        }
        assert_eq!(map.bounds(), Some(CellBox::new([i32::MIN, 0, 0], [i32::MAX, 0, 0])));
        assert_eq!(map.flood([i32::MAX, 0, 0], CellBox::EVERYWHERE, 10).unwrap().len(), 1);
    }
}

#[test]
fn a_chunk_that_does_not_fit_is_refused() {
    let size = size(3, 3, 3);
    let mut map: Map<u8> = Map::new(size);
    let last = size.key_of([i32::MAX, 0, 0].into());
    let fill = |chunk: &mut PackedChunk<u8>| chunk.fill(size.local_box(), Some(&1));
    assert_eq!(map.edit_chunk(last, fill), Err(EditError::ChunkOutOfSpace(last)));
    assert!(matches!(
        map.insert_chunk(last, PackedChunk::new(ChunkSize::DEFAULT)),
        Err(EditError::ChunkSize { .. })
    ));
    assert!(map.is_empty());
    map.edit_chunk(ChunkKey::ZERO, fill).unwrap();
    assert_eq!(map.len(), 27);
}

#[test]
fn a_flood_stops_at_walls_and_at_its_limit() {
    let mut map: Map<char> = Map::new(size(4, 4, 4));
    map.fill(CellBox::new([-3, 0, -3], [3, 0, 3]), '#').unwrap();
    map.erase(CellBox::new([-2, 0, -2], [2, 0, 2]));
    let plane = CellBox::new([i32::MIN, 0, i32::MIN], [i32::MAX, 0, i32::MAX]);
    let leak = EditError::FloodLimit { start: CellPos::ZERO, limit: 1000 };
    assert_eq!(map.flood_fill([0, 0, 0], CellBox::EVERYWHERE, 1000, Some('~')), Err(leak));
    assert!(map.flood_fill([0, 0, 0], plane, 24, Some('~')).is_err());
    assert_eq!(map.len(), 24);
    assert_eq!(map.flood_fill([0, 0, 0], plane, 25, Some('~')), Ok(25));
    assert_eq!(map.flood_fill([3, 0, 3], plane, 25, None), Ok(24));
    assert_eq!(map.bounds(), Some(CellBox::new([-2, 0, -2], [2, 0, 2])));
}

#[test]
fn only_real_changes_are_reported() {
    let mut map: Map<u8> = Map::default();
    map.extend([([0, 0, 0], 1), ([40, 0, 0], 1), ([80, 0, 0], 1)]);
    let before = map.revision();
    map.set([0, 0, 0], 1);
    map.remove([1, 0, 0]);
    map.erase(CellBox::new([1, 1, 1], [99, 99, 99]));
    assert_eq!((map.revision(), map.changed_since(before)), (before, vec![]));
    map.remove([40, 0, 0]);
    let middle = map.revision();
    map.set([-1, 0, 0], 2);
    assert_eq!(map.changed_since(before), [ChunkKey::new(-1, 0, 0), ChunkKey::new(1, 0, 0)]);
    map.forget_changes(middle);
    assert_eq!(map.changed_since(Revision::START), [ChunkKey::new(-1, 0, 0)]);
}

#[test]
fn a_snapshot_shares_every_chunk_not_written_to() {
    let mut map: Map<u8> = [([0, 0, 0], 1), ([40, 0, 0], 1)].into_iter().collect();
    let snapshot = map.snapshot();
    map.set([0, 0, 0], 2);
    let shared = |x| map.chunk([x, 0, 0].into()).unwrap().ptr_eq(snapshot.chunk([x, 0, 0].into()).unwrap());
    assert_eq!((shared(0), shared(1), snapshot.get([0, 0, 0])), (false, true, Some(&1)));
}

#[test]
fn chunks_far_apart_and_sliding_along_are_all_found() {
    let mut map: Map<i32> = Map::new(size(2, 1, 2));
    let places: [fn(i32) -> [i32; 3]; 2] =
        [|i| [i << 18, -i << 12, i * 7919], |i| [i / 20 * 2, 5, i % 20 * 2]];
    for place in places {
        for i in 0..4000 {
            map.set(place(i), i);
            if i >= 700 {
                assert_eq!(map.remove(place(i - 700)), Some(i - 700));
            }
        }
        assert_eq!(map.chunk_count(), 700);
        assert!((3300..4000).all(|i| map.remove(place(i)) == Some(i)));
    }
}

#[test]
fn a_grid_names_its_mistakes() {
    let mut grid = Grid::new(size(4, 4, 4));
    let costs = grid.add_packed::<u8>("costs").unwrap();
    let spawns = grid.add::<SparseChunk<bool>>("spawns").unwrap();
    assert_eq!(grid.add_packed::<u16>("costs").unwrap_err(), GridError::Duplicate("costs".into()));
    assert_eq!(grid.find::<PackedChunk<u8>>("cost").unwrap_err(), GridError::Missing("cost".into()));
    assert!(matches!(grid.find::<PackedChunk<u16>>("costs"), Err(GridError::WrongType { .. })));
    grid[costs].set([0, 0, 0], 1);
    grid[spawns].set([9, -9, 0], true);
    let snapshot = grid.clone();
    assert_eq!(grid.erase(CellBox::EVERYWHERE), 2);
    assert_eq!((grid.bounds(), snapshot.bounds()), (None, Some(CellBox::new([0, 0, 0], [9, -9, 0]))));
}

#[cfg(feature = "rayon")]
#[test]
fn parallel_iteration_visits_the_same_cells() {
    use rayon::iter::ParallelIterator;
    let map: Map<i32> = (0..5000).map(|i| ([i % 71 - 30, i % 13, i / 7], i)).collect();
    assert_eq!(map.par_iter().collect::<Vec<_>>(), map.iter().collect::<Vec<_>>());
}
