//! The samples of a PNG, a row at a time.

use super::{Encoding, HeightmapError};
use crate::import::Input;
use std::io::SeekFrom;

/// 16,384 pixels each way.
pub(super) const MAX_PIXELS: u64 = 1 << 28;
pub(super) const MAX_SIDE: u32 = 1 << 16;
/// In bytes of samples.
pub(super) const MAX_INTERLACED: usize = 128 << 20;
/// Deflate cannot make more bytes than this out of one.
const MAX_INFLATION: u64 = 1100;

pub(super) struct Rows<'a> {
    reader: png::Reader<&'a mut dyn Input>,
    /// An interlaced image has no row complete until its end, so it is decoded whole.
    whole: Option<Vec<u8>>,
    encoding: Encoding,
    channels: usize,
    row: u32,
    pub(super) size: [u32; 2],
    pub(super) sixteen_bit: bool,
}

fn failed(error: impl ToString) -> HeightmapError {
    HeightmapError::Png(error.to_string())
}

impl<'a> Rows<'a> {
    pub(super) fn open(input: &'a mut dyn Input, encoding: Encoding) -> Result<Self, HeightmapError> {
        let length = input.seek(SeekFrom::End(0)).map_err(failed)?;
        input.rewind().map_err(failed)?;
        let mut decoder = png::Decoder::new(input);
        decoder.set_transformations(png::Transformations::EXPAND);
        decoder.set_ignore_text_chunk(true);
        decoder.set_ignore_iccp_chunk(true);
        let info = decoder.read_header_info().map_err(failed)?;
        let ((width, height), interlaced) = (info.size(), info.interlaced);
        let (pixels, too_large) =
            (u64::from(width) * u64::from(height), HeightmapError::TooLarge(width, height));
        if width.max(height) > MAX_SIDE
            || pixels > MAX_PIXELS
            || pixels * info.bits_per_pixel() as u64 / 8 / MAX_INFLATION > length
        {
            return Err(too_large);
        }
        let mut reader = decoder.read_info().map_err(failed)?;
        crate::png_palette::check(reader.info()).map_err(failed)?;
        // An animation's first frame may claim to be smaller than its picture.
        if reader.info().frame_control.is_some_and(|frame| (frame.width, frame.height) != (width, height)) {
            return Err(failed("its first frame is not the size of the image"));
        }
        let (colour, depth) = reader.output_color_type();
        let (channels, sixteen_bit) = (colour.samples(), depth == png::BitDepth::Sixteen);
        if encoding != Encoding::Grey && (sixteen_bit || channels < 3) {
            return Err(HeightmapError::NotRgb);
        }
        let mut whole = None;
        if interlaced {
            let data = whole.insert(Vec::new());
            let bytes = reader
                .output_buffer_size()
                .filter(|&bytes| bytes <= MAX_INTERLACED && data.try_reserve_exact(bytes).is_ok());
            data.resize(bytes.ok_or(too_large)?, 0);
            reader.next_frame(data).map_err(failed)?;
        }
        Ok(Self { reader, whole, encoding, channels, row: 0, size: [width, height], sixteen_bit })
    }

    /// Hands `visit` each stored value of the next row, with `None` for a hole.
    pub(super) fn next(&mut self, mut visit: impl FnMut(Option<u32>)) -> Result<(), HeightmapError> {
        let (channels, depth) = (self.channels, 1 + usize::from(self.sixteen_bit));
        let stride = self.size[0] as usize * channels * depth;
        let data = match &self.whole {
            Some(whole) => whole.chunks_exact(stride).nth(self.row as usize),
            None => self.reader.next_row().map_err(failed)?.map(|row| row.data()),
        };
        let data = data.filter(|data| data.len() == stride).ok_or_else(|| failed("it ends too soon"))?;
        let number = |bytes: &[u8]| bytes.iter().fold(0, |value, &byte| value << 8 | u32::from(byte));
        for (column, pixel) in (0..).zip(data.chunks_exact(channels * depth)) {
            let channel = |i: usize| number(&pixel[i * depth..][..depth]);
            visit(match self.encoding {
                _ if channels % 2 == 0 && channel(channels - 1) == 0 => None,
                Encoding::Grey if channels >= 3 && (channel(0) != channel(1) || channel(0) != channel(2)) => {
                    return Err(HeightmapError::NotGrey(column, self.row));
                }
                Encoding::Grey => Some(channel(0)),
                _ => Some(number(&pixel[..3])),
            });
        }
        self.row += 1;
        Ok(())
    }
}
