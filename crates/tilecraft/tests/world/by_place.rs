//! A world that is opened by place does all that it would if it were opened whole.

use crate::game::run;
use crate::random::{INSIDE, KEY, Random, chest_type, contents};
use crate::released::sample;
use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex};
use tilecraft::brush::Rect;
use tilecraft::codec::Bytes;
use tilecraft::codec::file::{Batch, FileReader, MemoryStorage, Source, WorldFile};
use tilecraft::document::{Document, diff};
use tilecraft::morsels::{Change, NAME, Object, ObjectId, SeededIds};
use tilecraft::placed::Transform;
use tilecraft::stream::{Event, Viewer, Workers};
use tilecraft::{
    CellBox, ChunkKey, ChunkSize, History, Settings, Slot, Stream, StreamOptions, Tileset, Transaction, View,
    World, WorldError, script,
};

const SITES: usize = 9;
const CHESTS: usize = 130;
const APART: i32 = 1200;

/// Where a site's ground begins. It is 24 columns wide.
fn site(number: usize) -> [i32; 2] {
    [number % 3, number / 3].map(|own| (own as i32 - 1) * APART - 12)
}

fn around(number: usize) -> CellBox {
    let [x, z] = site(number);
    CellBox::new([x - 4, -8, z - 4], [x + 27, 15, z + 27])
}

fn chest(name: &str, [x, z]: [i32; 2]) -> Object {
    Transform::at([x.into(), 1.0, z.into()]).on(Object::new("game.chest").with(NAME, name))
}

fn creating(world: &mut World, objects: impl IntoIterator<Item = Object>) -> Transaction {
    let changes = objects.into_iter().map(|data| Change::Create { object: world.new_id(), data });
    Transaction::new().change_objects(changes.collect())
}

/// Sites far apart, with brushes of their own and some that reach several.
static LAND: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let settings = Settings::default().with_chunk_size(ChunkSize::new(16, 8, 16).unwrap());
    let mut world = World::with_settings(settings, Tileset::starter()).unwrap();
    world.set_id_source(SeededIds::new(0));
    let mut lines = String::from(
        "prefab post --tile stone\nfill 0,40,0 2,40,2 sand\nprefab yard 0,40,0 2,42,2\nplace inner post 1,1,1 --in yard\n",
    );
    for n in 0..SITES {
        let [x, z] = site(n);
        let at = |dx: i32, dz: i32| format!("{},{}", x + dx, z + dz);
        let cell = |dx: i32, y: i32, dz: i32| format!("{},{y},{}", x + dx, z + dz);
        lines += &format!("fill {} {} grass\n", cell(0, -2, 0), cell(23, (n % 3) as i32, 23));
        lines += &format!("path road{n} road {} {}\n", at(0, 4), at(20, 4));
        lines += &format!("area wood{n} forest --circle {} 6\n", at(8, 8));
        lines += &format!(
            "place yard{n} yard {}\npin {} empty\n",
            cell(18, 3, 18),
            cell(5, (n % 3) as i32 + 1, 4)
        );
        lines += &format!("paint marks {} snow\n", cell(2, 5, 20)).repeat(usize::from(n < 3));
        let chests = creating(
            &mut world,
            (0..CHESTS).map(|own| chest(&format!("chest{n}.{own}"), [x + own as i32 % 24, z])),
        );
        world.apply(&chests).unwrap();
    }
    // A river's level goes by nodes far away, and one of them is in another brush.
    lines += "path upper river -1200,1205 -600,1205 0,1205\npath lower river 0,1205 1200,1205\n";
    lines += "path highway road 1200,-1200 1200,0\narea shire \"\" --rect -1300,-1300 -1195,5\nmask wood0 inside shire\nmask wood3 outside shire\n";
    run(&mut world, &lines);
    let quest = creating(&mut world, [Object::new("game.chest").with(NAME, "quest")]);
    world.apply(&quest).unwrap();
    let file = MemoryStorage::new();
    world.save_to(file.clone()).unwrap();
    file.to_vec()
});

fn starter(_: &str) -> Result<Tileset, tilecraft::TilesetError> {
    Ok(Tileset::starter())
}

fn open(file: &MemoryStorage, is_by_place: bool) -> World {
    let file = WorldFile::open(MemoryStorage::from(file.to_vec())).unwrap();
    let open = if is_by_place { World::from_file_by_place } else { World::from_file };
    let mut world = open(file, starter).unwrap();
    world.register_type(chest_type());
    world
}

fn land(is_by_place: bool) -> World {
    open(&LAND.clone().into(), is_by_place)
}

/// A copy of the bytes of a world's last save.
fn file_of(world: &World) -> MemoryStorage {
    let reader = world.reader().unwrap();
    reader.source().read(0..reader.catalog().size()).unwrap().to_vec().into()
}

/// The tiles and the placed objects of a site, by the calls that keep what they have painted.
fn seen(world: &mut World, number: usize) -> Vec<String> {
    let (area, mut lines) = (around(number), Vec::new());
    for key in world.chunk_size().keys_in(area) {
        let chunk = world.compose_blocking(key).unwrap();
        for (slot, tiles) in Slot::ALL.into_iter().filter_map(|slot| Some((slot, chunk.slot(slot)?))) {
            tilecraft::grid::Chunk::for_each_span(&**tiles, world.chunk_size().local_box(), |span, tile| {
                let name = &world.kinds()[tile.kind()].name;
                lines.extend(
                    span.iter().map(|pos| format!("{key} {pos:?} {slot} {name} {}", tile.orientation())),
                );
            });
        }
        lines.push(format!("{key} {} loose", chunk.loose().len()));
    }
    world.load_objects_blocking(area.into()).unwrap();
    lines.extend(world.placed_in(area).iter().map(|own| format!("{own:?}")));
    lines.sort();
    lines
}

fn id_of(world: &World, name: &str) -> Result<Option<ObjectId>, WorldError> {
    Ok(world.objects_named(name)?.first().map(|own| own.id()))
}

/// Something to do to each of two worlds, as words. Most are verbs.
fn step(random: &mut Random) -> String {
    let [n, other] = [0; 2].map(|_| random.below(SITES));
    let mut column = |n: usize| site(n).map(|low| low + random.below(24) as i32);
    let ([x, z], [far_x, far_z], [near_x, near_z]) = (column(n), column(other), column(n));
    let ([low_x, low_z], y) = (site(n), random.below(4));
    let [chest, key] = [n, other].map(|site| format!("chest{site}.{}", random.below(3)));
    let brush = match random.below(8) {
        0 => ["marks", "upper", "lower", "highway", "shire", "new0", "new1"][random.below(7)].to_owned(),
        sort => format!("{}{n}", ["road", "wood", "yard"][sort % 3]),
    };
    let (new, whole_site) =
        (format!("new{}", random.below(2)), format!("{low_x},-2,{low_z} {},9,{}", low_x + 23, low_z + 23));
    match random.below(30) {
        0 => format!("fill {x},{y},{z} {near_x},{y},{near_z} stone"),
        1 => format!("erase {x},-30,{z} {far_x},{y},{far_z}"),
        2 => format!("fill {x},60,{z} {x},60,{z} sand"),
        3 => format!("path {new} road {x},{z} {near_x},{near_z}"),
        4 => format!("path road{other} road {x},{z} {near_x},{near_z}"),
        5 => format!("area {new} {} --circle {x},{z} 5", ["forest", "lake", "hill"][random.below(3)]),
        6 | 7 => format!("offset {brush} {},0,{}", far_x - x, far_z - z),
        8 => format!("remove {brush}"),
        9 => format!("rename {brush} wood{other}"),
        10 => format!("mask {brush} outside wood{other}"),
        11 => format!("pin {x},{y},{z} {}", ["empty", "stone"][random.below(2)]),
        12 => format!("paint marks {x},{y},{z} sand"),
        13 => format!("place {new} yard {x},{y},{z} --turn {y}"),
        14 => format!("prefab-set yard 0,{},0 dirt", y % 3),
        // Each placement then shows a post at another site.
        15 => format!("place outlier post {},1,0 --in yard", APART - 9),
        16 => ["remove-prefab post", "unnest yard inner", "bake road4", "unpack yard4"][random.below(4)]
            .to_owned(),
        17 => format!("duplicate {brush} {new}"),
        18 => format!("move {whole_site} {},-2,{}", site(other)[0], site(other)[1]),
        19 => format!("carry {chest} to {far_x},1,{far_z}"),
        20 => format!("remove {chest}"),
        21 | 22 => format!("link {chest} {key}"),
        23 => format!("link quest {key}"),
        24 => format!("stow {} {key}", [&chest, "quest"][random.below(2)]),
        25 => format!("object {new} marker {x},1,{z} target={key}"),
        26 | 27 => "undo".to_owned(),
        28 => "redo".to_owned(),
        _ => "remove-prefab yard".to_owned(),
    }
}

/// An edit of the game's own, which knows nothing of regions.
fn edit_chests(world: &mut World, words: &[&str]) -> Result<Transaction, WorldError> {
    let (Some(chest), other) = (id_of(world, words[1])?, id_of(world, words[2])?) else {
        return Ok(Transaction::new());
    };
    let mut edit = world.object_edit();
    match (words[0], other) {
        ("link", _) => edit.set(chest, KEY, other)?,
        ("stow", Some(other)) => drop(edit.add(chest, INSIDE, other)?),
        ("carry", _) => {
            let to =
                ["x", "y", "z"].into_iter().zip(words[3].split(',').map(|own| own.parse::<f64>().unwrap()));
            for (axis, to) in to {
                let old = edit.object(chest).unwrap().value(axis).cloned();
                edit.apply([Change::Set {
                    object: chest,
                    property: axis.into(),
                    old,
                    new: Some(to.into()),
                }])?;
            }
        }
        _ => {}
    }
    Ok(edit.finish().into())
}

fn act(world: &mut World, history: &mut History, step: &str) -> Result<(), String> {
    let words = Vec::from_iter(step.split(' '));
    let transaction = match words[0] {
        "undo" => return history.undo_blocking(world).map(drop).map_err(|error| error.to_string()),
        "redo" => return history.redo_blocking(world).map(drop).map_err(|error| error.to_string()),
        "link" | "stow" | "carry" => {
            world.blocking(|world| edit_chests(world, &words)).map_err(|error| error.to_string())?
        }
        _ => script::Verbs::new().describe_verb_blocking(world, &words).map_err(|error| error.to_string())?,
    };
    // What it was worked out from may leave memory before it is applied.
    if step.len().is_multiple_of(3) {
        world.unload(|_| true);
    }
    history.apply_blocking(world, "", &transaction).map_err(|error| error.to_string())
}

/// Plays the same steps on a world that is open whole and on one that is open by place.
fn check_twins(seed: u64, is_game: bool) {
    let reopen = |file: Option<&MemoryStorage>, is_by_place| match (file, is_game) {
        (None, false) => land(is_by_place),
        (Some(file), false) => open(file, is_by_place),
        (None, true) => {
            let mut game = land(is_by_place).new_game().unwrap();
            game.save_to(MemoryStorage::new()).map(|_| game).unwrap()
        }
        (Some(file), true) => land(is_by_place).resume(WorldFile::open(file.clone()).unwrap()).unwrap(),
    };
    let mut twins = [false, true].map(|is_by_place| (reopen(None, is_by_place), History::new()));
    let (mut random, mut steps) = (Random::new(seed), Vec::new());
    for turn in 0..40 {
        let step = steps.push_mut(step(&mut random)).clone();
        let saving = (random.below(8) == 0).then(|| twins[1].0.begin_save().unwrap());
        let [whole, by_place] = twins.each_mut().map(|(world, history)| {
            world.set_id_source(SeededIds::new(seed << 16 | (turn + 1)));
            act(world, history, &step)
        });
        assert_eq!(whole, by_place, "seed {seed}: {steps:#?}");
        saving.into_iter().for_each(|job| drop(twins[1].0.finish_save(job.run()).unwrap()));

        let (site, chore) = (random.below(SITES), random.below(10));
        steps.push(format!("# chore {chore}, site {site}"));
        match chore {
            0..3 => twins[1].0.unload(|_| true),
            3 => twins[1].0.unload_outside(&[around(site)]),
            4 => twins[1].0.set_tileset_blocking(Tileset::starter()).unwrap(),
            5..8 => twins.iter_mut().for_each(|(world, _)| drop(world.save().unwrap())),
            _ => {}
        }
        if chore == 5 {
            // Each goes on with the other's file.
            let files = twins.each_ref().map(|(world, _)| file_of(world));
            (twins[0].0, twins[1].0) = (reopen(Some(&files[1]), false), reopen(Some(&files[0]), true));
        }
        let [whole, by_place] = twins.each_mut().map(|(world, _)| seen(world, site));
        let differing = Vec::from_iter(whole.iter().zip(&by_place).filter(|(a, b)| a != b).take(3));
        assert!(whole == by_place, "seed {seed}: {differing:#?} after {steps:#?}");
    }
    let [(mut whole, _), (mut by_place, _)] = twins;
    assert!(by_place.store().is_by_place());
    [&mut whole, &mut by_place].into_iter().for_each(|world| drop(world.save().unwrap()));
    let mut again = reopen(Some(&file_of(&by_place)), true);
    for site in 0..SITES {
        again.unload(|_| true);
        assert!(
            seen(&mut again, site) == seen(&mut whole, site),
            "seed {seed}: site {site} after {steps:#?}"
        );
    }
    for world in [&mut by_place, &mut again] {
        assert_eq!(world.store().check_file_blocking().unwrap().errors, [""; 0]);
        world.load_all_blocking().unwrap();
        assert!(contents(world) == contents(&mut whole), "seed {seed}: {steps:#?}");
    }
    if !is_game {
        let [whole, by_place] =
            [whole, by_place].map(|own| Document::from_reader(own.reader().unwrap().clone()).unwrap());
        assert_eq!(diff(&whole, &by_place).unwrap(), [], "seed {seed}");
    }
}

/// `TILECRAFT_SEEDS=100` tries more.
fn seeds(usual: u64) -> Range<u64> {
    0..std::env::var("TILECRAFT_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

#[test]
fn random_edits_undos_saves_and_frees_do_what_they_do_to_a_whole_world() {
    seeds(3).for_each(|seed| check_twins(seed + 1, false));
}

#[test]
fn a_game_and_its_savegames_go_as_on_a_whole_level() {
    seeds(1).for_each(|seed| check_twins(seed + 1000, true));
}

#[test]
fn one_place_loads_only_its_own_and_frees_it_again() {
    let (mut world, all) = (land(true), land(false).objects().len());
    let common = world.objects().len();
    assert!(common < 10 && all > SITES * CHESTS, "{common} of {all}");
    assert!(matches!(world.get(Slot::Body, [0, 0, 0]), Err(WorldError::NotLoaded(_))));
    assert!(matches!(world.get(Slot::Body, [600, 0, 600]), Err(WorldError::NotLoaded(_))));
    assert!(matches!(world.objects_named("nothing"), Err(WorldError::NotLoaded(_))));
    assert!(matches!(world.objects_of_type("game.chest"), Err(WorldError::NotLoaded(_))));

    assert_eq!(seen(&mut world, 4), seen(&mut land(false), 4));
    assert!((CHESTS..all / 2).contains(&world.objects().len()), "{}", world.objects().len());
    assert_eq!(world.blocking(|world| id_of(world, "nothing")).unwrap(), None);
    assert_eq!(
        world.blocking(|world| Ok(world.objects_of_type("game.chest")?.len())).unwrap(),
        SITES * CHESTS + 1
    );

    world.unload(|_| true);
    assert_eq!((world.objects().len(), world.store().loaded_regions()), (common, 0));
    assert_eq!(
        world.contents().unlisted(around(4).into()).count(),
        land(true).contents().unlisted(around(4).into()).count()
    );
}

#[test]
fn an_edit_that_missed_what_was_not_loaded_is_refused() {
    let mut world = land(true);
    let mut edit = world.brush_edit();
    edit.add_path("road8", "road", &[[0, 0], [5, 0]]).unwrap();
    let namesake = Transaction::from(edit.finish());
    assert!(matches!(world.apply(&namesake), Err(WorldError::NotLoaded(_))));
    assert!(matches!(world.apply_blocking(&namesake), Err(WorldError::Outdated(_))));

    let mut world = land(true);
    seen(&mut world, 8);
    let refusal = world.blocking(|world| world.edit_brushes(|edit| edit.remove_prefab("yard"))).unwrap_err();
    assert!(refusal.to_string().contains("yard0"), "{refusal}");
}

#[test]
fn ids_that_the_file_has_are_passed_over() {
    let [whole, by_place] = [false, true].map(|is_by_place| {
        let mut world = land(is_by_place);
        world.set_id_source(SeededIds::new(0));
        world
            .blocking(|world| world.edit_brushes(|edit| edit.add_path("lane", "road", &[[0, 0], [5, 0]])))
            .unwrap()
            .value
    });
    assert_eq!(whole, by_place);
}

#[test]
fn a_level_that_was_edited_and_saved_is_played_as_it_is_now() {
    let mut level = land(true);
    run(&mut level, "remove chest0.0\noffset road0 0,0,3");
    level.save().unwrap();
    let (file, mut game) = (file_of(&level), level.new_game().unwrap());
    run(&mut game, "remove chest0.1");
    game.unload(|_| true);
    game.save_to(MemoryStorage::new()).unwrap();
    let mut whole = open(&file, false).resume_read_only(game.reader().unwrap().clone()).unwrap();
    assert_eq!(seen(&mut game, 0), seen(&mut whole, 0));
    assert_eq!(whole.placed_in(around(0)).len(), CHESTS - 2);
}

/// Counts the bytes that are read, and if asked to makes each range wait once.
#[derive(Debug, Default)]
struct Watched {
    file: Bytes,
    bytes: AtomicU64,
    asked: Mutex<Option<Vec<Range<u64>>>>,
}

impl Source for Watched {
    fn size(&self) -> io::Result<u64> {
        self.file.size()
    }

    fn read(&self, range: Range<u64>) -> io::Result<Bytes> {
        if let Some(asked) = self.asked.lock().unwrap().as_mut().filter(|asked| !asked.contains(&range)) {
            asked.push(range);
            return Err(ErrorKind::WouldBlock.into());
        }
        self.bytes.fetch_add(range.end - range.start, Relaxed);
        self.file.read(range)
    }

    fn name(&self) -> String {
        "watched".into()
    }
}

fn watched(file: Vec<u8>) -> (World, Arc<Watched>) {
    let source = Arc::new(Watched { file: file.into(), ..Watched::default() });
    (World::from_reader_by_place(FileReader::open_shared(source.clone()).unwrap(), starter).unwrap(), source)
}

/// What a host has once a stream has settled: each chunk's quads, batches and objects, counted.
type Shown = BTreeMap<ChunkKey, [usize; 3]>;

fn settle(stream: &mut Stream, world: &mut World, viewer: &Viewer, shown: &mut Shown) {
    for event in stream.settle_blocking(world, std::slice::from_ref(viewer)) {
        match event {
            Event::Entered { key, chunk } => {
                shown.insert(key, [chunk.quads.len(), chunk.batches.iter().count(), chunk.objects.len()]);
            }
            Event::Left { key } => drop(shown.remove(&key)),
            Event::Changed { key, .. } => panic!("chunk {key} was sent again, and nothing was edited"),
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn a_stream_shows_the_same_and_leaves_nothing_behind() {
    let (by_place, source) = watched(LAND.clone());
    *source.asked.lock().unwrap() = Some(Vec::new());
    let mut sides = [land(false), by_place].map(|mut world| {
        (Stream::new(&mut world, Workers::blocking(), StreamOptions::default()), world, Shown::new())
    });
    let wide = Viewer::region(CellBox::new([-900, -8, -900], [900, 60, 900]));
    let views =
        [Viewer::region(around(0)), wide, Viewer::region(around(8)), Viewer::sphere([9000.0, 0.0, 0.0], 9.0)];
    for (turn, viewer) in views.iter().enumerate() {
        for (stream, world, shown) in &mut sides {
            settle(stream, world, viewer, shown);
            // A stream frees what it has left behind on its next move.
            settle(stream, world, viewer, shown);
        }
        assert_eq!(sides[0].2, sides[1].2, "view {turn}");
        assert_eq!(sides[1].2.values().map(|own| own[2]).sum::<usize>(), if turn < 3 { CHESTS } else { 0 });
    }
    assert!(sides[1].1.store().loaded_regions() <= 1);
}

/// Rows of chests, each on a cell of its own chunk.
fn rows(side: i32) -> World {
    let settings = Settings::default().with_chunk_size(ChunkSize::new(4, 1, 4).unwrap());
    let mut world = World::with_settings(settings, Tileset::starter()).unwrap();
    let places =
        Vec::from_iter(Rect::new([0, 0], [side - 1; 2]).columns().map(|own| [own.x * 100, own.z * 100]));
    let (stone, chests) =
        (world.tile("stone").unwrap(), creating(&mut world, places.iter().map(|at| chest("", *at))));
    world
        .apply(&chests.put(Slot::Body, places.iter().map(|[x, z]| ([*x, 0, *z].into(), Some(stone)))))
        .unwrap();
    world.save_to(MemoryStorage::new()).unwrap();
    world
}

#[test]
fn a_first_view_and_a_save_cost_about_the_same_in_a_world_nine_times_the_size() {
    let [small, large] = [36, 108].map(|side| {
        let file = file_of(&rows(side));
        let (mut world, source) = watched(file.to_vec());
        let mut tiles = 0;
        let count = |_: &World, _, _, _| {
            tiles += 1;
            Ok::<_, WorldError>(())
        };
        world.scan_tiles_blocking(CellBox::new([0; 3], [199; 3]), View::Composed, |_, _| {}, count).unwrap();
        assert_eq!(tiles, 4);

        let mut world = open(&file, true);
        let one = creating(&mut world, [chest("", [50, 50])]);
        world.apply_blocking(&one).unwrap();
        [source.bytes.load(Relaxed), world.save().unwrap().bytes]
    });
    assert!(large[0] < 3 * small[0] && large[1] < 3 * small[1], "{small:?} {large:?}");
}

#[test]
fn regions_split_and_empty_as_objects_come_and_go() {
    let mut world = open(&file_of(&rows(50)), true);
    for round in 0..8 {
        let crowd = creating(
            &mut world,
            (0..200).map(|own| chest(&format!("{round}"), [own * 3, round * 900_000 * (round % 2)])),
        );
        let undo = world.apply_blocking(&crowd).unwrap().undo;
        world.save().unwrap();
        if round == 3 {
            world.apply_blocking(&undo).and_then(|_| world.save()).unwrap();
        }
    }
    let mut again = open(&file_of(&world), true);
    assert_eq!(again.store().check_file_blocking().unwrap().errors, [""; 0]);
    for round in 0..8 {
        let found = again.blocking(|world| Ok(world.objects_named(&format!("{round}"))?.len()));
        assert_eq!(found.unwrap(), if round == 3 { 0 } else { 200 });
    }
    again.unload(|_| true);
    again.load_objects_blocking(Rect::new([0, 900_000], [9, 900_000])).unwrap();
    assert_eq!(again.objects().len(), 200);
}

#[test]
fn a_lost_table_or_page_is_never_taken_for_no_objects() {
    let names = FileReader::open(Bytes::from(LAND.clone())).unwrap().blob_names().unwrap();
    let without = |end: &str| {
        let (storage, mut batch) = (MemoryStorage::from(LAND.clone()), Batch::new());
        batch.delete_blob(names.iter().find(|name| name.ends_with(end)).unwrap());
        WorldFile::open(storage.clone()).unwrap().commit(&batch).unwrap();
        assert_eq!(open(&storage, false).store().check_file_blocking().unwrap().errors.len(), 1, "{end}");
        storage
    };
    assert!(open(&without("/regions"), true).objects() == land(false).objects());
    let error = open(&without("001/0"), true).load_all_blocking().unwrap_err();
    assert!(error.to_string().contains("001/0"), "{error}");

    let file = without("/keys/0");
    let error = open(&file, true)
        .blocking(|world| (0..9).try_for_each(|n| id_of(world, &format!("road{n}")).map(drop)));
    assert!(error.unwrap_err().to_string().contains("/keys/0"));
    // The objects are all there, so a salvage or any save that needs the table makes it again.
    let (salvaged, mut saved) = (MemoryStorage::new(), open(&file, false));
    assert_eq!(World::salvage(Bytes::from(file.to_vec()), salvaged.clone()).unwrap().losses, [""; 0]);
    run(&mut saved, "remove road0\nremove road1\nremove road2");
    saved.save().unwrap();
    for file in [salvaged, file_of(&saved)] {
        assert_eq!(open(&file, true).store().check_file_blocking().unwrap().errors, [""; 0]);
    }
}

#[test]
fn the_regions_of_version_1_3_open_whole_and_by_place() {
    let open =
        |open: fn(std::path::PathBuf) -> Result<World, WorldError>| open(sample("1.3.regions.tcw")).unwrap();
    let (mut whole, mut by_place) = (open(World::open_read_only), open(World::open_read_only_by_place));
    assert_eq!(whole.store().check_file_blocking().unwrap().errors, [""; 0]);
    assert_eq!(whole.objects().of_type("game.chest").count(), 1171);
    assert!(by_place.objects().len() < 10 && by_place.objects().named("quest").count() == 1);
    let id = id_of(&whole, "chest8.7").unwrap().unwrap();
    assert!(by_place.blocking(|world| Ok(world.object(id)?.is_some())).unwrap());
    assert!(by_place.blocking(|world| id_of(world, "road0")).unwrap().is_some());
    assert_eq!(by_place.blocking(|world| Ok(world.objects_of_type("brush.area")?.len())).unwrap(), 10);
    by_place.unload(|_| true);
    assert_eq!(seen(&mut by_place, 7), seen(&mut whole, 7));
}

#[test]
#[ignore = "writes the sample of a new format version"]
fn write_the_current_version() {
    use tilecraft::codec::file::FORMAT;
    std::fs::write(sample(&format!("{}.{}.regions.tcw", FORMAT.major, FORMAT.minor)), &*LAND).unwrap();
}

#[test]
fn edits_are_merged_into_a_file_that_was_replaced() {
    let saved = crate::Saved::new(land(false));
    let (mut ours, mut theirs) = (World::open_by_place(&saved.path).unwrap(), land(true));
    run(&mut ours, "offset road0 0,0,3\nremove chest2.1");
    run(&mut theirs, "offset road8 0,0,3\nremove chest2.2");
    let other = saved.path.with_file_name("other.tcw");
    theirs.save_as(&other, tilecraft::IfExists::Refuse).unwrap();
    drop(theirs);
    std::fs::rename(other, &saved.path).unwrap();

    let (mut merged, mut both) = (ours.save_merging(None).unwrap().unwrap(), land(false));
    run(&mut both, "offset road0 0,0,3\nremove chest2.1\noffset road8 0,0,3\nremove chest2.2");
    assert!(merged.contents().has_regions());
    [0, 2, 8].into_iter().for_each(|site| assert_eq!(seen(&mut merged, site), seen(&mut both, site)));
}

#[test]
fn an_autosave_is_restored_to_objects_that_are_not_loaded() {
    let mut crashed = land(true);
    run(&mut crashed, "offset wood0 2400,0,0\nremove chest2.1");
    crashed.unload(|_| true);
    let edits = crashed.unsaved_edits().unwrap().into_transaction_blocking().unwrap();
    let mut world = land(true);
    let restored = world.blocking(|world| world.restoring(&edits)).unwrap();
    assert_eq!(restored.left_out, 0);
    world.apply_blocking(&restored.transaction).unwrap();
    assert_eq!(seen(&mut world, 2), seen(&mut crashed, 2));
    assert_eq!(world.placed_in(around(2)).len(), CHESTS - 1);
}

#[cfg(feature = "live")]
#[test]
fn a_live_client_gets_every_object_and_chunk() {
    use tilecraft::live::{Hub, Limits, Outgoing, Replica, Token};
    let token = Token::new("sesame").unwrap();
    let mut hub = Hub::open(land(true), token.clone(), Limits::default(), 1).unwrap();
    let peer = hub.connect();
    hub.receive_blocking(peer, Replica::hello(&token));
    let Outgoing::Send(_, welcome) = hub.save().unwrap().remove(0) else { panic!("no welcome") };
    let (replica, whole) = (Replica::join(token, welcome, None).unwrap(), land(false));
    assert!(replica.world().objects() == whole.objects());
    let chunks = |world: &World| world.contents().chunks_in(CellBox::EVERYWHERE).count();
    assert_eq!(chunks(replica.world()), chunks(&whole));
}
