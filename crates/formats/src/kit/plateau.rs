//! Land that is tiled by its corners: cliffs, slopes, or whole blocks.

use super::plan::{Keys, Plan, Traits};
use super::pose::{Pose, Surface, across, is_one};
use super::shape::{Colour, Hit, mean};
use super::stock::{Stock, grade};
use glam::Vec3;

const LAND: &str = "cliff cliffs plateau terrain ground grass land hill";

/// An edge with the two corners that continue it, each with its top at Y = 0.
#[derive(Clone, Copy)]
struct Rim<'a> {
    edge: Pose<'a>,
    outer: Pose<'a>,
    inner: Pose<'a>,
    drop: f32,
    /// Of the edge, beside the land.
    colour: Colour,
}

pub(super) struct Plateau<'a> {
    /// With its top at Y = 0.
    full: Pose<'a>,
    pub(super) colour: Colour,
    top: Rim<'a>,
    /// The block and the rim for the levels beneath.
    below: (Option<Pose<'a>>, Option<Rim<'a>>),
}

/// A piece with its land at Y = 0, and the heights along one of its sides, from the outside in.
type Cut<'a> = (Pose<'a>, Vec<Option<f32>>);

fn cut<'a>(pose: Pose<'a>, point: impl Fn(f32) -> [f32; 2]) -> Option<(Cut<'a>, Hit)> {
    let hits = Vec::from_iter(across(17, 0.485).map(point).map(|[x, z]| pose.top(x, z)));
    let land = (*hits.last()?)?;
    // A slope is still rising where the last sample lies.
    let top = if pose.bounds()[1].y - land.at < 0.04 { pose.bounds()[1].y } else { land.at };
    Some(((pose.lifted(-top), hits.iter().map(|hit| hit.map(|hit| hit.at - top)).collect()), land))
}

fn unlike(a: &Cut<'_>, b: &Cut<'_>, drop: f32) -> f32 {
    let depth = |height: &Option<f32>| height.map_or(1.0, |height| (-height / drop).min(1.0));
    a.1.iter().zip(&b.1).map(|(a, b)| (depth(a) - depth(b)).abs()).sum()
}

fn rims<'a>(stock: &Stock<'a>) -> Vec<Rim<'a>> {
    let sized = Vec::from_iter(stock.sized(|size| size.x < 1.15 && size.z < 1.15 && size.y > 0.1));
    let sized = Vec::from_iter(sized.into_iter().map(|pose| pose.right_at(0.5).front_at(0.5)));
    let both = |pose: Pose<'a>, side: f32| {
        let (a, land) = cut(pose, |along| [side, along])?;
        Some((a, cut(pose, |along| [along, side])?.0, land.colour))
    };
    let outers = Vec::from_iter(sized.iter().filter_map(|pose| both(*pose, 0.485)));
    let inners =
        Vec::from_iter(sized.iter().filter(|pose| pose.is_square()).filter_map(|pose| both(*pose, -0.485)));
    let rim = |pose: &Pose<'a>| {
        let (edge, land) = cut(*pose, |along| [0.485, along])?;
        let drop =
            -edge.1[0].map_or(edge.0.bounds()[0].y, |low| low - (edge.1[1].unwrap_or(low) - low) * 0.25);
        // Steps and slopes run down to the bottom of the piece, or to a slab of the ground below.
        let drop = if -edge.0.bounds()[0].y < drop * 1.45 { -edge.0.bounds()[0].y } else { drop };
        let is_low = |pose: &Pose<'_>, x: f32, z: f32| pose.top(x, z).is_none_or(|hit| hit.at < -drop * 0.65);
        let is_high =
            |pose: &Pose<'_>, x: f32, z: f32| pose.top(x, z).is_some_and(|hit| hit.at.abs() < drop * 0.2);
        let is_even = unlike(&edge, &cut(*pose, |along| [-0.485, along])?.0, drop) < 1.1;
        if !(drop > 0.1 && is_even && is_low(&edge.0, 0.0, -0.485) && is_high(&edge.0, 0.0, 0.485)) {
            return None;
        }
        let best = |all: &[(Cut<'a>, Cut<'a>, Colour)], is_inner: bool| {
            let suited = all.iter().filter_map(|(a, b, colour)| {
                let pose = a.0;
                let sides = [(0.485, -0.485), (-0.485, 0.485)];
                let corners = is_low(&pose, -0.485, -0.485)
                    && is_high(&pose, 0.485, 0.485)
                    && sides
                        .iter()
                        .all(|&(x, z)| if is_inner { is_high(&pose, x, z) } else { is_low(&pose, x, z) });
                let error = unlike(a, &edge, drop).max(unlike(b, &edge, drop));
                let is_as_tall = (pose.size().y - edge.0.size().y).abs() < 0.05;
                (corners && is_as_tall && error < 1.6 && colour.is_like(land.colour))
                    .then_some((grade(error, 0.5), pose))
            });
            suited.min_by_key(|(error, pose)| (*error, pose.piece.fuss())).map(|(_, pose)| pose)
        };
        Some(Rim {
            edge: edge.0,
            outer: best(&outers, false)?,
            inner: best(&inners, true)?,
            drop,
            colour: land.colour,
        })
    };
    sized.iter().filter(|pose| is_one(pose.size().x)).filter_map(rim).collect()
}

fn side_colour(pose: &Pose<'_>) -> Option<Colour> {
    Colour::commonest(pose.view(Vec3::Z, 5).into_iter().flatten().map(|hit| hit.colour))
}

/// A block with one corner cut off, toward -X and -Z.
fn chamfered<'a>(stock: &Stock<'a>, full: &Pose<'a>, top: Surface) -> Option<Pose<'a>> {
    let (size, reach) = (full.size(), full.size().x / 2.0);
    let sized = stock.sized(|own| {
        (own.y - size.y).abs() < 0.02
            && (0.975..size.x + 0.01).contains(&own.x.min(own.z))
            && own.x.max(own.z) < size.x + 0.01
    });
    let blocks = sized.map(|pose| pose.right_at(reach).front_at(reach)).filter(|pose| {
        let is_land = |[x, z]: [f32; 2]| {
            pose.top(x, z)
                .is_some_and(|hit| (hit.at - top.height).abs() < 0.03 && hit.colour.is_like(top.colour))
        };
        pose.top(-0.47, -0.47).is_none()
            && [[0.45, 0.45], [0.45, -0.38], [-0.38, 0.45]].into_iter().all(is_land)
    });
    blocks
        .min_by_key(|pose| (grade(1.0 - pose.cover(Vec3::Z), 0.1), pose.piece.fuss()))
        .map(|pose| pose.lifted(-top.height))
}

pub(super) fn find<'a>(stock: &mut Stock<'a>) -> Vec<Plateau<'a>> {
    let is_block = |(pose, top): &(Pose<'_>, Surface)| top.plain > 0.95 && pose.size().y - top.height < 0.02;
    let mut blocks = Vec::from_iter(stock.slabs().filter(is_block));
    blocks.sort_by_key(|(pose, top)| {
        let cover = mean([Vec3::X, Vec3::Z].map(|from| pose.cover(from)));
        (
            !top.colour.is_green(),
            grade((top.height - 1.0).abs(), 0.05),
            grade(1.0 - cover, 0.05),
            pose.piece.fuss(),
        )
    });
    let (rims, mut plateaus) = (rims(stock), Vec::<Plateau<'_>>::new());
    for &(pose, top) in &blocks {
        let side = side_colour(&pose).unwrap_or(top.colour);
        // Walls have edges and corners too, but land has a top of another colour than its sides.
        let is_layered = !side.is_like(top.colour);
        let is_land = is_layered || top.colour.is_green() || pose.piece.name.has(LAND);
        if !is_land || !stock.has(&pose) || plateaus.iter().any(|own| own.colour.is_like(top.colour)) {
            continue;
        }
        let (full, is_as_tall) =
            (pose.lifted(-top.height), |height: f32, other: f32| (height / other - 1.0).abs() < 0.1);
        let is_slope = |rim: &Rim<'_>| rim.drop < -rim.edge.bounds()[0].y * 0.8 || rim.edge.size().z > 0.9;
        let suited = rims.iter().filter(|rim| stock.has(&rim.edge) && rim.colour.is_like(top.colour));
        let suited = suited
            .filter(|rim| is_as_tall(rim.drop, top.height) || is_slope(rim) && top.height < rim.drop * 1.1);
        let under = blocks
            .iter()
            .find(|(_, own)| is_layered && own.colour.is_like(side) && is_as_tall(own.height, top.height));
        let under = under.map(|(pose, top)| pose.lifted(-top.height));
        let plateau = if let Some(&rim) = suited.min_by_key(|rim| (is_slope(rim), rim.edge.piece.fuss())) {
            let bare = rims
                .iter()
                .filter(|own| is_layered && own.colour.is_like(side) && is_as_tall(own.drop, rim.drop));
            let bare = bare.min_by_key(|own| {
                (grade((own.edge.size().z - rim.edge.size().z + 0.05).abs(), 0.08), own.edge.piece.fuss())
            });
            Plateau {
                full,
                colour: top.colour,
                top: rim,
                below: (under, bare.copied().filter(|_| !is_slope(&rim))),
            }
        } else {
            let outer = chamfered(stock, &pose, top);
            if top.height < 0.4
                || !is_layered
                || !top.colour.is_green() && outer.is_none() && !pose.piece.name.has(LAND)
            {
                continue;
            }
            let whole =
                |block, outer| Rim { edge: block, outer, inner: block, drop: top.height, colour: top.colour };
            let rim = whole(full, outer.unwrap_or(full));
            Plateau {
                full,
                colour: top.colour,
                top: rim,
                below: (under, under.map(|under| whole(under, under))),
            }
        };
        // What is left of a cliff's colour must not be taken for the walls of a room.
        let is_cliff = |own: &Pose<'_>| {
            is_layered
                && is_as_tall(own.size().y, top.height)
                && !own.piece.name.has("wall")
                && side_colour(own).is_some_and(|own| own.distance(side) < 0.03)
        };
        let rims =
            [plateau.top].into_iter().chain(plateau.below.1).flat_map(|rim| [rim.edge, rim.outer, rim.inner]);
        let cliffs = stock.free().filter(|own| own.size().x.min(own.size().z) < 0.5 && is_cliff(own));
        Vec::from_iter(rims.chain(cliffs)).iter().for_each(|pose| stock.take(pose));
        plateaus.push(plateau);
    }
    plateaus
}

impl<'a> Plateau<'a> {
    /// How far one level rises, and the piece that says so.
    pub(super) fn rise(&self) -> (f32, Pose<'a>) {
        (self.top.drop, self.top.edge)
    }

    /// Whether it has pieces of its own for the rim.
    pub(super) fn has_rim(&self) -> bool {
        self.top.edge.piece.kind != self.full.piece.kind
    }
}

pub(super) fn lay_out(plan: &mut Plan, plateaus: &[Plateau<'_>]) {
    for plateau in plateaus {
        let style = plan.style_name("plateau", plateau.full.piece, plateaus[0].full.piece);
        let (height, rim) = (plan.height(), plateau.top);
        let stretch = Some(height / rim.drop).filter(|stretch| (stretch - 1.0).abs() > 0.02).unwrap_or(1.0);
        let mut table = |name: &str, full: Option<Pose<'_>>, rim: Option<Rim<'_>>| {
            let rim = rim
                .into_iter()
                .flat_map(|rim| [("edge", rim.edge), ("outer", rim.outer), ("inner", rim.inner)]);
            let is_full = |pose: &Pose<'_>| full.is_some_and(|full| full.piece.kind == pose.piece.kind);
            let roles = full.map(|full| ("full", full)).into_iter().chain(rim).filter_map(|(key, pose)| {
                let traits = if is_full(&pose) {
                    Traits::new("land", &["ground"]).collision("box")
                } else {
                    Traits::new("land", &[])
                };
                let pose = pose.scaled(Vec3::new(1.0, stretch, 1.0)).lifted(height);
                plan.role(&format!("{style} {name}"), key, [pose], &traits)
            });
            Keys::from_iter(roles)
        };
        let (top, below) =
            (table("top", Some(plateau.full), Some(rim)), table("below", plateau.below.0, plateau.below.1));
        // A slope cannot stand on another.
        let is_sloped = plateau.has_rim() && rim.edge.size().z > 0.9;
        plan.style(&style, "corners", &Keys::from_iter(is_sloped.then(|| ("inset", "1".into()))));
        plan.style_table(&style, "top", &top);
        if !below.is_empty() {
            plan.style_table(&style, "below", &below);
        }
    }
}
