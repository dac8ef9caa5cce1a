//! Tiles as they look from afar: a box and two colours.

use crate::WorldView;
use glam::{Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use std::sync::{Mutex, PoisonError};
use tilecraft_grid::{Face, Orientation, Tile};
use tilecraft_tileset::Model;

/// Red, green and blue, each the square of its sRGB value, which mixes much as light does.
pub(super) type Light = Vec3;

pub(super) fn light([red, green, blue, _]: [u8; 4]) -> Light {
    let colour = Vec3::from([red, green, blue].map(f32::from));
    colour * colour
}

pub(super) fn colour(light: Light, opacity: u8) -> [u8; 4] {
    let [red, green, blue] = light.to_array().map(|own| (own.sqrt() + 0.5) as u8);
    [red, green, blue, opacity]
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Look {
    pub(super) top: Light,
    pub(super) side: Light,
    pub(super) opacity: u8,
    /// Around it when it is unturned, from the middle of its cell's bottom face.
    pub(super) low: Vec3,
    pub(super) high: Vec3,
    /// Whether it can be an instance.
    pub(super) is_model: bool,
}

/// Those that a stream's jobs have worked out, for one state of the models and the materials.
#[derive(Default)]
pub(super) struct Looks(Mutex<FxHashMap<Tile, Look>>);

/// One job's own copies, which take no lock.
pub(super) struct Palette<'a> {
    view: &'a WorldView,
    shared: &'a Looks,
    own: FxHashMap<Tile, Look>,
}

impl<'a> Palette<'a> {
    pub(super) fn new(view: &'a WorldView, shared: &'a Looks) -> Self {
        Self { view, shared, own: FxHashMap::default() }
    }

    pub(super) fn of(&mut self, tile: Tile) -> Look {
        *self.own.entry(tile).or_insert_with(|| {
            let all = || self.shared.0.lock().unwrap_or_else(PoisonError::into_inner);
            let is_cube = self.view.kinds().get(tile.kind()).is_some_and(|kind| kind.cube().is_some());
            let tile = if is_cube { tile } else { tile.with_orientation(Orientation::IDENTITY) };
            let known = all().get(&tile).copied();
            let look = known.unwrap_or_else(|| look(self.view, tile));
            *all().entry(tile).or_insert(look)
        })
    }
}

fn look(view: &WorldView, tile: Tile) -> Look {
    let (kinds, plain) = (view.kinds(), view.colour(tile));
    let kind = kinds.get(tile.kind());
    let low = Vec3::new(-0.5, 0.0, -0.5);
    let high = low + Vec3::from(kind.map_or([1; 3], |kind| kind.footprint).map(f32::from));
    let solid = Look { top: light(plain), side: light(plain), opacity: plain[3], low, high, is_model: false };
    if let Some(kind) = kind.filter(|kind| kind.is_voxel() || kind.block().is_some()) {
        let side =
            kind.cube().and_then(|cube| kinds.material(cube.turned(tile.orientation()).material(Face::PosZ)));
        return Look { side: side.map_or(solid.side, |own| light(own.colour)), ..solid };
    }
    let model = view.model(tile);
    let Some([low, high]) = model.bounds().map(|ends| ends.map(Vec3::from)) else { return solid };
    // Only the middle counts, lest kerbs and banks outweigh a road or a brook.
    let shares = [0.38, 0.46, 0.55, 0.63];
    let points =
        shares.into_iter().flat_map(|x| shares.map(|z| low.xz() + (high - low).xz() * Vec2::new(x, z)));
    let tops = Vec::from_iter(points.filter_map(|point| seen_from_above(&model, point)));
    let top = if tops.is_empty() { solid.top } else { tops.iter().sum::<Light>() / tops.len() as f32 };
    let side = model.mean_colour(|[_, y, _]| y <= low.y.midpoint(high.y)).map_or(solid.side, light);
    Look { top, side, low, high, is_model: true, ..solid }
}

fn seen_from_above(model: &Model, point: Vec2) -> Option<Light> {
    let height = |corners: [[f32; 3]; 3]| {
        let [a, b, c] = corners.map(Vec3::from);
        let weights =
            [(b, c), (c, a), (a, b)].map(|(from, to)| (to.xz() - point).perp_dot(from.xz() - point));
        let whole: f32 = weights.iter().sum();
        let is_inside = whole > 0.0 && weights.iter().all(|own| *own >= 0.0);
        is_inside.then(|| (Vec3::new(a.y, b.y, c.y).dot(weights.into()) / whole, (a + b + c) / 3.0))
    };
    let (_, middle) = model.triangles().filter_map(height).max_by(|a, b| a.0.total_cmp(&b.0))?;
    model.mean_colour(|own| middle.abs_diff_eq(own.into(), 1e-4)).map(light)
}
