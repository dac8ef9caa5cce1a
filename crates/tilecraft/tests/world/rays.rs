//! Rays against every triangle of every collider, tried one by one.

use tilecraft::morsels::{IdSource, SeededIds};
use tilecraft::*;

type Point = [f64; 3];

fn minus(a: Point, b: Point) -> Point {
    [0, 1, 2].map(|axis| a[axis] - b[axis])
}

fn determinant([a, b, c]: [Point; 3]) -> f64 {
    (0..3).map(|i| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3])).sum()
}

/// By Cramer's rule.
pub(crate) fn distance(origin: Point, direction: Point, [a, b, c]: [Point; 3]) -> Option<f64> {
    let columns = [direction, minus(a, b), minus(a, c)];
    let [along, u, v] = [0, 1, 2].map(|i| {
        let mut replaced = columns;
        replaced[i] = minus(a, origin);
        determinant(replaced) / determinant(columns)
    });
    (along >= 0.0 && u >= 0.0 && v >= 0.0 && u + v <= 1.0).then_some(along)
}

pub(crate) fn triangles(world: &World, solid: &Solid) -> Vec<[[f32; 3]; 3]> {
    let faces = |corners: &[[f32; 3]], faces: &[[usize; 3]]| {
        faces.iter().map(|face| face.map(|i| corners[i])).collect()
    };
    match solid {
        Solid::Box { min, max } => {
            let corners =
                Vec::from_iter((0..8).map(|i| [0, 1, 2].map(|axis| [min, max][i >> axis & 1][axis])));
            let sides = [[0, 1, 2, 3], [4, 5, 6, 7], [0, 1, 4, 5], [2, 3, 6, 7], [0, 2, 4, 6], [1, 3, 5, 7]];
            faces(&corners, sides.map(|[a, b, c, d]| [[a, b, c], [b, c, d]]).as_flattened())
        }
        Solid::Wedge(corners) => faces(
            corners,
            &[[0, 1, 2], [3, 4, 5], [0, 1, 3], [1, 3, 4], [1, 2, 4], [2, 4, 5], [0, 2, 3], [2, 3, 5]],
        ),
        Solid::Mesh { tile, transform } => {
            let place =
                |[x, y, z]: [f32; 3]| transform.map(|row| row[0] * x + row[1] * y + row[2] * z + row[3]);
            world.model(*tile).triangles().map(|corners| corners.map(place)).collect()
        }
        Solid::Surface(surface) => surface.corners().collect(),
        other => panic!("{other:?} is new"),
    }
}

fn check(chunk_size: [u32; 3], cell_size: [f32; 3], corner: [i32; 3], loose: usize) {
    let (mut ids, [x, y, z]) = (SeededIds::new(chunk_size[0].into()), chunk_size);
    let mut unit = || (ids.next_id().to_bits() >> 11) as f64 / (1u64 << 53) as f64;
    let settings =
        Settings::default().with_chunk_size(ChunkSize::new(x, y, z).unwrap()).with_cell_size(cell_size);
    let mut world = World::with_settings(settings, Tileset::starter()).unwrap();
    // Smooth ground is no chunk's alone, and is compared with what a stream gives in `curves`.
    let kinds = Vec::from_iter(
        world.kinds().iter().filter(|own| !own.1.is_smooth()).map(|(id, kind)| (id, kind.slot)),
    );
    for _ in 0..150 {
        let (kind, slot) = kinds[(unit() * kinds.len() as f64) as usize];
        let tile = Tile::new(kind).turned(Orientation::from_index((unit() * 48.0) as u8).unwrap());
        world
            .apply(&Transaction::new().set(slot, corner.map(|at| at + (unit() * 12.0) as i32), tile))
            .unwrap();
    }
    for number in 0..loose {
        let (kind, _) = kinds[(unit() * kinds.len() as f64) as usize];
        let tile = Tile::new(kind).turned(Orientation::from_index((unit() * 48.0) as u8).unwrap());
        let turn = (unit() * 256.0) as u8 & if number % 4 == 0 { 192 } else { 255 };
        let loose = Loose::new(tile).with_offset([(); 3].map(|()| (unit() * 80.0 - 40.0) as i8));
        let loose = loose.with_turn(turn).with_scale(32 + (unit() * 40.0) as u8);
        world
            .apply(&world.adding_loose(corner.map(|at| at + (unit() * 12.0) as i32), loose).unwrap())
            .unwrap();
    }
    // From the corner, in the world's units.
    let mut all = Vec::new();
    for key in world.chunk_size().keys_in(CellBox::new(corner, corner.map(|at| at + 11))) {
        let origin = world.chunk_size().origin(key);
        let place = |point: [f32; 3]| {
            [0, 1, 2].map(|a| {
                (f64::from(point[a]) + (origin[a] - i64::from(corner[a])) as f64) * f64::from(cell_size[a])
            })
        };
        for collider in world.compose(key).unwrap().colliders(world.kinds()) {
            all.extend(triangles(&world, &collider.solid).into_iter().map(|corners| corners.map(place)));
        }
    }
    let mut hits = 0;
    for number in 0..100 {
        let mut origin = [0, 1, 2].map(|a| (unit() * 12.0) * f64::from(cell_size[a]));
        let (axis, mut direction) = (number % 3, [(); 3].map(|()| unit() - 0.5));
        // It begins outside everything, and some run along a plane or an axis.
        origin[axis] = (6.0 - 11.0 * direction[axis].signum()) * f64::from(cell_size[axis]);
        direction[axis] *= 6.0;
        (1..=number / 3 % 3).for_each(|other| direction[(axis + other) % 3] = 0.0);
        let length = direction.iter().map(|part| part * part).sum::<f64>().sqrt();
        let expected = all.iter().filter_map(|own| distance(origin, direction, *own)).reduce(f64::min);
        let from = [0, 1, 2].map(|a| origin[a] + f64::from(corner[a]) * f64::from(cell_size[a]));
        let hit = world.raycast(from, direction, 500.0).unwrap();
        let agrees = match (hit, expected) {
            (Some(hit), Some(expected)) => {
                (hit.distance - expected * length).abs() < 1e-3
                    && (0..3).map(|a| hit.normal[a] * direction[a]).sum::<f64>() < 0.0
            }
            (hit, expected) => hit.is_none() && expected.is_none(),
        };
        assert!(
            agrees,
            "from {from:?} along {direction:?}: {hit:?}, and not {:?}",
            expected.map(|own| own * length)
        );
        hits += usize::from(hit.is_some());
    }
    assert!(hits > 20, "only {hits} rays hit");
}

#[test]
fn a_ray_meets_the_nearest_collider() {
    check([32, 32, 32], [1.0; 3], [-6, 26, -38], 0);
    check([3, 5, 7], [2.0, 0.5, 1.0], [-4, -9, 2], 0);
    check([2, 2, 2], [1.0; 3], [0, 0, 0], 0);
    check([8, 8, 8], [1.0; 3], [i32::MAX - 12, i32::MIN, 0], 0);
}

#[test]
fn a_ray_meets_the_nearest_collider_among_loose_instances() {
    check([32, 32, 32], [1.0; 3], [-6, 26, -38], 300);
    check([3, 5, 7], [2.0, 0.5, 1.0], [-4, -9, 2], 300);
}

#[test]
fn a_ray_from_a_surface_meets_it_only_if_it_leads_into_it() {
    let mut world = World::new();
    script::run_blocking(&mut world, "fill 0,0,0 0,0,0 stone").unwrap();
    for (axis, side, way) in (0..3).flat_map(|axis| [(axis, 0.0, -1.0), (axis, 1.0, 1.0)]) {
        let (mut origin, mut outwards) = ([0.5; 3], [0.0; 3]);
        (origin[axis], outwards[axis]) = (side, way);
        assert_eq!(world.raycast(origin, outwards, 9.0).unwrap(), None);
        let hit = world.raycast(origin, outwards.map(|part| -part), 9.0).unwrap().unwrap();
        assert_eq!((hit.distance, hit.normal), (0.0, outwards));
    }
}

#[test]
fn a_ray_of_any_numbers_ends() {
    let world = World::new();
    let numbers = [0.0, -0.0, 1.0, -1e-320, 1e300, -3e9, f64::INFINITY, f64::NAN];
    for (a, b) in numbers.into_iter().flat_map(|a| numbers.map(|b| (a, b))) {
        assert_eq!(world.raycast([a, b, 0.5], [b, a, 0.0], 300.0).unwrap(), None);
        assert_eq!(world.raycast([0.5, a, 0.5], [1.0, b, -1.0], b.min(300.0)).unwrap(), None);
    }
}
