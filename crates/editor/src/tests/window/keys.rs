//! Changing keys in the window that lists them.

use super::Window;
use crate::session::{NewWorld, Step};
use crate::tools::ToolKind;
use eframe::egui::{Key, Modifiers};

#[test]
#[ignore = "needs a GPU or software Vulkan"]
fn a_key_is_changed_kept_and_shown_and_its_clash_is_settled() {
    let mut window = Window::open(Step::New(NewWorld { ground: 8, ..NewWorld::default() }));
    window.app().desk.has_shadows = false;
    window.key(Key::F1);
    window.click("Key 1 of Travel forward");
    window.key(Key::Z);
    assert!(window.has("Z is also “Area”") && window.has("Z is also “Travel forward”"));
    // Escape leaves a key as it is, and the window open.
    window.click("Key 1 of Path");
    window.key(Key::Escape);
    window.shot("keys");
    window.click("Use it only for Travel forward");
    window.click("Add a key to Area");
    window.press(Modifiers::ALT, Key::A);
    window.fill("Search the keys", "r");
    window.click("Key 1 of Turn");
    window.key(Key::H);
    assert!(!window.has("is also"));
    window.click("Close");
    let kept = std::fs::read_to_string(window.path("autosaves/keys.toml")).unwrap();
    assert_eq!(kept, "Area = [\"Alt+A\"]\n\"Travel forward\" = [\"Z\", \"Up\"]\nTurn = [\"H\"]\n");

    let target = window.editor().rig.camera.target;
    window.harness.key_down(Key::Z);
    window.harness.run_steps(3);
    window.harness.key_up(Key::Z);
    assert!(window.editor().tool() == ToolKind::Move && window.editor().rig.camera.target != target);
    window.press(Modifiers::ALT, Key::A);
    assert_eq!(window.editor().tool(), ToolKind::Area);
    window.key(Key::J);
    assert!(window.has("H turns it"));

    window.key(Key::F1);
    window.click("Reset all keys");
    assert!(window.has("R turns it"));
}
