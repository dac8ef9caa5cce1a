//! A map with a table of kinds, and ways to fill and mesh it.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use tilecraft_cubegroup::{MeshOptions, Mesher, Neighbourhood, Pass, Quads};
use tilecraft_grid::*;

pub(crate) struct Random(Xoshiro256PlusPlus);

impl Random {
    pub(crate) fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub(crate) fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }
}

pub(crate) struct Scene {
    pub(crate) kinds: KindTable,
    pub(crate) map: Map<Tile>,
}

/// One face of one cell in the world, with its material and occlusion.
pub(crate) type UnitFace = (CellPos, Face, Pass, MaterialId, [u8; 4]);

impl Scene {
    /// Materials 0 to 5 are opaque, 6 and 7 transparent.
    pub(crate) fn new(size: [u32; 3]) -> Self {
        let mut scene = Self { kinds: KindTable::new(), map: Map::new(size.try_into().unwrap()) };
        for i in 0..8 {
            scene
                .kinds
                .set_material(Material::new(i.to_string(), [i, 0, 0, if i < 6 { 255 } else { 99 }]))
                .unwrap();
        }
        for (name, material) in [("stone", 0), ("dirt", 1), ("sand", 2), ("water", 6), ("glass", 7)] {
            scene.add(name, Cube::solid(MaterialId(material)));
        }
        for (name, materials) in [("die", [0, 1, 2, 3, 4, 5]), ("window", [0, 0, 0, 0, 7, 7])] {
            scene.add(name, Cube { materials: materials.map(MaterialId), corners: Corners::PLAIN });
        }
        scene.add_shape("slab", 0, |[x, y, z]| [x, y / 2, z]);
        scene.add_shape("ramp", 0, |[x, y, z]| [x, y.min(z), z]);
        scene.kinds.add(Kind::new("tree", Look::Model(vec!["tree".into()]))).unwrap();
        scene
    }

    pub(crate) fn add(&mut self, name: &str, cube: Cube) -> Tile {
        self.kinds.set(Kind::new(name, Look::Cube(cube))).unwrap().into()
    }

    pub(crate) fn add_shape(
        &mut self,
        name: &str,
        material: u32,
        moved: impl FnMut([u8; 3]) -> [u8; 3],
    ) -> Tile {
        let corners = Corners::new(Corners::PLAIN.to_array().map(moved)).unwrap();
        self.add(name, Cube { materials: [MaterialId(material); 6], corners })
    }

    pub(crate) fn tile(&self, name: &str) -> Tile {
        self.kinds.find(name).unwrap().into()
    }

    /// Kinds side by side along x from `start`; `.` is empty.
    pub(crate) fn of_row(start: i32, names: &str) -> Self {
        let mut scene = Self::new([32; 3]);
        for (x, name) in (start..=i32::MAX).zip(names.split(' ')).filter(|(_, name)| *name != ".") {
            scene.map.set([x, 5, 5], scene.tile(name));
        }
        scene
    }

    /// Boxes and single cells of the named kinds, turned at random, all over `area`.
    pub(crate) fn scatter(&mut self, random: &mut Random, area: CellBox, names: &[&str]) {
        let (min, size) = (area.min().to_array(), area.size().map(|v| v as usize));
        for round in 0..40 + area.volume() as usize / 30 {
            let mut cell = || [0, 1, 2].map(|a| min[a] + random.below(size[a]) as i32);
            let (a, b) = (cell(), cell());
            let part = CellBox::new(a, if round < 25 { b } else { a });
            let turn = Orientation::from_index(random.below(48) as u8).unwrap();
            match names.get(random.below(names.len() * 4 / 3 + 1)) {
                Some(name) => self.map.fill(part, self.tile(name).turned(turn)).unwrap(),
                None => part.iter().for_each(|pos| _ = self.map.remove(pos)),
            };
        }
    }

    pub(crate) fn cube(&self, pos: Option<CellPos>) -> Option<Cube> {
        let tile = self.map.get(pos?)?;
        Some(self.kinds[tile.kind()].cube()?.turned(tile.orientation()))
    }

    pub(crate) fn is_transparent(&self, material: MaterialId) -> bool {
        self.kinds.material(material).unwrap().is_transparent()
    }

    pub(crate) fn is_opaque(&self, cube: &Cube) -> bool {
        !cube.materials.iter().any(|material| self.is_transparent(*material))
    }

    pub(crate) fn mesh(&self, key: ChunkKey, options: MeshOptions) -> Quads {
        let mut quads = Quads::new();
        Mesher::new().mesh_chunk(&Neighbourhood::of_map(&self.map, key), &self.kinds, options, &mut quads);
        quads
    }

    /// Quads and shaped faces in all chunks.
    pub(crate) fn count(&self, options: MeshOptions) -> usize {
        self.map.chunks().map(|(key, _)| self.mesh(key, options).len()).sum()
    }

    /// A chunk's quads cut into single faces, sorted.
    pub(crate) fn expand(&self, key: ChunkKey, quads: &Quads) -> Vec<UnitFace> {
        let mut faces = Vec::new();
        for (pass, quad) in
            Pass::ALL.into_iter().flat_map(|pass| quads.iter(pass).map(move |quad| (pass, quad)))
        {
            let cells = quad.cells().iter().map(|local| self.map.chunk_size().join(key, local).unwrap());
            faces.extend(cells.map(|cell| (cell, quad.face, pass, quad.material, quad.occlusion)));
        }
        faces.sort();
        faces
    }
}
