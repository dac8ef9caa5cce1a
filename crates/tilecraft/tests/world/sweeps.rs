//! Sweeps, overlaps and the other questions about solids.

use crate::game::run;
use crate::rays::triangles;
use crate::{Saved, small_world};
use tilecraft::grid::Face;
use tilecraft::morsels::{IdSource, SeededIds};
use tilecraft::stream::{Event, Viewer, Workers};
use tilecraft::*;

type Point = [f64; 3];

const DOWN: Point = [0.0, -1.0, 0.0];

pub(crate) fn world_of(cell_size: [f32; 3], script: &str) -> World {
    let settings =
        Settings::default().with_chunk_size(ChunkSize::new(8, 8, 8).unwrap()).with_cell_size(cell_size);
    let mut world = World::with_settings(settings, Tileset::starter()).unwrap();
    run(&mut world, script);
    world
}

pub(crate) fn seeded(seed: u64) -> impl FnMut() -> f64 {
    let mut ids = SeededIds::new(seed);
    move || (ids.next_id().to_bits() >> 11) as f64 / (1u64 << 53) as f64
}

/// Tiles and loose instances of every kind, turned every way, over lumps of smooth ground, in a box of 10 cells.
pub(crate) fn jumble(cell_size: [f32; 3], corner: [i32; 3], unit: &mut impl FnMut() -> f64) -> World {
    let mut world = world_of(cell_size, "");
    let kinds = Vec::from_iter(world.kinds().iter().map(|(id, kind)| (id, kind.slot)));
    let ground = world.tile("grass.smooth").unwrap();
    for number in 0..260 {
        let (kind, slot) = kinds[(unit() * kinds.len() as f64) as usize];
        let tile = Tile::new(kind).turned(Orientation::from_index((unit() * 48.0) as u8).unwrap());
        let cell @ [x, _, z] = corner.map(|at| at + (unit() * 10.0) as i32);
        let edit = match number % 4 {
            0 => world.adding_loose(cell, Loose::new(tile).with_turn((unit() * 256.0) as u8)).unwrap(),
            1 => Transaction::new().set(slot, cell, tile),
            _ => Transaction::new().set(Slot::Body, [x, corner[1], z], ground).set(
                Slot::Body,
                [x, corner[1] + 1, z],
                ground.with_appearance((unit() * 16.0) as u8),
            ),
        };
        world.apply(&edit).unwrap();
    }
    world
}

/// The triangles of all colliders that a stream gives, in the world's units from `corner`.
fn streamed(world: &mut World, corner: [i32; 3]) -> Vec<[Point; 3]> {
    let (mut stream, mut all) =
        (Stream::new(world, Workers::blocking(), StreamOptions::default()), Vec::new());
    for event in stream.settle_blocking(world, &[Viewer::region(CellBox::single(corner).grown([16; 3]))]) {
        let Event::Entered { key, chunk } = event else { continue };
        let (origin, cell) = (world.chunk_size().origin(key), world.cell_size().map(f64::from));
        let place = |point: [f32; 3]| {
            [0, 1, 2].map(|a| (f64::from(point[a]) + (origin[a] - i64::from(corner[a])) as f64) * cell[a])
        };
        for collider in &chunk.colliders {
            all.extend(triangles(world, &collider.solid).into_iter().map(|corners| corners.map(place)));
        }
    }
    all
}

/// The least value of a convex function from 0 to 1.
fn least(of: impl Fn(f64) -> f64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..20 {
        let (a, b) = (low + (high - low) * 0.4, low + (high - low) * 0.6);
        if of(a) < of(b) { high = b } else { low = a }
    }
    of(low)
}

/// Whether some triangle comes within `gap` of a hull, by searching each for its nearest point.
fn is_within(gap: f64, all: &[[Point; 3]], hull: Hull, centre: Point) -> bool {
    let (radius, half) = (hull.radius(), hull.size().map(|side| side / 2.0));
    let beyond = |point: f64, a: usize| (point - centre[a]).abs() - half[a] + radius;
    let is_near = |own: &&[Point; 3]| {
        (0..3).all(|a| {
            [1.0, -1.0].iter().all(|way| own.iter().any(|p| (p[a] - centre[a]) * way < half[a] + gap))
        })
    };
    all.iter().filter(is_near).any(|[a, b, c]| {
        let outside = |u: f64, v: f64| {
            let along = |i: usize| beyond(a[i] + (b[i] - a[i]) * u + (c[i] - b[i]) * u * v, i);
            let (x, y, z) = (along(0), along(1), along(2));
            x.max(0.0).hypot(y.max(0.0)).hypot(z.max(0.0)) + x.max(y).max(z).min(0.0) - radius
        };
        least(|u| least(|v| outside(u, v))) < gap
    })
}

fn check_sweeps(cell_size: [f32; 3], corner: [i32; 3], script: &str) {
    let mut unit = seeded(corner[0].unsigned_abs().into());
    let mut world = jumble(cell_size, corner, &mut unit);
    run(&mut world, script);
    let (all, view, cell) = (streamed(&mut world, corner), world.view(), cell_size.map(f64::from));
    let local = |point: Point| [0, 1, 2].map(|a| point[a] - f64::from(corner[a]) * cell[a]);
    let mut hits = 0;
    for number in 0..40 {
        let [x, y, z] = [(); 3].map(|()| 0.1 + unit());
        let hull =
            [Hull::cuboid([x, y, z]), Hull::capsule(x, x + y), Hull::capsule(x, x)][number % 3].unwrap();
        let mut at = [0, 1, 2].map(|a| (f64::from(corner[a]) + unit() * 10.0) * cell[a]);
        if view.overlap(hull, at).unwrap().is_some() {
            continue;
        }
        assert!(!is_within(-2e-3, &all, hull, local(at)), "{hull:?} does not fit at {at:?}");
        // Each begins where the last ended, and some run along an axis or along what the last one met.
        let mut normal = [0.0; 3];
        for leg in 0..4 {
            let mut motion =
                [0, 1, 2].map(|a| (unit() * 10.0 * cell[a] - local(at)[a]) * f64::from(a != leg));
            let across = (0..3).map(|a| motion[a] * normal[a]).sum::<f64>() * f64::from(leg % 2 == 1);
            motion = [0, 1, 2].map(|a| motion[a] - across * normal[a]);
            let hit = view.sweep(hull, at, motion).unwrap();
            let end = hit.map_or([0, 1, 2].map(|a| at[a] + motion[a]), |hit| hit.position);
            let case = format!("{hull:?} from {at:?} by {motion:?}: {hit:?}");
            assert_eq!(view.overlap(hull, end).unwrap(), None, "{case}");
            for share in [0.2, 0.4, 0.6, 0.8, 1.0] {
                let passed = local([0, 1, 2].map(|a| at[a] + (end[a] - at[a]) * share));
                assert!(!is_within(-2e-3, &all, hull, passed), "it is in a solid at {share} of {case}");
            }
            assert!(hit.is_none() || is_within(5e-3, &all, hull, local(end)), "nothing stops {case}");
            (at, normal, hits) =
                (end, hit.map_or([0.0; 3], |hit| hit.normal), hits + usize::from(hit.is_some()));
        }
    }
    assert!(hits > 20, "only {hits} sweeps hit");
}

#[test]
fn a_sweep_never_ends_inside_a_solid_or_short_of_one() {
    check_sweeps([1.0; 3], [-4, -3, -6], "path way road.curved -4,1,-6 5,2,3");
}

#[test]
fn a_sweep_never_ends_inside_a_solid_in_cells_that_are_not_cubes() {
    check_sweeps([2.0, 0.5, 1.25], [3, -9, 2], "");
}

#[test]
fn a_sweep_never_ends_inside_a_solid_a_billion_cells_out() {
    check_sweeps([0.7, 1.0, 0.7], [1_000_000_003, -2_000_000_000, i32::MAX - 9], "");
}

#[test]
fn a_hull_slides_through_a_tunnel_of_exactly_its_size_and_over_its_seams() {
    let world = world_of([1.0; 3], "fill -20,0,0 20,3,2 stone\nerase -20,1,1 19,2,1");
    for hull in [Hull::cuboid([1.0, 2.0, 1.0]).unwrap(), Hull::capsule(1.0, 2.0).unwrap()] {
        let hit = world.sweep(hull, [-19.5, 2.0, 1.5], [100.0, 0.0, 0.0]).unwrap().unwrap();
        assert!((hit.distance - 39.0).abs() < 1e-9 && hit.face == Face::NegX && hit.cell.x == 20, "{hit:?}");
        let hit = world.sweep(hull, [0.5, 2.0, 1.5], [1.0, 0.0, 0.1]).unwrap().unwrap();
        assert_eq!((hit.distance, hit.face), (0.0, Face::NegZ));
    }
}

#[test]
fn a_hull_inside_a_solid_is_told_the_way_out_and_can_take_it() {
    let (world, hull) = (world_of([1.0; 3], "fill 0,0,0 0,0,0 stone"), Hull::cuboid([0.5; 3]).unwrap());
    let hit = world.overlap(hull, [1.0, 0.5, 0.5]).unwrap().unwrap();
    assert_eq!((hit.distance, hit.normal, hit.position), (0.25, [1.0, 0.0, 0.0], [1.25, 0.5, 0.5]));
    assert_eq!(world.sweep(hull, [1.0, 0.5, 0.5], [3.0, 0.0, 0.0]).unwrap(), None);
    assert_eq!(world.sweep(hull, [1.0, 0.5, 0.5], [-3.0, 0.0, 0.0]).unwrap().unwrap().distance, 0.0);
    assert_eq!(world.sweep_where(hull, [2.0, 0.5, 0.5], [-3.0, 0.0, 0.0], |_, _, _| false).unwrap(), None);
}

#[test]
fn a_hull_deep_in_smooth_ground_overlaps_it_and_one_beside_a_rounded_corner_does_not() {
    let script = "fill 0,0,0 9,9,9 grass.smooth\nfill 20,0,0 20,0,0 grass.smooth\nfill 1,10,1 3,10,3 stone";
    let mut world = world_of([1.0; 3], script);
    let thin = world.tile("grass.smooth").unwrap().with_fill(grid::Fill::new(2));
    world.apply(&Transaction::new().set(Slot::Body, [2, 9, 2], thin)).unwrap();
    let is_in = |centre| world.overlap(Hull::capsule(0.05, 0.05).unwrap(), centre).unwrap().is_some();
    assert_eq!([[5.2, 5.2, 5.2], [5.2, 9.7, 5.2], [20.5, 0.5, 0.5]].map(is_in), [true; 3]);
    assert!(is_in([2.5, 8.5, 2.5]), "thin ground is full under what it carries");
    assert_eq!([[9.97, 9.97, 9.97], [5.2, 10.2, 5.2], [20.1, 0.1, 0.1]].map(is_in), [false; 3]);
}

#[test]
fn a_sweep_goes_through_the_bricks_that_are_gone() {
    let mut world = world_of([1.0; 3], "fill 0,0,0 0,0,0 wall.bricks");
    let shoot =
        |world: &World| world.sweep(Hull::capsule(0.02, 0.02).unwrap(), [0.3, 0.3, 2.0], [0.0, 0.0, -4.0]);
    let mut broken = 0;
    while let Some(Hit { slot, cell, micro, .. }) = shoot(&world).unwrap() {
        world
            .apply(&world.restyling([(MicroTile { slot, cell, pos: micro.unwrap() }, 15)]).unwrap())
            .unwrap();
        broken += 1;
        assert!(broken < 9, "it meets a brick that is gone");
    }
    assert!(broken > 0);
}

#[test]
fn a_shape_of_no_size_or_a_nan_is_a_clear_error() {
    let (world, hull) = (World::new(), Hull::capsule(1.0, 2.0).unwrap());
    let errors = [
        Hull::cuboid([1.0, 0.0, 1.0]).unwrap_err().to_string(),
        Hull::capsule(f64::NAN, 1.0).unwrap_err().to_string(),
        Hull::capsule(2.0, 1.0).unwrap_err().to_string(),
        world.sweep(hull, [0.0, f64::NAN, 0.0], DOWN).unwrap_err().to_string(),
        world.sweep(hull, [0.0; 3], [f64::INFINITY, 0.0, 0.0]).unwrap_err().to_string(),
        world.sweep(hull, [0.0; 3], [1e6, 0.0, 0.0]).unwrap_err().to_string(),
        world.overlap(Hull::cuboid([100.0; 3]).unwrap(), [0.0; 3]).unwrap_err().to_string(),
        world.surface([f64::NAN, 0.0]).unwrap_err().to_string(),
        world.colliders_in(CellBox::EVERYWHERE).unwrap_err().to_string(),
    ];
    let expected = [
        "a box's height must be finite and above 0, and is 0",
        "a capsule's width must be finite and above 0, and is NaN",
        "a capsule that is 2 wide must be at least as high, and is 1",
        "the hull's centre must be finite, and is [0.0, NaN, 0.0]",
        "a sweep's motion must be finite, and is [inf, 0.0, 0.0]",
        "the sweep spans 1000000 cells, and the limit is 65536",
        "the hull spans 100 cells, and the limit is 64",
        "a column must be finite, and is [NaN, 0.0, 0.0]",
        "the box spans 4294967296 cells, and the limit is 1024",
    ];
    assert_eq!(errors, expected);
    for far in [3e9, -1e300] {
        assert_eq!(world.sweep(hull, [far; 3], DOWN).unwrap().or(world.surface([far; 2]).unwrap()), None);
        assert_eq!(world.overlap(hull, [far; 3]).unwrap(), None);
    }
}

#[test]
fn a_chunk_that_is_not_loaded_is_not_empty() {
    let saved = Saved::new(world_of([1.0; 3], "fill 0,0,0 7,0,7 stone"));
    let (mut world, hull) = (saved.open(), Hull::cuboid([1.0; 3]).unwrap());
    let drop = |world: &World| world.sweep(hull, [4.0, 30.0, 4.0], [0.0, -60.0, 0.0]);
    let area = CellBox::single([4, 0, 4]);
    for error in [drop(&world).err(), world.surface([4.0; 2]).err(), world.colliders_in(area).err()] {
        assert!(matches!(error, Some(WorldError::NotLoaded(_))), "{error:?}");
    }
    assert_eq!(world.blocking(|world| drop(world)).unwrap().unwrap().distance, 28.5);
}

#[test]
fn the_colliders_in_a_box_are_those_that_reach_into_it() {
    let script = "fill 0,0,0 20,0,20 stone\nfill 7,1,7 7,1,7 house\nfill 12,1,12 12,1,12 slope\nfill 0,1,16 4,1,20 sand.smooth";
    let world = world_of([1.0; 3], script);
    let solids = |a, b| {
        let all = world.colliders_in(CellBox::new(a, b)).unwrap();
        Vec::from_iter(all.into_iter().map(|(key, collider)| (key.to_array(), collider.solid)))
    };
    let house = ([0; 3], Solid::Box { min: [7.0, 1.0, 7.0], max: [9.0, 2.0, 10.0] });
    let floor = ([1, 0, 1], Solid::Box { min: [0.0; 3], max: [2.0, 1.0, 3.0] });
    assert_eq!(solids([8, 0, 8], [9, 1, 10]), [house, floor]);
    assert!(matches!(solids([12, 1, 12], [12, 5, 12])[..], [(_, Solid::Wedge(_))]));
    let [(_, Solid::Surface(ground))] = &solids([2, 1, 18], [2, 2, 18])[..] else {
        panic!("it is on the sand")
    };
    assert!((2..=18).contains(&ground.triangles.len()));
    assert_eq!(solids([0, 4, 0], [20, 9, 20]), []);
}

#[test]
fn the_surface_of_a_column_is_its_highest_solid_however_high() {
    let script = "fill 0,0,0 20,0,9 grass\npath main road 0,4 20,4\nfill 3,900000,8 3,900000,8 stone\npin 15,70,1 snow";
    let world = world_of([2.0, 0.5, 2.0], script);
    let top = |hit: Option<Hit>| hit.map(|hit| (hit.position[1], world.maker(&hit).unwrap()));
    assert_eq!(top(world.surface([7.0, 17.0]).unwrap()), Some((450_000.5, Maker::Base)));
    assert_eq!(top(world.surface([31.0, 3.0]).unwrap()), Some((35.5, Maker::Pin)));
    assert_eq!(top(world.surface([21.0, 9.0]).unwrap()).unwrap().1, Maker::Brush("main".into()));
    assert_eq!(top(world.surface([-1.0, 3.0]).unwrap()), None);
    let is_ground = |_, _, tile: Tile| world.kinds()[tile.kind()].has_tag("soil");
    assert_eq!(
        top(world.surface_with([7.0, 17.0], Water::Ignored, is_ground).unwrap()),
        Some((0.5, Maker::Base))
    );
}

#[test]
fn a_hit_on_a_ramp_is_on_its_top_whatever_the_cells() {
    for cell @ [x, y, z] in [[1.0; 3], [1.0, 4.0, 1.0], [4.0, 1.0, 4.0]] {
        let world = world_of(cell, "fill 0,0,0 0,0,0 slope");
        let face = |from: [f32; 3], way| world.raycast(from.map(f64::from), way, 20.0).unwrap().unwrap().face;
        assert_eq!(face([x / 2.0, y / 2.0, -z], [0.0, 0.0, 1.0]), Face::PosY);
        assert_eq!(face([x / 2.0, y / 2.0, 2.0 * z], [0.0, 0.0, -1.0]), Face::PosZ);
    }
}

#[test]
fn a_ray_can_stop_at_a_lake_up_to_its_shores_and_at_a_curved_river() {
    let mut world = small_world();
    run(
        &mut world,
        "fill 0,0,0 40,5,24 grass.smooth\narea pond lake --circle 8,12 4\npath brook river.curved 28,0 30,24",
    );
    let mut stretches = Vec::new();
    for x in (20..400).map(|x| f64::from(x) / 10.0 + 0.03) {
        let cast =
            |water| world.raycast_with([x, 9.0, 12.4], DOWN, 20.0, water, |_, _, _| true).unwrap().unwrap();
        let (dry, wet) = (cast(Water::Ignored), cast(Water::Stops));
        assert!(!dry.is_water && if wet.is_water { wet.distance < dry.distance } else { wet == dry });
        assert!(wet.position[1] > 5.0, "it fell through the water at {x}: {wet:?}");
        if wet.is_water && !stretches.contains(&world.maker(&wet).unwrap()) {
            stretches.push(world.maker(&wet).unwrap());
        }
    }
    assert_eq!(stretches, ["pond", "brook"].map(|name| Maker::Brush(name.into())));
    let diver =
        world.raycast_with([8.5, 5.5, 12.5], DOWN, 9.0, Water::Stops, |_, _, _| true).unwrap().unwrap();
    assert_eq!((diver.distance, diver.is_water), (0.0, true));
}
