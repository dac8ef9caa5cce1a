//! A valley between mountains, from noise.

use crate::Terrain;
use crate::noise::{ease, noise};

/// Columns each way.
const SIDE: u32 = 512;
/// The y of the top cell of the valley's floor.
pub(super) const FLOOR: i32 = 12;
/// The column that the countryside is laid around.
pub(super) const MIDDLE: [i32; 2] = [270, 440];

/// A valley of 512x512 columns, with a gentle floor that runs along z between snowy ridges.
pub fn valley() -> Terrain {
    Terrain::from_fn(SIDE, SIDE, |x, z| Some(FLOOR + rise(x, z) as i32)).with_snow_line(FLOOR + 40)
}

/// The [`valley`] as smooth ground.
pub fn smooth_valley() -> Terrain {
    let height = |x, z| Some(f64::from(FLOOR + 1) + f64::from(rise(x, z)));
    Terrain::smooth(SIDE, SIDE, height).with_snow_line(FLOOR + 40)
}

/// How far a column lies above the valley's floor.
fn rise(x: u32, z: u32) -> f32 {
    let (u, v) = (x as f32 - MIDDLE[0] as f32, z as f32 - MIDDLE[1] as f32);
    // The valley bends to the left, and closes at its head under the highest peaks.
    let upstream = (-v).max(0.0);
    let across = (u + 0.3 * (upstream - 40.0).max(0.0)).abs() + 22.0 * (noise(1, u, v, 46.0) - 0.5);
    let ridge = |seed, size| 1.0 - (2.0 * noise(seed, u, v, size) - 1.0).abs();
    let peaks = 0.2 + 0.52 * ridge(2, 95.0) + 0.22 * ridge(3, 41.0) + 0.08 * noise(4, u, v, 13.0);
    let inland = ease((across - 30.0) / 130.0).max(ease((upstream - 150.0) / 150.0));
    let mountains = (40.0 + 32.0 * ease(upstream / 300.0)) * inland * peaks;
    let terraces = 3.6 * ease((u.abs() - 9.0) / 34.0) * noise(5, u, v, 30.0);
    mountains + terraces
}
