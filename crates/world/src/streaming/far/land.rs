//! The ground and the water of a far chunk: one quad for each sample, and skirts that hide the gaps between chunks.
//!
//! A *soft* sample shares its corners with its neighbours. Any other is the flat top of a block.

use super::looks::{Light, Palette};
use super::mesh::{CORNERS, Mesh, SIDES};
use glam::{Vec2, Vec3};
use tilecraft_brush::far::{Coarse, Top};
use tilecraft_grid::{Fill, KindTable};

/// Up to this level cubes show as blocks. Further off, their steps are too small to see.
const BLOCKS_TO: u8 = 1;
/// How far down the side of the land shows its top tile, in cells.
const TOPSOIL: f32 = 3.0;
/// The light that is left among trees.
const SHADE: f32 = 0.5;

#[derive(Clone, Copy, PartialEq)]
struct Ground {
    height: f32,
    is_soft: bool,
    top: Light,
    side: Light,
    /// Where its side ends if the land does, and what that shows.
    foot: (f32, Light),
}

#[derive(Clone, Copy, PartialEq)]
struct Water {
    height: f32,
    light: Light,
    opacity: u8,
}

/// Places are in cells from the far chunk's low corner, and samples are counted as in its [`Coarse`].
pub(super) struct Land {
    wide: usize,
    deep: usize,
    spacing: f32,
    ground: Vec<Option<Ground>>,
    water: Vec<Option<Water>>,
}

impl Land {
    /// `floor` is the y of the low corner.
    pub(super) fn new(coarse: &Coarse, kinds: &KindTable, palette: &mut Palette<'_>, floor: i64) -> Self {
        let steps = i64::from(Fill::STEPS);
        let height = |top: Top| (top.steps(kinds) - floor * steps) as f32 / steps as f32;
        let mut ground = Vec::from_iter(coarse.samples.iter().zip(&coarse.feet).map(|(sample, foot)| {
            let (top, look) = sample.ground.map(|top| (top, palette.of(top.tile)))?;
            let is_soft = coarse.level() > BLOCKS_TO || kinds.is_smooth(top.tile);
            let foot = foot.filter(|foot| foot.y < top.y).unwrap_or(top);
            let foot = ((i64::from(foot.y) - floor) as f32, palette.of(foot.tile).side);
            Some(Ground { height: height(top), is_soft, top: look.top, side: look.side, foot })
        }));
        let water = Vec::from_iter(coarse.samples.iter().map(|sample| {
            let (top, look) = sample.water.map(|top| (top, palette.of(top.tile)))?;
            Some(Water { height: height(top), light: look.top, opacity: look.opacity })
        }));
        // The ground takes the colour of its scatter as that thins out.
        let mut hidden = vec![(Light::ZERO, 0.0); ground.len()];
        for cover in &coarse.covers {
            let look = palette.of(cover.tile);
            let size = look.high - look.low;
            let share =
                f32::from(cover.density) / 255.0 * size.x.midpoint(size.z) * (size.x + size.y * size.y) * 0.5;
            if let Some((sum, shares)) = hidden.get_mut(cover.sample as usize) {
                (*sum, *shares) =
                    (*sum + look.top * SHADE.powf(size.y.min(2.0) / 2.0) * share, *shares + share);
            }
        }
        let strength = [0.0, 0.0, 0.5].get(usize::from(coarse.level())).unwrap_or(&1.0);
        for (own, (sum, shares)) in ground.iter_mut().zip(hidden).filter(|own| own.1.1 > 0.0) {
            if let Some(Ground { top, side, .. }) = own {
                [*top, *side] =
                    [*top, *side].map(|own| own.lerp(sum / shares, 1.0 - (-shares * strength).exp()));
            }
        }
        let [wide, deep] = coarse.counts();
        Self { wide, deep, spacing: coarse.spacing() as f32, ground, water }
    }

    /// The low corner of a sample, or with a step the next.
    fn place(&self, index: usize, [dx, dz]: [usize; 2], height: f32) -> Vec3 {
        let [x, z] =
            [index % self.wide + dx, index / self.wide + dz].map(|own| (own as f32 - 1.0) * self.spacing);
        Vec3::new(x, height, z)
    }

    /// The soft samples around a corner of one, by z and x.
    fn around(&self, index: usize, [dx, dz]: [usize; 2]) -> [Option<Ground>; 4] {
        let last = index + dx + dz * self.wide;
        [self.wide + 1, self.wide, 1, 0].map(|back| self.ground[last - back].filter(|own| own.is_soft))
    }

    fn corner(&self, index: usize, step: [usize; 2]) -> Option<f32> {
        let own = self.ground[index]?;
        let heights = self.around(index, step).into_iter().flatten().map(|own| own.height);
        Some(if own.is_soft { heights.clone().sum::<f32>() / heights.count() as f32 } else { own.height })
    }

    /// The height at a place, as the sample that has `within` shows it. `None` where there is no ground.
    pub(super) fn ground_at(&self, within: Vec2, place: Vec2) -> Option<f32> {
        let (low, index) = self.sample_at(within);
        let ([u, v], corner) = (((place - low) / self.spacing).to_array(), |step| self.corner(index, step));
        let (first, last) = (corner([0, 0])?, corner([1, 1])?);
        let (between, most, least) = if u > v { (corner([1, 0])?, u, v) } else { (corner([0, 1])?, v, u) };
        Some(first + (between - first) * most + (last - between) * least)
    }

    /// The same for the water, if that is higher.
    pub(super) fn surface_at(&self, within: Vec2, place: Vec2) -> Option<f32> {
        let water = self.water_of(self.sample_at(within).1).map(|own| own.height);
        self.ground_at(within, place).into_iter().chain(water).reduce(f32::max)
    }

    /// The sample's own height, where the mesh has the mean of several.
    pub(super) fn sampled_height(&self, within: Vec2) -> Option<f32> {
        let index = self.sample_at(within).1;
        self.water[index].map(|own| own.height).or(self.ground[index].map(|own| own.height))
    }

    /// The low corner and the number of the nearest sample that is not on the border.
    fn sample_at(&self, place: Vec2) -> (Vec2, usize) {
        let last = Vec2::new(self.wide as f32, self.deep as f32) - 3.0;
        let low = (place / self.spacing).floor().clamp(Vec2::ZERO, last);
        (low * self.spacing, (low.y as usize + 1) * self.wide + low.x as usize + 1)
    }

    /// Water reaches into a soft shore, so that the ground draws its outline.
    fn water_of(&self, index: usize) -> Option<Water> {
        let beside = || {
            let shore = self.ground[index].filter(|own| own.is_soft)?;
            let all =
                [index - self.wide, index, index + self.wide].into_iter().flat_map(|own| own - 1..=own + 1);
            all.filter_map(|own| self.water[own]).find(|own| own.height <= shore.height + 1.0)
        };
        self.water[index].or_else(beside)
    }

    pub(super) fn add_to(&self, mesh: &mut Mesh) {
        let mut numbers = vec![None; self.ground.len() + self.wide + 1];
        for z in 1..self.deep - 1 {
            let row = Vec::from_iter((1..self.wide - 1).map(|x| z * self.wide + x));
            let span = |run: &[usize], height: f32| {
                CORNERS.map(|[dx, dz]| self.place(run[0], [dx * run.len(), dz], height))
            };
            let block = |index: &usize| self.ground[*index].filter(|own| !own.is_soft);
            // One wall goes along a run, and must not cover the side of the land.
            let is_open_alike = |a: &usize, b: &usize| {
                [[0, 1], [0, -1]].iter().all(|side| self.is_open(*a, *side) == self.is_open(*b, *side))
            };
            for run in
                row.chunk_by(|a, b| block(a) == block(b) && (block(a).is_none() || is_open_alike(a, b)))
            {
                if let Some(own) = block(&run[0]) {
                    mesh.quad(span(run, own.height), own.top, u8::MAX);
                    self.add_walls(run, own, span(run, own.height), mesh);
                }
            }
            row.iter().for_each(|index| self.add_soft(*index, &mut numbers, mesh));
            row.iter().for_each(|index| self.add_edges(*index, mesh));
            for run in row.chunk_by(|a, b| self.water_of(*a) == self.water_of(*b)) {
                if let Some(water) = self.water_of(run[0]) {
                    // A shore of its own height would flicker.
                    mesh.quad(
                        span(run, water.height - 0.02 * self.spacing.min(16.0) + 0.04),
                        water.light,
                        water.opacity,
                    );
                }
            }
        }
    }

    fn beside(&self, index: usize, [dx, dz]: [i32; 2]) -> usize {
        index.wrapping_add_signed(dx as isize + dz as isize * self.wide as isize)
    }

    /// Whether a sample is on the border, and so belongs to the next chunk.
    fn is_border(&self, index: usize) -> bool {
        (index % self.wide).is_multiple_of(self.wide - 1) || (index / self.wide).is_multiple_of(self.deep - 1)
    }

    /// Whether the land ends at a sample's side. It may also at a chunk's border near there, since a chunk of another level
    /// has it end a little sooner or later.
    fn is_open(&self, index: usize, side @ [dx, dz]: [i32; 2]) -> bool {
        let next = self.beside(index, side);
        let (x, z) = (next % self.wide, next / self.wide);
        let reach = if self.is_border(next) { 2 } else { 0 };
        (-reach..=reach).any(|step| {
            let x = x.saturating_add_signed((step * dz) as isize).min(self.wide - 1);
            let z = z.saturating_add_signed((step * dx) as isize).min(self.deep - 1);
            self.ground[z * self.wide + x].is_none()
        })
    }

    /// The sides of a sample at which the land ends.
    fn add_edges(&self, index: usize, mesh: &mut Mesh) {
        let Some(own @ Ground { foot: (foot, rock), .. }) = self.ground[index] else { return };
        for (number, side) in SIDES.into_iter().enumerate() {
            let next = self.beside(index, side);
            if !self.is_open(index, side) {
                continue;
            }
            let corner = |step| self.place(index, step, self.corner(index, step).unwrap_or(own.height));
            let edge @ [from, to] = [number, (number + 1) % 4].map(|number| corner(CORNERS[number]));
            let soil @ [left, right] = edge.map(|top| top.with_y((top.y - TOPSOIL).max(foot).min(top.y)));
            mesh.quad([to, from, left, right], own.side, u8::MAX);
            mesh.wall(soil, foot, rock);
            if let (Some(water), None) = (self.water[index], self.water[next]) {
                let [left, right] = edge.map(|top| top.with_y(top.y.max(water.height)));
                mesh.quad([right, left, from, to], water.light, water.opacity);
            }
        }
    }

    /// How far down a sample's side must reach to meet the ground beside it, if there is any.
    fn bottom(&self, index: usize, own: Ground, side: [i32; 2]) -> Option<f32> {
        let next = self.beside(index, side);
        let other = self.ground[next].filter(|_| !self.is_open(index, side))?;
        if self.is_border(next) {
            // Another chunk lies there, of any level.
            let gap = 2.0 * (own.height - other.height).abs() + 3.0 * self.spacing + 4.0;
            return Some(own.height.min(other.height) - gap);
        }
        let corners = CORNERS.into_iter().filter_map(|step| self.corner(next, step));
        Some(corners.fold(other.height, f32::min))
    }

    fn add_walls(&self, run: &[usize], own: Ground, corners: [Vec3; 4], mesh: &mut Mesh) {
        for (number, side) in SIDES.into_iter().enumerate() {
            let along = match side {
                [-1, _] => &run[..1],
                [1, _] => &run[run.len() - 1..],
                _ => run,
            };
            // What reaches lower than it must is inside the next block.
            let bottom =
                along.iter().filter_map(|index| self.bottom(*index, own, side)).fold(own.height, f32::min);
            mesh.wall([corners[number], corners[(number + 1) % 4]], bottom, own.side);
        }
    }

    fn add_soft(&self, index: usize, numbers: &mut [Option<u32>], mesh: &mut Mesh) {
        let Some(own) = self.ground[index].filter(|own| own.is_soft) else { return };
        let corners = CORNERS.map(|step @ [dx, dz]| {
            *numbers[index + dx + dz * self.wide].get_or_insert_with(|| {
                let (around, height) =
                    (self.around(index, step), self.corner(index, step).unwrap_or(own.height));
                let [a, b, c, d] = around.map(|own| own.map_or(height, |own| own.height));
                let normal = Vec3::new(a + c - b - d, 2.0 * self.spacing, a + b - c - d).normalize();
                // The steeper that cubes lie, the more of their sides shows.
                let steepness =
                    (normal.x.abs() + normal.z.abs()) / (normal.x.abs() + normal.z.abs() + normal.y);
                let lights = around.into_iter().flatten().map(|own| own.top.lerp(own.side, steepness));
                let light = lights.clone().sum::<Light>() / lights.count() as f32;
                mesh.vertex(self.place(index, step, height), normal, light)
            })
        });
        mesh.join(corners);
        for (number, side) in SIDES.into_iter().enumerate() {
            let next = self.beside(index, side);
            if (self.is_border(next) || !self.ground[next].is_some_and(|own| own.is_soft))
                && let Some(bottom) = self.bottom(index, own, side)
            {
                let lowest = CORNERS
                    .into_iter()
                    .filter_map(|step| self.corner(index, step))
                    .fold(own.height, f32::min);
                let (bottom, [from, to]) = (bottom.min(lowest), [corners[number], corners[(number + 1) % 4]]);
                let skirt = [to, from, mesh.below(from, bottom), mesh.below(to, bottom)];
                mesh.join(skirt);
            }
        }
    }
}
