//! What the library lends to the caller.

use crate::handle;
use crate::status::{TcStatus, guard};
use std::any::Any;
use std::ffi::c_char;

/// Owns all that one result points to, until `tc_memory_free`.
#[derive(Debug)]
pub struct TcMemory(#[expect(dead_code, reason = "it is kept for the pointers into it")] Kept<()>);

/// UTF-8 that the library owns. A zero byte follows it, and a user's text may have others inside.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcText {
    /// Null where there is no text at all.
    pub text: *const c_char,
    /// In bytes.
    pub length: usize,
}

/// Some texts.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcTexts {
    /// Each.
    pub items: *const TcText,
    /// How many.
    pub count: usize,
    /// Yours to free.
    pub memory: *mut TcMemory,
}

impl TcTexts {
    pub(crate) fn new(texts: impl Iterator<Item = impl AsRef<str>>) -> Self {
        let mut keep = Keep::default();
        let (items, count) = keep.list(texts, |keep, own| keep.text(own.as_ref()));
        Self { items, count, memory: keep.into_handle() }
    }
}

/// Frees all that a result points to.
#[unsafe(no_mangle)]
pub extern "C" fn tc_memory_free(memory: *mut TcMemory) -> TcStatus {
    guard(|| handle::free(memory))
}

/// The arrays that some structs point to.
#[derive(Debug, Default)]
pub(crate) struct Keep(Vec<Box<dyn Any>>);

impl Keep {
    /// An array's address and length. An empty one is null.
    pub(crate) fn array<T: Copy + 'static>(&mut self, items: Vec<T>) -> (*const T, usize) {
        if items.is_empty() {
            return (std::ptr::null(), 0);
        }
        let array = (items.as_ptr(), items.len());
        self.0.push(Box::new(items));
        array
    }

    /// An array of structs that point to more.
    pub(crate) fn list<A, T: Copy + 'static>(
        &mut self,
        all: impl IntoIterator<Item = A>,
        mut convert: impl FnMut(&mut Self, A) -> T,
    ) -> (*const T, usize) {
        let items = all.into_iter().map(|own| convert(self, own)).collect();
        self.array(items)
    }

    pub(crate) fn text(&mut self, text: &str) -> TcText {
        self.bytes(text.as_bytes())
    }

    pub(crate) fn bytes(&mut self, bytes: &[u8]) -> TcText {
        TcText { text: self.array([bytes, &[0]].concat()).0.cast(), length: bytes.len() }
    }

    pub(crate) fn into_handle(self) -> *mut TcMemory {
        handle::new(TcMemory(Kept { value: (), _keep: self }))
    }
}

/// A struct for the caller, and what it points to.
#[derive(Debug, Default)]
pub(crate) struct Kept<T> {
    pub(crate) value: T,
    _keep: Keep,
}

impl<T: Copy> Kept<T> {
    pub(crate) fn new(make: impl FnOnce(&mut Keep) -> T) -> Self {
        let mut keep = Keep::default();
        Self { value: make(&mut keep), _keep: keep }
    }
}

// SAFETY: It holds only vectors of `Copy` values: numbers, and addresses that Rust never follows. None is written again.
unsafe impl<T: Copy> Send for Kept<T> {}
// SAFETY: As for `Send`.
unsafe impl<T: Copy> Sync for Kept<T> {}
