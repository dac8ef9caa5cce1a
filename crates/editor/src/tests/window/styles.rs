//! Making and changing styles in the Style tab.

use super::Window;
use crate::session::{NewWorld, Step};
use crate::tests::on;
use eframe::egui::{Event, Key, Modifiers, PointerButton, Pos2, vec2};
use egui_kittest::kittest::Queryable;
use tilecraft::{CellBox, CellPos};

impl Window {
    /// Clicks a control of the form, which may have to scroll to it.
    pub(super) fn tap(&mut self, name: &str) {
        let found = self.harness.query_all_by_label(name).last();
        found.unwrap_or_else(|| panic!("there is no `{name}`")).scroll_to_me();
        self.harness.run_steps(6);
        self.click(name);
    }

    /// Opens a picker, and takes what a search finds.
    pub(super) fn pick(&mut self, button: &str, kind: &str) {
        self.tap(button);
        self.event(Event::Text(kind.into()));
        self.key(Key::Enter);
    }

    pub(super) fn enter(&mut self, field: &str, text: &str) {
        self.tap(field);
        self.press(Modifiers::COMMAND, Key::A);
        self.event(Event::Text(text.into()));
        self.key(Key::Enter);
    }

    fn tileset(&mut self) -> String {
        self.editor().world().tileset().text().to_owned()
    }

    /// The cells that hold houses.
    fn houses(&mut self) -> Vec<CellPos> {
        let cells = CellBox::new([-9, 0, -9], [9, 0, 9]).iter();
        cells.filter(|cell| self.kind(cell.to_array()).starts_with("house")).collect()
    }

    /// A cell of one of a pattern's grids, counted from its middle.
    fn cell(&mut self, grid: &str, [x, z]: [f32; 2]) -> Pos2 {
        let rect = self.find(grid);
        rect.min + rect.width() / 3.0 * vec2(x + 1.5, z + 1.5)
    }
}

fn on_ground(script: &str) -> Window {
    let mut window = Window::open(Step::New(NewWorld { ground: 32, ..NewWorld::default() }));
    tilecraft::script::run_blocking(window.editor().document.world_mut(), script).unwrap();
    (window.editor().rig.camera.distance, window.app().desk.has_shadows) = (30.0, false);
    window.click("Style");
    window
}

#[test]
#[ignore = "needs a GPU or software Vulkan"]
fn a_street_is_made_in_the_form_and_follows_its_keys() {
    let mut window = on_ground("");
    window.click("New style");
    window.click("Road or street");
    assert!(window.has("Not applied yet. It needs `straight`"));
    window.pick("Add to straight", "road.straight");
    window.pick("Add to end", "road.end");
    window.fill("Name of the style", "lane");
    window.click("Draw with this style");
    [on(-8, 0), on(8, 0)].into_iter().for_each(|point| window.drag(&[point]));
    window.key(Key::Enter);
    assert_eq!(window.kind([0, 0, 0]), "road.straight");

    window.click("Pieces");
    window.tap("Add to along");
    window.click("Lamps at intervals");
    window.pick("Add to along 1 kinds", "lamp");
    window.tap("Add to along");
    window.click("A row of houses");
    window.pick("Add to along 2 kinds", "house.cottage");
    window.pick("Add to along 2 kinds", "house.hall");
    let (epoch, houses) = (window.editor().epoch, window.houses());
    assert!(houses.len() > 8);

    // A drag is one step, and the houses move while it goes on.
    let (steps, from) =
        (window.editor().document.undo_labels().len(), window.find("along 2 offset").center());
    window.drag_with(PointerButton::Primary, &[from, from + vec2(8.0, 0.0), from + vec2(16.0, 0.0)]);
    assert_eq!(window.editor().document.undo_labels().len(), steps + 1);
    assert!(window.houses() != houses && window.editor().epoch == epoch);
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.houses(), houses);

    window.tap("along 2 kinds: house.cottage");
    window.enter("Weight", "3");
    window.key(Key::Escape);
    window.app().desk.has_shadows = true;
    window.shot("style");
    let rules = "along = [\n    { every = 4, side = \"staggered\", offset = 0.45, at = \"straight\", kinds = \"lamp\" },\n    \
        { offset = 2, gap = 1, kinds = [{ kind = \"house.cottage\", weight = 3 }, \"house.hall\"] },\n]\n";
    assert!(window.tileset().ends_with(rules), "{}", window.tileset());
}

#[test]
#[ignore = "needs a GPU or software Vulkan"]
fn a_pattern_rule_is_drawn_on_its_grids() {
    let mut window = on_ground("fill -6,0,-6 5,2,-2 stone\nfill -6,0,-1 -3,1,3 stone");
    window.click("New style");
    window.click("Pattern rules");
    window.pick("Add to rules 1 put", "rock.large");
    window.click("Draw with this style");
    window.drag(&[on(-9, -8), on(9, 6)]);
    assert_eq!([window.kind([7, 0, 4]), window.kind([0, 3, -4])], ["rock.large"; 2]);

    window.pick("rules 1 ink: another", "stone");
    let (behind, below) = (window.cell("rules 1 Level", [0.0, -1.0]), window.cell("rules 1 Below", [0.0; 2]));
    window.drag_with(PointerButton::Primary, &[behind]);
    assert_eq!(
        [window.kind([7, 0, 4]), window.kind([0, 0, -1]), window.kind([6, 0, -4])],
        ["", "rock.large", ""]
    );
    window.tap("rules 1 turns");
    assert_eq!(window.kind([6, 0, -4]), "rock.large");
    window.app().desk.has_shadows = true;
    window.shot("pattern");

    // The right button asks for anything but stone, which the air is too.
    let below = below + (window.cell("rules 1 Level", [0.0, -1.0]) - behind);
    window.drag_with(PointerButton::Secondary, &[below]);
    let text = window.tileset();
    assert!(
        text.contains(r#"layers = ["? S ?", "s . ?", "? ? ?"]"#) && text.contains(r#"S = "!stone""#),
        "{text}"
    );
}
