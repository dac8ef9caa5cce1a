//! The pixels of a PNG.

use super::HeightmapError;
use super::rows::{Decoder, Header, Number, Opened, check_size};
use crate::import::Input;

/// In bytes of samples.
pub(super) const MAX_INTERLACED: usize = 128 << 20;
/// Deflate cannot make more bytes than this out of one.
const MAX_INFLATION: u64 = 1100;

struct Png<'a> {
    reader: png::Reader<&'a mut dyn Input>,
    /// An interlaced image has no row complete until its end, so it is decoded whole.
    whole: Option<Vec<u8>>,
    /// The bytes in a row.
    stride: usize,
    is_sixteen_bit: bool,
}

fn failed(error: impl ToString) -> HeightmapError {
    HeightmapError::Png(error.to_string())
}

pub(super) fn recognises(head: &[u8]) -> bool {
    head.starts_with(b"\x89PNG")
}

pub(super) fn open(input: &mut dyn Input, length: u64) -> Result<Opened<'_>, HeightmapError> {
    let mut decoder = png::Decoder::new(input);
    decoder.set_transformations(png::Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let info = decoder.read_header_info().map_err(failed)?;
    let ((width, height), interlaced) = (info.size(), info.interlaced);
    check_size([width, height])?;
    let (pixels, too_large) = (u64::from(width) * u64::from(height), HeightmapError::TooLarge(width, height));
    if pixels * info.bits_per_pixel() as u64 / 8 / MAX_INFLATION > length {
        return Err(too_large);
    }
    let mut reader = decoder.read_info().map_err(failed)?;
    crate::png_palette::check(reader.info()).map_err(failed)?;
    // An animation's first frame may claim to be smaller than its picture.
    if reader.info().frame_control.is_some_and(|frame| (frame.width, frame.height) != (width, height)) {
        return Err(failed("its first frame is not the size of the image"));
    }
    let (colour, depth) = reader.output_color_type();
    let (channels, is_sixteen_bit) = (colour.samples(), depth == png::BitDepth::Sixteen);
    let mut whole = None;
    if interlaced {
        let data = whole.insert(Vec::new());
        let bytes = reader
            .output_buffer_size()
            .filter(|&bytes| bytes <= MAX_INTERLACED && data.try_reserve_exact(bytes).is_ok());
        data.resize(bytes.ok_or(too_large)?, 0);
        reader.next_frame(data).map_err(failed)?;
    }
    let (number, bytes) = if is_sixteen_bit { (Number::Word, 2) } else { (Number::Byte, 1) };
    let header = Header { size: [width, height], channels, number, ..Header::default() };
    Ok((header, Box::new(Png { reader, whole, stride: width as usize * channels * bytes, is_sixteen_bit })))
}

impl Decoder for Png<'_> {
    fn row(&mut self, row: u32, channels: &mut Vec<f64>) -> Result<(), HeightmapError> {
        let data = match &self.whole {
            Some(whole) => whole.chunks_exact(self.stride).nth(row as usize),
            None => self.reader.next_row().map_err(failed)?.map(|row| row.data()),
        };
        let data = data.filter(|data| data.len() == self.stride).ok_or_else(|| failed("it ends too soon"))?;
        if self.is_sixteen_bit {
            channels.extend(data.as_chunks().0.iter().map(|&bytes| f64::from(u16::from_be_bytes(bytes))));
        } else {
            channels.extend(data.iter().copied().map(f64::from));
        }
        Ok(())
    }
}
