//! Cells in chunked maps.
