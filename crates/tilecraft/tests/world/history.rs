//! Undo and redo.

use super::random::{GOLD, KEY, Random, chest_type, contents};
use super::*;
use tilecraft::codec::{ReadError, Reader, Value, WriteError, Writer};
use tilecraft::grid::SparseChunk;
use tilecraft::morsels::{ObjectId, SeededIds};
use tilecraft::{History, script};

fn paint(world: &mut World, history: &mut History, x: i32, kind: &str) {
    let edit = Transaction::new().set(Slot::Body, [x, 0, 0], world.tile(kind).unwrap());
    world.blocking(|world| history.apply(world, &format!("{kind} at {x}"), &edit)).unwrap();
}

fn undo(world: &mut World, history: &mut History) -> Option<String> {
    world.blocking(|world| history.undo(world)).unwrap()
}

fn redo(world: &mut World, history: &mut History) -> Option<String> {
    world.blocking(|world| history.redo(world)).unwrap()
}

fn new_chest(world: &mut World) -> (ObjectId, Transaction) {
    world.register_type(chest_type());
    let mut edit = world.object_edit();
    (edit.create("game.chest").unwrap(), edit.finish().into())
}

#[test]
fn any_edits_undone_give_the_start_and_redone_the_end() {
    for seed in 0..12 {
        let (saved, mut random) = (Saved::new(small_world()), Random::new(seed));
        let (mut world, mut history) = (saved.open(), History::new());
        world.set_id_source(SeededIds::new(seed));
        for _ in 0..15 {
            let edit = random.edit(&mut world);
            world.apply(&edit).unwrap();
        }
        let evict = |world: &mut World, random: &mut Random| {
            if random.below(6) == 0 {
                world.save().unwrap();
                world.unload(|_| true);
                assert_eq!(world.loaded_chunks(), 0);
            }
        };
        // What the world held before each step, and after the last.
        let mut states = vec![contents(&mut world)];
        while states.len() < 25 {
            history.begin("step");
            for _ in 0..[1, 1, 5][random.below(3)] {
                evict(&mut world, &mut random);
                let edit = random.edit(&mut world);
                world.blocking(|world| history.apply(world, "", &edit)).unwrap();
            }
            history.end(&mut world).unwrap();
            if history.undo_labels().count() == states.len() {
                states.push(contents(&mut world));
            }
            if random.below(5) == 0 && undo(&mut world, &mut history).is_some() {
                states.pop();
            }
        }
        let composed = tiles(&mut world, View::Composed);
        for state in states.iter().rev().skip(1) {
            evict(&mut world, &mut random);
            undo(&mut world, &mut history).unwrap();
            assert_eq!(contents(&mut world), *state, "seed {seed}");
        }
        assert_eq!(undo(&mut world, &mut history), None);
        for state in &states[1..] {
            evict(&mut world, &mut random);
            redo(&mut world, &mut history).unwrap();
            assert_eq!(contents(&mut world), *state, "seed {seed}");
        }
        assert_eq!(tiles(&mut world, View::Composed), composed);
    }
}

#[test]
fn labels_follow_their_steps_and_a_new_edit_ends_redo() {
    let (mut world, mut history) = (small_world(), History::new());
    ["sand", "dirt", "dirt", "stone"].iter().for_each(|kind| paint(&mut world, &mut history, 0, kind));
    assert_eq!(undo(&mut world, &mut history).unwrap(), "stone at 0");
    assert!(history.undo_labels().eq(["dirt at 0", "sand at 0"]) && history.redo_labels().eq(["stone at 0"]));
    paint(&mut world, &mut history, 0, "dirt");
    assert_eq!(history.redo_labels().count(), 1, "an edit that changes nothing is no step");
    paint(&mut world, &mut history, 1, "dirt");
    assert_eq!(redo(&mut world, &mut history), None);
}

#[test]
fn a_drag_of_a_hundred_moves_is_one_step_of_the_size_of_one_move() {
    let drag = |columns: std::ops::Range<i32>| {
        let (mut world, mut history) = (small_world(), History::new());
        script::run_blocking(&mut world, "fill 0,0,0 30,0,9 grass\npath main road 1,1 9,1").unwrap();
        let before = tiles(&mut world, View::Composed);
        let node = world.brush_edit().node_at("main", [9, 1]).unwrap();
        history.begin("Move node");
        for x in columns {
            let applied = world.edit_brushes(|edit| edit.move_node(node, [x, 5])).unwrap();
            history.record(&mut world, "", applied).unwrap();
        }
        history.end(&mut world).unwrap();
        assert!(history.undo_labels().eq(["Move node"]));
        assert_ne!(tiles(&mut world, View::Composed), before);
        let bytes = history.bytes();
        undo(&mut world, &mut history);
        assert_eq!(tiles(&mut world, View::Composed), before);
        bytes
    };
    assert_eq!(drag(10..110), drag(109..110));
}

#[test]
fn a_drag_that_is_cancelled_or_ends_where_it_began_leaves_nothing() {
    let saved = Saved::new(small_world());
    let (mut world, mut history) = (saved.open(), History::new());
    paint(&mut world, &mut history, 0, "sand");
    world.save().unwrap();
    paint(&mut world, &mut history, 1, "sand");
    undo(&mut world, &mut history);
    for cancel in [true, false] {
        history.begin("outer");
        history.begin("inner");
        paint(&mut world, &mut history, 0, "dirt");
        history.end(&mut world).unwrap();
        assert_eq!(history.undo_labels().next(), Some("outer"));
        if cancel {
            history.cancel(&mut world).unwrap();
        } else {
            paint(&mut world, &mut history, 0, "sand");
            history.end(&mut world).unwrap();
        }
        assert!(history.undo_labels().eq(["sand at 0"]) && history.redo_labels().eq(["sand at 1"]));
        assert_eq!(tiles(&mut world, View::Base), ["0,0,0 body sand 0 0"]);
        assert!(!world.has_unsaved_edits());
    }
}

#[test]
fn the_cap_forgets_the_oldest_steps() {
    let (mut world, mut history) = (small_world(), History::new());
    history.set_byte_cap(2000);
    for x in 0..100 {
        paint(&mut world, &mut history, x, "sand");
        assert!(history.bytes() <= 2000);
    }
    let kept = std::iter::from_fn(|| undo(&mut world, &mut history)).count();
    assert!((5..20).contains(&kept) && history.bytes() <= 2000, "{kept}");
    assert_eq!(world.loaded_map(Slot::Body).unwrap().len(), 100 - kept as u64);

    paint(&mut world, &mut history, -1, "sand");
    let area = CellBox::new([0, 0, 0], [99, 99, 99]);
    let large = Transaction::new().fill(Slot::Body, area, world.tile("dirt").unwrap());
    history.apply(&mut world, "too large", &large).unwrap();
    assert_eq!((history.bytes(), undo(&mut world, &mut history)), (0, None));
}

#[test]
fn a_large_fill_takes_a_hundredth_of_a_byte_a_cell() {
    let (mut world, mut history) = (World::new(), History::new());
    (0..30).for_each(|y| fill(&mut world, [y, y, 0], [99, y, 99 - y], ["stone", "dirt"][y as usize % 2]));
    let area = CellBox::new([0, 0, 0], [99, 99, 99]);
    let large = Transaction::new().fill(Slot::Body, area, world.tile("sand").unwrap());
    history.apply(&mut world, "", &large).unwrap();
    assert!(history.bytes() < 10_000, "{}", history.bytes());
}

#[test]
fn the_world_is_clean_exactly_when_it_is_as_it_was_saved() {
    let saved = Saved::new(small_world());
    let (mut world, mut history) = (saved.open(), History::new());
    paint(&mut world, &mut history, 0, "sand");
    let job = world.begin_save().unwrap();
    paint(&mut world, &mut history, 9, "dirt");
    world.finish_save(job.run()).unwrap();
    let mut dirty = vec![world.has_unsaved_edits()];
    for step in [undo, undo, redo, redo, undo] {
        step(&mut world, &mut history).unwrap();
        dirty.push(world.has_unsaved_edits());
    }
    assert_eq!(dirty, [true, false, true, false, true, false]);

    // As many steps as at the save, by another way.
    undo(&mut world, &mut history);
    paint(&mut world, &mut history, 0, "stone");
    assert!(world.has_unsaved_edits());
    world.save().unwrap();
    assert_eq!(saved.tiles(), ["0,0,0 body stone 0 0"]);

    // An edit that went past the history stays, and so does the difference.
    paint(&mut world, &mut history, 1, "sand");
    fill(&mut world, [2, 0, 0], [2, 0, 0], "dirt");
    undo(&mut world, &mut history);
    assert!(world.has_unsaved_edits());
    assert_eq!(tiles(&mut world, View::Base), ["0,0,0 body stone 0 0", "2,0,0 body dirt 0 0"]);
}

#[test]
fn an_inverse_with_more_edits_added_does_not_count_as_a_return() {
    let mut world = small_world();
    let put = Transaction::new().set(Slot::Body, [0, 0, 0], world.tile("sand").unwrap());
    let undo = world.apply(&put).unwrap().undo;
    world.apply(&undo.set(Slot::Body, [1, 0, 0], world.tile("sand").unwrap())).unwrap();
    assert!(world.has_unsaved_edits());
}

#[test]
fn undo_works_beside_a_running_game_and_fails_whole_when_it_cannot() {
    let (mut world, mut history) = (small_world(), History::new());
    let (chest, create) = new_chest(&mut world);
    let create = create.set(Slot::Body, [0, 0, 0], world.tile("sand").unwrap());
    history.apply(&mut world, "Add chest", &create).unwrap();
    let mut game = world.object_edit();
    game.set(chest, GOLD, 5).unwrap();
    let other = game.create("game.chest").unwrap();
    game.set(other, KEY, chest).unwrap();
    let game = game.finish().into();
    world.apply(&game).unwrap();

    let before = contents(&mut world);
    assert!(matches!(history.undo(&mut world), Err(WorldError::Objects(_))));
    assert!(contents(&mut world) == before && history.undo_labels().eq(["Add chest"]));

    let mut game = world.object_edit();
    game.delete(other).unwrap();
    let game = game.finish().into();
    world.apply(&game).unwrap();
    undo(&mut world, &mut history);
    assert!(world.objects().is_empty());
    redo(&mut world, &mut history);
    assert_eq!(world.objects().object(chest).unwrap().get(GOLD), 5);
}

#[derive(Clone, PartialEq)]
struct Unwritable;

impl Value for Unwritable {
    fn write(&self, _: &mut Writer) -> Result<(), WriteError> {
        Err(WriteError::Invalid("it refuses".into()))
    }

    fn read(_: &mut Reader, _: u16) -> Result<Self, ReadError> {
        Ok(Self)
    }
}

#[test]
fn a_failed_transaction_leaves_no_trace() {
    let (mut world, mut history) = (small_world(), History::new());
    paint(&mut world, &mut history, 0, "sand");
    undo(&mut world, &mut history);
    let (map, create) = (world.open_map::<SparseChunk<Unwritable>>("x").unwrap(), new_chest(&mut world).1);
    let start = create.clone().set(Slot::Body, [0, 0, 0], world.tile("dirt").unwrap());
    for failing in [start.clone().then(create), start.set(map, [0, 0, 0], Unwritable)] {
        assert!(history.apply(&mut world, "fails", &failing).is_err());
        assert!(history.undo_labels().eq([""; 0]) && history.redo_labels().eq(["sand at 0"]));
        assert_eq!(contents(&mut world), contents(&mut small_world()));
        assert!(!world.has_unsaved_edits());
    }
}
