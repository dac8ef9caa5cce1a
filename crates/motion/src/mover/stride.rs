//! A mover's way along the ground: up slopes, along walls and over steps.

use super::probe::{Footing, MOST_TURNS, Probe};
use glam::{DVec2, DVec3, Vec3Swizzles};
use smallvec::SmallVec;
use tilecraft_world::{Hit, WorldError};

/// The shares of its highest step that it lifts itself by, until it clears what is overhead too.
const LIFTS: [f64; 4] = [1.0, 0.5, 0.25, 0.1];

/// Where one tick's walk ends.
pub(super) struct Stride {
    pub(super) end: DVec3,
    pub(super) footing: Option<Footing>,
    /// The last thing that turned it aside.
    pub(super) wall: Option<Hit>,
    pub(super) stepped: f64,
}

impl Probe<'_> {
    /// Moves along x and z. Gentle slopes lift it and take none of its speed, and all else is a wall.
    pub(super) fn across(&self, from: DVec3, wanted: DVec2) -> Result<Stride, WorldError> {
        let mut stride = Stride { end: from, footing: None, wall: None, stepped: 0.0 };
        let (mut left, mut gradient, mut walls) =
            (wanted, DVec2::ZERO, SmallVec::<[DVec2; MOST_TURNS]>::new());
        for _ in 0..MOST_TURNS {
            let is_cornered = walls.iter().any(|wall| wall.dot(left) < -1e-9 * left.length());
            if is_cornered || left.dot(wanted) <= wanted.length_squared() * 1e-9 {
                break;
            }
            let motion = DVec3::new(left.x, gradient.dot(left), left.y);
            let (end, hit) = self.cast(stride.end, motion)?;
            stride.end = end;
            let Some(hit) = hit else { break };
            let normal = DVec3::from(hit.normal);
            left *= 1.0 - hit.distance / motion.length();
            if self.is_gentle(&hit) {
                gradient = -normal.xz() / normal.y;
                continue;
            }
            // The line along which that face meets the slope that it is walking on.
            let wall = (normal.xz() + gradient * normal.y).normalize_or_zero();
            (left, stride.wall) = (left - wall * wall.dot(left), Some(hit));
            walls.push(wall);
        }
        Ok(stride)
    }

    /// What it would stand on, at most `depth` below.
    fn settle(&self, from: DVec3, depth: f64) -> Result<Option<Footing>, WorldError> {
        self.cast(from, DVec3::NEG_Y * depth)?.1.map_or(Ok(None), |hit| self.footing(hit))
    }

    /// Walks from ground at the height `level`, and keeps to the ground unless that falls away by more than a step.
    pub(super) fn stride(&self, from: DVec3, level: f64, wanted: DVec2) -> Result<Stride, WorldError> {
        let (sine, cosine) = self.steepest;
        let drop = self.step + wanted.length() * sine / cosine + self.hair;
        let progress = |stride: &Stride| (stride.end - from).xz().dot(wanted);
        let mut plain = self.across(from, wanted)?;
        let climbed = (plain.end.y - from.y).max(0.0);
        for lift in LIFTS.into_iter().filter(|_| plain.wall.is_some() && self.step > 0.0) {
            let raised = self.cast(from, DVec3::Y * (self.step * lift + climbed + self.hair))?.0;
            let over = self.across(raised, wanted)?;
            if progress(&over) <= progress(&plain) + wanted.length_squared() * 1e-4 {
                continue;
            }
            let is_low = |own: &Footing| self.contact(&own.hit).y - level <= self.step + climbed + self.hair;
            if let Some(footing) = self.settle(over.end, over.end.y - from.y + drop)?.filter(is_low) {
                let end = DVec3::from(footing.hit.position);
                return Ok(Stride {
                    end,
                    footing: Some(footing),
                    stepped: (end.y - from.y).max(0.0),
                    ..over
                });
            }
        }
        plain.footing = self.settle(plain.end, climbed + drop)?;
        plain.end = plain.footing.map_or(plain.end, |footing| footing.hit.position.into());
        Ok(plain)
    }
}
