//! A file of each format version, which every later version of the crate must go on opening.

use crate::chunks::{MODES, numbered};
use tilecraft_codec::file::{Batch, FileReader, MemoryStorage, WorldFile, new_header};
use tilecraft_codec::{Version, chunk, from_bytes, to_bytes};
use tilecraft_grid::{Chunk, ChunkKey, ChunkSize, KindId, LocalPos, PackedChunk, Tile};
use tilecraft_morsels::Snapshot;

pub(crate) const VERSION_1: &[u8] = include_bytes!("../samples/1.0.tcw");

const NOTE: &str = "Move the road, and the tiles, the bridge and the forest follow. ";

/// A hill with a lattice above it and some noise, so that every way of coding a row occurs.
fn hill() -> PackedChunk<Tile> {
    let mut chunk = PackedChunk::new(ChunkSize::DEFAULT);
    for pos @ LocalPos { x, y, z } in ChunkSize::DEFAULT.local_box().iter() {
        let kind = match (9 + (x * x + z * z) / 150).checked_sub(y) {
            _ if y == 8 && z < 3 => Some(4 + (x * x + z * 5) % 7),
            Some(depth) => Some(depth.min(2)),
            None => (y > 23 && [x % 3, y % 3, z % 4].iter().filter(|v| **v == 1).count() > 1).then_some(3),
        };
        chunk.set(pos, kind.map(|kind| Tile::new(KindId::from_index(kind as usize).unwrap())));
    }
    chunk
}

fn wide() -> PackedChunk<u32> {
    numbered(300, ChunkSize::new(9, 7, 5).unwrap())
}

fn key(i: usize) -> ChunkKey {
    ChunkKey::new(i as i32 - 1, -2, 3)
}

#[test]
fn version_1_opens() {
    for minor in [0, 1, 2, 3] {
        check_version_1(minor);
    }
}

fn check_version_1(minor: u16) {
    let reader =
        FileReader::open_path(format!("{}/tests/samples/1.{minor}.tcw", env!("CARGO_MANIFEST_DIR"))).unwrap();
    assert_eq!(reader.check().unwrap().damage, []);
    let (header, generation) = (reader.catalog().header(), reader.catalog().generation());
    assert_eq!((&header.name[..], header.format, generation), ("Sample", Version::new(1, minor, 0), 2));
    for (i, mode) in MODES.into_iter().enumerate() {
        let stored = |map| reader.chunk(map, key(i)).unwrap().unwrap();
        assert!(chunk::decode::<PackedChunk<Tile>>(stored("body"), ChunkSize::DEFAULT).unwrap() == hill());
        assert!(chunk::decode::<PackedChunk<u32>>(stored("wide"), wide().size()).unwrap() == wide());
        assert_eq!(
            chunk::encode(&hill(), mode).unwrap(),
            stored("body"),
            "equal chunks must keep equal bytes"
        );
    }
    assert_eq!(reader.keys("marks").unwrap(), Vec::from_iter((1..70).map(key)));
    assert_eq!(reader.blob("note").unwrap().unwrap(), NOTE.repeat(9));
    assert_eq!(
        from_bytes::<Snapshot>(reader.blob("objects").unwrap().unwrap()).unwrap(),
        crate::objects::every_kind()
    );
    assert_eq!(reader.section(4000).unwrap().unwrap().body.value::<Vec<u16>>().unwrap(), [1, 2, 3]);
}

#[test]
#[ignore = "writes the sample of a new format version"]
fn write_the_current_version() {
    let mut batch = Batch::new();
    for (i, mode) in MODES.into_iter().enumerate() {
        batch.put_chunk("body", key(i), chunk::encode(&hill(), mode).unwrap());
        batch.put_chunk("wide", key(i), chunk::encode(&wide(), mode).unwrap());
    }
    (0..70).for_each(|i| batch.put_chunk("marks", key(i), vec![i as u8 % 3]));
    let storage = MemoryStorage::new();
    let mut file =
        WorldFile::create(storage.clone(), &new_header().with_name("Sample"), &Batch::new()).unwrap();
    batch.put_section(4000, Version::new(1, 0, 0), |writer| writer.value(&vec![1u16, 2, 3]));
    file.commit(&batch).unwrap();
    file.compact_with(|_, _, bytes| Ok(bytes)).unwrap();

    let mut batch = Batch::new();
    batch.delete_chunk("marks", key(0));
    batch.put_blob("note", NOTE.repeat(9));
    batch.put_blob("objects", to_bytes(&crate::objects::every_kind()).unwrap());
    file.commit(&batch).unwrap();
    let Version { major, minor, .. } = new_header().format;
    std::fs::write(
        format!("{}/tests/samples/{major}.{minor}.tcw", env!("CARGO_MANIFEST_DIR")),
        storage.to_vec(),
    )
    .unwrap();
}
