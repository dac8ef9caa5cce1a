//! Roofs. Each piece's top is compared with the surface that its role should have.

use super::pieces::Piece;
use super::plan::{Keys, Plan, Traits, number, quoted};
use super::pose::{Pose, across, is_one};
use super::shape::{Colour, mean, median};
use super::stock::{Stock, grade};
use glam::Vec3;

/// The height at X and Z, under a roof that rises by 1 in each cell.
type Form = fn(f32, f32) -> f32;

const FORMS: [(&str, Form); 6] = [
    ("slope", |_, z| z + 0.5),
    ("hip", |x, z| x.min(z) + 0.5),
    ("valley", |x, z| x.max(z) + 0.5),
    ("ridge", |x, _| 0.5 - x.abs()),
    ("ridge_end", |x, z| 0.5 - x.abs().max(-z)),
    ("peak", |x, z| 0.5 - x.abs().max(z.abs())),
];

/// A piece in the role that suits it best.
#[derive(Clone, Copy)]
struct Fit<'a> {
    key: &'static str,
    pose: Pose<'a>,
    /// In one cell.
    rise: f32,
    /// Of its top above the form's.
    thickness: f32,
    error: f32,
    colour: Colour,
}

impl<'a> Fit<'a> {
    fn new(pose: Pose<'a>, (key, form): (&'static str, Form)) -> Option<Self> {
        // Eaves hang over the low sides.
        let pose = match key {
            "slope" => Some(pose.front_at(0.5)).filter(|pose| is_one(pose.size().x))?,
            "hip" => pose.right_at(0.5).front_at(0.5),
            _ => pose,
        };
        let spots =
            across(6, 0.4).flat_map(|z| across(6, 0.39).map(move |x| Some((form(x, z), pose.top(x, z)?))));
        let spots = spots.collect::<Option<Vec<_>>>()?;
        let (due, high) = (mean(spots.iter().map(|spot| spot.0)), mean(spots.iter().map(|spot| spot.1.at)));
        let rise = mean(spots.iter().map(|(own, hit)| (own - due) * (hit.at - high)))
            / mean(spots.iter().map(|(own, _)| (own - due).powi(2)));
        // A lip at the eaves or a cap at the top must not make a slope seem steeper.
        let steps = spots.iter().zip(&spots[6..]).map(|(a, b)| (b.1.at - a.1.at) / (b.0 - a.0));
        let rise = if key == "slope" { median(steps)? } else { rise };
        let error = mean(spots.iter().map(|(own, hit)| (hit.at - high - (own - due) * rise).abs())) / rise;
        let colour = Colour::commonest(spots.iter().map(|spot| spot.1.colour))?;
        let thickness = high - due * rise;
        ((0.15..4.0).contains(&rise) && error < 0.045).then_some(Self {
            key,
            pose,
            rise,
            thickness,
            error,
            colour,
        })
    }

    /// Standing on what lies inside the cell, so that its eaves hang down.
    fn seated(self) -> Self {
        let inside = self.pose.around(|point| point.x.abs().max(point.z.abs()) < 0.505);
        let bottom = inside.map_or(0.0, |[low, _]| low.y).min(self.thickness);
        Self { pose: self.pose.lifted(-bottom), thickness: self.thickness - bottom, ..self }
    }
}

/// A piece as the `key` of a roof, and how far it rises, if it has that form at any turn. It is stretched to `rise`, if that is given.
pub(super) fn seat<'a>(pose: Pose<'a>, key: &str, rise: Option<f32>) -> Option<(Pose<'a>, f32)> {
    let form = FORMS.into_iter().find(|form| form.0 == key)?;
    let fits = pose.turns().into_iter().filter_map(|pose| Fit::new(pose, form));
    let fit = fits.min_by_key(|fit| grade(fit.error, 0.002))?.seated();
    let Some(rise) = rise.filter(|rise| (fit.rise / rise).ln().abs() > 0.12) else {
        return Some((fit.pose, fit.rise));
    };
    Some((fit.pose.scaled(Vec3::new(1.0, rise / fit.rise, 1.0)), rise))
}

pub(super) struct Roof<'a> {
    /// The slope comes first.
    fits: Vec<Fit<'a>>,
    flat: Option<Pose<'a>>,
}

pub(super) fn find<'a>(stock: &mut Stock<'a>) -> Vec<Roof<'a>> {
    let is_sized =
        |pose: &Pose<'_>| [pose.size().x, pose.size().z].iter().all(|side| (0.975..1.4).contains(side));
    let best = |pose: Pose<'a>| {
        let fits = pose
            .turns()
            .into_iter()
            .flat_map(|pose| FORMS.into_iter().filter_map(move |form| Fit::new(pose, form)));
        fits.min_by_key(|fit| grade(fit.error, 0.002))
    };
    let mut all = Vec::from_iter(stock.free().filter(is_sized).filter_map(best).map(Fit::seated));
    all.sort_by_key(|fit| (grade(fit.error, 0.02), fit.pose.piece.fuss()));
    let mut roofs = Vec::new();
    while let Some(&slope) = all.iter().find(|fit| fit.key == "slope") {
        let is_as_steep = |fit: &Fit<'_>| (fit.rise / slope.rise).ln().abs();
        let is_kin = |fit: &Fit<'_>| {
            fit.colour.is_like(slope.colour) && (fit.thickness - slope.thickness).abs() < 0.25
        };
        let mut fits = vec![slope];
        for (key, _) in &FORMS[1..] {
            let is_top = !matches!(*key, "hip" | "valley");
            let kin = all.iter().filter(|fit| {
                fit.key == *key && is_kin(fit) && is_as_steep(fit) < if is_top { 0.9 } else { 0.12 }
            });
            fits.extend(kin.min_by_key(|fit| grade(is_as_steep(fit), 0.15)).map(|fit| {
                // A kit's ridges are often made to stand alone, and are steeper and wider than its slopes.
                let (size, flatten) = (fit.pose.size(), slope.rise / fit.rise);
                let scale = if is_as_steep(fit) < 0.15 {
                    Vec3::ONE
                } else {
                    Vec3::new(1.0 / size.x, flatten, 1.0 / size.z)
                };
                Fit { pose: fit.pose.scaled(scale).lifted(slope.thickness - fit.thickness * scale.y), ..*fit }
            }));
        }
        all.retain(|fit| {
            !is_kin(fit)
                || fit.key == "slope" && is_as_steep(fit) > 0.12
                || fit.key != "slope" && is_as_steep(fit) > 0.12
        });
        if fits.iter().any(|fit| matches!(fit.key, "ridge" | "hip")) {
            let flats = stock.free().filter(|pose| pose.is_square() && pose.size().y < 0.2);
            let flats =
                flats.filter(|pose| pose.top(0.0, 0.0).is_some_and(|hit| hit.colour.is_like(slope.colour)));
            let roof = Roof { fits, flat: flats.min_by_key(|pose| pose.piece.fuss()) };
            roof.fits.iter().map(|fit| &fit.pose).chain(&roof.flat).for_each(|pose| stock.take(pose));
            roofs.push(roof);
        }
    }
    roofs
}

impl<'a> Roof<'a> {
    pub(super) fn piece(&self) -> &'a Piece<'a> {
        self.fits[0].pose.piece
    }

    pub(super) fn count(&self) -> usize {
        self.fits.len()
    }

    /// `wall` stands on the border, and is a cell tall.
    pub(super) fn keys(&self, plan: &mut Plan, style: &str, wall: Pose<'_>) -> Keys {
        let (slope, traits) = (self.fits[0], Traits::new("roof", &["building", "roof"]).collision("mesh"));
        let has = |key| self.fits.iter().any(|fit| fit.key == key);
        let has_closed_sides = slope.pose.look(Vec3::X, Vec3::new(0.0, slope.rise * 0.3, 0.3)).is_some();
        let is_gabled = !has("hip") || has_closed_sides && has("ridge");
        let rise = (slope.rise * 20.0).round() / 20.0;
        let rise =
            (if (rise / slope.rise - 1.0).abs() < 0.04 { rise } else { slope.rise } / plan.height()).min(4.0);
        let mut keys = vec![
            ("form", quoted(if is_gabled { "gabled" } else { "hipped" })),
            ("rise", number(rise).to_string()),
        ];
        let name = format!("{style} roof");
        keys.extend(self.fits.iter().filter_map(|fit| plan.role(&name, fit.key, [fit.pose], &traits)));
        keys.extend(plan.role(&name, "flat", self.flat, &traits));
        let gable = is_gabled.then(|| wall.scaled(Vec3::new(1.0, rise, 1.0)));
        keys.extend(plan.role(&name, "gable", gable, &Traits::new("gable", &["building"]).slot("wall_z")));
        keys
    }
}
