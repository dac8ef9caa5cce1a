//! Finding ways: for a path, for a route and on foot.

use super::{Hand, errors, kind_in, on};
use crate::roam::Steering;
use crate::tools::ToolKind;
use glam::DVec2;
use tilecraft::Slot;
use tilecraft::walk::Action;

/// Two rooms, and a locked gate between them.
const VAULT: &str = "area hall yard --rect -6,-2 -1,2\narea vault yard --rect 0,-2 5,2\npin 0,0,0 gate --side -x\n\
    object begin start -4,0,0 --turn 3\nobject gem item 3,0,0\n";

#[test]
fn a_path_finds_its_way_round_a_building_or_says_that_there_is_none() {
    let mut hand = Hand::on_field("area inn building --rect -2,-3 2,3\nfill 10,0,10 14,30,14 stone");
    hand.kit.finds_way = true;
    hand.set_tool(ToolKind::Path);
    [on(-13, 0), on(13, 0)].into_iter().for_each(|point| hand.stroke(&[point]));
    hand.words_at(on(13, 0));
    assert_eq!([[-13, 0, 0], [13, 0, 0]].map(|cell| hand.kind(cell)), ["road.end"; 2]);
    assert!(hand.handles().nodes().any(|(node, _)| node.at.column.z.abs() > 3));
    assert_eq!(hand.steps(), ["Lay path"]);

    hand.rig.camera.distance = 120.0;
    let top = on(12, 12).with_y(31.0);
    assert!(hand.words_at(top)[0].contains("no way"));
    hand.down(top);
    hand.up();
    hand.words_at(top);
    assert!(errors(&hand)[0].contains("was not laid") && hand.steps().len() == 1);
}

#[test]
fn the_route_and_the_shading_follow_a_bridge_that_is_built_and_undone() {
    let mut hand = Hand::on_field("path stream river.wide 0,-16 0,15");
    hand.kit.route.shades = true;
    hand.set_tool(ToolKind::Route);
    hand.stroke(&[on(-8, 0)]);
    assert_eq!(hand.words_at(on(-8, 5))[1], "5 cells");
    hand.stroke(&[on(8, 0)]);
    let before = hand.words_at(on(0, 9));
    assert_eq!(before, ["416 cells cannot be reached", "no way"]);

    hand.set_tool(ToolKind::Path);
    hand.stroke(&[on(-6, 0), on(6, 0)]);
    hand.set_tool(ToolKind::Move);
    assert_eq!(hand.words_at(on(9, 9)), ["all can be reached", "16 cells"]);
    hand.step_back(1);
    assert_eq!(hand.words_at(on(9, 9)), before);
    assert!(!hand.is_busy());
}

#[test]
fn a_locked_door_keeps_a_room_out_of_reach_until_its_key_is_not() {
    let mut hand = Hand::on_field(VAULT);
    hand.kit.route.shades = true;
    let words = hand.words_at(on(9, 9));
    assert!(
        ["gem", "vault"].iter().all(|name| words.contains(&format!("{name} cannot be reached"))),
        "{words:?}"
    );
    hand.run_script("object key item -3,0,1 key=brass").unwrap();
    assert!(
        hand.words_at(on(9, 9)).iter().all(|words| !words.contains("gem cannot") && !words.contains("vault"))
    );
    hand.set_tool(ToolKind::Route);
    hand.stroke(&[on(-3, 0), on(3, 0)]);
    assert!(hand.words_at(on(9, 9)).contains(&"6 cells, through a locked door".into()));
}

/// Walks forward for some tenths of a second, and gives the cell that it has come to.
fn roam(hand: &mut Hand, tenths: usize) -> [i32; 3] {
    hand.play.as_mut().unwrap().roam.as_mut().unwrap().steering =
        Steering { way: DVec2::Y, ..Steering::default() };
    (0..tenths).for_each(|_| hand.settle());
    hand.play.as_mut().unwrap().roam.as_mut().unwrap().steering = Steering::default();
    hand.play.as_ref().unwrap().walker.cell().to_array()
}

#[test]
fn a_free_walk_opens_a_door_climbs_a_cube_and_comes_back_from_a_fall() {
    let mut hand = Hand::on_field(
        "pin 0,0,0 door --side -x\nfill 4,0,-2 15,0,2 grass\nobject begin start -4,0,0 --turn 3",
    );
    hand.kit.walks_freely = true;
    hand.toggle_play();
    hand.settle();
    assert_eq!(roam(&mut hand, 20), [-1, 0, 0]);
    hand.play.as_mut().unwrap().act(Action::Use);
    assert_eq!(roam(&mut hand, 24)[1..], [1, 0]);
    let mut walks = (0..200).map(|_| (roam(&mut hand, 1), hand.play.as_ref().unwrap().message.clone()));
    let (back, message) = walks.find(|(_, message)| message.is_some()).unwrap();
    assert!(message.unwrap().contains("fell off") && back == [15, 1, 0], "{back:?}");

    hand.kit.walks_freely = false;
    hand.settle();
    assert_eq!(hand.play.as_ref().unwrap().walker.cell(), [15, 1, 0].into());
    hand.toggle_play();
    assert_eq!((&*kind_in(&mut hand, Slot::WallX, [0, 0, 0]), errors(&hand).len()), ("door", 0));
}
