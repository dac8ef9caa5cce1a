//! The real interface, driven by clicks and keys and drawn by a real adapter. `cargo xtask gpu` runs these,
//! and keeps their screenshots in `target/screenshots`.

mod arranging;
mod brushes;
mod designing;
mod keys;
mod kits;
mod panels;
mod styles;
mod verbs;

use super::{errors, kind_in};
use crate::app::App;
use crate::editor::Editor;
use crate::host::Shelf;
use crate::session::Step;
use eframe::egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, Ui, UiBuilder, vec2};
use eframe::egui_wgpu::RendererOptions;
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use egui_kittest::wgpu::{WgpuTestRenderer, create_render_state, default_wgpu_setup};
use glam::DVec3;
use std::path::{Path, PathBuf};
use std::time::Duration;
use tempfile::TempDir;
use tilecraft::Slot;

const SIZE: [usize; 2] = [1280, 760];

struct Window {
    harness: Harness<'static, Option<App>>,
    keys: Modifiers,
    folder: TempDir,
}

/// Rows of RGBA pixels.
struct Picture(Vec<u8>);

impl Picture {
    /// The mean colour of five by five pixels.
    fn colour(&self, at: Pos2) -> [usize; 3] {
        let pixels = (0..25).map(|n| (at.y as usize + n / 5 - 2) * SIZE[0] + at.x as usize + n % 5 - 2);
        [0, 1, 2]
            .map(|part| pixels.clone().map(|pixel| usize::from(self.0[pixel * 4 + part])).sum::<usize>() / 25)
    }

    fn is_grey(&self, at: Pos2) -> bool {
        let [red, green, blue] = self.colour(at);
        red.max(green).max(blue) < red.min(green).min(blue) + 25
    }

    fn is_green(&self, at: Pos2) -> bool {
        let [red, green, blue] = self.colour(at);
        green > red + 15 && green > blue + 40
    }
}

impl Window {
    fn open(first: Step) -> Self {
        let (folder, gpu) = (
            TempDir::new().unwrap(),
            create_render_state(default_wgpu_setup(), RendererOptions::PREDICTABLE),
        );
        let size = vec2(SIZE[0] as f32, SIZE[1] as f32);
        let frame = move |ui: &mut Ui, app: &mut Option<App>| {
            if let Some(app) = app {
                app.tick(ui.ctx());
                // The harness keeps a margin, which a real window has not.
                let whole = Rect::from_min_size(Pos2::ZERO, size);
                let mut ui = ui.new_child(UiBuilder::new().max_rect(whole));
                ui.set_clip_rect(whole);
                app.show(&mut ui);
            }
        };
        let builder = Harness::builder().with_size(size).with_step_dt(0.1).with_render_cursor(false);
        let mut harness =
            builder.renderer(WgpuTestRenderer::from_render_state(gpu.clone())).build_ui_state(frame, None);
        let mut app = App::new(
            &harness.ctx,
            gpu,
            Shelf::new(folder.path().join("autosaves")),
            first,
            "Ada".into(),
            crate::Studio::new(),
        );
        (app.desk.session.has_dialogs, app.desk.editor.sight) = (false, 96.0);
        *harness.state_mut() = Some(app);
        let mut window = Self { harness, keys: Modifiers::NONE, folder };
        window.settle();
        window
    }

    fn app(&mut self) -> &mut App {
        self.harness.state_mut().as_mut().unwrap()
    }

    fn editor(&mut self) -> &mut Editor {
        &mut self.app().desk.editor
    }

    /// Runs frames until something holds. The limit is only there to end a test that would hang.
    fn until(&mut self, mut holds: impl FnMut(&mut Self) -> bool) {
        for _ in 0..2000 {
            self.harness.step();
            // A software driver is spared the frames in which the world is half there.
            let editor = self.editor();
            for _ in 0..500 {
                if !editor.shown.is_settled {
                    editor.update(Duration::ZERO, crate::host::budget(Duration::from_millis(20)));
                    std::thread::sleep(Duration::from_millis(1));
                }
            }
            if holds(self) {
                return;
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        panic!("it never came to that: {:?}", errors(self.editor()));
    }

    /// A tool that is held down may never rest, so it gets two frames.
    fn settle(&mut self) {
        self.until(|_| true);
        self.until(|own| own.editor().is_pressed() || !own.app().is_busy());
        self.harness.step();
    }

    fn event(&mut self, event: Event) {
        self.harness.event(event);
        self.settle();
    }

    fn hold(&mut self, keys: Modifiers) {
        self.keys = keys;
        self.event(Event::ModifiersChanged(keys));
    }

    fn button(&mut self, pos: Pos2, button: PointerButton, pressed: bool) {
        self.event(Event::PointerButton { pos, button, pressed, modifiers: self.keys });
    }

    fn drag_with(&mut self, button: PointerButton, path: &[Pos2]) {
        self.event(Event::PointerMoved(path[0]));
        self.button(path[0], button, true);
        path[1..].iter().for_each(|pos| self.event(Event::PointerMoved(*pos)));
        self.button(path[path.len() - 1], button, false);
    }

    /// Where a point of the world is in the window.
    fn pixel(&mut self, point: DVec3) -> Pos2 {
        let (view, at) = (self.app().screen.view.rect(), self.editor().lens().project(point).unwrap());
        assert!(view.contains(view.min + vec2(at.x, at.y)), "{point} is out of sight");
        view.min + vec2(at.x, at.y)
    }

    fn hover(&mut self, point: DVec3) {
        let pos = self.pixel(point);
        self.event(Event::PointerMoved(pos));
    }

    /// With one point, it is a click.
    fn drag(&mut self, points: &[DVec3]) {
        let path: Vec<_> = points.iter().map(|point| self.pixel(*point)).collect();
        self.drag_with(PointerButton::Primary, &path);
    }

    /// The control of this name. Of several, it is the last, which is in a menu or a dialog if any is.
    fn find(&mut self, name: &str) -> Rect {
        let found = self.harness.query_all_by_label(name).last().map(|control| control.rect());
        found.unwrap_or_else(|| panic!("there is no `{name}`"))
    }

    fn has(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    /// Clicks a card of the palette, which may have to scroll to it.
    fn choose(&mut self, name: &str) {
        self.harness.get_by_label(name).scroll_to_me();
        self.harness.run_steps(60);
        self.click(name);
    }

    fn click(&mut self, name: &str) {
        let pos = self.find(name).center();
        self.harness.event(Event::PointerMoved(pos));
        self.harness.event(Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed: true,
            modifiers: self.keys,
        });
        self.button(pos, PointerButton::Primary, false);
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    fn key(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    fn fill(&mut self, field: &str, text: &str) {
        self.click(field);
        self.press(Modifiers::COMMAND, Key::A);
        self.event(Event::Text(text.into()));
        self.key(Key::Enter);
    }

    fn kind(&mut self, cell: [i32; 3]) -> String {
        kind_in(self.editor(), Slot::Body, cell)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn shot(&mut self, name: &str) -> Picture {
        self.harness.run_steps(2);
        let pixels = self.harness.render().unwrap().into_raw();
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/screenshots");
        std::fs::create_dir_all(&folder).unwrap();
        let file = std::fs::File::create(folder.join(format!("{name}.png"))).unwrap();
        let mut encoder = png::Encoder::new(std::io::BufWriter::new(file), SIZE[0] as u32, SIZE[1] as u32);
        encoder.set_color(png::ColorType::Rgba);
        encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
        Picture(pixels)
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let test = std::thread::current().name().unwrap_or_default().replace("::", "-");
            self.shot(&format!("failed-{test}"));
        } else {
            assert_eq!(errors(self.editor()), [""; 0]);
        }
    }
}
