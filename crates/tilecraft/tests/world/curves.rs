//! Curved roads, rivers and hills on smooth ground, through the world.

use std::collections::HashMap;
use tilecraft::document::Document;
use tilecraft::stream::{Event, Viewer, Workers};
use tilecraft::{CellBox, Solid, Stream, StreamOptions, Terrain, Transaction, World, script};

fn swell(x: f64, z: f64) -> f64 {
    12.0 + 5.0 * (x / 17.0).sin() + 4.0 * (z / 13.0).cos()
}

/// Smooth ground of 128 by 128 columns, and a script run on it.
fn land(height: impl Fn(f64, f64) -> f64 + Sync + Send, text: &str) -> World {
    let mut world = World::new();
    let terrain = Terrain::smooth(128, 128, |x, z| Some(height(f64::from(x) + 0.5, f64::from(z) + 0.5)));
    let ground = terrain.to_fragment(world.chunk_size(), |_, _| {}).unwrap();
    world.apply(&Transaction::new().paste(ground, [0; 3])).unwrap();
    script::run_blocking(&mut world, text).unwrap();
    world
}

fn faults(world: &mut World) -> Vec<String> {
    world.brush_diagnostics_blocking().unwrap().iter().map(ToString::to_string).collect()
}

/// Where a ray from above stops.
fn height(world: &World, x: f64, z: f64) -> f64 {
    world.raycast([x, 90.0, z], [0.0, -1.0, 0.0], 100.0).unwrap().unwrap().position[1]
}

/// Checks the gradient and the radius of the starter's road.
#[track_caller]
fn check_drivable(line: &[[f64; 3]]) {
    let flat = |a: [f64; 3], b: [f64; 3]| (a[0] - b[0]).hypot(a[2] - b[2]);
    for &[a, b, c] in line.array_windows() {
        assert!(flat(a, b) <= 0.501 && (a[1] - b[1]).abs() <= 0.151 * flat(a, b) + 1e-9, "{a:?} to {b:?}");
        let twice_area = ((b[0] - a[0]) * (c[2] - a[2]) - (b[2] - a[2]) * (c[0] - a[0])).abs();
        assert!(2.0 * twice_area * 3.95 <= flat(a, b) * flat(b, c) * flat(a, c) + 1e-9, "too sharp at {b:?}");
    }
}

#[test]
fn rays_find_smooth_ground_at_its_heights() {
    let world = land(swell, "");
    for (x, z) in (0..200).map(|i| (3.3 + f64::from(i) * 0.6, 4.1 + f64::from(i * 37 % 117))) {
        assert!((height(&world, x, z) - swell(x, z)).abs() < 0.12, "{x},{z}: {}", height(&world, x, z));
    }
}

#[test]
fn a_road_keeps_to_its_style_and_rays_find_it_along_its_trace() {
    let mut world = land(swell, "path main road.curved 8,10 60,31 70,80 118,100");
    for drag in ["", "move-node main 60,31 52,40"] {
        script::run_blocking(&mut world, drag).unwrap();
        assert_eq!(faults(&mut world), [""; 0]);
        let [line] = &world.trace("main").unwrap()[..] else { panic!("one chain was drawn") };
        check_drivable(line);
        for &[x, y, z] in &line[1..line.len() - 1] {
            let hit = world.raycast([x, y + 1.0, z], [0.0, -1.0, 0.0], 3.0).unwrap().unwrap();
            assert!((0.0..0.15).contains(&(hit.position[1] - y)), "{x},{y},{z}: {hit:?}");
        }
    }
}

#[test]
fn a_river_falls_whichever_way_it_is_drawn() {
    let ridge = |x: f64, _| 20.0 - x / 10.0 + 9.0 * (-((x - 60.0) / 8.0).powi(2)).exp();
    for style in ["river.curved", "river", "river.wide"] {
        for nodes in ["10,20 60,40 115,30", "115,30 60,40 10,20"] {
            let mut line =
                land(ridge, &format!("path brook {style} {nodes}")).trace("brook").unwrap().remove(0);
            if line[0][0] > 60.0 {
                line.reverse();
            }
            assert!(line.array_windows().all(|[a, b]| b[1] <= a[1] + 1e-9), "{style} {nodes}");
            assert!(line[0][1] - line[line.len() - 1][1] > 8.0, "{style} {nodes}");
        }
    }
}

#[test]
fn connect_climbs_in_switchbacks_or_changes_nothing() {
    let flank = |x: f64, _| 4.0 + 0.4 * (x - 30.0).clamp(0.0, 60.0);
    let mut world = land(flank, "connect pass road.curved 25,64 95,64");
    assert_eq!(faults(&mut world), [""; 0]);
    let line = world.trace("pass").unwrap().remove(0);
    check_drivable(&line);
    assert!(((line[0][1] - line[line.len() - 1][1]).abs() - 24.0).abs() < 1.0);

    let mut world = land(|x, _| if x < 64.0 { 4.0 } else { 80.0 }, "");
    let error = script::run_blocking(&mut world, "connect pass road.curved 60,64 68,64").unwrap_err();
    assert!(error.to_string().contains("no way"), "{error}");
    assert!(world.brushes().brushes().is_empty());
}

#[test]
fn a_road_follows_the_hill_under_it() {
    let mut world =
        land(|_, _| 10.0, "path main road.curved 4,64 124,64\narea knoll hill --circle 40,64 30 --rise 3");
    let summit = |world: &World| {
        world.trace("main").unwrap().remove(0).into_iter().max_by(|a, b| a[1].total_cmp(&b[1])).unwrap()
    };
    assert!((height(&world, 40.5, 74.5) - 12.4).abs() < 0.5, "{}", height(&world, 40.5, 74.5));
    assert!((summit(&world)[0] - 40.5).abs() < 6.0 && summit(&world)[1] > 12.0, "{:?}", summit(&world));
    script::run_blocking(&mut world, "offset knoll 45,0,0").unwrap();
    assert!((summit(&world)[0] - 85.5).abs() < 6.0 && (height(&world, 40.5, 74.5) - 10.0).abs() < 0.01);
}

#[test]
fn odd_paths_give_a_result_or_a_diagnostic_with_a_place() {
    for nodes in [
        "20,20 21,20 21,21",
        "20,20 90,20 20,21",
        "20,20 90,90 90,20 20,90",
        "20,20 100,22 100,23 20,24",
        "20,20 20,30,20 60,20",
        "1000000000,1000000000 999999960,999999987 999999950,999999940",
    ] {
        for style in ["road.curved", "rail.curved", "river.curved", "street.curved"] {
            let mut world = land(swell, "");
            if script::run_blocking(&mut world, &format!("path odd {style} {nodes}")).is_ok() {
                assert!(world.brush_diagnostics_blocking().unwrap().iter().all(|fault| fault.at.is_some()));
                assert!(world.trace("odd").unwrap().concat().as_flattened().iter().all(|v| v.is_finite()));
            } else {
                assert!(nodes.contains("20,30,20"), "{style} {nodes}");
            }
        }
    }
}

#[test]
fn baking_keeps_a_road_and_a_file_keeps_its_pieces() {
    let mut world =
        land(swell, "area knoll hill --circle 40,30 20\npath main street.curved 8,10 60,31 70,80");
    let line = world.trace("main").unwrap().remove(0);
    let heights = |world: &World| Vec::from_iter(line.iter().map(|at| height(world, at[0] + 0.3, at[2])));
    let before = heights(&world);
    script::run_blocking(&mut world, "bake main\nbake knoll").unwrap();
    assert_eq!(heights(&world), before);
    let file = crate::Saved::new(world);
    let text = Document::from_reader(file.open().reader().unwrap().clone()).unwrap().to_text().unwrap();
    for mut world in [file.open(), crate::merging::open(&Document::from_bytes("world", text).unwrap())] {
        world.blocking(|world| world.copy(CellBox::new([0; 3], [127; 3]))).unwrap();
        assert_eq!(heights(&world), before);
    }
}

#[test]
fn streamed_colliders_agree_with_rays_before_and_after_a_drag_and_a_dig() {
    let mut world = land(swell, "path main road.curved 8,10 40,31 50,60");
    let (mut stream, mut held) =
        (Stream::new(&mut world, Workers::blocking(), StreamOptions::default()), HashMap::new());
    for edit in ["", "move-node main 40,31 33,34", "erase 28,9,28 31,40,35"] {
        script::run_blocking(&mut world, edit).unwrap();
        for event in stream.settle_blocking(&mut world, &[Viewer::cylinder([32.0, 10.0, 32.0], 40.0)]) {
            match event {
                Event::Entered { key, chunk } | Event::Changed { key, chunk } => {
                    drop(held.insert(key, chunk))
                }
                Event::Left { key } => drop(held.remove(&key)),
                _ => panic!("a chunk in memory failed"),
            }
        }
        let mut triangles = Vec::new();
        for (key, collider) in
            held.iter().flat_map(|(key, chunk)| chunk.colliders.iter().map(move |own| (key, own)))
        {
            let (Solid::Surface(surface), origin) = (&collider.solid, world.chunk_size().origin(*key)) else {
                continue;
            };
            let place = |at: [f32; 3]| [0, 1, 2].map(|a| f64::from(at[a]) + origin[a] as f64);
            triangles.extend(surface.corners().map(|corners| corners.map(place)));
        }
        for (x, z) in (0..40).map(|i| (22.13 + f64::from(i) * 0.5, 27.21 + f64::from(i * 7 % 20) * 0.5)) {
            let is_near = |own: &&[[f64; 3]; 3]| (own[0][0] - x).abs() + (own[0][2] - z).abs() < 5.0;
            let down = |own: &[[f64; 3]; 3]| crate::rays::distance([x, 90.0, z], [0.0, -1.0, 0.0], *own);
            let nearest = triangles.iter().filter(is_near).filter_map(down).reduce(f64::min).unwrap();
            assert!((90.0 - nearest - height(&world, x, z)).abs() < 1e-3, "{x},{z} after `{edit}`");
        }
    }
}

#[test]
fn verbs_find_an_edge_anywhere_on_its_road() {
    let mut world = land(|_, _| 10.0, "path main road.curved 10,10 60,10 60,60");
    // That is the middle of the rounded corner, which is well off both lines.
    script::run_blocking(&mut world, "branch main 57,12 30,40").unwrap();
    assert_eq!(world.trace("main").unwrap().len(), 3);
    let error = script::run_blocking(&mut world, "split main 30,14").unwrap_err().to_string();
    assert!(error.contains("does not pass through 30,14"), "{error}");
}

/// The height of the ground, under any water.
fn bed(world: &World, x: f64, z: f64) -> f64 {
    let down = [0.0, -1.0, 0.0];
    world
        .raycast([x, 90.0, z], down, 100.0)
        .unwrap()
        .filter(|hit| world.kinds().is_smooth(hit.tile))
        .unwrap()
        .position[1]
}

#[test]
fn a_round_lake_has_a_round_waterline_and_a_beach_above_it() {
    let world = land(|x, _| 10.0 + x / 40.0, "area pond lake --circle 64,64 14");
    let around = |radius: f64| {
        let ways = (0..72).map(|i| (f64::from(i) * 5.0).to_radians().sin_cos());
        Vec::from_iter(ways.map(|(x, z)| bed(&world, 64.5 + x * radius, 64.5 + z * radius)))
    };
    assert!(around(14.2).iter().all(|y| *y < 11.0), "{:?}", around(14.2));
    assert!(around(15.9).iter().all(|y| *y > 11.0), "{:?}", around(15.9));
    assert!(around(7.0).iter().all(|y| (y - 8.0).abs() < 0.01), "{:?}", around(7.0));
}

#[test]
fn the_bed_of_a_river_ends_where_its_water_does() {
    let world = land(|_, _| 10.0, "path brook river.curved 20,30 90,30");
    let surface = world.trace("brook").unwrap()[0][0][1];
    assert!(bed(&world, 50.5, 30.5) < surface - 0.9);
    assert!([19.5, 91.5].iter().all(|x| bed(&world, *x, 30.5) > surface), "{}", bed(&world, 19.5, 30.5));
}

#[test]
fn a_cutting_through_cubes_keeps_them_beyond_the_roadside() {
    let mut world = World::new();
    let text = "fill 0,0,0 59,3,39 grass\narea knoll hill --circle 30,20 12 --rise 4\npath main road.curved 2,20 57,20";
    script::run_blocking(&mut world, text).unwrap();
    let is_smooth = |cell: &tilecraft::CellPos| {
        world
            .composed(tilecraft::Slot::Body, *cell)
            .unwrap()
            .is_some_and(|tile| world.kinds().is_smooth(tile))
    };
    let widest =
        CellBox::new([0; 3], [59, 9, 39]).iter().filter(is_smooth).map(|cell| cell.z.abs_diff(20)).max();
    assert!(matches!(widest, Some(1 | 2)), "{widest:?}");
}

#[test]
fn a_character_walks_from_a_curve_along_tiles_and_in_at_a_door_at_any_height_of_the_ground() {
    use tilecraft::{Hull, Slot, mover::Mover};
    let text = "path lane road.curved 10,30 40,30\npath drive road 41,30 46,30\narea inn building --rect 52,28 56,32";
    for ground in [10.07, 10.4, 10.6, 11.0] {
        let world = land(|_, _| ground, text);
        let is_door = |z: &i32| {
            let wall = world.composed(Slot::WallX, [52, 11, *z]).unwrap();
            wall.is_some_and(|tile| world.kinds()[tile.kind()].name == "door")
        };
        let door = f64::from((28..=32).find(is_door).expect("the door faces the road")) + 0.5;
        for (from, to) in [([20.5, 11.5, 30.5], 46.0), ([48.5, 11.5, door], 52.3)] {
            let mut mover = Mover::new(Hull::capsule(0.3, 0.7).unwrap(), from).unwrap();
            let passes = |_, _, tile: tilecraft::Tile| world.kinds()[tile.kind()].name != "door";
            let has_come = (0..300).any(|_| {
                mover
                    .update_where(
                        &world.view(),
                        [3.0, 0.0],
                        false,
                        std::time::Duration::from_millis(50),
                        passes,
                    )
                    .unwrap();
                mover.feet()[0] > to
            });
            assert!(has_come, "on ground at {ground} it stops at {:?}", mover.feet());
        }
    }
}
