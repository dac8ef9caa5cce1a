//! Straight views, several things, the lists, a prefab in place, and the horizon.

use super::Window;
use crate::selection::Selection;
use crate::session::{Source, Step};
use crate::tests::{FIELD, on, world_of};
use eframe::egui::{Key, Modifiers, vec2};
use glam::DVec3;
use tilecraft::codec::file::MemoryStorage;

fn with(script: &str) -> Window {
    let file = MemoryStorage::new();
    world_of(script).save_to(file.clone()).unwrap();
    let mut window = Window::open(Step::Open(Source::Bytes("level.tcw".into(), file.to_vec().into())));
    window.app().desk.has_shadows = false;
    window
}

const HAMLET: &str = "path main road -12,0 -4,0 4,0\narea woods forest --rect -14,4 -6,13\npin -9,0,0 empty\n\
    object well marker 0,0,4\nfill 8,0,-8 10,0,-7 stone\nfill 8,1,-8 8,1,-8 barrel\ncut 8,0,-8 10,1,-7\n\
    prefab stall --clipboard\nplace near stall 2,0,7\nplace far stall 8,0,-9 --turn 1\n";

#[test]
#[ignore = "needs a GPU or software Vulkan"]
fn things_are_banded_from_the_top_and_a_wall_is_drawn_from_the_front() {
    let mut window = with(&format!("{FIELD}{HAMLET}"));
    window.key(Key::Num7);
    window.drag(&[on(-5, -2), on(7, 10)]);
    window.drag(&[on(0, 4), on(3, 4)]);
    assert_eq!([window.kind([7, 0, 0]), window.kind([5, 0, 7])], ["road.end", "stone"]);
    window.press(Modifiers::COMMAND, Key::D);
    window.hover(on(-5, -9));
    let (grass, road) = (window.pixel(on(12, 4)), window.pixel(on(-2, 0)));
    let picture = window.shot("top");
    assert!(picture.is_green(grass) && !picture.is_green(road));
    window.key(Key::Escape);

    window.click("Front view");
    window.fill("Working level", "7");
    window.key(Key::U);
    window.drag(&[DVec3::new(-3.5, 0.5, 7.5), DVec3::new(0.5, 3.5, 7.5)]);
    assert_eq!(window.kind([-2, 2, 7]), "stone");
    let (earth, sky) = (window.pixel(DVec3::new(0.5, -2.5, 7.5)), window.pixel(DVec3::new(0.5, 9.5, 7.5)));
    let picture = window.shot("side");
    assert!(picture.colour(earth)[0] > picture.colour(earth)[2] && picture.colour(sky)[2] > 180);
    window.editor().selection = Selection::Nothing;
    window.press(Modifiers::COMMAND, Key::G);
    assert!(window.has("drag a box with Select"));
    window.click("Perspective view");
    assert_eq!(window.editor().rig.camera.orthographic, None);
}

#[test]
#[ignore = "needs a GPU or software Vulkan"]
fn the_lists_lock_solo_find_and_unpin_and_a_prefab_is_edited_in_place() {
    let mut window = with(&format!("{FIELD}{HAMLET}"));
    window.click("Lock main");
    window.drag(&[on(4, 0), on(7, 0)]);
    assert!(window.has("`main` is locked"));
    window.click("Layer woods");
    window.click("Solo the active layer");
    let road = window.pixel(on(-2, 0));
    assert!(window.shot("solo").is_green(road));
    ["End solo", "Lock main", "Pins"].into_iter().for_each(|name| window.click(name));
    window.shot("pins");
    window.click("Remove the pin at -9,0,0");
    assert_eq!(window.kind([-9, 0, 0]), "road.straight");

    window.click("Outliner");
    window.fill("Search the world", "stall");
    assert!(!window.has("well (marker)"));
    window.click("near (stall)");
    window.click("Edit prefab");
    let camera = &mut window.editor().rig.camera;
    (camera.target, camera.distance, camera.yaw, camera.pitch) = ([5.0, 2.0, 3.0], 24.0, 10.0, 30.0);
    window.key(Key::B);
    window.drag(&[on(4, 8).with_y(1.0)]);
    assert_eq!(window.kind([9, 1, -9]), "stone");
    window.shot("prefab-open");
    window.click("Done");
    assert!(matches!(window.editor().selection, Selection::Brush(_)));

    ["Maps", "New map…"].into_iter().for_each(|name| window.click(name));
    window.fill("Name of the map", "danger");
    window.fill("New name of the map", "risk");
    window.shot("map-renamed");
    assert_eq!(Vec::from_iter(crate::maps::names(window.editor().world())), ["user/risk"]);
    window.click("Delete the map");
    assert!(crate::maps::names(window.editor().world()).is_empty());
}

#[test]
#[ignore = "needs a GPU or software Vulkan"]
fn the_horizon_shows_land_beyond_sight_and_follows_its_slider() {
    let mut window = with("fill -64,-1,-640 63,-1,31 grass\nfill -64,0,-560 63,40,-500 grass");
    let camera = &mut window.editor().rig.camera;
    (camera.target, camera.distance, camera.yaw, camera.pitch) = ([0.0; 3], 30.0, 0.0, 12.0);
    window.settle();
    let far = window.pixel(DVec3::new(0.0, 0.0, -300.0));
    assert!(window.shot("horizon").is_green(far));
    window.key(Key::B);
    window.drag_with(eframe::egui::PointerButton::Primary, &[far]);
    assert!(window.has("only a sketch") && window.editor().document.undo_labels().is_empty());
    window.key(Key::V);
    window.click("View");
    let slider = window.find("Horizon");
    window.shot("view-menu");
    window.drag_with(
        eframe::egui::PointerButton::Primary,
        &[slider.center(), slider.center() - vec2(300.0, 0.0)],
    );
    window.key(Key::Escape);
    assert_eq!(window.editor().horizon, 0.0);
    assert!(!window.shot("no-horizon").is_green(far));
}
