//! The `grid.*` and `sparse.*` rows.

mod dense;
mod sides;
mod sparse;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use tilecraft_bench::Suite;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<std::alloc::System> = &INSTRUMENTED_SYSTEM;

/// What `build` returns, and the heap bytes that it holds.
fn with_heap_bytes<T>(build: impl FnOnce() -> T) -> (T, f64) {
    let region = Region::new(ALLOCATOR);
    let built = build();
    let change = region.change();
    (built, (change.bytes_allocated - change.bytes_deallocated) as f64)
}

fn main() -> std::io::Result<()> {
    let mut suite = Suite::from_args();
    dense::run(&mut suite);
    sparse::run(&mut suite);
    suite.finish()
}
