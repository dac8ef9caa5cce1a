//! Turns masks of visible faces into quads.
//!
//! The faces that look one way lie in 32 slices. In each, a run of like faces along u is extended along v as far as it
//! goes. Following one quad at a time would mispredict a branch or two for each. So all the quads of many slices grow
//! together, a row at a time and with a slice in each lane of a vector, and are read off the masks afterwards.
//!
//! In every direction a mask's bits run along u. Masks are indexed `[outer][inner]`:
//!
//! | faces across | outer | inner | bits |
//! |---|---|---|---|
//! | x, once transposed | x | z = v | y |
//! | y | y | z = v | x |
//! | z | y = v | z | x |

use super::block::{Block, Masks, SIDE, index, ones, plane_axes};
use super::palette::Palette;
use super::quads::PackedQuad;
use super::simd::Simd;
use super::transpose::transpose_bits;
use tilecraft_grid::Face;

/// How many slices are merged together. Fewer would leave the processor waiting for each row's result.
const LANES: usize = 16;

/// As `[v][lane]`, with a bit for each u.
type Sheet = [[u32; LANES]; SIDE];

const WORDS: usize = SIDE * LANES;
const FACES: usize = WORDS * SIDE;

#[repr(align(64))]
pub(super) struct Merger {
    /// The visible faces, those that look like the next along u, and those that look like the next along v.
    input: [Sheet; 3],
    /// The first face of each quad.
    starts: Sheet,
    /// Clear for the faces whose quad also has the next along u.
    u_ends: Sheet,
    /// The same along v.
    v_ends: Sheet,
    /// `v_ends` as `[u][lane]`, with a bit for each v.
    columns: Sheet,
    /// A ring of the words of `starts` that have quads left, by their place, in the low half.
    queue: [u32; WORDS + 2 * SIDE],
    /// For each quad found: its slice, v and u, a byte each, and then its lowest cell's index in the block.
    cells: Box<[u32; FACES]>,
    /// For each quad found: its extent, and then its position too.
    places: Box<[u32; FACES]>,
}

impl Merger {
    pub(super) fn new() -> Box<Self> {
        let sheet = [[0; LANES]; SIDE];
        let list = || vec![0; FACES].try_into().expect("the length is that of the array");
        Box::new(Self {
            input: [sheet; 3],
            starts: sheet,
            u_ends: sheet,
            v_ends: sheet,
            columns: sheet,
            queue: [0; _],
            cells: list(),
            places: list(),
        })
    }

    /// Adds the quads of one direction, with no occlusion. `masks` are as [`input`](Self::input) lists them; the
    /// last two may be arbitrary where faces are not visible.
    #[inline(always)]
    pub(super) fn merge(
        &mut self,
        simd: impl Simd,
        face: Face,
        masks: [&Masks; 3],
        (block, palette): (Block<'_>, &Palette),
        out: &mut Vec<PackedQuad>,
    ) {
        let (mut outer, mut inner) = (0, 0);
        for (i, layer) in masks[0].iter().enumerate() {
            let filled = simd.nonzero(layer);
            (outer, inner) = (outer | u32::from(filled != 0) << i, inner | filled);
        }
        let (mut left, rows) = if face.axis() == 2 { (inner, outer) } else { (outer, inner) };
        // Whole pairs of rows, since `emit` reads two at a time.
        let rows = [rows.trailing_zeros() as usize & !1, SIDE - (rows.leading_zeros() as usize & !1)];
        while left != 0 {
            let slices = if face.axis() == 2 {
                self.copy(masks, &mut left)
            } else {
                self.gather(simd, masks, &mut left)
            };
            self.grow(rows);
            transpose_bits(&self.v_ends, &mut self.columns);
            self.emit(simd, face, (&slices, rows), (block, palette), out);
        }
    }

    /// Takes some of the slices `left` into `input`, from masks whose inner index is the slice. Says which is in each lane.
    #[inline(always)]
    fn copy(&mut self, masks: [&Masks; 3], left: &mut u32) -> [u8; LANES] {
        let first = (left.trailing_zeros() as usize).min(SIDE - LANES);
        for (sheet, masks) in self.input.iter_mut().zip(masks) {
            for (to, from) in sheet.iter_mut().zip(masks) {
                to.copy_from_slice(&from[first..][..LANES]);
            }
        }
        if let done @ 1.. = (*left >> first).trailing_zeros() as usize {
            self.input[0].iter_mut().for_each(|row| row[..done.min(LANES)].fill(0));
        }
        *left &= !(u32::MAX >> (SIDE - LANES) << first);
        std::array::from_fn(|lane| (first + lane) as u8)
    }

    /// The same from masks whose outer index is the slice.
    #[inline(always)]
    fn gather(&mut self, simd: impl Simd, masks: [&Masks; 3], left: &mut u32) -> [u8; LANES] {
        let (mut slices, mut count) = ([0; LANES], 0);
        for slice in ones(*left).take(LANES) {
            (slices[count % LANES], count) = (slice as u8, count + 1);
            *left ^= 1 << slice;
        }
        if count < LANES {
            self.input[0] = [[0; LANES]; SIDE];
        }
        for (sheet, masks) in self.input.iter_mut().zip(masks) {
            for first in (0..count.min(LANES)).step_by(4) {
                let slice = |lane: usize| {
                    if lane < count { &masks[usize::from(slices[lane % LANES]) % SIDE] } else { &[0; SIDE] }
                };
                let from = [slice(first), slice(first + 1), slice(first + 2), slice(first + 3)];
                for (i, to) in sheet.as_chunks_mut::<4>().0.iter_mut().enumerate() {
                    let four = |lane: usize| from[lane].as_chunks().0[i];
                    for (to, column) in
                        to.iter_mut().zip(simd.transpose([four(0), four(1), four(2), four(3)]))
                    {
                        to.as_chunks_mut().0[first % LANES / 4] = column;
                    }
                }
            }
        }
        slices
    }

    /// Fills `starts`, `u_ends` and `v_ends`, in the rows from `first` up to `end`. No others have faces.
    #[inline(always)]
    fn grow(&mut self, [first, end]: [usize; 2]) {
        // Of the row before: the faces whose quad has the next along u, and along v.
        let (mut wider, mut taller) = ([0; LANES], [0; LANES]);
        for v in first..end.min(SIDE) {
            let [visible, same_u, same_v] = [self.input[0][v], self.input[1][v], self.input[2][v]];
            let (next, has_next) = (self.input[0][(v + 1) % SIDE], if v + 1 < SIDE { u32::MAX } else { 0 });
            let ([mut starts, mut u_ends, mut v_ends], mut torn) = ([[0; LANES]; 3], 0);
            for i in 0..LANES {
                let new = visible[i] & !taller[i];
                let joined = new & new >> 1 & same_u[i];
                starts[i] = new & !(joined << 1);
                wider[i] = wider[i] & taller[i] | joined;
                taller[i] = visible[i] & next[i] & has_next & same_v[i];
                torn |= wider[i] & (taller[i] ^ taller[i] >> 1);
            }
            if torn != 0 {
                for i in 0..LANES {
                    taller[i] = whole_runs(taller[i], wider[i]);
                }
            }
            for i in 0..LANES {
                (u_ends[i], v_ends[i]) = (!wider[i], !taller[i]);
            }
            (self.starts[v], self.u_ends[v], self.v_ends[v]) = (starts, u_ends, v_ends);
        }
    }

    /// Adds a quad for each bit of `starts`.
    #[inline(always)]
    fn emit(
        &mut self,
        simd: impl Simd,
        face: Face,
        (slices, [first, end]): (&[u8; LANES], [usize; 2]),
        (block, palette): (Block<'_>, &Palette),
        out: &mut Vec<PackedQuad>,
    ) {
        let mut waiting = 0;
        let groups = self.starts.as_flattened().as_chunks().0.iter().enumerate();
        for (group, words) in groups.take(end * LANES / SIDE).skip(first * LANES / SIDE) {
            if let filled @ 1.. = simd.nonzero(words) {
                waiting += simd.list_bits(filled, (group * SIDE) as u32, &mut self.queue[waiting..]);
            }
        }
        // A word gives up one quad and joins the queue again, so that no branch depends on how many it has.
        let mut count = 0;
        while count < waiting {
            let at = self.queue[count % WORDS] as usize % WORDS;
            let (v, lane, starts) = (at / LANES, at % LANES, &mut self.starts.as_flattened_mut()[at]);
            let u = starts.trailing_zeros() as usize % SIDE;
            *starts &= starts.wrapping_sub(1);
            self.queue[waiting % WORDS] = at as u32;
            waiting += usize::from(*starts != 0);

            let more =
                [self.u_ends.as_flattened()[at] >> u, self.columns[u][lane] >> v].map(u32::trailing_zeros);
            self.cells[count % FACES] = u32::from(slices[lane]) | (v << 8 | u << 16) as u32;
            self.places[count % FACES] = PackedQuad::extent(more);
            count += 1;
        }
        let ([u_axis, v_axis], padded) = (plane_axes(face), count.next_multiple_of(SIDE).min(FACES));
        for (cell, place) in self.cells[..padded].iter_mut().zip(&mut self.places[..padded]) {
            let (slice, v, u) = (*cell & 31, *cell >> 8 & 31, *cell >> 16);
            *place |= slice << (5 * face.axis()) | u << (5 * u_axis) | v << (5 * v_axis);
            *cell = index([*place & 31, *place >> 5 & 31, *place >> 10 & 31].map(|v| v as usize)) as u32;
        }
        push_quads((&self.places[..count], &self.cells[..]), face, block, palette, out);
    }
}

/// Apart from its caller, this loop has the registers to itself.
#[inline(never)]
fn push_quads(
    (places, cells): (&[u32], &[u32]),
    face: Face,
    block: Block<'_>,
    palette: &Palette,
    out: &mut Vec<PackedQuad>,
) {
    let materials = &palette.materials[..];
    out.extend(places.iter().zip(cells).map(move |(&place, &cell)| {
        PackedQuad::new(place, face, materials[usize::from(block.cells[cell as usize])][face.index()])
    }));
}

/// The runs that lie wholly within `bits`. A bit of `joined` puts the next in the same run.
#[inline(always)]
fn whole_runs(bits: u32, joined: u32) -> u32 {
    // A gap is handed down to its run's first bit, twice as far each time.
    let (mut gaps, mut reach) = (!bits, joined);
    for distance in [1, 2, 4, 8, 16] {
        gaps |= gaps >> distance & reach;
        reach &= reach >> distance;
    }
    // Adding a run's first bit carries through it and stops at its last.
    joined.wrapping_add(!gaps & !(joined << 1)) ^ joined
}
