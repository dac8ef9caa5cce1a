//! What a world keeps in its blobs, behind whole checksums: the first byte picks the blob to replace.
#![no_main]

use std::sync::LazyLock;
use tilecraft::codec::file::{Batch, MemoryStorage, WorldFile};
use tilecraft::{Tileset, View, World, script};

static WORLD: LazyLock<WorldFile> = LazyLock::new(|| {
    let (mut world, storage) = (World::new(), MemoryStorage::new());
    script::run_blocking(&mut world, "fill 0,0,0 2,0,2 grass\nfill 0,1,0 0,1,0 stone").unwrap();
    world.save_to(storage.clone()).unwrap();
    drop(world);
    WorldFile::open(storage).unwrap()
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((blob, bytes)) = input.split_first() else { return };
    let mut batch = Batch::new();
    batch.put_blob(["kinds", "settings", "objects/1/0"][usize::from(blob % 3)], bytes.to_vec());
    let file = WorldFile::create_copy(MemoryStorage::new(), WORLD.reader(), &batch).unwrap();
    if let Ok(mut world) = World::from_file(file, |_| Ok(Tileset::starter()))
        && let Ok(summary) = world.summary_blocking(View::Base, |_, _| {})
    {
        assert_eq!(summary.cells, 10);
    }
});
