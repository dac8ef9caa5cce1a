//! Where the eye is, between one cell and the next.

use super::{Easing, Event, Facing, Style};
use std::f64::consts::{FRAC_PI_2, PI};
use std::time::Duration;

/// How far a bump leans, in cells. A wall's face is a little under half a cell away.
const LEAN: f64 = 0.16;
/// A fall gathers speed for this many cells.
const FASTEST_AFTER: u32 = 16;
const SHORTEST: Duration = Duration::from_millis(1);

/// Where to put the camera: at `eye`, looking along -Z, then pitched about +X and turned about +Y.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// In cells. Multiply by the world's cell size for the game's units.
    pub eye: [f64; 3],
    /// Radians to the left of north.
    pub yaw: f64,
    /// Radians above the level.
    pub pitch: f64,
}

impl Pose {
    /// The unit vector that it looks along.
    pub fn forward(&self) -> [f64; 3] {
        let ((yaw_sin, yaw_cos), (up, level)) = (self.yaw.sin_cos(), self.pitch.sin_cos());
        [-yaw_sin * level, up, -yaw_cos * level]
    }
}

/// Each is measured back from where the walker will be when it ends.
#[derive(Clone, Copy, Debug)]
pub(super) enum Path {
    /// From `start` over the cells' border, where the feet are at the height `sill`.
    Step {
        start: [f64; 3],
        sill: f64,
    },
    /// By this many quarters to the left.
    Turn(i32),
    Bump(Facing),
    /// One cell of a fall, from the height `start`, after `cells` others.
    Fall {
        start: f64,
        cells: u32,
    },
    Still,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Motion {
    path: Path,
    easing: Easing,
    length: Duration,
    elapsed: Duration,
    /// What to tell when it ends.
    pub(super) ending: Option<Event>,
}

/// The times, in those of the first cell, at which a fall has covered `cells` and one more.
fn fall_times(cells: u32) -> [f64; 2] {
    [0, 1].map(|more| f64::from(cells.min(FASTEST_AFTER) + more).sqrt())
}

fn mix(from: f64, to: f64, part: f64) -> f64 {
    from + (to - from) * part
}

impl Motion {
    pub(super) fn new(path: Path, style: &Style, repeat: bool, ending: Option<Event>) -> Self {
        let length = match path {
            Path::Step { .. } => style.step,
            Path::Turn(_) => style.turn,
            Path::Bump(_) => style.bump,
            Path::Fall { cells, .. } => {
                let [start, end] = fall_times(cells);
                Duration::try_from_secs_f64(style.fall.as_secs_f64() * (end - start)).unwrap_or(style.fall)
            }
            Path::Still => style.reach,
        };
        let easing = if repeat { style.held_easing } else { style.easing };
        Self { path, easing, length: length.max(SHORTEST), elapsed: Duration::ZERO, ending }
    }

    /// The time left over, if it ends. Time is whole nanoseconds, so it adds up the same however it is cut.
    pub(super) fn advance(&mut self, time: Duration) -> Option<Duration> {
        self.elapsed = self.elapsed.saturating_add(time);
        self.elapsed.checked_sub(self.length)
    }

    /// Takes the feet and the yaw at its end back to where they are now.
    pub(super) fn rewind(&self, feet: &mut [f64; 3], yaw: &mut f64, bob: f64) {
        let time = self.elapsed.div_duration_f64(self.length);
        let part = self.easing.at(time);
        match self.path {
            Path::Step { start, sill } => {
                let height = if part < 0.5 {
                    mix(start[1], sill, 2.0 * part)
                } else {
                    mix(sill, feet[1], 2.0 * part - 1.0)
                };
                let rise = bob * (PI * part).sin().powi(2);
                *feet = [mix(start[0], feet[0], part), height + rise, mix(start[2], feet[2], part)];
            }
            Path::Turn(quarters) => *yaw -= f64::from(quarters) * FRAC_PI_2 * (1.0 - part),
            Path::Bump(towards) => {
                let (lean, normal) = (LEAN * (PI * time).sin(), towards.face().normal());
                *feet = std::array::from_fn(|axis| feet[axis] + lean * f64::from(normal[axis]));
            }
            Path::Fall { start, cells } => {
                let [begun, ends] = fall_times(cells);
                feet[1] = mix(start, feet[1], mix(begun, ends, time).powi(2) - begun * begun);
            }
            Path::Still => {}
        }
    }
}

/// Free look, as yaw and pitch away from straight ahead.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Look {
    angles: [f64; 2],
    /// The time since it was let go.
    released: Option<Duration>,
}

impl Look {
    pub(super) fn angles(&self, style: &Style) -> [f64; 2] {
        let back = |since: Duration| {
            if since < style.look_back {
                style.easing.at(since.div_duration_f64(style.look_back))
            } else {
                1.0
            }
        };
        self.angles.map(|angle| angle * (1.0 - self.released.map_or(0.0, back)))
    }

    pub(super) fn turn(&mut self, by: [f64; 2], style: &Style) {
        let (now, by) = (self.angles(style), by.map(|angle| if angle.is_finite() { angle } else { 0.0 }));
        let angles = [0, 1].map(|i| (now[i] + by[i]).min(style.look_limits[i]).max(-style.look_limits[i]));
        *self = Self { angles, released: None };
    }

    pub(super) fn release(&mut self) {
        self.released.get_or_insert(Duration::ZERO);
    }

    pub(super) fn advance(&mut self, time: Duration) {
        self.released = self.released.map(|since| since.saturating_add(time));
    }
}
