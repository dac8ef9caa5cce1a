//! The `codec.*` rows. Both sides leave out chunks with nothing in them.

use std::hint::black_box;
use std::time::Instant;
use tilecraft_bench::data::{self, Volume};
use tilecraft_bench::{Contender, Measured, Suite};
use tilecraft_codec::Bytes;
use tilecraft_codec::chunk::{self, Mode};
use tilecraft_grid::{Chunk, ChunkKey, ChunkSize, Map, PackedChunk};
use zstd::bulk::{Compressor, Decompressor};

const SIZE: ChunkSize = ChunkSize::DEFAULT;
const RAW_LEN: usize = SIZE.volume() * 2;
const PEER: &str = "zstd 3";

/// One data set, in each side's own form.
struct Chunks {
    name: String,
    packed: Vec<PackedChunk<u16>>,
    raw: Vec<Vec<u8>>,
}

impl Chunks {
    fn of(volume: Volume) -> Self {
        let map: Map<u16> = volume.filled().collect();
        let mut keys: Vec<ChunkKey> = map.chunks().map(|(key, _)| key).collect();
        keys.sort_unstable();
        let packed: Vec<_> =
            keys.iter().flat_map(|key| map.chunk(*key)).map(|chunk| (**chunk).clone()).collect();
        Self { name: volume.name, raw: packed.iter().map(raw).collect(), packed }
    }

    fn ours(&self, mode: Mode) -> Vec<Bytes> {
        self.packed.iter().map(|packed| chunk::encode(packed, mode).expect("numbers encode")).collect()
    }

    fn peer(&self, compressor: &mut Compressor<'_>, scratch: &mut Vec<u8>) -> Vec<Vec<u8>> {
        let compress = |raw: &Vec<u8>| compressor.compress_to_buffer(raw, scratch).map(|_| scratch.clone());
        self.raw.iter().map(compress).collect::<Result<_, _>>().expect("the scratch buffer is large enough")
    }
}

fn raw(chunk: &PackedChunk<u16>) -> Vec<u8> {
    SIZE.local_box().iter().flat_map(|pos| chunk.get(pos).copied().unwrap_or(0).to_le_bytes()).collect()
}

fn checksum(raw: impl Iterator<Item = Vec<u8>>) -> u64 {
    raw.flatten().fold(0, |sum: u64, byte| sum.wrapping_mul(31).wrapping_add(byte.into()))
}

fn decode(bytes: &Bytes) -> PackedChunk<u16> {
    chunk::decode(bytes.clone(), SIZE).expect("what was encoded decodes")
}

fn our_checksum(encoded: &[Bytes]) -> u64 {
    checksum(encoded.iter().map(|bytes| raw(&decode(bytes))))
}

fn total<T: AsRef<[u8]>>(encoded: &[T]) -> f64 {
    encoded.iter().map(|bytes| bytes.as_ref().len()).sum::<usize>() as f64
}

/// Times `work`, whose result has been checked once already to have this `checksum`.
fn checked<'a, R>(name: &'a str, checksum: u64, mut work: impl FnMut() -> R + 'a) -> Contender<'a> {
    Contender::new(name, move || {
        black_box(work());
        checksum
    })
}

pub(crate) fn run(suite: &mut Suite) {
    if suite.wants("codec.threads") {
        threads(suite);
    }
    let rows = [
        ("codec.fast.size", 1.4, "kB"),
        ("codec.fast.encode", 1.0, "ms"),
        ("codec.fast.decode", 1.3, "ms"),
        ("codec.small.size", 4.0, "kB"),
    ];
    let rows: Vec<_> = rows.into_iter().filter(|row| suite.wants(row.0)).collect();
    if rows.is_empty() {
        return;
    }
    let models = suite.models_dir().map(data::models).unwrap_or_default();
    let sets: Vec<_> = [data::terrain(), data::caves()].into_iter().chain(models).map(Chunks::of).collect();
    for (id, target, unit) in rows {
        let measured: Vec<_> = sets.iter().map(|set| measure(suite, id, set)).collect();
        suite.row(id, target, unit, &measured);
    }
}

fn measure(suite: &mut Suite, id: &str, set: &Chunks) -> Measured {
    let case = format!("{id}/{}", set.name);
    let (mut compressor, mut decompressor) = (Compressor::new(3).unwrap(), Decompressor::new().unwrap());
    let mut scratch = Vec::with_capacity(2 * RAW_LEN);
    let start = Instant::now();
    let ours = set.ours(if id == "codec.small.size" { Mode::Small } else { Mode::Fast });
    let encoding = start.elapsed();
    let peer = set.peer(&mut compressor, &mut scratch);
    let our_sum = our_checksum(&ours);
    let peer_sum = checksum(peer.iter().map(|frame| decompressor.decompress(frame, RAW_LEN).unwrap()));

    let mut contenders = match id {
        "codec.fast.encode" => [
            checked("tilecraft", our_sum, || set.ours(Mode::Fast)),
            checked(PEER, peer_sum, || set.peer(&mut compressor, &mut scratch)),
        ],
        // We build a new chunk each time; the peer may decode every chunk into one warm buffer.
        "codec.fast.decode" => [
            checked("tilecraft", our_sum, || ours.iter().for_each(|bytes| drop(black_box(decode(bytes))))),
            checked(PEER, peer_sum, || {
                for frame in &peer {
                    decompressor.decompress_to_buffer(frame, black_box(&mut scratch)).unwrap();
                }
            }),
        ],
        _ => {
            assert_eq!(our_sum, peer_sum, "{case}: checksums differ");
            eprintln!(
                "{case}: {} B against {} B, encoded once in {encoding:.1?}",
                total(&ours),
                total(&peer)
            );
            return Measured::new(total(&ours), &[(PEER, total(&peer))]).per(1e3);
        }
    };
    suite.time(&case, &mut contenders).per(1e6)
}

fn threads(suite: &mut Suite) {
    let set = Chunks::of(data::caves());
    let chunks: Vec<_> = set.packed.iter().collect();
    let on = |name, threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads start");
        let chunks = &chunks;
        let encode = move || pool.install(|| chunk::encode_all(chunks, Mode::Fast).expect("numbers encode"));
        checked(name, checksum(encode().iter().map(|bytes| bytes.to_vec())), encode)
    };
    let measured = suite.time("codec.threads", &mut [on("two threads", 2), on("one thread", 1)]);
    suite.row("codec.threads", 1.7, "ms", &[measured.per(1e6)]);
}
