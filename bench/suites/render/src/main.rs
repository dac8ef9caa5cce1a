//! The CPU time of a frame. On wgpu's `noop` back end, everything is culled, uploaded, validated, encoded and
//! submitted, and no driver or rasteriser runs. There is no peer, so each row's mean stands beside its budget.

mod scenes;

use scenes::Stage;
use std::time::{Duration, Instant};
use tilecraft::grid::MicroPos;
use tilecraft::{Slot, Transaction, World};
use tilecraft_bench::{Measured, Suite};
use tilecraft_render::Camera;
use tilecraft_render::gpu::FrameStats;

const MILLION: u64 = 1_000_000;
const BUDGET_MS: f64 = 2.0;
/// A whole turn of the camera, at a degree a frame.
const FRAMES: u32 = 360;

/// Of three rounds, the one with the lowest mean counts.
fn measure(suite: &mut Suite, id: &str, mut frame: impl FnMut(u32) -> (FrameStats, Duration)) {
    let mut round = |round: u32| {
        let (stats, mut times): (Vec<_>, Vec<_>) = (0..FRAMES).map(|i| frame(round * FRAMES + i)).unzip();
        times.sort_unstable();
        (times.iter().sum::<Duration>() / FRAMES, times, stats)
    };
    let (mean, times, stats) = (0..3).map(&mut round).min_by_key(|round| round.0).expect("there are rounds");
    let of = |field: fn(&FrameStats) -> u64| stats.iter().map(field).sum::<u64>() / u64::from(FRAMES);
    eprintln!(
        "{id}: mean {mean:.2?}, 99th percentile {:.2?}; a frame has {} instances, {} quads, {} chunks, {} draw \
         calls and {} bytes uploaded",
        times[times.len() * 99 / 100],
        of(|own| own.instances),
        of(|own| own.quads),
        of(|own| own.chunks_drawn.into()),
        of(|own| own.draw_calls.into()),
        of(|own| own.uploaded_bytes),
    );
    suite.row(id, 1.0, "ms", &[Measured::new(mean.as_secs_f64() * 1e3, &[("the budget", BUDGET_MS)])]);
}

/// Circles the scene, with every instance in view.
fn orbit(stage: &mut Stage, mut camera: Camera, number: u32, instances: u64) -> (FrameStats, Duration) {
    camera.yaw = number.into();
    let frame = stage.draw(camera);
    assert_eq!(frame.0.instances, instances, "all are in view");
    frame
}

/// An edit before every frame, with a million instances in view.
fn measure_edits(
    suite: &mut Suite,
    id: &str,
    (mut stage, camera): (Stage, Camera),
    edit: impl Fn(&mut World, u32) -> Transaction,
) {
    let mut before = Vec::new();
    measure(suite, id, |number| {
        let (edit, start) = (edit(&mut stage.world, number), Instant::now());
        stage.world.apply(&edit).expect("it was just made");
        stage.stream();
        before.push(start.elapsed());
        let frame = orbit(&mut stage, camera, number, MILLION);
        assert!(frame.0.uploaded_bytes > 0, "the edit shows");
        frame
    });
    let mean = before.iter().sum::<Duration>() / before.len() as u32;
    eprintln!(
        "{id}: before each frame, applying the edit and streaming it on the same thread took {mean:.1?}"
    );
}

fn main() -> std::io::Result<()> {
    let mut suite = Suite::from_args();
    for (id, micro_tiles) in [("frame.cpu.100k", 102_400), ("frame.cpu.million", MILLION)] {
        if suite.wants(id) {
            let (mut stage, camera) = scenes::walls(micro_tiles);
            measure(&mut suite, id, |number| orbit(&mut stage, camera, number, micro_tiles));
        }
    }
    if suite.wants("frame.cpu.edit") {
        measure_edits(&mut suite, "frame.cpu.edit", scenes::floor(), |world, number| {
            let cell = scenes::floor_cell(number);
            let [paving, dirt] = ["paving", "dirt"].map(|name| world.tile(name).expect("a starter kind"));
            Transaction::new().set(Slot::Floor, cell, paving).set(Slot::Body, [cell.x, 0, cell.z], dirt)
        });
    }
    if suite.wants("frame.cpu.restyle") {
        measure_edits(&mut suite, "frame.cpu.restyle", scenes::walls(MILLION), |world, number| {
            let (cell, pos) = (scenes::wall_cell(MILLION, number * 13), MicroPos::new([3, 4, 0]));
            let mut bricks = world.micro_tiles(Slot::WallZ, cell).expect("it is loaded").into_iter();
            let (brick, now) = bricks.find(|(own, _)| Some(own.pos) == pos).expect("a wall has this brick");
            world.restyling([(brick, (now + 1) % 5)]).expect("it is loaded")
        });
    }
    if suite.wants("frame.cpu.valley") {
        // Turning on the spot, so that chunks keep entering and leaving the view and the shadow maps.
        let (mut stage, eye) = scenes::valley();
        measure(&mut suite, "frame.cpu.valley", |number| {
            let (x, z) = f64::from(number).to_radians().sin_cos();
            stage.draw(Camera::between(eye, [eye[0] + 50.0 * x, eye[1] - 15.0, eye[2] + 50.0 * z], 45.0))
        });
    }
    suite.finish()
}
