//! The mouse and the keys in the view: the tool, the camera and the walker.

use super::View;
use crate::aim::Pointer;
use crate::editor::Editor;
use crate::lock::Lock;
use crate::roam::Steering;
use crate::ui::commands::Command;
use crate::ui::keys::{Held, Keymap};
use eframe::egui::{Context, Event, Modifiers, PointerButton, Pos2, Ui};
use glam::{DVec2, DVec3, Vec2};
use tilecraft::walk::Action;

/// In points. The panels' edges are dragged within this.
const RIM: f32 = 4.0;
const RADIANS_A_POINT: f64 = 0.005;

const WALKING: [(Action, Held); 6] = [
    (Action::Forward, Held::WalkForward),
    (Action::Back, Held::WalkBack),
    (Action::Left, Held::StepLeft),
    (Action::Right, Held::StepRight),
    (Action::TurnLeft, Held::TurnLeft),
    (Action::TurnRight, Held::TurnRight),
];

impl View {
    /// Takes the events one by one, as a slow frame can hold a whole click. Returns the pointer if a tool
    /// should show what it would do there.
    pub(super) fn take_pointer(&mut self, ui: &Ui, editor: &mut Editor, is_free: bool) -> Option<Pointer> {
        let (rect, input) = (self.rect, ui.input(Clone::clone));
        let is_over = |at: Pos2| {
            is_free
                && rect.shrink(RIM).contains(at)
                && ui.ctx().layer_id_at(at).is_none_or(|layer| layer == ui.layer_id())
        };
        let pointer = |at: Pos2, keys: Modifiers| Pointer {
            pixel: Vec2::new(at.x - rect.left(), at.y - rect.top()),
            ctrl: keys.command,
            shift: keys.shift,
            time: input.time,
        };
        let mut last = input.pointer.latest_pos().map(|at| at - input.pointer.delta());
        for event in &input.events {
            match *event {
                Event::PointerButton { pos, button, pressed: true, modifiers } if is_over(pos) => {
                    last = Some(pos);
                    if button != PointerButton::Primary || modifiers.alt || editor.play.is_some() {
                        self.steering = Some(button);
                        editor.pivot();
                    } else if !editor.is_pressed() {
                        let aim = editor.aim(pointer(pos, modifiers));
                        editor.press(&aim);
                    }
                }
                Event::PointerButton { button, pressed: false, .. } if self.steering == Some(button) => {
                    self.steering = None
                }
                Event::PointerButton { pos, button: PointerButton::Primary, pressed: false, modifiers } => {
                    let aim = editor.aim(pointer(pos, modifiers));
                    editor.release(&aim);
                }
                Event::PointerMoved(at) => {
                    if let Some((button, by)) = self.steering.zip(last.replace(at).map(|last| at - last)) {
                        steer(
                            editor,
                            Vec2::new(by.x, by.y),
                            button == PointerButton::Middle || input.modifiers.shift,
                        );
                    }
                }
                _ => {}
            }
        }
        self.steering = self.steering.filter(|button| input.pointer.button_down(*button));
        if let Some(play) = editor.play.as_mut().filter(|_| self.steering.is_none()) {
            play.walker.release_look();
        }

        let at = input.pointer.latest_pos();
        if editor.is_pressed() {
            let aim = at.map(|at| editor.aim(pointer(at, input.modifiers)));
            match aim {
                Some(aim) if input.pointer.primary_down() => editor.drag(&aim),
                // The release went elsewhere, as when the window lost the mouse. The drag stays as it is.
                _ if !input.pointer.primary_down() => editor.let_go(),
                _ => {}
            }
        }
        let hovering = at.filter(|at| is_over(*at) && (!input.pointer.any_down() || self.steering.is_some()));
        let factor = f64::from((-input.smooth_scroll_delta().y / 300.0).exp() / input.zoom_delta());
        if let Some(at) = hovering.filter(|_| factor != 1.0 && editor.play.is_none()) {
            let (aim, cell) = (editor.aim(pointer(at, input.modifiers)), editor.lens().cell);
            editor.rig.zoom(factor, aim.filled().map(|spot| spot.point * cell), cell.x.max(cell.z));
        }
        let aiming = if editor.is_pressed() { at } else { hovering.filter(|_| self.steering.is_none()) };
        aiming.map(|at| pointer(at, input.modifiers))
    }
}

fn steer(editor: &mut Editor, by: Vec2, pans: bool) {
    match &mut editor.play {
        Some(play) => play.look_by(-f64::from(by.x) * RADIANS_A_POINT, -f64::from(by.y) * RADIANS_A_POINT),
        None if pans => editor.rig.pan(by, editor.size.y),
        None => editor.rig.turn(by),
    }
}

/// During a drag, X and Z keep it to an axis and do nothing else.
pub(in crate::ui) fn take_lock_keys(context: &Context, editor: &mut Editor) {
    let (keymap, locks) = (Keymap::of(context), [(Held::KeepToX, Lock::X), (Held::KeepToZ, Lock::Z)]);
    context.input_mut(|input| {
        input.events.retain(|event| match *event {
            Event::Key { key, pressed: true, repeat, modifiers, .. }
                if editor.is_pressed()
                    && let Some((_, lock)) = locks.into_iter().find(|(held, _)| keymap.has(*held, key))
                    && !matches!(keymap.command(key, modifiers), Some(Command::Undo | Command::Redo)) =>
            {
                !repeat && !editor.toggle_lock(lock)
            }
            _ => true,
        })
    });
}

pub(super) fn take_keys(ui: &Ui, editor: &mut Editor, has_keys: bool, seconds: f64) {
    let input = ui.input(Clone::clone);
    let has_keys = has_keys && !input.modifiers.command && !input.modifiers.alt;
    let keymap = Keymap::of(ui.ctx());
    let is_down = |held| has_keys && keymap.is_down(held, &input);
    let Some(play) = &mut editor.play else {
        let axis = |less, more| f64::from(i8::from(is_down(more)) - i8::from(is_down(less)));
        let way = DVec3::new(
            axis(Held::Left, Held::Right),
            axis(Held::Down, Held::Up),
            axis(Held::Back, Held::Forward),
        );
        if way != DVec3::ZERO {
            let haste = if input.modifiers.shift { 3.0 } else { 1.0 };
            editor.rig.travel(way * haste, seconds, editor.lens().cell.x);
            ui.ctx().request_repaint();
        }
        return;
    };
    for event in input.events.iter().filter(|_| has_keys) {
        let Event::Key { key, pressed, repeat: false, .. } = *event else { continue };
        let is = |held| pressed && keymap.has(held, key);
        match WALKING.iter().find(|(_, held)| keymap.has(*held, key)) {
            Some((action, _)) => play.walker.hold(*action, pressed && play.roam.is_none()),
            None if is(Held::WalkFreely) => editor.kit.walks_freely ^= true,
            None if is(Held::Use) => play.act(Action::Use),
            None if is(Held::PickUp) => play.act(Action::PickUp),
            None if is(Held::PutDown) => play.drop_item(editor.document.world()),
            _ => {}
        }
    }
    let is_free = play.roam.is_some();
    if let Some(roam) = &mut play.roam {
        let [forward, back, left, right, turn_left, turn_right] =
            WALKING.map(|(_, held)| f64::from(is_down(held)));
        let way = DVec2::new(right - left, forward - back);
        roam.steering = Steering { way, turn: turn_left - turn_right, runs: input.modifiers.shift };
    }
    WALKING
        .iter()
        .filter(|(_, held)| is_free || !is_down(*held))
        .for_each(|(action, _)| play.walker.hold(*action, false));
}
