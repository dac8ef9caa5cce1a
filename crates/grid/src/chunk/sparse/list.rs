//! A few cells, by their indices, in no order.

use super::values::Values;

/// How many cells a list holds: six vectors of keys, at the narrowest.
const MOST: usize = 48;

/// No cell of a chunk that uses a list has this index.
const VACANT: u16 = u16::MAX;

/// The keys lie in the chunk itself and are all compared at once, which takes no hashing and no branch that
/// is hard to predict.
#[derive(Clone, Debug)]
pub(super) struct List<T> {
    keys: [u16; MOST],
    values: Values<T>,
}

impl<T> List<T> {
    pub(super) fn new() -> Self {
        Self { keys: [VACANT; MOST], values: Values::new() }
    }

    pub(super) fn len(&self) -> usize {
        self.values.as_slice().len()
    }

    /// Whether [`set`](Self::set) can fill this cell.
    pub(super) fn has_room_for(&self, index: usize) -> bool {
        self.len() < MOST || self.get(index).is_some()
    }

    /// The place of a cell's value, or one beyond all values.
    #[inline(always)]
    fn find(&self, index: usize) -> usize {
        static NUMBERS: [u8; MOST] = {
            let (mut numbers, mut i) = ([0; MOST], 0);
            while i < MOST {
                numbers[i] = i as u8 + 1;
                i += 1;
            }
            numbers
        };
        // A compiler that knows the numbers takes the vectors apart to make use of each.
        let numbers = std::hint::black_box(&NUMBERS);
        let mut lanes = [0u8; 16];
        for group in 0..MOST / 16 {
            for (lane, i) in lanes.iter_mut().zip(16 * group..) {
                *lane |= numbers[i] & u8::from(self.keys[i] == index as u16).wrapping_neg();
            }
        }
        let number = lanes.into_iter().fold(0, u8::wrapping_add);
        usize::from(number).wrapping_sub(1)
    }

    #[inline(always)]
    pub(super) fn get(&self, index: usize) -> Option<&T> {
        self.values.as_slice().get(self.find(index))
    }

    pub(super) fn set(&mut self, index: usize, value: Option<T>) -> Option<T> {
        let (at, len) = (self.find(index), self.len());
        match value {
            Some(value) if at < len => Some(std::mem::replace(&mut self.values.as_mut_slice()[at], value)),
            Some(value) => {
                self.keys[len] = index as u16;
                self.values.push(value);
                None
            }
            None if at < len => {
                self.keys.swap(at, len - 1);
                self.keys[len - 1] = VACANT;
                Some(self.values.swap_remove(at))
            }
            None => None,
        }
    }

    pub(super) fn for_each<'a>(&'a self, mut visit: impl FnMut(usize, &'a T)) {
        self.keys.iter().zip(self.values.as_slice()).for_each(|(key, value)| visit(usize::from(*key), value));
    }

    pub(super) fn take_each(mut self, mut take: impl FnMut(usize, T)) {
        let mut keys = self.keys.into_iter();
        self.values.drain(|value| take(keys.next().expect("each value has a key").into(), value));
    }
}
