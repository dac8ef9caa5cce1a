//! Quads as indexed triangles, for engines that want ordinary meshes.

use super::quads::{Pass, Quad, Quads, ShapedFace};
use super::shape::{area_normal, between, dot};
use crate::SmoothMesh;
use std::ops::Range;
use tilecraft_grid::{Face, Material, MaterialId, TextureTurn};

/// The colour of a material that is not in the table.
const MISSING: [u8; 4] = [255, 0, 255, 255];

/// An indexed triangle mesh, in cells from the chunk's low corner. Front faces are anticlockwise.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Triangles {
    /// For each vertex.
    pub positions: Vec<[f32; 3]>,
    /// For each vertex, of length 1.
    pub normals: Vec<[f32; 3]>,
    /// For each vertex, in cells, for a texture that repeats: right and down as seen from outside,
    /// upright on the four sides. A textured face's turn with its tile.
    pub uvs: Vec<[f32; 2]>,
    /// For each vertex: its material's sRGB colour and opacity, not darkened.
    pub colours: Vec<[u8; 4]>,
    /// For each vertex: from 0 in the open to 3 in an inside corner.
    pub occlusion: Vec<u8>,
    /// Three for each triangle.
    pub indices: Vec<u32>,
    /// For each triangle.
    pub materials: Vec<MaterialId>,
}

/// A part of a mesh that one draw call with 16-bit indices can reach.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct IndexRange {
    /// Its vertices. Its indices count from the first of them.
    pub vertices: Range<usize>,
    /// Its indices.
    pub indices: Range<usize>,
}

impl Triangles {
    /// No triangles.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of triangles.
    pub fn len(&self) -> usize {
        self.indices.len() / 3
    }

    /// Whether there are no triangles.
    pub fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }

    /// Removes every triangle and keeps the memory.
    pub fn clear(&mut self) {
        self.positions.clear();
        self.normals.clear();
        self.uvs.clear();
        self.colours.clear();
        self.occlusion.clear();
        self.indices.clear();
        self.materials.clear();
    }

    /// Replaces `indices` with 16-bit ones and `parts` with the draws that they need. No index is
    /// 65,535, which WebGL reserves. The mesh must be as [`Quads::triangulate`] left it.
    pub fn split_u16(&self, indices: &mut Vec<u16>, parts: &mut Vec<IndexRange>) {
        indices.clear();
        parts.clear();
        let triangles = self.indices.as_chunks::<3>().0;
        // A part can begin where no later triangle uses an earlier vertex.
        let mut lowest = Vec::from_iter(triangles.iter().map(|[a, b, c]| *a.min(b).min(c) as usize));
        (1..lowest.len()).rev().for_each(|i| lowest[i - 1] = lowest[i - 1].min(lowest[i]));
        let (mut start, mut cut, mut end) = (0, 0, 0);
        let mut finish = |run: Range<usize>, end: usize| {
            let vertices = lowest[run.start]..end;
            indices.extend(
                triangles[run.clone()]
                    .iter()
                    .flatten()
                    .map(|index| (*index as usize - vertices.start) as u16),
            );
            parts.push(IndexRange { vertices, indices: 3 * run.start..3 * run.end });
        };
        for (i, [a, b, c]) in triangles.iter().enumerate() {
            cut = if lowest[i] >= end { i } else { cut };
            end = end.max(*a.max(b).max(c) as usize + 1);
            if end - lowest[start] > usize::from(u16::MAX) {
                finish(start..cut, lowest[cut]);
                start = cut;
            }
        }
        if start < triangles.len() {
            finish(start..triangles.len(), end);
        }
    }

    /// Adds smooth triangles. They share a vertex where they have one material, and a texture lies on them alike.
    fn push_smooth(&mut self, mesh: &SmoothMesh, materials: &[Material]) {
        // Few enough that their vertices fit in one draw of 16-bit indices.
        const RUN: usize = 16_384;
        let mut latest = Vec::new();
        for (triangles, ids) in mesh.triangles.chunks(RUN).zip(mesh.materials.chunks(RUN)) {
            latest.clear();
            latest.resize(mesh.positions.len(), None);
            for (corners, &id) in triangles.iter().zip(ids) {
                let material = materials.get(id.index());
                let facing = |face: &Face| {
                    let sum = corners.iter().map(|i| mesh.normals[*i as usize][face.axis()]).sum::<f32>();
                    (if face.is_positive() { sum } else { -sum } * 1024.0) as i32
                };
                let textured = material.filter(|own| own.texture.is_some());
                let face =
                    textured.and_then(|_| Face::ALL.into_iter().max_by_key(facing)).unwrap_or(Face::PosY);
                for old in corners.map(|index| index as usize) {
                    let known = latest[old].filter(|(look, _)| *look == (id, face));
                    let (_, new) = *latest[old].insert(known.unwrap_or_else(|| {
                        self.positions.push(mesh.positions[old]);
                        self.normals.push(mesh.normals[old]);
                        self.uvs.push(TextureTurn::NONE.uv(face, mesh.positions[old]));
                        self.colours.push(material.map_or(MISSING, |own| own.colour));
                        self.occlusion.push(0);
                        ((id, face), self.positions.len() as u32 - 1)
                    }));
                    self.indices.push(new);
                }
                self.materials.push(id);
            }
        }
    }

    /// Adds a flat polygon of three or four corners as a fan.
    #[inline]
    fn push<const N: usize>(
        &mut self,
        corners: [[f32; 3]; N],
        occlusion: [u8; N],
        normal: [f32; 3],
        paint: Paint,
    ) {
        let first = self.positions.len() as u32;
        self.positions.extend_from_slice(&corners);
        self.normals.extend_from_slice(&[normal; N]);
        self.uvs.extend_from_slice(&corners.map(|corner| paint.turn.uv(paint.face, corner)));
        self.colours.extend_from_slice(&[paint.colour; N]);
        self.occlusion.extend_from_slice(&occlusion);
        self.indices.extend_from_slice(&[0, 1, 2, 0, 2, 3].map(|corner| first + corner)[..3 * (N - 2)]);
        self.materials.extend_from_slice(&[paint.material; 2][..N - 2]);
    }

    #[inline]
    fn push_quad(&mut self, quad: Quad, paint: Paint) {
        let ([a, b, c, d], shades @ [sa, sb, sc, sd]) = (quad.corners(), quad.occlusion);
        // Folding along the lighter diagonal makes the shading the same however the face is turned.
        let (corners, shades) =
            if sa + sc > sb + sd { ([b, c, d, a], [sb, sc, sd, sa]) } else { ([a, b, c, d], shades) };
        let floats = |[x, y, z]: [u32; 3]| [x as f32, y as f32, z as f32];
        self.push(corners.map(floats), shades, quad.face.normal().map(|v| v as f32), paint);
    }

    fn push_shaped(&mut self, face: &ShapedFace, paint: Paint) {
        let (cell, [a, b, c, d]) = (face.cell.to_array(), face.corners);
        let corners =
            face.corners.map(|point| [0, 1, 2].map(|axis| cell[axis] as f32 + f32::from(point[axis]) / 4.0));
        let (first, second) = (area_normal(a, b, c), area_normal(a, c, d));
        let unit = |normal: [i32; 3]| normal.map(|v| v as f32 / (dot(normal, normal) as f32).sqrt());
        if dot(first, between(a, d)) == 0 && dot(first, second) > 0 {
            return self.push(corners, face.occlusion, unit(first), paint);
        }
        for (normal, picks) in [(first, [0, 1, 2]), (second, [0, 2, 3])] {
            if normal != [0; 3] {
                self.push(picks.map(|i| corners[i]), picks.map(|i| face.occlusion[i]), unit(normal), paint);
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Paint {
    face: Face,
    turn: TextureTurn,
    material: MaterialId,
    colour: [u8; 4],
}

impl Quads {
    /// Replaces `out` with the quads, shaped faces and smooth surface of a pass. No triangle of a cube has zero area.
    ///
    /// Colours come from `materials`, by [`MaterialId::index`]; one that it lacks is magenta.
    pub fn triangulate(&self, pass: Pass, materials: &[Material], out: &mut Triangles) {
        let paint = |face, material: MaterialId, turn| Paint {
            turn,
            face,
            material,
            colour: materials.get(material.index()).map_or(MISSING, |m| m.colour),
        };
        out.clear();
        self.iter(pass).for_each(|quad| out.push_quad(quad, paint(quad.face, quad.material, quad.turn)));
        self.shaped(pass)
            .iter()
            .for_each(|face| out.push_shaped(face, paint(face.face, face.material, face.turn)));
        out.push_smooth(self.smooth(pass), materials);
    }
}

impl SmoothMesh {
    /// Replaces `out` with its triangles, as [`Quads::triangulate`] gives them.
    pub fn triangulate(&self, materials: &[Material], out: &mut Triangles) {
        out.clear();
        out.push_smooth(self, materials);
    }
}
