//! Which objects belong together, and which of those share a region.

use super::REGION_OBJECTS;
use rustc_hash::{FxHashMap, FxHashSet};
use tilecraft_brush::{Extents, Rect, is_prefab};
use tilecraft_morsels::{ObjectId, Snapshot};

/// Objects that are linked to each other, and to no others but common ones.
pub(super) struct Cluster {
    pub(super) ids: Vec<ObjectId>,
    pub(super) bounds: Rect,
}

/// The prefabs that have any of these objects, and those that place such a prefab. Their placements may have grown.
pub(crate) fn prefabs_around(objects: &Snapshot, ids: impl Iterator<Item = ObjectId>) -> Vec<ObjectId> {
    let (mut waiting, mut found) = (Vec::from_iter(ids), FxHashSet::default());
    while let Some(id) = waiting.pop() {
        let root = objects.root_of(id);
        if objects.object(root).is_some_and(|own| is_prefab(own.data())) && found.insert(root) {
            waiting.extend(objects.referrers(root).map(|link| link.from));
        }
    }
    found.into_iter().collect()
}

/// An object with no owner, and all that it owns.
struct Family {
    ids: Vec<ObjectId>,
    bounds: Rect,
    is_common: bool,
    /// The families that it refers to.
    targets: Vec<usize>,
}

fn families(objects: &Snapshot, prefabs: &Snapshot, was_common: &dyn Fn(ObjectId) -> bool) -> Vec<Family> {
    let (mut extents, mut families) = (Extents::new(prefabs), Vec::new());
    for root in objects.by_id().filter(|own| objects.owner(own.id()).is_none()) {
        let ids = objects.subtree([root.id()]);
        let parts = ids.iter().filter_map(|id| objects.object(*id));
        let bounds: Rect = parts.map(|part| extents.of(part.data(), part.id() != root.id())).collect();
        let is_common = bounds.is_empty() || is_prefab(root.data()) || ids.iter().copied().any(was_common);
        families.push(Family { ids, bounds, is_common, targets: Vec::new() });
    }
    let numbered =
        families.iter().enumerate().flat_map(|(number, own)| own.ids.iter().map(move |id| (*id, number)));
    let numbers = FxHashMap::from_iter(numbered);
    for (number, family) in families.iter_mut().enumerate() {
        let links = family.ids.iter().flat_map(|id| objects.links(*id));
        family.targets.extend(links.filter_map(|link| numbers.get(&link.to)).filter(|own| **own != number));
    }
    families
}

/// The common objects, and the clusters of the rest. What was common stays so, since any region may link to it.
pub(super) fn clusters(
    objects: &Snapshot,
    prefabs: &Snapshot,
    was_common: &dyn Fn(ObjectId) -> bool,
) -> (Vec<ObjectId>, Vec<Cluster>) {
    let mut families = families(objects, prefabs, was_common);
    let mut waiting = Vec::from_iter((0..families.len()).filter(|number| families[*number].is_common));
    let mut common = Vec::new();
    while let Some(number) = waiting.pop() {
        common.append(&mut families[number].ids);
        for target in std::mem::take(&mut families[number].targets) {
            waiting.extend((!std::mem::replace(&mut families[target].is_common, true)).then_some(target));
        }
    }
    // Links count either way.
    for number in 0..families.len() {
        for target in families[number].targets.clone() {
            families[target].targets.push(number);
        }
    }
    let mut clusters = Vec::new();
    for first in 0..families.len() {
        let (mut cluster, mut waiting) = (Cluster { ids: Vec::new(), bounds: Rect::EMPTY }, vec![first]);
        while let Some(family) = waiting.pop().map(|number| &mut families[number]) {
            if !family.ids.is_empty() {
                cluster.ids.append(&mut family.ids);
                cluster.bounds = cluster.bounds.union(family.bounds);
                waiting.append(&mut family.targets);
            }
        }
        clusters.extend((!cluster.ids.is_empty()).then_some(cluster));
    }
    (common, clusters)
}

pub(super) fn weight(clusters: &[Cluster]) -> usize {
    clusters.iter().map(|own| own.ids.len()).sum()
}

pub(super) fn bounds(clusters: &[Cluster]) -> Rect {
    clusters.iter().map(|own| own.bounds).collect()
}

/// Deals clusters out to regions of neighbours. Regions that lie together come together.
pub(super) fn regions(all: Vec<Cluster>) -> Vec<Vec<Cluster>> {
    let (mut waiting, mut regions) = (vec![all], Vec::new());
    while let Some(mut own) = waiting.pop() {
        if own.len() < 2 || weight(&own) <= REGION_OBJECTS {
            regions.extend((!own.is_empty()).then_some(own));
            continue;
        }
        let size = bounds(&own).size();
        let axis = usize::from(size[1] > size[0]);
        // A long road would have all that shares its region loaded along its whole length.
        let is_long = |cluster: &Cluster| cluster.bounds.size().iter().any(|side| *side > size[axis] / 2);
        let middle = |Cluster { bounds, .. }: &Cluster| {
            [bounds.min(), bounds.max()]
                .map(|corner| i64::from([corner.x, corner.z][axis]))
                .iter()
                .sum::<i64>()
        };
        own.sort_by_cached_key(|cluster| (is_long(cluster), middle(cluster)));
        let short = own.partition_point(|cluster| !is_long(cluster));
        let upper = own.split_off(if (1..own.len()).contains(&short) { short } else { own.len() / 2 });
        waiting.extend([upper, own]);
    }
    regions
}
