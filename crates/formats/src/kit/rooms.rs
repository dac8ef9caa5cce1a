//! Rooms and buildings: the floors, stairs and posts that go with a kit's walls, and the styles.

use super::fences::{self, Fence};
use super::panel::{Panel, THIN};
use super::plan::{Keys, Plan, Traits, choice, inline, list, quoted};
use super::pose::{Pose, Surface, across};
use super::roads::CLEARANCE;
use super::roofs::Roof;
use super::shape::share;
use super::stock::{Stock, grade};
use super::walls::Walls;
use glam::Vec3;

pub(super) struct Floors<'a> {
    /// The plainest comes first.
    pub(super) poses: Vec<Pose<'a>>,
    /// Whether it takes four to cover a cell.
    is_quartered: bool,
}

impl<'a> Floors<'a> {
    pub(super) fn find(stock: &Stock<'a>) -> Option<Self> {
        let quarters = stock.free().map(|pose| pose.scaled(Vec3::new(2.0, 1.0, 2.0))).filter(Pose::is_square);
        let quarters = quarters
            .filter(|pose| pose.piece.name.has("floor"))
            .filter_map(|pose| Some((pose, pose.surface()?)));
        let whole = Self::among(stock.slabs()).map(|poses| Self { poses, is_quartered: false });
        whole.or_else(|| {
            let to_corner =
                |pose: Pose<'a>| pose.scaled(Vec3::new(0.5, 1.0, 0.5)).moved(Vec3::new(0.25, 0.0, 0.25));
            Some(Self {
                poses: Self::among(quarters)?.into_iter().map(to_corner).collect(),
                is_quartered: true,
            })
        })
    }

    fn among(slabs: impl Iterator<Item = (Pose<'a>, Surface)>) -> Option<Vec<Pose<'a>>> {
        let is_floor = |(pose, top): &(Pose<'_>, Surface)| {
            let name = &pose.piece.name;
            let is_other = name.has("road roof water grass") || top.colour.is_green() || top.colour.is_blue();
            pose.is_square()
                && top.height < if name.has("floor") { 0.5 } else { 0.16 }
                && pose.size().y - top.height < 0.15
                && (name.has("floor") || !is_other)
        };
        let mut all = Vec::from_iter(slabs.filter(is_floor));
        all.sort_by_key(|(pose, top)| {
            let bumps = grade(1.0 - top.level, 0.1) + grade(pose.size().y - top.height, 0.015);
            (bumps, !pose.piece.name.has("floor planks"), pose.piece.fuss())
        });
        let (first, usual) = *all.first()?;
        // Variants have the same surface, and the same name as far as there is one.
        all.retain(|(pose, top)| {
            let is_named_alike = pose.piece.name.beyond(&first.piece.name).is_none()
                || first.piece.name.beyond(&pose.piece.name).is_none();
            let is_alike =
                top.colour.distance(usual.colour) < 0.04 && (top.height - usual.height).abs() < 0.01;
            pose.piece.kind == first.piece.kind
                || is_alike && is_named_alike && top.level > 0.8 && pose.piece.name.has("floor")
        });
        Some(
            all.iter()
                .map(|(pose, top)| pose.lifted(usual.height.clamp(CLEARANCE, 0.08) - top.height))
                .collect(),
        )
    }
}

/// Treads that rise toward +Z, stretched to one cell.
fn stairs<'a>(stock: &Stock<'a>, height: f32) -> Option<Pose<'a>> {
    let sized = stock
        .sized(|size| (0.3..1.8).contains(&size.x) && (0.6..2.6).contains(&size.z) && size.y > height * 0.4);
    let flights = sized.filter_map(|pose| {
        let size = pose.size();
        let line = |x: f32| across(40, size.z * 0.48).map(move |z| pose.top(x * size.x, z).map(|hit| hit.at));
        let treads = Vec::from_iter(line(0.01).flatten());
        let steps = Vec::from_iter(treads.windows(2).map(|pair| pair[1] - pair[0]));
        let (foot, rise) = (*treads.first()?, *treads.last()?);
        let is_named = pose.piece.name.has("stairs stair staircase steps");
        let is_stepped = share(steps.iter().map(|step| step.abs() < 0.002)) > 0.35;
        let climbs = treads.len() > 30
            && foot < rise * 0.35
            && steps.iter().all(|step| (-0.02..rise * 0.35).contains(step));
        let is_straight = || {
            share(line(-0.2).zip(line(0.2)).map(|(a, b)| a.zip(b).is_none_or(|(a, b)| (a - b).abs() < 0.03)))
                > 0.9
        };
        let near_one = |factor: f32| if (factor - 1.0).abs() < 0.03 { 1.0 } else { factor };
        let scale =
            Vec3::new(near_one(size.x.recip().min(1.0)), near_one(height / rise), near_one(size.z.recip()));
        let rank =
            (grade(scale.map(|factor| factor.ln().abs()).element_sum(), 0.1), !is_named, pose.piece.fuss());
        (climbs && (is_stepped || is_named) && rise > height * 0.4 && is_straight())
            .then(|| (rank, pose.scaled(scale)))
    });
    flights.min_by_key(|(rank, _)| *rank).map(|(_, pose)| pose)
}

/// As tall as a wall, and a little thicker.
fn post<'a>(stock: &Stock<'a>, wall: &Panel<'a>) -> Option<Pose<'a>> {
    if wall.thickness > THIN {
        return Some(wall.pose.scaled(Vec3::new(wall.thickness.min(1.0), 1.0, 1.0)));
    }
    let posts = stock.free().filter(|pose| {
        let size = pose.size();
        let is_sized = (wall.thickness * 1.05..0.45).contains(&size.x) && (size.x / size.z - 1.0).abs() < 0.1;
        let is_round = || {
            let corners = pose.plan(2, size.x * 0.33);
            corners.iter().all(|corner| corner.is_some() == corners[0].is_some())
        };
        is_sized && (size.y / wall.height - 1.0).abs() < 0.06 && is_round() && pose.cover(Vec3::X) > 0.55
    });
    // Its top must not lie in the plane of the walls'.
    let raised = |pose: Pose<'a>| pose.scaled(Vec3::new(1.0, wall.height * 1.004 / pose.size().y, 1.0));
    posts.min_by_key(|pose| (grade(1.0 - pose.cover(Vec3::X), 0.15), pose.piece.fuss())).map(raised)
}

/// What the styles of all families of walls share.
pub(super) struct Fittings<'a> {
    pub(super) floors: Option<Floors<'a>>,
    stairs: Option<Pose<'a>>,
    post: Option<Pose<'a>>,
    foundation: Option<Pose<'a>>,
}

impl<'a> Fittings<'a> {
    pub(super) fn find(stock: &mut Stock<'a>, wall: &Panel<'a>) -> Self {
        let blocks = stock
            .slabs()
            .filter(|(pose, top)| pose.is_square() && (top.height / wall.height - 1.0).abs() < 0.04);
        let blocks = blocks
            .map(|(pose, _)| pose)
            .filter(|pose| pose.cover(Vec3::Z) > 0.95 && pose.cover(Vec3::X) > 0.95);
        let unlike = |pose: &Pose<'_>| {
            pose.look(Vec3::Z, Vec3::Y * wall.height / 2.0)
                .map(|hit| grade(hit.colour.distance(wall.colour()), 0.1))
        };
        let foundation = blocks.min_by_key(|pose| (unlike(pose), pose.piece.fuss()));
        let own = Self {
            floors: Floors::find(stock),
            stairs: stairs(stock, wall.height),
            post: post(stock, wall),
            foundation,
        };
        let floors = own.floors.iter().flat_map(|floors| &floors.poses);
        floors.chain(&own.stairs).chain(&own.post).chain(&own.foundation).for_each(|pose| stock.take(pose));
        own
    }

    pub(super) fn count(&self) -> usize {
        [self.floors.is_some(), self.stairs.is_some(), self.post.is_some()].into_iter().map(usize::from).sum()
    }
}

/// The first kind is as likely as all the others together, and at least three times as likely as each.
fn weighted(kinds: &[String]) -> String {
    let [first, others @ ..] = kinds else { return choice(kinds) };
    let first = inline(&[("kind", quoted(first)), ("weight", others.len().max(3).to_string())]);
    if others.is_empty() {
        choice(kinds)
    } else {
        list([first].into_iter().chain(others.iter().map(|kind| quoted(kind))))
    }
}

/// The keys of one family of walls.
struct WallKeys {
    keys: Keys,
    doorway: Option<String>,
    door: Option<String>,
}

fn wall_traits(suffix: &'static str, tags: &[&'static str]) -> Traits {
    Traits::new(suffix, &[&["building"], tags].concat()).slot("wall_z")
}

/// `place` takes a wall to the border of its cell.
fn cast_walls<'a>(
    plan: &mut Plan,
    style: &str,
    walls: &Walls<'a>,
    place: &dyn Fn(&Panel<'a>) -> Pose<'a>,
) -> WallKeys {
    let placed = |panels: &[Panel<'a>]| Vec::from_iter(panels.iter().map(place));
    let solid = [vec![place(&walls.plain)], placed(&walls.variants)].concat();
    let wall = weighted(&plan.cast(style, "wall", &solid, &wall_traits("wall", &[])));
    let mut keys = vec![("wall", wall.clone())];
    keys.extend(walls.plain.is_one_sided().then_some(("outside", wall)));
    let open = wall_traits("open", &["passable"]).collision("mesh");
    let doorways = plan.cast(style, "doorway", &placed(&walls.doorways), &open);
    let closed = Vec::from_iter(walls.doors.iter().map(|(door, _)| place(door)));
    let doors = plan.cast(style, "door", &closed, &wall_traits("closed", &["door"]));
    for (door, (_, opened)) in doors.iter().zip(&walls.doors) {
        let opened =
            opened.as_ref().map(|opened| plan.kind(&place(opened), &open)).or(doorways.first().cloned());
        if let Some(opened) = opened {
            plan.link(door, "opens_to", &opened);
            plan.link(&opened, "closes_to", door);
        }
    }
    let windows = plan.cast(style, "window", &placed(&walls.windows), &wall_traits("window", &[]));
    let rule =
        format!("{{ kinds = {}, at = \"outside\", every = 2, start = 1, replace = true }}", choice(&windows));
    keys.extend((!windows.is_empty()).then(|| ("along", list([rule]))));
    let [doorway, door] = [doorways, doors].map(|kinds| (!kinds.is_empty()).then(|| choice(&kinds)));
    WallKeys { keys, doorway, door }
}

pub(super) fn lay_out<'a>(
    plan: &mut Plan,
    families: &[Walls<'a>],
    fittings: &Fittings<'a>,
    roofs: &[Roof<'a>],
    fence: Option<&Fence<'a>>,
) {
    let first = &families[0].plain;
    // A roof ends at the border, so the walls under one keep inside that. So does a wall with one face.
    let inset = match first.thickness {
        // A block would fill the room, and so stands outside it.
        thickness if thickness > THIN => -thickness / 2.0,
        thickness if !roofs.is_empty() || first.is_one_sided() => thickness / 2.0,
        _ => 0.0,
    };
    let place = |panel: &Panel<'a>| panel.pose.moved(Vec3::Z * (inset - 0.5));
    let names = Vec::from_iter(
        families.iter().map(|walls| plan.style_name("room", walls.plain.pose.piece, first.pose.piece)),
    );
    let all = Vec::from_iter(
        families.iter().zip(&names).map(|(walls, name)| cast_walls(plan, name, walls, &place)),
    );
    let traits = Traits::new("room", &["building"]);
    let floor = fittings.floors.as_ref().map(|floors| {
        let traits =
            traits.clone().slot("floor").copies(if floors.is_quartered { &[0, 1, 2, 3] } else { &[] });
        weighted(&plan.cast("room", "floor", &floors.poses, &traits))
    });
    let mut shared = Keys::from_iter(floor.clone().map(|floor| ("floor", floor)));
    shared.extend(plan.role("room", "stairs", fittings.stairs, &traits.clone().collision("ramp")));
    let post = fittings.post.map(|post| post.moved(Vec3::new(inset - 0.5, 0.0, inset - 0.5)));
    let post = plan.role("room", "post", post, &Traits::new("post", &["building"]).slot("prop"));
    shared.extend(
        post.into_iter()
            .flat_map(|(key, kind)| [(key, kind.clone()), ("inner_post", kind)])
            .take(if inset < 0.0 { 1 } else { 2 }),
    );
    let railing =
        fence.map(|fence| quoted(&plan.kind(&fences::on_border(&fence.plain), &fences::side_traits())));
    shared.extend(railing.clone().map(|railing| ("railing", railing)));
    let foundation = plan.role("building", "foundation", fittings.foundation, &traits);

    for (index, (own, name)) in all.iter().zip(&names).enumerate() {
        let doorway = own.doorway.as_ref().or_else(|| all.iter().find_map(|other| other.doorway.as_ref()));
        let door = own.door.as_ref().or_else(|| all.iter().find_map(|other| other.door.as_ref())).or(doorway);
        let doorway = doorway.or(door).map(|kind| ("doorway", kind.clone()));
        let keys = [shared.clone(), Keys::from_iter(doorway), own.keys.clone()].concat();
        plan.style(name, "room", &keys);
        if index == 0 {
            plan.style(
                "corridor",
                "room",
                &Keys::from_iter(keys.iter().filter(|key| key.0 != "along").cloned()),
            );
        }
        let Some(door) = door.filter(|_| floor.is_some() || !roofs.is_empty()) else {
            plan.notes.extend(
                (index == 0).then(|| "building: none, as it needs a door and a roof or a floor".into()),
            );
            continue;
        };
        let keys = [keys, vec![("door", door.clone())], Keys::from_iter(foundation.clone())].concat();
        let wall = &families[index].plain;
        // Each family of walls has a roof, and each roof is used.
        let mine = |place: &usize| place % families.len() == index || roofs.len() <= index && *place == 0;
        for (count, roof) in (0..roofs.len()).filter(mine).map(|place| &roofs[place]).enumerate() {
            let [piece, leader] = if count == 0 {
                [wall, first].map(|own| own.pose.piece)
            } else {
                [roof, &roofs[0]].map(Roof::piece)
            };
            let name = plan.style_name("building", piece, leader);
            let mut roof_keys = roof.keys(plan, &name, place(wall));
            roof_keys.extend(
                floor
                    .clone()
                    .filter(|_| roof_keys.iter().all(|own| own.0 != "flat"))
                    .map(|floor| ("flat", floor)),
            );
            plan.style(&name, "room", &keys);
            plan.style_table(&name, "roof", &roof_keys);
        }
        if let Some(floor) = floor.clone().filter(|_| roofs.is_empty()) {
            let name = plan.style_name("building", wall.pose.piece, first.pose.piece);
            plan.notes.push(format!("{name} roof: there is none, so it is flat and made of the floor"));
            let parapet = railing.clone().map(|railing| ("parapet", railing));
            plan.style(&name, "room", &keys);
            plan.style_table(
                &name,
                "roof",
                &[vec![("form", quoted("flat")), ("flat", floor)], Keys::from_iter(parapet)].concat(),
            );
        }
    }
}
