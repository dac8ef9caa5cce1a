//! Indexed triangles.

use crate::scene::{Random, Scene};
use std::collections::HashMap;
use tilecraft_cubegroup::*;
use tilecraft_grid::*;

fn busy_scene(side: u32, names: &[&str]) -> Scene {
    let mut scene = Scene::new([side; 3]);
    scene.scatter(&mut Random::new(9), CellBox::new([-4; 3], [side as i32 + 3; 3]), names);
    scene
}

fn triangulate(scene: &Scene, key: ChunkKey, options: MeshOptions, pass: Pass) -> Triangles {
    let mut mesh = Triangles::new();
    scene.mesh(key, options).triangulate(pass, scene.kinds.materials(), &mut mesh);
    mesh
}

#[test]
fn triangles_wind_with_their_normals_and_carry_their_materials() {
    let scene = busy_scene(12, &["die", "water", "ramp", "slab", "window"]);
    for pass in Pass::ALL {
        let mesh =
            triangulate(&scene, ChunkKey::ZERO, MeshOptions::GREEDY.with_ambient_occlusion(true), pass);
        assert!(!mesh.is_empty());
        assert_eq!(
            [mesh.normals.len(), mesh.uvs.len(), mesh.colours.len(), mesh.occlusion.len()],
            [mesh.positions.len(); 4]
        );
        assert_eq!(mesh.materials.len(), mesh.len());
        for (corners, material) in mesh.indices.as_chunks::<3>().0.iter().zip(&mesh.materials) {
            let ([a, b, c], first) = (corners.map(|i| mesh.positions[i as usize]), corners[0] as usize);
            let term = |i: usize, j: usize| (b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i]);
            let cross = [term(1, 2), term(2, 0), term(0, 1)];
            let length = cross.iter().map(|v| v * v).sum::<f32>().sqrt();
            assert!((0..3).all(|i| (cross[i] / length - mesh.normals[first][i]).abs() < 1e-5));
            assert_eq!(mesh.colours[first], scene.kinds.material(*material).unwrap().colour);
            assert_eq!(scene.is_transparent(*material), pass == Pass::Transparent);
        }
    }
}

#[test]
fn textures_are_one_a_cell_upright_and_not_mirrored() {
    let mesh =
        triangulate(&Scene::of_row(3, "stone stone"), ChunkKey::ZERO, MeshOptions::GREEDY, Pass::Opaque);
    for corners in mesh.indices.as_chunks::<3>().0 {
        let ([a, b, c], first) = (corners.map(|i| mesh.uvs[i as usize]), corners[0] as usize);
        // V points down, so anticlockwise on screen is a negative area.
        let cells = if mesh.normals[first][0] == 0.0 { 2.0 } else { 1.0 };
        assert_eq!((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]), -cells);
        assert!(mesh.normals[first][1] != 0.0 || a[1] == -mesh.positions[first][1]);
    }
}

#[test]
fn occlusion_has_no_seams_within_or_between_chunks() {
    let (scene, mut shades, mut shared) = (busy_scene(8, &["stone", "dirt"]), HashMap::new(), 0);
    for (key, _) in scene.map.chunks() {
        let mesh = triangulate(&scene, key, MeshOptions::GREEDY.with_ambient_occlusion(true), Pass::Opaque);
        let origin = scene.map.chunk_size().origin(key);
        for ((position, normal), shade) in mesh.positions.iter().zip(&mesh.normals).zip(&mesh.occlusion) {
            let vertex = ([0, 1, 2].map(|a| origin[a] + position[a] as i64), normal.map(|v| v as i8));
            let (first_key, first_shade) = *shades.entry(vertex).or_insert((key, *shade));
            assert_eq!(first_shade, *shade, "at {vertex:?}");
            shared += usize::from(first_key != key && *shade > 0);
        }
    }
    assert!(shared > 20, "only {shared} shaded vertices lie on a border");
}

#[test]
fn split_indices_name_the_same_vertices() {
    let scene = busy_scene(64, &["stone", "ramp", "slab"]);
    let mesh = triangulate(&scene, ChunkKey::ZERO, MeshOptions::CULLED, Pass::Opaque);
    let (mut indices, mut parts) = (vec![1], Vec::new());
    mesh.split_u16(&mut indices, &mut parts);
    assert!(parts.len() > 1 && parts.len() <= mesh.positions.len().div_ceil(65_530));
    let mut joined = Vec::new();
    for part in &parts {
        assert!(part.vertices.len() <= 65_535);
        assert!(indices[part.indices.clone()].iter().all(|i| usize::from(*i) < part.vertices.len()));
        joined
            .extend(indices[part.indices.clone()].iter().map(|i| u32::from(*i) + part.vertices.start as u32));
    }
    assert!(joined == mesh.indices);
    Triangles::new().split_u16(&mut indices, &mut parts);
    assert!(indices.is_empty() && parts.is_empty());
}
