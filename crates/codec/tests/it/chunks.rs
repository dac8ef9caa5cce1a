//! Chunks of every kind, size and value type come back as they went, in canonical bytes.

use crate::support::Random;
use std::collections::BTreeSet;
use std::fmt::Debug;
use tilecraft_codec::chunk::{self, Mode, RawChunk};
use tilecraft_codec::{Cause, ReadError, Reader, Value, from_bytes, impl_value, to_bytes};
use tilecraft_grid::{
    CellBox, Chunk, ChunkSize, KindId, LinearChunk, LocalBox, LocalPos, Map, Orientation, PackedChunk,
    SparseChunk, Tile,
};

pub(crate) const MODES: [Mode; 2] = [Mode::Fast, Mode::Small];

fn size(x: u32, y: u32, z: u32) -> ChunkSize {
    ChunkSize::new(x, y, z).unwrap()
}

/// Boxes and single cells of up to `values` values, some of them erased again.
pub(crate) fn random_chunk<T: tilecraft_grid::Value>(
    random: &mut Random,
    size: ChunkSize,
    values: usize,
    value: impl Fn(usize) -> T,
) -> PackedChunk<T> {
    let pos =
        |random: &mut Random| LocalPos::from(size.to_array().map(|side| random.below(side as usize) as u32));
    let mut chunk = PackedChunk::new(size);
    for _ in 0..random.below(12) {
        let fill = (!random.one_in(4)).then(|| value(random.below(values)));
        chunk.fill(LocalBox::new(pos(random), pos(random)), fill.as_ref());
    }
    for _ in 0..[0, 5, 300, 3000][random.below(4)] {
        chunk.set(pos(random), (!random.one_in(8)).then(|| value(random.below(values))));
    }
    chunk
}

/// The first `values` cells, each holding its own number.
pub(crate) fn numbered(values: usize, size: ChunkSize) -> PackedChunk<u32> {
    let mut chunk = PackedChunk::new(size);
    (0..values).for_each(|i| _ = chunk.set(size.pos_of(i), Some(i as u32)));
    chunk
}

/// A chunk kind from outside, with only the required methods.
#[derive(Clone)]
struct Columns<T>(ChunkSize, Vec<Option<T>>);

impl<T> Columns<T> {
    fn at(&self, pos: LocalPos) -> usize {
        ((pos.x * self.0.z() + pos.z) * self.0.y() + pos.y) as usize
    }
}

impl<T: tilecraft_grid::Value> Chunk for Columns<T> {
    type Value = T;

    fn new(size: ChunkSize) -> Self {
        Self(size, vec![None; size.volume()])
    }

    fn size(&self) -> ChunkSize {
        self.0
    }

    fn len(&self) -> usize {
        self.1.iter().flatten().count()
    }

    fn get(&self, pos: LocalPos) -> Option<&T> {
        self.1[self.at(pos)].as_ref()
    }

    fn set(&mut self, pos: LocalPos, value: Option<T>) -> Option<T> {
        let at = self.at(pos);
        std::mem::replace(&mut self.1[at], value)
    }
}

fn check<T: Value + tilecraft_grid::Value + Debug>(random: &mut Random, original: &PackedChunk<T>) {
    let size = original.size();
    let mut cells: Vec<_> =
        size.local_box().iter().filter_map(|pos| Some((pos, original.get(pos)?))).collect();
    random.shuffle(&mut cells);
    let mut shuffled = PackedChunk::new(size);
    cells.iter().for_each(|(pos, value)| drop(shuffled.set(*pos, Some((*value).clone()))));

    for mode in MODES {
        let bytes = chunk::encode(original, mode).unwrap();
        assert!(
            chunk::decode::<PackedChunk<T>>(bytes.clone(), size).unwrap() == *original,
            "{size} {mode:?}"
        );
        assert_eq!(
            chunk::encode(&shuffled, mode).unwrap(),
            bytes,
            "the order of edits shows in {size} {mode:?}"
        );
        assert_eq!(chunk::read_size(bytes.clone()).unwrap(), size);
        let fast = chunk::encode(original, Mode::Fast).unwrap();
        assert_eq!(chunk::recode(fast, size, mode).unwrap(), bytes);
    }
}

#[test]
fn any_size_and_any_number_of_values_round_trip_to_the_same_bytes() {
    let random = &mut Random(1);
    let sizes =
        [(2, 1, 2), (3, 3, 3), (16, 1, 16), (8, 8, 8), (32, 32, 32), (17, 9, 33), (5, 300, 2), (40, 34, 48)];
    for (x, y, z) in sizes {
        for values in [1, 2, 7, 200, 255, 256, 2000] {
            for _ in 0..2 {
                let chunk = random_chunk(random, size(x, y, z), values, |i| i as u32 * 1024 + 1);
                check(random, &chunk);
            }
        }
    }
}

#[test]
fn palettes_at_the_edges_of_a_plane() {
    for (values, size) in
        [(255, size(8, 8, 8)), (256, size(8, 8, 8)), (257, size(8, 8, 8)), (65_540, size(64, 17, 64))]
    {
        check(&mut Random(2), &numbered(values, size));
    }
}

#[test]
fn patterns_that_repeat_at_a_distance() {
    for (period, size) in [(2, size(32, 32, 32)), (3, size(27, 40, 35)), (7, size(33, 20, 64))] {
        let mut chunk = PackedChunk::new(size);
        for pos @ LocalPos { x, y, z } in size.local_box().iter() {
            let value = (x % 5 * (y % period + 1) + x * (z % period) + z / 20) % 4;
            chunk.set(pos, Some(value).filter(|value| *value > 0));
        }
        check(&mut Random(6), &chunk);
    }
}

#[test]
fn values_of_any_shape() {
    let (random, size) = (&mut Random(3), size(16, 16, 16));
    fn with<T: Value + tilecraft_grid::Value + Debug>(
        random: &mut Random,
        size: ChunkSize,
        value: fn(usize) -> T,
    ) {
        for values in [3, 40, 400] {
            let chunk = random_chunk(random, size, values, value);
            check(random, &chunk);
        }
    }
    with(random, size, |_| ());
    with(random, size, |i| "tree ".repeat(i % 9) + &i.to_string());
    with(random, size, |i| BTreeSet::from_iter((0..9u8).filter(|bit| i >> bit & 1 == 1)));
    with(random, size, |i| [0, u64::MAX, 1 << 63][i % 3].wrapping_sub(i as u64 / 3));
    with(random, size, |i| {
        Tile::new(KindId::from_index(i * 9973).unwrap())
            .with_orientation(Orientation::from_index(i as u8 % 48).unwrap())
    });
}

#[test]
fn every_kind_gives_the_same_bytes_and_loads_as_any_other() {
    let size = size(12, 20, 16);
    for (seed, mode) in (0..6).zip(MODES.into_iter().cycle()) {
        let packed = random_chunk(&mut Random(seed), size, 9, |i| i as u8);
        let bytes = chunk::encode(&packed, mode).unwrap();
        let custom: Columns<u8> = chunk::decode(bytes.clone(), size).unwrap();
        let linear: LinearChunk<u8> = chunk::decode(chunk::encode(&custom, mode).unwrap(), size).unwrap();
        let sparse: SparseChunk<u8> = chunk::decode(chunk::encode(&linear, mode).unwrap(), size).unwrap();
        assert!(size.local_box().iter().all(|pos| custom.get(pos) == packed.get(pos)));
        assert_eq!(chunk::encode(&sparse, mode).unwrap(), bytes);
    }
}

#[test]
fn a_huge_and_nearly_empty_chunk_stays_small() {
    for size in [size(16, 1 << 16, 16), size(512, 512, 512)] {
        let mut chunk = SparseChunk::new(size);
        chunk.set(size.local_box().max(), Some(7u8));
        for mode in MODES {
            let bytes = chunk::encode(&chunk, mode).unwrap();
            assert!(bytes.len() < 64, "{} bytes", bytes.len());
            let loaded: SparseChunk<u8> = chunk::decode(bytes, size).unwrap();
            assert_eq!((loaded.len(), loaded.get(size.local_box().max())), (1, Some(&7)));
        }
    }
}

#[test]
fn a_chunk_that_expands_without_end_is_refused() {
    let size = size(256, 128, 256);
    let mut chunk = PackedChunk::new(size);
    (0..128).step_by(8).for_each(|y| chunk.fill(LocalBox::new([0, y, 0], [255, y, 255]), Some(&1u8)));
    let padded = chunk::encode(&chunk, Mode::Small).unwrap();
    assert!(chunk::decode::<PackedChunk<u8>>(padded.clone(), size).unwrap() == chunk);

    let bomb = padded.slice(..=padded.iter().rposition(|byte| *byte != 0).unwrap());
    let error = chunk::decode::<PackedChunk<u8>>(bomb, size).unwrap_err();
    assert!(error.to_string().contains("expands further"), "{error}");
}

#[test]
fn a_chunk_of_another_size_is_an_error() {
    let bytes = chunk::encode(&PackedChunk::<u8>::new(size(16, 16, 16)), Mode::Fast).unwrap();
    let error = chunk::decode::<PackedChunk<u8>>(bytes, ChunkSize::DEFAULT).unwrap_err();
    assert_eq!(error.to_string(), "the chunk is 16x16x16 cells, not 32x32x32 at byte 1");
}

#[test]
fn nan_is_one_value_in_the_palette() {
    let mut chunk = PackedChunk::new(ChunkSize::DEFAULT);
    (0..20).for_each(|x| _ = chunk.set(LocalPos::new(x, 0, 0), Some(f32::NAN)));
    let raw = RawChunk::decode(chunk::encode(&chunk, Mode::Fast).unwrap(), ChunkSize::DEFAULT).unwrap();
    assert_eq!((raw.cells.len(), raw.cells.bricks().unwrap().palette().len()), (20, 2));
}

#[derive(Clone, Debug, PartialEq)]
struct OldCrop(u8, u8);
impl_value!(OldCrop { 0, 1 });

/// The second field is gone, so values that differed in it become equal.
#[derive(Clone, Debug, PartialEq)]
struct Crop(u16);
impl_value!(Crop { 0 }, version = 2, migrate = old_crop);

fn old_crop(reader: &mut Reader, version: u16) -> Result<Crop, ReadError> {
    OldCrop::read(reader, version).map(|old| Crop(old.0.into()))
}

#[test]
fn old_values_migrate_and_are_written_back_as_current() {
    let size = size(16, 16, 16);
    let old = random_chunk(&mut Random(14), size, 12, |i| OldCrop(i as u8 / 4, i as u8));
    assert!(old.len() > 100);
    let new: PackedChunk<Crop> = chunk::decode(chunk::encode(&old, Mode::Fast).unwrap(), size).unwrap();
    assert!(
        size.local_box()
            .iter()
            .all(|pos| new.get(pos).map(|new| new.0) == old.get(pos).map(|old| old.0.into()))
    );

    let current = chunk::encode(&new, Mode::Fast).unwrap();
    assert_eq!(RawChunk::decode(current.clone(), size).unwrap().version, 2);
    let error = chunk::decode::<PackedChunk<OldCrop>>(current, size).unwrap_err();
    assert!(matches!(error.cause, Cause::UnknownVersion { found: 2, current: 1, .. }), "{error}");
}

#[test]
fn a_tool_without_the_type_can_edit_a_chunk() {
    let mut chunk = PackedChunk::new(ChunkSize::DEFAULT);
    chunk.set(LocalPos::new(1, 2, 3), Some(Crop(0x0102)));
    let mut raw = RawChunk::decode(chunk::encode(&chunk, Mode::Small).unwrap(), ChunkSize::DEFAULT).unwrap();
    let value = raw.cells.set(LocalPos::new(1, 2, 3), None).unwrap();
    assert_eq!(value, [1, 2][..]);
    raw.cells.set(LocalPos::ZERO, Some(value));
    let moved: PackedChunk<Crop> =
        chunk::decode(raw.encode(Mode::Fast).unwrap(), ChunkSize::DEFAULT).unwrap();
    assert_eq!((moved.len(), moved.get(LocalPos::ZERO)), (1, Some(&Crop(0x0102))));
}

fn hills() -> Map<u16> {
    let (mut map, mut random) = (Map::new(size(16, 16, 16)), Random(5));
    for _ in 0..200 {
        let corner = [(); 3].map(|()| random.below(100) as i32 - 50);
        map.fill(CellBox::new(corner, corner.map(|v| v + random.below(9) as i32)), random.below(5) as u16)
            .unwrap();
    }
    map.set([i32::MIN, i32::MAX, 0], 9);
    map
}

#[test]
fn a_whole_map_is_a_value() {
    let map = hills();
    assert!(from_bytes::<Map<u16, LinearChunk<u16>>>(to_bytes(&map).unwrap()).unwrap() == map);
}

#[cfg(feature = "rayon")]
#[test]
fn the_number_of_threads_does_not_show() {
    let map = hills();
    for mode in MODES {
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| chunk::encode_map(&map, mode).unwrap())
        };
        assert_eq!(on(1), on(5));
    }
}
