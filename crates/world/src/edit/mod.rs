//! Transactions, and the one way in which a world changes.

mod apply;
mod cells;
mod fragment;
mod transaction;

pub use apply::Applied;
pub use fragment::Fragment;
pub use transaction::Transaction;
