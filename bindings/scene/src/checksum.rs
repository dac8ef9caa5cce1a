//! The checksums of chunks.

use rustc_hash::FxHashMap;
use tilecraft::grid::KindTable;
use tilecraft::morsels::{NAME, Value};
use tilecraft::placed::Placed;
use tilecraft_arrays::{Chunk, Flattener, Instances, Mesh, Solids};

#[derive(Clone, Copy, Default)]
pub(crate) struct Sum(pub(crate) u32);

impl Sum {
    pub(crate) fn words(self, words: impl IntoIterator<Item = u32>) -> Self {
        Self(
            words
                .into_iter()
                .fold(self.0, |h, w| (h ^ w).wrapping_mul(0x9E37_79B1).rotate_left(15).wrapping_add(1)),
        )
    }

    fn floats(self, floats: &[f32]) -> Self {
        self.words(floats.iter().map(|own| own.to_bits()))
    }

    pub(crate) fn doubles(self, doubles: &[f64]) -> Self {
        self.words(doubles.iter().map(|own| (*own as f32).to_bits()))
    }

    pub(crate) fn cell(self, cell: [i32; 3]) -> Self {
        self.words(cell.map(i32::cast_unsigned))
    }

    fn mesh(self, mesh: &Mesh) -> Self {
        let pixels = mesh.material.texture.iter().flat_map(|own| own.pixels());
        self.floats(mesh.positions.as_flattened())
            .floats(mesh.normals.as_flattened())
            .floats(mesh.uvs.as_flattened())
            .floats(mesh.colours.as_flattened())
            .words(mesh.triangles.as_flattened().iter().copied())
            .floats(&Mesh::linear(mesh.material.colour))
            .words(pixels.copied().map(u32::from_le_bytes))
    }

    fn solids(self, solids: &Solids) -> Self {
        self.floats(solids.boxes.as_flattened().as_flattened())
            .floats(solids.wedges.as_flattened().as_flattened())
            .floats(solids.positions.as_flattened())
            .words(solids.triangles.as_flattened().iter().copied())
    }
}

pub(crate) fn total(all: impl IntoIterator<Item = u32>) -> u32 {
    all.into_iter().fold(0, u32::wrapping_add)
}

fn meshes(meshes: &[Mesh]) -> u32 {
    meshes.iter().fold(Sum::default(), Sum::mesh).0
}

fn object(Placed { transform, object, .. }: &Placed) -> u32 {
    let name = if let Some(Value::String(name)) = object.value(NAME.name()) { name.as_str() } else { "" };
    Sum::default()
        .doubles(&transform.position)
        .doubles(&transform.rotation)
        .words(name.bytes().map(u32::from))
        .0
}

/// The checksums of the models that have been seen, by tile and level.
pub(crate) type Models = FxHashMap<(tilecraft::Tile, u8), u32>;

pub(crate) fn chunk(
    key: [u32; 4],
    chunk: &Chunk,
    (flattener, kinds): (&Flattener, &KindTable),
    models: &mut Models,
) -> u32 {
    let mut instances = |all: &[Instances]| {
        total(all.iter().map(|own| {
            let new = || meshes(&flattener.model(kinds, own.model, chunk.level));
            let start = Sum::default().words([*models.entry((own.model, chunk.level)).or_insert_with(new)]);
            total(own.matrices.chunks(own.matrices.len() / own.count).map(|matrix| start.floats(matrix).0))
        }))
    };
    let mut sum = Sum::default().words(key).doubles(&chunk.origin);
    sum = sum.words([meshes(&chunk.meshes), instances(&chunk.instances)]).solids(&chunk.solids);
    for mover in &chunk.movers {
        sum = sum.cell(mover.at.cell.to_array()).words([mover.at.tile.to_bits()]).floats(&mover.position);
        sum = sum.words([instances(&mover.instances)]).solids(&mover.solids);
    }
    sum.words([total(chunk.objects.iter().map(object))]).0
}
