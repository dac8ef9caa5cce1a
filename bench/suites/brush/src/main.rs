//! The brush rows: dragging one node of a road network under a forest.

mod land;
mod town;

use std::time::Instant;
use tilecraft_bench::{Contender, Suite};
use town::Town;

/// Nodes along X and Z, which make 10,081 edges and 97.
const LARGE: [i32; 2] = [72, 71];
const SMALL: [i32; 2] = [8, 7];

/// Times `step`. Only the first call's checksum is compared, so only that one is worked out.
fn contender<'a, T: 'a>(
    name: &'a str,
    town: &'a mut Town,
    step: fn(&mut Town) -> T,
    checksum: fn(&Town, T) -> u64,
) -> Contender<'a> {
    let mut is_first = true;
    Contender::self_timed(name, move || {
        let start = Instant::now();
        let result = step(town);
        let elapsed = start.elapsed();
        (if std::mem::take(&mut is_first) { checksum(town, result) } else { 0 }, elapsed)
    })
}

fn main() -> std::io::Result<()> {
    let mut suite = Suite::from_args();
    if suite.wants("brush.drag") {
        let (mut dragged, mut rebuilt) = (Town::new(LARGE), Town::new(LARGE));
        let measured = suite.time(
            "brush.drag",
            &mut [
                contender("tilecraft", &mut dragged, Town::drag, |town, _| town.checksum(town.chunks())),
                contender("rebuild from nothing", &mut rebuilt, Town::drag_and_rebuild, |town, ()| {
                    town.checksum(town.chunks())
                }),
            ],
        );
        suite.row("brush.drag", 500.0, "µs", &[measured.per(1e3)]);
    }
    if suite.wants("brush.scale") {
        let (mut large, mut small) = (Town::new(LARGE), Town::new(SMALL));
        let measured = suite.time(
            "brush.scale",
            &mut [
                contender("tilecraft", &mut large, Town::drag, Town::checksum),
                contender("the same drag among 97 edges", &mut small, Town::drag, Town::checksum),
            ],
        );
        suite.row("brush.scale", 0.7, "µs", &[measured.per(1e3)]);
    }
    suite.finish()
}
