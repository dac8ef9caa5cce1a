//! The grid crate, through its public API.

mod bulk;
mod chunks;
mod maps;
mod model;
mod raycast;
mod space;
mod tiles;

use tilecraft_grid::ChunkSize;

fn size(x: u32, y: u32, z: u32) -> ChunkSize {
    ChunkSize::new(x, y, z).unwrap()
}

fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(2),
        failure_persistence: None,
        ..Default::default()
    }
}
