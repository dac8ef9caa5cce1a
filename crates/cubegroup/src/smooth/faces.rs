//! The triangles between the corners of a block, and the water that reaches over its banks.

use super::cell::{SMOOTH, WATER};
use super::rows::{Cells, Rows};
use super::{SmoothMesh, corner_index, ones};
use tilecraft_grid::MaterialId;

/// For each face of a cell, its corners anticlockwise from outside, as `x + 2y + 4z`.
const CORNERS: [[usize; 4]; 6] =
    [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];

/// How far water dips under its bank, so that it does not lie in one plane with level ground.
const DIP: f32 = 0.06;

/// The faces at one vertex: the highest of their materials, how many have that, and how many there are.
#[derive(Clone, Copy, Default)]
struct Meeting {
    highest: u32,
    alike: u8,
    all: u8,
}

#[derive(Default)]
pub(super) struct Faces {
    quads: Vec<([u16; 4], u32)>,
    meetings: Vec<Meeting>,
}

impl Faces {
    /// Adds the triangles of a block, whose vertices begin at `first`.
    pub(super) fn join(
        &mut self,
        cells: Cells<'_>,
        rows: &Rows,
        (numbers, first): (&[u16], usize),
        material: &impl Fn(u8) -> MaterialId,
        out: &mut SmoothMesh,
    ) {
        self.find(cells, rows, numbers, material);
        let positions = &out.positions[first..];
        let is_mixed = self.quads.iter().any(|quad| quad.1 != self.quads[0].1);
        if is_mixed {
            self.meet(positions.len());
        }
        out.triangles.reserve(2 * self.quads.len());
        out.materials.reserve(2 * self.quads.len());
        for &(corners, own) in &self.quads {
            // A corner that the three other faces surround goes to them, so a slanting border is a straight line.
            let taken = corners.map(|corner| match self.meetings.get(usize::from(corner)) {
                Some(&Meeting { highest, alike: 3, all: 4 }) if is_mixed => highest,
                _ => own,
            });
            let span = |from: usize| {
                let [a, b] = [from, from + 2].map(|i| positions[usize::from(corners[i])]);
                (0..3).map(|i| (a[i] - b[i]) * (a[i] - b[i])).sum::<f32>()
            };
            let [even, odd] = [0, 1].map(|i| (taken[i] != own) | (taken[i + 2] != own));
            let turn = usize::from(if even == odd { span(1) < span(0) } else { even });
            let [a, b, c, d] = [0, 1, 2, 3].map(|i| first as u32 + u32::from(corners[(i + turn) % 4]));
            out.triangles.extend_from_slice(&[[a, b, c], [a, c, d]]);
            let halves = if even == odd { [own; 2] } else { [taken[1 + turn], taken[(3 + turn) % 4]] };
            out.materials.extend_from_slice(&halves.map(MaterialId));
        }
    }

    fn find(&mut self, cells: Cells<'_>, rows: &Rows, numbers: &[u16], material: &impl Fn(u8) -> MaterialId) {
        self.quads.clear();
        let [width, height, depth] = cells.size();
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
                    let offsets = CORNERS[face].map(|i| corner + corner_index([i & 1, i >> 1 & 1, i >> 2]));
                    for x in ones((own & !covered) >> 1) {
                        // A thin layer is no more than half of its cell, and is what shows all the same.
                        let beyond = cells.all[(start + x).wrapping_add_signed(strides[face])];
                        let shown = if beyond.has(SMOOTH) { beyond } else { cells.all[start + x] };
                        self.quads
                            .push((offsets.map(|offset| numbers[offset + x]), material(shown.material()).0));
                    }
                }
            }
        }
    }

    fn meet(&mut self, vertices: usize) {
        self.meetings.clear();
        self.meetings.resize(vertices, Meeting::default());
        for &(corners, own) in &self.quads {
            for corner in corners {
                let Meeting { highest, alike, all } = &mut self.meetings[usize::from(corner)];
                *alike = *alike * u8::from(own <= *highest) + u8::from(own >= *highest);
                (*highest, *all) = (own.max(*highest), *all + 1);
            }
        }
    }
}

/// Carries the top of water over each smooth cell next to it, since the ground there draws back from the cell's side.
pub(super) fn shores(
    cells: Cells<'_>,
    rows: &Rows,
    material: &impl Fn(u8) -> MaterialId,
    out: &mut SmoothMesh,
) {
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
            out.materials.extend([material(water.material()); 2]);
        }
    }
}
