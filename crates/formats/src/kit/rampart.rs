//! Town walls, with their towers and gates.

use super::plan::{Keys, Plan, Traits, choice, list, quoted};
use super::pose::{Pose, is_one};
use super::roads::junctions;
use super::stock::{Stock, grade};
use super::ways::{Junction, Way};
use glam::Vec3;

/// The junctions that can be made of halves of a straight, and the turns of those.
pub(super) const HALVES: [(&str, &[u8]); 3] =
    [("corner", &[0, 1]), ("tee", &[0, 1, 3]), ("cross", &[0, 1, 2, 3])];

/// From the middle of the cell to its +Z side.
pub(super) fn half(straight: Pose<'_>) -> Pose<'_> {
    straight.scaled(Vec3::new(1.0, 1.0, 0.5)).moved(Vec3::Z * 0.25)
}

/// Adds the junctions that `keys` lacks, made of halves of a piece that runs along Z through the cell's middle.
pub(super) fn join_halves(
    plan: &mut Plan,
    style: &str,
    straight: Pose<'_>,
    traits: &Traits,
    keys: &mut Keys,
) {
    let (arm, mut made) = (half(straight), Vec::new());
    for (key, copies) in HALVES {
        if keys.iter().all(|own| own.0 != key) {
            keys.push((
                key,
                quoted(&plan.kind(&arm, &Traits { suffix: key, ..traits.clone() }.copies(copies))),
            ));
            made.push(key);
        }
    }
    plan.notes.extend(
        (!made.is_empty()).then(|| format!("{style} {}: made of halves of the straight", made.join(", "))),
    );
}

/// Blocks that a wall can meet on any side, from the lowest to the tallest.
fn towers<'a>(stock: &Stock<'a>, wall: &Pose<'_>) -> Vec<Pose<'a>> {
    let height = wall.size().y;
    let is_tower = |pose: &Pose<'_>| {
        let is_solid = |pose: &Pose<'_>| {
            let meets = |y: f32| pose.look(Vec3::Z, Vec3::new(wall.size().x * 0.35, y * height, 0.0));
            [0.1, 0.5, 0.8].into_iter().all(|y| meets(y).is_some_and(|hit| hit.at > 0.38))
        };
        let rim = pose.turns().map(|pose| pose.top(0.02, 0.46).map_or(0.0, |hit| hit.at));
        pose.turns().iter().all(is_solid) && rim.iter().all(|own| (own - rim[0]).abs() < 0.01)
    };
    let sized = stock.free().filter(|pose| pose.is_square() && pose.size().y > height * 0.97);
    let mut towers = Vec::from_iter(sized.filter(is_tower));
    towers.sort_by_key(|pose| (grade(pose.size().y, 0.05), pose.piece.fuss()));
    towers
}

/// As long as the wall, with a way through along X.
fn gate<'a>(stock: &Stock<'a>, wall: &Pose<'_>) -> Option<Pose<'a>> {
    let height = wall.size().y;
    let sized = stock.sized(|size| is_one(size.z) && size.x < 1.2 && (0.7..2.0).contains(&(size.y / height)));
    let gates = sized.flat_map(|pose| pose.opened().chain([pose])).filter(|pose| {
        let is_solid = |y: f32, z: f32| pose.look(Vec3::X, Vec3::new(0.0, y * height, z)).is_some();
        let is_open =
            [(0.08, 0.0), (0.2, 0.12), (0.2, -0.12), (0.35, 0.0)].iter().all(|&(y, z)| !is_solid(y, z));
        is_open && is_solid(0.2, 0.46) && is_solid(0.2, -0.46) && is_solid(0.85, 0.0)
    });
    gates.min_by_key(|pose| {
        let misfit = (pose.size() - wall.size()).abs().element_sum() + (1.0 - pose.cover(Vec3::X)) / 2.0;
        (grade(misfit, 0.1), !pose.piece.name.has("gate arch doorway"), pose.piece.fuss())
    })
}

pub(super) fn lay_out<'a>(plan: &mut Plan, stock: &Stock<'a>, way: &Way<'a>) {
    let (wall, traits) = (way.straight().pose, Traits::new("rampart", &["building"]));
    let mut keys = junctions(plan, "rampart", way, way.straight().level(), &traits);
    let towers = if wall.size().x > 0.45 { towers(stock, &wall) } else { Vec::new() };
    for junction in [Junction::Corner(1), Junction::Tee, Junction::Cross, Junction::End] {
        if keys.iter().all(|own| own.0 != junction.key()) {
            keys.extend(plan.role("rampart", junction.key(), towers.first().copied(), &traits));
        }
    }
    join_halves(plan, "rampart", wall, &traits, &mut keys);
    keys.push(("rank", "480".into()));
    let passable = Traits::new("gate", &["building", "passable"]).collision("mesh");
    let gates = plan.cast("rampart", "gate", gate(stock, &wall).as_slice(), &passable);
    keys.push(("gates", plan.gates(gates.first())));
    if let Some(&tower) = towers.last() {
        let kind = choice(&plan.cast("rampart", "tower", &[tower], &traits));
        keys.push(("along", list([format!("{{ kinds = {kind}, at = \"corner\", replace = true }}")])));
    }
    plan.style("rampart", "path", &keys);
}
