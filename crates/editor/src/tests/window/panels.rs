//! The panels and dialogs.

use super::Window;
use crate::selection::Selection;
use crate::session::{Source, Step};
use crate::tests::{FIELD, errors, on, world_of};
use eframe::egui::{
    Event, Key, Modifiers, OutputCommand, PointerButton, ViewportCommand, ViewportEvent, ViewportId, vec2,
};
use tilecraft::codec::file::MemoryStorage;

fn with(script: &str) -> Window {
    let file = MemoryStorage::new();
    world_of(&format!("{FIELD}{script}")).save_to(file.clone()).unwrap();
    Window::open(Step::Open(Source::Bytes("level.tcw".into(), file.to_vec().into())))
}

fn layers(window: &mut Window) -> Vec<String> {
    window.editor().world().brushes().brushes().into_iter().map(|brush| brush.name().into()).collect()
}

#[test]
#[ignore = "needs a GPU or software Vulkan"]
fn layers_are_switched_dragged_renamed_masked_and_baked_and_history_goes_back() {
    let mut window = with(
        "path main road -12,0 12,0\narea woods forest --rect -12,-12 0,-3\narea field meadow --circle 6,0 5",
    );
    window.click("Show main");
    assert_eq!(window.kind([-8, 0, 0]), "");
    window.click("Show main");

    let (main, field) = (window.find("Layer main").center(), window.find("Layer field").center_top());
    window.drag_with(PointerButton::Primary, &[main, main - vec2(0.0, 12.0), field + vec2(0.0, 3.0)]);
    assert_eq!(layers(&mut window), ["woods", "field", "main"]);

    window.fill("Name of the layer", "lane");
    window.click("Mask");
    window.shot("layers");
    window.click("outside field");
    assert!(!window.kind([6, 0, 0]).starts_with("road"));
    window.click("Bake");
    assert_eq!(
        (layers(&mut window), window.kind([-8, 0, 0])),
        (vec!["woods".into(), "field".into()], "road.straight".into())
    );

    window.click("History");
    window.click("Reorder layers");
    assert_eq!(layers(&mut window), ["woods", "field", "main"]);
    window.shot("history");
    window.click("Rename layer");
    assert_eq!(layers(&mut window), ["woods", "field", "lane"]);
}

#[test]
#[ignore = "needs a GPU or software Vulkan"]
fn a_tile_is_explained_pinned_and_restyled_and_a_problem_is_jumped_to() {
    let mut window = with(
        "fill 8,0,-14 12,6,-10 stone\npath cliff road 5,0,-12 8,7,-12\npath lane road -14,6 6,6\narea village village --rect -12,0 4,12",
    );
    let house = tilecraft::CellBox::new([-12, 0, 0], [4, 0, 12])
        .iter()
        .filter(|cell| window.kind(cell.to_array()) == "house")
        .last();
    let house = house.unwrap().to_array();
    window.key(Key::M);
    window.drag(&[on(house[0], house[2]).with_y(0.5)]);
    assert!(window.has("brush village (village)"));
    window.click("Pin");
    window.shot("why");
    window.click("Show village");
    assert_eq!(window.kind(house), "house");
    window.click("Unpin");
    assert_eq!(window.kind(house), "");

    window.drag(&[on(10, 8)]);
    window.click("Material");
    window.click("snow");
    assert_eq!(window.kind([10, -1, 8]), "snow");

    let problem = window.editor().world().known_diagnostics().remove(0);
    let count = window.editor().world().known_diagnostics().len();
    window.click(&format!("Problems ({count})"));
    window.click("Check the whole world");
    window.click(&problem.to_string());
    assert_eq!(window.editor().focus().z, problem.at.unwrap().z);
    assert!(matches!(window.editor().selection, Selection::Cell { cell, .. } if Some(cell) == problem.at));
    window.shot("problems");
}

#[test]
#[ignore = "needs a GPU or software Vulkan"]
fn boxes_prefabs_objects_and_maps_are_made_from_the_panels() {
    let mut window = with("fill 0,0,0 2,0,0 stone\nfill 0,1,0 0,1,0 barrel");
    window.click("Select");
    window.drag(&[on(-1, 1), on(4, -3)]);
    window.harness.event(Event::Copy);
    window.harness.step();
    let [OutputCommand::CopyText(text)] = &window.harness.output().platform_output.commands.clone()[..]
    else {
        panic!()
    };
    window.event(Event::Paste(text.clone()));
    window.drag(&[on(0, 9)]);
    assert_eq!(window.kind([0, 0, 10]), "stone");
    window.click("Make prefab…");
    window.event(Event::Text("bench".into()));
    window.key(Key::Enter);
    assert_eq!(window.editor().world().brushes().prefabs()[0].name, "bench");
    window.key(Key::R);
    window.hover(on(-8, 3));
    window.shot("prefab");
    window.drag(&[on(-8, 3)]);
    assert_eq!(layers(&mut window).len(), 1);

    window.click("Objects");
    window.click("marker");
    window.drag(&[on(8, 2)]);
    window.fill("name", "trap");
    window.drag(&[on(8, 9)]);
    window.click("target");
    window.click("trap");
    let x = window.find("position x").center();
    window.drag_with(
        PointerButton::Primary,
        &[x, x + vec2(20.0, 0.0), x + vec2(60.0, 0.0), x + vec2(100.0, 0.0)],
    );
    assert_eq!(
        window.editor().document.undo_labels()[..3],
        ["Change object", "Change object", "Place object"]
    );
    window.shot("objects");

    window.click("Maps");
    window.click("New map…");
    window.fill("Name of the map", "danger");
    window.fill("Value to paint", "7");
    window.key(Key::U);
    window.drag(&[on(-10, -10), on(-4, -6)]);
    let inside = window.pixel(on(-9, -9));
    assert!(!window.shot("map").is_green(inside));
}

#[test]
#[ignore = "needs a GPU or software Vulkan"]
fn closing_asks_first_and_errors_show_in_the_window() {
    let mut window = with("");
    window.key(Key::F1);
    window.shot("help");
    window.key(Key::Escape);
    window.press(Modifiers::COMMAND, Key::I);
    let missing = window.path("castle.vox");
    window.fill("Path", missing.to_str().unwrap());
    window.click("Add to this world");
    assert!(window.has("Cannot import castle.vox"));
    window.shot("error");
    window.click("Dismiss");
    assert_eq!(errors(window.editor()), [""; 0]);

    window.key(Key::B);
    window.drag(&[on(0, 0)]);
    let sent = |window: &Window, command| {
        window.harness.output().viewport_output[&ViewportId::ROOT].commands.contains(&command)
    };
    window
        .harness
        .input_mut()
        .viewports
        .entry(ViewportId::ROOT)
        .or_default()
        .events
        .push(ViewportEvent::Close);
    window.harness.step();
    assert!(sent(&window, ViewportCommand::CancelClose));
    window.harness.input_mut().viewports.values_mut().for_each(|viewport| viewport.events.clear());
    window.settle();
    window.shot("unsaved");
    window.click("Cancel");
    assert!(!sent(&window, ViewportCommand::Close) && window.kind([0, 0, 0]) == "stone");
    window.press(Modifiers::COMMAND, Key::Q);
    window.click("Don't save");
    window.until(|window| sent(window, ViewportCommand::Close));
}

#[test]
#[ignore = "needs a GPU or software Vulkan"]
fn a_server_with_a_new_token_is_joined_again_and_a_discarded_autosave_is_found_again() {
    use crate::tests::live::Served;
    let served = Served::new("");
    let (mut window, port) = (Window::open(Step::Open(Source::Url(served.url.clone()))), served.port);
    let world = served.stop();
    window.until(|own| own.has("Reconnecting"));
    window.editor().set_tool(crate::tools::ToolKind::Draw);
    window.drag(&[on(1, 2)]);
    let folder = window.path("autosaves");
    let autosave = || {
        let files = std::fs::read_dir(&folder).into_iter().flatten().flatten().map(|file| file.path());
        files.into_iter().find(|file| file.extension().is_some_and(|extension| extension == "autosave"))
    };
    window.until(|_| autosave().is_some());
    let left_behind = std::fs::read(autosave().unwrap()).unwrap();

    let served = Served::start(world, port, "another");
    window.until(|own| own.has("Join the server again"));
    window.shot("turned-away");
    window.fill("URL", served.url.expose());
    window.until(|own| own.has("Live") && !own.editor().is_unsaved());

    std::fs::write(folder.join("0123.autosave"), left_behind).unwrap();
    for button in ["Discard", "Recover"] {
        window.click("File");
        window.click("Recover unsaved work…");
        window.shot(&format!("autosaves-{button}"));
        window.click(button);
    }
    window.shot("autosave-address");
    window.click("Open a copy");
    window.shot("live-copy");
    assert!(!window.has("Live") && window.has("is not joined to"));
    window.click("Dismiss");
    assert_eq!(window.kind([1, 0, 2]), "stone");
}
