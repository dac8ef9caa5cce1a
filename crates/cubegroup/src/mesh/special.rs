//! Culling for cubes that are transparent, shaped or not drawn.

use super::block::{Block, Masks, PADDED, SIDE, across, index, ones, padded_index};
use super::cull::{AFTER, BEFORE, Rows};
use super::occlusion::Occluders;
use super::palette::{Class, Palette};
use super::quads::{Pass, Quads, ShapedFace, split_turn};
use super::simd::Simd;
use tilecraft_grid::{Face, LocalPos};

/// Where a block's cubes are that are not solid.
pub(super) struct Special {
    /// Plain cubes with a transparent face.
    pub(super) see_through: Masks,
    /// Those of them that are of one material.
    clear: Masks,
    shaped: Masks,
    /// All of these, border included, with the cell before the row in bit 0.
    any: [[u64; PADDED]; PADDED],
}

impl Special {
    pub(super) fn new() -> Box<Self> {
        let masks = [[0; SIDE]; SIDE];
        Box::new(Self { see_through: masks, clear: masks, shaped: masks, any: [[0; PADDED]; PADDED] })
    }

    /// Takes the cells that are not solid out of `rows`, looking each run of them up once.
    #[inline(always)]
    pub(super) fn classify(&mut self, simd: impl Simd, block: Block<'_>, palette: &Palette, rows: &mut Rows) {
        let [size_x, size_y, size_z] = block.size();
        for y in 0..size_y + 2 {
            for z in 0..size_z + 2 {
                let at = padded_index([1, y, z]);
                let row = block.row(at);
                let mut by_class = [0; 6];
                let mut unknown = simd.above(row, palette.last_solid);
                while unknown != 0 {
                    let cell = row[unknown.trailing_zeros() as usize % SIDE];
                    let alike = simd.equal(row, &[cell; SIDE]);
                    by_class[palette.entry(cell).class as usize] |= alike;
                    unknown &= !alike;
                }
                let [empty, _, clear, mixed, shaped, smooth] = by_class;
                rows.solid[y][z] &= !(empty | clear | mixed | shaped | smooth);
                self.any[y][z] = u64::from(clear | mixed | shaped | smooth) << 1;
                for (end, bit, cell) in [(BEFORE, 0, at - 1), (AFTER, SIDE + 1, at + SIDE)] {
                    let class = palette.entry(block.cells[cell]).class;
                    rows.ends[y][z] &= if class == Class::Solid { u32::MAX } else { !end };
                    self.any[y][z] |= u64::from(!matches!(class, Class::Empty | Class::Solid)) << bit;
                }
                if (1..=size_y).contains(&y) && (1..=size_z).contains(&z) {
                    self.see_through[y - 1][z - 1] = clear | mixed;
                    self.clear[y - 1][z - 1] = clear;
                    self.shaped[y - 1][z - 1] = shaped & u32::MAX >> (SIDE - size_x);
                }
            }
        }
    }

    /// Hides the faces of plain cubes that a cube which is not solid covers.
    #[inline(always)]
    pub(super) fn hide(&self, simd: impl Simd, block: Block<'_>, palette: &Palette, rows: &mut Rows) {
        let [_, size_y, size_z] = block.size();
        for face in Face::ALL {
            let [dx, dy, dz] = face.normal().map(|step| (step + 1) as usize);
            for y in 0..size_y {
                for z in 0..size_z {
                    let visible = &mut rows.visible[face.index()][y][z];
                    let doubtful = *visible & (self.any[y + dy][z + dz] >> dx) as u32;
                    if doubtful == 0 {
                        continue;
                    }
                    let at = index([0, y, z]);
                    let (own, neighbours) = (block.row(at), block.row(across(at, face)));
                    // The inside of a lake goes without a look at the palette.
                    *visible &= !(self.clear[y][z] & simd.equal(own, neighbours));
                    for x in ones(doubtful & *visible) {
                        *visible &= !(u32::from(palette.hides(own[x], face, neighbours[x])) << x);
                    }
                }
            }
        }
    }

    /// Adds the visible faces of the shaped cubes.
    pub(super) fn emit_shaped(
        &self,
        block: Block<'_>,
        palette: &Palette,
        shade: Option<&Occluders>,
        out: &mut Quads,
    ) {
        let ([_, size_y, size_z], min) = (block.size(), block.area.min());
        let rows = (0..size_y).flat_map(|y| (0..size_z).map(move |z| (y, z)));
        for pos @ [x, y, z] in rows.flat_map(|(y, z)| ones(self.shaped[y][z]).map(move |x| [x, y, z])) {
            let own = block.cells[index(pos)];
            let entry = palette.entry(own);
            for (face, shape) in Face::ALL.into_iter().zip(entry.shape.as_deref().into_iter().flatten()) {
                if !shape.has_area || palette.hides(own, face, block.cells[across(index(pos), face)]) {
                    continue;
                }
                let plain = shade.map_or(0, |occluders| occluders.at(face, pos));
                let pass = if entry.is_transparent(face) { Pass::Transparent } else { Pass::Opaque };
                let (material, turn) = split_turn(palette.material(own, face));
                out.push_shaped(
                    pass,
                    ShapedFace {
                        cell: LocalPos::new(min.x + x as u32, min.y + y as u32, min.z + z as u32),
                        face,
                        corners: shape.points,
                        material,
                        turn,
                        occlusion: shape.unmoved.map(|corner| corner.map_or(0, |uv| plain >> (2 * uv) & 3)),
                    },
                );
            }
        }
    }
}
