//! Routes between random cells of flat maps with obstacles, against jump point search.

use crate::{ROUTES, checksum};
use grid_pathfinding::PathingGrid;
use grid_util::grid::ValueGrid;
use grid_util::point::Point;
use tilecraft::brush::Dice;
use tilecraft::nav::{Navigator, Search, Unit};
use tilecraft::{CellBox, CellPos, Slot, Transaction, World};
use tilecraft_bench::{Contender, Measured, Suite};

const SIDE: i32 = 512;
/// Each with its name, how many obstacles it has, and their longest side. They cover a fifth, a fifth and a tenth of it.
pub(crate) const MAPS: [(&str, i32, u32); 3] =
    [("blocks", 150, 40), ("houses", 2800, 8), ("trees", 28_000, 1)];

pub(crate) fn measure(suite: &mut Suite, (name, count, longest): (&str, i32, u32)) -> Measured {
    let (case, dice) = (format!("nav.peer/{name}"), Dice::new(1, name));
    let below = |x, z, end: u32| dice.roll(x, z).below(end) as i32;
    let (mut world, mut grid) = (World::new(), PathingGrid::new(SIDE as usize, SIDE as usize, false));
    let stone = world.tile("stone").expect("the starter has it");
    let mut edit = Transaction::new().fill(Slot::Body, CellBox::new([0; 3], [SIDE - 1, 0, SIDE - 1]), stone);
    for own in 0..count {
        let [x, z] = [0, 1].map(|axis| below(own, axis, SIDE as u32));
        let [far_x, far_z] =
            [(x, 2), (z, 3)].map(|(from, axis)| (from + below(own, axis, longest)).min(SIDE - 1));
        edit = edit.fill(Slot::Body, CellBox::new([x, 1, z], [far_x, 3, far_z]), stone);
        CellBox::new([x, 1, z], [far_x, 1, far_z]).iter().for_each(|cell| grid.set(cell.x, cell.z, true));
    }
    world.apply(&edit).expect("it is all in memory");
    grid.generate_components();
    let mut navigator = Navigator::of_view(world.view(), Unit::default()).expect("the unit is valid");
    let pairs = (0..).map(|own| {
        [4, 6].map(|end| CellPos::new(below(own, end, SIDE as u32), 1, below(own, end + 1, SIDE as u32)))
    });
    // The peer cuts corners, so our routes are compared with our own shortest.
    let found = pairs.filter_map(|[from, to]| {
        Some(([from, to], navigator.finish(&mut Search::new(from, to).exact()).ok()??.length()))
    });
    let (pairs, lengths): (Vec<_>, Vec<_>) = found.take(ROUTES).unzip();
    crate::compare_lengths(&case, &mut navigator, &pairs, &lengths);
    let mut pruning = grid.clone();
    pruning.improved_pruning = !grid.improved_pruning;
    pruning.generate_components();
    let peer = |grid: &PathingGrid| {
        let points = pairs.iter().map(|pair| pair.map(|cell| Point::new(cell.x, cell.z)));
        let routes =
            points.map(|[from, to]| grid.get_path_single_goal(from, to, false).expect("there is a way"));
        routes
            .map(|route| checksum([route[0], route[route.len() - 1]].map(|at| CellPos::new(at.x, 1, at.y))))
            .sum()
    };
    let mut contenders = [
        Contender::new("tilecraft", || crate::ours(&mut navigator, &pairs)),
        Contender::new("grid_pathfinding", || peer(&grid)),
        Contender::new("grid_pathfinding, other pruning", || peer(&pruning)),
    ];
    suite.time(&case, &mut contenders).per(1000.0 * ROUTES as f64)
}
