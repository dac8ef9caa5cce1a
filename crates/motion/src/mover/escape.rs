//! Getting a mover out of what has been built where it stands.

use super::probe::Probe;
use glam::{DVec2, DVec3};
use tilecraft_world::{Hit, WorldError};

/// Places are tried this many to a cell nearby, and for this many cells.
const FINE: u32 = 8;
const NEAR: u32 = 3;
/// How many cells up it looks for room.
const HIGHEST: u32 = 1024;

impl Probe<'_> {
    /// A free place for a hull that is inside `hit`. It never lies beneath the floor.
    pub(super) fn escape(&self, from: DVec3, hit: Hit) -> Result<Option<DVec3>, WorldError> {
        if let Some(free) = self.nudge(from, hit)? {
            return Ok(Some(free));
        }
        let Some(free) = self.search(from)? else { return Ok(None) };
        // The places that were tried lie some way apart.
        Ok(Some(self.cast(free, DVec3::NEG_Y * self.cell.y / f64::from(FINE))?.0))
    }

    /// The shortest way out of a shallow overlap. It is too short to cross a wall or a floor.
    fn nudge(&self, from: DVec3, mut hit: Hit) -> Result<Option<DVec3>, WorldError> {
        for _ in 0..6 {
            let at = DVec3::from(hit.position);
            if at.distance(from) > self.width / 2.0 {
                break;
            }
            let Some(next) = self.overlap(at)? else { return Ok(Some(at)) };
            hit = next;
        }
        Ok(None)
    }

    /// The nearest place above or beside it with nothing else in between, or else the first above it.
    fn search(&self, from: DVec3) -> Result<Option<DVec3>, WorldError> {
        let mut inside = Vec::new();
        self.view.overlap_where(self.hull, from.into(), |cell, slot, _| {
            inside.push((cell, slot));
            false
        })?;
        let is_open = |to: DVec3| {
            let stops = |cell, slot, tile| !inside.contains(&(cell, slot)) && (self.stops)(cell, slot, tile);
            let (way, length) = ((to - from).into(), from.distance(to));
            Ok::<_, WorldError>(
                self.overlap(to)?.is_none()
                    && self.view.raycast_where(from.into(), way, length, stops)?.is_none(),
            )
        };
        // In line with the cells, so that a gap of just its height is found.
        let (pace, half) = (self.cell / f64::from(FINE), self.height / 2.0);
        let first = ((from.y - half + self.hair) / pace.y).floor();
        let above = |paces: u32| from.with_y((first + f64::from(paces)) * pace.y + half);
        let aside = |paces: u32| {
            let ways = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [1, -1], [-1, 1], [-1, -1]];
            let ways = ways.map(|way| DVec2::from(way.map(f64::from)).normalize() * f64::from(paces));
            let level = ways.map(|way| from + DVec3::new(way.x, 0.0, way.y) * pace);
            level.into_iter().chain(level.map(|at| at.with_y(above(2).y)))
        };
        // Up counts as half as far, so that a block under its feet lifts it and does not push it off a ledge.
        for paces in 1..=NEAR * FINE {
            for at in [2 * paces - 1, 2 * paces].map(above).into_iter().chain(aside(paces)) {
                if is_open(at)? {
                    return Ok(Some(at));
                }
            }
        }
        for at in (1..=HIGHEST * FINE).map(above) {
            if self.overlap(at)?.is_none() {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }
}
