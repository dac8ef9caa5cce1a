//! Counting heap bytes.

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<std::alloc::System> = &INSTRUMENTED_SYSTEM;

/// What `build` returns, and the heap bytes that it holds.
pub(crate) fn with_heap_bytes<T>(build: impl FnOnce() -> T) -> (T, f64) {
    let region = Region::new(ALLOCATOR);
    let built = build();
    let change = region.change();
    (built, (change.bytes_allocated - change.bytes_deallocated) as f64)
}
