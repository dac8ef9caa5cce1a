//! Copy, cut, paste and move, for every map and for the objects in a box.

mod cells;

use self::cells::CopiedCells;
use crate::{NamedTile, Premise, RawCells, RawValue, Transaction, World, WorldError};
use std::collections::BTreeSet;
use tilecraft_brush::{Group, Pose, Rect, Sighting, kinds_named_by};
use tilecraft_codec::{ReadError, Reader, Value, WriteError, Writer};
use tilecraft_grid::{CellBox, CellPos, EditError, Orientation, RegionCopy, Slot};
use tilecraft_morsels::{ObjectId, Snapshot};
use tilecraft_store::edit::Maps;

/// A copy of a box of a world: its base cells in every map, the walls on all four of its sides, and the
/// [objects](Group) that are seen in it. Kinds go by name, so it can be pasted into any world. It is a
/// [`Value`], to keep in a file or on the system's clipboard.
///
/// ```
/// use tilecraft::{CellBox, Orientation, Paste, Slot, World, script};
///
/// let (mut from, mut to) = (World::new(), World::new());
/// script::run_blocking(&mut from, "fill 0,0,0 3,0,0 wall")?;
/// let copy = from.copy(CellBox::new([0, 0, 0], [3, 0, 1]))?;
///
/// let paste = to.pasting(&copy, Paste::at([10, 0, 10]).turned(Orientation::turn_y(1)))?;
/// to.apply(&paste)?;
/// assert_eq!(to.get(Slot::WallX, [10, 0, 13])?, Some(&to.tile("wall")?.turned(Orientation::turn_y(1))));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Clipboard {
    pub(crate) group: Group,
    pub(crate) cells: CopiedCells,
    /// A tile of each of the world's own kinds that the objects name, in a row.
    kinds: RawCells,
}

impl Clipboard {
    /// The box that was copied.
    pub fn area(&self) -> CellBox {
        self.group.area()
    }

    /// Whether it has any base cells, and not only objects.
    pub fn has_cells(&self) -> bool {
        !self.cells.names().is_empty()
    }

    /// The brushes, pins and placed objects that it has taken, by the ids that they had.
    pub fn objects(&self) -> Vec<ObjectId> {
        self.group.roots()
    }
}

impl Value for Clipboard {
    fn write(&self, writer: &mut Writer) -> Result<(), WriteError> {
        let objects =
            self.group.to_snapshot().map_err(|error| WriteError::Invalid(error.to_string().into()))?;
        writer.value(&(self.area(), objects))?;
        writer.value(&self.cells)?;
        writer.value(&self.kinds)
    }

    fn read(reader: &mut Reader, _: u16) -> Result<Self, ReadError> {
        let (area, objects): (CellBox, Snapshot) = reader.value()?;
        Ok(Self { group: Group::in_area(&objects, area), cells: reader.value()?, kinds: reader.value()? })
    }
}

/// Where and how to paste.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Paste {
    to: CellPos,
    turn: Orientation,
    overlay: bool,
}

impl Paste {
    /// Unturned, with the copy's low corner at `to`. It replaces the cells of its box in every map, but
    /// leaves the objects there, and the walls on the box's sides where the copy has none.
    pub fn at(to: impl Into<CellPos>) -> Self {
        Self { to: to.into(), turn: Orientation::IDENTITY, overlay: false }
    }

    /// Turned or mirrored. Its low corner after turning is still where it was asked for.
    pub fn turned(self, turn: Orientation) -> Self {
        Self { turn, ..self }
    }

    /// Leaves a cell as it is wherever the copy is empty.
    pub fn overlay(self) -> Self {
        Self { overlay: true, ..self }
    }
}

type Describe<'a> = dyn Fn(&mut World, &Clipboard) -> Result<Transaction, WorldError> + 'a;

impl World {
    /// Copies a box. It costs the cells and objects in it, and the brushes in its columns.
    ///
    /// # Errors
    /// If a map's index, or a chunk in the box or under those brushes, is not loaded or is damaged.
    pub fn copy(&self, area: CellBox) -> Result<Clipboard, WorldError> {
        let (cells, mut sighting) = (self.copied_cells(area)?, Sighting::default());
        self.sight(area, &self.blocks_to_sight(area)?, &mut sighting)?;
        self.copy_of(area, cells, sighting)
    }

    /// [`copy`](Self::copy) within the [memory cap](Self::set_memory_cap). It loads a large box a part at a time, and the copy
    /// keeps those parts compressed.
    ///
    /// # Errors
    /// If loading fails.
    pub fn copy_blocking(&mut self, area: CellBox) -> Result<Clipboard, WorldError> {
        Ok(self.with_copy_blocking(area, &|_, _| Ok(Transaction::new()))?.0)
    }

    /// A copy, and what `describe` makes of it while its objects are in memory.
    fn with_copy_blocking(
        &mut self,
        area: CellBox,
        describe: &Describe<'_>,
    ) -> Result<(Clipboard, Transaction), WorldError> {
        let (cells, pace) = (self.copied_cells_blocking(area)?, self.pace());
        self.blocking(|world| {
            let (blocks, mut sighting) = (world.blocks_to_sight(area)?, Sighting::default());
            world.in_groups(pace, &blocks, &mut |world, blocks| world.sight(area, blocks, &mut sighting))?;
            let copy = world.copy_of(area, cells.clone(), sighting)?;
            describe(world, &copy).map(|transaction| (copy, transaction))
        })
    }

    /// Where to look to know which brushes and pins are in a box.
    fn blocks_to_sight(&self, area: CellBox) -> Result<Vec<Rect>, WorldError> {
        self.contents().require(self.contents().brushes_in(area.into()))?;
        self.scene().blocks_of(&self.brushes().parts_to_lift(area))
    }

    fn sight(&self, area: CellBox, blocks: &[Rect], sighting: &mut Sighting) -> Result<(), WorldError> {
        self.scene().require_columns(blocks)?;
        self.brushes().sight(area, blocks, self.contents(), sighting);
        Ok(())
    }

    fn copy_of(
        &self,
        area: CellBox,
        cells: CopiedCells,
        sighting: Sighting,
    ) -> Result<Clipboard, WorldError> {
        let placed = Vec::from_iter(self.placed_in(area).iter().map(|own| own.id));
        Ok(Clipboard { cells, ..self.copy_group(self.brushes().group(area, sighting, &placed))? })
    }

    /// A copy of some of this world's objects, such as a few chosen brushes, with no cells.
    ///
    /// # Errors
    /// If a kind that they name cannot be stored.
    pub fn copy_group(&self, group: Group) -> Result<Clipboard, WorldError> {
        let from_tileset = self.tileset().kinds().len();
        let named = group.objects().flat_map(|(_, object)| kinds_named_by(object));
        let own: BTreeSet<_> = named
            .filter_map(|name| self.kinds().find(&name))
            .filter(|kind| kind.index() >= from_tileset)
            .collect();
        let mut kinds = RawCells::new(self.chunk_size());
        for (x, kind) in (0..).zip(own) {
            kinds.set([x, 0, 0], Some(&NamedTile::of(kind.into(), self.kinds(), from_tileset)?.into()));
        }
        Ok(Clipboard { group, cells: CopiedCells::default(), kinds })
    }

    /// Copies a box, and gives the transaction that takes all of that out of the world. References from
    /// other objects to those in it are cleared; [`moving`](Self::moving) keeps them.
    ///
    /// # Errors
    /// As for [`copy`](Self::copy).
    pub fn cutting(&mut self, area: CellBox) -> Result<(Clipboard, Transaction), WorldError> {
        let copy = self.copy(area)?;
        self.removing(&copy).map(|cut| (copy, cut))
    }

    /// [`cutting`](Self::cutting), as [`copy_blocking`](Self::copy_blocking) copies.
    ///
    /// # Errors
    /// If loading fails.
    pub fn cutting_blocking(&mut self, area: CellBox) -> Result<(Clipboard, Transaction), WorldError> {
        self.with_copy_blocking(area, &Self::removing)
    }

    fn removing(&mut self, copy: &Clipboard) -> Result<Transaction, WorldError> {
        let (objects, ()) = self.describing(|edit| edit.delete(&copy.group))?;
        Ok(self.assuming_copy(copy).then(erasing(copy)).then(objects))
    }

    /// The transaction that pastes a copy from any world. Tiles turn with it and walls pass to the cells
    /// that then own them, as [`Pose::map`] says. The objects are new ones, as in [`BrushEdit::paste`](tilecraft_brush::BrushEdit::paste).
    ///
    /// # Errors
    /// If it would reach past the ends of `i32` or tip a brush over, or a chunk is not loaded.
    pub fn pasting(&mut self, copy: &Clipboard, paste: Paste) -> Result<Transaction, WorldError> {
        let pose = Pose::of(copy.area(), paste.to, paste.turn);
        let cells = self.adopting([&copy.kinds], paste.to)?.then(self.writing(copy, paste, pose)?);
        Ok(cells.then(self.describing(|edit| edit.paste(&copy.group, pose))?.0))
    }

    /// The transaction that moves a box: like a cut and a paste, but the objects keep their ids and names.
    ///
    /// # Errors
    /// As for [`copy`](Self::copy) and [`pasting`](Self::pasting).
    pub fn moving(&mut self, area: CellBox, paste: Paste) -> Result<Transaction, WorldError> {
        self.shifting(&self.copy(area)?, paste)
    }

    /// [`moving`](Self::moving), as [`copy_blocking`](Self::copy_blocking) copies.
    ///
    /// # Errors
    /// If loading fails, and as for [`pasting`](Self::pasting).
    pub fn moving_blocking(&mut self, area: CellBox, paste: Paste) -> Result<Transaction, WorldError> {
        Ok(self.with_copy_blocking(area, &|world, copy| world.shifting(copy, paste))?.1)
    }

    fn shifting(&mut self, copy: &Clipboard, paste: Paste) -> Result<Transaction, WorldError> {
        let pose = Pose::of(copy.area(), paste.to, paste.turn);
        let cells = self.assuming_copy(copy).then(erasing(copy)).then(self.writing(copy, paste, pose)?);
        Ok(cells.then(self.describing(|edit| edit.shift(&copy.group, pose))?.0))
    }

    fn writing(&self, copy: &Clipboard, paste: Paste, pose: Pose) -> Result<Transaction, WorldError> {
        let out_of_space = || EditError::OutOfSpace { area: copy.area(), to: paste.to };
        let (area, mut transaction) = (pose.area(copy.area()).ok_or_else(out_of_space)?, Transaction::new());
        let maps = if paste.overlay { Vec::new() } else { self.map_names() };
        if !paste.overlay {
            // A map that someone makes meanwhile would keep its cells in the box.
            transaction = self.assuming(Premise::OtherMaps(maps.clone(), area))?;
        }
        for map in &maps {
            let inner = Pose::extent(map, area).1;
            transaction = inner
                .into_iter()
                .fold(transaction, |transaction, inner| transaction.fill_raw(map, inner, None));
        }
        let moved = copy.cells.changed(&|part| {
            let mut moved = Maps::default();
            for (map, cells) in &part.0 {
                let ((map, pose, turn), Some(from)) = (pose.map(map), cells.bounds()) else { continue };
                let to = pose.area(from).ok_or_else(out_of_space)?.min();
                let placed = cells.copied_into(
                    self.chunk_size(),
                    RegionCopy::new(from, to).turned(pose.turn()).overlay(),
                )?;
                moved.overlay(map.as_str().into(), placed.map_values(|value| value.turned_in(&map, turn)));
            }
            Ok(moved)
        })?;
        Ok(transaction.then(moved.writing()))
    }

    /// Steps that change no cell, and give this world the kinds of these tiles that it lacks. A kind
    /// travels only with a cell, in a history and over a network, so each is put in `cell` for a moment.
    fn adopting<'a>(
        &self,
        tiles: impl IntoIterator<Item = &'a RawCells>,
        cell: CellPos,
    ) -> Result<Transaction, WorldError> {
        let (slot, cell, mut lacking) = (Slot::Prop.name(), CellBox::single(cell), Vec::new());
        let is_lacking = |value: &&RawValue| matches!(value, RawValue::Tile(tile) if self.kinds().find(tile.kind()).is_none());
        tiles
            .into_iter()
            .for_each(|cells| cells.for_each_span(|_, value| lacking.extend(value.filter(is_lacking))));
        let mut seen = rustc_hash::FxHashSet::default();
        lacking.retain(|value| seen.insert(*value));
        if lacking.is_empty() {
            return Ok(Transaction::new());
        }
        let old = self.read_raw(slot, cell)?.get(cell.min()).flatten().cloned();
        let values = lacking.into_iter().cloned().map(Some).chain([old]);
        let unchanged = self.assuming(Premise::Cells(slot.into(), cell))?;
        Ok(values.fold(unchanged, |transaction, value| transaction.fill_raw(slot, cell, value)))
    }

    /// [`adopting`](Self::adopting) for every kind of a copy, whose `cells` these are.
    pub(crate) fn adopting_all(&self, copy: &Clipboard, cells: &Maps) -> Result<Transaction, WorldError> {
        self.adopting(cells.0.values().chain([&copy.kinds]), copy.area().min())
    }
}

fn erasing(copy: &Clipboard) -> Transaction {
    copy.cells.names().iter().fold(Transaction::new(), |transaction, map| {
        transaction.fill_raw(map, Pose::extent(map, copy.area()).0, None)
    })
}
