//! `world.sweep`: a character's box over the terrain, beside parry3d's shape cast over its voxel shape.

use parry3d::math::{IVector, Pose, Vector};
use parry3d::query::{ShapeCastOptions, cast_shapes};
use parry3d::shape::{Cuboid, Voxels};
use tilecraft::{Hull, Slot, Terrain, Transaction, World};
use tilecraft_bench::data::{Random, terrain};
use tilecraft_bench::{Contender, Suite};

const SWEEPS: usize = 10_000;
const SIZE: [f32; 3] = [0.6, 1.8, 0.6];

/// A centre and a motion, in numbers that both sides hold exactly.
type Sweep = [[f32; 3]; 2];

/// The y of the top cell of a column.
type Heights<'a> = &'a dyn Fn(u32, u32) -> i32;

/// From up to `lift` above the ground, `length` in any direction along it and up to `fall` down.
fn sweeps(top: Heights<'_>, [lift, length, fall]: [f32; 3]) -> Vec<Sweep> {
    let mut random = Random(8);
    let mut sweep = |_| {
        let [x, z, up, turn, down] = [(); 5].map(|()| (random.bits() >> 40) as f32 / (1 << 24) as f32);
        let ([x, z], (sin, cos)) =
            ([x, z].map(|v| 16.0 + 480.0 * v), (turn * std::f32::consts::TAU).sin_cos());
        let under = [-0.31, 0.31].map(|dx| [-0.31, 0.31].map(|dz| top((x + dx) as u32, (z + dz) as u32)));
        let ground = under.into_iter().flatten().fold(0, i32::max) as f32 + 1.0;
        [[x, ground + SIZE[1] / 2.0 + 0.01 + lift * up, z], [length * cos, -fall * down, length * sin]]
    };
    (0..SWEEPS).map(&mut sweep).collect()
}

/// How far a sweep gets, by trying every column near it.
fn plain(top: Heights<'_>, [centre, motion]: Sweep) -> f64 {
    let [centre, motion, size] = [centre, motion, SIZE].map(|own| own.map(f64::from));
    let near =
        |a: usize| (centre[a] + motion[a].min(0.0)) as u32 - 1..(centre[a] + motion[a].max(0.0)) as u32 + 2;
    let shares = near(0).flat_map(|x| near(2).map(move |z| (x, z))).filter_map(|(x, z)| {
        let [min, max] = [[x as i32, 0, z as i32], [x as i32 + 1, top(x, z) + 1, z as i32 + 1]];
        let (enter, leave) = (0..3).fold((0.0f64, 1.0f64), |(enter, leave), a| {
            let ends = [f64::from(min[a]) - size[a] / 2.0, f64::from(max[a]) + size[a] / 2.0];
            let [low, high] = ends.map(|end| (end - centre[a]) / motion[a]);
            (enter.max(low.min(high)), leave.min(low.max(high)))
        });
        (enter < leave).then_some(enter)
    });
    shares.fold(1.0, f64::min) * length(motion)
}

fn length(motion: [f64; 3]) -> f64 {
    motion.iter().map(|part| part * part).sum::<f64>().sqrt()
}

/// How many sweeps end within a hundredth of a cell of where they should. The peer works in `f32`.
fn checksum(cases: &[(Sweep, f64)], distance: impl Fn(Sweep) -> f64) -> u64 {
    cases.iter().filter(|(sweep, expected)| (distance(*sweep) - expected).abs() < 0.01).count() as u64
}

fn main() -> std::io::Result<()> {
    let mut suite = Suite::from_args();
    if !suite.wants("world.sweep") {
        return suite.finish();
    }
    let volume = terrain();
    let top =
        |x: u32, z: u32| (0..64).rfind(|&y| volume.get(x as i32, y, z as i32) != 0).expect("it has no holes");

    let mut world = World::new();
    let ground =
        Terrain::from_fn(512, 512, |x, z| Some(top(x, z))).to_fragment(world.chunk_size(), |_, _| {});
    world
        .apply(&Transaction::new().paste(ground.expect("it is valid ground"), [0; 3]))
        .expect("it has those kinds");
    let (view, hull) = (world.view(), Hull::cuboid(SIZE.map(f64::from)).expect("it has a size"));
    let ours = |sweep: Sweep| {
        let [centre, motion] = sweep.map(|own| own.map(f64::from));
        view.sweep(hull, centre, motion)
            .expect("it is all in memory")
            .map_or(length(motion), |hit| hit.distance)
    };

    let is_solid = |cell: &[i32; 3]| view.composed(Slot::Body, *cell).expect("it is all in memory").is_some();
    let cells = Vec::from_iter(volume.filled().map(|(cell, _)| cell).filter(is_solid).map(IVector::from));
    let (voxels, cuboid) = (Voxels::new(Vector::ONE, &cells), Cuboid::new(Vector::from(SIZE) / 2.0));
    let peer = |[centre, motion]: Sweep| {
        let (pose, options) =
            (Pose::from_translation(centre.into()), ShapeCastOptions::with_max_time_of_impact(1.0));
        let hit = cast_shapes(&Pose::IDENTITY, Vector::ZERO, &voxels, &pose, motion.into(), &cuboid, options);
        let share = hit.expect("it knows both shapes").map_or(1.0, |hit| hit.time_of_impact);
        f64::from(share) * length(motion.map(f64::from))
    };

    let measured = [("a frame", [0.05, 0.1, 0.1]), ("a leap", [2.0, 8.0, 4.0])].map(|(name, way)| {
        let mut cases =
            Vec::from_iter(sweeps(&top, way).into_iter().map(|sweep| (sweep, plain(&top, sweep))));
        // One that grazes a corner may go either way.
        let [own, other] =
            [checksum(&cases, ours), checksum(&cases, peer)].map(|right| SWEEPS as u64 - right);
        eprintln!("{name}: {own} of our sweeps and {other} of the peer's end elsewhere, and are left out");
        assert!(own < 10, "our sweeps are wrong");
        cases.retain(|case| checksum(&[*case], ours) + checksum(&[*case], peer) == 2);
        let sides = &mut [
            Contender::new("tilecraft", || checksum(&cases, ours)),
            Contender::new("parry3d", || checksum(&cases, peer)),
        ];
        suite.time(&format!("world.sweep/{name}"), sides).per(cases.len() as f64)
    });
    suite.row("world.sweep", 1.0, "ns", &measured);
    suite.finish()
}
