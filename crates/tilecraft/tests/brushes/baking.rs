//! A bake keeps exactly what is seen, or refuses and says why.

use crate::{Random, cells_of, column, lawn, pins, refusal, reopened, run, shown, tiles};
use tilecraft::brush::{Dice, Rect};
use tilecraft::grid::SparseChunk;
use tilecraft::samples::Countryside;
use tilecraft::{CellBox, ChunkSize, Fragment, Settings, Slot, Tileset, Transaction, View, World, script};

/// Bakes or unpacks, and returns how many pins there are then.
#[track_caller]
fn keeps_seen(world: &mut World, verb: &str) -> usize {
    let before = tiles(world, View::Composed);
    run(world, verb);
    let after = tiles(world, View::Composed);
    let differs = before.keys().chain(after.keys()).find(|place| before.get(place) != after.get(place));
    assert_eq!(differs, None, "{verb}");
    pins(world)
}

#[test]
fn an_ordinary_bake_moves_a_brush_into_the_base_and_needs_no_pin() {
    let all = "area wood forest --circle 0,0 25\npath river river 3,-20 3,20\npath rail rail -5,-20 -5,20
               path main road -20,0 20,0 20,9\narea hut room --rect 10,10 13,13\narea pond lake --circle -15,-15 5";
    for name in ["wood", "river", "rail", "main", "hut", "pond"] {
        let mut world = lawn(all);
        assert_eq!(keeps_seen(&mut world, &format!("bake {name}")), 0, "{name}");
        assert!(world.brushes().brush(name).is_none());
        assert!(tiles(&mut world, View::Base) != shown(""), "{name}");
    }
    assert!(tiles(&mut lawn(&format!("{all}\nbake main\nundo")), View::Base) == shown(""));
}

#[test]
fn of_two_roads_that_meet_either_is_baked_whole_and_the_other_can_leave() {
    let roads = ["path a road -9,0 9,0", "path b road 0,-9 0,9 5,9 5,0"];
    for (baked, other, alone) in [("a", "b", roads[0]), ("b", "a", roads[1])] {
        let mut world = lawn(&roads.join("\n"));
        assert_eq!(keeps_seen(&mut world, &format!("bake {baked}")), 0);
        run(&mut world, &format!("remove {other}"));
        assert!(tiles(&mut world, View::Composed) == shown(alone), "{baked}");
    }
}

#[test]
fn a_baked_mask_goes_on_masking() {
    let mut world =
        lawn("area wood forest --circle 0,0 20\narea glade meadow --circle 0,0 9\nmask wood outside glade");
    assert_eq!(keeps_seen(&mut world, "bake glade"), 0);
    assert_eq!(world.brushes().brush("glade").unwrap().style(), "");
    assert!(refusal(&mut world, "bake glade").contains("only a mask"));
}

#[test]
fn a_lake_keeps_its_level_when_a_bake_lowers_its_rim() {
    let mut world = lawn("area pond lake --circle 0,0 9\npaint pit 9,0,0 empty\npaint pit 9,-1,0 empty");
    keeps_seen(&mut world, "bake pit");
    assert_eq!(world.brushes().brush("pond").unwrap().height(), Some(0));
    assert!(pins(&world) < 9);
}

#[test]
fn an_erased_tree_is_not_baked_and_its_cell_is_free_afterwards() {
    let mut world = lawn("area wood forest --circle 0,0 9");
    let [x, y, z] = cells_of(&mut world, "tree")[3];
    run(&mut world, &format!("pin {x},{y},{z} empty\nfill -30,1,-30 30,1,30 grass"));
    assert_eq!(keeps_seen(&mut world, "bake wood"), 0);
    assert_eq!(column(&mut world, [x, 1, z]), "1 grass");
}

#[test]
fn unpacking_keeps_what_lay_over_a_road_and_what_was_erased() {
    let start = "fill 0,5,0 2,5,2 stone\npin 1,6,1 barrel\ncut 0,5,0 2,6,2\nprefab slab --clipboard
                 path main road -9,0 9,0\nplace a slab 0,1,-1\npin 0,1,-1 empty\npin 1,2,0 gem";
    for verb in ["unpack a", "bake a"] {
        let mut world = reopened(&mut lawn(start));
        assert_eq!(column(&mut world, [1, 1, 0]), "1 stone, 2 gem in prop");
        keeps_seen(&mut world, verb);
        assert_eq!(world.blocking(|world| Ok(world.get(Slot::Body, [0, 1, -1])?.copied())).unwrap(), None);
    }
}

#[test]
fn a_bake_that_cannot_keep_what_is_seen_says_why() {
    let mut world = World::new();
    let heat = world.open_map::<SparseChunk<u16>>("heat").unwrap();
    for (name, degrees) in [("cold", 1), ("hot", 90)] {
        world.apply(&Transaction::new().set(heat, [0; 3], degrees)).unwrap();
        run(&mut world, &format!("fill 0,0,0 0,0,0 sand\ncut 0,0,0 0,0,0\nprefab {name} --clipboard"));
    }
    run(&mut world, "place a cold 0,0,0\nplace b hot 0,0,0");
    assert!(refusal(&mut world, "bake b").contains("a placement beneath it"));
    run(&mut world, "bake a\nbake b");
    assert_eq!(world.composed_value(heat, [0; 3]).unwrap(), Some(90));

    let mut world = World::new();
    run(
        &mut world,
        "fill 0,0,0 139,0,139 grass\narea square plaza --rect 0,0 139,139\nfill 0,9,0 139,9,139 snow",
    );
    run(&mut world, "cut 0,9,0 139,9,139\nprefab roof --clipboard\nplace roof roof 0,9,0");
    let message = refusal(&mut world, "bake roof");
    assert!(
        message.contains("`square` would show something else at") && message.ends_with("bake `square` first"),
        "{message}"
    );
    run(&mut world, "bake square\nbake roof");

    let mut world = lawn("area wood forest --rect 0,0 9,9");
    let (wood, mut edit) = (world.brushes().brush("wood").unwrap().id(), world.object_edit());
    edit.set_value(wood, "style", Some("jungle".into())).unwrap();
    let restyling = edit.finish();
    world.apply(&restyling.into()).unwrap();
    assert!(refusal(&mut world, "bake wood").contains("no style `jungle`"));
}

#[test]
fn a_bake_is_refused_once_the_ground_or_a_neighbour_has_changed() {
    for change in ["fill 3,1,0 3,1,0 stone", "path other road 0,-9 0,9", "pin 2,1,0 empty"] {
        let mut world = lawn("path main road -9,0 9,0");
        let bake = world.baking("main").unwrap();
        run(&mut world, change);
        assert!(world.apply(&bake).is_err(), "{change}");
    }
}

#[test]
fn every_brush_of_the_countryside_can_be_baked() {
    let mut world = World::new();
    let site = Countryside::IN_VALLEY;
    let mut ground = Fragment::new(world.chunk_size());
    ground.kinds = world.kinds().clone();
    tilecraft::samples::valley().build(Rect::new([190, 380], [350, 511]), &mut ground).unwrap();
    world.apply(&Transaction::new().paste(ground, [0; 3])).unwrap();
    world.edit_brushes(|edit| site.lay(edit)).unwrap();
    let seen = |world: &mut World| {
        let mut all = Vec::new();
        let keep = |_: &World, chunks: &[_]| {
            all.extend_from_slice(chunks);
            Ok::<_, tilecraft::WorldError>(())
        };
        world
            .scan_chunks_blocking(CellBox::EVERYWHERE, View::Composed, |_, _| {}, keep)
            .map(|()| all)
            .unwrap()
    };
    let (before, names) = (
        seen(&mut world),
        Vec::from_iter(world.brushes().brushes().iter().map(|brush| brush.name().to_owned())),
    );
    for name in names.iter().rev() {
        run(&mut world, &format!("bake '{name}'"));
        assert!(seen(&mut world) == before && pins(&world) == 0, "{name}");
    }
}

/// `BRUSH_SEEDS=1000` searches for longer.
#[test]
fn baking_random_brushes_in_a_random_order_changes_nothing_that_is_seen() {
    let sizes = [[32, 32, 32], [16, 4, 16], [5, 3, 7]];
    for seed in 0..std::env::var("BRUSH_SEEDS").map_or(6, |seeds| seeds.parse().unwrap()) {
        let (mut random, size) = (Random(Dice::new(seed, "bake").roll(0, 0)), sizes[seed as usize % 3]);
        let settings = Settings::default().with_chunk_size(ChunkSize::try_from(size).unwrap());
        let mut world = World::with_settings(settings, Tileset::starter()).unwrap();
        run(
            &mut world,
            "fill 0,0,0 5,0,5 grass\nfill 1,1,1 1,1,1 house\nfill 0,1,0 5,1,0 wall\narea lawn meadow --rect 0,0 5,5",
        );
        run(
            &mut world,
            "pin 4,1,4 barrel\ncut 0,0,0 5,3,5\nprefab yard --clipboard\nfill -28,-2,-28 28,0,28 grass",
        );
        let pick_brush = |world: &World, random: &mut Random| {
            let brushes = world.brushes().brushes();
            brushes
                .get(random.0.below(brushes.len() as u32) as usize)
                .map_or("none", |brush| brush.name())
                .to_owned()
        };
        for step in 0..36 {
            let name = pick_brush(&world, &mut random);
            let verb = match random.0.below(12) {
                0 => format!(
                    "fill {} {} {}",
                    random.cell(),
                    random.cell(),
                    random.pick("grass grass stone water")
                ),
                1 => format!("place p{step} yard {} --turn {step}", random.cell()),
                2 => format!("duplicate {name} d{step}\noffset d{step} {},0,3", random.within(9)),
                3 => format!("rank {name} {}", random.pick("50 400 400 500 700 700")),
                4 | 5 => {
                    let painted = cells_of(&mut world, random.pick("tree road rail flower wall house water"));
                    let [x, y, z] =
                        *painted.get(random.0.below(painted.len() as u32) as usize).unwrap_or(&[0; 3]);
                    format!("pin {x},{y},{z} {}", random.pick("empty empty stone house door"))
                }
                _ => random.brush_verb(&world),
            };
            // A verb may name a brush that is not there, and then changes nothing.
            let _ = script::run_blocking(&mut world, &verb);
        }
        let (mut baked, before) = (0, tiles(&mut world, View::Composed));
        if seed % 2 == 1 {
            world = reopened(&mut world);
        }
        for _ in 0..10 {
            let verb =
                format!("{} {}", random.pick("bake bake bake unpack"), pick_brush(&world, &mut random));
            match script::run_blocking(&mut world, &verb).map_err(|error| error.to_string()) {
                Ok(_) => baked += 1,
                Err(cause) => {
                    let causes = [
                        "switched off",
                        "only a mask",
                        "part of a placement",
                        "not a placed",
                        "there is no brush",
                    ];
                    assert!(causes.iter().any(|known| cause.contains(known)), "seed {seed}: {cause}");
                }
            }
            let after = tiles(&mut world, View::Composed);
            let differs =
                before.keys().chain(after.keys()).find(|place| before.get(place) != after.get(place));
            assert_eq!(differs, None, "seed {seed}: {verb}");
        }
        assert!(baked > 0, "seed {seed}");
    }
}

#[test]
fn a_placement_shows_the_chipped_bricks_of_its_prefab_before_and_after_a_bake() {
    let chips = |world: &mut World| {
        let bricks = world.blocking(|world| world.micro_tiles(Slot::WallZ, [5, 0, 6])).unwrap();
        bricks
            .iter()
            .enumerate()
            .filter(|(_, brick)| brick.1 == 1)
            .map(|(index, _)| index)
            .collect::<Vec<_>>()
    };
    let restyle = |world: &mut World, cell: [i32; 3], index: usize, look| {
        let (brick, _) = world.micro_tiles(Slot::WallZ, cell).unwrap()[index];
        let change = world.restyling([(brick, look)]).unwrap();
        world.apply(&change).unwrap();
    };
    for (looks, expected) in [(&[][..], &[3][..]), (&[(7, 1)], &[3, 7]), (&[(3, 0)], &[])] {
        let mut world = World::new();
        run(&mut world, "fill 0,0,0 0,0,0 wall.bricks\nprefab ruin 0,0,0 0,0,0\nplace a ruin 5,0,5 --turn 2");
        assert_eq!(chips(&mut world), []);
        restyle(&mut world, [0; 3], 3, 1);
        world.changed_chunks().unwrap();
        run(&mut world, "prefab ruin 0,0,0 0,0,0");
        assert_eq!(world.changed_chunks().unwrap(), [[0, 0, 0].into()]);
        looks.iter().for_each(|&(index, look)| restyle(&mut world, [5, 0, 6], index, look));
        let mut world = reopened(&mut world);
        assert_eq!(chips(&mut world), expected);
        run(&mut world, "bake a");
        assert_eq!(chips(&mut world), expected);
    }
}
