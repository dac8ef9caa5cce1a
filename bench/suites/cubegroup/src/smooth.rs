//! Every 32³ chunk of a volume that has a surface, from padded cells to triangles with normals.

use crate::mesh::SHAPE;
use fast_surface_nets::{SurfaceNetsBuffer, surface_nets};
use tilecraft_bench::{Contender, Measured, Suite, data::Volume};
use tilecraft_cubegroup::{SmoothCell, SmoothMesh, SmoothMesher};
use tilecraft_grid::{CellBox, CellPos, ChunkSize, Fill};

/// How many steps of a cell are full: the share of the 27 cells around it that the volume fills, made steeper.
fn steps(volume: &Volume, cell: CellPos) -> u8 {
    let around = CellBox::single(cell).grown([1; 3]);
    let filled = around.iter().filter(|own| volume.get(own.x, own.y, own.z) != 0).count();
    filled.saturating_sub(6).min(Fill::STEPS.into()) as u8
}

/// The mean chunk, in µs. Both make a quad between each two cells of which one is more than half full.
pub(crate) fn measure(suite: &mut Suite, volume: &Volume) -> Measured {
    let (size, mut cells, mut distances) = (ChunkSize::DEFAULT, Vec::new(), Vec::new());
    // Chunks lie one past the volume, so that its whole surface is in them, whichever side of a border each takes.
    let whole = CellBox::new([-1; 3], volume.size.map(|side| side as i32));
    for area in size.keys_in(whole).filter_map(|key| size.chunk_box(key)) {
        let padded = area.grown(SmoothMesher::BORDER);
        let own = Vec::from_iter(padded.iter().map(|cell| steps(volume, cell)));
        if own.iter().all(|steps| (*steps > 7) == (own[0] > 7)) {
            continue;
        }
        let cell = |(at, &steps): (CellPos, &u8)| match steps {
            0 => SmoothCell::EMPTY,
            _ => SmoothCell::new(volume.get(at.x, at.y, at.z) as u8 % 8, Fill::new(steps)),
        };
        cells.push(Vec::from_iter(padded.iter().zip(&own).map(cell)));
        // The peer has x fastest, then y, then z, and one layer less above and below.
        let distance =
            |i: usize| 7.5 - f32::from(own[i % 34 + i / (34 * 34) * 34 + (i / 34 % 34 + 1) * 34 * 34]);
        distances.push(Vec::from_iter((0..34 * 34 * 34).map(distance)));
    }
    let (mut mesher, mut mesh, mut buffer) =
        (SmoothMesher::new(), SmoothMesh::default(), SurfaceNetsBuffer::default());
    let ours = || {
        let triangles = |cells: &Vec<_>| {
            mesher.mesh(cells, size, 0, &mut mesh).expect("good cells");
            mesh.triangles.len() as u64
        };
        cells.iter().map(triangles).sum()
    };
    let peer = || {
        let triangles = |distances: &Vec<f32>| {
            surface_nets(distances, &SHAPE, [0; 3], [33; 3], &mut buffer);
            buffer.indices.len() as u64 / 3
        };
        distances.iter().map(triangles).sum()
    };
    let contenders = &mut [Contender::new("tilecraft", ours), Contender::new("fast-surface-nets", peer)];
    suite.time(&format!("mesh.smooth/{}", volume.name), contenders).per(1e3 * cells.len() as f64)
}
