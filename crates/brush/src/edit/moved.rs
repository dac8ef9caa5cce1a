//! Finds, by place, the edges that an edit has made or moved so far.

use crate::scene::{Entry, Index, Item};
use crate::{Column, Edge, Rect};
use rustc_hash::FxHashSet;
use std::sync::{Mutex, PoisonError};
use tilecraft_morsels::ObjectId;

/// Edges are indexed only once someone asks, so that a drag pays nothing and ten thousand new paths in one
/// edit do not each look at all the others.
#[derive(Debug, Default)]
pub(super) struct MovedEdges(Mutex<(FxHashSet<ObjectId>, Index)>);

impl MovedEdges {
    pub(super) fn insert(&mut self, edge: ObjectId) {
        self.extend([edge]);
    }

    pub(super) fn extend<T: std::borrow::Borrow<ObjectId>>(&mut self, edges: impl IntoIterator<Item = T>) {
        let (unindexed, _) = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        unindexed.extend(edges.into_iter().map(|edge| *edge.borrow()));
    }

    /// Those that pass through a column, and some that did before they moved again.
    pub(super) fn near(&self, column: Column, read: impl Fn(ObjectId) -> Option<Edge>) -> Vec<ObjectId> {
        let (unindexed, index) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let entries = |edge: Edge| {
            edge.line.cover().map(move |rect| Entry {
                brush: None,
                item: Item::Edge(edge.id),
                rect,
                style: None,
            })
        };
        index.insert(unindexed.drain().filter_map(read).flat_map(entries).collect());
        index
            .find(Rect::single(column))
            .filter_map(|entry| if let Item::Edge(id) = entry.item { Some(id) } else { None })
            .collect()
    }
}
