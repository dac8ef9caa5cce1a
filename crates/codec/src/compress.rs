//! Zstandard, by the C library where the `zstd` feature is on and in Rust otherwise. Either reads
//! what the other wrote.

use crate::{Cause, ReadError, Reader, WriteError, Writer};
use bytes::Bytes;

/// Every frame starts with these bytes, so they are not stored.
const FRAME_MAGIC: [u8; 4] = [0x28, 0xB5, 0x2F, 0xFD];

/// In a frame's first byte: there is no window descriptor.
const SINGLE_SEGMENT: u8 = 1 << 5;
const WINDOW_OF_8_MIB: u8 = 13 << 3;

/// The longest blob, before compression.
pub(crate) const MAX_BLOB: usize = 1 << 30;

/// The most that `stored` bytes may expand to, which bounds a reader's memory by its input.
fn expansion_limit(stored: usize) -> usize {
    stored.saturating_mul(1024).saturating_add(1 << 16).min(MAX_BLOB)
}

/// Compresses a blob, or stores it as it is where that is shorter.
///
/// # Errors
/// If it is longer than 1 GiB.
pub fn pack(blob: &[u8]) -> Result<Vec<u8>, WriteError> {
    WriteError::check_len("a blob", blob.len(), MAX_BLOB as u64)?;
    let mut packed = Writer::new();
    packed.varint(blob.len() as u64);
    packed.buffer(&compress(blob, if blob.len() <= 1 << 16 { 9 } else { 3 }));
    let mut packed = packed.into_vec();
    if packed.len() > blob.len() {
        return Ok([&[0], blob].concat());
    }
    packed.resize(packed.len().max(blob.len().saturating_sub(1 << 16).div_ceil(1024)), 0);
    Ok(packed)
}

/// Undoes [`pack`].
///
/// # Errors
/// If the bytes are damaged, or claim to expand to more than their length allows.
pub fn unpack(mut packed: Reader) -> Result<Bytes, ReadError> {
    let (address, limit) = (packed.address(), expansion_limit(packed.rest().len()));
    match packed.varint_up_to(limit)? {
        0 => packed.bytes(packed.rest().len()),
        len => {
            let mut blob = Vec::new();
            decompress(&packed.buffer()?, len, &mut blob).map_err(|cause| ReadError::new(address, cause))?;
            Ok(blob.into())
        }
    }
}

/// As much of a damaged blob as decompresses. Any part of it may be wrong.
pub(crate) fn unpack_partly(mut packed: Reader) -> Option<Bytes> {
    let len = packed.varint_up_to(expansion_limit(packed.rest().len())).ok()?;
    let frame = packed.varint().ok().map(|_| packed.rest()).filter(|frame| is_modest(frame))?;
    let mut blob = vec![0; len];
    backend::decompress_partly(&[&FRAME_MAGIC, frame].concat(), &mut blob);
    Some(blob.into())
}

/// A decoder sets aside as much memory as the frame's window asks for.
fn is_modest(frame: &[u8]) -> bool {
    matches!(frame, [flags, window, ..] if flags & SINGLE_SEGMENT == 0 && *window <= WINDOW_OF_8_MIB)
}

/// One frame, without its magic.
pub(crate) fn compress(raw: &[u8], level: i32) -> Vec<u8> {
    let mut frame = backend::compress(raw, level);
    frame.drain(..FRAME_MAGIC.len());
    frame
}

/// Replaces `raw` with the contents of a frame from [`compress`], which must be `len` bytes.
pub(crate) fn decompress(frame: &[u8], len: usize, raw: &mut Vec<u8>) -> Result<(), Cause> {
    raw.clear();
    let whole = is_modest(frame)
        && backend::decompress(&[&FRAME_MAGIC, frame].concat(), len, raw)
        && raw.len() == len;
    if whole { Ok(()) } else { Err(Cause::Invalid("compressed data does not decode to its length".into())) }
}

// A feature cannot take a dependency away, so the Rust one is built even where the C one is used.
#[cfg(feature = "zstd")]
use ruzstd as _;

#[cfg(feature = "zstd")]
use c as backend;
#[cfg(not(feature = "zstd"))]
use rust as backend;

#[cfg(feature = "zstd")]
mod c {
    use std::cell::RefCell;
    use zstd::bulk::{Compressor, Decompressor};
    use zstd::zstd_safe::CParameter;

    // Setting a context up costs more than a chunk does.
    thread_local! {
        static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::default();
        static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
    }

    pub(super) fn compress(raw: &[u8], level: i32) -> Vec<u8> {
        COMPRESSOR
            .with_borrow_mut(|compressor| {
                compressor.set_parameter(CParameter::CompressionLevel(level))?;
                compressor.set_parameter(CParameter::ContentSizeFlag(false))?;
                compressor.compress(raw)
            })
            .expect("compressing to memory cannot fail")
    }

    pub(super) fn decompress(frame: &[u8], len: usize, raw: &mut Vec<u8>) -> bool {
        raw.try_reserve_exact(len).is_ok()
            && DECOMPRESSOR
                .with_borrow_mut(|decompressor| decompressor.decompress_to_buffer(frame, raw).is_ok())
    }

    /// The library writes as it goes, so what came before a fault is there after it.
    pub(super) fn decompress_partly(frame: &[u8], raw: &mut [u8]) {
        _ = DECOMPRESSOR.with_borrow_mut(|decompressor| decompressor.decompress_to_buffer(frame, raw));
    }
}

#[cfg(any(test, not(feature = "zstd")))]
mod rust {
    use ruzstd::decoding::StreamingDecoder;
    use ruzstd::encoding::{CompressionLevel, compress_to_vec};
    use std::io::Read;

    pub(super) fn compress(raw: &[u8], _level: i32) -> Vec<u8> {
        compress_to_vec(raw, CompressionLevel::Fastest)
    }

    pub(super) fn decompress(frame: &[u8], len: usize, raw: &mut Vec<u8>) -> bool {
        StreamingDecoder::new(frame)
            .is_ok_and(|decoder| decoder.take(len as u64 + 1).read_to_end(raw).is_ok())
    }

    #[cfg(not(feature = "zstd"))]
    pub(super) fn decompress_partly(frame: &[u8], raw: &mut [u8]) {
        _ = StreamingDecoder::new(frame).map(|mut decoder| decoder.read_exact(raw));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_backend_reads_the_other() {
        let raw: Vec<u8> = (0..300_000u64).map(|i| (i * i / 1000 % 23) as u8).collect();
        let (mut first, mut second) = (Vec::new(), Vec::new());
        assert!(rust::decompress(&backend::compress(&raw, 3), raw.len(), &mut first));
        assert!(backend::decompress(&rust::compress(&raw, 3), raw.len(), &mut second));
        assert!(first == raw && second == raw);
    }

    #[test]
    fn a_bomb_is_refused_and_an_honest_run_of_zeros_is_not() {
        let zeros = vec![0; 8 << 20];
        let packed = pack(&zeros).unwrap();
        assert!(packed.len() < zeros.len() / 1000);
        assert!(unpack(Reader::new(packed)).unwrap() == zeros);

        let bomb = |claimed: usize| {
            let mut bomb = Writer::new();
            bomb.varint(claimed as u64);
            bomb.buffer(&compress(&zeros, 3));
            unpack(Reader::new(bomb.into_vec())).unwrap_err().cause
        };
        assert!(matches!(bomb(zeros.len()), Cause::TooLarge { .. }));
        assert!(matches!(bomb(100), Cause::Invalid(_)));
    }
}
