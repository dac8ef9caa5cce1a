//! `world.get`, `world.composed` and `view.threads`.

use crate::forest::{Forest, MODEL, material};
use crate::rays;
use tilecraft::{CellBox, Slot, WorldView};
use tilecraft_bench::arrays::{Arrays, Pos};
use tilecraft_bench::data::Random;
use tilecraft_bench::{Contender, Measured, Suite};

const READS: usize = 1 << 20;

/// In random order, anywhere in the box around the trees: rock, ground, trees and sky.
fn anywhere(forest: &Forest) -> Vec<Pos> {
    let around =
        forest.trees.iter().map(|tree| CellBox::single(*tree)).reduce(CellBox::union).expect("it has trees");
    let (mut random, min, max) = (Random(4), around.min().to_array(), around.max().to_array());
    let mut cell = |_| [0, 1, 2].map(|a| min[a] + random.below((max[a] - min[a] + 1) as usize) as i32);
    (0..READS).map(&mut cell).collect()
}

/// In random order, each up to 8 cells along every axis from some tree.
fn near_trees(forest: &Forest) -> Vec<Pos> {
    let mut random = Random(5);
    let mut cell =
        |_| forest.trees[random.below(forest.trees.len())].map(|at| at + random.below(17) as i32 - 8);
    (0..READS).map(&mut cell).collect()
}

fn checksum(cells: &[Pos], read: impl Fn(Pos) -> u16) -> u64 {
    cells.iter().map(|&cell| u64::from(read(cell))).sum()
}

/// `peer` holds the cells that `ours` reads.
pub(crate) fn measure(
    suite: &mut Suite,
    id: &str,
    forest: &Forest,
    peer: &Arrays,
    ours: impl Fn(Pos) -> u16,
) -> [Measured; 2] {
    [("anywhere", anywhere(forest)), ("near trees", near_trees(forest))].map(|(name, cells)| {
        let sides = &mut [
            Contender::new("tilecraft", || checksum(&cells, &ours)),
            Contender::new(Arrays::NAME, || checksum(&cells, |cell| peer.get(cell) & !MODEL)),
        ];
        suite.time(&format!("{id}/{name}"), sides).per(READS as f64)
    })
}

/// The same reads and rays, shared between two threads that have one view, and on one thread.
pub(crate) fn on_threads(suite: &mut Suite, forest: &Forest) -> Measured {
    let (view, cells, rays) = (forest.world.view(), near_trees(forest), rays::rays(&forest.trees, 1.0));
    let half = |view: &WorldView, which: usize| {
        let (cells, rays) =
            (&cells[which * READS / 2..][..READS / 2], &rays[which * rays.len() / 2..][..rays.len() / 2]);
        checksum(cells, |cell| material(view.composed(Slot::Body, cell).expect("it is all in memory")))
            + rays::checksum(rays, |ray| rays::in_view(view, ray))
    };
    let both = || {
        std::thread::scope(|scope| {
            let other = scope.spawn(|| half(&view, 1));
            half(&view, 0) + other.join().expect("reads do not panic")
        })
    };
    let sides = &mut [
        Contender::new("two threads", both),
        Contender::new("one thread", || half(&view, 0) + half(&view, 1)),
    ];
    suite.time("view.threads", sides).per(1e6)
}
