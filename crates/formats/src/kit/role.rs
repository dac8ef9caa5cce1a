//! How a piece stands in a role that someone has chosen for it. Unlike a guess, this never turns a piece down.

use super::panel::{Panel, THIN};
use super::plan::Traits;
use super::pose::{Pose, across, is_one};
use super::rampart::{HALVES, half};
use super::roads::CLEARANCE;
use super::shape::{Hit, mean};
use super::stock::grade;
use super::{roofs, scenery};
use glam::Vec3;

/// What a piece does in a style, as far as that decides how it stands in its cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role {
    /// A piece of a path, by whether it is open toward +Z, +X, -Z and -X.
    Junction([bool; 4]),
    /// A path that rises one cell toward +Z.
    Ramp,
    /// Lies on the ground, and covers its cell.
    Paving,
    /// Ground, by whether it is high at +X +Z, +X -Z, -X -Z and -X +Z.
    Land([bool; 4]),
    /// On a cell's border, and as tall as the cell. Windows, doorways and doors are walls too.
    Wall,
    /// On a cell's border, and as tall as it was made.
    Fence,
    /// Under a cell.
    Floor,
    /// Over a cell.
    Ceiling,
    /// Rises one cell toward +Z, within one cell.
    Stairs,
    /// Where two walls meet.
    Post,
    /// By its key in a style's `roof`, such as `slope` or `hip`.
    Roof(&'static str),
    /// Shares a cell with a piece of a path.
    Prop,
    /// Stands on the ground, in as many cells as it needs.
    Thing,
}

/// A piece in a role.
pub(super) struct Stand<'a> {
    pub(super) pose: Pose<'a>,
    pub(super) traits: Traits,
    /// Of a roof's piece, in widths of a cell.
    pub(super) rise: Option<f32>,
}

/// What the rest of the style is like. Lengths are in widths of a cell.
pub(super) struct Setting<'a> {
    pub(super) height: f32,
    /// A piece that this one must line up with.
    pub(super) like: Option<Pose<'a>>,
    /// Of the roof, for its pieces and the wall under its end.
    pub(super) rise: Option<f32>,
    /// Whether the piece may be turned to suit the role.
    pub(super) may_turn: bool,
}

/// A factor that is nearly 1 is left out.
fn stretch(from: f32, to: f32) -> f32 {
    if from < 1e-4 || (0.97..1.06).contains(&(from / to)) { 1.0 } else { to / from }
}

/// How much the middle of its +Z side differs from the ends of that side, as a road does from its kerbs.
fn openness(pose: &Pose<'_>) -> f32 {
    let reach = pose.size().x.max(pose.size().z).max(0.5) * 0.5;
    let at = |x: f32| pose.top(x * reach, reach * 0.94);
    let differ = |a: Option<Hit>, b: Option<Hit>| match (a, b) {
        (Some(a), Some(b)) => a.colour.distance(b.colour) + ((a.at - b.at).abs() * 8.0).min(0.5),
        (a, b) => f32::from(a.is_some() && b.is_none()),
    };
    mean(across(3, 0.22).chain([0.01]).map(|x| differ(at(x), at(-0.95)).min(differ(at(x), at(0.95)))))
}

/// The height of its top at +X +Z.
fn corner_height(pose: &Pose<'_>) -> f32 {
    pose.top(pose.size().x * 0.36, pose.size().z * 0.4).map_or(0.0, |hit| hit.at)
}

/// Where the middle of a wall's ends is, along Z.
fn line_of(wall: Pose<'_>) -> Option<f32> {
    let panel =
        Panel::new(wall.moved(-wall.bounds()[0].midpoint(wall.bounds()[1]).with_y(wall.bounds()[0].y)))?;
    let centred = if panel.pose.turn == wall.turn { panel } else { panel.reversed() };
    Some(wall.shift.z - centred.pose.shift.z)
}

impl<'a> Setting<'a> {
    /// The turn with the highest score. Of equals, it is the turn that the piece has.
    fn best(&self, pose: Pose<'a>, score: impl Fn(&Pose<'a>) -> f32) -> Pose<'a> {
        let turns = pose.turns().into_iter().take(if self.may_turn { 4 } else { 1 });
        turns.rev().max_by_key(|pose| grade(score(pose) + 100.0125, 0.025)).unwrap_or(pose)
    }

    /// The turn at which `measure` is high on the sides that are `wanted`, and low on the others.
    fn facing(&self, pose: Pose<'a>, wanted: [bool; 4], measure: fn(&Pose<'_>) -> f32) -> Pose<'a> {
        self.best(pose, |pose| {
            let side = |side: usize| measure(&pose.turns()[(4 - side) % 4]);
            (0..4).map(|own| if wanted[own] { side(own) } else { -side(own) }).sum()
        })
    }

    /// With its surface at the height of the piece that it must meet, if it is made like that one, or else on the ground.
    fn levelled(&self, pose: Pose<'a>) -> Pose<'a> {
        let top = |pose: &Pose<'_>| pose.top(0.01, 0.01).map(|hit| hit.at);
        match (top(&pose), self.like.as_ref().and_then(top)) {
            (Some(own), Some(theirs)) if (own - theirs).abs() < 0.2 || theirs < 0.0 => {
                pose.lifted(theirs - own)
            }
            (own, _) => pose.lifted((CLEARANCE - own.unwrap_or(0.0)).max(0.0)),
        }
    }

    fn junction(&self, pose: Pose<'a>, open: [bool; 4], traits: Traits) -> (Pose<'a>, Traits) {
        let along = self.best(pose, |pose| pose.size().z - pose.size().x);
        if along.size().x < along.size().z * 0.6 {
            // A fence or a wall, which has no junctions of its own.
            let straight = along.scaled(Vec3::new(1.0, 1.0, stretch(along.size().z, 1.0)));
            let arms = Vec::from_iter((0..4).filter(|side| open[usize::from(*side)]));
            return match HALVES.into_iter().find(|(_, copies)| **copies == arms) {
                Some((_, copies)) => (half(straight), traits.copies(copies)),
                None => (straight, traits),
            };
        }
        let (pose, side) = (self.facing(pose, open, openness), pose.size().x.max(pose.size().z));
        let cells = if open == [true, true, false, false] { (side + 0.35).clamp(1.0, 8.0) as u8 } else { 1 };
        let pose = if side > 1.35 && cells == 1 { pose.scaled(Vec3::splat(1.0 / side)) } else { pose };
        let middle = f32::from(cells - 1) / 2.0;
        let pose =
            if cells == 1 { self.levelled(pose) } else { pose.moved(Vec3::new(middle, CLEARANCE, middle)) };
        (pose, traits.footprint([cells; 2]).collision("mesh"))
    }

    fn wall(&self, pose: Pose<'a>, is_full_height: bool) -> Pose<'a> {
        let pose = self.best(pose, |pose| pose.size().x - pose.size().z);
        let (size, along) = (pose.size(), stretch(pose.size().x, 1.0));
        let up =
            if is_full_height { stretch(size.y, self.rise.unwrap_or(self.height)) } else { along.min(1.0) };
        let pose = pose.scaled(Vec3::new(along, up, along.min(1.0)));
        let panel = Panel::new(pose)
            .map(|own| if self.may_turn || own.pose.turn == pose.turn { own } else { own.reversed() });
        let (pose, thickness) = panel.map_or((pose, pose.size().z), |own| (own.pose, own.thickness));
        let inset = match thickness {
            _ if !is_full_height => 0.0,
            thickness if thickness > THIN => -thickness / 2.0,
            thickness => thickness / 2.0,
        };
        pose.moved(Vec3::Z * self.like.and_then(line_of).unwrap_or(inset - 0.5))
    }

    /// Stretched so that it climbs one cell.
    fn rising(&self, pose: Pose<'a>) -> Pose<'a> {
        let pose = self.facing(pose, [true, false, false, true], corner_height);
        let top = pose.top(0.01, pose.size().z * 0.48).map_or(pose.size().y, |hit| hit.at);
        pose.scaled(Vec3::new(stretch(pose.size().x, 1.0).min(1.0), stretch(top, self.height), 1.0))
    }

    /// `pose` stands in the middle of its cell, on its bottom.
    pub(super) fn stand(&self, pose: Pose<'a>, role: Role, traits: Traits) -> Stand<'a> {
        let covering = pose.scaled(Vec3::new(stretch(pose.size().x, 1.0), 1.0, stretch(pose.size().z, 1.0)));
        let (top, mut rise) = (covering.surface().map_or(pose.size().y, |top| top.height), None);
        let (pose, traits) = match role {
            Role::Junction(open) => self.junction(pose, open, traits),
            Role::Ramp => {
                let pose = self.rising(pose);
                let cells = (pose.size().z + 0.35).clamp(1.0, 8.0) as u8;
                let pose = pose.moved(Vec3::new(0.0, CLEARANCE, f32::from(cells - 1) / 2.0));
                (pose, traits.footprint([1, cells]).collision("ramp"))
            }
            Role::Paving => (self.levelled(covering), traits.collision("mesh")),
            Role::Land(high) => {
                let pose = self.facing(pose, high, corner_height);
                let pose = pose.scaled(Vec3::new(1.0, stretch(pose.size().y, self.height), 1.0));
                // A facing that is narrower than a cell leans on the land behind it.
                let pose = if is_one(pose.size().z) { pose } else { pose.front_at(0.5) };
                (if is_one(pose.size().x) { pose } else { pose.right_at(0.5) }, traits)
            }
            Role::Wall | Role::Fence => (self.wall(pose, role == Role::Wall), traits.slot("wall_z")),
            Role::Floor => (covering.lifted(top.clamp(CLEARANCE, 0.08) - top), traits.slot("floor")),
            Role::Ceiling => (covering.lifted(self.height - pose.size().y), traits.slot("ceiling")),
            Role::Stairs => {
                let pose = self.rising(pose);
                (pose.scaled(Vec3::new(1.0, 1.0, stretch(pose.size().z, 1.0))), traits.collision("ramp"))
            }
            Role::Post => {
                // Its top must not lie in the plane of the walls'.
                let pose = pose.scaled(Vec3::new(1.0, self.height * 1.004 / pose.size().y.max(1e-3), 1.0));
                let line = self.like.and_then(line_of).unwrap_or(-0.5);
                (pose.moved(Vec3::new(line, 0.0, line)), traits.slot("prop"))
            }
            Role::Roof(key) => {
                let (pose, own) =
                    roofs::seat(pose, key, self.rise).map_or((pose, None), |(pose, rise)| (pose, Some(rise)));
                rise = own;
                (pose, traits.collision("mesh"))
            }
            Role::Prop => {
                let [low, high] = pose.foot();
                let pose = pose.moved(-low.midpoint(high).with_y(0.0));
                (self.best(pose, |pose| pose.bounds()[1].z), traits.slot("prop"))
            }
            Role::Thing => {
                let (pose, cells) = scenery::centred(pose);
                (pose, traits.footprint(cells))
            }
        };
        Stand { pose, traits, rise }
    }
}
