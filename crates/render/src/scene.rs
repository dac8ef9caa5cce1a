//! The chunks in view, mirrored from a streamer's events, and their meshes.

use crate::cpu::{self, Mesh, MeshBuilder, Placed};
use crate::name::Name;
use crate::{Camera, Image, Picture};
use glam::{DVec3, Mat3A, Vec3A};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use tilecraft::cubegroup::{
    MeshOptions, Mesher, Neighbourhood, Pass, Quads, Remesh, Triangles, chunks_to_remesh,
};
use tilecraft::grid::{Chunk, ChunkKey, ChunkSize, KindTable, Look, Loose, Material, Slot, Tile};
use tilecraft::stream::{BatchKey, Batches, Event};
use tilecraft::{
    CellBox, CellPos, ChunkContent, ComposedChunk, Model, ModelMaterial, View, World, WorldError,
};

/// What there is to draw. Feed it a streamer's events; it meshes only the chunks that they touch.
#[derive(Debug)]
pub struct Scene {
    size: ChunkSize,
    chunks: FxHashMap<ChunkKey, ComposedChunk>,
    /// The cubes, smooth ground and bent instances of each chunk that has not changed since it was meshed; `None` if none show.
    meshes: FxHashMap<ChunkKey, Option<Mesh>>,
    /// The chunks that came with their own quads and batches.
    streamed: BTreeMap<Name, (ChunkContent, Option<Mesh>)>,
    /// What those were meshed with. A texture may have loaded since.
    materials: Vec<Material>,
    /// How many assets had loaded then.
    loaded: usize,
    has_ceilings: bool,
}

impl Scene {
    /// An empty scene for chunks of `world`.
    pub fn new(world: &World) -> Self {
        Self {
            size: world.chunk_size(),
            chunks: FxHashMap::default(),
            meshes: FxHashMap::default(),
            streamed: BTreeMap::new(),
            materials: Vec::new(),
            loaded: 0,
            has_ceilings: true,
        }
    }

    /// Leaves out the ceiling slot, so that rooms can be seen into.
    #[must_use]
    pub fn without_ceilings(self) -> Self {
        Self { has_ceilings: false, ..self }
    }

    /// A scene of just the tiles in `area`, cut off at its sides. `progress` hears how many parts are
    /// loaded, and of how many.
    ///
    /// # Errors
    /// If a chunk cannot be loaded.
    pub fn of_area_blocking(
        world: &mut World,
        area: CellBox,
        progress: impl Fn(u64, u64),
    ) -> Result<Self, WorldError> {
        Self::load(world, area, &progress)
    }

    fn load(world: &mut World, area: CellBox, progress: &dyn Fn(u64, u64)) -> Result<Self, WorldError> {
        let mut scene = Self::new(world);
        world.scan_chunks_blocking(area, View::Composed, progress, |_, chunks| {
            scene.chunks.extend(
                chunks
                    .iter()
                    .filter_map(|(key, chunk)| Some((*key, chunk.cut_to(scene.size.clip(*key, area)?)))),
            );
            Ok::<_, WorldError>(())
        })?;
        Ok(scene)
    }

    /// A box around all that it would draw, models that overhang their cells included.
    pub fn bounds(&self, world: &World) -> Option<CellBox> {
        let (mut overhangs, mut boxes) = (FxHashMap::default(), FxHashMap::default());
        let mut bounds: Option<CellBox> = None;
        for (&key, chunk) in &self.chunks {
            for (slot, tiles) in Slot::ALL.into_iter().filter_map(|slot| Some((slot, chunk.slot(slot)?))) {
                tiles.for_each_span(self.size.local_box(), |span, &tile| {
                    let own =
                        *overhangs.entry((slot, tile)).or_insert_with(|| model_cells(world, slot, tile));
                    let corner = |local, by: CellPos| {
                        self.size.join(key, local).map(|cell| cell.offset(by.to_array()).unwrap_or(cell))
                    };
                    if let (Some(min), Some(max)) =
                        (corner(span.min(), own.min()), corner(span.max(), own.max()))
                    {
                        bounds = Some(
                            bounds.map_or(CellBox::new(min, max), |all| all.union(CellBox::new(min, max))),
                        );
                    }
                });
            }
            for &(pos, loose) in chunk.loose() {
                let own = *boxes.entry(loose.tile()).or_insert_with(|| model_box(world, loose.tile()));
                let Some(cell) = self.size.join(key, pos) else { continue };
                let cells = loose_cells(loose, own).offset(cell.to_array()).unwrap_or(CellBox::single(cell));
                bounds = Some(bounds.map_or(cells, |all| all.union(cells)));
            }
        }
        bounds
    }

    /// Mirrors one event.
    ///
    /// # Errors
    /// The event's own, if it says that a chunk failed.
    pub fn apply<E>(&mut self, event: Event<ComposedChunk, E>) -> Result<(), E> {
        let key = match event {
            Event::Entered { key, chunk } | Event::Changed { key, chunk } => {
                self.chunks.insert(key, chunk);
                key
            }
            Event::Left { key } => {
                self.chunks.remove(&key);
                key
            }
            Event::Failed { error, .. } => return Err(error),
            _ => return Ok(()),
        };
        for key in self.size.chunk_box(key).into_iter().flat_map(|cells| chunks_to_remesh(self.size, cells)) {
            self.meshes.remove(&key);
        }
        Ok(())
    }

    /// Mirrors one event of a stream that makes meshes and batches, at their levels of detail and with its far chunks.
    ///
    /// # Errors
    /// The event's own, if it says that a chunk failed.
    pub fn apply_content<E>(&mut self, event: Event<ChunkContent, E>) -> Result<(), E> {
        match event {
            Event::Entered { key, chunk } | Event::Changed { key, chunk } => {
                self.streamed.insert(Name::Near(key), (chunk, None))
            }
            Event::FarShown { key, chunk } => self.streamed.insert(Name::Far(key), (chunk, None)),
            Event::Left { key } => self.streamed.remove(&Name::Near(key)),
            Event::FarLeft { key } => self.streamed.remove(&Name::Far(key)),
            Event::Failed { error, .. } => return Err(error),
            _ => None,
        };
        Ok(())
    }

    /// How many chunks it holds.
    pub fn chunk_count(&self) -> usize {
        self.chunks.len() + self.streamed.len()
    }

    /// Draws a picture on rayon's threads. The same scene gives the same pixels on any number of them.
    /// `progress` hears how many parts are done, and of how many.
    pub fn draw(
        &mut self,
        world: &World,
        camera: &Camera,
        picture: &Picture,
        progress: impl Fn(u64, u64) + Sync,
    ) -> Image {
        self.trace(world, camera, picture, &progress)
    }

    fn trace(
        &mut self,
        world: &World,
        camera: &Camera,
        picture: &Picture,
        progress: &(dyn Fn(u64, u64) + Sync),
    ) -> Image {
        let _span = tracing::debug_span!("draw").entered();
        self.mesh_cubes(world);
        // Everything is placed relative to a cell near the target, so that far from the origin
        // single precision loses nothing.
        let cell_size = DVec3::from(world.cell_size().map(f64::from));
        let origin = (DVec3::from(camera.target) / cell_size).floor();
        let mut keys: Vec<_> = self.chunks.keys().copied().collect();
        keys.sort_unstable();

        let (mut models, mut tiles) = (FxHashMap::default(), Vec::new());
        let mut placed = Vec::new();
        let eye = (DVec3::from(camera.eye()) / cell_size - origin).as_vec3a();
        let own =
            keys.iter().map(|key| (*key, 0, &self.meshes[key], self.chunks[key].batches(world.kinds())));
        let streamed = self
            .streamed
            .values()
            .map(|(own, mesh)| (own.key, own.level, mesh, Batches::clone(&own.batches)));
        for (key, level, mesh, mut batches) in own.chain(streamed) {
            let corner = (DVec3::from(self.size.origin(key).map(|v| v as f64)) - origin).as_vec3a();
            placed.extend(mesh.as_ref().map(|mesh| Placed::new(mesh, Mat3A::IDENTITY, corner)));
            if !self.has_ceilings {
                let mut ceilings =
                    Vec::from_iter(batches.tiles().filter(|((_, slot), _)| *slot == Slot::Ceiling));
                ceilings.sort_unstable_by_key(|((pos, _), _)| pos.to_array());
                ceilings.into_iter().for_each(|(place, _)| _ = batches.remove(place));
            }
            for batch in batches.at_rest() {
                let look = (batch.key(), level);
                models.entry(look).or_insert_with(|| model_mesh(world, look));
                tiles.extend(batch.instances().iter().filter_map(|own| {
                    let (turn, centre) = (
                        Mat3A::from_cols_array_2d(&own.linear()).transpose(),
                        corner + Vec3A::from(own.centre()),
                    );
                    let size = own.size_at((centre - eye).with_y(0.0).length());
                    (size > 0.0).then(|| (look, turn * size, centre - turn.y_axis * (1.0 - size) / 2.0))
                }));
            }
        }
        placed.extend(
            tiles
                .iter()
                .filter_map(|(look, turn, centre)| Some(Placed::new(models[look].as_ref()?, *turn, *centre))),
        );
        let camera =
            Camera { target: (DVec3::from(camera.target) - origin * cell_size).to_array(), ..*camera };
        cpu::draw(&cpu::Geometry::new(placed, origin, cell_size), &camera, picture, progress)
    }

    /// Drops the meshes of the chunks that use a material which has changed.
    fn take_materials(&mut self, kinds: &KindTable) {
        let old = std::mem::replace(&mut self.materials, kinds.materials().to_vec());
        if self.materials.starts_with(&old) {
            return;
        }
        for (&key, chunk) in &self.chunks {
            match (Remesh::after(&old, &self.materials, chunk.materials(kinds)), self.size.chunk_box(key)) {
                (Remesh::Nothing, _) => {}
                (Remesh::Neighbours, Some(cells)) => {
                    chunks_to_remesh(self.size, cells).for_each(|near| drop(self.meshes.remove(&near)))
                }
                _ => drop(self.meshes.remove(&key)),
            }
        }
    }

    fn mesh_cubes(&mut self, world: &World) {
        let _span = tracing::debug_span!("mesh").entered();
        let (kinds, loaded) = (world.kinds(), world.asset_progress().done);
        if std::mem::replace(&mut self.loaded, loaded) != loaded {
            let has_bends = |chunk: &ComposedChunk| chunk.loose().iter().any(|own| own.1.bend().is_some());
            self.meshes.retain(|key, _| !self.chunks.get(key).is_some_and(has_bends));
        }
        let world = world.view();
        self.take_materials(kinds);
        let natural = crate::light::natural_materials(kinds);
        let materials: Vec<_> = kinds.materials().iter().map(ModelMaterial::from).collect();
        let stale: Vec<_> =
            self.chunks.keys().copied().filter(|key| !self.meshes.contains_key(key)).collect();
        let body = |key: ChunkKey| Some(&**self.chunks.get(&key)?.slot(Slot::Body)?);
        let surface = |bent: &Model, quads: &Quads, triangles: &mut Triangles| {
            let mut all = MeshBuilder::default();
            add_model(&mut all, bent, |point| point, true);
            for pass in [Pass::Opaque, Pass::Transparent] {
                quads.triangulate(pass, kinds.materials(), triangles);
                let flat = triangles.len() - quads.smooth(pass).triangles.len();
                for (i, (corners, id)) in
                    triangles.indices.as_chunks::<3>().0.iter().zip(&triangles.materials).enumerate()
                {
                    let points = corners.map(|i| triangles.positions[i as usize].into());
                    let uvs = corners.map(|i| triangles.uvs[i as usize]);
                    all.add(
                        points,
                        uvs,
                        &materials[id.index()],
                        [[u8::MAX; 4]; 3],
                        natural[id.index()] && i < flat,
                    );
                    (i >= flat).then(|| all.round(corners.map(|i| triangles.normals[i as usize])));
                }
            }
            all.finish()
        };
        let new = self.streamed.par_iter_mut().filter(|(_, (_, mesh))| mesh.is_none());
        new.for_each_init(Triangles::new, |triangles, (_, (content, mesh))| {
            *mesh = surface(&content.bent, &content.quads, triangles);
        });
        let mesh = |(mesher, quads, triangles): &mut (Mesher, Quads, Triangles), key: ChunkKey| {
            quads.clear();
            if let Some(Ok(chunks)) =
                body(key).map(|own| Neighbourhood::new(own, |offset| body(key.offset(offset)?)))
            {
                mesher.mesh_chunk(&chunks, kinds, MeshOptions::GREEDY, quads);
            }
            surface(&world.bent_model(&self.chunks[&key]), quads, triangles)
        };
        let meshes: Vec<_> =
            stale.into_par_iter().map_init(Default::default, |tools, key| (key, mesh(tools, key))).collect();
        self.meshes.extend(meshes);
    }
}

/// A tile's model, around the centre of its cell, which is what it turns about.
fn model_mesh(world: &World, (look, level): (BatchKey, u8)) -> Option<Mesh> {
    let mut mesh = MeshBuilder::default();
    add_model(
        &mut mesh,
        &world.model_at(look.tile(), level),
        |point| (point - Vec3A::Y / 2.0) * Vec3A::from(look.scale()),
        false,
    );
    mesh.finish()
}

fn add_model(mesh: &mut MeshBuilder, model: &Model, place: impl Fn(Vec3A) -> Vec3A, is_round: bool) {
    for (part, casts_shadow) in model.parts.iter().zip(crate::outline::casts_shadows(model)) {
        for corners in part.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|i| i as usize)) {
            let points = corners.map(|i| place(part.positions[i].into()));
            let uvs = corners.map(|i| part.uvs.get(i).copied().unwrap_or_default());
            let colours = corners.map(|i| part.colours.get(i).copied().unwrap_or([u8::MAX; 4]));
            mesh.add(points, uvs, &part.material, colours, false);
            (!casts_shadow).then(|| mesh.cast_no_shadow());
            is_round.then(|| mesh.round(corners.map(|i| part.normals[i])));
        }
    }
}

/// The low and high corners of the box around an unturned tile, in its model's space.
fn model_box(world: &World, tile: Tile) -> Option<[[f32; 3]; 2]> {
    match world.kinds().get(tile.kind()).map(|kind| (&kind.look, kind.footprint)) {
        Some((Look::Block(block), footprint)) => {
            let low = Vec3A::from(block.offset()) - Vec3A::new(0.5, 0.0, 0.5);
            Some([low, low + Vec3A::from(footprint.map(f32::from))].map(Into::into))
        }
        _ => world.model(tile).bounds(),
    }
}

/// The cell at the origin, and those that points from its centre reach well into.
fn cells_around(points: impl Iterator<Item = [f32; 3]>) -> CellBox {
    let cell = |point: [f32; 3]| point.map(|v| (v.abs() + 0.25).floor().copysign(v) as i32);
    points.map(|point| CellBox::single(cell(point))).fold(CellBox::single([0; 3]), CellBox::union)
}

/// The cells that a tile at the origin reaches well into.
fn model_cells(world: &World, slot: Slot, tile: Tile) -> CellBox {
    let pivot = world.kinds().get(tile.kind()).map_or([0; 3], |kind| kind.pivot(slot, tile.orientation()));
    cells_around(model_box(world, tile).into_iter().flatten().map(|[x, y, z]| {
        let turned = tile.orientation().apply([x, y - 0.5, z]);
        [0, 1, 2].map(|i| turned[i] + pivot[i] as f32)
    }))
}

/// The same for a loose instance, given its [`model_box`].
fn loose_cells(loose: Loose, ends: Option<[[f32; 3]; 2]>) -> CellBox {
    let rows = loose.matrix();
    let corners =
        ends.into_iter().flat_map(|ends| (0..8).map(move |bits| [0, 1, 2].map(|i| ends[bits >> i & 1][i])));
    cells_around(corners.map(|[x, y, z]| rows.map(|[a, b, c, d]| a * x + b * y + c * z + d - 0.5)))
}
