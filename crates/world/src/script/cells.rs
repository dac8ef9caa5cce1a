//! The verbs that edit base cells.

use super::VerbError;
use super::words::Words;
use crate::{Transaction, World};

/// Fills the kind's own slot.
pub(super) fn fill(world: &mut World, words: &mut Words<'_>) -> Result<Transaction, VerbError> {
    let (area, tile) = (words.corners()?, world.tile(words.word("KIND")?)?);
    Ok(Transaction::new().fill(world.kinds()[tile.kind()].slot, area, tile))
}

/// Empties every slot.
pub(super) fn erase(_: &mut World, words: &mut Words<'_>) -> Result<Transaction, VerbError> {
    Ok(Transaction::new().erase_tiles(words.corners()?))
}
