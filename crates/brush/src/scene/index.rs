//! Finds the parts of brushes by place.

use crate::rules::StyleId;
use crate::{Column, Rect};
use rstar::{AABB, RTree, RTreeObject};
use tilecraft_morsels::ObjectId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Item {
    Edge(ObjectId),
    Area,
    /// A column from which a level area takes its height.
    Probe,
    Mark(ObjectId),
}

impl Item {
    /// Whether it puts tiles in cells that the user did not choose one by one.
    pub(crate) fn may_intrude(self) -> bool {
        matches!(self, Self::Edge(_) | Self::Area)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    /// `None` for a pin.
    pub(crate) brush: Option<ObjectId>,
    pub(crate) item: Item,
    pub(crate) rect: Rect,
    /// That of an edge, if its network has another.
    pub(crate) style: Option<StyleId>,
}

/// Floats hold every `i32` exactly, and the tree's sums of areas cannot overflow in them.
type Envelope = AABB<[f64; 2]>;

fn envelope(rect: Rect) -> Envelope {
    let corner = |column: Column, by: f64| [f64::from(column.x) + by, f64::from(column.z) + by];
    AABB::from_corners(corner(rect.min(), -0.25), corner(rect.max(), 0.25))
}

impl RTreeObject for Entry {
    type Envelope = Envelope;

    fn envelope(&self) -> Envelope {
        envelope(self.rect)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Index(RTree<Entry>);

impl Index {
    pub(crate) fn insert(&mut self, mut entries: Vec<Entry>) {
        if entries.len() > self.0.size() {
            entries.extend(self.0.iter());
            self.0 = RTree::bulk_load(entries);
        } else {
            entries.into_iter().for_each(|entry| self.0.insert(entry));
        }
    }

    pub(super) fn remove(&mut self, entry: &Entry) {
        self.0.remove(entry);
    }

    pub(crate) fn find(&self, rect: Rect) -> impl Iterator<Item = &Entry> {
        (!rect.is_empty())
            .then(|| self.0.locate_in_envelope_intersecting(envelope(rect)))
            .into_iter()
            .flatten()
    }
}
