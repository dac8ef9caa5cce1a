//! Finds what brushes do to the things that the user placed: in the base, by strokes, by pins or in prefabs.
//!
//! Ground and water are there to be shaped, and a stroke or a pin is meant for its own cell. So the harm is
//! only ever that of a path, an area or a placement, to something that is built.

use super::pins::Pin;
use crate::paint::{Canvas, Deed, Deeds};
use crate::rules::{Painting, Role, Way};
use crate::scene::{Item, Scene};
use crate::space::Dir;
use crate::{Base, Brush, Column, Diagnostic, Fault, Form, Harm, Rect, Rules, Victim};
use rustc_hash::FxHashSet;
use tilecraft_grid::{CellPos, Chunk, ChunkKey, ChunkSize, Collision, Slot, Tile};

/// The slots in which something can stand in a cell, and take more than that one.
const STANDING: [Slot; 2] = [Slot::Body, Slot::Prop];

#[derive(Clone, Copy)]
enum Source<'a> {
    Base,
    Pin,
    Brush(&'a Brush),
}

/// A tile that the user placed.
#[derive(Clone, Copy)]
struct Thing<'a> {
    cell: CellPos,
    slot: Slot,
    tile: Tile,
    source: Source<'a>,
}

impl Thing<'_> {
    fn is_of(&self, brush: &Brush) -> bool {
        matches!(self.source, Source::Brush(own) if own.id == brush.id)
    }
}

/// Whether a tile is more than a part of the landscape.
pub(super) fn is_built(rules: &Rules, slot: Slot, tile: Tile) -> bool {
    slot != Slot::Body || matches!(rules.role(tile), Role::Loose | Role::Way)
}

fn intruder<'a>(deed: &Deed<'a>) -> Option<&'a Brush> {
    deed.brush.filter(|brush| brush.form != Form::Strokes)
}

/// Whether it is the paving of an area, which things are meant to stand on.
fn is_paving(rules: &Rules, deed: &Deed<'_>) -> bool {
    deed.brush.is_some_and(|brush| brush.form == Form::Area)
        && deed.tile.is_some_and(|tile| rules.role(tile) == Role::Way)
}

pub(super) struct Inspection<'a, 'b> {
    pub(super) scene: &'a Scene,
    pub(super) canvas: &'b mut Canvas<'a>,
    pub(super) base: &'a dyn Base,
    pub(super) size: ChunkSize,
    /// The columns to report on. The base is loaded a footprint's reach around them.
    pub(super) columns: Rect,
}

impl<'a> Inspection<'a, '_> {
    /// `chunks` are those that brushes change, and `replaced` the columns where they replace a built base tile.
    pub(super) fn run(mut self, chunks: &[ChunkKey], mut replaced: Vec<Column>) -> Vec<Diagnostic> {
        let mut found = Vec::new();
        let is_furnished = |key: &ChunkKey| {
            let above = key.offset([0, 1, 0]).and_then(|above| self.base.chunk(Slot::Prop, above));
            above.is_some() || Slot::ALL[1..].iter().any(|slot| self.base.chunk(*slot, *key).is_some())
        };
        let has_marks = || self.scene.find(self.columns).any(|found| matches!(found.item, Item::Mark(_)));
        if self.canvas.authors().any(|brush| brush.stamp.is_some())
            || chunks.iter().any(is_furnished)
            || has_marks()
        {
            replaced = self.canvas.written(self.columns);
        }
        replaced.dedup();
        replaced.into_iter().for_each(|column| self.column(column, &mut found));
        self.footprints(chunks).into_iter().for_each(|thing| self.footprint(thing, &mut found));
        self.loose(&mut found);
        found
    }

    fn report(&self, brush: &Brush, at: CellPos, harm: Harm, thing: Thing<'_>) -> Diagnostic {
        let rules = &self.scene.rules;
        let placement = if let Source::Brush(own) = thing.source {
            own.stamp.as_ref().map(|_| own.name.clone())
        } else {
            None
        };
        let victim = Victim {
            kind: rules.kinds().get(thing.tile.kind()).map_or(String::new(), |kind| kind.name.clone()),
            anchor: rules.has_footprint(thing.tile).then_some(thing.cell),
            placement,
        };
        Diagnostic { brush: brush.name.clone(), at: Some(at), fault: Fault::Harms { harm, victim, more: 0 } }
    }

    /// The loose instances of the base and of prefabs that brushes have taken away.
    fn loose(&self, found: &mut Vec<Diagnostic>) {
        self.canvas.visit_loose(self.columns, |cell, entry| {
            let source = match entry.brush() {
                Some(own) if own.stamp.is_some() => Source::Brush(own),
                None if entry.is_base() => Source::Base,
                _ => return,
            };
            let thing = Thing { cell, slot: Slot::Prop, tile: entry.loose.tile(), source };
            let intruder = entry.displaced_by().filter(|brush| brush.form != Form::Strokes);
            found.extend(intruder.map(|brush| self.report(brush, cell, Harm::Removes, thing)));
        });
    }

    /// What the user put in a slot, as it was before the `later` deeds there.
    fn placed(&mut self, deeds: &Deeds<'a>, slot: Slot, cell: CellPos, later: usize) -> Option<Thing<'a>> {
        let (tile, source) = match deeds.at(slot, cell.y).nth(later) {
            None => (self.canvas.base_tile(slot, cell), Source::Base),
            Some(Deed { brush: None, tile, .. }) => (*tile, Source::Pin),
            Some(Deed { brush: Some(brush), tile, .. }) => {
                (tile.filter(|_| brush.rules.is_none()), Source::Brush(brush))
            }
        };
        Some(Thing { cell, slot, tile: tile?, source })
    }

    /// Whether a brush has left no ground in a cell where the base has some.
    fn is_dug(&mut self, deed: &Deed<'_>, cell: CellPos) -> bool {
        let is_ground =
            |tile: Option<Tile>| tile.is_some_and(|tile| self.scene.rules.role(tile) == Role::Ground);
        deed.slot == Slot::Body && !is_ground(deed.tile) && is_ground(self.canvas.base_tile(Slot::Body, cell))
    }

    /// The harm to the tiles of one column.
    fn column(&mut self, column: Column, found: &mut Vec<Diagnostic>) {
        let (rules, deeds) = (&*self.scene.rules, self.canvas.deeds(column));
        for deed in &deeds.0 {
            let (cell, Some(brush)) = (column.at(deed.y), intruder(deed)) else { continue };
            let depth = deeds.at(deed.slot, deed.y).take_while(|later| !std::ptr::eq(*later, deed)).count();
            // A stroke or a pin over it settles the matter.
            if deeds.at(deed.slot, deed.y).take(depth).any(|later| intruder(later).is_none()) {
                continue;
            }
            let is_way = |tile: Option<Tile>| tile.is_some_and(|tile| rules.role(tile) == Role::Way);
            let shown = self.canvas.tile(deed.slot, cell);
            let is_lost = |thing: &Thing<'_>| {
                let is_put_back = matches!(thing.source, Source::Base) && shown == Some(thing.tile);
                let is_prefab = matches!(thing.source, Source::Brush(own) if own.stamp.is_some());
                // Ways join, and prefabs that meet share their walls and floors.
                let gives_way = is_way(Some(thing.tile)) && is_way(deed.tile)
                    || brush.stamp.is_some() && !STANDING.contains(&deed.slot);
                deed.tile.map(Tile::kind) != Some(thing.tile.kind())
                    && (is_built(rules, thing.slot, thing.tile) || is_prefab && brush.stamp.is_none())
                    && !gives_way
                    && !is_put_back
            };
            let mut harms = smallvec::SmallVec::<[_; 2]>::new();
            harms.extend(
                self.placed(&deeds, deed.slot, cell, depth + 1)
                    .filter(is_lost)
                    .map(|thing| (Harm::Removes, thing)),
            );
            if deed.slot == Slot::Body && deed.tile != self.canvas.base_tile(Slot::Body, cell) {
                let mut shares =
                    |slot| self.placed(&deeds, slot, cell, 0).filter(|thing| !thing.is_of(brush));
                let things = Slot::ALL
                    .into_iter()
                    .filter_map(&mut shares)
                    .filter(|thing| is_in_the_way(rules, brush, deed, thing));
                harms.extend(things.map(|thing| (Harm::Overlaps, thing)));
                if let Some(above) = cell.offset([0, 1, 0]).filter(|_| depth == 0 && self.is_dug(deed, cell))
                {
                    let prop = self
                        .placed(&deeds, Slot::Prop, above, 0)
                        .filter(|thing| matches!(thing.source, Source::Base));
                    harms.extend(prop.map(|thing| (Harm::Undermines, thing)));
                }
            }
            found.extend(harms.into_iter().map(|(harm, thing)| self.report(brush, cell, harm, thing)));
        }
    }

    /// The tiles with footprints that may reach into `chunks`.
    fn footprints(&mut self, chunks: &[ChunkKey]) -> Vec<Thing<'a>> {
        let (scene, size, mut things) = (self.scene, self.size, Vec::new());
        let (rules, reach) = (&*scene.rules, scene.rules.footprint_reach());
        let Some(near) = self.columns.grown(reach).cells().filter(|_| reach > 0 && !chunks.is_empty()) else {
            return things;
        };
        let around =
            chunks.iter().filter_map(|key| size.chunk_box(*key)?.grown([reach; 3]).intersection(near));
        let keys: FxHashSet<_> = around.flat_map(|cells| size.keys_in(cells)).collect();
        for (key, slot) in keys.into_iter().flat_map(|key| STANDING.map(|slot| (key, slot))) {
            let has_footprint = |tile: &Tile| rules.has_footprint(*tile);
            // A palette may list tiles that are gone, but it is far quicker to go through than the cells.
            let chunk = self.base.chunk(slot, key).filter(|chunk| match chunk.bricks() {
                Some(bricks) => bricks.palette().iter().flatten().any(has_footprint),
                None => chunk.values().any(has_footprint),
            });
            let Some((chunk, part)) = chunk.zip(size.clip(key, near)) else { continue };
            chunk.for_each_span(part, |span, &tile| {
                if rules.has_footprint(tile) {
                    let cells = span.iter().filter_map(|local| size.join(key, local));
                    things.extend(cells.map(|cell| Thing { cell, slot, tile, source: Source::Base }));
                }
            });
        }
        let mut marked = FxHashSet::default();
        let mut placed = Vec::new();
        for found in scene.find(near.into()) {
            let source = found.brush.map_or(Source::Pin, Source::Brush);
            let mut add = |cell: CellPos, slot, tile: Option<Tile>| {
                let tile = tile.filter(|tile| {
                    rules.has_footprint(*tile) && found.brush.is_none_or(|brush| brush.allows(cell.into()))
                });
                placed.extend(tile.map(|tile| Thing { cell, slot, tile, source }));
            };
            match (found.item, found.brush.and_then(|brush| brush.stamp.as_ref())) {
                (Item::Mark(id), _) if scene.aims.get(&id).is_some_and(|aim| aim.loose.is_some()) => {}
                (Item::Mark(id), _) => {
                    let mark = scene.marks[&id];
                    let is_obstacle = found.brush.is_none() && scene.is_obstacle(&mark);
                    let cell =
                        if is_obstacle { Pin::new(scene, id).obstacle_cell(self.canvas) } else { mark.cell };
                    marked.insert((cell, mark.slot));
                    add(cell, mark.slot, mark.tile);
                }
                (_, Some(stamp)) if stamp.has_footprints(rules) => {
                    stamp.tiles(near.into(), rules, |cell, slot, tile, _| add(cell, slot, tile))
                }
                _ => {}
            }
        }
        // What a stroke or a pin has replaced is not there to be harmed.
        things.append(&mut placed);
        things.retain(|thing| match thing.source {
            Source::Pin | Source::Brush(Brush { form: Form::Strokes, .. }) => true,
            _ => !marked.contains(&(thing.cell, thing.slot)),
        });
        things
    }

    /// The harm to the cells that a tile takes.
    fn footprint(&mut self, thing: Thing<'a>, found: &mut Vec<Diagnostic>) {
        let rules = &*self.scene.rules;
        let Some(cells) = rules.kinds()[thing.tile.kind()].cells_at(thing.cell, thing.tile.orientation())
        else {
            return;
        };
        let (is_base, low) = (matches!(thing.source, Source::Base), cells.min());
        for column in Rect::from(cells).intersection(self.columns).columns() {
            let deeds = self.canvas.deeds(column);
            let on_top = deeds.0.iter().filter(|deed| {
                deeds.at(deed.slot, deed.y).next().is_some_and(|top| std::ptr::eq(top, *deed))
            });
            for deed in on_top {
                let cell = column.at(deed.y);
                let Some(brush) = intruder(deed).filter(|brush| !thing.is_of(brush)) else { continue };
                let is_inside = match deed.slot {
                    Slot::Body => is_base && thing.slot == Slot::Body || !is_paving(rules, deed),
                    Slot::Prop => true,
                    Slot::WallX => low.x < cell.x,
                    Slot::WallZ => low.z < cell.z,
                    Slot::Floor | Slot::Ceiling => false,
                };
                let is_new = deed.tile.is_some() && deed.tile != self.canvas.base_tile(deed.slot, cell);
                if is_inside
                    && is_new
                    && cells.contains(cell)
                    && (cell, deed.slot) != (thing.cell, thing.slot)
                {
                    found.push(self.report(brush, cell, Harm::Overlaps, thing));
                } else if is_base && cell.y.checked_add(1) == Some(low.y) && self.is_dug(deed, cell) {
                    found.push(self.report(brush, cell, Harm::Undermines, thing));
                }
            }
        }
    }
}

/// Whether a brush's body tile and a thing in the same cell cannot both be there.
fn is_in_the_way(rules: &Rules, brush: &Brush, deed: &Deed<'_>, thing: &Thing<'_>) -> bool {
    let Some(tile) = deed.tile else { return false };
    let is_path = brush.form == Form::Network && deed.is_piece;
    let runs_through = |dir| {
        let wall = &rules.kinds()[thing.tile.kind()];
        let is_open =
            wall.collision == Collision::None || rules.is_doorway(&wall.name) || wall.has_tag("door");
        let crosses = match (rules.way(tile), brush.painting()) {
            (Way::Flat(links) | Way::Ramp(links), _) => links.has(dir),
            (Way::Open, Some(Painting::Path(path))) => path.cover.surface.has_kind_of(tile),
            (way, _) => way == Way::Crossing,
        };
        is_path && crosses && !is_open
    };
    match thing.slot {
        // A placement has been put on the path.
        Slot::Body => {
            is_path
                && matches!(thing.source, Source::Brush(own) if own.stamp.is_some())
                && rules.role(thing.tile) != Role::Way
        }
        Slot::Prop => !is_paving(rules, deed),
        Slot::Floor => {
            !is_paving(rules, deed)
                && brush.stamp.is_none()
                && !matches!(brush.painting(), Some(Painting::Room(_)))
        }
        Slot::WallX => runs_through(Dir::POS_X.opposite()),
        Slot::WallZ => runs_through(Dir::POS_Z.opposite()),
        Slot::Ceiling => false,
    }
}
