//! Quads expand to exactly the faces that a cell-by-cell mesher finds.

use crate::scene::{Random, Scene, UnitFace};
use tilecraft_cubegroup::*;
use tilecraft_grid::*;

/// Whether a cube has a whole square on one side of its cell.
fn fills_side(cube: &Cube, face: Face) -> bool {
    let side = if face.is_positive() { 4 } else { 0 };
    let mut corners = Corners::PLAIN.to_array().into_iter().zip(cube.corners.to_array());
    corners.all(|(plain, moved)| plain[face.axis()] != side || plain == moved)
}

/// The textbook rule, for each corner of a face, anticlockwise from its lowest.
fn occlusion(scene: &Scene, cell: CellPos, face: Face) -> [u8; 4] {
    let (mut u, mut v) = ((face.axis() + 1) % 3, (face.axis() + 2) % 3);
    if !face.is_positive() {
        (u, v) = (v, u);
    }
    let solid = |du, dv| {
        let mut step = face.normal();
        (step[u], step[v]) = (du, dv);
        scene.cube(cell.offset(step)).is_some_and(|cube| cube.corners.is_plain() && scene.is_opaque(&cube))
    };
    [(-1, -1), (1, -1), (1, 1), (-1, 1)].map(|(du, dv)| match [solid(du, 0), solid(0, dv), solid(du, dv)] {
        [true, true, _] => 3,
        around => around.into_iter().map(u8::from).sum(),
    })
}

fn naive_faces(scene: &Scene, key: ChunkKey) -> Vec<UnitFace> {
    let mut faces = Vec::new();
    for (cell, _) in scene.map.iter_chunk(key) {
        let Some(cube) = scene.cube(Some(cell)).filter(|cube| cube.corners.is_plain()) else { continue };
        for face in Face::ALL {
            let (material, back) = (cube.material(face), face.opposite());
            let clear = scene.is_transparent(material);
            let hidden = scene.cube(cell.neighbour(face)).is_some_and(|front| {
                fills_side(&front, back)
                    && (scene.is_opaque(&front) || clear && front.material(back) == material)
            });
            if !hidden {
                let pass = if clear { Pass::Transparent } else { Pass::Opaque };
                faces.push((cell, face, pass, material, occlusion(scene, cell, face)));
            }
        }
    }
    faces.sort();
    faces
}

/// Every option, instruction set and way in must agree with the naive mesher.
#[track_caller]
fn check(scene: &Scene, key: ChunkKey) {
    let shaded = naive_faces(scene, key);
    let unshaded: Vec<_> =
        shaded.iter().map(|&(cell, face, pass, material, _)| (cell, face, pass, material, [0; 4])).collect();
    let size = scene.map.chunk_size();
    let area = size.chunk_box(key).unwrap().grown([1; 3]);
    let tiles: Vec<_> = area.iter().map(|pos| scene.map.get(pos).copied()).collect();
    let (mut palette, mut indices) = (Palette::new(), std::collections::HashMap::new());
    let mut index = |cube: Cube| {
        *indices.entry(cube).or_insert_with(|| palette.push(&cube, |m| scene.is_transparent(m)).unwrap())
    };
    let cells: Vec<_> = area.iter().map(|pos| scene.cube(Some(pos)).map_or(0, &mut index)).collect();

    let mut meshers: Vec<_> = Instructions::available().map(Mesher::with_instructions).collect();
    let mut quads = Quads::new();
    for base in [MeshOptions::GREEDY, MeshOptions::CULLED] {
        for (options, expected) in [(base, &unshaded), (base.with_ambient_occlusion(true), &shaded)] {
            let first = scene.mesh(key, options);
            assert!(scene.expand(key, &first) == *expected, "{options:?}, chunks of {size}");
            let count = Pass::ALL.map(|pass| first.packed(pass).len()).iter().sum::<usize>();
            assert!(base == MeshOptions::GREEDY || count == expected.len());
            for mesher in &mut meshers {
                mesher.mesh_tiles(&tiles, size, &scene.kinds, options, &mut quads).unwrap();
                assert!(quads == first, "tiles, {mesher:?}, {options:?}, chunks of {size}");
                mesher.mesh(&cells, size, &palette, options, &mut quads).unwrap();
                assert!(quads == first, "indices, {mesher:?}, {options:?}, chunks of {size}");
            }
        }
    }
}

fn check_random(names: &[&str]) {
    let sizes = [
        [32; 3],
        [2, 1, 2],
        [5, 7, 3],
        [16; 3],
        [31, 4, 33],
        [33, 34, 6],
        [70, 3, 65],
        [3, 100, 2],
        [32, 16, 32],
    ];
    for (seed, size) in (0..).zip(sizes) {
        let (mut scene, key) = (Scene::new(size), ChunkKey::new(-1, 0, seed % 3 - 1));
        let area = scene.map.chunk_size().chunk_box(key).unwrap().grown([3; 3]);
        scene.scatter(&mut Random::new(seed as u64 + names.len() as u64 * 100), area, names);
        check(&scene, key);
    }
}

#[test]
fn plain_cubes() {
    check_random(&["stone", "dirt", "sand"]);
}

#[test]
fn transparent_cubes_and_models() {
    check_random(&["stone", "water", "glass", "tree"]);
}

#[test]
fn turned_cubes_of_several_materials() {
    check_random(&["stone", "die"]);
}

#[test]
fn everything_together() {
    check_random(&["stone", "dirt", "die", "water", "glass", "window", "slab", "ramp", "tree"]);
}

#[test]
fn thousands_of_kinds_in_one_chunk() {
    let (mut scene, mut random) = (Scene::new([32; 3]), Random::new(1));
    for i in 0..3_000 {
        let material = scene.kinds.set_material(Material::new(format!("m{i}"), [0, 0, 0, 255])).unwrap();
        let tile = scene.add(&format!("k{i}"), Cube::solid(material));
        let cell = [(); 3].map(|()| random.below(33) as i32 - 1);
        scene.map.fill(CellBox::new(cell, cell.map(|v| v + 1)), tile).unwrap();
    }
    check(&scene, ChunkKey::ZERO);
}

#[test]
fn a_checkerboard() {
    let mut scene = Scene::new([32; 3]);
    let stone = scene.tile("stone");
    let cells = CellBox::new([-1; 3], [32; 3]).iter().filter(|pos| (pos.x + pos.y + pos.z) % 2 == 0);
    scene.map.extend(cells.map(|pos| (pos, stone)));
    assert_eq!(scene.mesh(ChunkKey::ZERO, MeshOptions::GREEDY).len(), 32 * 32 * 32 * 3);
    check(&scene, ChunkKey::ZERO);
}
