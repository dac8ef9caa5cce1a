//! The order of the steps from a block to its quads, compiled once for each instruction set.

use super::block::{Block, Masks, index};
use super::cull::{Rows, transpose};
use super::each::FaceList;
use super::merge::Faces;
use super::occlusion::Occluders;
use super::quads::{PackedQuad, Pass, Quads};
use super::simd::{Kernel, Simd};
use super::special::Special;
use super::{MeshOptions, Palette};

pub(super) struct Scratch {
    rows: Box<Rows>,
    special: Box<Special>,
    occluders: Box<Occluders>,
    list: FaceList,
}

impl Scratch {
    pub(super) fn new() -> Self {
        Self {
            rows: Rows::new(),
            special: Special::new(),
            occluders: Occluders::new(),
            list: FaceList::new(),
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
        let Self { block, palette, options, scratch: Scratch { rows, special, occluders, list }, out } = self;
        let all_solid = !rows.scan(simd, block, palette.last_solid);
        if all_solid {
            rows.cull(block, None);
        } else if block.fits(palette) {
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
        if options.greedy {
            merge_all(simd, block, palette, shade, rows, quads);
        } else {
            list.emit(simd, (block, palette), shade, &rows.visible, quads);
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
    block: Block<'_>,
    palette: &Palette,
    shade: Option<&Occluders>,
    rows: &mut Rows,
    out: &mut Vec<PackedQuad>,
) {
    // Where faces look alike just if their cells are equal, three comparisons a row find them all.
    let by_look = shade.is_some() || palette.shares_materials;
    if !by_look {
        rows.compare(simd, block);
    }
    let Rows { visible: [neg_x, pos_x, neg_y, pos_y, neg_z, pos_z], same: [same_x, same_y, same_z], .. } =
        rows;
    let mut across_x = [*same_y, *same_z];
    transpose(neg_x);
    transpose(pos_x);
    if !by_look {
        transpose(&mut across_x[0]);
        transpose(&mut across_x[1]);
    }
    let x = Faces::<_, 0> { simd, block, palette, shade, positive: false };
    let y = Faces::<_, 1> { simd, block, palette, shade, positive: false };
    let z = Faces::<_, 2> { simd, block, palette, shade, positive: false };
    merge_both_sides(x, by_look, [neg_x, pos_x], across_x.each_mut(), out);
    merge_both_sides(y, by_look, [neg_y, pos_y], [same_x, same_z], out);
    merge_both_sides(z, by_look, [neg_z, pos_z], [same_x, same_y], out);
}

#[inline(always)]
fn merge_both_sides<S: Simd, const AXIS: usize>(
    faces: Faces<'_, S, AXIS>,
    by_look: bool,
    sides: [&mut Masks; 2],
    [same_u, same_v]: [&mut Masks; 2],
    out: &mut Vec<PackedQuad>,
) {
    for (side, visible) in sides.into_iter().enumerate() {
        let faces = Faces { positive: side == 1, ..faces };
        if by_look {
            faces.compare_looks(visible, same_u, same_v);
        }
        faces.merge(visible, same_u, same_v, out);
    }
}
