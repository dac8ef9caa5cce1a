//! The data sets as chunks. Both sides leave out those with nothing in them.

use std::hint::black_box;
use tilecraft_bench::Contender;
use tilecraft_bench::data::Volume;
use tilecraft_codec::Bytes;
use tilecraft_codec::chunk::{self, Mode};
use tilecraft_grid::{Chunk, ChunkKey, ChunkSize, Map, PackedChunk};

const SIZE: ChunkSize = ChunkSize::DEFAULT;
pub(crate) const RAW_LEN: usize = SIZE.volume() * 2;

/// One data set, in each side's own form.
pub(crate) struct Chunks {
    pub(crate) name: String,
    pub(crate) packed: Vec<PackedChunk<u16>>,
    pub(crate) raw: Vec<Vec<u8>>,
}

impl Chunks {
    pub(crate) fn of(volume: Volume) -> Self {
        let map: Map<u16> = volume.filled().collect();
        let mut keys: Vec<ChunkKey> = map.chunks().map(|(key, _)| key).collect();
        keys.sort_unstable();
        let packed: Vec<_> =
            keys.iter().flat_map(|key| map.chunk(*key)).map(|chunk| (**chunk).clone()).collect();
        Self { name: volume.name, raw: packed.iter().map(raw).collect(), packed }
    }

    pub(crate) fn ours(&self, mode: Mode) -> Vec<Bytes> {
        self.packed.iter().map(|packed| chunk::encode(packed, mode).expect("numbers encode")).collect()
    }
}

fn raw(chunk: &PackedChunk<u16>) -> Vec<u8> {
    SIZE.local_box().iter().flat_map(|pos| chunk.get(pos).copied().unwrap_or(0).to_le_bytes()).collect()
}

pub(crate) fn checksum(raw: impl Iterator<Item = Vec<u8>>) -> u64 {
    raw.flatten().fold(0, |sum: u64, byte| sum.wrapping_mul(31).wrapping_add(byte.into()))
}

fn decode(bytes: &Bytes) -> PackedChunk<u16> {
    chunk::decode(bytes.clone(), SIZE).expect("what was encoded decodes")
}

pub(crate) fn our_checksum(encoded: &[Bytes]) -> u64 {
    checksum(encoded.iter().map(|bytes| raw(&decode(bytes))))
}

/// Times `work`, whose result has been checked once already to have this `checksum`.
pub(crate) fn checked<'a, R>(
    name: &'a str,
    checksum: u64,
    mut work: impl FnMut() -> R + 'a,
) -> Contender<'a> {
    Contender::new(name, move || {
        black_box(work());
        checksum
    })
}

/// We build a new chunk each time; a peer may decode every chunk into one warm buffer.
pub(crate) fn our_decoding(encoded: &[Bytes]) -> Contender<'_> {
    checked("tilecraft", our_checksum(encoded), || {
        encoded.iter().for_each(|bytes| drop(black_box(decode(bytes))))
    })
}
