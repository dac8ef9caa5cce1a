//! Bringing things into view.

use crate::aim::Level;
use crate::editor::Editor;
use crate::ground::Ground;
use crate::selection::{Selection, middle};
use tilecraft::brush::{Column, Rect};
use tilecraft::{CellBox, Slot, World};

/// In cells. A world that is wider than this opens on a part of it.
const WIDE: u64 = 192;

/// The column around which the paths' nodes lie: where the work is, in a world that is mostly landscape.
fn busiest(world: &World) -> Option<Column> {
    let edges = world.brushes().edges_in(Rect::EVERYWHERE);
    let columns = || edges.iter().flat_map(|edge| edge.ends()).map(|node| node.at.column);
    let median = |mut parts: Vec<i32>| {
        parts.sort_unstable();
        parts.get(parts.len() / 2).copied()
    };
    let (x, z) =
        (median(columns().map(|own| own.x).collect())?, median(columns().map(|own| own.z).collect())?);
    columns().min_by_key(|own| own.x.abs_diff(x).max(own.z.abs_diff(z)))
}

impl Editor {
    /// Keeps the camera's angles, and shows these cells with some room around them.
    pub(crate) fn frame(&mut self, area: CellBox) {
        let (cell, aspect) = (self.document.world().cell_size(), f64::from(self.size.x / self.size.y));
        let mut camera = self.rig.camera.framing(area.grown([3, 0, 3]), cell, aspect);
        camera.distance = (camera.distance * 0.88).min(900.0 * f64::from(cell[0].max(cell[2])));
        self.rig.camera = camera;
    }

    /// Like `frame`, for no more of a large area than is streamed at once.
    fn frame_middle(&mut self, area: CellBox) {
        let near = Rect::single(middle(area.into())).grown(self.sight as u32 / 2).cells();
        self.frame(near.and_then(|near| near.intersection(area)).unwrap_or(area));
    }

    /// Shows the selection, or with none all that is loaded.
    pub(crate) fn frame_selection(&mut self) {
        let (world, level) = (self.document.world(), self.level.y);
        let ground = Ground::new(world, None);
        let selected = self.selection.extent(world, |column| ground.top(column).unwrap_or(level));
        let several =
            (self.selection == Selection::Several).then(|| self.document.several.extent(world, level));
        if let Some(area) = selected.or(several.flatten()) {
            self.frame(area);
        } else if let Some(area) = self.shown.extent(CellBox::EVERYWHERE).or(world.chunk_bounds()) {
            self.frame_middle(area);
        }
    }

    /// Puts the level on what is in the middle of the view, and cuts if that is under a roof.
    pub(crate) fn find_level(&mut self) {
        let aim = self.aim_ahead();
        if let Some(spot) = aim.free() {
            self.level =
                Level { y: spot.cell.y, cuts: aim.hits.tile.is_some_and(|hit| hit.slot == Slot::Ceiling) };
        }
    }

    /// Shows a world that has just been opened, as well as what has arrived of it allows.
    pub(crate) fn frame_opened(&mut self) {
        let world = self.document.world();
        let brushes = Some(world.brushes().extent()).filter(|columns| !columns.is_empty());
        let whole =
            world.chunk_bounds().or(brushes.map(|own| CellBox::new(own.min().at(0), own.max().at(0))));
        let is_wide = whole.is_some_and(|whole| Rect::from(whole).size().iter().any(|side| *side > WIDE));
        if let Some(column) = is_wide.then(|| busiest(world)).flatten() {
            let y = Ground::new(world, None).top(column).unwrap_or(0);
            self.frame(CellBox::single(column.at(y)).grown([16, 0, 16]));
        } else if let Some(area) = self.shown.extent(CellBox::EVERYWHERE).or(whole) {
            self.frame_middle(area);
        }
    }
}
