//! The mesher's output.

use super::block::{plane_axes, winding};
use crate::SmoothMesh;
use tilecraft_grid::{Face, LocalBox, LocalPos, MaterialId, TextureTurn};

const MATERIAL_BITS: u32 = MaterialId::COUNT.ilog2();

/// Inside the mesher a material carries its texture's turn, so that faces join only if both agree.
pub(super) fn with_turn(material: MaterialId, turn: TextureTurn) -> MaterialId {
    MaterialId(material.0 | u32::from(turn.to_bits()) << MATERIAL_BITS)
}

/// Undoes [`with_turn`].
#[inline]
pub(super) fn split_turn(MaterialId(bits): MaterialId) -> (MaterialId, TextureTurn) {
    (MaterialId(bits & ((1 << MATERIAL_BITS) - 1)), TextureTurn::from_bits((bits >> MATERIAL_BITS) as u8))
}

/// Opaque faces are drawn first, and transparent ones blended over them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Pass {
    /// Faces that hide what is behind them.
    Opaque,
    /// Water, glass and the like.
    Transparent,
}

impl Pass {
    /// Both, in the order of drawing.
    pub const ALL: [Self; 2] = [Self::Opaque, Self::Transparent];
}

/// A quad in 64 bits, for a vertex shader to expand. Its position counts from the origin of its
/// block (see [`Quads::blocks`]), which is that of the chunk unless a side exceeds 32 cells.
///
/// A face's u and v axes are the two that it spans, in the order x, y, z.
///
/// | bits | field |
/// |---|---|
/// | 0–4, 5–9, 10–14 | x, y and z of the lowest cell that it is a face of |
/// | 15–19, 20–24 | cells along u and along v, less one |
/// | 25–27 | [`Face::index`] |
/// | 32–39 | occlusion from 0 to 3, two bits for each corner `u + 2 * v` |
/// | 40–60 | material |
/// | 61–63 | [`TextureTurn::to_bits`] |
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct PackedQuad(u64);

impl PackedQuad {
    /// The lowest 15 bits.
    #[inline(always)]
    pub(super) fn position([x, y, z]: [usize; 3]) -> usize {
        x | y << 5 | z << 10
    }

    /// Bits 15 to 24.
    #[inline(always)]
    pub(super) fn extent([more_along_u, more_along_v]: [u32; 2]) -> u32 {
        more_along_u << 15 | more_along_v << 20
    }

    /// From its [`position`](Self::position) and [`extent`](Self::extent), with no occlusion.
    #[inline(always)]
    pub(super) fn new(place: u32, face: Face, material: MaterialId) -> Self {
        Self(u64::from(place | (face.index() as u32) << 25) | u64::from(Self::look(material, 0)) << 32)
    }

    /// The upper half.
    #[inline(always)]
    pub(super) fn look(material: MaterialId, occlusion: u8) -> u32 {
        material.0 << 8 | u32::from(occlusion)
    }

    /// Its lowest cell, within its block.
    #[inline(always)]
    pub(super) fn cell(self) -> [usize; 3] {
        [self.0 as usize & 31, self.0 as usize >> 5 & 31, self.0 as usize >> 10 & 31]
    }

    #[inline(always)]
    pub(super) fn face(self) -> Face {
        Face::ALL[self.0 as usize >> 25 & 7]
    }

    /// For a quad that has none yet.
    #[inline(always)]
    pub(super) fn with_occlusion(self, occlusion: u8) -> Self {
        Self(self.0 | u64::from(occlusion) << 32)
    }

    /// The bits.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// Its fields, given the origin of its block.
    #[inline]
    pub fn unpack(self, origin: LocalPos) -> Quad {
        let field = |shift: u32, bits: u32| (self.0 >> shift) as u32 & ((1 << bits) - 1);
        let (face, (material, turn)) = (self.face(), split_turn(MaterialId(field(40, 24))));
        Quad {
            cell: LocalPos::new(origin.x + field(0, 5), origin.y + field(5, 5), origin.z + field(10, 5)),
            face,
            size: [field(15, 5) + 1, field(20, 5) + 1],
            material,
            turn,
            occlusion: winding(face).map(|corner| field(32 + 2 * corner as u32, 2) as u8),
        }
    }
}

/// A rectangle of like faces of plain cubes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Quad {
    /// The lowest cell that it is a face of.
    pub cell: LocalPos,
    /// Which way it looks.
    pub face: Face,
    /// Cells along the two axes that it spans, in the order x, y, z.
    pub size: [u32; 2],
    /// What it is made of.
    pub material: MaterialId,
    /// How its material's texture lies on it.
    pub turn: TextureTurn,
    /// For each of [`corners`](Self::corners): from 0 in the open to 3 in an inside corner.
    pub occlusion: [u8; 4],
}

impl Quad {
    /// The cells that it is a face of.
    #[inline]
    pub fn cells(&self) -> LocalBox {
        let (mut last, [u, v]) = (self.cell.to_array(), plane_axes(self.face));
        last[u] += self.size[0] - 1;
        last[v] += self.size[1] - 1;
        LocalBox::new(self.cell, last)
    }

    /// Its corners, in cells from the chunk's low corner, anticlockwise seen from outside.
    #[inline]
    pub fn corners(&self) -> [[u32; 3]; 4] {
        let (LocalPos { x, y, z }, [width, height]) = (self.cell, self.size);
        let out = u32::from(self.face.is_positive());
        let [first, along_u, along_v, last] = match self.face.axis() {
            0 => [
                [x + out, y, z],
                [x + out, y + width, z],
                [x + out, y, z + height],
                [x + out, y + width, z + height],
            ],
            1 => [
                [x, y + out, z],
                [x + width, y + out, z],
                [x, y + out, z + height],
                [x + width, y + out, z + height],
            ],
            _ => [
                [x, y, z + out],
                [x + width, y, z + out],
                [x, y + height, z + out],
                [x + width, y + height, z + out],
            ],
        };
        if winding(self.face)[1] == 1 {
            [first, along_u, last, along_v]
        } else {
            [first, along_v, last, along_u]
        }
    }
}

/// One face of a cube whose corners have moved. It need not be flat, and may be a triangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ShapedFace {
    /// The cube's cell.
    pub cell: LocalPos,
    /// Which face of the cube it is.
    pub face: Face,
    /// In quarter cells from the cell's low corner, anticlockwise seen from outside. It is drawn as
    /// the triangles 0, 1, 2 and 0, 2, 3, of which at least one has an area.
    pub corners: [[u8; 3]; 4],
    /// What it is made of.
    pub material: MaterialId,
    /// How its material's texture lies on it.
    pub turn: TextureTurn,
    /// For each corner, as in [`Quad`]; 0 for one that has moved.
    pub occlusion: [u8; 4],
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct PassQuads {
    pub(super) packed: Vec<PackedQuad>,
    /// The origin of each block that has quads, and where they end.
    blocks: Vec<(LocalPos, usize)>,
    shaped: Vec<ShapedFace>,
    pub(super) smooth: SmoothMesh,
}

/// The visible faces of one chunk. Meshing into it again replaces them and keeps the memory.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Quads {
    pub(super) passes: [PassQuads; 2],
}

impl Quads {
    /// No faces.
    pub fn new() -> Self {
        Self::default()
    }

    /// Quads, shaped faces and pairs of smooth triangles, in both passes together.
    pub fn len(&self) -> usize {
        self.passes
            .iter()
            .map(|pass| pass.packed.len() + pass.shaped.len() + pass.smooth.triangles.len().div_ceil(2))
            .sum()
    }

    /// Whether there is nothing to draw.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The quads of a pass, ready to upload.
    pub fn packed(&self, pass: Pass) -> &[PackedQuad] {
        &self.passes[pass as usize].packed
    }

    /// [`packed`](Self::packed) cut into blocks of at most 32³ cells, each with its origin in the
    /// chunk. Within a block, quads are in order of [`Face::index`].
    pub fn blocks(&self, pass: Pass) -> impl Iterator<Item = (LocalPos, &[PackedQuad])> {
        let PassQuads { packed, blocks, .. } = &self.passes[pass as usize];
        blocks
            .iter()
            .scan(0, |start, &(origin, end)| Some((origin, &packed[std::mem::replace(start, end)..end])))
    }

    /// The quads of a pass, unpacked and relative to the chunk.
    pub fn iter(&self, pass: Pass) -> impl Iterator<Item = Quad> {
        self.blocks(pass).flat_map(|(origin, quads)| quads.iter().map(move |quad| quad.unpack(origin)))
    }

    /// The faces of shaped cubes in a pass. They are not among the quads.
    pub fn shaped(&self, pass: Pass) -> &[ShapedFace] {
        &self.passes[pass as usize].shaped
    }

    /// The surface of the smooth tiles, which is opaque, or the water that reaches over them.
    pub fn smooth(&self, pass: Pass) -> &SmoothMesh {
        &self.passes[pass as usize].smooth
    }

    /// Removes every face and keeps the memory.
    pub fn clear(&mut self) {
        for pass in &mut self.passes {
            pass.packed.clear();
            pass.blocks.clear();
            pass.shaped.clear();
            pass.smooth.clear();
        }
    }

    pub(super) fn push_shaped(&mut self, pass: Pass, face: ShapedFace) {
        self.passes[pass as usize].shaped.push(face);
    }

    /// Ends a block, all of whose quads were added as opaque.
    pub(super) fn end_block(
        &mut self,
        origin: LocalPos,
        is_transparent: Option<impl Fn(PackedQuad) -> bool>,
    ) {
        let start = |pass: &PassQuads| pass.blocks.last().map_or(0, |(_, end)| *end);
        if let Some(is_transparent) = is_transparent {
            let [opaque, transparent] = &mut self.passes;
            let moved = opaque.packed.extract_if(start(opaque).., |quad| is_transparent(*quad));
            transparent.packed.extend(moved);
        }
        for pass in &mut self.passes {
            if pass.packed.len() > start(pass) {
                pass.blocks.push((origin, pass.packed.len()));
            }
        }
    }
}
