//! The numbers that say how a character moves.

use tilecraft_world::ShapeError;

/// How a [`Mover`](super::Mover) moves, in the world's units and in seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gait {
    /// The highest ledge that it walks up, and down without falling. A cell's height takes it over ground of cubes.
    pub step: f64,
    /// The steepest ground that it stands on, in degrees below 90. With `None` that is 50, or more if the world's cells
    /// are so tall that its ramps and stairs need it.
    pub slope: Option<f64>,
    /// How high it jumps.
    pub jump: f64,
    /// How much faster it falls with each second.
    pub gravity: f64,
    /// The fastest that it falls.
    pub fall_speed: f64,
}

impl Gait {
    /// In proportion to a character's height. One of 1.8 steps 0.6, jumps 1.26, and falls with a gravity of 27 at up to 54.
    pub fn for_height(height: f64) -> Self {
        Self {
            step: height / 3.0,
            slope: None,
            jump: height * 0.7,
            gravity: height * 15.0,
            fall_speed: height * 30.0,
        }
    }

    pub(super) fn check(&self) -> Result<(), ShapeError> {
        let any = (f64::INFINITY, "finite and at least 0");
        let numbers = [
            ("a gait's step", self.step, any),
            ("a gait's slope", self.slope.unwrap_or(0.0), (90.0, "at least 0 and below 90 degrees")),
            ("a gait's jump", self.jump, any),
            ("a gait's gravity", self.gravity, any),
            ("a gait's fall speed", self.fall_speed, any),
        ];
        let wrong = numbers.into_iter().find(|&(_, value, (end, _))| !(0.0..end).contains(&value));
        wrong.map_or(Ok(()), |(what, value, (_, range))| Err(ShapeError::Number { what, range, value }))
    }

    /// The steepest slope in radians, with a little more so that rounding does not decide a slope of just that.
    pub(super) fn steepest(&self, [x, y, z]: [f64; 3]) -> f64 {
        let of_ramps = y.atan2(x.min(z)).to_degrees() + 5.0;
        (self.slope.unwrap_or(of_ramps.max(50.0)) + 0.01).min(89.9).to_radians()
    }
}
