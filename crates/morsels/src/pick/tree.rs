//! Picks from weights that change, through a tree of sums with 16 children to a node.

use super::{PickError, checked, weigh};
use rand_core::Rng;

const FAN: usize = 16;
/// The resolution of a node's bounds. 15 bits, which leaves one spare in a 16-bit lane.
const STEPS: f64 = 32768.0;
const LAST_STEP: u16 = 0x7FFF;

/// Where each child's share of a node ends, rounded down to a step.
///
/// A draw that equals no bound decides the child exactly, from half a cache line. One that does
/// equal a bound, once in 2,000 times, is settled by the exact weights.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
struct Bounds([u16; FAN]);

impl Bounds {
    /// Four lanes to a word: a subtraction leaves a lane's top bit set if its bound is below.
    #[inline]
    fn count_below(&self, step: u16) -> usize {
        const LANES: u64 = 0x0001_0001_0001_0001;
        let steps = u64::from(step + LAST_STEP) * LANES;
        let mut counts = 0;
        for &[a, b, c, d] in self.0.as_chunks().0 {
            let word = u64::from(a) | u64::from(b) << 16 | u64::from(c) << 32 | u64::from(d) << 48;
            counts += (steps - word) >> 15 & LANES;
        }
        (counts.wrapping_mul(LANES) >> 48) as usize
    }
}

#[derive(Clone, Debug, Default)]
struct Level {
    bounds: Vec<Bounds>,
    weights: Vec<[f64; FAN]>,
}

impl Level {
    /// Recomputes a node from its children, so that no rounding error builds up, and gives its sum.
    fn refresh(&mut self, node: usize) -> f64 {
        let mut sum = 0.0;
        let ends = self.weights[node].map(|weight| {
            sum += weight;
            sum
        });
        self.bounds[node] = Bounds(ends.map(|end| ((end / sum * STEPS) as u16).min(LAST_STEP)));
        sum
    }

    fn grow_to(&mut self, nodes: usize) {
        self.bounds.resize(nodes.max(self.bounds.len()), Bounds([0; FAN]));
        self.weights.resize(self.bounds.len(), [0.0; FAN]);
    }

    /// The child at `step` plus a fraction of a step that `bits` give.
    #[cold]
    fn exact_child(&self, node: usize, step: u16, bits: u64) -> usize {
        let weights = &self.weights[node];
        let point = (f64::from(step) + (bits >> 11) as f64 / (1u64 << 53) as f64) / STEPS;
        let sum: f64 = weights.iter().sum();
        let (mut end, mut chosen) = (0.0, 0);
        for (child, weight) in weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0) {
            (end, chosen) = (end + weight, child);
            if point < end / sum {
                break;
            }
        }
        chosen
    }
}

/// Picks among weights that can change, and draws without replacement. Each costs O(log n).
///
/// Items keep their index. One of weight zero is never picked.
///
/// ```
/// use rand_xoshiro::{Xoshiro256PlusPlus, rand_core::SeedableRng};
/// use tilecraft_morsels::UpdatablePicker;
///
/// let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
/// let mut deck = UpdatablePicker::new(["ace", "king", "joker"], |_| 1.0)?;
/// deck.set_weight(2, 0.0)?;
/// let mut hand = deck.draw_many(5, &mut rng);
/// hand.sort();
/// assert_eq!(hand, [&"ace", &"king"]);
/// # Ok::<(), tilecraft_morsels::PickError>(())
/// ```
#[derive(Clone, Debug)]
pub struct UpdatablePicker<T> {
    items: Vec<T>,
    /// Leaves first. The last level has one node.
    levels: Vec<Level>,
    total: f64,
}

impl<T> UpdatablePicker<T> {
    /// A picker among `items`. There may be none yet.
    ///
    /// # Errors
    /// If a weight is not from 0 to [`MAX_WEIGHT`](crate::MAX_WEIGHT).
    pub fn new(items: impl IntoIterator<Item = T>, weight: impl FnMut(&T) -> f64) -> Result<Self, PickError> {
        Self::filtered(items, |_| true, weight)
    }

    /// A picker among the `items` that pass `filter`. The others are not weighed and get no index.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn filtered(
        items: impl IntoIterator<Item = T>,
        filter: impl FnMut(&T) -> bool,
        weight: impl FnMut(&T) -> f64,
    ) -> Result<Self, PickError> {
        let (mut weights, items) = weigh(items, filter, weight)?;
        let mut levels = Vec::new();
        while levels.is_empty() || weights.len() > 1 {
            let mut level = Level::default();
            level.grow_to(weights.len().div_ceil(FAN).max(1));
            level.weights.as_flattened_mut()[..weights.len()].copy_from_slice(&weights);
            weights = (0..level.weights.len()).map(|node| level.refresh(node)).collect();
            levels.push(level);
        }
        Ok(Self { items, levels, total: weights[0] })
    }

    /// The items by index.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// The weight of item `index`.
    pub fn weight(&self, index: usize) -> Option<f64> {
        (index < self.items.len()).then(|| self.levels[0].weights[index / FAN][index % FAN])
    }

    /// The sum of the weights.
    pub fn total_weight(&self) -> f64 {
        self.total
    }

    /// Changes the weight of item `index`.
    ///
    /// # Errors
    /// If there is no such item, or the weight is not from 0 to [`MAX_WEIGHT`](crate::MAX_WEIGHT).
    pub fn set_weight(&mut self, index: usize, weight: f64) -> Result<(), PickError> {
        if index >= self.items.len() {
            return Err(PickError::NoSuchItem(index));
        }
        self.write(index, checked(index, weight)?);
        Ok(())
    }

    /// Adds an item and gives its index.
    ///
    /// # Errors
    /// If the weight is not from 0 to [`MAX_WEIGHT`](crate::MAX_WEIGHT).
    pub fn push(&mut self, item: T, weight: f64) -> Result<usize, PickError> {
        let index = self.items.len();
        checked(index, weight)?;
        if index.checked_ilog(FAN) == Some(self.levels.len() as u32) {
            let mut root = Level::default();
            root.grow_to(1);
            root.weights[0][0] = self.total;
            self.levels.push(root);
        }
        let mut node = index;
        for level in &mut self.levels {
            node /= FAN;
            level.grow_to(node + 1);
        }
        self.items.push(item);
        self.write(index, weight);
        Ok(index)
    }

    /// Picks an item.
    ///
    /// # Errors
    /// If no weight is above zero.
    #[inline]
    pub fn pick<R: Rng + ?Sized>(&self, rng: &mut R) -> Result<&T, PickError> {
        self.pick_index(rng).map(|index| &self.items[index])
    }

    /// Picks an item and gives its index.
    ///
    /// # Errors
    /// If no weight is above zero.
    #[inline]
    pub fn pick_index<R: Rng + ?Sized>(&self, rng: &mut R) -> Result<usize, PickError> {
        if self.total == 0.0 {
            return Err(PickError::NoCandidates);
        }
        let (mut node, mut bits) = (0, 0);
        for (depth, level) in self.levels.iter().rev().enumerate() {
            bits = if depth % 4 == 0 { rng.next_u64() } else { bits >> 16 };
            let step = bits as u16 & LAST_STEP;
            let bounds = &level.bounds[node];
            let mut child = bounds.count_below(step);
            if bounds.0[child % FAN] == step {
                child = level.exact_child(node, step, rng.next_u64());
            }
            node = node * FAN + child;
        }
        Ok(node)
    }

    /// Picks an item and sets its weight to zero, so that it is not picked again.
    ///
    /// # Errors
    /// If no weight is above zero.
    pub fn draw<R: Rng + ?Sized>(&mut self, rng: &mut R) -> Result<&T, PickError> {
        self.draw_index(rng).map(|index| &self.items[index])
    }

    /// Draws `count` different items, or as many as have a weight, in the order drawn.
    pub fn draw_many<R: Rng + ?Sized>(&mut self, count: usize, rng: &mut R) -> Vec<&T> {
        let drawn: Vec<_> = (0..count).map_while(|_| self.draw_index(rng).ok()).collect();
        drawn.into_iter().map(|index| &self.items[index]).collect()
    }

    fn draw_index<R: Rng + ?Sized>(&mut self, rng: &mut R) -> Result<usize, PickError> {
        self.pick_index(rng).inspect(|index| self.write(*index, 0.0))
    }

    fn write(&mut self, mut index: usize, mut weight: f64) {
        for level in &mut self.levels {
            level.weights[index / FAN][index % FAN] = weight;
            index /= FAN;
            weight = level.refresh(index);
        }
        self.total = weight;
    }
}
