//! A valley between mountains, from noise.

use crate::Terrain;

/// Columns each way.
const SIDE: u32 = 512;
/// The y of the top cell of the valley's floor.
pub(super) const FLOOR: i32 = 12;
/// The column that the countryside is laid around.
pub(super) const MIDDLE: [i32; 2] = [256, 330];

fn ease(t: f32) -> f32 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Smooth noise in `0..1`, with features `size` columns across.
fn noise(seed: u32, x: f32, z: f32, size: f32) -> f32 {
    // Turning the lattice keeps its ridges from lining up with the cells.
    let (x, z) = ((0.8 * x + 0.6 * z) / size + 100.0, (0.8 * z - 0.6 * x) / size + 100.0);
    let corner = |dx: u32, dz: u32| {
        let bits =
            (x as u32 + dx).wrapping_mul(0x9E37_79B1) ^ (z as u32 + dz).wrapping_mul(0x85EB_CA77) ^ seed;
        let bits = (bits ^ bits >> 15).wrapping_mul(0x2C1B_3C6D);
        ((bits ^ bits >> 13).wrapping_mul(0x297A_2D39) >> 8) as f32 / (1 << 24) as f32
    };
    let along_x = |dz| corner(0, dz) + (corner(1, dz) - corner(0, dz)) * ease(x.fract());
    along_x(0) + (along_x(1) - along_x(0)) * ease(z.fract())
}

/// A valley of 512x512 columns, with a gentle floor that runs along z between snowy ridges.
pub fn valley() -> Terrain {
    let top = |x: u32, z: u32| {
        let (u, v) = (x as f32 - MIDDLE[0] as f32, z as f32 - MIDDLE[1] as f32);
        // The valley narrows towards its head, at low z.
        let inland = u.abs() + 0.55 * (-v - 25.0).max(0.0) + 26.0 * (noise(1, u, v, 46.0) - 0.5);
        let ridge = |seed, size| 1.0 - (2.0 * noise(seed, u, v, size) - 1.0).abs();
        let peaks = 0.3 + 0.5 * ridge(2, 90.0) + 0.2 * ridge(3, 37.0) + 0.08 * noise(4, u, v, 14.0);
        let mountains = 62.0 * ease((inland - 38.0) / 120.0) * peaks;
        let terraces = 3.4 * ease((u.abs() - 12.0) / 40.0) * noise(5, u, v, 30.0);
        Some(FLOOR + (mountains + terraces) as i32)
    };
    Terrain::from_fn(SIDE, SIDE, top).with_snow_line(FLOOR + 42)
}
