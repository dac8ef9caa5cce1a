//! Where a corner lies: at the mean of the points where the surface passes between the eight cells around it.

use super::rows::{Cells, Rows};
use super::{SIDE, SmoothCell, SmoothMesh, corner_index, ones};
use std::array::from_fn;
use tilecraft_grid::Fill;

const FULL: i16 = Fill::STEPS as i16;
const HALF: f32 = FULL as f32 / 2.0;

/// One value for each of the four columns around a corner, at `x + 2z`.
type Four<T> = [T; 4];

/// Adds the vertices of a block, and notes their numbers.
pub(super) fn place(cells: Cells<'_>, rows: &Rows, numbers: &mut Vec<u16>, out: &mut SmoothMesh) {
    numbers.resize(corner_index([SIDE; 3]) + 1, 0);
    let ([width, height, depth], origin, first) = (cells.size(), cells.origin(), out.positions.len());
    for y in 0..=height {
        for z in 0..=depth {
            let corners = rows.on_surface(y, z, width);
            if corners == 0 {
                continue;
            }
            let square = rows.touching(y, z, |row| row.square);
            let lines: [[_; 2]; 4] = from_fn(|up| {
                from_fn(|across| &cells.all[cells.index([0, y + up, z + across])..][..width + 2])
            });
            for x in ones(corners).take_while(|x| *x <= width) {
                let layer = |up: usize| -> Four<SmoothCell> { from_fn(|i| lines[up][i / 2][x + i % 2]) };
                let layers = [layer(0), layer(1), layer(2), layer(3)];
                let steps = |up: usize| from_fn(|i| layers[up][i].steps());
                let (mut offset, normal) = solve([steps(0), steps(1), steps(2), steps(3)]);
                let tops: Four<u16> = from_fn(|i| layers.iter().fold(0, |top, layer| layer[i].skin_or(top)));
                if tops != [tops[0]; 4] {
                    offset = on_border(offset, normal, tops);
                }
                let offset = if square >> x & 1 == 0 { offset } else { [0.0; 3] };
                numbers[corner_index([x, y, z])] = (out.positions.len() - first) as u16;
                out.positions.push(from_fn(|i| origin[i] + [x, y, z][i] as u8 as f32 + offset[i]));
                out.normals.push(normal);
            }
        }
    }
}

/// Slides a vertex along the surface to the border between the materials on top of its columns. It goes toward a column
/// that is alone of its material, so a slanting border is a straight line. Steep ground is left as it is.
#[cold]
fn on_border(offset: [f32; 3], normal: [f32; 3], tops: Four<u16>) -> [f32; 3] {
    if tops.contains(&0) {
        return offset;
    }
    let is_alone = |i: &usize| tops.iter().filter(|own| **own == tops[*i]).count() == 1;
    let toward = |bit: usize| (0..4).filter(is_alone).map(|i| (i >> bit & 1) as f32 * 0.5 - 0.25).sum::<f32>();
    // Not all the way, or the two vertices at a step in the cells would become one.
    let share = ((normal[1] - 0.5) * 5.0).clamp(0.0, 0.9);
    let [x, z] = [(toward(0) - offset[0]) * share, (toward(1) - offset[2]) * share];
    let y = -(normal[0] * x + normal[2] * z) / normal[1].max(0.5);
    [offset[0] + x, offset[1] + y, offset[2] + z]
}

/// How far the ground stands above the bottom of a cell, as far as the cells above and below it tell. Between columns
/// this is linear on slopes of up to two cells in one, and the fill alone only on those of up to one.
#[inline(always)]
fn heights([below, own, above]: [Four<i16>; 3]) -> Four<f32> {
    let more = |i: usize| above[i] & -i16::from(own[i] == FULL);
    let less = |i: usize| (FULL - below[i]) & -i16::from(own[i] == 0);
    from_fn(|i| f32::from(own[i] + more(i) - less(i)) - HALF)
}

#[inline(always)]
fn sum([a, b, c, d]: Four<f32>) -> f32 {
    (a + c) + (b + d)
}

/// The offset of a vertex from its corner, and its normal, from the fills of four layers.
#[inline(always)]
fn solve([below, low, high, above]: [Four<i16>; 4]) -> ([f32; 3], [f32; 3]) {
    let [a, b] = [heights([below, low, high]), heights([low, high, above])];
    // The two ends of the four edges along each axis.
    let along_x = [[a[0], a[2], b[0], b[2]], [a[1], a[3], b[1], b[3]]];
    let along_z = [[a[0], a[1], b[0], b[1]], [a[2], a[3], b[2], b[3]]];
    let crossed = |[from, to]: [Four<f32>; 2]| -> Four<f32> {
        from_fn(|i| if from[i] * to[i] < 0.0 { 1.0 } else { 0.0 })
    };
    let (by_x, by_y, by_z) = (crossed(along_x), crossed([a, b]), crossed(along_z));
    // From the middle of the edge. No height is 0, so no sum of sizes is.
    let share = |[from, to]: [Four<f32>; 2]| -> Four<f32> {
        from_fn(|i| from[i].abs() / (from[i].abs() + to[i].abs()) - 0.5)
    };
    let (at_x, at_z) = (share(along_x), share(along_z));
    let at_y: Four<f32> =
        from_fn(|i| (f32::from(low[i] + high[i]) / f32::from(FULL) - 1.0) * 1f32.copysign(a[i]));
    let (first, second) = ([-0.5, 0.5, -0.5, 0.5], [-0.5, -0.5, 0.5, 0.5]);
    let total = |x: Four<f32>, y: Four<f32>, z: Four<f32>| {
        sum(from_fn(|i| by_x[i] * x[i] + by_y[i] * y[i] + by_z[i] * z[i]))
    };
    let scale = total([1.0; 4], [1.0; 4], [1.0; 4]).max(1.0).recip();
    let offset = [total(at_x, first, first), total(second, at_y, second), total(first, second, at_z)];

    let fall = |[from, to]: [Four<f32>; 2]| sum(from_fn(|i| from[i] - to[i]));
    // Where it falls no way, as in a chequer, it faces up.
    let [x, y, z] = [fall(along_x), fall([a, b]) + 1e-3, fall(along_z)];
    let length = (x * x + y * y + z * z).sqrt().recip();
    (offset.map(|v| v * scale), [x * length, y * length, z * length])
}
