use crate::Jobs;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tilecraft_grid::{CellBox, CellPos, ChunkKey, ChunkSize, Map};
use tilecraft_stream::*;

const SIDE: f64 = 8.0;

fn size() -> ChunkSize {
    ChunkSize::new(8, 8, 8).unwrap()
}

/// A host in a world that is solid everywhere. A chunk's contents are its level and its version.
struct Host {
    streamer: Streamer,
    source: Generated<(u8, u32), &'static str>,
    /// 0 is empty, 1 is damaged, and a chunk that is not here is at 2.
    versions: Arc<Mutex<BTreeMap<ChunkKey, u32>>>,
    loads: Arc<AtomicUsize>,
    mirror: BTreeMap<ChunkKey, (u8, u32)>,
}

impl Host {
    fn new(workers: Workers, heights: std::ops::RangeInclusive<i32>) -> Self {
        let (versions, loads) = (Arc::<Mutex<BTreeMap<_, _>>>::default(), Arc::<AtomicUsize>::default());
        let (own_versions, own_loads) = (versions.clone(), loads.clone());
        let make = move |key, level| {
            own_loads.fetch_add(1, Relaxed);
            match own_versions.lock().unwrap().get(&key).copied().unwrap_or(2) {
                1 => Err("damaged"),
                version => Ok((version > 0).then_some((level, version))),
            }
        };
        let source = Generated::new(size(), workers, move |_| Some(heights.clone()), make);
        Self { streamer: Streamer::new(size()), source, versions, loads, mirror: BTreeMap::new() }
    }

    fn solid() -> Self {
        Self::new(Workers::blocking(), i32::MIN..=i32::MAX)
    }

    fn step(&mut self, viewers: &[Viewer], budget: Budget) -> Vec<ChunkKey> {
        let events = self.streamer.update(&mut self.source, viewers, budget);
        for event in &events {
            match *event {
                Event::Entered { key, chunk } => assert_eq!(self.mirror.insert(key, chunk), None),
                Event::Changed { key, chunk } => assert!(self.mirror.insert(key, chunk).is_some()),
                Event::Left { key } => assert!(self.mirror.remove(&key).is_some()),
                _ => {}
            }
        }
        events.iter().map(Event::key).collect()
    }

    fn look(&mut self, viewer: Viewer) -> Vec<ChunkKey> {
        self.step(&[viewer], Budget::UNLIMITED)
    }

    fn edit(&mut self, key: ChunkKey, version: u32) {
        self.versions.lock().unwrap().insert(key, version);
        self.streamer.invalidate([key]);
    }
}

fn distance(eye: [f64; 3], key: ChunkKey) -> f64 {
    let gap = |axis: usize| {
        (((f64::from(key.to_array()[axis]) + 0.5) * SIDE - eye[axis]).abs() - SIDE / 2.0).max(0.0)
    };
    gap(0).hypot(gap(1)).hypot(gap(2))
}

fn camera(eye: [f64; 3], yaw: f64, pitch: f64) -> Viewer {
    let forward = [yaw.sin() * pitch.cos(), pitch.sin(), yaw.cos() * pitch.cos()];
    Viewer::frustum(eye, forward, [0.0, 1.0, 0.0], 1.0, 1.5, 40.0)
}

#[test]
fn chunks_come_nearest_first_and_within_the_count() {
    let (mut host, eye, mut order) = (Host::solid(), [-3.0, 100.0, 13.0], Vec::new());
    let viewers = [Viewer::sphere(eye, 30.0)];
    while !host.streamer.is_settled(&viewers) {
        let keys = host.step(&viewers, Budget::count(7));
        assert!(keys.len() <= 7);
        order.extend(keys);
    }
    assert!(order.is_sorted_by_key(|&key| distance(eye, key) as f32));
    let all = size().keys_in(CellBox::new([-50, 50, -50], [50, 150, 50]));
    assert_eq!(order.len(), all.filter(|&key| distance(eye, key) <= 31.0).count());
}

#[test]
fn a_time_budget_stops_an_update_and_never_stalls_it() {
    static NOW: AtomicU64 = AtomicU64::new(0);
    let make = |_, _| Ok::<_, ()>(Some(NOW.fetch_add(1, Relaxed)));
    let mut source = Generated::new(size(), Workers::blocking(), |_| Some(0..=99), make);
    let (mut streamer, viewers) =
        (Streamer::new(size()), [Viewer::region(CellBox::new([0; 3], [0, 799, 0]))]);
    let mut update = |millis| {
        let budget =
            Budget::time_by(Duration::from_millis(millis), || Duration::from_millis(NOW.load(Relaxed)));
        streamer.update(&mut source, &viewers, budget).len()
    };
    assert_eq!([update(5), update(0), update(20)], [5, 1, 20]);
}

#[test]
fn moving_to_and_fro_across_a_border_loads_and_unloads_nothing_once_settled() {
    let mut host = Host::solid();
    let at = |x| Viewer::sphere([x, 1.0, 2.0], 30.0).with_levels([10.0, 20.0]);
    assert!([-3.0, 3.0, -3.0].map(|x| host.look(at(x)))[1].len() > 10);
    let loads = host.loads.load(Relaxed);
    assert!([3.0, -3.0, 0.0, 3.0].iter().all(|&x| host.look(at(x)).is_empty()));
    assert_eq!(host.loads.load(Relaxed), loads);
}

#[test]
fn a_camera_loads_what_is_in_front_and_spinning_changes_nothing_once_settled() {
    let (mut host, eye) = (Host::solid(), [4.0; 3]);
    host.look(camera(eye, 0.0, 0.0));
    let has = |key: [i32; 3]| host.mirror.contains_key(&key.into());
    assert_eq!(
        [[0, 0, 4], [3, 0, 4], [0, 0, -2], [4, 0, 1], [0, 4, 1], [0, 0, 7]].map(has),
        [true, true, false, false, false, false]
    );
    let spin = |host: &mut Host| {
        (0..63).map(|step| host.look(camera(eye, f64::from(step) / 10.0, 0.0)).len()).sum::<usize>()
    };
    assert!(spin(&mut host) > 0);
    assert_eq!(spin(&mut host), 0);
}

#[test]
fn viewers_share_chunks_and_the_finest_level_wins() {
    let mut host = Host::solid();
    let (far, near) =
        (Viewer::sphere([0.0; 3], 40.0).with_levels([10.0]), Viewer::sphere([36.0, 4.0, 4.0], 2.0));
    let key = ChunkKey::new(4, 0, 0);
    host.step(&[far.clone(), near.clone()], Budget::UNLIMITED);
    assert_eq!((host.mirror[&key].0, host.loads.load(Relaxed)), (0, host.mirror.len()));
    assert!(host.look(far).contains(&key) && host.mirror[&key].0 == 1);
    host.look(near);
    assert!(host.mirror[&key].0 == 0 && !host.mirror.contains_key(&ChunkKey::ZERO));
}

#[test]
fn a_closure_decides_what_is_seen_and_a_cylinder_sees_any_height() {
    let mut host = Host::new(Workers::blocking(), -50..=50);
    let corridor =
        Arc::new(|cells: CellBox| cells.intersection(CellBox::new([-99, 0, 0], [99, 0, 0])).is_some());
    let mut keys = host.look(Viewer::custom([4.0; 3], 15.0, corridor));
    keys.sort();
    assert_eq!(keys, [-2, -1, 0, 1, 2].map(|x| ChunkKey::new(x, 0, 0)));
    host.look(Viewer::cylinder([804.0, 0.0, 4.0], 1.0));
    assert_eq!(host.mirror.len(), 101);
}

#[test]
fn distances_are_in_the_worlds_units() {
    let mut host = Host::solid();
    host.streamer.set_cell_size([4.0, 0.5, 4.0]);
    host.look(Viewer::sphere([16.0, 2.0, 16.0], 7.0));
    assert_eq!(
        Vec::from_iter(host.mirror.into_keys()),
        Vec::from_iter((-3..=3).map(|y| ChunkKey::new(0, y, 0)))
    );
}

#[test]
fn a_teleport_cancels_what_has_not_begun() {
    let jobs = Jobs::default();
    let mut host = Host::new(jobs.workers(), 0..=0);
    host.look(Viewer::sphere([0.0; 3], 30.0));
    host.look(Viewer::region(CellBox::single([9000, 0, 0])));
    jobs.run(usize::MAX);
    assert_eq!(host.look(Viewer::region(CellBox::single([9000, 0, 0]))), [ChunkKey::new(1125, 0, 0)]);
    assert_eq!(host.loads.load(Relaxed), 1);
}

#[test]
fn a_failure_is_told_once_makes_an_area_unready_and_can_be_retried() {
    let (mut host, area) = (Host::solid(), CellBox::new([0; 3], [15, 0, 0]));
    host.edit(ChunkKey::ZERO, 1);
    let hold = host.streamer.hold(area);
    assert_eq!(host.streamer.readiness(area), Readiness::Waiting);
    assert_eq!((host.step(&[], Budget::UNLIMITED).len(), host.step(&[], Budget::UNLIMITED).len()), (2, 0));
    assert_eq!(host.streamer.readiness(area), Readiness::Failed);
    host.versions.lock().unwrap().clear();
    host.streamer.retry_failed();
    assert_eq!(host.step(&[], Budget::UNLIMITED), [ChunkKey::ZERO]);
    assert!(host.streamer.is_ready(area));
    assert_eq!(host.streamer.readiness(area.grown([0, 8, 0])), Readiness::OutOfView);
    host.streamer.release(hold);
    host.step(&[], Budget::UNLIMITED);
    assert!(host.mirror.is_empty());
}

#[test]
fn the_ends_of_space_and_senseless_viewers_are_harmless() {
    let mut map: Map<u8> = Map::new(size());
    let corners = [CellPos::from([i32::MIN; 3]), CellPos::from([i32::MAX; 3])];
    corners.iter().for_each(|&corner| _ = map.set(corner, 1));
    let mut count = |viewer| Streamer::new(size()).update(&mut map, &[viewer], Budget::UNLIMITED).len();
    assert_eq!(
        [Viewer::region(CellBox::EVERYWHERE), Viewer::sphere([0.0; 3], f64::INFINITY)].map(&mut count),
        [2, 2]
    );
    assert_eq!(corners.map(|corner| count(Viewer::sphere(corner.centre(), 99.0))), [1, 1]);
    assert_eq!(
        [Viewer::sphere([f64::NAN; 3], 9.0), Viewer::cylinder([1e30; 3], 9.0)].map(&mut count),
        [0, 0]
    );
    assert_eq!(Host::solid().look(Viewer::cylinder([4.0; 3], 1.0)).len(), 4097);
}

#[derive(Clone, Debug)]
enum Step {
    Move([f64; 3]),
    Turn(f64, f64),
    Edit([i32; 3], u32),
    Update(usize),
    RunJobs(usize),
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        [-30.0..30.0, -30.0..30.0, -30.0..30.0].prop_map(Step::Move),
        (0.0..7.0, -1.4..1.4).prop_map(|(yaw, pitch)| Step::Turn(yaw, pitch)),
        ([-3..3, -3..3, -3..3], prop_oneof![Just(0), 2..99u32])
            .prop_map(|(key, version)| Step::Edit(key, version)),
        (0..400usize).prop_map(Step::Update),
        (0..400usize).prop_map(Step::RunJobs),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 60, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_mirror_ends_with_all_that_is_in_sight_and_nothing_far_away(steps in prop::collection::vec(step(), 1..60)) {
        let jobs = Jobs::default();
        let (mut host, mut eye, mut angles) = (Host::new(jobs.workers(), -4..=5), [0.0; 3], (0.0, 0.0));
        let viewers = |eye, (yaw, pitch)| [camera(eye, yaw, pitch).with_levels([16.0]), Viewer::sphere(eye, 9.0)];
        for step in steps {
            match step {
                Step::Move(to) => eye = to,
                Step::Turn(yaw, pitch) => angles = (yaw, pitch),
                Step::Edit(key, version) => host.edit(key.into(), version),
                Step::Update(count) => drop(host.step(&viewers(eye, angles), Budget::count(count))),
                Step::RunJobs(count) => jobs.run(count),
            }
        }
        while !host.streamer.is_settled(&viewers(eye, angles)) {
            jobs.run(usize::MAX);
            host.step(&viewers(eye, angles), Budget::UNLIMITED);
        }
        let versions = host.versions.lock().unwrap();
        for (key, &(level, version)) in &host.mirror {
            prop_assert_eq!(version, versions.get(key).copied().unwrap_or(2));
            let levels = match distance(eye, *key) { ..15.0 => 0..=0, ..26.0 => 0..=1, _ => 1..=1 };
            prop_assert!(distance(eye, *key) <= 50.0 && levels.contains(&level));
        }
        // Points all over the picture, near and far.
        let ((yaw_sin, yaw_cos), (pitch_sin, pitch_cos)) = (f64::sin_cos(angles.0), f64::sin_cos(angles.1));
        for point in CellBox::new([-4, -4, 1], [4, 4, 10]).iter() {
            let [x, y] = [f64::from(point.x) * 1.5, f64::from(point.y)].map(|v| v / 4.0 * 0.5f64.tan());
            let (up, ahead) = (y * pitch_cos + pitch_sin, pitch_cos - y * pitch_sin);
            let ray = [x * yaw_cos + ahead * yaw_sin, up, ahead * yaw_cos - x * yaw_sin];
            let reach = f64::from(point.z) * 4.0 / x.hypot(y).hypot(1.0);
            let key = size().key_of(CellPos::containing(std::array::from_fn(|a| eye[a] + ray[a] * reach)).unwrap());
            let exists = (-4..=5).contains(&key.y) && versions.get(&key) != Some(&0);
            prop_assert_eq!(host.mirror.contains_key(&key), exists);
        }
    }
}
