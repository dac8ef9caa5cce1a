//! Parts a set of boxes in two so that rays meet few of them, by the surface area heuristic over bins.
//!
//! The `obvhs` crate would do this, but it needs another version of glam, and slows the build.

use glam::Vec3A;

const BINS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Aabb {
    pub(super) min: Vec3A,
    pub(super) max: Vec3A,
}

impl Aabb {
    const EMPTY: Self = Self::new(Vec3A::INFINITY, Vec3A::NEG_INFINITY);

    pub(super) const fn new(min: Vec3A, max: Vec3A) -> Self {
        Self { min, max }
    }

    fn union(self, other: Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }

    fn centre(self) -> Vec3A {
        (self.min + self.max) / 2.0
    }

    /// Of three of its sides, which is in proportion to how many rays meet it.
    pub(super) fn area(self) -> f32 {
        let size = self.max - self.min;
        size.x * size.y + size.y * size.z + size.z * size.x
    }
}

#[derive(Clone, Copy)]
pub(super) struct Item {
    pub(super) bounds: Aabb,
    /// Where it stood before the items were reordered.
    pub(super) index: usize,
}

/// Some items that lie side by side in their list.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub(super) first: usize,
    pub(super) len: usize,
    pub(super) bounds: Aabb,
}

impl Part {
    /// All of `items`, which begin at `first` in their list.
    pub(super) fn of(items: &[Item], first: usize) -> Self {
        Self {
            first,
            len: items.len(),
            bounds: items.iter().fold(Aabb::EMPTY, |all, own| all.union(own.bounds)),
        }
    }

    /// Reorders its two or more items into two parts, neither of them empty.
    pub(super) fn split(self, list: &mut [Item]) -> [Self; 2] {
        let items = &mut list[self.first..][..self.len];
        let count = partition(items).unwrap_or(self.len / 2);
        let (low, high) = items.split_at(count);
        [Self::of(low, self.first), Self::of(high, self.first + low.len())]
    }
}

/// Moves the items on one side of the best plane to the front, and counts them. `None` if no plane parts them.
fn partition(items: &mut [Item]) -> Option<usize> {
    if items.len() == 2 {
        return Some(1);
    }
    let centres = items.iter().map(|own| own.bounds.centre());
    let centres = centres.fold(Aabb::EMPTY, |all, own| all.union(Aabb::new(own, own)));
    let last = items.len().min(BINS) - 1;
    let scale = (last + 1) as f32 / (centres.max - centres.min);
    let bins_of = |item: &Item| {
        ((item.bounds.centre() - centres.min) * scale).to_array().map(|at| (at as usize).min(last))
    };
    let join = |a: (Aabb, usize), b: (Aabb, usize)| (a.0.union(b.0), a.1 + b.1);
    let mut bins = [[(Aabb::EMPTY, 0); BINS]; 3];
    for item in &*items {
        for (bins, bin) in bins.iter_mut().zip(bins_of(item)) {
            bins[bin] = join(bins[bin], (item.bounds, 1));
        }
    }
    let (mut best, mut least) = (None, f32::INFINITY);
    for (axis, bins) in bins.iter().enumerate() {
        let (mut below, mut from) = ((Aabb::EMPTY, 0), *bins);
        (0..last).rev().for_each(|bin| from[bin] = join(from[bin], from[bin + 1]));
        for bin in 0..last {
            below = join(below, bins[bin]);
            let above = from[bin + 1];
            let cost = below.0.area() * below.1 as f32 + above.0.area() * above.1 as f32;
            if below.1 > 0 && above.1 > 0 && cost < least {
                (best, least) = (Some((axis, bin)), cost);
            }
        }
    }
    let ((axis, bin), mut count) = (best?, 0);
    for at in 0..items.len() {
        if bins_of(&items[at])[axis] <= bin {
            items.swap(at, count);
            count += 1;
        }
    }
    Some(count)
}
