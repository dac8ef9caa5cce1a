//! The world file against a plain model, and what it costs in bytes read and written.

use crate::support::{Random, World, in_memory, used_file};
use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use tilecraft_codec::file::{
    Batch, Catalog, Fed, Fetch, FileErrorKind, FileReader, MemoryStorage, Source, WorldFile, join_ranges,
    new_header,
};
use tilecraft_codec::{Bytes, Version};
use tilecraft_grid::ChunkKey;

#[test]
fn large_blobs_are_made_one_at_a_time_and_give_the_same_file_as_ready_ones() {
    /// Counts how many there are.
    struct Counted(Vec<u8>, Arc<AtomicU64>);

    impl AsRef<[u8]> for Counted {
        fn as_ref(&self) -> &[u8] {
            &self.0
        }
    }

    impl Drop for Counted {
        fn drop(&mut self) {
            self.1.fetch_sub(1, Relaxed);
        }
    }

    let (mut ready, mut deferred, alive) = (Batch::new(), Batch::new(), Arc::new(AtomicU64::new(0)));
    for seed in 1..5 {
        let (random, alive) = (&mut Random(seed), alive.clone());
        let noise = Vec::from_iter((0..3 << 19).map(|_| random.below(256) as u8));
        ready.put_blob(&seed.to_string(), noise.clone());
        deferred.put_blob_with(&seed.to_string(), move || {
            assert_eq!(alive.fetch_add(1, Relaxed), 0);
            Ok(Bytes::from_owner(Counted(noise.clone(), alive.clone())))
        });
    }
    let ((whole, _), (storage, mut file)) = (in_memory(&ready), in_memory(&deferred));
    assert!(storage.to_vec() == whole.to_vec());
    file.commit(&deferred).unwrap();
    assert!(
        ready.is_saved_in(file.reader(), |_, _| false) && file.reader().check().unwrap().damage.is_empty()
    );
    file.compact().unwrap();
    assert!(file.reader().source().read(0..file.reader().catalog().size()).unwrap() == whole.to_vec());
}

#[test]
fn random_saves_match_a_plain_model() {
    let (mut world, random) = (World::default(), &mut Random(1));
    let (storage, mut file) = in_memory(&Batch::new());
    for round in 0..60 {
        let mut batch = Batch::new();
        for _ in 0..[1, 3, 40][round % 3] {
            batch.append(world.edit(random, 10, 14));
        }
        file.commit(&batch).unwrap();
        if round % 17 == 16 {
            file.compact().unwrap();
        }
        let reopened = FileReader::open(Bytes::from(storage.to_vec())).unwrap();
        assert_eq!(reopened.check().unwrap().damage, []);
        for reader in [&reopened, file.reader()] {
            assert!(World::read(reader).unwrap() == world);
            let keys =
                Vec::from_iter(world.chunks.keys().filter(|(map, _)| map == "body").map(|(_, key)| *key));
            let [x, z] =
                [(); 2].map(|()| random.below(30) as i32 - 15).map(|low| low..=low + random.below(6) as i32);
            let mut inside =
                Vec::from_iter(keys.iter().copied().filter(|k| x.contains(&k.x) && z.contains(&k.z)));
            inside.sort_by_key(|key| (key.z, key.x, key.y));
            assert_eq!(reader.keys_in_columns("body", x, z).unwrap(), inside);
            let (min, max) = (
                keys.iter().copied().reduce(ChunkKey::min_each),
                keys.iter().copied().reduce(ChunkKey::max_each),
            );
            assert_eq!(reader.catalog().key_bounds("body"), min.zip(max));
            assert_eq!(reader.catalog().chunk_count("body"), keys.len() as u64);
            let key = ChunkKey::new(random.below(9) as i32, 0, 0);
            assert_eq!(reader.contains("body", key).unwrap(), keys.contains(&key));
        }
    }
}

/// 20,000 chunks of 8 bytes, which makes three levels of index.
fn large() -> Batch {
    let mut batch = Batch::new();
    for i in 0..20_000i32 {
        batch.put_chunk(
            "body",
            ChunkKey::new(i / 2 % 100, i % 2, i / 200),
            i64::from(i).to_be_bytes().to_vec(),
        );
    }
    batch
}

#[derive(Debug)]
struct Counted(Bytes, Arc<AtomicU64>);

impl Source for Counted {
    fn size(&self) -> io::Result<u64> {
        self.0.size()
    }

    fn read(&self, range: Range<u64>) -> io::Result<Bytes> {
        self.1.fetch_add(range.end - range.start, Relaxed);
        self.0.read(range)
    }

    fn name(&self) -> String {
        "counted".into()
    }
}

#[test]
fn reading_and_saving_cost_what_they_touch() {
    let mut contents = large();
    contents.put_blob("texture", Random(1).bytes(1 << 20));
    let (storage, mut file) = in_memory(&contents);
    let read = Arc::new(AtomicU64::new(0));
    let reader = FileReader::open(Counted(storage.to_vec().into(), read.clone())).unwrap();
    assert_eq!(reader.chunk("body", ChunkKey::new(3, 1, 50)).unwrap().unwrap(), 10_007i64.to_be_bytes()[..]);
    assert!(read.swap(0, Relaxed) < 3000);
    assert_eq!(reader.keys_in_columns("body", 10..=12, 70..=71).unwrap().len(), 12);
    assert!(read.load(Relaxed) < 3000);

    let mut batch = Batch::new();
    assert_eq!(file.commit(&batch).unwrap().bytes, 0);
    batch.put_chunk("body", ChunkKey::new(3, 1, 50), "changed");
    assert!(file.commit(&batch).unwrap().bytes < 2000);
}

#[test]
fn a_host_can_fetch_the_ranges_itself() {
    let file = Bytes::from(in_memory(&large()).0.to_vec());
    fn rounds<T>(file: &Bytes, ask: impl Fn(&Fed) -> Fetch<T>) -> (T, usize) {
        let mut fed = Fed::new();
        for round in 0.. {
            match ask(&fed) {
                Fetch::Ready(answer) => return (answer, round),
                Fetch::Needs(mut ranges) => {
                    join_ranges(&mut ranges, 100);
                    ranges.into_iter().for_each(|range| fed.insert(range.start, file.read(range).unwrap()));
                }
            }
        }
        unreachable!()
    }
    let (catalog, opening) = rounds(&file, |fed| Catalog::open(file.len() as u64, fed).unwrap());
    let (keys, listing) = rounds(&file, |fed| catalog.keys("body", fed).unwrap());
    assert_eq!((opening, listing, keys.len()), (2, 3, 20_000));
    assert!(matches!(catalog.chunk("body", keys[5], &Fed::new()).unwrap(), Fetch::Needs(_)));
    assert_eq!(catalog.chunk("body", ChunkKey::new(0, 2, 0), &Fed::new()).unwrap(), Fetch::Ready(None));
    assert_eq!(
        rounds(&file, |fed| catalog.chunk("body", keys[5], fed).unwrap()),
        (Some(vec![0, 0, 0, 0, 0, 0, 0, 5].into()), 1)
    );
}

#[test]
fn a_compacted_file_spends_16_bytes_a_chunk_and_2_kb() {
    let random = &mut Random(2);
    for (count, reach, len) in
        [(0, 1, 0), (1, 1, 9), (65, 9, 3000), (5000, 9, 30), (5000, 40, 3000), (5000, 30_000, 300)]
    {
        let mut batch = Batch::new();
        for _ in 0..count {
            let key = [(); 3].map(|()| random.below(2 * reach) as i32 - reach as i32);
            batch.put_chunk("body", key.into(), vec![1; len]);
        }
        let (storage, file) = in_memory(&batch);
        let chunks = World::from_bytes(storage.to_vec()).unwrap().chunks.len();
        let framing = file.reader().catalog().size() as usize - chunks * len;
        assert!(framing <= 16 * chunks + 2000, "{framing} bytes for {chunks} chunks within {reach}");
    }
}

#[test]
fn compaction_happens_by_itself_and_readers_keep_their_save() {
    let (storage, mut file) = in_memory(&Batch::new());
    let (mut readers, mut compactions) = (Vec::new(), 0);
    for round in 0..40u8 {
        let mut batch = Batch::new();
        batch.put_chunk("body", ChunkKey::new(0, 0, 0), vec![round; 100_000]);
        compactions += file.commit(&batch).unwrap().compaction.map(Result::unwrap).iter().count();
        readers.push(file.reader().clone());
        assert!(storage.to_vec().len() < 1_300_000);
    }
    assert_eq!(compactions, 3);
    for (round, reader) in readers.iter().enumerate() {
        assert_eq!(usize::from(reader.chunk("body", ChunkKey::new(0, 0, 0)).unwrap().unwrap()[0]), round);
    }
}

#[test]
fn equal_worlds_compact_to_equal_bytes() {
    let (mut world, random) = (World::default(), &mut Random(3));
    let ((storage, mut file), mut all) = (in_memory(&Batch::new()), Batch::new());
    for _ in 0..9 {
        let mut batch = world.edit(random, 60, 6);
        [300, 301].into_iter().for_each(|kind| batch.delete_section(kind));
        file.commit(&batch).unwrap();
        all.append(batch);
    }
    let (dead, size) = (file.reader().catalog().dead_bytes(), file.reader().catalog().size());
    file.compact().unwrap();
    assert_eq!(storage.to_vec(), in_memory(&all).0.to_vec());
    assert!((size - file.reader().catalog().size()).abs_diff(dead) < size / 10);
}

#[test]
fn an_unknown_section_keeps_its_addresses_when_compaction_moves_it() {
    let (storage, mut file) = in_memory(&large());
    let mut batch = Batch::new();
    batch.put_section(999, Version::new(3, 2, 1), |writer| {
        writer.section(1, Version::default(), |writer| writer.value(&vec!["nested".to_owned()]))
    });
    file.commit(&batch).unwrap();
    let first_written = file.reader().section(999).unwrap().unwrap().body.address();
    for _ in 0..2 {
        let mut batch = Batch::new();
        batch.delete_map("body");
        file.commit(&batch).unwrap();
        file.compact().unwrap();
        let mut section =
            FileReader::open(Bytes::from(storage.to_vec())).unwrap().section(999).unwrap().unwrap();
        assert!(first_written > storage.to_vec().len() as u64);
        assert_eq!((section.version, section.body.address()), (Version::new(3, 2, 1), first_written));
        assert_eq!(section.body.section().unwrap().body.value::<Vec<String>>().unwrap(), ["nested"]);
    }
}

#[test]
fn copies_and_recoding_keep_everything_else() {
    let (bytes, mut world) = used_file();
    let original = FileReader::open(Bytes::from(bytes)).unwrap();
    let changes = world.edit(&mut Random(4), 30, 4);
    let mut copy = WorldFile::create_copy(MemoryStorage::new(), &original, &changes).unwrap();
    assert!(World::read(copy.reader()).unwrap() == world);
    assert_eq!(copy.reader().catalog().header().name, "Test");

    copy.compact_with(|map, key, bytes| Ok(format!("{map} {} {}", key.x, bytes.len()).into())).unwrap();
    world
        .chunks
        .iter_mut()
        .for_each(|((map, key), bytes)| *bytes = format!("{map} {} {}", key.x, bytes.len()).into());
    assert!(World::read(copy.reader()).unwrap() == world);
}

#[test]
fn a_file_for_shipping_shares_short_chunks_and_can_still_be_edited() {
    let (mut world, mut batch) = (World::default(), Batch::new());
    for x in 0..200 {
        let (key, bytes) = (ChunkKey::new(x, 0, 0), Bytes::from(vec![x as u8 % 2; 100]));
        batch.put_chunk("body", key, bytes.clone());
        world.chunks.insert(("body".into(), key), bytes);
    }
    let (storage, mut file) = in_memory(&batch);
    file.compact_with(|_, _, bytes| Ok(bytes)).unwrap();
    assert!(storage.to_vec().len() < 2000);
    file.commit(&world.edit(&mut Random(5), 30, 3)).unwrap();
    assert!(World::from_bytes(storage.to_vec()).unwrap() == world);
    assert_eq!(file.reader().check().unwrap().damage, []);
}

#[test]
fn extreme_keys_and_names() {
    let (mut batch, name) = (Batch::new(), "é".repeat(127));
    let ends = [i32::MIN, -1, i32::MAX];
    ends.iter().for_each(|x| {
        ends.iter().for_each(|y| ends.iter().for_each(|z| batch.put_chunk(&name, [*x, *y, *z].into(), "")))
    });
    (0..200).for_each(|i| batch.put_blob(&format!("{i:03}{}", "x".repeat(252)), "long"));
    batch.put_blob("", "nameless");
    let (storage, mut file) = in_memory(&Batch::new());
    file.commit(&batch).unwrap();
    let world = World::from_bytes(storage.to_vec()).unwrap();
    assert_eq!((world.chunks.len(), world.blobs.len()), (27, 201));
    assert_eq!(file.reader().keys("").unwrap(), []);
}

#[test]
fn a_batch_beyond_the_limits_changes_nothing() {
    let (storage, mut file) = in_memory(&Batch::new());
    let before = storage.to_vec();
    let cases: [fn(&mut Batch); 5] = [
        |batch| batch.put_chunk("", ChunkKey::new(0, 0, 0), "x"),
        |batch| batch.put_chunk(&"x".repeat(256), ChunkKey::new(0, 0, 0), "x"),
        |batch| batch.put_blob(&"x".repeat(256), "x"),
        |batch| batch.put_section(3, Version::default(), |_| Ok(())),
        |batch| batch.put_section(300, Version::default(), |writer| writer.fixed_string("too long", 2)),
    ];
    for case in cases {
        let mut batch = Batch::new();
        case(&mut batch);
        assert!(matches!(file.commit(&batch).unwrap_err().kind(), FileErrorKind::Unwritable(_)));
        assert_eq!(storage.to_vec(), before);
    }
    let error = WorldFile::create(storage, &new_header(), &Batch::new()).unwrap_err();
    assert!(matches!(error.kind(), FileErrorKind::Exists));
}

#[test]
fn a_save_on_another_thread_lets_loading_go_on() {
    let (_, mut file) = in_memory(&large());
    let (reader, mut batch) = (file.reader().clone(), Batch::new());
    batch.put_blob("note", "saved");
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(World::read(&reader).unwrap().chunks.len(), 20_000));
        }
        scope.spawn(|| assert!(file.commit(&batch).unwrap().bytes > 0));
    });
    assert_eq!(
        (reader.blob("note").unwrap(), file.reader().blob("note").unwrap()),
        (None, Some("saved".into()))
    );
}
