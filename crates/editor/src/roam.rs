//! Walking freely in Play, with the character mover.

use crate::space::{cell_at, cell_size, low_corner, shifted};
use anyhow::Result;
use glam::{DVec2, DVec3};
use std::time::Duration;
use tilecraft::mover::Mover;
use tilecraft::walk::Facing;
use tilecraft::{CellPos, Hit, Hull, World};

// In cells. It fits through a round arch in a wall that is one cell high.
const WIDTH: f64 = 0.25;
const HEIGHT: f64 = 0.6;
const EYE: f64 = 0.52;
const JUMP: f64 = 0.6;
/// The highest ledge that it walks up: of the ground's cubes, and of anything else.
const STEPS: [f64; 2] = [1.02, 0.3];
/// A longer fall is one off the world.
const DEEPEST: f64 = 96.0;
/// In cells a second, walking and running.
const SPEEDS: [f64; 2] = [3.0, 7.5];
/// In radians a second.
const TURNING: f64 = 2.4;
const MOST_PITCH: f64 = 1.45;

/// The keys that are down.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Steering {
    /// To the right and forward, each from -1 to 1.
    pub(crate) way: DVec2,
    /// To the left, from -1 to 1.
    pub(crate) turn: f64,
    pub(crate) runs: bool,
}

pub(crate) struct Roam {
    mover: Mover,
    cell: DVec3,
    pub(crate) steering: Steering,
    pub(crate) jumps: bool,
    /// To the left of north, and upwards, in radians.
    yaw: f64,
    pitch: f64,
    /// How far the eye has yet to follow the feet up a step.
    lag: f64,
    /// Where it last stood.
    stood: [f64; 3],
    is_settled: bool,
}

fn is_cube(world: &World, hit: &Hit) -> bool {
    hit.loose.is_none() && world.kinds()[hit.tile.kind()].is_voxel()
}

impl Roam {
    /// With its feet at a point in cells.
    pub(crate) fn new(world: &World, feet: DVec3, yaw: f64) -> Result<Self> {
        let cell = cell_size(world);
        let (width, stood) = (WIDTH * cell.min_element(), (feet * cell).into());
        let mut mover = Mover::new(Hull::capsule(width, HEIGHT * cell.y)?, stood)?;
        mover.gait_mut().jump = JUMP * cell.y;
        let (steering, jumps, pitch, lag, is_settled) = Default::default();
        Ok(Self { mover, cell, steering, jumps, yaw, pitch, lag, stood, is_settled })
    }

    pub(crate) fn look_by(&mut self, yaw: f64, pitch: f64) {
        (self.yaw, self.pitch) = (self.yaw + yaw, (self.pitch + pitch).clamp(-MOST_PITCH, MOST_PITCH));
    }

    /// Gives what there is to say of what happened.
    pub(crate) fn update(&mut self, world: &mut World, time: Duration) -> Result<Option<&'static str>> {
        let Steering { way, turn, runs } = self.steering;
        self.yaw += turn * TURNING * time.as_secs_f64();
        let (sin, cos) = self.yaw.sin_cos();
        let way = (DVec2::new(cos, -sin) * way.x - DVec2::new(sin, cos) * way.y).normalize_or_zero();
        let velocity = way * SPEEDS[usize::from(runs)] * self.cell.x.min(self.cell.z);
        let (view, before, jumps) = (world.view(), self.mover, std::mem::take(&mut self.jumps));
        let mut walk = |step: f64| {
            self.mover = before;
            self.mover.gait_mut().step = step * self.cell.y;
            self.mover.update(&view, velocity.into(), jumps, time)
        };
        // Ground of cubes has to be climbed. With such a step, it would also walk over fences and furniture.
        let mut moved = walk(STEPS[1])?;
        if moved.bumped.is_some_and(|hit| is_cube(world, &hit)) {
            moved = walk(STEPS[0])?;
        }
        self.lag = (self.lag + moved.stepped).min(self.cell.y * EYE) * (-12.0 * time.as_secs_f64()).exp();
        self.lag = if self.lag < 1e-3 * self.cell.y { 0.0 } else { self.lag };
        self.is_settled = self.mover.is_on_ground() || moved.is_stuck;
        if let Some(ground) = self.mover.ground() {
            // Its feet may be over the edge already.
            let top = (low_corner(ground.cell) + DVec3::new(0.5, 1.0, 0.5)) * self.cell;
            self.stood = if is_cube(world, ground) { top.into() } else { self.mover.feet() };
        } else if self.mover.feet()[1] < self.stood[1] - DEEPEST * self.cell.y {
            self.mover.teleport(self.stood)?;
            return Ok(Some("You fell off the world."));
        }
        if let Some(needs) = moved.waiting {
            // What comes over a network is not here yet, and the mover waits for it.
            return Ok(world.load_blocking(&needs).is_err().then_some("Loading…"));
        }
        Ok(moved.is_stuck.then_some("There is no room to move here."))
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.steering.way != DVec2::ZERO
            || self.steering.turn != 0.0
            || self.jumps
            || self.lag > 0.0
            || !self.is_settled
    }

    /// The cell that a walker would stand in here, and the way that it would face.
    pub(crate) fn stance(&self, world: &World) -> (CellPos, Facing) {
        let feet = cell_at(DVec3::from(self.mover.feet()) / self.cell + DVec3::Y * 0.3);
        let cube = self.mover.ground().filter(|hit| is_cube(world, hit) && hit.cell.y == feet.y);
        let quarters = (self.yaw / std::f64::consts::FRAC_PI_2).round().rem_euclid(4.0) as i32;
        (shifted(feet, [0, cube.is_some().into(), 0]), Facing::North.turned(quarters))
    }

    /// Its eye in the world's units, and the way that it looks.
    pub(crate) fn sight(&self) -> (DVec3, DVec3) {
        let ((sin, cos), (up, level)) = (self.yaw.sin_cos(), self.pitch.sin_cos());
        let eye = DVec3::from(self.mover.feet()) + DVec3::Y * (EYE * self.cell.y - self.lag);
        (eye, DVec3::new(-sin * level, up, -cos * level))
    }
}
