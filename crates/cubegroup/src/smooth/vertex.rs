//! Where a corner lies: at the mean of the points where the surface passes between the eight cells around it.
//!
//! Corners are collected in batches and worked out with no branch, so the compiler takes many in each instruction.

use super::cell::SmoothCell;
use super::rows::{Cells, Rows};
use super::{SIDE, SmoothMesh, corner_index, ones};
use tilecraft_grid::Fill;

const FULL: i32 = Fill::STEPS as i32;
const HALF: f32 = FULL as f32 / 2.0;
/// How many corners a batch holds, and how many the widest instruction takes.
const BATCH: usize = 256;
const LANES: usize = 16;

/// One value for each of the four columns around a corner, at `x + 2z`.
type Four<T> = [T; 4];

/// The library's `from_fn` is not always inlined, and would then lack the kernel's instructions.
#[inline(always)]
fn four<T>(each: impl Fn(usize) -> T) -> Four<T> {
    [each(0), each(1), each(2), each(3)]
}

pub(super) struct Batch {
    /// For each of four layers and two rows, the two cells beside each corner.
    pairs: [[u32; BATCH]; 8],
    /// A byte each: x, y and z, and whether it stays where a cube has it.
    corners: [u32; BATCH],
    /// The parts of each position, and then of each normal.
    solved: [[f32; BATCH]; 6],
}

impl Default for Batch {
    fn default() -> Self {
        Self { pairs: [[0; _]; _], corners: [0; _], solved: [[0.0; _]; _] }
    }
}

impl Batch {
    /// Adds the vertices of a block, and notes their numbers.
    #[inline(always)]
    pub(super) fn place(&mut self, cells: Cells<'_>, rows: &Rows, numbers: &mut [u16], out: &mut SmoothMesh) {
        let ([width, height, depth], mut count, mut number) = (cells.size(), 0, 0);
        for y in 0..=height {
            for z in 0..=depth {
                let corners = rows.on_surface(y, z, width);
                if corners == 0 {
                    continue;
                }
                if count + SIDE >= BATCH {
                    self.solve(std::mem::take(&mut count), cells.origin(), out);
                }
                let square = rows.touching(y, z, |row| row.square);
                let line = |up: usize, across: usize| {
                    &cells.all[cells.index([0, y + up, z + across])..][..width + 2]
                };
                let lines = [four(|up| line(up, 0)), four(|up| line(up, 1))];
                for x in ones(corners) {
                    let (x, place) = (x.min(width), count % BATCH);
                    for (i, pairs) in self.pairs.iter_mut().enumerate() {
                        let line = lines[i % 2][i / 2];
                        pairs[place] = u32::from(line[x].0) | u32::from(line[x + 1].0) << 16;
                    }
                    self.corners[place] =
                        u32::from_le_bytes([x as u8, y as u8, z as u8, (square >> x & 1) as u8]);
                    numbers[corner_index([x, y, z])] = number;
                    (count, number) = (count + 1, number + 1);
                }
            }
        }
        self.solve(count, cells.origin(), out);
    }

    #[inline(always)]
    fn solve(&mut self, count: usize, origin: [f32; 3], out: &mut SmoothMesh) {
        let (Self { pairs, corners, solved }, count) = (self, count.min(BATCH));
        for i in 0..count.next_multiple_of(LANES).min(BATCH) {
            let layers =
                four(|up| four(|column| pairs[2 * up + column / 2][i] >> (column % 2 * 16) & 0xffff));
            let (offset, normal) =
                on_surface(four(|up| four(|column| SmoothCell::steps_of(layers[up][column]))));
            let skin = |column: usize| (0..4).fold(0, |top, up| SmoothCell::skin_of(layers[up][column], top));
            let offset = on_border(offset, normal, four(skin));
            for axis in 0..3 {
                let corner = origin[axis] + (corners[i] >> (8 * axis) & 0xff) as i32 as f32;
                solved[axis][i] = corner + if corners[i] >> 24 == 0 { offset[axis] } else { 0.0 };
                solved[3 + axis][i] = normal[axis];
            }
        }
        let [x, y, z, u, v, w] = &*solved;
        out.positions.extend((0..count).map(|i| [x[i], y[i], z[i]]));
        out.normals.extend((0..count).map(|i| [u[i], v[i], w[i]]));
    }
}

/// Slides a vertex along the surface to the border between the materials on top of its columns, if there is one. It goes
/// toward a column that is alone of its material, so a slanting border is a straight line. Steep ground is left as it is.
#[inline(always)]
fn on_border(offset: [f32; 3], normal: [f32; 3], [a, b, c, d]: Four<u32>) -> [f32; 3] {
    let is_alone =
        |own: u32, [p, q, r]: [u32; 3]| if (own != p) & (own != q) & (own != r) { 0.25 } else { 0.0 };
    let pulls =
        [is_alone(a, [b, c, d]), is_alone(b, [a, c, d]), is_alone(c, [a, b, d]), is_alone(d, [a, b, c])];
    let is_border = ((a != b) | (a != c) | (a != d)) & (a != 0) & (b != 0) & (c != 0) & (d != 0);
    // Not all the way, or the two vertices at a step in the cells would become one.
    let share = if is_border { ((normal[1] - 0.5) * 5.0).clamp(0.0, 0.9) } else { 0.0 };
    let x = (pulls[1] + pulls[3] - pulls[0] - pulls[2] - offset[0]) * share;
    let z = (pulls[2] + pulls[3] - pulls[0] - pulls[1] - offset[2]) * share;
    let y = -(normal[0] * x + normal[2] * z) / if normal[1] > 0.5 { normal[1] } else { 1.0 };
    [offset[0] + x, offset[1] + y, offset[2] + z]
}

/// How far the ground stands above the bottom of a cell, as far as the cells above and below it tell. Between columns
/// this is linear on slopes of up to two cells in one, and the fill alone only on those of up to one.
#[inline(always)]
fn heights([below, own, above]: [Four<i32>; 3]) -> Four<f32> {
    let more = |i: usize| above[i] & -i32::from(own[i] == FULL);
    let less = |i: usize| (FULL - below[i]) & -i32::from(own[i] == 0);
    four(|i| (own[i] + more(i) - less(i)) as f32 - HALF)
}

#[inline(always)]
fn sum([a, b, c, d]: Four<f32>) -> f32 {
    (a + c) + (b + d)
}

/// The offset of a vertex from its corner, and its normal, from the fills of four layers.
#[inline(always)]
fn on_surface([below, low, high, above]: [Four<i32>; 4]) -> ([f32; 3], [f32; 3]) {
    let [a, b] = [heights([below, low, high]), heights([low, high, above])];
    // The two ends of the four edges along each axis.
    let along_x = [[a[0], a[2], b[0], b[2]], [a[1], a[3], b[1], b[3]]];
    let along_z = [[a[0], a[1], b[0], b[1]], [a[2], a[3], b[2], b[3]]];
    let crossed = |[from, to]: [Four<f32>; 2]| four(|i| if from[i] * to[i] < 0.0 { 1.0 } else { 0.0 });
    let (by_x, by_y, by_z) = (crossed(along_x), crossed([a, b]), crossed(along_z));
    // From the middle of the edge. No height is 0, so no sum of sizes is.
    let share = |[from, to]: [Four<f32>; 2]| four(|i| from[i].abs() / (from[i].abs() + to[i].abs()) - 0.5);
    let at_y = four(|i| ((low[i] + high[i]) as f32 * (1.0 / FULL as f32) - 1.0) * 1f32.copysign(a[i]));
    let along = |by: Four<f32>, at: Four<f32>| sum(four(|i| by[i] * at[i]));
    // Across its own axis, an edge lies half a cell to one side.
    let first = |[p, q, r, s]: Four<f32>| (q + s) - (p + r);
    let second = |[p, q, r, s]: Four<f32>| (r + s) - (p + q);
    let count = sum(by_x) + sum(by_y) + sum(by_z);
    let scale = 1.0 / if count > 0.0 { count } else { 1.0 };
    let offset = [
        (along(by_x, share(along_x)) + 0.5 * (first(by_y) + first(by_z))) * scale,
        (along(by_y, at_y) + 0.5 * (second(by_x) + second(by_z))) * scale,
        (along(by_z, share(along_z)) + 0.5 * (first(by_x) + second(by_y))) * scale,
    ];

    // Where it falls no way, as in a chequer, it faces up.
    let both = four(|i| a[i] + b[i]);
    let [x, y, z] = [-first(both), sum(a) - sum(b) + 1e-3, -second(both)];
    let length = 1.0 / (x * x + y * y + z * z).sqrt();
    (offset, [x * length, y * length, z * length])
}
