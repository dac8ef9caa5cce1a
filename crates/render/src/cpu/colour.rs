//! Between stored colours and light.

use super::geometry::Surface;
use glam::{IVec3, Vec3A};
use std::sync::LazyLock;

static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|i| {
        let v = i as f32 / 255.0;
        if v <= 0.04045 { v / 12.92 } else { ((v + 0.055) / 1.055).powf(2.4) }
    })
});

/// A number in `0..1` that looks random and depends only on `point`.
pub(super) fn hash(point: IVec3) -> f32 {
    let [x, y, z] = point.as_uvec3().to_array();
    let bits = x.wrapping_mul(0x8DA6_B343) ^ y.wrapping_mul(0xD816_3841) ^ z.wrapping_mul(0xCB1A_B31F);
    let bits = (bits ^ bits >> 15).wrapping_mul(0x2C1B_3C6D);
    ((bits ^ bits >> 12).wrapping_mul(0x297A_2D39) >> 8) as f32 / (1 << 24) as f32
}

/// Smooth noise in `0..1` over the ground, with features 16 cells across.
fn patches(cell: IVec3) -> f32 {
    let corner = |x, z| hash(IVec3::new((cell.x >> 4) + x, 0, (cell.z >> 4) + z));
    let [u, v] = [cell.x, cell.z].map(|v| (v & 15) as f32 / 16.0).map(|t| t * t * (3.0 - 2.0 * t));
    let along_x = |z| corner(0, z) * (1.0 - u) + corner(1, z) * u;
    along_x(0) * (1.0 - v) + along_x(1) * v
}

pub(super) fn linear(surface: Surface) -> Vec3A {
    let table = &*LINEAR;
    Vec3A::from([0, 1, 2].map(|i| table[usize::from(surface.colour[i])]))
}

/// The product of two colours, in linear light.
pub(super) fn tinted(colour: [u8; 4], tint: [u8; 4]) -> [u8; 4] {
    let [r, g, b] = match (colour, tint) {
        ([r, g, b, _], [255, 255, 255, _]) | ([255, 255, 255, _], [r, g, b, _]) => [r, g, b],
        _ => to_srgb(Vec3A::from(
            [0, 1, 2].map(|i| LINEAR[usize::from(colour[i])] * LINEAR[usize::from(tint[i])]),
        )),
    };
    [r, g, b, (u16::from(colour[3]) * u16::from(tint[3]) / 255) as u8]
}

/// The share of light that a surface in `cell` gives back.
pub(super) fn albedo(surface: Surface, cell: IVec3) -> Vec3A {
    let colour = linear(surface);
    if !surface.natural {
        return colour;
    }
    // Green ground dries towards yellow in patches; grey ground only lightens.
    let dryness = Vec3A::new(0.2 + 1.1 * (colour.y - colour.x).max(0.0), 0.2, 0.1);
    colour * (1.0 + dryness * (patches(cell) - 0.5)) * (0.955 + 0.09 * hash(cell))
}

/// Rolls highlights off softly, and leaves the rest as it is.
pub(super) fn expose(light: Vec3A) -> Vec3A {
    const KNEE: f32 = 0.7;
    let over = (light - KNEE).max(Vec3A::ZERO);
    light.min(Vec3A::splat(KNEE)) + over / (1.0 + over / (1.0 - KNEE))
}

pub(super) fn to_srgb(light: Vec3A) -> [u8; 3] {
    let encode = |v: f32| if v <= 0.003_130_8 { v * 12.92 } else { 1.055 * v.powf(1.0 / 2.4) - 0.055 };
    light.to_array().map(|v| (encode(v) * 255.0 + 0.5) as u8)
}
