//! What an edit of a path would look like, found without making it.

use crate::preview::{MOST_GHOSTS, Mark, Preview, Tone};
use crate::space::{in_column, low_corner};
use glam::{DVec3, Vec3Swizzles};
use std::sync::Arc;
use tilecraft::brush::{Point, Style};
use tilecraft::{CellPos, Loose, Occupant, Slot, Tile, Transaction, World};

const MOST_PROBLEMS: usize = 3;
/// In cells: how far a centre line strays from its nodes where it rounds a corner.
const STRAY: f64 = 4.0;

#[derive(Default)]
pub(super) struct Draft {
    tiles: Vec<(CellPos, Slot, Tile)>,
    loose: Vec<(CellPos, Loose)>,
    /// The surface of a curve or a river. Their pieces are bent or under the ground, and make no ghosts.
    ribbon: Arc<[[DVec3; 4]]>,
    problems: Vec<(CellPos, String)>,
}

/// Quads along the parts of some centre lines that run near `points`.
fn ribbon(lines: &[Vec<[f64; 3]>], points: &[Point], width: f64) -> Arc<[[DVec3; 4]]> {
    let is_near = |at: DVec3| {
        points.array_windows().any(|ends: &[Point; 2]| {
            let [from, to] = ends.map(|end| in_column(end.column, 0.0).xz());
            let share = (at.xz() - from).dot(to - from) / from.distance_squared(to);
            at.xz().distance(from.lerp(to, share.clamp(0.0, 1.0))) <= STRAY
        })
    };
    let quads = |line: &Vec<[f64; 3]>| {
        let across = Vec::from_iter((0..line.len()).map(|i| {
            let [before, at, after] =
                [i.saturating_sub(1), i, (i + 1).min(line.len() - 1)].map(|i| DVec3::from(line[i]));
            let side = (after - before).cross(DVec3::Y).normalize_or_zero() * width / 2.0;
            [at - side, at + side]
        }));
        let near = across.array_windows().filter(|[[left, right], _]| is_near(left.midpoint(*right)));
        Vec::from_iter(near.map(|[[a, b], [d, c]]| [*a, *b, *c, *d]))
    };
    lines.iter().flat_map(quads).collect()
}

impl Draft {
    /// Of a transaction that adds a path through `points` to the network `name`. It is empty if that is too large, or
    /// not loaded.
    pub(super) fn new(world: &World, laying: &Transaction, name: &str, points: &[Point]) -> Self {
        let Ok(preview) = world.preview(laying) else { return Self::default() };
        let mut draft = Self::default();
        let is_piece = |tile: Tile| !world.kinds()[tile.kind()].is_voxel();
        let style =
            preview.view.brushes().brush(name).and_then(|own| world.tileset().styles().get(own.style()));
        for (cell, occupant) in preview.added {
            match occupant {
                Occupant::Tile(slot, tile) if is_piece(tile) || !matches!(style, Some(Style::Curve(_))) => {
                    draft.tiles.push((cell, slot, tile))
                }
                Occupant::Loose(loose) if loose.bend().is_none() => draft.loose.push((cell, loose)),
                _ => {}
            }
        }
        // If there are too many, it is the earthworks that are left out.
        draft.tiles.sort_by_key(|(.., tile)| !is_piece(*tile));
        draft.loose.truncate(MOST_GHOSTS);
        let width = match style {
            Some(Style::Curve(curve)) => Some(curve.width),
            Some(Style::Path(path)) if path.depth > 0 => Some(path.width.into()),
            _ => None,
        };
        if let Some((width, lines)) = width.and_then(|width| Some((width, preview.view.trace(name).ok()?))) {
            draft.ribbon = ribbon(&lines, points, width);
        }
        let problems = preview.diagnostics.iter().filter_map(|own| Some((own.at?, own.fault.to_string())));
        draft.problems = problems.take(MOST_PROBLEMS).collect();
        draft
    }

    pub(super) fn show(&self, preview: &mut Preview) {
        preview.ghost(self.tiles.iter().copied());
        preview.loose.extend(&self.loose);
        if !self.ribbon.is_empty() {
            preview.mark(Tone::Hovered, Mark::Shade(self.ribbon.clone()));
        }
        for (index, (cell, text)) in self.problems.iter().enumerate() {
            let at = low_corner(*cell) + 0.5;
            preview.mark(Tone::Danger, Mark::Square(at));
            // Their words would lie over each other.
            if index == 0 {
                preview.mark(Tone::Danger, Mark::Label(at, text.clone()));
            }
        }
    }
}
