//! Where centre lines meet, and the graph that cutting them there makes.

use super::line::closest;
use super::{CentreLine, Junction, Road};
use glam::DVec3;
use rustc_hash::FxHashMap;

/// Lines that come this close, seen from above, are in one cell.
const TOUCHING: f64 = 0.55;
/// If they differ more in height, one passes over the other.
const LEVEL: f64 = 0.8;
/// Lines that touch for longer share a stretch, and have a junction at each end of it.
const CROSSING: f64 = 4.0;
/// Cuts of one line that are closer are one junction.
const SHORTEST: f64 = 0.9;
/// The side of the squares that pieces are sorted into.
const SQUARE: f64 = 2.0;

/// A network's stretch between two of its own ends or junctions.
pub(super) struct Chain<'a> {
    pub(super) network: &'a str,
    pub(super) half_width: f64,
    pub(super) line: &'a CentreLine,
}

/// A chain, and how far along it.
type Cut = (usize, f64);

/// A point of one chain, the closest place on another, and how far apart they are.
#[derive(Clone, Copy)]
struct Touch {
    own: Cut,
    other: Cut,
    distance: f64,
    is_end: bool,
}

fn square_of(point: DVec3) -> [i64; 2] {
    [point.x, point.z].map(|v| (v / SQUARE).floor() as i64)
}

/// The pairs of places that are one junction.
fn meetings(chains: &[Chain<'_>]) -> Vec<[Cut; 2]> {
    let mut squares = FxHashMap::<_, Vec<_>>::default();
    for (number, chain) in chains.iter().enumerate() {
        for (piece, point) in chain.line.points().iter().enumerate() {
            squares.entry(square_of((*point).into())).or_default().push((number, piece));
        }
    }
    let (widest, flat) =
        (chains.iter().fold(0.0, |most, own| own.half_width.max(most)), DVec3::new(1.0, 0.0, 1.0));
    let mut found = Vec::new();
    for (number, chain) in chains.iter().enumerate() {
        let (mut touches, last) = (Vec::<Touch>::new(), chain.line.points().len() - 1);
        for (index, (&point, &station)) in chain.line.points().iter().zip(&*chain.line.stations).enumerate() {
            // A road may end at the kerb of a wide one.
            let (point, is_end, first) = (DVec3::from(point), index == 0 || index == last, touches.len());
            let reach =
                |half_width: f64| if is_end && half_width > 0.5 { half_width + TOUCHING } else { TOUCHING };
            let [low, high] = [-1.0, 1.0].map(|way| square_of(point + way * (reach(widest) + 0.5)));
            let near = (low[0]..=high[0]).flat_map(|x| (low[1]..=high[1]).map(move |z| [x, z]));
            for &(other, piece) in near.filter_map(|square| squares.get(&square)).flatten() {
                let line = chains[other].line;
                let ends = [piece, (piece + 1).min(line.points().len() - 1)];
                let ([a, b], [from, to]) =
                    (ends.map(|own| DVec3::from(line.points()[own])), ends.map(|own| line.stations[own]));
                let share = closest(a * flat, b * flat, point * flat);
                let (apart, along) = (a.lerp(b, share) - point, from + (to - from) * share);
                let touch = Touch {
                    own: (number, station),
                    other: (other, along),
                    distance: (apart * flat).length(),
                    is_end,
                };
                let reach = reach(chains[other].half_width);
                if touch.distance > reach
                    || apart.y.abs() > LEVEL
                    || (other == number && (along - station).abs() < 2.0 * reach + 1.0)
                {
                    continue;
                }
                match touches[first..]
                    .iter_mut()
                    .find(|own| own.other.0 == other && (own.other.1 - along).abs() < 2.0 * reach + 1.0)
                {
                    Some(known) if touch.distance < known.distance => *known = touch,
                    Some(_) => {}
                    None => touches.push(touch),
                }
            }
        }
        touches.sort_by_key(|own| own.other.0);
        let follows = |a: &Touch, b: &Touch| {
            a.other.0 == b.other.0 && b.own.1 - a.own.1 < 1.0 && (a.other.1 - b.other.1).abs() < 2.0
        };
        for run in touches.chunk_by(follows) {
            let [first, last] = [run[0], run[run.len() - 1]];
            let best =
                run.iter().min_by(|a, b| b.is_end.cmp(&a.is_end).then(a.distance.total_cmp(&b.distance)));
            let chosen = if last.own.1 - first.own.1 > CROSSING {
                vec![first, last]
            } else {
                Vec::from_iter(best.copied())
            };
            // The other chain finds the same crossing.
            let is_mine = |own: &Touch| own.is_end || (own.own.0, own.own.1) < own.other;
            found.extend(chosen.into_iter().filter(is_mine).map(|own| exactly(chains, [own.own, own.other])));
        }
    }
    found
}

/// Moves two places along their chains to where those are closest.
fn exactly(chains: &[Chain<'_>], mut cuts: [Cut; 2]) -> [Cut; 2] {
    for side in [0, 1, 0, 1] {
        let ((chain, station), (other, along)) = (cuts[side], cuts[1 - side]);
        let line = chains[chain].line;
        if station > 0.0 && station < line.length() {
            let [from, to] = [(station - 0.3).max(0.0), (station + 0.3).min(line.length())];
            let share =
                closest(line.at(from).into(), line.at(to).into(), chains[other].line.at(along).into());
            cuts[side].1 = from + (to - from) * share;
        }
    }
    cuts
}

fn root(parents: &mut [usize], mut own: usize) -> usize {
    while parents[own] != own {
        parents[own] = parents[parents[own]];
        own = parents[own];
    }
    own
}

fn unite(parents: &mut [usize], pair: [usize; 2]) {
    let [a, b] = pair.map(|own| root(parents, own));
    parents[a.max(b)] = a.min(b);
}

pub(super) fn join(chains: &[Chain<'_>]) -> (Vec<Junction>, Vec<Road>) {
    let mut cuts = meetings(chains).concat();
    let mut parents = Vec::from_iter((0..cuts.len()).map(|own| own & !1));
    cuts.extend(
        chains.iter().enumerate().flat_map(|(number, own)| [(number, 0.0), (number, own.line.length())]),
    );
    parents.extend(parents.len()..cuts.len());
    let mut order = Vec::from_iter(0..cuts.len());
    order.sort_by(|a, b| cuts[*a].0.cmp(&cuts[*b].0).then(cuts[*a].1.total_cmp(&cuts[*b].1)));
    let (stretches, joined): (Vec<[usize; 2]>, Vec<_>) = order
        .array_windows()
        .filter(|[a, b]| cuts[*a].0 == cuts[*b].0)
        .partition(|[a, b]| cuts[*b].1 - cuts[*a].1 >= SHORTEST);
    joined.into_iter().for_each(|pair| unite(&mut parents, pair));

    // A junction lies on a road that runs through it, if any does.
    let is_end = |own: &usize| cuts[*own].1 <= 0.0 || cuts[*own].1 >= chains[cuts[*own].0].line.length();
    order.sort_by_key(is_end);
    let mut places = FxHashMap::default();
    for own in order {
        places.entry(root(&mut parents, own)).or_insert_with(|| chains[cuts[own].0].line.at(cuts[own].1));
    }
    let (mut junctions, mut numbers, mut roads) = (Vec::<Junction>::new(), FxHashMap::default(), Vec::new());
    for pair in stretches {
        let ends = pair.map(|own| root(&mut parents, own)).map(|own| {
            *numbers.entry(own).or_insert_with(|| {
                junctions.push(Junction { at: places[&own], roads: Vec::new() });
                junctions.len() - 1
            })
        });
        let (chain, [from, to]) = (&chains[cuts[pair[0]].0], ends.map(|own| junctions[own].at));
        let points = [&[from], &chain.line.between(cuts[pair[0]].1, cuts[pair[1]].1)[..], &[to]].concat();
        ends.into_iter().for_each(|own| junctions[own].roads.push(roads.len()));
        roads.push(Road { network: chain.network.to_owned(), ends, line: CentreLine::new(points) });
    }
    (junctions, roads)
}
