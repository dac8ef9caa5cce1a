//! What pins do to the tiles that the brushes have left.
//!
//! A pin that was made on a brush's tile overrides that tile and no other. It stays in its column, and
//! follows the tile up and down with the ground.

use super::schedule::Schedule;
use crate::paint::{Canvas, Deed, Deeds, Watch};
use crate::rules::Role;
use crate::scene::{Aim, Item, Mark, Over, Scene};
use crate::{Base, Brush, Column, Evaluator, Rect};
use smallvec::SmallVec;
use std::ops::RangeInclusive;
use tilecraft_grid::{CellBox, CellPos, ChunkSize, Loose, Slot, Tile};
use tilecraft_morsels::ObjectId;

#[derive(Clone, Copy)]
pub(super) struct Pin<'a> {
    pub(super) id: ObjectId,
    pub(super) mark: Mark,
    pub(super) aim: &'a Aim,
}

/// One write of a pin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Act<'a> {
    pub(crate) pin: ObjectId,
    pub(crate) slot: Slot,
    pub(crate) cell: CellPos,
    pub(crate) tile: Option<Tile>,
    /// The loose instance that it adds, or with no `tile` erases. The slot then means nothing.
    pub(crate) loose: Option<Loose>,
    /// The brush whose tile it takes the place of.
    pub(crate) took: Option<&'a Brush>,
    /// What lies beneath that tile.
    pub(crate) beneath: Option<Tile>,
}

impl Act<'_> {
    pub(super) fn apply(self, canvas: &mut Canvas<'_>) {
        match (self.loose, self.tile) {
            (None, tile) => canvas.set(self.slot, self.cell, tile, "pin"),
            (Some(loose), Some(_)) => canvas.add_loose(self.cell, loose, "pin"),
            (Some(loose), None) => canvas.erase_loose(self.cell, loose),
        }
    }
}

impl<'a> Pin<'a> {
    pub(super) fn new(scene: &'a Scene, id: ObjectId) -> Self {
        Self { id, mark: scene.marks[&id], aim: &scene.aims[&id] }
    }

    pub(super) fn column(&self) -> Column {
        self.mark.cell.into()
    }

    /// Where its tile stands if that has a footprint. Brushes must see those, so only the base can decide.
    pub(super) fn obstacle_cell(&self, canvas: &mut Canvas<'_>) -> CellPos {
        let ground = self.aim.is_grounded.then(|| canvas.base_surface(self.column()).ground).flatten();
        ground.map_or(self.mark.cell, |ground| self.column().at(ground.y + 1))
    }

    /// The heights of its brushes' tiles.
    fn targets(&self, scene: &Scene, deeds: &Deeds<'a>) -> SmallVec<[(i32, &'a Brush); 2]> {
        let is_meant =
            |brush: &&Brush| [brush.id, scene.host_of(brush)].iter().any(|id| self.aim.brushes.contains(id));
        let target = |deed: &Deed<'a>| {
            let brush =
                deed.brush.filter(|_| deed.slot == self.mark.slot && deed.tile.is_some()).filter(is_meant)?;
            let y = match self.aim.storey.filter(|_| brush.rules.is_some()) {
                Some(storey) => storeys(deeds, brush, deed.slot, self.mark.cell.y)?.nth(storey as usize)?,
                None => self.mark.cell.y,
            };
            (deed.y == y).then_some((y, brush))
        };
        deeds.0.iter().filter_map(target).collect()
    }

    /// For an erasure that names no brush, the height of a scattered tile that the ground has carried away
    /// from it. It must have nothing better to do in its own cell.
    fn stray(&self, canvas: &mut Canvas<'_>, deeds: &Deeds<'a>) -> Option<i32> {
        let Mark { cell, slot, .. } = self.mark;
        let is_scatter = |deed: &&Deed<'_>| deed.slot == slot && deed.brush.is_some_and(Brush::scatters);
        let y = deeds.0.iter().find(is_scatter).filter(|_| deeds.at(slot, cell.y).next().is_none())?.y;
        let is_ground = |y| {
            canvas
                .base_tile(Slot::Body, self.column().at(y))
                .is_some_and(|tile| canvas.rules.role(tile) == Role::Ground)
        };
        let is_buried = cell.y < y && (cell.y..y).all(is_ground);
        let is_left_behind = y < cell.y && canvas.base_tile(slot, cell).is_none();
        match self.aim.over {
            Over::Unknown => is_buried || is_left_behind,
            Over::Nothing => is_buried,
            Over::Kind(_) => false,
        }
        .then_some(y)
    }
}

/// The heights of a brush's unbroken stack of pieces that is nearest to `y`.
fn storeys(deeds: &Deeds<'_>, brush: &Brush, slot: Slot, y: i32) -> Option<RangeInclusive<i32>> {
    let is_own = |deed: &&Deed<'_>| {
        deed.is_piece && deed.slot == slot && deed.brush.is_some_and(|own| own.id == brush.id)
    };
    let mut heights: SmallVec<[i32; 8]> = deeds.0.iter().filter(is_own).map(|deed| deed.y).collect();
    heights.sort_unstable();
    let stacks = heights.chunk_by(|a, b| a.abs_diff(*b) == 1).map(|stack| stack[0]..=stack[stack.len() - 1]);
    stacks.min_by_key(|stack| y.clamp(*stack.start(), *stack.end()).abs_diff(y))
}

/// The deed of the brush whose tile a slot shows, and the tile beneath that. With no such brush, the latter is
/// the tile that shows.
fn layers<'a>(
    canvas: &mut Canvas<'_>,
    deeds: &Deeds<'a>,
    slot: Slot,
    cell: CellPos,
) -> (Option<Deed<'a>>, Option<Tile>) {
    let mut layers = deeds.at(slot, cell.y).filter(|deed| deed.brush.is_some());
    match layers.next() {
        Some(Deed { tile: None, .. }) => (None, None),
        top => {
            // A window has replaced its own brush's wall for good.
            let own = top.and_then(|top| top.brush).map(Brush::id);
            let beneath = layers.find(|deed| deed.brush.map(Brush::id) != own);
            (top.copied(), beneath.map_or_else(|| canvas.base_tile(slot, cell), |deed| deed.tile))
        }
    }
}

/// Adds what the pins of one column do. The last act of each is at the cell where it shows.
pub(super) fn act<'a>(scene: &Scene, canvas: &mut Canvas<'a>, pins: &[Pin<'a>], acts: &mut Vec<Act<'a>>) {
    let column = pins[0].column();
    let deeds = canvas.deeds(column);
    super::loose_pins::act(scene, canvas, pins, acts);
    let pins = || pins.iter().filter(|pin| pin.aim.loose.is_none());
    for pin in pins() {
        let (Mark { cell: own, slot, tile, .. }, aim) = (pin.mark, pin.aim);
        let emptying = |canvas: &mut Canvas<'_>, y| {
            let (top, beneath) = layers(canvas, &deeds, slot, column.at(y));
            Act {
                pin: pin.id,
                slot,
                cell: column.at(y),
                tile: None,
                loose: None,
                took: top.and_then(|top| top.brush),
                beneath,
            }
        };
        let is_new = |tile: &Tile| aim.over != Over::Unknown && aim.over != Over::Kind(tile.kind());
        let targets = pin.targets(scene, &deeds);
        for &(y, brush) in &targets {
            let act = emptying(canvas, y);
            let is_replaced = tile.is_some() && y == targets[0].0 && !scene.is_obstacle(&pin.mark);
            if act.took.is_some_and(|top| top.id == brush.id) && !is_replaced {
                acts.push(Act { tile: act.beneath.filter(|_| y == own.y).filter(is_new), ..act });
            }
        }
        if tile.is_some() {
            let y = match targets.first() {
                _ if scene.is_obstacle(&pin.mark) => pin.obstacle_cell(canvas).y,
                Some(&(y, _)) => y,
                None if aim.is_grounded => canvas.surface(column).ground.map_or(own.y, |ground| ground.y + 1),
                None => own.y,
            };
            acts.push(Act { tile, ..emptying(canvas, y) });
        } else if aim.brushes.is_empty() && aim.storey.is_none() {
            let is_alone = pins().filter(|other| other.mark.slot == slot).count() == 1;
            let stray = is_alone.then(|| pin.stray(canvas, &deeds)).flatten();
            let is_painted = deeds.at(slot, own.y).any(|deed| deed.brush.is_some());
            let is_kept_free = aim.over == Over::Nothing && is_painted;
            if stray.is_some() || is_kept_free || !canvas.tile(slot, own).is_some_and(|tile| is_new(&tile)) {
                acts.push(emptying(canvas, stray.unwrap_or(own.y)));
            }
        }
    }
}

impl Evaluator {
    /// The cells of `area` in which a stored pin empties a slot without knowing whose tile it erases, in no
    /// particular order. Such a pin was made with no base at hand, or by format 1.0, and hides whatever is drawn
    /// in its cell. [`BrushEdit::renew_pin`](crate::BrushEdit::renew_pin) mends it.
    pub fn blind_pins(&self, slot: Slot, area: CellBox) -> Vec<CellPos> {
        let scene = &self.scene;
        let blind = scene.index.find(area.into()).filter_map(|entry| {
            let Item::Mark(id) = entry.item else { return None };
            let (aim, mark) = (scene.aims.get(&id)?, scene.marks[&id]);
            let is_blind = aim.over == Over::Unknown && aim.brushes.is_empty() && mark.tile.is_none();
            (is_blind
                && aim.loose.is_none()
                && mark.slot == slot
                && area.contains(mark.cell)
                && scene.is_stored(id))
            .then_some(mark.cell)
        });
        blind.collect()
    }
}

/// What a new pin in one slot of a cell would override.
pub(crate) struct Sight {
    /// The stored brush whose tile is there.
    pub(crate) brush: Option<ObjectId>,
    /// Whether that is a layer of strokes or a prefab's cell, to which storeys mean nothing.
    pub(crate) is_by_hand: bool,
    pub(crate) storey: Option<u32>,
    /// Whether a tile in its place can follow the ground.
    pub(crate) is_grounded: bool,
    pub(crate) beneath: Option<Tile>,
    /// The loose instances that brushes have in the cell, each with the stored brush, and whether it can be followed
    /// to another height.
    pub(crate) loose: Vec<(Loose, ObjectId, bool)>,
    /// The stored pins of the column that have followed their tiles.
    pub(crate) strayed: Vec<Strayed>,
}

/// A pin that acts in another cell than its own.
pub(crate) struct Strayed {
    pub(crate) pin: ObjectId,
    /// `None` if it is for a loose instance.
    pub(crate) slot: Option<Slot>,
    pub(crate) from: CellPos,
    pub(crate) to: CellPos,
    pub(crate) beneath: Option<Tile>,
}

impl Sight {
    /// For a pin of `tile`. `None` if the base lacks some of what decides.
    pub(crate) fn of(
        scene: &Scene,
        (base, size): (&dyn Base, ChunkSize),
        cell: CellPos,
        slot: Slot,
        tile: Option<Tile>,
    ) -> Option<Self> {
        let (column, rules) = (Column::from(cell), &scene.rules);
        let schedule = Schedule::new(scene, Rect::single(column));
        if schedule.reads.stacks(size).chain([column.stack(size)]).any(|stack| base.lacks(stack)) {
            return None;
        }
        let mut canvas = Canvas::new(scene, base, size, Watch::Nothing);
        schedule.run_stages(&mut canvas);
        let (acts, deeds) = (schedule.acts(&mut canvas), canvas.deeds(column));
        let (top, beneath) = layers(&mut canvas, &deeds, slot, cell);
        let brush = top.and_then(|top| top.brush);
        let styled = brush.filter(|brush| brush.rules.is_some() && top.is_some_and(|top| top.is_piece));
        let storey = styled
            .and_then(|brush| storeys(&deeds, brush, slot, cell.y))
            .map(|all| cell.y.abs_diff(*all.start()));
        let is_on_base = canvas.base_surface(column).ground.is_some_and(|ground| ground.y + 1 == cell.y);
        let shown = acts.chunk_by(|a, b| a.pin == b.pin).filter_map(<[_]>::last);
        let strayed = shown.map(|&Act { pin, slot, cell: to, loose, beneath, .. }| Strayed {
            pin,
            slot: loose.is_none().then_some(slot),
            from: scene.marks[&pin].cell,
            to,
            beneath,
        });
        let entries = canvas.loose_entries(column);
        let here = entries.iter().filter(|entry| entry.y == cell.y && entry.is_shown());
        let here = Vec::from_iter(here.filter_map(|entry| Some((entry.loose, entry.brush()?))));
        let is_on_one_level = |brush: &Brush| {
            entries
                .iter()
                .all(|entry| entry.y == cell.y || entry.brush().is_none_or(|own| own.id != brush.id))
        };
        let loose = here
            .iter()
            .map(|&(loose, own)| (loose, scene.host_of(own), own.rules.is_some() && is_on_one_level(own)));
        let is_scattered = brush.map_or(here.iter().any(|(_, own)| own.scatters()), Brush::scatters);
        Some(Self {
            loose: loose.collect(),
            brush: brush.map(|brush| scene.host_of(brush)),
            is_by_hand: brush.is_some_and(|brush| brush.rules.is_none()),
            storey,
            is_grounded: is_scattered && tile.is_some_and(|tile| is_on_base || !rules.has_footprint(tile)),
            beneath,
            strayed: strayed.filter(|own| own.from != own.to && scene.is_stored(own.pin)).collect(),
        })
    }
}
