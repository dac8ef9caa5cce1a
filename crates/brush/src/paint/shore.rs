//! The bed and the beach of a lake in smooth ground.
//!
//! They go by how far a column lies from the rim. That is blurred, so that the steps of the rim do not show.

use super::land::in_steps;
use crate::rules::FillRules;
use crate::{Column, Rect, Shape};

/// The length of a step along an axis, and of one across a corner.
const STRIDES: [i32; 2] = [10, 14];
/// The weights of the blur along each axis.
const BLUR: [i32; 2 * FillRules::BLUR as usize + 1] = [1, 2, 3, 2, 1];
/// How far from the waterline the beach ends.
const BEACH: f64 = 3.0;
/// How far a beach stands above the water at least.
const CREST: f64 = 0.2;

/// For the columns around some of a lake, how far inside its rim they lie.
pub(super) struct Shore {
    rect: Rect,
    distances: Vec<i32>,
    depth: u32,
}

impl Shore {
    pub(super) fn new(shape: &Shape, wanted: Rect, rules: &FillRules) -> Self {
        let rect = wanted.grown(rules.shore_sight());
        let inside = Vec::from_iter(rect.columns().map(|column| shape.contains(column)));
        let (width, most) = (rect.size()[0] as usize, (rules.shore_sight() - FillRules::BLUR) as i32);
        let mut distances = vec![most * STRIDES[0]; inside.len()];
        let mut relax = |i: usize, way: isize| {
            for (dx, dz) in [(1, 0), (-1, 1), (0, 1), (1, 1)] {
                let from = i.wrapping_add_signed(way * (dx + dz * width as isize));
                if from < inside.len() && (i % width).wrapping_add_signed(way * dx) < width {
                    let before = if inside[from] == inside[i] { distances[from] } else { 0 };
                    distances[i] = distances[i].min(before + STRIDES[usize::from(dx * dz != 0)]);
                }
            }
        };
        (0..inside.len()).for_each(|i| relax(i, -1));
        (0..inside.len()).rev().for_each(|i| relax(i, 1));
        for (distance, is_inside) in distances.iter_mut().zip(inside) {
            *distance = (*distance - STRIDES[0] / 2) * if is_inside { 1 } else { -1 };
        }
        Self { rect, distances, depth: rules.depth }
    }

    /// In cells, and below 0 outside.
    fn inward(&self, column: Column) -> f64 {
        let weights = || (-(FillRules::BLUR as i32)..).zip(BLUR);
        let row = |dz| {
            weights().map(move |(dx, own)| own * self.distances[self.rect.index_of(column.offset(dx, dz))])
        };
        let sum: i32 = weights().map(|(dz, own)| own * row(dz).sum::<i32>()).sum();
        f64::from(sum) / f64::from(BLUR.iter().sum::<i32>().pow(2) * STRIDES[0])
    }

    /// How far the bed of a column of the lake lies under the surface, in steps. That is at least a cell.
    pub(super) fn depth(&self, column: Column) -> i64 {
        let share = ((self.inward(column) - 0.5) / f64::from(self.depth + 1)).clamp(0.0, 1.0);
        in_steps(1.0 + f64::from(self.depth - 1) * share * (2.0 - share))
    }

    /// The least and the greatest height of a column beside the lake, in steps above the surface, and whether it is
    /// at the waterline. Water is drawn one column beyond its cells, so that line lies in the first one.
    pub(super) fn beach(&self, column: Column) -> Option<([i64; 2], bool)> {
        let beyond = (-self.inward(column) - 0.5).max(-0.5);
        let slack = |from: f64, slope: f64| {
            let share = (beyond - from).max(0.0) / (BEACH - from);
            slope * (beyond - from).max(0.0) / (1.0 - share * share * share * share)
        };
        let heights = [beyond.min(CREST) - slack(1.2, 0.4), beyond.min(CREST) + slack(CREST, 0.4)];
        (beyond < BEACH - 0.05).then(|| (heights.map(in_steps), beyond < 0.9))
    }
}
