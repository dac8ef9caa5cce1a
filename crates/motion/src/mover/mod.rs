//! A character that walks, slides along walls, steps up, takes slopes and jumps, with no physics engine.
//!
//! ```
//! use std::time::Duration;
//! use tilecraft::mover::Mover;
//! use tilecraft::{Hull, World, script};
//!
//! let mut world = World::new();
//! script::run_blocking(&mut world, "fill 0,0,0 9,0,9 grass\nfill 6,1,0 6,3,9 stone")?;
//! let mut mover = Mover::new(Hull::capsule(0.5, 1.8)?, [2.0, 3.0, 4.0])?;
//! for _ in 0..120 {
//!     mover.update(&world.view(), [4.0, 0.0], false, Duration::from_millis(16))?;
//! }
//! let [x, y, _] = mover.feet();
//! assert!(mover.is_on_ground() && (x - 5.75).abs() < 1e-6 && (y - 1.0).abs() < 1e-6);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! It reads a [`WorldView`], so it runs on any thread. Lengths are in the world's units, and times in seconds.

mod escape;
mod gait;
mod probe;
mod stride;

pub use gait::Gait;

use glam::{DVec2, DVec3};
use probe::{Footing, Probe};
use std::time::Duration;
use tilecraft_world::{CellPos, Hit, Hull, Needs, ShapeError, Slot, Tile, WorldError, WorldView};

/// A longer update counts as this, so that a game which was paused does not leap.
const LONGEST: Duration = Duration::from_secs(1);
/// An update is cut into ticks of at most this many seconds, and into more for a fast mover, up to a limit.
const TICK: f64 = 1.0 / 50.0;
const MOST_TICKS: f64 = 1024.0;

/// A character's place and its fall. Movers do not block each other.
#[derive(Clone, Copy, Debug)]
pub struct Mover {
    hull: Hull,
    gait: Gait,
    centre: DVec3,
    rise: f64,
    footing: Option<Footing>,
}

/// What happened in one update.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Moved {
    /// The chunks that it lacks. It stops short of them, and hangs in the air if they are beneath it.
    pub waiting: Option<Needs>,
    /// Whether it left the ground by a jump.
    pub jumped: bool,
    /// How fast it was falling, if it landed.
    pub landed: Option<f64>,
    /// The last wall or ceiling that it ran into.
    pub bumped: Option<Hit>,
    /// How far steps have lifted it at once. A camera can follow by this much more gently.
    pub stepped: f64,
    /// How far it was moved out of something that was built, or ground that rose, where it stood.
    pub pushed: Option<[f64; 3]>,
    /// Whether it is inside a solid, with no room beside it or within 1,024 cells above. It then stays where it is.
    pub is_stuck: bool,
}

impl Mover {
    /// At rest with the middle of its underside at `feet`, and with the [gait](Gait::for_height) that suits its height.
    ///
    /// # Errors
    /// If a number is not finite.
    pub fn new(hull: Hull, feet: [f64; 3]) -> Result<Self, ShapeError> {
        let gait = Gait::for_height(hull.size()[1]);
        let mut mover = Self { hull, gait, centre: DVec3::ZERO, rise: 0.0, footing: None };
        mover.teleport(feet).map(|()| mover)
    }

    /// Puts it at rest in another place.
    ///
    /// # Errors
    /// If a number is not finite.
    pub fn teleport(&mut self, feet: [f64; 3]) -> Result<(), ShapeError> {
        let feet = DVec3::from(ShapeError::check_finite("a mover's position", feet)?);
        (self.centre, self.rise, self.footing) = (feet + self.to_centre(), 0.0, None);
        Ok(())
    }

    fn to_centre(self) -> DVec3 {
        DVec3::Y * self.hull.size()[1] / 2.0
    }

    /// The middle of its underside.
    pub fn feet(&self) -> [f64; 3] {
        (self.centre - self.to_centre()).into()
    }

    /// The middle of its hull.
    pub fn centre(&self) -> [f64; 3] {
        self.centre.into()
    }

    /// Its shape.
    pub fn hull(&self) -> Hull {
        self.hull
    }

    /// Gives it another shape, as for crouching, and keeps its feet where they are. It does nothing and returns false
    /// if there is no room.
    ///
    /// # Errors
    /// As for [`WorldView::overlap`].
    pub fn resize(&mut self, view: &WorldView, hull: Hull) -> Result<bool, WorldError> {
        let mut resized = Self { hull, ..*self };
        resized.centre += resized.to_centre() - self.to_centre();
        // On a slope, another width rests at another height.
        let (old, new) = (DVec3::from(self.hull.size()), DVec3::from(hull.size()));
        let slack = (new - old).with_y(0.0).abs().max_element() + (hull.radius() - self.hull.radius()).abs();
        for lift in [0.0, slack] {
            let centre = resized.centre + DVec3::Y * lift;
            if view.overlap(hull, centre.into())?.is_none() {
                *self = Self { centre, ..resized };
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// How it moves.
    pub fn gait(&self) -> &Gait {
        &self.gait
    }

    /// To change how it moves. The next update checks the numbers.
    pub fn gait_mut(&mut self) -> &mut Gait {
        &mut self.gait
    }

    /// Whether it stands, and so can jump.
    pub fn is_on_ground(&self) -> bool {
        self.footing.is_some()
    }

    /// What it stands on.
    pub fn ground(&self) -> Option<&Hit> {
        self.footing.as_ref().map(|footing| &footing.hit)
    }

    /// Its speed upwards, which is below 0 in a fall and 0 on the ground.
    pub fn rise(&self) -> f64 {
        self.rise
    }

    /// Sets that speed, as a spring, a second jump or a swimmer's stroke does. With no gravity it flies.
    pub fn set_rise(&mut self, speed: f64) {
        (self.rise, self.footing) = (speed, None);
    }

    /// Lets `time` pass while it walks at a velocity along x and z. With `jump`, it jumps if it stands.
    ///
    /// A chunk that is not loaded is no error: see [`Moved::waiting`].
    ///
    /// # Errors
    /// If a number is not finite or is out of its range, or a chunk is damaged. The mover is then as it was.
    pub fn update(
        &mut self,
        view: &WorldView,
        velocity: [f64; 2],
        jump: bool,
        time: Duration,
    ) -> Result<Moved, WorldError> {
        self.update_where(view, velocity, jump, time, |_, _, _| true)
    }

    /// Like [`update`](Self::update), passing through the tiles that `stops` says no to.
    ///
    /// # Errors
    /// As for `update`.
    pub fn update_where(
        &mut self,
        view: &WorldView,
        [x, z]: [f64; 2],
        jump: bool,
        time: Duration,
        stops: impl Fn(CellPos, Slot, Tile) -> bool,
    ) -> Result<Moved, WorldError> {
        ShapeError::check_finite("a mover's velocity", [x, self.rise, z])?;
        let probe = Probe::new(view, self.hull, &self.gait, &stops)?;
        let (mut next, mut moved) = (*self, Moved::default());
        match next.run(&probe, DVec2::new(x, z), jump, time.min(LONGEST).as_secs_f64(), &mut moved) {
            Err(WorldError::NotLoaded(needs)) => moved.waiting = Some(needs),
            other => other?,
        }
        *self = next;
        Ok(moved)
    }

    /// Each part of a tick is made whole or not at all, so it can stop at any error.
    fn run(
        &mut self,
        probe: &Probe<'_>,
        mut velocity: DVec2,
        jump: bool,
        time: f64,
        moved: &mut Moved,
    ) -> Result<(), WorldError> {
        if let Some(hit) = probe.overlap(self.centre)? {
            let Some(free) = probe.escape(self.centre, hit)? else {
                (moved.is_stuck, self.rise, self.footing) = (true, 0.0, None);
                return Ok(());
            };
            let push = free - self.centre;
            self.centre = free;
            self.footing.iter_mut().for_each(|footing| footing.level += push.y);
            moved.pushed = Some(push.into());
        }
        if jump && self.is_on_ground() && self.gait.jump * self.gait.gravity > 0.0 {
            self.set_rise((2.0 * self.gait.gravity * self.gait.jump).sqrt());
            moved.jumped = true;
        }
        let ticks = (time / TICK).max(velocity.length() * time / probe.width).ceil().min(MOST_TICKS);
        for _ in 0..ticks as u32 {
            match self.walk(probe, velocity * time / ticks, moved) {
                // What has not arrived is a wall, which it can still fall beside.
                Err(WorldError::NotLoaded(needs)) if velocity != DVec2::ZERO => {
                    (moved.waiting, velocity) = (Some(needs), DVec2::ZERO);
                }
                other => other?,
            }
            if !self.is_on_ground() {
                self.fall(probe, time / ticks, moved)?;
            }
        }
        Ok(())
    }

    fn walk(&mut self, probe: &Probe<'_>, motion: DVec2, moved: &mut Moved) -> Result<(), WorldError> {
        let stride = match self.footing {
            Some(footing) => probe.stride(self.centre, footing.level, motion)?,
            None => probe.across(self.centre, motion)?,
        };
        (self.centre, self.footing) = (stride.end, stride.footing);
        moved.bumped = stride.wall.or(moved.bumped);
        moved.stepped += stride.stepped;
        Ok(())
    }

    fn fall(&mut self, probe: &Probe<'_>, time: f64, moved: &mut Moved) -> Result<(), WorldError> {
        let mut rise = (self.rise - self.gait.gravity * time).max(self.rise.min(-self.gait.fall_speed));
        // By the mean speed, so that a jump is as high at any frame rate.
        let motion = DVec3::Y * self.rise.midpoint(rise) * time;
        let (mut end, hit) = probe.cast(self.centre, motion)?;
        if let Some(hit) = hit {
            let footing = if motion.y < 0.0 { probe.footing(hit)? } else { None };
            let left = motion - (end - self.centre);
            if footing.is_some() {
                (self.footing, moved.landed, rise) = (footing, Some(-rise), 0.0);
            } else {
                let slid = probe.slide(end, left)?;
                if motion.y > 0.0 && slid.y - end.y <= left.y / 2.0 {
                    (moved.bumped, rise) = (Some(hit), rise.min(0.0));
                }
                end = slid;
            }
        }
        (self.centre, self.rise) = (end, rise);
        Ok(())
    }
}
