//! Editing a prefab where one of its placements stands.
//!
//! Opening switches that placement off, sets aside the base cells of its box, and unpacks the prefab there, so every
//! tool works as it always does. Each undo step then ends by making the prefab of the box again. All that it takes to
//! close is kept in an object of the world, so an open prefab outlasts an undo, a save and a crash.

use crate::document::Document;
use crate::objects::fresh_name;
use crate::several::subset;
use crate::{padlocks, pins, selection};
use anyhow::{Context, Result, ensure};
use std::collections::{BTreeMap, BTreeSet};
use tilecraft::brush::{Content, Group, Pose};
use tilecraft::codec::{from_bytes, to_bytes};
use tilecraft::morsels::{Change, NAME, Object, ObjectId, ObjectRef, Snapshot, Value};
use tilecraft::placed::Transform;
use tilecraft::{
    CellBox, CellPos, NamedTile, Orientation, Premise, RawCells, RawValue, Transaction, World, WorldError,
};

const NOTE: &str = "editor.open_prefab";
/// A prefab can grow upwards by this many cells each time it is open, if nothing is there.
const HEADROOM: i32 = 8;

type Maps = Vec<(String, RawCells)>;
/// The base cells that were set aside, and the ids of the layers, pins and objects that are the world's own.
type Aside = (Maps, Vec<u64>);

/// A prefab that is open.
pub(crate) struct Workshop {
    note: Object,
    id: ObjectId,
    prefab: ObjectId,
    pub(crate) name: String,
    pub(crate) placement: Option<ObjectId>,
    /// The prefab's box with the room above it.
    pub(crate) area: CellBox,
    /// The highest layer of cells that it had.
    top: i32,
    turn: Orientation,
}

fn link(object: &Object, property: &str) -> Option<ObjectId> {
    object.value(property)?.targets().next()
}

fn read(world: &World, area: CellBox) -> Result<Maps, WorldError> {
    let mut maps = Vec::new();
    for map in world.map_names() {
        let cells = world.read_raw(&map, Pose::extent(&map, area).0)?;
        maps.extend((!cells.is_empty()).then_some((map, cells)));
    }
    Ok(maps)
}

/// Puts `new` in place of the base cells of a box.
fn replacing(world: &World, area: CellBox, new: &Maps) -> Result<Transaction, WorldError> {
    let mut all = Transaction::new();
    for (map, _) in read(world, area)? {
        let own = Pose::extent(&map, area).0;
        all = all.then(world.assuming(Premise::Cells(map.clone(), own))?).fill_raw(&map, own, None);
    }
    Ok(new.iter().fold(all, |all, (map, cells)| all.write_raw(map, cells.clone())))
}

fn raw_value(content: &Content) -> Result<Option<RawValue>> {
    Ok(match content {
        Content::Tile { kind, orientation, appearance } => {
            NamedTile::new(kind, *orientation, *appearance).map(RawValue::Tile)
        }
        Content::Data(data) => {
            let bytes = data.load()?;
            let version = bytes.first_chunk().context("a cell of the prefab is damaged")?;
            Some(RawValue::Encoded { version: u16::from_be_bytes(*version), bytes: bytes.slice(2..) })
        }
        _ => None,
    })
}

/// The stored layers, and the pins and objects in and around a box.
fn near(world: &World, area: CellBox) -> impl Iterator<Item = ObjectId> {
    let (objects, area) = (world.objects(), area.grown([1; 3]));
    let pins = objects.of_type(pins::PIN).map(ObjectRef::id);
    let pins = pins.filter(move |id| {
        pins::cell(objects, *id).is_some_and(|cell| area.contains(CellPos { y: area.min().y, ..cell }))
    });
    let brushes = world.brushes().brushes().into_iter().map(|brush| brush.id());
    let all = brushes.chain(pins).chain(world.placed_in(area).into_iter().map(|own| own.id));
    all.filter(|id| objects.contains(*id) && objects.owner(*id).is_none())
}

fn up_to(area: CellBox, y: i32) -> CellBox {
    CellBox::new(area.min(), CellPos { y, ..area.max() })
}

impl Workshop {
    pub(crate) fn of(world: &World) -> Option<Self> {
        let note = world.objects().of_type(NOTE).next()?;
        let cell = |name| match note.value(name)? {
            Value::String(text) => text.parse::<CellPos>().ok(),
            _ => None,
        };
        let number = |name| if let Value::Integer(own) = note.value(name)? { Some(*own) } else { None };
        let prefab = world.objects().object(link(note.data(), "prefab")?)?;
        Some(Self {
            note: note.data().clone(),
            id: note.id(),
            prefab: prefab.id(),
            name: prefab.get(NAME).to_owned(),
            placement: link(note.data(), "placement"),
            area: CellBox::new(cell("from")?, cell("to")?),
            top: number("top")?.try_into().ok()?,
            turn: Orientation::from_index(number("turn")?.try_into().ok()?)?,
        })
    }

    fn aside(&self) -> Result<Aside> {
        let Some(Value::Buffer(bytes)) = self.note.value("aside") else { return Ok(Aside::default()) };
        from_bytes(bytes.load()?.clone()).context("what lay under the open prefab is damaged")
    }

    /// The layers, pins and objects in the box that are the prefab's.
    fn contents(&self, world: &World) -> Result<Snapshot> {
        let others = BTreeSet::from_iter(self.aside()?.1.into_iter().map(ObjectId::from_bits));
        subset(world.objects(), near(world, self.area).filter(|id| !others.contains(id)))
    }

    /// Ends an undo step. In a live world, one that is made far away finds the box not loaded, and has not changed it.
    pub(crate) fn follow(&self, document: &mut Document) -> Result<()> {
        let is_away = document.replica().is_some()
            && matches!(read(document.world(), self.area), Err(WorldError::NotLoaded(_)));
        if is_away { Ok(()) } else { self.fold(document, "Change prefab") }
    }

    /// Makes the prefab of what the box now holds.
    fn fold(&self, document: &mut Document, label: &str) -> Result<()> {
        let (maps, contents) =
            (document.ask(|world| read(world, self.area))?, self.contents(document.world())?);
        let group = Group::in_area(&contents, self.area);
        let filled =
            maps.iter().filter_map(|(_, cells)| cells.bounds()).fold(self.top, |y, own| y.max(own.max().y));
        let holds_all = |y: &i32| {
            Group::in_area(&contents, up_to(self.area, *y)).objects().count() == group.objects().count()
        };
        let top = (filled..self.area.max().y).find(holds_all).unwrap_or(self.area.max().y);
        let back = Pose::of(self.area, CellPos::ZERO, self.turn.inverse());
        let local = back.area(up_to(self.area, top)).context("the prefab is too large")?;

        // The base cannot hold a cell that empties what is beneath it, so those are kept as they were.
        let prefab = document.world().objects().object(self.prefab).context("the prefab is gone")?;
        let emptied =
            prefab.data().properties().filter(|own| matches!(own.1, Value::String(text) if text.is_empty()));
        let emptied = emptied.filter_map(|(key, _)| key.rsplit_once(' '));
        let mut cells =
            Vec::from_iter(emptied.filter_map(|(map, cell)| {
                Some((map.to_owned(), cell.parse::<CellPos>().ok()?, Content::Empty))
            }));
        for (map, own) in &maps {
            let (map, pose, turn) = back.map(map);
            own.for_each_span(|span, value| {
                let Some(content) = value.map(|value| Content::from(&value.turned_in(&map, turn))) else {
                    return;
                };
                cells.extend(
                    span.iter().filter_map(|cell| Some((map.clone(), pose.cell(cell)?, content.clone()))),
                );
            });
        }

        // A move there and back may change a position's last digit, which would show in every diff.
        let (objects, key) = (document.world().objects(), |at: f64| (at * 1e9).round() as i64);
        let parts =
            objects.links(self.prefab).filter_map(|link| Transform::of(objects.object(link.to)?.data()));
        let known = BTreeMap::from_iter(parts.flat_map(|own| own.position).map(|at| (key(at), at)));

        let mut trial = document.world_mut().brush_edit();
        trial.shift(&group, back)?;
        let prefix = format!("{}/", self.note.name().map_or("", |name| name.as_str()));
        let moved = group.objects().filter_map(|(id, lifted)| {
            // A layer of strokes may have others, outside the box.
            let mut data =
                if *lifted.type_name() == "brush.layer" { lifted } else { trial.draft().object(id)?.data() }
                    .clone();
            let name = data.name().and_then(|name| name.strip_prefix(&prefix)).map(str::to_owned);
            name.into_iter().for_each(|name| data.set_value(NAME, Some(name.into())));
            for (axis, at) in
                ["x", "y", "z"].into_iter().zip(Transform::of(&data).into_iter().flat_map(|own| own.position))
            {
                data.set_value(axis, Some(known.get(&key(at)).copied().unwrap_or(at).into()));
            }
            Some((id, data))
        });
        let types = contents.types().cloned().fold(Snapshot::new(), Snapshot::with_type);
        let group = Group::in_area(&types.with_objects(moved)?, local);
        drop(trial);
        let cells = cells.iter().map(|(map, cell, content)| (map.as_str(), *cell, content.clone()));
        document.edit_brushes(label, |edit| edit.set_prefab(&self.name, &group, cells)).map(drop)
    }

    /// Takes the unpacked prefab away, and brings back the placement and what lay under it.
    pub(crate) fn close(&self, document: &mut Document) -> Result<()> {
        const LABEL: &str = "Close prefab";
        document.in_one_step(|document| {
            self.fold(document, LABEL)?;
            let (group, (maps, _)) =
                (Group::in_area(&self.contents(document.world())?, self.area), self.aside()?);
            let placement = self.placement.and_then(|id| selection::brush_name(document.world(), id).ok());
            document.edit(LABEL, |world| {
                let mut edit = world.object_edit();
                edit.delete_and_unlink(self.id)?;
                let changes = edit.finish();
                Ok(replacing(world, self.area, &maps)?.change_objects(changes))
            })?;
            document.edit_brushes(LABEL, |edit| {
                edit.delete(&group)?;
                placement.iter().try_for_each(|name| edit.set_enabled(name, true))
            })
        })
    }

    /// Opens the prefab that a placement shows, and closes any other.
    pub(crate) fn open(document: &mut Document, placement: ObjectId) -> Result<()> {
        const LABEL: &str = "Open prefab";
        let world = document.world();
        let brush = selection::brush(world, placement).context("the layer is gone")?;
        let (own, turn) = brush.placed().context("to edit a prefab, select a placed one")?;
        if let Some(open) = Self::of(world) {
            ensure!(!open.area.encloses(own), "click Done first; `{}` is still open", open.name);
            open.close(document)?;
            return Self::open(document, placement);
        }
        ensure!(brush.is_enabled(), "`{}` is switched off; click its eye first", brush.name());
        padlocks::check_layer(world, placement)?;
        let prefab = world.objects().object(placement).and_then(|own| link(own.data(), "prefab"));
        let prefab = prefab.and_then(|id| world.objects().object(id)).context("its prefab is gone")?;
        let (id, name, shown_by) = (prefab.id(), prefab.get(NAME).to_owned(), brush.name().to_owned());
        let count = |world: &World| {
            let cells = world.objects().object(id).map_or(0, |own| own.data().properties().len());
            [cells, world.objects().subtree([id]).len()]
        };
        let (before, scaffold) = (count(world), fresh_name(world, "editing"));

        let highest = own.max().y.saturating_add(HEADROOM);
        let above = CellBox::new(
            CellPos { y: own.max().y.saturating_add(1), ..own.min() },
            up_to(own, highest).max(),
        );
        let over = document.ask(|world| read(world, above))?;
        let taken = over.iter().filter_map(|(_, cells)| cells.bounds()).map(|own| own.min().y - 1);
        let area = up_to(own, taken.fold(highest, i32::min));
        let others = Vec::from_iter(near(document.world(), area).map(ObjectId::to_bits));
        let aside: Aside = (document.ask(|world| read(world, area))?, others);
        let mut note = Object::new(NOTE).with(NAME, scaffold.as_str());
        for (property, value) in [
            ("prefab", Value::Reference(id)),
            ("placement", Value::Reference(placement)),
            ("from", area.min().to_string().into()),
            ("to", area.max().to_string().into()),
            ("top", i64::from(own.max().y).into()),
            ("turn", i64::from(turn.index()).into()),
            ("aside", Value::Buffer(to_bytes(&aside)?.into())),
        ] {
            note.set_value(property, Some(value));
        }

        document.in_one_step(|document| {
            // A second placement has none of the first one's overrides.
            let cells = document.edit_brushes(LABEL, |edit| {
                edit.set_enabled(&shown_by, false)?;
                edit.place(&scaffold, &name, own.min(), turn)?;
                edit.unpack(&scaffold, false)
            })?;
            let (mut maps, size) = (BTreeMap::new(), document.world().chunk_size());
            for (map, cell, content) in cells {
                if let Some(value) = raw_value(&content)? {
                    maps.entry(map.to_string())
                        .or_insert_with(|| RawCells::new(size))
                        .set(cell, Some(&value));
                }
            }
            let maps = Maps::from_iter(maps);
            document.edit(LABEL, |world| {
                let create = Change::Create { object: world.object_edit().new_id()?, data: note.clone() };
                Ok(replacing(world, area, &maps)?.change_objects(vec![create].into()))
            })?;
            Self::of(document.world()).context("the prefab is gone")?.fold(document, LABEL)?;
            ensure!(
                count(document.world()) == before,
                "`{name}` cannot be edited here, because a part of it lies outside its box or under a pin; \
                 try another placement, or unpack it"
            );
            Ok(())
        })
    }
}
