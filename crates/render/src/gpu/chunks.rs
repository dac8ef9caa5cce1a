//! The resident chunks: which pieces of each are on the GPU, and which views see them.

use super::Frame;
use super::arena::Arena;
use super::art::{Art, MeshKey};
use super::context::Context;
use super::pool::Pool;
use super::records::{self, Long, Short};
use super::shapes::Shape;
use super::view::{Bounds, VIEWS, Volume};
use super::{cubes, surface};
use crate::name::Name;
use glam::{Affine3A, DQuat, DVec3, DVec4, I64Vec3, IVec3, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::sync::Arc;
use tilecraft::cubegroup::{Mesher, Pass};
use tilecraft::grid::{Chunk, LocalBox, Loose};
use tilecraft::morsels::Value;
use tilecraft::placed::Placed;
use tilecraft::stream::{Batch, BatchKey, Batches, Instance};
use tilecraft::{CellPos, ChunkContent, Slot, World};

/// The most records in a piece. An edit uploads only the pieces that it changes.
const PIECE: usize = Batch::RUN;

/// What the records of a pool have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Look {
    /// Placed objects, or a chunk's own surface. They and tiles are drawn before the ground that they hide.
    Objects(MeshKey),
    Tiles(MeshKey),
    Cubes(Pass),
}

/// What a chunk has on the GPU of one look.
enum Records {
    Instances(Vec<Source>),
    /// Faces and objects have no revision, so they are kept to be compared.
    Words(Vec<u32>),
}

/// Tells some instances from all others without reading them.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Source {
    batch: BatchKey,
    /// That of their run.
    revision: u64,
    /// Where they start in their batch.
    first: usize,
}

/// The instances of one piece. Small batches of one mesh, as those of movers are, share a piece.
#[derive(Default)]
struct Packed<'a> {
    sources: Vec<Source>,
    instances: Vec<&'a [Instance]>,
    len: usize,
}

/// For each mesh, its instances in pieces of at most `most`.
fn pack(batches: &Batches, level: u8, most: usize) -> BTreeMap<MeshKey, Vec<Packed<'_>>> {
    let mut meshes: BTreeMap<_, Vec<Packed<'_>>> = BTreeMap::new();
    for batch in batches.at_rest() {
        let (key, mut first) = (batch.key(), 0);
        for (revision, run) in batch.runs() {
            let pieces = meshes.entry((Shape::of_batch(key, level), key.is_mirrored())).or_default();
            for part in run.chunks(most) {
                let mut piece = pieces.pop_if(|last| last.len + part.len() <= most).unwrap_or_default();
                piece.sources.push(Source { batch: key, revision, first });
                piece.instances.push(part);
                piece.len += part.len();
                pieces.push(piece);
                first += part.len();
            }
        }
    }
    meshes
}

struct Piece {
    records: Records,
    /// Around the instances' centres, or around all of anything else.
    bounds: Bounds,
    /// How many times its mesh's reach an instance may have.
    growth: f64,
}

struct Resident {
    content: ChunkContent,
    pieces: FxHashMap<(Look, u32), Piece>,
    bounds: Option<Bounds>,
    seen: [bool; VIEWS],
}

#[derive(Default)]
pub(super) struct Chunks {
    resident: FxHashMap<Name, Resident>,
    stale: FxHashSet<Name>,
    pub(super) pools: BTreeMap<Look, Pool>,
    arena: Arena,
    cut: Option<i32>,
    hidden: Vec<(CellPos, Slot)>,
    /// For each view, whether what it sees has changed since this was last cleared.
    pub(super) changed: [bool; VIEWS],
    mesher: Option<Mesher>,
}

impl Chunks {
    pub(super) fn len(&self) -> usize {
        self.resident.len()
    }

    pub(super) fn set(&mut self, key: Name, content: ChunkContent) {
        self.stale.insert(key);
        match self.resident.get_mut(&key) {
            Some(chunk) => chunk.content = content,
            None => {
                let chunk =
                    Resident { content, pieces: FxHashMap::default(), bounds: None, seen: [false; VIEWS] };
                self.resident.insert(key, chunk);
            }
        }
    }

    pub(super) fn remove(&mut self, key: Name) {
        let Some(chunk) = self.resident.remove(&key) else { return };
        self.stale.remove(&key);
        chunk.pieces.into_keys().for_each(|(look, number)| self.drop_piece(look, (key, number), chunk.seen));
    }

    fn drop_piece(&mut self, look: Look, key: (Name, u32), seen: [bool; VIEWS]) {
        (0..VIEWS).for_each(|view| self.changed[view] |= seen[view]);
        if let Some(pool) = self.pools.get_mut(&look) {
            pool.remove(key, &mut self.arena);
        }
    }

    /// Uploads what has changed. `art_changed` says that kinds and the sizes of models may have.
    pub(super) fn update(
        &mut self,
        gpu: &Context,
        art: &mut Art,
        world: &World,
        frame: &Frame,
        art_changed: bool,
    ) {
        let size = world.chunk_size();
        if self.cut != frame.cut_above {
            let layers = [self.cut, frame.cut_above].map(|cut| Some(size.key_of(CellPos::new(0, cut?, 0)).y));
            let is_cut = |key: &&Name| matches!(key, Name::Near(key) if layers.contains(&Some(key.y)));
            self.stale.extend(self.resident.keys().filter(is_cut));
            (self.cut, self.changed) = (frame.cut_above, [true; VIEWS]);
        }
        if self.hidden != frame.hidden {
            self.stale.extend(
                self.hidden.iter().chain(&frame.hidden).map(|(cell, _)| Name::Near(size.key_of(*cell))),
            );
            self.hidden.clone_from(&frame.hidden);
        }
        if art_changed {
            self.changed = [true; VIEWS];
            for (key, chunk) in &mut self.resident {
                chunk.measure(art);
                self.stale.extend((!chunk.content.objects.is_empty()).then_some(*key));
            }
        }
        for key in std::mem::take(&mut self.stale) {
            if let Some(mut chunk) = self.resident.remove(&key) {
                self.upload(gpu, art, world, key, &mut chunk);
                chunk.measure(art);
                self.resident.insert(key, chunk);
            }
        }
        for (look, _) in self.pools.extract_if(.., |_, pool| pool.is_empty()) {
            if let Look::Objects(mesh @ (Shape::Surface(_), _)) = look {
                art.meshes.remove(&mesh);
            }
        }
    }

    fn upload(&mut self, gpu: &Context, art: &mut Art, world: &World, key: Name, chunk: &mut Resident) {
        let (content, size) = (&chunk.content, world.chunk_size());
        let (cut, corner) = (self.cut.filter(|_| key.is_near()), I64Vec3::from(size.origin(content.key)));
        let (origin, low) = (corner.as_ivec3(), corner.as_dvec3());
        let layer =
            cut.and_then(|cut| u32::try_from(i64::from(cut) - corner.y).ok()).filter(|y| *y < size.y());
        let most = PIECE.min(gpu.largest_buffer as usize / size_of::<Long>());

        let mut words: BTreeMap<Look, (Vec<u32>, Bounds)> = BTreeMap::new();
        let caps =
            layer.map(|layer| cubes::caps(content, layer, origin, self.mesher.get_or_insert_default()));
        let cap_cells = layer.map(|y| LocalBox::new([0, y, 0], [size.x() - 1, y, size.z() - 1]));
        if let Some(cells) =
            cubes::bounds(&content.quads).into_iter().chain(cap_cells).reduce(LocalBox::union)
        {
            let [min, max] =
                [cells.min(), cells.max()].map(|pos| low + DVec3::from(pos.to_array().map(f64::from)));
            for (number, pass) in Pass::ALL.into_iter().enumerate() {
                let mut faces = cubes::faces(&content.quads, pass, origin);
                faces.extend(caps.iter().flat_map(|caps| &caps[number]));
                words.insert(Look::Cubes(pass), (faces.into_flattened(), Bounds { min, max: max + 1.0 }));
            }
        }
        for (mesh, cell, transform) in content.objects.iter().filter_map(|placed| object(world, placed)) {
            let reach = transform.matrix3.abs() * Vec3::splat(art.mesh(gpu, world, mesh).reach);
            let centre = cell.as_dvec3() + transform.translation.as_dvec3();
            let own = Bounds { min: centre - reach.as_dvec3(), max: centre + reach.as_dvec3() };
            let (words, bounds) = words.entry(Look::Objects(mesh)).or_insert((Vec::new(), own));
            words.extend(records::free(cell, transform, [1.0; 4], true));
            *bounds = bounds.union(own);
        }
        let model = surface::model(content, layer);
        if let Some([min, max]) = model.bounds().map(|ends| ends.map(|end| low + Vec3::from(end).as_dvec3()))
        {
            let mesh = (Shape::Surface(key), false);
            if art.set(gpu, mesh, model) {
                (0..VIEWS).for_each(|view| self.changed[view] |= chunk.seen[view]);
            }
            let record = records::free(origin, Affine3A::IDENTITY, [1.0; 4], true);
            words.insert(Look::Objects(mesh), (record.into(), Bounds { min, max }));
        }
        let batches = self.shown(world, content, layer);

        let (mut old, seen) = (std::mem::take(&mut chunk.pieces), chunk.seen);
        let mut store = |look: Look, number: u32, words: &[u32]| {
            self.drop_piece(look, (key, number), seen);
            let pool = self.pools.entry(look).or_insert_with(|| Pool::new(4 * look.words() as u64));
            pool.insert((key, number), self.arena.store(gpu, words), seen);
        };
        for (&look, (words, bounds)) in &words {
            for (part, number) in words.chunks(most * look.words()).zip(0..) {
                let same = old.remove(&(look, number)).map(|piece| piece.records);
                let records = same
                    .filter(|own| matches!(own, Records::Words(own) if own == part))
                    .unwrap_or_else(|| {
                        store(look, number, part);
                        Records::Words(part.to_vec())
                    });
                chunk.pieces.insert((look, number), Piece { records, bounds: *bounds, growth: 0.0 });
            }
        }
        for (mesh, pieces) in pack(&batches, content.level, most) {
            let look = Look::Tiles(mesh);
            art.mesh(gpu, world, mesh);
            for (Packed { sources, instances, .. }, number) in pieces.into_iter().zip(0..) {
                let is_same =
                    |piece: &Piece| matches!(&piece.records, Records::Instances(own) if *own == sources);
                let piece = old.remove(&(look, number)).filter(is_same).unwrap_or_else(|| {
                    let part = instances.concat();
                    store(look, number, records::tiles(origin, &part).as_flattened());
                    let centres = part.iter().map(|instance| Vec3::from(instance.centre()));
                    let (min, max) =
                        centres.fold((Vec3::MAX, Vec3::MIN), |(min, max), own| (min.min(own), max.max(own)));
                    let bounds = Bounds { min: low + min.as_dvec3(), max: low + max.as_dvec3() };
                    let growth = part.iter().map(growth).fold(0.0, f64::max);
                    Piece { records: Records::Instances(sources), bounds, growth }
                });
                chunk.pieces.insert((look, number), piece);
            }
        }
        old.into_keys().for_each(|(look, number)| self.drop_piece(look, (key, number), seen));
    }

    /// A chunk's batches without its hidden tiles, and without the ceilings of the `layer` that is cut.
    fn shown(&self, world: &World, content: &ChunkContent, layer: Option<u32>) -> Arc<Batches> {
        let size = world.chunk_size();
        let hidden = self.hidden.iter().map(|&(cell, slot)| (size.split(cell), slot));
        let mut places: Vec<_> =
            hidden.filter(|((key, _), _)| *key == content.key).map(|((_, pos), slot)| (pos, slot)).collect();
        if let (Some(y), Some(ceilings)) = (layer, content.tiles.slot(Slot::Ceiling)) {
            let cells = LocalBox::new([0, y, 0], [size.x() - 1, y, size.z() - 1]);
            ceilings
                .for_each_span(cells, |span, _| places.extend(span.iter().map(|pos| (pos, Slot::Ceiling))));
        }
        let mut batches = content.batches.clone();
        for place in places.into_iter().filter(|place| content.batches.tile(*place).is_some()) {
            Arc::make_mut(&mut batches).remove(place);
        }
        batches
    }

    /// Finds the chunks that a view sees, gathers their records and returns how many chunks there are.
    /// With no volume it sees none.
    pub(super) fn cull(
        &mut self,
        view: usize,
        volume: Option<&Volume>,
        gpu: &Context,
        encoder: &mut wgpu::CommandEncoder,
    ) -> u32 {
        let (mut count, top) = (0, self.cut.map_or(f64::INFINITY, |cut| f64::from(cut) + 1.0));
        for (key, chunk) in &mut self.resident {
            // A far chunk has no inside to show.
            let bounds = chunk.bounds.filter(|_| key.is_near() || self.cut.is_none());
            let is_seen =
                bounds.zip(volume).is_some_and(|(own, volume)| own.min.y < top && volume.meets(own));
            count += u32::from(is_seen);
            if std::mem::replace(&mut chunk.seen[view], is_seen) != is_seen {
                self.changed[view] = true;
                for (look, number) in chunk.pieces.keys() {
                    self.pools.get_mut(look).expect("a piece has its pool").want(
                        view,
                        (*key, *number),
                        is_seen,
                    );
                }
            }
        }
        self.pools.values_mut().for_each(|pool| pool.gather(view, gpu, &self.arena, encoder));
        count
    }
}

impl Look {
    /// The length of a record.
    fn words(self) -> usize {
        if matches!(self, Self::Objects(_)) { size_of::<Long>() / 4 } else { size_of::<Short>() / 4 }
    }
}

impl Resident {
    fn measure(&mut self, art: &Art) {
        let bounds = |((look, _), piece): (&(Look, u32), &Piece)| {
            let reach = if let Look::Tiles(mesh) = look {
                f64::from(art.meshes[mesh].reach) * piece.growth
            } else {
                0.0
            };
            Bounds { min: piece.bounds.min - reach, max: piece.bounds.max + reach }
        };
        self.bounds = self.pieces.iter().map(bounds).reduce(Bounds::union);
    }
}

/// How far along an axis an instance takes a point that is 1 from its centre along each.
fn growth(instance: &Instance) -> f64 {
    let slant = if instance.turn() == 0 { 1.0 } else { std::f64::consts::SQRT_2 };
    slant * f64::from(instance.scale()) / f64::from(Loose::FULL_SIZE)
}

/// The mesh of a placed object, its cell, and the transform from the one to the other's low corner.
fn object(world: &World, placed: &Placed) -> Option<(MeshKey, IVec3, Affine3A)> {
    let (object, at) = (&placed.object, &placed.transform);
    let default = || world.objects().object_type(object.type_name())?.property("kind")?.default_value();
    let kind = match object.value("kind").or_else(default) {
        Some(Value::String(name)) => world.kinds().find(name),
        _ => None,
    };
    let shape = kind
        .map_or(Shape::Marker, |id| Shape::of_tile(world, world.kinds()[id].slot, tilecraft::Tile::new(id)));
    let cell = IVec3::from(CellPos::containing(at.position)?.to_array());
    let rotation = DVec4::from(at.rotation).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4);
    // It turns in world units, so that cells which are not cubes do not shear it.
    let cell_size = Vec3::from(world.cell_size());
    let transform = Affine3A::from_translation((DVec3::from(at.position) - cell.as_dvec3()).as_vec3())
        * Affine3A::from_scale(cell_size.recip())
        * Affine3A::from_quat(rotation.as_quat())
        * Affine3A::from_scale(DVec3::from(at.scale).as_vec3() * cell_size)
        * Affine3A::from_translation(Vec3::Y / 2.0);
    transform.is_finite().then_some(((shape, transform.matrix3.determinant() < 0.0), cell, transform))
}
