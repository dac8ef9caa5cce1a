//! A model's voxels, in memory or left in the file.

use crate::import::Input;
use std::io::{self, SeekFrom};

/// x, y, z and colour index.
type Voxel = [u8; 4];

/// How many voxels are read at once.
const BATCH: u64 = 1 << 14;

pub(super) struct Model {
    pub(super) size: [i32; 3],
    pub(super) count: u64,
    /// The low and high corner of its voxels, which need not fill its size.
    pub(super) bounds: Option<[[u8; 3]; 2]>,
    /// A bit for each colour index that it uses.
    pub(super) colours: [u64; 4],
    /// Where its voxels begin in the file.
    start: u64,
    held: Option<Vec<Voxel>>,
}

fn read_batches(input: &mut dyn Input, count: u64, mut visit: impl FnMut(&[Voxel])) -> io::Result<()> {
    let mut batch = Vec::new();
    for done in (0..count).step_by(BATCH as usize) {
        batch.resize(BATCH.min(count - done) as usize, [0; 4]);
        input.read_exact(batch.as_flattened_mut())?;
        visit(&batch);
    }
    Ok(())
}

impl Model {
    /// Reads `count` voxels from `start`, where `input` stands.
    pub(super) fn read(
        input: &mut dyn Input,
        size: [i32; 3],
        start: u64,
        count: u64,
        hold: bool,
    ) -> io::Result<Self> {
        let (mut low, mut high, mut colours) = ([u8::MAX; 3], [0; 3], [0; 4]);
        let mut held = hold.then(|| Vec::with_capacity(count as usize));
        read_batches(input, count, |voxels| {
            for &[x, y, z, colour] in voxels {
                low = [low[0].min(x), low[1].min(y), low[2].min(z)];
                high = [high[0].max(x), high[1].max(y), high[2].max(z)];
                colours[usize::from(colour / 64)] |= 1 << (colour % 64);
            }
            held.iter_mut().for_each(|held| held.extend_from_slice(voxels));
        })?;
        Ok(Self { size, count, bounds: (count > 0).then_some([low, high]), colours, start, held })
    }

    /// Hands `visit` its voxels in order, some at a time.
    pub(super) fn voxels(&self, input: &mut dyn Input, mut visit: impl FnMut(&[Voxel])) -> io::Result<()> {
        if let Some(held) = &self.held {
            visit(held);
            return Ok(());
        }
        input.seek(SeekFrom::Start(self.start))?;
        read_batches(input, self.count, visit)
    }
}
