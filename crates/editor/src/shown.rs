//! What is in view: the stream, and the tiles that it has sent, which are also what the pointer can hit.

mod far;

use crate::space::{Ray, corners, low_corner, shifted};
use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use tilecraft::grid::{Chunk, Face, Look};
use tilecraft::stream::{Budget, Event, Viewer, Workers};
use tilecraft::{
    CellBox, CellPos, ChunkContent, ChunkKey, ChunkSize, ComposedChunk, Loose, Slot, Stream, Tile, World,
    WorldError,
};
use tilecraft_render::gpu::Renderer;

/// A model is found by the pointer up to this many cells above its own.
const TALLEST: i32 = 3;

/// A loose instance is found up to this many cells outside its chunk.
const OVERHANG: f64 = 8.0;

/// Where a ray met a tile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hit {
    pub(crate) cell: CellPos,
    pub(crate) slot: Slot,
    pub(crate) tile: Tile,
    /// If it is a loose instance. The slot is then `Prop`.
    pub(crate) loose: Option<Loose>,
    pub(crate) face: Face,
    pub(crate) point: DVec3,
    distance: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Hits {
    /// The nearest tile of any sort.
    pub(crate) tile: Option<Hit>,
    /// The nearest cube or floor: what there is to build on.
    pub(crate) surface: Option<Hit>,
    /// Where it meets the land beyond sight, if it has met no tile.
    pub(crate) far: Option<DVec3>,
}

pub(crate) struct Shown {
    stream: Stream,
    size: ChunkSize,
    chunks: FxHashMap<ChunkKey, ComposedChunk>,
    far: far::FarLand,
    /// The box around each tile, from the low corner of its cell.
    bounds: FxHashMap<(Slot, Tile), [DVec3; 2]>,
    /// For the renderer to take.
    pub(crate) events: Vec<Event<ChunkContent, WorldError>>,
    pub(crate) revision: u64,
    pub(crate) is_settled: bool,
    /// The most that was waiting since it was last settled.
    backlog: usize,
}

fn bounds_of(world: &World, slot: Slot, tile: Tile) -> [DVec3; 2] {
    let is_model = matches!(world.kinds()[tile.kind()].look, Look::Model(_));
    if let Some(bounds) = is_model.then(|| world.model(tile).bounds()).flatten() {
        let turned =
            |[x, y, z]: [f32; 3]| DVec3::from(tile.orientation().apply([x, y - 0.5, z].map(f64::from))) + 0.5;
        let pivot = world.kinds()[tile.kind()].pivot(slot, tile.orientation()).map(f64::from);
        let [a, b] = bounds.map(|corner| turned(corner) + DVec3::from(pivot));
        return [a.min(b), a.max(b).max(a.min(b) + 0.02)];
    }
    match slot {
        Slot::Floor => [[0.0; 3], [1.0, 0.06, 1.0]],
        Slot::Ceiling => [[0.0, 0.94, 0.0], [1.0; 3]],
        Slot::WallX => [[-0.06, 0.0, 0.0], [0.06, 1.0, 1.0]],
        Slot::WallZ => [[0.0, 0.0, -0.06], [1.0, 1.0, 0.06]],
        _ => [[0.0; 3], [1.0; 3]],
    }
    .map(DVec3::from)
}

impl Shown {
    pub(crate) fn new(world: &mut World, workers: Workers) -> Self {
        Self {
            stream: Stream::new(world, workers, Renderer::stream_options()),
            size: world.chunk_size(),
            chunks: FxHashMap::default(),
            far: far::FarLand::default(),
            bounds: FxHashMap::default(),
            events: Vec::new(),
            revision: 0,
            is_settled: false,
            backlog: 0,
        }
    }

    /// Returns why a chunk could not be shown, if one could not.
    pub(crate) fn update(&mut self, world: &mut World, viewer: Viewer, budget: Budget) -> Option<WorldError> {
        let (viewers, mut failure) = ([viewer], None);
        for event in self.stream.update(world, &viewers, budget) {
            match &event {
                Event::Entered { key, chunk } | Event::Changed { key, chunk } => {
                    self.chunks.insert(*key, chunk.tiles.clone());
                }
                Event::Left { key } => drop(self.chunks.remove(key)),
                Event::FarShown { key, chunk } => self.far.set(*key, Some(chunk), self.size),
                Event::FarLeft { key } => self.far.set(*key, None, self.size),
                Event::Failed { error, .. } => {
                    failure = Some(error.clone());
                    continue;
                }
                _ => {}
            }
            self.revision += 1;
            self.events.push(event);
        }
        self.is_settled = self.stream.is_settled(world, &viewers);
        self.backlog = if self.is_settled { 0 } else { self.backlog.max(self.stream.waiting()) };
        failure
    }

    /// How far loading has come, if enough is loading to be worth a bar.
    pub(crate) fn progress(&self) -> Option<f32> {
        (self.backlog > 24).then(|| 1.0 - self.stream.waiting() as f32 / self.backlog as f32)
    }

    pub(crate) fn retry(&mut self, world: &mut World) {
        self.stream.retry_failed(world);
    }

    /// For when models have changed.
    pub(crate) fn forget_shapes(&mut self) {
        self.bounds.clear();
    }

    pub(crate) fn tile(&self, slot: Slot, cell: CellPos) -> Option<Tile> {
        let (key, pos) = self.size.split(cell);
        self.chunks.get(&key)?.tile(slot, pos)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.chunks.values().all(ComposedChunk::is_empty)
    }

    /// Visits the runs of equal tiles that the body slot shows in `area`.
    pub(crate) fn for_each_body(&self, area: CellBox, mut visit: impl FnMut(CellBox, Tile)) {
        for (&key, chunk) in &self.chunks {
            let Some((part, tiles)) = self.size.clip(key, area).zip(chunk.slot(Slot::Body)) else { continue };
            tiles.for_each_span(part, |span, tile| {
                let cells = self.size.join(key, span.min()).zip(self.size.join(key, span.max()));
                cells.into_iter().for_each(|(low, high)| visit(CellBox::new(low, high), *tile));
            });
        }
    }

    /// A box that also holds what stands in it or on it, if anything does.
    pub(crate) fn with_all_above(&self, area: CellBox) -> Option<CellBox> {
        const HEADROOM: i32 = 64;
        let above = CellBox::new(area.min(), shifted(area.max(), [0, HEADROOM, 0]));
        self.extent(above).map(|filled| area.union(filled))
    }

    /// The box around the tiles that are shown in `area`.
    pub(crate) fn extent(&self, area: CellBox) -> Option<CellBox> {
        let mut extent: Option<CellBox> = None;
        for (&key, chunk) in &self.chunks {
            let Some(part) = self.size.clip(key, area) else { continue };
            for tiles in Slot::ALL.into_iter().filter_map(|slot| chunk.slot(slot)) {
                tiles.for_each_span(part, |span, _| {
                    let cells = self.size.join(key, span.min()).zip(self.size.join(key, span.max()));
                    let cells = cells.map(|(low, high)| CellBox::new(low, high));
                    extent = extent.into_iter().chain(cells).reduce(CellBox::union);
                });
            }
            let cells = chunk.loose().iter().filter(|own| part.contains(own.0));
            let cells = cells.filter_map(|(pos, _)| self.size.join(key, *pos)).map(CellBox::single);
            extent = extent.into_iter().chain(cells).reduce(CellBox::union);
        }
        extent
    }

    /// The box around a tile as it is drawn.
    pub(crate) fn tile_bounds(&mut self, world: &World, cell: CellPos, slot: Slot, tile: Tile) -> [DVec3; 2] {
        let bounds = match self.bounds.entry((slot, tile)) {
            Entry::Occupied(known) => *known.get(),
            // A chunk from before a change of tileset may hold ids that are gone.
            Entry::Vacant(_) if world.kinds().get(tile.kind()).is_none() => {
                return corners(CellBox::single(cell));
            }
            Entry::Vacant(unknown) => *unknown.insert(bounds_of(world, slot, tile)),
        };
        bounds.map(|corner| corner + low_corner(cell))
    }

    /// The box around a loose instance's unturned tile at the origin, and the transform from there to its place.
    fn loose_box(&mut self, world: &World, cell: CellPos, loose: Loose) -> ([DVec3; 2], DAffine3) {
        let tile = loose.tile().with_orientation(tilecraft::Orientation::IDENTITY);
        let slot = world.kinds().get(tile.kind()).map_or(Slot::Body, |kind| kind.slot);
        let rows = loose.matrix();
        let transform = DAffine3::from_translation(low_corner(cell))
            * DAffine3::from_cols_array_2d(&std::array::from_fn(|column| rows.map(|row| row[column].into())))
            * DAffine3::from_translation(DVec3::new(-0.5, 0.0, -0.5));
        (self.tile_bounds(world, CellPos::ZERO, slot, tile), transform)
    }

    /// The box around a loose instance as it is drawn.
    pub(crate) fn loose_bounds(&mut self, world: &World, cell: CellPos, loose: Loose) -> [DVec3; 2] {
        let ([low, high], transform) = self.loose_box(world, cell, loose);
        let middle = transform.transform_point3(low.midpoint(high));
        let half = transform.matrix3.abs() * (high - low) / 2.0;
        [middle - half, middle + half]
    }

    /// The box around what a ray has met.
    pub(crate) fn hit_bounds(&mut self, world: &World, hit: Hit) -> [DVec3; 2] {
        match hit.loose {
            Some(loose) => self.loose_bounds(world, hit.cell, loose),
            None => self.tile_bounds(world, hit.cell, hit.slot, hit.tile),
        }
    }

    /// The nearest loose instance along a ray, in the cells up to `cut`.
    fn pick_loose(&mut self, world: &World, ray: Ray, cut: i32) -> Option<Hit> {
        let is_near = |key: ChunkKey| {
            let Some([low, high]) = self.size.chunk_box(key).map(corners) else { return false };
            let (low, high) = (low - OVERHANG, high + OVERHANG);
            ray.origin.clamp(low, high) == ray.origin || ray.meets_box([low, high]).is_some()
        };
        let near = self.chunks.iter().filter(|(key, chunk)| !chunk.loose().is_empty() && is_near(**key));
        let near = Vec::from_iter(near.map(|(key, chunk)| (*key, chunk.clone())));
        let (size, mut hits) = (self.size, Vec::new());
        for (key, &(pos, loose)) in
            near.iter().flat_map(|(key, chunk)| chunk.loose().iter().map(|own| (*key, own)))
        {
            let Some(cell) = size.join(key, pos).filter(|cell| cell.y <= cut) else { continue };
            let (bounds, transform) = self.loose_box(world, cell, loose);
            let back = transform.inverse();
            // Its direction is scaled with the instance, so that distances stay the world's.
            let own =
                Ray { origin: back.transform_point3(ray.origin), direction: back.matrix3 * ray.direction };
            hits.extend(own.meets_box(bounds).map(|(distance, _)| {
                let (tile, point) = (loose.tile(), ray.at(distance));
                Hit { cell, slot: Slot::Prop, tile, loose: Some(loose), face: Face::PosY, point, distance }
            }));
        }
        hits.into_iter().min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// What a ray meets among the tiles that a cut above `cut` leaves.
    pub(crate) fn pick(&mut self, world: &World, ray: Ray, cut: Option<i32>) -> Hits {
        let (mut hits, cut) = (Hits::default(), cut.unwrap_or(i32::MAX));
        for (passed, entered) in ray.cells() {
            if hits.surface.is_some_and(|hit| hit.distance < entered) {
                break;
            }
            for cell in (0..=TALLEST).map(|down| shifted(passed, [0, -down, 0])).filter(|cell| cell.y <= cut)
            {
                let (key, pos) = self.size.split(cell);
                let Some(chunk) = self.chunks.get(&key) else { continue };
                for (slot, tile) in Slot::ALL.map(|slot| (slot, chunk.tile(slot, pos))) {
                    let Some(tile) = tile.filter(|_| slot != Slot::Ceiling || cell.y < cut) else { continue };
                    let Some((distance, face)) = ray.meets_box(self.tile_bounds(world, cell, slot, tile))
                    else {
                        continue;
                    };
                    let hit = Hit { cell, slot, tile, loose: None, face, point: ray.at(distance), distance };
                    let is_cube = world.kinds().get(tile.kind()).is_some_and(|kind| kind.is_voxel());
                    let keep_nearer = |best: &mut Option<Hit>| {
                        *best = best.filter(|best| best.distance <= distance).or(Some(hit));
                    };
                    keep_nearer(&mut hits.tile);
                    if slot == Slot::Floor || (slot == Slot::Body && is_cube) {
                        keep_nearer(&mut hits.surface);
                    }
                }
            }
        }
        let loose = self.pick_loose(world, ray, cut);
        hits.tile = hits.tile.into_iter().chain(loose).min_by(|a, b| a.distance.total_cmp(&b.distance));
        // A cut hides far chunks.
        hits.far = (hits.tile.is_none() && cut == i32::MAX).then(|| self.far.meet(ray)).flatten();
        hits
    }
}
