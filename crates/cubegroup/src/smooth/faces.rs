//! The triangles between the corners of a block, and the water that reaches over its banks.

use super::cell::{SMOOTH, WATER};
use super::rows::{Cells, Rows};
use super::{Materials, SmoothMesh, corner_index, ones};

/// For each face of a cell, its corners anticlockwise from outside, by their distance from its first.
const CORNERS: [[usize; 4]; 6] = {
    let [x, y, z] = [corner_index([1, 0, 0]), corner_index([0, 1, 0]), corner_index([0, 0, 1])];
    [
        [0, z, y + z, y],
        [x, x + y, x + y + z, x + z],
        [0, x, x + z, z],
        [y, y + z, x + y + z, x + y],
        [0, y, x + y, x],
        [z, x + z, x + y + z, y + z],
    ]
};

/// How far water dips under its bank, so that it does not lie in one plane with level ground.
const DIP: f32 = 0.06;

/// Adds the triangles of a block, whose vertices begin at `first`.
#[inline(always)]
pub(super) fn join(
    cells: Cells<'_>,
    rows: &Rows,
    (numbers, first): (&[u16], usize),
    materials: &Materials,
    out: &mut SmoothMesh,
) {
    let ([width, height, depth], positions) = (cells.size(), &out.positions[first..]);
    let strides =
        [-1, 1, -(cells.layer as isize), cells.layer as isize, -(cells.row as isize), cells.row as isize];
    for y in 0..height {
        for z in 0..depth {
            let row = rows.at(y + 2, z + 1);
            let own = row.solid & row.smooth & ((2 << width) - 2);
            if own == 0 {
                continue;
            }
            let [down, up, back, front] = [(y + 1, z + 1), (y + 3, z + 1), (y + 2, z), (y + 2, z + 2)]
                .map(|(y, z)| rows.at(y, z).solid);
            let (start, corner) = (cells.index([1, y + 2, z + 1]), corner_index([0, y, z]));
            for (face, covered) in
                [row.solid << 1, row.solid >> 1, down, up, back, front].into_iter().enumerate()
            {
                for x in ones((own & !covered) >> 1) {
                    // A thin layer is no more than half of its cell, and is what shows all the same.
                    let beyond = cells.all[(start + x).wrapping_add_signed(strides[face])];
                    let shown = if beyond.has(SMOOTH) { beyond } else { cells.all[start + x] };
                    let number = |i: usize| usize::from(numbers[corner + x + CORNERS[face][i]]);
                    let corners = [number(0), number(1), number(2), number(3)];
                    let span = |from: usize| {
                        let ([a, b, c], [d, e, f]) = (positions[corners[from]], positions[corners[from + 2]]);
                        (a - d) * (a - d) + (b - e) * (b - e) + (c - f) * (c - f)
                    };
                    // It is cut along the shorter diagonal.
                    let (is_turned, [a, b, c, d]) =
                        (span(1) < span(0), corners.map(|own| (first + own) as u32));
                    let [from, to] = [(b, a), (d, c)].map(|(odd, even)| if is_turned { odd } else { even });
                    out.triangles.extend_from_slice(&[[a, b, to], [from, c, d]]);
                    out.materials.extend_from_slice(&[materials[shown.material()]; 2]);
                }
            }
        }
    }
}

/// Carries the top of water over each smooth cell next to it, since the ground there draws back from the cell's side.
pub(super) fn shores(cells: Cells<'_>, rows: &Rows, materials: &Materials, out: &mut SmoothMesh) {
    let ([width, height, depth], origin) = (cells.size(), cells.origin());
    let top = |y: usize, z: usize| rows.at(y + 2, z).water & !rows.at(y + 3, z).water;
    for (y, z) in (0..height).flat_map(|y| (0..depth).map(move |z| (y, z))) {
        let wet = [0, 1].map(|side| top(y, z + side) | top(y, z + side + 1)).map(|cells| cells | cells >> 1);
        let any = wet[0] | wet[1];
        for x in ones((any | any >> 1) & rows.at(y + 2, z + 1).smooth >> 1 & ((1 << width) - 1)) {
            let around = (0..9).map(|i| cells.all[cells.index([x + i % 3, y + 2, z + i / 3])]);
            let Some(water) = around.into_iter().find(|cell| cell.has(WATER)) else { continue };
            let first = out.positions.len() as u32;
            out.positions.extend([[0, 0], [0, 1], [1, 1], [1, 0]].map(|[dx, dz]| {
                let dip = if wet[dz] >> (x + dx) & 1 == 0 { DIP } else { 0.0 };
                [origin[0] + (x + dx) as f32, origin[1] + (y + 1) as f32 - dip, origin[2] + (z + dz) as f32]
            }));
            out.normals.extend([[0.0, 1.0, 0.0]; 4]);
            out.triangles.extend([[0, 1, 2], [0, 2, 3]].map(|corners| corners.map(|i| first + i)));
            out.materials.extend([materials[water.material()]; 2]);
        }
    }
}
