//! Textures and vertex colours on triangles.

use crate::light::{linear, opacity, tinted, to_srgb};
use glam::{Vec2, Vec4};
use tilecraft::grid::{Opacity, Texture};
use tilecraft::{Alpha, ModelMaterial, Wrap};

/// How the colour changes across one triangle.
#[derive(Clone, Debug)]
pub(crate) struct Paint {
    picture: Option<Picture>,
    /// The material's colour at each corner.
    tints: [[u8; 4]; 3],
    alpha: Alpha,
}

/// How a texture lies on one triangle.
#[derive(Clone, Debug)]
struct Picture {
    texture: Texture,
    /// In pixels.
    corners: [Vec2; 3],
    smooth: bool,
    wrap: [Wrap; 2],
}

impl Paint {
    /// `None` if the triangle is all of one colour.
    pub(crate) fn new(material: &ModelMaterial, uvs: [[f32; 2]; 3], tints: [[u8; 4]; 3]) -> Option<Self> {
        let &ModelMaterial { smooth, wrap, alpha, .. } = material;
        let picture = material.texture.clone().map(|texture| {
            let size = Vec2::new(texture.width() as f32, texture.height() as f32);
            Picture { texture, corners: uvs.map(|uv| Vec2::from(uv) * size), smooth, wrap }
        });
        (picture.is_some() || tints != [tints[0]; 3]).then_some(Self { picture, tints, alpha })
    }

    /// Whether a ray might pass through it.
    #[inline]
    pub(super) fn may_let_through(&self) -> bool {
        let has_holes = || self.picture.as_ref().is_some_and(|own| own.texture.opacity() != Opacity::Opaque);
        self.alpha != Alpha::Opaque && (self.tints.iter().any(|tint| tint[3] < u8::MAX) || has_holes())
    }

    /// The colour `u` of the way to the second corner and `v` to the third.
    pub(super) fn colour(&self, [u, v]: [f32; 2]) -> [u8; 4] {
        let mut tint = self.tints[0];
        if self.tints != [tint; 3] {
            let [a, b, c] = self.tints.map(|own| linear(own).extend(own[3].into()));
            let mixed = a + (b - a) * u + (c - a) * v;
            let [r, g, b] = to_srgb(mixed.truncate().into());
            tint = [r, g, b, (mixed.w + 0.5) as u8];
        }
        let [r, g, b, a] = self.picture.as_ref().map_or(tint, |own| tinted(own.colour([u, v]), tint));
        [r, g, b, opacity(self.alpha, a)]
    }
}

impl Picture {
    fn pixel(&self, at: Vec2) -> [u8; 4] {
        let size = [self.texture.width(), self.texture.height()].map(|side| side as i32);
        let [x, y] = [0, 1].map(|i| {
            let (v, side) = (at[i].floor() as i32, size[i]);
            match self.wrap[i] {
                Wrap::Repeat => v.rem_euclid(side),
                Wrap::Mirror => v.rem_euclid(2 * side).min(2 * side - 1 - v.rem_euclid(2 * side)),
                Wrap::Clamp => v.clamp(0, side - 1),
            }
        });
        self.texture.pixels()[(y * size[0] + x) as usize]
    }

    fn colour(&self, [u, v]: [f32; 2]) -> [u8; 4] {
        let [a, b, c] = self.corners;
        let at = a + (b - a) * u + (c - a) * v;
        if self.smooth {
            let (corner, share) = ((at - 0.5).floor(), (at - 0.5).fract_gl());
            let tap = |x, y| Vec4::from(self.pixel(corner + Vec2::new(x, y)).map(f32::from));
            let row = |y| tap(0.0, y).lerp(tap(1.0, y), share.x);
            (row(0.0).lerp(row(1.0), share.y) + 0.5).to_array().map(|v| v as u8)
        } else {
            self.pixel(at)
        }
    }
}
