//! Brushes that a generator lays by region.

use crate::host::{Host, Jobs};
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use tilecraft::brush::{BrushEdit, BrushError, Column, Content, Dice, Group, Rect, Roll, Shape};
use tilecraft::codec::file::{FileReader, MemoryStorage, Storage};
use tilecraft::grid::Chunk;
use tilecraft::samples::EndlessHills;
use tilecraft::stream::{Budget, Viewer};
use tilecraft::*;

type Lay = fn(Rect, &mut BrushEdit<'_>) -> Result<(), BrushError>;

const SIDE: i32 = 128;

/// Gentle waves of grass in squares of four columns, one default chunk deep, under the brushes of `lay`.
#[derive(Clone)]
pub(crate) struct Downs {
    grass: Tile,
    pub(crate) columns: Rect,
    lay: Lay,
}

impl Downs {
    pub(crate) fn new(lay: Lay) -> Self {
        Self { grass: World::new().tile("grass").unwrap(), columns: Rect::EVERYWHERE, lay }
    }

    pub(crate) fn world(&self) -> World {
        World::generated(Settings::default(), Tileset::starter(), self.clone()).unwrap()
    }

    /// A world that has all of it in memory, and knows no generator.
    fn stored(&self) -> World {
        let mut world = World::new();
        world.generate_blocking(self, |_, _| {}).unwrap();
        world
    }
}

impl Generator for Downs {
    fn heights(&self, _: Rect) -> Option<RangeInclusive<i32>> {
        Some(0..=7)
    }

    fn generate(&self, _: Slot, key: ChunkKey, size: ChunkSize) -> TileChunk {
        let wave = |at: i32, length: i32| (at.rem_euclid(2 * length) - length).abs() * 3 / length;
        let mut chunk = TileChunk::new(size);
        let corner = Rect::of_stack(key.into(), size).min();
        for column in (0..64).map(|square| corner.offset(square % 8 * 4, square / 8 * 4)) {
            let top = column.offset(3, 3).at(wave(column.x, 37) + wave(column.z, 53));
            chunk.fill(size.clip(key, CellBox::new(column.at(0), top)).unwrap(), Some(&self.grass));
        }
        chunk
    }

    fn columns(&self) -> Rect {
        self.columns
    }

    fn brush_generator(&self) -> Option<&dyn BrushGenerator> {
        Some(self)
    }

    fn id(&self) -> Option<GeneratorId> {
        Some(GeneratorId::new("downs", 1))
    }
}

impl BrushGenerator for Downs {
    fn side(&self) -> u32 {
        SIDE as u32
    }

    fn brushes(&self, region: Rect, edit: &mut BrushEdit<'_>) -> Result<(), BrushError> {
        (self.lay)(region, edit)
    }

    fn prefabs(&self, edit: &mut BrushEdit<'_>) -> Result<(), BrushError> {
        let group = Group::in_area(edit.draft(), CellBox::new([0; 3], [1, 0, 0]));
        let stone = Content::Tile { kind: "stone".into(), orientation: Orientation::IDENTITY, appearance: 0 };
        edit.set_prefab("cairn", &group, [("body", CellPos::new(1, 0, 0), stone)]).map(drop)
    }
}

/// Brushes of every form, which cross into the regions around and each other.
pub(crate) fn country(region: Rect, edit: &mut BrushEdit<'_>) -> Result<(), BrushError> {
    let corner = region.min();
    let site = |corner: Column| {
        let mut roll = Dice::new(1, "site").roll(corner.x, corner.z);
        corner.offset(20 + roll.below(80) as i32, 20 + roll.below(80) as i32)
    };
    let (own, east, south) = (site(corner), site(corner.offset(SIDE, 0)), site(corner.offset(0, SIDE)));
    edit.add_path("road", "street", &[own, Column::new(east.x, own.z), east.offset(0, 1)])?;
    edit.add_path("lane", "road.curved", &[own.offset(3, 3), south.offset(3, 3)])?;
    // Its heights depend on all four regions that it runs through.
    let length = if corner.x.rem_euclid(4 * SIDE) == SIDE { 60 } else { SIDE };
    edit.add_path("brook", "river.curved", &[corner.offset(9, 9), corner.offset(length + 9, 9)])?;
    edit.set_area("wood", "forest", &Shape::circle(corner.offset(SIDE - 4, 60), 17))?;
    edit.set_area("knoll", "hill", &Shape::circle(corner.offset(64, SIDE), 12))?;
    edit.set_area("inn", "building", &Shape::rect(own.offset(-12, 5), own.offset(-6, 10)))?;
    edit.place("mark", "cairn", corner.at(9), Orientation::IDENTITY).map(drop)
}

/// What is seen in one stack, by the names of kinds.
pub(crate) fn seen(world: &mut World, column: Column) -> Vec<String> {
    let (size, mut lines) = (world.chunk_size(), Vec::new());
    for key in (-1..=1).map(|y| column.stack(size).at(y)) {
        let chunk = world.compose_blocking(key).unwrap();
        let name = |tile: Tile| format!("{} {}", world.kinds()[tile.kind()].name, tile.orientation());
        for (slot, tiles) in Slot::ALL.into_iter().filter_map(|slot| Some((slot, chunk.slot(slot)?))) {
            let mut cells = Vec::new();
            tiles.for_each_span(size.local_box(), |span, tile| {
                cells.extend(span.iter().map(|pos| (pos, *tile)))
            });
            cells.sort_unstable_by_key(|own| own.0);
            let runs = cells.chunk_by(|a, b| a.1 == b.1);
            lines.extend(
                runs.map(|run| format!("{key} {slot} {:?} {} {}", run[0].0, run.len(), name(run[0].1))),
            );
        }
        let loose = chunk
            .loose()
            .iter()
            .map(|(pos, own)| format!("{key} {pos:?} {} {:?}", name(own.tile()), own.bend()));
        lines.extend(BTreeSet::from_iter(loose));
    }
    lines
}

fn edit(world: &mut World, describe: impl Fn(&mut BrushEdit<'_>) -> Result<(), BrushError>) -> Applied {
    world.blocking(|world| world.edit_brushes(&describe)).unwrap()
}

fn saved(world: &mut World) -> FileReader {
    let file = MemoryStorage::new();
    world.save_to(file.clone()).unwrap();
    FileReader::open_shared(file.source()).unwrap()
}

fn between(roll: &mut Roll, low: i32, high: i32) -> i32 {
    low + roll.below((high - low + 1) as u32) as i32
}

/// An edit of a generated brush or of the player's own, as the same words for any world.
fn random_verb(roll: &mut Roll, step: u32) -> String {
    let region = format!("{},{}", between(roll, -1, 0), between(roll, -1, 0));
    let name = format!(
        "{}@{region}",
        ["road", "lane", "brook", "wood", "knoll", "inn", "mark"][roll.below(7) as usize]
    );
    let [x, z, far] = [(); 3].map(|()| between(roll, -120, 120));
    match roll.below(9) {
        0 => format!("offset {name} {},0,{}", x / 10, z / 10),
        1 => format!("offset {name} {far},0,{z}"),
        2 => format!("remove {name}"),
        3 => format!("restyle wood@{region} meadow"),
        4 => format!("path own.{step} road {x},{z} {far},{z}"),
        5 => format!("mask lane@{region} wood@-1,0"),
        6 => format!("fill {x},0,{z} {},8,{} stone", x + 5, z + 5),
        7 => format!("rename {name} renamed.{step}"),
        _ => format!("pin {x},7,{z}"),
    }
}

/// Says whether it could be done.
fn perform(world: &mut World, history: &mut History, verb: &str) -> bool {
    let words = Vec::from_iter(verb.split(' '));
    let cell = |word: usize| words[word].parse::<CellPos>().unwrap();
    let done = world.blocking(|world| {
        let stone = world.tile("stone")?;
        let applied = match words[0] {
            "fill" => {
                world.apply(&Transaction::new().fill(Slot::Body, CellBox::new(cell(1), cell(2)), stone))?
            }
            "pin" => {
                world.require_columns(&[Rect::single(cell(1).into())])?;
                world.edit_brushes(|edit| edit.pin(cell(1), Slot::Body, Some(stone)))?
            }
            _ => world.edit_brushes(|edit| match words[..] {
                ["offset", name, _] => edit.offset(name, cell(2).to_array()),
                ["remove", name] => edit.remove(name),
                ["restyle", name, style] => edit.set_style(name, style),
                ["mask", name, mask] => edit.set_mask(name, mask, true),
                ["rename", name, new] => edit.rename(name, new),
                ["path", name, style, from, to] => edit
                    .add_path(name, style, &[from, to].map(|end| end.parse::<brush::Point>().unwrap()))
                    .map(drop),
                _ => unreachable!("{verb}"),
            })?,
        };
        history.record(world, verb, applied)
    });
    assert!(matches!(done, Ok(()) | Err(WorldError::Brush(BrushError::NoSuchBrush(_)))), "{verb}: {done:?}");
    done.is_ok()
}

#[test]
fn whatever_is_loaded_freed_undone_saved_and_resumed_it_shows_what_a_stored_world_does() {
    let downs = Downs { columns: Rect::new([-3 * SIDE; 2], [3 * SIDE - 1; 2]), ..Downs::new(country) };
    let level = saved(&mut downs.stored());
    for seed in 0..3 {
        let mut roll = Dice::new(seed, "test").roll(0, 0);
        let (mut game, mut stored) =
            (downs.world(), World::from_reader(level.clone(), |_| unreachable!()).unwrap());
        let (mut histories, mut log) = ([History::for_script(), History::for_script()], Vec::new());
        let mut file = saved(&mut game);
        let mut has_file = true;
        let mut saving = None;
        for step in 0..70 {
            let [own, other] = &mut histories;
            let choice = roll.below(16);
            log.push(choice.to_string());
            match choice {
                0..=4 => {
                    let verb = log.push_mut(random_verb(&mut roll, step));
                    assert_eq!(perform(&mut game, own, verb), perform(&mut stored, other, verb), "{verb}");
                }
                5 | 6 => {
                    let label = game.blocking(|world| own.undo(world)).unwrap();
                    assert_eq!(label, stored.blocking(|world| other.undo(world)).unwrap());
                }
                7 => {
                    let label = game.blocking(|world| own.redo(world)).unwrap();
                    assert_eq!(label, stored.blocking(|world| other.redo(world)).unwrap());
                }
                8 => game.unload(|_| true),
                9 => game.unload(|key| {
                    Dice::new(seed, "free").roll(key.x / 3, key.z / 3 + step as i32).below(2) == 0
                }),
                10 | 11 => match saving.take() {
                    Some(outcome) => {
                        game.finish_save(outcome).unwrap();
                        file = game.reader().unwrap().clone();
                    }
                    None if has_file => saving = Some(game.begin_save().unwrap().run()),
                    None => (file, has_file) = (saved(&mut game), true),
                },
                // The history goes on, since it holds only names and ids.
                12 if saving.is_none() => {
                    let edits = game.unsaved_edits().unwrap().into_transaction_blocking().unwrap();
                    let edits = Transaction::from_bytes(edits.to_bytes(&game).unwrap()).unwrap();
                    (game, has_file) = (downs.world().resume_read_only(file.clone()).unwrap(), false);
                    let restored = game.blocking(|world| world.restoring(&edits)).unwrap();
                    assert_eq!(restored.left_out, 0);
                    game.apply_blocking(&restored.transaction).unwrap();
                }
                13 if saving.is_none() => game.set_tileset_blocking(Tileset::starter()).unwrap(),
                _ => {}
            }
            // Few places, so that most have been painted before.
            let column =
                Column::new(32 * between(&mut roll, -4, 3), 32 * [-3, -1, 0, 2][roll.below(4) as usize]);
            assert!(seen(&mut game, column) == seen(&mut stored, column), "seed {seed}, {column}: {log:?}");
        }
        saving.into_iter().for_each(|outcome| drop(game.finish_save(outcome).unwrap()));
        let mut resumed = downs.world().resume_read_only(saved(&mut game)).unwrap();
        let mut rebuilt = stored.fork_blocking().unwrap();
        for column in (-4..4).flat_map(|x| (-4..4).map(move |z| Column::new(32 * x, 32 * z))) {
            let expected = seen(&mut rebuilt, column);
            assert!(seen(&mut resumed, column) == expected, "seed {seed}, {column}: {log:?}");
            assert!(seen(&mut game, column) == expected, "seed {seed}, {column}: {log:?}");
        }
    }
}

#[test]
fn a_stack_looks_the_same_when_it_is_the_first_to_be_loaded() {
    let downs = Downs { columns: Rect::new([-4 * SIDE; 2], [4 * SIDE - 1; 2]), ..Downs::new(country) };
    let mut stored = downs.stored();
    for column in (-2..2).flat_map(|x| [-1, 0, 2].map(|z| Column::new(32 * x, 32 * z))) {
        assert!(seen(&mut downs.world(), column) == seen(&mut stored, column), "{column}");
    }
}

#[test]
fn a_road_that_each_region_has_a_piece_of_looks_like_one_road() {
    const STYLES: [&str; 6] = ["road", "street", "rail", "road.curved", "street.curved", "rail.curved"];
    let pieces = Downs::new(|region, edit| {
        for (row, style) in (0..).zip(STYLES).filter(|_| region.min().z == 0) {
            let start = region.min().offset(0, 10 + 20 * row);
            edit.add_path(style, style, &[start, start.offset(SIDE, 0)])?;
        }
        Ok(())
    });
    let mut whole = Downs::new(|_, _| Ok(())).world();
    for (row, style) in (0..).zip(STYLES) {
        let nodes = Vec::from_iter((-4..=4).map(|x| Column::new(x * SIDE, 10 + 20 * row)));
        edit(&mut whole, |edit| edit.add_path(style, style, &nodes).map(drop));
    }
    let mut pieces = pieces.world();
    for column in [-1, 0, SIDE - 1, SIDE].into_iter().flat_map(|x| [0, 32, 64, 96].map(|z| Column::new(x, z)))
    {
        let [own, other] = [&mut pieces, &mut whole].map(|world| BTreeSet::from_iter(seen(world, column)));
        assert!(own == other, "{column}: {:#?}", Vec::from_iter(own.symmetric_difference(&other).take(8)));
    }
}

#[test]
fn a_savegame_grows_with_what_was_changed_and_not_with_what_was_seen() {
    let downs = Downs::new(country);
    let size = |world: &mut World| saved(world).catalog().size();
    let (mut idle, mut walked, mut edited) = (downs.world(), downs.world(), downs.world());
    (0..4).for_each(|step| drop(seen(&mut walked, Column::new(step * 300, -step * 77))));
    assert!(walked.brushes().brushes().len() > 300 && !walked.has_unsaved_edits());
    assert_eq!(size(&mut walked), size(&mut idle));

    for world in [&mut walked, &mut edited] {
        edit(world, |edit| edit.offset("wood@2,-1", [5000, 0, 0]));
    }
    let bytes = |world: &mut World| {
        let file = saved(world);
        ["changes/before", "changes/after"].map(|blob| file.blob(blob).unwrap().unwrap())
    };
    assert_eq!(bytes(&mut walked), bytes(&mut edited));
    assert!(bytes(&mut walked).iter().all(|blob| blob.len() < 150));

    let mut resumed = downs.world().resume_read_only(saved(&mut walked)).unwrap();
    assert_eq!(resumed.store().loaded_regions(), 1);
    let there = Column::new(3 * SIDE - 4 + 5000, 60 - SIDE);
    assert!(
        seen(&mut resumed, there) == seen(&mut walked, there)
            && seen(&mut resumed, there) != seen(&mut idle, there)
    );
}

#[test]
fn a_savegame_keeps_its_changes_when_the_generator_gains_a_brush() {
    let mut game = Downs::new(country).world();
    edit(&mut game, |edit| edit.remove("inn@0,0").and_then(|()| edit.set_style("wood@0,0", "meadow")));
    let patched = Downs::new(|region, edit| {
        edit.add_path("alley", "road", &[region.min(), region.min().offset(0, 9)])?;
        country(region, edit)
    });
    let game = patched.world().resume_read_only(saved(&mut game)).unwrap();
    let style = |name| game.brushes().brush(name).map(|brush| brush.style());
    assert_eq!(["inn@0,0", "wood@0,0", "alley@0,0"].map(style), [None, Some("meadow"), Some("road")]);
}

#[test]
fn what_is_not_loaded_is_neither_missing_nor_free() {
    let mut world = Downs::new(country).world();
    let is_not_loaded = |error: Option<WorldError>| matches!(error, Some(WorldError::NotLoaded(_)));
    assert!(is_not_loaded(world.composed(Slot::Body, [0, 500, 0]).err()));
    assert!(is_not_loaded(world.trace("road@9,9").err()));
    assert!(is_not_loaded(world.baking("road@9,9").err()));
    assert!(is_not_loaded(world.edit_brushes(|edit| edit.remove("road@9,9")).err()));
    let namesake =
        |world: &mut World| world.edit_brushes(|edit| edit.add_path("wood@9,9", "road", &[[0, 0], [9, 0]]));
    assert!(is_not_loaded(namesake(&mut world).err()));
    assert!(matches!(world.blocking(namesake), Err(WorldError::Brush(BrushError::WrongForm { .. }))));
    for name in ["mill@9,9", "mill", "road@99999999,0", "road@2147483647,-2147483648"] {
        let removal = world.blocking(|world| world.edit_brushes(|edit| edit.remove(name)));
        assert!(matches!(removal, Err(WorldError::Brush(BrushError::NoSuchBrush(_)))), "{name}");
    }

    let (drag, ()) = world.describing(|edit| edit.offset("road@9,9", [0, 0, 2])).unwrap();
    let view = world.view();
    world.unload(|_| true);
    assert!(world.brushes().brushes().is_empty() && view.brushes().brush("road@9,9").is_some());
    assert!(is_not_loaded(world.apply(&drag).err()));
    world.apply_blocking(&drag).unwrap();
    world.unload(|_| true);
    assert_eq!(world.store().loaded_regions(), 1);
}

#[test]
fn a_generated_brush_can_be_baked_copied_and_scanned() {
    let downs = Downs { columns: Rect::new([-2 * SIDE; 2], [2 * SIDE - 1; 2]), ..Downs::new(country) };
    let area = CellBox::new([100, -9, 30], [150, 40, 90]);
    let [own, stored] = [downs.world(), downs.stored()].map(|mut world| {
        let mut tiles = Vec::new();
        let note = |_: &World, pos, slot, tile| {
            tiles.push((pos, slot, tile));
            Ok::<_, WorldError>(())
        };
        world.scan_tiles_blocking(area, View::Composed, |_, _| {}, note).unwrap();
        world.unload(|_| true);
        let copy = world.blocking(|world| world.copy(area)).unwrap();
        let mut other = World::new();
        let paste = other.pasting(&copy, Paste::at([0; 3])).unwrap();
        other.apply(&paste).unwrap();
        (tiles, Vec::from_iter(other.brushes().brushes().iter().map(|brush| brush.name().to_owned())))
    });
    assert!(own == stored && !own.1.is_empty());

    let mut world = downs.world();
    let copy = world.blocking(|world| world.copy(area)).unwrap();
    world.unload(|_| true);
    let paste = world.blocking(|world| world.pasting(&copy, Paste::at([9000, 0, 0]))).unwrap();
    world.apply_blocking(&paste).unwrap();
    assert_eq!(world.brushes().diagnostics(), []);

    let (mut world, column) = (downs.world(), Column::new(SIDE - 4, 60));
    let before = seen(&mut downs.world(), column);
    let bake = world.blocking(|world| world.baking("wood@0,0")).unwrap();
    world.apply_blocking(&bake).unwrap();
    let mut resumed = downs.world().resume_read_only(saved(&mut world)).unwrap();
    assert!(seen(&mut resumed, column) == before && resumed.brushes().brush("wood@0,0").is_none());
}

#[test]
fn a_stream_on_shuffled_workers_shows_the_same_and_frees_what_it_leaves() {
    let downs = Downs::new(country);
    let (mut world, mut fresh, jobs) = (downs.world(), downs.world(), Jobs::default());
    let (mut host, mut roll) =
        (Host::new(&mut world, jobs.workers(), StreamOptions::TILES), Dice::new(3, "").roll(0, 0));
    let mut most = Vec::new();
    for stop in 0..8i32 {
        let viewers = [Viewer::cylinder([f64::from(stop * 150 - 700), 0.0, 60.0], 40.0)];
        for frame in 0..30 {
            (0..roll.below(12)).for_each(|_| jobs.run(roll.below(1000) as usize));
            host.step(&mut world, &viewers, Budget::count(4));
            if frame == 20 && stop % 4 == 1 {
                let name = format!("wood@{},0", (stop * 150 - 700).div_euclid(SIDE));
                for world in [&mut world, &mut fresh] {
                    edit(world, |edit| edit.offset(&name, [-40, 0, 3]));
                }
            }
        }
        if stop % 2 == 1 {
            host.settle(&mut world, &viewers, &jobs);
            assert!(host.mirror.len() > 4 && host.failed.is_empty());
            assert!(host.tiles().iter().all(|(key, tiles)| *tiles == fresh.compose_blocking(*key).unwrap()));
            most.push(world.store().loaded_regions());
        }
    }
    assert!(most.iter().all(|count| *count <= most[0] * 3 / 2), "{most:?}");
    host.settle(&mut world, &[], &jobs);
    assert_eq!(world.store().loaded_regions(), 2);
}

#[test]
fn the_far_regions_that_a_river_in_view_depends_on_stay_while_the_viewer_moves() {
    let mut world = Downs::new(|region, edit| {
        let start = Some(region.min()).filter(|start| start.z == 0 && start.x.abs() < 12 * SIDE);
        start.map_or(Ok(()), |start| {
            edit.add_path("river", "river", &[start, start.offset(SIDE, 0)]).map(drop)
        })
    })
    .world();
    let mut host = Host::of_tiles(&mut world);
    host.look(&mut world, Viewer::sphere([0.0; 3], 20.0));
    let mut watcher = world.watch();
    assert!(world.brushes().brush("river@11,0").is_some());
    host.look(&mut world, Viewer::sphere([32.0, 0.0, 0.0], 20.0));
    assert_eq!(world.changes(&mut watcher), []);
    host.look(&mut world, Viewer::sphere([0.0, 0.0, 5000.0], 20.0));
    assert!(world.brushes().brushes().is_empty());
}

#[test]
fn a_walk_with_no_stream_stays_under_a_cap() {
    let mut world = Downs::new(country).world();
    world.set_memory_cap(Some(1000));
    let counts = Vec::from_iter((0..10).map(|step| {
        world.compose_blocking(ChunkKey::new(step * 40, 0, 0)).unwrap();
        world.store().loaded_regions()
    }));
    assert!(counts.iter().all(|count| *count <= counts[0] * 3), "{counts:?}");
}

#[test]
fn a_region_that_cannot_be_made_is_an_error_that_names_it_and_the_rest_goes_on() {
    let failure = |lay: Lay| {
        let mut world = Downs::new(lay).world();
        assert!(world.compose_blocking(ChunkKey::new(200, 0, 0)).is_ok());
        let mut host = Host::of_tiles(&mut world);
        host.look(&mut world, Viewer::sphere([0.0; 3], 8.0));
        assert!(host.mirror.is_empty() && !host.failed.is_empty());
        world.compose_blocking(ChunkKey::new(0, 0, 0)).unwrap_err().to_string()
    };
    fn at_origin(region: Rect, edit: &mut BrushEdit<'_>, style: &str, length: i32) -> Result<(), BrushError> {
        let corner = Some(region.min()).filter(|corner| *corner == Column::new(0, 0));
        corner.map_or(Ok(()), |corner| {
            edit.add_path("way", style, &[corner, corner.offset(length, 0)]).map(drop)
        })
    }
    let start = "the generator cannot make the brushes of region 0,0: ";
    assert!(
        failure(|region, edit| at_origin(region, edit, "raod", 9))
            .starts_with(&format!("{start}there is no style `raod`"))
    );
    assert!(
        failure(|region, edit| at_origin(region, edit, "road", 256))
            .starts_with(&format!("{start}`way` reaches beyond"))
    );

    let mut world = Downs::new(country).world();
    let refusal = world.edit_brushes(|edit| edit.set_prefab_clears("cairn", true)).unwrap_err();
    assert!(refusal.to_string().starts_with("`cairn` is the generator's"));
}

#[test]
fn another_tileset_repaints_a_generated_world_and_a_game_and_keeps_their_edits() {
    let other = || {
        let text = "[kinds.aaa]\ncolour = \"#123456\"\n[kinds.stone]\ncolour = \"#888888\"\n\
                    [kinds.grass]\ncolour = \"#00ff00\"\ntags = [\"ground\"]\n\
                    [styles.forest]\ntype = \"detail\"\nkinds = \"aaa\"\n";
        Tileset::from_toml(text).unwrap()
    };
    let downs = Downs { columns: Rect::new([-SIDE; 2], [2 * SIDE - 1; 2]), ..Downs::new(country) };
    let (mut stored, column) = (downs.stored(), Column::new(SIDE - 4, 60));
    let level =
        || World::from_reader(saved(&mut downs.stored()), |_| unreachable!()).unwrap().new_game().unwrap();
    let play = |world: &mut World| {
        let mut history = History::new();
        assert!(perform(world, &mut history, "fill 120,0,60 121,9,61 stone"));
        saved(world);
        assert!(perform(world, &mut history, "offset wood@0,0 -9,0,0"));
        world.set_tileset_blocking(other()).unwrap();
        let (now, file) = (seen(world, column), saved(world));
        assert!(!world.has_unsaved_edits());
        world.blocking(|world| history.undo(world)).unwrap();
        world.set_tileset_blocking(Tileset::starter()).unwrap();
        (now, seen(world, column), file)
    };
    let expected = play(&mut stored);
    assert!(expected.0.iter().any(|line| line.contains("aaa")));
    for (mut world, fresh) in [(downs.world(), downs.world()), (level(), level())] {
        let (now, undone, file) = play(&mut world);
        assert!(now == expected.0 && undone == expected.1);
        let mut resumed = fresh.resume_read_only(file).unwrap();
        resumed.set_tileset_blocking(other()).unwrap();
        assert!(seen(&mut resumed, column) == expected.0 && !resumed.has_unsaved_edits());
    }
}

#[test]
fn a_unit_walks_the_road_to_the_next_regions_village_and_the_player_previews_and_digs_it() {
    let hills = EndlessHills::new(&World::new(), 7).unwrap();
    let start = || World::generated(Settings::default(), Tileset::starter(), hills.clone()).unwrap();
    let mut world = start();
    let [from, to] = [-1, 0].map(|x| hills.village(Column::new(x, 0)).unwrap());
    let ray = |world: &mut World, at: Column| {
        let eye = [f64::from(at.x) + 0.5, 200.0, f64::from(at.z) + 0.5];
        world.blocking(|world| world.raycast(eye, [0.0, -1.0, 0.0], 200.0)).unwrap().unwrap()
    };
    let joint = ray(&mut world, to.offset(-22, 0));
    assert_eq!(world.kinds()[joint.tile.kind()].name, "road.straight");

    let ends = [from, to].map(|village| ray(&mut world, village).cell);
    let mut navigator = nav::Navigator::new(&mut world, nav::Unit::default().with_cost("road", 0.2)).unwrap();
    let route =
        navigator.blocking(&mut world, |navigator| navigator.route(ends[0], ends[1])).unwrap().unwrap();
    assert!(route.cells().contains(&joint.cell));

    let (drag, ()) = world.describing(|edit| edit.offset("inn@0,0", [3, 0, 3])).unwrap();
    assert!(!world.blocking(|world| world.preview(&drag)).unwrap().added.is_empty());
    let dig = world.blocking(|world| world.digging(&joint)).unwrap();
    world.apply_blocking(&dig).unwrap();
    let mut resumed = start().resume_read_only(saved(&mut world)).unwrap();
    assert_eq!(ray(&mut resumed, joint.cell.into()).cell.y, joint.cell.y - 1);
}

#[test]
fn the_endless_hills_have_whole_villages_far_out_and_ground_at_the_worlds_end() {
    let hills = EndlessHills::new(&World::new(), 7).unwrap();
    let mut world = World::generated(Settings::default(), Tileset::starter(), hills.clone()).unwrap();
    for start in [Column::new(0, 0), Column::new(-999_000_000, 998_000_000)] {
        let village = (0..).find_map(|step| hills.village(start.offset(192 * step, 0))).unwrap();
        let around = Rect::single(village).grown(30).cells().unwrap();
        assert_eq!(world.brush_diagnostics_in_blocking(around).unwrap(), []);
        let crossing = (-3..4).filter_map(|dy| {
            world.blocking(|world| world.composed(Slot::Body, village.at(hills.top(village) + dy))).unwrap()
        });
        assert!(Vec::from_iter(crossing).contains(&world.tile("road.cross").unwrap()));
    }
    for end in [i32::MIN, -1_000_000_000, 999_999_900, i32::MAX] {
        assert!(world.blocking(|world| world.composed(Slot::Body, [end, 0, end])).unwrap().is_some());
    }
}
