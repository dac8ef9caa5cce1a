//! What thins a scatter out: clearings, and the border of its area.

use crate::paint::Area;
use crate::rules::{ClumpRules, WHOLE};
use crate::{Column, Dice, Rect};

const ONE: i64 = WHOLE as i64;

/// An S from 0 to 1.
fn ease(t: i64) -> i64 {
    t * t * (3 * ONE - 2 * t) / (ONE * ONE)
}

/// Value noise from 0 to 1, with lattice points `period` apart.
fn noise(dice: Dice, at: [i64; 2], period: i64) -> i64 {
    let [x, z] = at.map(|v| v.div_euclid(period) as i32);
    let [u, v] = at.map(|v| ease(v.rem_euclid(period) * ONE / period));
    let value = |dx, dz| i64::from(dice.roll(x.wrapping_add(dx), z.wrapping_add(dz)).below(WHOLE));
    let blend = |a: i64, b: i64, t: i64| a + (b - a) * t / ONE;
    blend(blend(value(0, 0), value(1, 0), u), blend(value(0, 1), value(1, 1), u), v)
}

/// The share of instances that the clumps keep in a column.
pub(super) fn clump_share(clumps: ClumpRules, dice: Dice, column: Column) -> u32 {
    let (x, z, size) = (i64::from(column.x), i64::from(column.z), i64::from(clumps.size));
    // The two lattices are turned against the grid and each other, so that no rows show.
    let coarse = noise(dice, [4 * x + 3 * z, 4 * z - 3 * x], 5 * size);
    let fine = noise(dice, [24 * x - 10 * z + (1 << 40), 24 * z + 10 * x], 13 * size);
    // Their blend gathers about a half. This spreads it evenly, so that `cover` is a share of the ground.
    let even = ease((ONE / 2 + (3 * coarse + fine - 2 * ONE) / 3).clamp(0, ONE));
    let cover = i64::from(clumps.cover);
    let fringe = (ONE / 4).min(2 * cover).min(2 * (ONE - cover));
    ((cover - even) * ONE).checked_div(fringe).map_or(cover, |depth| ONE / 2 + depth).clamp(0, ONE) as u32
}

/// How far columns lie inside the ground that some areas cover together.
pub(super) struct Depths {
    rect: Rect,
    /// In fifths of a cell, to the nearest column outside.
    fifths: Vec<u32>,
    fade: u32,
}

impl Depths {
    pub(super) fn new<'a>(areas: impl Iterator<Item = Area<'a>>, wanted: Rect, fade: u32) -> Self {
        let rect = wanted.grown(fade);
        let mut fifths = vec![0; rect.area() as usize];
        areas.for_each(|area| area.visit_columns(rect, |column| fifths[rect.index_of(column)] = 5 * fade));
        let width = rect.size()[0] as usize;
        // Each pass takes in the neighbours before a column. Turning the grid round gives those after it.
        for _ in 0..2 {
            for i in 0..fifths.len() {
                let (has_left, has_right, has_above) = (i % width > 0, i % width + 1 < width, i >= width);
                let before = [
                    (has_left, 1, 5),
                    (has_above, width, 5),
                    (has_above && has_left, width + 1, 7),
                    (has_above && has_right, width - 1, 7),
                ];
                for (_, back, step) in before.into_iter().filter(|(exists, ..)| *exists) {
                    fifths[i] = fifths[i].min(fifths[i - back] + step);
                }
            }
            fifths.reverse();
        }
        Self { rect, fifths, fade }
    }

    /// The share of instances that a wanted column keeps.
    pub(super) fn share(&self, column: Column) -> u32 {
        self.fifths[self.rect.index_of(column)] * WHOLE / (5 * self.fade)
    }
}
