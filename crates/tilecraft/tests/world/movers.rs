//! The character mover.

use crate::Saved;
use crate::game::run;
use crate::sweeps::{jumble, seeded, world_of};
use std::time::Duration;
use tilecraft::mover::{Moved, Mover};
use tilecraft::*;

const FRAME: Duration = Duration::from_millis(20);
const FLOOR: &str = "fill -9,0,-9 20,0,20 stone";

fn on_floor(script: &str) -> World {
    world_of([1.0; 3], &format!("{FLOOR}\n{script}"))
}

/// A capsule and a box that fit the starter's doors.
fn movers(feet: [f64; 3]) -> [Mover; 2] {
    [Hull::capsule(0.3, 0.66), Hull::cuboid([0.3, 0.66, 0.3])]
        .map(|hull| Mover::new(hull.unwrap(), feet).unwrap())
}

/// It must never need pushing out of where it has walked.
#[track_caller]
fn walk(mover: &mut Mover, world: &World, velocity: [f64; 2], frames: u32) -> Vec<Moved> {
    let all =
        Vec::from_iter((0..frames).map(|_| mover.update(&world.view(), velocity, false, FRAME).unwrap()));
    assert!(all.iter().all(|moved| moved.pushed.is_none() && !moved.is_stuck), "{mover:?}");
    all
}

#[track_caller]
fn assert_at(mover: &Mover, feet: [f64; 3]) {
    let is_there = (0..3).all(|a| (mover.feet()[a] - feet[a]).abs() < 0.01);
    assert!(
        is_there && mover.is_on_ground(),
        "{:?} is at {:?}, and not on {feet:?}",
        mover.hull(),
        mover.feet()
    );
}

#[test]
fn it_slides_along_a_wall_at_full_speed_and_stops_in_the_corner() {
    let world = on_floor("fill 3,1,-9 3,2,9 stone\nfill -9,1,9 3,2,9 stone");
    for mut mover in movers([2.5, 1.0, 0.0]) {
        let moved = walk(&mut mover, &world, [2.0, 4.0], 50);
        assert_at(&mover, [2.85, 1.0, 4.0]);
        assert_eq!(moved[49].bumped.unwrap().normal, [-1.0, 0.0, 0.0]);
        walk(&mut mover, &world, [2.0, 4.0], 80);
        assert_at(&mover, [2.85, 1.0, 8.85]);
    }
}

#[test]
fn it_steps_up_and_down_as_high_as_its_gait_says_and_no_higher() {
    let world = world_of([1.0, 0.25, 1.0], &format!("{FLOOR}\nfill 1,1,0 1,1,0 stone"));
    for (mover, speed) in movers([0.5, 0.25, 0.5]).into_iter().flat_map(|own| [(own, 0.5), (own, 5.0)]) {
        let (mut short, mut tall, frames) = (mover, mover, (50.0 / speed) as u32);
        (short.gait_mut().step, tall.gait_mut().step) = (0.24, 0.25);
        walk(&mut short, &world, [speed, 0.0], frames);
        assert_at(&short, [0.85, 0.25, 0.5]);
        let stepped: f64 =
            walk(&mut tall, &world, [speed, 0.0], frames).iter().map(|moved| moved.stepped).sum();
        assert_at(&tall, [1.5, 0.5, 0.5]);
        assert!(stepped > 0.15);
        assert!(walk(&mut tall, &world, [speed, 0.0], frames).iter().all(|moved| moved.landed.is_none()));
        assert_at(&tall, [2.5, 0.25, 0.5]);
    }
}

#[test]
fn it_takes_ramps_up_and_down_whatever_the_cells_and_far_out() {
    for (cell, at) in [([1.0; 3], 0), ([1.0, 2.5, 1.0], 0), ([2.0, 1.0, 0.5], -1_000_000_000)] {
        let cells = |y: i32, z: i32| format!("{at},{},{}", at + y, at + z);
        let fill =
            |[y, from, to]: [i32; 3], kind| format!("fill {} {} {kind}\n", cells(y, from), cells(y, to));
        let parts = [([0, 0, 6], "stone"), ([1, 2, 2], "slope"), ([2, 3, 3], "stairs"), ([2, 4, 6], "stone")];
        let world = world_of(cell, &parts.map(|(cells, kind)| fill(cells, kind)).concat());
        let place = |point: [f64; 3]| [0, 1, 2].map(|a| (f64::from(at) + point[a]) * f64::from(cell[a]));
        for mut mover in movers(place([0.5, 1.0, 0.5])) {
            let speed = 5.0 * f64::from(cell[2]);
            walk(&mut mover, &world, [0.0, speed], 50);
            assert_at(&mover, place([0.5, 3.0, 5.5]));
            assert!(walk(&mut mover, &world, [0.0, -speed], 50).iter().all(|moved| moved.landed.is_none()));
            assert_at(&mover, place([0.5, 1.0, 0.5]));
        }
    }
}

#[test]
fn it_rests_on_a_gentle_slope_and_neither_climbs_nor_rests_on_a_steep_one() {
    let world = on_floor("fill 0,1,2 0,1,2 slope\nfill 0,2,3 0,2,3 slope");
    for mut mover in movers([0.5, 3.0, 3.0]) {
        walk(&mut mover, &world, [0.0; 2], 50);
        assert!(mover.is_on_ground() && mover.feet()[2] == 3.0);
        mover.gait_mut().slope = Some(40.0);
        walk(&mut mover, &world, [0.0; 2], 80);
        assert!(mover.feet()[1] < 1.25);
        for _ in 0..60 {
            mover.update(&world.view(), [0.0, 3.0], true, FRAME).unwrap();
            assert!(!mover.is_on_ground() || mover.feet()[1] < 1.25, "{mover:?}");
        }
    }
}

#[test]
fn it_can_jump_out_of_a_crack_between_steep_slopes() {
    let world = world_of([1.0, 3.0, 1.0], "fill 0,0,0 0,0,0 slope\nfill 0,0,-1 0,0,-1 slope --turn 2");
    for mut mover in movers([0.5, 3.0, 0.4]) {
        mover.gait_mut().slope = Some(45.0);
        walk(&mut mover, &world, [0.0; 2], 80);
        assert!(mover.update(&world.view(), [0.0; 2], true, FRAME).unwrap().jumped, "{mover:?}");
    }
}

#[test]
fn a_jump_is_as_high_at_any_frame_rate_and_ends_at_a_ceiling() {
    let world = on_floor("fill 5,2,5 5,2,5 stone");
    let highest = |mut mover: Mover, millis: u64| {
        mover.gait_mut().jump = 1.2;
        walk(&mut mover, &world, [0.0; 2], 1);
        let heights = (0..1200 / millis).map(|frame| {
            mover.update(&world.view(), [0.0; 2], frame == 0, Duration::from_millis(millis)).unwrap();
            mover.feet()[1]
        });
        let highest = heights.fold(0.0, f64::max);
        assert!(mover.is_on_ground());
        highest
    };
    for millis in [4, 16, 100] {
        assert!(movers([0.0, 1.0, 0.0]).iter().all(|own| (highest(*own, millis) - 2.2).abs() < 0.01));
    }
    assert!(movers([5.5, 1.0, 5.5]).iter().all(|own| (highest(*own, 16) - 1.34).abs() < 1e-6));
}

#[test]
fn no_speed_takes_it_through_a_thin_wall_or_floor() {
    let world = world_of([1.0; 3], "fill 0,0,0 0,0,9 floor\nfill 0,0,9 0,0,9 wall");
    for mut mover in movers([0.5, 300.0, 0.5]) {
        mover.set_rise(-5000.0);
        let moved = mover.update(&world.view(), [0.0; 2], false, Duration::MAX).unwrap();
        assert_eq!(moved.landed, Some(5000.0));
        walk(&mut mover, &world, [0.0, 1000.0], 1);
        assert_at(&mover, [0.5, 0.04, 8.79]);
    }
}

#[test]
fn it_waits_above_and_beside_chunks_that_have_not_arrived() {
    let saved = Saved::new(world_of([1.0; 3], "fill 0,0,0 63,0,7 stone"));
    let (mut world, [mut mover, _]) = (saved.open(), movers([4.0, 20.0, 4.0]));
    let mut waits = 0;
    while mover.feet()[0] < 50.0 {
        let moved = walk(&mut mover, &world, [8.0, 0.0], 40).pop().unwrap();
        assert!(mover.feet()[1] > 0.999, "{mover:?}");
        if let Some(needs) = moved.waiting {
            world.load_blocking(&needs).unwrap();
            waits += 1;
        }
    }
    assert!(waits > 3 && mover.is_on_ground());
}

#[test]
fn it_begins_on_the_surface_of_a_generated_world_and_walks_on_another_thread() {
    let hills = samples::EndlessHills::new(&World::new(), 7).unwrap();
    let mut world = World::generated(Settings::default(), Tileset::starter(), hills).unwrap();
    let ground = world.blocking(|world| world.surface([5000.5, -70.5])).unwrap().unwrap().position;
    let (view, [mut mover, _]) = (world.view(), movers(ground));
    let stand = move || (mover.update(&view, [0.0; 2], false, FRAME).unwrap(), mover);
    let (moved, mover) = std::thread::spawn(stand).join().unwrap();
    assert!(moved.waiting.is_none());
    assert_at(&mover, ground);
}

#[test]
fn it_gets_out_of_what_is_built_where_it_stands() {
    let cases = [
        ("fill 0,1,0 0,1,0 stone", [0.5, 2.0, 0.5]),
        ("fill 0,1,0 0,9,0 stone", [1.25, 1.0, 0.5]),
        (
            "fill 0,2,0 1,2,0 floor\nfill 1,1,0 1,1,0 wall --side -x\nfill 0,1,0 0,1,0 stone",
            [-0.25, 1.0, 0.5],
        ),
        ("fill -9,1,-9 9,30,9 stone", [0.5, 31.0, 0.5]),
        ("fill -9,1,-9 9,5,9 grass.smooth", [0.5, 6.0, 0.5]),
        ("fill 0,1,0 0,1,0 floor", [0.5, 1.04, 0.5]),
    ];
    for (edit, end) in cases {
        for mut mover in movers([0.5, 1.0, 0.5]) {
            let mut world = on_floor("");
            walk(&mut mover, &world, [0.0; 2], 2);
            run(&mut world, edit);
            assert!(mover.update(&world.view(), [0.0; 2], false, FRAME).unwrap().pushed.is_some(), "{edit}");
            walk(&mut mover, &world, [0.0; 2], 5);
            assert_at(&mover, end);
        }
    }
}

#[test]
fn it_stays_on_a_hill_that_is_dragged_under_it_and_away() {
    let mut world =
        world_of([1.0; 3], "fill -12,0,-12 24,2,12 grass.smooth\narea knoll hill --circle 12,0 8 --rise 4");
    let (mut movers, mut highest) = (movers([0.3, 3.0, 0.6]), 0.0);
    for x in [9, 6, 3, 0, 12] {
        run(&mut world, &format!("area knoll hill --circle {x},0 8 --rise 4"));
        for mover in &mut movers {
            mover.update(&world.view(), [0.0; 2], false, Duration::from_secs(1)).unwrap();
            let [x, y, z] = mover.feet();
            let ground = world.surface([x, z]).unwrap().unwrap().position[1];
            assert!(mover.is_on_ground() && (-0.01..0.3).contains(&(y - ground)), "{y} on {ground}");
            highest = y.max(highest);
        }
    }
    assert!(highest > 6.5 && movers[0].feet()[1] < 3.01);
}

#[test]
fn a_shut_door_stops_it_and_an_open_one_does_not() {
    for (door, end) in [("door", 2.0..2.85), ("door.open", 4.49..4.51)] {
        let world =
            on_floor(&format!("fill -3,1,3 3,1,3 wall\nfill -3,2,0 3,2,5 floor\nfill 0,1,3 0,1,3 {door}"));
        for mut mover in movers([0.5, 1.0, 0.5]) {
            walk(&mut mover, &world, [0.0, 4.0], 50);
            assert!(end.contains(&mover.feet()[2]), "{door}: {mover:?}");
        }
    }
}

#[test]
fn it_stands_up_only_where_there_is_room() {
    let (world, [mut mover, _]) = (on_floor("fill 0,2,0 0,2,0 stone"), movers([0.5, 1.0, 0.5]));
    let tall = Hull::capsule(0.3, 1.8).unwrap();
    assert!(!mover.resize(&world.view(), tall).unwrap());
    walk(&mut mover, &world, [2.0, 0.0], 25);
    assert!(mover.resize(&world.view(), tall).unwrap() && mover.hull() == tall);
    assert_at(&mover, [1.5, 1.0, 0.5]);
}

#[test]
fn it_never_walks_or_jumps_into_anything() {
    let mut unit = seeded(5);
    let world = jumble([1.0, 0.8, 1.3], [999_999_990, 0, -5], &mut unit);
    let view = world.view();
    for mut mover in (0..4).flat_map(|i| movers([999_999_993.0 + f64::from(i), 3.0, 0.0])) {
        for _ in 0..12 {
            let (velocity, jump) = ([(); 2].map(|()| unit() * 6.0 - 3.0), unit() < 0.4);
            mover.update(&view, velocity, jump, FRAME).unwrap();
            walk(&mut mover, &world, velocity, 8);
        }
    }
}

#[test]
fn a_nan_is_a_clear_error_and_moves_nothing() {
    let (view, [mut mover, _]) = (World::new().view(), movers([0.0; 3]));
    let mut error = |velocity, gravity| {
        mover.gait_mut().gravity = gravity;
        mover.update(&view, velocity, false, FRAME).unwrap_err().to_string()
    };
    assert_eq!(error([f64::NAN, 1.0], 9.0), "a mover's velocity must be finite, and is [NaN, 0.0, 1.0]");
    assert_eq!(error([0.0; 2], -9.0), "a gait's gravity must be finite and at least 0, and is -9");
    assert_eq!(mover.feet(), [0.0; 3]);
    assert!(Mover::new(mover.hull(), [f64::INFINITY; 3]).is_err());
}
