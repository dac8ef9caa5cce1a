//! A road with houses and lamps along it.

use super::plan::{Plan, Traits, choice, list, ticked};
use super::pose::{Pose, turned};
use super::roads::Road;
use super::scenery::{centred, is_tree};
use super::shape::{Colour, mean};
use super::stock::{Stock, grade};
use super::ways::Way;
use glam::Vec3;

const HOUSE: &str = "building house home shop store garage office cottage hut cabin skyscraper stand tent";

/// The share of its surface that is upright and faces along an axis, as a house's walls do.
fn uprightness(pose: &Pose<'_>) -> f32 {
    let normals = Vec::from_iter(pose.triangles().map(|[a, b, c]| (b - a).cross(c - a)));
    let is_wall = |normal: &&Vec3| normal.x.abs().max(normal.z.abs()) > normal.length() * 0.99;
    normals.iter().filter(is_wall).map(|normal| normal.length()).sum::<f32>()
        / normals.iter().map(|normal| normal.length()).sum::<f32>()
}

fn is_house(pose: &Pose<'_>, by_name_alone: bool) -> bool {
    let (size, is_named) = (pose.size(), pose.piece.name.has(HOUSE));
    let is_sized = size.x.min(size.z) > 0.5 && size.x.max(size.z) < 8.0 && size.y > 0.4;
    // A piece for a corner has two fronts.
    if !is_sized
        || by_name_alone && !is_named
        || pose.piece.name.has("corner round")
        || pose.cover(Vec3::Y) < 0.85
    {
        return false;
    }
    let sides = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].map(|from| pose.view(from, 8));
    let cover = mean(sides.iter().flatten().map(|hit| f32::from(hit.is_some())));
    let mut colours = Vec::<Colour>::new();
    for hit in sides.iter().flatten().flatten() {
        colours.extend(colours.iter().all(|own| !own.is_like(hit.colour)).then_some(hit.colour));
    }
    cover > 0.4
        && (is_named || colours.len() > 2 && pose.piece.shape.triangle_count > 30 && uprightness(pose) > 0.35)
}

/// For each turn, the share of the ground storey's detail that it brings to +Z. A front has the door.
fn detail(pose: &Pose<'_>) -> [f32; 4] {
    let storey = pose.size().y.min(0.45 * pose.size().x.max(pose.size().z));
    let middles = pose.triangles().map(|[a, b, c]| (a + b + c) / 3.0).filter(|point| point.y < storey);
    let middles = Vec::from_iter(middles.map(|point| point / pose.size()));
    let is_in_front = |point: Vec3| point.z > point.x.abs();
    [0, 1, 2, 3].map(|turn| mean(middles.iter().map(|point| f32::from(is_in_front(turned(*point, turn))))))
}

/// Each with its front toward +Z.
fn houses<'a>(plan: &Plan, stock: &Stock<'a>, by_name_alone: bool) -> Vec<Pose<'a>> {
    let mut all =
        Vec::from_iter(stock.free().filter(|pose| !plan.has(pose.piece) && is_house(pose, by_name_alone)));
    // Some kits have each house with its plot and without.
    let has_plot = |pose: &Pose<'_>| pose.size().x.min(pose.size().z) > 0.97;
    if all.iter().filter(|pose| has_plot(pose)).count() * 2 >= all.len() {
        all.retain(has_plot);
    }
    let details = Vec::from_iter(all.iter().map(detail));
    // A kit's houses mostly face one way, and glTF asks for +Z.
    let usual = [0, 1, 2, 3]
        .map(|turn| mean(details.iter().map(|own| own[turn])) + if turn == 0 { 0.02 } else { 0.0 });
    let facing = |(pose, own): (&Pose<'a>, &[f32; 4])| {
        let score = |turn: usize| own[turn] + usual[turn];
        pose.turns()[(0..4).rev().max_by(|a, b| score(*a).total_cmp(&score(*b))).unwrap_or(0)]
    };
    all.iter().zip(&details).map(facing).collect()
}

/// A pole with a head. It stands on its foot, and any arm reaches toward +Z.
fn lamp<'a>(stock: &Stock<'a>) -> Option<Pose<'a>> {
    let lamps = stock.free().filter_map(|pose| {
        let (size, [low, high], name) = (pose.size(), pose.foot(), &pose.piece.name);
        let is_slim =
            size.y > 0.3 && size.x.max(size.z) < size.y * 0.55 && (high - low).max_element() < size.y * 0.2;
        if !is_slim || is_tree(&pose) {
            return None;
        }
        let pose = pose.moved(-low.midpoint(high).with_y(0.0));
        let is_named = name.has("lamp lamps lamppost lantern streetlight streetlamp light lightpost");
        let [head_low, head_high] = pose.around(|point| point.y > size.y * 0.8)?;
        let girth = pose
            .turns()
            .map(|pose| pose.look(Vec3::X, Vec3::Y * size.y * 0.65).map_or(0.0, |hit| hit.at * 2.0));
        let (head, neck) = (head_high - head_low, girth.into_iter().fold(0.0, f32::max));
        let has_head = size.y > 0.42 && head.x.max(head.z) > neck * 1.8 && head.x.min(head.z) > neck * 0.9;
        let is_other = name.has("traffic trafficlight flag sign pillar column red colored");
        let reach = |pose: &Pose<'_>| grade(pose.bounds()[1].z, 0.02);
        let pose = pose.turns().into_iter().rev().max_by_key(reach)?;
        (is_named || has_head && !is_other)
            .then_some(((is_other, !is_named, pose.piece.shape.triangle_count), pose))
    });
    lamps.min_by_key(|(rank, _)| *rank).map(|(_, pose)| pose)
}

/// A kit that has walls to build with has many blocks that look like houses, so there they need a name too.
pub(super) fn lay_out<'a>(
    plan: &mut Plan,
    stock: &Stock<'a>,
    road: Road,
    way: Option<&Way<'a>>,
    has_walls: bool,
) {
    let (mut along, [level, kerb]) = (Vec::new(), road.levels);
    let houses = houses(plan, stock, has_walls);
    let house = |pose: &Pose<'_>| {
        let (pose, cells) = centred(*pose);
        plan.kind(&pose, &Traits::new("house", &["building"]).footprint(cells))
    };
    let kinds = Vec::from_iter(houses.iter().map(house));
    if !kinds.is_empty() {
        plan.notes
            .push(format!("street houses: {}; each faces the way that has the most detail", ticked(&kinds)));
        along.push(format!("{{ kinds = {}, offset = 1 }}", choice(&kinds)));
        plan.in_use.extend(kinds);
    }
    let straights =
        || way.iter().flat_map(|way| &way.straights).map(|own| own.pose.lifted(level - own.level()));
    let traits = Traits::new("street", &["road"]).collision("mesh");
    if let Some(lamp) = lamp(stock).filter(|lamp| !plan.has(lamp.piece)) {
        let kind = choice(&plan.cast(
            "street",
            "lamp",
            &[lamp.lifted(kerb)],
            &Traits::new("lamp", &[]).slot("prop"),
        ));
        along.push(format!(
            "{{ kinds = {kind}, every = 3, side = \"staggered\", offset = 0.45, at = \"straight\" }}"
        ));
    } else if let Some(lit) = straights().find(|pose| pose.size().y > 0.4 && !plan.has(pose.piece)) {
        let kind = choice(&plan.cast("street", "lamps", &[lit], &traits));
        along.push(format!("{{ kinds = {kind}, every = 3, at = \"straight\", replace = true }}"));
    }
    if along.is_empty() {
        return;
    }
    if let Some(zebra) = straights().find(|pose| pose.piece.name.has("crossing crosswalk zebra")) {
        let kind = choice(&plan.cast("street", "before a junction", &[zebra], &traits));
        along.insert(0, format!("{{ kinds = {kind}, at = \"approach\", replace = true }}"));
    }
    plan.style("street", "path", &[road.keys, vec![("along", list(along))]].concat());
}
