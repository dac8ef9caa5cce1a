//! The window for scripts.

use super::Window;
use crate::session::{NewWorld, Step};
use crate::tests::on;
use eframe::egui::{Event, Key, Modifiers};

#[test]
#[ignore = "needs a GPU or software Vulkan"]
fn a_verb_is_written_from_the_selection_and_its_mistake_is_shown() {
    let mut window =
        Window::open(Step::New(NewWorld { ground: 32, is_smooth: false, ..NewWorld::default() }));
    window.drag(&[on(2, -6)]);
    window.key(Key::F4);
    window.event(Event::Text("pi".into()));
    window.click("pin X,Y,Z (KIND [--side SIDE] [--turn N] [--mirror x|z] | empty [--only KIND])");
    window.click("Add the selection's cells");
    window.click("Script");
    window.event(Event::Text("ston".into()));
    window.click("Run");
    assert!(window.has("`stone`"));
    window.shot("verbs");
    window.click("Script");
    window.event(Event::Text("e".into()));
    window.press(Modifiers::COMMAND, Key::Enter);
    assert_eq!((window.kind([2, -1, -6]), window.editor().play.is_none()), ("stone".into(), true));
}
