//! The world rows: what a game does with the demo's valley.

mod demo;
mod drag;
mod forest;
mod open;
mod rays;
mod reads;
mod verbs;

use forest::{Forest, material};
use std::cell::LazyCell;
use tilecraft::Slot;
use tilecraft_bench::Suite;

fn main() -> std::io::Result<()> {
    let mut suite = Suite::from_args();
    let (forest, loaded) = (LazyCell::new(Forest::new), "it is all in memory");
    if suite.wants("grid.raycast") {
        let forest = &*forest;
        let measured =
            rays::measure(&mut suite, "grid.raycast", forest, &forest.seen, |ray| rays::in_map(forest, ray));
        suite.row("grid.raycast", 2.0, "ns", &measured);
    }
    if suite.wants("world.get") {
        let world = &forest.world;
        let ours = |cell| material(world.get(Slot::Body, cell).expect(loaded).copied());
        let measured = reads::measure(&mut suite, "world.get", &forest, &forest.base, ours);
        suite.row("world.get", 0.8, "ns", &measured);
    }
    if suite.wants("world.composed") {
        let world = &forest.world;
        let ours = |cell| material(world.composed(Slot::Body, cell).expect(loaded));
        let measured = reads::measure(&mut suite, "world.composed", &forest, &forest.seen, ours);
        suite.row("world.composed", 0.5, "ns", &measured);
    }
    if suite.wants("world.raycast") {
        let view = forest.world.view();
        let measured = rays::measure(&mut suite, "world.raycast", &forest, &forest.solid(), |ray| {
            rays::in_view(&view, ray)
        });
        suite.row("world.raycast", 0.8, "ns", &measured);
    }
    if suite.wants("view.threads") {
        let measured = reads::on_threads(&mut suite, &forest);
        suite.row("view.threads", 1.7, "ms", &[measured]);
    }
    for (row, make, brushes) in [
        ("world.drag", demo::world as fn() -> _, &["main", "river", "forest"][..]),
        ("brush.dressed", demo::world, &["village", "inn"]),
        ("brush.curved", demo::curved, &["main"]),
    ] {
        if suite.wants(row) {
            let measured =
                Vec::from_iter(brushes.iter().map(|name| drag::measure(&mut suite, row, make, name)));
            suite.row(row, 0.25, "µs", &measured);
        }
    }
    if suite.wants("world.open") {
        let measured = open::by_place(&mut suite);
        suite.row("world.open", 0.5, "ms", &measured);
    }
    if suite.wants("world.open_all") {
        let measured = open::whole(&mut suite);
        suite.row("world.open_all", 0.5, "ms", &[measured]);
    }
    if suite.wants("script.scale") {
        let measured = verbs::worst(&mut suite);
        suite.row("script.scale", 0.5, "µs", &[measured]);
    }
    suite.finish()
}
