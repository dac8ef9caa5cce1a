//! Copy, cut, paste and move, for every map and for the objects in a box.

use crate::{NamedTile, Premise, RawCells, RawValue, Transaction, World, WorldError};
use std::collections::BTreeSet;
use tilecraft_brush::{Group, Pose, kinds_named_by};
use tilecraft_codec::{ReadError, Reader, Value, WriteError, Writer};
use tilecraft_grid::{CellBox, CellPos, EditError, Orientation, RegionCopy, Slot};
use tilecraft_morsels::{ObjectId, Snapshot};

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
    /// Those that have any cells there.
    pub(crate) maps: Vec<(String, RawCells)>,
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
        !self.maps.is_empty()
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
        writer.value(&self.maps)?;
        writer.value(&self.kinds)
    }

    fn read(reader: &mut Reader, _: u16) -> Result<Self, ReadError> {
        let (area, objects): (CellBox, Snapshot) = reader.value()?;
        Ok(Self { group: Group::in_area(&objects, area), maps: reader.value()?, kinds: reader.value()? })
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

impl World {
    /// Copies a box. It costs the cells and objects in it, and the brushes in its columns.
    ///
    /// # Errors
    /// If a map's index, or a chunk in the box or under those brushes, is not loaded or is damaged.
    pub fn copy(&self, area: CellBox) -> Result<Clipboard, WorldError> {
        let mut maps = Vec::new();
        for map in self.map_names() {
            let cells = self.read_raw(&map, Pose::extent(&map, area).0)?;
            maps.extend((!cells.is_empty()).then_some((map, cells)));
        }
        self.contents().require(self.contents().brushes_in(area.into()))?;
        let blocks = self.scene().blocks_of(&self.brushes().parts_to_lift(area))?;
        self.scene().require_columns(&blocks)?;
        let placed = Vec::from_iter(self.placed_in(area).iter().map(|own| own.id));
        Ok(Clipboard {
            maps,
            ..self.copy_group(self.brushes().group(area, &blocks, &placed, self.contents()))?
        })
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
        Ok(Clipboard { group, maps: Vec::new(), kinds })
    }

    /// Copies a box, and gives the transaction that takes all of that out of the world. References from
    /// other objects to those in it are cleared; [`moving`](Self::moving) keeps them.
    ///
    /// # Errors
    /// As for [`copy`](Self::copy).
    pub fn cutting(&mut self, area: CellBox) -> Result<(Clipboard, Transaction), WorldError> {
        let copy = self.copy(area)?;
        let cut = self
            .assuming_copy(&copy)
            .then(erasing(&copy))
            .then(self.describing(|edit| edit.delete(&copy.group))?.0);
        Ok((copy, cut))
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
        let (copy, pose) = (self.copy(area)?, Pose::of(area, paste.to, paste.turn));
        let cells = self.assuming_copy(&copy).then(erasing(&copy)).then(self.writing(&copy, paste, pose)?);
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
        for (map, cells) in &copy.maps {
            let ((map, pose, turn), Some(from)) = (pose.map(map), cells.bounds()) else { continue };
            let to = pose.area(from).ok_or_else(out_of_space)?.min();
            let moved = cells.copied(RegionCopy::new(from, to).turned(pose.turn()).overlay())?;
            transaction = transaction.write_raw(&map, moved.map_values(|value| value.turned_in(&map, turn)));
        }
        Ok(transaction)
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

    /// [`adopting`](Self::adopting) for every kind of a copy.
    pub(crate) fn adopting_all(&self, copy: &Clipboard) -> Result<Transaction, WorldError> {
        self.adopting(copy.maps.iter().map(|(_, cells)| cells).chain([&copy.kinds]), copy.area().min())
    }
}

fn erasing(copy: &Clipboard) -> Transaction {
    let erase = |transaction: Transaction, (map, _): &(String, _)| {
        transaction.fill_raw(map, Pose::extent(map, copy.area()).0, None)
    };
    copy.maps.iter().fold(Transaction::new(), erase)
}
