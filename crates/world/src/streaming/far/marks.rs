//! The roads, rivers and buildings of a far chunk: squares that lie on its ground, and boxes that stand on it.

use super::land::Land;
use super::looks::Palette;
use super::mesh::{CORNERS, Mesh, SIDES};
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use std::collections::BTreeMap;
use tilecraft_brush::far::{Build, Coarse, Mark};
use tilecraft_grid::{Loose, Tile};

/// A far chunk has no more marks than this for each of its samples. A town is drawn coarser to keep to it.
const MOST_PER_SAMPLE: usize = 3;

/// The one that stands for each square, by its steps from the low corner, and the side of the squares.
fn gather(coarse: &Coarse) -> (BTreeMap<[i32; 2], Mark>, i32) {
    let (min, mut grain) = (coarse.columns().min(), coarse.grain() as i32);
    loop {
        let mut marks = BTreeMap::new();
        for mark in coarse.marks() {
            let own = marks
                .entry([mark.column.x - min.x, mark.column.z - min.z].map(|own| own / grain))
                .or_insert(*mark);
            *own = if mark.weight() > own.weight() { *mark } else { *own };
        }
        if marks.len() <= MOST_PER_SAMPLE * coarse.samples.len() {
            return (marks, grain);
        }
        grain *= 2;
    }
}

/// A box that is seen from above and from its sides.
struct Block {
    low: Vec3,
    high: Vec3,
    /// Whether it fills just its own square.
    is_square: bool,
}

/// Adds them to `mesh`, and returns the tiles that show as their own models, each with the low corner of its cell.
pub(super) fn add(
    coarse: &Coarse,
    (land, floor): (&Land, i64),
    palette: &mut Palette<'_>,
    mesh: &mut Mesh,
) -> Vec<(Vec3, Loose)> {
    let ((marks, grain), min) = (gather(coarse), coarse.columns().min());
    let (mut models, mut blocks) = (Vec::new(), BTreeMap::<_, (Block, Option<Tile>, Tile)>::new());
    for (&square, &Mark { column, top, build }) in &marks {
        let (look, low) = (palette.of(top.tile), (IVec2::from(square) * grain).as_vec2());
        let (high, middle) = (low + grain as f32, low + grain as f32 / 2.0);
        let corners = CORNERS.map(|[x, z]| low + Vec2::new(x as f32, z as f32) * grain as f32);
        let cell = Vec3::new(
            (column.x - min.x) as f32,
            (i64::from(top.y) - floor) as f32,
            (column.z - min.z) as f32,
        );
        let Build::Solid { side, depth } = build else {
            let lift = 0.04 + 0.02 * coarse.spacing() as f32;
            let lying =
                |own: Vec2| Vec3::new(own.x, land.surface_at(middle, own).unwrap_or(cell.y) + lift, own.y);
            mesh.quad(corners.map(lying), look.top, u8::MAX);
            continue;
        };
        let turned = |point: Vec3| {
            cell + 0.5 + Vec3::from(top.tile.orientation().apply((point - Vec3::Y / 2.0).to_array()))
        };
        let [from, to] = [look.low, look.high].map(turned);
        let (from, to) = (from.min(to), from.max(to));
        let grounds = corners.into_iter().filter_map(|own| land.ground_at(middle, own));
        let ground = grounds.reduce(f32::min).filter(|_| depth.is_none());
        let bottom = ground.map_or(cell.y - depth.unwrap_or(0) as f32, |ground| ground - 1.0);
        let surface = land.surface_at(middle, middle).filter(|_| depth.is_none());
        if look.is_model && grain == 1 {
            if surface.is_none_or(|surface| to.y > surface - 1.0) {
                models.push((cell, top.tile.into()));
            }
            let block = Block {
                low: Vec3::new(low.x, bottom, low.y),
                high: Vec3::new(high.x, from.y, high.y),
                is_square: true,
            };
            blocks
                .extend((from.y > surface.unwrap_or(bottom) + 0.5).then_some((square, (block, None, side))));
            continue;
        }
        // Coarse ground may lie higher or lower than the real ground, and a building keeps its height above it.
        let roof = match surface.zip(land.sampled_height(middle)).filter(|_| look.is_model) {
            Some((surface, sampled)) => surface + (to.y - sampled).max(to.y - from.y),
            None => to.y,
        };
        let is_square = (to - from).xz().max_element() < grain as f32 + 0.9;
        let [low, high] = if is_square { [low, high] } else { [from.xz(), to.xz()] };
        let block =
            Block { low: Vec3::new(low.x, bottom, low.y), high: Vec3::new(high.x, roof, high.y), is_square };
        let shows = surface.is_none_or(|surface| roof > surface + if look.is_model { 0.0 } else { 1.0 });
        blocks.extend(shows.then_some((square, (block, Some(top.tile), side))));
    }
    for (&[x, z], (Block { low, high, is_square }, top, side)) in &blocks {
        let corners = CORNERS.map(|[x, z]| Vec3::new([low.x, high.x][x], high.y, [low.z, high.z][z]));
        let side = palette.of(*side).side;
        mesh.quad(corners, top.map_or(side, |tile| palette.of(tile).top), u8::MAX);
        for (number, [dx, dz]) in SIDES.into_iter().enumerate() {
            let next = blocks.get(&[x + dx, z + dz]).map(|own| &own.0);
            let hides = |next: &&Block| *is_square && next.is_square && next.low.y <= low.y + 1.0;
            let bottom = next.filter(hides).map_or(low.y, |next| next.high.y.max(low.y));
            mesh.wall([corners[number], corners[(number + 1) % 4]], bottom, side);
        }
    }
    models
}
