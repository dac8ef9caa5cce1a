//! What is drawn over the world for one frame.

use crate::space::corners;
use glam::{DVec3, Vec2};
use std::sync::Arc;
use tilecraft::{CellBox, CellPos, Loose, Slot, Tile};

/// More ghosts than this are left out. An outline still shows their extent.
pub(crate) const MOST_GHOSTS: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tone {
    Quiet,
    Hovered,
    Selected,
    Danger,
    Link,
}

/// In cells.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Mark {
    Line(Vec<DVec3>),
    /// A bold line.
    Trail(Vec<DVec3>),
    /// Quads that tint what is behind them.
    Shade(Arc<[[DVec3; 4]]>),
    Arrow([DVec3; 2]),
    Box([DVec3; 2]),
    Dot(DVec3),
    Square(DVec3),
    /// Where a drag would make a new node.
    Plus(DVec3),
    Label(DVec3, String),
    /// Something to drag up and down, which lies `aside` from its place by some points.
    Knob {
        at: DVec3,
        aside: Vec2,
        text: String,
    },
}

/// Tiles that are not in the world, and the box that they stand in.
pub(crate) struct Ghost {
    pub(crate) area: CellBox,
    pub(crate) tiles: Vec<(CellPos, Slot, Tile)>,
}

#[derive(Default)]
pub(crate) struct Preview {
    pub(crate) ghosts: Vec<(CellPos, Slot, Tile)>,
    /// Ghosts that are off the grid.
    pub(crate) loose: Vec<(CellPos, Loose)>,
    /// Level rectangles to tint red in the picture itself, and a cube that is flattened to draw them.
    pub(crate) plates: Option<(Tile, Arc<[[DVec3; 4]]>)>,
    pub(crate) marks: Vec<(Tone, Mark)>,
    /// Whether a press would take hold of something.
    pub(crate) can_grab: bool,
    /// What a press would do, where that differs from the tool's usual hint.
    pub(crate) hint: Option<&'static str>,
}

impl Preview {
    pub(crate) fn mark(&mut self, tone: Tone, mark: Mark) {
        self.marks.push((tone, mark));
    }

    pub(crate) fn outline(&mut self, tone: Tone, area: CellBox) {
        self.mark(tone, Mark::Box(corners(area)));
    }

    /// A box, with its size above it unless it is one cell.
    pub(crate) fn measure(&mut self, tone: Tone, area: CellBox) {
        self.outline(tone, area);
        let ([x, y, z], [low, high]) = (area.size(), corners(area));
        if area.volume() > 1 {
            self.mark(tone, Mark::Label(low.midpoint(high).with_y(high.y), format!("{x} × {y} × {z}")));
        }
    }

    pub(crate) fn ghost(&mut self, ghosts: impl IntoIterator<Item = (CellPos, Slot, Tile)>) {
        let room = MOST_GHOSTS - self.ghosts.len();
        self.ghosts.extend(ghosts.into_iter().take(room));
    }
}
