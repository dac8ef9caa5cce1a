//! How a walker moves.

use std::time::Duration;

/// How far along a movement is after some part of its time.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Easing {
    /// At one speed.
    Linear,
    /// Gathers speed, then slows to a stop.
    Smooth,
    /// Starts at full speed and slows to a stop.
    Out,
    /// Jumps at once, as the oldest games do, and then waits.
    Jump,
    /// A curve of your own, from 0 at 0 to 1 at 1.
    Custom(fn(f64) -> f64),
}

impl Easing {
    /// The part of the way at `time`, which is from 0 to 1.
    pub fn at(self, time: f64) -> f64 {
        match self {
            Self::Linear => time,
            Self::Smooth => time * time * (3.0 - 2.0 * time),
            Self::Out => time * (2.0 - time),
            Self::Jump => 1.0,
            Self::Custom(curve) => curve(time),
        }
    }
}

/// A walker's timing, build and daring. A time under a millisecond counts as one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Style {
    /// Of one step. 280 ms by default.
    pub step: Duration,
    /// Of a quarter turn. 220 ms by default.
    pub turn: Duration,
    /// Of leaning into an obstacle and back. 200 ms by default.
    pub bump: Duration,
    /// Of using, picking up or dropping something. 200 ms by default.
    pub reach: Duration,
    /// Of the first cell of a fall, which then gathers speed for 16 cells. 300 ms by default.
    pub fall: Duration,
    /// Of the view's way back after free look. 180 ms by default.
    pub look_back: Duration,
    /// Of steps, turns and the view's way back. [`Easing::Smooth`] by default.
    pub easing: Easing,
    /// Of steps and turns that repeat because their action is held. [`Easing::Linear`] by default, so that
    /// a walk does not stop in every cell.
    pub held_easing: Easing,
    /// How many actions may wait behind the one under way. 2 by default.
    pub queue: usize,
    /// Above the feet, in cells. 0.6 by default.
    pub eye_height: f64,
    /// How far the eye rises in the middle of a step, in cells. 0.015 by default.
    pub bob: f64,
    /// How far free look reaches to each side and up or down, in radians. 100° and 70° by default.
    pub look_limits: [f64; 2],
    /// The most cells that a step may drop; a higher ledge is an obstacle. Any number by default.
    pub max_drop: Option<u32>,
    /// Whether it steps up onto a solid cell, as voxel ground needs. Off by default.
    pub climbs: bool,
    /// It does not step into or onto kinds with these tags. `water` by default.
    pub avoids: Vec<String>,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            step: Duration::from_millis(280),
            turn: Duration::from_millis(220),
            bump: Duration::from_millis(200),
            reach: Duration::from_millis(200),
            fall: Duration::from_millis(300),
            look_back: Duration::from_millis(180),
            easing: Easing::Smooth,
            held_easing: Easing::Linear,
            queue: 2,
            eye_height: 0.6,
            bob: 0.015,
            look_limits: [100f64.to_radians(), 70f64.to_radians()],
            max_drop: None,
            climbs: false,
            avoids: vec!["water".to_owned()],
        }
    }
}
