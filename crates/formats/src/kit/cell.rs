//! The widths that a cell may have, and kits that have no square cell.

use super::pieces::Piece;
use super::plan::length;
use super::pose::Pose;
use super::shape::median;
use glam::{Vec2, Vec3, Vec3Swizzles};
use std::collections::BTreeSet;

/// How many widths are tried.
const TRIED: usize = 4;

/// Groups lengths that are within a hundredth of each other, and gives each group's size and middle, largest first.
fn commonest(mut lengths: Vec<f32>) -> Vec<(usize, f32)> {
    lengths.retain(|length| (1e-4..1e5).contains(length));
    lengths.sort_by(f32::total_cmp);
    let (mut groups, mut rest) = (Vec::new(), &lengths[..]);
    while let [first, ..] = rest {
        let group;
        (group, rest) = rest.split_at(rest.partition_point(|own| *own <= first * 1.01));
        groups.push((group.len(), group[group.len() / 2]));
    }
    groups.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
    groups
}

/// Whether it has a cut face at both ends of an axis, by which it could meet its neighbours.
fn tiles_along(pose: &Pose<'_>, axis: usize) -> bool {
    let half = pose.size()[axis] / 2.0;
    [-half, half].into_iter().all(|end| {
        let face = pose.around(|point| (point[axis] - end).abs() < half * 0.01);
        face.is_some_and(|[low, high]| {
            ((high - low) / pose.size().max(Vec3::splat(half * 0.1))).max_element() > 0.3
        })
    })
}

/// The lengths that the most pieces tile by, each with their number.
pub(super) fn widths(pieces: &[Piece<'_>]) -> Vec<(usize, f32)> {
    let (mut seen, mut lengths) = (BTreeSet::new(), Vec::new());
    for piece in pieces {
        let (pose, size) = (Pose::new(piece, 0, 1.0), piece.shape.size());
        let mut sides = [size.x.min(size.z), size.y, size.x.max(size.z)];
        // The same model in many colours counts once, and a tall one is less likely a tile.
        sides.iter_mut().for_each(|side| *side = length(*side));
        if seen.insert((sides.map(f32::to_bits), piece.shape.triangle_count)) && sides[1] < sides[2] * 4.0 {
            let is_long = |axis: usize| size[axis] > sides[2] * 0.99;
            lengths.extend(
                [0, 2].into_iter().any(|axis| is_long(axis) && tiles_along(&pose, axis)).then_some(sides[2]),
            );
        }
    }
    let mut widths = commonest(lengths);
    // Pieces a little longer than the usual ones only overhang.
    let all = widths.clone();
    widths.retain(|own| {
        all.iter().take(TRIED).all(|other| other.0 <= own.0 || (own.1 / other.1 - 1.0).abs() > 0.06)
    });
    widths.truncate(TRIED);
    // Among many props, the few pieces that tile may be outnumbered.
    let named = pieces.iter().filter(|piece| piece.name.has("wall floor straight road fence"));
    let named = commonest(named.map(|piece| piece.shape.width()).collect()).into_iter().next();
    widths.extend(named.filter(|(_, width)| widths.iter().all(|own| (own.1 / width - 1.0).abs() > 0.06)));
    widths
}

/// How far it is across its flats, if it is a hexagonal tile.
fn hexagon(piece: &Piece<'_>) -> Option<f32> {
    let (size, pose) = (piece.shape.size(), Pose::new(piece, 0, 1.0));
    let flats = size.x.min(size.z);
    if (flats / piece.shape.width() - 0.866).abs() > 0.03 {
        return None;
    }
    let pose = pose.turns()[usize::from(size.x > size.z)];
    let reach = |step: u8| {
        let way = Vec2::from_angle(f32::from(step) * std::f32::consts::FRAC_PI_6);
        pose.triangles().flatten().map(|point| point.xz().dot(way)).fold(0.0, f32::max) / flats
    };
    let is_regular = (0..12).all(|step| (reach(step) - if step % 2 == 0 { 0.5 } else { 0.577 }).abs() < 0.02);
    // A pine or a bolt may have six sides too.
    let is_slab = || pose.plan(3, flats * 0.3).iter().flatten().filter(|hit| hit.at < flats).count() > 6;
    (is_regular && is_slab()).then_some(flats)
}

/// How many hexagonal tiles of one size there are, and how far that is across its flats.
pub(super) fn hexagons(pieces: &[Piece<'_>]) -> Option<(usize, f32)> {
    commonest(pieces.iter().filter_map(hexagon).collect()).into_iter().next()
}

/// For models that do not tile: 1, unless they are plainly in another unit.
pub(super) fn round_width(pieces: &[Piece<'_>]) -> f32 {
    let usual = median(pieces.iter().map(|piece| piece.shape.width())).unwrap_or(1.0);
    if (0.1..5.0).contains(&usual) || usual < 1e-4 {
        1.0
    } else {
        10f32.powi(usual.log10().round().min(5.0) as i32)
    }
}
