//! Feeds any bytes to each decoder and holds it to its promises. The fuzz targets and the mutation
//! tests share this file. Each function says whether the bytes were accepted.

use std::collections::{BTreeMap, BTreeSet};
use tilecraft_codec::chunk::{self, Mode, RawChunk};
use tilecraft_codec::file::{Batch, FileReader, MemoryStorage, WorldFile, check, salvage};
use tilecraft_codec::{Bytes, FileHeader, Reader, Value, Version, from_bytes, impl_value, store, to_bytes};
use tilecraft_grid::{Chunk, ChunkKey, ChunkSize, Map, PackedChunk, Tile};
use tilecraft_morsels::{Buffer, KeyedRepo, Repo, Snapshot, Transaction};

/// A value that reaches every decoder in the toolkit.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Save {
    pub(crate) numbers: (u8, i64, bool, char, [u16; 2]),
    pub(crate) names: BTreeMap<String, BTreeSet<Tile>>,
    pub(crate) bytes: Bytes,
    pub(crate) repo: Repo<Option<u32>>,
    pub(crate) keyed: KeyedRepo<i8, Vec<()>>,
    pub(crate) children: Vec<Save>,
}
impl_value!(Save { numbers, names, bytes, repo, keyed, children });

/// What was accepted can be written, and reads back the same.
fn round_trips<T: Value + PartialEq>(bytes: &Bytes) -> bool {
    let Ok(value) = from_bytes::<T>(bytes.clone()) else { return false };
    assert!(from_bytes::<T>(to_bytes(&value).unwrap()).unwrap() == value);
    true
}

pub(crate) fn values(bytes: &[u8]) -> bool {
    fn walk(mut reader: Reader) {
        while let Ok(section) = reader.section() {
            walk(section.body);
        }
    }
    let bytes = Bytes::copy_from_slice(bytes);
    let mut reader = Reader::new(bytes.clone());
    let magic = bytes.first_chunk().copied().unwrap_or_default();
    let _ = (FileHeader::read(&mut reader, magic, Version::new(9, 0, 0)), reader.fixed_string(4));
    walk(Reader::new(bytes.clone()));
    // A map names its own chunk size; the small ones reach the same code in less time.
    if Reader::new(bytes.clone()).value::<ChunkSize>().is_ok_and(|size| size.volume() <= 1 << 16) {
        return round_trips::<Map<u8>>(&bytes);
    }
    round_trips::<Save>(&bytes)
}

pub(crate) fn objects(bytes: &[u8]) -> bool {
    let bytes = Bytes::copy_from_slice(bytes);
    let _ =
        store::decode_objects(bytes.clone(), &mut |_, len| Some(Buffer::deferred(len, || Err("not here"))));
    round_trips::<Transaction>(&bytes) | round_trips::<Snapshot>(&bytes)
}

pub(crate) fn chunk(bytes: &[u8]) -> bool {
    let bytes = Bytes::copy_from_slice(bytes);
    // A caller names the size that it expects, and with that the memory it will spend.
    let size = chunk::read_size(bytes.clone())
        .ok()
        .filter(|size| size.volume() <= 1 << 16)
        .unwrap_or(ChunkSize::DEFAULT);
    let _ = chunk::decode::<PackedChunk<Tile>>(bytes.clone(), size);
    let _ = chunk::decode::<PackedChunk<Vec<u8>>>(bytes.clone(), size);
    let Ok(raw) = RawChunk::decode(bytes.clone(), size) else { return false };
    assert!(raw.cells.len() <= size.volume());
    let mode = if bytes.len().is_multiple_of(4) { Mode::Small } else { Mode::Fast };
    assert!(RawChunk::decode(raw.encode(mode).unwrap(), size).unwrap() == raw);
    true
}

pub(crate) fn world_file(bytes: &[u8]) -> bool {
    let source = Bytes::copy_from_slice(bytes);
    let rescued = MemoryStorage::new();
    if salvage(source.clone(), rescued.clone()).is_ok() {
        assert_eq!(check(Bytes::from(rescued.to_vec())).unwrap().damage, []);
    }
    let sound = check(source.clone()).is_ok_and(|report| report.damage.is_empty());
    let Ok(reader) = FileReader::open(source) else { return false };

    let (mut batch, mut readable) = (Batch::new(), true);
    for map in reader.catalog().maps() {
        let keys = reader.keys(map).unwrap_or_default();
        readable &= keys.len() as u64 == reader.catalog().chunk_count(map);
        readable &= reader.chunks(map, &keys).unwrap().iter().all(|chunk| matches!(chunk, Ok(Some(_))));
        let _ = reader.keys_in_columns(map, -1..=1, 0..=2);
        batch.put_chunk(map, ChunkKey::new(0, 0, 0), "new");
        keys.iter().step_by(3).for_each(|key| batch.delete_chunk(map, *key));
    }
    readable &= reader.blob_names().is_ok_and(|names| names.iter().all(|name| reader.blob(name).is_ok()));
    readable &= reader.catalog().section_kinds().all(|kind| reader.section(kind).is_ok());
    assert!(readable || !sound, "check passed a file that cannot be read");

    let mut file = WorldFile::open(MemoryStorage::from(bytes.to_vec())).unwrap();
    let saved = file.commit(&batch).is_ok() & file.compact().is_ok();
    assert!(saved || !sound, "check passed a file that cannot be saved to");
    sound
}
