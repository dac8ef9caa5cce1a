//! Every key of every type of style, with its control and its line of help. The form is made from these tables.

use Control::*;

#[derive(Clone, Copy)]
pub(crate) enum Control {
    /// A whole number, from the first to the second. One that has no default can be left out.
    Whole(i64, i64),
    Real(f64, f64),
    /// So many numbers side by side.
    Numbers(&'static [&'static str], &'static Control),
    Switch,
    Choice(&'static [&'static str]),
    /// Any number of these.
    Choices(&'static [&'static str]),
    Text,
    /// Kinds, each with a turn and a weight.
    Pieces,
    /// The same, of the world's prefabs.
    Prefabs,
    Tags,
    List(&'static Control),
    ByTag(&'static Control),
    ByPathStyle(&'static Control),
    Table(&'static [Group]),
    /// A table that does something by being there.
    Optional(&'static [Group]),
    /// A list of tables, and the ones that a new one can begin as, each with its name.
    Rules(&'static [Group], &'static [(&'static str, &'static str)]),
    /// The letters of a style of patterns.
    Letters,
    Pattern,
}

#[derive(Clone, Copy)]
pub(crate) struct Key {
    pub(crate) name: &'static str,
    pub(crate) control: Control,
    pub(crate) help: &'static str,
}

/// Keys that belong together. Those with a title fold away under it.
pub(crate) type Group = (&'static str, &'static [Key]);

const fn key(name: &'static str, control: Control, help: &'static str) -> Key {
    Key { name, control, help }
}

const FAR: i64 = 64;
const ANY: Control = Whole(i32::MIN as i64, i32::MAX as i64);
const SHARE: Control = Real(0.0, 1.0);
const DISTANCE: Control = Real(-16.0, 16.0);

const RANK: Key = key("rank", ANY, "Lower ranks are painted first, and a brush sees what they have left.");
const COURSE: Key =
    key("course", Choice(&["stairs", "bend-x", "bend-z"]), "How a diagonal edge follows the grid.");
const STEP: Key =
    key("step", Whole(1, u32::MAX as i64), "The least sideways length of one step of a zigzag.");
const PIER: Key = key("pier", Pieces, "What is stacked under a bridge.");
const HEADROOM: &str = "The height of a tunnel, in cells.";
const FILL: &str = "The highest embankment. Above it comes a bridge.";
const CUT: &str = "The deepest cutting. Below it comes a tunnel.";
const CROSSINGS: Key =
    key("crossings", ByTag(&Pieces), "The piece for a level crossing, by a tag of the path that is crossed.");
const EDGE: Key = key("edge", Pieces, "The rim, with the outside toward -Z.");
const OUTER: Key = key("outer", Pieces, "A convex corner of the rim, with the outside toward -X and -Z.");
const INNER: Key = key("inner", Pieces, "A concave corner of the rim, with the outside toward -X -Z.");
const MIN_HEIGHT: Key = key("min_height", ANY, "Nothing is placed below this Y.");
const MAX_HEIGHT: Key = key("max_height", ANY, "Nothing is placed above this Y.");

const PLACES: &[&str] = &[
    "straight", "end", "corner", "inner", "junction", "approach", "ramp", "bridge", "tunnel", "crossing",
    "doorway", "door", "outside", "floor", "inside", "roof",
];

#[rustfmt::skip]
const ALONG: &[Group] = &[
    ("", &[
        key("kinds", Pieces, "What to place, picked by weight. The front of each is +Z."),
        key("prefabs", Prefabs, "Prefabs of this world to place, such as houses that you have built."),
        key("at", Choices(PLACES), "The parts of the line that get one. With none chosen, the usual parts do."),
        key("side", Choice(&["both", "staggered", "left", "right", "middle"]), "Where it stands across the line. Only a path has a left and a right."),
        key("every", Whole(1, 1_000_000), "One in so many cells. Without it, they are packed end to end."),
        key("offset", DISTANCE, "How far out from the line it stands, in cells. Below 0 leads into an area."),
        key("face", Choice(&["in", "out", "along", "against", "any"]), "Where its front points. “in” is toward the path, or into the area."),
        key("chance", SHARE, "The share of places that get one."),
        key("replace", Switch, "It takes the place of the brush's own piece or wall, as a window does."),
    ]),
    ("More", &[
        key("start", Whole(0, 1_000_000), "Shifts the rhythm of “every” by so many cells."),
        key("gap", Whole(0, 16), "The cells between two that are packed in a row."),
        key("slide", DISTANCE, "Moves it along the line, and makes it a loose instance."),
        key("up", DISTANCE, "Moves it upward, in cells."),
        key("loose", Switch, "Makes it a loose instance, so that it can share its cell with others."),
        key("size", Real(0.0, 4.0), "The width that a loose one keeps free of others."),
        key("storeys", List(&Whole(-FAR, FAR)), "The storeys that get one: 0 is the lowest and -1 the highest. With none, all do."),
        key("above", List(&Pieces), "What is stacked on each, from the bottom up."),
        key("gates", ByTag(&Pieces), "What stands where a path or water passes through, by a tag of that."),
        key("level", Whole(0, FAR), "How far the ground under it may be raised or lowered to the line's level."),
        key("largest", Whole(1, 16), "The longest side that one of the prefabs may have."),
    ]),
];

#[rustfmt::skip]
const BESIDE_PATH: Key = key("along", Rules(ALONG, &[
    ("Lamps at intervals", r#"{ every = 4, side = "staggered", offset = 0.45, at = "straight" }"#),
    ("A row of houses", "{ offset = 2, gap = 1 }"),
    ("Trees on both sides", r#"{ every = 3, offset = 1, face = "any" }"#),
    ("Towers at the corners", r#"{ at = "corner", replace = true }"#),
    ("Anything else", "{}"),
]), "Things that stand along the path and follow it, such as lamps and houses.");

#[rustfmt::skip]
const JITTER: &[Group] = &[("", &[
    key("offset", Real(0.0, 0.5), "How far each may stray from the middle of its cell."),
    key("turn", Real(0.0, 180.0), "How many degrees each may turn either way."),
    key("scale", Numbers(&["least", "greatest"], &Real(0.1, 3.9)), "The least and the greatest size of each."),
])];
const LOOSE: Key =
    key("loose", Optional(JITTER), "Sets them free of the grid, each with its own place, angle and size.");

#[rustfmt::skip]
const PATH: &[Group] = &[
    ("Pieces", &[
        key("straight", Pieces, "The piece that joins -Z and +Z. It stands in for any other that is left out."),
        key("corner", Pieces, "Joins +X and +Z. The largest that fits is used."),
        key("tee", Pieces, "Joins -X, +X and +Z."),
        key("cross", Pieces, "Joins all four sides."),
        key("end", Pieces, "Joins +Z only."),
        key("ramp", Pieces, "Rises one cell toward +Z. For a river it is the waterfall."),
        key("bridge", Pieces, "Runs along Z, over water or a gap."),
        PIER,
    ]),
    ("", &[BESIDE_PATH]),
    ("Width", &[
        key("width", Whole(1, 31), "In cells. A path that is wider than 1 is built of the four pieces below."),
        key("surface", Pieces, "The inside of a wide path."),
        EDGE, OUTER, INNER,
    ]),
    ("Meeting other paths", &[
        CROSSINGS,
        key("gates", ByTag(&Pieces), "What stands over a path or water that passes through, by a tag of that."),
        key("joins", ByPathStyle(&Pieces), "The straight that leads from this style at -Z to another at +Z."),
        RANK,
    ]),
    ("Course and heights", &[
        COURSE, STEP,
        key("run", Whole(1, FAR), "The path rises at most one cell in so many."),
        key("reach", Whole(1, FAR), "How many cells a rise is spread over, to each side."),
        key("span", Whole(0, FAR), "Hills and gaps up to this long are crossed on the level."),
        key("fill", Whole(0, FAR), FILL),
        key("cut", Whole(0, 4096), CUT),
        key("headroom", Whole(1, FAR), HEADROOM),
    ]),
    ("Bed and depth", &[
        key("depth", Whole(0, FAR), "Above 0, it is sunk so many cells into the ground, as a river is."),
        key("sink", Whole(0, FAR), "How far the top of a sunk path lies below its banks."),
        key("bed", Pieces, "The ground under the path."),
        key("bank", Pieces, "The ground beside a sunk path."),
        key("bridge_bed", Pieces, "Replaces the water under a bridge whose model has its own."),
    ]),
];

#[rustfmt::skip]
const CURVE: &[Group] = &[
    ("Pieces", &[
        key("straight", Pieces, "The ordinary piece. It runs along Z, and is bent along the line."),
        key("bridge", Pieces, "The piece over water, a gap or another path."),
        key("tunnel", Pieces, "The piece under the ground."),
        PIER,
        key("junction", Pieces, "The bare surface, for where roads meet."),
        key("kerb", Pieces, "The +X side of the straight, which is bent round the corners of a junction."),
        key("width", Real(0.25, 16.0), "In cells."),
    ]),
    ("", &[BESIDE_PATH]),
    ("Bends and heights", &[
        key("radius", Real(0.5, 48.0), "The least radius of a corner, in cells."),
        key("round", Real(0.0, 64.0), "How far before a node a turn begins, if the radius allows."),
        key("gradient", Real(0.01, 2.0), "The most that it rises for each cell of its length."),
        key("fill", Real(0.0, 64.0), FILL),
        key("cut", Real(0.0, 4096.0), CUT),
        key("headroom", Real(1.0, 16.0), HEADROOM),
    ]),
    ("Meeting other paths", &[CROSSINGS, RANK]),
    ("Bed and depth", &[
        key("depth", Real(0.0, 16.0), "From 1 up, it is a river this deep. 0 lays it on the ground."),
        key("sink", Real(0.0, 16.0), "How far a river lies below the ground."),
        key("bed", Pieces, "The ground under a river."),
    ]),
];

#[rustfmt::skip]
const COVER: &[Group] = &[
    ("Pieces", &[
        key("surface", Pieces, "What covers the area. A fence round a field needs none."),
        EDGE, OUTER, INNER,
        key("level", Switch, "Gives the whole area one height, where it would follow the ground."),
    ]),
    ("", &[key("along", Rules(ALONG, &[
        ("A fence round it", "{}"),
        ("Posts at the corners", r#"{ at = "corner" }"#),
        ("Things at intervals on the border", "{ every = 3 }"),
        ("Things in rows inside", r#"{ at = "floor", every = 3 }"#),
    ]), "Things that stand along the border, or in rows inside it.")]),
    ("Bed and depth", &[
        key("depth", Whole(0, FAR), "Above 0, it is sunk into the ground as a lake is, and deepens to this."),
        key("bed", Pieces, "The ground under a sunk fill."),
        key("bank", Pieces, "The ground around a sunk fill."),
    ]),
    ("Steps in the ground", &[
        key("slope", Pieces, "Leans on a step of one cell that lies toward +Z."),
        key("slope_outer", Pieces, "Leans on a step that lies only diagonally, toward +X +Z."),
        key("slope_inner", Pieces, "Leans on steps toward both +X and +Z."),
        key("cliff", Pieces, "Replaces the ground that a step of two or more cells lays bare. It faces -Z."),
    ]),
    ("", &[RANK]),
];

const FLOOR: Key = key("floor", Pieces, "Lies in the lowest cell of each storey.");
const WALL: Key = key("wall", Pieces, "Stands on the -Z side of its cell, and faces the room with +Z.");
const OUTSIDE: Key = key("outside", Pieces, "The outer face of a wall, for kits whose walls have only one.");
const POST: Key = key("post", Pieces, "Stands where two walls meet, in the -X -Z corner of its cell.");
const INNER_POST: Key = key("inner_post", Pieces, "Stands where the outline turns inward.");

#[rustfmt::skip]
const ROOF: &[Group] = &[
    ("", &[
        key("form", Choice(&["hipped", "gabled", "flat"]), "A hipped roof slopes down to every wall. A gabled one has upright ends."),
        key("slope", Pieces, "Slopes down to -Z."),
        key("hip", Pieces, "Slopes down to -Z and -X."),
        key("valley", Pieces, "Is low only at its -X -Z corner. Without it, two slopes share the cell."),
        key("ridge", Pieces, "Runs along Z, and slopes down to both sides."),
        key("flat", Pieces, "A flat roof, or the top of one that has run out of levels."),
        key("gable", Pieces, "A wall under the end of a gabled roof."),
        key("rise", Real(0.01, 4.0), "How far one slope rises, in cells."),
    ]),
    ("More", &[
        key("levels", Whole(1, 16), "The most slopes that lie one above the other."),
        key("ridge_end", Pieces, "A ridge that also slopes down to -Z."),
        key("peak", Pieces, "Slopes down to all four sides."),
        key("gable_slope", Pieces, "The wall beside a slope, which rises toward +X."),
        key("gable_peak", Pieces, "The wall at the end of a ridge."),
        key("parapet", Pieces, "A wall round a flat roof."),
        key("post", Pieces, "Stands where two parapets meet."),
        key("access", Switch, "The stairs go on up to a flat roof."),
    ]),
];

#[rustfmt::skip]
const ROOM: &[Group] = &[
    ("Pieces", &[
        FLOOR, WALL,
        key("doorway", Pieces, "A wall with an opening. Without it, the opening is a gap."),
        key("door", Pieces, "The wall by which a building is entered."),
        key("stairs", Pieces, "Rise one cell toward +Z."),
        POST,
        key("storeys", Whole(1, 64), "The storeys of an area that does not set its own."),
    ]),
    ("", &[
        key("roof", Optional(ROOF), "What lies above the highest storey."),
        key("along", Rules(ALONG, &[
            ("Windows", r#"{ at = "outside", every = 2, start = 1, replace = true }"#),
            ("Things on the walls", "{ every = 3 }"),
            ("Furniture in the corners", r#"{ at = "corner", chance = 0.5 }"#),
            ("Furniture in the middle", r#"{ at = "inside", every = 3, loose = true }"#),
            ("Chimneys", r#"{ at = "roof", every = 4, start = 1, loose = true }"#),
        ]), "Windows, torches, furniture and chimneys."),
    ]),
    ("More pieces", &[
        key("ceiling", Pieces, "Lies in the highest cell of each storey."),
        OUTSIDE, INNER_POST,
        key("railing", Pieces, "A wall round the opening above stairs."),
        key("foundation", Pieces, "Is stacked from the floor down to the ground."),
        key("height", Whole(1, FAR), "The height of a storey, in cells."),
        key("varied", Switch, "Each wall picks its own variant, where all in a column would be alike."),
    ]),
    ("Entrance", &[
        key("door_towards", Tags, "The tags of what the door should lead to."),
        key("door_reach", Whole(0, FAR), "How far round the building those are looked for."),
        key("steps", Pieces, "Lead from the door to the ground. Without them, the stairs do."),
    ]),
    ("", &[
        key("ground", Table(&[("", &[FLOOR, WALL, OUTSIDE, POST, INNER_POST])]), "The pieces that differ on the lowest storey."),
        RANK,
    ]),
];

#[rustfmt::skip]
const DETAIL: &[Group] = &[
    ("", &[
        key("kinds", Pieces, "What to scatter, picked by weight."),
        key("density", SHARE, "The share of columns that may get one."),
        key("spacing", Whole(1, FAR), "The least distance between two, in cells."),
        key("turn", Switch, "Gives each a random turn."),
        key("avoid", ByTag(&Whole(0, FAR)), "Keeps them more than so many cells from anything with this tag."),
        LOOSE,
        key("clumps", Optional(&[("", &[
            key("size", Whole(2, 1024), "About how many cells wide a clump is."),
            key("cover", SHARE, "About what share of the ground the clumps cover."),
        ])]), "Gathers them in clumps, with clearings between."),
    ]),
    ("Where", &[
        key("on", Tags, "The ground must have one of these tags. “floor” also means every floor."),
        key("never_on", Tags, "The ground must have none of these tags."),
        key("near", ByTag(&Whole(0, FAR)), "Places them only within so many cells of something with this tag."),
        key("fade", Whole(0, FAR), "How far in from the border they reach their full density."),
        key("fade_near", ByTag(&Whole(0, FAR)), "How far from anything with this tag they reach their full density."),
        key("max_slope", Whole(0, u32::MAX as i64), "The greatest difference in height from the four columns around."),
        MIN_HEIGHT, MAX_HEIGHT, RANK,
    ]),
];

#[rustfmt::skip]
const LEVEL: &[Group] = &[("", &[
    key("full", Pieces, "Has land at all four corners."),
    key("edge", Pieces, "Has land along its +Z side."),
    key("outer", Pieces, "Has land only at its +X +Z corner."),
    key("inner", Pieces, "Has land at every corner but -X -Z."),
    key("diagonal", Pieces, "Has land at +X +Z and -X -Z. Without it, two outer pieces share the cell."),
])];

#[rustfmt::skip]
const CORNERS: &[Group] = &[("", &[
    key("top", Table(LEVEL), "The pieces whose top shows."),
    key("below", Table(LEVEL), "The pieces under those. Any that is left out is the top's."),
    key("storeys", Whole(1, FAR), "The levels of an area that does not set its own."),
    key("inset", Whole(0, 16), "How many cells each level stands back from the one beneath."),
    key("floats", Switch, "It has only its own levels, and does not reach down to the ground."),
    RANK,
])];

#[rustfmt::skip]
const PATTERN_RULE: &[Group] = &[
    ("", &[
        key("layers", Pattern, "Click or drag to draw what the cells must be. The right button draws what they must not be."),
        key("put", Pieces, "What to put in the ringed cell where the pattern fits."),
        key("turns", Switch, "It also fits in its three quarter turns, which turn the tile too."),
        key("mirrors", Switch, "It also fits mirrored in X, which mirrors the tile too."),
        key("chance", SHARE, "The share of the fits that count."),
    ]),
    ("More", &[
        key("erase", Switch, "Empties the cell before anything is put."),
        key("offset", Numbers(&["x", "y", "z"], &Whole(-8, 8)), "From the ringed cell to the one that is written."),
        key("go_on", Switch, "Later rules may fit the same cell too."),
        LOOSE,
    ]),
];

#[rustfmt::skip]
const PATTERNS: &[Group] = &[
    ("", &[key("rules", Rules(PATTERN_RULE, &[
        ("On top of anything", r#"{ layers = ["*", ".", "?"] }"#),
        ("At the foot of a step", r#"{ layers = ["? * ?", "? . *", "? ? ?"], turns = true }"#),
        ("Under an overhang", r#"{ layers = ["?", ".", "*"] }"#),
    ]), "The first rule that fits a cell wins it.")]),
    ("Letters and heights", &[
        key("key", Letters, "A cell must have one of a letter's tags or kinds, and none that begins with “!”."),
        MIN_HEIGHT, MAX_HEIGHT, RANK,
    ]),
];

const HILL: &[Group] = &[(
    "",
    &[
        key(
            "rise",
            Whole(-512, 512),
            "The height of an area that does not set its own. Below 0 makes a hollow.",
        ),
        RANK,
    ],
)];

/// The brush type's own keys come after these.
const CUSTOM: &[Group] =
    &[("", &[key("brush", Text, "The name of the game's brush type that paints it."), RANK, COURSE, STEP])];

/// By the value of `type`.
pub(crate) const TYPES: &[(&str, &[Group])] = &[
    ("path", PATH),
    ("curve", CURVE),
    ("fill", COVER),
    ("room", ROOM),
    ("detail", DETAIL),
    ("corners", CORNERS),
    ("patterns", PATTERNS),
    ("hill", HILL),
    ("custom", CUSTOM),
];
