//! Putting pictures, lines and text on a page.

use crate::Image;
use font8x8::legacy::{BASIC_LEGACY, LATIN_LEGACY};
use glam::DVec2;

/// From one line of text to the next, in pixels.
pub(super) const LINE: u32 = 10;
const PAPER: [u8; 3] = [250, 250, 248];
const INK: [u8; 3] = [20, 20, 24];

/// A page that grows downwards as it is drawn on.
pub(super) struct Canvas(Image);

impl Canvas {
    pub(super) fn new(width: u32) -> Self {
        Self(Image { width, pixels: Vec::new() })
    }

    fn row(&mut self, y: u32) -> &mut [[u8; 3]] {
        let (width, pixels) = (self.0.width as usize, &mut self.0.pixels);
        pixels.resize(pixels.len().max((y as usize + 1) * width), PAPER);
        &mut pixels[y as usize * width..][..width]
    }

    pub(super) fn paste(&mut self, [left, top]: [u32; 2], image: &Image) {
        for (y, row) in (top..).zip(image.pixels.chunks(image.width as usize)) {
            self.row(y)[left as usize..][..row.len()].copy_from_slice(row);
        }
    }

    /// Writes as much as fits in two lines of `width` pixels. A letter beyond Latin-1 shows as `?`.
    pub(super) fn text(&mut self, [left, top]: [u32; 2], width: u32, text: &str) {
        let columns = width / 8;
        for (i, letter) in (0..2 * columns).zip(text.chars()) {
            let glyph = match letter as usize {
                code @ 0x20..0x7F => BASIC_LEGACY[code],
                code @ 0xA0..0x100 => LATIN_LEGACY[code - 0xA0],
                _ => BASIC_LEGACY[usize::from(b'?')],
            };
            for (y, bits) in (top + i / columns * LINE..).zip(glyph) {
                let row = &mut self.row(y)[(left + i % columns * 8) as usize..];
                (0..8).filter(|x| bits >> x & 1 != 0).for_each(|x| row[x] = INK);
            }
        }
    }

    pub(super) fn finish(mut self, height: u32) -> Image {
        self.row(height);
        self.0
    }
}

/// A line two pixels thick, cut off at the image's sides.
pub(super) fn line(image: &mut Image, from: DVec2, to: DVec2, colour: [u8; 3]) {
    let (steps, size) = (2 * image.width, DVec2::new(image.width.into(), image.height().into()));
    let points = (0..=steps).map(|step| from.lerp(to, f64::from(step) / f64::from(steps)));
    for point in points.flat_map(|point| [point - 0.35, point + 0.35]) {
        if point.cmpge(DVec2::ZERO).all() && point.cmplt(size).all() {
            image.pixels[point.y as usize * image.width as usize + point.x as usize] = colour;
        }
    }
}
