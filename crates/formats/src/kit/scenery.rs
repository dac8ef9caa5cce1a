//! The ground, what grows on it, and the models that have no role.

use super::plan::{Plan, Traits, list, quoted, ticked};
use super::pose::{Pose, Surface};
use super::shape::{median, share};
use super::stock::{Stock, grade};
use glam::Vec3;

/// The kit's piece of bare ground.
pub(super) fn plain_tile<'a>(stock: &Stock<'a>) -> Option<(Pose<'a>, Surface)> {
    let is_named = |pose: &Pose<'_>| pose.piece.name.has_only("ground grass tile");
    let tiles = stock.slabs().filter(|(pose, top)| {
        pose.is_square()
            && top.level > 0.95
            && pose.size().y < 0.3
            && (is_named(pose) || top.colour.is_green())
    });
    tiles.min_by_key(|(pose, top)| {
        (!is_named(pose), grade(pose.size().y, 0.05), grade(1.0 - top.plain, 0.1), pose.piece.fuss())
    })
}

/// Adds a cube to build ground from, which meshes far better than a model in every cell.
pub(super) fn ground(plan: &mut Plan, tile: Option<(Pose<'_>, Surface)>, colour: Vec3) {
    let [r, g, b] =
        tile.map_or(colour, |(_, top)| top.colour.0).to_array().map(|v| (v * 255.0).round() as u8);
    let keys = [("colour", quoted(&format!("#{r:02x}{g:02x}{b:02x}"))), ("tags", list([quoted("ground")]))];
    let mut note = format!(
        "ground: `{}` is a cube",
        plan.plain_kind("ground", "A cube to build the ground from.", &keys)
    );
    if let Some((pose, top)) = tile {
        let kind = plan.kind(
            &pose.lifted(plan.height() - top.height),
            &Traits::new("ground", &["ground"]).collision("box"),
        );
        note += &format!(" in the colour of `{kind}`, which is ground too");
        plan.in_use.insert(kind);
    }
    plan.notes.push(note);
}

fn is_leafy(pose: &Pose<'_>) -> bool {
    share(
        pose.view(Vec3::Y, 5)
            .iter()
            .flatten()
            .map(|hit| hit.colour.0.y > (hit.colour.0.x * 1.15).max(hit.colour.0.z * 0.93)),
    ) > 0.7
}

/// A green crown on a trunk.
pub(super) fn is_tree(pose: &Pose<'_>) -> bool {
    let (size, name) = (pose.size(), &pose.piece.name);
    let has_trunk = || {
        let [low, high] = pose.foot();
        (high - low).with_y(0.0).max_element() < size.x.min(size.z) * 0.55
    };
    let is_shaped = || size.y > 0.25 && size.y > size.x.max(size.z) * 1.2 && has_trunk() && is_leafy(pose);
    !name.has("stump log trunk tower flag") && (name.has("tree trees pine") || is_shaped())
}

fn is_plant(pose: &Pose<'_>) -> bool {
    let is_small = pose.size().max_element() < 0.6;
    let is_named = pose.piece.name.has("flower flowers grass bush plant mushroom mushrooms");
    is_named && pose.size().x < 0.9
        || is_small && pose.cover(Vec3::Y) < 0.5 && pose.cover(Vec3::X) < 0.6 && is_leafy(pose)
}

/// In the middle of as many cells as it needs. It may hang over their sides a little.
pub(super) fn centred(pose: Pose<'_>) -> (Pose<'_>, [u8; 2]) {
    let cells = [pose.size().x, pose.size().z].map(|side| ((side - 0.35).ceil() as u8).max(1));
    // What hangs over one side, as an awning does, must not push the rest off the grid.
    let [low, high] = pose.foot();
    let is_whole = |axis: usize, cells: u8| (high[axis] - low[axis] - f32::from(cells)).abs() < 0.02;
    let [x, z] = [(0, cells[0]), (2, cells[1])].map(|(axis, cells)| {
        f32::from(cells - 1) / 2.0 - if is_whole(axis, cells) { low[axis].midpoint(high[axis]) } else { 0.0 }
    });
    (pose.moved(Vec3::new(x, 0.0, z)), cells)
}

/// As its maker placed it, if that is over its origin, and otherwise centred. `base` is where the kit's models stand.
fn standing(pose: Pose<'_>, base: f32) -> (Pose<'_>, [u8; 2]) {
    let (made, (mut centred, cells)) = (pose.moved(-pose.shift), centred(pose));
    let ([low, high], [foot_low, foot_high]) = (made.bounds(), made.foot());
    let is_inside = low.x.min(low.z) > -0.55 && high.x.max(high.z) < 0.55;
    let hangs = (0.1..1.0).contains(&(low.y - base)) && is_inside;
    let is_on_foot = foot_low.midpoint(foot_high).with_y(0.0).abs().max_element() < 0.05;
    if cells == [1; 2] && (hangs || is_on_foot && is_inside) {
        centred = made.lifted(if hangs { -base } else { -low.y });
    }
    (centred, cells)
}

/// Scatters the plants, and makes a kind of every model that has none yet.
pub(super) fn lay_out(plan: &mut Plan, all: &Stock<'_>) {
    let base = median(all.free().map(|pose| -pose.shift.y)).unwrap_or(0.0);
    let (mut trees, mut groves, mut plants, mut others) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for pose in all.free().filter(|pose| !plan.has(pose.piece)) {
        let has_ground = pose.size().x.max(pose.size().z) < 1.15
            && pose.size().x.min(pose.size().z) > 0.97
            && pose.plan(2, 0.46).iter().all(Option::is_some);
        match () {
            () if is_tree(&pose) && has_ground => groves.push(pose),
            () if is_tree(&pose) => trees.push(pose),
            () if is_plant(&pose) => plants.push(pose),
            () => others.push(pose),
        }
    }
    // Trees that bring a tile of ground along will do where there are no others.
    if trees.is_empty() { &mut trees } else { &mut others }.append(&mut groves);
    let mut cast = |poses: Vec<Pose<'_>>, traits: Traits| {
        let kind = |pose| {
            let (pose, cells) = standing(pose, base);
            plan.kind(&pose, &traits.clone().footprint(cells))
        };
        Vec::from_iter(poses.into_iter().map(kind))
    };
    let trees = cast(trees, Traits::new("tree", &["tree"]));
    let plants = cast(plants, Traits::new("plant", &["plant"]).collision("none"));
    let others = cast(others, Traits::default());
    for (style, kinds, rank, density) in [("forest", trees, "700", "0.45"), ("meadow", plants, "710", "0.3")]
    {
        if !kinds.is_empty() {
            plan.notes.push(format!("{style}: {}", ticked(&kinds)));
            let (avoid, names) = (
                "{ road = 0, rail = 0, water = 0, building = 0 }",
                list(kinds.iter().map(|kind| quoted(kind))),
            );
            let keys = [
                ("rank", rank.into()),
                ("kinds", names),
                ("density", density.into()),
                ("avoid", avoid.into()),
            ];
            plan.style(style, "detail", &keys);
            plan.in_use.extend(kinds);
        }
    }
    if !others.is_empty() {
        plan.notes.push(format!(
            "left over, as kinds to place by hand ({}): {}",
            others.len(),
            ticked(&others)
        ));
    }
}
