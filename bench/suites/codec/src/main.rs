//! Chunk encoding beside zstd, LZ4 and xz, and the world file beside SQLite.

mod chunks;
mod file;
mod lz4;
mod models;
mod sets;

use sets::Chunks;
use tilecraft_bench::{Suite, data};

/// The terrain, the caves and any models.
fn data_sets(suite: &Suite) -> Vec<Chunks> {
    let models = suite.models_dir().map(data::models).unwrap_or_default();
    [data::terrain(), data::caves()].into_iter().chain(models).map(Chunks::of).collect()
}

fn main() -> std::io::Result<()> {
    let mut suite = Suite::from_args();
    chunks::run(&mut suite);
    lz4::run(&mut suite);
    models::run(&mut suite);
    file::run(&mut suite);
    suite.finish()
}
