//! What a world's streams want kept in memory, so that none frees what another needs.

use rustc_hash::FxHashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use tilecraft_brush::Rect;
use tilecraft_grid::{CellBox, StackKey};
use tilecraft_store::Need;

/// What one stream wants kept.
#[derive(Debug, Default)]
pub(crate) struct Interest {
    /// The columns around its view.
    pub(crate) near: Vec<Rect>,
    /// The areas that it holds, which no cap frees.
    pub(crate) held: Vec<CellBox>,
    /// The chunks that its work is waiting to read, if there is a cap and another stream.
    pub(crate) awaited: Vec<Need>,
    /// The stacks whose generated brushes its patches are painted with. A river's may lie far out of view.
    pub(crate) brushes: Vec<StackKey>,
}

/// A stream's place in an [`Audience`], which ends with it.
#[derive(Debug)]
pub(crate) struct Seat(Arc<Mutex<Interest>>);

impl Seat {
    pub(crate) fn interest(&self) -> MutexGuard<'_, Interest> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Audience(Vec<Weak<Mutex<Interest>>>);

impl Audience {
    pub(crate) fn join(&mut self) -> Seat {
        let seat = Seat(Arc::default());
        self.0.retain(|own| own.strong_count() > 0);
        self.0.push(Arc::downgrade(&seat.0));
        seat
    }

    pub(crate) fn has_several(&self) -> bool {
        self.0.iter().filter(|own| own.strong_count() > 0).count() > 1
    }

    fn gather<T: Copy>(&self, list: fn(&Interest) -> &[T]) -> Vec<T> {
        self.0.iter().filter_map(Weak::upgrade).flat_map(|own| list(&Seat(own).interest()).to_vec()).collect()
    }

    pub(crate) fn near(&self) -> Vec<Rect> {
        self.gather(|interest| &interest.near)
    }

    pub(crate) fn held(&self) -> Vec<CellBox> {
        self.gather(|interest| &interest.held)
    }

    pub(crate) fn brushes(&self) -> FxHashSet<StackKey> {
        self.gather(|interest| &interest.brushes).into_iter().collect()
    }

    pub(crate) fn awaited(&self) -> Vec<Need> {
        self.gather(|interest| &interest.awaited)
    }
}
