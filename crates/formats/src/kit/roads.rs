//! The styles of roads, rails and rivers.

use super::plan::{Keys, Plan, Traits, choice, ticked};
use super::pose::{Pose, is_one};
use super::profile::Profile;
use super::shape::Colour;
use super::stock::{Stock, grade};
use super::ways::{Candidate, Junction, Way};
use glam::Vec3;

/// How far a flat piece lies above the ground, so that it shows.
pub(super) const CLEARANCE: f32 = 0.005;

/// A style that a street can be made of.
pub(super) struct Road {
    pub(super) keys: Keys,
    /// Of its running surface and of its sides, above the ground.
    pub(super) levels: [f32; 2],
}

/// Whether its pieces are cut into ground of their own, which must then be level with the world's.
fn has_own_ground(way: &Way<'_>, ground: Option<Colour>) -> bool {
    let is_ground = |colour: Colour| colour.is_green() || ground.is_some_and(|ground| ground.is_like(colour));
    let is_whole = |piece: &Candidate<'_>| piece.pose.plan(2, 0.47).iter().all(Option::is_some);
    way.gauge.profile.rim().is_some_and(|rim| rim.at > 0.002 && is_ground(rim.colour))
        && way.pieces.iter().all(is_whole)
}

/// The ramps that rise one cell, one of each length. Failing those, the nearest is stretched.
pub(super) fn ramps<'a, 'b>(way: &'b Way<'a>, height: f32) -> Vec<(&'b Candidate<'a>, f32)> {
    let misfit = |ramp: &&Candidate<'_>| grade((ramp.rise() / height).ln().abs(), 0.05);
    let least = way.ramps().map(|ramp| misfit(&ramp)).min();
    let mut ramps = Vec::from_iter(way.ramps().filter(|ramp| Some(misfit(ramp)) == least));
    ramps.dedup_by_key(|ramp| ramp.junction);
    ramps.into_iter().map(|ramp| (ramp, if least == Some(0) { 1.0 } else { height / ramp.rise() })).collect()
}

/// Makes the kinds of a way whose surface is to be at `level`, and gives the keys for them.
pub(super) fn junctions(plan: &mut Plan, style: &str, way: &Way<'_>, level: f32, traits: &Traits) -> Keys {
    let (height, is_sunk) = (plan.height(), way.sort() == "river");
    let flat = way.pieces.iter().filter(|piece| !matches!(piece.junction, Junction::Ramp(_)));
    let mut keys = Vec::<(&str, Vec<String>)>::new();
    for (piece, stretch) in flat.map(|piece| (piece, 1.0)).chain(ramps(way, height)) {
        let is_ramp = matches!(piece.junction, Junction::Ramp(_));
        // A fall lies on the upper level, and a cross with long arms over the straights.
        let lift = match piece.junction {
            _ if is_ramp && is_sunk => -height,
            Junction::Cross if piece.pose.size().x > 1.12 => CLEARANCE / 2.0,
            _ => 0.0,
        };
        let pose =
            piece.pose.lifted(-piece.level()).scaled(Vec3::new(1.0, stretch, 1.0)).lifted(level + lift);
        let traits = traits.clone().footprint(piece.junction.footprint());
        let traits = traits.collision(if is_ramp && !is_sunk && !way.is_wall() { "ramp" } else { "mesh" });
        if is_sunk && is_ramp && traits.footprint.is_some() {
            continue;
        }
        let kinds = plan.cast(style, piece.junction.key(), &[pose], &traits);
        match keys.last_mut() {
            Some((key, all)) if *key == piece.junction.key() => all.extend(kinds),
            _ => keys.push((piece.junction.key(), kinds)),
        }
    }
    keys.into_iter().map(|(key, kinds)| (key, choice(&kinds))).collect()
}

/// A straight with parapets, and whether it has the river under it.
fn bridge<'a>(way: &Way<'a>, river: Option<&Way<'_>>, spare: &[Candidate<'a>]) -> Option<(Pose<'a>, bool)> {
    let facts = spare.iter().filter_map(|own| {
        let (pose, name) = (own.pose, &own.pose.piece.name);
        let deck = Profile::across(&pose, [0, 0], 0, 0.0);
        let is_river = |side| {
            river.is_some_and(|river| river.gauge.joins(&Profile::edge(&pose, [0, 0], side)).is_some())
        };
        let has_river = is_river(1) && is_river(3);
        let has_parapets = (way.gauge.profile.parapet() + 0.04..0.3).contains(&deck.parapet())
            && (-0.01..0.15).contains(&(deck.level - own.level()))
            && pose.size().x > 0.7;
        let suits = has_river || name.has("bridge") || has_parapets && own.level() < 0.3;
        let is_other = name.has("rail rails") != (way.sort() == "rail") && name.has("bridge");
        let rank = (!has_river, !name.has("bridge"), grade(own.level(), 0.2));
        (suits && !is_other && !is_river(0) && deck.level > own.level() - 0.05).then_some((
            rank,
            pose.lifted(-own.level()),
            has_river,
        ))
    });
    facts
        .min_by_key(|(rank, pose, _)| (*rank, pose.piece.fuss()))
        .map(|(_, pose, has_river)| (pose, has_river))
}

/// Returns the first road. `spare` are the straights that may be bridges.
pub(super) fn lay_out<'a>(
    plan: &mut Plan,
    ways: &[Way<'a>],
    spare: &[Candidate<'a>],
    ground: Option<Colour>,
) -> Option<Road> {
    let (river, mut first) = (ways.iter().find(|way| way.sort() == "river"), None);
    for way in ways.iter().filter(|way| !way.is_wall()) {
        let (sort, straight) = (way.sort(), way.straight());
        let leader = ways.iter().find(|own| own.sort() == sort).unwrap_or(way);
        let style = plan.style_name(sort, straight.pose.piece, leader.straight().pose.piece);
        let (is_sunk, rim) = (has_own_ground(way, ground), way.gauge.profile.rim().map_or(0.0, |rim| rim.at));
        let level = match sort {
            "river" => plan.height() - rim.max(0.0),
            _ if is_sunk => -rim,
            _ => straight.level().max(CLEARANCE).max(CLEARANCE - rim),
        };
        let traits = Traits::new(sort, &if sort == "river" { vec![sort, "water"] } else { vec![sort] });
        let mut keys = junctions(plan, &style, way, level, &traits);
        stand_in(plan, &style, &mut keys);
        let shortest = ramps(way, plan.height()).iter().map(|(ramp, _)| ramp.junction.footprint()[1]).min();
        keys.extend(shortest.filter(|run| *run > 1 && sort != "river").map(|run| ("run", run.to_string())));
        if sort == "river" {
            keys.extend([("rank", "200".into()), ("depth", "1".into())]);
        } else if let Some((pose, has_river)) = bridge(way, river, spare) {
            let traits = Traits::new("bridge", &[sort, "bridge"]).collision("mesh");
            // It must clear the banks of the river, unless it brings its own.
            let deck = if has_river { level } else { level.max(CLEARANCE) };
            keys.extend(plan.role(&style, "bridge", [pose.lifted(deck)], &traits));
            keys.extend(has_river.then(|| ("bridge_bed", plan.bed())));
        }
        keys.extend((sort == "rail").then(|| ("rank", "300".into())));
        // A river lies in the ground already, but a fall dips below that.
        let needs_room = sort != "river" || keys.iter().any(|own| own.0 == "ramp");
        keys.extend((is_sunk && needs_room).then(|| ("bed", plan.bed())));
        plan.style(&style, "path", &keys);
        first = first.or((sort == "road").then_some(Road { keys, levels: [level, level + rim] }));
    }
    first
}

/// A junction with more arms than are needed is better than none.
fn stand_in(plan: &mut Plan, style: &str, keys: &mut Keys) {
    let mut missing = Vec::new();
    for (key, other) in [("cross", ""), ("tee", "cross"), ("corner", "tee")] {
        let find = |key: &str| keys.iter().find(|own| own.0 == key).map(|own| own.1.clone());
        match (find(key), find(other)) {
            (Some(_), _) => {}
            (None, Some(kind)) => {
                plan.notes.push(format!("{style} {key}: there is none, so the {other} stands in"));
                keys.push((key, kind));
            }
            (None, None) => missing.insert(0, key.to_owned()),
        }
    }
    plan.notes
        .extend((!missing.is_empty()).then(|| format!("{style}: found no piece for {}", ticked(&missing))));
}

/// A plain slab, which joins itself on every side. Only a name, or a door or a gate to lead to, makes one a road.
pub(super) fn paving<'a>(stock: &Stock<'a>, is_wanted: bool) -> Option<Pose<'a>> {
    let is_thin = |size: Vec3| size.y < 0.12 && is_one(size.z) && (0.8..1.06).contains(&size.x);
    let slabs = stock.sized(is_thin).filter_map(|pose| {
        let pose =
            if pose.is_square() { pose } else { pose.scaled(Vec3::new(1.0 / pose.size().x, 1.0, 1.0)) };
        let (top, name) = (pose.surface()?, &pose.piece.name);
        let is_named = name.has("road path street lane");
        let may_be =
            is_wanted && !name.has("floor roof ceiling") && !top.colour.is_green() && !top.colour.is_blue();
        let rank = (!is_named, grade(1.0 - top.plain, 0.05), pose.piece.fuss());
        (is_named || may_be).then_some((rank, pose.lifted((CLEARANCE - top.height).max(0.0))))
    });
    slabs.min_by_key(|(rank, _)| *rank).map(|(_, pose)| pose)
}

pub(super) fn pave(plan: &mut Plan, slab: Pose<'_>) -> Road {
    let kind = choice(&plan.cast(
        "road",
        "at every junction",
        &[slab],
        &Traits::new("road", &["road"]).collision("mesh"),
    ));
    let keys = Vec::from(["end", "straight", "corner", "tee", "cross"].map(|key| (key, kind.clone())));
    plan.style("road", "path", &keys);
    Road { keys, levels: [slab.surface().map_or(0.0, |top| top.height); 2] }
}
