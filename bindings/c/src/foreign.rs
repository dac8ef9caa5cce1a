//! The caller's memory. Nothing else reads or writes through a raw pointer.

use crate::status::{Failure, Outcome, TC_SHORT_BUFFER};
use std::ffi::{CStr, c_char};
use std::marker::PhantomData;
use std::mem::MaybeUninit;

/// UTF-8 that ends in a zero byte. It is read during the call and not kept.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcString<'a>(*const c_char, PhantomData<&'a CStr>);

impl<'a> From<&'a CStr> for TcString<'a> {
    fn from(text: &'a CStr) -> Self {
        Self(text.as_ptr(), PhantomData)
    }
}

impl<'a> TcString<'a> {
    /// `None` if it is null.
    pub(crate) fn optional(self, name: &str) -> Outcome<Option<&'a str>> {
        // SAFETY: Rust can make one only from a `CStr`, and the header asks the same of C.
        let text = (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) });
        text.map(|text| utf8(text.to_bytes(), name)).transpose()
    }

    pub(crate) fn get(self, name: &str) -> Outcome<&'a str> {
        given(self.optional(name)?, name)
    }
}

pub(crate) fn utf8<'a>(bytes: &'a [u8], name: &str) -> Outcome<&'a str> {
    str::from_utf8(bytes).map_err(|error| {
        Failure::invalid(format_args!("`{name}` is not UTF-8 at byte {}", error.valid_up_to()))
    })
}

/// An argument that must not be null.
pub(crate) fn given<T>(argument: Option<T>, name: &str) -> Outcome<T> {
    argument.ok_or_else(|| Failure::invalid(format_args!("`{name}` is null")))
}

/// The place for a result, which holds zeros until there is one.
pub(crate) fn output<'a, T: Default>(
    place: Option<&'a mut MaybeUninit<T>>,
    name: &str,
) -> Outcome<&'a mut T> {
    Ok(given(place, name)?.write(T::default()))
}

fn check<T>(items: *const T, count: usize, name: &str) -> Outcome {
    given((!items.is_null()).then_some(()), name)?;
    if !items.is_aligned() {
        return Err(Failure::invalid(format_args!("`{name}` is not aligned")));
    }
    let is_possible = std::alloc::Layout::array::<T>(count).is_ok();
    is_possible
        .then_some(())
        .ok_or_else(|| Failure::invalid(format_args!("`{name}` cannot have {count} items")))
}

/// An array, which may be null if it is empty.
///
/// # Safety
/// Unless it is null, `items` must point to `count` values that stay as they are during the call.
pub(crate) unsafe fn items<'a, T>(items: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check(items, count, name)?;
    // SAFETY: `check` has seen to all but what the caller promises.
    Ok(unsafe { std::slice::from_raw_parts(items, count) })
}

/// An array of the caller's that is to be filled, and the place for its length.
pub(crate) struct Buffer<'a, T> {
    room: &'a mut [MaybeUninit<T>],
    count: &'a mut usize,
}

impl<'a, T> Buffer<'a, T> {
    /// # Safety
    /// Unless it is null, `items` must have room for `capacity` values, and nothing else may use it during the call.
    pub(crate) unsafe fn new(
        items: *mut T,
        capacity: usize,
        count: Option<&'a mut MaybeUninit<usize>>,
        name: &str,
    ) -> Outcome<Self> {
        let count = output(count, "count")?;
        if capacity == 0 {
            return Ok(Self { room: &mut [], count });
        }
        check(items, capacity, name)?;
        // SAFETY: `check` has seen to all but what the caller promises, and the values need not be initialised.
        Ok(Self { room: unsafe { std::slice::from_raw_parts_mut(items.cast(), capacity) }, count })
    }

    /// Tells the caller how many values there are, and fails unless they fit.
    pub(crate) fn take(self, needed: u128) -> Outcome<&'a mut [MaybeUninit<T>]> {
        let capacity = self.room.len();
        *self.count = usize::try_from(needed).unwrap_or(usize::MAX);
        self.room.get_mut(..*self.count).ok_or_else(|| {
            Failure::new(
                TC_SHORT_BUFFER,
                format_args!("the buffer holds {capacity} items, and {needed} are needed"),
            )
        })
    }

    pub(crate) fn fill(self, values: impl ExactSizeIterator<Item = T>) -> Outcome {
        self.take(values.len() as u128)?
            .iter_mut()
            .zip(values)
            .for_each(|(place, value)| _ = place.write(value));
        Ok(())
    }
}
