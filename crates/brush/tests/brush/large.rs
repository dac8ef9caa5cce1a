//! Pieces of more than one cell, and edges with styles of their own.

use crate::along::DRESSED;
use crate::site::Site;
use tilecraft_brush::*;
use tilecraft_grid::{Face, Slot};

fn highway(through: &str) -> Site {
    let mut site = Site::flat(DRESSED);
    site.path("highway", through);
    site
}

/// Draws the paths from above: a digit for each column of a piece that has that many along its longer side.
#[track_caller]
fn check(site: &Site, expected: &str) {
    let expected: Vec<_> = expected.split_whitespace().collect();
    let mut drawn = vec![vec!['.'; expected[0].len()]; expected.len()];
    for (at, tile) in ["highway", "road", "fallback"].into_iter().flat_map(|prefix| site.all(prefix)) {
        let kind = &site.brushes.rules().kinds()[tile.kind()];
        let glyph = if kind.name == "fallback" { '!' } else { char::from(b'0' + kind.footprint[2]) };
        for Column { x, z } in Rect::from(kind.cells_at(at.into(), tile.orientation()).unwrap()).columns() {
            assert_eq!(
                std::mem::replace(&mut drawn[z as usize][x as usize], glyph),
                '.',
                "{x},{z} is taken twice"
            );
        }
    }
    assert_eq!(Vec::from_iter(drawn.iter().map(String::from_iter)), expected);
}

#[test]
fn a_corner_is_as_large_as_its_arms_allow() {
    check(&highway("0,0 7,0 7,6 0,6 0,0"), "33311333 333..333 333..333 1......1 333..333 333..333 33311333");
    check(&highway("0,0 5,0 5,3 11,3"), "111122...... ....22...... .....22..... .....2211111");
    check(&highway("0,0 5,0 5,1 9,1"), "111111.... .....11111");
    // A corner that is kept small by its other arm leaves the straights to its neighbour.
    check(&highway("0,0 5,0 5,3 6,3"), "111333. ...333. ...333. .....11");
}

#[test]
fn a_corner_shrinks_for_whatever_is_inside_it_or_crosses_an_arm() {
    let mut site = highway("0,0 5,0 5,4");
    site.fill([3, 1, 2], [3, 1, 2], "rock.large");
    check(&site, "111122 ....22 .....1 .....1 .....1");
    site.path("rail", "4,-3 4,0");
    check(&site, "1111.1 .....1 .....1 .....1 .....1");
    assert_eq!(site.faults(), [""; 0]);
}

#[test]
fn a_corner_with_no_room_and_a_path_through_a_curve_are_diagnostics() {
    let mut site = Site::flat(&format!(
        "{DRESSED}[styles.track]\ntype = 'path'\nstraight = 'road.straight'\ncorner = 'highway.corner.3'"
    ));
    site.path("track", "0,0 1,0 1,5");
    assert_eq!(
        site.faults(),
        ["brush `track` at 1,1,0: no `corner` piece of the style is small enough to fit here"]
    );
    let mut site = highway("0,0 5,0 5,4");
    site.path("road", "4,-3 4,1");
    assert_eq!(site.faults().len(), 2, "{:?}", site.faults());
}

#[test]
fn a_long_ramp_ends_at_the_step_and_long_bridges_fill_a_span() {
    let mut site = highway("0,0 24,0");
    site.fill([6, 1, -9], [40, 1, 9], "grass");
    site.fill([13, -6, -9], [19, 1, 9], "water");
    check(&site, "1111221111111333333111111");
    let ramp = site.get(Slot::Body, [4, 1, 0]).unwrap();
    assert_eq!(
        (site.name(Some(ramp)), ramp.orientation().apply_face(Face::PosZ)),
        ("highway.ramp", Face::PosX)
    );
    assert_eq!(site.name(site.get(Slot::Body, [19, 2, 0])), "highway.bridge");

    let mut site = highway("-50,0 50,0");
    site.fill([-40, -3, -9], [40, 0, 9], "water");
    assert_eq!((site.all("highway.bridge.3").len(), site.all("highway.bridge").len()), (26, 26 + 3));
}

#[test]
fn an_edge_may_have_another_style_with_a_piece_between() {
    let mut site = Site::flat(DRESSED);
    site.path("road", "0,0 3,0 9,0 14,0");
    let style = |site: &mut Site, at: [i32; 2], style| {
        site.try_edit(|edit| edit.set_edge_style(edit.edge_at("road", at)?.id(), style))
    };
    style(&mut site, [5, 0], Some("highway")).unwrap();
    site.edit(|edit| edit.split_edge(edit.edge_at("road", [6, 0])?.id(), [6, 0]));
    let names: Vec<_> = (3..10).map(|x| site.name(site.get(Slot::Body, [x, 1, 0]))).collect();
    let [road, join, fast] = ["road.straight", "highway.join", "highway.straight"];
    assert_eq!(names, [road, join, fast, fast, fast, join, road]);
    let fronts =
        [4, 8].map(|x| site.get(Slot::Body, [x, 1, 0]).unwrap().orientation().apply_face(Face::PosZ));
    assert_eq!(fronts, [Face::NegX, Face::PosX]);

    style(&mut site, [12, 0], Some("street")).unwrap();
    assert!(site.all("house").len() >= 2 && site.all("house").keys().all(|at| at[0] >= 10));
    let refused = style(&mut site, [12, 0], Some("avenue")).unwrap_err().to_string();
    assert!(refused.contains("no style `avenue` for an edge of this network"), "{refused}");
    site.edit(|edit| edit.set_style("road", "avenue"));
    assert!(site.faults()[0].contains("which is not a path of the same width"), "{:?}", site.faults());
}
