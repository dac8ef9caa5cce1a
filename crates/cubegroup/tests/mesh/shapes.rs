//! Shaped cubes: a face goes only if it has no area or is really covered.

use crate::scene::{Random, Scene};
use tilecraft_cubegroup::*;
use tilecraft_grid::*;

type Triangle = [[f32; 3]; 3];

fn triangles(scene: &Scene) -> Vec<Triangle> {
    let mut mesh = Triangles::new();
    scene.mesh(ChunkKey::ZERO, MeshOptions::CULLED).triangulate(
        Pass::Opaque,
        scene.kinds.materials(),
        &mut mesh,
    );
    mesh.indices
        .as_chunks()
        .0
        .iter()
        .map(|corners: &[u32; 3]| corners.map(|i| mesh.positions[i as usize]))
        .collect()
}

fn random_shape(scene: &mut Scene, random: &mut Random, name: &str) -> Tile {
    scene.add_shape(name, 0, |corner| {
        corner.map(|v| if random.below(5) == 0 { random.below(5) as u8 } else { v })
    })
}

/// Whether a triangle in a plane across x holds a point of that plane.
fn holds(triangle: &Triangle, [x, y, z]: [f32; 3]) -> bool {
    let sides = [0, 1, 2].map(|i| {
        let (a, b) = (triangle[i], triangle[(i + 1) % 3]);
        (b[1] - a[1]) * (z - a[2]) - (b[2] - a[2]) * (y - a[1])
    });
    triangle.iter().all(|corner| corner[0] == x)
        && (sides.iter().all(|s| *s >= 0.0) || sides.iter().all(|s| *s <= 0.0))
}

#[test]
fn a_face_is_hidden_only_where_its_neighbour_covers_all_of_it() {
    let (mut random, mut hidden) = (Random::new(3), 0);
    for _ in 0..1_500 {
        let mut scene = Scene::new([4; 3]);
        let pair = [([1, 1, 1], "a"), ([2, 1, 1], "b")]
            .map(|(at, name)| (at, random_shape(&mut scene, &mut random, name)));
        let alone = pair.map(|(at, tile)| {
            scene.map.set(at, tile);
            let seen = triangles(&scene);
            scene.map.remove(at);
            seen
        });
        scene.map.extend(pair);
        let together = triangles(&scene);
        for (own, other) in [(&alone[0], &alone[1]), (&alone[1], &alone[0])] {
            for gone in own.iter().filter(|triangle| !together.contains(triangle)) {
                hidden += 1;
                for (i, j) in (0..=16).flat_map(|i| (0..=16 - i).map(move |j| (i as f32, j as f32))) {
                    let point = [0, 1, 2]
                        .map(|a| (gone[0][a] * i + gone[1][a] * j + gone[2][a] * (16.0 - i - j)) / 16.0);
                    assert!(
                        other.iter().any(|triangle| holds(triangle, point)),
                        "{gone:?} is open at {point:?}"
                    );
                }
            }
        }
    }
    assert!(hidden > 200, "only {hidden} triangles were hidden");
}

/// Six times the volume that triangles enclose.
fn volume(triangles: &[Triangle]) -> f32 {
    let det = |[a, b, c]: &Triangle| {
        (0..3)
            .map(|i| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3]))
            .sum::<f32>()
    };
    triangles.iter().map(det).sum()
}

#[test]
fn a_shape_has_one_volume_in_every_orientation() {
    let mut random = Random::new(4);
    for round in 0..30 {
        let mut scene = Scene::new([4; 3]);
        let tile = if round == 0 { scene.tile("ramp") } else { random_shape(&mut scene, &mut random, "a") };
        let volumes = Vec::from_iter(Orientation::all().map(|turn| {
            scene.map.set([1; 3], tile.turned(turn));
            volume(&triangles(&scene))
        }));
        assert_eq!(volumes, [if round == 0 { 3.0 } else { volumes[0] }; 48]);
    }
}

#[test]
fn faces_of_no_area_are_dropped() {
    let count = |moved: fn([u8; 3]) -> [u8; 3]| {
        let mut scene = Scene::new([4; 3]);
        let tile = scene.add_shape("a", 0, moved);
        scene.map.set([1; 3], tile);
        (scene.count(MeshOptions::GREEDY), triangles(&scene).len())
    };
    assert_eq!(count(|_| [2; 3]), (0, 0));
    assert_eq!(count(|[x, _, _]| [x, 2, 2]), (0, 0));
    assert_eq!(count(|[x, _, z]| [x, 0, z]), (2, 4));
    assert_eq!(count(|corner| if corner[1] == 4 { [2, 4, 2] } else { corner }), (5, 6));
}

#[test]
fn a_transparent_shape_is_in_its_own_pass_and_hides_no_stone() {
    let mut scene = Scene::of_row(3, "stone");
    let puddle = scene.add_shape("puddle", 6, |[x, y, z]| [x, y / 4, z]);
    scene.map.set([3, 6, 5], puddle);
    let quads = scene.mesh(ChunkKey::ZERO, MeshOptions::GREEDY);
    assert_eq!(
        [quads.packed(Pass::Opaque).len(), quads.shaped(Pass::Transparent).len(), quads.len()],
        [6, 5, 11]
    );
}

#[test]
fn corners_that_stayed_are_shaded_like_those_of_plain_cubes() {
    let mut scene = Scene::of_row(3, "slab");
    scene.map.fill(CellBox::new([0, 4, 0], [9, 4, 9]), scene.tile("stone")).unwrap();
    let quads = scene.mesh(ChunkKey::ZERO, MeshOptions::GREEDY.with_ambient_occlusion(true));
    for face in quads.shaped(Pass::Opaque) {
        assert_eq!(face.occlusion, face.corners.map(|[_, y, _]| if y == 0 { 2 } else { 0 }));
    }
    assert_eq!(quads.shaped(Pass::Opaque).len(), 5);
}
