//! The offset, turn and scale of loose instances, checked.

use super::compile::Compiler;
use crate::{Jitter, Roll, StyleError};
use std::ops::RangeInclusive;
use tilecraft_grid::{Loose, Tile};

/// In the units of [`Loose`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct JitterRules {
    offset: u32,
    turn: u32,
    scale: [u32; 2],
}

impl JitterRules {
    pub(crate) fn loosen(&self, tile: Tile, mut roll: Roll) -> Loose {
        let mut either_way = |most: u32| roll.below(2 * most + 1) as i32 - most as i32;
        let [x, z, turn] = [self.offset, self.offset, self.turn].map(&mut either_way);
        let scale = self.scale[0] + roll.below(self.scale[1] - self.scale[0] + 1);
        Loose::new(tile).with_offset([x as i8, 0, z as i8]).with_turn(turn as u8).with_scale(scale as u8)
    }
}

impl Compiler<'_> {
    /// For the key `loose`.
    pub(super) fn jitter(&self, style: &Jitter, usual_turn: f64) -> Result<JitterRules, StyleError> {
        let units = |key: &str, value: f64, range: RangeInclusive<f64>, unit: f64| {
            if range.contains(&value) {
                return Ok((value * unit + 0.5) as u32);
            }
            let (min, max) = range.into_inner();
            Err(self.invalid("loose", format!("`{key}` is {value}, and must be from {min} to {max}")))
        };
        let [least, greatest] =
            style.scale.map(|scale| units("scale", scale, 0.1..=3.9, Loose::FULL_SIZE.into()));
        let scale = [least?, greatest?];
        if scale[0] > scale[1] {
            return Err(self.invalid("loose", "`scale` must give the least first"));
        }
        let per_degree = f64::from(Loose::QUARTER_TURN) / 90.0;
        Ok(JitterRules {
            offset: units("offset", style.offset, 0.0..=0.5, Loose::CELL.into())?,
            turn: units("turn", style.turn.unwrap_or(usual_turn), 0.0..=180.0, per_degree)?,
            scale,
        })
    }
}
