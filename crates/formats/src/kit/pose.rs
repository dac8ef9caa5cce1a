//! A piece as it would stand in a cell. Every role is recognised in the one way that its style wants it to face,
//! by trying the piece at each turn.

use super::pieces::Piece;
use super::shape::{Colour, Hit, around, median, share};
use glam::Vec3;

/// Lengths are in widths of a cell, from the middle of its bottom face.
#[derive(Clone, Copy)]
pub(super) struct Pose<'a> {
    pub(super) piece: &'a Piece<'a>,
    pub(super) turn: i32,
    /// Of a cell, in the file's units.
    width: f32,
    /// Along the cell's axes.
    pub(super) scale: Vec3,
    pub(super) shift: Vec3,
}

/// After quarter turns about Y, each taking +Z to +X.
pub(super) fn turned(point: Vec3, turn: i32) -> Vec3 {
    let [x, y, z] = point.to_array();
    match turn.rem_euclid(4) {
        0 => point,
        1 => Vec3::new(z, y, -x),
        2 => Vec3::new(-x, y, -z),
        _ => Vec3::new(-z, y, x),
    }
}

/// Evenly from `-reach` to `reach`.
pub(super) fn across(count: usize, reach: f32) -> impl Iterator<Item = f32> + Clone {
    (0..count).map(move |i| (i as f32 / (count - 1) as f32 * 2.0 - 1.0) * reach)
}

/// Whether a length is that of one cell.
pub(super) fn is_one(length: f32) -> bool {
    (0.975..1.06).contains(&length)
}

impl<'a> Pose<'a> {
    /// In the middle of the cell, on its bottom.
    pub(super) fn new(piece: &'a Piece<'a>, turn: i32, width: f32) -> Self {
        let pose = Self { piece, turn, width, scale: Vec3::ONE, shift: Vec3::ZERO };
        let [low, high] = pose.bounds();
        pose.moved(-low.midpoint(high).with_y(low.y))
    }

    /// It at all four turns, each about the cell's middle.
    pub(super) fn turns(self) -> [Self; 4] {
        [0, 1, 2, 3].map(|turn| Self {
            turn: (self.turn + turn) % 4,
            scale: turned(self.scale, turn).abs(),
            shift: turned(self.shift, turn),
            ..self
        })
    }

    /// The piece without each thing that may be the leaf of a door.
    pub(super) fn opened(self) -> impl Iterator<Item = Self> {
        self.piece.opened.iter().map(move |piece| Self { piece, ..self })
    }

    pub(super) fn moved(self, by: Vec3) -> Self {
        Self { shift: self.shift + by, ..self }
    }

    pub(super) fn lifted(self, by: f32) -> Self {
        self.moved(Vec3::Y * by)
    }

    /// About the middle of the cell's bottom.
    pub(super) fn scaled(self, by: Vec3) -> Self {
        Self { scale: self.scale * by, shift: self.shift * by, ..self }
    }

    /// With its high side along X at `x`.
    pub(super) fn right_at(self, x: f32) -> Self {
        self.moved(Vec3::X * (x - self.bounds()[1].x))
    }

    /// With its high side along Z at `z`.
    pub(super) fn front_at(self, z: f32) -> Self {
        self.moved(Vec3::Z * (z - self.bounds()[1].z))
    }

    fn place(&self, point: Vec3) -> Vec3 {
        turned(point, self.turn) * self.scale / self.width + self.shift
    }

    pub(super) fn bounds(&self) -> [Vec3; 2] {
        let [a, b] = self.piece.shape.bounds.map(|corner| self.place(corner));
        [a.min(b), a.max(b)]
    }

    pub(super) fn size(&self) -> Vec3 {
        let [low, high] = self.bounds();
        high - low
    }

    /// Whether both its level sides are a cell long.
    pub(super) fn is_square(&self) -> bool {
        is_one(self.size().x) && is_one(self.size().z)
    }

    pub(super) fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.piece.shape.triangles().map(|corners| corners.map(|corner| self.place(corner)))
    }

    /// The box around those of its vertices that `keep` picks.
    pub(super) fn around(&self, keep: impl Fn(Vec3) -> bool) -> Option<[Vec3; 2]> {
        around(self.triangles().flatten().filter(|point| keep(*point)))
    }

    /// The box around what it stands on.
    pub(super) fn foot(&self) -> [Vec3; 2] {
        let [low, high] = self.bounds();
        self.around(|point| point.y <= low.y + (high.y - low.y) * 0.08).unwrap_or([low, high])
    }

    /// What is seen from the side `from`, which is a unit vector along an axis, on the line through `point`.
    pub(super) fn look(&self, from: Vec3, point: Vec3) -> Option<Hit> {
        let mut own = turned((point - self.shift) / self.scale * self.width, -self.turn).to_array();
        let side = turned(from, -self.turn);
        let axis = side.abs().max_position();
        let hit = self.piece.shape.cast(axis, side[axis] > 0.0, own)?;
        own[axis] = hit.at;
        Some(Hit { at: self.place(own.into()).dot(from.abs()), ..hit })
    }

    pub(super) fn top(&self, x: f32, z: f32) -> Option<Hit> {
        self.look(Vec3::Y, Vec3::new(x, 0.0, z))
    }

    /// From above, on a grid over the square that reaches so far from the middle.
    pub(super) fn plan(&self, count: usize, reach: f32) -> Vec<Option<Hit>> {
        across(count, reach).flat_map(|z| across(count, reach * 0.99).map(move |x| self.top(x, z))).collect()
    }

    /// From one side, on a grid over its own box.
    pub(super) fn view(&self, from: Vec3, count: usize) -> Vec<Option<Hit>> {
        let ([low, high], axis) = (self.bounds(), from.abs().max_position());
        let [u, v] = [1, 2].map(|next| Vec3::AXES[(axis + next) % 3] * (high - low));
        let point = |a: f32, b: f32| low.midpoint(high) + u * a + v * b;
        across(count, 0.44)
            .flat_map(|b| across(count, 0.43).map(move |a| self.look(from, point(a, b))))
            .collect()
    }

    /// How much of its box it covers, seen from one side.
    pub(super) fn cover(&self, from: Vec3) -> f32 {
        share(self.view(from, 6).iter().map(Option::is_some))
    }

    /// Its top, if that covers the cell and is mostly level.
    pub(super) fn surface(&self) -> Option<Surface> {
        let plan = self.plan(7, 0.45);
        let hits = || plan.iter().flatten();
        let height = median(hits().map(|hit| hit.at))?;
        let colour = Colour::commonest(hits().map(|hit| hit.colour))?;
        let is_level = |hit: &Option<Hit>| hit.is_some_and(|hit| (hit.at - height).abs() < 0.03);
        let is_plain = |hit: &Option<Hit>| {
            hit.is_some_and(|hit| (hit.at - height).abs() < 0.004 && hit.colour.is_like(colour))
        };
        let level = share(plan.iter().map(is_level));
        (level >= 0.7).then(|| Surface { height, colour, level, plain: share(plan.iter().map(is_plain)) })
    }
}

/// The top of a floor, a slab or a block.
#[derive(Clone, Copy)]
pub(super) struct Surface {
    pub(super) height: f32,
    pub(super) colour: Colour,
    /// The share of the cell that is about that high.
    pub(super) level: f32,
    /// The share that has just that height and colour.
    pub(super) plain: f32,
}
