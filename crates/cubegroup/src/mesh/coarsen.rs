//! Lower levels of detail: a block with each group of cells made all alike.
//!
//! The inside only grows and the border only shrinks, which is why levels meet without holes.

use super::block::{Block, Cells, SIDE, STRIDES, new_cells, padded_index};
use super::palette::{Class, Palette};
use std::ops::Range;
use tilecraft_grid::{Corners, Cube, Face};

type Group = [Range<usize>; 3];

/// The most groups in a row, which is at level 1.
const GROUPS: usize = SIDE / 2;

pub(super) struct Coarsener {
    cells: Box<Cells>,
    palette: Palette,
    /// The index in `palette` for each of the original palette; 0 until it is needed.
    indices: Vec<u16>,
}

impl Coarsener {
    pub(super) fn new() -> Self {
        Self { cells: new_cells(), palette: Palette::new(), indices: Vec::new() }
    }

    /// `block` at `level`, with a palette of plain cubes. Its indices must all be in `palette`.
    pub(super) fn coarsen(
        &mut self,
        block: Block<'_>,
        palette: &Palette,
        level: u8,
    ) -> (Block<'_>, &Palette) {
        self.cells.fill(0);
        self.palette.clear();
        self.indices.clear();
        self.indices.resize(palette.entries.len(), 0);
        let (size, side) = (block.size(), 1 << level);
        let spans =
            |axis: usize| (1..=size[axis]).step_by(side).map(move |v| v..(v + side).min(size[axis] + 1));
        for ys in spans(1) {
            for zs in spans(2) {
                let cubes = topmost(block, palette, [&ys, &zs], level);
                if cubes == [0; GROUPS] {
                    continue;
                }
                let indices = cubes.map(|cube| self.index(cube, palette));
                let row: [u16; SIDE] =
                    std::array::from_fn(|x| if x < size[0] { indices[x >> level] } else { 0 });
                for y in ys.clone() {
                    zs.clone()
                        .for_each(|z| self.cells[padded_index([1, y, z])..][..SIDE].copy_from_slice(&row));
                }
                let is_at_border =
                    [(1, &ys), (2, &zs)].iter().any(|(axis, span)| span.start == 1 || span.end > size[*axis]);
                for (xs, cube) in spans(0).zip(cubes) {
                    if cube != 0 && (is_at_border || xs.start == 1 || xs.end > size[0]) {
                        self.fill_border(block, palette, [xs, ys.clone(), zs.clone()]);
                    }
                }
            }
        }
        (Block { cells: &self.cells, area: block.area }, &self.palette)
    }

    #[inline]
    fn fill_border(&mut self, block: Block<'_>, palette: &Palette, group: Group) {
        let size = block.size();
        for (axis, [u, v]) in [[1, 2], [0, 2], [0, 1]].into_iter().enumerate() {
            let layers = [(group[axis].start == 1, 0), (group[axis].end > size[axis], size[axis] + 1)];
            for (_, layer) in layers.into_iter().filter(|(is_border, _)| *is_border) {
                let at = |a: usize, b: usize| layer * STRIDES[axis] + a * STRIDES[u] + b * STRIDES[v];
                let mut cover = Cover::default();
                let covers = group[v]
                    .clone()
                    .all(|b| group[u].clone().all(|a| cover.add(block.cells[at(a, b)], palette)));
                if covers {
                    let index = self.index(if cover.clear == 0 { cover.solid } else { cover.clear }, palette);
                    group[v]
                        .clone()
                        .for_each(|b| group[u].clone().for_each(|a| self.cells[at(a, b)] = index));
                }
            }
        }
    }

    /// The index of the plain cube that stands for one of the original palette.
    #[inline]
    fn index(&mut self, original: u16, palette: &Palette) -> u16 {
        if original != 0 && self.indices[usize::from(original)] == 0 {
            self.add(original, palette);
        }
        self.indices[usize::from(original)]
    }

    #[cold]
    fn add(&mut self, original: u16, palette: &Palette) {
        let cube = Cube { materials: palette.materials[usize::from(original)], corners: Corners::PLAIN };
        let is_transparent = |material| {
            Face::ALL
                .iter()
                .any(|&face| cube.material(face) == material && palette.entry(original).is_transparent(face))
        };
        let index = self.palette.push_turned(&cube, is_transparent);
        self.indices[usize::from(original)] = index.expect("the original palette held this and more");
    }
}

/// For each group of a row of them: the topmost opaque cube, or else the topmost of any kind, or else 0.
fn topmost(block: Block<'_>, palette: &Palette, [ys, zs]: [&Range<usize>; 2], level: u8) -> [u16; GROUPS] {
    let width = block.size()[0];
    let (mut cubes, mut open) = ([0; GROUPS], (1u32 << width.div_ceil(1 << level)) - 1);
    let mut last = &[0; SIDE][..width];
    for y in ys.clone().rev() {
        for z in zs.clone() {
            // Most rows are empty, or like the one before, and so have nothing new.
            let row = &block.cells[padded_index([1, y, z])..][..width];
            if row == std::mem::replace(&mut last, row) {
                continue;
            }
            for (group, cells) in row.chunks(1 << level).enumerate() {
                for &cell in cells {
                    if open >> group & 1 == 0 {
                        break;
                    }
                    let entry = palette.entry(cell);
                    if entry.is_opaque() {
                        (cubes[group], open) = (cell, open & !(1 << group));
                    } else if cubes[group] == 0 && entry.has_faces() {
                        cubes[group] = cell;
                    }
                }
            }
            if open == 0 {
                return cubes;
            }
        }
    }
    cubes
}

/// Finds a cube that hides no more than every cell of a group does: solid if all are, or the one clear cube
/// that is there with them.
#[derive(Default)]
struct Cover {
    solid: u16,
    clear: u16,
}

impl Cover {
    /// Takes a cell, and says whether there still is such a cube.
    #[inline]
    fn add(&mut self, cell: u16, palette: &Palette) -> bool {
        match palette.entry(cell).class {
            Class::Solid => self.solid = cell,
            Class::Clear if self.clear == 0 || self.clear == cell => self.clear = cell,
            _ => return false,
        }
        true
    }
}
