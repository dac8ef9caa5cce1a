//! One batch, and one instance in it.

use std::sync::atomic::{AtomicU64, Ordering};
use tilecraft_grid::{Block, KindId, Loose, Orientation, Tile};

/// An affine transform as three rows: a point `p` goes to `m · (p, 1)`.
pub type Matrix = [[f32; 4]; 3];

/// The transform that does `inner` and then `outer`.
pub(super) fn multiply(outer: Matrix, inner: Matrix) -> Matrix {
    outer.map(|row| {
        std::array::from_fn(|column| {
            (0..3).map(|k| row[k] * inner[k][column]).sum::<f32>() + if column == 3 { row[3] } else { 0.0 }
        })
    })
}

/// What the instances of a batch have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BatchKey {
    pub(super) kind: KindId,
    pub(super) appearance: u8,
    pub(super) mirrored: bool,
    pub(super) micro: bool,
    /// The bits of three floats.
    pub(super) scale: [u32; 3],
}

impl BatchKey {
    /// The unturned tile whose model they show.
    pub fn tile(self) -> Tile {
        Tile::new(self.kind).with_appearance(self.appearance)
    }

    /// Whether they are mirror images, whose triangles wind the other way.
    pub fn is_mirrored(self) -> bool {
        self.mirrored
    }

    /// How the model is scaled along its own axes: by 1, except for micro-tiles.
    pub fn scale(self) -> [f32; 3] {
        self.scale.map(f32::from_bits)
    }

    pub(super) fn is_gone(self) -> bool {
        self.micro && self.appearance == Block::GONE
    }
}

/// One model in its place: three floats and a `u32`, laid out as a vertex buffer can take them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Instance {
    pub(super) centre: [f32; 3],
    /// As the last of its [words](Self::to_words).
    pub(super) pose: u32,
}

impl Instance {
    /// The point that it turns about, in cells from its chunk's low corner.
    pub fn centre(self) -> [f32; 3] {
        self.centre
    }

    /// How it is turned, before its [free turn](Self::turn).
    pub fn orientation(self) -> Orientation {
        Orientation::from_index(self.pose as u8).unwrap_or(Orientation::IDENTITY)
    }

    /// Its free turn about +Y, in 256ths of a full turn. That is 0 unless it is [loose](Loose).
    pub fn turn(self) -> u8 {
        (self.pose >> 8) as u8
    }

    /// Its scale about its centre, in 64ths. That is 64 unless it is [loose](Loose).
    pub fn scale(self) -> u8 {
        (self.pose >> 16) as u8 ^ Loose::FULL_SIZE
    }

    /// For scatter in a far chunk, the horizontal distance in cells from which it no longer shows. Have it
    /// [shrink](Self::size_at) or fade out before that, and nothing pops when its chunk gives way to one that lacks it.
    pub fn range(self) -> Option<f32> {
        Some(self.pose >> 24).filter(|code| *code > 0).map(|code| (code as f32 / 16.0).exp2())
    }

    /// The share of its size that it should have, about the middle of its foot, at a horizontal distance in cells.
    pub fn size_at(self, distance: f32) -> f32 {
        self.range().map_or(1.0, |range| (5.0 - 5.0 * distance / range).clamp(0.0, 1.0))
    }

    /// With the longest [range](Self::range) up to this that it can hold.
    pub(super) fn with_range(self, range: Option<f32>) -> Self {
        let code = range.map_or(0, |range| ((range.log2() * 16.0) as u8).max(1));
        Self { pose: self.pose | u32::from(code) << 24, ..self }
    }

    /// Its orientation, free turn and scale as one matrix `m[row][column]`.
    pub fn linear(self) -> [[f32; 3]; 3] {
        if self.pose >> 8 == 0 {
            return self.orientation().matrix().map(|row| row.map(|v| v as f32));
        }
        let tile = Tile::new(KindId::from_index(0).expect("there is a first id"));
        let loose = Loose::new(tile.with_orientation(self.orientation()));
        loose.with_turn(self.turn()).with_scale(self.scale()).matrix().map(|[x, y, z, _]| [x, y, z])
    }

    /// With the free turn and the scale of `loose`.
    pub(super) fn posed_as(self, loose: Loose) -> Self {
        let bytes = [self.pose as u8, loose.turn(), loose.scale() ^ Loose::FULL_SIZE, 0];
        Self { pose: u32::from_le_bytes(bytes), ..self }
    }

    /// The words of a vertex buffer: its centre, and `orientation | turn << 8 | (scale ^ 64) << 16`. Unless it is
    /// loose, the last is just its orientation's index. In a far chunk its top byte is 16 times the base-2 logarithm of the
    /// [range](Self::range), or 0.
    pub fn to_words(self) -> [u32; 4] {
        let [x, y, z] = self.centre.map(f32::to_bits);
        [x, y, z, self.pose]
    }
}

/// A revision that no batch in this process has had. It is never 0.
pub(super) fn new_revision() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// The instances of one mesh.
#[derive(Clone, Debug)]
pub struct Batch {
    pub(super) key: BatchKey,
    pub(super) instances: Vec<Instance>,
    /// The spot of each instance.
    pub(super) owners: Vec<u32>,
    /// 0 until it has had an instance.
    pub(super) revision: u64,
    /// The revision of each full run.
    runs: Vec<u64>,
}

impl Batch {
    /// The most instances in one of its [runs](Self::runs).
    pub const RUN: usize = 2048;

    pub(super) fn new(key: BatchKey) -> Self {
        Self { key, instances: Vec::new(), owners: Vec::new(), revision: 0, runs: Vec::new() }
    }

    /// Notes that instances were added at the end.
    #[inline(always)]
    pub(super) fn grew(&mut self, revision: u64) {
        self.revision = revision;
        while self.runs.len() < self.instances.len() / Self::RUN {
            self.runs.push(revision);
        }
    }

    /// Takes out an instance, and puts the last in its place.
    #[inline(always)]
    pub(super) fn swap_remove(&mut self, index: usize, revision: u64) -> Instance {
        self.revision = revision;
        self.owners.swap_remove(index);
        let instance = self.instances.swap_remove(index);
        self.runs.truncate(self.instances.len() / Self::RUN);
        if let Some(run) = self.runs.get_mut(index / Self::RUN) {
            *run = revision;
        }
        instance
    }

    /// Which mesh.
    pub fn key(&self) -> BatchKey {
        self.key
    }

    /// In no particular order.
    pub fn instances(&self) -> &[Instance] {
        &self.instances
    }

    /// Rises whenever its instances change. Upload it again only then.
    ///
    /// Within one process, batches with the same key and revision hold the same instances, whichever chunk,
    /// mover, stream or world they come from. It is never 0.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Its instances, [`RUN`](Self::RUN) at a time, each run with a revision of its own. A small change to a
    /// large batch leaves most of these as they were, so those runs need not be uploaded again.
    pub fn runs(&self) -> impl Iterator<Item = (u64, &[Instance])> {
        self.runs.iter().copied().chain([self.revision]).zip(self.instances.chunks(Self::RUN))
    }

    /// For each instance, the transform from its model's space to cells from the chunk's low corner. A
    /// model's origin is the middle of its cell's bottom face.
    pub fn matrices(&self) -> impl ExactSizeIterator<Item = Matrix> {
        let scale = self.key.scale();
        self.instances.iter().map(move |instance| {
            let turn = instance.linear();
            std::array::from_fn(|row| {
                let [x, y, z] = std::array::from_fn(|column| turn[row][column] * scale[column]);
                [x, y, z, instance.centre[row] - y / 2.0]
            })
        })
    }
}
