//! The tile numbers of a layer, in each of their encodings.

use super::element::Element;
use crate::import::quoted;
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use std::io::{self, Cursor, ErrorKind, Read};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Gives a row at a time, so compressed data is never unpacked whole.
pub(super) enum Gids<'a> {
    Listed(std::slice::Iter<'a, u32>),
    Csv(Box<dyn Iterator<Item = &'a str> + 'a>),
    Binary(Box<dyn Read>, Vec<u8>),
}

pub(super) fn decode_base64(text: &str) -> Result<Vec<u8>, String> {
    let digits: Vec<_> = text.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
    BASE64.decode(digits).map_err(|error| format!("its base64 is damaged: {error}"))
}

const TOO_FEW: &str = "it has fewer tiles than its size calls for";

fn unpacking_failed(error: io::Error) -> String {
    if error.kind() == ErrorKind::UnexpectedEof {
        TOO_FEW.into()
    } else {
        format!("its data does not unpack: {error}")
    }
}

impl<'a> Gids<'a> {
    /// `data` says the encoding, and `holder`, which is the same element or a chunk, has the tiles.
    pub(super) fn new(data: &Element, holder: &'a Element) -> Result<Self, String> {
        let text = holder.text.trim();
        match data.get("encoding") {
            _ if text.is_empty() => return Ok(Self::Listed(holder.gids.iter())),
            Some("csv") => {
                let numbers = text.split(|c: char| c == ',' || c.is_ascii_whitespace());
                return Ok(Self::Csv(Box::new(numbers.filter(|number| !number.is_empty()))));
            }
            Some("base64") => {}
            Some(other) => return Err(format!("its encoding is {}, not csv or base64", quoted(other))),
            None => return Err("its data is text, and it names no encoding".into()),
        }
        let bytes = Cursor::new(decode_base64(text)?);
        let unpacked: Box<dyn Read> = match data.get("compression") {
            None => Box::new(bytes),
            Some("zlib") => Box::new(flate2::bufread::ZlibDecoder::new(bytes)),
            Some("gzip") => Box::new(flate2::bufread::GzDecoder::new(bytes)),
            Some("zstd") => {
                let decoder = ruzstd::decoding::StreamingDecoder::new(bytes);
                Box::new(decoder.map_err(|error| unpacking_failed(io::Error::other(error)))?)
            }
            Some(other) => {
                return Err(format!("its compression is {}, not zlib, gzip or zstd", quoted(other)));
            }
        };
        Ok(Self::Binary(unpacked, Vec::new()))
    }

    pub(super) fn read(&mut self, row: &mut [u32]) -> Result<(), String> {
        match self {
            Self::Listed(gids) => {
                row.iter_mut().try_for_each(|gid| gids.next().map(|next| *gid = *next)).ok_or(TOO_FEW)?
            }
            Self::Csv(numbers) => {
                for gid in row {
                    let text = numbers.next().ok_or(TOO_FEW)?;
                    *gid = text.parse().map_err(|_| format!("{} is not a tile's number", quoted(text)))?;
                }
            }
            Self::Binary(reader, bytes) => {
                bytes.resize(4 * row.len(), 0);
                reader.read_exact(bytes).map_err(unpacking_failed)?;
                row.iter_mut()
                    .zip(bytes.as_chunks().0)
                    .for_each(|(gid, bytes)| *gid = u32::from_le_bytes(*bytes));
            }
        }
        Ok(())
    }

    /// Fails if there is more. This also makes a decoder check its sum.
    pub(super) fn finish(self) -> Result<(), String> {
        let more = match self {
            Self::Listed(gids) => gids.len() > 0,
            Self::Csv(mut numbers) => numbers.next().is_some(),
            Self::Binary(mut reader, _) => reader.read(&mut [0]).map_err(unpacking_failed)? > 0,
        };
        if more { Err("it has more tiles than its size calls for".into()) } else { Ok(()) }
    }
}
