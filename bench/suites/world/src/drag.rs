//! Moving a node, a corner or a wall of one of the demo's brushes by one cell, through to the meshes.
//!
//! Every node and corner takes its turn, so that no lucky one decides the row. The peer streams the whole
//! view from cold, and is charged its mean cost of a chunk for each chunk that a drag changed.

use crate::demo;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;
use std::time::{Duration, Instant};
use tilecraft::brush::{BrushEdit, BrushError, Column, Rect, Shape};
use tilecraft::codec::Bytes;
use tilecraft::cubegroup::Pass;
use tilecraft::grid::Chunk;
use tilecraft::morsels::ObjectId;
use tilecraft::stream::{Event, Workers};
use tilecraft::{ChunkContent, ChunkKey, Slot, Stream, StreamOptions, World};
use tilecraft_bench::{Contender, Measured, Suite};

/// What can be dragged of a brush.
enum Handles {
    Nodes(Vec<(ObjectId, Column)>),
    Corners(&'static str, Vec<Column>),
    /// Those of a building, each from one corner to the next.
    Walls(&'static str, Vec<Column>),
}

impl Handles {
    fn of(world: &World, name: &'static str) -> Self {
        let brush = world.brushes().brush(name).expect("the demo has it");
        if let Some(Shape::Polygon(corners)) = brush.shape() {
            let handles = if brush.storeys().is_some() { Self::Walls } else { Self::Corners };
            return handles(name, corners.clone());
        }
        let edges = world.brushes().edges_in(Rect::EVERYWHERE).into_iter();
        let ends = edges.filter(|edge| edge.brush() == brush.id()).flat_map(|edge| edge.ends());
        let mut nodes: Vec<_> = ends.map(|node| (node.id, node.at.column)).collect();
        nodes.sort_by_key(|(_, column)| *column);
        nodes.dedup();
        Self::Nodes(nodes)
    }

    fn len(&self) -> usize {
        match self {
            Self::Nodes(nodes) => nodes.len(),
            Self::Corners(_, corners) | Self::Walls(_, corners) => corners.len(),
        }
    }

    fn drag(&mut self, edit: &mut BrushEdit<'_>, handle: usize, dx: i32) -> Result<(), BrushError> {
        match self {
            Self::Nodes(nodes) => {
                let (node, column) = &mut nodes[handle];
                *column = column.offset(dx, 0);
                edit.move_node(*node, *column)
            }
            Self::Corners(name, corners) => {
                corners[handle] = corners[handle].offset(dx, 0);
                edit.reshape(name, &Shape::Polygon(corners.clone()))
            }
            Self::Walls(name, corners) => {
                let ends = [handle, (handle + 1) % corners.len()];
                let [dx, dz] = if corners[ends[0]].x == corners[ends[1]].x { [dx, 0] } else { [0, dx] };
                ends.into_iter().for_each(|end| corners[end] = corners[end].offset(dx, dz));
                edit.reshape(name, &Shape::Polygon(corners.clone()))
            }
        }
    }
}

/// A world that is being streamed, and a digest of each chunk that the engine has been given.
struct Game {
    world: World,
    stream: Stream,
    shown: FxHashMap<ChunkKey, u64>,
}

impl Game {
    fn new(file: &Bytes) -> Self {
        let mut world = demo::open(file);
        let stream = Stream::new(&mut world, Workers::blocking(), StreamOptions::default());
        Self { world, stream, shown: FxHashMap::default() }
    }

    /// Times `edit` and the streaming after it, and counts the chunks that then really differ.
    fn time(&mut self, edit: impl FnOnce(&mut World)) -> (Duration, usize) {
        let (viewers, start) = (demo::viewers(), Instant::now());
        edit(&mut self.world);
        let events = self.stream.settle_blocking(&mut self.world, &viewers);
        let elapsed = start.elapsed();
        let differs = |event: &Event<ChunkContent, _>| match event {
            Event::Entered { key, chunk } | Event::Changed { key, chunk } => {
                let new = digest(chunk);
                self.shown.insert(*key, new) != Some(new)
            }
            Event::Left { key } => self.shown.remove(key).is_some(),
            _ => panic!("a chunk in memory failed"),
        };
        (elapsed, events.iter().map(differs).filter(|differs| *differs).count())
    }

    fn checksum(&self) -> u64 {
        sum_of_hashes(self.shown.iter())
    }
}

/// The same in any order.
fn sum_of_hashes(items: impl Iterator<Item: std::hash::Hash>) -> u64 {
    items.map(|item| FxBuildHasher.hash_one(item)).fold(0, u64::wrapping_add)
}

fn digest(chunk: &ChunkContent) -> u64 {
    let cells = |slot| {
        let mut sum = 0u64;
        if let Some(tiles) = chunk.tiles.slot(slot) {
            tiles.for_each_span(tiles.size().local_box(), |span, tile| {
                sum = sum.wrapping_add(sum_of_hashes(span.iter().map(|pos| (pos, tile))));
            });
        }
        sum
    };
    let quads = sum_of_hashes(Pass::ALL.into_iter().flat_map(|pass| chunk.quads.iter(pass)));
    let ground = Pass::ALL.map(|pass| {
        sum_of_hashes(chunk.quads.smooth(pass).positions.iter().map(|point| point.map(f32::to_bits)))
    });
    let loose = sum_of_hashes(chunk.tiles.loose().iter());
    FxBuildHasher.hash_one((
        Slot::ALL.map(cells),
        quads,
        ground,
        loose,
        chunk.batches.len(),
        chunk.colliders.len(),
    ))
}

/// The mean drag of a brush, in µs.
pub(crate) fn measure(suite: &mut Suite, row: &str, make: fn() -> World, name: &'static str) -> Measured {
    let mut game = Game::new(&demo::save(make()));
    game.time(|_| {});
    let mut handles = Handles::of(&game.world, name);
    let (drags, mut changed, mut in_view) = (handles.len(), 0, 0);
    let dragged = {
        let mut world = make();
        let mut handles = Handles::of(&world, name);
        world
            .edit_brushes(|edit| (0..drags).try_for_each(|i| handles.drag(edit, i, 1)))
            .expect("valid moves");
        demo::save(world)
    };
    // One call drags them all, and the next takes them back through the same states.
    let (mut order, mut dx) = (Vec::from_iter(0..drags), 1);
    let ours = || {
        let (mut total, mut count) = (Duration::ZERO, 0);
        for &handle in &order {
            let (elapsed, chunks) = game.time(|world| {
                world.edit_brushes(|edit| handles.drag(edit, handle, dx)).expect("a valid move");
            });
            (total, count) = (total + elapsed, count + chunks);
        }
        order.reverse();
        (dx, changed) = (-dx, count);
        (game.checksum(), total)
    };
    let cold = || {
        let mut game = Game::new(&dragged);
        let (elapsed, chunks) = game.time(|_| {});
        in_view = chunks;
        (game.checksum(), elapsed)
    };
    let case = format!("{row}/{name}");
    let both = suite.time(
        &case,
        &mut [Contender::self_timed("tilecraft", ours), Contender::self_timed("streaming from cold", cold)],
    );
    let measured =
        Measured { peer: both.peer * changed as f64 / in_view as f64, ..both }.per(1e3 * drags as f64);
    eprintln!(
        "{case}: a drag takes {:.0} µs and changes {:.1} chunks, which take {:.0} µs from cold",
        measured.ours,
        changed as f64 / drags as f64,
        measured.peer
    );
    measured
}
