//! The heights of a picture in any format, a row at a time.

use super::{Encoding, HeightmapError, HeightmapOptions, jpeg, png, raw, tiff};
use crate::import::Input;
use std::io::{Read, SeekFrom};

/// 16,384 pixels each way.
pub(super) const MAX_PIXELS: u64 = 1 << 28;
pub(super) const MAX_SIDE: u32 = 1 << 16;
/// Paint programs and lossy formats leave the channels of a grey pixel up to this many levels apart.
const GREY_SPREAD: f64 = 16.0;
/// One pixel in this many may have more colour than that.
const STRAY_PIXELS: u64 = 100;
/// What elevation models write where they have no data, whether they say so or not.
const VOIDS: [f64; 4] = [-9999.0, -32767.0, -32768.0, -99999.0];

/// How a channel is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Number {
    /// From 0 to 255.
    #[default]
    Byte,
    /// From 0 to 65,535.
    Word,
    /// Signed, or longer.
    Integer,
    Float,
}

/// What a file says of its pixels.
#[derive(Clone, Debug, Default)]
pub(super) struct Header {
    pub(super) size: [u32; 2],
    /// Grey or red, green and blue, and perhaps then alpha.
    pub(super) channels: usize,
    pub(super) number: Number,
    /// Whether its format is one in which 16 bits span all the levels, however few of them are used.
    pub(super) has_levels: bool,
    pub(super) no_data: Option<f64>,
    /// What a sample is multiplied by to give metres, and what is then added.
    pub(super) to_metres: Option<[f64; 2]>,
    /// The metres between two pixels, if the file is a map of real ground.
    pub(super) spacing: Option<f64>,
    /// What was assumed or left out.
    pub(super) note: Option<String>,
}

/// A format's decoder.
pub(super) trait Decoder {
    /// Adds every channel of every pixel of `row`. Rows are asked for in order.
    fn row(&mut self, row: u32, channels: &mut Vec<f64>) -> Result<(), HeightmapError>;
}

pub(super) type Opened<'a> = (Header, Box<dyn Decoder + 'a>);

pub(super) fn check_size([width, height]: [u32; 2]) -> Result<(), HeightmapError> {
    let is_too_large = width.max(height) > MAX_SIDE || u64::from(width) * u64::from(height) > MAX_PIXELS;
    if is_too_large { Err(HeightmapError::TooLarge(width, height)) } else { Ok(()) }
}

pub(super) struct Rows<'a> {
    decoder: Box<dyn Decoder + 'a>,
    pub(super) header: Header,
    encoding: Encoding,
    no_data: Option<f64>,
    channels: Vec<f64>,
    row: u32,
    /// How many pixels had colour, and the first of them.
    pub(super) coloured: Option<(u64, [u32; 2])>,
}

impl<'a> Rows<'a> {
    pub(super) fn open(
        input: &'a mut dyn Input,
        extension: Option<&str>,
        options: &HeightmapOptions,
    ) -> Result<Self, HeightmapError> {
        let mut head = Vec::new();
        let mut look = || {
            let length = input.seek(SeekFrom::End(0))?;
            input.rewind()?;
            (&mut *input).take(8).read_to_end(&mut head)?;
            input.rewind().map(|()| length)
        };
        let length = look().map_err(HeightmapError::unreadable("file"))?;
        let (header, decoder) = match extension.and_then(raw::Form::of) {
            _ if png::recognises(&head) => png::open(input, length)?,
            _ if tiff::recognises(&head) => tiff::open(input, length)?,
            Some(form) => raw::open(input, length, form, options)?,
            None if jpeg::recognises(&head) => jpeg::open(input)?,
            None => png::open(input, length)?,
        };
        if options.encoding.is_packed() && (header.number != Number::Byte || header.channels < 3) {
            return Err(HeightmapError::NotRgb);
        }
        let (encoding, no_data) = (options.encoding, options.no_data);
        Ok(Self { decoder, header, encoding, no_data, channels: Vec::new(), row: 0, coloured: None })
    }

    /// Hands `visit` each stored value of the next row, with `None` for a hole.
    pub(super) fn next(&mut self, mut visit: impl FnMut(Option<f64>)) -> Result<(), HeightmapError> {
        let Header { size: [width, height], channels, number, no_data, .. } = self.header;
        self.channels.clear();
        self.decoder.row(self.row, &mut self.channels)?;
        let spread = match number {
            Number::Byte => GREY_SPREAD,
            Number::Word | Number::Integer => GREY_SPREAD * 257.0,
            Number::Float => GREY_SPREAD / 255.0,
        };
        // A file gives its value in decimal, to any number of places.
        let no_data = [no_data, self.no_data].map(|own| own.map(|value| value as f32));
        let is_packed = self.encoding.is_packed();
        for (column, pixel) in (0..).zip(self.channels.chunks_exact(channels)) {
            let sample = match *pixel {
                [_, alpha] | [_, _, _, alpha] if alpha == 0.0 => None,
                // Black would be ten kilometres under the sea, or more.
                [r, g, b, ..] if is_packed => {
                    Some((r * 256.0 + g) * 256.0 + b).filter(|&packed| packed > 0.0)
                }
                [r, g, b, ..] => {
                    if r.max(g).max(b) - r.min(g).min(b) > spread {
                        self.coloured.get_or_insert((0, [column, self.row])).0 += 1;
                    }
                    // The middle one.
                    Some(r.min(g).max(r.max(g).min(b)))
                }
                _ => Some(pixel[0]),
            };
            let is_height = |&own: &f64| own.abs() < 1e30 && (own >= 0.0 || !VOIDS.contains(&own));
            visit(sample.filter(is_height).filter(|&own| !no_data.contains(&Some(own as f32))));
        }
        self.row += 1;
        match self.coloured {
            Some((count, [x, y])) if count > u64::from(width) * u64::from(height) / STRAY_PIXELS => {
                Err(HeightmapError::NotGrey(x, y))
            }
            _ => Ok(()),
        }
    }
}
