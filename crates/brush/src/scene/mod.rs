//! The brushes and pins of a store, parsed and indexed by place.

mod index;
mod landforms;
mod load;
mod lots;
mod placements;
mod reach;
mod regrade;
mod routes;
mod seeds;
mod sounded;
mod spread;

pub(crate) use index::{Entry, Index, Item};
pub(crate) use landforms::Stratum;
pub(crate) use load::read_edge;
pub(crate) use lots::{Lot, Lots};
pub(crate) use regrade::{Known, MOUTH};
pub(crate) use routes::{Meeting, Met, RIVER_HOPS, RiverNode, Run};

use crate::prefab::Stamp;
use crate::rules::{Painting, StyleId, StyleRules};
use crate::space::{Dir, Dome, Line, Share};
use crate::{Column, Diagnostic, Dice, Point, Rect, Rules, Shape, schema};
use placements::Placements;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::{cmp::Ordering, collections::BTreeMap, sync::Arc};
use tilecraft_grid::{CellBox, CellPos, KindId, Orientation, Slot, Tile};
use tilecraft_morsels::{ObjectId, Snapshot};

/// The default rank of a layer of strokes: after paths and rooms, and before detail.
const STROKE_RANK: i32 = 600;
/// The default rank of a placed prefab: after rooms, and before strokes.
pub(crate) const PLACEMENT_RANK: i32 = 550;

/// The forms that a brush takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Form {
    /// A graph of nodes and edges.
    Network,
    /// A shape.
    Area,
    /// Tiles and erasures painted by hand.
    Strokes,
    /// A prefab, placed.
    Placement,
}

/// A brush as the evaluator last saw it.
#[derive(Clone, Debug)]
pub struct Brush {
    pub(crate) id: ObjectId,
    pub(crate) name: String,
    pub(crate) form: Form,
    pub(crate) style: String,
    /// `None` for strokes, for a bare mask, and for a style that the tileset lacks.
    pub(crate) rules: Option<Arc<StyleRules>>,
    /// What its style places along its line.
    pub(crate) dressing: Option<Arc<StyleRules>>,
    pub(crate) rank: i32,
    pub(crate) enabled: bool,
    pub(crate) seed: u64,
    pub(crate) dice: Dice,
    pub(crate) mask: Option<Mask>,
    pub(crate) shape: Option<Shape>,
    pub(crate) height: Option<i32>,
    pub(crate) storeys: Option<u32>,
    pub(crate) rise: Option<i32>,
    /// If it is a hill.
    pub(crate) dome: Option<Dome>,
    /// The columns from which a level area takes its height.
    pub(crate) probes: Vec<Column>,
    /// What a placement shows, unless its prefab is at fault. Its `shape` is around that.
    pub(crate) stamp: Option<Arc<Stamp>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Mask {
    area: ObjectId,
    shape: Shape,
    inverted: bool,
}

impl Brush {
    /// Its object in the store.
    pub fn id(&self) -> ObjectId {
        self.id
    }

    /// The name by which edits find it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is a network, an area, a layer of strokes or a placement.
    pub fn form(&self) -> Form {
        self.form
    }

    /// The name of its style; empty for strokes, and for an area that is only a mask.
    pub fn style(&self) -> &str {
        &self.style
    }

    /// Its own rank, or else its style's.
    pub fn rank(&self) -> i32 {
        self.rank
    }

    /// Whether it is switched on.
    pub fn is_enabled(&self) -> bool {
        self.enabled
    }

    /// The seed of its variants and its scatter.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The area that masks it, and whether it paints outside that area rather than inside.
    pub fn mask(&self) -> Option<(ObjectId, bool)> {
        self.mask.as_ref().map(|mask| (mask.area, mask.inverted))
    }

    /// Its shape, if it is an area.
    pub fn shape(&self) -> Option<&Shape> {
        self.shape.as_ref().filter(|_| self.form == Form::Area)
    }

    /// The box of its prefab where it stands, and how that is turned, if it is a placement.
    pub fn placed(&self) -> Option<(CellBox, Orientation)> {
        self.stamp.as_ref().map(|stamp| (stamp.area, stamp.pose.turn()))
    }

    /// The Y of a room's floor or a fill's surface, if that is fixed.
    pub fn height(&self) -> Option<i32> {
        self.height
    }

    /// The storeys of a room or a building, unless it leaves that to its style.
    pub fn storeys(&self) -> Option<u32> {
        self.storeys
    }

    /// How far a hill rises, unless it leaves that to its style.
    pub fn rise(&self) -> Option<i32> {
        self.rise
    }

    pub(crate) fn paints(&self) -> bool {
        self.enabled && (self.rules.is_some() || self.form == Form::Strokes || self.stamp.is_some())
    }

    pub(crate) fn painting(&self) -> Option<&Painting> {
        self.rules.as_ref().map(|rules| &rules.painting)
    }

    /// Whether it is a detail brush.
    pub(crate) fn scatters(&self) -> bool {
        matches!(self.painting(), Some(Painting::Detail(_)))
    }

    /// Whether it writes only in columns that have ground.
    pub(crate) fn needs_ground(&self) -> bool {
        self.scatters()
            || self.dome.is_some()
            || matches!(self.painting(), Some(Painting::Fill(fill)) if fill.cover.surface.is_empty())
    }

    /// Whether its mask may let it paint somewhere in `rect`.
    pub(crate) fn allows_any(&self, rect: Rect) -> bool {
        let is_barred = |mask: &Mask| {
            mask.shape.share_of(rect) == if mask.inverted { Share::All } else { Share::Nothing }
        };
        !self.mask.as_ref().is_some_and(is_barred)
    }

    pub(crate) fn margin(&self) -> u32 {
        self.rules.as_ref().map_or(0, |rules| rules.margin)
    }

    pub(crate) fn reach(&self) -> u32 {
        self.rules.as_ref().map_or(0, |rules| rules.reach)
    }

    /// Its dressing, or that of one of its edges that has this style.
    #[inline]
    pub(crate) fn dressing_for<'a>(
        &'a self,
        rules: &'a Rules,
        style: Option<StyleId>,
    ) -> Option<&'a Arc<StyleRules>> {
        style.map_or(&self.dressing, |style| &rules.by_id(style).dressing).as_ref()
    }

    /// The rank at which a dressing of its line is painted.
    pub(crate) fn rank_of(&self, dressing: &StyleRules) -> i64 {
        i64::from(dressing.rank).max(i64::from(self.rank) + 1)
    }

    /// Whether its mask lets it paint in `column`.
    #[inline]
    pub(crate) fn allows(&self, column: Column) -> bool {
        self.mask.as_ref().is_none_or(|mask| mask.shape.contains(column) != mask.inverted)
    }

    /// The order of applying. Namesakes, which a merge can bring, go by their content and not their ids.
    pub(crate) fn order(&self, other: &Self) -> Ordering {
        let content = |brush: &Self| {
            let mask = brush.mask.as_ref().map(|mask| (mask.shape.to_string(), mask.inverted));
            let shape = brush.shape.as_ref().map(Shape::to_string);
            (brush.style.clone(), brush.seed, brush.height, shape, mask, brush.storeys, brush.rise)
        };
        if self.id == other.id {
            return Ordering::Equal;
        }
        let by_name = (self.rank, &self.name).cmp(&(other.rank, &other.name));
        by_name.then_with(|| (content(self), self.id).cmp(&(content(other), other.id)))
    }
}

/// An edge of a network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub(crate) id: ObjectId,
    pub(crate) brush: ObjectId,
    /// The node at the start of the line first.
    pub(crate) ends: [Node; 2],
    pub(crate) line: Line,
    /// Whether it was drawn from the second of `ends` to the first.
    pub(crate) is_reversed: bool,
    /// Unless it has that of its network.
    pub(crate) style: Option<StyleId>,
}

/// A node of a network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Node {
    /// Its object in the store.
    pub id: ObjectId,
    /// Where it is.
    pub at: Point,
}

impl Edge {
    /// Its object in the store.
    pub fn id(&self) -> ObjectId {
        self.id
    }

    /// The object of its network.
    pub fn brush(&self) -> ObjectId {
        self.brush
    }

    /// Its two nodes, the one with the lower X (and then Z) first.
    pub fn ends(&self) -> [Node; 2] {
        self.ends
    }

    /// Its columns from the first end to the second; each is a neighbour of the one before.
    pub fn columns(&self) -> impl Iterator<Item = Column> + use<> {
        let line = self.line;
        (0..=line.length()).map(move |distance| line.column_at(distance))
    }

    /// Two things that go with its ends, in the order in which it was drawn.
    pub(crate) fn drawn<T>(&self, [first, second]: [T; 2]) -> [T; 2] {
        if self.is_reversed { [second, first] } else { [first, second] }
    }

    /// The way that it was drawn along a run that leads this way from the start of its line.
    pub(crate) fn heading(&self, run: Dir) -> Dir {
        self.drawn([run, run.opposite()])[0]
    }

    /// Whether both ends are set on the ground.
    pub(crate) fn is_free(&self) -> bool {
        self.ends.iter().all(|end| end.at.height.is_none())
    }

    /// Its point in one of its columns, unless that lies between a fixed end and one on the ground.
    pub(crate) fn point_at(&self, column: Column) -> Option<Point> {
        let inside = Point { column, height: self.height_at(column) };
        let end = self.ends.iter().map(|end| end.at).find(|at| at.column == column);
        end.or((self.is_free() || inside.height.is_some()).then_some(inside))
    }

    /// How far it passes above or below `point`, for choosing among the edges in a column.
    pub(crate) fn mismatch(&self, point: Point) -> u64 {
        self.point_at(point.column).map_or(1, |own| own.mismatch(point))
    }

    /// The height at one of its columns, if both ends are fixed.
    pub(crate) fn height_at(&self, column: Column) -> Option<i32> {
        let (first, last) = (i128::from(self.ends[0].at.height?), i128::from(self.ends[1].at.height?));
        let (along, length) =
            (i128::from(self.line.start.steps_to(column)), i128::from(self.line.length().max(1)));
        Some((first + (2 * (last - first) * along + length).div_euclid(2 * length)) as i32)
    }
}

/// A pin, or one cell of a stroke.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mark {
    /// The layer of a stroke.
    pub(crate) brush: Option<ObjectId>,
    pub(crate) cell: CellPos,
    pub(crate) slot: Slot,
    pub(crate) tile: Option<Tile>,
}

/// Whose tile a pin overrides. `schema` describes each field.
#[derive(Clone, Debug)]
pub(crate) struct Aim {
    pub(crate) brushes: SmallVec<[ObjectId; 2]>,
    pub(crate) storey: Option<u32>,
    pub(crate) is_grounded: bool,
    pub(crate) over: Over,
    /// If it is for a loose instance. Its mark then has no tile.
    pub(crate) loose: Option<crate::eval::LoosePin>,
}

/// What lay beneath a pin when it was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Over {
    Unknown,
    Nothing,
    Kind(KindId),
}

#[derive(Clone, Debug)]
pub(crate) struct Scene {
    pub(crate) rules: Arc<Rules>,
    /// With the objects of placements.
    pub(crate) snapshot: Snapshot,
    pub(crate) placements: Placements,
    pub(crate) lots: Lots,
    pub(crate) brushes: FxHashMap<ObjectId, Brush>,
    pub(crate) edges: FxHashMap<ObjectId, Edge>,
    pub(crate) marks: FxHashMap<ObjectId, Mark>,
    /// For each of `marks` that is a pin.
    pub(crate) aims: FxHashMap<ObjectId, Aim>,
    pub(crate) problems: BTreeMap<ObjectId, Diagnostic>,
    pub(crate) index: Index,
    sounded: sounded::Sounded,
    /// `Rules::range`.
    pub(crate) range: u32,
    /// `Rules::stray`.
    pub(crate) stray: u32,
}

/// A part of a brush that paints, or a pin. A part with a dressing is found twice, once for each rank.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Found<'a> {
    /// `None` for a pin.
    pub(crate) brush: Option<&'a Brush>,
    /// The brush's own, or those of a dressing.
    pub(crate) rules: Option<&'a Arc<StyleRules>>,
    pub(crate) rank: i64,
    pub(crate) item: Item,
    pub(crate) rect: Rect,
}

impl Found<'_> {
    pub(crate) fn of_pin(item: Item, rect: Rect) -> Self {
        Self { brush: None, rules: None, rank: seeds::PINS, item, rect }
    }

    pub(crate) fn is_dressing(&self) -> bool {
        self.rules.is_some_and(|rules| !rules.along().is_empty())
    }

    pub(crate) fn margin(&self) -> u32 {
        self.rules.map_or(0, |rules| rules.margin)
    }

    pub(crate) fn reach(&self) -> u32 {
        self.rules.map_or(0, |rules| rules.reach)
    }

    /// The columns that it may write.
    pub(crate) fn footprint(&self) -> Rect {
        self.rect.grown(self.margin())
    }
}

impl Scene {
    /// Whether an object is in the store, rather than one that a placement shows.
    pub(crate) fn is_stored(&self, id: ObjectId) -> bool {
        self.placements.stored.contains(id)
    }

    /// The brush itself if it is stored, and else the placement that shows it, whose name begins its own.
    pub(crate) fn host_of(&self, brush: &Brush) -> ObjectId {
        if self.is_stored(brush.id) {
            return brush.id;
        }
        let names = brush.name.match_indices('/').map(|(end, _)| &brush.name[..end]);
        let mut hosts = names.filter_map(|name| schema::find_brush(&self.placements.stored, name));
        hosts.find(|host| self.placements.shows(host.id(), brush.id)).map_or(brush.id, |host| host.id())
    }

    /// What paints and has geometry in `rect`. An edge may come several times.
    pub(crate) fn find(&self, rect: Rect) -> impl Iterator<Item = Found<'_>> {
        self.index.find(rect).filter(|entry| entry.item != Item::Probe).flat_map(|entry| self.passes(*entry))
    }

    /// An entry of the index at each rank at which it paints.
    #[inline]
    pub(crate) fn passes(
        &self,
        Entry { brush, item, rect, style }: Entry,
    ) -> impl Iterator<Item = Found<'_>> {
        let passes = match brush.map(|id| &self.brushes[&id]) {
            None => [Some(Found::of_pin(item, rect)), None],
            Some(brush) if brush.paints() => {
                let at = |rank, rules| Found { brush: Some(brush), rules, rank, item, rect };
                let dressed =
                    brush.dressing_for(&self.rules, style).map(|own| at(brush.rank_of(own), Some(own)));
                [Some(at(brush.rank.into(), brush.rules.as_ref())), dressed]
            }
            Some(_) => [None; 2],
        };
        passes.into_iter().flatten()
    }

    /// The edges with a column in `rect`, whether or not they paint. One may come several times.
    pub(crate) fn edges_in(&self, rect: Rect) -> impl Iterator<Item = &Edge> {
        self.index.find(rect).filter_map(|entry| match entry.item {
            Item::Edge(id) => Some(&self.edges[&id]),
            _ => None,
        })
    }
}
