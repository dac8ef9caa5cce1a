//! The current snapshot, shared between threads.

use super::snapshot::State;
use super::{Object, ObjectId, ObjectType, Snapshot, StoreError, Transaction};
use arc_swap::ArcSwap;
use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Holds the current [`Snapshot`] for any number of threads.
///
/// Writers take turns. Readers take no lock: they never wait, and never make a writer wait. A single
/// owner can do without a store and call [`Snapshot::applied`].
#[derive(Default)]
pub struct Store {
    current: ArcSwap<State>,
    writer: Mutex<()>,
}

impl Store {
    /// No types and no objects.
    pub fn new() -> Self {
        Self::default()
    }

    /// The contents now, in O(1).
    pub fn snapshot(&self) -> Snapshot {
        Snapshot(self.current.load_full())
    }

    /// Registers a type, in place of any of the same name.
    pub fn register(&self, object_type: ObjectType) {
        let _turn = self.take_turn();
        self.current.store(self.snapshot().with_type(object_type).0);
    }

    /// Applies `transaction` whole and returns its inverse, or fails and changes nothing.
    ///
    /// One made against an older snapshot applies if what it replaces is still there.
    ///
    /// # Errors
    /// As for [`Snapshot::applied`].
    pub fn apply(&self, transaction: &Transaction) -> Result<Transaction, StoreError> {
        let _turn = self.take_turn();
        self.current.store(self.snapshot().applied(transaction)?.0);
        Ok(transaction.inverse())
    }

    /// Adds saved objects, as [`Snapshot::with_objects`] does.
    ///
    /// # Errors
    /// As for [`Snapshot::with_objects`].
    pub fn load(&self, objects: impl IntoIterator<Item = (ObjectId, Object)>) -> Result<(), StoreError> {
        let objects: Vec<_> = objects.into_iter().collect();
        let _turn = self.take_turn();
        self.current.store(self.snapshot().with_objects(objects)?.0);
        Ok(())
    }

    /// A writer that panicked has published nothing, so poison means nothing here.
    fn take_turn(&self) -> MutexGuard<'_, ()> {
        self.writer.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl From<Snapshot> for Store {
    fn from(snapshot: Snapshot) -> Self {
        Self { current: ArcSwap::new(snapshot.0), writer: Mutex::new(()) }
    }
}

impl Clone for Store {
    /// An independent store that starts with the same contents, in O(1).
    fn clone(&self) -> Self {
        self.snapshot().into()
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Store").field(&self.snapshot()).finish()
    }
}
