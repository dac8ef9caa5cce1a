//! Random choice by weight.

mod alias;
mod tree;

pub use alias::Picker;
pub use tree::UpdatablePicker;

/// The largest weight. Any number of these add up to a finite sum.
pub const MAX_WEIGHT: f64 = 1e280;

/// Why there is nothing to pick.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PickError {
    /// No item passed the filter with a weight above zero.
    #[error("no candidate has a weight above zero")]
    NoCandidates,
    /// A weight is negative, NaN, infinite or above [`MAX_WEIGHT`].
    #[error("item {index} has the weight {weight:?}, which is not a number from 0 to {MAX_WEIGHT:e}")]
    BadWeight {
        /// The item's position among those given, counting those filtered out.
        index: usize,
        /// Its weight.
        weight: f64,
    },
    /// The picker has no item at this index.
    #[error("there is no item {0}")]
    NoSuchItem(usize),
    /// A [`Picker`] takes at most 2³² − 1 candidates.
    #[error("there are too many candidates")]
    TooMany,
}

fn checked(index: usize, weight: f64) -> Result<f64, PickError> {
    if (0.0..=MAX_WEIGHT).contains(&weight) {
        Ok(weight)
    } else {
        Err(PickError::BadWeight { index, weight })
    }
}

/// The items that pass `filter`, and their weights.
fn weigh<T>(
    items: impl IntoIterator<Item = T>,
    mut filter: impl FnMut(&T) -> bool,
    mut weight: impl FnMut(&T) -> f64,
) -> Result<(Vec<f64>, Vec<T>), PickError> {
    let passed = items.into_iter().enumerate().filter(|(_, item)| filter(item));
    passed.map(|(index, item)| Ok((checked(index, weight(&item))?, item))).collect()
}
