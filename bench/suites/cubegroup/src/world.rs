//! From a `World` to finished vertices: composing, gathering neighbours, meshing and triangulating.

use crate::mesh::{Cell, SHAPE};
use block_mesh::RIGHT_HANDED_Y_UP_CONFIG as CONFIG;
use block_mesh_bgm::{BinaryGreedyQuadsBuffer, binary_greedy_quads};
use std::collections::HashMap;
use std::time::{Duration, Instant};
use tilecraft::{ChunkKey, ChunkSize, Fragment, Slot, Transaction, World};
use tilecraft_bench::{Contender, Measured, Suite, data::Volume};
use tilecraft_cubegroup::{MeshOptions, Mesher, Neighbourhood, Pass, Quads, Triangles};

fn world_of(volume: &Volume) -> World {
    let mut fragment = Fragment::new(ChunkSize::DEFAULT);
    let materials = 0..=volume.cells.iter().copied().max().unwrap_or(0);
    let colour = |material: u16| fragment.colour_tile([material as u8, (material >> 8) as u8, 1]);
    let tiles: Vec<_> = materials.map(colour).collect::<Result<_, _>>().expect("room in the table");
    fragment.cells.extend(volume.filled().map(|(pos, material)| (pos, tiles[usize::from(material)])));
    let mut world = World::new();
    world.apply(&Transaction::new().paste(fragment, [0; 3])).expect("a world in memory");
    world
}

fn keys(world: &World) -> Vec<ChunkKey> {
    let mut keys: Vec<_> =
        world.loaded_map(Slot::Body).expect("a slot").chunks().map(|(key, _)| key).collect();
    keys.sort_unstable();
    keys
}

/// Twice the area, which does not depend on how faces were joined.
fn area(mesh: &Triangles) -> u64 {
    let of_triangle = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|i| mesh.positions[i as usize]);
        let term = |i: usize, j: usize| ((b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i])).abs();
        (term(0, 1) + term(1, 2) + term(2, 0)) as u64
    };
    mesh.indices.as_chunks().0.iter().map(of_triangle).sum()
}

/// Times `mesh` on each chunk, and checks its triangles off the clock.
fn each_chunk(
    keys: &[ChunkKey],
    out: &mut Triangles,
    mut mesh: impl FnMut(ChunkKey, &mut Triangles),
) -> (u64, Duration) {
    keys.iter().fold((0, Duration::ZERO), |(checksum, elapsed), key| {
        let start = Instant::now();
        mesh(*key, out);
        let elapsed = elapsed + start.elapsed();
        (checksum + area(out), elapsed)
    })
}

fn ours<'a>(name: &'a str, world: World, options: MeshOptions) -> Contender<'a> {
    let (keys, mut mesher, mut quads, mut triangles) =
        (keys(&world), Mesher::new(), Quads::new(), Triangles::new());
    Contender::self_timed(name, move || {
        let start = Instant::now();
        let composed: HashMap<_, _> =
            keys.iter().map(|key| (*key, world.compose(*key).expect("loaded"))).collect();
        let composing = start.elapsed();
        let body = |key: ChunkKey| Some(&**composed.get(&key)?.slot(Slot::Body)?);
        let (checksum, meshing) = each_chunk(&keys, &mut triangles, |key, out| {
            let chunks = Neighbourhood::new(body(key).expect("filled"), |offset| body(key.offset(offset)?));
            mesher.mesh_chunk(&chunks.expect("one size"), world.kinds(), options, &mut quads);
            quads.triangulate(Pass::Opaque, world.kinds().materials(), out);
        });
        (checksum, composing + meshing)
    })
}

/// The same from the world's base map, by its bulk read, block-mesh-bgm and block-mesh's vertices. It
/// is spared composing, and turning y and z the right way round.
fn peer<'a>(world: World) -> Contender<'a> {
    let (keys, mut quads, mut triangles) = (keys(&world), BinaryGreedyQuadsBuffer::new(), Triangles::new());
    let mut cells = vec![Cell(0); 34 * 34 * 34];
    let colour = |cube: &tilecraft::grid::Cube| world.kinds().materials()[cube.materials[0].index()].colour;
    let colours: Vec<_> = world.kinds().iter().map(|(_, kind)| kind.cube().map_or([0; 4], colour)).collect();
    Contender::self_timed("block-mesh-bgm", move || {
        let map = world.loaded_map(Slot::Body).expect("a slot");
        each_chunk(&keys, &mut triangles, |key, out| {
            let padded = map.chunk_size().chunk_box(key).expect("near the origin").grown([1; 3]);
            map.read_box(padded, &mut cells, Cell(0), |tile| Cell(tile.kind().index() as u16 + 1));
            binary_greedy_quads(&cells, &SHAPE, [0; 3], [33; 3], &CONFIG.faces, &mut quads);
            out.clear();
            for (face, group) in CONFIG.faces.iter().zip(&quads.quads.groups) {
                for quad in group {
                    let [x, y, z] = quad.minimum.map(|v| v as usize);
                    out.indices.extend(face.quad_mesh_indices(out.positions.len() as u32));
                    out.positions.extend(face.quad_mesh_positions(quad, 1.0));
                    out.normals.extend(face.quad_mesh_normals());
                    out.uvs.extend(face.tex_coords(CONFIG.u_flip_face, true, quad));
                    out.colours.extend([colours[usize::from(cells[x + 34 * (y + 34 * z)].0) - 1]; 4]);
                }
            }
        })
    })
}

/// Microseconds a chunk. The time with ambient occlusion, which the peer does not work out, is only
/// printed.
pub(crate) fn vertices(suite: &mut Suite, volume: &Volume) -> Measured {
    let world = world_of(volume);
    let chunks = keys(&world).len();
    let case = format!("mesh.world/{} ({chunks} chunks)", volume.name);
    let shaded =
        ours("ours, with occlusion", world_of(volume), MeshOptions::GREEDY.with_ambient_occlusion(true));
    let mut contenders = [shaded, ours("ours", world, MeshOptions::GREEDY), peer(world_of(volume))];
    suite.time(&format!("{case}, shaded"), &mut contenders[..2]);
    suite.time(&case, &mut contenders[1..]).per(1e3 * chunks as f64)
}
