//! Smooth noise over the ground.

/// From 0 at `t = 0` to 1 at `t = 1`, with no slope at either end.
pub(crate) fn ease(t: f32) -> f32 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// A number in `0..1` that changes smoothly from column to column, with features `size` across.
pub(crate) fn noise(seed: u32, x: f32, z: f32, size: f32) -> f32 {
    // Turning the lattice keeps its ridges from lining up with the cells.
    let [x, z] = [0.8 * x + 0.6 * z, 0.8 * z - 0.6 * x].map(|v| v / size + 100.0);
    let corner = |dx: u32, dz: u32| {
        let [x, z] = [(x, dx), (z, dz)].map(|(v, step)| (v.floor() as i64 as u32).wrapping_add(step));
        let bits = x.wrapping_mul(0x9E37_79B1) ^ z.wrapping_mul(0x85EB_CA77) ^ seed;
        let bits = (bits ^ bits >> 15).wrapping_mul(0x2C1B_3C6D);
        ((bits ^ bits >> 13).wrapping_mul(0x297A_2D39) >> 8) as f32 / (1 << 24) as f32
    };
    let along_x = |dz| corner(0, dz) + (corner(1, dz) - corner(0, dz)) * ease(x - x.floor());
    along_x(0) + (along_x(1) - along_x(0)) * ease(z - z.floor())
}
