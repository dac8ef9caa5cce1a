//! The places to stand in 16 by 16 columns, at every height, and the ways out of them.

use super::NavError;
use super::links::{Links, NO_LINK};
use super::metric::{Metric, fixed_cost};
use super::survey::Survey;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::OnceLock;
use tilecraft_brush::Rect;
use tilecraft_grid::CellPos;

/// Columns along a side of a block.
pub(super) const SIDE: usize = 16;
/// An open border has an exit for every so many columns.
const EXIT_SPACING: usize = 6;
pub(super) const NONE: u16 = u16::MAX;
/// The cost of a way that does not exist.
pub(super) const NO_WAY: u32 = u32::MAX;

/// Counts blocks along x and z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct BlockKey(pub(super) i32, pub(super) i32);

impl BlockKey {
    pub(super) fn of(x: i32, z: i32) -> Self {
        Self(x.div_euclid(SIDE as i32), z.div_euclid(SIDE as i32))
    }

    pub(super) fn origin(self) -> [i32; 2] {
        [self.0, self.1].map(|v| v * SIDE as i32)
    }

    /// Those that touch some columns, which must not be empty.
    pub(super) fn all_in(columns: Rect) -> impl Iterator<Item = Self> {
        let [min, max] = [columns.min(), columns.max()].map(|own| Self::of(own.x, own.z));
        (min.1..=max.1).flat_map(move |z| (min.0..=max.0).map(move |x| Self(x, z)))
    }

    pub(super) fn columns(self) -> Rect {
        Rect::new(self.origin(), self.origin().map(|v| v + (SIDE as i32 - 1)))
    }
}

/// A place to stand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Spot {
    pub(super) cell: CellPos,
    /// From the bottom of the cell to the feet.
    pub(super) lift: f32,
    pub(super) cost: u16,
    /// Where each of [`WAYS`](super::links::WAYS) leads, or [`NONE`].
    pub(super) links: [u16; 8],
    /// A bit for each link that also leads back.
    two_way: u8,
    pub(super) is_graded: bool,
    part: u16,
    /// Its number within its part.
    rank: u16,
}

impl Spot {
    pub(super) fn height(&self) -> f64 {
        f64::from(self.cell.y) + f64::from(self.lift)
    }

    /// Where the feet are, for a unit whose middle is `shift` from that of its cell.
    pub(super) fn feet(&self, shift: f64) -> [f64; 3] {
        let [x, _, z] = self.cell.centre();
        [x + shift, self.height(), z + shift]
    }
}

/// A move over the border, which stands for those beside it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Exit {
    pub(super) from: u16,
    pub(super) way: u8,
    pub(super) to: CellPos,
}

/// Spots that hang together inside a block, such as those of one storey.
#[derive(Debug)]
struct Part {
    size: usize,
    exits: Range<usize>,
    /// For each spot and then each exit, the cost of leaving by it, and the first move. Searches fill it in.
    table: OnceLock<(Vec<u32>, Vec<u8>)>,
}

#[derive(Debug)]
pub(super) struct Block {
    pub(super) key: BlockKey,
    /// Its own by column and height, and then those just outside it that have a link to or from one. These have no links.
    pub(super) spots: Vec<Spot>,
    /// Where each column's spots begin, and where the last ends.
    starts: Box<[u16; SIDE * SIDE + 1]>,
    /// The links that do not lead back, as where to, where from and which way. Sorted.
    one_way: Vec<(u16, u16, u8)>,
    /// A bit for each column that has anything in it.
    filled: [u16; SIDE],
    pub(super) exits: Vec<Exit>,
    parts: Vec<Part>,
}

impl PartialEq for Block {
    fn eq(&self, other: &Self) -> bool {
        (&self.spots, &self.one_way, &self.exits, self.filled)
            == (&other.spots, &other.one_way, &other.exits, other.filled)
    }
}

impl Block {
    /// Takes the middle out of a survey.
    pub(super) fn new(key: BlockKey, survey: &Survey, links: &Links) -> Result<Self, NavError> {
        let (margin, [left, top]) = ((survey.side - SIDE) / 2, key.origin());
        let column =
            |x: i32, z: i32| (z + margin as i32) as usize * survey.side + (x + margin as i32) as usize;
        let is_inside = |x: i32, z: i32| (0..SIDE as i32).contains(&x) && (0..SIDE as i32).contains(&z);
        let grid = |range: Range<i32>| range.clone().flat_map(move |z| range.clone().map(move |x| (x, z)));
        let ring = grid(-1..SIDE as i32 + 1).filter(|&(x, z)| !is_inside(x, z));
        let (mut numbers, mut sources) = (vec![NONE; links.gaps.len()], Vec::with_capacity(links.gaps.len()));
        let (mut spots, mut starts) = (Vec::with_capacity(links.gaps.len()), Box::new([0; SIDE * SIDE + 1]));
        let mut filled = [0; SIDE];
        for (index, (x, z)) in grid(0..SIDE as i32).chain(ring).enumerate() {
            for source in links.of_column(column(x, z)).filter(|own| links.gaps[*own].cost.is_finite()) {
                if spots.len() == usize::from(NONE) {
                    return Err(NavError::TooManyFloors([left, top]));
                }
                let gap = &links.gaps[source];
                numbers[source] = spots.len() as u16;
                sources.push(source);
                spots.push(Spot {
                    cell: CellPos::new(left + x, gap.y, top + z),
                    lift: (gap.height - f64::from(gap.y)) as f32,
                    cost: fixed_cost(gap.cost),
                    links: [NONE; 8],
                    two_way: 0,
                    is_graded: gap.is_graded,
                    part: NONE,
                    rank: 0,
                });
            }
            if is_inside(x, z) {
                starts[index + 1] = spots.len() as u16;
                filled[z as usize] |= u16::from(!survey.column(column(x, z)).is_empty()) << x;
            }
        }
        let (count, mut one_way) = (usize::from(starts[SIDE * SIDE]), Vec::new());
        for (own, &source) in sources.iter().enumerate() {
            for (way, &to) in links.moves[source].iter().enumerate().filter(|own| *own.1 != NO_LINK) {
                let (to, is_two_way) = (numbers[to as usize], links.is_two_way(source, way));
                if own < count {
                    spots[own].links[way] = to;
                    spots[own].two_way |= u8::from(is_two_way) << way;
                }
                one_way
                    .extend((!is_two_way && usize::from(to) < count).then_some((to, own as u16, way as u8)));
            }
        }
        one_way.sort_unstable();
        let mut block = Self { key, spots, starts, one_way, filled, exits: Vec::new(), parts: Vec::new() };
        block.find_exits(|spot, way| {
            links
                .is_two_way(sources[usize::from(spot)], way)
                .then(|| numbers[links.moves[sources[usize::from(spot)]][way] as usize])
        });
        block.find_parts();
        Ok(block)
    }

    /// How many spots are its own.
    pub(super) fn count(&self) -> usize {
        usize::from(self.starts[SIDE * SIDE])
    }

    /// The spots of a column, which is given in the world's coordinates.
    pub(super) fn column(&self, x: i32, z: i32) -> Range<u16> {
        let index = z.rem_euclid(SIDE as i32) as usize * SIDE + x.rem_euclid(SIDE as i32) as usize;
        self.starts[index]..self.starts[index + 1]
    }

    pub(super) fn is_filled(&self, x: i32, z: i32) -> bool {
        self.filled[z.rem_euclid(SIDE as i32) as usize] >> x.rem_euclid(SIDE as i32) & 1 == 1
    }

    pub(super) fn spot(&self, number: u16) -> &Spot {
        &self.spots[usize::from(number)]
    }

    pub(super) fn find(&self, cell: CellPos) -> Option<u16> {
        self.column(cell.x, cell.z).find(|own| self.spot(*own).cell.y == cell.y)
    }

    /// Tells `visit` of each spot that leads to this one, and by which way.
    #[inline]
    pub(super) fn for_each_source(&self, to: u16, mut visit: impl FnMut(u16, usize)) {
        let spot = self.spot(to);
        (0..8).filter(|way| spot.two_way >> way & 1 == 1).for_each(|way| visit(spot.links[way], way ^ 2));
        if !self.one_way.is_empty() {
            let others = &self.one_way[self.one_way.partition_point(|own| own.0 < to)..];
            others.iter().take_while(|own| own.0 == to).for_each(|own| visit(own.1, own.2.into()));
        }
    }

    /// Moves over a border can stand for each other if the unit can walk between them, both ways and on both sides, and they
    /// cost about the same. `beside` gives the spot that a two-way link leads to, also for those outside.
    fn find_exits(&mut self, beside: impl Fn(u16, usize) -> Option<u16>) {
        let (count, mut run) = (self.count(), Vec::new());
        for way in 0..4 {
            let (along, mut taken) = (if way % 2 == 0 { 3 } else { 2 }, vec![false; count]);
            let across = |own: u16| {
                let to = self.spots[..count].get(usize::from(own))?.links[way];
                (to != NONE && usize::from(to) >= count).then_some(to)
            };
            let mut exits = Vec::new();
            for first in (0..count as u16).filter(|own| across(*own).is_some()) {
                let cost = |own: u16| {
                    u32::from(self.spot(own).cost) + u32::from(self.spot(self.spot(own).links[way]).cost)
                };
                let next = |own: &u16| {
                    let next = beside(*own, along)?;
                    let is_alike = across(next)? == beside(across(*own)?, along)?
                        && 4 * cost(next).max(cost(first)) <= 5 * cost(next).min(cost(first));
                    is_alike.then_some(next)
                };
                run.clear();
                run.extend(
                    std::iter::successors(Some(first), next)
                        .take_while(|own| !std::mem::replace(&mut taken[usize::from(*own)], true)),
                );
                let shares = run.len().div_ceil(EXIT_SPACING);
                exits.extend((0..shares).map(|share| run[(2 * share + 1) * run.len() / (2 * shares)]).map(
                    |from| Exit { from, way: way as u8, to: self.spot(self.spot(from).links[way]).cell },
                ));
            }
            self.exits.append(&mut exits);
        }
    }

    fn find_parts(&mut self) {
        let (count, mut open) = (self.count(), Vec::new());
        for first in 0..count {
            let (part, mut size) = (self.parts.len() as u16, 0);
            open.push(first as u16);
            while let Some(own) = open.pop() {
                let spot = &mut self.spots[usize::from(own)];
                if spot.part != NONE {
                    continue;
                }
                (spot.part, spot.rank, size) = (part, size as u16, size + 1);
                let mut add = |next: u16| {
                    if usize::from(next) < count && self.spot(next).part == NONE {
                        open.push(next);
                    }
                };
                self.spot(own).links.into_iter().for_each(&mut add);
                if !self.one_way.is_empty() {
                    self.for_each_source(own, |next, _| add(next));
                }
            }
            self.parts.extend((size > 0).then(|| Part { size, exits: 0..0, table: OnceLock::new() }));
        }
        self.exits.sort_by_key(|exit| self.spots[usize::from(exit.from)].part);
        let mut first = 0;
        for exits in self
            .exits
            .chunk_by(|a, b| self.spots[usize::from(a.from)].part == self.spots[usize::from(b.from)].part)
        {
            self.parts[usize::from(self.spots[usize::from(exits[0].from)].part)].exits =
                first..first + exits.len();
            first += exits.len();
        }
    }

    /// The cheapest way to `goal` from each spot of the block that has one without leaving it.
    pub(super) fn ways_to(&self, goal: u16, metric: &Metric, ways: &mut Ways) {
        let Ways { costs, moves, open, is_open } = ways;
        costs.clear();
        costs.resize(self.count(), NO_WAY);
        // No way is cheaper than this, so those outside are never entered.
        costs.resize(self.spots.len(), 0);
        moves.resize(self.spots.len(), 0);
        is_open.resize(self.spots.len(), false);
        costs[usize::from(goal)] = 0;
        open.push_back(goal);
        // A block is small and its costs are much alike, so a plain queue beats a heap, though it visits some twice.
        while let Some(to) = open.pop_front() {
            is_open[usize::from(to)] = false;
            let (so_far, here) = (costs[usize::from(to)], self.spot(to).cost);
            self.for_each_source(to, |from, way| {
                let own = usize::from(from);
                if costs[own] <= so_far {
                    return;
                }
                let cost =
                    so_far.saturating_add(metric.step(way, here, self.spots[own].cost)).min(NO_WAY - 1);
                if cost < costs[own] {
                    (costs[own], moves[own]) = (cost, way as u8);
                    if !std::mem::replace(&mut is_open[own], true) {
                        open.push_back(from);
                    }
                }
            });
        }
    }

    /// Whether [`exits_from`](Self::exits_from) has no work left to do for this spot.
    pub(super) fn has_table(&self, spot: u16) -> bool {
        self.parts[usize::from(self.spot(spot).part)].table.get().is_some()
    }

    /// The number of the first exit that a spot may lead to. Then for that and each that follows, the cost of leaving by
    /// it, and the first move.
    #[inline]
    pub(super) fn exits_from(&self, spot: u16, metric: &Metric) -> (usize, &[u32], &[u8]) {
        let spot = self.spot(spot);
        let part = &self.parts[usize::from(spot.part)];
        let (costs, moves) = part.table.get_or_init(|| self.table(spot.part, metric));
        let row = usize::from(spot.rank) * part.exits.len()..(usize::from(spot.rank) + 1) * part.exits.len();
        (part.exits.start, &costs[row.clone()], &moves[row])
    }

    fn table(&self, number: u16, metric: &Metric) -> (Vec<u32>, Vec<u8>) {
        let (part, mut ways) = (&self.parts[usize::from(number)], Ways::default());
        let width = part.exits.len();
        let (mut costs, mut moves) = (vec![NO_WAY; part.size * width], vec![0; part.size * width]);
        for (index, exit) in self.exits[part.exits.clone()].iter().enumerate() {
            self.ways_to(exit.from, metric, &mut ways);
            let (last, way) = (self.spot(exit.from), usize::from(exit.way));
            let over = metric.step(way, last.cost, self.spot(last.links[way]).cost);
            ways.moves[usize::from(exit.from)] = exit.way;
            for (own, spot) in
                self.spots[..self.count()].iter().enumerate().filter(|own| ways.costs[own.0] != NO_WAY)
            {
                let at = usize::from(spot.rank) * width + index;
                (costs[at], moves[at]) =
                    (ways.costs[own].saturating_add(over).min(NO_WAY - 1), ways.moves[own]);
            }
        }
        (costs, moves)
    }
}

/// For each spot of a block, the cost of its way to one goal and its first move, as an index into [`WAYS`](super::links::WAYS).
#[derive(Clone, Debug, Default)]
pub(super) struct Ways {
    pub(super) costs: Vec<u32>,
    pub(super) moves: Vec<u8>,
    open: VecDeque<u16>,
    is_open: Vec<bool>,
}
