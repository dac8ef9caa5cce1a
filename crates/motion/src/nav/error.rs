//! Why a question about routes has no answer.

use thiserror::Error;
use tilecraft_grid::CellPos;
use tilecraft_world::{CellError, Needs, WorldError};

/// A question that a [`Navigator`](super::Navigator) could not answer. That there is no way is an answer, and no error.
#[derive(Clone, Debug, Error)]
#[non_exhaustive]
pub enum NavError {
    /// The answer depends on chunks that are not in memory. Load them, [update](super::Navigator::update) the navigator,
    /// and ask again.
    #[error("{} chunk(s) must be loaded first", .0.len())]
    NotLoaded(Needs),
    /// A number is out of its range.
    #[error("{what} must be {range}, not {value}")]
    Range {
        /// Which number.
        what: String,
        /// What it may be, in words.
        range: &'static str,
        /// What it is.
        value: f64,
    },
    /// A point is not a number, or lies beyond the last cell.
    #[error("the point {0:?} is in no cell")]
    NoCell([f64; 3]),
    /// There is nothing in this cell's column, at any height.
    #[error("{0} is outside the world: there is nothing above or below it")]
    Outside(CellPos),
    /// The unit cannot stand in this cell.
    #[error("the unit cannot stand at {cell}{}", .nearest.map(|y| format!("; in that column it can at height {y}")).unwrap_or_default())]
    NoFooting {
        /// The cell that was asked for.
        cell: CellPos,
        /// The closest height in its column at which it can.
        nearest: Option<i32>,
    },
    /// The search went through as many columns as the navigator's [limit](super::Navigator::set_limit) allows.
    #[error("the search gave up after {0} columns")]
    TooFar(u64),
    /// The 16 by 16 columns from this one have more than about 50,000 places to stand.
    #[error("there are too many floors above each other near {},{}", .0[0], .0[1])]
    TooManyFloors([i32; 2]),
    /// The world could not be read.
    #[error(transparent)]
    World(WorldError),
}

impl From<WorldError> for NavError {
    fn from(error: WorldError) -> Self {
        match error {
            WorldError::NotLoaded(needs) => Self::NotLoaded(needs),
            error => Self::World(error),
        }
    }
}

impl From<CellError> for NavError {
    fn from(error: CellError) -> Self {
        WorldError::from(error).into()
    }
}

/// Fails unless `is_fine`, which a comparison with a NaN never is.
pub(super) fn require(is_fine: bool, what: &str, range: &'static str, value: f64) -> Result<(), NavError> {
    if is_fine { Ok(()) } else { Err(NavError::Range { what: what.to_owned(), range, value }) }
}
