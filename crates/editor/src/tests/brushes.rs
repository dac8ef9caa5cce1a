//! Laying and dragging brushes, and the list of layers.

use super::{Hand, errors, kind_in, on};
use crate::layers::LayerEdit;
use crate::selection::{Selection, Tweak};
use crate::tools::{AreaShape, ToolKind};
use tilecraft::brush::Shape;
use tilecraft::morsels::ObjectId;
use tilecraft::{CellBox, Slot};

const CORNER: &str = "path main road -8,0 4,0 4,8\n";

fn names(hand: &Hand) -> Vec<&str> {
    hand.document.world().brushes().brushes().into_iter().map(|brush| brush.name()).collect()
}

fn id(hand: &Hand, name: &str) -> ObjectId {
    hand.document.world().brushes().brush(name).unwrap().id()
}

fn shape(hand: &Hand, name: &str) -> Shape {
    hand.document.world().brushes().brush(name).unwrap().shape().unwrap().clone()
}

#[test]
fn tiles_bridge_and_trees_follow_during_a_drag_which_is_one_step() {
    let mut hand = Hand::on_field(
        "path stream river 0,-15 0,14\narea woods forest --rect -15,-15 14,14\npath main road -8,0 8,0",
    );
    let lane = CellBox::new([-8, 0, 6], [8, 0, 6]);
    assert_eq!(hand.kind([0, 0, 0]), "road.bridge");
    assert!(hand.count(Slot::Body, lane, "tree.") > 0);

    hand.down(on(4, 0));
    hand.go(on(4, 3));
    assert_eq!(hand.kind([0, 0, 3]), "road.bridge");
    hand.go(on(4, 6));
    assert_eq!(hand.kind([0, 0, 6]), "road.bridge");
    assert_eq!(hand.count(Slot::Body, lane, "road."), 17);
    assert_ne!(hand.kind([0, 0, 3]), "road.bridge");
    hand.up();

    assert_eq!(hand.steps(), ["Move edge"]);
    hand.step_back(1);
    assert_eq!(hand.kind([0, 0, 0]), "road.bridge");
    assert_eq!(hand.count(Slot::Body, lane, "road."), 0);
}

#[test]
fn a_node_is_dragged_and_escape_takes_the_drag_back() {
    let mut hand = Hand::on_field(CORNER);
    hand.down(on(4, 8));
    hand.go(on(4, 12));
    assert_eq!(hand.kind([4, 0, 12]), "road.end");
    hand.escape();
    hand.up();
    assert_eq!((hand.kind([4, 0, 8]), hand.kind([4, 0, 12])), ("road.end".into(), String::new()));
    assert!(hand.steps().is_empty());
}

#[test]
fn a_click_selects_and_changes_nothing() {
    let mut hand = Hand::on_field(CORNER);
    hand.stroke(&[on(4, 0)]);
    assert!(matches!(hand.selection, Selection::Node { .. }));
    assert!(hand.steps().is_empty() && !hand.document.is_unsaved());
}

#[test]
fn ctrl_pulls_one_branch_out_of_an_edge_wherever_the_pointer_has_been() {
    let mut hand = Hand::on_field(CORNER);
    hand.pointer.ctrl = true;
    hand.stroke(&[on(-3, 0), on(-3, 6), on(-3, -5)]);
    assert_eq!(
        [hand.kind([-3, 0, 0]), hand.kind([-3, 0, -5]), hand.kind([-3, 0, 4])],
        ["road.tee", "road.end", ""]
    );
    assert_eq!(hand.steps(), ["Pull a branch"]);
}

#[test]
fn shift_moves_the_whole_network() {
    let mut hand = Hand::on_field(CORNER);
    hand.pointer.shift = true;
    hand.stroke(&[on(-3, 0), on(-2, 1), on(-1, 3)]);
    assert_eq!(
        [hand.kind([-6, 0, 3]), hand.kind([6, 0, 3]), hand.kind([6, 0, 11])],
        ["road.end", "road.corner", "road.end"]
    );
    assert_eq!(hand.kind([4, 0, 0]), "");
}

#[test]
fn a_double_click_adds_a_node_and_a_node_dropped_on_another_joins_it() {
    let mut hand = Hand::on_field(CORNER);
    hand.stroke(&[on(-3, 0)]);
    hand.stroke(&[on(-3, 0)]);
    assert_eq!((hand.handles().nodes().count(), hand.steps()), (4, vec!["Add node"]));
    hand.stroke(&[on(4, 0), on(4, 8)]);
    assert_eq!(hand.handles().nodes().count(), 3);
}

#[test]
fn a_path_is_clicked_out_and_joins_the_network_that_it_ends_on() {
    let mut hand = Hand::on_field(CORNER);
    hand.set_tool(ToolKind::Path);
    [on(-10, -8), on(-2, -8), on(-2, 0)].into_iter().for_each(|point| hand.stroke(&[point]));
    assert_eq!(
        [hand.kind([-10, 0, -8]), hand.kind([-2, 0, -8]), hand.kind([-2, 0, 0])],
        ["road.end", "road.corner", "road.tee"]
    );
    assert_eq!(hand.steps(), ["Lay path"; 2]);

    // It has arrived, so the next click begins another.
    hand.stroke(&[on(10, -8)]);
    assert_eq!(hand.steps().len(), 2);
}

#[test]
fn a_path_that_begins_on_a_network_is_a_part_of_it() {
    let mut hand = Hand::on_field(CORNER);
    hand.set_tool(ToolKind::Path);
    hand.stroke(&[on(4, 0)]);
    hand.stroke(&[on(12, 0)]);
    assert_eq!(hand.kind([4, 0, 0]), "road.tee");
    assert_eq!(names(&hand), ["main"]);
}

#[test]
fn an_area_is_dragged_out_and_its_border_is_dragged() {
    let mut hand = Hand::on_field("");
    hand.set_tool(ToolKind::Area);
    hand.stroke(&[on(-10, -10), on(-5, -5), on(0, 2)]);
    assert_eq!(shape(&hand, "forest"), Shape::rect([-10, -10], [0, 2]));
    let east = CellBox::new([2, 0, -10], [10, 0, 2]);
    assert_eq!(hand.count(Slot::Body, east, "tree."), 0);

    hand.set_tool(ToolKind::Move);
    hand.down(on(0, -4));
    hand.go(on(10, -2));
    assert!(hand.count(Slot::Body, east, "tree.") > 5);
    hand.up();
    hand.stroke(&[on(-10, -10), on(-12, -7)]);
    assert_eq!(shape(&hand, "forest"), Shape::rect([-12, -7], [10, 2]));
    assert_eq!(hand.steps(), ["Reshape area", "Reshape area", "Draw area"]);
}

#[test]
fn circles_and_lassos_are_drawn() {
    let mut hand = Hand::on_field("");
    hand.set_tool(ToolKind::Area);
    hand.kit.area_shape = AreaShape::Circle;
    hand.stroke(&[on(-8, 0), on(-5, 4)]);
    assert_eq!(shape(&hand, "forest"), Shape::circle([-8, 0], 5));
    hand.kit.area_shape = AreaShape::Lasso;
    hand.stroke(&[on(2, 0), on(3, 0), on(10, 0), on(10, 9)]);
    assert_eq!(shape(&hand, "forest 2"), Shape::Polygon(vec![[2, 0].into(), [10, 0].into(), [10, 9].into()]));
}

#[test]
fn a_room_on_nothing_is_built_at_the_level_and_seen_from_under_its_roof() {
    let mut hand = Hand::new("");
    (hand.kit.area_style, hand.level.y) = ("room".into(), 0);
    hand.set_tool(ToolKind::Area);
    hand.stroke(&[on(0, 0), on(4, 3)]);
    assert_eq!(kind_in(&mut hand, Slot::Floor, [4, 0, 3]), "floor");
    assert_eq!(hand.level.cut(), Some(0));
    assert_eq!(hand.aim_at(on(2, 2)).hits.tile.unwrap().slot, Slot::Floor);
}

#[test]
fn a_turned_tile_of_a_brush_is_pinned_and_stays_when_the_brush_goes() {
    let mut hand = Hand::on_field(CORNER);
    hand.selection = Selection::of_cell(&mut hand.editor.document, [-3, 0, 0].into(), Slot::Body);
    assert_eq!(hand.selection.brush(), Some(id(&hand, "main")));
    hand.tweak(Tweak::Turn);
    let main = id(&hand, "main");
    hand.edit_layer(main, LayerEdit::Delete);
    assert_eq!([hand.kind([-3, 0, 0]), hand.kind([-4, 0, 0])], ["road.straight", ""]);
}

#[test]
fn an_erasure_of_the_first_format_does_not_hide_what_is_drawn_in_its_cell() {
    let mut hand = Hand::on_field(CORNER);
    let mut ids = tilecraft::morsels::SeededIds::new(1);
    // With no base to look at, a pin empties its cell of everything.
    let mut edit = hand.world().brushes().edit(&mut ids);
    edit.pin([-3, 0, 0], Slot::Body, None).unwrap();
    let erasure = edit.finish().into();
    hand.document.apply("Erase", &erasure).unwrap();
    hand.settle();
    assert_eq!(hand.kind([-3, 0, 0]), "");

    hand.take(ToolKind::Draw, "stone");
    hand.stroke(&[on(-3, 0)]);
    assert_eq!((&*hand.kind([-3, 0, 0]), errors(&hand).len()), ("stone", 0));
}

#[test]
fn layers_are_switched_renamed_masked_and_baked() {
    let mut hand = Hand::on_field(&format!("{CORNER}area pond meadow --rect -9,-2 -1,2"));
    let main = id(&hand, "main");
    hand.edit_layer(main, LayerEdit::Switch(false));
    assert!(!hand.kind([4, 0, 0]).starts_with("road"));
    hand.edit_layer(main, LayerEdit::Switch(true));
    hand.edit_layer(main, LayerEdit::Rename("high street".into()));
    hand.edit_layer(main, LayerEdit::Mask(Some(("pond".into(), true))));
    assert!(!hand.kind([-5, 0, 0]).starts_with("road"));
    assert_eq!(names(&hand), ["high street", "pond"]);

    hand.edit_layer(main, LayerEdit::Bake);
    assert_eq!((hand.kind([4, 0, 0]), names(&hand)), ("road.corner".into(), vec!["pond"]));
    assert_eq!(errors(&hand), [""; 0]);
}

#[test]
fn a_name_that_is_taken_is_refused_in_words() {
    let mut hand = Hand::on_field(&format!("{CORNER}area woods forest --circle 0,0 3"));
    let main = id(&hand, "main");
    hand.edit_layer(main, LayerEdit::Rename("woods".into()));
    assert!(errors(&hand)[0].contains("woods"));
    assert_eq!(names(&hand), ["main", "woods"]);
}

#[test]
fn a_layer_can_be_moved_to_every_place() {
    let areas = ["a", "b", "c"].map(|name| format!("area {name} forest --circle 0,0 1\n")).concat();
    let mut hand = Hand::new(&format!("{areas}path d road 0,0,0 3,0,0"));
    let before: Vec<String> = names(&hand).into_iter().map(Into::into).collect();
    for (from, to) in (0..4).flat_map(|from| (0..4).map(move |to| (from, to))) {
        let (mut expected, moved) = (before.clone(), id(&hand, &before[from]));
        let name = expected.remove(from);
        expected.insert(to, name);
        hand.edit_layer(moved, LayerEdit::Reorder(to));
        assert_eq!(names(&hand), expected);
        hand.step_back(1);
    }
}

#[test]
fn undo_goes_back_by_one_click_of_a_path_and_the_path_goes_on() {
    let mut hand = Hand::on_field("");
    hand.set_tool(ToolKind::Path);
    hand.stroke(&[on(9, 9)]);
    hand.step_back(1);
    [on(-6, 0), on(0, 0), on(0, 6)].into_iter().for_each(|point| hand.stroke(&[point]));
    hand.step_back(1);
    hand.stroke(&[on(0, -6)]);
    assert_eq!([[0, 0, 3], [0, 0, -3], [9, 0, 9]].map(|cell| hand.kind(cell)), ["", "road.straight", ""]);
    assert_eq!((hand.steps().len(), hand.document.world().brushes().brushes().len()), (2, 1));
}

#[test]
fn the_window_says_why_a_node_of_another_layer_is_not_joined() {
    let mut hand = Hand::on_field("path one road -8,0 -2,0\npath two road 3,0 9,0");
    hand.stroke(&[on(-2, 0), on(1, 0), on(3, 0)]);
    assert!(super::says(&hand, "`one` and `two` are two layers"));
}
