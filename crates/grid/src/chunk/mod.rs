//! The trait that every chunk kind implements, and the three kinds that come with the crate.

mod linear;
mod packed;
mod shared;
mod sparse;

pub use linear::LinearChunk;
pub use packed::{BRICK_CELLS, BRICK_SIDE, Brick, Bricks, PackedChunk};
pub use shared::SharedChunk;
pub use sparse::SparseChunk;

pub(crate) use packed::{Place, Window};

use crate::{ChunkSize, LocalBox, LocalPos};
use std::borrow::Cow;

/// What a cell can hold: nearly anything.
///
/// Values that compare equal are interchangeable: a chunk may keep one of them for all.
pub trait Value: Clone + PartialEq + Send + Sync + 'static {}

impl<T: Clone + PartialEq + Send + Sync + 'static> Value for T {}

/// How far apart neighbouring rows lie in a dense slice whose x runs fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strides {
    /// From a cell to the one above it.
    pub y: usize,
    /// From a cell to the next along z.
    pub z: usize,
}

impl Strides {
    /// Where `pos` lies in a slice that begins with `first`.
    #[inline]
    pub fn offset(self, first: LocalPos, pos: LocalPos) -> usize {
        (pos.y - first.y) as usize * self.y + (pos.z - first.z) as usize * self.z + (pos.x - first.x) as usize
    }
}

/// A way to store the cells of one chunk.
///
/// Five methods make a chunk kind, and with them it gets maps, iteration, snapshots, saving and
/// streaming. The others are built on those five; override them where your layout knows a faster
/// way, then run [`conformance::check`](crate::conformance::check). `examples/falling_sand.rs` in the
/// `tilecraft` crate shows a whole kind.
///
/// Callers keep every position and box inside [`size`](Self::size); what happens otherwise is up to
/// the kind.
pub trait Chunk: Clone + Send + Sync + 'static {
    /// What its cells hold.
    type Value: Value;

    /// A chunk with every cell empty.
    fn new(size: ChunkSize) -> Self;

    /// The size it was made with.
    fn size(&self) -> ChunkSize;

    /// How many cells are filled. Maps ask often, so keep a count.
    fn len(&self) -> usize;

    /// The value in a cell.
    fn get(&self, pos: LocalPos) -> Option<&Self::Value>;

    /// Fills or empties a cell, and returns what it held.
    fn set(&mut self, pos: LocalPos, value: Option<Self::Value>) -> Option<Self::Value>;

    /// Whether every cell is empty.
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Fills or empties a box.
    fn fill(&mut self, area: LocalBox, value: Option<&Self::Value>) {
        for pos in area.iter() {
            self.set(pos, value.cloned());
        }
    }

    /// Covers the filled cells of `area`, each exactly once, with boxes of one value, in any order.
    fn for_each_span<'a>(&'a self, area: LocalBox, mut visit: impl FnMut(LocalBox, &'a Self::Value)) {
        for pos in area.iter() {
            if let Some(value) = self.get(pos) {
                visit(LocalBox::single(pos), value);
            }
        }
    }

    /// The smallest box around the filled cells.
    #[inline(never)]
    fn bounds(&self) -> Option<LocalBox> {
        let mut bounds: Option<LocalBox> = None;
        self.for_each_span(self.size().local_box(), |span, _| {
            bounds = Some(bounds.map_or(span, |b| b.union(span)))
        });
        bounds
    }

    /// Writes the cells of `area` into a dense slice whose first item is `area.min()`.
    ///
    /// Filled cells go through `convert`, which may be called once for many of them. The caller has
    /// put `empty` everywhere already, so empty cells may be skipped.
    fn read_into<U: Copy>(
        &self,
        area: LocalBox,
        out: &mut [U],
        strides: Strides,
        empty: U,
        mut convert: impl FnMut(&Self::Value) -> U,
    ) {
        let _ = empty;
        self.for_each_span(area, |span, value| {
            let (item, width) = (convert(value), span.size()[0] as usize);
            span.for_each_row(|row| out[strides.offset(area.min(), row)..][..width].fill(item));
        });
    }

    /// Roughly how many bytes a new chunk would hold after `area` was filled with one value. Maps use
    /// it to refuse a fill that is too large.
    fn fill_bytes(size: ChunkSize, area: LocalBox) -> u64 {
        let _ = area;
        size.volume() as u64 * size_of::<Option<Self::Value>>() as u64
    }

    /// Roughly how many bytes it holds beyond its own size. A memory cap goes by this.
    fn heap_bytes(&self) -> usize {
        let whole = || Self::fill_bytes(self.size(), self.size().local_box()) as usize;
        self.as_packed().map_or_else(whole, PackedChunk::heap_bytes)
    }

    /// Itself, if it is a [`PackedChunk`] or wraps one, so that readers can go by bricks.
    fn as_packed(&self) -> Option<&PackedChunk<Self::Value>> {
        None
    }

    /// The same cells as a [`PackedChunk`], the form in which every kind is saved.
    fn to_packed(&self) -> Cow<'_, PackedChunk<Self::Value>> {
        self.as_packed().map_or_else(|| Cow::Owned(convert(self)), Cow::Borrowed)
    }

    /// The inverse of [`to_packed`](Self::to_packed).
    fn from_packed(packed: PackedChunk<Self::Value>) -> Self {
        convert(&packed)
    }
}

/// The same cells in another chunk kind.
#[inline(never)]
pub(crate) fn convert<A: Chunk, B: Chunk<Value = A::Value>>(from: &A) -> B {
    let mut to = B::new(from.size());
    from.for_each_span(from.size().local_box(), |span, value| {
        if span.min() == span.max() {
            to.set(span.min(), Some(value.clone()));
        } else {
            to.fill(span, Some(value));
        }
    });
    to
}
