//! `grid.raycast` and `world.raycast`, among the tiles of the demo's forest.

use crate::forest::{Forest, MODEL};
use tilecraft::WorldView;
use tilecraft_bench::arrays::{Arrays, Pos};
use tilecraft_bench::data::Random;
use tilecraft_bench::{Contender, Measured, Suite};

const RAYS: usize = 20_000;
const REACH: f64 = 100.0;

/// An origin and a direction of length 1.
pub(crate) type Ray = ([f64; 3], [f64; 3]);

/// From two to three cells above a tree, with the sine of their rise spread evenly over `-most..most`.
pub(crate) fn rays(trees: &[Pos], most: f64) -> Vec<Ray> {
    let mut random = Random(3);
    let mut ray = |_| {
        let tree = trees[random.below(trees.len())];
        let [x, y, z, rise, turn] = [(); 5].map(|()| (random.bits() >> 11) as f64 / (1u64 << 53) as f64);
        let (rise, (sin, cos)) = ((2.0 * rise - 1.0) * most, (turn * std::f64::consts::TAU).sin_cos());
        let level = (1.0 - rise * rise).sqrt();
        ([0, 1, 2].map(|a| f64::from(tree[a]) + [x, y + 2.0, z][a]), [level * cos, rise, level * sin])
    };
    (0..RAYS).map(&mut ray).collect()
}

/// Amanatides and Woo's traversal, a cell at a time.
fn plain(cells: &Arrays, (origin, direction): Ray) -> Option<Pos> {
    let mut cell = origin.map(|part| part.floor() as i32);
    let (step, delta) =
        (direction.map(|part| part.signum() as i32), direction.map(|part| part.recip().abs()));
    let mut next = [0, 1, 2].map(|a| (f64::from(cell[a] + step[a].max(0)) - origin[a]).abs() * delta[a]);
    while !(1..MODEL).contains(&cells.get(cell)) {
        let axis =
            if next[0] <= next[1] && next[0] <= next[2] { 0 } else { 1 + usize::from(next[2] < next[1]) };
        if next[axis] > REACH {
            return None;
        }
        cell[axis] += step[axis];
        next[axis] += delta[axis];
    }
    Some(cell)
}

pub(crate) fn checksum(rays: &[Ray], cast: impl Fn(Ray) -> Option<Pos>) -> u64 {
    rays.iter().filter_map(|&ray| cast(ray)).map(|[x, y, z]| (x ^ y << 10 ^ z << 20) as u32 as u64).sum()
}

pub(crate) fn in_map(forest: &Forest, (origin, direction): Ray) -> Option<Pos> {
    let hit = forest.map.raycast_where(origin, direction, REACH, |_, &material| material < MODEL);
    hit.map(|hit| hit.cell.to_array())
}

pub(crate) fn in_view(view: &WorldView, (origin, direction): Ray) -> Option<Pos> {
    let hit =
        view.raycast_where(origin, direction, REACH, |_, _, tile| view.kinds()[tile.kind()].cube().is_some());
    hit.expect("it is all in memory").map(|hit| hit.cell.to_array())
}

/// `stops` are the cells that the peer stops at.
pub(crate) fn measure(
    suite: &mut Suite,
    id: &str,
    forest: &Forest,
    stops: &Arrays,
    ours: impl Fn(Ray) -> Option<Pos>,
) -> [Measured; 2] {
    [("every way", 1.0), ("level", 0.15)].map(|(name, most)| {
        let rays = rays(&forest.trees, most);
        let sides = &mut [
            Contender::new("tilecraft", || checksum(&rays, &ours)),
            Contender::new("a plain DDA over arrays", || checksum(&rays, |ray| plain(stops, ray))),
        ];
        suite.time(&format!("{id}/{name}"), sides).per(RAYS as f64)
    })
}
