//! Asking a network for the way.

use crate::site::Site;
use tilecraft_brush::{Point, Route};
use tilecraft_grid::Slot;

fn route(site: &Site, from: &str, to: &str) -> Option<Route> {
    site.brushes.route("road", from.parse::<Point>().unwrap(), to.parse::<Point>().unwrap())
}

fn nodes(route: &Route) -> String {
    route.nodes().iter().map(|node| node.at.to_string()).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_shorter_way_round_a_loop_is_taken() {
    let mut site = Site::flat("");
    site.path("road", "0,0 10,0 10,10 0,10 0,0");
    let found = route(&site, "8,0", "7,10").unwrap();
    assert_eq!((found.length(), found.columns().count(), nodes(&found)), (15, 16, "10,0 10,10".into()));
    assert_eq!(nodes(&route(&site, "2,0", "0,10").unwrap()), "0,0 0,10");
    assert_eq!(route(&site, "3,0", "3,0").unwrap().columns().count(), 1);
    assert_eq!(route(&site, "3,1", "3,0"), None);
}

#[test]
fn a_route_turns_where_edges_cross_on_one_level_but_not_under_a_viaduct() {
    let mut site = Site::flat("");
    site.path("road", "-5,0 5,0").path("road", "0,-5 0,5").path("road", "3,4,-5 3,4,5");
    assert_eq!(
        route(&site, "-5,0", "0,5").map(|found| (found.length(), nodes(&found))),
        Some((10, "-5,0 0,5".into()))
    );
    assert_eq!(route(&site, "-5,0", "3,4,5"), None);
}

#[test]
fn the_cells_of_a_route_are_those_of_its_pieces() {
    let mut site = Site::flat("");
    site.fill([10, 1, -60], [60, 3, 60], "grass");
    site.path("river.wide", "-20,-50 -20,50").path("road", "-55,0 30,0 30,20 0,7,20 0,7,-9");
    let cells = site.brushes.route_cells(&route(&site, "-55,0", "0,7,-9").unwrap(), &site.base);
    assert!(cells.iter().all(|cell| site.name(site.get(Slot::Body, cell.to_array())).starts_with("road")));
    assert_eq!(cells.len(), site.all("road").len());
}
