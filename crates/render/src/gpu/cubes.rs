//! A chunk's cubes as records, and the caps of those that are cut.

use super::records::{self, Short};
use glam::IVec3;
use tilecraft::cubegroup::{MeshOptions, Mesher, Neighbourhood, Pass, Quads};
use tilecraft::grid::{Chunk, Face, Fill, LocalBox, LocalPos, Look};
use tilecraft::{ChunkContent, Slot};

fn vector(pos: LocalPos) -> IVec3 {
    IVec3::from(pos.to_array().map(|v| v as i32))
}

/// `origin` is the chunk's low corner.
pub(super) fn faces(quads: &Quads, pass: Pass, origin: IVec3) -> Vec<Short> {
    let mut faces = Vec::with_capacity(quads.packed(pass).len() + quads.shaped(pass).len());
    for (block, quads) in quads.blocks(pass) {
        faces
            .extend(quads.iter().map(|quad| records::quad(origin.wrapping_add(vector(block)), *quad, false)));
    }
    faces.extend(quads.shaped(pass).iter().map(|face| records::shaped(origin, face, false)));
    faces
}

/// The cells that have faces.
pub(super) fn bounds(quads: &Quads) -> Option<LocalBox> {
    let of_pass = |pass| {
        let shaped = quads.shaped(pass).iter().map(|face| LocalBox::single(face.cell));
        quads.iter(pass).map(|quad| quad.cells()).chain(shaped)
    };
    Pass::ALL.into_iter().flat_map(of_pass).reduce(LocalBox::union)
}

/// For each pass, the top of every cube in one layer of a chunk. The shader drops the chunk's own top faces
/// there, so these need no neighbours, and nothing above shades them.
pub(super) fn caps(chunk: &ChunkContent, layer: u32, origin: IVec3, mesher: &mut Mesher) -> [Vec<Short>; 2] {
    let Some(size) = chunk.tiles.slot(Slot::Body).map(|body| body.size()) else { return Default::default() };
    // A coarse mesh is made of groups of layers, and its cap must cover the whole group.
    let group = (1 << chunk.level.min(MeshOptions::MAX_LEVEL)) - 1;
    let top = [size.x() - 1, (layer | group).min(size.y() - 1), size.z() - 1];
    let (slab, mut quads) = (chunk.tiles.cut_to(LocalBox::new([0, layer & !group, 0], top)), Quads::new());
    if let Some(Ok(alone)) = slab.slot(Slot::Body).map(|body| Neighbourhood::new(&**body, |_| None)) {
        mesher.mesh_chunk(&alone, &chunk.kinds, MeshOptions::GREEDY.with_level(chunk.level), &mut quads);
    }
    Pass::ALL.map(|pass| {
        let mut caps = Vec::new();
        for (block, quads) in quads.blocks(pass) {
            for (packed, quad) in quads.iter().map(|packed| (*packed, packed.unpack(block))) {
                let lowered = vector(block) + IVec3::Y * (layer as i32 - quad.cell.y as i32);
                caps.extend(
                    (quad.face == Face::PosY)
                        .then(|| records::quad(origin.wrapping_add(lowered), packed, true)),
                );
            }
        }
        let tops = quads.shaped(pass).iter().filter(|face| face.face == Face::PosY);
        caps.extend(tops.map(|face| records::shaped(origin, face, true)));
        caps.extend((pass == Pass::Opaque).then(|| smooth_caps(chunk, layer, origin)).into_iter().flatten());
        caps
    })
}

/// The tops of the smooth cells of a layer that the ground goes on above.
fn smooth_caps(chunk: &ChunkContent, layer: u32, origin: IVec3) -> Vec<Short> {
    let (mut caps, Some(body)) = (Vec::new(), chunk.tiles.slot(Slot::Body)) else { return Vec::new() };
    let (last, above) =
        (body.size().local_box().max(), |pos: LocalPos| LocalPos::new(pos.x, layer + 1, pos.z));
    body.for_each_span(LocalBox::new([0, layer, 0], [last.x, layer, last.z]), |span, tile| {
        if let Some(&Look::Smooth(material)) = chunk.kinds.get(tile.kind()).map(|kind| &kind.look) {
            let is_covered = |pos: &LocalPos| {
                if layer == last.y { tile.fill() == Fill::FULL } else { body.get(above(*pos)).is_some() }
            };
            caps.extend(
                span.iter()
                    .filter(is_covered)
                    .map(|pos| records::cap(origin.wrapping_add(vector(pos)), material)),
            );
        }
    });
    caps
}
