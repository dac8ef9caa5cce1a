//! The pixels of a TIFF, and what a GeoTIFF says of them.

use super::HeightmapError;
use super::rows::{Decoder, Header, MAX_SIDE, Number, Opened, check_size};
use crate::import::Input;
use tiff::decoder::{ChunkType, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError, TiffResult, TiffUnsupportedError};

/// A degree of latitude, in metres.
pub(super) const DEGREE: f64 = 111_320.0;
/// The most bytes of samples in one strip, or one row of tiles.
const MAX_BAND: u64 = 512 << 20;
/// None of the compressions makes more bytes than this out of one.
const MAX_INFLATION: u64 = 4096;
const MAX_SAMPLES: usize = 16;
const NOT_GREY: &str = "it is neither grey nor RGB; save it as 16-bit grey";
const GDAL_METADATA: Tag = Tag::Unknown(42112);

type Reader<'a> = tiff::decoder::Decoder<&'a mut dyn Input>;

struct Tiff<'a> {
    reader: Reader<'a>,
    size: [u32; 2],
    /// The size of a strip or a tile.
    piece: [u32; 2],
    /// The channels that are used, and the samples of a pixel in one piece.
    channels: usize,
    samples: usize,
    /// Whether each channel has pieces of its own.
    is_planar: bool,
    lengths: Vec<u64>,
    /// The pieces that the present row crosses, plane by plane. A sparse file leaves out those with no data.
    band: Vec<Option<DecodingResult>>,
}

fn failed(error: TiffError) -> HeightmapError {
    match error {
        TiffError::UnsupportedError(TiffUnsupportedError::InterpretationWithBits(..)) => invalid(NOT_GREY),
        TiffError::UnsupportedError(error) => invalid(format!(
            "{error}; convert it with `gdal_translate -b 1 -co COMPRESS=DEFLATE IN.tif OUT.tif`"
        )),
        TiffError::IoError(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => {
            invalid("it is cut short")
        }
        error => invalid(error),
    }
}

fn invalid(problem: impl ToString) -> HeightmapError {
    // The decoder may list all the values of a tag.
    HeightmapError::unreadable("TIFF")(
        crate::import::plain_name(&problem.to_string()).chars().take(300).collect::<String>(),
    )
}

pub(super) fn recognises(head: &[u8]) -> bool {
    matches!(head, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..])
}

fn first(reader: &mut Reader<'_>, tag: Tag) -> TiffResult<Option<u16>> {
    Ok(reader.find_tag_unsigned_vec(tag)?.and_then(|values| values.first().copied()))
}

/// The metres from one row to the next.
fn spacing(reader: &mut Reader<'_>) -> Option<f64> {
    const MODEL_TYPE: u16 = 1024;
    const IN_DEGREES: u16 = 2;
    let keys = reader.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).ok()?;
    let mut number = |tag, at: usize| reader.get_tag_f64_vec(tag).ok()?.get(at).copied();
    let step = number(Tag::ModelPixelScaleTag, 1).or_else(|| {
        Some(number(Tag::ModelTransformationTag, 1)?.hypot(number(Tag::ModelTransformationTag, 5)?))
    })?;
    let is_in_degrees = keys.as_chunks().0.contains(&[MODEL_TYPE, 0, 1, IN_DEGREES]);
    Some(step.abs() * if is_in_degrees { DEGREE } else { 1.0 }).filter(|metres| (1e-3..1e6).contains(metres))
}

/// GDAL's scale and offset of the first band, as in `<Item name="SCALE" sample="0" role="scale">0.1</Item>`.
fn to_metres(reader: &mut Reader<'_>) -> Option<[f64; 2]> {
    let text = reader.get_tag_ascii_string(GDAL_METADATA).ok()?;
    let item = |role| {
        text.split_once(role)?.1.split('<').next()?.trim().parse().ok().filter(|own: &f64| own.is_finite())
    };
    let both = [item("role=\"scale\">").unwrap_or(1.0), item("role=\"offset\">").unwrap_or(0.0)];
    (both[0] > 0.0 && both != [1.0, 0.0]).then_some(both)
}

pub(super) fn open(input: &mut dyn Input, length: u64) -> Result<Opened<'_>, HeightmapError> {
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (MAX_BAND as usize, MAX_BAND as usize);
    let mut reader = Reader::new(input).map_err(failed)?.with_limits(limits);
    let (size, piece): ([u32; 2], [u32; 2]) =
        (reader.dimensions().map_err(failed)?.into(), reader.chunk_dimensions().into());
    check_size(size)?;
    let colour = reader.colortype().map_err(failed)?;
    let (bits, bands) = (colour.bit_depth(), usize::from(colour.num_samples()));
    let mut tag = |tag| first(&mut reader, tag).map_err(failed);
    let (has_alpha, is_planar) =
        (matches!(tag(Tag::ExtraSamples)?, Some(1 | 2)), tag(Tag::PlanarConfiguration)? == Some(2));
    let stored = usize::from(tag(Tag::SamplesPerPixel)?.unwrap_or(1));
    let channels = match colour {
        _ if !matches!(bits, 8 | 16 | 32 | 64) || stored > MAX_SAMPLES || stored < bands => {
            return Err(invalid(format!(
                "it has {stored} sample(s) of {bits} bits a pixel; save it as 16-bit grey"
            )));
        }
        ColorType::Gray(_) | ColorType::RGB(_) | ColorType::RGBA(_) => bands,
        ColorType::Multiband { .. } => 1 + usize::from(has_alpha),
        _ => return Err(invalid(NOT_GREY)),
    };
    let number = match (tag(Tag::SampleFormat)?.unwrap_or(1), bits) {
        (1, 8) => Number::Byte,
        (1, 16) => Number::Word,
        (3, _) => Number::Float,
        _ => Number::Integer,
    };

    let is_tiled = reader.get_chunk_type() == ChunkType::Tile;
    let [offsets, lengths] = if is_tiled {
        [Tag::TileOffsets, Tag::TileByteCounts]
    } else {
        [Tag::StripOffsets, Tag::StripByteCounts]
    };
    let (offsets, lengths) =
        (reader.get_tag_u64_vec(offsets).map_err(failed)?, reader.get_tag_u64_vec(lengths).map_err(failed)?);
    if offsets.iter().zip(&lengths).any(|(offset, bytes)| offset.saturating_add(*bytes) > length) {
        return Err(invalid("it is cut short"));
    }
    let band = (u64::from(size[0]).next_multiple_of(piece[0].into()) * stored as u64 * u64::from(bits / 8))
        .saturating_mul(piece[1].min(size[1]).into());
    if piece[0] > MAX_SIDE || band > MAX_BAND {
        let limit = MAX_BAND >> 20;
        return Err(invalid(format!(
            "a strip or a row of tiles may have {limit} MiB; convert it with `gdal_translate -co TILED=YES IN.tif OUT.tif`"
        )));
    }
    let longest = lengths.iter().max().copied().unwrap_or(0);
    if longest > 0 && band / u64::from(size[0].div_ceil(piece[0])) / stored as u64 / MAX_INFLATION > longest {
        return Err(HeightmapError::TooLarge(size[0], size[1]));
    }

    let no_data = reader.get_tag_ascii_string(Tag::GdalNodata).ok().and_then(|text| text.trim().parse().ok());
    let note = (bands > channels).then(|| format!("took the first of its {bands} bands"));
    let header = Header {
        has_levels: false,
        size,
        channels,
        number,
        no_data,
        to_metres: to_metres(&mut reader),
        spacing: spacing(&mut reader),
        note,
    };
    let samples = if is_planar { 1 } else { bands };
    Ok((
        header,
        Box::new(Tiff { reader, size, piece, channels, samples, is_planar, lengths, band: Vec::new() }),
    ))
}

fn sample(piece: &DecodingResult, at: usize) -> Option<f64> {
    Some(match piece {
        DecodingResult::U8(own) => (*own.get(at)?).into(),
        DecodingResult::U16(own) => (*own.get(at)?).into(),
        DecodingResult::U32(own) => (*own.get(at)?).into(),
        DecodingResult::U64(own) => *own.get(at)? as f64,
        DecodingResult::I8(own) => (*own.get(at)?).into(),
        DecodingResult::I16(own) => (*own.get(at)?).into(),
        DecodingResult::I32(own) => (*own.get(at)?).into(),
        DecodingResult::I64(own) => *own.get(at)? as f64,
        DecodingResult::F16(own) => own.get(at)?.to_f64(),
        DecodingResult::F32(own) => (*own.get(at)?).into(),
        DecodingResult::F64(own) => *own.get(at)?,
    })
}

impl Decoder for Tiff<'_> {
    fn row(&mut self, row: u32, channels: &mut Vec<f64>) -> Result<(), HeightmapError> {
        let [across, down] = [0, 1].map(|axis| self.size[axis].div_ceil(self.piece[axis]) as usize);
        if row.is_multiple_of(self.piece[1]) {
            self.band.clear();
            for plane in 0..if self.is_planar { self.channels } else { 1 } {
                for index in (0..across).map(|x| (plane * down + (row / self.piece[1]) as usize) * across + x)
                {
                    let is_stored = self.lengths.get(index) != Some(&0);
                    self.band.push(
                        is_stored
                            .then(|| self.reader.read_chunk(index as u32))
                            .transpose()
                            .map_err(failed)?,
                    );
                }
            }
        }
        for x in 0..across {
            let width = self.piece[0].min(self.size[0] - x as u32 * self.piece[0]) as usize;
            let start = (row % self.piece[1]) as usize * width;
            for pixel in start..start + width {
                for channel in 0..self.channels {
                    let (plane, place) = if self.is_planar { (channel, 0) } else { (0, channel) };
                    channels.push(match &self.band[plane * across + x] {
                        Some(piece) => sample(piece, pixel * self.samples + place)
                            .ok_or_else(|| invalid("it is cut short"))?,
                        None => f64::NAN,
                    });
                }
            }
        }
        Ok(())
    }
}
