//! The editor's tests. Those in `window` drive the real interface and need a GPU; the rest need nothing.

mod arranging;
mod brushes;
mod drawing;
mod files;
mod kits;
mod knobs;
mod live;
mod prefabs;
mod recovery;
mod spurs;
mod studio;
mod styles;
mod things;
mod tileset;
mod ways;
mod window;

use crate::aim::{Aim, Pointer};
use crate::document::{Document, Origin};
use crate::editor::Editor;
use crate::notices::Severity;
use crate::tools::ToolKind;
use glam::DVec3;
use std::ops::{Deref, DerefMut};
use std::time::Duration;
use tilecraft::codec::file::MemoryStorage;
use tilecraft::stream::{Budget, Workers};
use tilecraft::{CellBox, Slot, World, script};

/// Flat ground whose top is at y = 0.
const FIELD: &str = "fill -16,-3,-16 15,-2,15 dirt\nfill -16,-1,-16 15,-1,15 grass\n";

/// The middle of a column's floor.
fn on(x: i32, z: i32) -> DVec3 {
    DVec3::new(f64::from(x) + 0.5, 0.0, f64::from(z) + 0.5)
}

fn world_of(script: &str) -> World {
    let mut world = World::new();
    script::run_blocking(&mut world, script).unwrap();
    world
}

/// The name of the kind that a cell shows, or an empty text.
fn kind_in(editor: &mut Editor, slot: Slot, cell: [i32; 3]) -> String {
    let tile = editor.document.ask(|world| world.composed(slot, cell)).unwrap();
    tile.map_or(String::new(), |tile| editor.document.world().kinds()[tile.kind()].name.clone())
}

fn errors(editor: &Editor) -> Vec<&str> {
    let errors = editor.notices.0.iter().filter(|notice| notice.severity != Severity::Note);
    errors.map(|notice| notice.text.as_str()).collect()
}

/// Whether the window has a note with these words.
fn says(editor: &Editor, words: &str) -> bool {
    editor.notices.0.iter().any(|notice| notice.text.contains(words))
}

/// A hand on the mouse of an editor that has no window. It points at places in the world.
struct Hand {
    editor: Editor,
    pointer: Pointer,
}

impl Hand {
    fn new(script: &str) -> Self {
        let mut world = world_of(script);
        world.save_to(MemoryStorage::new()).unwrap();
        Self::with(Document::local("test", Origin::Memory, world))
    }

    fn on_field(script: &str) -> Self {
        Self::new(&format!("{FIELD}{script}"))
    }

    fn with(document: Document) -> Self {
        let mut editor = Editor::new(document, Workers::blocking());
        (editor.rig.camera.pitch, editor.rig.camera.yaw, editor.sight, editor.horizon) =
            (80.0, 0.0, 32.0, 0.0);
        let mut hand = Self { editor, pointer: Pointer::default() };
        hand.settle();
        hand
    }

    fn settle(&mut self) {
        for _ in 0..100_000 {
            self.editor.poll();
            self.editor.update(Duration::from_millis(100), Budget::count(1000));
            self.editor.shown.events.clear();
            if self.editor.shown.is_settled {
                return;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        panic!("the stream does not settle");
    }

    fn aim_at(&mut self, point: DVec3) -> Aim {
        self.settle();
        self.pointer.pixel = self.editor.lens().project(point).unwrap();
        self.pointer.time += 0.25;
        self.editor.aim(self.pointer)
    }

    fn down(&mut self, point: DVec3) {
        let aim = self.aim_at(point);
        self.editor.preview(Some(&aim));
        self.editor.press(&aim);
    }

    fn go(&mut self, point: DVec3) {
        let aim = self.aim_at(point);
        self.editor.drag(&aim);
        self.editor.preview(Some(&aim));
    }

    fn up(&mut self) {
        let aim = self.editor.aim(self.pointer);
        self.editor.release(&aim);
        self.settle();
    }

    /// Presses at the first point, goes through the others, and lets go. Any error fails the test.
    fn stroke(&mut self, points: &[DVec3]) {
        self.down(points[0]);
        points[1..].iter().for_each(|point| self.go(*point));
        self.up();
        assert_eq!(errors(self), [""; 0]);
    }

    fn take(&mut self, tool: ToolKind, kind: &str) {
        self.kit.kind = kind.into();
        self.set_tool(tool);
    }

    fn kind(&mut self, cell: [i32; 3]) -> String {
        kind_in(self, Slot::Body, cell)
    }

    /// How many cells of a box show a kind whose name begins so.
    fn count(&mut self, slot: Slot, area: CellBox, prefix: &str) -> usize {
        let kinds = area.iter().map(|cell| kind_in(self, slot, cell.to_array()));
        kinds.filter(|kind| !kind.is_empty() && kind.starts_with(prefix)).count()
    }

    fn steps(&self) -> Vec<&str> {
        self.document.undo_labels()
    }
}

impl Deref for Hand {
    type Target = Editor;

    fn deref(&self) -> &Editor {
        &self.editor
    }
}

impl DerefMut for Hand {
    fn deref_mut(&mut self) -> &mut Editor {
        &mut self.editor
    }
}
