//! The grid rows.
fn main() {}
