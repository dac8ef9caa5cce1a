//! What the small mode expects of a block: which layers and rows repeat, and then of each cell.
//!
//! The encoder and the decoder run this same code over a [`Coder`]. In the encoder `rows` holds the
//! block beforehand; in the decoder it fills as coding goes.

use super::arithmetic::Coder;
use super::cell_model::{Around, CellModel};
use super::mixer::{Counter, Mixer};
use super::twins::Twins;

/// The most cells along a side of a block.
pub(super) const SIDE: usize = 32;
/// A row's cells start here. The margins repeat its ends, so that every cell has neighbours.
pub(super) const MARGIN: usize = 2;
pub(super) type Row = [u8; SIDE + 2 * MARGIN];
const BLANK: Row = [0; SIDE + 2 * MARGIN];

/// A row's place in `rows`. A row that repeats another is known by the place of the first.
type RowId = u16;
const BLANK_ID: RowId = (SIDE * SIDE) as RowId;

/// How many of the latest rows can be repeated by number.
const RECENT_ROWS: usize = 16;

pub(super) struct Model<C> {
    pub(super) coder: C,
    /// By y, then z; and then a blank one.
    pub(super) rows: Vec<Row>,
    cells: CellModel,
    is_uniform: Counter,
    uniform_repeats: Counter,
    last_uniform: u8,
    /// By whether the last two layers did.
    layer_repeats: [Counter; 4],
    layer_returns: [Counter; 2],
    layer_ranks: [Counter; 3],
    row_repeats: Mixer<3>,
    row_returns: Counter,
    row_ranks: [Counter; 4],
}

/// What is remembered within one block.
struct Past {
    ids: [RowId; SIDE * SIDE],
    /// By id, the different row that last came after it along z, and along y.
    followers: [[RowId; 2]; SIDE * SIDE + 1],
    /// Distinct layers and rows, the latest first.
    layers: Vec<usize>,
    recent: Vec<RowId>,
    /// How each row of the last layer that was spelled out was coded; see [`Model::row`].
    ways: [u32; SIDE + 1],
    along_x: Twins,
    along_z: Twins,
}

impl<C: Coder> Model<C> {
    pub(super) fn new(coder: C, max: u8) -> Self {
        Self {
            coder,
            rows: vec![BLANK; SIDE * SIDE + 1],
            cells: CellModel::new(max),
            is_uniform: Counter::expecting(2, 0),
            uniform_repeats: Counter::NEW,
            last_uniform: 0,
            layer_repeats: [5, 12, 9, 14].map(|sixteenths| Counter::expecting(sixteenths, 2)),
            layer_returns: [2, 6].map(|sixteenths| Counter::expecting(sixteenths, 2)),
            layer_ranks: [Counter::expecting(8, 2); _],
            row_repeats: Mixer::new(),
            row_returns: Counter::expecting(4, 2),
            row_ranks: [Counter::expecting(8, 2); _],
        }
    }

    /// Codes whether a block's bricks all hold one index, and which.
    pub(super) fn uniform(&mut self, index: Option<u8>) -> Option<u8> {
        if !self.is_uniform.code(&mut self.coder, index.is_some()) {
            return None;
        }
        if !self.uniform_repeats.code(&mut self.coder, index == Some(self.last_uniform)) {
            self.last_uniform = self.cells.index(&mut self.coder, index.unwrap_or(0));
        }
        Some(self.last_uniform)
    }

    /// Codes the cells of a block that is not uniform.
    pub(super) fn block(&mut self, [width, height, depth]: [usize; 3]) {
        if C::ENCODES {
            self.rows.iter_mut().for_each(|row| extend(row, width));
        }
        let past = &mut Past {
            ids: [BLANK_ID; _],
            followers: [[BLANK_ID; 2]; _],
            layers: Vec::new(),
            recent: Vec::new(),
            ways: [0; _],
            along_x: Twins::new(),
            along_z: Twins::new(),
        };
        let (mut repeated, mut returned) = (0, false);
        for y in 0..height {
            let is = |other: &usize| {
                C::ENCODES && self.rows[y * SIDE..][..depth] == self.rows[other * SIDE..][..depth]
            };
            let rank = past.layers.iter().position(is);
            let repeats = y > 0 && self.layer_repeats[repeated].code(&mut self.coder, rank == Some(0));
            repeated = (repeated << 1 | usize::from(repeats)) & 3;
            if !repeats {
                let earlier = past.layers.len().saturating_sub(1);
                returned = earlier > 0
                    && self.layer_returns[usize::from(returned)].code(&mut self.coder, rank.is_some());
                if !returned {
                    self.layer(y, width, depth, past);
                    past.layers.insert(0, y);
                    continue;
                }
                let rank = 1 + unary(
                    &mut self.coder,
                    &mut self.layer_ranks,
                    rank.map_or(0, |rank| rank - 1),
                    earlier,
                );
                past.layers[..=rank].rotate_right(1);
            }
            let source = past.layers[0] * SIDE..past.layers[0] * SIDE + depth;
            self.rows.copy_within(source.clone(), y * SIDE);
            past.ids.copy_within(source, y * SIDE);
        }
    }

    fn layer(&mut self, y: usize, width: usize, depth: usize, past: &mut Past) {
        let mut way = 0;
        for z in 0..depth {
            let at = y * SIDE + z;
            let neighbours = match (y, z) {
                (0, 0) => [BLANK_ID; 2],
                (0, _) => [past.ids[at - 1]; 2],
                (_, 0) => [past.ids[at - SIDE]; 2],
                _ => [past.ids[at - 1], past.ids[at - SIDE]],
            };
            let id;
            (id, way) = self.row([y, z], neighbours, way, past).unwrap_or_else(|| {
                self.spell_out([y, z], neighbours, width, depth, &mut past.along_x);
                (at as RowId, 3)
            });
            (self.rows[at], past.ids[at], past.ways[z]) = (self.rows[usize::from(id)], id, way);
            for (axis, neighbour) in
                neighbours.into_iter().enumerate().filter(|(_, neighbour)| *neighbour != id)
            {
                past.followers[usize::from(neighbour)][axis] = id;
            }
            if past.recent.first() != Some(&id) {
                past.recent.retain(|recent| *recent != id);
                past.recent.insert(0, id);
                past.recent.truncate(RECENT_ROWS);
            }
        }
        past.along_z.part(depth, |a, b| self.rows[y * SIDE + a] == self.rows[y * SIDE + b]);
    }

    /// Codes which earlier row this one repeats, if any. Also returns the way: 0 for the row behind,
    /// 1 for the row below, 2 for both, and 3 for another.
    #[inline(always)]
    fn row(
        &mut self,
        [y, z]: [usize; 2],
        [behind, below]: [RowId; 2],
        way: u32,
        past: &Past,
    ) -> Option<(RowId, u32)> {
        let (at, rows) = (y * SIDE + z, &self.rows);
        let row = |id: RowId| &rows[usize::from(id)];
        let equal = |a: RowId, b: RowId| a == b || row(a) == row(b);
        let corner = if y > 0 && z > 0 { past.ids[at - SIDE - 1] } else { below };
        let (same, flat_below, flat_behind) =
            (equal(behind, below), equal(below, corner), equal(behind, corner));
        let edge = u32::from(y == 0) | u32::from(z == 0) << 1;
        let shape = u32::from(same) | u32::from(flat_below) << 1 | u32::from(flat_behind) << 2;
        let ways = way | past.ways[z] << 2 | past.ways[z + 1] << 4;

        let (after_behind, after_below) =
            (past.followers[usize::from(behind)][0], past.followers[usize::from(below)][1]);
        // Where the layer below changed along z and nothing changed along y, this row most likely
        // changes as the one below did.
        let first = if flat_behind && !flat_below { [below, behind] } else { [behind, below] };
        let twin = past.along_z.of(z).map(|twin| past.ids[y * SIDE + twin]);
        let guesses = [twin.unwrap_or(first[0]), first[0], first[1], after_below, after_behind];
        let distinct =
            (0..guesses.len()).filter(|i| !guesses[..*i].iter().any(|earlier| equal(*earlier, guesses[*i])));
        for (rank, guess) in (0..).zip(distinct.map(|i| guesses[i])) {
            let way = match (equal(guess, behind), equal(guess, below)) {
                (true, false) => 0,
                (false, true) => 1,
                (true, true) => 2,
                (false, false) => 3,
            };
            let (blank, has_twin) = (u32::from(*row(guess) == BLANK), u32::from(twin.is_some()));
            let follows = u32::from(guess == after_behind) | u32::from(guess == after_below) << 1;
            let kind = rank.min(3) | has_twin << 2 | way << 3;
            let contexts = [
                kind | shape << 5 | edge << 8 | blank << 10 | follows << 11,
                kind | shape << 5 | ways << 8,
                rank.min(1) | u32::from(guess) << 1 | u32::from(behind) << 12 | shape << 24,
            ];
            let prior =
                if rank > 0 { -16 } else { 16 * shape.count_ones() as i32 + 32 * has_twin as i32 - 16 };
            if self.row_repeats.code(&mut self.coder, C::ENCODES && rows[at] == *row(guess), prior, contexts)
            {
                return Some((guess, way));
            }
        }

        let mut others = past.recent.iter().filter(|recent| !guesses.contains(recent));
        let count = others.clone().count();
        // A row that is close to a neighbour costs less cell by cell than by a long rank.
        let worthwhile =
            |rank: &usize| *rank < 3 * changes(&rows[at], row(behind)).min(changes(&rows[at], row(below)));
        let rank = others.clone().position(|id| C::ENCODES && *row(*id) == rows[at]).filter(worthwhile);
        if count == 0 || !self.row_returns.code(&mut self.coder, rank.is_some()) {
            return None;
        }
        others.nth(unary(&mut self.coder, &mut self.row_ranks, rank.unwrap_or(0), count)).map(|id| (*id, 3))
    }

    fn spell_out(
        &mut self,
        [y, z]: [usize; 2],
        neighbours: [RowId; 2],
        width: usize,
        depth: usize,
        twins: &mut Twins,
    ) {
        let (at, [behind, below]) = (y * SIDE + z, neighbours.map(|id| &self.rows[usize::from(id)]));
        let around = Around {
            behind,
            below,
            behind_twice: if z > 1 { &self.rows[at - 2] } else { behind },
            below_twice: if y > 1 { &self.rows[at - 2 * SIDE] } else { below },
            below_behind: if y > 0 && z > 0 { &self.rows[at - SIDE - 1] } else { below },
            below_ahead: if y > 0 && z + 1 < depth { &self.rows[at - SIDE + 1] } else { below },
            twins,
            edge: u32::from(y == 0) | u32::from(z == 0) << 1,
        };
        let mut row = self.rows[at];
        self.cells.row(&mut self.coder, &mut row, width, &around);
        extend(&mut row, width);
        twins.part(width, |a, b| row[MARGIN + a] == row[MARGIN + b]);
        self.rows[at] = row;
    }
}

/// Codes a `rank` below `count` by asking whether it is each in turn.
fn unary(coder: &mut impl Coder, counters: &mut [Counter], rank: usize, count: usize) -> usize {
    let last = counters.len() - 1;
    (0..count - 1).find(|i| counters[last.min(*i)].code(coder, *i == rank)).unwrap_or(count - 1)
}

/// How many runs of one index it takes to turn `from` into `row`.
fn changes(row: &Row, from: &Row) -> usize {
    let starts =
        |x: usize| row[x] != from[x] && (x == MARGIN || row[x] != row[x - 1] || row[x - 1] == from[x - 1]);
    (MARGIN..MARGIN + SIDE).filter(|x| starts(*x)).count()
}

/// Repeats a row's first cell to its left, and its last to its right.
#[inline(always)]
fn extend(row: &mut Row, width: usize) {
    let (first, last) = (row[MARGIN], row[MARGIN + width - 1]);
    row[..MARGIN].fill(first);
    row[MARGIN + width..].fill(last);
}
