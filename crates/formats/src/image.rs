//! PNG and JPEG files as textures.

use std::io::{self, Cursor, Write};
use tilecraft::codec::LfsPointer;
use tilecraft::grid::Texture;
use zune_jpeg::zune_core::{colorspace::ColorSpace, options::DecoderOptions};

/// The most pixels in one image: 8192 by 8192.
pub const MAX_PIXELS: u64 = 1 << 26;

/// An image that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ImageError {
    /// It is of some other format.
    #[error("it is neither a PNG nor a JPEG image")]
    Format,
    /// It only stands for the image.
    #[error(transparent)]
    LfsPointer(LfsPointer),
    /// It is cut short or damaged.
    #[error("the image is damaged: {0}")]
    Damaged(String),
    /// It has too many pixels.
    #[error(
        "the image is {0} by {1} pixels; the limits are {side} a side and {MAX_PIXELS} in all",
        side = Texture::MAX_SIDE
    )]
    TooLarge(u32, u32),
    /// It was to be kept outside memory.
    #[error("the image does not fit in memory, and its scratch file failed: {0}")]
    Scratch(String),
}

fn damaged(error: impl ToString) -> ImageError {
    ImageError::Damaged(error.to_string().trim().to_owned())
}

/// Whether a file begins as a PNG or a JPEG does.
pub fn is_image(bytes: &[u8]) -> bool {
    matches!(bytes, [0x89, b'P', b'N', b'G', ..] | [0xFF, 0xD8, ..])
}

/// Reads a PNG or a JPEG, known by its first bytes.
///
/// # Errors
/// If it is neither, is damaged or is too large.
pub fn decode(bytes: &[u8]) -> Result<Texture, ImageError> {
    let ([width, height], pixels) = match Decoder::new(bytes)? {
        Decoder::Png(mut reader) => decode_png(&mut reader)?,
        Decoder::Jpeg(mut decoder, size) => (size, decode_jpeg(&mut decoder)?.chunks(3).map(pixel).collect()),
    };
    Texture::new(width, height, pixels).ok_or_else(|| damaged("it has no pixels"))
}

/// Pixels across and down, by its header.
#[cfg(feature = "gltf")]
pub(crate) fn size(bytes: &[u8]) -> Result<[u32; 2], ImageError> {
    Ok(match Decoder::new(bytes)? {
        Decoder::Png(reader) => reader.info().size().into(),
        Decoder::Jpeg(_, size) => size,
    })
}

#[cfg(feature = "gltf")]
type VisitRow<'a> = dyn FnMut(u32, &[[u8; 4]]) -> Result<(), ImageError> + 'a;

/// Hands over each row with its number. Only a PNG that is not interlaced is never whole in memory.
#[cfg(feature = "gltf")]
pub(crate) fn for_each_row(bytes: &[u8], visit: &mut VisitRow<'_>) -> Result<(), ImageError> {
    let mut samples = |y, row: &[u8], channels| visit(y, &Vec::from_iter(row.chunks(channels).map(pixel)));
    match Decoder::new(bytes)? {
        Decoder::Png(mut reader) if reader.info().interlaced => {
            let ([width, _], pixels) = decode_png(&mut reader)?;
            (0..).zip(pixels.chunks(width as usize)).try_for_each(|(y, row)| visit(y, row))
        }
        Decoder::Png(mut reader) => (0..reader.info().height).try_for_each(|y| {
            let channels = reader.output_color_type().0.samples();
            samples(
                y,
                reader.next_row().map_err(damaged)?.ok_or_else(|| damaged("it is cut short"))?.data(),
                channels,
            )
        }),
        Decoder::Jpeg(mut decoder, [width, _]) => {
            let all = decode_jpeg(&mut decoder)?;
            (0..).zip(all.chunks(3 * width.max(1) as usize)).try_for_each(|(y, row)| samples(y, row, 3))
        }
    }
}

type Png<'a> = png::Reader<Cursor<&'a [u8]>>;
type Jpeg<'a> = zune_jpeg::JpegDecoder<Cursor<&'a [u8]>>;

/// An image whose header has been read and checked.
enum Decoder<'a> {
    Png(Box<Png<'a>>),
    Jpeg(Box<Jpeg<'a>>, [u32; 2]),
}

impl<'a> Decoder<'a> {
    fn new(bytes: &'a [u8]) -> Result<Self, ImageError> {
        LfsPointer::refuse(bytes).map_err(ImageError::LfsPointer)?;
        match bytes {
            [0x89, b'P', b'N', b'G', ..] => open_png(bytes),
            [0xFF, 0xD8, ..] => guarded(|| open_jpeg(bytes)),
            _ => Err(ImageError::Format),
        }
    }
}

/// The decoder of JPEG panics on some damaged files.
fn guarded<T>(work: impl FnOnce() -> Result<T, ImageError>) -> Result<T, ImageError> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work))
        .map_err(|_| damaged("it cannot be decoded"))?
}

#[inline]
fn pixel(samples: &[u8]) -> [u8; 4] {
    match *samples {
        [r, g, b, a] => [r, g, b, a],
        [r, g, b] => [r, g, b, u8::MAX],
        [grey, a] => [grey, grey, grey, a],
        _ => [samples[0], samples[0], samples[0], u8::MAX],
    }
}

/// Refuses, before any memory is set aside, a size that is too large or that `bytes` could not hold.
fn check_size([width, height]: [u32; 2], bytes: &[u8]) -> Result<(), ImageError> {
    let pixels = u64::from(width) * u64::from(height);
    if width.max(height) > Texture::MAX_SIDE || pixels > MAX_PIXELS {
        return Err(ImageError::TooLarge(width, height));
    }
    // Deflate expands 1032 times at most, and a byte holds eight pixels at most.
    if pixels > bytes.len() as u64 * 1032 * 8 {
        return Err(damaged(format!("it is too short for {width} by {height} pixels")));
    }
    Ok(())
}

type Pixels = ([u32; 2], Vec<[u8; 4]>);

fn open_png(bytes: &[u8]) -> Result<Decoder<'_>, ImageError> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let size = decoder.read_header_info().map_err(damaged)?.size().into();
    check_size(size, bytes)?;
    let reader = decoder.read_info().map_err(damaged)?;
    crate::png_palette::check(reader.info()).map_err(damaged)?;
    Ok(Decoder::Png(Box::new(reader)))
}

fn decode_png(reader: &mut Png<'_>) -> Result<Pixels, ImageError> {
    let size: [u32; 2] = reader.info().size().into();
    let (count, mut pixels) = (size[0] as usize * size[1] as usize, Vec::new());
    pixels.try_reserve_exact(count).map_err(|_| ImageError::TooLarge(size[0], size[1]))?;
    pixels.resize(count, [0; 4]);
    let frame = reader.next_frame(pixels.as_flattened_mut()).map_err(damaged)?;
    let (count, channels) = (frame.width as usize * frame.height as usize, frame.color_type.samples());
    // In place, and from the end so that no sample is overwritten before it is read.
    for index in (0..count).rev() {
        pixels[index] = pixel(&pixels.as_flattened()[index * channels..][..channels]);
    }
    pixels.truncate(count);
    Ok(([frame.width, frame.height], pixels))
}

/// Whether a JPEG's markers lead to the one that ends it. A segment may hold a thumbnail with markers of its own, and
/// phones put further pictures or a video after the end.
fn has_end(bytes: &[u8]) -> bool {
    let mut rest = bytes;
    loop {
        rest = match rest {
            [0xFF, 0xD9, ..] => return true,
            [0xFF, 0xC0..=0xCF | 0xDA..=0xFE, after @ ..] => {
                let length =
                    after.first_chunk().map_or(usize::MAX, |length| u16::from_be_bytes(*length).into());
                after.get(length..).unwrap_or_default()
            }
            [_, after @ ..] => after,
            [] => return false,
        };
    }
}

fn open_jpeg(bytes: &[u8]) -> Result<Decoder<'_>, ImageError> {
    let options = (DecoderOptions::default().jpeg_set_out_colorspace(ColorSpace::RGB))
        .set_strict_mode(false)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX);
    let mut decoder = zune_jpeg::JpegDecoder::new_with_options(Cursor::new(bytes), options);
    decoder.decode_headers().map_err(damaged)?;
    let size = decoder.info().map_or([0; 2], |info| [info.width, info.height].map(u32::from));
    check_size(size, bytes)?;
    // The decoder would fill the rest of a file that is cut short with grey.
    if !has_end(bytes) {
        return Err(damaged("it is cut short"));
    }
    Ok(Decoder::Jpeg(Box::new(decoder), size))
}

/// Red, green and blue.
fn decode_jpeg(decoder: &mut Jpeg<'_>) -> Result<Vec<u8>, ImageError> {
    guarded(|| decoder.decode().map_err(damaged))
}

/// Writes a PNG, at the texture's [full size](Texture::full_size).
///
/// # Errors
/// If `out` fails, or the original of a reduced texture does.
pub fn write_png(texture: &Texture, out: &mut dyn Write) -> io::Result<()> {
    let [width, height] = texture.full_size();
    let mut encoder = png::Encoder::new(out, width, height);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    let mut rows = writer.stream_writer_with_size(1 << 16)?;
    texture.for_each_full_row(&mut |row| rows.write_all(row.as_flattened()))?;
    rows.finish()?;
    Ok(writer.finish()?)
}

/// [`write_png`] to memory.
///
/// # Panics
/// If the original of a reduced texture cannot be read.
pub fn encode_png(texture: &Texture) -> Vec<u8> {
    let mut bytes = Vec::new();
    write_png(texture, &mut bytes).expect("a texture is a valid image, and memory does not fail");
    bytes
}
