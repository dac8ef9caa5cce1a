//! The records of one look across all chunks, gathered so that one draw call draws those in view.
//!
//! WebGL2 has no indirect draws, so each view has a buffer into which the GPU copies the pieces that it
//! sees. A piece that comes into view is appended. One that goes out of view stays, and one that is removed
//! is zeroed, which the shaders skip. When a third of the list is such waste, it is gathered afresh. A frame
//! therefore costs what changed in it, and not what is in view.

use super::arena::{Arena, Span};
use super::context::Context;
use super::view::VIEWS;
use rustc_hash::FxHashMap;
use std::ops::Range;
use wgpu::{Buffer, BufferUsages, CommandEncoder};

/// A chunk, and which of its pieces of this look.
pub(super) type PieceKey = (crate::name::Name, u32);

struct Piece {
    span: Span,
    wanted: [bool; VIEWS],
    /// Its page and offset in each view's list.
    listed: [Option<(usize, u64)>; VIEWS],
}

impl Piece {
    fn size(&self) -> u64 {
        self.span.bytes.end - self.span.bytes.start
    }
}

#[derive(Default)]
struct List {
    /// Each with the bytes in use. There are several only where one would pass the device's limit.
    pages: Vec<(Buffer, u64)>,
    wanted_bytes: u64,
    arrivals: Vec<PieceKey>,
    removed: Vec<(usize, Range<u64>)>,
}

pub(super) struct Pool {
    /// The bytes of one record.
    stride: u64,
    pieces: FxHashMap<PieceKey, Piece>,
    lists: [List; VIEWS],
}

impl Pool {
    pub(super) fn new(stride: u64) -> Self {
        Self { stride, pieces: FxHashMap::default(), lists: Default::default() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    /// Adds a piece under a key that is free.
    pub(super) fn insert(&mut self, key: PieceKey, span: Span, wanted: [bool; VIEWS]) {
        self.pieces.insert(key, Piece { span, wanted: [false; VIEWS], listed: [None; VIEWS] });
        (0..VIEWS).for_each(|view| self.want(view, key, wanted[view]));
    }

    pub(super) fn remove(&mut self, key: PieceKey, arena: &mut Arena) {
        (0..VIEWS).for_each(|view| self.want(view, key, false));
        let Some(piece) = self.pieces.remove(&key) else { return };
        for (list, listed) in self.lists.iter_mut().zip(piece.listed) {
            list.removed.extend(listed.map(|(page, start)| (page, start..start + piece.size())));
        }
        arena.free(piece.span);
    }

    /// Says whether a view sees a piece.
    pub(super) fn want(&mut self, view: usize, key: PieceKey, wanted: bool) {
        let Some(piece) = self.pieces.get_mut(&key).filter(|piece| piece.wanted[view] != wanted) else {
            return;
        };
        let list = &mut self.lists[view];
        piece.wanted[view] = wanted;
        if wanted {
            list.wanted_bytes += piece.size();
            list.arrivals.push(key);
        } else {
            list.wanted_bytes -= piece.size();
        }
    }

    /// Brings a view's list up to date.
    pub(super) fn gather(&mut self, view: usize, gpu: &Context, arena: &Arena, encoder: &mut CommandEncoder) {
        let list = &mut self.lists[view];
        let is_missing = |piece: &Piece| piece.wanted[view] && piece.listed[view].is_none();
        let arriving = list.arrivals.iter().filter_map(|key| self.pieces.get(key));
        let arriving: u64 = arriving.filter(|piece| is_missing(piece)).map(Piece::size).sum();
        let listed: u64 = list.pages.iter().map(|(_, used)| used).sum();
        let room = list.pages.last().map_or(0, |(buffer, used)| buffer.size() - used);
        if arriving > room || 2 * (listed + arriving) > 3 * list.wanted_bytes {
            let wanted = list.wanted_bytes;
            list.pages.truncate(1);
            list.pages.retain(|(buffer, _)| (wanted + wanted / 4..8 * wanted).contains(&buffer.size()));
            list.pages.iter_mut().for_each(|(_, used)| *used = 0);
            list.removed.clear();
            list.arrivals.clear();
            for (key, piece) in &mut self.pieces {
                piece.listed[view] = None;
                list.arrivals.extend(piece.wanted[view].then_some(*key));
            }
        }
        for (page, bytes) in list.removed.drain(..) {
            encoder.clear_buffer(&list.pages[page].0, bytes.start, Some(bytes.end - bytes.start));
        }
        for key in list.arrivals.drain(..) {
            let Some(piece) = self.pieces.get_mut(&key).filter(|piece| is_missing(piece)) else { continue };
            if list.pages.last().is_none_or(|(buffer, used)| used + piece.size() > buffer.size()) {
                let capacity = (2 * list.wanted_bytes).min(gpu.largest_buffer);
                list.pages.push((gpu.buffer("records in view", capacity, BufferUsages::VERTEX), 0));
            }
            let page = list.pages.len() - 1;
            let ((buffer, used), span) = (&mut list.pages[page], &piece.span);
            encoder.copy_buffer_to_buffer(arena.buffer(span), span.bytes.start, buffer, *used, piece.size());
            piece.listed[view] = Some((page, *used));
            *used += piece.size();
        }
    }

    /// How many records a view sees.
    pub(super) fn wanted(&self, view: usize) -> u64 {
        self.lists[view].wanted_bytes / self.stride
    }

    /// What to draw for a view, each with its number of records.
    pub(super) fn runs(&self, view: usize) -> impl Iterator<Item = (wgpu::BufferSlice<'_>, u32)> {
        let pages = self.lists[view].pages.iter().filter(|(_, used)| *used > 0);
        pages.map(|(buffer, used)| (buffer.slice(..*used), (used / self.stride) as u32))
    }
}
