//! The tools that put tiles and values in cells, and shape the ground.

use super::{Hand, errors, kind_in, on};
use crate::ground::Ground;
use crate::layers::LayerEdit;
use crate::maps::{self, ValueType};
use crate::selection::Tweak;
use crate::tools::{MapInk, Sculpting, ToolKind};
use glam::DVec3;
use tilecraft::grid::PackedChunk;
use tilecraft::{CellBox, Orientation, Slot};

fn above() -> CellBox {
    CellBox::new([-16, 0, -16], [15, 3, 15])
}

fn top(hand: &Hand, column: [i32; 2]) -> i32 {
    Ground::new(hand.document.world(), None).top(column.into()).unwrap()
}

#[test]
fn a_fast_stroke_leaves_no_gaps_and_does_not_pile_up() {
    let mut hand = Hand::on_field("");
    hand.take(ToolKind::Draw, "stone");
    hand.stroke(&[on(-4, 0), on(-4, 0), on(3, 0), on(3, 0)]);
    assert_eq!(hand.count(Slot::Body, above(), "stone"), 8);
    assert_eq!((hand.kind([0, 0, 0]), hand.steps()), ("stone".into(), vec!["Draw"]));
}

#[test]
fn the_preview_shows_what_a_press_would_put_down() {
    let mut hand = Hand::on_field("");
    hand.take(ToolKind::Draw, "house");
    hand.tweak(Tweak::Turn);
    let aim = hand.aim_at(on(2, 3));
    let ghosts = hand.preview(Some(&aim)).ghosts;
    hand.stroke(&[on(2, 3)]);
    let [(cell, slot, tile)] = ghosts[..] else { panic!("{ghosts:?}") };
    assert_eq!((cell, tile.orientation()), ([2, 0, 3].into(), Orientation::turn_y(1)));
    assert_eq!(hand.document.world().get(slot, cell).unwrap(), Some(&tile));
}

#[test]
fn the_eraser_does_not_drill_and_leaves_a_brush_editable() {
    let mut hand = Hand::on_field("path main road -8,6 8,6");
    hand.set_tool(ToolKind::Erase);
    hand.stroke(&[on(0, 0), on(0, 0), on(2, 0)]);
    assert_eq!([hand.kind([1, -1, 0]), hand.kind([0, -2, 0])], ["", "dirt"]);
    hand.stroke(&[on(3, 6)]);
    assert_eq!(
        [hand.kind([3, 0, 6]), hand.kind([4, 0, 6]), hand.kind([3, -1, 6])],
        ["", "road.straight", "grass"]
    );
    assert!(hand.document.world().brushes().brush("main").is_some());
}

#[test]
fn lines_and_rectangles_wait_for_the_release() {
    let mut hand = Hand::on_field("");
    hand.take(ToolKind::Line, "sand");
    hand.down(on(-9, -9));
    hand.go(on(0, 5));
    hand.go(on(-3, -6));
    assert!(hand.steps().is_empty());
    hand.up();
    assert_eq!(hand.count(Slot::Body, above(), "sand"), 7);

    hand.take(ToolKind::Rectangle, "stone");
    hand.kit.thickness = 2;
    hand.stroke(&[on(2, 2), on(5, 4)]);
    assert_eq!(hand.count(Slot::Body, CellBox::new([2, 0, 2], [5, 1, 4]), "stone"), 24);
    assert_eq!(hand.count(Slot::Body, above(), "stone"), 24);
}

#[test]
fn a_rectangle_of_walls_goes_around_and_a_flood_stays_inside_it() {
    let mut hand = Hand::on_field("");
    hand.take(ToolKind::Rectangle, "wall");
    hand.stroke(&[on(0, 0), on(3, 2)]);
    assert_eq!([hand.count(Slot::WallX, above(), "wall"), hand.count(Slot::WallZ, above(), "wall")], [6, 8]);
    hand.take(ToolKind::Flood, "floor");
    hand.kit.floods_hollow = true;
    hand.stroke(&[on(1, 1)]);
    assert_eq!(hand.count(Slot::Floor, above(), "floor"), 12);

    hand.down(on(9, 9));
    hand.up();
    assert!(errors(&hand)[0].contains("open"));
    assert_eq!(hand.steps().len(), 2);
}

#[test]
fn a_door_wins_over_the_wall_of_a_room() {
    let mut hand = Hand::new("fill -4,-1,-4 8,-1,8 stone\narea hall room --rect 0,0 4,4");
    hand.level.cuts = true;
    hand.take(ToolKind::Draw, "door");
    hand.stroke(&[DVec3::new(2.5, 0.0, 0.25)]);
    assert_eq!([[2, 0, 0], [3, 0, 0]].map(|cell| kind_in(&mut hand, Slot::WallZ, cell)), ["door", "wall"]);
}

#[test]
fn a_flood_replaces_what_is_alike_and_joined() {
    let mut hand = Hand::on_field("fill 0,-1,-16 0,-1,15 stone");
    hand.take(ToolKind::Flood, "snow");
    hand.stroke(&[on(5, 5)]);
    assert_eq!(
        [hand.kind([15, -1, -16]), hand.kind([-1, -1, 0]), hand.kind([5, -2, 5])],
        ["snow", "grass", "dirt"]
    );
}

#[test]
fn picking_takes_the_tile_as_it_is_turned() {
    let mut hand = Hand::on_field("path main road 0,-5 0,5");
    hand.set_tool(ToolKind::Pick);
    hand.stroke(&[on(0, 2)]);
    assert_eq!(hand.tool(), ToolKind::Draw);
    let held = hand.kit.tile(hand.document.world()).unwrap();
    assert_eq!(hand.document.world_mut().composed(Slot::Body, [0, 0, 2]).unwrap(), Some(held));
}

#[test]
fn the_ground_is_raised_smoothed_flattened_and_lowered_and_keeps_its_skin() {
    let mut hand = Hand::on_field("");
    hand.set_tool(ToolKind::Sculpt);
    hand.kit.radius = 2;
    hand.stroke(&[on(0, 0); 5]);
    let peak = top(&hand, [0, 0]);
    assert!(peak >= 3 && top(&hand, [2, 0]) < peak && top(&hand, [4, 0]) == -1);
    assert_eq!([hand.kind([0, peak, 0]), hand.kind([0, peak - 1, 0])], ["grass", "dirt"]);
    assert_eq!(hand.steps(), ["Raise ground"]);

    (hand.kit.sculpting, hand.kit.radius) = (Sculpting::Smooth, 5);
    hand.stroke(&[on(0, 0).with_y(f64::from(peak) + 1.0); 2]);
    assert!(top(&hand, [0, 0]) < peak);

    hand.kit.sculpting = Sculpting::Flatten;
    hand.stroke(&[[on(8, 0)].as_slice(), &[on(0, 0); 8]].concat());
    assert_eq!((top(&hand, [0, 0]), hand.kind([0, -1, 0])), (-1, "grass".into()));

    hand.kit.sculpting = Sculpting::Lower;
    hand.stroke(&[on(0, 0)]);
    assert_eq!((top(&hand, [0, 0]), hand.kind([0, -2, 0])), (-2, "grass".into()));
}

#[test]
fn smooth_ground_is_sculpted_between_cells_and_is_drawn_where_it_was_aimed_at() {
    let mut hand = Hand::new("fill -16,-4,-16 15,-3,15 dirt.smooth\nfill -16,-2,-16 15,-1,15 grass.smooth");
    let height = |hand: &Hand, x| Ground::new(hand.document.world(), None).height([x, 0].into()).unwrap();
    hand.set_tool(ToolKind::Sculpt);
    hand.kit.radius = 5;
    hand.stroke(&[on(0, 0); 5]);
    let heights = [0, 1, 2, 3, 4, 6].map(|x| height(&hand, x));
    assert!((2.4..2.6).contains(&heights[0]) && heights.is_sorted_by(|a, b| a > b), "{heights:?}");
    for (x, y) in (1..5).zip(&heights[1..]) {
        let down =
            |world: &mut tilecraft::World| world.raycast(on(x, 0).with_y(9.0).into(), [0.0, -1.0, 0.0], 20.0);
        let hit = hand.document.ask(down).unwrap().unwrap();
        assert!((9.0 - hit.distance - y).abs() < 0.2, "{x}: {hit:?} against {y}");
    }
    assert_eq!([2, 1, 0].map(|y| hand.kind([0, y, 0])), ["grass.smooth"; 3]);

    hand.kit.sculpting = Sculpting::Flatten;
    hand.stroke(&[[on(12, 0)].as_slice(), &[on(0, 0); 8]].concat());
    assert_eq!([0, 2].map(|x| height(&hand, x)), [0.0; 2]);
    hand.kit.sculpting = Sculpting::Lower;
    hand.stroke(&[on(0, 0); 3]);
    assert!((-1.6..-1.4).contains(&height(&hand, 0)) && hand.kind([0, -3, 0]) == "grass.smooth");
}

#[test]
fn tools_aim_at_a_hill_and_not_at_the_ground_beneath_it() {
    let mut hand = Hand::on_field("area knoll hill --circle 0,0 12 --rise 8");
    hand.rig.camera.pitch = 35.0;
    hand.kit.path_style = "road.curved".into();
    hand.set_tool(ToolKind::Path);
    [on(0, 0).with_y(8.0), on(14, 2)].into_iter().for_each(|point| hand.stroke(&[point]));
    let brushes = hand.document.world().brushes();
    let (node, _) = brushes.node_near([0, 0], 1).expect("a node lies on the summit");
    let (_, drawn) = hand.handles().nodes().find(|own| own.0 == node).unwrap();
    assert!((8.0..8.5).contains(&drawn.y), "{drawn}");
}

#[test]
fn strokes_on_a_layer_leave_the_base_alone() {
    let mut hand = Hand::on_field("");
    hand.take(ToolKind::Draw, "stone");
    hand.kit.layer = Some("details".into());
    hand.stroke(&[on(0, 0), on(2, 0)]);
    assert_eq!(hand.kind([1, 0, 0]), "stone");
    assert_eq!(hand.document.world().get(Slot::Body, [1, 0, 0]).unwrap(), None);
}

#[test]
fn a_painted_map_is_read_by_a_game_with_its_own_type() {
    let mut hand = Hand::on_field("");
    let map = maps::create(&mut hand.document, "danger", ValueType::U16).unwrap();
    assert!(ValueType::U16.parse("-1").unwrap_err().to_string().contains("0 to 65535"));
    hand.kit.map = Some(MapInk { map: map.clone(), value: ValueType::U16.parse("700").ok() });
    hand.set_tool(ToolKind::Rectangle);
    hand.stroke(&[on(0, 0), on(2, 1)]);
    let patches = maps::patches(&mut hand.document, &map, above()).unwrap();
    assert_eq!(patches.iter().map(|(span, _)| span.volume()).sum::<u128>(), 6);
    assert_eq!(patches[0].1, "700");

    let mut game = hand.document.world_mut().fork_blocking().unwrap();
    let danger = game.open_map::<PackedChunk<u16>>("danger").unwrap();
    assert_eq!(game.blocking(|game| Ok(game.get(danger, [2, 0, 1])?.copied())).unwrap(), Some(700));
}

#[test]
fn replacing_takes_the_place_of_what_is_seen_and_spares_the_ground_under_a_road() {
    let mut hand = Hand::on_field("path main road -8,0 8,0\narea square plaza --rect -3,5 3,9");
    hand.kit.replaces = true;
    hand.take(ToolKind::Draw, "snow");
    hand.stroke(&[on(0, 0).with_y(0.05), on(2, 0).with_y(0.05)]);
    let row = |hand: &mut Hand, y, z| [0, 1, 2, 3].map(|x| hand.kind([x, y, z]));
    assert_eq!(row(&mut hand, 0, 0), ["snow", "snow", "snow", "road.straight"]);
    assert_eq!(row(&mut hand, -1, 0), ["grass"; 4]);

    hand.stroke(&[on(0, -4), on(2, -4)]);
    assert_eq!(row(&mut hand, -1, -4), ["snow", "snow", "snow", "grass"]);
    hand.stroke(&[on(0, 7)]);
    assert_eq!(hand.count(Slot::Body, CellBox::new([0, -1, 7], [0, 0, 7]), "snow"), 1);
}

#[test]
fn erasing_on_a_layer_takes_its_own_tiles_off_and_hides_all_else() {
    let mut hand = Hand::on_field("paint details 0,-1,0 sand\npath main road -8,6 8,6\nrank main 900");
    hand.kit.layer = Some("details".into());
    hand.set_tool(ToolKind::Erase);
    [on(0, 0), on(3, 0), on(3, 6)].into_iter().for_each(|point| hand.stroke(&[point]));
    assert_eq!([[0, -1, 0], [3, -1, 0], [3, 0, 6]].map(|cell| hand.kind(cell)), ["grass", "", ""]);
    assert!(hand.document.world().get(Slot::Body, [3, -1, 0]).unwrap().is_some());
}

#[test]
fn a_rectangle_erases_what_brushes_paint_too() {
    let mut hand = Hand::on_field("path main road -8,6 8,6\nfill 1,0,7 1,0,7 stone");
    hand.take(ToolKind::Rectangle, "stone");
    hand.pointer.ctrl = true;
    hand.stroke(&[on(0, 6), on(2, 8)]);
    assert_eq!(hand.count(Slot::Body, CellBox::new([0, 0, 6], [2, 0, 8]), ""), 0);
    assert_eq!((hand.kind([3, 0, 6]), hand.steps()), ("road.straight".into(), vec!["Erase"]));
}

#[test]
fn a_layer_is_flooded_refuses_ink_while_it_is_off_and_is_followed_through_an_undone_rename() {
    let mut hand = Hand::on_field("paint details 0,0,0 sand\npaint details 1,0,0 sand");
    hand.kit.layer = Some("details".into());
    hand.take(ToolKind::Flood, "snow");
    hand.stroke(&[on(0, 0).with_y(1.0)]);
    assert_eq!([hand.kind([0, 0, 0]), hand.kind([1, 0, 0])], ["snow"; 2]);

    let layer = hand.document.world().brushes().brush("details").unwrap().id();
    hand.edit_layer(layer, LayerEdit::Rename("drifts".into()));
    hand.settle();
    hand.step_back(1);
    hand.set_tool(ToolKind::Draw);
    hand.stroke(&[on(5, 5)]);
    assert_eq!(hand.document.world().brushes().brushes().len(), 1);

    hand.edit_layer(layer, LayerEdit::Switch(false));
    hand.down(on(7, 7));
    hand.up();
    assert!(errors(&hand)[0].contains("`details` is switched off") && hand.steps()[0] == "Switch layer off");
}
