//! GPU memory for the records of every resident chunk, in pages.

use super::context::Context;
use range_alloc::RangeAllocator;
use std::ops::Range;
use wgpu::{Buffer, BufferUsages};

const PAGE_BYTES: u64 = 4 << 20;

/// Some bytes of a page.
pub(super) struct Span {
    page: usize,
    pub(super) bytes: Range<u64>,
}

#[derive(Default)]
pub(super) struct Arena {
    /// A page that has emptied is given back, and its place is used again.
    pages: Vec<Option<(Buffer, RangeAllocator<u64>)>>,
}

impl Arena {
    /// `words` is not empty, and fits in a buffer.
    pub(super) fn store(&mut self, gpu: &Context, words: &[u32]) -> Span {
        let size = size_of_val(words) as u64;
        let mut pages = self.pages.iter_mut().enumerate();
        let found = pages.find_map(|(page, own)| Some((page, own.as_mut()?.1.allocate_range(size).ok()?)));
        let (page, bytes) = found.unwrap_or_else(|| {
            let capacity = PAGE_BYTES.min(gpu.largest_buffer).max(size);
            let mut room = RangeAllocator::new(0..capacity);
            let bytes = room.allocate_range(size).expect("a new page is large enough");
            let page = self.pages.iter().position(Option::is_none).unwrap_or(self.pages.len());
            self.pages.resize_with(self.pages.len().max(page + 1), || None);
            let usage = BufferUsages::COPY_SRC | BufferUsages::VERTEX;
            self.pages[page] = Some((gpu.buffer("resident records", capacity, usage), room));
            (page, bytes)
        });
        let span = Span { page, bytes };
        gpu.write(self.buffer(&span), span.bytes.start, words);
        span
    }

    pub(super) fn buffer(&self, span: &Span) -> &Buffer {
        &self.pages[span.page].as_ref().expect("a span keeps its page").0
    }

    pub(super) fn free(&mut self, span: Span) {
        if let Some((_, room)) = &mut self.pages[span.page] {
            room.free_range(span.bytes);
            if room.is_empty() && span.page > 0 {
                self.pages[span.page] = None;
            }
        }
    }
}
