//! Each style is built from a disguised kit, and then felt over with rays.

use super::shapes::{Art, GRASS, Kit, Level, STONE, TAR, TILE, WOOD, junction, rect};
use tilecraft::Slot;

const GROUND: &str = "fill -3,-1,-3 14,-1,14 ground\n";

fn each(kit: &Kit, script: &str, check: impl Fn(&Level)) {
    (0..4).for_each(|seed| check(&Level::new(kit, seed, &format!("{GROUND}{script}"))));
}

fn roads() -> Kit {
    let flat = |open| junction(open, [0.05, 0.1], [TAR, STONE]);
    let strip = |art: Art, (x, top, colour): ([f32; 2], f32, _)| {
        art.prism(&rect([x[0], -0.5], [x[1], 0.5]), 0.0, |_, z| top + (z + 0.5) * 0.5, [colour; 2])
    };
    let ramp = [([-0.5, -0.3], 0.1, STONE), ([-0.3, 0.3], 0.05, TAR), ([0.3, 0.5], 0.1, STONE)];
    // A quarter of a ring, round the far corner of two by two cells.
    let rings = [([1.0, 1.2], 0.1, STONE), ([1.2, 1.8], 0.05, TAR), ([1.8, 2.0], 0.1, STONE)];
    let at = |step: u8, radius: f32| {
        let (sin, cos) = (f32::from(step) * std::f32::consts::FRAC_PI_8).sin_cos();
        [1.5 - radius * cos, 1.5 - radius * sin]
    };
    let curve = (0..4).flat_map(|step| rings.map(|ring| (step, ring))).fold(
        Art::default(),
        |art, (step, ([a, b], top, colour))| {
            art.prism(
                &[at(step, b), at(step, a), at(step + 1, a), at(step + 1, b)],
                0.0,
                |_, _| top,
                [colour; 2],
            )
        },
    );
    vec![
        ("straight", flat(0b0101)),
        ("bend", flat(0b0011)),
        ("tee", flat(0b1011)),
        ("cross", flat(0b1111)),
        ("end", flat(0b0001)),
        ("ramp", ramp.into_iter().fold(Art::default(), strip)),
        ("curve", curve),
    ]
}

#[test]
fn roads_close_curve_and_climb() {
    let script = "fill 8,0,8 14,0,12 ground\npath a road 0,0 6,0 6,6 0,6 0,0\npath a road 3,3 3,8\nbranch a 6,3 8,3\n\
        path b road 4,10 11,10\npath c road 10,0 11,0 11,1";
    each(&roads(), script, |level| {
        assert_eq!(level.cell(), [1.0, 0.5, 1.0]);
        level.says(&[
            "road corner: `bend`",
            "road corner: `curve`",
            "road tee: `tee`",
            "road cross: `cross`",
            "road end: `end`",
        ]);
        // Round the loop and its large curves, and along the branches, the way is unbroken.
        let ring = |[x, z]: [f64; 2], [dx, dz]: [f64; 2]| {
            (0..=8)
                .map(move |step| (f64::from(step) * 0.196).sin_cos())
                .map(move |(sin, cos)| [x + dx * 1.5 * cos, z + dz * 1.5 * sin])
        };
        let curves = [
            ([2.0, 2.0], [-1.0, -1.0]),
            ([5.0, 2.0], [1.0, -1.0]),
            ([5.0, 5.0], [1.0, 1.0]),
            ([2.0, 5.0], [-1.0, 1.0]),
        ];
        let straights = (0..12)
            .map(|step| f64::from(step) / 4.0 + 2.1)
            .flat_map(|t| [[t, 0.5], [t, 6.5], [0.5, t], [6.5, t], [3.5, t + 3.0]]);
        let others = [[6.95, 3.5], [7.5, 3.5], [10.95, 0.5], [11.5, 0.5], [11.5, 1.05]];
        for [x, z] in curves
            .into_iter()
            .flat_map(|(middle, toward)| ring(middle, toward))
            .chain(straights)
            .chain(others)
        {
            assert_eq!(level.height(x + 0.001, z + 0.002), 0.05, "at {x},{z}\n{}", level.notes);
        }
        // Kerbs close the ends, the back of the tee and the outside of the bend.
        assert_eq!(
            [[3.5, 3.1], [8.9, 3.5], [6.1, 3.5], [11.9, 0.5]].map(|[x, z]| level.height(x, z)),
            [0.1; 4]
        );
        let climb = Vec::from_iter((0..24).map(|step| level.height(5.1 + f64::from(step) / 4.0, 10.5)));
        assert!(
            climb.windows(2).all(|pair| (-0.06..0.18).contains(&(pair[1] - pair[0]))) && climb[23] == 0.55,
            "{climb:?}"
        );
    });
}

#[test]
fn a_bridge_whose_deck_has_the_colour_of_water_still_runs_along_the_road() {
    const WATER: [u8; 4] = [60, 140, 230, 255];
    let river = |open| junction(open, [0.05, 0.1], [WATER, GRASS]);
    let posts = [-0.5, 0.35].into_iter().fold(junction(0b0101, [0.05, 0.25], [WATER, WOOD]), |art, z| {
        art.block([-0.5, 0.25, z], [-0.3, 0.3, z + 0.15], WOOD).block(
            [0.3, 0.25, z],
            [0.5, 0.3, z + 0.15],
            WOOD,
        )
    });
    let kit = [roads(), vec![("brook", river(0b0101)), ("loop", river(0b0011)), ("bridge", posts)]].concat();
    each(&kit, "path a river 4,0 4,8\npath b road 0,4 8,4", |level| {
        level.says(&["road bridge: `bridge`", "river corner: `loop`"]);
        assert_eq!([[4.1, 4.5], [4.9, 4.5], [4.5, 4.1]].map(|[x, z]| level.height(x, z)), [0.05, 0.05, 0.25]);
    });
}

#[test]
fn houses_face_the_street_and_lamps_reach_over_it() {
    let body = Art::default()
        .centred([0.5; 2], [0.0, 0.1], STONE)
        .centred([0.4, 0.3], [0.1, 1.0], TILE)
        .centred([0.42, 0.32], [1.0, 1.2], TAR);
    let house =
        [-0.3, 0.15].into_iter().fold(body, |art, x| art.block([x, 0.2, 0.3], [x + 0.15, 0.4, 0.32], TAR));
    let house = house.block([-0.1, 0.1, 0.3], [0.1, 0.45, 0.45], WOOD);
    let lamp = Art::default().centred([0.015; 2], [0.0, 0.8], TAR).block(
        [-0.03, 0.8, -0.015],
        [0.03, 0.85, 0.25],
        STONE,
    );
    each(&[roads(), vec![("house", house), ("lamp", lamp)]].concat(), "path a street 0,5 12,5", |level| {
        level.says(&["street houses: `house`", "street lamp: `lamp`"]);
        for (z, toward) in [(4, 1), (6, -1)] {
            let tile = level.world.composed(Slot::Body, [6, 0, z]).unwrap().unwrap();
            let wood = level
                .world
                .model(tile)
                .parts
                .into_iter()
                .flat_map(|part| part.positions.into_iter().zip(part.colours));
            let mut door =
                wood.filter(|(_, colour)| *colour == WOOD).map(|(point, _)| tile.orientation().apply(point));
            assert!(door.all(|point| point[2] * toward as f32 > 0.29), "{}", level.notes);
        }
        let is_lit = |z: f64| (0..120).any(|step| level.height(f64::from(step) / 10.0, z) > 0.8);
        assert_eq!([5.2, 5.5, 5.8].map(is_lit), [true, false, true]);
    });
}

/// Along X, a cell long, with a hole in its middle between two heights.
fn wall(height: f32, [sill, lintel]: [f32; 2]) -> Art {
    let sides = Art::default().block([-0.5, 0.0, -0.05], [-0.2, height, 0.05], STONE).block(
        [0.2, 0.0, -0.05],
        [0.5, height, 0.05],
        STONE,
    );
    [[0.0, sill], [lintel, height]]
        .into_iter()
        .filter(|[low, high]| low < high)
        .fold(sides, |art, span| art.centred([0.2, 0.05], span, STONE))
}

fn house_kit() -> Kit {
    let roof = |form: fn(f32, f32) -> f32| {
        Art::default().surface(move |x, z| 0.05 + form(x, z) * 0.6, [TILE, STONE])
    };
    let tread = |art: Art, step: u8| {
        let z = f32::from(step) / 5.0 - 0.5;
        art.block([-0.4, 0.0, z], [0.4, f32::from(step + 1) * 0.24, z + 0.2], WOOD)
    };
    vec![
        ("wall", Art::default().centred([0.5, 0.05], [0.0, 1.2], STONE)),
        ("braced", wall(1.2, [0.6; 2]).centred([0.5, 0.055], [0.9, 1.0], WOOD)),
        ("window", wall(1.2, [0.4, 0.9])),
        ("doorway", wall(1.2, [0.0, 0.9])),
        ("door", wall(1.2, [0.0, 0.9]).centred([0.2, 0.02], [0.0, 0.9], WOOD)),
        ("floor", Art::default().centred([0.5; 2], [0.0, 0.06], WOOD)),
        ("stairs", (0..5).fold(Art::default(), tread)),
        ("post", Art::default().centred([0.08; 2], [0.0, 1.2], WOOD)),
        ("slope", roof(|_, z| z + 0.5)),
        ("hip", roof(|x, z| x.min(z) + 0.5)),
        ("valley", roof(|x, z| x.max(z) + 0.5)),
        ("ridge", roof(|x, _| 0.5 - x.abs())),
    ]
}

#[test]
fn rooms_are_closed_but_for_their_doorways_and_stairs_climb() {
    let script = "fill 0,0,8 4,0,12 ground\narea a room --rect 0,0 4,2\narea b room --rect 0,9 4,11\npath c corridor 2,2 2,9";
    each(&house_kit(), script, |level| {
        assert_eq!(level.cell(), [1.0, 1.2, 1.0]);
        level.says(&[
            "room wall: `wall`, `braced`",
            "room window: `window`",
            "room doorway: `doorway`",
            "room door: `door`",
        ]);
        level.says(&["room floor: `floor`", "room stairs: `stairs`", "room post: `post`"]);
        for x in 0..5 {
            let [back, front] =
                [-1.0, 1.0].map(|z| level.reach([f64::from(x) + 0.5, 0.2, 1.5], [0.0, 0.0, z]).unwrap());
            assert!(
                (back - 1.4).abs() < 0.02 && if x == 2 { front > 3.0 } else { (front - 1.4).abs() < 0.02 },
                "{x}: {back} {front}"
            );
        }
        let climb = Vec::from_iter((3..9).map(|z| level.height(2.5, f64::from(z) + 0.3)));
        assert!(
            climb.is_sorted() && climb[0] == 0.06 && climb[5] == 1.26 && climb.contains(&0.36),
            "{climb:?}"
        );
    });
}

#[test]
fn a_wall_with_one_face_is_doubled_and_small_floors_go_four_to_a_cell() {
    let mut sheet = Art::default();
    sheet.0.add_polygon(&[[-0.5, 0.0, 0.0], [0.5, 0.0, 0.0], [0.5, 1.0, 0.0], [-0.5, 1.0, 0.0]], STONE);
    let models = [("wall.glb", sheet), ("floor.glb", Art::default().centred([0.25; 2], [0.0, 0.05], WOOD))];
    let models = models.map(|(name, art)| (tilecraft::stream::asset::AssetPath::new(name).unwrap(), art.0));
    let toml = tilecraft_formats::kit::guess(&models).toml;
    let wanted =
        ["outside = \"wall\"", "offset = [0, 0, -0.5]", "offset = [0.25, 0, 0.25]\ncopies = [0, 1, 2, 3]"];
    assert!(wanted.iter().all(|line| toml.contains(line)), "{toml}");
}

#[test]
fn a_roof_slopes_to_the_walls_of_a_building() {
    each(&house_kit(), "area a building --polygon 0,0 6,0 6,2 2,2 2,6 0,6 --storeys 2", |level| {
        level.says(&[
            "roof slope: `slope`",
            "roof hip: `hip`",
            "roof valley: `valley`",
            "roof ridge: `ridge`",
        ]);
        // Across one wing, across the other, at the hip and in the valley.
        for ([x, z], inward) in [
            ([5.5, 0.2], 0.2),
            ([5.5, 1.3], 1.3),
            ([5.5, 2.6], 0.4),
            ([0.8, 5.5], 0.8),
            ([2.8, 5.5], 0.2),
            ([0.6, 0.2], 0.2),
            ([2.2, 2.8], 0.8),
        ] {
            assert!(
                (level.height(x, z) - 2.45 - inward * 0.6).abs() < 0.02,
                "{} at {x},{z}",
                level.height(x, z)
            );
        }
        let walls = (0..64).flat_map(|i| {
            [Slot::WallX, Slot::WallZ].map(|slot| level.world.composed(slot, [i % 8, 0, i / 8]).unwrap())
        });
        assert_eq!(
            walls
                .flatten()
                .filter(|tile| level.world.kinds()[tile.kind()].name == level.kind("door"))
                .count(),
            1
        );
    });
}

#[test]
fn a_fence_meets_itself_at_every_junction_and_lets_a_road_through() {
    let posts = Art::default().block([-0.5, 0.0, -0.04], [-0.42, 0.4, 0.04], WOOD).block(
        [0.42, 0.0, -0.04],
        [0.5, 0.4, 0.04],
        WOOD,
    );
    let kit = [roads(), vec![("fence", posts.centred([0.42, 0.02], [0.25, 0.35], WOOD))]].concat();
    let script = "path a fence 0,0 4,0 4,4 0,4 0,0\npath a fence 0,2 6,2\npath b road 2,3 2,7\narea c paddock --rect 8,8 9,9";
    each(&kit, script, |level| {
        for t in (0..20).map(|step| 0.55 + f64::from(step) / 5.0) {
            assert!(
                [[t, 0.5], [0.5, t], [4.5, t], [t + 1.0, 2.5]].iter().all(|&[x, z]| level.height(x, z) > 0.3),
                "at {t}"
            );
        }
        assert_eq!([[0.2, 0.5], [0.2, 2.5], [2.5, 4.5]].map(|[x, z]| level.height(x, z)), [0.0, 0.0, 0.05]);
        assert_eq!(level.reach([8.5, 0.3, 8.5], [1.0, 0.0, 0.0]), Some(1.48));
    });
}

#[test]
fn a_rampart_has_towers_at_its_corners_and_a_gate_over_a_road() {
    let piece = |open| junction(open, [1.0, 1.15], [WOOD, STONE]);
    let piers = Art::default().block([-0.5, 0.0, -0.5], [0.5, 0.7, -0.3], STONE).block(
        [-0.5, 0.0, 0.3],
        [0.5, 0.7, 0.5],
        STONE,
    );
    let tower = Art::default().centred([0.5; 2], [0.0, 1.8], STONE).centred([0.2; 2], [1.8, 2.0], TILE);
    let own = vec![
        ("wall", piece(0b0101)),
        ("turn", piece(0b0011)),
        ("gate", piers.centred([0.5; 2], [0.7, 1.1], STONE)),
        ("tower", tower),
    ];
    each(&[roads(), own].concat(), "path a rampart 0,0 6,0 6,4 0,4 0,0\npath b road 3,2 3,8", |level| {
        level.says(&["rampart straight: `wall`", "rampart gate: `gate`", "rampart tower: `tower`"]);
        assert_eq!(
            [[0.5, 0.5], [2.5, 0.5], [2.5, 0.1], [6.5, 2.5]].map(|[x, z]| level.height(x, z)),
            [2.0, 1.0, 1.15, 1.0]
        );
        assert_eq!([2.5, 3.5].map(|x| level.reach([x, 0.3, 6.0], [0.0, 0.0, -1.0])), [Some(1.0), Some(5.0)]);
    });
}

#[test]
fn cliffs_face_outward_all_round_a_plateau_and_are_not_taken_for_walls() {
    let land = |art: Art, low, high| art.prism(&rect(low, high), 0.0, |_, _| 0.8, [GRASS, WOOD]);
    let edge = land(Art::default(), [-0.5, 0.3], [0.5; 2]);
    let kit = vec![
        ("block", land(Art::default(), [-0.5; 2], [0.5; 2])),
        ("edge", edge.clone()),
        ("outer", land(Art::default(), [0.3; 2], [0.5; 2])),
        ("inner", land(edge, [0.3, -0.5], [0.5, 0.3])),
    ];
    each(&kit, "area a plateau --polygon 2,2 6,2 6,4 4,4 4,6 2,6", |level| {
        assert_eq!(
            (level.cell(), level.world.tileset().styles().contains_key("room")),
            ([1.0, 0.8, 1.0], false)
        );
        for (x, z) in (0..32 * 32).map(|i| (f64::from(i % 32) / 4.0 + 0.6, f64::from(i / 32) / 4.0 + 0.6)) {
            let is_land = x > 1.8 && z > 1.8 && x.max(z) < 7.2 && x.min(z) < 5.2;
            assert_eq!(level.height(x, z), f64::from(is_land) * 0.8, "at {x},{z}");
        }
    });
}

#[test]
fn a_hexagonal_kit_and_one_that_does_not_tile_are_called_so() {
    let outline = [0u8, 1, 2, 3, 4, 5]
        .map(|step| (f32::from(step) * std::f32::consts::FRAC_PI_3).sin_cos())
        .map(|(x, z)| [x * 0.577, z * 0.577]);
    let hexagon = |top: f32, colour| Art::default().prism(&outline, 0.0, move |_, _| top, [colour, WOOD]);
    let hexagons = vec![("a", hexagon(0.2, GRASS)), ("b", hexagon(0.15, TAR)), ("c", hexagon(0.4, STONE))];
    each(&hexagons, "", |level| level.says(&["this kit is hexagonal: 3 of its models"]));
    let thing = |size: [f32; 2], top| Art::default().centred(size, [0.0, top], WOOD);
    let things =
        vec![("a", thing([0.3, 0.2], 0.5)), ("b", thing([0.8, 0.45], 0.7)), ("c", thing([0.1, 0.12], 0.9))];
    each(&things, "", |level| {
        level.says(&["this kit is not modular", "left over, as kinds to place by hand (3)"]);
        assert!(level.world.tileset().styles().is_empty());
    });
}

#[test]
fn a_prop_is_centred_and_collides_as_it_is_shaped() {
    let table = Art::default().centred([0.05; 2], [0.0, 0.3], WOOD).centred([0.3; 2], [0.3, 0.35], WOOD);
    let chest = Art::default().centred([0.2; 2], [0.0, 0.2], WOOD).centred([0.19; 2], [0.2, 0.25], TAR);
    let kit = [roads(), vec![("table", table), ("chest", chest)]].concat();
    for seed in 0..4 {
        let names = Level::new(&kit, seed, "");
        let level = Level::new(
            &kit,
            seed,
            &format!("fill 0,0,0 0,0,0 {}\nfill 0,0,2 0,0,2 {}", names.kind("table"), names.kind("chest")),
        );
        let rays = [[0.1, 0.5], [0.32, 0.5], [0.22, 2.5], [0.22, 2.2]]
            .map(|[y, z]| level.reach([-1.0, y, z], [1.0, 0.0, 0.0]));
        assert_eq!(rays, [Some(1.45), Some(1.2), Some(1.3), None]);
    }
}
