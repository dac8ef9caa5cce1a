//! Whole jobs, as a designer does them.

use super::Window;
use crate::session::{NewWorld, Sample, Step};
use crate::space::cell_at;
use crate::tests::{kind_in, on};
use eframe::egui::{Event, Key, Modifiers, PointerButton, vec2};
use glam::DVec3;
use tilecraft::brush::Column;
use tilecraft::samples::{Countryside, Dungeon};
use tilecraft::walk::Action;
use tilecraft::{CellBox, Slot};

fn count(window: &mut Window, area: CellBox, prefix: &str) -> usize {
    area.iter().filter(|cell| window.kind(cell.to_array()).starts_with(prefix)).count()
}

/// Whether a road claims the cell of a point on its surface, or the one above.
fn has_road(window: &mut Window, at: DVec3) -> bool {
    count(window, CellBox::new(cell_at(at), cell_at(at + DVec3::Y)), "road.") > 0
}

/// Where the demo's road comes nearest to a column.
fn bend(window: &mut Window, node: Column) -> DVec3 {
    let lines = window.editor().document.ask(|world| world.trace("main")).unwrap();
    let gap = |at: &DVec3| at.with_y(0.0).distance(on(node.x, node.z));
    lines.into_iter().flatten().map(DVec3::from).min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap()
}

#[test]
#[ignore = "needs a GPU or software Vulkan"]
fn a_corner_of_the_demo_is_dragged_undone_redone_saved_and_reopened() {
    let mut window = Window::open(Step::Sample(Sample::Valley));
    // The corner that `tilecraft demo` drags.
    let [x, _, z] = Countryside::IN_VALLEY.viewpoint().eye.map(|part| part as i32);
    let (from, to) = (Column::new(x + 16, z - 24), Column::new(x + 3, z - 39));
    let (node, pos) = window.app().nodes_on_screen().into_iter().find(|(at, _)| at.column == from).unwrap();
    let y = window.editor().handles().nodes().find(|(own, _)| own.at == node).unwrap().1.y.floor();
    let target = window.pixel(on(to.x, to.z).with_y(y));
    let old = bend(&mut window, from.offset(-11, 0));
    assert!(has_road(&mut window, old));
    window.event(Event::PointerMoved(pos));
    let before = window.shot("demo-before");

    window.button(pos, PointerButton::Primary, true);
    window.event(Event::PointerMoved(pos.lerp(target, 0.5)));
    window.event(Event::PointerMoved(target));
    let new = bend(&mut window, to);
    let [was, is] = [old, new].map(|at| window.pixel(at));
    assert!(has_road(&mut window, new), "the tiles follow before the release");
    window.shot("demo-dragging");
    window.button(target, PointerButton::Primary, false);
    window.key(Key::Escape);
    window.key(Key::I);
    window.event(Event::PointerGone);
    let after = window.shot("demo-after");
    assert!(!before.is_grey(is) && after.is_grey(is), "the road is drawn where it now is");
    assert!(before.is_grey(was) && !after.is_grey(was));

    window.press(Modifiers::COMMAND, Key::Z);
    assert!(has_road(&mut window, old));
    assert!(!window.shot("demo-undone").is_grey(is));
    window.click("Redo");
    window.press(Modifiers::COMMAND, Key::S);
    let path = window.path("valley.tcw");
    window.fill("Path", path.to_str().unwrap());
    assert!(window.has("Saved valley.tcw"));

    window.click("File");
    window.click("New…");
    window.click("Create");
    assert!(!has_road(&mut window, new));
    window.press(Modifiers::COMMAND, Key::O);
    window.fill("Path", path.to_str().unwrap());
    assert!(has_road(&mut window, new) && !has_road(&mut window, old));
    window.hover(on(to.x, to.z).with_y(y));
    window.shot("demo-reopened");
}

#[test]
#[ignore = "needs a GPU or software Vulkan"]
fn a_valley_with_a_bridge_is_built_from_nothing() {
    let mut window = Window::open(Step::New(NewWorld { ground: 64, ..NewWorld::default() }));
    window.shot("valley-1-new");

    window.click("Sculpt");
    window.fill("Radius", "11");
    window.drag(&[on(-19, -15), on(-19, -8), on(-17, -18)]);
    window.drag(&[on(15, -22), on(12, -24)]);
    assert_eq!(window.kind([-19, 0, -12]), "dirt");
    window.shot("valley-2-hills");

    window.choose("river.wide path");
    [on(-2, -30), on(-2, -6), on(2, 2), on(2, 16)].into_iter().for_each(|point| window.drag(&[point]));
    window.key(Key::Enter);
    window.choose("road path");
    [on(-10, 9), on(10, 9)].into_iter().for_each(|point| window.drag(&[point]));
    window.hover(on(12, -4));
    assert_eq!(window.kind([2, 0, 9]), "road.bridge");
    window.shot("valley-3-bridge");
    window.drag(&[on(10, -6)]);
    window.key(Key::Escape);

    window.choose("forest area");
    window.click("Circle");
    window.drag(&[on(8, -6), on(8, 0), on(8, 6)]);
    assert!(count(&mut window, CellBox::new([4, 0, -10], [16, 0, 2]), "tree.") > 3);
    window.shot("valley-4-forest");

    window.click("Move");
    window.drag(&[on(-6, 9), on(-6, 7), on(-6, 5)]);
    assert_eq!((window.kind([2, 0, 5]), window.kind([2, 0, 9])), ("road.bridge".into(), String::new()));
    window.hold(Modifiers::COMMAND);
    window.drag(&[on(-8, 5), on(-8, 8), on(-8, 11)]);
    window.hold(Modifiers::NONE);
    assert_eq!(window.kind([-8, 0, 5]), "road.tee");
    window.click("Draw");
    window.fill("Search the palette", "hou");
    window.click("house");
    window.hover(on(-6, 2));
    window.shot("valley-5-house");
    window.drag(&[on(-6, 2)]);
    assert_eq!(window.kind([-6, 0, 2]), "house");

    let middle = window.pixel(on(0, 0));
    window.drag_with(PointerButton::Secondary, &[middle, middle + vec2(60.0, -30.0)]);
    assert_eq!(window.editor().rig.camera.yaw.round(), 2.0);
    window.key(Key::V);
    window.drag(&[on(0, 5)]);
    window.click("Why is this tile here?");
    assert!(window.has("rule bridge puts road.bridge"));
    window.event(Event::PointerGone);
    window.shot("valley-6-done");
    window.key(Key::F2);
    assert!(window.has("Draw calls"));
}

#[test]
#[ignore = "needs a GPU or software Vulkan"]
fn a_dungeon_of_three_rooms_is_built_and_walked() {
    let mut window = Window::open(Step::New(NewWorld { ground: 0, ..NewWorld::default() }));
    window.editor().rig.camera.distance = 26.0;
    window.settle();
    window.choose("room area");
    for [a, b] in [[on(-7, 1), on(-3, 5)], [on(-7, -8), on(-1, -4)], [on(3, -4), on(8, 1)]] {
        window.drag(&[a, b]);
    }
    window.shot("dungeon-1-rooms");
    window.choose("corridor path");
    for points in [&[on(-5, 1), on(-5, -4)][..], &[on(-1, -6), on(5, -6), on(5, -4)]] {
        points.iter().for_each(|point| window.drag(&[*point]));
        window.key(Key::Enter);
    }
    assert_eq!(kind_in(window.editor(), Slot::WallZ, [-5, 0, 1]), "doorway");

    window.key(Key::B);
    window.fill("Search the palette", "door");
    window.click("door");
    window.drag(&[DVec3::new(-4.5, 0.0, 1.2)]);
    assert_eq!(kind_in(window.editor(), Slot::WallZ, [-5, 0, 1]), "door");
    window.fill("Search the palette", "brazier");
    window.click("brazier");
    [on(-7, -8), on(-1, -8), on(8, -4), on(-7, 2)].into_iter().for_each(|point| window.drag(&[point]));
    window.key(Key::O);
    window.click("start");
    window.drag(&[on(-5, 3)]);
    window.click("item");
    window.drag(&[on(-5, -1)]);
    window.fill("name", "brass key");
    window.shot("dungeon-2-furnished");

    window.click("Play");
    window.shot("dungeon-3-play");
    [Key::W, Key::W, Key::W].into_iter().for_each(|key| window.key(key));
    assert!(window.has("The door is shut"));
    [Key::Space, Key::W, Key::W, Key::F].into_iter().for_each(|key| window.key(key));
    assert!(window.has("Carrying: brass key"));
    window.shot("dungeon-4-inside");
    window.click("Stop");
    assert_eq!(kind_in(window.editor(), Slot::WallZ, [-5, 0, 1]), "door");
}

#[test]
#[ignore = "needs a GPU or software Vulkan"]
fn the_sample_dungeon_is_walked_to_its_gem() {
    let mut window = Window::open(Step::Sample(Sample::Dungeon));
    window.click("Prefabs");
    window.shot("sample-dungeon");
    window.press(Modifiers::COMMAND, Key::Enter);
    for (step, action) in Dungeon::walkthrough().enumerate() {
        window.editor().play.as_mut().unwrap().walker.press(action);
        window.editor().update(std::time::Duration::from_secs(1), tilecraft::stream::Budget::count(64));
        if step == 6 && action == Action::Forward {
            window.shot("sample-dungeon-play");
        }
    }
    window.settle();
    assert!(window.has("gem"));
    window.key(Key::Escape);
    window.press(Modifiers::COMMAND, Key::N);
    window.click("Create");
    assert_eq!(window.editor().document.name, "untitled", "walking left nothing to ask about");
}

#[test]
#[ignore = "needs a GPU or software Vulkan"]
fn a_live_world_shows_the_cursors_and_edits_of_others() {
    let served = crate::tests::live::Served::new("path main road -8,0 4,0");
    let (mut window, mut other) =
        (Window::open(Step::New(NewWorld { ground: 0, ..NewWorld::default() })), served.join());
    window.click("File");
    window.shot("menu");
    window.click("Join a live world…");
    window.fill("URL", served.url.expose());
    other.stroke(&[on(4, 0), on(9, 0)]);
    other
        .document
        .replica_mut()
        .unwrap()
        .set_presence(tilecraft::live::Presence::new("Bo", Some([9.5, 0.0, 5.5])));
    window.hover(on(-3, 4));
    window.until(|window| {
        other.poll();
        let sees_ada = other
            .document
            .replica()
            .unwrap()
            .peers()
            .any(|(_, peer)| peer.name() == "Ada" && peer.cursor().is_some());
        sees_ada && window.has("Live, with 1 other") && window.kind([9, 0, 0]) == "road.end"
    });
    window.settle();
    let cursor = window.pixel(on(9, 5));
    let [red, green, blue, _] = crate::ui::colour_of("Bo").to_array().map(usize::from);
    assert_eq!(window.shot("live").colour(cursor), [red, green, blue]);
}
