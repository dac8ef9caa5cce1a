//! Levels of detail meet without holes.

use crate::scene::{Random, Scene};
use std::collections::HashSet;
use tilecraft_cubegroup::*;
use tilecraft_grid::*;

/// Floods the world from outside without crossing an opaque quad. No opaque cube may be reached,
/// and no quad may be met from behind.
#[test]
fn no_mix_of_levels_lets_the_outside_in() {
    for (seed, size) in (0..).zip([[8; 3], [7, 5, 6], [16, 4, 16], [40, 3, 9]]) {
        let (mut scene, mut random) = (Scene::new(size), Random::new(seed));
        scene.scatter(
            &mut random,
            CellBox::new([-20, -6, -9], [44, 9, 12]),
            &["stone", "dirt", "water", "tree"],
        );
        let (mut walls, mut space) = (HashSet::new(), CellBox::single([0; 3]));
        for (key, _) in scene.map.chunks() {
            let quads = scene.mesh(key, MeshOptions::GREEDY.with_level(random.below(5) as u8));
            let opaque = scene.expand(key, &quads).into_iter().filter(|face| face.2 == Pass::Opaque);
            walls.extend(opaque.map(|(cell, face, ..)| (cell, face)));
            space = space.union(scene.map.chunk_size().chunk_box(key).unwrap().grown([1; 3]));
        }
        let (mut reached, mut front) = (HashSet::from([space.min()]), vec![space.min()]);
        while let Some(cell) = front.pop() {
            assert!(
                !scene.cube(Some(cell)).is_some_and(|cube| scene.is_opaque(&cube)),
                "a hole leads to {cell}"
            );
            for face in Face::ALL {
                assert!(!walls.contains(&(cell, face)), "the back of a face of {cell} shows");
                let next = cell.neighbour(face).unwrap();
                if space.contains(next) && !walls.contains(&(next, face.opposite())) && reached.insert(next) {
                    front.push(next);
                }
            }
        }
    }
}

#[test]
fn each_level_has_fewer_quads_and_keeps_the_top_material() {
    let mut scene = Scene::new([32; 3]);
    for CellPos { x, z, .. } in CellBox::new([0; 3], [31, 0, 31]).iter() {
        let top = 3 + (x * x + 3 * z * z) / 170;
        scene.map.fill(CellBox::new([x, 0, z], [x, top, z]), scene.tile("stone")).unwrap();
        scene.map.set([x, top, z], scene.tile("sand"));
    }
    let levels = [0, 1, 2, 3, 4, 5, 200]
        .map(|level| scene.mesh(ChunkKey::ZERO, MeshOptions::GREEDY.with_level(level)));
    assert!(levels[..6].is_sorted_by(|finer, coarser| finer.len() > coarser.len()));
    assert_eq!(levels[6].len(), 6);
    let mut tops =
        levels.iter().flat_map(|quads| quads.iter(Pass::Opaque)).filter(|quad| quad.face == Face::PosY);
    assert!(tops.all(|quad| quad.material == MaterialId(2)));
}

#[test]
fn buried_chunks_and_deep_water_stay_empty() {
    for name in ["stone", "water"] {
        let mut scene = Scene::new([8; 3]);
        scene.map.fill(CellBox::new([-1; 3], [8; 3]), scene.tile(name)).unwrap();
        assert!(scene.mesh(ChunkKey::ZERO, MeshOptions::GREEDY.with_level(2)).is_empty());
    }
}

#[test]
fn shapes_become_plain() {
    let quads = Scene::of_row(4, "ramp slab").mesh(ChunkKey::ZERO, MeshOptions::GREEDY.with_level(1));
    assert_eq!(quads.iter(Pass::Opaque).map(|quad| quad.size).collect::<Vec<_>>(), [[2, 2]; 6]);
    assert_eq!(quads.len(), 6);
}
