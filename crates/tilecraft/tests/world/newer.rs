//! What a newer version wrote is no damage, and nothing drops it.

use crate::game::run;
use crate::merging::{edited, open, saved};
use crate::small_world;
use tilecraft::codec::Bytes;
use tilecraft::codec::chunk::{Mode, RawChunk};
use tilecraft::codec::file::{Batch, FileReader, MemoryStorage, WorldFile};
use tilecraft::document::{Document, Side, merge};
use tilecraft::{ChunkKey, Slot, Tileset, World, WorldError};

const KEY: ChunkKey = ChunkKey::ZERO;

fn base() -> Document {
    edited(&saved(small_world()), |world| run(world, "fill 0,0,0 11,0,3 grass\npath main road 1,1 9,1"))
}

fn with(base: &Document, change: impl FnOnce(&mut Batch)) -> FileReader {
    let mut batch = Batch::new();
    change(&mut batch);
    WorldFile::create_copy(MemoryStorage::new(), base.reader(), &batch).unwrap().reader().clone()
}

fn salvaged(file: &FileReader) -> FileReader {
    let new = MemoryStorage::new();
    assert_eq!(World::salvage(file.source().clone(), new.clone()).unwrap().losses, [""; 0]);
    FileReader::open(Bytes::from(new.to_vec())).unwrap()
}

#[track_caller]
fn check_error(error: WorldError) {
    let text = error.to_string();
    assert!(error.is_unsupported() && text.contains("newer") && !text.contains("damaged"), "{text}");
}

/// The first chunk in an encoding of the future, and with tiles of the future.
fn later_chunks(base: &Document) -> [Bytes; 2] {
    let bytes = base.reader().chunk("body", KEY).unwrap().unwrap();
    let cells = RawChunk::decode(bytes.clone(), base.settings().chunk_size).unwrap().cells;
    [
        [&[bytes[0] | 5], &bytes[1..]].concat().into(),
        RawChunk { version: 9, cells }.encode(Mode::Small).unwrap(),
    ]
}

#[test]
fn a_newer_chunk_is_its_own_answer_and_outlasts_everything() {
    let base = base();
    for chunk in later_chunks(&base) {
        let file = with(&base, |batch| batch.put_chunk("body", KEY, chunk.clone()));
        let theirs = Document::from_reader(file.clone()).unwrap();
        let mut world = open(&theirs);
        check_error(world.blocking(|world| world.composed(Slot::Body, [0, 0, 0])).unwrap_err());
        let findings = world.check_blocking().unwrap();
        assert_eq!((findings.errors.len(), findings.unsupported.len()), (0, 1));
        check_error(theirs.to_text().unwrap_err().into());

        run(&mut world, "fill 20,0,0 20,0,0 sand");
        world.save_to(MemoryStorage::new()).unwrap();
        world.compact(Some(Mode::Small)).unwrap();
        let ours = edited(&base, |world| run(world, "fill 0,0,0 0,0,0 snow"));
        let merged = merge(&base, &ours, &theirs, Side::Theirs).unwrap();
        assert_eq!(merged.conflicts().len(), 1);
        for kept in [world.reader().unwrap(), &salvaged(&file), merged.document().unwrap().reader()] {
            assert_eq!(kept.chunk("body", KEY).unwrap().unwrap(), chunk);
        }
    }
}

#[test]
fn a_newer_chunk_of_a_games_map_goes_through_text() {
    let [chunk, _] = later_chunks(&base());
    let file = with(&base(), |batch| batch.put_chunk("user/heat", KEY, chunk.clone()));
    let text = Document::from_reader(file).unwrap().to_text().unwrap();
    assert_eq!(
        Document::from_bytes("w", text).unwrap().reader().chunk("user/heat", KEY).unwrap().unwrap(),
        chunk
    );
}

#[test]
fn a_newer_blob_keeps_the_world_shut_and_salvage_leaves_it() {
    let base = base();
    // The data versions, and the form of the first kind.
    for (name, at) in [("settings", 1), ("kinds", 1), ("objects/1/0", 1), ("kinds", 14)] {
        let mut blob = base.reader().blob(name).unwrap().unwrap().to_vec();
        blob[at] = 77;
        let file = with(&base, |batch| batch.put_blob(name, blob.clone()));
        check_error(World::from_reader(file.clone(), |_| Ok(Tileset::starter())).unwrap_err());
        check_error(Document::from_reader(file.clone()).unwrap_err().into());
        assert_eq!(salvaged(&file).blob(name).unwrap().unwrap(), blob);
    }
}

#[test]
fn a_newer_text_is_not_salvaged() {
    let text = Bytes::from(base().to_text().unwrap().replacen("tilecraft 1", "tilecraft 2", 1));
    check_error(Document::from_bytes("w", text.clone()).unwrap_err().into());
    check_error(World::salvage(text, MemoryStorage::new()).unwrap_err());
}
