//! What a brush removes or overlaps of the user's own, and asking about one area.

use crate::{Random, lawn, reopened, run};
use tilecraft::brush::{Diagnostic, Dice, Rect};
use tilecraft::{CellBox, World};

const HUT: &str =
    "fill 0,9,0 2,9,2 floor\nfill 0,9,0 2,9,2 wall --side -x\ncut 0,9,0 2,9,2\nprefab hut --clipboard";
const ROAD: &str = "path r road -9,0 9,0";

fn words(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (verbs, expected) in cases {
        let mut world =
            reopened(&mut lawn(&verbs.replace("ROAD", ROAD).replace("HUT", HUT).replace(';', "\n")));
        assert_eq!(words(&world.brush_diagnostics_blocking().unwrap()), *expected, "{verbs}");
    }
}

#[test]
fn a_brush_that_harms_a_house_says_so_once() {
    check(&[
        ("fill 0,1,0 0,1,0 house;ROAD", "brush `r` at 0,1,0: removes `house` at 0,1,0"),
        ("fill -1,1,-2 -1,1,-2 house;ROAD", "brush `r` at -1,1,0: overlaps `house` at -1,1,-2"),
        ("fill 0,1,1 0,1,1 house --turn 2;ROAD", "brush `r` at -1,1,0: overlaps `house` at 0,1,1"),
        ("pin 0,1,-1 house;ROAD", "brush `r` at 0,1,0: overlaps `house` at 0,1,-1"),
        ("paint top 0,1,-1 house;ROAD", "brush `r` at 0,1,0: overlaps `house` at 0,1,-1"),
        (
            "prefab home --tile house;place a home 0,1,-1;ROAD",
            "brush `r` at 0,1,0: overlaps `house` at 0,1,-1 of placement `a`",
        ),
        (
            "fill 0,1,-1 0,1,-1 house;path r river -9,0 9,0",
            "brush `r` at 0,0,0: undermines `house` at 0,1,-1",
        ),
        ("fill 0,1,0 0,1,0 house;area a lake --circle 0,0 5", "brush `a` at 0,1,0: removes `house` at 0,1,0"),
        (
            "fill 0,1,0 0,1,0 house;area a plaza --circle 0,0 5",
            "brush `a` at 0,1,0: removes `house` at 0,1,0",
        ),
        (
            "fill 0,1,0 0,1,0 house;area a room --rect 0,2 5,5",
            "brush `a` at 0,1,2: overlaps `house` at 0,1,0",
        ),
        (
            "fill 0,1,0 0,1,0 house;prefab post --tile stone;place a post 0,1,0",
            "brush `a` at 0,1,0: removes `house` at 0,1,0",
        ),
    ]);
}

#[test]
fn props_walls_and_placements_count_too_and_many_of_a_kind_are_one() {
    check(&[
        ("fill 0,1,0 0,1,0 barrel;ROAD", "brush `r` at 0,1,0: overlaps `barrel`"),
        ("fill 0,1,0 0,1,0 barrel;path r river -9,0 9,0", "brush `r` at 0,0,0: undermines `barrel`"),
        (
            "fill -5,1,-5 5,1,5 tree.oak;ROAD",
            "brush `r` at -5,1,0: removes `tree.oak`, here and in 10 more cell(s)",
        ),
        ("fill 0,1,-3 0,1,3 wall --side -x;ROAD", "brush `r` at 0,1,0: overlaps `wall`"),
        ("fill 0,1,0 0,1,0 door;area a room --rect -2,0 2,2", "brush `a` at 0,1,0: removes `door`"),
        (
            "HUT;place inn hut 0,1,-1;ROAD",
            "brush `r` at 0,1,0: overlaps `floor` of placement `inn`, here and in 2 more cell(s)",
        ),
        (
            "prefab post --tile stone;place a post 0,1,0;ROAD",
            "brush `r` at 0,1,0: overlaps `stone` of placement `a`",
        ),
    ]);
}

#[test]
fn ordinary_building_gives_no_warning() {
    check(&[
        ("fill 0,1,1 0,1,1 house;fill -9,1,0 9,1,0 wall --side -z;ROAD", ""),
        ("fill 0,1,0 0,1,0 gate --side -x;ROAD", ""),
        ("fill 0,1,-9 3,3,9 stone;fill 6,0,-9 7,0,9 water;ROAD", ""),
        ("ROAD;area v village --circle 0,0 20;area w forest --circle 0,0 20;path b river 0,-9 0,9", ""),
        ("fill 0,1,0 0,1,0 house;area w forest --circle 0,0 20;area m meadow --circle 0,0 20", ""),
        ("ROAD;bake r;path s road 0,-9 0,9;path b river 5,-9 5,-2", ""),
        ("area a plaza --circle 0,0 9;pin 0,1,0 house;fill 5,1,0 5,1,0 barrel;HUT;place inn hut -5,1,-3", ""),
        ("area a room --rect -5,-5 5,5;fill 0,1,0 0,1,0 barrel;pin 2,1,2 house", ""),
        ("HUT;place a hut 0,1,0;place b hut -3,1,0 --turn 2;fill 1,1,1 1,1,1 barrel", ""),
        ("fill 0,1,-1 0,1,-1 house;ROAD;pin 0,1,0 empty;pin 1,1,0 empty", ""),
        ("ROAD;paint top 0,1,0 stone;pin 1,1,0 tree.oak", ""),
    ]);
    let mut dungeon = World::new();
    run(
        &mut dungeon,
        "fill 0,0,0 9,5,9 stone\narea a room --rect 1,1 4,4 --height 1\npath c corridor 4,1,2 8,1,2",
    );
    assert_eq!(dungeon.brush_diagnostics_blocking().unwrap(), []);
}

#[test]
fn asking_about_an_area_loads_only_what_is_near_it() {
    let mut world =
        lawn("fill 9000,0,0 9020,0,9 grass\nfill 9005,1,4 9005,1,4 house\npath far road 9000,4 9020,4");
    run(&mut world, &format!("{ROAD}\nfill 0,1,0 0,1,0 barrel"));
    let mut world = reopened(&mut world);
    let mut within =
        |a: [i32; 3], b: [i32; 3]| words(&world.brush_diagnostics_in_blocking(CellBox::new(a, b)).unwrap());
    assert_eq!(within([-5; 3], [5; 3]), "brush `r` at 0,1,0: overlaps `barrel`");
    assert_eq!(within([-5, 2, -5], [5; 3]), "");
    assert_eq!(within([9006, 0, 0], [9020, 9, 9]), "brush `far` at 9006,1,4: overlaps `house` at 9005,1,4");
    assert_eq!(world.loaded_chunks(), 0);

    // Going through this road would take an error.
    run(&mut world, "path endless road -999999999,99 999999999,99");
    assert_eq!(world.brush_diagnostics_in_blocking(CellBox::new([-99; 3], [99; 3])).unwrap().len(), 1);
}

#[test]
fn what_is_known_after_random_edits_equals_what_a_search_finds() {
    let area = Rect::new([-64, -64], [63, 63]);
    for seed in 0..3 {
        let (mut world, mut random) =
            (lawn(&format!("{HUT}\nprefab home --tile house")), Random(Dice::new(seed, "harm").roll(0, 0)));
        let mut most = 0;
        for step in 0..40 {
            // Most of it lies on the borders between patches.
            let cell = format!("{},1,{}", random.within(3), random.within(12));
            let verb = match random.0.below(9) {
                0 | 1 => format!("fill {cell} {cell} {} --turn {step}", random.pick("house house barrel")),
                2 => format!("erase {cell} {}", random.cell()),
                3 => format!("place {} {} {cell} --turn {step}", random.pick("a b"), random.pick("hut home")),
                4 => format!(
                    "{} {cell} {}",
                    random.pick("pin paint_top").replace('_', " "),
                    random.pick("house empty")
                ),
                _ => random.brush_verb(&world),
            };
            let _ = tilecraft::script::run_blocking(&mut world, &verb);
            area.stacks(world.chunk_size()).for_each(|stack| drop(world.compose(stack.at(0)).unwrap()));
            let known: Vec<_> = world.known_diagnostics();
            let found = world.brush_diagnostics_blocking().unwrap();
            assert_eq!(words(&known), words(&found), "seed {seed}, step {step}");
            most = most.max(found.len());
        }
        assert!(most > 0, "seed {seed}");
    }
}
