//! A hull against one convex piece of a solid.
//!
//! The gap between the two is a convex function of where the hull is. So Newton's method finds the first contact
//! without ever stepping past it, in a few steps and for every pair of shapes.

use super::hull::Hull;
use super::shapes::WEDGE_FACES;
use super::tree::Bounds;
use glam::DVec3;

/// Only a capsule that grazes an edge takes this many steps, and it then counts as touching.
const MOST_STEPS: usize = 48;

/// In the world's units, from the centre of a hull.
#[derive(Clone, Copy, Debug)]
pub(super) enum Convex {
    Box(Bounds),
    Triangle([DVec3; 3]),
    /// As in [`Solid::Wedge`](super::Solid::Wedge).
    Wedge([DVec3; 6]),
}

/// How far a hull is from a piece, or less than 0 if it is inside; and the way out, of length 1.
pub(super) type Gap = (f64, DVec3);

/// When a moving hull runs into a piece, in shares of its motion.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub(super) touches: f64,
    /// When it would be too deep. Of pieces that lie flush, the first by this is met on a face that shows.
    pub(super) sinks: f64,
    pub(super) normal: DVec3,
}

impl Convex {
    /// If the hull is on its way to lie deeper than `give`, and touches before the end of `motion` and sinks before
    /// `latest`. One that slides along a face does not enter, and nor does one that is on its way out.
    #[inline]
    pub(super) fn entry(&self, hull: &Hull, motion: DVec3, give: f64, latest: f64) -> Option<Entry> {
        let mut entry = Entry { touches: 0.0, sinks: 0.0, normal: DVec3::ZERO };
        for step in 0..MOST_STEPS {
            let (gap, normal) = self.gap(hull, motion * entry.sinks);
            let (closing, is_deep) = (-normal.dot(motion), gap + give <= give * 1e-3);
            if is_deep && step > 0 {
                break;
            }
            if closing <= motion.abs().max_element() * 1e-12 {
                return None;
            }
            let touches = (entry.sinks + gap / closing).max(0.0);
            entry = Entry { touches, sinks: entry.sinks + (gap + give).max(0.0) / closing, normal };
            if touches > 1.0 || entry.sinks >= latest {
                return None;
            }
        }
        Some(entry)
    }

    /// For a box the gap may be too small, but it has the right sign.
    #[inline]
    pub(super) fn gap(&self, hull: &Hull, at: DVec3) -> Gap {
        let (gap, normal) = match self {
            Self::Box(bounds) => box_gap(*bounds, hull, at),
            Self::Triangle(corners) => triangle_gap(corners.map(|corner| corner - at), hull),
            Self::Wedge(corners) => wedge_gap(corners.map(|corner| corner - at), hull),
        };
        (gap - hull.radius, normal)
    }
}

#[inline]
fn box_gap([min, max]: Bounds, hull: &Hull, at: DVec3) -> Gap {
    let (below, above) = (min - at - hull.core, at - max - hull.core);
    let (gaps, way) = (below.max(above), DVec3::select(above.cmpge(below), DVec3::ONE, DVec3::NEG_ONE));
    let outside = gaps.max(DVec3::ZERO) * way;
    if hull.radius > 0.0
        && let Some(gap) = along(outside)
    {
        return gap;
    }
    let axis = if gaps.y >= gaps.x.max(gaps.z) { 1 } else { 2 * usize::from(gaps.z > gaps.x) };
    (gaps[axis], DVec3::AXES[axis] * way[axis])
}

fn along(way: DVec3) -> Option<Gap> {
    let length = way.length();
    (length > 0.0).then(|| (length, way / length))
}

fn triangle_gap(corners @ [a, b, c]: [DVec3; 3], hull: &Hull) -> Gap {
    let round = (hull.radius > 0.0).then(|| from_triangle(corners, hull.core.y));
    round
        .and_then(along)
        .filter(|own| own.0 > hull.radius * 1e-9)
        .unwrap_or_else(|| widest_gap(&corners, &[(b - a).cross(c - a)], &[b - a, c - b, a - c], hull.core))
}

fn wedge_gap(corners @ [a, b, c, d, ..]: [DVec3; 6], hull: &Hull) -> Gap {
    let edges @ [ab, bc, ca, across] = [b - a, c - b, a - c, d - a];
    let faces = [ab.cross(bc), ab.cross(across), bc.cross(across), ca.cross(across)];
    let flat = widest_gap(&corners, &faces, &edges, hull.core);
    if hull.radius == 0.0 || flat.0 <= hull.radius * 1e-9 {
        return flat;
    }
    let ways = WEDGE_FACES.iter().map(|face| from_triangle(face.map(|i| corners[i]), hull.core.y));
    along(ways.fold(DVec3::INFINITY, shorter)).unwrap_or(flat)
}

/// Of all the axes that can separate a convex piece from a box at the origin, the one that does so best.
fn widest_gap(corners: &[DVec3], faces: &[DVec3], edges: &[DVec3], half: DVec3) -> Gap {
    let mut best = (f64::NEG_INFINITY, DVec3::Y);
    let mut try_axis = |axis: DVec3| {
        let Some(axis) = axis.try_normalize() else { return };
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        for place in corners.iter().map(|corner| corner.dot(axis)) {
            (low, high) = (low.min(place), high.max(place));
        }
        let gap = low.max(-high) - axis.abs().dot(half);
        if gap > best.0 {
            best = (gap, if low > -high { -axis } else { axis });
        }
    };
    faces.iter().copied().for_each(&mut try_axis);
    for axis in [DVec3::Y, DVec3::X, DVec3::Z] {
        try_axis(axis);
        edges.iter().for_each(|edge| try_axis(edge.cross(axis)));
    }
    best
}

fn shorter(a: DVec3, b: DVec3) -> DVec3 {
    if b.length_squared() < a.length_squared() { b } else { a }
}

/// The shortest way from a triangle to the line from `-half` to `half` on the y axis.
fn from_triangle([a, b, c]: [DVec3; 3], half: f64) -> DVec3 {
    let (normal, edges) = ((b - a).cross(c - a), [(a, b - a), (b, c - b), (c, a - c)]);
    // The point of the line that is nearest to the triangle's plane.
    let height = if normal.y == 0.0 { 0.0 } else { (a.dot(normal) / normal.y).clamp(-half, half) };
    let (point, square) = (DVec3::Y * height, normal.length_squared());
    if square > 0.0 && edges.iter().all(|(from, edge)| edge.cross(point - *from).dot(normal) >= 0.0) {
        return normal * ((point - a).dot(normal) / square);
    }
    edges.into_iter().map(|(from, edge)| from_edge(from, edge, half)).fold(DVec3::INFINITY, shorter)
}

fn from_edge(from: DVec3, edge: DVec3, half: f64) -> DVec3 {
    let nearest = |to: DVec3, by: DVec3| {
        let square = by.length_squared();
        from + edge * if square > 0.0 { ((to - from).dot(by) / square).clamp(0.0, 1.0) } else { 0.0 }
    };
    let on_line = |point: DVec3| DVec3::Y * point.y.clamp(-half, half);
    let point = nearest(on_line(nearest(DVec3::ZERO, edge.with_y(0.0))), edge);
    on_line(point) - point
}
