//! The `codec.*` rows beside zstd.

use crate::sets::{Chunks, RAW_LEN, checked, checksum, our_checksum, our_decoding};
use std::hint::black_box;
use std::time::Instant;
use tilecraft_bench::{Measured, Suite, data};
use tilecraft_codec::chunk::{self, Mode};
use zstd::bulk::{Compressor, Decompressor};

const PEER: &str = "zstd 3";

impl Chunks {
    fn peer(&self, compressor: &mut Compressor<'_>, scratch: &mut Vec<u8>) -> Vec<Vec<u8>> {
        let compress = |raw: &Vec<u8>| compressor.compress_to_buffer(raw, scratch).map(|_| scratch.clone());
        self.raw.iter().map(compress).collect::<Result<_, _>>().expect("the scratch buffer is large enough")
    }
}

fn total<T: AsRef<[u8]>>(encoded: &[T]) -> f64 {
    encoded.iter().map(|bytes| bytes.as_ref().len()).sum::<usize>() as f64
}

pub(crate) fn run(suite: &mut Suite) {
    if suite.wants("codec.threads") {
        threads(suite);
    }
    let rows = [
        ("codec.fast.size", 2.2, "kB"),
        ("codec.fast.encode", 2.0, "ms"),
        ("codec.fast.decode", 1.3, "ms"),
        ("codec.small.size", 5.5, "kB"),
    ];
    let rows: Vec<_> = rows.into_iter().filter(|row| suite.wants(row.0)).collect();
    if rows.is_empty() {
        return;
    }
    let sets = crate::data_sets(suite);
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
        "codec.fast.decode" => [
            our_decoding(&ours),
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
    suite.row("codec.threads", 1.6, "ms", &[measured.per(1e6)]);
}
