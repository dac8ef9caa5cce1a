//! Keeping a drag to one axis.

use crate::preview::{Mark, Preview, Tone};
use crate::space::between;
use crate::tools::ToolKind;
use glam::DVec3;
use tilecraft::brush::Column;

/// In cells, each way.
const GUIDE: f64 = 256.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Lock {
    #[default]
    Free,
    X,
    Z,
    /// To the axis that the drag has gone further along.
    Nearer,
}

impl Lock {
    /// What is left of a move by `[dx, dz]`.
    pub(crate) fn keep(self, [dx, dz]: [i32; 2]) -> [i32; 2] {
        match self {
            Self::Free => [dx, dz],
            Self::X => [dx, 0],
            Self::Nearer if dx.unsigned_abs() >= dz.unsigned_abs() => [dx, 0],
            Self::Z | Self::Nearer => [0, dz],
        }
    }

    /// Where a move from one column towards another ends.
    pub(crate) fn column(self, from: Column, to: Column) -> Column {
        let [dx, dz] = self.keep(between(from, to));
        from.offset(dx, dz)
    }

    /// Draws the axis of a move that began at `from`, in its colour on the compass.
    pub(crate) fn show(self, from: DVec3, [_, dz]: [i32; 2], preview: &mut Preview) {
        let (tone, way) = match (self, dz) {
            (Self::Free, _) => return,
            (Self::X, _) | (Self::Nearer, 0) => (Tone::Danger, DVec3::X),
            _ => (Tone::Link, DVec3::Z),
        };
        preview.mark(tone, Mark::Line(vec![from - way * GUIDE, from + way * GUIDE]));
    }
}

/// The keys that lock the drag under way.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LockKeys {
    chosen: Lock,
    /// Whether Shift has been down since a press to which it meant something else.
    is_shift_spent: bool,
}

impl LockKeys {
    pub(crate) fn at_press(tool: ToolKind, shift: bool) -> Self {
        let means_more = matches!(tool, ToolKind::Move | ToolKind::Select);
        Self { chosen: Lock::Free, is_shift_spent: shift && means_more }
    }

    /// Whether the drags of a tool can be locked.
    pub(crate) fn suit(tool: ToolKind) -> bool {
        use ToolKind::{Draw, Erase, Line, Move, Path, Sculpt, Select};
        matches!(tool, Move | Select | Path | Sculpt | Draw | Erase | Line)
    }

    /// Choosing an axis a second time frees the drag.
    pub(crate) fn toggle(&mut self, axis: Lock) {
        self.chosen = if self.chosen == axis { Lock::Free } else { axis };
    }

    pub(crate) fn follow_shift(&mut self, shift: bool) {
        self.is_shift_spent &= shift;
    }

    pub(crate) fn lock(self, tool: ToolKind, shift: bool) -> Lock {
        match self.chosen {
            // Shift smooths the ground.
            Lock::Free if shift && !self.is_shift_spent && tool != ToolKind::Sculpt => Lock::Nearer,
            chosen => chosen,
        }
    }
}
