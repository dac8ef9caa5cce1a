//! A flipped bit or a cut gives the right world or an error that names the place; `check` finds it,
//! and `salvage` rescues the rest.

use crate::support::{Random, World, in_memory, used_file};
use tilecraft_codec::Bytes;
use tilecraft_codec::file::{
    Batch, FileErrorKind, FileReader, MemoryStorage, Place, SalvageReport, WorldFile, check, salvage,
};
use tilecraft_grid::ChunkKey;

fn salvaged(file: &[u8]) -> (World, SalvageReport) {
    let out = MemoryStorage::new();
    let (_, report) = salvage(Bytes::copy_from_slice(file), out.clone()).unwrap();
    assert_eq!(check(Bytes::from(out.to_vec())).unwrap().damage, []);
    (World::from_bytes(out.to_vec()).unwrap(), report)
}

/// `world` without what the report names.
fn without_losses(mut world: World, report: &SalvageReport) -> World {
    for damage in &report.damage {
        match &damage.place {
            Place::Chunk { map, key } => world.chunks.remove(&(map.clone(), *key)),
            Place::Blob(name) => world.blobs.remove(name),
            Place::Section(kind) => world.sections.remove(kind),
            _ => None,
        };
    }
    world
}

fn find(file: &[u8], bytes: &[u8]) -> usize {
    file.windows(bytes.len()).rposition(|window| window == bytes).unwrap()
}

#[test]
fn a_flip_in_any_byte_is_found_and_mended() {
    let ((sound, world), mut random) = (used_file(), Random(1));
    let report = check(Bytes::from(sound.clone())).unwrap();
    assert_eq!((report.damage.len(), report.chunks as usize), (0, world.chunks.len()));

    for address in 0..sound.len() {
        let mut file = sound.clone();
        file[address] ^= 1 << random.below(8);
        match World::from_bytes(file.clone()) {
            Ok(read) => assert!(read == world, "a flip in byte {address} gave another world"),
            Err(error) => assert!(error.to_string().contains(" is damaged: "), "{error}"),
        }
        assert_ne!(
            check(Bytes::from(file.clone())).unwrap().damage,
            [],
            "check missed a flip in byte {address}"
        );
        let (rescued, report) = salvaged(&file);
        assert!(rescued == world && report.accounted_for, "a flip in byte {address}: {report:?}");
        assert!(
            report.damage.is_empty() && report.mended.iter().all(|flip| flip.error.address == address as u64)
        );
    }
}

#[test]
fn a_flip_in_a_released_file_is_mended() {
    let (sound, mut random) = (crate::samples::VERSION_1, Random(2));
    let rescued = |file: &[u8]| {
        let out = MemoryStorage::new();
        salvage(Bytes::copy_from_slice(file), out.clone()).unwrap();
        out.to_vec()
    };
    let whole = rescued(sound);
    for address in 0..sound.len() {
        let mut file = sound.to_vec();
        file[address] ^= 1 << random.below(8);
        assert!(rescued(&file) == whole, "a flip in byte {address}");
    }
}

#[test]
fn a_wrong_byte_or_two_flips_in_a_short_record_are_mended() {
    let (sound, mut random) = (in_memory(&numbered(3)).0.to_vec(), Random(3));
    let (start, whole) = (find(&sound, b"chunk 001"), salvaged(&sound).0);
    for (first, second) in (0..13).flat_map(|first| (first..13).map(move |second| (first, second))) {
        let mut file = sound.clone();
        file[start + first] ^=
            if first == second { 1 + random.below(255) as u8 } else { 1 << random.below(8) };
        file[start + second] ^= if first == second { 0 } else { 1 << random.below(8) };
        assert!(salvaged(&file).0 == whole, "bytes {first} and {second}");
    }
}

#[test]
fn worse_damage_costs_the_records_that_it_hit_and_no_other() {
    let ((sound, world), mut random) = (used_file(), Random(4));
    for address in (0..sound.len() - 6).step_by(3) {
        let mut file = sound.clone();
        file[address..address + 6].copy_from_slice(&random.bytes(6));
        let (mut rescued, report) = salvaged(&file);
        let mut expected = without_losses(world.clone(), &report);
        assert!(expected.chunks.len() + expected.blobs.len() + 2 >= world.chunks.len() + world.blobs.len());
        if !report.accounted_for {
            // Only the last commit section knows the extra sections.
            assert_eq!(report.damage[0].place, Place::LastSave);
            (rescued.sections, expected.sections) = Default::default();
        }
        assert!(rescued == expected, "damage from byte {address}: {report:?}");
    }
}

#[test]
fn a_cut_at_any_length_is_an_error_and_never_an_older_save() {
    let (file, _) = used_file();
    for len in 0..file.len() {
        let error = FileReader::open(Bytes::copy_from_slice(&file[..len])).unwrap_err();
        assert!(error.to_string().contains("is damaged: the data is cut short"), "{len}: {error}");
        assert!(WorldFile::open(MemoryStorage::from(file[..len].to_vec())).is_err());
    }
}

fn numbered(count: i32) -> Batch {
    let mut batch = Batch::new();
    (0..count).for_each(|i| batch.put_chunk("body", ChunkKey::new(i, 0, 0), format!("chunk {i:03}")));
    batch
}

#[test]
fn a_cut_file_gives_up_every_chunk_before_the_cut() {
    let file = in_memory(&numbered(200)).0.to_vec();
    let (world, report) = salvaged(&file[..find(&file, b"chunk 150") + 3]);
    assert_eq!((report.chunks, report.accounted_for), (150, false));
    assert!(world.chunks.iter().all(|((_, key), bytes)| *bytes == format!("chunk {:03}", key.x)));
}

#[test]
fn a_wiped_start_loses_only_what_was_there() {
    let mut file = in_memory(&numbered(200)).0.to_vec();
    let end = find(&file, b"chunk 010");
    file[..end].fill(0);
    let (_, report) = salvaged(&file);
    assert_eq!((report.chunks, report.accounted_for, report.damage.len()), (190, true, 11));
}

#[test]
fn a_damaged_chunk_fails_alone_and_is_neither_dropped_nor_rolled_back() {
    let (storage, mut file) = in_memory(&numbered(3));
    let (key, mut batch) = (ChunkKey::new(1, 0, 0), Batch::new());
    batch.put_chunk("body", key, "newer");
    file.commit(&batch).unwrap();
    let mut bytes = storage.to_vec();
    let address = find(&bytes, b"newer");
    bytes[address..address + 5].fill(0);

    let storage = MemoryStorage::from(bytes.clone());
    let mut file = WorldFile::open(storage.clone()).unwrap();
    let message = format!(
        "memory: chunk 1,0,0 of map `body` is damaged: the checksum does not match at byte {address}"
    );
    assert_eq!(file.reader().chunk("body", key).unwrap_err().to_string(), message);
    let both = file.reader().chunks("body", &[key, ChunkKey::new(2, 0, 0)]).unwrap();
    assert!(both[0].is_err() && both[1].as_ref().unwrap().is_some());
    assert_eq!(file.compact().unwrap_err().to_string(), message);
    assert_eq!(storage.to_vec(), bytes);
    assert_eq!(salvaged(&bytes).0.chunks.len(), 2);

    file.commit(&batch).unwrap();
    file.compact().unwrap();
    assert_eq!(file.reader().check().unwrap().damage, []);
}

#[test]
fn damage_to_both_the_last_save_and_its_mark_is_not_taken_for_a_crash() {
    let (storage, mut file) = in_memory(&numbered(3));
    let before = storage.to_vec();
    file.commit(&numbered(4)).unwrap();
    let mut bytes = storage.to_vec();
    let (mark, data) =
        (before.iter().zip(&bytes).position(|(a, b)| a != b).unwrap(), find(&bytes, b"chunk 003"));
    bytes[mark] ^= 0x40;
    assert_eq!(World::from_bytes(bytes.clone()).unwrap().chunks.len(), 4);
    bytes[data] ^= 1;
    assert!(World::from_bytes(bytes).unwrap_err().to_string().contains("the last save is damaged"));
}

#[test]
fn a_world_file_inside_a_chunk_does_not_fool_salvage() {
    let mut batch = Batch::new();
    batch.put_chunk("prefabs", ChunkKey::new(0, 0, 0), in_memory(&numbered(5)).0.to_vec());
    let mut file = in_memory(&batch).0.to_vec();
    let label = find(&file[..200], b"prefabs");
    file[..label].fill(0);
    let (world, _) = salvaged(&file);
    assert_eq!(Vec::from_iter(world.chunks.keys().map(|(map, _)| map)), ["prefabs"]);
}

#[test]
fn other_formats_and_later_versions_are_refused_by_name() {
    let error = check(Bytes::from_static(b"VOX \x96\0\0\0MAIN")).unwrap_err();
    assert!(matches!(error.kind(), FileErrorKind::NotAWorldFile));
    assert!(salvage(Bytes::from(Random(1).bytes(5000)), MemoryStorage::new()).is_err());

    let mut file = used_file().0;
    file[17] = 2;
    let end = 34 + 2 * usize::from(file[33]);
    let checksum = crc32fast::hash(&file[..end]);
    file[end..end + 4].copy_from_slice(&checksum.to_be_bytes());
    assert!(salvage(Bytes::from(file.clone()), MemoryStorage::new()).is_err());
    let error = FileReader::open(Bytes::from(file)).unwrap_err().to_string();
    assert!(error.contains("2.3.0") && error.contains("1.3.0"), "{error}");
}

#[test]
fn a_flipped_bit_in_the_version_is_damage_and_costs_no_chunk() {
    let whole = used_file().0;
    for (at, bit) in (16..24).flat_map(|at| (0..8).map(move |bit| (at, bit))) {
        let mut file = whole.clone();
        file[at] ^= 1 << bit;
        let error = FileReader::open(Bytes::from(file.clone())).unwrap_err().to_string();
        assert!(error.contains("the header is damaged"), "byte {at}, bit {bit}: {error}");
        assert_eq!(salvaged(&file).1.chunks, salvaged(&whole).1.chunks);
    }
}

#[test]
fn a_copy_of_a_later_minor_version_keeps_its_number() {
    let mut file = in_memory(&numbered(3)).0.to_vec();
    file[19] = 9;
    let end = 34 + 2 * usize::from(file[33]);
    let checksum = crc32fast::hash(&file[..end]);
    file[end..end + 4].copy_from_slice(&checksum.to_be_bytes());
    let copy = WorldFile::create_copy(
        MemoryStorage::new(),
        &FileReader::open(Bytes::from(file)).unwrap(),
        &Batch::new(),
    );
    assert_eq!(copy.unwrap().reader().catalog().header().format.minor, 9);
}
