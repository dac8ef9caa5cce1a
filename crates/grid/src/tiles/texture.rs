//! Pictures for faces.

use super::reduced::{Part, VisitRow};
use crate::{Face, Orientation};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// How much shows through a [`Texture`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Opacity {
    /// Nothing.
    Opaque,
    /// Each pixel is either opaque or a hole.
    Cutout,
    /// Some pixel is partly transparent.
    Blend,
}

impl Opacity {
    #[inline]
    pub(super) fn of_alpha(alpha: u8) -> Self {
        match alpha {
            u8::MAX => Self::Opaque,
            0 => Self::Cutout,
            _ => Self::Blend,
        }
    }
}

/// A picture in sRGB with straight alpha, row by row from the top left. Cloning and hashing are cheap.
///
/// ```
/// use tilecraft_grid::{Material, Texture};
///
/// let (red, hole) = ([255, 0, 0, 255], [0; 4]);
/// let sheet = Texture::new(2, 2, vec![red, hole, red, red]).unwrap();
/// assert!(!Material::textured("left", sheet.crop([0, 0], [1, 2]).unwrap()).is_transparent());
/// assert!(Material::textured("right", sheet.crop([1, 0], [1, 2]).unwrap()).is_transparent());
/// ```
#[derive(Clone)]
pub struct Texture(Arc<Picture>);

#[derive(PartialEq)]
struct Picture {
    hash: u64,
    size: [u32; 2],
    opacity: Opacity,
    pixels: Vec<[u8; 4]>,
    /// What it is a reduced copy of.
    original: Option<Part>,
}

impl Texture {
    /// The most pixels along either side.
    pub const MAX_SIDE: u32 = 16_384;

    /// `None` unless each side is from 1 to [`MAX_SIDE`](Self::MAX_SIDE) and the pixels fill it.
    pub fn new(width: u32, height: u32, pixels: Vec<[u8; 4]>) -> Option<Self> {
        Self::of_original(width, height, pixels, None)
    }

    pub(super) fn of_original(
        width: u32,
        height: u32,
        pixels: Vec<[u8; 4]>,
        original: Option<(Part, Opacity)>,
    ) -> Option<Self> {
        let fits = [width, height].iter().all(|side| (1..=Self::MAX_SIDE).contains(side));
        if !fits || pixels.len() != (width * height) as usize {
            return None;
        }
        let (original, opacity) = original.unzip();
        let opacity = opacity.or_else(|| pixels.iter().map(|pixel| Opacity::of_alpha(pixel[3])).max())?;
        let mut hasher = rustc_hash::FxHasher::default();
        hasher.write(pixels.as_flattened());
        Some(Self(Arc::new(Picture {
            hash: hasher.finish(),
            size: [width, height],
            opacity,
            pixels,
            original,
        })))
    }

    /// A copy of the part whose top left pixel is `corner`; `None` if it is empty or reaches outside.
    /// Both are in pixels of its [full size](Self::full_size).
    pub fn crop(&self, corner: [u32; 2], [width, height]: [u32; 2]) -> Option<Self> {
        let (right, bottom) = (corner[0].checked_add(width)?, corner[1].checked_add(height)?);
        if right > self.full_size()[0] || bottom > self.full_size()[1] || width.min(height) == 0 {
            return None;
        }
        if let Some(original) = &self.0.original {
            return original.crop(self, corner, [width, height]).ok();
        }
        let rows = self.pixels().chunks(self.width() as usize).take(bottom as usize).skip(corner[1] as usize);
        let pixels = rows.flat_map(|row| &row[corner[0] as usize..right as usize]);
        Self::new(width, height, pixels.copied().collect())
    }

    /// Pixels across and down, before it was [reduced](Self::reduced).
    pub fn full_size(&self) -> [u32; 2] {
        self.0.original.as_ref().map_or(self.0.size, |original| original.size)
    }

    /// Hands over each row at its [full size](Self::full_size), from the top.
    ///
    /// # Errors
    /// Those of `visit`, and of the original of a reduced texture.
    pub fn for_each_full_row(&self, visit: &mut VisitRow<'_>) -> std::io::Result<()> {
        match &self.0.original {
            Some(original) => original.for_each_row(visit),
            None => self.pixels().chunks(self.width() as usize).try_for_each(visit),
        }
    }

    /// Pixels across.
    #[inline]
    pub fn width(&self) -> u32 {
        self.0.size[0]
    }

    /// Pixels down.
    #[inline]
    pub fn height(&self) -> u32 {
        self.0.size[1]
    }

    /// Red, green, blue and opacity.
    #[inline]
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.0.pixels
    }

    /// How much shows through it.
    #[inline]
    pub fn opacity(&self) -> Opacity {
        self.0.opacity
    }

    /// The mean of what is visible, in sRGB.
    pub fn mean_colour(&self) -> [u8; 3] {
        let mut sums = [0u64; 4];
        for &[r, g, b, a] in self.pixels() {
            for (sum, value) in sums.iter_mut().zip([r, g, b, 1]) {
                *sum += u64::from(value) * u64::from(a);
            }
        }
        [0, 1, 2].map(|i| ((sums[i] + sums[3] / 2) / sums[3].max(1)) as u8)
    }
}

impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl Eq for Texture {}

impl Hash for Texture {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Texture({}x{}, {:?})", self.width(), self.height(), self.opacity())
    }
}

/// One of the eight ways that a texture can lie on a face.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TextureTurn(u8);

/// The directions of right and down on a face, seen from outside.
const fn texture_axes(face: Face) -> [Face; 2] {
    use Face::{NegX, NegY, NegZ, PosX, PosY, PosZ};
    match face {
        NegX => [PosZ, NegY],
        PosX => [NegZ, NegY],
        NegY => [PosX, NegZ],
        PosY => [PosX, PosZ],
        NegZ => [NegX, NegY],
        PosZ => [PosX, NegY],
    }
}

impl TextureTurn {
    /// Upright on the four sides, and with its top towards -Z on the top face.
    pub const NONE: Self = Self(0);

    /// How the texture lies on the side of a turned tile that looks towards `face`.
    pub fn of(orientation: Orientation, face: Face) -> Self {
        let own = texture_axes(orientation.inverse().apply_face(face)).map(|to| orientation.apply_face(to));
        let plain = texture_axes(face);
        let swapped = own[0].axis() != plain[0].axis();
        let against = |i: usize| u8::from(own[i] != plain[i ^ usize::from(swapped)]);
        Self(u8::from(swapped) | against(0) << 1 | against(1) << 2)
    }

    /// Bit 0 swaps the two coordinates; then bit 1 negates the first and bit 2 the second.
    #[inline]
    pub const fn to_bits(self) -> u8 {
        self.0
    }

    /// From the low three bits.
    #[inline]
    pub const fn from_bits(bits: u8) -> Self {
        Self(bits & 7)
    }

    /// The coordinates, right and down, of a point on `face` in a texture that repeats in each cell.
    #[inline]
    pub fn uv(self, face: Face, point: [f32; 3]) -> [f32; 2] {
        let [u, v] =
            texture_axes(face).map(|to| if to.is_positive() { point[to.axis()] } else { -point[to.axis()] });
        let [u, v] = if self.0 & 1 == 0 { [u, v] } else { [v, u] };
        [if self.0 & 2 == 0 { u } else { -u }, if self.0 & 4 == 0 { v } else { -v }]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_texture_sticks_to_its_tile_however_that_is_turned() {
        let pixel = |turn: TextureTurn, face, from_centre: [f32; 3]| {
            turn.uv(face, from_centre.map(|v| v + 0.5)).map(|v| v.rem_euclid(1.0))
        };
        let point = [0.125, -0.25, 0.375];
        for (turn, face) in Orientation::all().flat_map(|turn| Face::ALL.map(|face| (turn, face))) {
            let to = turn.apply_face(face);
            assert_eq!(
                pixel(TextureTurn::of(turn, to), to, turn.apply(point)),
                pixel(TextureTurn::NONE, face, point)
            );
        }
    }

    #[test]
    fn a_crop_stays_inside() {
        let sheet = Texture::new(3, 2, (0..6).map(|i| [i, 0, 0, 255]).collect()).unwrap();
        assert_eq!(sheet.crop([1, 1], [2, 1]).unwrap().pixels(), [[4, 0, 0, 255], [5, 0, 0, 255]]);
        for (corner, size) in [([2, 0], [2, 1]), ([0, 0], [0, 1]), ([u32::MAX, 0], [2, 1])] {
            assert_eq!(sheet.crop(corner, size), None);
        }
    }
}
