//! From a face to triangles.

use glam::DVec3;

/// Its length is twice the polygon's area.
pub(super) fn normal(corners: &[DVec3]) -> DVec3 {
    corners.windows(2).map(|pair| (pair[0] - corners[0]).cross(pair[1] - corners[0])).sum()
}

/// Sets `triangles` to places in `corners`, three for each. They wind as the polygon does, which may be concave.
pub(super) fn triangulate(corners: &[DVec3], normal: DVec3, triangles: &mut Vec<u32>) {
    let faces_out = |places: [u32; 3]| {
        let [a, b, c] = places.map(|place| corners[place as usize]);
        (b - a).cross(c - a).dot(normal) >= 0.0
    };
    triangles.clear();
    triangles.extend((2..corners.len() as u32).flat_map(|last| [0, last - 1, last]));
    if triangles.as_chunks().0.iter().copied().all(faces_out) {
        return;
    }
    let (across, up) = normal.normalize_or(DVec3::Y).any_orthonormal_pair();
    let flat = corners.iter().map(|corner| [across, up].map(|axis| (*corner - corners[0]).dot(axis)));
    earcut::Earcut::new().earcut(flat, &[], triangles);
    for triangle in triangles.as_chunks_mut().0 {
        if !faces_out(*triangle) {
            triangle.swap(1, 2);
        }
    }
}
