//! Natural scatter, corners and patterns in the property tests.

use crate::incremental::check_random_edits;
use crate::marks::{check_small_edits, seeds};
use crate::{corners, natural, patterns};
use tilecraft_grid::ChunkSize;

fn many() -> String {
    [natural::MANY, corners::MANY, patterns::MANY].concat()
}

#[test]
fn patching_equals_rebuilding() {
    let sizes = [([16, 4, 16], 16), ([5, 3, 7], 35), ([32, 32, 32], 32)];
    for (seed, (size, block)) in seeds(3).zip(sizes.into_iter().cycle()) {
        check_random_edits(&many(), seed, size.try_into().unwrap(), ChunkSize::new(block, 1, block).unwrap());
    }
}

#[test]
fn every_column_that_a_small_edit_changes_is_marked() {
    let mut styles = crate::site::styles(&many());
    styles.retain(|name, _| {
        many().contains(&format!("[styles.{name}]"))
            || matches!(name.as_str(), "road" | "room" | "lake" | "forest")
    });
    seeds(16).for_each(|seed| check_small_edits(&styles, seed));
}
