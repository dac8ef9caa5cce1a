//! Tilecraft's orientations and matrices as Bevy's transforms.

use bevy::math::Affine3A;
use bevy::prelude::*;
use tilecraft::Orientation;
use tilecraft::stream::Matrix;

/// What a mirrored orientation does first. The rest of it is a rotation.
pub(crate) const MIRROR: Vec3 = Vec3::new(-1.0, 1.0, 1.0);

/// The orientation, less [`MIRROR`] if it is mirrored.
pub(crate) fn turn(orientation: Orientation) -> Mat3 {
    let matrix = Mat3::from(orientation);
    if orientation.is_mirrored() { matrix * Mat3::from_diagonal(MIRROR) } else { matrix }
}

pub(crate) fn affine(rows: Matrix) -> Affine3A {
    Affine3A::from_cols_array_2d(&std::array::from_fn(|column| rows.map(|row| row[column])))
}

/// Where a tile with an entity of its own stands, from its cell's low corner: at its model's origin, turned
/// with it, and neither scaled nor mirrored, so that the game's children and bodies are undistorted.
pub(crate) fn stand(orientation: Orientation, cell_size: Vec3) -> Affine3A {
    let foot = Vec3::splat(0.5) + Vec3::from(orientation.apply([0.0, -0.5, 0.0]));
    Affine3A::from_mat3_translation(turn(orientation), foot * cell_size)
}

/// The same, from the low corner of its chunk.
pub(crate) fn stand_in_chunk(
    cell: tilecraft::grid::LocalPos,
    orientation: Orientation,
    cell_size: Vec3,
) -> Affine3A {
    Affine3A::from_translation(UVec3::from(cell).as_vec3() * cell_size) * stand(orientation, cell_size)
}

/// `affine` must not shear.
pub(crate) fn transform(affine: Affine3A) -> Transform {
    let (scale, rotation, translation) = affine.to_scale_rotation_translation();
    Transform { translation, rotation, scale }
}
