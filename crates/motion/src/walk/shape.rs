//! What a tile means underfoot.

use super::Facing;
use tilecraft_grid::{Boxes, Collision, Corners, Cuboid, Face, Fill, Kind, Look, Tile};
use tilecraft_world::WorldView;

/// The highest surface, in cells, that is stepped onto rather than bumped into.
pub(crate) const HIGHEST_STEP: f64 = 0.51;
/// The most that the edge of a slope may rise above where it is entered from. So stairs are not entered
/// from the side.
pub(crate) const HIGHEST_LIP: f64 = 0.3;
/// From this height a slope's edge leads into the level above.
pub(crate) const TOP_OF_SLOPE: f64 = 0.75;
/// A mesh is measured on a cross of points this far around the middle of the cell.
const STANCE: f32 = 0.15;
const CROSS: [[f32; 2]; 5] = [[0.0, 0.0], [STANCE, 0.0], [-STANCE, 0.0], [0.0, STANCE], [0.0, -STANCE]];
/// How far the treads of stairs, or the top of a block, may be from a plane.
const UNEVEN: f32 = 0.15;

type Triangle = [[f32; 3]; 3];

/// What a cell's body and prop come to. Heights are above the cell's bottom.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shape {
    /// Nothing to stand on, and nothing in the way.
    Empty,
    Level(f64),
    Slope {
        uphill: Facing,
        low: f64,
        high: f64,
    },
    Solid,
}

/// Whether nothing of a kind can be bumped into or stood on.
pub(crate) fn is_passable(kind: &Kind) -> bool {
    kind.has_tag("passable") || (kind.collision == Collision::None && !kind.has_tag("blocking"))
}

/// The triangles of a tile's collider, from the middle of the bottom of the cell that lies `away` from its own.
fn triangles(view: &WorldView, tile: Tile, away: [i32; 3]) -> Vec<Triangle> {
    // A model turns about the centre of its own cell, and stands on the bottom of it.
    let place = |[x, y, z]: [f32; 3]| {
        let [x, y, z] = tile.orientation().apply([x, y - 0.5, z]);
        [x - away[0] as f32, y + 0.5 - away[1] as f32, z - away[2] as f32]
    };
    view.collider_model(tile).triangles().map(|corners| corners.map(place)).collect()
}

fn top_at(triangles: &[Triangle], point: [f32; 2]) -> Option<f32> {
    triangles.iter().filter_map(|corners| height_at(*corners, point)).reduce(f32::max)
}

/// Whether a tile that is solid in a cell looks level at the top of it, as a block does and a tree or a house does not.
pub(crate) fn has_flat_top(view: &WorldView, tile: Tile, away: [i32; 3]) -> bool {
    let kind = &view.kinds()[tile.kind()];
    if !matches!(kind.look, Look::Model(_)) || kind.is_unseen() {
        return true;
    }
    let triangles = triangles(view, tile, away);
    CROSS.into_iter().all(|point| top_at(&triangles, point).is_some_and(|top| (top - 1.0).abs() <= UNEVEN))
}

impl Shape {
    /// In the middle of the cell.
    pub(crate) fn height(self) -> f64 {
        match self {
            Self::Empty | Self::Solid => 0.0,
            Self::Level(height) => height,
            Self::Slope { low, high, .. } => low.midpoint(high),
        }
    }

    /// In the middle of one side.
    pub(crate) fn height_towards(self, side: Facing) -> f64 {
        match self {
            Self::Slope { uphill, high, .. } if side == uphill => high,
            Self::Slope { uphill, low, .. } if side == uphill.turned(2) => low,
            _ => self.height(),
        }
    }

    /// Of two in one cell, the one that is more in the way.
    pub(crate) fn outranks(self, other: Self) -> bool {
        let rank = |shape: Self| (shape == Self::Solid, shape != Self::Empty, shape.height());
        rank(self) > rank(other)
    }

    /// What a tile comes to in one of the cells that it covers, which lies `away` from its own.
    pub(crate) fn of(view: &WorldView, tile: Tile, away: [i32; 3]) -> Self {
        let (kind, turn) = (&view.kinds()[tile.kind()], tile.orientation());
        match (kind.collision, kind.cube()) {
            _ if is_passable(kind) => Self::Empty,
            _ if kind.is_smooth() && tile.fill().steps() <= Fill::STEPS / 2 => Self::Empty,
            _ if kind.has_tag("blocking") => Self::Solid,
            (Collision::Ramp, _) => {
                // A wedge has two whole faces, and may lie on either.
                let [bottom, back] = [Face::NegY, Face::PosZ].map(|face| turn.apply_face(face));
                let uphill = [(bottom, back), (back, bottom)].into_iter().find(|faces| faces.0 == Face::NegY);
                let Some(uphill) = uphill.and_then(|faces| Facing::of_face(faces.1)) else {
                    return Self::Solid;
                };
                let (along, length) =
                    (f64::from(turn.inverse().apply(away)[2]), f64::from(kind.footprint[2]));
                if away[1] == 0 {
                    Self::Slope { uphill, low: along / length, high: (along + 1.0) / length }
                } else {
                    Self::Empty
                }
            }
            _ if let Some(boxes) = kind.boxes() => Self::of_boxes(boxes, tile),
            (_, Some(cube)) => Self::of_corners(cube.corners.turned(turn)),
            _ if kind.has_tag("walkable") => Self::Level(0.0),
            (Collision::Mesh, _) if matches!(kind.look, Look::Model(_)) => {
                let triangles = triangles(view, tile, away);
                Self::of_ramp(&triangles).unwrap_or_else(|| Self::of_triangles(&triangles))
            }
            _ => Self::Solid,
        }
    }

    /// A slab is a surface, and a wedge is a ramp.
    fn of_corners(corners: Corners) -> Self {
        let (corners, plain) = (corners.to_array(), Corners::PLAIN.to_array());
        // The lowest and highest of the two top corners on a side, in quarters.
        let side = |facing: Facing| {
            let (axis, end) = (facing.face().axis(), 4 * u8::from(facing.face().is_positive()));
            let heights =
                || (0..8).filter(|&i| plain[i][1] == 4 && plain[i][axis] == end).map(|i| corners[i][1]);
            (heights().min().unwrap_or(0), heights().max().unwrap_or(0))
        };
        let top = f64::from(corners.iter().fold(0, |top, corner| top.max(corner[1]))) / 4.0;
        match Facing::ALL.into_iter().find(|&uphill| side(uphill).0 == 4 && side(uphill.turned(2)).1 <= 1) {
            Some(uphill) => Self::Slope { uphill, low: f64::from(side(uphill.turned(2)).1) / 4.0, high: 1.0 },
            None if top <= HIGHEST_STEP => Self::Level(top),
            None => Self::Solid,
        }
    }

    /// What leaves the middle of the cell free is not in the way, and a step that covers the cell is a ramp.
    fn of_boxes(boxes: &Boxes, tile: Tile) -> Self {
        let turned = |corner: [f32; 3]| tile.orientation().apply(corner.map(|v| v - 0.5));
        let boxes = boxes.of(tile.appearance()).map(|own| Cuboid::new(turned(own.min), turned(own.max)));
        // The highest top within `reach` of a point, which is given from the middle of the cell.
        let top = |[x, _, z]: [f32; 3], reach: f32| {
            let is_near = |own: &Cuboid| {
                [(0, x), (2, z)]
                    .iter()
                    .all(|&(axis, at)| own.min[axis] <= at + reach && own.max[axis] >= at - reach)
            };
            boxes.clone().filter(is_near).map(|own| f64::from(own.max[1]) + 0.5).reduce(f64::max)
        };
        let side = |facing: Facing| top(facing.face().normal().map(|v| v as f32 * 0.45), STANCE);
        let is_low = |facing| side(facing).is_some_and(|top| top <= HIGHEST_STEP);
        let rises = |uphill: &Facing| side(*uphill) == Some(1.0) && is_low(uphill.turned(2));
        match (Facing::ALL.into_iter().find(rises), top([0.0; 3], STANCE)) {
            (Some(uphill), _) => Self::Slope { uphill, low: 0.0, high: 1.0 },
            (None, None) => Self::Empty,
            (None, Some(top @ ..=HIGHEST_STEP)) => Self::Level(top),
            (None, Some(_)) => Self::Solid,
        }
    }

    /// A mesh whose top rises evenly from one side of the cell to the other is a ramp or stairs.
    fn of_ramp(triangles: &[Triangle]) -> Option<Self> {
        Facing::ALL.into_iter().find_map(|uphill| {
            let [x, _, z] = uphill.face().normal().map(|v| v as f32);
            let top =
                |along: f32, aside: f32| top_at(triangles, [x * along + z * aside, z * along + x * aside]);
            let (foot, head) = (top(-0.4, 0.0)?, top(0.4, 0.0)?);
            let plane = |along: f32| foot + (head - foot) * (along + 0.4) / 0.8;
            let uneven = UNEVEN.min((head - foot) / 4.0);
            let is_even = |along| {
                [-STANCE, STANCE]
                    .iter()
                    .all(|aside| top(along, *aside).is_some_and(|top| (top - plane(along)).abs() <= uneven))
            };
            let is_ramp = head - foot > 0.18 && foot >= -UNEVEN && head <= 1.0 + UNEVEN;
            let [low, high] = [-0.5, 0.5].map(|along| f64::from(plane(along).clamp(0.0, 1.0)));
            (is_ramp && [-0.2, 0.0, 0.2].into_iter().all(is_even)).then_some(Self::Slope {
                uphill,
                low,
                high,
            })
        })
    }

    /// By the highest surface around the middle of the cell. What lies above the cell is overhead.
    fn of_triangles(triangles: &[Triangle]) -> Self {
        let (mut top, mut rises_from_within) = (None::<f32>, false);
        for &corners in triangles {
            let heights = CROSS.into_iter().filter_map(|point| height_at(corners, point));
            top = heights.filter(|height| (-0.5..=1.0).contains(height)).chain(top).reduce(f32::max);
            // An upright face, as of a pole or a fence, has no height to measure.
            let spans = |axis: usize, low: f32, high: f32| {
                corners.iter().any(|c| c[axis] <= high) && corners.iter().any(|c| c[axis] >= low)
            };
            rises_from_within |= spans(0, -STANCE, STANCE) && spans(2, -STANCE, STANCE) && spans(1, 0.7, 0.7);
        }
        match top.map(f64::from) {
            _ if rises_from_within => Self::Solid,
            None => Self::Empty,
            Some(top @ ..=HIGHEST_STEP) => Self::Level(top),
            Some(_) => Self::Solid,
        }
    }
}

/// Where the upright line through `[x, z]` meets a triangle.
fn height_at([a, b, c]: Triangle, [x, z]: [f32; 2]) -> Option<f32> {
    let weight = |p: [f32; 3], q: [f32; 3]| (p[0] - x) * (q[2] - z) - (q[0] - x) * (p[2] - z);
    let weights = [weight(b, c), weight(c, a), weight(a, b)];
    let total: f32 = weights.iter().sum();
    let inside = total.abs() > 1e-9 && weights.iter().all(|weight| weight / total >= -1e-5);
    inside.then(|| (weights[0] * a[1] + weights[1] * b[1] + weights[2] * c[1]) / total)
}
