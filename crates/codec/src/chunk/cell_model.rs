//! What the small mode expects of a cell in a row that repeats no other.

use super::arithmetic::Coder;
use super::mixer::{Counter, Mixer};
use super::model::{MARGIN, Row, SIDE};
use super::twins::Twins;

/// The rows around the one being coded. One outside the block is replaced by one inside.
pub(super) struct Around<'a> {
    pub(super) behind: &'a Row,
    pub(super) behind_twice: &'a Row,
    pub(super) below: &'a Row,
    pub(super) below_twice: &'a Row,
    pub(super) below_behind: &'a Row,
    pub(super) below_ahead: &'a Row,
    pub(super) twins: &'a Twins,
    /// Bit 0 at y = 0, and bit 1 at z = 0.
    pub(super) edge: u32,
}

const NEIGHBOURS: usize = 13;
/// How much each neighbour speaks for its index, in 16ths of log-odds.
const PULLS: [i32; NEIGHBOURS] = [32, 24, 20, 10, 10, 6, -12, -12, -16, 16, 2, 2, 2];

pub(super) struct CellModel {
    index_bits: u32,
    max: u32,
    calm: Box<[[Counter; 16]; 256]>,
    guesses: Mixer<5>,
    indices: Mixer<3>,
    last_index: u8,
}

/// What is known of a cell before it is coded.
struct Situation {
    neighbours: [u8; NEIGHBOURS],
    x: u32,
    edge: u32,
    has_twin: bool,
    /// Bit 0 if the row has differed from the row behind, and bit 1 from the row below. By its end
    /// it has done both.
    differed: u32,
    /// The index to the left was expected, and is wrong.
    surprised: bool,
}

impl CellModel {
    pub(super) fn new(max: u8) -> Self {
        let calm = std::array::from_fn(|context| match context & 3 {
            0 => Counter::expecting(15, 4),
            _ => Counter::expecting(14, 2),
        });
        Self {
            index_bits: max.max(1).ilog2() + 1,
            max: max.into(),
            calm: Box::new([calm; 256]),
            guesses: Mixer::new(),
            indices: Mixer::new(),
            last_index: 0,
        }
    }

    /// Codes the first `width` cells of `row`.
    #[inline(always)]
    pub(super) fn row(&mut self, coder: &mut impl Coder, row: &mut Row, width: usize, around: &Around<'_>) {
        let Around { behind, below, edge, .. } = *around;
        row[..MARGIN].fill(behind[MARGIN]);
        let mut differed = 0;
        for x in MARGIN..MARGIN + width.min(SIDE) {
            let (actual, left, twin) = (row[x], row[x - 1], around.twins.of(x - MARGIN));
            let neighbours = [
                left,
                behind[x],
                below[x],
                behind[x + 1],
                around.below_ahead[x],
                below[x + 1],
                behind[x - 1],
                below[x - 1],
                around.below_behind[x],
                row[twin.map_or(x - 2, |twin| MARGIN + twin)],
                around.behind_twice[x],
                around.below_twice[x],
                behind[x + 2],
            ];
            // Most cells lie among equal neighbours, where one counter does as well as mixing many.
            let all_left = |cells: &[u8]| cells.iter().fold(0, |differs, cell| differs | (cell ^ left)) == 0;
            let (calm, has_twin) = (all_left(&neighbours[1..10]), twin.is_some());
            let context = usize::from(!all_left(&neighbours[10..]))
                | usize::from(x == MARGIN) << 1
                | usize::from(differed == 3) << 2
                | usize::from(has_twin) << 3;
            if calm && self.calm[usize::from(left)][context].code(coder, actual == left) {
                row[x] = left;
                continue;
            }
            let situation =
                Situation { neighbours, x: (x - MARGIN) as u32, edge, has_twin, differed, surprised: calm };
            row[x] = self.unusual_cell(coder, actual, &situation);
            differed |= u32::from(row[x] != behind[x]) | u32::from(row[x] != below[x]) << 1;
        }
    }

    /// Offers the neighbours' indices one by one, and spells the index out if none is right.
    #[inline(never)]
    fn unusual_cell(&mut self, coder: &mut impl Coder, actual: u8, situation: &Situation) -> u8 {
        let Situation { neighbours, x, edge, has_twin, differed, surprised } = *situation;
        let [left, behind, below] = [0, 1, 2].map(|i| u32::from(neighbours[i]));
        let equal = |to: u8| (0..NEIGHBOURS).fold(0u32, |mask, i| mask | u32::from(neighbours[i] == to) << i);
        let (mut offered, mut rank) = if surprised { (equal(neighbours[0]), 3) } else { (0, 0) };
        let mut next = match () {
            () if surprised => offered.trailing_ones(),
            () if has_twin => 9,
            // If the cell to the left repeats the one behind it, so most likely does this one.
            () if neighbours[0] == neighbours[6] => 1,
            () if neighbours[0] == neighbours[7] => 2,
            () => 0,
        };
        while let Some(&guess) = neighbours.get(next as usize) {
            // With one value in the palette, a cell that is not one thing is the other.
            if self.max == 1 && offered != 0 {
                return guess;
            }
            let (mask, index, twin) = (equal(guess), u32::from(guess), u32::from(has_twin));
            let is_last = offered | mask == (1 << NEIGHBOURS) - 1;
            let pull: i32 = (0..NEIGHBOURS).map(|i| (mask >> i & 1) as i32 * PULLS[i]).sum();
            let prior =
                if rank == 0 { pull - 44 + 24 * twin as i32 } else { (pull >> 1) + 24 * i32::from(is_last) };
            let contexts = [
                (mask & 0x1FF) << 5
                    | rank << 3
                    | twin << 2
                    | u32::from(is_last) << 1
                    | u32::from(differed == 3),
                mask << 7 | edge << 5 | differed << 3 | twin << 2 | rank.min(1) << 1 | u32::from(guess == 0),
                index << 24 | left << 16 | behind << 8 | below,
                index << 16 | (mask & 0x3F) << 3 | twin << 2 | rank,
                x << 20 | (mask & 0xC7) << 9 | index << 1 | rank.min(1),
            ];
            if self.guesses.code(coder, actual == guess, prior, contexts) {
                return guess;
            }
            offered |= mask;
            (next, rank) = (offered.trailing_ones(), (rank + 1).min(3));
        }
        let mut excluded = [0u64; 4];
        neighbours.iter().for_each(|index| excluded[usize::from(index / 64)] |= 1 << (index % 64));
        self.index_outside(coder, actual, below << 8 | left, excluded)
    }

    /// Spells out an index with nothing to go by.
    pub(super) fn index(&mut self, coder: &mut impl Coder, actual: u8) -> u8 {
        self.index_outside(coder, actual, 0, [0; 4])
    }

    /// Spells out an index from its top bit down, skipping bits that can go only one way.
    fn index_outside(&mut self, coder: &mut impl Coder, actual: u8, near: u32, excluded: [u64; 4]) -> u8 {
        let possible = |start: u32, bit: u32| {
            (start..start + (1 << bit))
                .take_while(|i| *i <= self.max)
                .any(|i| excluded[i as usize / 64] >> (i % 64) & 1 == 0)
        };
        let mut index = 0;
        for bit in (0..self.index_bits).rev() {
            let node = (index | 1 << self.index_bits) >> bit;
            let contexts = [node, node << 16 | near, node << 8 | u32::from(self.last_index)];
            if possible(index | 1 << bit, bit)
                && (!possible(index, bit) || self.indices.code(coder, actual >> bit & 1 == 1, 0, contexts))
            {
                index |= 1 << bit;
            }
        }
        self.last_index = index as u8;
        self.last_index
    }
}
