//! Writing many scattered cells at once.

use super::Map;
use crate::chunk::Place;
use crate::{CellPos, Chunk, ChunkKey, ChunkSize, PackedChunk, Value};
use std::any::Any;

/// The most writes that are sorted together, which bounds the working memory.
const BATCH: usize = 1 << 17;
/// With fewer writes than this for each chunk in their bounds, sorting does not pay.
const FEWEST_PER_CHUNK: usize = 8;
/// The most writes that wait for one chunk.
const MOST_WAITING: usize = 255;

impl<T: Value, C: Chunk<Value = T>> Map<T, C> {
    /// Fills each of some cells, as [`set`](Self::set) would in their order.
    ///
    /// Scattered writes are several times as fast this way, since they are sorted by chunk first. That takes chunks of
    /// the default size, plain values of up to 8 bytes, and at least a handful of writes for each chunk in their
    /// bounds. Others take as long as with `set`.
    ///
    /// ```
    /// let mut map: tilecraft_grid::Map<u8> = Default::default();
    /// map.set_many(&[([0, 0, 0], 1), ([70, -3, 9], 2), ([0, 0, 0], 3)]);
    /// assert_eq!((map.len(), map.get([0, 0, 0])), (2, Some(&3)));
    /// ```
    pub fn set_many<P: Copy + Into<CellPos>>(&mut self, cells: &[(P, T)]) {
        let can_sort = self.size.is_default() && size_of::<T>() <= 8 && !std::mem::needs_drop::<T>();
        for cells in cells.chunks(BATCH) {
            match can_sort.then(|| KeyBox::around(cells.iter().map(|cell| cell.0.into()))).flatten() {
                Some(keys) => self.set_by_chunk(keys, cells),
                None => self.extend(cells.iter().cloned()),
            }
        }
    }

    /// Gives each chunk a queue, which is emptied when it is full and at the end.
    fn set_by_chunk<P: Copy + Into<CellPos>>(&mut self, keys: KeyBox, cells: &[(P, T)]) {
        // An odd length spreads the queues' ends over the cache.
        let room = (cells.len() / keys.len() * 5 / 4).min(MOST_WAITING) | 1;
        let mut queues = vec![(Place::default(), cells[0].1.clone()); keys.len() * room];
        let mut lens = vec![0u16; keys.len()];
        for (pos, value) in cells {
            let (key, local) = ChunkSize::DEFAULT.split((*pos).into());
            let number = keys.number(key);
            let len = usize::from(lens[number]);
            queues[number * room + len] = (Place::of(local), value.clone());
            lens[number] = len as u16 + 1;
            if len + 1 == room {
                self.set_in_chunk(keys, number, &queues[number * room..][..room]);
                lens[number] = 0;
            }
        }
        for (number, (queue, len)) in queues.chunks(room).zip(lens).enumerate() {
            self.set_in_chunk(keys, number, &queue[..len.into()]);
        }
    }

    #[cold]
    #[inline(never)]
    fn set_in_chunk(&mut self, keys: KeyBox, number: usize, writes: &[(Place, T)]) {
        let key = keys.key(number);
        // Setting a cell to the value it has is not a change, and must not copy a shared chunk.
        let first = if self.directory.writable(key, self.changes.next()).is_some() {
            Some(0)
        } else {
            let chunk = self.chunk(key);
            writes
                .iter()
                .position(|(place, value)| chunk.and_then(|chunk| chunk.get(place.pos())) != Some(value))
        };
        let Some(first) = first else { return };
        self.write_chunk(key, |chunk| match (chunk as &mut dyn Any).downcast_mut::<PackedChunk<T>>() {
            Some(packed) => packed.set_each(&writes[first..]),
            None => {
                for (place, value) in &writes[first..] {
                    chunk.set(place.pos(), Some(value.clone()));
                }
            }
        });
    }
}

/// A box of chunks of the default size, numbered along x, then z, then y.
#[derive(Clone, Copy)]
struct KeyBox {
    min: ChunkKey,
    size: [u32; 3],
}

impl KeyBox {
    /// The box around some cells, unless they are too few for it.
    #[inline(always)]
    fn around(cells: impl ExactSizeIterator<Item = CellPos>) -> Option<Self> {
        let most = cells.len() / FEWEST_PER_CHUNK;
        let nothing = ([i32::MAX; 3].into(), [i32::MIN; 3].into());
        let (min, max) = cells.fold(nothing, |(min, max), pos| (pos.min_each(min), pos.max_each(max)));
        let [min, max] = [min, max].map(|pos| ChunkSize::DEFAULT.key_of(pos));
        let size = [0, 1, 2].map(|axis| max.to_array()[axis].abs_diff(min.to_array()[axis]) + 1);
        (size.into_iter().map(u128::from).product::<u128>() <= most as u128).then_some(Self { min, size })
    }

    #[inline]
    fn len(self) -> usize {
        self.size.into_iter().product::<u32>() as usize
    }

    #[inline(always)]
    fn number(self, key: ChunkKey) -> usize {
        let [x, y, z] = [key.x - self.min.x, key.y - self.min.y, key.z - self.min.z].map(i32::cast_unsigned);
        ((y * self.size[2] + z) * self.size[0] + x) as usize
    }

    #[inline]
    fn key(self, number: usize) -> ChunkKey {
        let (x, row) = (number as u32 % self.size[0], number as u32 / self.size[0]);
        let [x, y, z] = [x, row / self.size[2], row % self.size[2]].map(u32::cast_signed);
        ChunkKey::new(self.min.x + x, self.min.y + y, self.min.z + z)
    }
}
