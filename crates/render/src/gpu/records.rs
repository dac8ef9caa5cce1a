//! What the vertex shaders read for each instance. A record of zeros draws nothing.
//!
//! Each begins with a cell, as integers, from which the shader takes the eye's cell. So nothing is lost far
//! from the origin, and records of any chunks can be drawn together.

use glam::{Affine3A, IVec3, Mat3, Mat4, Vec3};
use std::sync::LazyLock;
use tilecraft::Orientation;
use tilecraft::cubegroup::{PackedQuad, ShapedFace};
use tilecraft::grid::{Face, Loose, MaterialId};
use tilecraft::stream::Instance;

/// A face of a cube, a tile that lies in the grid, or a loose instance.
pub(super) type Short = [u32; 5];
/// A tile with a transform and a tint.
pub(super) type Long = [u32; 20];

/// In place of a face's index: the top of a cube at the cut.
const CAP: u32 = 6;

/// A [`PackedQuad`] after the origin of its block, with bit 28 set.
pub(super) fn quad(origin: IVec3, quad: PackedQuad, is_cap: bool) -> Short {
    let ([x, y, z], bits) = (origin.as_uvec3().to_array(), quad.to_bits());
    let low = if is_cap { bits as u32 & !(7 << 25) | CAP << 25 } else { bits as u32 };
    [x, y, z, low | 1 << 28, (bits >> 32) as u32]
}

/// The top of one cell at the cut.
pub(super) fn cap(cell: IVec3, material: MaterialId) -> Short {
    let [x, y, z] = cell.as_uvec3().to_array();
    [x, y, z, CAP << 25 | 1 << 28, material.0 << 8]
}

/// As a quad, but the low word has four corners of 7 bits in base 5, then the face, and bit 31 set.
pub(super) fn shaped(origin: IVec3, face: &ShapedFace, is_cap: bool) -> Short {
    let cell = origin.wrapping_add(IVec3::from(face.cell.to_array().map(|v| v as i32)));
    let [x, y, z] = cell.as_uvec3().to_array();
    let corners =
        face.corners.iter().rev().fold(0, |bits, [x, y, z]| bits << 7 | u32::from(x + 5 * y + 25 * z));
    let occlusion = face.occlusion.iter().rev().fold(0, |bits, &shade| bits << 2 | u32::from(shade));
    let side = if is_cap { CAP } else { face.face.index() as u32 };
    let look = occlusion | face.material.0 << 8 | u32::from(face.turn.to_bits()) << 29;
    [x, y, z, corners | side << 28 | 1 << 31, look]
}

/// The cell of its centre, three fractions of 16 bits, and from bit 22 the faces that its axes turn to. With a
/// free turn or a scale, bit 21 is set and the fractions have 12 bits, with the turn in bits 24 to 31 of the first
/// word and the scale in bits 12 to 19 of the second. With a range, bit 20 is set too, the first two fractions have
/// 8 bits, and the range lies between them and the turn.
pub(super) fn tiles(origin: IVec3, instances: &[Instance]) -> Vec<Short> {
    static TURNS: LazyLock<Vec<u32>> = LazyLock::new(|| {
        let faces = [Face::PosZ, Face::PosY, Face::PosX];
        let code =
            |turn: Orientation| faces.iter().fold(0, |bits, &to| bits << 3 | turn.apply_face(to).index());
        Orientation::all().map(|turn| code(turn) as u32).collect()
    });
    let turns = &**TURNS;
    let record = |instance: &Instance| {
        let centre = Vec3::from(instance.centre());
        let near = centre.as_ivec3();
        let cell = near - IVec3::select(centre.cmplt(near.as_vec3()), IVec3::ONE, IVec3::ZERO);
        let [u, v, w] = ((centre - cell.as_vec3()) * 65_536.0).to_array().map(|v| u32::from(v as u16));
        let [x, y, z] = origin.wrapping_add(cell).as_uvec3().to_array();
        let axes = turns[usize::from(instance.orientation().index())] << 22;
        let range = instance.to_words()[3] >> 24;
        if (instance.turn(), instance.scale(), range) == (0, Loose::FULL_SIZE, 0) {
            return [x, y, z, u | v << 16, w | axes];
        }
        let ([u, v, w], [turn, scale]) =
            ([u, v, w].map(|v| v >> 4), [instance.turn(), instance.scale()].map(u32::from));
        let (first, flags) =
            if range == 0 { (u | v << 12, 2) } else { (u >> 4 | v >> 4 << 8 | range << 16, 3) };
        [x, y, z, first | turn << 24, w | scale << 12 | flags << 20 | axes]
    };
    instances.iter().map(record).collect()
}

/// `transform` takes a mesh to cells from the low corner of `cell`. The cut hides only what is `streamed`.
pub(super) fn free(cell: IVec3, transform: Affine3A, tint: [f32; 4], streamed: bool) -> Long {
    let mut words = [0; 20];
    words[..4].copy_from_slice(&cell.as_uvec3().extend(streamed.into()).to_array());
    words[4..16].copy_from_slice(&Mat4::from(transform).transpose().to_cols_array().map(f32::to_bits)[..12]);
    words[16..].copy_from_slice(&tint.map(f32::to_bits));
    words
}

/// Turns a mesh, and puts its middle at that of the cell.
pub(super) fn in_cell(turn: Orientation) -> Affine3A {
    let rows = Mat3::from_cols_array_2d(&turn.matrix().map(|row| row.map(|v| v as f32)));
    Affine3A::from_mat3_translation(rows.transpose(), Vec3::splat(0.5))
}
