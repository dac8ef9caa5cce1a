//! The grain of the ground, and exposure. The GPU's shader does the same.

use super::geometry::Surface;
use crate::light;
use glam::{IVec3, Vec3A};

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
    light::linear(surface.colour)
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
