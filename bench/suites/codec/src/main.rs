//! Chunk encoding beside zstd and xz, and the world file beside SQLite.

mod chunks;
mod file;
mod models;

use tilecraft_bench::Suite;

fn main() -> std::io::Result<()> {
    let mut suite = Suite::from_args();
    chunks::run(&mut suite);
    models::run(&mut suite);
    file::run(&mut suite);
    suite.finish()
}
