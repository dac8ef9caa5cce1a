use crate::{Saved, fill};
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::ops::{Range, RangeInclusive};
use std::sync::{Arc, Mutex};
use tilecraft::brush::far::Sample;
use tilecraft::brush::{Column, Rect};
use tilecraft::codec::Bytes;
use tilecraft::codec::file::{Batch, FileReader, FileStorage, IfExists, Source, WorldFile};
use tilecraft::samples::EndlessHills;
use tilecraft::stream::asset::AssetSource;
use tilecraft::stream::{Budget, Event, FarKey, Viewer, Workers};
use tilecraft::*;

/// What a renderer would hold.
struct Scene {
    stream: Stream,
    near: BTreeSet<ChunkKey>,
    far: BTreeMap<FarKey, ChunkContent>,
    failures: Vec<String>,
}

impl Scene {
    fn new(world: &mut World) -> Self {
        let (stream, (near, far, failures)) =
            (Stream::new(world, Workers::blocking(), StreamOptions::default()), Default::default());
        Self { stream, near, far, failures }
    }

    fn from_afar(world: &mut World) -> Self {
        let mut scene = Self::new(world);
        scene.look(world, afar());
        scene
    }

    fn apply(&mut self, event: Event<ChunkContent, WorldError>) {
        match event {
            Event::Entered { key, .. } => assert!(self.near.insert(key)),
            Event::Left { key } => assert!(self.near.remove(&key)),
            Event::FarShown { key, chunk } => _ = self.far.insert(key, chunk),
            Event::FarLeft { key } => assert!(self.far.remove(&key).is_some()),
            Event::Failed { error, .. } => self.failures.push(error.to_string()),
            _ => {}
        }
    }

    /// Returns how many events came.
    fn look(&mut self, world: &mut World, viewer: Viewer) -> usize {
        self.stream.settle_blocking(world, &[viewer]).into_iter().map(|event| self.apply(event)).count()
    }

    /// How many far chunks, and stacks of near ones, show a column.
    fn layers(&self, size: ChunkSize, column: Column) -> usize {
        let far = self.far.keys().filter(|key| Rect::from(key.columns(size).unwrap()).contains(column));
        far.count() + usize::from(self.near.iter().any(|key| column.stack(size) == (*key).into()))
    }

    /// Those of the far chunks' meshes, in cells.
    fn triangles(&self) -> Vec<[[f64; 3]; 3]> {
        let own = |chunk: &ChunkContent| {
            let corner = corner(chunk);
            let place = move |point: [f32; 3]| [0, 1, 2].map(|i| f64::from(point[i]) + corner[i]);
            Vec::from_iter(chunk.bent.triangles().map(|corners| corners.map(place)))
        };
        self.far.values().flat_map(own).collect()
    }

    /// The height of the far chunks' meshes at a point.
    fn top(&self, x: f64, z: f64) -> Option<f64> {
        let height = |[a, b, c]: [[f64; 3]; 3]| {
            let side = |p: [f64; 3], q: [f64; 3]| (q[0] - p[0]) * (z - p[2]) - (q[2] - p[2]) * (x - p[0]);
            let weights = [side(b, c), side(c, a), side(a, b)];
            let [u, v, w] = weights.map(|own| own / weights.iter().sum::<f64>());
            [u, v, w].iter().all(|own| (0.0..=1.0).contains(own)).then(|| u * a[1] + v * b[1] + w * c[1])
        };
        self.triangles().into_iter().filter_map(height).reduce(f64::max)
    }

    /// The columns of the far chunks' instances, each with the distance at which it is gone.
    fn scatter(&self) -> BTreeMap<[i32; 2], f32> {
        let mut all = BTreeMap::new();
        for (chunk, batch) in
            self.far.values().flat_map(|own| own.batches.iter().map(move |batch| (own, batch)))
        {
            for (instance, matrix) in batch.instances().iter().zip(batch.matrices()) {
                let column = [0, 2].map(|i| (f64::from(matrix[i][3]) + corner(chunk)[i]).floor() as i32);
                all.insert(column, instance.range().unwrap());
            }
        }
        all
    }
}

fn corner(chunk: &ChunkContent) -> [f64; 3] {
    ChunkSize::default().origin(chunk.key).map(|at| at as f64)
}

/// It sees all of the [`plain`] as far chunks.
fn afar() -> Viewer {
    Viewer::horizon([-300.0, 50.0, 128.0], 128.0, 2048.0)
}

/// Large enough for a pack to hold its coarse ground. Its surface is at 5, but for a mesa up to 21.
fn plain() -> World {
    let mut world = World::new();
    fill(&mut world, [0, 0, 0], [287, 4, 255], "grass");
    fill(&mut world, [192, 5, 160], [255, 20, 223], "stone");
    world
}

fn packed(mut world: World) -> Saved {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.tcw");
    world
        .save_pack_to(
            FileStorage::create(&path, IfExists::Refuse).unwrap(),
            |_: &_, _, _: &dyn AssetSource| unreachable!("the starter names no files"),
        )
        .unwrap();
    Saved { folder, path }
}

fn raise_tower(world: &mut World) {
    fill(world, [64, 5, 64], [95, 40, 95], "snow");
}

#[track_caller]
fn assert_tower(world: &mut World) {
    let scene = Scene::from_afar(world);
    assert_eq!((scene.top(80.5, 80.5), scene.top(224.5, 192.5)), (Some(41.0), Some(21.0)));
    assert!(scene.failures.is_empty());
}

/// A file that puts off the first read of each range.
#[derive(Debug)]
struct Slow {
    bytes: Bytes,
    reads: Arc<Mutex<Vec<Range<u64>>>>,
}

impl Source for Slow {
    fn size(&self) -> io::Result<u64> {
        self.bytes.size()
    }

    fn read(&self, range: Range<u64>) -> io::Result<Bytes> {
        let mut reads = self.reads.lock().unwrap();
        let is_put_off = !reads.contains(&range);
        reads.push(range.clone());
        if is_put_off { Err(ErrorKind::WouldBlock.into()) } else { self.bytes.read(range) }
    }

    fn name(&self) -> String {
        "slow".into()
    }
}

/// The bytes of a file, with one chunk damaged, and any that is the same.
fn damaged(saved: &Saved, map: &str, key: [i32; 3]) -> Vec<u8> {
    let (mut bytes, world) =
        (std::fs::read(&saved.path).unwrap(), World::open_read_only(&saved.path).unwrap());
    let chunk = world.reader().unwrap().chunk(map, key.into()).unwrap().unwrap();
    while let Some(at) = bytes.windows(chunk.len()).position(|window| *window == chunk) {
        bytes[at + chunk.len() / 2] ^= 4;
    }
    bytes
}

/// Sees a file from afar with its stack 1,1 damaged, so that reading that shows as a failure.
fn reads_whole_chunks(saved: &Saved) -> bool {
    let bytes = damaged(saved, "body", [1, 0, 1]);
    let mut world =
        World::from_reader(FileReader::open(Bytes::from(bytes)).unwrap(), |_| unreachable!()).unwrap();
    !Scene::from_afar(&mut world).failures.is_empty()
}

/// A [`plain`] whose stack 1,1 is like no other.
fn marked_plain() -> World {
    let mut world = plain();
    (0..12).for_each(|i| fill(&mut world, [33 + 2 * i, 1, 33 + i * i % 29], [34 + 2 * i, 2, 62], "sand"));
    world
}

#[test]
fn only_a_viewer_with_a_horizon_brings_far_chunks() {
    let mut world = plain();
    let mut scene = Scene::new(&mut world);
    scene.look(&mut world, Viewer::cylinder([0.0; 3], 600.0).with_levels([100.0, 200.0]));
    assert_eq!((scene.near.len(), scene.far.len()), (72, 0));
    scene.look(&mut world, afar());
    assert!(scene.near.is_empty() && (2..=6).contains(&scene.far.len()));
    assert_eq!(scene.look(&mut world, afar()), 0);
    scene.look(&mut world, Viewer::sphere([0.0; 3], 10.0));
    assert!(scene.far.is_empty() && !scene.near.is_empty());
}

#[test]
fn a_flight_leaves_no_hole_after_any_event_and_no_overlap_once_it_settles() {
    for (size, corner) in [([32, 32, 32], 0), ([16, 8, 64], -1_000_000_096)] {
        let size = ChunkSize::new(size[0], size[1], size[2]).unwrap();
        let mut world =
            World::with_settings(Settings::default().with_chunk_size(size), Tileset::starter()).unwrap();
        fill(&mut world, [corner, 0, corner], [corner + 767, 0, corner + 63], "grass");
        let viewer = |x: i32| Viewer::horizon([corner + x, 9, corner].map(f64::from), 70.0, 4096.0);
        let columns = Vec::from_iter((0..48).map(|i| Column::new(corner + 16 * i, corner + i)));
        let mut scene = Scene::new(&mut world);
        scene.look(&mut world, viewer(-700));
        for x in (-700..900).step_by(4).chain((500..900).rev().step_by(8)) {
            for event in scene.stream.update(&mut world, &[viewer(x)], Budget::count(2)) {
                scene.apply(event);
                assert!(columns.iter().all(|column| scene.layers(size, *column) > 0), "at {x}");
            }
        }
        scene.look(&mut world, viewer(500));
        assert!(columns.iter().all(|column| scene.layers(size, *column) == 1));
        assert!(scene.far.keys().any(|key| key.level > 1) && !scene.near.is_empty());
    }
}

#[test]
fn a_pack_shows_the_same_distance_as_any_world_and_reads_no_whole_chunk_for_it() {
    let build = || {
        let mut world = marked_plain();
        let script =
            "fill 100,5,10 111,14,21 snow\nfill 10,4,200 60,4,250 water\nfill 130,5,130 140,5,140 tree.pine";
        script::run_blocking(&mut world, script).unwrap();
        world
    };
    let (pack, ordinary, expected) = (packed(build()), Saved::new(build()), Scene::from_afar(&mut build()));
    assert_eq!((expected.top(150.5, 100.5), expected.top(224.5, 192.5)), (Some(5.0), Some(21.0)));
    assert!(!expected.scatter().is_empty());
    for saved in [&pack, &ordinary] {
        let mut world = saved.open();
        let scene = Scene::from_afar(&mut world);
        assert!(scene.triangles() == expected.triangles() && scene.scatter() == expected.scatter());
        assert_eq!(world.loaded_chunks(), 0);
    }
    assert!(!reads_whole_chunks(&pack) && reads_whole_chunks(&ordinary));
}

#[test]
fn an_edit_of_a_pack_shows_from_afar_at_once_and_after_saving_copying_and_compacting() {
    let pack = packed(marked_plain());
    let mut world = pack.open();
    let mut scene = Scene::from_afar(&mut world);
    raise_tower(&mut world);
    scene.look(&mut world, afar());
    assert_eq!(scene.top(80.5, 80.5), Some(41.0));
    assert_tower(&mut world);
    world.save().unwrap();
    assert_tower(&mut world);
    world.compact(None).unwrap();
    let copy = Saved::new(world);
    for saved in [&pack, &copy, &packed(World::open_read_only(&pack.path).unwrap())] {
        assert_tower(&mut saved.open());
        assert!(!reads_whole_chunks(saved));
    }
}

#[test]
fn coarse_ground_is_not_used_after_a_save_by_a_version_that_does_not_know_it() {
    let (pack, mut edited) = (packed(marked_plain()), marked_plain());
    raise_tower(&mut edited);
    let (edited, mut batch) = (Saved::new(edited).open(), Batch::new());
    for key in [[2, 0, 2], [2, 1, 2]].map(ChunkKey::from) {
        batch.put_chunk("body", key, edited.reader().unwrap().chunk("body", key).unwrap().unwrap());
    }
    WorldFile::open_path(&pack.path).unwrap().commit(&batch).unwrap();
    assert_tower(&mut pack.open());
    WorldFile::open_path(&pack.path).unwrap().compact().unwrap();
    let mut world = pack.open();
    assert_tower(&mut world);
    // Nor does a later save by this version bring it back.
    fill(&mut world, [0, 9, 0], [0, 9, 0], "sand");
    world.save().unwrap();
    drop(world);
    assert_tower(&mut pack.open());
}

#[test]
fn a_savegame_over_a_pack_shows_the_players_changes_from_afar() {
    let pack = packed(plain());
    let (mut game, path) = (pack.open().new_game().unwrap(), pack.folder.path().join("slot"));
    raise_tower(&mut game);
    game.apply_blocking(&Transaction::new().erase_tiles(CellBox::new([128, 0, 0], [191, 9, 63]))).unwrap();
    assert_tower(&mut game);
    game.save_as(&path, IfExists::Refuse).unwrap();
    drop(game);
    let mut game = pack.open().resume(WorldFile::open_path(&path).unwrap()).unwrap();
    assert_tower(&mut game);
    assert_eq!(Scene::from_afar(&mut game).top(160.5, 30.5), None);
}

#[test]
fn damaged_coarse_ground_is_reported_and_whole_chunks_stand_in() {
    let pack = packed(plain());
    let expected = Scene::from_afar(&mut pack.open());
    let map = format!("coarse/{}", expected.far.keys().next().unwrap().level);
    std::fs::write(&pack.path, damaged(&pack, &map, [0; 3])).unwrap();
    let scene = Scene::from_afar(&mut pack.open());
    assert!(scene.triangles() == expected.triangles());
    assert!(
        matches!(&scene.failures[..], [own, ..] if own.contains("world.tcw") && own.contains(&map)),
        "{:?}",
        scene.failures
    );
}

#[test]
fn a_source_that_puts_reads_off_gives_the_same_view() {
    for saved in [packed(plain()), Saved::new(plain())] {
        let (bytes, reads) = (Bytes::from(std::fs::read(&saved.path).unwrap()), Arc::default());
        let open = || {
            let source = Slow { bytes: bytes.clone(), reads: Arc::clone(&reads) };
            World::from_reader(FileReader::open(source).ok()?, |_| unreachable!()).ok()
        };
        let mut world = (0..100).find_map(|_| open()).unwrap();
        let mut scene = Scene::new(&mut world);
        for _ in 0..200 {
            let events = scene.stream.update(&mut world, &[afar()], Budget::count(8));
            events.into_iter().for_each(|event| scene.apply(event));
        }
        assert!(scene.stream.is_settled(&world, &[afar()]) && scene.failures.is_empty());
        assert!(scene.triangles() == Scene::from_afar(&mut saved.open()).triangles());
    }
}

#[test]
fn roads_rivers_and_buildings_show_from_afar_and_follow_a_drag_and_its_undo() {
    let mut world = packed(plain()).open();
    let mut scene = Scene::from_afar(&mut world);
    let bare = scene.triangles();
    let script = "path main road 20,30 120,30\npath brook river 20,230 150,230\narea inn building --rect 40,100 55,115";
    script::run_blocking(&mut world, script).unwrap();
    // The z of what the brushes add, to the nearest 10, between two values of x.
    let added = |scene: &Scene, xs: Range<f64>| {
        let new = scene.triangles().into_iter().filter(|own| !bare.contains(own));
        let narrow = new.filter(|[a, b, c]| (a[2] - b[2]).abs().max((a[2] - c[2]).abs()) < 8.0);
        let across = narrow
            .filter(|own| own.iter().any(|at| at[0] >= xs.start) && own.iter().any(|at| at[0] < xs.end));
        BTreeSet::from_iter(across.map(|[a, ..]| (a[2] / 10.0).round() as i32 * 10))
    };
    scene.look(&mut world, afar());
    let before = scene.triangles();
    assert_eq!(added(&scene, 80.0..100.0), [30, 230].into());
    assert!(scene.top(48.5, 108.5).unwrap() > 7.0);

    let undo = world.edit_brushes(|edit| {
        edit.move_node(edit.node_at("main", [20, 30])?, [20, 70])?;
        edit.move_node(edit.node_at("main", [120, 30])?, [120, 70])
    });
    scene.look(&mut world, afar());
    assert_eq!(added(&scene, 80.0..100.0), [70, 230].into());
    world.apply(&undo.unwrap().undo).unwrap();
    scene.look(&mut world, afar());
    assert!(scene.triangles() == before);
}

#[test]
fn a_pack_that_is_opened_by_place_shows_the_same_distance() {
    let mut world = plain();
    script::run_blocking(&mut world, "path main road 20,30 120,30\narea wood woods --circle 100,150 40")
        .unwrap();
    let pack = packed(world);
    let whole = Scene::from_afar(&mut pack.open());
    let by_place = Scene::from_afar(&mut World::open_by_place(&pack.path).unwrap());
    assert!(!whole.scatter().is_empty() && by_place.failures.is_empty());
    assert!(by_place.triangles() == whole.triangles() && by_place.scatter() == whole.scatter());
}

#[test]
fn far_trees_are_real_trees_and_each_has_shrunk_away_before_a_coarser_chunk_drops_it() {
    let mut world = World::new();
    script::run_blocking(&mut world, "fill 0,0,0 127,0,127 grass\narea wood woods --circle 64,64 60")
        .unwrap();
    let (mut scene, mut last) = (Scene::new(&mut world), BTreeMap::<[i32; 2], f32>::new());
    let mut counts = BTreeSet::new();
    for x in (200..1400).step_by(20) {
        scene.look(&mut world, Viewer::horizon([f64::from(-x), 9.0, 64.0], 128.0, 4096.0));
        let now = scene.scatter();
        for (column, range) in last.iter().filter(|own| !now.contains_key(own.0)) {
            assert!(*range <= ((column[0] + x) as f32).hypot((column[1] - 64) as f32), "{column:?} from {x}");
        }
        assert!(last.is_empty() || now.keys().all(|column| last.contains_key(column)));
        counts.insert(now.len());
        if std::mem::replace(&mut last, now).is_empty() {
            for &[x, z] in last.keys().step_by(20) {
                let chunk = world.compose_blocking(world.chunk_size().key_of([x, 1, z].into())).unwrap();
                let is_there = |pos: grid::LocalPos| [pos.x, pos.z] == [x as u32 % 32, z as u32 % 32];
                assert!(chunk.loose().iter().any(|own| is_there(own.0)), "{x},{z}");
            }
        }
    }
    assert!(counts.len() >= 3 && counts.last().unwrap() / 8 > *counts.first().unwrap(), "{counts:?}");
}

#[test]
fn the_edge_of_a_world_has_sides_down_to_its_lowest_tile() {
    let deep = || {
        let mut world = plain();
        fill(&mut world, [0, -70, 0], [287, -1, 255], "stone");
        world
    };
    for mut world in [deep(), packed(deep()).open()] {
        let triangles = Scene::from_afar(&mut world).triangles();
        for (axis, at, length) in [(0, 0.0, 256.0), (0, 288.0, 256.0), (2, 0.0, 288.0), (2, 256.0, 288.0)] {
            let side = triangles.iter().filter(|own| own.iter().all(|corner| corner[axis] == at));
            let along = 2 - axis;
            let area = |[a, b, c]: &[[f64; 3]; 3]| {
                ((b[along] - a[along]) * (c[1] - a[1]) - (c[along] - a[along]) * (b[1] - a[1])).abs() / 2.0
            };
            assert_eq!(side.map(area).sum::<f64>(), length * 75.0, "{axis} {at}");
        }
    }
}

#[test]
fn a_generator_shows_the_same_distance_with_and_without_its_samples() {
    struct Bare(EndlessHills, bool);

    impl Generator for Bare {
        fn columns(&self) -> Rect {
            Rect::new([0; 2], [95; 2])
        }

        fn heights(&self, columns: Rect) -> Option<RangeInclusive<i32>> {
            self.0.heights(columns).filter(|_| columns.intersects(self.columns()))
        }

        fn generate(&self, slot: Slot, key: ChunkKey, size: ChunkSize) -> TileChunk {
            self.0.generate(slot, key, size)
        }

        fn sample(&self, column: Column) -> Option<Sample> {
            self.0.sample(column).filter(|_| self.1)
        }
    }

    let starter = World::new();
    for hills in [EndlessHills::new(&starter, 7), EndlessHills::with_mountains(&starter, 7, true)] {
        let [with, without] = [true, false].map(|has_samples| {
            let generator = Bare(hills.as_ref().unwrap().clone(), has_samples);
            let mut world = World::generated(Settings::default(), Tileset::starter(), generator).unwrap();
            let mut scene = Scene::new(&mut world);
            scene.look(&mut world, Viewer::horizon([-300.0, 50.0, 48.0], 128.0, 400.0));
            scene.triangles()
        });
        assert!(!with.is_empty() && with == without);
    }
}

#[test]
fn a_models_levels_have_fewer_triangles_and_the_same_bounds() {
    let world = World::new();
    for (id, kind) in world.kinds().iter().filter(|own| matches!(own.1.look, grid::Look::Model(_))) {
        let models = [0, 1, 4, 200].map(|level| world.model_at(Tile::new(id), level));
        let counts = models.each_ref().map(|model| model.triangles().count());
        assert!(
            counts[1..].iter().all(|own| (counts[0].min(1)..=counts[0]).contains(own)),
            "{}: {counts:?}",
            kind.name
        );
        assert!(!kind.name.starts_with("tree.") || counts[2] * 2 <= counts[0], "{}: {counts:?}", kind.name);
        let [whole, coarse] = [0, 3].map(|i| models[i].bounds().unwrap_or_default());
        assert!(whole.as_flattened().iter().zip(coarse.as_flattened()).all(|(a, b)| (a - b).abs() < 1e-3));
    }
}
