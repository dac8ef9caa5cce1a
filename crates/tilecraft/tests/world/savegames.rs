use crate::host::Host;
use crate::{Saved, fill, small_world, tiles};
use std::ops::RangeInclusive;
use tilecraft::brush::{Rect, Shape};
use tilecraft::codec::file::{IfExists, WorldFile};
use tilecraft::grid::{Chunk, PackedChunk};
use tilecraft::morsels::{ObjectId, ObjectType, Property};
use tilecraft::stream::Viewer;
use tilecraft::*;

const COINS: Property<i64> = Property::new("coins");
const LOCKED: Property<bool> = Property::new("locked");

fn with_chests(mut world: World) -> World {
    world.register_type(ObjectType::new("chest").with(COINS, 5).with(LOCKED, false));
    world
}

fn change<T>(world: &mut World, describe: impl FnOnce(&mut morsels::Edit<'_>) -> T) -> T {
    let mut edit = world.object_edit();
    let result = describe(&mut edit);
    let changes = edit.finish();
    world.apply(&changes.into()).map(|_| result).unwrap()
}

fn kind_at(world: &mut World, cell: [i32; 3]) -> Option<String> {
    let tile = world.blocking(|world| world.composed(Slot::Body, cell)).unwrap()?;
    Some(world.kinds()[tile.kind()].name.clone())
}

fn erase(world: &mut World, a: [i32; 3], b: [i32; 3]) {
    world.apply_blocking(&Transaction::new().erase_tiles(CellBox::new(a, b))).unwrap();
}

#[test]
fn a_savegame_holds_only_the_players_changes_and_applies_after_the_level_is_patched() {
    let mut level = with_chests(small_world());
    for z in 0..60 {
        fill(&mut level, [0, 0, z], [199, z * z % 7, z], if z % 3 == 0 { "dirt" } else { "stone" });
    }
    let [opened, smashed, cut]: [ObjectId; 3] =
        change(&mut level, |edit| [(); 3].map(|()| edit.create("chest").unwrap()));
    let level = Saved::new(level);
    let (path, level_bytes) = (level.folder.path().join("slot1"), std::fs::read(&level.path).unwrap());

    let mut game = with_chests(level.open()).new_game().unwrap();
    assert!(matches!(game.save(), Err(WorldError::Save(SaveError::NoFile))));
    assert!(matches!(
        game.save_as(&level.path, IfExists::Replace),
        Err(WorldError::Save(SaveError::OverLevel(_)))
    ));
    fill(&mut game, [1, 0, 1], [1, 0, 1], "sand");
    erase(&mut game, [2, 0, 1], [2, 0, 1]);
    erase(&mut game, [8, 0, 0], [15, 7, 7]);
    let heat = game.open_map::<PackedChunk<u8>>("heat").unwrap();
    game.apply(&Transaction::new().set(heat, [0; 3], 9)).unwrap();
    let dropped = change(&mut game, |edit| {
        edit.set(opened, COINS, 0).and_then(|()| edit.set(cut, COINS, 0)).unwrap();
        edit.delete(smashed).and_then(|()| edit.create("chest")).unwrap()
    });
    game.save_as(&path, IfExists::Refuse).unwrap();
    drop(game);
    assert!(std::fs::read(&level.path).unwrap() == level_bytes);
    assert!(std::fs::metadata(&path).unwrap().len() < level_bytes.len() as u64 / 4);

    let mut patch = with_chests(level.open());
    fill(&mut patch, [0, 0, 1], [3, 0, 1], "snow");
    change(&mut patch, |edit| edit.set(opened, LOCKED, true).and_then(|()| edit.delete(cut)).unwrap());
    patch.save().unwrap();
    drop(patch);

    let resume = || {
        with_chests(World::open_read_only(&level.path).unwrap())
            .resume(WorldFile::open_path(&path).unwrap())
            .unwrap()
    };
    let mut game = resume();
    let row = [0, 1, 2, 3, 9].map(|x| kind_at(&mut game, [x, 0, 1]));
    assert_eq!(row.each_ref().map(Option::as_deref), [Some("snow"), Some("sand"), None, Some("snow"), None]);
    let heat = game.open_map::<PackedChunk<u8>>("heat").unwrap();
    assert_eq!(game.blocking(|world| Ok(world.get(heat, [0; 3])?.copied())).unwrap(), Some(9));
    let chest = game.objects().object(opened).unwrap();
    assert_eq!((chest.get(COINS), chest.get(LOCKED)), (0, true));
    assert_eq!([smashed, cut, dropped].map(|id| game.objects().contains(id)), [false, false, true]);

    // A cell that is put back as the level has it is no longer a change.
    fill(&mut game, [1, 0, 1], [2, 0, 1], "snow");
    game.save().unwrap();
    assert_eq!(
        game.reader().unwrap().catalog().maps().collect::<Vec<_>>(),
        ["emptied/body", "filled/user/heat"]
    );
    let expected = tiles(&mut game, View::Composed);
    drop(game);
    assert!(tiles(&mut resume(), View::Composed) == expected);
}

#[test]
fn a_savegame_and_a_world_are_not_taken_for_each_other() {
    let (level, other) = (Saved::new(small_world()), Saved::new(World::new()));
    let path = level.folder.path().join("slot1");
    level.open().new_game().unwrap().save_as(&path, IfExists::Refuse).unwrap();
    let resume = |level: &Saved, path| {
        level.open().resume(WorldFile::open_path(path).unwrap()).unwrap_err().to_string()
    };
    assert!(
        World::open(&path)
            .unwrap_err()
            .to_string()
            .ends_with("slot1 is a savegame, which opens only over its level")
    );
    assert!(resume(&level, &other.path).ends_with("world.tcw is not a savegame"));
    assert!(resume(&other, &path).ends_with("has chunks of 8x8x8, and the level has 32x32x32"));
}

/// Endless ground under y = 0.
struct Plain(Tile);

impl Generator for Plain {
    fn heights(&self, _: Rect) -> Option<RangeInclusive<i32>> {
        Some(-8..=20)
    }

    fn generate(&self, _: Slot, key: ChunkKey, size: ChunkSize) -> TileChunk {
        let mut chunk = TileChunk::new(size);
        chunk.fill(size.local_box(), Some(&self.0).filter(|_| key.y < 0));
        chunk
    }
}

fn plain_of(kind: &str) -> World {
    let world = small_world();
    World::generated(world.settings().clone(), Tileset::starter(), Plain(world.tile(kind).unwrap())).unwrap()
}

#[test]
fn a_generated_world_takes_brushes_and_edits_and_saves_only_those() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut world) = (folder.path().join("slot1"), plain_of("grass"));
    world.set_memory_cap(Some(0));
    world.set_scratch(Scratch::in_folder(folder.path()).unwrap());
    erase(&mut world, [0, -8, 0], [7, -1, 7]);
    fill(&mut world, [9, 40, 9], [9, 40, 9], "stone");
    world.edit_brushes(|edit| edit.set_area("woods", "forest", &Shape::circle([1000, 0], 20))).unwrap();
    let mut host = Host::of_tiles(&mut world);
    host.look(&mut world, Viewer::cylinder([1000.0, 0.0, 0.0], 10.0));
    assert!(host.mirror.contains_key(&ChunkKey::new(125, 0, 0)), "the trees");
    host.look(&mut world, Viewer::cylinder([4.0, 0.0, 4.0], 10.0));
    assert_eq!(
        [[0, -1, 0], [1, -1, 0], [1, 5, 1]].map(|key| host.mirror.contains_key(&key.into())),
        [false, true, true]
    );
    assert_eq!(world.save_as(&path, IfExists::Refuse).unwrap().chunks, 2);
    assert!(matches!(
        world.summary_blocking(View::Base, |_, _| {}),
        Err(WorldError::Cells(CellError::Boundless))
    ));
    drop(world);

    let mut world = plain_of("sand").resume_on_any_generator(WorldFile::open_path(&path).unwrap()).unwrap();
    let kinds = [[0, -1, 0], [8, -1, 0], [9, 40, 9]].map(|cell| kind_at(&mut world, cell));
    assert_eq!(kinds.each_ref().map(Option::as_deref), [None, Some("sand"), Some("stone")]);
    assert!(world.brushes().brush("woods").is_some());
}

fn saved_game(mut game: World) -> codec::file::FileReader {
    fill(&mut game, [0, 99, 0], [0, 99, 0], "stone");
    game.save_to(codec::file::MemoryStorage::new()).unwrap();
    game.reader().unwrap().clone()
}

#[test]
fn a_savegame_resumes_only_on_the_ground_that_it_was_played_on() {
    let hills = |cells| samples::Hills::new(&small_world(), cells).unwrap();
    let generated =
        |cells| World::generated(small_world().settings().clone(), Tileset::starter(), hills(cells)).unwrap();
    let whole = |cells| {
        let mut world = small_world();
        world.generate_blocking(&hills(cells), |_, _| {}).unwrap();
        World::open_read_only(&Saved::new(world).path).unwrap()
    };
    // Levels of one number have the same ground.
    let levels = || {
        let (grass, sand) = (plain_of("grass"), plain_of("sand"));
        [(0, grass), (1, sand), (2, generated(640)), (2, whole(640)), (3, generated(6400)), (3, whole(6400))]
    };
    assert_eq!(whole(640).generator_id_blocking(), Some(&GeneratorId::new("tilecraft.hills", 4)));
    for (played, level) in levels() {
        let savegame = saved_game(level.new_game().unwrap());
        for (ground, level) in levels().into_iter().chain([(4, small_world())]) {
            match level.resume_read_only(savegame.clone()) {
                Ok(_) => assert_eq!(ground, played),
                Err(error) => assert!(
                    ground != played && matches!(error, WorldError::Open(OpenError::OtherGenerator { .. }))
                ),
            }
        }
    }
    let error =
        plain_of("grass").resume_read_only(saved_game(small_world().new_game().unwrap())).unwrap_err();
    assert!(error.to_string().contains("was played on ground that no generator made"), "{error}");
}

#[test]
fn a_game_can_be_forked_and_autosaved() {
    let mut level = small_world();
    fill(&mut level, [0; 3], [15, 0, 0], "grass");
    level.edit_brushes(|edit| edit.pin([0, 5, 0], Slot::Body, None)).unwrap();
    let level = Saved::new(level);
    let savegame = saved_game(level.open().new_game().unwrap());
    let start = || World::open_read_only(&level.path).unwrap();
    let games: [&dyn Fn() -> World; 3] =
        [&|| start().new_game().unwrap(), &|| start().resume_read_only(savegame.clone()).unwrap(), &|| {
            plain_of("grass")
        }];
    for game in games {
        let (mut played, mut restored) = (game(), game());
        erase(&mut played, [0, -8, 0], [7, 7, 7]);
        fill(&mut played, [9, 1, 0], [9, 1, 0], "sand");
        let edits = played.unsaved_edits().unwrap().into_transaction_blocking().unwrap();
        assert!(edits.object_changes().changes().is_empty());
        restored.apply_blocking(&restored.restoring(&edits).unwrap().transaction).unwrap();
        for mut copy in [restored, played.fork_blocking().unwrap()] {
            for cell in [[0, 0, 0], [0, -1, 0], [8, 0, 0], [8, -1, 0], [9, 1, 0], [0, 99, 0]] {
                assert_eq!(kind_at(&mut copy, cell), kind_at(&mut played, cell), "{cell:?}");
            }
        }
    }
}

/// Savegames hold it.
#[test]
fn a_generator_with_no_id_keeps_the_one_that_it_is_given() {
    assert_eq!(
        plain_of("grass").generator_id_blocking(),
        Some(&GeneratorId::new("", 10_158_903_310_889_176_670))
    );
}
