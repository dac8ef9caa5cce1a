//! Straight views, several things at once, locks, solo and pins.

use super::live::Served;
use super::{Hand, errors, on, says};
use crate::objects;
use crate::outline::Outline;
use crate::selection::{Selection, Tweak};
use crate::tools::ToolKind;
use crate::views::Side;
use glam::{DVec3, Vec2};
use tilecraft::morsels::ObjectId;
use tilecraft::{CellBox, Slot};

const HAMLET: &str = "path main road -12,0 -4,0 4,0\narea woods forest --rect -12,4 -6,10\n\
    object well marker 0,0,4\nobject gate marker 10,0,10\n\
    fill 8,0,-8 9,0,-8 sand\nprefab bench 8,0,-8 9,0,-8\nplace seat bench 2,0,7\n";

pub(super) fn id(hand: &Hand, name: &str) -> ObjectId {
    hand.document.world().objects().named(name).next().unwrap().id()
}

fn at(hand: &Hand, name: &str) -> [f64; 3] {
    objects::transform(hand.document.world(), id(hand, name)).unwrap().position
}

/// The kind that the picture has in a cell.
fn drawn(hand: &mut Hand, cell: [i32; 3]) -> String {
    hand.settle();
    let tile = hand.shown.tile(Slot::Body, cell.into());
    tile.map_or(String::new(), |tile| hand.world().kinds()[tile.kind()].name.clone())
}

fn refusal(hand: &mut Hand, points: &[DVec3]) -> String {
    hand.down(points[0]);
    points[1..].iter().for_each(|point| hand.go(*point));
    hand.up();
    let said = errors(hand).concat();
    hand.notices.0.clear();
    said
}

#[test]
fn tools_work_from_the_top() {
    let mut hand = Hand::on_field(HAMLET);
    hand.look_from(Side::Top);
    let lens = hand.lens();
    assert!(lens.project(on(9, 9)).unwrap().distance(lens.project(on(9, 9).with_y(90.0)).unwrap()) < 0.01);
    hand.stroke(&[on(4, 0), on(7, 0)]);
    assert_eq!(hand.kind([7, 0, 0]), "road.end");
    hand.take(ToolKind::Rectangle, "stone");
    hand.stroke(&[on(0, -9), on(2, -7)]);
    assert_eq!(hand.count(Slot::Body, CellBox::new([-4, 0, -12], [5, 3, -4]), "stone"), 9);

    let before = lens.project(on(3, 3)).unwrap();
    hand.rig.pan(Vec2::new(40.0, -25.0), lens.size.y);
    hand.rig.zoom(0.5, Some(on(3, 3)), 1.0);
    assert!(hand.lens().project(on(3, 3)).unwrap().distance(before + Vec2::new(40.0, -25.0)) < 0.01);
    hand.rig.turn(Vec2::new(5.0, -5.0));
    assert_eq!(hand.rig.camera.orthographic, None);
}

#[test]
fn tools_work_in_the_slice_of_each_side_view() {
    for side in [Side::Front, Side::Back, Side::Right, Side::Left] {
        let mut hand = Hand::on_field("");
        hand.look_from(side);
        hand.set_working_layer(-3);
        let is_along_x = matches!(side, Side::Front | Side::Back);
        let cell = |along, y| if is_along_x { [along, y, -3] } else { [-3, y, along] };
        let point = |along, y| DVec3::from(cell(along, y).map(f64::from)) + 0.5;

        hand.take(ToolKind::Rectangle, "stone");
        hand.stroke(&[point(1, 0), point(3, 4)]);
        assert_eq!(hand.count(Slot::Body, CellBox::new([-9, 0, -9], [9, 9, 9]), "stone"), 15, "{side:?}");
        hand.set_tool(ToolKind::Erase);
        hand.stroke(&[point(2, 1), point(2, -2)]);
        assert_eq!([2, 1, -2, -3].map(|y| hand.kind(cell(2, y))), ["stone", "", "", "dirt"]);

        hand.set_tool(ToolKind::Select);
        hand.stroke(&[point(1, 3), point(3, 4)]);
        hand.stroke(&[point(2, 4), point(4, 7)]);
        assert_eq!([hand.kind(cell(5, 7)), hand.kind(cell(1, 4))], ["stone", ""]);

        hand.set_tool(ToolKind::Path);
        hand.stroke(&[point(-12, 0)]);
        hand.stroke(&[point(-6, 2)]);
        hand.set_tool(ToolKind::Move);
        hand.stroke(&[point(-6, 0).with_y(0.15), point(-4, 0).with_y(0.15)]);
        assert_eq!(hand.kind(cell(-4, 0)), "road.end");
        hand.set_tool(ToolKind::Object);
        hand.stroke(&[point(-8, 5)]);
        assert_eq!(at(&hand, "marker"), point(-8, 5).with_y(5.0).to_array());

        hand.rig.zoom(0.5, Some(on(7, 9)), 1.0);
        hand.rig.pan(Vec2::new(30.0, 30.0), 720.0);
        assert_eq!(hand.working_layer(), -3);
    }
}

#[test]
fn a_band_and_clicks_select_things_that_move_and_go_as_one_step() {
    let mut hand = Hand::on_field(&format!("{HAMLET}fill 0,0,1 0,1,2 grass"));
    let before = hand.world().objects().clone();
    hand.stroke(&[on(-2, -2), on(7, 9)]);
    assert_eq!((hand.selection, hand.document.several.len()), (Selection::Several, 3));
    hand.pointer.shift = true;
    hand.stroke(&[on(10, 10)]);
    hand.stroke(&[on(4, 0)]);
    hand.stroke(&[on(4, 0)]);
    hand.pointer.shift = false;
    assert_eq!(hand.document.several.len(), 4);

    hand.stroke(&[on(10, 10), on(11, 10), on(13, 10)]);
    assert_eq!([hand.kind([7, 0, 0]), hand.kind([5, 0, 7]), hand.kind([2, 0, 7])], ["road.end", "sand", ""]);
    assert_eq!((at(&hand, "well"), hand.steps()), ([3.5, 0.0, 4.5], vec!["Move"]));
    (0..4).for_each(|_| hand.tweak(Tweak::Turn));
    assert_eq!(at(&hand, "gate"), [13.5, 0.0, 10.5]);

    hand.editor.selection.delete(&mut hand.editor.document).unwrap();
    assert_eq!([hand.kind([-4, 0, 0]), hand.kind([5, 0, 7])], ["road.end", ""]);
    assert_eq!((hand.world().placed_in(CellBox::EVERYWHERE).len(), hand.steps().len()), (0, 6));
    hand.step_back(6);
    assert!(hand.world().objects().changed_since(&before).is_empty());
}

#[test]
fn objects_that_are_moved_together_stay_on_the_ground() {
    let mut hand = Hand::on_field("object a marker 0,0,0\nobject b marker 2,0,0\nfill 0,0,5 0,1,5 grass");
    hand.select_all_in_view().unwrap();
    hand.stroke(&[on(2, 0), on(2, 5)]);
    assert_eq!([at(&hand, "a"), at(&hand, "b")], [[0.5, 2.0, 5.5], [2.5, 0.0, 5.5]]);
}

#[test]
fn a_copy_of_several_things_floats_and_takes_no_cells() {
    let mut hand =
        Hand::on_field(&format!("{HAMLET}fill 1,0,2 1,0,2 snow\nobject well marker 0,0,4 target=gate"));
    hand.stroke(&[on(-5, -2), on(7, 9)]);
    let text = hand.copy(false).unwrap();
    for mut hand in [Hand::on_field(""), hand] {
        let had = hand.world().objects().len();
        hand.paste(&text).unwrap();
        let aim = hand.aim_at(on(0, -9));
        let preview = hand.preview(Some(&aim));
        let floats = preview.ghosts.iter().map(|own| &*hand.world().kinds()[own.2.kind()].name);
        assert_eq!(floats.filter(|name| name.starts_with("road")).count(), 9);
        assert_eq!(hand.world().objects().len(), had);

        hand.stroke(&[on(0, -9)]);
        assert_eq!(
            [[-4, 0, -13], [-5, 0, -13], [2, 0, -6], [1, 0, -11]].map(|own| hand.kind(own)),
            ["road.end", "", "sand", ""]
        );
        assert_eq!(
            (hand.document.several.len(), hand.tool(), hand.steps()),
            (3, ToolKind::Move, vec!["Paste"])
        );
    }
}

#[test]
fn a_lock_holds_against_every_tool_and_says_so() {
    let mut hand = Hand::on_field(&format!("{HAMLET}paint notes 6,0,-3 stone"));
    for layer in [None, Some("main"), Some("notes"), Some("seat")] {
        let layer = layer.map(|name| id(&hand, name));
        hand.toggle_padlock(layer);
    }
    assert!(refusal(&mut hand, &[on(4, 0), on(7, 0)]).contains("`main` is locked"));
    assert!(refusal(&mut hand, &[on(2, 7).with_y(1.0), on(5, 7).with_y(1.0)]).contains("`seat` is locked"));
    hand.set_tool(ToolKind::Erase);
    assert!(refusal(&mut hand, &[on(-8, 0)]).contains("`main` is locked"));
    for tool in [ToolKind::Draw, ToolKind::Erase, ToolKind::Line, ToolKind::Flood, ToolKind::Sculpt] {
        hand.take(tool, "snow");
        assert!(
            refusal(&mut hand, &[on(10, -3), on(12, -3), on(13, -3)]).contains("base is locked"),
            "{tool:?}"
        );
    }
    hand.kit.layer = Some("notes".into());
    hand.set_tool(ToolKind::Draw);
    assert!(refusal(&mut hand, &[on(10, -3)]).contains("`notes` is locked"));
    hand.select_all_in_view().unwrap();
    assert!(says(&hand, "2 locked layers were left out"));
    assert_eq!(hand.steps(), ["Lock layer"; 4]);

    let main = id(&hand, "main");
    hand.edit_layer(main, crate::layers::LayerEdit::Duplicate);
    hand.editor.selection.delete(&mut hand.editor.document).unwrap();
    hand.toggle_padlock(Some(main));
    hand.stroke(&[on(4, 0), on(7, 0)]);
    assert_eq!(hand.kind([7, 0, 0]), "road.end");
}

#[test]
fn solo_follows_edits_and_the_active_layer_and_changes_nothing() {
    let served = Served::new(HAMLET);
    for mut hand in [Hand::on_field(HAMLET), served.join()] {
        let main = id(&hand, "main");
        hand.activate(Some(main));
        hand.toggle_solo();
        assert_eq!([drawn(&mut hand, [4, 0, 0]), drawn(&mut hand, [2, 0, 7])], ["road.end", ""]);
        assert!(hand.kind([2, 0, 7]) == "sand" && !hand.is_unsaved() && hand.steps().is_empty());

        hand.stroke(&[on(4, 0), on(7, 0)]);
        hand.take(ToolKind::Draw, "snow");
        hand.stroke(&[on(10, -3)]);
        assert_eq!([drawn(&mut hand, [7, 0, 0]), drawn(&mut hand, [10, 0, -3])], ["road.end", "snow"]);
        hand.step_back(1);
        let seat = id(&hand, "seat");
        hand.activate(Some(seat));
        assert_eq!([[7, 0, 0], [10, 0, -3], [2, 0, 7]].map(|cell| drawn(&mut hand, cell)), ["", "", "sand"]);
        assert!(hand.document.world().brushes().brushes().iter().all(|own| own.is_enabled()));
        hand.toggle_solo();
        assert_eq!(drawn(&mut hand, [7, 0, 0]), "road.end");
    }
}

#[test]
fn the_outline_follows_edits_and_finds_pins_by_their_layer() {
    let more: String = (8..=11).map(|n| format!("object door{n} marker {n},0,-3\n")).collect();
    let (mut hand, mut outline) = (Hand::on_field(&format!("{HAMLET}{more}")), Outline::default());
    let mut find = |hand: &Hand, search, pins| {
        let found = outline.find(hand.world(), search, pins).iter();
        Vec::from_iter(
            found.map(|own| objects::title(objects::find(hand.world(), own.id).unwrap()).to_owned()),
        )
    };
    assert_eq!(find(&hand, "MARK door", false), ["door8", "door9", "door10", "door11"]);
    assert_eq!(find(&hand, "bench", false), ["seat", "bench"]);
    hand.set_tool(ToolKind::Erase);
    hand.stroke(&[on(-8, 0)]);
    let main = id(&hand, "main");
    assert_eq!(find(&hand, "main", true), ["-8,0,0"]);
    hand.edit_layer(main, crate::layers::LayerEdit::Rename("lane".into()));
    assert_eq!((find(&hand, "main", true).len(), find(&hand, "lane erased", true).len()), (0, 1));

    let pin = id(&hand, "-8,0,0");
    crate::pins::remove(&mut hand.document, &[pin]).unwrap();
    assert!(hand.kind([-8, 0, 0]) == "road.straight" && find(&hand, "", true).is_empty());
}

#[test]
fn a_command_that_has_nothing_to_act_on_says_so() {
    let mut hand = Hand::on_field("path main road -12,0 4,0");
    hand.tweak(Tweak::Turn);
    assert!(
        says(&hand, "Select something first") && hand.duplicate().is_err() && hand.toggle_prefab().is_err()
    );
    hand.notices.0.clear();
    hand.stroke(&[on(4, 0)]);
    assert!(hand.copy(false).unwrap_err().to_string().contains("both ends"));
    hand.stroke(&[on(9, 9)]);
    hand.tweak(Tweak::NextLook);
    hand.settle();
    assert!(says(&hand, "only one look"));
}

#[test]
fn the_pointer_finds_far_land_and_a_view_from_far_out_is_filled_by_the_horizon() {
    let mut hand = Hand::new("fill -32,-1,-600 31,-1,31 grass\nfill -32,0,-560 31,19,-480 stone");
    (hand.sight, hand.horizon, hand.rig.camera.pitch, hand.rig.camera.distance) = (64.0, 1024.0, 20.0, 100.0);
    let top = DVec3::new(0.0, 20.0, -520.0);
    assert!(hand.aim_at(top).filled().unwrap().point.distance(top) < 8.0);
    hand.rig.camera.distance = 1400.0;
    assert_eq!((hand.radius(), hand.far_radius()), (384.0, Some(2816.0)));
    hand.level.cuts = true;
    assert_eq!(hand.radius(), 1536.0);
}
