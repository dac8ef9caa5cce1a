//! The evaluator: what the brushes make of any columns, and which columns an edit affects.

mod baking;
mod connect;
mod describe;
mod harm;
mod lift;
mod loose_pins;
mod overlay;
mod parts;
mod pins;
mod prefabs;
mod premises;
mod route;
mod schedule;
mod sketch;
mod trace;

pub use baking::Output;
pub use lift::Sighting;
pub use overlay::{CellChange, Overlay};
pub use parts::Part;
pub use route::Route;

pub(crate) use loose_pins::{LoosePin, LooseSlot};
pub(crate) use pins::{Sight, Strayed};

pub(crate) use premises::{Parts, Square};

use crate::paint::{Canvas, Watch, in_cells};
use crate::scene::{Item, Known, Scene, Stratum};
use crate::{
    Base, Brush, BrushEdit, Column, Diagnostic, Edge, Explanation, Fault, Node, Rect, Region, Rules, schema,
};
use harm::Inspection;
use schedule::Schedule;
use std::collections::BTreeSet;
use std::sync::Arc;
use tilecraft_grid::{CellBox, CellPos, ChunkSize, Slot, StackKey};
use tilecraft_morsels::{Change, IdSource, ObjectId, Snapshot};

/// The brushes and pins of a store, indexed by place.
///
/// It keeps no tiles. Everything but [`update`](Self::update) takes `&self`, is pure, and may run on
/// many threads at once. To compose a stack of chunks:
///
/// 1. load the stacks that [`needs`](Self::needs) lists; if there are none, the base is the answer;
/// 2. call [`overlay`](Self::overlay) once, which does all the work on columns;
/// 3. call [`Overlay::compose`] for each chunk and slot.
///
/// After an edit, [`update`](Self::update) or [`base_changed`](Self::base_changed) gives the columns
/// that may look different. Evaluate those of them that you hold and [`splice`](Overlay::splice) them
/// in, which names exactly the chunks that do.
#[derive(Clone, Debug)]
pub struct Evaluator {
    pub(crate) scene: Scene,
    size: ChunkSize,
}

impl Evaluator {
    /// Reads every brush and pin of `snapshot`. What makes no sense is left out, and listed by
    /// [`diagnostics`](Self::diagnostics).
    pub fn new(rules: impl Into<Arc<Rules>>, size: ChunkSize, snapshot: &Snapshot) -> Self {
        Self { scene: Scene::new(rules.into(), snapshot), size }
    }

    /// The styles and kinds that it paints with.
    pub fn rules(&self) -> &Arc<Rules> {
        &self.scene.rules
    }

    /// Starts a transaction against the snapshot that the evaluator last saw.
    pub fn edit<'a>(&'a self, ids: &'a mut dyn IdSource) -> BrushEdit<'a> {
        BrushEdit::new(&self.scene, self.size, ids)
    }

    /// Catches up with `snapshot`, which `changes` made from the last one, and returns the columns
    /// that may look different. It costs what changed; other objects are passed over.
    ///
    /// After a load or a merge, [`Snapshot::changes_since`] gives the changes.
    pub fn update(&mut self, snapshot: &Snapshot, changes: &[Change]) -> Region {
        self.scene.update(snapshot, changes, None)
    }

    /// As [`update`](Self::update), over ground that has not changed with the brushes. `is_loaded` says whether `base`
    /// has all the chunks of some columns. With the ground at its nodes in hand, only those stretches of a river are
    /// marked whose levels really change.
    pub fn update_over(
        &mut self,
        snapshot: &Snapshot,
        changes: &[Change],
        base: &dyn Base,
        is_loaded: &dyn Fn(Rect) -> bool,
    ) -> Region {
        self.scene.update(snapshot, changes, Some(Known { base, size: self.size, is_loaded }))
    }

    /// As [`update`](Self::update), at less cost, for a caller that need not know which columns may look different.
    pub fn catch_up(&mut self, snapshot: &Snapshot, changes: &[Change]) {
        self.scene.catch_up(snapshot, changes);
    }

    /// The columns that may look different once base cells in `cells` have changed, theirs included.
    pub fn base_changed(&self, cells: CellBox) -> Region {
        self.scene.base_changed(cells.into())
    }

    /// Whether any brush or pin may write in `columns`. It costs one look into the index.
    pub fn touches(&self, columns: Rect) -> bool {
        self.parts(columns).next().is_some()
    }

    /// The part of `columns` in which brushes or pins may write. [`Overlay::chunks`] then says at
    /// which heights they do.
    pub fn covered(&self, columns: Rect) -> Region {
        self.parts(columns).map(|part| part.bounds().intersection(columns)).collect()
    }

    /// The smallest rectangle around all that brushes and pins may write. It costs O(brush parts).
    pub fn extent(&self) -> Rect {
        self.scene.find(Rect::EVERYWHERE).map(|found| found.footprint()).collect()
    }

    /// The stacks whose base chunks [`overlay`](Self::overlay) may read for `columns`, sorted; none
    /// if no brush or pin writes there.
    pub fn needs(&self, columns: Rect) -> Vec<StackKey> {
        self.needs_all(&[columns])
    }

    /// The stacks whose base chunks [`overlays`](Self::overlays) may read for `blocks`, sorted.
    pub fn needs_all(&self, blocks: &[Rect]) -> Vec<StackKey> {
        let reads = Schedule::below(&self.scene, blocks, i64::MAX).reads;
        let mut stacks: Vec<_> = reads.stacks(self.size).collect();
        stacks.sort_unstable();
        stacks
    }

    /// What brushes and pins change in `columns`, at every height.
    ///
    /// Time and memory go with the area under brushes plus a margin of their reach. So evaluate a
    /// stack at a time, or for small chunks a block of stacks some 32 to 256 columns wide.
    pub fn overlay(&self, columns: Rect, base: &dyn Base) -> Overlay {
        self.overlays(&[columns], base).swap_remove(0)
    }

    /// The [`overlay`](Self::overlay) of each of a few dozen blocks at most, which lie near each other.
    ///
    /// They share the work on their margins, and the gaps between them cost next to nothing. So this is the
    /// cheapest way to evaluate the [rectangles](Region::rects) that an edit marks.
    pub fn overlays(&self, blocks: &[Rect], base: &dyn Base) -> Vec<Overlay> {
        let _span = tracing::trace_span!("evaluate", ?blocks).entered();
        let schedule = Schedule::below(&self.scene, blocks, i64::MAX);
        if schedule.reads.is_empty() {
            return blocks.iter().map(|block| Overlay::empty(*block, self.size)).collect();
        }
        let (scene, size, mut canvas) = (&self.scene, self.size, self.canvas(base, Watch::Nothing));
        schedule.run(&mut canvas);
        let overlay = |(block, &columns): (&Rect, _)| {
            Overlay::from_canvas(Inspection { scene, canvas: &mut canvas, base, size, columns }, *block)
        };
        blocks.iter().zip(&schedule.intruded).map(overlay).collect()
    }

    /// Why `cell` holds what it does. Load what its column [`needs`](Self::needs), and its own chunk.
    pub fn explain(&self, cell: CellPos, base: &dyn Base) -> Explanation {
        let mut canvas = self.canvas(base, Watch::Cell(cell));
        Schedule::new(&self.scene, Rect::single(cell.into())).run(&mut canvas);
        Explanation {
            base: Slot::ALL
                .into_iter()
                .filter_map(|slot| Some((slot, canvas.base_tile(slot, cell)?)))
                .collect(),
            base_loose: (canvas.loose_entries(cell.into()).iter())
                .filter(|entry| entry.y == cell.y && entry.is_base())
                .map(|entry| entry.loose)
                .collect(),
            reasons: canvas.log.into_iter().map(|(_, reason)| reason).collect(),
        }
    }

    /// The columns in which one brush may write.
    pub fn covered_by(&self, brush: ObjectId) -> Region {
        self.parts_of(brush).iter().map(Part::bounds).collect()
    }

    /// What one brush writes in `columns`, in the order of writing, whatever later brushes and pins
    /// make of it.
    ///
    /// Written to the base over all that the brush [covers](Self::covered_by), this can take its place.
    /// Other brushes of its own rank or a lower one may then paint differently.
    pub fn output_of(&self, brush: ObjectId, columns: Rect, base: &dyn Base) -> Vec<CellChange> {
        self.whole_output_of(brush, columns, base).tiles
    }

    /// What is wrong with the stored brushes and pins. What cannot be built on the ground is in
    /// [`Overlay::diagnostics`].
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut names: Vec<_> = self.scene.brushes.values().map(Brush::name).collect();
        names.sort_unstable();
        let namesakes = names.chunk_by(|a, b| a == b).filter(|same| same.len() > 1);
        self.scene.problems.values().cloned().chain(namesakes.map(|same| namesake(same[0]))).collect()
    }

    /// Those of the [`diagnostics`](Self::diagnostics) that are at a cell in `area`, or of a brush that has a
    /// part in its columns. It costs the parts there.
    pub fn diagnostics_in(&self, area: CellBox) -> Vec<Diagnostic> {
        let (scene, mut ids) = (&self.scene, BTreeSet::new());
        for entry in scene.index.find(area.into()) {
            ids.extend(entry.brush.into_iter().chain(if let Item::Mark(id) = entry.item {
                Some(id)
            } else {
                None
            }));
        }
        let problems = ids.iter().filter_map(|id| scene.problems.get(id));
        let problems = problems.filter(|problem| problem.at.is_none_or(|at| area.contains(at))).cloned();
        let names: BTreeSet<_> = ids.iter().filter_map(|id| scene.brushes.get(id)).map(Brush::name).collect();
        let is_shared = |name: &&str| {
            scene.snapshot.named(name).filter(|own| scene.brushes.contains_key(&own.id())).nth(1).is_some()
        };
        problems.chain(names.into_iter().filter(is_shared).map(namesake)).collect()
    }

    /// Every brush, in the order of applying.
    pub fn brushes(&self) -> Vec<&Brush> {
        let mut brushes: Vec<_> = self.scene.brushes.values().collect();
        brushes.sort_by(|a, b| a.order(b));
        brushes
    }

    /// The brush called `name`.
    pub fn brush(&self, name: &str) -> Option<&Brush> {
        self.scene.brushes.get(&schema::find_brush(&self.scene.snapshot, name)?.id())
    }

    /// The edge with this id.
    pub fn edge(&self, id: ObjectId) -> Option<&Edge> {
        self.scene.edges.get(&id)
    }

    /// The edges of all networks, switched on or off, that pass through `columns`, by place.
    pub fn edges_in(&self, columns: Rect) -> Vec<&Edge> {
        let mut edges: Vec<_> =
            self.scene.edges_in(columns).filter(|e| e.line.runs_in(columns).next().is_some()).collect();
        edges.sort_by_key(|edge| (edge.line, edge.ends.map(|end| end.at), edge.id));
        edges.dedup_by_key(|edge| edge.id);
        edges
    }

    /// How many cells the hills raise the ground of a column. Ground that is not smooth moves by whole cells.
    pub fn rise_at(&self, column: Column, is_smooth: bool) -> f64 {
        let hills = self.scene.landforms((i64::MAX, Stratum::Plateau), Rect::single(column));
        in_cells(hills.iter().map(|hill| hill.lift(column, is_smooth)).sum())
    }

    /// The nearest node within `radius` of `column`, and its network.
    pub fn node_near(&self, column: impl Into<Column>, radius: u32) -> Option<(Node, ObjectId)> {
        let column = column.into();
        let edges = self.edges_in(Rect::single(column).grown(radius));
        let nodes = edges.into_iter().flat_map(|edge| edge.ends.map(|node| (node, edge.brush)));
        let distance = |(node, _): &(Node, ObjectId)| node.at.column.distance_squared(column);
        nodes.min_by_key(distance).filter(|found| distance(found) <= u64::from(radius).pow(2))
    }

    /// The nearest edge within `radius` of `column`, and its column that is nearest.
    pub fn edge_near(&self, column: impl Into<Column>, radius: u32) -> Option<(&Edge, Column)> {
        let column = column.into();
        let edges = self.edges_in(Rect::single(column).grown(radius));
        let hits = edges.into_iter().filter_map(|edge| Some((edge, edge.line.nearest(column, radius)?)));
        hits.min_by_key(|(_, near)| near.distance_squared(column))
    }

    fn canvas<'a>(&'a self, base: &'a dyn Base, watch: Watch) -> Canvas<'a> {
        Canvas::new(&self.scene, base, self.size, watch)
    }
}

fn namesake(name: &str) -> Diagnostic {
    Diagnostic { brush: name.to_owned(), at: None, fault: Fault::DuplicateName }
}
