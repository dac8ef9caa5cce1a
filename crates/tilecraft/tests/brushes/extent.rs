//! Nothing is left out for its bounds, and what is too large to go through is an error.

use crate::{Random, cells_of, lawn, refusal, run, tiles};
use std::collections::BTreeSet;
use tilecraft::brush::{Dice, Fault, MemoryBase, Rect, Shape};
use tilecraft::{CellBox, ChunkSize, View, World};

#[test]
fn a_thin_brush_with_wide_bounds_is_listed_copied_and_baked_whole() {
    let mut world = World::new();
    run(&mut world, "area strip plaza --polygon 0,0 2,0 8502,8500 8500,8500");
    let seen = tiles(&mut world, View::Composed);
    assert_eq!(seen.len(), 3 * 8501);
    run(&mut world, "cut 0,0,0 9000,0,9000\npaste 0,0,0\nbake strip");
    assert!(tiles(&mut world, View::Base) == seen);
}

#[test]
fn what_lies_far_apart_is_all_found() {
    let far = 900_000_000;
    let mut world = World::new();
    let dots = Shape::Cells([[-far, -far], [far, far]].into_iter().map(Into::into).collect());
    world.edit_brushes(|edit| edit.set_area("dots", "plaza", &dots)).unwrap();
    run(
        &mut world,
        &format!(
            "paint top {far},0,0 snow\npaint top -{far},0,9 snow\npin 0,0,{far} snow\npin 0,0,-{far} snow"
        ),
    );
    run(
        &mut world,
        &format!(
            "area all plaza --circle 0,0 {far}\narea spot none --rect 50,50 51,51\nmask all inside spot"
        ),
    );
    run(&mut world, &format!("path long road -{far},77 {far},90077\nmask long inside spot"));
    run(
        &mut world,
        "fill 0,0,0 0,0,0 sand\nfill 90000,0,90000 90000,0,90000 sand\ncut 0,0,0 0,0,0\nprefab dot --clipboard",
    );
    run(&mut world, "place far dot 0,0,0\nprefab pair 0,0,0 90000,0,90000\nplace two pair 0,5,0");
    let counts = |world: &mut World| ["paving", "snow", "sand"].map(|kind| cells_of(world, kind).len());
    assert_eq!(counts(&mut world), [6, 4, 4]);
    assert_eq!(world.brush_diagnostics_blocking().unwrap(), []);
    run(&mut world, "bake dots\nbake top\nbake all\nbake two");
    assert_eq!(counts(&mut world), [6, 4, 4]);
}

#[test]
fn a_boundless_forest_stands_on_all_the_ground_there_is() {
    let island = "prefab turf -30,0,-30 -20,0,-20\nplace island turf 5000,0,5000";
    let mut world = lawn(&format!("{island}\narea wood forest --circle 0,0 999999999"));
    let trees = cells_of(&mut world, "tree");
    assert!(trees.iter().any(|cell| cell[0] > 4000) && trees.iter().any(|cell| cell[0] < 0));
    run(&mut world, "bake wood");
    assert_eq!(cells_of(&mut world, "tree"), trees);
}

#[test]
fn a_brush_that_is_too_large_to_go_through_is_named() {
    let mut world = lawn("area sea lake --circle 0,0 999999999");
    let listed = world.summary_blocking(View::Composed, |_, _| {}).unwrap_err().to_string();
    assert!(listed.starts_with("brush `sea` covers too many columns"), "{listed}");
    assert!(
        refusal(&mut world, "copy -999999999,0,-999999999 999999999,9,999999999")
            .contains("too many columns")
    );
    assert!(
        world.check_blocking().unwrap().warnings[0].starts_with("brush `sea`: it covers too many columns")
    );
    let near = world.brush_diagnostics_in_blocking(CellBox::new([-99; 3], [99; 3])).unwrap();
    assert!(near.iter().all(|diagnostic| diagnostic.fault != Fault::TooLarge));
}

#[test]
fn the_stacks_of_random_parts_hold_all_that_they_write() {
    let size = ChunkSize::new(3, 8, 5).unwrap();
    for seed in 0..40 {
        let mut random = Random(Dice::new(seed, "parts").roll(0, 0));
        let shape = |random: &mut Random| match random.0.below(3) {
            0 => format!("--circle {} {}", random.column(), random.0.below(20)),
            1 => format!("--rect {} {}", random.column(), random.column()),
            _ => format!("--polygon {}", [(); 5].map(|()| random.column()).join(" ")),
        };
        let brush = match seed % 2 {
            0 => format!("area a {} {}", random.pick("plaza room lake"), shape(&mut random)),
            _ => format!("path a {} {} {}", random.pick("avenue corridor"), random.column(), random.cell()),
        };
        let mut world = World::new();
        run(
            &mut world,
            &format!(
                "{brush}\narea m none {}\nmask a {} m",
                shape(&mut random),
                random.pick("inside outside")
            ),
        );
        let parts = world.brushes().parts(Rect::EVERYWHERE);
        let stacks: BTreeSet<_> = parts.flat_map(|part| part.stacks(Rect::EVERYWHERE, size)).collect();
        let overlay = world.brushes().overlay(Rect::EVERYWHERE, &MemoryBase::new(world.chunk_size()));
        let mut written = overlay.chunks().flat_map(|key| overlay.changes(key));
        assert!(written.all(|change| stacks.contains(&size.key_of(change.cell).into())), "seed {seed}");
    }
}
