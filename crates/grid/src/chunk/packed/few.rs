//! A copy of a short palette, which lies in the chunk itself and can be used without a branch.

use std::hint::select_unpredictable;

/// The longest palette that is copied, counting its empty entry.
const MOST: usize = 16;

#[derive(Clone, Debug)]
pub(super) struct FewValues<T> {
    /// By palette index. Where the palette has no value, any value stands in.
    values: [T; MOST],
    /// The index of each value, or 0 for one that only stands in.
    indices: [u8; MOST],
}

impl<T: Clone + PartialEq> FewValues<T> {
    /// `None` unless the palette has a few values, which are as cheap to compare and clone as numbers.
    #[inline(never)]
    pub(super) fn of(palette: &[Option<T>]) -> Option<Self> {
        if std::mem::needs_drop::<T>() || size_of::<T>() > 8 || palette.len() > MOST {
            return None;
        }
        let value = |index: usize| palette.get(index).and_then(Option::as_ref);
        let any = value(1)?;
        Some(Self {
            values: std::array::from_fn(|index| value(index).unwrap_or(any).clone()),
            indices: std::array::from_fn(|index| value(index).map_or(0, |_| index as u8)),
        })
    }

    /// The index of a value. This compiles to a vector compare; a search would be a mispredicted branch on
    /// most writes.
    #[inline(always)]
    pub(super) fn find(&self, value: &T) -> Option<u8> {
        let index = (0..MOST).fold(0u8, |found, i| {
            found.wrapping_add(self.indices[i] & u8::from(self.values[i] == *value).wrapping_neg())
        });
        (index != 0).then_some(index)
    }

    /// The value at an index. Whether that is 0 is not known until the cell arrives from memory, so nothing
    /// branches on it.
    #[inline(always)]
    pub(super) fn get(&self, index: u8) -> Option<T> {
        select_unpredictable(index == 0, None, Some(self.values[usize::from(index) % MOST].clone()))
    }

    /// Like [`get`](Self::get), with a value for index 0.
    #[inline(always)]
    pub(super) fn get_or(&self, index: u8, empty: T) -> T {
        select_unpredictable(index == 0, empty, self.values[usize::from(index) % MOST].clone())
    }
}
