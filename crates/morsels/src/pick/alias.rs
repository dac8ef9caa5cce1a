//! Picks in constant time from weights that do not change, by Vose's alias method.

use super::{PickError, weigh};
use rand_core::Rng;

/// One of n equally likely columns, shared between its own item and one other.
#[derive(Clone, Copy, Debug)]
struct Column {
    /// The own item's share, in units of 2⁻³².
    share: u32,
    other: u32,
}

/// Picks among fixed weights in O(1), from one 64-bit draw. Building it is O(n).
///
/// An item of weight zero is never picked. Other probabilities are exact to about 2⁻³².
///
/// ```
/// use rand_xoshiro::{Xoshiro256PlusPlus, rand_core::SeedableRng};
/// use tilecraft_morsels::Picker;
///
/// let loot = [("coin", 10.0, 1), ("sword", 2.0, 3), ("crown", 0.1, 9)];
/// let picker = Picker::filtered(loot, |&(_, _, level)| level <= 5, |&(_, weight, _)| weight)?;
/// let (name, ..) = picker.pick(&mut Xoshiro256PlusPlus::seed_from_u64(1));
/// assert_ne!(*name, "crown");
/// # Ok::<(), tilecraft_morsels::PickError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Picker<T> {
    items: Vec<T>,
    columns: Vec<Column>,
}

impl<T> Picker<T> {
    /// A picker among `items`, such as the entities of a repo.
    ///
    /// # Errors
    /// If a weight is not from 0 to [`MAX_WEIGHT`](crate::MAX_WEIGHT), none is above 0, or there are 2³²
    /// items or more.
    pub fn new(items: impl IntoIterator<Item = T>, weight: impl FnMut(&T) -> f64) -> Result<Self, PickError> {
        Self::filtered(items, |_| true, weight)
    }

    /// A picker among the `items` that pass `filter`. The others are not weighed.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn filtered(
        items: impl IntoIterator<Item = T>,
        filter: impl FnMut(&T) -> bool,
        weight: impl FnMut(&T) -> f64,
    ) -> Result<Self, PickError> {
        let (weights, items) = weigh(items, filter, weight)?;
        u32::try_from(items.len()).map_err(|_| PickError::TooMany)?;
        Ok(Self { items, columns: columns(weights).ok_or(PickError::NoCandidates)? })
    }

    /// The items that passed the filter, in the order given.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Picks an item.
    #[inline]
    pub fn pick<R: Rng + ?Sized>(&self, rng: &mut R) -> &T {
        self.pick_by_bits(rng.next_u64())
    }

    /// Picks an item, and gives its index in [`items`](Self::items).
    #[inline]
    pub fn pick_index<R: Rng + ?Sized>(&self, rng: &mut R) -> usize {
        self.index_for(rng.next_u64())
    }

    /// The item that 64 uniform bits, such as a hash, select. The same on every platform.
    #[inline]
    pub fn pick_by_bits(&self, bits: u64) -> &T {
        &self.items[self.index_for(bits)]
    }

    /// The whole part of `bits / 2⁶⁴ × n` is the column, and the fraction the height within it.
    #[inline]
    fn index_for(&self, bits: u64) -> usize {
        let scaled = u128::from(bits) * self.columns.len() as u128;
        let (own, height) = ((scaled >> 64) as usize, (scaled >> 32) as u32);
        let column = self.columns[own];
        std::hint::select_unpredictable(height < column.share, own, column.other as usize)
    }
}

/// `None` if no weight is above zero.
fn columns(mut weights: Vec<f64>) -> Option<Vec<Column>> {
    let heaviest = (0..weights.len()).max_by(|a, b| weights[*a].total_cmp(&weights[*b]))?;
    let (total, count) = (weights.iter().sum::<f64>(), weights.len() as f64);
    if total == 0.0 {
        return None;
    }
    weights.iter_mut().for_each(|weight| *weight = *weight / total * count);
    let (mut light, mut heavy): (Vec<_>, Vec<_>) = (0..weights.len()).partition(|i| weights[*i] < 1.0);
    let mut columns: Vec<_> = (0..weights.len()).map(|i| Column { share: 0, other: i as u32 }).collect();
    while let Some(own) = light.pop() {
        // Rounding can use up the heavy items early. The shortfall must not go to a weight of zero.
        let other = heavy.last().copied().unwrap_or(heaviest);
        columns[own] = Column { share: (weights[own] * (1u64 << 32) as f64) as u32, other: other as u32 };
        if !heavy.is_empty() {
            weights[other] -= 1.0 - weights[own];
            if weights[other] < 1.0 {
                light.extend(heavy.pop());
            }
        }
    }
    Some(columns)
}
