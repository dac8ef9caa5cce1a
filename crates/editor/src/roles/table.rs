//! The roles that each type of style has, and the styles that can be made from nothing.

use tilecraft_formats::kit::Role::{
    self, Ceiling, Fence, Floor, Junction, Land, Paving, Post, Prop, Ramp, Roof, Stairs, Thing, Wall,
};

/// A role, as a type of style has it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Duty {
    pub(crate) label: &'static str,
    /// In the style, with dots between the keys. For a rule along a line, it is the keys that a new rule gets, as TOML.
    pub(super) key: &'static str,
    pub(crate) role: Role,
    /// Besides those of the style's other pieces.
    pub(super) tag: Option<&'static str>,
    pub(crate) hint: &'static str,
}

const fn duty(label: &'static str, key: &'static str, role: Role, hint: &'static str) -> Duty {
    Duty { label, key, role, tag: None, hint }
}

impl Duty {
    const fn tagged(self, tag: &'static str) -> Self {
        Self { tag: Some(tag), ..self }
    }

    pub(super) fn is_rule(&self) -> bool {
        self.key.starts_with('{')
    }

    pub(crate) fn is_of_roof(&self) -> bool {
        self.key.starts_with("roof.")
    }

    /// For the name of a kind.
    pub(super) fn suffix(&self) -> &'static str {
        self.label.rsplit(' ').next().unwrap_or_default()
    }
}

const ALONG_Z: Role = Junction([true, false, true, false]);
const STRAIGHT: Duty = duty("straight", "straight", ALONG_Z, "Runs from the back to the front.");
const BRIDGE: Duty = duty("bridge", "bridge", ALONG_Z, "A straight over water or a gap.").tagged("bridge");
const LAMPS: Duty = duty(
    "lamps",
    r#"{ every = 3, side = "staggered", offset = 0.45, at = "straight" }"#,
    Prop,
    "Stand beside the way, every few cells.",
);
const HOUSES: Duty =
    duty("houses", "{ offset = 1 }", Thing, "Stand in a row on each side, with their fronts to the way.")
        .tagged("building");

const PATH: &[Duty] = &[
    STRAIGHT,
    duty("corner", "corner", Junction([true, true, false, false]), "Joins the front to the right."),
    duty("tee", "tee", Junction([true, true, false, true]), "Joins the left, the right and the front."),
    duty("cross", "cross", Junction([true; 4]), "Joins all four sides."),
    duty("end", "end", Junction([true, false, false, false]), "Is open only at the front."),
    duty("ramp", "ramp", Ramp, "Climbs one cell, and is seen from its foot."),
    BRIDGE,
    duty("gate", "gates.road", ALONG_Z, "Stands where a road passes through.").tagged("passable"),
    LAMPS,
    HOUSES,
];

const CURVE: &[Duty] =
    &[STRAIGHT, BRIDGE, duty("junction", "junction", Paving, "Lies where curves meet."), LAMPS, HOUSES];

const ROOM: &[Duty] = &[
    duty("wall", "wall", Wall, "Is seen from inside the room."),
    duty(
        "windows",
        r#"{ at = "outside", every = 2, start = 1, replace = true }"#,
        Wall,
        "Take the place of every other outer wall.",
    ),
    duty("doorway", "doorway", Wall, "Leads to a corridor, or to the next room.").tagged("passable"),
    duty("door", "door", Wall, "Is the way in, on the side toward a road.").tagged("door"),
    duty("floor", "floor", Floor, "Covers each cell."),
    duty("stairs", "stairs", Stairs, "Climb one cell, and are seen from their foot."),
    duty("post", "post", Post, "Stands at an outer corner."),
    duty("roof slope", "roof.slope", Roof("slope"), "Is low at the back."),
    duty("ridge", "roof.ridge", Roof("ridge"), "Runs from the back to the front."),
    duty("ridge end", "roof.ridge_end", Roof("ridge_end"), "A ridge that is low at the back."),
    duty("hip", "roof.hip", Roof("hip"), "Is low at the back and at the left."),
    duty("valley", "roof.valley", Roof("valley"), "Is low only in its back left corner."),
    duty("peak", "roof.peak", Roof("peak"), "Is low on all four sides."),
    duty("flat roof", "roof.flat", Floor, "Covers what no slope does."),
    duty("gable", "roof.gable", Wall, "The wall under the end of a roof."),
    duty("railing", "railing", Fence, "Goes round the opening above stairs."),
    duty("foundation", "foundation", Thing, "Holds the floor up on a slope."),
    duty("ceiling", "ceiling", Ceiling, "Covers each cell from above."),
];

const FILL: &[Duty] = &[
    duty("surface", "surface", Paving, "Covers each cell."),
    duty("edge", "edge", Paving, "Has the outside at its back."),
    duty("outer", "outer", Paving, "Has the outside at its back and at its left."),
    duty("inner", "inner", Paving, "Has the outside only at its back left corner."),
    duty("fence", "{}", Fence, "Goes round the border.").tagged("fence"),
];

const CORNERS: &[Duty] = &[
    duty("full", "top.full", Land([true; 4]), "Has land at all four corners."),
    duty("edge", "top.edge", Land([true, false, false, true]), "Has land along its front."),
    duty("outer", "top.outer", Land([true, false, false, false]), "Has land only at its front right corner."),
    duty(
        "inner",
        "top.inner",
        Land([true, true, false, true]),
        "Has land everywhere but at its back left corner.",
    ),
];

const DETAIL: &[Duty] = &[duty("scatter", "kinds", Thing, "One of these stands in each chosen cell.")];

/// For a rule that is none of the above.
pub(super) const OTHER_RULE: Duty = duty("along", "{}", Thing, "Stands along the line.");

/// The roles of a type of style, and the tag that its pieces have unless they show another.
pub(super) fn duties(sort: &str) -> (&'static [Duty], &'static str) {
    match sort {
        "path" => (PATH, "road"),
        "curve" => (CURVE, "road"),
        "room" => (ROOM, "building"),
        "fill" => (FILL, "paving"),
        "corners" => (CORNERS, "ground"),
        "detail" => (DETAIL, "tree"),
        _ => (&[], ""),
    }
}

/// The rank of a fence, which tells it from a road while it has no pieces.
pub(super) const FENCE_RANK: i64 = 470;
