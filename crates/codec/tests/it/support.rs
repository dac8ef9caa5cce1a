//! A seeded generator, and a plain model of what a world file holds.

use std::collections::BTreeMap;
use tilecraft_codec::file::{Batch, FileError, FileReader, MemoryStorage, WorldFile, new_header};
use tilecraft_codec::{Bytes, Version};
use tilecraft_grid::ChunkKey;

/// SplitMix64.
#[derive(Clone, Debug)]
pub(crate) struct Random(pub(crate) u64);

impl Random {
    pub(crate) fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        z ^ (z >> 31)
    }

    pub(crate) fn below(&mut self, bound: usize) -> usize {
        (self.bits() % bound as u64) as usize
    }

    pub(crate) fn one_in(&mut self, n: usize) -> bool {
        self.below(n) == 0
    }

    pub(crate) fn bytes(&mut self, len: usize) -> Vec<u8> {
        (0..len).map(|_| self.bits() as u8).collect()
    }

    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).rev().for_each(|i| items.swap(i, self.below(i + 1)));
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct World {
    pub(crate) chunks: BTreeMap<(String, ChunkKey), Bytes>,
    pub(crate) blobs: BTreeMap<String, Bytes>,
    pub(crate) sections: BTreeMap<u16, Bytes>,
}

impl World {
    pub(crate) fn read(reader: &FileReader) -> Result<Self, FileError> {
        let mut world = Self::default();
        for map in reader.catalog().maps() {
            let keys = reader.keys(map)?;
            for (key, bytes) in keys.iter().zip(reader.chunks(map, &keys)?) {
                world.chunks.insert((map.to_owned(), *key), bytes?.expect("the key was listed"));
            }
        }
        for name in reader.blob_names()? {
            world.blobs.insert(name.clone(), reader.blob(&name)?.expect("the name was listed"));
        }
        for kind in reader.catalog().section_kinds() {
            let mut array = reader.section(kind)?.expect("the type was listed").body.array().unwrap();
            world.sections.insert(kind, array.items.bytes(array.count as usize).unwrap());
        }
        Ok(world)
    }

    pub(crate) fn from_bytes(file: impl Into<Bytes>) -> Result<Self, FileError> {
        Self::read(&FileReader::open(file.into())?)
    }

    /// Makes `edits` random changes within `reach` chunks of the origin, and returns them.
    pub(crate) fn edit(&mut self, random: &mut Random, edits: usize, reach: usize) -> Batch {
        let mut batch = Batch::new();
        for _ in 0..edits {
            let map = ["body", "body", "floor"][random.below(3)];
            let key = [reach, 1, reach].map(|reach| random.below(2 * reach + 1) as i32 - reach as i32).into();
            let (name, kind) =
                (format!("blob {}", random.below(reach * reach + 1)), 300 + random.below(2) as u16);
            let len = random.below(40);
            let bytes = Bytes::from(random.bytes(len));
            match random.below(400) {
                0 => {
                    batch.delete_map(map);
                    self.chunks.retain(|(other, _), _| other != map);
                }
                1..4 => {
                    batch.delete_section(kind);
                    self.sections.remove(&kind);
                }
                4..16 => {
                    self.sections.insert(kind, bytes.clone());
                    // An array holds an absolute address.
                    batch.put_section(kind, Version::new(7, 1, 0), move |writer| {
                        writer.array(&bytes[..], |writer, byte| writer.value(byte))
                    });
                }
                16..26 => {
                    batch.delete_blob(&name);
                    self.blobs.remove(&name);
                }
                26..56 => {
                    let bytes = Bytes::from(bytes.repeat(1 + random.below(2) * 8));
                    batch.put_blob(&name, bytes.clone());
                    self.blobs.insert(name, bytes);
                }
                56..130 => {
                    batch.delete_chunk(map, key);
                    self.chunks.remove(&(map.to_owned(), key));
                }
                _ => {
                    batch.put_chunk(map, key, bytes.clone());
                    self.chunks.insert((map.to_owned(), key), bytes);
                }
            }
        }
        batch
    }
}

pub(crate) fn in_memory(contents: &Batch) -> (MemoryStorage, WorldFile) {
    let storage = MemoryStorage::new();
    (storage.clone(), WorldFile::create(storage, &new_header().with_name("Test"), contents).unwrap())
}

/// A file of three saves with two levels of index, and what it holds.
pub(crate) fn used_file() -> (Vec<u8>, World) {
    let (mut world, random, mut contents) = (World::default(), &mut Random(8), Batch::new());
    while world.chunks.keys().filter(|(map, _)| map == "body").count() < 75 || world.sections.is_empty() {
        contents.append(world.edit(random, 1, 4));
    }
    let (storage, mut file) = in_memory(&contents);
    for _ in 0..2 {
        file.commit(&world.edit(random, 10, 4)).unwrap();
    }
    assert!(
        file.reader().catalog().chunk_count("body") > 64
            && !world.blobs.is_empty()
            && !world.sections.is_empty()
    );
    (storage.to_vec(), world)
}
