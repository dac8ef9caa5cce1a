//! Boxes, copies, prefabs, objects and Play.

use super::{Hand, errors, kind_in, on};
use crate::objects;
use crate::selection::{Selection, Tweak};
use crate::tools::ToolKind;
use std::time::Duration;
use tilecraft::morsels::{ObjectId, Value};
use tilecraft::stream::Budget;
use tilecraft::walk::Action;
use tilecraft::{CellBox, Slot};

const ELL: &str = "fill 0,0,0 2,0,0 stone\nfill 0,1,0 0,1,0 sand\n";

fn with_ell_selected() -> Hand {
    let mut hand = Hand::on_field(ELL);
    hand.set_tool(ToolKind::Select);
    hand.stroke(&[on(-1, -1), on(3, 1)]);
    assert_eq!(hand.selection, Selection::Box(CellBox::new([-1, 0, -1], [3, 1, 1])));
    hand
}

fn place(hand: &mut Hand, type_name: &str, [x, z]: [i32; 2]) -> ObjectId {
    hand.kit.object_type = type_name.into();
    hand.set_tool(ToolKind::Object);
    hand.stroke(&[on(x, z)]);
    let Selection::Object(id) = hand.selection else { panic!("{:?}", hand.selection) };
    id
}

#[test]
fn a_box_is_moved_turned_and_deleted() {
    let mut hand = with_ell_selected();
    hand.stroke(&[on(1, 0).with_y(2.0), on(1, 6).with_y(2.0)]);
    assert_eq!([hand.kind([0, 1, 6]), hand.kind([0, 0, 0]), hand.kind([0, -1, 0])], ["sand", "", "grass"]);
    hand.tweak(Tweak::Flip);
    assert_eq!(hand.kind([2, 1, 6]), "sand");
    (0..4).for_each(|turns| {
        assert_eq!(hand.kind([2, 1, 6]) == "sand", turns == 0);
        hand.tweak(Tweak::Turn);
    });
    assert_eq!(hand.kind([2, 1, 6]), "sand");
    hand.editor.selection.delete(&mut hand.editor.document).unwrap();
    assert_eq!(hand.count(Slot::Body, CellBox::new([-9, 0, -9], [9, 2, 9]), ""), 0);
}

#[test]
fn a_copy_goes_to_another_editor_as_text() {
    let text = with_ell_selected().copy(false).unwrap();
    let mut other = Hand::on_field("");
    assert!(other.paste("a shopping list").unwrap_err().to_string().contains("nothing to paste"));
    assert!(other.paste(&text[..text.len() - 8]).unwrap_err().to_string().contains("damaged"));
    other.paste(&format!("{text}\r\n")).unwrap();
    other.stroke(&[on(6, 6)]);
    assert_eq!([other.kind([5, 1, 6]), other.kind([7, 0, 6])], ["sand", "stone"]);
    assert_eq!(other.tool(), ToolKind::Select);
}

#[test]
fn a_cut_of_something_loose_and_turned_takes_it_as_it_lies_and_nothing_else() {
    let mut hand = with_ell_selected();
    let snow = hand.world().tile("snow").unwrap();
    let drift = tilecraft::Transaction::new().fill(Slot::Body, CellBox::new([0, 1, 6], [2, 1, 6]), snow);
    hand.document.apply("Draw", &drift).unwrap();
    hand.stroke(&[on(1, 0).with_y(2.0), on(1, 6).with_y(2.0)]);
    hand.tweak(Tweak::Flip);
    assert_eq!([hand.kind([0, 1, 6]), hand.kind([2, 1, 6])], ["snow", "sand"]);
    let text = hand.copy(true).unwrap();
    assert_eq!(hand.count(Slot::Body, CellBox::new([-9, 0, -9], [9, 2, 9]), ""), 3);

    let mut other = Hand::on_field("");
    other.paste(&text).unwrap();
    other.stroke(&[on(6, 6)]);
    assert_eq!([other.kind([5, 1, 6]), other.kind([7, 1, 6])], ["", "sand"]);
}

#[test]
fn a_placed_prefab_is_dragged_by_its_tiles_and_follows_its_source() {
    let mut hand = with_ell_selected();
    let area = hand.copyable().unwrap();
    hand.make_prefab(area, "ell").unwrap();
    hand.stroke(&[on(6, 6)]);
    assert_eq!(hand.kind([5, 1, 6]), "sand");

    hand.set_tool(ToolKind::Move);
    hand.stroke(&[on(7, 6).with_y(1.0), on(7, 9).with_y(1.0)]);
    assert_eq!([hand.kind([5, 1, 6]), hand.kind([5, 1, 9])], ["", "sand"]);

    hand.take(ToolKind::Draw, "snow");
    hand.stroke(&[on(2, 0).with_y(1.0)]);
    hand.make_prefab(area, "ell").unwrap();
    assert_eq!(hand.kind([7, 1, 9]), "snow");
}

#[test]
fn objects_are_placed_linked_moved_and_unlinked_by_deleting() {
    let mut hand = Hand::on_field("");
    let (lever, trap) = (place(&mut hand, "marker", [0, 0]), place(&mut hand, "marker", [5, 2]));
    hand.set_tool(ToolKind::Link);
    hand.stroke(&[on(0, 0), on(5, 2)]);
    let target = |hand: &Hand| objects::find(hand.world(), lever).unwrap().value("target").cloned();
    assert_eq!(target(&hand), Some(Value::Reference(trap)));

    hand.set_tool(ToolKind::Move);
    hand.stroke(&[on(5, 2), on(7, -3)]);
    assert_eq!(objects::transform(hand.world(), trap).unwrap().position, [7.5, 0.0, -2.5]);
    hand.editor.selection.delete(&mut hand.editor.document).unwrap();
    assert_eq!(target(&hand), None);
    hand.step_back(1);
    assert_eq!(target(&hand), Some(Value::Reference(trap)));
}

#[test]
fn play_opens_doors_and_takes_items_and_leaves_the_level_as_it_was() {
    let mut hand = Hand::on_field("fill 0,0,0 0,0,0 door --side -z");
    place(&mut hand, objects::START, [0, 0]);
    let key = place(&mut hand, "item", [0, -2]);
    let before = (hand.world().objects().clone(), hand.steps().len());

    hand.toggle_play();
    for action in [Action::Forward, Action::Use, Action::Forward, Action::Forward, Action::PickUp] {
        hand.play.as_mut().unwrap().walker.press(action);
        hand.update(Duration::from_secs(2), Budget::count(100));
    }
    let play = hand.play.as_ref().unwrap();
    assert_eq!((play.walker.cell(), play.carried(hand.world())), ([0, 0, -2].into(), vec!["item"]));
    assert_eq!(kind_in(&mut hand, Slot::WallZ, [0, 0, 0]), "door.open");

    hand.escape();
    assert_eq!(kind_in(&mut hand, Slot::WallZ, [0, 0, 0]), "door");
    assert!(objects::transform(hand.world(), key).is_some());
    assert_eq!((hand.world().objects().clone(), hand.steps().len()), before);
    assert_eq!(errors(&hand), [""; 0]);
}

#[test]
fn play_leaves_a_saved_level_saved() {
    let mut hand = Hand::on_field("fill 0,0,0 0,0,0 door --side -z");
    hand.rig.camera.target = on(0, 0).into();
    hand.toggle_play();
    hand.play.as_mut().unwrap().walker.press(Action::Use);
    hand.update(Duration::from_secs(2), Budget::count(100));
    assert_eq!(kind_in(&mut hand, Slot::WallZ, [0, 0, 0]), "door.open");
    assert!(!hand.is_unsaved());
    hand.toggle_play();
    assert!(!hand.is_unsaved());
}

#[test]
fn play_with_nothing_to_stand_on_says_so() {
    let mut hand = Hand::new("");
    hand.toggle_play();
    assert!(hand.play.is_none() && errors(&hand)[0].contains("nothing to stand on"));
}

#[test]
fn what_was_pasted_or_moved_leaves_what_it_covered_and_what_lay_in_its_box() {
    let mut hand = with_ell_selected();
    hand.copy(false).unwrap();
    let there = "fill 5,0,6 5,0,6 snow\nfill 6,0,7 6,0,7 snow";
    tilecraft::script::run_blocking(hand.document.world_mut(), there).unwrap();
    let is_untouched = |hand: &mut Hand| [hand.kind([5, 0, 6]), hand.kind([6, 0, 7])] == ["snow"; 2];

    hand.stroke(&[on(1, 0).with_y(2.0), on(6, 6).with_y(2.0)]);
    assert_eq!(hand.kind([5, 0, 6]), "stone");
    hand.stroke(&[on(6, 6).with_y(2.0), on(6, -6).with_y(2.0)]);
    assert!(is_untouched(&mut hand));
    assert_eq!([hand.kind([5, 1, -6]), hand.kind([6, 0, -5]), hand.kind([0, 0, 0])], ["sand", "", ""]);

    hand.paste("").unwrap();
    hand.stroke(&[on(6, 5)]);
    hand.stroke(&[on(6, 5).with_y(2.0), on(6, 6).with_y(2.0)]);
    hand.editor.selection.delete(&mut hand.editor.document).unwrap();
    assert!(is_untouched(&mut hand) && hand.kind([5, 1, 6]).is_empty());
    hand.step_back(1);
    assert_eq!(hand.kind([5, 1, 6]), "sand");
}

#[test]
fn a_loose_box_that_has_been_drawn_in_is_not_lifted_over_that() {
    let mut hand = with_ell_selected();
    hand.stroke(&[on(1, 0).with_y(2.0), on(1, 6).with_y(2.0)]);
    tilecraft::script::run_blocking(hand.document.world_mut(), "fill 1,0,6 1,0,6 snow").unwrap();
    hand.tweak(Tweak::Flip);
    assert!(errors(&hand)[0].contains("try again") && hand.kind([0, 1, 6]) == "sand");
    hand.tweak(Tweak::Flip);
    assert_eq!([hand.kind([2, 1, 6]), hand.kind([1, 0, 6])], ["sand", "snow"]);
}

#[test]
fn a_map_keeps_its_type_and_takes_only_one_that_fits_its_values() {
    use crate::maps::{ValueType, create, declare, value_type};
    let mut hand = Hand::on_field("");
    let danger = create(&mut hand.document, "danger", ValueType::U8).unwrap();
    let heat = hand.document.world_mut().open_map::<tilecraft::grid::SparseChunk<u16>>("heat").unwrap();
    hand.document.apply("", &tilecraft::Transaction::new().set(heat, [0, 0, 0], 900)).unwrap();
    for taken in [" danger", "heat"] {
        assert!(
            create(&mut hand.document, taken, ValueType::Text).unwrap_err().to_string().contains("already")
        );
    }
    assert!(declare(&mut hand.document, "", "user/heat", ValueType::U8).is_err());
    declare(&mut hand.document, "", "user/heat", ValueType::U16).unwrap();
    let types = [danger.as_str(), "user/heat"].map(|map| value_type(hand.world(), map));
    assert_eq!(types, [Some(ValueType::U8), Some(ValueType::U16)]);
}

#[test]
fn one_loose_instance_is_picked_turned_and_erased() {
    let mut world = super::world_of(super::FIELD);
    let stone = tilecraft::Loose::new(world.tile("stone").unwrap()).with_turn(20).with_scale(24);
    let [left, right] = [-45, 90].map(|x| stone.with_offset([x, 0, 0]));
    world.apply(&world.adding_loose([2, 0, 2], left).unwrap()).unwrap();
    world.edit_brushes(|edit| edit.pin_loose([2, 0, 2], right)).unwrap();
    world.save_to(super::MemoryStorage::new()).unwrap();
    let mut hand = Hand::with(super::Document::local("test", super::Origin::Memory, world));
    let shown = |hand: &Hand| hand.document.world().loose([2, 0, 2]).unwrap();
    let [on_left, on_right] = [2.15, 3.2].map(|x| glam::DVec3::new(x, 0.37, 2.5));

    hand.set_tool(ToolKind::Select);
    hand.stroke(&[on_right]);
    assert!(
        matches!(hand.selection, Selection::Cell { loose: Some(own), .. } if own == right),
        "{:?}",
        hand.selection
    );
    hand.tweak(Tweak::Turn);
    let turned = right.with_tile(right.tile().turned(tilecraft::Orientation::turn_y(1)));
    assert_eq!(shown(&hand), [left, turned]);
    hand.take(ToolKind::Draw, "stone");
    hand.pointer.ctrl = true;
    hand.stroke(&[on_left]);
    assert_eq!(shown(&hand), [turned]);
    hand.stroke(&[on_right]);
    assert_eq!((shown(&hand), hand.kind([2, -1, 2])), (vec![], "grass".into()));
    assert_eq!(hand.document.world().objects().of_type("brush.pin").count(), 0);
}

#[test]
fn a_copy_names_the_room_that_it_cuts_through_and_a_prefab_of_a_room_shows_it() {
    let mut hand = Hand::on_field("area hall room --rect 0,0 5,5 --height 0");
    let (part, whole) = (CellBox::new([0, 0, 0], [2, 2, 5]), CellBox::new([-1, 0, -1], [6, 3, 6]));
    for (area, is_cut) in [(whole, false), (part.offset([0, -3, 0]).unwrap(), false), (part, true)] {
        hand.selection = Selection::Box(area);
        hand.copy(false).unwrap();
        hand.settle();
        assert_eq!(super::says(&hand, "`hall` lies only partly in the box"), is_cut);
    }
    hand.make_prefab(whole, "p").unwrap();
    let scene = crate::swatch::Swatch::Prefab("p".into()).scene(hand.document.world_mut()).unwrap();
    assert_eq!(scene.tiles.iter().filter(|tile| tile.1 == Slot::Floor).count(), 36);
}
