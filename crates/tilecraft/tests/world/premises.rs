//! Transactions and ids that meet another world than the one that they were made for.

use crate::random::contents;
use crate::small_world;
use tilecraft::brush::{BrushEdit, BrushError, Shape};
use tilecraft::grid::SparseChunk;
use tilecraft::{
    CellBox, CellError, History, Orientation, Paste, Slot, Transaction, World, WorldError, script,
};

type Steps = fn(&mut BrushEdit<'_>) -> Result<(), BrushError>;

fn world_of(script: &str) -> World {
    let mut world = small_world();
    script::run_blocking(&mut world, script).unwrap();
    world
}

fn prepared(world: &mut World, steps: Steps) -> Transaction {
    let mut edit = world.brush_edit();
    steps(&mut edit).unwrap();
    edit.finish().into()
}

#[test]
fn two_transactions_from_one_state_cannot_both_take_a_name_or_a_place() {
    let twins: [Steps; 6] = [
        |edit| edit.add_path("new", "road", &[[0, 0], [5, 0]]).map(drop),
        |edit| edit.set_area("new", "forest", &Shape::circle([0, 0], 3)).map(drop),
        |edit| edit.duplicate("layer", "new").map(drop),
        |edit| edit.pin([1, 1, 1], Slot::Body, None),
        |edit| edit.paint("layer", [1, 1, 1], Slot::Body, None),
        |edit| edit.nest("p", "new", "q", [0, 0, 0], Orientation::IDENTITY).map(drop),
    ];
    for steps in twins {
        let mut world = world_of("paint layer 0,0,0 sand\nprefab p --tile sand\nprefab q --tile dirt");
        let [first, second] = [(); 2].map(|()| prepared(&mut world, steps));
        let joined = world.apply(&first.clone().then(second.clone())).unwrap_err().to_string();
        assert!(joined.contains("already"), "{joined}");

        let decoded = Transaction::from_bytes(second.to_bytes(&world).unwrap()).unwrap();
        world.apply(&first).unwrap();
        let once = contents(&mut world);
        assert!(matches!(world.apply(&second), Err(WorldError::Outdated(_))));
        assert!(matches!(world.apply(&decoded), Err(WorldError::Brush(BrushError::Namesake { .. }))));
        assert_eq!(contents(&mut world), once);
    }
}

#[test]
fn a_snap_depends_on_the_rooms_near_it_and_on_no_others() {
    let rooms =
        "fill 0,1,0 3,1,3 floor\nfill 0,1,1 0,1,1 doorway --side -x\nfill 3,1,1 3,1,1 doorway --side +x
        cut 0,1,0 3,1,3\nprefab p --clipboard\nplace first p -20,1,-20";
    for (at, is_in_the_way) in [("500,1,0", false), ("-15,1,-18", true)] {
        let mut world = world_of(rooms);
        let words = ["snap", "second", "p", "first", "--near", "0,1,-19"];
        let snap = script::Verbs::new().describe_verb_blocking(&mut world, &words).unwrap();
        script::run_blocking(&mut world, &format!("place other p {at}")).unwrap();
        assert_eq!(matches!(world.apply(&snap), Err(WorldError::Outdated(_))), is_in_the_way);
        assert_eq!(world.brushes().brush("second").is_none(), is_in_the_way);
    }
}

#[test]
fn an_undo_does_not_bring_back_a_brush_whose_name_has_been_taken() {
    let (mut world, mut history) = (world_of("path main road 0,0 5,0"), History::new());
    let removal = prepared(&mut world, |edit| edit.remove("main"));
    history.apply(&mut world, "Remove", &removal).unwrap();
    script::run_blocking(&mut world, "area main forest --circle 0,0 3").unwrap();
    assert_eq!(history.undo(&mut world).unwrap_err().to_string(), "there is a brush named `main` already");
    script::run_blocking(&mut world, "rename main woods").unwrap();
    assert!(history.undo(&mut world).is_ok());
}

#[test]
fn a_move_is_refused_once_its_box_has_changed_and_not_for_anything_else() {
    let area = CellBox::new([0, 0, 0], [9, 3, 9]);
    for (meanwhile, applies) in [
        ("fill 1,1,1 1,1,1 sand", false),
        ("pin 1,1,1 sand", false),
        ("branch main 3,2 3,6", false),
        ("fill 10,0,0 10,0,0 sand\npath far road 20,20 30,20", true),
        ("fill 0,0,0 0,0,0 sand\nfill 0,0,0 4,0,9 grass", true),
    ] {
        let mut world = world_of("fill 0,0,0 9,0,9 grass\npath main road 2,2 7,2");
        let moving = world.moving(area, Paste::at([40, 0, 0])).unwrap();
        script::run_blocking(&mut world, meanwhile).unwrap();
        match world.apply(&moving) {
            Ok(_) => assert!(applies, "{meanwhile}"),
            Err(error) => {
                assert!(!applies && matches!(error, WorldError::Outdated(_)), "{meanwhile}: {error}")
            }
        }
    }
}

#[test]
fn edits_that_were_made_one_on_another_can_be_joined_and_made_again() {
    let mut world = small_world();
    let steps: [Steps; 3] = [
        |edit| edit.add_path("main", "road", &[[0, 0], [9, 0]]).map(drop),
        |edit| edit.offset("main", [0, 0, 2]),
        |edit| edit.branch("main", [4, 2], [4, 9]).map(drop),
    ];
    let all = steps.into_iter().fold(Transaction::new(), |all, steps| {
        let step = prepared(&mut world, steps);
        world.apply(&step).unwrap();
        all.then(step)
    });
    let mut other = small_world();
    other.apply(&all).unwrap();
    assert_eq!(contents(&mut other), contents(&mut world));
}

#[test]
fn a_map_id_never_names_another_map() {
    let (mut one, mut other) = (World::new(), World::new());
    let heat = one.open_map::<SparseChunk<u16>>("heat").unwrap();
    let gold = other.open_map::<SparseChunk<u16>>("gold").unwrap();
    other.apply(&Transaction::new().set(gold, [0, 0, 0], 7)).unwrap();

    assert_ne!(heat, gold);
    assert!(matches!(other.get(heat, [0, 0, 0]), Err(WorldError::Cells(CellError::ForeignMap))));
    assert!(matches!(other.loaded_map(heat), Err(WorldError::Cells(CellError::ForeignMap))));
    let write = Transaction::new().set(heat, [0, 0, 0], 900);
    assert!(matches!(other.apply(&write), Err(WorldError::Cells(CellError::ForeignMap))));
    assert!(matches!(write.to_bytes(&other), Err(CellError::ForeignMap)));
    assert_eq!(other.get(gold, [0, 0, 0]).unwrap(), Some(&7));
}
