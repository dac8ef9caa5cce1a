//! Sums of cells that do not depend on how those are cut into chunks and spans.

use super::{RawCells, RawValue};
use tilecraft_grid::CellBox;
use tilecraft_morsels::Digest;

impl RawValue {
    /// A hash that is the same in every world and program, and never 0.
    pub fn digest(&self) -> u64 {
        let digest = match self {
            Self::Tile(tile) => Digest::default().bytes(tile.kind()).number(tile.pose.to_bits().into()),
            Self::Encoded { version, bytes } => Digest::default().number((*version).into()).bytes(bytes),
        };
        digest.to_bits() | 1
    }
}

/// What a box of one value adds to a sum. Along each axis a cell weighs the difference between the digests of
/// its two sides, so the cells of a box add up to the difference between those of the box's sides.
fn digest_of_span(span: CellBox, value: u64) -> u64 {
    let (min, max) = (span.min().to_array(), span.max().to_array());
    (0..3).fold(value, |product, axis| {
        let side = |at: i64| Digest::from_bits(axis as u64).number(at as u64).to_bits();
        product.wrapping_mul(side(i64::from(max[axis]) + 1).wrapping_sub(side(min[axis].into())))
    })
}

impl RawCells {
    /// A hash of its cells, whatever its chunk size. It is 0 if they are all empty.
    pub fn sum(&self) -> u64 {
        let values = Vec::from_iter(self.palette.entries().map(|value| value.map_or(0, RawValue::digest)));
        let mut sum = 0u64;
        self.indices.for_each_span(CellBox::EVERYWHERE, |span, &index| {
            sum = sum.wrapping_add(digest_of_span(span, values[index as usize]));
        });
        sum
    }
}
