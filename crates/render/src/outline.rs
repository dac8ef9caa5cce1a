//! Parts that are turned inside out around others, as a cartoon's outline is. Only their far side is drawn, so they
//! must not keep the light from what shows in front of it.

use glam::Vec3;
use tilecraft::{Model, Part};

/// The most of a shell's area that may be missing, as under something that stands on the ground.
const OPENNESS: f32 = 0.25;

fn bounds(part: &Part) -> [Vec3; 2] {
    let points = part.positions.iter().copied().map(Vec3::from);
    points.fold([Vec3::MAX, Vec3::MIN], |[low, high], point| [low.min(point), high.max(point)])
}

fn is_inside_out(part: &Part, middle: Vec3) -> bool {
    let (mut volume, mut area, mut gap) = (0.0, 0.0, Vec3::ZERO);
    for corners in part.indices.as_chunks::<3>().0 {
        let [a, b, c] = corners.map(|index| Vec3::from(part.positions[index as usize]) - middle);
        let facing = (b - a).cross(c - a);
        (volume, area, gap) = (volume + a.dot(facing), area + facing.length(), gap + facing);
    }
    volume < 0.0 && gap.length() <= OPENNESS * area
}

/// For each part of a model, whether it casts shadows.
pub(crate) fn casts_shadows(model: &Model) -> Vec<bool> {
    let boxes = Vec::from_iter(model.parts.iter().map(bounds));
    let casts = |(part, &[low, high]): (&Part, &[Vec3; 2])| {
        let is_within =
            |own: &[Vec3; 2]| *own != [low, high] && (own[0].cmpge(low) & own[1].cmple(high)).all();
        part.material.double_sided || !boxes.iter().any(is_within) || !is_inside_out(part, low.midpoint(high))
    };
    model.parts.iter().zip(&boxes).map(casts).collect()
}
