//! The world rows: what a game does with the demo's valley.

mod demo;
mod drag;

use tilecraft_bench::Suite;

fn main() -> std::io::Result<()> {
    let mut suite = Suite::from_args();
    if suite.wants("world.drag") {
        let measured = drag::measure(&mut suite);
        suite.row("world.drag", 0.25, "µs", &measured);
    }
    suite.finish()
}
