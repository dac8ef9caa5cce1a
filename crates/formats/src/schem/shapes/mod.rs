//! The shapes of blocks, from their names and states. So a mod's stairs are stairs too.
//!
//! Measures are in sixteenths of a cell, for a block that faces north, which is -Z.

mod building;
mod furniture;
mod plants;
mod redstone;

use super::state::State;
use tilecraft::Orientation;
use tilecraft::grid::{Corners, Cuboid, Face};

/// A material that parts of many blocks share: its name, and its colour as `0xRRGGBB`.
pub(super) type Stuff = (&'static str, u32);

const WOOD: Stuff = ("wood", 0x7A5C34);
const IRON: Stuff = ("iron", 0x45484F);
const LEAF: Stuff = ("leaf", 0x4F8A30);

/// Each property that names a side, and the turn that takes north there.
const SIDES: [(&str, Orientation); 4] = [
    ("north", Orientation::IDENTITY),
    ("west", Orientation::turn_y(1)),
    ("south", Orientation::turn_y(2)),
    ("east", Orientation::turn_y(3)),
];

/// The boxes of a block that does not fill its cell. Those with no stuff have the block's colour.
#[derive(Clone, Default)]
pub(super) struct Shape {
    pub(super) boxes: Vec<(Cuboid, Option<Stuff>)>,
    pub(super) is_passable: bool,
    /// A cube that is nearer to it than the box around it is.
    wedge: Option<Corners>,
}

/// `None` for a whole, solid cube.
pub(super) fn of(state: &State<'_>) -> Option<Shape> {
    let families = [building::shape, furniture::shape, redstone::shape, plants::shape];
    families.iter().find_map(|family| family(state)).filter(|shape| !shape.is_whole())
}

/// From each box's low x, y and z and then its high ones.
fn boxes(measures: &[[u8; 6]]) -> Shape {
    let cuboid = |own: &[u8; 6]| {
        let [a, b] = [0, 3].map(|start| [0, 1, 2].map(|axis| f32::from(own[start + axis]) / 16.0));
        (Cuboid::new(a, b), None)
    };
    Shape { boxes: measures.iter().map(cuboid).collect(), ..Shape::default() }
}

/// An upright box in the middle of the cell.
fn post(width: u8, bottom: u8, top: u8) -> Shape {
    boxes(&[[8 - width / 2, bottom, 8 - width / 2, 8 + width / 2, top, 8 + width / 2]])
}

fn face_named(name: &str) -> Option<Face> {
    let place = ["west", "east", "down", "up", "north", "south"].iter().position(|own| *own == name);
    place.map(|place| Face::ALL[place])
}

/// The first turn that takes one face to another.
fn turn_between(from: Face, to: Face) -> Orientation {
    Orientation::all().find(|turn| !turn.is_mirrored() && turn.apply_face(from) == to).unwrap_or_default()
}

impl Shape {
    fn is_whole(&self) -> bool {
        !self.is_passable && self.boxes.iter().any(|(own, _)| own.fills_cell())
    }

    fn and(mut self, more: Self) -> Self {
        self.boxes.extend(more.boxes);
        self
    }

    fn and_if(self, is_there: bool, more: Self) -> Self {
        if is_there { self.and(more) } else { self }
    }

    fn made_of(mut self, stuff: Stuff) -> Self {
        self.boxes.iter_mut().for_each(|own| own.1 = Some(stuff));
        self
    }

    fn passable(self) -> Self {
        Self { is_passable: true, ..self }
    }

    fn turned(mut self, turn: Orientation) -> Self {
        let turned = |corner: [f32; 3]| turn.apply(corner.map(|v| v - 0.5)).map(|v| v + 0.5);
        self.boxes.iter_mut().for_each(|(own, _)| *own = Cuboid::new(turned(own.min), turned(own.max)));
        Self { wedge: self.wedge.map(|wedge| wedge.turned(turn)), ..self }
    }

    fn turned_if(self, is_turned: bool, turn: Orientation) -> Self {
        if is_turned { self.turned(turn) } else { self }
    }

    /// Turned by its `facing`, or by its `rotation` to the nearest quarter.
    fn facing(self, state: &State<'_>) -> Self {
        let by_rotation = Orientation::turn_y(2 - i32::from(state.count("rotation", 0, 15) + 2) / 4);
        match SIDES.iter().find(|side| side.0 == state.get("facing")) {
            Some(side) => self.turned(side.1),
            None => self.turned_if(state.has("rotation"), by_rotation),
        }
    }

    /// For one that is given pointing up: turned to its `facing`, which may be any of six, or along its `axis`.
    fn pointing(self, state: &State<'_>) -> Self {
        let axis = ["x", "y", "z"].iter().position(|axis| *axis == state.get("axis"));
        let to = face_named(state.get("facing")).or(axis.map(|axis| Face::on_axis(axis, true)));
        self.turned(turn_between(Face::PosY, to.unwrap_or(Face::PosY)))
    }

    /// For one that is given on the floor: on its `face`, which may also be the ceiling or the wall behind it.
    fn mounted(self, state: &State<'_>) -> Self {
        let turn = match state.get("face") {
            "floor" => Orientation::IDENTITY,
            "ceiling" => Orientation::MIRROR_Y,
            _ => Orientation::turn_x(-1),
        };
        self.turned(turn).facing(state)
    }

    /// With an arm towards each side that it is joined to. `arm` gets that side's value, and reaches north.
    fn with_arms(self, state: &State<'_>, arm: impl Fn(&str) -> Self) -> Self {
        SIDES
            .iter()
            .fold(self, |all, (side, turn)| all.and_if(state.has(side), arm(state.get(side)).turned(*turn)))
    }

    /// The cube that comes nearest to it.
    pub(super) fn corners(&self) -> Corners {
        let corner = |plain: [u8; 3]| {
            [0, 1, 2].map(|axis| {
                let ends = self.boxes.iter().map(|(own, _)| {
                    if plain[axis] == 0 {
                        (own.min[axis] * 4.0).floor()
                    } else {
                        (own.max[axis] * 4.0).ceil()
                    }
                });
                ends.reduce(if plain[axis] == 0 { f32::min } else { f32::max }).unwrap_or_default() as u8
            })
        };
        self.wedge.or_else(|| Corners::new(Corners::PLAIN.to_array().map(corner))).unwrap_or_default()
    }
}
