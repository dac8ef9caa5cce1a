//! The form of a hill over any outline.

use super::Plane;
use crate::{Column, Shape};

/// A painted selection rises over at most this many columns.
const MOST_SEARCHED: i32 = 32;
/// The deepest place of an outline is looked for on a grid of this many columns each way.
const PROBES: i64 = 17;

/// How far a column lies inside a shape, in a measure that has no crease where two sides are equally far.
fn depth(shape: &Shape, column: Column) -> f64 {
    let from_sides = |sides: &mut dyn Iterator<Item = f64>| {
        sides.map(|gap| (gap * gap).recip()).sum::<f64>().sqrt().recip()
    };
    match shape {
        _ if !shape.contains(column) => 0.0,
        Shape::Circle { centre, radius } => {
            (f64::from(*radius) + 1.0 - Plane::between(*centre, column).length()).max(0.0)
        }
        Shape::Rect(rect) => {
            let [low, high] = [Plane::between(rect.min(), column), Plane::between(column, rect.max())];
            from_sides(&mut [low.x, low.z, high.x, high.z].into_iter().map(|gap| gap + 1.0))
        }
        Shape::Polygon(corners) => {
            let sides = corners.iter().zip(corners.iter().cycle().skip(1));
            from_sides(&mut sides.map(|(a, b)| {
                let (side, place) = (Plane::between(*a, *b), Plane::between(*a, column));
                1.0 + (place - side * (place.dot(side) / side.dot(side).max(1.0)).clamp(0.0, 1.0)).length()
            }))
        }
        Shape::Cells(_) => {
            let squared = |dz: i32| {
                let x = i64::from(column.x);
                let run = shape
                    .row(column.z.saturating_add(dz))
                    .into_iter()
                    .find(|[first, end]| (*first..*end).contains(&x));
                let dx = run.map_or(0, |[first, end]| (x - first + 1).min(end - x)).min(MOST_SEARCHED.into());
                dx * dx + i64::from(dz * dz)
            };
            ((-MOST_SEARCHED..=MOST_SEARCHED).map(squared).min().unwrap_or(0) as f64).sqrt()
        }
    }
}

/// A round top that eases down to the rim of a shape.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dome {
    deepest: f64,
}

impl Dome {
    pub(crate) fn over(shape: &Shape) -> Self {
        let (bounds, [width, length]) = (shape.bounds(), shape.bounds().size().map(|side| side as i64));
        let along = |side: i64, probe: i64| (side * (2 * probe + 1) / (2 * PROBES)) as i32;
        let probes = (0..PROBES * PROBES)
            .map(|i| bounds.min().offset(along(width, i % PROBES), along(length, i / PROBES)));
        Self { deepest: probes.map(|column| depth(shape, column)).fold(1.0, f64::max) }
    }

    /// From 0 outside the shape to 1 at the top.
    pub(crate) fn share(self, shape: &Shape, column: Column) -> f64 {
        let inside = (depth(shape, column) / self.deepest).min(1.0);
        inside * inside * (3.0 - 2.0 * inside)
    }
}
