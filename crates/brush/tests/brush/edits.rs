//! Editing networks, and hit tests.

use crate::site::{Site, points};
use tilecraft_brush::{Column, Course, Rect};

fn bend() -> Site {
    let mut site = Site::flat("");
    site.path("road", "-2,-1 1,-1 1,1");
    site
}

fn edges(site: &Site) -> Vec<String> {
    let edges = site.brushes.edges_in(Rect::EVERYWHERE);
    edges.into_iter().map(|edge| format!("{} {}", edge.ends()[0].at, edge.ends()[1].at)).collect()
}

#[test]
fn dragging_an_edge_stretches_its_neighbours() {
    let mut site = bend();
    site.edit(|edit| edit.move_edge(edit.edge_at("road", [1, 0])?.id(), [2, 0]));
    site.check_plan(1, [-2, -1], "╶────┐ .....│ .....╵");
}

#[test]
fn a_branch_splits_its_edge_so_that_the_junction_can_be_dragged() {
    let mut site = bend();
    site.edit(|edit| edit.branch("road", [-1, -1], [-1, 1]));
    site.check_plan(1, [-2, -1], "╶┬─┐ .│.│ .╵.╵");
    site.edit(|edit| edit.move_node(edit.node_at("road", [-1, -1])?, [0, -1]));
    assert_eq!(edges(&site), ["-2,-1 0,-1", "-1,1 0,-1", "0,-1 1,-1", "1,-1 1,1"]);
}

#[test]
fn a_path_joins_only_where_it_shares_a_column_and_a_level() {
    let mut site = bend();
    site.edit(|edit| {
        edit.add_path("road", "road", &points("1,1 5,1"))?;
        edit.add_path("road", "road", &points("3,1 3,4 1,5,1"))
    });
    assert_eq!(edges(&site), ["-2,-1 1,-1", "1,-1 1,1", "1,1 3,1", "1,5,1 3,4", "3,1 3,4", "3,1 5,1"]);
    assert_eq!(site.store.snapshot().of_type("brush.node").count(), 7);
}

#[test]
fn nodes_are_joined_and_deleted_and_none_is_left_alone() {
    let mut site = bend();
    site.edit(|edit| edit.delete_node(edit.node_at("road", [1, -1])?));
    assert_eq!(edges(&site), ["-2,-1 1,1"]);
    site.path("road", "4,1 9,1")
        .edit(|edit| edit.join_nodes(edit.node_at("road", [1, 1])?, edit.node_at("road", [4, 1])?));
    assert_eq!(edges(&site), ["-2,-1 1,1", "1,1 9,1"]);
    site.edit(|edit| edit.delete_edge(edit.edge_at("road", [5, 1])?.id()));
    assert_eq!(site.store.snapshot().of_type("brush.node").count(), 2);
    site.edit(|edit| edit.remove("road"));
    assert!(site.store.snapshot().is_empty() && site.overlay().is_empty());
}

#[test]
fn turning_a_network_turns_its_tiles_bends_included() {
    let mut site = Site::flat("");
    site.path("road", "0,0 2,1")
        .edit(|edit| edit.set_course(edit.edge_at("road", [0, 0])?.id(), Some(Course::BendX)));
    for (corner, expected) in
        [([0, -2], "┌╴ │. ╵."), ([-2, -1], "╷.. └─╴"), ([-1, 0], ".╷ .│ ╶┘"), ([0, 0], "╶─┐ ..╵")]
    {
        site.edit(|edit| edit.turn("road", Column::new(0, 0), 1));
        site.check_plan(1, corner, expected);
    }
}

#[test]
fn a_copy_has_a_life_of_its_own() {
    let mut site = bend();
    site.edit(|edit| {
        edit.duplicate("road", "copy")?;
        edit.offset("copy", [5, 0, 0])?;
        edit.set_style("copy", "rail")?;
        edit.move_node(edit.node_at("copy", [6, 1])?, [6, 0])
    });
    site.check_plan(1, [-2, -1], "╶──┐.╺━━┓ ...│....╹ ...╵.....");
}

#[test]
fn hit_tests_find_the_nearest_node_and_edge() {
    let site = bend();
    let node = |column: [i32; 2], radius| {
        site.brushes.node_near(column, radius).map(|(node, _)| node.at.to_string())
    };
    assert_eq!((node([2, -2], 2), node([2, -2], 1)), (Some("1,-1".into()), None));
    let edge = |column: [i32; 2], radius| {
        site.brushes.edge_near(column, radius).map(|(edge, at)| (edge.columns().count(), at))
    };
    assert_eq!((edge([-1, -4], 3), edge([-1, -4], 2)), (Some((4, Column::new(-1, -1))), None));
}

#[test]
fn two_drags_of_different_corners_apply_in_either_order() {
    let mut site = bend();
    let drags = [([-2, -1], [-4, -1]), ([1, 1], [1, 0])].map(|(from, to)| {
        let mut edit = site.brushes.edit(&mut site.ids);
        edit.move_node(edit.node_at("road", from).unwrap(), to).unwrap();
        edit.finish()
    });
    drags.iter().rev().for_each(|drag| drop(site.apply(drag)));
    site.check_plan(1, [-4, -1], "╶────┐ .....╵");
}
