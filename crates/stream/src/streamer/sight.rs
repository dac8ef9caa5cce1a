//! Viewers' areas in terms of chunk keys, a stack at a time.

use crate::FarKey;
use crate::far::Whole;
use crate::viewer::{Shape, Viewer};
use smallvec::SmallVec;
use tilecraft_grid::{CellBox, ChunkKey, ChunkSize, StackKey};

/// Key coordinates from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Span {
    pub(super) low: i32,
    pub(super) high: i32,
}

impl Span {
    pub(super) const EMPTY: Self = Self { low: i32::MAX, high: i32::MIN };

    #[inline]
    pub(super) fn is_empty(self) -> bool {
        self.low > self.high
    }

    #[inline]
    pub(super) fn len(self) -> u64 {
        (i64::from(self.high) - i64::from(self.low) + 1).max(0) as u64
    }

    #[inline]
    pub(super) fn contains(self, at: i32) -> bool {
        self.low <= at && at <= self.high
    }

    #[inline]
    pub(super) fn within(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }
}

/// Stacks, by x and z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Patch(pub(super) [Span; 2]);

impl Patch {
    pub(super) fn is_empty(self) -> bool {
        self.0.iter().any(|span| span.is_empty())
    }

    #[inline]
    pub(super) fn contains(self, StackKey { x, z }: StackKey) -> bool {
        self.0[0].contains(x) && self.0[1].contains(z)
    }

    pub(super) fn within(self, other: Self) -> Self {
        Self([0, 1].map(|axis| self.0[axis].within(other.0[axis])))
    }

    /// What is left of it outside all of `others`.
    pub(super) fn without(self, others: impl IntoIterator<Item = Self>) -> SmallVec<[Self; 4]> {
        let mut parts: SmallVec<[Self; 4]> = SmallVec::from_iter((!self.is_empty()).then_some(self));
        for other in others {
            for mut rest in std::mem::take(&mut parts) {
                let shared = rest.within(other);
                if shared.is_empty() {
                    parts.push(rest);
                    continue;
                }
                for axis in 0..2 {
                    let (own, cut) = (rest.0[axis], shared.0[axis]);
                    let below = (own.low < cut.low).then(|| Span { high: cut.low - 1, ..own });
                    let above = (own.high > cut.high).then(|| Span { low: cut.high + 1, ..own });
                    for span in below.into_iter().chain(above) {
                        rest.0[axis] = span;
                        parts.push(rest);
                    }
                    rest.0[axis] = cut;
                }
            }
        }
        parts
    }
}

/// The measures of the chunks.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lattice {
    pub(super) size: ChunkSize,
    pub(super) cell: [f64; 3],
    /// How many cells beyond its chunk a tile may reach.
    pub(super) reach: u32,
    side: [f64; 3],
    per_side: [f64; 3],
    /// The keys that have cells.
    keys: [Span; 3],
}

impl Lattice {
    pub(super) fn new(size: ChunkSize, cell: [f64; 3], reach: u32) -> Self {
        let side = std::array::from_fn(|a| f64::from(size.to_array()[a]) * cell[a]);
        Self {
            size,
            cell,
            reach,
            side,
            per_side: side.map(f64::recip),
            keys: keys_of(size, CellBox::EVERYWHERE),
        }
    }

    /// How far a viewer may move before the view is planned again. Areas are that much larger to make up.
    pub(super) fn slack(&self) -> f64 {
        self.side[0].min(self.side[2]) / 8.0
    }

    /// How far beyond an area a chunk stays, once it is there.
    pub(super) fn margin(&self) -> f64 {
        self.side[0].max(self.side[2])
    }

    /// The longer side of the smallest far chunk.
    pub(super) fn far_side(&self) -> f64 {
        let [x, z] = FarKey::stacks(self.size, 1).map(f64::from);
        (x * self.side[0]).max(z * self.side[2])
    }

    #[inline]
    fn overhang(&self, axis: usize) -> f64 {
        f64::from(self.reach) * self.cell[axis]
    }

    /// The low and high ends of a chunk and what reaches out of it, from `from`.
    #[inline]
    fn ends(&self, axis: usize, key: i32, from: f64) -> (f64, f64) {
        let low = f64::from(key) * self.side[axis] - from;
        (low - self.overhang(axis), low + self.side[axis] + self.overhang(axis))
    }

    #[inline]
    fn gap(&self, axis: usize, key: i32, from: f64) -> f64 {
        let (low, high) = self.ends(axis, key, from);
        let gap = if low > -high { low } else { -high };
        if gap < 0.0 { 0.0 } else { gap }
    }

    /// The keys that reach into `low..=high`.
    #[inline(always)]
    fn span(&self, axis: usize, low: f64, high: f64) -> Span {
        let key = |at: f64| floor(at * self.per_side[axis]);
        if low <= high {
            Span { low: key(low - self.overhang(axis)), high: key(high + self.overhang(axis)) }
                .within(self.keys[axis])
        } else {
            Span::EMPTY
        }
    }

    /// The cells of some stacks, at every height.
    pub(super) fn cells(&self, Patch([x, z]): Patch) -> Option<CellBox> {
        let corner = |x, y, z| self.size.chunk_box(ChunkKey::new(x, y, z));
        let (low, high) =
            (corner(x.low, self.keys[1].low, z.low)?, corner(x.high, self.keys[1].high, z.high)?);
        (!x.is_empty() && !z.is_empty()).then(|| low.union(high))
    }
}

/// `at.floor() as i32` for any number. That is a call on the oldest x86-64, and this runs for every stack.
#[inline(always)]
fn floor(at: f64) -> i32 {
    // Added to this, a number is rounded to a whole one, which lies in the low bits.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    let at = at.clamp(i32::MIN.into(), i32::MAX.into());
    let rounded = at + ROUNDER;
    rounded.to_bits() as i32 - i32::from(at < rounded - ROUNDER)
}

pub(super) fn keys_of(size: ChunkSize, area: CellBox) -> [Span; 3] {
    let (low, high) = (size.key_of(area.min()).to_array(), size.key_of(area.max()).to_array());
    std::array::from_fn(|a| Span { low: low[a], high: high[a] })
}

/// A viewer as it was when the view was planned.
#[derive(Clone, Debug)]
pub(super) struct Sight {
    pub(super) viewer: Viewer,
    position: [f64; 3],
    /// The radius within which chunks are loaded, and that within which they stay.
    radii: [f64; 2],
    /// Boxes of keys around those two areas.
    bounds: [[Span; 3]; 2],
    /// With a horizon, it loads and keeps just these, which the radii reach around.
    whole: Option<Whole>,
}

impl Sight {
    pub(super) fn new(viewer: &Viewer, lattice: &Lattice, whole: Option<&Whole>) -> Self {
        let whole = whole.filter(|_| matches!(viewer.shape, Shape::Horizon(_))).cloned();
        let mut radius = viewer.radius + lattice.slack();
        if whole.is_some() {
            radius += (radius / 8.0).max(2.0 * lattice.far_side()) + 1.5 * lattice.far_side();
        }
        let (radii, mut position) = ([radius, radius + lattice.margin()], viewer.position);
        let bounds = if let Shape::Cells(area) = viewer.shape {
            let (min, max) = (area.min().centre(), area.max().centre());
            position = std::array::from_fn(|a| min[a].midpoint(max[a]) * lattice.cell[a]);
            let wanted = area.grown([lattice.reach; 3]);
            [wanted, wanted.grown(lattice.size.to_array())].map(|area| keys_of(lattice.size, area))
        } else {
            radii.map(|radius| {
                std::array::from_fn(|a| match viewer.shape {
                    Shape::Cylinder | Shape::Horizon(_) if a == 1 => lattice.keys[1],
                    _ => lattice.span(a, position[a] - radius, position[a] + radius),
                })
            })
        };
        Self { viewer: viewer.clone(), position, radii, bounds, whole }
    }

    /// Around the stacks that it loads from.
    pub(super) fn wanted(&self) -> Patch {
        Patch([self.bounds[0][0], self.bounds[0][2]])
    }

    /// Around the stacks that it keeps.
    pub(super) fn kept(&self) -> Patch {
        Patch([self.bounds[1][0], self.bounds[1][2]])
    }

    pub(super) fn has_levels(&self) -> bool {
        self.viewer.bands[0].is_finite()
    }

    /// The key y of the chunks within the first radius or the second, `flat` being the square of the stack's distance.
    #[inline(always)]
    fn heights(&self, lattice: &Lattice, stack: StackKey, flat: f64, radius: usize) -> Span {
        let (from, [x, y, z]) = (self.position[1], self.bounds[radius]);
        match (&self.viewer.shape, self.radii[radius].powi(2) - flat) {
            (Shape::Cells(_), _) if Patch([x, z]).contains(stack) => y,
            (Shape::Cells(_), _) => Span::EMPTY,
            (Shape::Cylinder | Shape::Horizon(_), 0.0..) => y,
            (_, rest @ 0.0..) => lattice.span(1, from - rest.sqrt(), from + rest.sqrt()),
            _ => Span::EMPTY,
        }
    }

    /// `None` if it keeps nothing of the stack.
    #[inline(always)]
    fn slice(&self, lattice: &Lattice, stack @ StackKey { x, z }: StackKey) -> Option<Slice<'_>> {
        if self.whole.as_ref().is_some_and(|whole| !whole.contains(&FarKey::of(lattice.size, 1, stack))) {
            return None;
        }
        let [from_x, from_y, from_z] = self.position;
        let flat = lattice.gap(0, x, from_x).powi(2) + lattice.gap(2, z, from_z).powi(2);
        let kept = Some(self.heights(lattice, stack, flat, 1)).filter(|kept| !kept.is_empty())?;
        let mut wanted = self.heights(lattice, stack, flat, 0);
        if let Shape::Frustum(planes) = &self.viewer.shape {
            let (along_x, along_z) = (lattice.ends(0, x, from_x), lattice.ends(2, z, from_z));
            let (mut low, mut high) = (f64::NEG_INFINITY, f64::INFINITY);
            for &[nx, ny, nz] in planes {
                // How far inside the plane the stack's best corner is, at the viewer's height.
                let inside = (nx * along_x.0).max(nx * along_x.1)
                    + (nz * along_z.0).max(nz * along_z.1)
                    + lattice.slack();
                if ny > 0.0 {
                    low = low.max(-inside / ny);
                } else if ny < 0.0 {
                    high = high.min(-inside / ny);
                } else if inside < 0.0 {
                    wanted = Span::EMPTY;
                }
            }
            // Each plane may be met by another corner of one chunk, so the ends are found apart.
            let (above, below) = (
                lattice.span(1, from_y + low, f64::INFINITY),
                lattice.span(1, f64::NEG_INFINITY, from_y + high),
            );
            wanted = wanted.within(above).within(below);
        }
        Some(Slice { sight: self, wanted, kept, flat })
    }
}

/// What one viewer makes of one stack.
pub(super) struct Slice<'a> {
    sight: &'a Sight,
    /// The key y of the chunks to load, and of those to keep. A custom area has the last word on both.
    pub(super) wanted: Span,
    pub(super) kept: Span,
    /// The square of the horizontal distance.
    flat: f64,
}

impl Slice<'_> {
    pub(super) fn is_custom(&self) -> bool {
        matches!(self.sight.viewer.shape, Shape::Custom(_))
    }

    /// The key y of the viewer itself.
    pub(super) fn height(&self, lattice: &Lattice) -> i32 {
        lattice.span(1, self.sight.position[1], self.sight.position[1]).low
    }
}

/// What all the viewers make of one stack.
pub(super) struct Slices<'a> {
    pub(super) lattice: &'a Lattice,
    pub(super) stack: StackKey,
    pub(super) each: SmallVec<[Slice<'a>; 2]>,
}

impl<'a> Slices<'a> {
    #[inline]
    pub(super) fn new(sights: &'a [Sight], lattice: &'a Lattice, stack: StackKey) -> Self {
        let mut slices = Self { lattice, stack, each: SmallVec::new() };
        slices.move_to(sights, stack);
        slices
    }

    /// Becomes those of another stack. This spares a loop over many stacks a copy for each.
    #[inline]
    pub(super) fn move_to(&mut self, sights: &'a [Sight], stack: StackKey) {
        self.stack = stack;
        self.each.clear();
        for sight in sights {
            if let Some(slice) = sight.slice(self.lattice, stack) {
                self.each.push(slice);
            }
        }
    }

    #[inline]
    pub(super) fn key(&self, y: i32) -> ChunkKey {
        self.stack.at(y)
    }

    #[inline]
    pub(super) fn allows(&self, slice: &Slice<'_>, y: i32, margin: [u32; 3]) -> bool {
        let Shape::Custom(area) = &slice.sight.viewer.shape else { return true };
        let cells = self.lattice.size.chunk_box(self.key(y));
        cells.is_some_and(|cells| area.sees(cells.grown(margin).grown([self.lattice.reach; 3])))
    }

    pub(super) fn wants(&self, y: i32) -> bool {
        self.each.iter().any(|slice| slice.wanted.contains(y) && self.allows(slice, y, [0; 3]))
    }

    pub(super) fn wants_any(&self) -> bool {
        self.each.iter().any(|slice| !slice.wanted.is_empty())
    }

    pub(super) fn keeps(&self, y: i32) -> bool {
        self.each
            .iter()
            .any(|slice| slice.kept.contains(y) && self.allows(slice, y, self.lattice.size.to_array()))
    }

    #[inline]
    fn squared(&self, slice: &Slice<'_>, y: i32) -> f64 {
        slice.flat + self.lattice.gap(1, y, slice.sight.position[1]).powi(2)
    }

    /// Orders chunks, and with `None` the stack itself, nearest first.
    #[inline]
    pub(super) fn priority(&self, y: Option<i32>) -> u32 {
        // Squares are never negative, so their bits are in the same order.
        let bits = |slice| (y.map_or(Slice::flat(slice), |y| self.squared(slice, y)) as f32).to_bits();
        self.each.iter().map(bits).min().unwrap_or(u32::MAX)
    }

    /// The level of detail for a chunk that was `nearer` by so much.
    #[inline]
    pub(super) fn level(&self, y: i32, nearer: f64) -> u8 {
        let level = |slice: &Slice<'_>| {
            let distance = || self.squared(slice, y).sqrt() - nearer;
            slice.sight.viewer.bands.iter().take_while(|band| band.is_finite() && **band < distance()).count()
                as u8
        };
        self.each.iter().filter(|slice| slice.kept.contains(y)).map(level).min().unwrap_or(0)
    }
}

impl Slice<'_> {
    fn flat(&self) -> f64 {
        self.flat
    }
}

#[test]
fn floor_is_that_of_the_standard_library() {
    let wholes = [0.0, 1.0, 2.0, 7.0, 1e6, f64::from(i32::MAX), -f64::from(i32::MIN), 1e18, f64::INFINITY];
    for at in wholes.into_iter().flat_map(|whole| [whole, whole.next_up(), whole.next_down(), whole + 0.5]) {
        assert_eq!([floor(at), floor(-at)], [at.floor() as i32, (-at).floor() as i32], "{at}");
    }
}
