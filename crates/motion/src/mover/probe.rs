//! Feeling the way with a mover's hull: sliding, and telling what it can stand on.

use super::Gait;
use glam::{DVec3, Vec3};
use smallvec::SmallVec;
use tilecraft_world::{CellPos, Hit, Hull, ShapeError, Slot, Tile, WorldError, WorldView};

/// One movement is turned aside at most this often.
pub(super) const MOST_TURNS: usize = 8;

/// What a mover stands on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Footing {
    pub(super) hit: Hit,
    /// The height of the ground that its next step is measured from. While it is halfway up an edge, that is the
    /// ground before the edge.
    pub(super) level: f64,
}

/// A world and a hull, for one update. Positions are those of the hull's centre.
pub(super) struct Probe<'a> {
    pub(super) view: &'a WorldView,
    pub(super) stops: &'a dyn Fn(CellPos, Slot, Tile) -> bool,
    pub(super) hull: Hull,
    pub(super) cell: DVec3,
    /// The hull's least side.
    pub(super) width: f64,
    pub(super) height: f64,
    /// A length that makes no difference to the eye, and is well above rounding.
    pub(super) hair: f64,
    pub(super) step: f64,
    /// The sine and the cosine of the steepest slope.
    pub(super) steepest: (f64, f64),
}

impl<'a> Probe<'a> {
    pub(super) fn new(
        view: &'a WorldView,
        hull: Hull,
        gait: &Gait,
        stops: &'a dyn Fn(CellPos, Slot, Tile) -> bool,
    ) -> Result<Self, ShapeError> {
        gait.check()?;
        let (cell, size) = (Vec3::from(view.cell_size()).as_dvec3(), DVec3::from(hull.size()));
        let (hair, steepest) = (size.min(cell).min_element() * 2e-3, gait.steepest(cell.into()).sin_cos());
        let (width, height, step) = (size.min_element(), size.y, gait.step);
        Ok(Self { view, stops, hull, cell, width, height, hair, step, steepest })
    }

    pub(super) fn overlap(&self, at: DVec3) -> Result<Option<Hit>, WorldError> {
        self.view.overlap_where(self.hull, at.into(), self.stops)
    }

    /// Where it gets to in a straight line, and what stopped it.
    pub(super) fn cast(&self, from: DVec3, motion: DVec3) -> Result<(DVec3, Option<Hit>), WorldError> {
        let hit = self.view.sweep_where(self.hull, from.into(), motion.into(), self.stops)?;
        Ok((hit.map_or(from + motion, |hit| hit.position.into()), hit))
    }

    /// Where it gets to by sliding along whatever it meets.
    pub(super) fn slide(&self, mut at: DVec3, wanted: DVec3) -> Result<DVec3, WorldError> {
        let (mut left, mut planes) = (wanted, SmallVec::<[DVec3; MOST_TURNS]>::new());
        while planes.len() < MOST_TURNS && left.dot(wanted) > wanted.length_squared() * 1e-9 {
            let (end, Some(hit)) = self.cast(at, left)? else { return Ok(at + left) };
            let (normal, rest) = (DVec3::from(hit.normal), left * (1.0 - hit.distance / left.length()));
            let is_free = |way: &DVec3| planes.iter().all(|plane| plane.dot(*way) >= -1e-9 * way.length());
            let creases = planes.iter().filter_map(|plane| plane.cross(normal).try_normalize());
            let ways = [rest.reject_from_normalized(normal)].into_iter();
            (at, left) =
                (end, ways.chain(creases.map(|own| own * own.dot(rest))).find(is_free).unwrap_or_default());
            planes.push(normal);
        }
        Ok(at)
    }

    pub(super) fn is_gentle(&self, hit: &Hit) -> bool {
        hit.normal[1] >= self.steepest.1
    }

    /// Where the hull touches what it has come down on. For a box, only the height is right.
    pub(super) fn contact(&self, hit: &Hit) -> DVec3 {
        let radius = self.hull.radius();
        DVec3::from(hit.position) - DVec3::Y * (self.height / 2.0 - radius) - DVec3::from(hit.normal) * radius
    }

    /// The height of gentle ground that lies at most `depth` straight below a point.
    fn floor_below(&self, point: DVec3, depth: f64) -> Result<Option<f64>, WorldError> {
        let hit = self.view.raycast_where(point.into(), DVec3::NEG_Y.into(), depth, self.stops)?;
        Ok(hit.filter(|hit| hit.distance > 0.0 && self.is_gentle(hit)).map(|hit| hit.position[1]))
    }

    /// Whether it stays on what it has come down on, or slips off.
    pub(super) fn footing(&self, hit: Hit) -> Result<Option<Footing>, WorldError> {
        let (at, normal, contact) = (DVec3::from(hit.position), DVec3::from(hit.normal), self.contact(&hit));
        let (on, (sine, cosine)) = (|level| Ok(Some(Footing { hit, level })), self.steepest);
        if self.is_gentle(&hit) {
            return on(contact.y);
        }
        // The round end of a capsule meets an edge at a steep angle, however flat the ground behind the edge is.
        if self.hull.radius() > 0.0 && normal.y > 0.25 {
            let above = self.hair * (1.0 + sine / cosine);
            let behind = contact - normal.with_y(0.0).normalize_or_zero() * self.hair;
            if self.floor_below(behind + DVec3::Y * above, 2.0 * above)?.is_some() {
                return on(contact.y);
            }
        }
        // A low bevel is steep too, and is no more than a step.
        if let Some(level) = self.floor_below(at, at.y - contact.y + self.step + self.hair)? {
            return on(level);
        }
        // Steep faces hold it if there is no steep way down between them.
        let trial = 10.0 * self.hair;
        let sunk = at.y - self.slide(at, DVec3::NEG_Y * trial)?.y;
        if sunk < trial * sine * sine * 0.9 { on(contact.y) } else { Ok(None) }
    }
}
