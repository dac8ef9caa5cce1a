//! What one stack of base chunks shows from above.

use super::things::{Class, Things, class};
use super::{Build, Coarse, Cover, Mark, Sample, Top};
use crate::{Column, Rect, Rules};
use std::cell::OnceCell;
use tilecraft_grid::{
    BRICK_SIDE, Brick, CellPos, Chunk, ChunkKey, ChunkSize, LocalPos, Loose, PackedChunk, Slot, StackKey,
    Tile,
};

/// Cubes that stand this far above the next column are a wall or a tower, which no sample may miss.
const SHEER: i32 = 4;
/// Water with land this near on both sides is a river.
const NARROW: i32 = 5;

/// The top of every column of a stack, and what stands there. Give it the chunks of the body from the top down until
/// it [is whole](Self::is_whole), then [its lowest](Self::add_foot), and then the rest.
#[derive(Debug)]
pub struct Stack {
    size: ChunkSize,
    columns: Rect,
    /// By z and x.
    samples: Vec<Sample>,
    /// How many have no ground yet.
    open: usize,
    /// The lowest tile of the body.
    foot: Option<Top>,
    things: Things,
    marks: OnceCell<Vec<Mark>>,
}

impl Stack {
    /// With nothing in it.
    pub fn new(key: StackKey, size: ChunkSize) -> Self {
        let (open, (things, marks)) = (size.x() as usize * size.z() as usize, Default::default());
        Self {
            size,
            columns: Rect::of_stack(key, size),
            samples: vec![Sample::default(); open],
            open,
            foot: None,
            things,
            marks,
        }
    }

    /// Its columns.
    pub fn columns(&self) -> Rect {
        self.columns
    }

    /// Whether every column has found its ground, so that nothing lower can show.
    pub fn is_whole(&self) -> bool {
        self.open == 0
    }

    /// The y below which nothing shows.
    pub fn floor(&self) -> i32 {
        self.samples.iter().map(|own| own.ground.map_or(i32::MIN, |top| top.y)).min().unwrap_or(i32::MIN)
    }

    /// What one column shows; nothing if it lies outside.
    pub fn sample(&self, column: Column) -> Sample {
        let min = self.columns.min();
        let index =
            || column.z.abs_diff(min.z) as usize * self.size.x() as usize + column.x.abs_diff(min.x) as usize;
        if self.columns.contains(column) { self.samples[index()] } else { Sample::default() }
    }

    /// Takes in a chunk of the body that lies below all that it has been given, for its lowest tile alone.
    pub fn add_foot(&mut self, key: ChunkKey, chunk: &PackedChunk<Tile>) {
        let Some(bounds) = chunk.bounds() else { return };
        let ([x, y, z], [_, _, last_z]) = (bounds.min().to_array(), bounds.max().to_array());
        let mut layer = (z..=last_z).flat_map(|z| (x..self.size.x()).map(move |x| LocalPos::new(x, y, z)));
        let lowest =
            layer.find_map(|pos| Some(Top { tile: *chunk.get(pos)?, y: self.size.join(key, pos)?.y }));
        self.foot = lowest.or(self.foot);
    }

    /// Takes in the next chunk of the body.
    pub fn add_body(&mut self, rules: &Rules, key: ChunkKey, chunk: &PackedChunk<Tile>) {
        self.add_foot(key, chunk);
        let (size, side) = (self.size, BRICK_SIDE);
        let Some(bricks) = chunk.bricks() else {
            for (x, z) in (0..size.z()).flat_map(|z| (0..size.x()).map(move |x| (x, z))) {
                let tiles =
                    (0..size.y()).rev().filter_map(|y| Some((y, *chunk.get(LocalPos::new(x, y, z))?)));
                self.descend(
                    rules,
                    key,
                    [x, z],
                    tiles.map(|(y, tile)| (y, tile, class(rules, Slot::Body, tile))),
                );
            }
            return;
        };
        let known = |tile: &Option<Tile>| tile.map(|tile| (tile, class(rules, Slot::Body, tile)));
        let (palette, [across, tall, deep]) =
            (Vec::from_iter(bricks.palette().iter().map(known)), bricks.counts());
        for number in (0..across * tall * deep).rev() {
            let low =
                [number % across, number / (across * deep), number / across % deep].map(|own| own * side);
            let brick = if self.is_whole() { return } else { bricks.get(number as usize) };
            for place in (0..side * side).take_while(|_| brick != Brick::Uniform(0)) {
                let index = |y: u32| match brick {
                    Brick::Uniform(index) => index,
                    Brick::Mixed(cells) => cells[(y * side * side + place) as usize],
                };
                let [x, z] = [low[0] + place % side, low[2] + place / side];
                let tiles = (0..side.min(size.y() - low[1])).rev().filter_map(|y| {
                    palette[usize::from(index(y))].map(|(tile, class)| (low[1] + y, tile, class))
                });
                if x < size.x() && z < size.z() {
                    self.descend(rules, key, [x, z], tiles);
                }
            }
        }
    }

    /// Goes down some tiles of a column as far as its ground.
    #[inline]
    fn descend(
        &mut self,
        rules: &Rules,
        key: ChunkKey,
        [x, z]: [u32; 2],
        tiles: impl Iterator<Item = (u32, Tile, Class)>,
    ) {
        let sample = &mut self.samples[(z * self.size.x() + x) as usize];
        if sample.ground.is_some() {
            return;
        }
        for (y, tile, class) in tiles.filter(|own| own.2 != Class::Unseen) {
            let Some(cell) = self.size.join(key, LocalPos::new(x, y, z)) else { continue };
            match class {
                Class::Ground => {
                    (sample.ground, self.open) = (Some(Top { y: cell.y, tile }), self.open - 1);
                    return;
                }
                Class::Water => _ = sample.water.get_or_insert(Top { y: cell.y, tile }),
                _ if sample.water.is_some() => {}
                _ => self.things.add(rules, class, Slot::Body, cell, tile.into()),
            }
        }
    }

    /// Takes in a tile of another slot, or a loose instance as one of [`Slot::Prop`].
    pub fn add(&mut self, rules: &Rules, slot: Slot, cell: CellPos, loose: Loose) {
        if self.sample(cell.into()).ground.is_none_or(|ground| ground.y <= cell.y) {
            self.things.add(rules, class(rules, slot, loose.tile()), slot, cell, loose);
        }
    }

    fn marks(&self, rules: &Rules) -> Vec<Mark> {
        let mut marks = self.things.marks(|column| Some(self.sample(column).ground?.y));
        // A stack is taken again alone, so it marks no other's columns.
        marks.retain(|mark| self.columns.contains(mark.column));
        let wide = self.size.x() as usize;
        for (index, (column, sample)) in self.columns.columns().zip(&self.samples).enumerate() {
            if let Some(top) = sample.water {
                let is_land = |dx, dz| {
                    let own = self.sample(column.offset(dx, dz));
                    own.ground.is_some() && own.water.is_none()
                };
                let is_narrow = |[x, z]: [i32; 2]| is_land(x, z) && is_land(-x, -z);
                let is_river = is_narrow([NARROW, 0]) || is_narrow([0, NARROW]);
                marks.extend(is_river.then_some(Mark { column, top, build: Build::Flat }));
            } else if let Some(top) = sample.ground {
                let is_far_below = |index: usize| {
                    let other = self.samples.get(index).and_then(|own| own.water.or(own.ground));
                    other.is_some_and(|own| top.y.saturating_sub(own.y) >= SHEER)
                };
                let is_sheer = index % wide > 0 && is_far_below(index - 1)
                    || (index + 1) % wide > 0 && is_far_below(index + 1)
                    || is_far_below(index.wrapping_sub(wide))
                    || is_far_below(index + wide);
                let build = Build::Solid { side: top.tile, depth: None };
                marks.extend((is_sheer && !rules.is_smooth(top.tile)).then_some(Mark { column, top, build }));
            }
        }
        marks
    }
}

impl Coarse {
    /// Adds what it has of a stack. The stacks may come in any order, each once.
    pub fn take(&mut self, rules: &Rules, stack: &Stack) {
        let sampled = self.sampled_in(stack.columns);
        for &(column, index) in &sampled {
            (self.samples[index], self.feet[index]) = (stack.sample(column), stack.foot);
        }
        if self.columns.intersects(stack.columns) {
            stack.marks.get_or_init(|| stack.marks(rules)).iter().for_each(|mark| self.mark(*mark));
            stack.things.scatter_on(self);
        }
        // A sample's cover is judged by as much of its square as lies in its own stack.
        let in_square =
            |(cell, loose): &(CellPos, Loose)| Some((self.index_of((*cell).into())?, *cell, loose.tile()));
        let mut scatter = Vec::from_iter(stack.things.scatter.iter().filter_map(in_square));
        scatter.sort_unstable_by_key(|&(index, cell, _)| (index, cell));
        for alike in scatter.chunk_by(|a, b| a.0 == b.0) {
            let Ok(place) = sampled.binary_search_by_key(&alike[0].0, |own| own.1) else { continue };
            let ((middle, index), half) = (sampled[place], self.spacing() as i32 / 2);
            let square = Rect::new(middle.offset(-half, -half), middle.offset(half - 1, half - 1));
            let density = (alike.len() as u128 * 255).div_ceil(square.intersection(stack.columns).area());
            let tile = alike[alike.len() / 2].2;
            self.covers.push(Cover { sample: index as u32, tile, density: density.min(255) as u8 });
        }
    }
}
