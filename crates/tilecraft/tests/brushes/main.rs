//! Brushes in a whole world: the verbs, and the promise that what is shown always equals a naive
//! evaluation, whatever was edited, evicted, saved and reloaded on the way.

mod baking;
mod boxes;
mod buildings;
mod extent;
mod harm;
mod pins;

use std::collections::BTreeMap;
use tilecraft::brush::{Dice, Evaluator, MemoryBase, Rect, Roll};
use tilecraft::codec::file::IfExists;
use tilecraft::document::Document;
use tilecraft::grid::Chunk;
use tilecraft::{
    CellBox, ChunkKey, ChunkSize, ComposedChunk, Settings, Slot, Tile, Tileset, View, World, WorldError,
    script,
};

type Tiles = BTreeMap<([i32; 3], Slot), Tile>;

fn run(world: &mut World, text: &str) {
    script::run_blocking(world, text).unwrap();
}

fn lawn(text: &str) -> World {
    let mut world = World::new();
    run(&mut world, "fill -30,-4,-30 30,-1,30 dirt\nfill -30,0,-30 30,0,30 grass");
    run(&mut world, text);
    world
}

fn tiles(world: &mut World, view: View) -> Tiles {
    let mut tiles = Tiles::new();
    let keep = |_: &World, cell: tilecraft::CellPos, slot, tile| {
        tiles.insert((cell.to_array(), slot), tile);
        Ok::<_, WorldError>(())
    };
    world.scan_tiles_blocking(CellBox::EVERYWHERE, view, |_, _| {}, keep).unwrap();
    tiles
}

fn shown(text: &str) -> Tiles {
    tiles(&mut lawn(text), View::Composed)
}

/// The tiles that are seen in a column from `y` up, each as `y kind`, with its slot unless that is the body.
fn column(world: &mut World, [x, y, z]: [i32; 3]) -> String {
    let mut found = Vec::new();
    let keep = |world: &World, cell: tilecraft::CellPos, slot, tile: Tile| {
        let place = if slot == Slot::Body { String::new() } else { format!(" in {slot}") };
        found.push(format!("{} {}{place}", cell.y, world.kinds()[tile.kind()].name));
        Ok::<_, WorldError>(())
    };
    world
        .scan_tiles_blocking(CellBox::new([x, y, z], [x, i32::MAX, z]), View::Composed, |_, _| {}, keep)
        .unwrap();
    found.join(", ")
}

/// The cells that show a kind whose name begins with `prefix`.
fn cells_of(world: &mut World, prefix: &str) -> Vec<[i32; 3]> {
    let seen = tiles(world, View::Composed).into_iter();
    seen.filter(|(_, tile)| world.kinds()[tile.kind()].name.starts_with(prefix))
        .map(|((cell, _), _)| cell)
        .collect()
}

fn pins(world: &World) -> usize {
    world.objects().of_type("brush.pin").count()
}

fn refusal(world: &mut World, text: &str) -> String {
    script::run_blocking(world, text).unwrap_err().to_string()
}

/// The world after a save as text, with nothing loaded.
fn reopened(world: &mut World) -> World {
    world.save_to(tilecraft::codec::file::MemoryStorage::new()).unwrap();
    let text = Document::from_reader(world.reader().unwrap().clone()).unwrap().to_text().unwrap();
    let reader = Document::from_bytes("world", text).unwrap().reader().clone();
    World::from_reader(reader, |_| Ok(Tileset::starter())).unwrap()
}

#[test]
fn each_verb_gives_what_drawing_its_result_afresh_gives() {
    let start = "path main road -9,0 9,0 9,9\narea wood forest --circle 0,0 20";
    let (road, wood) = start.split_once('\n').unwrap();
    for (verbs, afresh) in [
        ("move-node main 9,0 3,-4", format!("path main road -9,0 3,-4 9,9\n{wood}")),
        ("move-node main 9,0 9,9", format!("path main road -9,0 9,9\n{wood}")),
        ("move-edge main 9,4 -3,0", format!("path main road -9,0 6,0 6,9\n{wood}")),
        ("branch main 0,0 0,-7", format!("{start}\npath main road 0,-7 0,0")),
        (
            "split main 0,0\ndelete-edge main 4,0",
            format!("path main road -9,0 0,0\npath main road 9,0 9,9\n{wood}"),
        ),
        ("delete-node main 9,0\ncourse main 9,9 bend-z", format!("path main road -9,0 -9,9 9,9\n{wood}")),
        ("offset main 1,0,-2", format!("path main road -8,-2 10,-2 10,7\n{wood}")),
        ("turn main 0,0 2\nstyle main rail", format!("path main rail 9,0 -9,0 -9,-9\n{wood}")),
        (
            "area wood forest --rect 0,0 9,9 --seed 4",
            format!("{road}\narea w forest --seed 4 --polygon 0,0 9,0 9,9 0,9"),
        ),
        (
            "area zone none --rect 0,0 9,9\nmask wood inside zone",
            format!("{road}\narea w forest --rect 0,0 9,9"),
        ),
        ("mask main outside wood\nmask main off\nrank wood 1\nrank wood default", start.to_owned()),
        ("duplicate main twin\nrename twin copy\nremove main\ndisable wood\nenable wood", start.to_owned()),
        ("disable main", wood.to_owned()),
        ("remove wood\nremove main\nundo\nundo\nredo", road.to_owned()),
        ("pin 0,1,0 empty\npin 1,1,0 stone\nunpin 0,1,0\nunpin 1,1,0", start.to_owned()),
        ("paint top 0,9,0 sand\npin 1,9,0 sand", format!("{start}\nfill 0,9,0 1,9,0 sand")),
    ] {
        assert!(shown(&format!("{start}\n{verbs}")) == shown(&afresh), "{verbs}");
    }
    assert!(shown(start) != shown(&format!("{start}\n{wood} --seed 1")));
}

#[test]
fn a_wrong_verb_says_what_is_wrong() {
    for (verb, expected) in [
        ("path a road 0,0", "P is missing"),
        ("path a road 0,0 1.5,2", "`1.5,2` is not a point"),
        ("path a raod 0,0 1,2", "no style `raod` for a network"),
        ("area a forest", "exactly one shape"),
        ("area a forest --circle 0,0 -3", "R must be a whole number of cells, not `-3`"),
        ("area a forest --square 3", "no option `--square`"),
        ("move-node main 8,0 1,1", "the nearest is at 9,0"),
        ("branch main 4,4 1,1", "does not pass through 4,4"),
        ("enable nobody", "no brush `nobody`"),
        ("disable main\nbake main", "it is switched off"),
        ("area a lake --circle 0,0 999999999\nbake a", "too many columns"),
    ] {
        let message =
            script::run_blocking(&mut lawn("path main road 0,0 9,0"), verb).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_reopened_world_explains_routes_and_diagnoses_once_it_has_loaded() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.tcw");
    let text = "path main road -9,0 9,0\npath brook river 0,-5 0,5\npath line rail 9,5 9,0 20,0";
    lawn(text).save_as(&path, IfExists::Refuse).unwrap();
    let mut world = World::open(&path).unwrap();

    let faults: Vec<_> =
        world.brush_diagnostics_blocking().unwrap().iter().map(ToString::to_string).collect();
    assert_eq!(faults, ["brush `main` at 9,1,0: no tile for this junction"]);
    assert!(matches!(world.explain([0, 1, 0]), Err(WorldError::NotLoaded(_))));
    let explanation = world.blocking(|world| world.explain([0, 1, 0])).unwrap();
    let text = world.describe(&explanation);
    assert!(
        text.ends_with("brush `main` (road), edge -9,0 to 9,0: rule `bridge` puts road.bridge in body\n"),
        "{text}"
    );

    world.unload(|_| true);
    let route = world.brushes().route("main", [-2, 0], [1, 0]).unwrap();
    let cells = world.blocking(|world| world.route_cells(&route)).unwrap();
    assert!(cells.into_iter().map(|cell| cell.to_array()).eq((-2..=1).map(|x| [x, 1, 0])));
}

struct Random(Roll);

impl Random {
    fn within(&mut self, limit: i32) -> i32 {
        self.0.below(2 * limit as u32 + 1) as i32 - limit
    }

    fn pick<'a>(&mut self, words: &'a str) -> &'a str {
        words.split(' ').nth(self.0.below(words.split(' ').count() as u32) as usize).unwrap()
    }

    fn column(&mut self) -> String {
        format!("{},{}", self.within(24), self.within(24))
    }

    fn cell(&mut self) -> String {
        format!("{},{},{}", self.within(24), 1 + self.within(4), self.within(24))
    }

    fn brush_verb(&mut self, world: &World) -> String {
        let (network, area) = (
            self.pick("road rail river river.wide avenue corridor"),
            self.pick("forest meadow lake room plaza cliffs village building"),
        );
        let name = if self.within(1) > 0 { area } else { network };
        let node = world.brushes().node_near([self.within(24), self.within(24)], 99).map(|(node, brush)| {
            let brushes = world.brushes().brushes();
            format!("{} {}", brushes.iter().find(|own| own.id() == brush).unwrap().name(), node.at)
        });
        match (self.0.below(14), node) {
            (0..=2, _) => format!("area {area} {area} --circle {} {}", self.column(), 8 + self.within(6)),
            (3, _) => format!("path {network} {network} {} {}", self.cell(), self.column()),
            (4, _) => format!("{} {name}", self.pick("disable enable enable remove")),
            (5, _) => format!("offset {name} {},0,{}", self.within(3), self.within(3)),
            (6, _) => format!("mask {name} outside {}", self.pick("forest lake room")),
            (7, _) => format!("paint strokes {} {}", self.cell(), self.pick("stone empty house")),
            (8 | 9, Some(node)) => format!("move-node {node} {}", self.column()),
            (11, _) => format!(
                "pin {},1,{} {}",
                self.within(9),
                self.within(9),
                self.pick("empty empty stone house")
            ),
            (10, Some(node)) => format!("branch {node} {}\nundo\n{}", self.column(), self.pick("redo #")),
            _ => format!("path {network} {network} {} {} {}", self.column(), self.column(), self.column()),
        }
    }
}

/// Everything at once, from nothing, on a copy of the base that has no file, no patches and no history.
fn naive(world: &World, base: &MemoryBase) -> Tiles {
    let brushes =
        Evaluator::new(world.brushes().rules().clone(), base.map(Slot::Body).chunk_size(), world.objects());
    let overlay = brushes.overlay(Rect::EVERYWHERE, base);
    let mut tiles: Tiles =
        base.map(Slot::Body).iter().map(|(cell, tile)| ((cell.to_array(), Slot::Body), *tile)).collect();
    for change in overlay.chunks().flat_map(|key| overlay.changes(key)) {
        let place = (change.cell.to_array(), change.slot);
        match change.tile {
            Some(tile) => tiles.insert(place, tile),
            None => tiles.remove(&place),
        };
    }
    tiles
}

/// A host's copy of the chunks in view, which it replaces only when told that they changed.
struct Mirror(BTreeMap<ChunkKey, ComposedChunk>);

const VIEW: [[i32; 3]; 2] = [[-20, -2, -20], [20, 5, 20]];

impl Mirror {
    fn new(world: &mut World) -> Self {
        let keys = world.chunk_size().keys_in(CellBox::new(VIEW[0], VIEW[1]));
        Self(keys.map(|key| (key, world.compose_blocking(key).unwrap())).collect())
    }

    fn follow(&mut self, world: &mut World) {
        for key in world.blocking(World::changed_chunks).unwrap() {
            self.0.entry(key).and_modify(|chunk| *chunk = world.compose_blocking(key).unwrap());
        }
    }

    fn agrees_with(&self, expected: &Tiles, size: ChunkSize) -> bool {
        let count = |chunk: &ComposedChunk| {
            Slot::ALL.iter().filter_map(|slot| chunk.slot(*slot)).map(|tiles| tiles.len()).sum::<usize>()
        };
        let mut in_view = expected.iter().filter_map(|((cell, slot), tile)| {
            let (key, local) = size.split((*cell).into());
            Some(self.0.get(&key)?.slot(*slot).and_then(|tiles| tiles.get(local)) == Some(tile))
        });
        in_view.clone().count() == self.0.values().map(count).sum() && in_view.all(|is_equal| is_equal)
    }
}

fn edit_ground(world: &mut World, base: &mut MemoryBase, [a, b]: [&str; 2], kind: &str) {
    run(world, &if kind == "empty" { format!("erase {a} {b}") } else { format!("fill {a} {b} {kind}") });
    let cells =
        CellBox::new(a.parse::<tilecraft::CellPos>().unwrap(), b.parse::<tilecraft::CellPos>().unwrap());
    base.fill(Slot::Body, cells, world.tile(kind).ok()).unwrap();
}

fn check_random_history(seed: u64, size: ChunkSize) {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Random(Dice::new(seed, "test").roll(0, 0)));
    let path = folder.path().join("world.tcw");
    let mut world =
        World::with_settings(Settings::default().with_chunk_size(size), Tileset::starter()).unwrap();
    let mut base = MemoryBase::new(ChunkSize::new(100, 100, 100).unwrap());
    edit_ground(&mut world, &mut base, ["-28,-1,-28", "28,0,28"], "grass");
    world.save_as(&path, IfExists::Refuse).unwrap();
    let mut mirror = Mirror::new(&mut world);
    for step in 0..60 {
        match random.0.below(12) {
            0 | 1 => edit_ground(
                &mut world,
                &mut base,
                [&random.cell(), &random.cell()],
                random.pick("grass grass stone water empty"),
            ),
            2 => drop(world.save().unwrap()),
            3 | 4 => world.unload(|_| random.within(1) != 0),
            5 => {
                world.save().unwrap();
                drop(world);
                world = World::open(&path).unwrap();
                mirror = Mirror::new(&mut world);
                world.unload(|_| true);
            }
            _ => {
                // A verb may name a brush that is not there, and then changes nothing.
                let verb = random.brush_verb(&world);
                let _ = script::run_blocking(&mut world, &verb);
            }
        }
        let expected = naive(&world, &base);
        mirror.follow(&mut world);
        assert!(mirror.agrees_with(&expected, size), "seed {seed}, step {step}");
        assert!(step % 10 != 9 || tiles(&mut world, View::Composed) == expected, "seed {seed}, step {step}");
    }
    let names: Vec<_> =
        world.brushes().brushes().into_iter().map(|brush| format!("disable {}", brush.name())).collect();
    assert!(names.len() > 3);
    run(&mut world, &names.join("\n"));
    let pinned: Vec<_> = world.objects().of_type("brush.pin").map(|pin| pin.id()).collect();
    let mut edit = world.object_edit();
    pinned.into_iter().for_each(|pin| edit.delete(pin).unwrap());
    let unpinning = edit.finish();
    world.apply(&unpinning.into()).unwrap();
    let untouched: Tiles =
        base.map(Slot::Body).iter().map(|(cell, tile)| ((cell.to_array(), Slot::Body), *tile)).collect();
    mirror.follow(&mut world);
    assert!(
        mirror.agrees_with(&untouched, size) && tiles(&mut world, View::Composed) == untouched,
        "seed {seed}"
    );
}

/// `BRUSH_SEEDS=1000` searches for longer.
#[test]
fn random_edits_evictions_saves_and_reloads_always_equal_a_naive_evaluation() {
    let sizes = [[32, 32, 32], [16, 4, 16], [5, 3, 7], [2, 40, 2]];
    let seeds = std::env::var("BRUSH_SEEDS").map_or(4, |seeds| seeds.parse().unwrap());
    for (seed, size) in (0..seeds).zip(sizes.into_iter().cycle()) {
        check_random_history(seed, size.try_into().unwrap());
    }
}
