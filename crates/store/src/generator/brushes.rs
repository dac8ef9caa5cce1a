//! Brushes that are computed, a region at a time.

use super::regions::{RegionGrid, RegionKey, SIDES};
use crate::{CellError, Contents, Generator};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;
use tilecraft_brush::{BrushEdit, BrushError, Dice, Evaluator, Form, Rect, Rules};
use tilecraft_grid::ChunkSize;
use tilecraft_morsels::{Change, NAME, Object, ObjectId, SeededIds, Snapshot, Transaction};

/// Half of the numbers that an id has room for, so that a free one is soon found.
const MOST_OBJECTS: usize = 1 << 15;

/// Computes the brushes of a [generated world](crate::Store::generated), a square region at a time and on any
/// thread. A [`Generator`] names it in [`brush_generator`](Generator::brush_generator). Each answer must be
/// the same every time, since regions are freed and made again.
///
/// ```
/// use std::ops::RangeInclusive;
/// use tilecraft::brush::{BrushEdit, BrushError, Rect};
/// use tilecraft::grid::Chunk;
/// use tilecraft::*;
///
/// /// A plain with a road along every 256th row.
/// struct Plain(Tile);
///
/// impl BrushGenerator for Plain {
///     fn brushes(&self, region: Rect, edit: &mut BrushEdit<'_>) -> Result<(), BrushError> {
///         let corner = region.min();
///         edit.add_path("road", "road", &[corner, corner.offset(256, 0)]).map(drop)
///     }
/// }
///
/// impl Generator for Plain {
///     fn brush_generator(&self) -> Option<&dyn BrushGenerator> {
///         Some(self)
///     }
///     // ...
/// #   fn heights(&self, _: Rect) -> Option<RangeInclusive<i32>> {
/// #       Some(-1..=-1)
/// #   }
/// #   fn generate(&self, _: Slot, _: ChunkKey, size: ChunkSize) -> TileChunk {
/// #       let mut chunk = TileChunk::new(size);
/// #       chunk.fill(size.local_box(), Some(&self.0));
/// #       chunk
/// #   }
/// }
///
/// let grass = World::new().tile("grass")?;
/// let mut world = World::generated(Settings::default(), Tileset::starter(), Plain(grass))?;
/// world.blocking(|world| world.edit_brushes(|edit| edit.offset("road@1000,0", [0, 0, 5])))?;
/// assert!(world.blocking(|world| world.composed(Slot::Body, [256_100, 0, 5]))?.is_some());
/// # Ok::<(), WorldError>(())
/// ```
pub trait BrushGenerator: Send + Sync {
    /// Lays the brushes of the region with these columns. They may reach into the eight regions around it.
    ///
    /// `edit` has the generator's [prefabs](Self::prefabs), and no other region's brushes. Each name gets the
    /// region's key after it, so that `road` becomes `road@3,-2`. A savegame knows a brush by that name, and a
    /// node or an edge by the order in which that brush got them.
    ///
    /// # Errors
    /// Whatever `edit` returns. Every read that depends on the region then fails with that.
    fn brushes(&self, region: Rect, edit: &mut BrushEdit<'_>) -> Result<(), BrushError>;

    /// A region's side in columns, from 128 to 65,536; by default 256. One region has its low corner at the origin.
    fn side(&self) -> u32 {
        256
    }

    /// Makes the prefabs that regions place; by default none. A player cannot change them.
    ///
    /// # Errors
    /// Whatever `edit` returns. The world then cannot be made.
    fn prefabs(&self, _edit: &mut BrushEdit<'_>) -> Result<(), BrushError> {
        Ok(())
    }
}

/// The objects of a region as its generator made them, sorted by id.
pub(crate) type Laid = Arc<[(ObjectId, Object)]>;

/// Turns what a [`BrushGenerator`] lays into objects whose ids and names are the same every time.
#[derive(Clone)]
pub(crate) struct Planner {
    pub(crate) grid: RegionGrid,
    size: ChunkSize,
    /// The prefabs alone, under the tileset that the generator was written for.
    blank: Arc<Evaluator>,
}

impl Planner {
    /// `None` if the generator has no brushes.
    pub(crate) fn new(generator: &dyn Generator, contents: &Contents) -> Result<Option<Self>, CellError> {
        let Some(brushes) = generator.brush_generator() else { return Ok(None) };
        let refuse = |cause: String| CellError::Generator { what: "its brushes".into(), cause };
        let (side, size) = (brushes.side(), contents.chunk_size());
        if !SIDES.contains(&side) {
            return Err(refuse(format!("a region's side must be from 128 to 65536, not {side}")));
        }
        let rules = contents.tileset().rules(contents.kinds()).map_err(|error| refuse(error.to_string()))?;
        let (grid, rules) = (RegionGrid::new(side, generator.columns(), &rules), Arc::new(rules));
        let types = contents.objects().types().cloned().fold(Snapshot::new(), Snapshot::with_type);

        let mut last = RegionKey::NONE.id(0).to_bits();
        let mut ids = || {
            last += 1;
            ObjectId::from_bits(last)
        };
        let empty = Evaluator::new(rules.clone(), size, &types);
        let mut edit = empty.edit(&mut ids);
        brushes.prefabs(&mut edit).map_err(|error| refuse(error.to_string()))?;
        let blank = Evaluator::new(rules, size, edit.draft());
        if blank.touches(Rect::EVERYWHERE) || !blank.brushes().is_empty() {
            return Err(refuse("`prefabs` lays a brush or a pin, which only a region can have".into()));
        }
        Ok(Some(Self { grid, size, blank: Arc::new(blank) }))
    }

    /// For a world that paints the same objects with other styles.
    pub(super) fn under(&self, rules: &Rules) -> Self {
        Self { grid: self.grid.under(rules), ..self.clone() }
    }

    pub(crate) fn prefabs(&self) -> &Snapshot {
        self.blank.objects()
    }

    /// A region that the grid lacks has no objects.
    pub(crate) fn lay(&self, generator: &dyn Generator, key: RegionKey) -> Result<Laid, CellError> {
        let Some((brushes, columns)) = generator.brush_generator().zip(self.grid.columns(key)) else {
            return Ok(Laid::default());
        };
        let _span = tracing::debug_span!("lay", %key).entered();
        let refuse = |cause| CellError::Generator { what: format!("the brushes of region {key}"), cause };
        let mut ids = SeededIds::new(0);
        let mut edit = self.blank.edit(&mut ids);
        brushes.brushes(columns, &mut edit).map_err(|error| refuse(error.to_string()))?;
        let (draft, changes) = (edit.draft().clone(), edit.finish());
        self.check(&draft, &changes, self.grid.allowed(columns)).map_err(refuse)?;
        Ok(settled(key, &draft, &changes))
    }

    fn check(&self, draft: &Snapshot, changes: &Transaction, allowed: Rect) -> Result<(), String> {
        let is_of_prefab = |change: &Change| {
            let root = draft.object(draft.root_of(change.object()));
            self.prefabs().contains(change.object()) || root.is_some_and(|own| *own.type_name() == PREFAB)
        };
        if changes.changes().iter().any(is_of_prefab) {
            return Err("it makes or changes a prefab, which only `prefabs` can".into());
        }
        let count = draft.len() - self.prefabs().len();
        if count > MOST_OBJECTS {
            return Err(format!("they are {count} objects, and the most is {MOST_OBJECTS}"));
        }
        let laid = Evaluator::new(self.blank.rules().clone(), self.size, draft);
        let name = |id| laid.objects().object(id).map_or("", |brush| brush.get(NAME));
        let edges = laid.edges_in(Rect::EVERYWHERE).into_iter();
        let ends =
            edges.flat_map(|edge| edge.ends().map(|end| (name(edge.brush()), Rect::single(end.at.column))));
        let shapes = laid.brushes().into_iter().filter_map(|own| Some((own.name(), own.shape()?.bounds())));
        let others = laid.parts(Rect::EVERYWHERE).filter_map(|part| match part.brush() {
            Some(brush) if matches!(brush.form(), Form::Network | Form::Area) => None,
            brush => Some((brush.map_or("pin", |brush| brush.name()), part.bounds())),
        });
        let strays = ends.chain(shapes).chain(others).filter(|(_, own)| own.intersection(allowed) != *own);
        strays.map(|(name, _)| name).min().map_or(Ok(()), |name| {
            let (low, high) = (allowed.min(), allowed.max());
            Err(format!("`{name}` reaches beyond the regions around its own, which span {low} to {high}"))
        })
    }
}

const PREFAB: &str = "brush.prefab";
const PIN: &str = "brush.pin";

/// The objects that `changes` made, with their lasting ids and names. An id follows from the name of the object's
/// brush, so that a generator which gains another brush keeps its savegames.
fn settled(key: RegionKey, draft: &Snapshot, changes: &Transaction) -> Laid {
    let made = changes.changes().iter().filter(|change| matches!(change, Change::Create { .. }));
    let mut made = Vec::from_iter(made.filter_map(|change| draft.object(change.object())));
    let root_name = |id| draft.object(draft.root_of(id)).map_or("", |root| root.get(NAME));
    made.sort_by_cached_key(|object| root_name(object.id()));

    let (mut ids, mut taken) = (FxHashMap::default(), FxHashSet::default());
    for family in made.chunk_by(|a, b| root_name(a.id()) == root_name(b.id())) {
        for (order, object) in (0..).zip(family) {
            let mut number = Dice::new(order, root_name(object.id())).roll(0, 0).bits() as u16;
            while !taken.insert(number) {
                number = number.wrapping_add(1);
            }
            ids.insert(object.id(), key.id(number));
        }
    }
    let lasting = |id| ids.get(&id).copied().unwrap_or(id);
    let mut objects = Vec::from_iter(made.iter().map(|object| {
        let values =
            object.data().properties().map(|(name, value)| (name.clone(), value.map_targets(lasting)));
        let data = Object::from_properties(object.type_name(), values);
        // A pin is named after its cell.
        let is_brush = draft.owner(object.id()).is_none() && *object.type_name() != PIN;
        (lasting(object.id()), if is_brush { data.with(NAME, key.name(object.get(NAME))) } else { data })
    }));
    objects.sort_unstable_by_key(|(id, _)| *id);
    objects.into()
}
