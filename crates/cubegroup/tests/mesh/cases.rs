//! Small situations with known answers.

use crate::scene::Scene;
use tilecraft_cubegroup::*;
use tilecraft_grid::*;

#[track_caller]
fn check_faces(row: &str, expected: usize) {
    for start in [3, -1, 31, i32::MIN] {
        assert_eq!(Scene::of_row(start, row).count(MeshOptions::CULLED), expected, "from {start}");
    }
}

#[test]
fn what_hides_what() {
    check_faces("stone stone", 10);
    check_faces("stone . stone", 12);
    check_faces("water water", 10);
    check_faces("water glass", 12);
    check_faces("stone water", 11);
    check_faces("stone tree", 6);
    check_faces("stone window", 11);
    check_faces("slab slab", 10);
    check_faces("stone slab", 11);
    check_faces("ramp", 5);
    check_faces("ramp ramp", 8);
    check_faces("ramp slab", 11);
}

#[test]
fn removing_a_cube_at_a_border_remeshes_both_chunks() {
    let mut scene = Scene::of_row(-1, "stone stone");
    assert_eq!(scene.count(MeshOptions::GREEDY), 10);
    scene.map.remove([0, 5, 5]);
    let stale: Vec<_> = chunks_to_remesh(ChunkSize::DEFAULT, CellBox::single([0, 5, 5])).collect();
    assert_eq!(stale, [ChunkKey::new(-1, 0, 0), ChunkKey::ZERO]);
    assert_eq!(
        stale.iter().map(|key| scene.mesh(*key, MeshOptions::GREEDY).len()).collect::<Vec<_>>(),
        [6, 0]
    );
    assert_eq!(chunks_to_remesh(ChunkSize::DEFAULT, CellBox::single([1, 5, 5])).count(), 1);
}

#[test]
fn the_ends_of_space_do_not_meet() {
    let mut scene = Scene::new([3, 3, 3]);
    for corner in [i32::MIN, i32::MAX] {
        scene.map.set([corner; 3], scene.tile("stone"));
    }
    assert_eq!(scene.count(MeshOptions::GREEDY.with_ambient_occlusion(true)), 12);
}

#[test]
fn a_box_is_six_quads() {
    for name in ["stone", "water", "die"] {
        let mut scene = Scene::new([32; 3]);
        scene.map.fill(CellBox::new([0; 3], [31; 3]), scene.tile(name)).unwrap();
        assert_eq!(scene.count(MeshOptions::GREEDY.with_ambient_occlusion(true)), 6);
    }
}

#[test]
fn different_kinds_join_where_they_share_a_material() {
    // The die's left face is stone; turned, that face is on top.
    let mut scene = Scene::of_row(3, "stone");
    scene.map.set([4, 5, 5], scene.tile("die").turned(Orientation::turn_z(-1)));
    let quads = scene.mesh(ChunkKey::ZERO, MeshOptions::GREEDY);
    let tops: Vec<_> = quads.iter(Pass::Opaque).filter(|quad| quad.face == Face::PosY).collect();
    assert_eq!(
        tops.iter().map(|quad| (quad.size, quad.material)).collect::<Vec<_>>(),
        [([2, 1], MaterialId(0))]
    );
}

#[test]
fn a_packed_quad_has_the_documented_bits() {
    let quads = Scene::of_row(3, "sand sand").mesh(ChunkKey::ZERO, MeshOptions::GREEDY);
    let top = 3 | 5 << 5 | 5 << 10 | 1 << 15 | 3 << 25 | 2 << 40;
    assert_eq!(quads.packed(Pass::Opaque)[3].to_bits(), top);
}

#[test]
fn one_cube_in_a_huge_chunk_is_found() {
    let scene = Scene::new([2, 1, 2]);
    let mut chunk = SparseChunk::new(ChunkSize::new(1024, 1024, 1024).unwrap());
    chunk.set(LocalPos::new(1000, 64, 31), Some(scene.tile("stone")));
    let mut quads = Quads::new();
    let alone = Neighbourhood::new(&chunk, |_| None).unwrap();
    Mesher::new().mesh_chunk(&alone, &scene.kinds, MeshOptions::GREEDY, &mut quads);
    assert_eq!(
        quads.iter(Pass::Opaque).map(|quad| quad.cell).collect::<Vec<_>>(),
        [LocalPos::new(1000, 64, 31); 6]
    );
}

#[test]
fn the_caller_can_supply_the_neighbours() {
    let scene = Scene::new([2, 1, 2]);
    let full = |side| {
        let mut chunk = LinearChunk::new(ChunkSize::new(side, side, side).unwrap());
        chunk.fill(chunk.size().local_box(), Some(&scene.tile("stone")));
        chunk
    };
    let (chunk, larger, mut quads) = (full(4), full(5), Quads::new());
    let buried = Neighbourhood::new(&chunk, |[_, y, _]| (y < 1).then_some(&chunk)).unwrap();
    Mesher::new().mesh_chunk(&buried, &scene.kinds, MeshOptions::GREEDY, &mut quads);
    assert_eq!(quads.iter(Pass::Opaque).map(|quad| quad.face).collect::<Vec<_>>(), [Face::PosY]);
    assert!(matches!(Neighbourhood::new(&chunk, |_| Some(&larger)), Err(MeshError::WrongNeighbour { .. })));
}

#[test]
fn bad_slices_are_refused() {
    let (mut mesher, mut quads) = (Mesher::new(), Quads::new());
    let palette = Palette::of_kinds(&Scene::new([2, 1, 2]).kinds).unwrap();
    for (side, at, level) in [(32, 0, 0), (32, 34 * 34 * 34 - 1, 0), (40, 70_000, 0), (32, 5_000, 2)] {
        let (size, options) =
            (ChunkSize::new(side, side, side).unwrap(), MeshOptions::GREEDY.with_level(level));
        let mut cells: Vec<u16> = (0..(side + 2).pow(3)).map(|i| (i % 11) as u16).collect();
        mesher.mesh(&cells, size, &palette, options, &mut quads).unwrap();
        cells[at] = 11;
        assert_eq!(
            mesher.mesh(&cells, size, &palette, options, &mut quads),
            Err(MeshError::UnknownIndex { at, index: 11 })
        );
        assert!(quads.is_empty());
        assert!(matches!(
            mesher.mesh(&cells[1..], size, &palette, options, &mut quads),
            Err(MeshError::WrongLength { .. })
        ));
    }
}

#[test]
fn a_palette_has_limits() {
    let mut palette = Palette::new();
    let huge = MaterialId(1 << 24);
    assert_eq!(palette.push(&Cube::solid(huge), |_| false), Err(MeshError::MaterialTooLarge(huge)));
    assert!((1..=u16::MAX).all(|index| palette.push(&Cube::solid(MaterialId(0)), |_| false) == Ok(index)));
    assert_eq!(palette.push_empty(), Err(MeshError::PaletteFull));
}
