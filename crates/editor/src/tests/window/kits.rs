//! Dropping a kit, and dragging its pieces to their roles.

use super::Window;
use crate::session::{NewWorld, Step};
use crate::tests::kits::art;
use crate::tests::{kind_in, on};
use eframe::egui::{DroppedFile, Event, Key, Modifiers, PointerButton, vec2};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tilecraft::Slot;

#[derive(Debug)]
struct Dropped(PathBuf);

impl DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

impl Window {
    fn drop_file(&mut self, path: PathBuf) {
        self.harness.input_mut().dropped_files.push(Arc::new(Dropped(path)));
        self.settle();
    }

    /// Takes hold of a picture, and moves it a little.
    fn lift(&mut self, name: &str) {
        let from = self.find(name).center() - vec2(8.0, 0.0);
        self.event(Event::PointerMoved(from));
        self.button(from, PointerButton::Primary, true);
        self.event(Event::PointerMoved(from - vec2(0.0, 12.0)));
    }

    fn aim_at(&mut self, name: &str) -> eframe::egui::Pos2 {
        let to = self.find(name).center();
        self.event(Event::PointerMoved(to));
        to
    }

    fn carry(&mut self, from: &str, to: &str) {
        self.lift(from);
        let to = self.aim_at(to);
        self.button(to, PointerButton::Primary, false);
    }

    fn lay(&mut self, points: &[[i32; 2]]) {
        points.iter().for_each(|[x, z]| self.drag(&[on(*x, *z)]));
        self.key(Key::Enter);
    }
}

#[test]
#[ignore = "needs a GPU or software Vulkan"]
fn a_dropped_kit_is_drawn_with_and_its_roles_are_dragged() {
    let mut window = Window::open(Step::New(NewWorld { ground: 0, ..NewWorld::default() }));
    std::fs::write(window.path("town.zip"), art::zip(&art::under("town", art::kit()))).unwrap();
    window.drop_file(window.path("town.zip"));
    assert!(window.has("a kit of 10 models"));
    window.click("New world");
    window.editor().rig.camera.distance = 13.0;
    window.click("Roles of road");
    window.lay(&[[-4, 1], [1, 1], [1, -3]]);
    assert_eq!(window.kind([1, 0, 1]), "2");
    window.click("Roles of forest");
    window.drag(&[on(2, -4), on(6, 1)]);

    window.click("New style in the kit");
    window.click("Room or corridor");
    window.carry("Piece 6", "Add to wall");
    window.carry("Piece 8", "Add to floor");
    window.drag(&[on(-4, -3), on(-1, -1)]);
    assert_eq!(kind_in(window.editor(), Slot::WallZ, [-4, 0, -3]), "6");

    window.key(Key::Escape);
    window.key(Key::Escape);
    window.click("Roles of road");
    let corner = |window: &mut Window| {
        window.editor().document.ask(|world| world.composed(Slot::Body, [1, 0, 1])).unwrap()
    };
    let before = corner(&mut window);
    window.shot("kit");
    window.lift("corner piece 1");
    let to = window.aim_at("Half turn");
    window.shot("kit-turn");
    window.button(to, PointerButton::Primary, false);
    assert_eq!(corner(&mut window), before.map(|tile| tile.turned(tilecraft::Orientation::turn_y(2))));
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(corner(&mut window), before);
    window.carry("tee piece 1", "corner piece 1");
    assert_eq!(window.kind([1, 0, 1]), "3");
}
