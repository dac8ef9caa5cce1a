//! Which scatter shows from how far.
//!
//! Every aligned square of columns picks one of its quarters by a hash. A column's *rank* is how many squares in a row
//! have picked it, so each square of side `2^n` has just one of rank `n` or more, which is found without a search.
//! What stands in a column shows the further off the higher its rank.

use crate::hash::mix;
use crate::{Column, Rect};

const MOST_RANK: u8 = 12;

fn hash(x: i32, z: i32, rank: u8) -> u64 {
    mix((u64::from(x as u32) << 32 | u64::from(z as u32)).wrapping_add(mix(rank.into())))
}

/// Of the square of side `2^(rank + 1)` that has a column, the low corner of the quarter that it picks.
fn picked(column: Column, rank: u8) -> Column {
    let (x, z) = (column.x >> (rank + 1), column.z >> (rank + 1));
    let bits = hash(x, z, rank + 1) as i32;
    Column::new((x << 1 | bits & 1) << rank, (z << 1 | bits >> 1 & 1) << rank)
}

pub(crate) fn rank(column: Column) -> u8 {
    let is_picked =
        |rank: &u8| picked(column, *rank) == Column::new(column.x >> rank << rank, column.z >> rank << rank);
    (0..MOST_RANK).take_while(is_picked).count() as u8
}

/// The least rank that can show in a far chunk of this level. Stored coarse ground has no lower one.
pub(crate) fn least_rank(level: u8) -> u8 {
    (3 * level).saturating_sub(7) / 2
}

/// The columns of `rect` that have at least this rank.
pub(crate) fn ranked(rect: Rect, least: u8) -> impl Iterator<Item = Column> {
    let columns = super::squares(rect, least).map(move |corner| (0..least).rev().fold(corner, picked));
    columns.filter(move |column| rect.contains(*column))
}

/// How many times as far as any other the scatter in a column shows. One column in `n³` reaches `n` times as far.
pub fn reach(column: Column) -> f32 {
    let share = (hash(column.x, column.z, 0) >> 40) as f32 / (1 << 24) as f32;
    (f32::from(rank(column)) * (2.0 / 3.0)).exp2() / (1.0 - 0.75 * share).cbrt()
}
