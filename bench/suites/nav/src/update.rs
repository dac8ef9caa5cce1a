//! A node of the valley's road moves one cell, and a route that passes it is found again.
//!
//! Every node takes its turn. Both sides make the edit and have the road painted again. One then mends its navigator, and
//! the other makes a new one for the whole valley.

use crate::valley;
use std::hash::BuildHasher;
use std::time::{Duration, Instant};
use tilecraft::World;
use tilecraft::brush::Rect;
use tilecraft::nav::{Navigator, Unit};
use tilecraft_bench::{Contender, Measured, Suite};

/// From west of the village, over the bridge, to the hills in the north east.
const ENDS: [[f64; 3]; 2] = [[120.5, 199.0, 470.5], [440.5, 199.0, 330.5]];

const VALLEY: [[i32; 2]; 2] = [[0, 0], [511, 511]];

/// `learn` brings the navigator up to date after each drag. Unless `counts_painting`, the clock starts once the road is painted,
/// as when a stream has shown it.
fn contender(
    name: &str,
    is_smooth: bool,
    counts_painting: bool,
    learn: fn(&mut Navigator, &mut World),
) -> Contender<'_> {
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
        let (mut time, mut sum) = (Duration::ZERO, 0u64);
        dx = 1 - dx;
        for (column, node) in &nodes {
            let mut start = Instant::now();
            world.edit_brushes(|edit| edit.move_node(*node, column.offset(dx, 0))).expect("it is in memory");
            if !counts_painting {
                world.view().compose_columns(Rect::new(VALLEY[0], VALLEY[1])).expect("it is in memory");
                start = Instant::now();
            }
            learn(&mut navigator, &mut world);
            let route = find(&mut navigator);
            time += start.elapsed();
            sum = sum.wrapping_add(rustc_hash::FxBuildHasher.hash_one(route.cells()));
        }
        (sum, time / nodes.len() as u32)
    })
}

fn fresh(world: &mut World) -> Navigator {
    Navigator::new(world, Unit::default()).expect("the unit is valid")
}

pub(crate) fn measure(suite: &mut Suite, is_smooth: bool) -> Measured {
    let case = if is_smooth { "nav.update/smooth" } else { "nav.update/cubes" };
    let rebuild = contender("our own rebuild", is_smooth, true, |navigator, world| {
        *navigator = fresh(world);
        navigator.prepare(Rect::new(VALLEY[0], VALLEY[1])).expect("it is loaded");
    });
    let measured =
        suite.time_slow(case, &mut [contender("tilecraft", is_smooth, true, Navigator::update), rebuild]);
    // These are only printed.
    let on_demand = contender("a new navigator, on demand", is_smooth, false, |navigator, world| {
        *navigator = fresh(world)
    });
    let mended = contender("tilecraft", is_smooth, false, Navigator::update);
    suite.time_slow(&format!("{case}, without painting"), &mut [mended, on_demand]);
    measured.per(1000.0)
}
