//! Every 32³ chunk of a volume that holds anything, from padded `u16` cells to quads.

use block_mesh::ndshape::ConstShape3u32;
use block_mesh::{MergeVoxel, RIGHT_HANDED_Y_UP_CONFIG, UnitQuadBuffer, Voxel, VoxelVisibility};
use block_mesh_bgm::BinaryGreedyQuadsBuffer;
use std::time::Duration;
use tilecraft_bench::{Contender, Instant, Measured, Suite, data::Volume};
use tilecraft_cubegroup::{Instructions, MeshOptions, Mesher, Palette, Pass, Quads};
use tilecraft_grid::{CellBox, ChunkSize, Cube, MaterialId};

pub(crate) const SHAPE: ConstShape3u32<34, 34, 34> = ConstShape3u32;

#[derive(Clone, Copy)]
pub(crate) struct Cell(pub(crate) u16);

impl Voxel for Cell {
    fn get_visibility(&self) -> VoxelVisibility {
        if self.0 == 0 { VoxelVisibility::Empty } else { VoxelVisibility::Opaque }
    }
}

impl MergeVoxel for Cell {
    type MergeValue = u16;

    fn merge_value(&self) -> u16 {
        self.0
    }
}

pub(crate) struct Chunks<'a> {
    name: &'a str,
    /// X runs fastest, then z, then y, as we and binary-greedy-meshing (with x and z swapped) have it.
    plain: Vec<Vec<u16>>,
    /// X runs fastest, then y, then z, as block-mesh has it.
    wrapped: Vec<Vec<Cell>>,
    palette: Palette,
}

impl<'a> Chunks<'a> {
    fn of(volume: &'a Volume) -> Self {
        let size = ChunkSize::DEFAULT;
        let keys = size.keys_in(CellBox::new([0; 3], volume.size.map(|cells| cells as i32 - 1)));
        let get = |pos: tilecraft_grid::CellPos| volume.get(pos.x, pos.y, pos.z);
        let filled =
            keys.filter_map(|key| size.chunk_box(key)).filter(|area| area.iter().any(|pos| get(pos) != 0));
        let plain: Vec<Vec<_>> = filled.map(|area| area.grown([1; 3]).iter().map(get).collect()).collect();
        let swap = |i: usize| i % 34 + i / (34 * 34) * 34 + i / 34 % 34 * 34 * 34;
        let wrapped =
            plain.iter().map(|cells| (0..cells.len()).map(|i| Cell(cells[swap(i)])).collect()).collect();
        let mut palette = Palette::new();
        for material in 1..=volume.cells.iter().copied().max().unwrap_or(0) {
            palette.push(&Cube::solid(MaterialId(material.into())), |_| false).expect("room in the palette");
        }
        Self { name: &volume.name, plain, wrapped, palette }
    }
}

/// Quads, and the sum of area times material.
type Tally = (usize, u64);

fn tally(quads: impl Iterator<Item = (u64, u64)>) -> Tally {
    quads.fold((0, 0), |(count, sum), (area, material)| (count + 1, sum + area * material))
}

/// A contender, and how many quads it makes. Only `mesh` is on the clock.
fn contender<'a, T, S: 'a>(
    name: &'a str,
    chunks: &'a [Vec<T>],
    mut state: S,
    mesh: impl Fn(&mut S, &[T]) + 'a,
    check: impl Fn(&S, &[T]) -> Tally + 'a,
) -> (Contender<'a>, usize) {
    let mut run = move || {
        let (mut quads, mut checksum, mut elapsed) = (0, 0, Duration::ZERO);
        for cells in chunks {
            let start = Instant::now();
            mesh(&mut state, cells);
            elapsed += start.elapsed();
            let (count, sum) = check(&state, cells);
            (quads, checksum) = (quads + count, checksum + sum);
        }
        (quads, (checksum, elapsed))
    };
    let quads = run().0;
    (Contender::self_timed(name, move || run().1), quads)
}

fn ours<'a>(
    name: &'a str,
    chunks: &'a Chunks<'_>,
    options: MeshOptions,
    instructions: Instructions,
) -> (Contender<'a>, usize) {
    contender(
        name,
        &chunks.plain,
        (Mesher::with_instructions(instructions), Quads::new()),
        move |(mesher, quads), cells| {
            mesher.mesh(cells, ChunkSize::DEFAULT, &chunks.palette, options, quads).expect("good cells")
        },
        |(_, quads), _| {
            tally(quads.iter(Pass::Opaque).map(|q| (u64::from(q.size[0] * q.size[1]), q.material.0.into())))
        },
    )
}

fn material_at(cells: &[Cell], [x, y, z]: [u32; 3]) -> u64 {
    cells[(x + 34 * (y + 34 * z)) as usize].0.into()
}

fn greedy(suite: &mut Suite, id: &str, chunks: &Chunks<'_>) -> Measured {
    let instructions = if id == "mesh.portable" { Instructions::PORTABLE } else { Instructions::best() };
    let bgm = contender(
        "block-mesh-bgm",
        &chunks.wrapped,
        BinaryGreedyQuadsBuffer::new(),
        |out, cells| {
            block_mesh_bgm::binary_greedy_quads(
                cells,
                &SHAPE,
                [0; 3],
                [33; 3],
                &RIGHT_HANDED_Y_UP_CONFIG.faces,
                out,
            )
        },
        |out, cells| {
            let quads = out.quads.groups.iter().flatten();
            tally(quads.map(|q| (u64::from(q.width * q.height), material_at(cells, q.minimum))))
        },
    );
    // Its fast route wants masks. This loop makes them faster than its own helper does.
    let binary = contender(
        "binary-greedy-meshing",
        &chunks.plain,
        (binary_greedy_meshing::Mesher::<32>::new(), [0; 34 * 34]),
        |(mesher, opaque), cells| {
            for (mask, row) in opaque.iter_mut().zip(cells.as_chunks::<34>().0) {
                *mask = row.iter().enumerate().fold(0, |mask, (i, cell)| mask | u64::from(*cell != 0) << i);
            }
            mesher.clear();
            mesher.fast_mesh(cells, opaque, &[0; 34 * 34]);
        },
        |(mesher, _), _| tally(mesher.quads.iter().flatten().map(|q| (q.width() * q.height(), q.voxel_id()))),
    );
    let all = [ours("ours", chunks, MeshOptions::GREEDY, instructions), bgm, binary];
    // binary-greedy-meshing packs a quad in a `usize`, and so loses its material where that has 32 bits.
    let working = if usize::BITS < 64 { 2 } else { 3 };
    let (mut contenders, counts): (Vec<_>, Vec<_>) = all.into_iter().take(working).unzip();
    eprintln!("{id}/{}: {} chunks, quads {counts:?}", chunks.name, chunks.plain.len());
    assert!(counts.iter().all(|count| counts[0] * 100 <= count * 103), "over 3% more quads than a peer");
    suite.time(&format!("{id}/{}", chunks.name), &mut contenders)
}

fn culled(suite: &mut Suite, id: &str, chunks: &Chunks<'_>) -> Measured {
    let (peer, _) = contender(
        "block-mesh",
        &chunks.wrapped,
        UnitQuadBuffer::new(),
        |out, cells| {
            out.reset();
            block_mesh::visible_block_faces(
                cells,
                &SHAPE,
                [0; 3],
                [33; 3],
                &RIGHT_HANDED_Y_UP_CONFIG.faces,
                out,
            );
        },
        |out, cells| tally(out.groups.iter().flatten().map(|q| (1, material_at(cells, q.minimum)))),
    );
    let (ours, _) = ours("ours", chunks, MeshOptions::CULLED, Instructions::best());
    suite.time(&format!("{id}/{}", chunks.name), &mut [ours, peer])
}

/// What the intrinsics gain over safe Rust.
fn simd(suite: &mut Suite, id: &str, chunks: &Chunks<'_>) -> Measured {
    let sides = [("ours", Instructions::best()), ("ours in safe Rust", Instructions::SAFE)];
    let mut contenders =
        sides.map(|(name, instructions)| ours(name, chunks, MeshOptions::GREEDY, instructions).0);
    suite.time(&format!("{id}/{}", chunks.name), &mut contenders)
}

type Measure = fn(&mut Suite, &str, &Chunks<'_>) -> Measured;

pub(crate) const ROWS: [(&str, f64, Measure); 4] = [
    ("mesh.greedy", 5.0, greedy),
    ("mesh.portable", 2.0, greedy),
    ("mesh.culled", 4.0, culled),
    ("mesh.simd", 1.0, simd),
];

pub(crate) fn run(suite: &mut Suite, volumes: &[Volume]) {
    let sets: Vec<_> = volumes.iter().map(Chunks::of).collect();
    for (id, target, measure) in ROWS {
        if suite.wants(id) {
            let measured = Vec::from_iter(
                sets.iter().map(|set| measure(suite, id, set).per(1e3 * set.plain.len() as f64)),
            );
            suite.row(id, target, "µs", &measured);
        }
    }
}
