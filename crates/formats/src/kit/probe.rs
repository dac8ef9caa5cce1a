//! What a model looks like from above.

use glam::{Vec2, Vec3};
use tilecraft::grid::Face;
use tilecraft::{Model, Orientation};

/// The four sides, each a quarter turn on from the last.
pub(super) const SIDES: [Face; 4] = [Face::PosZ, Face::PosX, Face::NegZ, Face::NegX];

/// The top surface at one place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    pub(super) height: f32,
    /// In sRGB, from 0 to 1.
    pub(super) colour: Vec3,
}

pub(super) struct Shape {
    pub(super) bounds: [[f32; 3]; 2],
    pub(super) middle: Option<Spot>,
    /// Just inside the middle of each of [`SIDES`] of the square around it.
    pub(super) sides: [Option<Spot>; 4],
    /// The turn after which it rises towards +Z, unless it is level.
    pub(super) slope: Option<i32>,
}

impl Shape {
    pub(super) fn new(model: &Model) -> Self {
        let mut shape =
            Self { bounds: model.bounds().unwrap_or_default(), middle: None, sides: [None; 4], slope: None };
        let ([x, _, z], reach) = (shape.centre(), shape.width() * 0.47);
        // A little off the middle, where a road has its painted line and a mesh its seams.
        let aside = shape.width() * 0.06;
        shape.middle = top(model, Vec2::new(x + aside, z + aside * 0.9));
        shape.sides = SIDES.map(|side| {
            let [dx, _, dz] = side.normal().map(|v| v as f32);
            top(model, Vec2::new(x + dx * reach + dz * aside, z + dz * reach + dx * aside))
        });
        Self { slope: slope(model, &shape), ..shape }
    }

    pub(super) fn size(&self) -> [f32; 3] {
        [0, 1, 2].map(|axis| self.bounds[1][axis] - self.bounds[0][axis])
    }

    pub(super) fn centre(&self) -> [f32; 3] {
        [0, 1, 2].map(|axis| self.bounds[0][axis].midpoint(self.bounds[1][axis]))
    }

    /// The longer of its level sides.
    pub(super) fn width(&self) -> f32 {
        self.size()[0].max(self.size()[2])
    }

    /// Whether it covers a square of about this side, and no more.
    pub(super) fn fills(&self, side: f32) -> bool {
        [0, 2].iter().all(|&axis| (self.size()[axis] / side - 1.0).abs() < 0.1)
    }
}

/// The turn after which a model rises towards +Z; `None` if it is level.
fn slope(model: &Model, shape: &Shape) -> Option<i32> {
    // These probes follow its own box, which for stairs is seldom square.
    let ([x, _, z], [across, _, along]) = (shape.centre(), shape.size());
    let heights = SIDES.map(|side| {
        let [dx, _, dz] = side.normal().map(|v| v as f32);
        top(model, Vec2::new(x + (dx * 0.4 + dz * 0.05) * across, z + (dz * 0.4 + dx * 0.05) * along))
    });
    let rise = |side: usize| Some((side, heights[side]?.height - heights[(side + 2) % 4]?.height));
    let (side, rise) = (0..4).filter_map(rise).max_by(|a, b| a.1.total_cmp(&b.1))?;
    (rise > shape.width() / 50.0).then(|| turn_to_front(SIDES[side]))
}

fn turn_to_front(side: Face) -> i32 {
    (0..4).find(|&turn| Orientation::turn_y(turn).apply_face(side) == Face::PosZ).unwrap_or(0)
}

impl Spot {
    /// How unlike another it is, in a tile of this width. A step of a twentieth counts as 1.
    pub(super) fn distance(a: Option<Self>, b: Option<Self>, width: f32) -> f32 {
        match (a, b) {
            (Some(a), Some(b)) => {
                ((a.height - b.height).abs() / width * 20.0).min(2.0) + a.colour.distance(b.colour) / 2.0
            }
            (None, None) => 0.0,
            _ => 3.0,
        }
    }
}

fn top(model: &Model, at: Vec2) -> Option<Spot> {
    let mut best: Option<Spot> = None;
    for part in &model.parts {
        for corners in part.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|i| i as usize)) {
            let points = corners.map(|i| Vec3::from(part.positions[i]));
            let [a, b, c] = points.map(|point| Vec2::new(point.x, point.z) - at);
            let weights = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            let weights = weights / weights.element_sum();
            let height = weights.dot(Vec3::from(points.map(|point| point.y)));
            if !weights.cmpge(Vec3::splat(-1e-5)).all()
                || !height.is_finite()
                || best.is_some_and(|best| best.height >= height)
            {
                continue;
            }
            let texel = part.material.texture.as_ref().zip(part.uvs.get(corners[0])).map(|(texture, _)| {
                let uv: Vec2 = (0..3).map(|i| Vec2::from(part.uvs[corners[i]]) * weights[i]).sum();
                let [x, y] = [(uv.x, texture.width()), (uv.y, texture.height())]
                    .map(|(v, side)| ((v.rem_euclid(1.0) * side as f32) as u32).min(side - 1));
                texture.pixels()[(y * texture.width() + x) as usize]
            });
            let tints = [Some(part.material.colour), texel, part.colours.get(corners[0]).copied()];
            let colour = tints
                .iter()
                .flatten()
                .map(|tint| Vec3::from([0, 1, 2].map(|i| f32::from(tint[i]) / 255.0)))
                .product();
            best = Some(Spot { height, colour });
        }
    }
    best
}
