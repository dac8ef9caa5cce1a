//! A quick, seeded stand-in for the fuzzer, from the same seeds and through the same functions.

use crate::chunks::{MODES, random_chunk};
use crate::decoders::{self, Save};
use crate::support::{Random, used_file};
use tilecraft_codec::{Bytes, chunk, to_bytes};
use tilecraft_grid::{ChunkSize, KindId, Map, Tile};
use tilecraft_morsels::Snapshot;

fn mutate(random: &mut Random, seed: &[u8]) -> Vec<u8> {
    let mut bytes = seed.to_vec();
    for _ in 0..=random.below(3) {
        let at = random.below(bytes.len());
        let end = bytes.len().min(at + 1 + random.below(9));
        match random.below(12) {
            0 => bytes.truncate(at + 1),
            1 => bytes[at..end].fill(0xFF),
            2 => bytes[at..end].fill(0),
            3 => drop(bytes.splice(at..at, random.bytes(end - at))),
            4 => bytes.copy_within(at..end, random.below(at + 1)),
            5..8 => bytes[at] = bytes[at].wrapping_add([1, 255][random.below(2)]),
            _ => bytes[at] ^= 1 << random.below(8),
        }
    }
    bytes
}

/// Also writes the seeds to the folder that `TILECRAFT_FUZZ_SEEDS` names, if it is set.
fn check(name: &str, decoder: fn(&[u8]) -> bool, seeds: &[Vec<u8>], rounds: usize) {
    let (random, mut accepted) = (&mut Random(1), 0);
    for (i, seed) in seeds.iter().enumerate() {
        if let Some(folder) = std::env::var_os("TILECRAFT_FUZZ_SEEDS") {
            let folder = std::path::Path::new(&folder).join(name);
            std::fs::create_dir_all(&folder)
                .and_then(|()| std::fs::write(folder.join(i.to_string()), seed))
                .unwrap();
        }
        assert!(decoder(seed));
        accepted += (0..rounds).filter(|_| decoder(&mutate(random, seed))).count();
    }
    assert!(accepted < seeds.len() * rounds);
}

fn tile(kind: usize) -> Tile {
    Tile::new(KindId::from_index(kind).unwrap())
}

#[test]
fn values() {
    let mut save = Save { bytes: Bytes::from("bytes"), children: vec![Save::default()], ..Save::default() };
    save.names.insert("oak".into(), [tile(1), tile(9)].into());
    save.repo.create(Some(4)).unwrap();
    save.keyed.add(-1, vec![(); 3]).unwrap();
    let map: Map<u8> = (0..20).map(|i| ([i * 3, i % 2, -i], i as u8 / 8)).collect();
    check("values", decoders::values, &[to_bytes(&save).unwrap(), to_bytes(&map).unwrap()], 5000);
}

#[test]
fn objects() {
    let all = crate::objects::every_kind();
    let seeds = [
        to_bytes(&all).unwrap(),
        to_bytes(&crate::objects::every_change(&all)).unwrap(),
        to_bytes(&Snapshot::new()).unwrap(),
    ];
    check("objects", decoders::objects, &seeds, 5000);
}

#[test]
fn chunks() {
    let mut seeds = Vec::new();
    for mode in MODES {
        let (odd, cube) = (ChunkSize::new(9, 34, 5).unwrap(), ChunkSize::new(16, 16, 16).unwrap());
        let encoded = [
            chunk::encode(&random_chunk(&mut Random(14), cube, 5, tile), mode),
            chunk::encode(&random_chunk(&mut Random(3), odd, 2, |i| i as u16), mode),
            chunk::encode(&random_chunk(&mut Random(4), odd, 30, |i| vec![7u8; i]), mode),
            chunk::encode(&crate::chunks::numbered(300, ChunkSize::new(8, 8, 8).unwrap()), mode),
        ];
        seeds.extend(encoded.map(|bytes| bytes.unwrap().to_vec()));
    }
    check("chunk", decoders::chunk, &seeds, 400);
}

#[test]
fn world_files() {
    check("world_file", decoders::world_file, &[used_file().0, crate::samples::VERSION_1.to_vec()], 500);
}

/// The contents of every record, found by its checksum as `docs/format.md` defines that.
fn records(file: &[u8]) -> Vec<std::ops::Range<usize>> {
    let mut records = Vec::new();
    for start in 0..file.len() {
        let mut checksum = start as u32;
        for end in start + 1..file.len().saturating_sub(3).min(start + 1000) {
            checksum = crc32(checksum, &file[end - 1..end]);
            records.extend((file[end..end + 4] == checksum.to_be_bytes()).then_some(start..end));
        }
    }
    records
}

fn crc32(seed: u32, bytes: &[u8]) -> u32 {
    let bit = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0xEDB8_8320);
    !bytes.iter().fold(!seed, |crc, byte| (0..8).fold(crc ^ u32::from(*byte), bit))
}

/// What a faulty writer would leave: nonsense under checksums that match.
#[test]
fn world_files_with_mended_checksums() {
    let (seed, random) = (used_file().0, &mut Random(2));
    let mut records = records(&seed);
    assert!(records.len() > 100);
    // Chunks are opaque, and in this file short.
    records.retain(|record| record.len() >= 40 || record.start < 100);
    let mut opened = 0;
    for _ in 0..3000 {
        let (mut file, record) = (seed.clone(), records[random.below(records.len())].clone());
        let mut contents = mutate(random, &file[record.clone()]);
        contents.resize(record.len(), 0);
        contents.extend(crc32(record.start as u32, &contents).to_be_bytes());
        file[record.start..record.end + 4].copy_from_slice(&contents);
        decoders::world_file(&file);
        opened += usize::from(tilecraft_codec::file::FileReader::open(Bytes::from(file)).is_ok());
    }
    assert!(opened > 1000);
}
