//! The keys that the view listens for itself, most of them for as long as they are down.

use super::When;
use eframe::egui::Key;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::ui) enum Held {
    Forward,
    Back,
    Left,
    Right,
    Down,
    Up,
    KeepToX,
    KeepToZ,
    WalkForward,
    WalkBack,
    StepLeft,
    StepRight,
    TurnLeft,
    TurnRight,
    Use,
    PickUp,
    PutDown,
    WalkFreely,
}

/// In the order of the variants.
const TABLE: [(Held, &str, When, &[Key]); 18] = [
    (Held::Forward, "Travel forward", When::Editing, &[Key::W, Key::ArrowUp]),
    (Held::Back, "Travel back", When::Editing, &[Key::S, Key::ArrowDown]),
    (Held::Left, "Travel left", When::Editing, &[Key::A, Key::ArrowLeft]),
    (Held::Right, "Travel right", When::Editing, &[Key::D, Key::ArrowRight]),
    (Held::Down, "Travel down", When::Editing, &[Key::Q]),
    (Held::Up, "Travel up", When::Editing, &[Key::E]),
    (Held::KeepToX, "Keep a drag to X", When::Dragging, &[Key::X]),
    (Held::KeepToZ, "Keep a drag to Z", When::Dragging, &[Key::Z]),
    (Held::WalkForward, "Walk forward", When::Playing, &[Key::W, Key::ArrowUp]),
    (Held::WalkBack, "Walk back", When::Playing, &[Key::S, Key::ArrowDown]),
    (Held::StepLeft, "Step left", When::Playing, &[Key::A]),
    (Held::StepRight, "Step right", When::Playing, &[Key::D]),
    (Held::TurnLeft, "Turn left", When::Playing, &[Key::Q, Key::ArrowLeft]),
    (Held::TurnRight, "Turn right", When::Playing, &[Key::E, Key::ArrowRight]),
    (Held::Use, "Open or jump", When::Playing, &[Key::Space]),
    (Held::PickUp, "Pick up", When::Playing, &[Key::F]),
    (Held::PutDown, "Put down", When::Playing, &[Key::G]),
    (Held::WalkFreely, "Walk freely", When::Playing, &[Key::V]),
];

impl Held {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        TABLE.iter().map(|row| row.0)
    }

    pub(super) fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    pub(super) fn when(self) -> When {
        TABLE[self as usize].2
    }

    pub(super) fn defaults(self) -> &'static [Key] {
        TABLE[self as usize].3
    }
}
