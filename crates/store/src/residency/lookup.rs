//! Telling an object that is not in memory from one that does not exist.
//!
//! Every transaction passes through [`Contents::require_objects`] when it is applied. That goes by its changes and by
//! what its edit read, which the edit notes by itself. So no way of editing has to know of regions.

use super::{Hold, RegionSource};
use crate::generator::RegionKey;
use crate::layout::regions::{COMMON, Key, Shard, prefabs_around};
use crate::{Atlas, CellError, Contents, MapRef, Need};
use rustc_hash::FxHashSet;
use std::sync::Arc;
use tilecraft_brush::{Evaluator, Rect};
use tilecraft_grid::StackKey;
use tilecraft_morsels::{Change, NAME, ObjectId, Query, Transaction, Value};

/// Columns with more stacks than this ask for stored regions themselves, and not stack by stack.
const MOST_STACKS: usize = 4096;
/// What a look-up by place has for its owner if it searches all brushes.
const NO_OWNER: ObjectId = ObjectId::from_bits(0);

/// What is known of the regions without their objects.
#[derive(Clone, Default)]
pub(crate) struct RegionIndex {
    pub(crate) source: Option<RegionSource>,
    /// Those that are in memory.
    pub(super) held: Atlas<StackKey, ()>,
    /// By the stack of its [need](Hold::need), each shard that is in memory.
    pub(crate) shards: Atlas<StackKey, Arc<Shard>>,
}

/// The object that a change is to, and those that it links to or used to.
pub(super) fn mentioned(change: &Change) -> impl Iterator<Item = ObjectId> {
    let (data, values) = match change {
        Change::Create { data, .. } | Change::Delete { data, .. } => (Some(data), [None; 2]),
        Change::Set { old, new, .. } => (None, [old.as_ref(), new.as_ref()]),
    };
    let values = data
        .into_iter()
        .flat_map(|data| data.properties().map(|own| own.1))
        .chain(values.into_iter().flatten());
    values.flat_map(Value::targets).chain([change.object()])
}

fn name_given(change: &Change) -> Option<&str> {
    match change {
        Change::Create { data, .. } => Some(data.name()?),
        Change::Set { property, new: Some(Value::String(name)), .. } if *property == NAME.name() => {
            Some(name)
        }
        _ => None,
    }
}

/// A brush that a placement shows has that one's name and a slash before its own.
fn keys_of_name(name: &str) -> impl Iterator<Item = Key<'_>> {
    name.match_indices('/').map(|(end, _)| &name[..end]).chain([name]).map(Key::Named)
}

fn keys_of(query: &Query) -> Vec<Key<'_>> {
    match query {
        Query::Named(name) => keys_of_name(name).collect(),
        Query::OfType(name) => vec![Key::OfType(name)],
        Query::Referrers(id) => vec![Key::Object(*id), Key::LinksTo(*id)],
        Query::Indexed { owner: NO_OWNER, .. } => Vec::new(),
        query => query.object().map(Key::Object).into_iter().collect(),
    }
}

impl Contents {
    /// Whether some of its objects come and go by region: those that a [generator](crate::BrushGenerator) lays, or
    /// those of a file that was opened [by place](crate::Opening::ByPlace).
    #[inline]
    pub fn has_regions(&self) -> bool {
        self.regions.source.is_some()
    }

    /// What must be in memory for the objects to have every brush, pin and placed object that can matter to `columns`.
    pub fn brushes_in(&self, columns: Rect) -> impl Iterator<Item = Need> {
        let stacks = || self.map_index(MapRef::Brushes).stacks_in(columns);
        let is_wide = matches!(self.regions.source, Some(RegionSource::Stored(..)))
            && stacks().nth(MOST_STACKS).is_some();
        let stacks = (self.has_regions() && !is_wide).then(stacks).into_iter().flatten();
        let regions = is_wide.then(|| self.stored_regions_in(columns)).into_iter().flatten();
        stacks.map(|stack| Hold::Stack(stack.at(0)).need()).chain(regions)
    }

    /// As [`brushes_in`](Self::brushes_in), for stored objects alone. However large `columns` is, it costs no more than
    /// the regions.
    pub fn stored_regions_in(&self, columns: Rect) -> impl Iterator<Item = Need> {
        let near = match &self.regions.source {
            Some(RegionSource::Stored(regions, range)) => Some(regions.touching(columns.grown(*range))),
            _ => None,
        };
        near.into_iter().flatten().map(|number| Hold::Region(number).need())
    }

    /// Fails unless all that has this name is in memory.
    ///
    /// # Errors
    /// [`CellError::NotLoaded`], or the reason why a region could not be read or made.
    pub fn require_named(&self, name: &str) -> Result<(), CellError> {
        self.require_keys(&mut keys_of_name(name))
    }

    /// Fails unless its objects answer a query as the whole world would. For a type, generated objects do not count.
    ///
    /// # Errors
    /// As for [`require_named`](Self::require_named).
    pub fn require_answer(&self, query: &Query) -> Result<(), CellError> {
        self.require(self.brushes_asked(query))?;
        self.require_keys(&mut keys_of(query).into_iter())
    }

    /// Fails unless all is in memory that some changes were worked out from, are to, link to or may collide with.
    ///
    /// # Errors
    /// As for [`require_named`](Self::require_named).
    pub fn require_objects(&self, transaction: &Transaction) -> Result<(), CellError> {
        let (Some(source), changes) = (&self.regions.source, transaction.changes()) else { return Ok(()) };
        let made =
            changes.iter().filter(|change| matches!(change, Change::Create { .. })).map(Change::object);
        let made = FxHashSet::from_iter(made);
        let mut keys = Vec::from_iter(changes.iter().flat_map(mentioned).map(Key::Object));
        keys.extend(changes.iter().filter_map(name_given).map(Key::Named));
        keys.extend(transaction.queries().flat_map(keys_of));
        match source {
            // Any id would lead to some region, and a generator's own are never drawn by chance.
            RegionSource::Generated(..) => {
                keys.retain(|key| !matches!(key, Key::Object(id) if made.contains(id)))
            }
            RegionSource::Stored(..) => {
                let deleted = changes
                    .iter()
                    .filter(|change| matches!(change, Change::Delete { .. }))
                    .map(Change::object);
                let prefabs = prefabs_around(&self.objects, changes.iter().map(Change::object));
                keys.extend(deleted.chain(made).chain(prefabs).map(Key::LinksTo));
            }
        }
        self.require(transaction.queries().flat_map(|query| self.brushes_asked(query)))?;
        self.require_keys(&mut keys.into_iter())
    }

    /// What a look-up by place goes by. One among the parts of a brush needs only that, which is loaded whole.
    fn brushes_asked(&self, query: &Query) -> impl Iterator<Item = Need> {
        let columns = Evaluator::columns_asked(query).filter(|_| query.object() == Some(NO_OWNER));
        columns.into_iter().flat_map(|columns| self.brushes_in(columns))
    }

    fn require_keys(&self, keys: &mut dyn Iterator<Item = Key<'_>>) -> Result<(), CellError> {
        let (Some(source), mut needs) = (&self.regions.source, Vec::new()) else { return Ok(()) };
        let is_lacking = |region: &RegionKey| self.regions.held.get((*region).into()).is_none();
        for key in keys.filter(|key| !matches!(key, Key::Object(id) if self.objects.contains(*id))) {
            match (source, key) {
                (RegionSource::Generated(_, grid), _) => {
                    let region = match key {
                        Key::Object(id) => Some(RegionKey::of_id(id)),
                        Key::Named(name) => RegionKey::of_name(name),
                        Key::LinksTo(_) | Key::OfType(_) => None,
                    };
                    let columns = region.filter(is_lacking).and_then(|region| grid.columns(region));
                    needs.extend(
                        columns.map(|own| Hold::Stack(own.min().stack(self.chunk_size()).at(0)).need()),
                    );
                }
                // Whatever links to it came with it.
                (RegionSource::Stored(regions, _), Key::LinksTo(id))
                    if self.objects.contains(id) && !regions.is_common(id) => {}
                (RegionSource::Stored(regions, _), _) => {
                    let (shard, mark) = regions.address(key);
                    let need = Hold::Shard(shard).need();
                    let Some(shard) = self.regions.shards.get(need.1.into()) else {
                        needs.push(need);
                        continue;
                    };
                    let found =
                        shard.find(mark).filter(|own| *own != COMMON && is_lacking(&RegionKey::stored(*own)));
                    needs.extend(found.map(|number| Hold::Region(number).need()));
                }
            }
        }
        self.require(needs)
    }
}
