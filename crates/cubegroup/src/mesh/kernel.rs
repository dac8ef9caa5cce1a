//! The order of the steps from a block to its quads, compiled once for each instruction set.

use super::block::{Block, index};
use super::cull::Rows;
use super::each::FaceList;
use super::looks::Faces;
use super::merge::Merger;
use super::occlusion::Occluders;
use super::quads::{PackedQuad, Pass, Quads};
use super::simd::{Kernel, Simd};
use super::special::Special;
use super::transpose::transpose_bits;
use super::{MeshOptions, Palette};
use tilecraft_grid::Face;

pub(super) struct Scratch {
    rows: Box<Rows>,
    special: Box<Special>,
    occluders: Box<Occluders>,
    list: FaceList,
    merger: Box<Merger>,
}

impl Scratch {
    pub(super) fn new() -> Self {
        Self {
            rows: Rows::new(),
            special: Special::new(),
            occluders: Occluders::new(),
            list: FaceList::new(),
            merger: Merger::new(),
        }
    }
}

/// Adds a block's faces to `out`. Gives false, and adds none, if it has an index that the palette
/// lacks.
pub(super) struct BlockJob<'a> {
    pub(super) block: Block<'a>,
    pub(super) palette: &'a Palette,
    pub(super) options: MeshOptions,
    pub(super) scratch: &'a mut Scratch,
    pub(super) out: &'a mut Quads,
}

impl Kernel for BlockJob<'_> {
    type Output = bool;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> bool {
        let Self {
            block,
            palette,
            options,
            scratch: Scratch { rows, special, occluders, list, merger },
            out,
        } = self;
        let highest = rows.scan(simd, block);
        let all_solid = highest <= palette.last_solid;
        if all_solid {
            rows.cull(block, None);
        } else if usize::from(highest) < palette.entries.len() {
            special.classify(simd, block, palette, rows);
            rows.cull(block, Some(&special.see_through));
            special.hide(simd, block, palette, rows);
        } else {
            return false;
        }
        if options.shades() {
            occluders.read(rows);
        }
        let shade = options.shades().then_some(&**occluders);

        let quads = &mut out.passes[Pass::Opaque as usize].packed;
        let start = quads.len();
        if options.greedy {
            merge_all(simd, (block, palette), shade, rows, merger, quads);
        } else {
            list.emit(simd, (block, palette), &rows.visible, quads);
        }
        if let Some(occluders) = shade {
            occluders.shade(&mut quads[start..]);
        }
        let is_transparent =
            |quad: PackedQuad| palette.entry(block.cells[index(quad.cell())]).is_transparent(quad.face());
        out.end_block(block.area.min(), (!all_solid).then_some(is_transparent));
        if !all_solid {
            special.emit_shaped(block, palette, shade, out);
        }
        true
    }
}

#[inline(always)]
fn merge_all(
    simd: impl Simd,
    (block, palette): (Block<'_>, &Palette),
    shade: Option<&Occluders>,
    rows: &mut Rows,
    merger: &mut Merger,
    out: &mut Vec<PackedQuad>,
) {
    // Where faces look alike just if their cells are equal, three comparisons a row find them all.
    let by_look = shade.is_some() || palette.shares_materials;
    if !by_look {
        rows.compare(simd, block);
    }
    let Rows { visible, same: [same_x, same_y, same_z], across_x: [turned_y, turned_z, turned], .. } = rows;
    let mut is_turned = by_look;
    for (face, mut visible) in Face::ALL.into_iter().zip(&*visible) {
        let (same_u, same_v) = match face.axis() {
            0 if visible.as_flattened().iter().fold(0, |any, row| any | row) == 0 => continue,
            0 => {
                transpose_bits(visible, turned);
                visible = turned;
                if !std::mem::replace(&mut is_turned, true) {
                    transpose_bits(same_y, turned_y);
                    transpose_bits(same_z, turned_z);
                }
                (&mut *turned_y, &mut *turned_z)
            }
            1 => (&mut *same_x, &mut *same_z),
            _ => (&mut *same_x, &mut *same_y),
        };
        if by_look {
            let positive = face.is_positive();
            match face.axis() {
                0 => Faces::<_, 0> { simd, block, palette, shade, positive }
                    .compare_looks(visible, same_u, same_v),
                1 => Faces::<_, 1> { simd, block, palette, shade, positive }
                    .compare_looks(visible, same_u, same_v),
                _ => Faces::<_, 2> { simd, block, palette, shade, positive }
                    .compare_looks(visible, same_u, same_v),
            }
        }
        merger.merge(simd, face, [visible, same_u, same_v], (block, palette), out);
    }
}
