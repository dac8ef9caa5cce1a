//! Knobs, previews, routes and the free walk.

use super::Window;
use crate::session::{NewWorld, Step};
use crate::tests::on;
use eframe::egui::{Event, Key, PointerButton, Pos2, vec2};

impl Window {
    /// Where the knob of this name is, and where it would be some steps higher.
    fn knob(&mut self, name: &str, steps: f32) -> [Pos2; 2] {
        let (view, lens) = (self.app().screen.view.rect(), self.editor().lens());
        let gauge = self.editor().gauges().into_iter().find(|own| own.name() == name).unwrap();
        let knob = view.min + gauge.knob(&lens).unwrap().to_array().into();
        [knob, knob - vec2(0.0, steps * gauge.points_a_step(&lens))]
    }

    fn on_ground(script: &str, distance: f64) -> Self {
        let mut window = Self::open(Step::New(NewWorld { ground: 64, ..NewWorld::default() }));
        window.editor().run_script(script).unwrap();
        window.editor().notices.0.clear();
        window.editor().rig.camera.distance = distance;
        window.settle();
        window
    }
}

#[test]
#[ignore = "needs a GPU or software Vulkan"]
fn a_street_and_a_building_are_drawn_and_changed_by_their_handles() {
    let mut window = Window::on_ground("area table plateau --circle 6,-12 4", 32.0);
    window.choose("street path");
    window.drag(&[on(-9, 5)]);
    window.hover(on(8, 5));
    window.shot("brushes-street");
    window.drag(&[on(8, 5)]);
    window.key(Key::Enter);

    window.choose("building area");
    window.click("Polygon");
    [[-9, -9], [0, -9], [0, -6], [-5, -6], [-5, -1], [-9, -1]]
        .into_iter()
        .for_each(|[x, z]| window.drag(&[on(x, z)]));
    window.key(Key::Enter);
    let path = window.knob("Storeys", 2.0);
    window.drag_with(PointerButton::Primary, &path);
    window.key(Key::V);
    window.event(Event::PointerGone);
    window.shot("brushes-knobs");
    assert_eq!(window.editor().world().brushes().brush("building").unwrap().storeys(), Some(3));
    window.click("As styled");
    window.fill("Rank", "510");
    let building = window.editor().world().brushes().brush("building").unwrap();
    assert_eq!((building.storeys(), building.rank()), (None, 510));
    window.drag(&[on(-9, -1)]);
    window.key(Key::Delete);
    assert_eq!(window.editor().document.undo_labels()[0], "Delete corner");

    let [from, to] = [on(8, 5), on(6, 8)].map(|point| window.pixel(point));
    window.event(Event::PointerMoved(from));
    window.button(from, PointerButton::Primary, true);
    window.key(Key::X);
    window.event(Event::PointerMoved(to));
    window.shot("brushes-locked");
    window.button(to, PointerButton::Primary, false);
    assert_eq!(window.kind([6, 0, 5]), "road.end");
}

#[test]
#[ignore = "needs a GPU or software Vulkan"]
fn a_route_is_shown_a_way_is_found_and_it_is_walked_freely() {
    let script = "path stream river.wide 2,-32 2,31\narea table plateau --rect -11,-12 -4,-7\n\
        area inn building --rect -9,-2 -5,1\npath lane road -2,-4 8,-4\narea knoll hill --circle 12,2 6 --rise 2";
    let mut window = Window::on_ground(script, 38.0);
    window.click("Route");
    [on(-6, 6), on(8, 7)].into_iter().for_each(|point| window.drag(&[point]));
    window.click("Shade what cannot be reached");
    let (top, field) = (window.pixel(on(-7, -9).with_y(2.0)), window.pixel(on(-3, 8)));
    let picture = window.shot("brushes-route");
    assert!(!picture.is_green(top) && picture.is_green(field));
    window.click("Clear");

    window.choose("road.curved path");
    window.click("Find a way");
    window.drag(&[on(-11, 3)]);
    window.hover(on(12, -12));
    window.shot("brushes-way");
    window.drag(&[on(12, -12)]);
    assert_eq!(window.editor().document.undo_labels()[0], "Lay path");
    window.key(Key::Enter);
    window.key(Key::V);
    window.shot("brushes-curve");

    window.editor().run_script("object begin start -7,0,6").unwrap();
    window.click("Play");
    window.click("Freely");
    window.harness.key_down(Key::W);
    window.harness.run_steps(6);
    window.harness.key_up(Key::W);
    window.settle();
    window.shot("brushes-free");
    assert!(window.editor().play.as_ref().unwrap().walker.cell().z < 6);
    window.key(Key::V);
    assert!(window.editor().play.as_ref().unwrap().roam.is_none());
}
