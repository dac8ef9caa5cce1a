//! What a unit can stand on and get past.

use crate::{edit, passes, route, world_of};
use tilecraft::grid::SparseChunk;
use tilecraft::nav::{Doors, NavError, Navigator, Unit};
use tilecraft::samples::{Countryside, Dungeon, smooth_valley};
use tilecraft::{CellBox, CellPos, Loose, Settings, Slot, Tileset, Transaction, World};

fn cart() -> Unit {
    Unit::default().with_step(0.3).with_drop(0.3)
}

/// Whether there is a way along a strip one cell wide, from x = 0 to x = 8, with this on it.
#[track_caller]
fn check_strip(script: &str, unit: Unit, expected: bool) {
    let world = world_of(&format!("fill 0,0,0 8,0,0 grass\n{script}"));
    assert_eq!(route(&world, unit, [0, 1, 0], [8, 1, 0]).is_some(), expected, "{script}");
}

#[test]
fn steps_drops_and_headroom_are_the_units_own() {
    check_strip("fill 4,1,0 4,1,0 stone", Unit::default(), true);
    check_strip("fill 4,1,0 4,1,0 stone", cart(), false);
    check_strip("fill 4,1,0 4,2,0 stone", Unit::default(), false);
    check_strip("fill 4,1,0 4,2,0 stone", Unit::default().with_step(2.0), false);
    check_strip("fill 4,1,0 4,2,0 stone", Unit::default().with_step(2.0).with_drop(2.0), true);
    check_strip("fill 4,1,0 4,1,0 stone\nfill 3,2,0 3,2,0 stone", Unit::default(), false);
    check_strip("fill 4,2,0 4,5,0 stone", Unit::default(), true);
    check_strip("fill 4,2,0 4,5,0 stone", Unit::new(1.0, 1.8), false);
    check_strip("erase 4,0,0 4,0,0", Unit::default().with_drop(f64::INFINITY), false);
}

#[test]
fn walls_trees_houses_and_furniture_are_not_climbed() {
    for kind in ["wall --side -x", "fence --side -x", "tree.oak", "barrel", "house", "rock.large"] {
        check_strip(&format!("fill 4,1,0 4,1,0 {kind}"), Unit::default(), false);
    }
    check_strip("fill 4,1,-2 4,1,-2 house", Unit::default(), false);
    check_strip("fill 4,1,0 4,1,0 wall --side -x\nfill 4,1,0 5,1,0 ceiling", Unit::default(), false);
    check_strip("fill 4,1,0 4,1,0 flower.red\nfill 5,1,0 5,1,0 doorway --side -x", cart(), true);
}

#[test]
fn a_loose_instance_blocks_its_cell_unless_it_stands_at_the_side_of_a_road() {
    for (road, offset, expected) in
        [("", 58, false), ("fill 0,1,0 8,1,0 paving", 0, false), ("fill 0,1,0 8,1,0 paving", 58, true)]
    {
        let mut world = world_of(&format!("fill 0,0,0 8,0,0 grass\n{road}"));
        let lamp = Loose::new(world.tile("lamp").unwrap()).with_offset([0, 0, offset]);
        world.apply(&world.adding_loose([4, 1, 0], lamp).unwrap()).unwrap();
        assert_eq!(route(&world, cart(), [0, 1, 0], [8, 1, 0]).is_some(), expected, "{road} {offset}");
    }
}

#[test]
fn doors_open_for_those_who_can_open_them() {
    let with = |doors| Unit::default().with_doors(doors);
    check_strip("fill 4,1,0 4,1,0 door --side -x", Unit::default(), true);
    check_strip("fill 4,1,0 4,1,0 door --side -x", with(Doors::Never), false);
    check_strip("fill 4,1,0 4,1,0 door.open --side -x", with(Doors::Never), true);
    check_strip("fill 4,1,0 4,1,0 gate --side -x", Unit::default(), false);
    check_strip("fill 4,1,0 4,1,0 gate --side -x", with(Doors::WithKeys(vec!["brass".into()])), true);
}

#[test]
fn water_is_swum_or_bridged() {
    let river = "fill 3,-3,0 5,0,0 water\nfill 3,-4,0 5,-4,0 sand";
    check_strip(river, Unit::default().with_step(9.0).with_drop(9.0), false);
    check_strip(river, Unit::default().with_swimming(true), true);
    check_strip(&format!("{river}\npath main road 0,0 8,0"), cart(), true);
    for (river, road) in [("river", "road"), ("river.wide", "avenue"), ("river.curved", "road.curved")] {
        let mut world = world_of(&format!("fill 0,0,0 40,3,20 grass\npath brook {river} 20,0 20,20"));
        // Where it crosses the river's column. A curved river is dry at its ends.
        let crossing = |world: &World, unit| {
            route(world, unit, [1, 4, 9], [39, 4, 9])?
                .cells()
                .iter()
                .find(|cell| cell.x == 20)
                .map(|cell| cell.z)
        };
        assert!(crossing(&world, Unit::default()).is_none_or(|z| !(2..=18).contains(&z)), "{river}");
        assert_eq!(crossing(&world, Unit::default().with_swimming(true)), Some(9), "{river}");
        edit(&mut world, &format!("path main {road} 2,13 38,13"));
        assert!(crossing(&world, Unit::default()).is_some_and(|z| (12..=14).contains(&z)), "{river}");
    }
}

#[test]
fn stairs_lead_to_every_storey_and_through_the_dungeon() {
    let world = world_of("fill 0,0,0 19,0,19 grass\narea inn building --rect 8,8 15,14 --storeys 3");
    let top = (1..9).rfind(|y| world.composed(Slot::Floor, [12, *y, 11]).unwrap().is_some()).unwrap();
    assert!(top >= 3);
    assert!(route(&world, cart(), [1, 1, 1], [12, top, 11]).is_some());
    assert!(route(&world, cart().with_slope(0.4), [1, 1, 1], [12, top, 11]).is_none());

    let mut world = World::new();
    Dungeon::build_blocking(&mut world).unwrap();
    assert!(route(&world, cart(), [3, 0, 13], [20, 1, 3]).is_none());
    assert!(route(&world, cart().with_doors(Doors::All), [3, 0, 13], [20, 1, 3]).is_some());
}

#[test]
fn ramps_with_a_mesh_collider_are_driven_up() {
    let world = world_of("fill 0,0,0 0,0,8 grass\nfill 0,1,5 0,1,8 grass\nfill 0,1,3 0,1,3 highway.ramp");
    assert!(route(&world, cart(), [0, 1, 0], [0, 2, 8]).is_some());
}

#[test]
fn a_cart_follows_a_curved_road_over_a_bridge_and_through_a_tunnel() {
    for ground in ["grass.smooth", "grass"] {
        let world = world_of(&format!(
            "fill 0,0,0 119,5,39 {ground}\narea knoll hill --circle 85,20 18 --rise 16\narea dell hill --circle 35,20 9 --rise -5\n\
             path main road.curved 2,6,10 35,8,20 85,7,22 117,6,30"
        ));
        let line = world.trace("main").unwrap().remove(0);
        let mut navigator =
            Navigator::of_view(world.view(), cart().with_slope(0.2).with_cost("ground", f64::INFINITY))
                .unwrap();
        let route = navigator.route(line[0], line[line.len() - 1]).unwrap().expect(ground);
        for [x, y, z] in route.points() {
            let apart = |own: &&[f64; 3]| (own[0] - x).hypot(own[2] - z);
            let nearest = line.iter().min_by(|a, b| apart(a).total_cmp(&apart(b))).unwrap();
            assert!(
                apart(&nearest) < 1.5 && (nearest[1] - y).abs() < 0.15,
                "{ground}: {x} {y} {z} by {nearest:?}"
            );
        }
    }
}

#[test]
fn routes_in_the_smooth_valley_lie_on_its_surface_and_miss_its_trees() {
    let mut world = World::new();
    let ground = smooth_valley().to_fragment(world.chunk_size(), |_, _| {}).unwrap();
    world.apply(&Transaction::new().paste(ground, [0; 3])).unwrap();
    world.edit_brushes(|edit| Countryside::IN_VALLEY.curved().lay(edit)).unwrap();
    let route = Navigator::new(&mut world, Unit::default())
        .unwrap()
        .route([230.5, 99.0, 450.5], [330.5, 99.0, 390.5]);
    let route = route.unwrap().unwrap();
    for [x, y, z] in route.points() {
        let hit = world.raycast([x, y + 0.9, z], [0.0, -1.0, 0.0], 3.0).unwrap().unwrap();
        assert!((hit.distance - 0.9).abs() < 0.4, "{x} {y} {z}: {hit:?}");
    }
}

#[test]
fn a_wide_unit_needs_a_wide_gap() {
    let mut world = world_of("fill 0,0,0 30,0,30 grass\nfill 16,1,0 16,3,30 stone");
    for gap in 1..=4 {
        edit(&mut world, &format!("erase 16,1,14 16,3,{}", 13 + gap));
        for width in 1..=5 {
            let found = route(&world, Unit::new(width.into(), 1.0), [4, 1, 4], [26, 1, 26]);
            assert_eq!(found.is_some(), width <= gap, "{width} through {gap}");
        }
    }
}

#[test]
fn tags_and_maps_give_costs() {
    let mut world = world_of("fill 0,0,0 60,0,20 grass\npath main road 2,2 2,9 58,9 58,2");
    assert_eq!(route(&world, Unit::default(), [2, 1, 2], [58, 1, 2]).unwrap().cost(), 56.0);
    let liked = route(&world, Unit::default().with_cost("road", 0.25), [2, 1, 2], [58, 1, 2]).unwrap();
    assert!(passes(&liked, [30, 1, 9]) && liked.cost() <= 17.5);
    assert!(liked.smoothed().iter().all(|point| point[0] < 4.0 || point[0] > 57.0 || point[2] == 9.5));

    let danger = world.open_map::<SparseChunk<u8>>("danger").unwrap();
    let wary = Unit::default().with_map_cost(danger, |level| f64::from(*level));
    let mut navigator = Navigator::new(&mut world, wary).unwrap();
    let before = navigator.route([2, 1, 2], [58, 1, 2]).unwrap().unwrap();
    world.apply(&Transaction::new().fill(danger, CellBox::new([30, 0, 0], [31, 0, 14]), 200)).unwrap();
    navigator.update(&mut world);
    assert!(!navigator.is_current(&before));
    let after = navigator.route([2, 1, 2], [58, 1, 2]).unwrap().unwrap();
    assert!(after.cells().iter().all(|cell| cell.x != 30 || cell.z > 14));
    let mut broken = Navigator::new(&mut world, Unit::default().with_map_cost(danger, |_| f64::NAN)).unwrap();
    assert!(broken.route([30, 1, 2], [58, 1, 2]).unwrap_err().to_string().ends_with("not NaN"));
}

#[test]
fn a_smoothed_route_is_straight_in_the_open_and_clear_of_corners() {
    let mut world = world_of("fill 0,0,0 40,0,40 grass");
    let open = route(&world, Unit::default(), [1, 1, 1], [38, 1, 17]).unwrap();
    assert_eq!(open.smoothed(), [[1.5, 1.0, 1.5], [38.5, 1.0, 17.5]]);
    edit(&mut world, "fill 15,1,0 20,3,25 stone");
    let points = route(&world, Unit::default(), [1, 1, 1], [38, 1, 17]).unwrap().smoothed();
    assert!(points.len() <= 6, "{points:?}");
    for ([a, b], step) in points.array_windows().flat_map(|ends| (0..=100).map(move |step| (ends, step))) {
        let [x, z] = [0, 2].map(|i| a[i] + (b[i] - a[i]) * f64::from(step) / 100.0);
        assert!((x - x.clamp(15.0, 21.0)).hypot(z - z.min(26.0)) > 0.48, "{x} {z}");
    }
}

#[test]
fn the_ends_of_space_and_oblong_cells_are_like_any_other() {
    for corner in [i32::MIN, i32::MAX - 40] {
        let mut world =
            World::with_settings(Settings::default().with_cell_size([1.0, 0.5, 3.0]), Tileset::starter())
                .unwrap();
        let ground = CellBox::new([corner; 3], [corner + 40, corner, corner + 40]);
        world.apply(&Transaction::new().fill(Slot::Body, ground, world.tile("grass").unwrap())).unwrap();
        let cost = |x, z| {
            route(&world, Unit::default(), [corner, corner + 1, corner], [corner + x, corner + 1, corner + z])
        };
        assert_eq!([cost(40, 0), cost(0, 40)].map(|route| route.unwrap().cost()), [40.0, 120.0]);
    }
}

#[test]
fn bad_questions_get_clear_errors() {
    let world = world_of("fill 0,0,0 8,0,8 grass");
    let refusal = |unit| Navigator::of_view(world.view(), unit).unwrap_err().to_string();
    assert_eq!(refusal(Unit::new(0.0, 1.0)), "a unit's width must be above 0 and at most 16, not 0");
    assert_eq!(refusal(Unit::default().with_step(f64::NAN)), "a unit's step must be 0 or more, not NaN");
    assert!(refusal(Unit::new(1.0, -1.0)).contains("height"));
    assert!(refusal(Unit::default().with_cost("road", 0.0)).starts_with("the cost of `road`"));
    let mut navigator = Navigator::of_view(world.view(), Unit::default()).unwrap();
    let far = CellPos::new(i32::MAX, 0, i32::MIN);
    assert!(matches!(navigator.route([0, 1, 0], far), Err(NavError::Outside(cell)) if cell == far));
    assert!(matches!(
        navigator.route([0, 1, 0], [4, 7, 4]),
        Err(NavError::NoFooting { nearest: Some(1), .. })
    ));
    for bad in [f64::NAN, f64::INFINITY, 1e300] {
        assert!(matches!(navigator.route([0.5, bad, 0.5], [4, 1, 4]), Err(NavError::NoCell(_))));
    }
    assert!(matches!(navigator.flow([4, 1, 4], f64::NAN), Err(NavError::Range { .. })));
}

#[test]
fn the_places_of_a_column_are_listed_from_the_bottom_up() {
    let world = world_of("fill -1,0,0 1,0,0 grass\nfill 0,3,0 0,3,0 stone\nfill 1,1,0 1,1,0 tree.oak");
    let mut navigator = Navigator::of_view(world.view(), Unit::default()).unwrap();
    let places = navigator.places(tilecraft::brush::Rect::new([-4, -4], [4, 4])).unwrap();
    assert_eq!(places, [[-1, 1, 0], [0, 1, 0], [0, 4, 0]].map(|cell| (cell.into(), cell[1].into())));
    assert_eq!(navigator.places(tilecraft::brush::Rect::EMPTY).unwrap(), []);
    assert!(matches!(navigator.places(tilecraft::brush::Rect::EVERYWHERE), Err(NavError::TooFar(_))));
}
