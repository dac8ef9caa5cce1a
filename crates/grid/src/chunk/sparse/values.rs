//! A vector that lies in its owner while its values are small and few.
//!
//! Reading a value then costs no cache miss of its own. The room is a number of bytes, where the usual small
//! vectors have a number of values and would make every chunk of large values huge.

use arrayvec::ArrayVec;
use smallbox::SmallBox;

/// Room for 96 bytes of values, and their count.
type Inline<T, const N: usize> = SmallBox<ArrayVec<T, N>, [u64; 13]>;

#[derive(Clone, Debug)]
pub(super) enum Values<T> {
    Of48(Inline<T, 48>),
    Of24(Inline<T, 24>),
    Of12(Inline<T, 12>),
    Heap(Vec<T>),
}

macro_rules! with_vector {
    ($values:expr, $name:ident => $body:expr) => {
        match $values {
            Values::Of48($name) => $body,
            Values::Of24($name) => $body,
            Values::Of12($name) => $body,
            Values::Heap($name) => $body,
        }
    };
}

impl<T> Values<T> {
    pub(super) fn new() -> Self {
        match size_of::<T>() {
            ..=2 => Self::Of48(SmallBox::new(ArrayVec::new())),
            3..=4 => Self::Of24(SmallBox::new(ArrayVec::new())),
            5..=8 => Self::Of12(SmallBox::new(ArrayVec::new())),
            _ => Self::Heap(Vec::new()),
        }
    }

    #[inline(always)]
    pub(super) fn as_slice(&self) -> &[T] {
        // Testing the size leaves the compiler one branch where there would be a table of jumps.
        match self {
            Self::Of48(values) if size_of::<T>() <= 2 => values,
            Self::Of24(values) if matches!(size_of::<T>(), 3..=4) => values,
            Self::Of12(values) if matches!(size_of::<T>(), 5..=8) => values,
            Self::Heap(values) => values,
            _ => &[],
        }
    }

    pub(super) fn as_mut_slice(&mut self) -> &mut [T] {
        with_vector!(self, values => values)
    }

    pub(super) fn push(&mut self, value: T) {
        let (len, capacity) = with_vector!(&self, values => (values.len(), values.capacity()));
        if len == capacity {
            let mut heap = Vec::with_capacity(len + 1 + len / 2);
            self.drain(|value| heap.push(value));
            *self = Self::Heap(heap);
        }
        with_vector!(self, values => values.push(value));
    }

    pub(super) fn swap_remove(&mut self, at: usize) -> T {
        with_vector!(self, values => values.swap_remove(at))
    }

    /// Takes out every value, in order.
    pub(super) fn drain(&mut self, take: impl FnMut(T)) {
        with_vector!(self, values => values.drain(..).for_each(take));
    }
}

#[cfg(test)]
mod tests {
    use super::Values;

    fn grows_and_shrinks<const SIZE: usize>(inline: usize) {
        let (mut values, mut model) = (Values::new(), Vec::new());
        for number in 0..48u8 {
            values.push([number; SIZE]);
            model.push([number; SIZE]);
            assert_eq!(values.as_slice(), model);
            let is_inline = match &values {
                Values::Of48(room) => !room.is_heap(),
                Values::Of24(room) => !room.is_heap(),
                Values::Of12(room) => !room.is_heap(),
                Values::Heap(_) => false,
            };
            assert_eq!(is_inline, model.len() <= inline);
        }
        for at in (0..48u8).rev().map(|last| usize::from(last / 2)) {
            assert_eq!(values.swap_remove(at), model.swap_remove(at));
            assert_eq!(values.as_slice(), model);
        }
    }

    #[test]
    fn values_of_every_size_keep_their_order_and_lie_inline_while_they_fit() {
        grows_and_shrinks::<1>(48);
        grows_and_shrinks::<2>(48);
        grows_and_shrinks::<3>(24);
        grows_and_shrinks::<4>(24);
        grows_and_shrinks::<5>(12);
        grows_and_shrinks::<8>(12);
        grows_and_shrinks::<9>(0);
    }
}
