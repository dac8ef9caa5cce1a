//! Lower levels of detail.
//!
//! The vertices in each group of cells become one, at their mean. Those on the block's sides stay, so that it meets its
//! neighbours at any level, and so do those under roads and buildings, which the ground would otherwise bury.

use super::rows::{Cells, Rows};
use super::{SmoothMesh, ones};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Simplifier {
    by_group: FxHashMap<[usize; 4], u32>,
    /// For each old vertex, its new one.
    numbers: Vec<u32>,
    /// For each new vertex, the sums of positions and of normals, and how many are summed.
    sums: Vec<([f32; 3], [f32; 3], f32)>,
}

impl Simplifier {
    /// For the block whose vertices and triangles begin at `first`.
    pub(super) fn simplify(
        &mut self,
        cells: Cells<'_>,
        rows: &Rows,
        level: u8,
        first: [usize; 2],
        out: &mut SmoothMesh,
    ) {
        self.by_group.clear();
        self.numbers.clear();
        self.sums.clear();
        let [width, height, depth] = cells.size();
        for (y, z) in (0..=height).flat_map(|y| (0..=depth).map(move |z| (y, z))) {
            let sides = if y % height == 0 || z % depth == 0 { u64::MAX } else { 1 | 1 << width };
            let fixed = sides | rows.touching(y, z, |row| row.held);
            for x in ones(rows.on_surface(y, z, width)) {
                let (old, new) = (first[0] + self.numbers.len(), self.sums.len() as u32);
                let (position, normal) = (out.positions[old], out.normals[old]);
                // The two sides of a thin ledge stay apart.
                let group = [x >> level, y >> level, z >> level, usize::from(normal[1] < -0.1)];
                let number =
                    if fixed >> x & 1 == 1 { new } else { *self.by_group.entry(group).or_insert(new) };
                self.sums.resize(self.sums.len() + usize::from(number == new), Default::default());
                let sum = &mut self.sums[number as usize];
                let add = |a: [f32; 3], b: [f32; 3]| [0, 1, 2].map(|i| a[i] + b[i]);
                *sum = (add(sum.0, position), add(sum.1, normal), sum.2 + 1.0);
                self.numbers.push(first[0] as u32 + number);
            }
        }
        out.positions.splice(first[0].., self.sums.iter().map(|(sum, _, count)| sum.map(|v| v / count)));
        out.normals.truncate(first[0]);
        out.normals.extend(self.sums.iter().map(|&(_, [x, y, z], _)| {
            let length = (x * x + y * y + z * z).sqrt();
            if length > 1e-3 { [x / length, y / length, z / length] } else { [0.0, 1.0, 0.0] }
        }));
        let mut kept = first[1];
        for old in first[1]..out.triangles.len() {
            let new @ [a, b, c] = out.triangles[old].map(|index| self.numbers[index as usize - first[0]]);
            (out.triangles[kept], out.materials[kept]) = (new, out.materials[old]);
            kept += usize::from(a != b && b != c && a != c);
        }
        out.triangles.truncate(kept);
        out.materials.truncate(kept);
    }
}
