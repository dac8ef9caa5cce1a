//! The walker, on maps that are drawn as text.

use crate::{Saved, small_world};
use std::time::Duration;
use tilecraft::morsels::{Change, Object, ObjectId};
use tilecraft::placed::Transform;
use tilecraft::samples::Dungeon;
use tilecraft::walk::{Action, Door, Easing, Event, Facing, Obstacle, Walker};
use tilecraft::{CellBox, History, Orientation, Slot, Transaction, World, script};

const MS: Duration = Duration::from_millis(1);

/// A level seen from above, north up, with a character between cells for a wall. `@` is cell 0,0,0.
///
/// Cells: `.` floor, `#` stone, `_` a pit two cells deep, `~` water, `k` a key, `g` a gem, `B` a barrel.
/// Between them: `|` and `-` a wall, `d` a doorway, `D` a door, `G` a locked gate.
fn plan(rows: &[&str]) -> World {
    let marks =
        || (0..).zip(rows).flat_map(|(z, row)| (0..).zip(row.chars()).map(move |(x, mark)| (x, z, mark)));
    let (start_x, start_z, _): (i32, i32, _) = marks().find(|mark| mark.2 == '@').unwrap();
    let (mut world, mut edits) = (small_world(), Transaction::new());
    for (x, z, mark) in
        marks().map(|(x, z, mark)| (x - start_x, z - start_z, mark)).filter(|mark| mark.2 != ' ')
    {
        let at = |y| [(x + 1).div_euclid(2), y, (z + 1).div_euclid(2)];
        let (wall, turn) = if x % 2 == 0 { (Slot::WallZ, 0) } else { (Slot::WallX, 1) };
        let tiles: &[_] = match mark {
            '|' | '-' => &[(wall, 0, "wall")],
            'd' => &[(wall, 0, "doorway")],
            'D' => &[(wall, 0, "door")],
            'G' => &[(wall, 0, "gate")],
            '#' => &[(Slot::Body, 0, "stone")],
            '_' => &[(Slot::Body, -3, "stone")],
            '~' => &[(Slot::Body, -1, "water"), (Slot::Body, -2, "stone")],
            'B' => &[(Slot::Floor, 0, "floor"), (Slot::Prop, 0, "barrel")],
            _ => &[(Slot::Floor, 0, "floor")],
        };
        for &(slot, y, kind) in tiles {
            edits = edits.set(slot, at(y), world.tile(kind).unwrap().turned(Orientation::turn_y(turn)));
        }
        if let 'k' | 'g' = mark {
            let mut data = Transform::at(at(0).map(|v| f64::from(v) + 0.5)).on(Object::new(if mark == 'k' {
                "key"
            } else {
                "gem"
            }));
            data.set_value("item", Some(true.into()));
            data.set_value("key", (mark == 'k').then(|| "brass".into()));
            let object = ObjectId::from_bits((1000 + 100 * x + z) as u64);
            edits = edits.change_objects([Change::Create { object, data }].into_iter().collect());
        }
    }
    world.apply(&edits).unwrap();
    world
}

/// A slice seen from the south, so east is to the right. `@` is cell 0,0,0.
///
/// `#` stone, `/` and `\` stairs, `^` stairs that rise to the north, `_` a floor, `=` a ceiling.
fn slice(rows: &[&str]) -> World {
    let marks =
        || (0..).zip(rows).flat_map(|(y, row)| (0..).zip(row.chars()).map(move |(x, mark)| (x, y, mark)));
    let (start_x, start_y, _): (i32, i32, _) = marks().find(|mark| mark.2 == '@').unwrap();
    let (mut world, mut edits) = (small_world(), Transaction::new());
    for (x, y, mark) in marks() {
        let (slot, kind, turn) = match mark {
            '#' => (Slot::Body, "stone", 0),
            '/' => (Slot::Body, "stairs", 1),
            '^' => (Slot::Body, "stairs", 2),
            '\\' => (Slot::Body, "stairs", 3),
            '_' => (Slot::Floor, "floor", 0),
            '=' => (Slot::Ceiling, "ceiling", 0),
            _ => continue,
        };
        edits = edits.set(
            slot,
            [x - start_x, start_y - y, 0],
            world.tile(kind).unwrap().turned(Orientation::turn_y(turn)),
        );
    }
    world.apply(&edits).unwrap();
    world
}

fn words(world: &World, events: &[Event]) -> String {
    let kind = |tile: tilecraft::Tile| &world.kinds()[tile.kind()].name;
    let item = |id| world.objects().object(id).unwrap().type_name();
    let word = |event: &Event| match *event {
        Event::Stepped { to, .. } => format!("{},{},{}", to.x, to.y, to.z),
        Event::Turned(facing) => format!("{facing:?}").to_lowercase(),
        Event::Bumped { obstacle: Obstacle::Tile { tile, .. }, .. } => format!("bump:{}", kind(tile)),
        Event::Bumped { obstacle: Obstacle::Door(door), .. } => format!("shut:{}", kind(door.tile)),
        Event::Bumped { .. } => "ledge".into(),
        Event::Landed { height, .. } => format!("landed:{height}"),
        Event::PickedUp(id) => format!("took:{}", item(id)),
        Event::Dropped(id) => format!("dropped:{}", item(id)),
        other => format!("{other:?}").split('(').next().unwrap().to_lowercase(),
    };
    events.iter().map(word).collect::<Vec<_>>().join(" ")
}

/// `wasd` step, `q` and `e` turn, `u` uses, `p` picks up and `x` drops.
fn action(key: char, walker: &Walker, world: &World) -> Action {
    use Action::*;
    let actions = [Forward, Left, Back, Right, TurnLeft, TurnRight, Use, PickUp];
    "wasdqeup"
        .find(key)
        .map_or_else(|| Drop(walker.carried(world).next().unwrap().id()), |index| actions[index])
}

fn pass(walker: &mut Walker, world: &mut World, milliseconds: u32) -> String {
    let events: Vec<_> = walker.update(world, MS * milliseconds).unwrap().collect();
    words(world, &events)
}

/// Presses each key and waits for it.
fn play(walker: &mut Walker, world: &mut World, keys: &str) -> String {
    let mut events = Vec::new();
    for key in keys.chars().filter(|key| *key != ' ') {
        assert!(walker.press(action(key, walker, world)));
        events.extend(walker.update_blocking(world, 5000 * MS).unwrap());
    }
    words(world, &events)
}

fn eastward() -> Walker {
    Walker::new([0; 3], Facing::East)
}

#[track_caller]
fn check(mut world: World, keys: &str, expected: &str) {
    assert_eq!(play(&mut eastward(), &mut world, keys), expected);
}

#[test]
fn it_steps_four_ways_and_turns_by_quarters() {
    let room = || plan(&[". . .", "", ". @ .", "", ". . ."]);
    check(room(), "w a s s d d", "1,0,0 1,0,-1 0,0,-1 -1,0,-1 -1,0,0 -1,0,1");
    check(room(), "q w q w e e e", "north 0,0,-1 west -1,0,-1 north east south");
}

#[test]
fn walls_between_cells_block_from_both_sides_as_solid_cells_do() {
    check(plan(&["  .", "  -", ".|@|.", "  -", "  ."]), "wasd", "bump:wall bump:wall bump:wall bump:wall");
    check(plan(&["  #", "", "B @d.", "", "  ~"]), "asdw", "bump:stone bump:barrel bump:water 1,0,0");
}

#[test]
fn a_large_tile_blocks_all_of_its_footprint() {
    let mut world = plan(&["@ . . ."]);
    // Two cells by three, turned so that it reaches north and west from its own.
    let house = world.tile("house").unwrap().turned(Orientation::turn_y(2));
    world.apply(&Transaction::new().set(Slot::Body, [3, 0, 2], house)).unwrap();
    check(world, "ww", "1,0,0 bump:house");
}

#[test]
fn stairs_lead_up_and_down_but_not_sideways_or_through_a_ceiling() {
    let hill = || slice(&[r"   _   ", r"  /#\  ", r"@/###\_", r"#      "]);
    check(hill(), "wwwwww", "1,0,0 2,1,0 3,2,0 4,1,0 5,0,0 6,0,0");
    check(hill(), "wwwsss", "1,0,0 2,1,0 3,2,0 2,1,0 1,0,0 0,0,0");
    check(slice(&["@^", "##"]), "w", "bump:stairs");
    check(slice(&[r"@\", "##"]), "w", "bump:stairs");
    check(slice(&[" # ", "@/#", "###"]), "ww", "1,0,0 bump:stone");
    check(slice(&[" _ ", "@/#", "###"]), "ww", "1,0,0 bump:floor");
}

#[test]
fn the_eye_follows_stairs_without_a_jump() {
    let (mut world, mut walker) = (slice(&[r"@/#\_", "#    "]), eastward());
    (walker.style_mut().bob, walker.style_mut().easing) = (0.0, Easing::Linear);
    walker.hold(Action::Forward, true);
    for _ in 0..4 * 28 {
        pass(&mut walker, &mut world, 10);
        let [x, y, _] = walker.pose().eye;
        assert!((y - 0.6 - (x - 1.0).min(4.0 - x).clamp(0.0, 1.0)).abs() < 1e-9, "{x} {y}");
    }
    assert_eq!(walker.pose().eye[0], 4.5);
}

#[test]
fn it_falls_until_something_holds_it_unless_told_to_be_careful() {
    check(plan(&["@ _"]), "w", "1,0,0 fell landed:2");
    check(slice(&["@ ", "# ", "  ", " ="]), "w", "1,0,0 fell landed:2");
    check(slice(&["@ ", "# ", " /"]), "w", "1,0,0 fell landed:2");
    for (most, expected) in [(1, "ledge"), (2, "1,0,0 fell landed:2")] {
        let mut walker = eastward();
        walker.style_mut().max_drop = Some(most);
        assert_eq!(play(&mut walker, &mut plan(&["@ _"]), "w"), expected);
    }
}

#[test]
fn a_fall_gathers_speed_and_begins_when_the_floor_goes() {
    let (mut world, mut walker) = (slice(&["@", "#", " ", " ", " ", "#"]), eastward());
    assert_eq!(pass(&mut walker, &mut world, 1000), "");
    world.apply(&Transaction::new().erase_tiles(CellBox::single([0, -1, 0]))).unwrap();
    assert_eq!(pass(&mut walker, &mut world, 450), "fell");
    assert!((walker.pose().eye[1] - (0.6 - 1.5 * 1.5)).abs() < 1e-6);
    assert_eq!(pass(&mut walker, &mut world, 151), "landed:4");
}

#[test]
fn a_climber_takes_voxel_ground_one_cube_at_a_time() {
    let (mut world, mut walker) = (slice(&["    #", "@#  #", "#####"]), eastward());
    walker.style_mut().climbs = true;
    assert_eq!(play(&mut walker, &mut world, "wwww"), "1,1,0 2,0,0 3,0,0 bump:stone");
}

#[test]
fn it_follows_a_brushs_road_over_a_ramp_and_a_bridge() {
    let mut world = small_world();
    let verbs =
        "fill -2,-3,-6 20,-1,6 grass\nfill 14,0,-6 20,0,6 grass\npath r river 6,-6 6,6\npath m road 0,0 18,0";
    script::run_blocking(&mut world, verbs).unwrap();
    let mut walker = eastward();
    let steps = play(&mut walker, &mut world, &"w".repeat(18));
    assert!(steps.ends_with("18,1,0") && steps.split(' ').count() == 18, "{steps}");
    let kinds = crate::tiles(&mut world, tilecraft::View::Composed).join("\n");
    assert!(kinds.contains("road.bridge") && kinds.contains("road.ramp"));
}

#[test]
fn a_door_opens_and_closes_and_a_gate_needs_its_key() {
    check(plan(&["@D."]), "w u w qq u w", "shut:door opened 1,0,0 north west closed shut:door");
    check(plan(&["k @G."]), "u s p w u w", "locked -1,0,0 took:key 0,0,0 opened 1,0,0");
    check(plan(&["@ gG."]), "p w u", "took:gem 1,0,0 locked");
    check(plan(&["@|."]), "u", "used");
}

#[test]
fn items_are_taken_from_here_or_ahead_but_not_through_a_wall() {
    check(plan(&["@|g"]), "p", "");
    let (mut world, mut walker) = (plan(&[". @ g"]), eastward());
    assert_eq!(play(&mut walker, &mut world, "pp"), "took:gem");
    assert!(world.placed_in(CellBox::EVERYWHERE).is_empty());
    assert_eq!(eastward().with_name("other").carried(&world).count(), 0);
    assert_eq!(play(&mut walker, &mut world, "sx"), "-1,0,0 dropped:gem");
    assert_eq!(world.placed_in(CellBox::single([-1, 0, 0]))[0].transform.position, [-0.2, 0.0, 0.5]);
    assert_eq!(play(&mut walker, &mut world, "p"), "took:gem");
}

#[test]
fn doors_and_items_are_saved_with_the_world_and_can_be_undone() {
    let (mut world, mut walker, mut history) = (plan(&["@Dg"]), eastward(), History::default());
    let is_open = |world: &mut World| {
        world.blocking(|world| Door::beside(world, [0; 3], Facing::East)).unwrap().unwrap().is_open
    };
    for action in [Action::Use, Action::PickUp] {
        walker.press(action);
    }
    assert_eq!(
        walker
            .update_with(&mut world, 1000 * MS, |world, edit| history.apply(world, "walk", edit))
            .unwrap()
            .len(),
        2
    );
    (0..2).for_each(|_| drop(history.undo(&mut world).unwrap()));
    assert_eq!((is_open(&mut world), walker.carried(&world).count()), (false, 0));

    assert_eq!(play(&mut walker, &mut world, "up"), "opened took:gem");
    let saved = Saved::new(world);
    let mut world = saved.open();
    assert_eq!((is_open(&mut world), eastward().carried(&world).count()), (true, 1));
}

#[test]
fn presses_queue_up_to_a_limit() {
    let (mut world, mut walker) = (plan(&["@ . . . . ."]), eastward());
    assert_eq!([Action::Forward; 4].map(|action| walker.press(action)), [true, true, true, false]);
    assert_eq!(pass(&mut walker, &mut world, 300), "1,0,0");
    assert_eq!([Action::TurnLeft; 2].map(|action| walker.press(action)), [true, false]);
    assert_eq!(pass(&mut walker, &mut world, 5000), "2,0,0 3,0,0 north");
    assert!(walker.is_idle());
}

#[test]
fn a_held_key_repeats_bumps_once_and_goes_on_when_the_way_opens() {
    let (mut world, mut walker) = (plan(&["@ . .D. .|"]), eastward());
    walker.hold(Action::Forward, true);
    walker.hold(Action::Forward, false);
    assert_eq!(pass(&mut walker, &mut world, 5000), "1,0,0", "a tap between frames counts once");
    walker.hold(Action::Forward, true);
    assert_eq!(pass(&mut walker, &mut world, 5000), "2,0,0 shut:door");
    crate::fill(&mut world, [9; 3], [9; 3], "sand");
    assert_eq!(pass(&mut walker, &mut world, 5000), "");
    walker.press(Action::Use);
    assert_eq!(pass(&mut walker, &mut world, 5000), "opened 3,0,0 4,0,0 bump:wall");
    walker.hold(Action::Back, true);
    assert_eq!(pass(&mut walker, &mut world, 570), "3,0,0 2,0,0", "the later key wins");
}

#[test]
fn two_held_keys_in_a_corner_come_to_rest() {
    let (mut world, mut walker) = (plan(&["-", "@|"]), eastward());
    [Action::Forward, Action::Left].into_iter().for_each(|action| walker.hold(action, true));
    assert_eq!(pass(&mut walker, &mut world, 50_000), "bump:wall bump:wall");
    assert!(walker.is_idle());
}

#[test]
fn a_bump_leans_and_returns_and_timing_and_easing_can_be_set() {
    let (mut world, mut walker) = (plan(&[". @|"]), eastward());
    walker.press(Action::Forward);
    let mut eye_after = |walker: &mut Walker, time| (pass(walker, &mut world, time), walker.pose().eye[0]).1;
    assert_eq!([100, 100].map(|time| eye_after(&mut walker, time)), [0.66, 0.5]);
    (walker.style_mut().step, walker.style_mut().easing) = (1000 * MS, Easing::Custom(|time| time * time));
    walker.press(Action::Back);
    assert_eq!([500, 500].map(|time| eye_after(&mut walker, time)), [0.25, -0.5]);
}

#[test]
fn free_look_is_limited_and_snaps_back() {
    let (mut world, mut walker) = (plan(&["@"]), Walker::new([0; 3], Facing::North));
    walker.look_by(0.5, 9.0);
    walker.look_by(f64::NAN, 0.0);
    let mut after = |walker: &mut Walker, time| (pass(walker, &mut world, time), walker.pose()).1;
    let held = after(&mut walker, 5000);
    assert_eq!((held.yaw, held.pitch, walker.facing()), (0.5, 70f64.to_radians(), Facing::North));
    walker.release_look();
    assert_eq!(after(&mut walker, 90).yaw, 0.25);
    assert_eq!(after(&mut walker, 90).forward(), [0.0, 0.0, -1.0]);
}

#[test]
fn the_frame_rate_makes_no_difference() {
    let run = |frames: &[u64]| {
        let (mut world, mut walker) = (slice(&[r"@/#\_  #", "#      #", "       #", "     ###"]), eastward());
        let (mut frames, mut seen) =
            (frames.iter().cycle().map(|&nanos| Duration::from_nanos(nanos)), Vec::new());
        // Input arrives, and the pose is looked at, every 230 ms.
        for tick in 0..16 {
            walker.hold(Action::Forward, tick < 11);
            walker.hold(Action::TurnLeft, tick > 12);
            if tick % 5 == 0 {
                walker.look_by(0.3, 0.1)
            } else {
                walker.release_look()
            }
            let (mut left, mut events) = (230 * MS, Vec::new());
            while !left.is_zero() {
                let frame = frames.next().unwrap().min(left);
                events.extend(walker.update(&mut world, frame).unwrap());
                left -= frame;
            }
            seen.push((words(&world, &events), walker.pose()));
        }
        seen
    };
    let slow = run(&[u64::MAX]);
    let story: Vec<_> = slow.iter().flat_map(|tick| tick.0.split_whitespace()).collect();
    assert_eq!(
        story.join(" "),
        "1,0,0 2,1,0 3,0,0 4,0,0 5,0,0 fell landed:2 6,-2,0 bump:stone north west south"
    );
    for frames in [&[33_333_333][..], &[6_944_444], &[100_003], &[1, 0, 97_000_000, 3_141_592]] {
        assert_eq!(run(frames), slow);
    }
}

#[test]
fn it_waits_for_chunks_rather_than_falling_through_them() {
    let saved = Saved::new(slice(&["@", &"#".repeat(30)]));
    let (mut world, mut walker) = (saved.open(), eastward());
    walker.hold(Action::Forward, true);
    assert_eq!([0, 1].map(|_| pass(&mut walker, &mut world, 5000)), ["waiting", ""]);
    assert_eq!(walker.pose().eye, [0.5, 0.6, 0.5]);
    let mut loads = 0;
    while walker.cell().x < 25 {
        if let Some(needs) = walker.needs() {
            world.load_blocking(needs).unwrap();
            loads += 1;
        }
        assert!(!pass(&mut walker, &mut world, 100).contains("fell"));
    }
    assert_eq!(loads, 4);
}

#[test]
fn a_damaged_chunk_is_an_error_and_the_ends_of_space_are_walls() {
    let saved = Saved::half_damaged();
    assert!(Walker::new([1, 4, 1], Facing::East).update_blocking(&mut saved.open(), MS).is_err());
    let mut walker = Walker::new([i32::MAX, i32::MIN + 1, 0], Facing::East);
    let mut world = small_world();
    assert_eq!(pass(&mut walker, &mut world, 1000), "fell landed:1");
    assert_eq!(play(&mut walker, &mut world, "wup"), "ledge");
}

fn dungeon() -> World {
    let mut world = small_world();
    Dungeon::build_blocking(&mut world).unwrap();
    world
}

#[test]
fn the_sample_dungeon_is_walked_from_its_entrance_to_the_gem() {
    let saved = Saved::new(dungeon());
    let (mut world, mut walker, mut events) = (saved.open(), Dungeon::walker(), Vec::new());
    for action in Dungeon::walkthrough() {
        walker.press(action);
        while !walker.is_idle() {
            events.extend(walker.update_blocking(&mut world, 16 * MS).unwrap());
        }
    }
    events.retain(|event| !matches!(event, Event::Stepped { .. } | Event::Turned(_)));
    assert_eq!(words(&world, &events), "opened took:key opened took:gem");
    assert_eq!((walker.cell().to_array(), walker.carried(&world).count()), ([20, 1, 3], 2));
    assert!(world.placed_in(CellBox::EVERYWHERE).is_empty(), "the prefab must no longer show the gem");
    assert!(world.brush_diagnostics_blocking().unwrap().is_empty());
    assert_eq!(play(&mut walker, &mut world, "xp").matches(':').count(), 2);
}

#[test]
fn the_sample_dungeon_has_no_way_out_and_no_way_round_its_doors() {
    let reach = |world: &mut World| {
        let mut cells = vec![Dungeon::walker().cell()];
        for index in 0.. {
            let Some(&cell) = cells.get(index) else { break };
            for facing in Facing::ALL {
                let mut walker = Walker::new(cell, facing);
                assert!(!play(&mut walker, world, "w").contains("fell"));
                cells.extend((!cells.contains(&walker.cell())).then_some(walker.cell()));
            }
        }
        cells.len()
    };
    let mut world = dungeon();
    // The entrance, the hall and the gallery without their furniture, and the corridors.
    let open_cells = (20 - 2) + (49 - 5) + (35 - 3) + 29;
    assert_eq!(reach(&mut world), open_cells);
    for (cell, side) in
        [([12, 0, 13], Facing::South), ([18, 0, 11], Facing::East), ([18, 1, 3], Facing::East)]
    {
        let toggling = Door::beside(&mut world, cell, side).unwrap().unwrap().toggling(&mut world).unwrap();
        world.apply(&toggling).unwrap();
    }
    assert_eq!(reach(&mut world), open_cells + 3 + 3 + 6);
}
