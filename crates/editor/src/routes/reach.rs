//! Finding the places around a point that cannot be walked to from it.

use super::{Guides, Job};
use crate::objects;
use crate::preview::{Mark, Tone};
use crate::selection::middle;
use crate::space::{cell_at, in_column, low_corner, shifted};
use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};
use tilecraft::brush::{Brush, Column, Rect, Style};
use tilecraft::morsels::{ObjectId, Value};
use tilecraft::nav::NavError;
use tilecraft::{CellPos, Slot, World};

/// In cells, each way from the start. A way round that leads further out is not found.
const RANGE: u32 = 128;
/// In columns. It is the side of what a navigator reads at once.
const BLOCK: i32 = 16;
const MOVES_AT_ONCE: usize = 256;
const MOST_NAMED: usize = 24;
/// In cells. Places in a row that are this near in height share a quad.
const EVEN: f64 = 0.3;

pub(super) struct Reach {
    from: DVec3,
    cut: i32,
    range: Rect,
    /// The blocks whose places have yet to be listed.
    unlisted: Vec<Rect>,
    /// The cells to stand in, each with the height of the feet, from the bottom up.
    places: FxHashMap<Column, Vec<(CellPos, f64)>>,
    reached: FxHashSet<CellPos>,
    open: Vec<CellPos>,
    keys: Vec<String>,
    /// Whether some way leads out of the range.
    goes_on: bool,
}

/// The Y at which each storey of a room or a building begins, and then that at which the highest ends.
fn storeys(world: &World, area: &Brush) -> Option<Vec<i32>> {
    let Style::Room(room) = world.tileset().styles().get(area.style())? else { return None };
    let (floor, count) =
        (world.brushes().level_of(area, world.contents())?, area.storeys().unwrap_or(room.storeys));
    Some((0..=count).map(|storey| floor.saturating_add_unsigned(storey * room.height)).collect())
}

/// The Y at which the highest storey ends, if a building stands in a column.
fn eaves(world: &World, column: Column) -> Option<i32> {
    let has_roof = |area: &&Brush| {
        matches!(world.tileset().styles().get(area.style()), Some(Style::Room(room)) if room.roof.is_some())
            && area.shape().is_some_and(|own| own.contains(column))
    };
    let areas = world.brushes().parts(Rect::single(column)).filter_map(|part| part.brush());
    areas.filter(has_roof).filter_map(|area| storeys(world, area)?.pop()).max()
}

impl Reach {
    pub(super) fn new(from: DVec3, cut: Option<i32>) -> Self {
        let range = Rect::single(cell_at(from).into()).grown(RANGE);
        let starts = |low: i32, high: i32| (low - low.rem_euclid(BLOCK)..=high).step_by(BLOCK as usize);
        let corners = starts(range.min().z, range.max().z)
            .flat_map(|z| starts(range.min().x, range.max().x).map(move |x| Column::new(x, z)));
        let blocks = corners.map(|low| Rect::new(low, low.offset(BLOCK - 1, BLOCK - 1)).intersection(range));
        let (places, reached, open, keys, goes_on) = Default::default();
        let (cut, unlisted) = (cut.unwrap_or(i32::MAX), blocks.collect());
        Self { from, cut, range, unlisted, places, reached, open, keys, goes_on }
    }

    /// The placed objects in range, and whether each can be got to. Those in the air are left out. What has no place of
    /// its own, as on a table, is taken from beside that.
    fn objects(&self, world: &World) -> Vec<(ObjectId, DVec3, bool)> {
        let placed = self.range.cells().map_or(Vec::new(), |cells| world.placed_in(cells));
        let judged = placed.into_iter().filter_map(|placed| {
            let at = DVec3::from(placed.transform.position);
            let near = |columns: Rect, reach: f64| {
                let places = columns.columns().filter_map(|column| self.places.get(&column)).flatten();
                let at_hand = places.filter(|(_, y)| (-0.6..reach).contains(&(at.y - y)));
                at_hand.map(|(cell, _)| self.reached.contains(cell)).max()
            };
            let own = Rect::single(cell_at(at).into());
            Some((placed.id, at, near(own, 1.01).or_else(|| near(own.grown(1), 1.6))?))
        });
        judged.collect()
    }

    /// Takes the keys of the items that have been reached. Says whether any is new.
    fn take_keys(&mut self, world: &World) -> bool {
        let had = self.keys.len();
        for (id, ..) in self.objects(world).into_iter().filter(|(.., is_reached)| *is_reached) {
            let item = objects::find(world, id).filter(|own| own.value("item") == Some(&Value::Bool(true)));
            if let Some(Value::String(key)) = item.and_then(|item| item.value("key")) {
                self.keys.push(key.to_string());
            }
        }
        self.keys.sort();
        self.keys.dedup();
        self.keys.len() > had
    }

    /// The highest place of each column that is not a roof, if it is not reached.
    fn shaded(&self, world: &World) -> Vec<(CellPos, f64)> {
        let has = |slot, cell| world.composed(slot, cell).is_ok_and(|tile| tile.is_some());
        let is_roof = |cell: CellPos| {
            let is_on_ceiling = !has(Slot::Floor, cell) && has(Slot::Ceiling, shifted(cell, [0, -1, 0]));
            let tile = |cell| world.composed(Slot::Body, cell).ok().flatten();
            // A prefab along a street has no building's brush to ask.
            let tiles = [cell, shifted(cell, [0, -1, 0])].map(tile);
            let is_tagged = tiles.into_iter().flatten().any(|own| world.kinds()[own.kind()].has_tag("roof"));
            is_on_ceiling || is_tagged || eaves(world, cell.into()).is_some_and(|y| cell.y >= y)
        };
        let tops = self.places.values().filter_map(|places| {
            let mut seen = places.iter().rev().filter(|(cell, _)| cell.y <= self.cut);
            let top = seen.find(|(cell, _)| self.reached.contains(cell) || !is_roof(*cell));
            top.filter(|(cell, _)| !self.reached.contains(cell)).copied()
        });
        let mut tops: Vec<_> = tops.collect();
        tops.sort_unstable_by_key(|(cell, _)| (cell.z, cell.x));
        tops
    }

    /// The storeys of rooms and buildings that have no place within reach. Their shading may lie under a roof.
    fn shut_rooms(&self, world: &World) -> Vec<(DVec3, String)> {
        let mut areas = Vec::from_iter(world.brushes().parts(self.range).filter_map(|part| part.brush()));
        areas.sort_by_key(|area| area.name());
        areas.dedup_by_key(|area| area.id());
        let rooms = areas.into_iter().filter_map(|area| Some((area, area.shape()?, storeys(world, area)?)));
        let mut shut = Vec::new();
        for (area, shape, floors) in rooms {
            let columns =
                shape.bounds().intersection(self.range).columns().filter(|own| shape.contains(*own));
            let places = Vec::from_iter(columns.filter_map(|column| self.places.get(&column)).flatten());
            let is_shut = |storey: &[i32; 2]| {
                let on_it = places.iter().filter(|(cell, _)| (storey[0]..storey[1]).contains(&cell.y));
                on_it.map(|(cell, _)| self.reached.contains(cell)).max() == Some(false)
            };
            let Some(lowest) = floors.array_windows().position(is_shut) else { continue };
            let what = if lowest == 0 { String::new() } else { format!("storey {} of ", lowest + 1) };
            shut.push((in_column(middle(shape.bounds()), floors[lowest].into()), what + area.name()));
        }
        shut
    }

    fn marks(&self, world: &World) -> Vec<(Tone, Mark)> {
        let (shaded, mut quads) = (self.shaded(world), Vec::<[DVec3; 4]>::new());
        for (cell, y) in &shaded {
            let low = low_corner(*cell).with_y(*y);
            match quads.last_mut().filter(|[_, end, ..]| end.with_y(*y) == low && (end.y - y).abs() < EVEN) {
                Some([_, near, far, _]) => (near.x, far.x) = (near.x + 1.0, far.x + 1.0),
                None => quads.push([low, low + DVec3::X, low + DVec3::X + DVec3::Z, low + DVec3::Z]),
            }
        }
        let mut marks = vec![(Tone::Danger, Mark::Shade(quads.into()))];
        let lost = self.objects(world).into_iter().filter(|(.., is_reached)| !is_reached);
        let lost = lost.filter_map(|(id, at, _)| Some((objects::find(world, id)?, at)));
        let lost = lost.filter(|(own, _)| own.value("reachable") != Some(&Value::Bool(false)));
        let lost = Vec::from_iter(
            lost.map(|(own, at)| (at, objects::title(own).to_owned())).chain(self.shut_rooms(world)),
        );
        for (at, name) in lost.iter().take(MOST_NAMED) {
            let label = Mark::Label(*at, format!("{name} cannot be reached"));
            marks.extend([(Tone::Danger, Mark::Dot(*at)), (Tone::Danger, label)]);
        }
        let within = if self.goes_on { format!(" within {RANGE} cells") } else { String::new() };
        let words = match shaded.len() {
            0 if lost.is_empty() => format!("all can be reached{within}"),
            0 => format!("all open ground can be reached{within}"),
            1 => format!("1 cell cannot be reached{within}"),
            count => format!("{count} cells cannot be reached{within}"),
        };
        marks.extend([(Tone::Link, Mark::Dot(self.from)), (Tone::Link, Mark::Label(self.from, words))]);
        marks
    }
}

impl Job for Reach {
    fn advance(&mut self, guides: &mut Guides<'_>) -> Result<Option<Vec<(Tone, Mark)>>, NavError> {
        let keys = Some(self.keys.clone());
        if let Some(&block) = self.unlisted.last() {
            for place in guides.ask(&keys, |own| own.places(block))? {
                self.places.entry(place.0.into()).or_default().push(place);
            }
            self.unlisted.pop();
        } else if self.reached.is_empty() {
            let Some((cell, _)) = guides.footing(self.from)? else {
                return Ok(Some(vec![(Tone::Danger, Mark::Label(self.from, "nothing to stand on".into()))]));
            };
            (self.reached, self.open) = (FxHashSet::from_iter([cell]), vec![cell]);
        } else if !self.open.is_empty() {
            guides.ask(&keys, |navigator| {
                let read = navigator.blocks_read();
                for _ in 0..MOVES_AT_ONCE {
                    let Some(&cell) = self.open.last().filter(|_| navigator.blocks_read() == read) else {
                        break;
                    };
                    let moves = navigator.moves(cell)?;
                    self.open.pop();
                    for (next, _) in moves {
                        let is_inside = self.range.contains(next.into());
                        self.goes_on |= !is_inside;
                        self.open.extend((is_inside && self.reached.insert(next)).then_some(next));
                    }
                }
                Ok(())
            })?;
        } else if self.take_keys(guides.world) {
            self.open.extend(&self.reached);
        } else {
            return Ok(Some(self.marks(guides.world)));
        }
        Ok(None)
    }
}
