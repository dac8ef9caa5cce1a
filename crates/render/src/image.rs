//! What to draw, and the result.

use std::io::{self, Write};

/// The size and light of a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Picture {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) sun: Option<[f64; 2]>,
    pub(crate) haze: Option<f64>,
}

/// A picture with no pixels, or too many.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a picture must be from 1 to {} pixels each way, not {width}x{height}", Picture::MAX_SIDE)]
pub struct PictureSizeError {
    width: u32,
    height: u32,
}

impl Picture {
    /// The most pixels along either side.
    pub const MAX_SIDE: u32 = 16_384;

    /// In clear air, with the sun behind the camera's left shoulder.
    ///
    /// # Errors
    /// If a side is 0 or above [`MAX_SIDE`](Self::MAX_SIDE).
    pub fn new(width: u32, height: u32) -> Result<Self, PictureSizeError> {
        let fits = [width, height].iter().all(|side| (1..=Self::MAX_SIDE).contains(side));
        fits.then_some(Self { width, height, sun: None, haze: None })
            .ok_or(PictureSizeError { width, height })
    }

    /// Its width over its height.
    pub fn aspect(&self) -> f64 {
        f64::from(self.width) / f64::from(self.height)
    }

    /// Puts the sun at this yaw and pitch, in degrees, measured as a [`Camera`](crate::Camera)'s are.
    #[must_use]
    pub fn with_sun(self, yaw: f64, pitch: f64) -> Self {
        Self { sun: Some([yaw, pitch]), ..self }
    }

    /// Fades things into the sky, wholly at `distance` beyond the camera's target. That hides the edge
    /// of what has been streamed.
    #[must_use]
    pub fn with_haze(self, distance: f64) -> Self {
        Self { haze: Some(distance), ..self }
    }
}

/// Pixels in sRGB, row by row from the top left.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub(crate) width: u32,
    pub(crate) pixels: Vec<[u8; 3]>,
}

impl Image {
    /// Pixels across.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Pixels down.
    pub fn height(&self) -> u32 {
        self.pixels.len() as u32 / self.width
    }

    /// Red, green and blue.
    ///
    /// # Panics
    /// Outside the image.
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 3] {
        self.pixels[(y * self.width) as usize..][..self.width as usize][x as usize]
    }

    /// Encodes it as a PNG.
    ///
    /// # Errors
    /// If `out` fails.
    pub fn write_png(&self, mut out: impl Write) -> io::Result<()> {
        self.encode(&mut out)
    }

    fn encode(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut encoder = png::Encoder::new(out, self.width, self.height());
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        Ok(writer.finish()?)
    }
}
