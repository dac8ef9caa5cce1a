//! Lower levels of detail: a block with each group of cells made all alike.
//!
//! The inside only grows and the border only shrinks, which is why levels meet without holes.

use super::block::{Block, Cells, new_cells, padded_index};
use super::palette::{Class, Palette};
use std::ops::Range;
use tilecraft_grid::{Corners, Cube, Face};

type Group = [Range<usize>; 3];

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
        for y in spans(1) {
            for z in spans(2) {
                for x in spans(0) {
                    let group = [x, y.clone(), z.clone()];
                    let cube = topmost(block, palette, &group);
                    if cube != 0 {
                        self.fill(&group, cube, palette);
                        self.fill_border(block, palette, &group);
                    }
                }
            }
        }
        (Block { cells: &self.cells, area: block.area }, &self.palette)
    }

    fn fill_border(&mut self, block: Block<'_>, palette: &Palette, group: &Group) {
        for face in Face::ALL {
            let (axis, mut beyond) = (face.axis(), group.clone());
            let layer = if face.is_positive() { group[axis].end } else { group[axis].start - 1 };
            if layer == 0 || layer == block.size()[axis] + 1 {
                beyond[axis] = layer..layer + 1;
                if let Some(cube) = covering(block, palette, &beyond) {
                    self.fill(&beyond, cube, palette);
                }
            }
        }
    }

    fn fill(&mut self, group: &Group, original: u16, palette: &Palette) {
        let index = &mut self.indices[usize::from(original)];
        if *index == 0 {
            let cube = Cube { materials: palette.materials[usize::from(original)], corners: Corners::PLAIN };
            let is_transparent = |material| {
                Face::ALL.iter().any(|&face| {
                    cube.material(face) == material && palette.entry(original).is_transparent(face)
                })
            };
            *index = self
                .palette
                .push_turned(&cube, is_transparent)
                .expect("the original palette held this and more");
        }
        rows(group).for_each(|row| self.cells[row].fill(*index));
    }
}

/// The rows of a group, from the top down.
fn rows([xs, ys, zs]: &Group) -> impl Iterator<Item = Range<usize>> {
    let row = |y, z| padded_index([xs.start, y, z])..padded_index([xs.end, y, z]);
    ys.clone().rev().flat_map(move |y| zs.clone().map(move |z| row(y, z)))
}

/// The topmost opaque cube, or else the topmost of any kind, or else 0.
fn topmost(block: Block<'_>, palette: &Palette, group: &Group) -> u16 {
    let mut found = 0;
    for &cell in rows(group).flat_map(|row| &block.cells[row]).filter(|cell| **cell != 0) {
        let entry = palette.entry(cell);
        if entry.is_opaque() {
            return cell;
        } else if found == 0 && entry.class != Class::Empty {
            found = cell;
        }
    }
    found
}

/// A cube that hides no more than every cell of the group does: solid if all are, or the one clear
/// cube that is there with them.
fn covering(block: Block<'_>, palette: &Palette, group: &Group) -> Option<u16> {
    let (mut solid, mut clear) = (None, None);
    for &cell in rows(group).flat_map(|row| &block.cells[row]) {
        match palette.entry(cell).class {
            Class::Solid => solid = Some(cell),
            Class::Clear if *clear.get_or_insert(cell) == cell => {}
            _ => return None,
        }
    }
    clear.or(solid)
}
