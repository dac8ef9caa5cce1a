//! Trying a transaction out.

use super::Transaction;
use crate::{ApplyError, Contents, News, Store};
use std::sync::Arc;

impl Contents {
    /// As they would be after a transaction, and what would have happened to them. Its [facts](Transaction::facts) are
    /// taken on trust. It costs a pointer for each region of chunks, and what the transaction touches.
    ///
    /// # Errors
    /// As for [`Store::apply`].
    pub fn after(&self, transaction: &Transaction) -> Result<(Arc<Self>, News), ApplyError> {
        let mut store = Store::around(self.clone());
        let (applied, news) = store.recording(|store| store.apply_confirmed(transaction));
        applied.map(|_| (store.contents, news))
    }
}
