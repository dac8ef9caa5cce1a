//! The brushes as they look from afar.
//!
//! What covers areas is worked out at the samples alone, and paths are traced along their lines. Buildings and
//! whatever else has a shape of its own are painted for real, on level ground at the height of their sample.

use super::schedule::Schedule;
use crate::far::things::{Class, Things, class};
use crate::far::{Build, Coarse, Mark, Sample, Top, squares};
use crate::paint::{Watch, sketch_scatter};
use crate::rules::{Corners, Painting, Variants};
use crate::scene::{Found, Item, Stratum};
use crate::space::{Dir, Junction};
use crate::{Base, Brush, Column, Edge, Evaluator, Rect, Region};
use tilecraft_grid::{Chunk, ChunkKey, ChunkSize, Fill, LocalBox, PackedChunk, Slot, StackKey, Tile};

const STEPS: i64 = Fill::STEPS as i64;
/// No larger part of one brush is painted for real. That is all of a far chunk of level 4.
const MOST_PAINTED: u128 = 1 << 18;
/// A thing along a line that is no larger than this is too small to be worth painting its brush for.
const SMALL: u32 = 1;

/// Level ground without end.
struct Plain {
    /// Each with its key y.
    chunks: Vec<(i32, PackedChunk<Tile>)>,
}

impl Plain {
    fn new(top: Option<Top>, size: ChunkSize) -> Self {
        let layers = |Top { y, tile }: Top| {
            let (key, pos) = size.split([0, y, 0].into());
            [(key.y, pos.y), (key.y.saturating_sub(1), size.y() - 1)].map(|(key, y)| {
                let mut chunk = PackedChunk::new(size);
                chunk.fill(LocalBox::new([0; 3], [size.x() - 1, y, size.z() - 1]), Some(&tile));
                (key, chunk)
            })
        };
        Self { chunks: top.into_iter().flat_map(layers).collect() }
    }
}

impl Base for Plain {
    fn stack(&self, _: StackKey) -> Vec<i32> {
        self.chunks.iter().map(|(y, _)| *y).collect()
    }

    fn chunk(&self, slot: Slot, key: ChunkKey) -> Option<&PackedChunk<Tile>> {
        self.chunks.iter().find(|(y, _)| slot == Slot::Body && *y == key.y).map(|(_, chunk)| chunk)
    }
}

struct Sketcher<'a> {
    brushes: &'a Evaluator,
    base: &'a Coarse,
    beyond: &'a mut dyn FnMut(Column) -> Sample,
    out: Coarse,
}

impl Evaluator {
    /// `base` with what the brushes make of it, as far as that shows from afar. A large lake takes its level from columns
    /// that `base` lacks, and asks `beyond` for those.
    ///
    /// It leaves out earthworks, pins and patterns, and does not know of tunnels.
    pub fn sketch(&self, base: &Coarse, beyond: &mut dyn FnMut(Column) -> Sample) -> Coarse {
        let mut parts =
            Vec::from_iter(self.parts(base.columns().grown(base.spacing())).map(|part| part.found));
        parts.retain(|found| found.brush.is_some());
        parts.sort_by(|a, b| a.brush.zip(b.brush).map_or(a.rank.cmp(&b.rank), |(a, b)| a.order(b)));
        let mut sketcher = Sketcher { brushes: self, base, beyond, out: base.clone() };
        let each = || parts.chunk_by(|a, b| a.brush.map(Brush::id) == b.brush.map(Brush::id));
        let each = || each().filter_map(|parts| Some((parts[0].brush?, parts)));
        each().for_each(|(brush, _)| sketcher.shape_land(brush));
        each().for_each(|(brush, parts)| sketcher.draw(brush, parts));
        let (mut out, rules) = (sketcher.out, &self.scene.rules);
        // Stored scatter makes way for roads and lakes.
        let mut scatter = std::mem::take(&mut out.scatter);
        scatter.retain(|(at, _)| {
            out.mark_at(*at) == base.mark_at(*at) && out.sample(*at).water == base.sample(*at).water
        });
        out.scatter = scatter;
        sketch_scatter(rules, &Vec::from_iter(each().map(|(brush, _)| brush)), &mut out);
        out
    }
}

fn first(variants: &Variants) -> Option<Tile> {
    variants.tiles().next()
}

impl Sketcher<'_> {
    /// The y of a level area's surface, as `paint::level` finds it.
    fn level(&mut self, area: &Brush) -> Option<i32> {
        let scene = &self.brushes.scene;
        let rim = |probe: &Column| {
            let (column, kinds) = (self.base.sampled(*probe), scene.rules.kinds());
            let sample = if self.base.index_of(column).is_some() {
                self.base.sample(column)
            } else {
                (self.beyond)(column)
            };
            let hills = scene.landforms((area.rank.into(), Stratum::Plateau), Rect::single(column));
            let lifted = |top: Top| {
                top.steps(kinds)
                    + hills.iter().map(|hill| hill.lift(column, kinds.is_smooth(top.tile))).sum::<i64>()
            };
            sample.ground.map(lifted).max(sample.water.map(|top| top.steps(kinds)))
        };
        if area.height.is_some() || !area.rules.as_ref()?.is_level() {
            return area.height;
        }
        let mut heights = Vec::from_iter(area.probes.iter().filter_map(rim));
        heights.sort_unstable();
        let steps = match area.stratum() {
            Some(Stratum::Lake) => heights.first().map(|top| top - STEPS),
            _ => heights.get(heights.len() / 2).map(|top| top + STEPS - 1),
        };
        Some(steps.map_or(0, |steps| steps.div_euclid(STEPS) as i32))
    }

    /// Hills, plateaus and lakes.
    fn shape_land(&mut self, brush: &Brush) {
        let (Some(shape), Some(painting)) = (brush.shape(), brush.painting()) else { return };
        let is_water = matches!(painting, Painting::Fill(fill) if fill.depth > 0);
        if !is_water && brush.stratum().is_none() {
            return;
        }
        let mut inside = self.out.sampled_in(shape.bounds());
        inside.retain(|(column, _)| shape.contains(*column) && brush.allows(*column));
        let rules = &self.brushes.scene.rules;
        let (kinds, level) = (rules.kinds(), inside.first().and_then(|_| self.level(brush)));
        for (column, index) in inside {
            let Sample { ground, water } = &mut self.out.samples[index];
            match painting {
                Painting::Corners(plateau) => {
                    let y = level
                        .unwrap_or(0)
                        .saturating_add(brush.storeys.unwrap_or(plateau.storeys) as i32 - 1);
                    let top = first(plateau.pieces(Corners::Full, true)).map(|tile| Top { y, tile });
                    *ground = ground.filter(|own| own.y > y).or(top);
                }
                Painting::Fill(fill) => {
                    let Some(y) = level.or(water.or(*ground).map(|top| top.y)) else { continue };
                    *water = first(&fill.cover.surface).map(|tile| Top { y, tile }).or(*water);
                    *ground = ground.map(|own| {
                        let bed = first(&fill.bed)
                            .map(|bed| if rules.is_smooth(own.tile) { rules.smoothed(bed) } else { bed });
                        Top {
                            y: own.y.min(y.saturating_sub(fill.depth.min(2) as i32)),
                            tile: bed.unwrap_or(own.tile),
                        }
                    });
                }
                _ => {
                    let lifted = |own: Top| own.steps(kinds) + brush.lift(column, kinds.is_smooth(own.tile));
                    *ground = ground.map(|own| Top::at_steps(lifted(own), own.tile, kinds));
                }
            }
            *water = water.filter(|own| ground.is_none_or(|ground| ground.y < own.y));
        }
    }

    /// The y of the water in a column, or else of the ground.
    fn surface(&self, column: Column) -> Option<i32> {
        let Sample { ground, water } = self.out.sample(column);
        Some(water.or(ground)?.y)
    }

    fn lay(&mut self, brush: &Brush, column: Column, tile: Tile) {
        if let Some(y) = self.surface(column).filter(|_| brush.allows(column)) {
            // A road is a cell above a river, and so passes over it.
            let y = y.saturating_add((!brush.rules.as_ref().is_some_and(|own| own.is_river())).into());
            self.out.mark(Mark { column, top: Top { y, tile }, build: Build::Flat });
        }
    }

    fn draw(&mut self, brush: &Brush, parts: &[Found<'_>]) {
        let (scene, columns) = (&self.brushes.scene, self.out.columns());
        let (rules, mut painted, mut rank, mut things) =
            (&*scene.rules, Region::default(), None, Things::default());
        let (mut traced, mut set) = (Vec::new(), |slot, cell, loose: tilecraft_grid::Loose| {
            things.add(rules, class(rules, slot, loose.tile()), slot, cell, loose)
        });
        for found in parts {
            let is_real = match (found.item, found.rules.map(|own| &own.painting), &brush.stamp) {
                (Item::Mark(id), ..) => {
                    let mark = &scene.marks[&id];
                    mark.tile.into_iter().for_each(|tile| set(mark.slot, mark.cell, tile.into()));
                    false
                }
                (_, _, Some(stamp)) => {
                    stamp.tiles(columns, rules, |cell, slot, tile, _| {
                        tile.into_iter().for_each(|own| set(slot, cell, own.into()))
                    });
                    stamp.loose(columns, rules, |cell, loose| set(Slot::Prop, cell, loose));
                    false
                }
                (_, Some(Painting::Along(along)), _) => along.iter().any(|rule| rule.largest > SMALL),
                (Item::Edge(id), Some(Painting::Path(_) | Painting::Curve(_)), _) => {
                    !traced.contains(&id) && {
                        traced.push(id);
                        !self.trace(brush, &scene.edges[&id])
                    }
                }
                (_, Some(Painting::Fill(fill)), _) => {
                    let paving = first(&fill.cover.surface).filter(|_| fill.depth == 0);
                    brush.shape().zip(paving).into_iter().for_each(|(shape, tile)| {
                        let all =
                            squares(shape.bounds().intersection(columns), self.out.grain().ilog2() as u8);
                        all.filter(|own| shape.contains(*own)).for_each(|own| self.lay(brush, own, tile));
                    });
                    false
                }
                (_, painting, _) => matches!(painting, Some(Painting::Room(_) | Painting::Custom(_))),
            };
            if is_real {
                let whole = match found.item {
                    Item::Edge(id) => Vec::from_iter(scene.edges[&id].line.cover()),
                    _ => vec![found.rect],
                };
                whole
                    .iter()
                    .for_each(|rect| painted.add_closely(rect.grown(found.margin()).intersection(columns)));
                rank = rank.max(Some(found.rank));
            }
        }
        things.marks(|column| self.surface(column)).into_iter().for_each(|mark| self.out.mark(mark));
        things.scatter_on(&mut self.out);
        for block in painted.disjoint().into_iter().filter(|block| block.area() <= MOST_PAINTED) {
            self.paint(brush, rank.unwrap_or_default(), block);
        }
    }

    /// Draws an edge that lies flat on the ground, and says whether it is such a one.
    fn trace(&mut self, brush: &Brush, edge: &Edge) -> bool {
        let (scene, grain) = (&self.brushes.scene, self.out.grain());
        let Some(own) = &brush.rules else { return true };
        let style = edge.style.map_or(own, |style| &scene.rules.by_id(style).rules);
        let (tile, width) = match (style.path(), style.curve()) {
            (Some(path), _) => (
                first(&path.cover.surface).or(first(&path.junctions[Junction::Straight as usize])),
                path.width,
            ),
            (_, Some(curve)) => {
                (curve.straight.pick(brush.dice.roll(0, 0), Dir::POS_Z), curve.width.round() as u32)
            }
            _ => (None, 0),
        };
        let Some(tile) = tile else { return true };
        if style.curve().is_none() && class(&scene.rules, Slot::Body, tile) == Class::Built {
            return false;
        }
        let (near, mut line) = (self.out.columns().grown(width), Vec::new());
        match scene.run(edge).filter(|run| run.curve.is_some()) {
            Some(run) => {
                let ([from, to], step) = (run.within(near).unwrap_or([1.0, 0.0]), f64::from(grain) / 2.0);
                let stations = (0..).map(|count| from + f64::from(count) * step).take_while(|own| *own <= to);
                line.extend(stations.map(|station| run.column(station)));
            }
            None => {
                for run in edge.line.runs_in(near).map(|(a, b)| Rect::new(a, b).intersection(near)) {
                    line.extend(squares(run, grain.ilog2() as u8).map(|corner| run.clamp(corner)));
                }
            }
        }
        let side = width.max(1).next_multiple_of(grain) as i32 - grain as i32;
        for column in line {
            let depth =
                edge.height_at(column).zip(self.surface(column)).map(|(own, top)| top.saturating_sub(own));
            if depth.is_none_or(|depth| depth < 3 + grain as i32) {
                let across = Rect::new(
                    column.offset(-side / 2, -side / 2),
                    column.offset(side - side / 2, side - side / 2),
                );
                squares(across, grain.ilog2() as u8)
                    .for_each(|corner| self.lay(brush, across.clamp(corner), tile));
            }
        }
        true
    }

    /// Paints a brush and all below this rank on a plain, and takes what that brush builds.
    fn paint(&mut self, brush: &Brush, rank: i64, block: Rect) {
        let (scene, rules) = (&self.brushes.scene, &*self.brushes.scene.rules);
        let ground =
            self.base.sample(block.centre()).ground.map(|top| Top { tile: rules.whole(top.tile), ..top });
        let plain = Plain::new(ground, self.brushes.size);
        let mut canvas = self.brushes.canvas(&plain, Watch::Nothing);
        Schedule::below(scene, &[block], rank + 1).run_stages(&mut canvas);
        let (is_room, mut things) = (matches!(brush.painting(), Some(Painting::Room(_))), Things::default());
        for column in canvas.written(block) {
            // A room is level, and anything else follows the real ground.
            let plain = canvas.surface(column).ground.map(|own| own.y).filter(|_| !is_room);
            let lift = self.surface(column).zip(plain).map_or(0, |(real, plain)| real.saturating_sub(plain));
            for deed in canvas.deeds(column).0.iter().filter(|deed| deed.is_piece) {
                let Some(tile) = deed.tile.filter(|_| deed.brush.is_some_and(|own| own.id == brush.id))
                else {
                    continue;
                };
                let class = match class(rules, deed.slot, tile) {
                    Class::Scatter if is_room => Class::Built,
                    own => own,
                };
                things.add(rules, class, deed.slot, column.at(deed.y.saturating_add(lift)), tile.into());
            }
        }
        let surface = |column| match is_room {
            true => canvas.surface(column).ground.map(|own| own.y).filter(|_| ground.is_some()),
            false => self.surface(column),
        };
        things.marks(surface).into_iter().for_each(|mark| self.out.mark(mark));
    }
}
