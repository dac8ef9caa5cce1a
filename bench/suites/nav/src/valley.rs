//! Long routes in the demo's valley, against A* over an array that has every cell and its moves.

use crate::{ROUTES, checksum};
use rustc_hash::FxHashMap;
use tilecraft::brush::Dice;
use tilecraft::nav::{Navigator, Unit};
use tilecraft::samples::{Countryside, smooth_valley, valley};
use tilecraft::{CellPos, Transaction, World};
use tilecraft_bench::{Contender, Measured, Suite};

/// Above the village.
pub(crate) const VILLAGE: [f64; 3] = [262.5, 99.0, 450.5];
/// The peer's costs of a straight and a diagonal move.
const MOVES: [u32; 2] = [70, 99];

pub(crate) fn world(is_smooth: bool) -> World {
    let (mut world, site) = (World::new(), Countryside::IN_VALLEY);
    let (terrain, site) = if is_smooth { (smooth_valley(), site.curved()) } else { (valley(), site) };
    let ground = terrain.to_fragment(world.chunk_size(), |_, _| {}).expect("the valley is valid ground");
    world.apply(&Transaction::new().paste(ground, [0; 3])).expect("it has the starter's kinds");
    world.edit_brushes(|edit| site.lay(edit)).expect("it has the starter's styles");
    world
}

/// Every cell that can be walked to from the village.
struct Walkable {
    cells: Vec<CellPos>,
    /// Where the moves of each cell begin in `moves`.
    starts: Vec<usize>,
    moves: Vec<(u32, u32)>,
}

impl Walkable {
    fn new(navigator: &mut Navigator) -> Self {
        let first = navigator.moves(VILLAGE).expect("the village is open ground")[0].0;
        let (mut own, mut numbers) = (
            Self { cells: vec![first], starts: vec![0], moves: Vec::new() },
            FxHashMap::from_iter([(first, 0)]),
        );
        while let Some(&cell) = own.cells.get(own.starts.len() - 1) {
            for (next, cost) in navigator.moves(cell).expect("a move leads here") {
                let number = *numbers.entry(next).or_insert_with(|| {
                    own.cells.push(next);
                    own.cells.len() as u32 - 1
                });
                own.moves.push((number, MOVES[usize::from(cost > 1.0)]));
            }
            own.starts.push(own.moves.len());
        }
        own
    }

    fn route(&self, [from, to]: [u32; 2]) -> Option<(Vec<u32>, u32)> {
        let goal = self.cells[to as usize];
        let moves = |own: &u32| {
            self.moves[self.starts[*own as usize]..self.starts[*own as usize + 1]].iter().copied()
        };
        let estimate = |own: &u32| {
            let cell = self.cells[*own as usize];
            let [x, z] = [cell.x.abs_diff(goal.x), cell.z.abs_diff(goal.z)];
            MOVES[1] * x.min(z) + MOVES[0] * x.abs_diff(z)
        };
        pathfinding::prelude::astar(&from, moves, estimate, |own| *own == to)
    }
}

pub(crate) fn measure(suite: &mut Suite, is_smooth: bool) -> Measured {
    let case = if is_smooth { "nav.path/smooth" } else { "nav.path/cubes" };
    let mut navigator =
        Navigator::of_view(world(is_smooth).view(), Unit::default()).expect("the unit is valid");
    let (walkable, dice) = (Walkable::new(&mut navigator), Dice::new(1, case));
    let pairs = (0..).map(|own| [0, 1].map(|end| dice.roll(own, end).below(walkable.cells.len() as u32)));
    let found =
        pairs.filter_map(|pair| Some((pair, walkable.route(pair).filter(|own| own.0.len() >= 300)?.1)));
    let (pairs, lengths): (Vec<_>, Vec<_>) =
        found.take(ROUTES).map(|(pair, cost)| (pair, f64::from(cost) / f64::from(MOVES[0]))).unzip();
    let cell = |own: u32| walkable.cells[own as usize];
    let ends = Vec::from_iter(pairs.iter().map(|pair| pair.map(cell)));
    assert!(crate::compare_lengths(case, &mut navigator, &ends, &lengths) <= 1.05, "a route is too long");
    let peer = || {
        let routes = pairs.iter().map(|pair| walkable.route(*pair).expect("there is a way").0);
        routes.map(|route| checksum([route[0], route[route.len() - 1]].map(cell))).sum()
    };
    let ours = Contender::new("tilecraft", || crate::ours(&mut navigator, &ends));
    suite.time(case, &mut [ours, Contender::new("pathfinding", peer)]).per(1000.0 * ROUTES as f64)
}
