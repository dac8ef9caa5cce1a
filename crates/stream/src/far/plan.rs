//! Cutting the view into far chunks, which double in size with each doubling of the distance.

use super::FarKey;
use crate::viewer::{Shape, Viewer};
use rustc_hash::{FxHashMap, FxHashSet};
use tilecraft_grid::{ChunkSize, StackKey};

/// A square that has been cut up, or is in view, stays so until it is this many times as far off.
const LINGER: f64 = 1.125;

/// How fine a far view is. It follows from the viewer's near radius.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Detail(f32);

impl Detail {
    const LEAST: Self = Self(128.0);

    fn of(near_cells: f64) -> Self {
        Self((near_cells as f32 / 32.0).round().clamp(4.0, 12.0) * 32.0)
    }

    /// The least distance in cells at which a far chunk of a level is shown.
    pub fn nearest(self, level: u8) -> f32 {
        if level <= 1 { 0.0 } else { self.0.min(256.0) * f32::from(1_u16 << (level - 1)) }
    }

    /// The distance in cells up to which all scatter shows. It is at most that of level 2.
    pub fn whole_scatter(self) -> f32 {
        self.0 + 128.0
    }
}

/// A viewer with a horizon.
pub(super) struct Eye {
    /// In cells along x and z.
    at: [f64; 2],
    cell: [f64; 2],
    /// These two are in the world's units.
    near: f64,
    far: f64,
}

impl Eye {
    pub(super) fn of(viewer: &Viewer, cell: [f64; 2], slack: f64) -> Option<Self> {
        let Shape::Horizon(far) = viewer.shape else { return None };
        let at = [viewer.position[0] / cell[0], viewer.position[2] / cell[1]];
        let far = far.min(Viewer::MAX_HORIZON * cell[0].min(cell[1]));
        (at[0] + at[1]).is_finite().then_some(Self {
            at,
            cell,
            near: viewer.radius + slack,
            far: far + slack,
        })
    }

    /// How far a square is in cells, and in the world's units.
    pub(super) fn distances(&self, key: FarKey, size: ChunkSize) -> [f64; 2] {
        let ends = key.ends(size);
        let [x, z] =
            [0, 1].map(|i| (ends[i][0] as f64 - self.at[i]).max(self.at[i] - ends[i][1] as f64).max(0.0));
        [x.hypot(z), (x * self.cell[0]).hypot(z * self.cell[1])]
    }

    pub(super) fn near(&self) -> f64 {
        self.near
    }

    fn roots(&self, size: ChunkSize) -> impl Iterator<Item = FarKey> {
        let (level, sides) = (FarKey::MAX_LEVEL, [size.x(), size.z()]);
        let [[west, north], [east, south]] = [-1.0, 1.0].map(|way| {
            let reach = way * self.far.max(self.near) * LINGER;
            let cell = |i: usize| (self.at[i] + reach / self.cell[i]).floor() as i32;
            let [x, z] = [0, 1].map(|i| cell(i).div_euclid(sides[i] as i32));
            let key = FarKey::of(size, level, StackKey::new(x, z));
            [key.x, key.z]
        });
        let [wide, deep] = FarKey::stacks(size, level).map(|count| count as usize);
        let row = move |z| (west..=east).step_by(wide).map(move |x| FarKey { level, x, z });
        (north..=south).step_by(deep).flat_map(row)
    }
}

/// What the viewers should see. No two of its far chunks and whole squares overlap, and they leave no gaps.
#[derive(Debug)]
pub(super) struct Plan {
    pub(super) detail: Detail,
    /// Each with its distance.
    pub(super) far: FxHashMap<FarKey, f32>,
    /// The squares that are cut up. Those of level 1 are shown by ordinary chunks.
    pub(super) cut: FxHashSet<FarKey>,
}

impl Default for Plan {
    fn default() -> Self {
        Self { detail: Detail::LEAST, far: FxHashMap::default(), cut: FxHashSet::default() }
    }
}

impl Plan {
    pub(super) fn after(&self, eyes: &[Eye], size: ChunkSize) -> Self {
        let near_cells = eyes.iter().map(|eye| eye.near / eye.cell[0].max(eye.cell[1])).fold(0.0, f64::max);
        let mut plan = Self { detail: Detail::of(near_cells), ..Self::default() };
        let mut open = Vec::from_iter(FxHashSet::from_iter(eyes.iter().flat_map(|eye| eye.roots(size))));
        while let Some(key) = open.pop() {
            let margin = |is_so: bool| if is_so { LINGER } else { 1.0 };
            let was_cut = self.cut.contains(&key);
            let (cutting, seeing) = (margin(was_cut), margin(was_cut || self.far.contains_key(&key)));
            let (mut is_cut, mut nearest) = (false, f64::INFINITY);
            for eye in eyes {
                let [cells, units] = eye.distances(key, size);
                is_cut |= units <= eye.near * cutting;
                if units <= eye.far * seeing {
                    is_cut |= cells < f64::from(plan.detail.nearest(key.level)) * cutting;
                    nearest = nearest.min(units);
                }
            }
            if is_cut {
                plan.cut.insert(key);
                open.extend((key.level > 1).then(|| key.quarters(size)).into_iter().flatten());
            } else if nearest.is_finite() {
                plan.far.insert(key, nearest as f32);
            }
        }
        plan
    }

    /// The squares that ordinary chunks show.
    pub(super) fn whole(&self) -> impl Iterator<Item = FarKey> {
        self.cut.iter().copied().filter(|key| key.level == 1)
    }
}
