//! The cells of some edges, joined through the sides that they share.

use super::super::Stage;
use crate::rules::StyleId;
use crate::space::{Dir, Links};
use crate::{Column, Edge, Rect};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Cells merge when they share a column and a tier, and so must come out at one height.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Tier {
    /// Everything that follows the ground.
    Ground,
    /// A node fixed at this height.
    Fixed(i32),
    /// The inside of the edge with this index, which has a fixed end.
    Edge(u32),
}

pub(crate) struct Cell {
    pub(crate) column: Column,
    pub(crate) tier: Tier,
    pub(crate) links: Links,
    /// The index of the last edge through it.
    pub(crate) edge: u32,
    /// The ways that its edges were drawn.
    pub(crate) headings: Links,
    /// The first of its edges' styles. `None`, the network's own, comes before all.
    pub(crate) style: Option<StyleId>,
}

pub(crate) struct Graph {
    pub(crate) cells: Vec<Cell>,
    /// For each cell and direction, the number of its side; neighbours that are linked share one.
    /// A direction with no link repeats one that has.
    pub(crate) sides: Vec<[u32; 4]>,
    pub(crate) side_count: usize,
}

impl Graph {
    /// The cells of `edges` in `rect`. Their links are right even where they lead out of it.
    pub(crate) fn new(stage: &Stage<'_>, edges: &[(u32, &Edge)], rect: Rect) -> Self {
        let runs = edges.iter().flat_map(|(_, edge)| edge.line.runs_in(rect));
        let mut builder = Builder::with_room(
            runs.map(|(from, to)| rect.clamp(from).steps_to(rect.clamp(to)) as usize + 1).sum(),
        );
        for (index, &(order, edge)) in (0..).zip(edges) {
            let brush = stage.brushes[order as usize];
            let tier = |column: Column| match edge.ends.iter().find(|end| end.at.column == column) {
                _ if edge.is_free() => Tier::Ground,
                Some(end) => end.at.height.map_or(Tier::Ground, Tier::Fixed),
                None => Tier::Edge(index),
            };
            for (from, to) in edge.line.runs_in(rect).filter(|(from, to)| from != to) {
                let (dir, mut previous) = (Dir::between(from, to), None);
                let (first, last) = (rect.clamp(from), rect.clamp(to));
                for column in (0..=first.steps_to(last) as i32).map(|i| dir.step(first, i)) {
                    let cell =
                        brush.allows(column).then(|| builder.cell(column, tier(column), index, edge.style));
                    if let Some(cell) = cell {
                        let Cell { links, headings, .. } = &mut builder.cells[cell];
                        *headings = headings.with(edge.heading(dir));
                        *links = if column == from { *links } else { links.with(dir.opposite()) };
                        *links = if column == to { *links } else { links.with(dir) };
                        previous.into_iter().for_each(|previous| builder.join(previous, dir, cell));
                    }
                    previous = cell;
                }
            }
        }
        builder.finish()
    }
}

struct Builder {
    cells: Vec<Cell>,
    by_place: FxHashMap<(Column, Tier), u32>,
    /// A union-find forest over `4 * cell + direction`, in which a parent is never above its child.
    parents: Vec<u32>,
}

impl Builder {
    fn with_room(cells: usize) -> Self {
        let by_place = FxHashMap::with_capacity_and_hasher(cells, FxBuildHasher);
        Self { cells: Vec::with_capacity(cells), by_place, parents: Vec::with_capacity(4 * cells) }
    }

    fn cell(&mut self, column: Column, tier: Tier, edge: u32, style: Option<StyleId>) -> usize {
        let index = *self.by_place.entry((column, tier)).or_insert_with(|| {
            self.cells.push(Cell { column, tier, links: Links::NONE, edge, headings: Links::NONE, style });
            let first = self.parents.len() as u32;
            self.parents.extend(first..first + 4);
            first / 4
        }) as usize;
        let cell = &mut self.cells[index];
        (cell.edge, cell.style) = (edge, cell.style.min(style));
        index
    }

    fn root(&self, mut side: usize) -> usize {
        while self.parents[side] as usize != side {
            side = self.parents[side] as usize;
        }
        side
    }

    fn join(&mut self, from: usize, dir: Dir, to: usize) {
        let (a, b) = (self.root(4 * from + dir.index()), self.root(4 * to + dir.opposite().index()));
        self.parents[a.max(b)] = a.min(b) as u32;
    }

    fn finish(self) -> Graph {
        let (mut sides, mut side_count) = (vec![[0; 4]; self.cells.len()], 0);
        for (i, cell) in self.cells.iter().enumerate() {
            let mut any = 0;
            for dir in cell.links.dirs() {
                let root = self.root(4 * i + dir.index());
                any = if root == 4 * i + dir.index() { side_count } else { sides[root / 4][root % 4] };
                side_count += u32::from(any == side_count);
                sides[i][dir.index()] = any;
            }
            for dir in Dir::ALL.into_iter().filter(|dir| !cell.links.has(*dir)) {
                sides[i][dir.index()] = any;
            }
        }
        Graph { cells: self.cells, sides, side_count: side_count as usize }
    }
}
