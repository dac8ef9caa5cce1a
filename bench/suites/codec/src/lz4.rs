//! The `codec.lz4.*` rows: the fast mode beside the quickest of the general coders.

use crate::sets::{Chunks, RAW_LEN, checked, checksum, our_checksum, our_decoding};
use std::hint::black_box;
use tilecraft_bench::{Contender, Measured, Suite};
use tilecraft_codec::chunk::Mode;

/// Fills a buffer and says how far.
type Code = fn(&[u8], &mut [u8]) -> usize;

/// Each peer's name, encoder and decoder.
const PEERS: &[(&str, Code, Code)] = &[
    (
        "lz4_flex",
        |raw, out| lz4_flex::block::compress_into(raw, out).expect("the buffer is large enough"),
        |block, out| lz4_flex::block::decompress_into(block, out).expect("what was encoded decodes"),
    ),
    // On cells of two bytes it decodes several times as fast as lz4_flex, which copies their runs a byte at a time.
    #[cfg(not(target_arch = "wasm32"))]
    (
        "liblz4",
        |raw, out| lz4::block::compress_to_buffer(raw, None, false, out).expect("the buffer is large enough"),
        |block, out| {
            lz4::block::decompress_to_buffer(block, Some(RAW_LEN as i32), out)
                .expect("what was encoded decodes")
        },
    ),
];

pub(crate) fn run(suite: &mut Suite) {
    for (id, target, decodes) in [("codec.lz4.encode", 1.0, false), ("codec.lz4.decode", 1.3, true)] {
        if suite.wants(id) {
            let measured =
                Vec::from_iter(crate::data_sets(suite).iter().map(|set| measure(suite, id, set, decodes)));
            suite.row(id, target, "ms", &measured);
        }
    }
}

fn code_all(code: Code, inputs: &[Vec<u8>]) -> Vec<Vec<u8>> {
    let mut buffer = vec![0; 2 * RAW_LEN];
    let each = |input: &Vec<u8>| {
        let len = code(input, &mut buffer);
        buffer[..len].to_vec()
    };
    inputs.iter().map(each).collect()
}

fn measure(suite: &mut Suite, id: &str, set: &Chunks, decodes: bool) -> Measured {
    let encoded = set.ours(Mode::Fast);
    let ours = if decodes {
        our_decoding(&encoded)
    } else {
        checked("tilecraft", our_checksum(&encoded), || set.ours(Mode::Fast))
    };
    let peers = PEERS.iter().map(|&(name, encode, decode)| {
        // liblz4 decodes lz4_flex's blocks faster than its own.
        let (blocks, mut buffer) =
            (code_all(if decodes { PEERS[0].1 } else { encode }, &set.raw), vec![0; 2 * RAW_LEN]);
        checked(name, checksum(code_all(decode, &blocks).into_iter()), move || {
            let (code, inputs) = if decodes { (decode, &blocks) } else { (encode, &set.raw) };
            inputs.iter().map(|input| code(input, black_box(&mut buffer))).sum::<usize>()
        })
    });
    let mut contenders: Vec<Contender<'_>> = [ours].into_iter().chain(peers).collect();
    suite.time(&format!("{id}/{}", set.name), &mut contenders).per(1e6)
}
