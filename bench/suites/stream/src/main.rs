//! Streaming beside a set difference, and batches beside an entity for each micro-tile.

mod batches;
mod flight;
mod step;

use tilecraft_bench::Suite;

fn main() -> std::io::Result<()> {
    let mut suite = Suite::from_args();
    if suite.wants("stream.step") {
        let measured = step::measure(&mut suite);
        suite.row("stream.step", 9.0, "µs", &[measured.per(1e3)]);
    }
    if suite.wants("stream.scale") {
        let measured = flight::measure(&mut suite);
        suite.row("stream.scale", 0.8, "ms", &[measured.per(1e6)]);
    }
    if suite.wants("batch.spawn") {
        let measured = batches::spawn(&mut suite);
        suite.row("batch.spawn", 10.0, "ms", &[measured.per(1e6)]);
    }
    if suite.wants("batch.restyle") {
        let measured = batches::restyle(&mut suite);
        suite.row("batch.restyle", 1.0, "ms", &[measured.per(1e6)]);
    }
    suite.finish()
}
