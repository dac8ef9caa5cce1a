//! Textures that stand for pictures too large to keep in memory.

use super::{Opacity, Texture};
use std::io;
use std::sync::Arc;

/// A [crop](Texture::crop) is reduced as far as what it is cut from, but no further than to this many pixels a side.
const LEAST_CROP: u32 = 64;

/// A picture that is kept outside memory, such as in a scratch file.
pub trait Original: Send + Sync {
    /// Reads the pixels from `start` rightwards.
    ///
    /// # Errors
    /// If they cannot be read.
    fn read_row(&self, start: [u32; 2], pixels: &mut [[u8; 4]]) -> io::Result<()>;
}

/// The rectangle of an original that a reduced texture shows.
#[derive(Clone)]
pub(super) struct Part {
    original: Arc<dyn Original>,
    corner: [u32; 2],
    pub(super) size: [u32; 2],
}

impl PartialEq for Part {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.original, &other.original) && (self.corner, self.size) == (other.corner, other.size)
    }
}

pub(super) type VisitRow<'a> = dyn FnMut(&[[u8; 4]]) -> io::Result<()> + 'a;

impl Part {
    pub(super) fn for_each_row(&self, visit: &mut VisitRow<'_>) -> io::Result<()> {
        let (mut row, [left, top]) = (vec![[0; 4]; self.size[0] as usize], self.corner);
        (top..top + self.size[1]).try_for_each(|y| {
            self.original.read_row([left, y], &mut row)?;
            visit(&row)
        })
    }

    /// `size` lies inside it, and `whole` shows it all.
    pub(super) fn crop(&self, whole: &Texture, corner: [u32; 2], size: [u32; 2]) -> io::Result<Texture> {
        let factor = self.size[0].max(self.size[1]).div_ceil(whole.width().max(whole.height()));
        let corner = [0, 1].map(|i| self.corner[i] + corner[i]);
        let part = Self { original: self.original.clone(), corner, size };
        part.reduced((size[0].max(size[1]) / factor).max(LEAST_CROP))
    }

    /// Each pixel is the mean of what is visible in its place.
    fn reduced(self, longest_side: u32) -> io::Result<Texture> {
        let factor = self.size[0].max(self.size[1]).div_ceil(longest_side.max(1)).max(1);
        let [width, height] = self.size.map(|side| side.div_ceil(factor));
        let place = |at: u32, whole: u32, reduced: u32| {
            (u64::from(at) * u64::from(reduced) / u64::from(whole)) as usize
        };
        let columns = Vec::from_iter((0..self.size[0]).map(|x| place(x, self.size[0], width)));
        let (mut sums, mut pixels) =
            (vec![[0u64; 5]; width as usize], Vec::with_capacity(width as usize * height as usize));
        let (mut opacity, mut y) = (Opacity::Opaque, 0);
        self.for_each_row(&mut |row| {
            for (&[r, g, b, a], &column) in row.iter().zip(&columns) {
                opacity = opacity.max(Opacity::of_alpha(a));
                // The colour of a hole counts a little, so that a place with nothing else keeps it.
                let weight = u64::from(a) << 16 | 1;
                let own =
                    [weight * u64::from(r), weight * u64::from(g), weight * u64::from(b), u64::from(a), 1];
                sums[column].iter_mut().zip(own).for_each(|(sum, own)| *sum += own);
            }
            y += 1;
            if place(y, self.size[1], height) > place(y - 1, self.size[1], height) {
                pixels.extend(sums.iter_mut().map(std::mem::take).map(|[r, g, b, alpha, count]| {
                    let mean = |sum: u64, count: u64| ((sum + count / 2) / count) as u8;
                    let [r, g, b] = [r, g, b].map(|sum| mean(sum, (alpha << 16) + count));
                    [r, g, b, mean(alpha, count)]
                }));
            }
            Ok(())
        })?;
        if opacity == Opacity::Cutout {
            pixels.iter_mut().for_each(|pixel| pixel[3] = if pixel[3] < 128 { 0 } else { u8::MAX });
        }
        let original = (factor > 1).then_some((self, opacity));
        Texture::of_original(width, height, pixels, original)
            .ok_or_else(|| io::ErrorKind::InvalidInput.into())
    }
}

impl Texture {
    /// A copy of a picture of `size` with at most `longest_side` pixels a side. It has the picture's
    /// [`opacity`](Self::opacity), and [`crop`](Self::crop) and [`for_each_full_row`](Self::for_each_full_row) read the picture.
    ///
    /// # Errors
    /// If the picture cannot be read or has no pixels.
    pub fn reduced(original: Arc<dyn Original>, size: [u32; 2], longest_side: u32) -> io::Result<Self> {
        if !size.iter().all(|side| (1..=Self::MAX_SIDE).contains(side)) {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        Part { original, corner: [0; 2], size }.reduced(longest_side)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Original for Texture {
        fn read_row(&self, [x, y]: [u32; 2], pixels: &mut [[u8; 4]]) -> io::Result<()> {
            pixels.copy_from_slice(&self.pixels()[(y * self.width() + x) as usize..][..pixels.len()]);
            Ok(())
        }
    }

    fn picture([width, height]: [u32; 2], pixel: impl Fn(u32, u32) -> [u8; 4]) -> Texture {
        Texture::new(width, height, (0..width * height).map(|i| pixel(i % width, i / width)).collect())
            .unwrap()
    }

    fn reduce(whole: &Texture, side: u32) -> Texture {
        Texture::reduced(Arc::new(whole.clone()), whole.full_size(), side).unwrap()
    }

    fn full(texture: &Texture) -> Vec<[u8; 4]> {
        let mut pixels = Vec::new();
        let add = &mut |row: &[[u8; 4]]| {
            pixels.extend(row);
            Ok(())
        };
        texture.for_each_full_row(add).map(|()| pixels).unwrap()
    }

    #[test]
    fn a_reduced_texture_and_its_crops_still_give_every_pixel() {
        let whole = picture([301, 203], |x, y| [x as u8, y as u8, (x ^ y) as u8, 255]);
        let small = reduce(&whole, 32);
        assert_eq!(([small.width(), small.height()], small.full_size()), ([31, 21], [301, 203]));
        assert_eq!(full(&small), whole.pixels());
        assert_eq!(small.crop([280, 7], [16, 16]), whole.crop([280, 7], [16, 16]));
        let large = small.crop([5, 3], [290, 200]).unwrap();
        assert_eq!(large.width(), 58);
        assert_eq!(
            full(&large.crop([1, 1], [200, 9]).unwrap()),
            whole.crop([6, 4], [200, 9]).unwrap().pixels()
        );
        assert_eq!(small.crop([300, 0], [2, 1]), None);
    }

    #[test]
    fn holes_stay_holes_and_lend_no_colour() {
        let leaves =
            picture(
                [8, 4],
                |x, y| if x >= 5 || [x, y] == [0, 0] { [255, 0, 255, 0] } else { [0, 90, 0, 255] },
            );
        assert_eq!(reduce(&leaves, 2).pixels(), [[0, 90, 0, 255], [0, 90, 0, 0]]);
        assert_eq!(reduce(&leaves, 1).opacity(), Opacity::Cutout);
    }

    #[test]
    fn pictures_that_reduce_alike_stay_apart() {
        let [a, b] = [0, 1].map(|odd| reduce(&picture([2, 1], |x, _| [(x == odd).into(), 0, 0, 255]), 1));
        assert!(a.pixels() == b.pixels() && a != b);
    }
}
