//! A brush type of the game's own, through the whole life of a world.

#[path = "../../examples/fence_world/fence.rs"]
pub(crate) mod fence;

use crate::game::run;
use crate::host::{Host, Jobs};
use crate::{Saved, tiles};
use tilecraft::brush::{CustomStyle, Effect};
use tilecraft::codec::file::{MemoryStorage, WorldFile};
use tilecraft::stream::Viewer;
use tilecraft::*;

const FARM: &str = "
    fill -20,0,-20 20,0,20 grass
    fill 3,1,-20 20,1,-3 grass
    area paddock fence --circle -8,0 6
    path boundary fence 2,-12 9,-4 9,12
    path lane road -20,2 20,2
    area woods forest --rect -20,-20 20,20";
const LACKING: &str = "the style `fence` needs the brush type `fence`, which this program lacks";

fn farm_in(chunk: [u32; 3]) -> World {
    let style = CustomStyle::new("fence").with("post", "fence.post").with("rail", "fence.rail");
    let tileset = fence::with_pieces().style("fence", style).brush_type(fence::brush_type()).build().unwrap();
    let settings = Settings::default().with_chunk_size(chunk.try_into().unwrap());
    let mut world = World::with_settings(settings, tileset).unwrap();
    run(&mut world, FARM);
    world
}

pub(crate) fn farm() -> World {
    farm_in([8; 3])
}

fn seen(world: &mut World) -> Vec<String> {
    tiles(world, View::Composed)
}

pub(crate) fn fences(world: &mut World) -> Vec<String> {
    seen(world).into_iter().filter(|tile| tile.contains("fence.")).collect()
}

fn fenced(mut world: World) -> World {
    world.add_brush_type(fence::brush_type()).unwrap();
    world
}

fn has(world: &mut World, slot: Slot, cell: [i32; 3]) -> bool {
    world.blocking(|world| world.composed(slot, cell)).unwrap().is_some()
}

fn problems(world: &mut World) -> Vec<String> {
    world.brush_diagnostics_blocking().unwrap().iter().map(ToString::to_string).collect()
}

#[test]
fn a_fence_is_the_same_in_any_chunks_and_explains_itself() {
    let mut world = farm();
    assert!(fences(&mut world).len() > 100 && problems(&mut world).is_empty());
    for chunk in [[32; 3], [5, 3, 7]] {
        assert_eq!(seen(&mut farm_in(chunk)), seen(&mut world));
    }
    let why = world.blocking(|world| world.explain(CellPos::new(9, 1, 6))).unwrap();
    let rules = why.reasons.iter().filter_map(|reason| match reason.effect {
        Effect::Wrote { rule, .. } if reason.edge.is_some() => Some((reason.brush.as_deref()?, rule)),
        _ => None,
    });
    assert_eq!(Vec::from_iter(rules), [("boundary", "post"), ("boundary", "rail")]);
}

#[test]
fn a_stream_follows_the_arrival_of_the_code_a_drag_and_its_undo() {
    let (saved, jobs, mut history) = (Saved::new(farm()), Jobs::default(), History::new());
    let (mut world, viewers) = (saved.open(), [Viewer::sphere([0.0; 3], 60.0)]);
    let mut host = Host::new(&mut world, jobs.workers(), StreamOptions::TILES);
    let mut check = |world: &mut World| {
        let changed = host.settle(world, &viewers, &jobs);
        let mut afresh = fenced(World::from_reader(world.reader().unwrap().clone(), |_| panic!()).unwrap());
        let is_current = |(key, chunk)| afresh.compose_blocking(key).unwrap() == chunk;
        (changed.is_empty(), host.tiles().into_iter().all(is_current))
    };
    assert_eq!(check(&mut world), (false, false));
    world.add_brush_type(fence::brush_type()).unwrap();
    assert!(!world.has_unsaved_edits());
    assert_eq!(check(&mut world), (false, true));

    let before = seen(&mut world);
    let mut drag = world.brush_edit();
    drag.move_node(drag.node_at("boundary", [9, 12]).unwrap(), [17, 15]).unwrap();
    drag.offset("lane", [0, 0, -2]).unwrap();
    let drag = drag.finish().into();
    history.apply(&mut world, "drag", &drag).unwrap();
    world.save().unwrap();
    assert_eq!(check(&mut world), (false, true));
    assert_eq!(
        [0, 2]
            .map(|z| has(&mut world, Slot::WallX, [-13, 1, z]) || has(&mut world, Slot::WallX, [-14, 1, z])),
        [false, true]
    );
    history.undo(&mut world).unwrap();
    world.save().unwrap();
    assert_eq!(check(&mut world), (false, true));
    assert_eq!(seen(&mut world), before);
}

#[test]
fn fences_come_back_from_a_file_text_a_pack_a_fork_and_a_savegame() {
    let (mut world, saved) = (farm(), Saved::new(farm()));
    let (expected, [as_text, slot]) =
        (seen(&mut world), ["w.tct", "slot"].map(|name| saved.folder.path().join(name)));
    world.save_as(&as_text, IfExists::Refuse).unwrap();
    world.save_pack_to(MemoryStorage::new(), |_: &_, _, _: &_| panic!("it names no file")).unwrap();
    let pack = World::from_reader(world.reader().unwrap().clone(), |_| panic!()).unwrap();
    let level = || World::open_read_only(&saved.path).unwrap();
    let mut game = fenced(level()).new_game().unwrap();
    game.save_as(&slot, IfExists::Refuse).unwrap();
    assert_eq!(seen(&mut game), expected);
    drop(game);
    let resume = |level: World| level.resume(WorldFile::open_path(&slot).unwrap()).unwrap();
    assert_eq!(seen(&mut resume(fenced(level()))), expected);
    assert_eq!(seen(&mut world.fork_blocking().unwrap()), expected);
    for world in [level(), World::open(&as_text).unwrap(), pack, resume(level())] {
        assert_eq!(seen(&mut fenced(world)), expected);
    }
}

#[test]
fn a_tileset_file_is_checked_by_line_and_keeps_the_code_when_it_is_read_again() {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), farm());
    let (file, path, text) =
        (folder.path().join("set.toml"), folder.path().join("w.tcw"), world.tileset().text().to_owned());
    let with = |keys: &str| {
        std::fs::write(&file, format!("{text}{keys}")).unwrap();
        Tileset::open(&file).unwrap()
    };
    let low = fences(&mut world).len();
    world.set_tileset_blocking(with("height = 2")).unwrap();
    assert_eq!(fences(&mut world).len(), 2 * low);
    world.save_as(&path, IfExists::Refuse).unwrap();

    let mistake = format!(
        "set.toml, line {}: style `fence`: there is no key `hieght`; did you mean `height`?",
        text.lines().count() + 1
    );
    let error = world.set_tileset_blocking(with("hieght = 3")).unwrap_err().to_string();
    assert!(error.ends_with(&mistake) && fences(&mut world).len() == 2 * low, "{error}");
    let mut opened = World::open_read_only(&path).unwrap();
    let error = opened.add_brush_type(fence::brush_type()).unwrap_err().to_string();
    assert!(error.ends_with(&mistake) && fences(&mut opened).is_empty(), "{error}");
}

#[test]
fn a_program_without_the_code_says_so_and_edits_as_the_game_would() {
    let mut game = farm();
    run(&mut game, "pin 9,1,6 empty\nprefab pen -15,0,-7 -1,3,7");
    let saved = Saved::new(game.fork_blocking().unwrap());
    let mut stock = saved.open();
    assert!(fences(&mut stock).is_empty());
    let mut problems = problems(&mut stock);
    problems.sort();
    assert_eq!(problems, ["boundary", "paddock"].map(|name| format!("brush `{name}`: {LACKING}")));

    let edits = "split boundary 9,0\nmove-node boundary 9,-4 10,-4\npath extra fence 0,15 7,19
        fill 0,0,0 1,0,1 sand\nplace second pen 30,0,30 --turn 1\nfill 300,0,0 305,0,0 grass\npath far road 300,0 305,0\nbake far";
    for world in [&mut stock, &mut game] {
        run(world, edits);
    }
    for (name, cause) in [("paddock", LACKING), ("woods", "is near it"), ("second", "is near it")] {
        let error = script::run_verb_blocking(&mut stock, &["bake", name]).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    stock.save().unwrap();
    assert_eq!(seen(&mut fenced(stock)), seen(&mut game));
    assert_eq!(seen(&mut fenced(saved.open())), seen(&mut game));
}

#[test]
fn a_fence_is_masked_pinned_and_baked_like_any_brush() {
    let mut world = farm();
    let post = |world: &mut World, z| has(world, Slot::Prop, [9, 1, z]);
    run(&mut world, "area gap '' --rect 5,8 12,9\nmask boundary outside gap\npin 9,1,5 empty");
    assert_eq!([4, 5, 6, 8, 9, 11].map(|z| post(&mut world, z)), [true, false, true, false, false, true]);
    let before = seen(&mut world);
    run(&mut world, "bake boundary\nbake paddock");
    assert_eq!(seen(&mut world), before);
    assert_eq!(Saved::new(world).tiles(), before);
}

#[test]
fn a_prefab_takes_its_fence_along() {
    let (mut placed, mut drawn) = (farm(), farm());
    let ground = "fill 100,0,100 130,0,130 grass\n";
    run(
        &mut placed,
        "fill 50,0,50 55,0,58 grass\narea pen fence --rect 51,51 53,56\nprefab pen 50,0,50 55,2,58\nremove pen",
    );
    run(&mut placed, &format!("{ground}place sty pen 110,0,110 --turn 1"));
    run(&mut drawn, &format!("{ground}area sty fence --rect 111,112 116,114"));
    assert_eq!(fences(&mut placed), fences(&mut drawn));
    run(&mut placed, "bake sty");
    assert_eq!(fences(&mut placed), fences(&mut drawn));
}

#[test]
fn a_fence_goes_on_painting_when_the_world_gains_a_kind() {
    let (mut world, mut fragment) = (farm(), Fragment::new(ChunkSize::DEFAULT));
    let (before, red) = (fences(&mut world), fragment.colour_tile([255, 0, 0]).unwrap());
    fragment.cells.set([0; 3], red);
    world.apply(&Transaction::new().paste(fragment, [90, 0, 0])).unwrap();
    assert_eq!(fences(&mut world), before);
}
