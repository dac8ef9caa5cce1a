//! A node of the valley's road moves one cell, and a route that passes it is found again.
//!
//! Every node takes its turn. Both sides make the edit and have the road painted again. One then mends its navigator, and
//! the other makes a new one for the whole valley.

use crate::valley;
use std::hash::BuildHasher;
use std::time::Instant;
use tilecraft::World;
use tilecraft::brush::Rect;
use tilecraft::nav::{Navigator, Unit};
use tilecraft_bench::{Contender, Measured, Suite};

/// From west of the village, over the bridge, to the hills in the north east.
const ENDS: [[f64; 3]; 2] = [[150.5, 199.0, 470.5], [420.5, 199.0, 330.5]];

/// `learn` brings the navigator up to date after each drag.
fn contender(name: &str, is_smooth: bool, learn: fn(&mut Navigator, &mut World)) -> Contender<'_> {
    let mut world = valley::world(is_smooth);
    let road = world.brushes().brush("main").expect("the valley has it").id();
    let edges = world.brushes().edges_in(Rect::EVERYWHERE).into_iter().filter(|edge| edge.brush() == road);
    let mut nodes = Vec::from_iter(edges.flat_map(|edge| edge.ends()).map(|node| (node.at.column, node.id)));
    nodes.sort_unstable();
    nodes.dedup();
    let mut navigator = fresh(&mut world);
    let find = |navigator: &mut Navigator| {
        navigator.route(ENDS[0], ENDS[1]).expect("it is loaded").expect("there is a way")
    };
    let (first, mut dx) = (find(&mut navigator), 0);
    assert!(first.cells().len() >= 300, "{} cells", first.cells().len());
    Contender::self_timed(name, move || {
        let (start, mut sum) = (Instant::now(), 0u64);
        dx = 1 - dx;
        for (column, node) in &nodes {
            world.edit_brushes(|edit| edit.move_node(*node, column.offset(dx, 0))).expect("it is in memory");
            learn(&mut navigator, &mut world);
            sum = sum.wrapping_add(rustc_hash::FxBuildHasher.hash_one(find(&mut navigator).cells()));
        }
        (sum, start.elapsed() / nodes.len() as u32)
    })
}

fn fresh(world: &mut World) -> Navigator {
    Navigator::new(world, Unit::default()).expect("the unit is valid")
}

pub(crate) fn measure(suite: &mut Suite, is_smooth: bool) -> Measured {
    let case = if is_smooth { "nav.update/smooth" } else { "nav.update/cubes" };
    let mut sides = [
        contender("tilecraft", is_smooth, Navigator::update),
        contender("our own rebuild", is_smooth, |navigator, world| {
            *navigator = fresh(world);
            navigator.prepare(Rect::new([0, 0], [511, 511])).expect("it is loaded");
        }),
    ];
    // A rebuild takes seconds for all the nodes, so it is not worth criterion's thirty samples.
    let measured = suite.time_slow(case, &mut sides);
    let on_demand = contender("on demand", is_smooth, |navigator, world| *navigator = fresh(world));
    suite.time_slow(
        &format!("{case}, against a new navigator that reads only what the route needs"),
        &mut [contender("tilecraft", is_smooth, Navigator::update), on_demand],
    );
    measured.per(1000.0)
}
