use crate::{Saved, fill, small_world, tiles};
use tilecraft::codec::chunk::Mode;
use tilecraft::codec::file::{Batch, IfExists, WorldFile};
use tilecraft::grid::LinearChunk;
use tilecraft::morsels::{Buffer, ObjectId, ObjectType, Property};
use tilecraft::*;

#[test]
fn a_save_writes_only_what_changed() {
    let mut world = small_world();
    fill(&mut world, [-40, 0, -40], [39, 0, 39], "stone");
    let saved = Saved::new(world);
    let mut world = saved.open();
    assert_eq!((world.loaded_chunks(), world.save().unwrap().bytes), (0, 0));
    fill(&mut world, [0, 0, 0], [8, 0, 0], "sand");
    assert!(world.has_unsaved_edits());
    assert_eq!((world.loaded_chunks(), world.save().unwrap().chunks), (2, 2));
    assert!(!world.has_unsaved_edits());
}

#[test]
fn equal_worlds_give_equal_files() {
    let file = |order: [(i32, &str); 3]| {
        let mut world = small_world();
        order.into_iter().for_each(|(x, kind)| fill(&mut world, [x, 0, 0], [x + 2, 9, 9], kind));
        std::fs::read(&Saved::new(world).path).unwrap()
    };
    assert_eq!(file([(0, "snow"), (0, "sand"), (3, "dirt")]), file([(3, "dirt"), (0, "water"), (0, "sand")]));
}

#[test]
fn edits_made_during_a_background_save_stay_unsaved() {
    let saved = Saved::new(small_world());
    let mut world = saved.open();
    fill(&mut world, [0, 0, 0], [1, 0, 0], "stone");
    let job = world.begin_save().unwrap();
    fill(&mut world, [1, 0, 0], [1, 0, 0], "sand");
    assert!(matches!(world.save(), Err(WorldError::Save(SaveError::UnderWay))));
    world.finish_save(std::thread::spawn(|| job.run()).join().unwrap()).unwrap();
    assert_eq!(saved.tiles(), ["0,0,0 body stone 0 0", "1,0,0 body stone 0 0"]);

    world.unload(|_| true);
    world.save().unwrap();
    assert_eq!(saved.tiles(), ["0,0,0 body stone 0 0", "1,0,0 body sand 0 0"]);
}

#[test]
fn a_save_whose_outcome_was_dropped_loses_nothing() {
    let saved = Saved::new(small_world());
    let mut world = saved.open();
    fill(&mut world, [0, 0, 0], [0, 0, 0], "stone");
    drop(world.begin_save().unwrap().run());
    fill(&mut world, [9, 0, 0], [9, 0, 0], "dirt");
    world.save().unwrap();
    assert_eq!(saved.tiles(), ["0,0,0 body stone 0 0", "9,0,0 body dirt 0 0"]);
}

#[test]
fn there_is_one_writer_and_no_silent_overwrite() {
    let saved = Saved::new(small_world());
    let _writer = saved.open();
    assert!(World::open(&saved.path).unwrap_err().to_string().contains("another writer"));
    assert!(matches!(
        World::open_read_only(&saved.path).unwrap().save(),
        Err(WorldError::Save(SaveError::NoFile))
    ));
    assert!(World::new().save_as(&saved.path, IfExists::Refuse).is_err());
    assert!(World::new().save_as(&saved.path, IfExists::Replace).is_err());
}

#[test]
fn a_damaged_chunk_is_an_error_and_is_never_written_over() {
    let saved = Saved::half_damaged();
    let mut world = saved.open();
    let write = Transaction::new().set(Slot::Body, [7, 7, 7], world.tile("dirt").unwrap());
    let error = world.apply_blocking(&write).unwrap_err().to_string();
    assert!(error.contains("world.tcw") && error.contains("0,0,0"), "{error}");
    assert!(matches!(world.get(Slot::Body, [7, 7, 7]), Err(WorldError::File(_))));
    assert!(world.compose_blocking([1, 0, 0].into()).unwrap().slot(Slot::Body).is_some());
}

const TEXT: Property<String> = Property::new("text");
const SOUND: Property<Buffer> = Property::new("sound");

fn sign_type() -> ObjectType {
    ObjectType::new("sign").with(TEXT, "").with(SOUND, Buffer::default())
}

fn add_signs(world: &mut World, count: usize, sound: &[u8]) -> Vec<ObjectId> {
    world.register_type(sign_type());
    let mut edit = world.object_edit();
    let signs: Vec<_> = (0..count).map(|_| edit.create("sign").unwrap()).collect();
    signs.iter().for_each(|&sign| edit.set(sign, TEXT, sign.to_string()).unwrap());
    edit.set(signs[0], SOUND, Buffer::from(sound)).unwrap();
    let changes = edit.finish();
    world.apply(&changes.into()).unwrap();
    signs
}

#[test]
fn what_a_program_does_not_know_survives_it() {
    let mut world = small_world();
    let costs = world.open_map::<LinearChunk<f32>>("costs").unwrap();
    world.apply(&Transaction::new().set(costs, [1, 2, 3], 0.5)).unwrap();
    let sign = add_signs(&mut world, 1, b"ding")[0];
    let saved = Saved::new(world);
    let mut later = Batch::new();
    later.put_blob("weather", "rain");
    later.put_chunk("placed", ChunkKey::ZERO, "not cells");
    WorldFile::open_path(&saved.path).unwrap().commit(&later).unwrap();

    let (mut ignorant, copy) = (saved.open(), saved.folder.path().join("copy.tcw"));
    script::run_blocking(&mut ignorant, "fill 0,0,0 9,0,9 grass").unwrap();
    ignorant.edit_brushes(|edit| edit.pin([0, 0, 0], Slot::Body, None)).unwrap();
    ignorant.save().unwrap();
    ignorant.compact(Some(Mode::Small)).unwrap();
    ignorant.save_as(&copy, IfExists::Refuse).unwrap();

    let mut world = World::open_read_only(&copy).unwrap();
    let costs = world.open_map::<LinearChunk<f32>>("costs").unwrap();
    assert_eq!(world.blocking(|world| Ok(world.get(costs, [1, 2, 3])?.copied())).unwrap(), Some(0.5));
    assert_eq!(world.objects().object(sign).unwrap().get(TEXT), sign.to_string());
    assert_eq!(world.reader().unwrap().blob("weather").unwrap().unwrap(), "rain");
    assert_eq!(world.reader().unwrap().chunk("placed", ChunkKey::ZERO).unwrap().unwrap(), "not cells");
    assert_eq!(tiles(&mut world, View::Composed).len(), 99);
}

#[test]
fn objects_save_by_page_and_large_buffers_load_on_demand() {
    let sound: Vec<u8> =
        (0..200_000u32).map(|i| (i.wrapping_mul(i).wrapping_mul(2_654_435_761) >> 24) as u8).collect();
    let mut world = small_world();
    let signs = add_signs(&mut world, 4000, &sound);
    let saved = Saved::new(world);

    let mut world = saved.open();
    world.register_type(sign_type());
    assert!(world.objects().object(signs[0]).unwrap().get(SOUND).loaded().is_none());
    let mut edit = world.object_edit();
    edit.set(signs[0], TEXT, "changed").unwrap();
    let changes = edit.finish();
    world.apply(&changes.into()).unwrap();
    let bytes = world.save().unwrap().bytes;
    assert!(bytes < 10_000, "{bytes}");

    // Deleting nearly all of them deals the rest out again, into fewer pages.
    let mut edit = world.object_edit();
    signs[2..].iter().for_each(|&sign| edit.delete(sign).unwrap());
    let changes = edit.finish();
    world.apply(&changes.into()).unwrap();
    world.save().unwrap();
    let reopened = World::open_read_only(&saved.path).unwrap();
    let first = reopened.objects().object(signs[0]).unwrap();
    assert_eq!((reopened.objects().len(), first.get(TEXT)), (2, "changed"));
    assert_eq!(first.get(SOUND).load().unwrap(), &sound);
    let blobs = reopened.reader().unwrap().blob_names().unwrap();
    let ends = Vec::from_iter(blobs.iter().map(|name| name.trim_start_matches("objects/9000000000000/")));
    assert_eq!(ends, ["0", "0/0", "0/keys/0", "0/regions", "settings"]);
}

#[test]
fn edits_that_change_nothing_change_no_byte() {
    const MADE: &str = "fill 0,0,0 20,0,20 grass\npath main road 2,2 9,2 15,9\narea w forest --circle 9,9 5
        pin 1,1,1 sand\nprefab hut 0,0,0 1,1,1\nplace a hut 5,5,5 --turn 1\noverride a 5,5,5 dirt\nmask main inside w
        branch main 5,2 5,8\npaint l 1,2,1 sand\nprefab all 0,0,0 20,3,20";
    let idle = [
        "fill 0,1,0 0,1,0 snow\nundo",
        "fill 0,0,0 5,0,5 grass",
        "fill 0,0,0 9,0,0 snow\nfill 0,0,0 9,0,0 grass",
        "fill 50,0,0 59,0,0 snow\nerase 50,0,0 59,0,0",
        "move-node main 9,2 9,4\nmove-node main 9,4 9,2",
        "area x lake --circle 0,0 3\nremove x",
        "disable w\nenable w\noffset main 0,0,0",
        "move 0,0,0 9,9,9 0,0,0",
        MADE,
    ];
    for (name, mode, is_game) in [
        ("w.tcw", None, false),
        ("w.tcw", Some(Mode::Small), false),
        ("w.tct", None, false),
        ("slot", None, true),
    ] {
        let level = Saved::new(small_world());
        let path = level.folder.path().join(name);
        let mut world = if is_game { level.open().new_game().unwrap() } else { small_world() };
        script::run_blocking(&mut world, MADE).unwrap();
        world.save_as(&path, IfExists::Refuse).unwrap();
        world.compact(mode).unwrap();
        let bytes = std::fs::read(&path).unwrap();
        for lines in idle {
            script::run_blocking(&mut world, lines).unwrap();
            assert_eq!(world.save().unwrap().chunks, 0, "{name}: {lines}");
            assert!(std::fs::read(&path).unwrap() == bytes && !world.has_unsaved_edits(), "{name}: {lines}");
        }
    }
}

#[test]
fn undoing_a_save_whose_outcome_was_dropped_is_an_edit() {
    let saved = Saved::new(small_world());
    let mut world = saved.open();
    let undo =
        world.apply(&Transaction::new().set(Slot::Body, [0; 3], world.tile("sand").unwrap())).unwrap().undo;
    drop(world.begin_save().unwrap().run());
    world.apply(&undo).unwrap();
    assert!(world.has_unsaved_edits());
    world.save().unwrap();
    assert_eq!(saved.tiles(), [""; 0]);
}
