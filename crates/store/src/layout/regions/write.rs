//! Saving objects by region. It goes by the file, and so needs no more objects in memory than have changed.

use super::deal::{self, Cluster, prefabs_around};
use super::keys::addresses;
use super::table::{Entry, check, page_name, shard_name, table_name};
use super::{COMMON, Key, REGION_OBJECTS, Shard, Table};
use crate::SaveError;
use crate::layout::objects::{self, Page, Rewrite};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};
use tilecraft_brush::Rect;
use tilecraft_codec::ReadError;
use tilecraft_codec::file::{FileError, FileReader};
use tilecraft_morsels::{Object, ObjectId, Snapshot};

/// How many objects have their keys in one shard when the shards are made.
const SHARD_OBJECTS: usize = 1024;
/// A region with more objects is split, unless they are all linked.
const MOST_OBJECTS: usize = 2 * REGION_OBJECTS;
/// A region that is no longer and wider than this together takes in any neighbour.
const SMALL: u64 = 1024;

/// What turns the objects in `file` into `objects`, which differ only in `changed`. If `is_partial`, those may lack
/// any that are neither common nor changed.
pub(in crate::layout) fn write(
    objects: &Snapshot,
    changed: &[ObjectId],
    file: Option<&FileReader>,
    is_partial: bool,
) -> Result<Rewrite, SaveError> {
    let changed = FxHashSet::from_iter(changed.iter().copied());
    let Some(file) = file.filter(|_| is_partial) else { return anew(objects, file) };
    if let Some(table) = Table::read(file)? {
        // The shards stay until their number is well off, so that a save seldom has to deal everything out again.
        let count = table.regions.iter().map(|entry| entry.objects).sum::<usize>();
        let fitting = count.div_ceil(SHARD_OBJECTS).max(1);
        if changed.len() <= count / 4 && (fitting / 4..=fitting * 4).contains(&table.shards.len()) {
            match Dealer::new(table, &changed).update(objects, file) {
                // The tables may be all that is wrong.
                Err(SaveError::Cells(error)) if error.io_kind().is_none() => {}
                rewrite => return rewrite,
            }
        }
    }
    anew(&with_changes(objects::read(file)?, objects, &changed, file)?, Some(file))
}

/// Some objects of a file, with those that have changed as `now` has them.
fn with_changes(
    mut saved: Vec<(ObjectId, Object)>,
    now: &Snapshot,
    changed: &FxHashSet<ObjectId>,
    file: &FileReader,
) -> Result<Snapshot, FileError> {
    saved.retain(|(id, _)| !changed.contains(id));
    saved.extend(changed.iter().filter_map(|id| Some((*id, now.object(*id)?.data().clone()))));
    let unfit =
        |error: String| crate::layout::damaged_blob(file, &table_name(), ReadError::invalid(0, error));
    Snapshot::new().with_objects(saved).map_err(|error| unfit(error.to_string()))
}

fn anew(objects: &Snapshot, file: Option<&FileReader>) -> Result<Rewrite, SaveError> {
    let (shards, unchanged) = (objects.len().div_ceil(SHARD_OBJECTS).max(1), FxHashSet::default());
    let mut dealer = Dealer::new(Table { regions: vec![Entry::VACANT], shards: vec![0; shards] }, &unchanged);
    dealer.rewrite.stale.extend(objects::blobs_of(file)?);
    (0..shards as u32).for_each(|shard| _ = dealer.rekeyed.insert(shard, Default::default()));
    let (common, clusters) = deal::clusters(objects, objects, &|_| false);
    dealer.put(COMMON, objects, &[Cluster { ids: common, bounds: Rect::EMPTY }])?;
    for (number, region) in (COMMON + 1..).zip(deal::regions(clusters)) {
        dealer.put(number, objects, &region)?;
    }
    Ok(dealer.finish())
}

/// The pairs of a mark and a region that leave a shard, and those that join it.
type Rekeyed = (FxHashSet<(u32, u32)>, Vec<(u32, u32)>);

/// A save in the making.
struct Dealer<'a> {
    table: Table,
    changed: &'a FxHashSet<ObjectId>,
    /// The regions that have been read, as they were, until they are put.
    old: BTreeMap<u32, Vec<Page>>,
    /// Where each of their objects was.
    homes: FxHashMap<ObjectId, u32>,
    /// Those that have been read.
    shards: BTreeMap<u32, Shard>,
    rekeyed: BTreeMap<u32, Rekeyed>,
    rewrite: Rewrite,
}

impl<'a> Dealer<'a> {
    fn new(table: Table, changed: &'a FxHashSet<ObjectId>) -> Self {
        let (old, homes, shards, rekeyed, rewrite) = Default::default();
        Self { table, changed, old, homes, shards, rekeyed, rewrite }
    }

    /// Reads regions, and says whether any of them had not been read.
    fn read(&mut self, file: &FileReader, regions: BTreeSet<u32>) -> Result<bool, FileError> {
        let lacking = Vec::from_iter(regions.into_iter().filter(|own| !self.old.contains_key(own)));
        for (&region, pages) in lacking.iter().zip(self.table.read_regions(file, &lacking, true)?) {
            self.homes.extend(pages.iter().flat_map(|page| &page.objects).map(|(id, _)| (*id, region)));
            self.old.insert(region, pages);
        }
        Ok(!lacking.is_empty())
    }

    fn read_with(&mut self, file: &FileReader, keys: &[Key<'_>]) -> Result<(), FileError> {
        let regions = self.table.find(file, keys, &mut self.shards)?;
        self.read(file, regions).map(drop)
    }

    fn update(mut self, now: &Snapshot, file: &FileReader) -> Result<Rewrite, SaveError> {
        let changed = || self.changed.iter().copied();
        let (own, prefabs) = (Vec::from_iter(changed().map(Key::Object)), prefabs_around(now, changed()));
        self.read_with(file, &own)?;
        // A link that was broken may lead to an object that is new.
        let is_unread = |id: &ObjectId| !self.homes.contains_key(id);
        let linked_to = self.changed.iter().copied().filter(is_unread).chain(prefabs).map(Key::LinksTo);
        let targets = self.changed.iter().flat_map(|id| now.links(*id)).map(|link| link.to).filter(is_unread);
        self.read_with(file, &Vec::from_iter(linked_to.chain(targets.map(Key::Object))))?;

        let (objects, mut dealt) = loop {
            let saved = self.old.values().flatten().flat_map(|page| page.objects.iter().cloned());
            let objects = with_changes(saved.collect(), now, self.changed, file)?;
            let dealt = self.deal(&objects, now);
            if !self.read(file, dealt.keys().flatten().copied().collect())? {
                break (objects, dealt);
            }
        };
        let mut homeless = deal::regions(dealt.remove(&None).unwrap_or_default());
        for number in Vec::from_iter(self.old.keys().copied()) {
            let mut own = dealt.remove(&Some(number)).unwrap_or_default();
            if deal::weight(&own) > MOST_OBJECTS {
                homeless.extend(deal::regions(own));
                own = homeless.pop().unwrap_or_default();
            }
            self.put(number, &objects, &own)?;
        }
        let is_vacant =
            |number: &u32| self.table.regions.get(*number as usize).is_none_or(|own| own.pages == 0);
        for (number, region) in Vec::from_iter((COMMON + 1..).filter(is_vacant).zip(homeless)) {
            self.put(number, &objects, &region)?;
        }
        self.table.fill(file, self.rekeyed.keys().copied(), &mut self.shards)?;
        Ok(self.finish())
    }

    /// The clusters of each region, and under `None` those that suit none.
    fn deal(&self, objects: &Snapshot, prefabs: &Snapshot) -> BTreeMap<Option<u32>, Vec<Cluster>> {
        let (common, clusters) = deal::clusters(objects, prefabs, &|id| self.homes.get(&id) == Some(&COMMON));
        let mut dealt = BTreeMap::<_, Vec<_>>::new();
        if !common.is_empty() {
            dealt.insert(Some(COMMON), vec![Cluster { ids: common, bounds: Rect::EMPTY }]);
        }
        // Many at once make better regions of their own.
        let may_join = self.changed.len() <= SHARD_OBJECTS;
        for cluster in clusters {
            let home = cluster.ids.iter().find_map(|id| self.homes.get(id).copied());
            let stays = home.filter(|own| self.girth_with(*own, cluster.bounds).is_some());
            let joins = || self.best_for(cluster.bounds).filter(|_| cluster.ids.len() <= REGION_OBJECTS);
            dealt.entry(stays.or_else(|| may_join.then(joins)?)).or_default().push(cluster);
        }
        dealt
    }

    /// A region's length and width together once it takes in `bounds`, unless that makes it much larger.
    fn girth_with(&self, region: u32, bounds: Rect) -> Option<u64> {
        let (own, girth) =
            (self.table.regions[region as usize].bounds, |rect: Rect| rect.size().iter().sum::<u64>());
        Some(girth(own.union(bounds)))
            .filter(|with| !own.is_empty() && *with <= SMALL.max(girth(own) / 4 * 5))
    }

    fn best_for(&self, bounds: Rect) -> Option<u32> {
        let open = (0..).zip(&self.table.regions).filter(|(_, entry)| entry.objects <= MOST_OBJECTS);
        open.filter_map(|(number, _)| Some((self.girth_with(number, bounds)?, number))).min().map(|own| own.1)
    }

    /// Makes these clusters all that a region has.
    fn put(&mut self, number: u32, objects: &Snapshot, clusters: &[Cluster]) -> Result<(), SaveError> {
        let ids = clusters.iter().flat_map(|own| &own.ids);
        let members = Vec::from_iter(ids.filter_map(|id| Some((*id, objects.object(*id)?.data().clone()))));
        let old = self.old.remove(&number).unwrap_or_default();

        let shards = self.table.shards.len();
        let before = addresses(old.iter().flat_map(|page| &page.objects), shards);
        let after = addresses(members.iter(), shards);
        for &(shard, mark) in before.difference(&after) {
            self.rekeyed.entry(shard).or_default().0.insert((mark, number));
        }
        for &(shard, mark) in after.difference(&before) {
            self.rekeyed.entry(shard).or_default().1.push((mark, number));
        }

        let count =
            objects::page_count(members.len().div_ceil(REGION_OBJECTS) as u64, old.len() as u64) as usize;
        let mut pages = vec![Vec::new(); count];
        members
            .iter()
            .for_each(|(id, object)| pages[(id.to_bits() % count as u64) as usize].push((*id, object)));
        let mut entry =
            Entry { bounds: deal::bounds(clusters), objects: members.len(), pages: count, check: 0 };
        for page in 0..count.max(old.len()) {
            let (name, old, new) = (page_name(number, page), old.get(page), pages.get(page));
            let is_same = old.zip(new).is_some_and(|(old, new)| {
                let known = FxHashSet::from_iter(old.objects.iter().map(|(id, _)| *id));
                known.len() == new.len()
                    && new.iter().all(|(id, _)| known.contains(id) && !self.changed.contains(id))
            });
            let own = match old.filter(|_| is_same) {
                Some(old) => check(&old.bytes),
                None => {
                    self.rewrite
                        .stale
                        .extend(old.iter().flat_map(|old| old.buffers.iter().chain([&name])).cloned());
                    new.map(|new| self.rewrite.put_page(name, new))
                        .transpose()?
                        .map_or(0, |bytes| check(&bytes))
                }
            };
            entry.check = entry.check.wrapping_add(own);
        }
        let regions = &mut self.table.regions;
        regions.resize(regions.len().max(number as usize + 1), Entry::VACANT);
        regions[number as usize] = entry;
        Ok(())
    }

    /// Every shard that changes must have been read.
    fn finish(mut self) -> Rewrite {
        for (number, (left, joined)) in self.rekeyed {
            let mut shard = self.shards.remove(&number).unwrap_or_default();
            shard.0.retain(|own| !left.contains(own));
            shard.0.extend(joined);
            shard.0.sort_unstable();
            let bytes = shard.encode();
            self.table.shards[number as usize] = check(&bytes);
            self.rewrite.blobs.insert(shard_name(number), bytes);
        }
        self.rewrite.stale.insert(table_name());
        self.rewrite.blobs.insert(table_name(), self.table.encode());
        self.rewrite
    }
}
