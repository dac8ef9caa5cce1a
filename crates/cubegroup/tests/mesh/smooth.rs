//! The smooth surface is closed across chunks, at any mix of levels.

use std::collections::BTreeMap;
use tilecraft_cubegroup::{Instructions, SmoothCell, SmoothMesh, SmoothMesher};
use tilecraft_grid::{CellBox, ChunkSize, Fill};

/// The triangles of the chunks that cover 0 to 40, in steps of 1/1024 of a cell.
fn surface(
    size: [u32; 3],
    level: impl Fn(usize) -> u8,
    cell: impl Fn([i32; 3]) -> SmoothCell,
) -> Vec<[[i32; 3]; 3]> {
    let (mut mesher, mut mesh, mut all) = (SmoothMesher::new(), SmoothMesh::default(), Vec::new());
    let chunks = CellBox::new([0; 3], size.map(|side| 40 / side as i32));
    for (number, key) in chunks.iter().enumerate() {
        let origin: [i32; 3] = std::array::from_fn(|i| key.to_array()[i] * size[i] as i32);
        let [xs, ys, zs] = [0, 1, 2].map(|i| {
            let border = SmoothMesher::BORDER[i] as i32;
            origin[i] - border..origin[i] + size[i] as i32 + border
        });
        let mut cells = Vec::new();
        for (y, z) in ys.flat_map(|y| zs.clone().map(move |z| (y, z))) {
            cells.extend(xs.clone().map(|x| cell([x, y, z])));
        }
        mesher.mesh(&cells, ChunkSize::try_from(size).unwrap(), level(number), &mut mesh).unwrap();
        for instructions in Instructions::available() {
            let (mut other, size) = (SmoothMesh::default(), ChunkSize::try_from(size).unwrap());
            SmoothMesher::with_instructions(instructions)
                .mesh(&cells, size, level(number), &mut other)
                .unwrap();
            assert!(other == mesh, "{instructions:?} differs in {key}");
        }
        assert!(mesh.normals.iter().all(|n| (n.iter().map(|v| v * v).sum::<f32>() - 1.0).abs() < 1e-3));
        let fine = |at: [f32; 3]| [0, 1, 2].map(|i| (at[i] * 1024.0).round() as i32 + origin[i] * 1024);
        all.extend(mesh.corners().map(|corners| corners.map(fine)));
    }
    all
}

/// A ball of two materials with a cave inside.
fn hollow_ball([x, y, z]: [i32; 3]) -> SmoothCell {
    let from_middle = f64::from((x - 19).pow(2) + (y - 20).pow(2) + (z - 18).pow(2)).sqrt();
    match ((15.0 - from_middle).min(from_middle - 6.0) * 15.0) as i32 {
        ..=0 => SmoothCell::EMPTY,
        steps => SmoothCell::new((x > y).into(), Fill::new(steps.min(15) as u8)),
    }
}

#[test]
fn a_hollow_ball_is_closed_in_chunks_of_any_size_and_level() {
    for size in [[32, 32, 32], [8, 8, 8], [5, 3, 7], [41, 41, 41]] {
        let counts = [0, 1, 4].map(|mix| {
            let triangles =
                surface(size, |number| if mix == 4 { number as u8 % 4 } else { mix }, hollow_ball);
            let mut sides = BTreeMap::<_, i32>::new();
            for (a, b) in triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]) {
                *sides.entry((a.min(b), a.max(b))).or_default() += a.cmp(&b) as i32;
            }
            sides.retain(|_, open| *open != 0);
            assert_eq!(sides.first_key_value(), None, "{size:?} at {mix}: {} open sides", sides.len());
            triangles.len()
        });
        assert!(counts[0] > 5000 && (size[0] < 32 || 2 * counts[1] < counts[0]), "{size:?}: {counts:?}");
    }
}

#[test]
fn level_ground_lies_at_its_fill() {
    for steps in 1..=15 {
        let ground = |[_, y, _]: [i32; 3]| match y {
            ..8 => SmoothCell::new(0, Fill::FULL),
            8 => SmoothCell::new(0, Fill::new(steps)),
            _ => SmoothCell::EMPTY,
        };
        let (triangles, wanted) = (surface([8; 3], |_| 0, ground), 8 * 1024 + i32::from(steps) * 1024 / 15);
        assert_eq!(triangles.len(), 2 * 48 * 48);
        assert!(triangles.as_flattened().iter().all(|at| at[1].abs_diff(wanted) <= 2), "{steps} steps");
    }
}

#[test]
fn a_slanting_border_between_materials_is_straight() {
    let size = ChunkSize::new(16, 2, 16).unwrap();
    let cell = |i: i32| match (i % 18, i / 18 % 18, i / (18 * 18)) {
        (x, z, ..3) => SmoothCell::new((x > z).into(), Fill::FULL),
        _ => SmoothCell::EMPTY,
    };
    let mut mesh = SmoothMesh::default();
    SmoothMesher::new().mesh(&Vec::from_iter((0..18 * 18 * 6).map(cell)), size, 0, &mut mesh).unwrap();
    assert_eq!(mesh.triangles.len(), 2 * 16 * 16);
    for (corners, material) in mesh.corners().zip(&mesh.materials) {
        let side = if material.0 == 1 { 1.0 } else { -1.0 };
        assert!(corners.iter().all(|[x, y, z]| side * (x - z - 0.5) > -0.06 && *y == 1.0), "{corners:?}");
    }
}
