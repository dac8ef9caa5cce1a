//! Textures on triangles.

use crate::light::{opacity, tinted};
use glam::{Vec2, Vec4};
use tilecraft::grid::{Opacity, Texture};
use tilecraft::{Alpha, ModelMaterial, Wrap};

/// How a texture lies on one triangle.
#[derive(Clone, Debug)]
pub(crate) struct Paint {
    texture: Texture,
    /// In pixels.
    corners: [Vec2; 3],
    smooth: bool,
    wrap: [Wrap; 2],
    alpha: Alpha,
}

impl Paint {
    /// `None` if the material has no texture.
    pub(crate) fn new(material: &ModelMaterial, uvs: [[f32; 2]; 3]) -> Option<Self> {
        let texture = material.texture.clone()?;
        let size = Vec2::new(texture.width() as f32, texture.height() as f32);
        let &ModelMaterial { smooth, wrap, alpha, .. } = material;
        Some(Self { texture, corners: uvs.map(|uv| Vec2::from(uv) * size), smooth, wrap, alpha })
    }

    /// Whether a ray might pass through a surface of this colour.
    #[inline]
    pub(super) fn may_let_through(&self, tint: [u8; 4]) -> bool {
        self.alpha != Alpha::Opaque && (tint[3] < u8::MAX || self.texture.opacity() != Opacity::Opaque)
    }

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

    /// The colour `u` of the way to the second corner and `v` to the third.
    pub(super) fn colour(&self, [u, v]: [f32; 2], tint: [u8; 4]) -> [u8; 4] {
        let [a, b, c] = self.corners;
        let at = a + (b - a) * u + (c - a) * v;
        let pixel = if self.smooth {
            let (corner, share) = ((at - 0.5).floor(), (at - 0.5).fract_gl());
            let tap = |x, y| Vec4::from(self.pixel(corner + Vec2::new(x, y)).map(f32::from));
            let row = |y| tap(0.0, y).lerp(tap(1.0, y), share.x);
            (row(0.0).lerp(row(1.0), share.y) + 0.5).to_array().map(|v| v as u8)
        } else {
            self.pixel(at)
        };
        let [r, g, b, a] = tinted(pixel, tint);
        [r, g, b, opacity(self.alpha, a)]
    }
}
