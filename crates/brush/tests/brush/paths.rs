//! Paths on level ground: which piece goes where.

use crate::site::{Site, points};
use tilecraft_brush::Course;

#[test]
fn every_pattern_of_neighbours_gets_its_piece_on_either_side_of_zero() {
    for x in [-1, 0] {
        for (pattern, expected) in ".╵╶└╷│┌├╴┘─┴┐┤┬┼".chars().enumerate() {
            let mut site = Site::flat("");
            for (bit, [dx, dz]) in [[0, -2], [2, 0], [0, 2], [-2, 0]].into_iter().enumerate() {
                if pattern >> bit & 1 == 1 {
                    site.path("road", &format!("{x},{x} {},{}", x + dx, x + dz));
                }
            }
            site.check_plan(1, [x, x], &expected.to_string());
        }
    }
}

#[test]
fn parallel_roads_stay_apart_and_crossing_ones_join() {
    Site::flat("").path("road", "-1,-2 -1,2").path("road", "0,-2 0,2").path("road", "-3,1 2,1").check_plan(
        1,
        [-3, -2],
        "
        ..╷╷..
        ..││..
        ..││..
        ╶─┼┼─╴
        ..╵╵..",
    );
}

#[test]
fn an_edge_is_a_staircase_or_has_one_bend_whichever_way_it_is_drawn() {
    for ends in ["-4,0 4,2", "4,2 -4,0"] {
        let mut site = Site::flat("");
        site.path("road", ends).check_plan(
            1,
            [-4, 0],
            "
            ╶───┐....
            ....│....
            ....└───╴",
        );
        site.edit(|edit| edit.set_course(edit.edge_at("road", [4, 2])?.id(), Some(Course::BendZ)));
        site.check_plan(
            1,
            [-4, 0],
            "
            ╷........
            │........
            └───────╴",
        );
    }
    Site::flat("").path("river", "-6,0 6,6").check_plan(
        0,
        [-6, 0],
        "
        ╶──┐ggggggggg
        ggg│ggggggggg
        ggg│ggggggggg
        ggg└─────┐ggg
        ggggggggg│ggg
        ggggggggg│ggg
        ggggggggg└──╴",
    );
}

#[test]
fn a_road_crosses_a_rail_and_bridges_a_river_whichever_came_first() {
    let paths = [("road", "-4,0 4,0"), ("rail", "-2,-1 -2,1"), ("river", "2,-1 2,1")];
    for order in [[0, 1, 2], [2, 1, 0]] {
        let mut site = Site::flat("");
        for (style, through) in order.map(|i| paths[i]) {
            site.path(style, through);
        }
        site.check_plan(
            1,
            [-4, -1],
            "
            ..╻......
            ╶─╂───═─╴
            ..╹......",
        );
        site.check_plan(0, [1, -1], "g╷g g│g g╵g");
        assert_eq!(site.faults(), [""; 0]);
    }
}

#[test]
fn a_rail_moved_above_the_road_in_the_order_makes_the_same_crossing() {
    let mut site = Site::flat("");
    site.path("road", "-1,0 1,0").path("rail", "0,-1 0,1").edit(|edit| edit.set_rank("rail", Some(450)));
    site.check_plan(1, [-1, 0], "╶╂╴");
}

#[test]
fn two_networks_of_one_style_meet_in_a_junction_at_any_ranks() {
    for rank in [None, Some(401)] {
        let mut site = Site::flat("");
        site.path("road", "-2,0 2,0").edit(|edit| {
            edit.add_path("other", "road", &points("0,-2 0,0"))?;
            edit.set_rank("other", rank)
        });
        site.check_plan(1, [-2, -1], "..│.. ╶─┴─╴");
    }
}

#[test]
fn a_junction_with_no_tile_shows_the_fallback_and_says_where() {
    let mut site = Site::flat("[styles.lane]\ntype = 'path'\nstraight = 'road.straight'");
    site.path("rail", "0,-2 0,0 2,0")
        .path("road", "-2,0 0,0")
        .path("lane", "-2,2 2,2")
        .path("lane", "0,2 0,3");
    site.check_plan(
        1,
        [-2, 0],
        "
        ╶─!━╸
        .....
        ──!──",
    );
    assert_eq!(
        site.faults(),
        [
            "brush `road` at 0,1,0: no tile for this junction",
            "brush `lane` at 0,1,2: the style has no `tee` piece"
        ]
    );
}

#[test]
fn a_wide_road_has_kerbs_all_round() {
    Site::flat("").path("avenue", "-3,0 1,0 1,3").check_plan(
        1,
        [-4, -1],
        "
        ▛▔▔▔▔▔▜
        ▏ooooo▕
        ▙▁▁▁▖o▕
        ....▏o▕
        ....▏o▕
        ....▙▁▟",
    );
}

#[test]
fn variants_follow_their_weights_and_stay_put_when_the_road_grows() {
    let mut site = Site::flat(
        "[styles.lane]\ntype = 'path'\nstraight = [{ kind = 'road.straight', weight = 4 }, 'rail.straight']",
    );
    let short = site.path("lane", "-50,0 50,0").all("rail");
    assert!((10..=30).contains(&short.len()), "{}", short.len());
    site.edit(|edit| edit.move_node(edit.node_at("lane", [-50, 0])?, [-59, 0]));
    assert!(site.all("rail").into_iter().filter(|(cell, _)| cell[0] >= -50).eq(short));
}

#[test]
fn a_base_turn_makes_up_for_a_kit_that_faces_another_way() {
    let style = "[styles.lane]\ntype = 'path'\nstraight = { kind = 'road.straight', turn = 1 }";
    Site::flat(style).path("lane", "-1,0 1,0").check_plan(1, [-1, 0], "│││");
}
