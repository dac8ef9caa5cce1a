//! A description of a change, as a plain value.

use super::cells::{AnyEdit, CellEdit, Cells};
use super::premise::Fact;
use super::raw::{RawCells, RawChange, RawEdit, RawValue};
use super::state::Passage;
use super::{EncodedCells, Fragment};
use crate::{CellError, Contents, MapId, WorldChunk};
use std::fmt;
use std::sync::Arc;
use tilecraft_grid::{CellBox, CellPos, KindTable, Map, Slot};

/// Changes to cells and objects that are [applied](crate::Store::apply) whole or not at all.
/// Cell edits happen in the order they were added. One that was worked out from what the world held
/// [says so](Self::facts), and is refused once that has changed.
///
/// Where a method takes a map, pass a [`Slot`] or the id of a map of your own.
///
/// ```
/// use tilecraft::{CellBox, Slot, Transaction, World};
///
/// let mut world = World::new();
/// let arch = Transaction::new()
///     .fill(Slot::Body, CellBox::new([0, 0, 0], [2, 2, 0]), world.tile("stone")?)
///     .erase(Slot::Body, CellBox::new([1, 0, 0], [1, 1, 0]));
/// let undo = world.apply(&arch)?.undo;
/// assert_eq!(world.loaded_map(Slot::Body)?.len(), 7);
///
/// world.apply(&undo)?;
/// assert!(world.loaded_map(Slot::Body)?.is_empty());
/// # Ok::<(), tilecraft::WorldError>(())
/// ```
#[derive(Clone, Default)]
#[must_use = "a transaction does nothing until it is applied"]
pub struct Transaction {
    pub(super) steps: Vec<Step>,
    pub(super) objects: tilecraft_morsels::Transaction,
    /// What it assumes of the world before it, beside what `objects` does.
    pub(super) facts: Vec<Fact>,
    /// How many edits it had when it was marked as [exact](Self::exact).
    pub(super) exact_len: Option<usize>,
    pub(super) passage: Option<Passage>,
}

#[derive(Clone)]
pub(super) enum Step {
    Cells(Arc<dyn AnyEdit>),
    Paste(Arc<Fragment>, [i32; 3]),
    Raw(RawEdit),
    Encoded(EncodedCells),
}

impl Step {
    pub(super) fn encoded(&self) -> Option<&EncodedCells> {
        if let Self::Encoded(cells) = self { Some(cells) } else { None }
    }

    /// The same steps, with none encoded.
    pub(super) fn decoded(steps: &[Self]) -> Vec<Self> {
        let mut decoded = Vec::new();
        for run in steps.chunk_by(|a, b| a.encoded().and(b.encoded()).is_some()) {
            if run[0].encoded().is_some() {
                let cells = EncodedCells::decode(run.iter().filter_map(Self::encoded));
                decoded.extend(cells.into_edits().into_iter().map(Self::Raw));
            } else {
                decoded.extend_from_slice(run);
            }
        }
        decoded
    }

    pub(super) fn to_raw(steps: &[Self], contents: &Contents) -> Result<Vec<RawEdit>, CellError> {
        let mut kinds = contents.kinds.clone();
        let raw = |step| match step {
            Self::Cells(edit) => edit.to_raw(contents, &kinds),
            Self::Paste(fragment, by) => {
                Self::pasted((&fragment, by), contents, &mut kinds)?.to_raw(contents, &kinds)
            }
            Self::Raw(edit) => Ok(edit),
            Self::Encoded(_) => unreachable!("they were decoded"),
        };
        Self::decoded(steps).into_iter().map(raw).collect()
    }

    /// A fragment's tiles as an edit to `contents`. `kinds` gains the kinds that it lacks.
    pub(super) fn pasted(
        (fragment, offset): (&Fragment, [i32; 3]),
        contents: &Contents,
        kinds: &mut Arc<KindTable>,
    ) -> Result<Arc<dyn AnyEdit>, CellError> {
        let cells = Cells::Overlay(fragment.place(kinds, contents.chunk_size(), offset)?);
        Ok(Arc::new(CellEdit { map: Slot::Body.into(), cells }))
    }
}

impl Transaction {
    /// Changes nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether it has no edits.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.objects.is_empty()
    }

    fn cells<C: WorldChunk>(mut self, map: impl Into<MapId<C>>, cells: Cells<C>) -> Self {
        self.steps.push(Step::Cells(Arc::new(CellEdit { map: map.into(), cells })));
        self
    }

    /// Fills one cell.
    pub fn set<C: WorldChunk>(
        self,
        map: impl Into<MapId<C>>,
        pos: impl Into<CellPos>,
        value: C::Value,
    ) -> Self {
        self.put(map, [(pos.into(), Some(value))])
    }

    /// Fills or empties any number of cells.
    pub fn put<C: WorldChunk>(
        self,
        map: impl Into<MapId<C>>,
        cells: impl IntoIterator<Item = (CellPos, Option<C::Value>)>,
    ) -> Self {
        self.cells(map, Cells::Set(cells.into_iter().collect()))
    }

    /// Fills a box.
    pub fn fill<C: WorldChunk>(self, map: impl Into<MapId<C>>, area: CellBox, value: C::Value) -> Self {
        self.cells(map, Cells::Fill(area, Some(value)))
    }

    /// Empties a box in one map.
    pub fn erase<C: WorldChunk>(self, map: impl Into<MapId<C>>, area: CellBox) -> Self {
        self.cells(map, Cells::Fill(area, None))
    }

    /// Empties a box in every slot, and of its loose instances.
    pub fn erase_tiles(self, area: CellBox) -> Self {
        let slots = Slot::ALL.into_iter().fold(self, |transaction, slot| transaction.erase(slot, area));
        slots.erase(MapId::LOOSE, area)
    }

    /// Writes the filled cells of a map that has the world's chunk size, sharing its chunks where it can.
    pub fn overlay<C: WorldChunk>(self, map: impl Into<MapId<C>>, cells: Map<C::Value, C>) -> Self {
        self.cells(map, Cells::Overlay(cells))
    }

    /// Writes a fragment's tiles into the body slot, moved by `offset`.
    pub fn paste(mut self, fragment: impl Into<Arc<Fragment>>, offset: [i32; 3]) -> Self {
        self.steps.push(Step::Paste(fragment.into(), offset));
        self
    }

    /// Writes cells into the map with this [name](Contents::map_names), which is made if the world lacks it.
    /// Tiles' kinds are matched by name.
    pub fn write_raw(mut self, map: &str, cells: impl Into<Arc<RawCells>>) -> Self {
        self.steps.push(Step::Raw(RawEdit { map: map.into(), change: RawChange::Cells(cells.into()) }));
        self
    }

    /// Writes cells that stay encoded until they are written.
    pub fn write_encoded(mut self, cells: EncodedCells) -> Self {
        self.steps.extend((!cells.is_empty()).then_some(Step::Encoded(cells)));
        self
    }

    /// Fills a box of the map with this [name](Contents::map_names), or with `None` empties it.
    pub fn fill_raw(mut self, map: &str, area: CellBox, value: Option<RawValue>) -> Self {
        self.steps.push(Step::Raw(RawEdit { map: map.into(), change: RawChange::Fill(area, value) }));
        self
    }

    /// Adds all of another transaction, after what it has. What either assumes must hold before both.
    pub fn then(mut self, later: Self) -> Self {
        self.steps.extend(later.steps);
        self.with_facts(later.facts).change_objects(later.objects)
    }

    /// Adds to what it assumes.
    pub fn with_facts(mut self, facts: impl IntoIterator<Item = Fact>) -> Self {
        self.facts.extend(facts);
        self
    }

    /// What it assumes of the world before it, beside what its [object changes](Self::object_changes) do.
    pub fn facts(&self) -> &[Fact] {
        &self.facts
    }

    /// Its changes to objects.
    pub fn object_changes(&self) -> &tilecraft_morsels::Transaction {
        &self.objects
    }

    /// Marks it as the whole of a change that has happened before, such as an inverse, so that a world adds
    /// no consequences of its own. It may promise the state that it leads to. Adding any edit voids both.
    pub fn exact(self, passage: Option<Passage>) -> Self {
        Self { exact_len: Some(self.steps.len() + self.objects.len()), passage, ..self }
    }

    /// Whether it is marked as [exact](Self::exact).
    pub fn is_exact(&self) -> bool {
        self.exact_len == Some(self.steps.len() + self.objects.len())
    }

    /// The state that it promises to lead to, and from which.
    pub fn passage(&self) -> Option<Passage> {
        self.passage.filter(|_| self.is_exact())
    }

    /// Its cell edits by name. `contents` are those whose map ids and tiles it was built with.
    ///
    /// # Errors
    /// If a tile or a map is not of those contents, or a value refuses to be encoded.
    pub fn raw_edits(&self, contents: &Contents) -> Result<Vec<RawEdit>, CellError> {
        Step::to_raw(&self.steps, contents)
    }

    /// Adds changes to objects, such as brushes.
    pub fn change_objects(mut self, changes: tilecraft_morsels::Transaction) -> Self {
        self.objects.append(changes);
        self
    }
}

impl From<tilecraft_morsels::Transaction> for Transaction {
    fn from(objects: tilecraft_morsels::Transaction) -> Self {
        Self { objects, ..Self::default() }
    }
}

impl fmt::Debug for Transaction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transaction")
            .field("cell_edits", &self.steps.len())
            .field("objects", &self.objects)
            .finish()
    }
}
