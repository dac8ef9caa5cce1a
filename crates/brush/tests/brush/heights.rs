//! Paths in three dimensions, seen from the side.

use crate::site::Site;
use std::collections::BTreeSet;
use tilecraft_grid::Slot;

/// Ground with one digit for the height of each column from X = -8, level beyond both ends.
fn profile(heights: &str) -> Site {
    let (mut site, heights) = (Site::empty(""), heights.as_bytes());
    for x in -60..=60 {
        let height = heights[(x + 8).clamp(0, heights.len() as i32 - 1) as usize];
        if let Some(y) = char::from(height).to_digit(36) {
            site.fill([x, -4, -20], [x, y as i32, 20], "dirt");
            site.fill([x, y as i32, -20], [x, y as i32, 20], "grass");
        }
    }
    site
}

#[test]
fn a_step_gets_a_ramp_and_the_road_follows_when_the_ground_is_edited() {
    let mut site = profile("00000000111111110");
    site.path("road", "-4,0 11,0").check_side(
        0,
        [-4, 2],
        r"
        ....────────....
        ╶──/gggggggg\──╴
        gggg########gggg",
    );
    site.fill([0, 1, -20], [0, 1, 20], "empty");
    site.check_side(
        0,
        [-4, 2],
        r"
        .....───────....
        ╶───/ggggggg\──╴",
    );
}

#[test]
fn rough_ground_is_graded_and_keeps_its_grass() {
    profile("11111211011121111").path("road", "-7,0 7,0").check_side(
        0,
        [-7, 2],
        "
        ╶─────────────╴
        ggggggggggggggg
        ###############",
    );
}

#[test]
fn a_cliff_is_spread_over_cut_and_fill() {
    let mut site = profile("000000004");
    site.path("road", "-7,0 6,0").check_side(
        0,
        [-7, 5],
        "
        .........────╴
        .......─/ggggg
        ....../gg#####
        ....─/g#######
        ╶──/gg########",
    );
    assert_eq!(site.faults(), [""; 0]);
}

#[test]
fn a_rail_climbs_more_gently_than_a_road() {
    let mut site = profile("000001234");
    let ramps: Vec<_> =
        site.path("rail", "-20,0 20,0").all("rail.ramp").into_keys().map(|cell| cell[0]).collect();
    assert_eq!(ramps.len(), 4);
    assert!(ramps.windows(2).all(|pair| pair[1] - pair[0] >= 2), "{ramps:?}");
}

#[test]
fn a_ravine_and_a_void_get_bridges() {
    profile("4444440000444444").path("road", "-4,0 3,0").check_side(
        0,
        [-4, 5],
        "
        ╶─════─╴
        ggI.I.gg
        ##I.I.##
        ##I.I.##
        ##I.I.##
        ##gggg##",
    );
    profile("444444....444444").path("road", "-4,0 3,0").check_side(
        0,
        [-4, 5],
        "
        ╶─════─╴
        gg....gg",
    );
}

#[test]
fn a_low_hill_gets_a_cutting_with_sloped_sides_and_a_high_one_a_tunnel() {
    let mut site = profile("0000003333000000");
    site.path("road", "-4,0 3,0").check_side(
        0,
        [-4, 2],
        "
        ........
        ╶──────╴
        gggggggg",
    );
    site.check_side(
        1,
        [-4, 2],
        "
        ........
        ..gggg..
        gg####gg",
    );
    profile("0000006666000000").path("road", "-4,0 3,0").check_side(
        0,
        [-4, 3],
        "
        ..####..
        ........
        ╶──────╴",
    );
}

#[test]
fn a_wide_river_is_sunk_in_sand_and_bridged_on_piers() {
    let mut site = Site::flat("");
    let river = site.path("river.wide", "0,-20 0,20").cells();
    site.path("road", "-5,0 5,0").check_side(
        0,
        [-5, 1],
        "
        ╶──═════──╴
        ggsI.I.Isgg
        ###~~~~~###
        ###s~~~s###
        ####sss####",
    );
    let cells = site.cells();
    assert!(river.iter().filter(|(_, tile)| tile.is_some()).all(|(cell, tile)| cells[cell] == *tile));
}

#[test]
fn a_bridge_that_steps_sideways_over_water_stays_level() {
    let levels = |site: &Site| BTreeSet::from_iter(site.all("road").into_keys().map(|cell| cell[1]));
    for through in ["-28,-10 28,10", "-28,-28 28,28", "-9,-4 0,-4 0,4 9,4"] {
        let mut river = Site::flat("");
        river.path("river.wide", "0,-40 0,40").path("road", through);
        assert_eq!(levels(&river), [1].into(), "{through}");

        let mut gorge = Site::flat("");
        gorge.fill([-4, -2, -40], [4, 0, 40], "empty");
        gorge.fill([-4, -3, -40], [4, -3, 40], "water");
        assert_eq!(levels(gorge.path("road", through)), [1].into(), "{through}");
        assert_eq!(gorge.faults(), [""; 0]);
    }
    // A causeway that only passes a cliff stays on the water.
    let mut shore = Site::empty("");
    shore.fill([-40, 0, -40], [40, 0, 40], "water");
    shore.fill([2, 0, -40], [40, 4, 40], "grass");
    assert_eq!(levels(shore.path("road", "0,-20 0,20")), [1].into());
}

#[test]
fn a_river_carves_its_bed_and_falls_down_steps() {
    profile("2222252221111").path("river", "-6,0 4,0").check_side(
        0,
        [-6, 3],
        r"
        ...........
        ╶─────\....
        #######───╴",
    );
}

#[test]
fn a_river_ends_where_it_meets_a_lake() {
    let mut site = Site::flat("");
    site.area("lake", "lake", "rect 0,-5 9,5").path("river", "-4,0 4,0").check_plan(0, [-4, 0], "╶───~~~~~");
}

#[test]
fn a_road_two_cells_above_another_gets_no_junction() {
    let mut site = Site::flat("");
    site.path("road", "0,-5 0,5").path("road", "-2,3,0 2,3,0").check_side(
        0,
        [-2, 3],
        "
        ╶═══╴
        I...I
        I.│.I",
    );
    site.path("road", "-2,1,3 2,1,3").check_side(3, [-2, 1], "╶─┼─╴");
    assert_eq!(site.faults(), [""; 0]);
    site.path("road", "-2,2,-3 2,2,-3");
    assert_eq!(site.faults(), ["brush `road` at 0,2,-3: another path passes only one cell above or below"]);
}

#[test]
fn a_road_bridges_a_rail_in_a_cutting_and_passes_under_one_on_a_viaduct() {
    Site::flat("").path("rail", "0,-2,-9 0,-2,9").path("road", "-9,0 9,0").check_side(0, [0, 1], "═ . . ┃");
    Site::flat("").path("rail", "0,4,-9 0,4,9").path("road", "-9,0 9,0").check_side(0, [0, 4], "║ . . ─");
}

#[test]
fn a_road_comes_down_from_a_fixed_node_to_the_ground() {
    Site::flat("").path("road", "-4,3,0 4,0").check_side(
        0,
        [-4, 3],
        r"
        ╶═.......
        I.\═.....
        I.I.\───╴",
    );
}

#[test]
fn what_is_too_steep_is_marked_and_leaves_no_gap() {
    for mut site in [profile("00000000z"), Site::flat("")] {
        let through =
            if site.get(Slot::Body, [5, 9, 0]).is_some() { "-20,0 20,0" } else { "-20,1,0 -16,20,0 20,20,0" };
        site.path("road", through);
        let (marks, faults) = (site.all("fallback"), site.faults());
        assert!(!marks.is_empty() && marks.len() == faults.len(), "{faults:?}");
        assert!(faults.iter().all(|fault| fault.contains("too steep")), "{faults:?}");
        let mut columns: Vec<_> =
            site.all("road").into_keys().chain(marks.into_keys()).map(|cell| cell[0]).collect();
        columns.sort_unstable();
        assert!(columns.into_iter().eq(-20..=20));
    }
}

#[test]
fn a_world_with_no_ground_gets_plain_pieces_at_height_zero() {
    Site::empty("").path("road", "-2,0 2,0").check_side(0, [-2, 0], "╶───╴");
}

#[test]
fn imported_cubes_are_ground() {
    let mut site = Site::empty("");
    site.fill([-9, 6, -9], [9, 7, 9], "imported");
    site.path("road", "-2,0 2,0").area("wood", "forest", "rect -9,-9 9,9").check_side(0, [-2, 8], "╶───╴");
    assert!(site.all("tree").len() > 10);
}
