//! An edit as a client asks for it, and the rules by which it meets the world. A hub and a replica run
//! the same rules, so that a replica foresees exactly what the hub will do unless others come first.

use crate::LiveError;
use crate::facts::{read_facts, write_facts};
use rustc_hash::FxHashSet;
use tilecraft_codec::file::FileError;
use tilecraft_codec::{Bytes, ReadError, Reader, Writer};
use tilecraft_morsels::{self as morsels, Change, Query, Snapshot, StoreError};
use tilecraft_store::edit::{
    Budget, Delta, Fact, Maps, RawChange, RawEdit, family, overwriting, read_edits, write_edits,
};
use tilecraft_world::{Applied, Premise, RawValue, Transaction, World, WorldError};

/// The longest name of a map, a kind, an object type or a property, in bytes.
const MAX_NAME: usize = 255;
const MAX_MAPS: usize = 1024;
const MAX_CELL_EDITS: usize = 1 << 16;
const MAX_OBJECT_CHANGES: usize = 1 << 18;
const MAX_PREMISES: usize = 1 << 20;
/// An edit may read this many times as many chunks as it may write.
const READS_PER_WRITE: usize = 4;
const CHUNKS_OF_A_SMALL_PREMISE: usize = 8;
/// Even the smallest chunks cost something each.
const LEAST_CHUNK_CELLS: u64 = 2048;

#[derive(Clone, Debug, Default)]
pub(crate) struct Proposal {
    edits: Vec<RawEdit>,
    objects: morsels::Transaction,
    /// What it was worked out from.
    facts: Vec<Fact>,
    /// For an undo: what its author left in the cells. It changes only what is still as they left it.
    expected: Option<Maps>,
}

fn refuse<T>(reason: String) -> Result<T, LiveError> {
    Err(LiveError::Refused(reason))
}

impl Proposal {
    pub(crate) fn new(transaction: &Transaction, world: &World) -> Result<Self, WorldError> {
        let (mut edits, objects) =
            (transaction.raw_edits(world.contents())?, transaction.object_changes().clone());
        for edit in &mut edits {
            if let RawChange::Cells(cells) = &mut edit.change
                && cells.chunk_size() != world.chunk_size()
            {
                let mut dealt = tilecraft_world::RawCells::new(world.chunk_size());
                dealt.overlay(cells)?;
                *cells = dealt.into();
            }
        }
        Ok(Self { edits, objects, facts: facts_of(transaction, world)?, expected: None })
    }

    pub(crate) fn undoing(delta: Delta) -> Self {
        Self {
            edits: delta.before.into_edits(),
            objects: delta.objects.inverse(),
            facts: Vec::new(),
            expected: Some(delta.after),
        }
    }

    /// Whether an undo has changed as many cells and objects as it was meant to.
    pub(crate) fn is_all_in(&self, done: &Delta) -> bool {
        let cells = |maps: &Maps| maps.0.values().map(|cells| cells.len()).sum::<u64>();
        self.expected.as_ref().map_or(0, cells) <= cells(&done.before)
            && self.objects.len() <= done.objects.len()
    }

    pub(crate) fn to_bytes(&self) -> Result<Bytes, WorldError> {
        let mut writer = Writer::new();
        write_edits(&mut writer, &self.edits, &self.objects).map_err(FileError::from)?;
        writer.bool(self.expected.is_some());
        self.expected.iter().try_for_each(|maps| maps.write(&mut writer)).map_err(FileError::from)?;
        write_facts(&mut writer, &self.facts).map_err(FileError::from)?;
        Ok(writer.into_vec().into())
    }

    pub(crate) fn from_bytes(bytes: Bytes) -> Result<Self, ReadError> {
        if bytes.is_empty() {
            return Err(ReadError::invalid(0, "the edit was too large to send"));
        }
        let (mut reader, mut budget) = (Reader::new(bytes), Budget::fixed());
        let (edits, objects) = read_edits(&mut reader, &mut budget)?;
        let expected = reader.bool()?.then(|| Maps::read(&mut reader, &mut budget)).transpose()?;
        Ok(Self { edits, objects, expected, facts: read_facts(&mut reader)? })
    }

    /// Checks its size and its names, without loading anything. Returns how many chunks it touches.
    pub(crate) fn measure(&self, world: &World, edit_cells: u64) -> Result<usize, LiveError> {
        if self.edits.len() > MAX_CELL_EDITS || self.objects.len() > MAX_OBJECT_CHANGES {
            return refuse(format!(
                "it has more than {MAX_CELL_EDITS} cell edits or {MAX_OBJECT_CHANGES} object changes"
            ));
        }
        self.check_names(world)?;
        let size = world.chunk_size();
        let most = (edit_cells / (size.volume() as u64).max(LEAST_CHUNK_CELLS)).max(8) as usize;
        let expected = self.expected.iter().flat_map(|maps| maps.0.values());
        let written = self.edits.iter().filter_map(|edit| match &edit.change {
            RawChange::Cells(cells) => Some(&**cells),
            RawChange::Fill(..) => None,
        });
        if let Some(cells) = written.chain(expected.clone()).find(|cells| cells.chunk_size() != size) {
            return refuse(format!("its chunks are {}, and the world's are {size}", cells.chunk_size()));
        }
        let mut chunks = 0;
        for RawEdit { map, change } in &self.edits {
            chunks += match (change, world.contents().find_map(map)?) {
                (RawChange::Cells(cells), _) => cells.keys().count(),
                (RawChange::Fill(area, Some(_)), _) => {
                    size.count_keys_in(*area).min(most as u128 + 1) as usize
                }
                (RawChange::Fill(area, None), Some(map)) => {
                    world.contents().map_index(map).keys_in(*area).take(most + 1).count()
                }
                (RawChange::Fill(_, None), None) => 0,
            };
            if chunks > most {
                break;
            }
        }
        match chunks.max(expected.map(|cells| cells.keys().count()).sum()) {
            chunks if chunks > most => refuse(format!("it touches more than {most} chunks")),
            chunks => Ok(chunks.max(self.measure_reads(world, most * READS_PER_WRITE)?)),
        }
    }

    /// Returns about how many chunks its premises cover.
    fn measure_reads(&self, world: &World, most: usize) -> Result<usize, LiveError> {
        if self.facts.len() > MAX_PREMISES {
            return refuse(format!("it has more than {MAX_PREMISES} premises"));
        }
        // Each premise is worked out alone, so a chunk counts as often as it is read. Small ones may share theirs.
        let spared = self.facts.len() * CHUNKS_OF_A_SMALL_PREMISE;
        let chunks = self.facts.iter().flat_map(|fact| fact.premise.chunks(world.contents()));
        match chunks.take(most + spared + 1).count().saturating_sub(spared) {
            chunks if chunks > most => refuse(format!("it reads more than {most} chunks")),
            chunks => Ok(chunks),
        }
    }

    fn check_names(&self, world: &World) -> Result<(), LiveError> {
        let mut names: Vec<&str> = Vec::new();
        let mut new_maps = FxHashSet::default();
        for RawEdit { map, change } in &self.edits {
            names.push(map);
            if world.contents().find_map(map)?.is_none()
                && new_maps.insert(map)
                && new_maps.len() + world.contents().maps().count() > MAX_MAPS
            {
                return refuse(format!("the world would have more than {MAX_MAPS} maps"));
            }
            let values: Vec<_> = match change {
                RawChange::Fill(_, value) => value.iter().collect(),
                RawChange::Cells(cells) => cells.palette_values().collect(),
            };
            names.extend(values.into_iter().filter_map(|value| match value {
                RawValue::Tile(tile) => Some(tile.kind()),
                _ => None,
            }));
        }
        for change in self.objects.changes() {
            match change {
                Change::Create { data, .. } => {
                    names.push(data.type_name());
                    names.extend(data.properties().map(|(name, _)| name.as_str()));
                }
                Change::Set { property, .. } => names.push(property),
                Change::Delete { .. } => {}
            }
        }
        let is_bad =
            |name: &&str| name.is_empty() || name.len() > MAX_NAME || name.contains(char::is_control);
        names.into_iter().find(is_bad).map_or(Ok(()), |name| {
            let start: String = name.chars().take(40).collect();
            refuse(format!(
                "the name {start:?} is empty, is over {MAX_NAME} bytes or has a control character"
            ))
        })
    }

    /// Makes it in `world`, whole or not at all. It must have been [measured](Self::measure).
    pub(crate) fn apply(&self, world: &mut World) -> Result<(Applied, Delta), LiveError> {
        let mut edits = self.edits.clone();
        let objects = match &self.expected {
            None => {
                let objects = overwriting(&self.objects, world.objects()).map_err(WorldError::from)?;
                check_kinds(&objects, world.objects())?;
                objects
            }
            Some(expected) => {
                for RawEdit { map, change } in &mut edits {
                    let (RawChange::Cells(cells), Some(expected)) = (change, expected.0.get(map)) else {
                        return refuse("an undo must say what it expects in each map".into());
                    };
                    let changed_since = expected.compare(&world.contents().read_under(map, expected)?, false);
                    std::sync::Arc::make_mut(cells).remove_places(&changed_since);
                }
                yielding(&self.objects, world.objects())
            }
        };
        let applied =
            world.apply(&Transaction::from_raw(edits, objects).with_facts(self.facts.iter().cloned()))?;
        let delta = Delta::of(world.contents(), &applied.undo)
            .or_else(|error| world.apply(&applied.undo).and(Err(error.into())))?;
        Ok((applied, delta))
    }
}

/// All that a transaction assumes. One that writes nothing has its place in the order where it read, and so
/// needs no premises.
fn facts_of(transaction: &Transaction, world: &World) -> Result<Vec<Fact>, WorldError> {
    if transaction.is_empty() {
        return Ok(Vec::new());
    }
    let objects = transaction.object_changes();
    let stated = objects.premises().map(|(query, digest)| Fact {
        premise: Premise::Objects(query),
        digest,
        state: None,
    });
    // The inverse of an edit is worked out from the values that it replaces.
    let replaced =
        objects.changes().iter().filter(|_| transaction.is_exact()).filter_map(|change| match change {
            Change::Set { object, property, old, new }
                if old.iter().chain(new).all(|own| own.as_set().is_none()) =>
            {
                Some(Premise::Objects(Query::Property(*object, property.clone())))
            }
            _ => None,
        });
    if transaction.is_exact() {
        world.objects().applied(objects)?;
    }
    let replaced = world.assuming_all(replaced)?;
    Ok(stated.chain(transaction.facts().iter().chain(replaced.facts()).cloned()).collect())
}

/// The part of an undo that overwrites nobody's work. A plain property that has changed since is left
/// out, with its [`family`]. Changes that create, delete or link hang together, so if one of them no longer
/// fits, no object changes.
fn yielding(changes: &morsels::Transaction, objects: &Snapshot) -> morsels::Transaction {
    let is_set = |change: &&Change| matches!(change, Change::Set { .. });
    let coming_or_going: FxHashSet<_> =
        changes.changes().iter().filter(|change| !is_set(change)).map(Change::object).collect();
    // Of each plain property that is set: its family, and whether it has changed since.
    let plain = Vec::from_iter(changes.changes().iter().map(|change| {
        let Change::Set { object, property, old, new } = change else { return None };
        let is_plain = old.iter().chain(new).all(|value| value.targets().next().is_none());
        let held = objects.object(*object).map(|object| object.data().value(property));
        (is_plain && !coming_or_going.contains(object))
            .then(|| ((*object, family(property)), held != Some(old.as_ref())))
    }));
    let outdated: FxHashSet<_> = plain.iter().flatten().filter(|own| own.1).map(|own| own.0).collect();
    let kept = changes.changes().iter().zip(&plain);
    let kept = kept.filter(|(_, own)| own.is_none_or(|own| !outdated.contains(&own.0)));
    let kept: morsels::Transaction = kept.map(|(change, _)| change.clone()).collect();
    let has_no_namesakes = |after| tilecraft_brush::check_names(objects, &after, kept.changes()).is_ok();
    if check_kinds(&kept, objects).is_ok_and(has_no_namesakes) { kept } else { morsels::Transaction::new() }
}

/// Checks what a world does not: that properties have the kinds that their types declare. Returns the objects
/// that the changes lead to.
fn check_kinds(changes: &morsels::Transaction, before: &Snapshot) -> Result<Snapshot, LiveError> {
    let after = before.applied(changes).map_err(WorldError::from)?;
    for change in changes.changes() {
        let Some(object) = after.object(change.object()) else { continue };
        let is_new =
            |name: &morsels::Name| !matches!(change, Change::Set { property, .. } if property != name);
        for (name, value) in object.data().properties().filter(|(name, _)| is_new(name)) {
            let declared = object.object_type().and_then(|object_type| object_type.property(name));
            if let Some(expected) = declared.map(|def| def.kind()).filter(|&kind| kind != value.kind()) {
                let (type_name, property, found) = (object.type_name().clone(), name.clone(), value.kind());
                return Err(
                    WorldError::from(StoreError::WrongKind { type_name, property, expected, found }).into()
                );
            }
        }
    }
    Ok(after)
}
