//! Worlds that have been streamed to a renderer.

use std::time::{Duration, Instant};
use tilecraft::samples::{self, Countryside};
use tilecraft::stream::{Event, Viewer, Workers};
use tilecraft::{CellBox, CellPos, ChunkContent, Slot, Stream, Transaction, World, WorldError};
use tilecraft_render::Camera;
use tilecraft_render::gpu::{Frame, FrameStats, Offscreen, Renderer};

/// Micro-tiles in a cell of wall.
const BRICKS: u64 = 64;
/// Cells up a wall, and from one wall to the next.
const HEIGHT: i32 = 4;
const GAP: i32 = 4;

pub(crate) struct Stage {
    pub(crate) world: World,
    stream: Stream,
    events: Vec<Event<ChunkContent, WorldError>>,
    renderer: Renderer,
    target: Offscreen,
}

impl Stage {
    fn new(mut world: World) -> Self {
        let required_limits = wgpu::Limits::downlevel_webgl2_defaults();
        let (device, queue) =
            wgpu::Device::noop(&wgpu::DeviceDescriptor { required_limits, ..Default::default() });
        let mut stage = Self {
            stream: Stream::new(&mut world, Workers::blocking(), Renderer::stream_options()),
            events: Vec::new(),
            renderer: Renderer::new(&device, &queue, Offscreen::FORMAT),
            target: Offscreen::new(&device, [1920, 1080]),
            world,
        };
        stage.stream();
        stage.draw(Camera::default());
        stage
    }

    /// Streams the whole world, and keeps the events for the next frame.
    pub(crate) fn stream(&mut self) {
        self.events = self.stream.settle_blocking(&mut self.world, &[Viewer::cylinder([0.0; 3], 800.0)]);
    }

    /// Hands the renderer its events and draws, with shadows.
    pub(crate) fn draw(&mut self, camera: Camera) -> (FrameStats, Duration) {
        let start = Instant::now();
        self.events.drain(..).try_for_each(|event| self.renderer.apply(event)).expect("it is all in memory");
        let mut frame = Frame::new(camera);
        frame.view_distance = camera.distance + 800.0;
        let stats = self.renderer.draw(&self.world, &frame, self.target.view(), self.target.size());
        (stats, start.elapsed())
    }
}

/// The side of the square that the walls fill.
fn side(micro_tiles: u64) -> i32 {
    ((micro_tiles / BRICKS) as f64 * f64::from(GAP) / f64::from(HEIGHT)).sqrt() as i32
}

pub(crate) fn wall_cell(micro_tiles: u64, number: u32) -> CellPos {
    let (number, side) = (number as i32, side(micro_tiles));
    CellPos::new(number / HEIGHT % side, 1 + number % HEIGHT, number / HEIGHT / side * GAP)
}

/// Rows of brick walls on grass, with a fifth of the bricks damaged in four ways, and a camera that sees all.
pub(crate) fn walls(micro_tiles: u64) -> (Stage, Camera) {
    let (mut world, side) = (World::new(), side(micro_tiles));
    let [grass, wall] = ["grass", "wall.bricks"].map(|name| world.tile(name).expect("a starter kind"));
    let cells: Vec<_> =
        (0..(micro_tiles / BRICKS) as u32).map(|number| wall_cell(micro_tiles, number)).collect();
    let ground = CellBox::new([0, 0, 0], [side, 0, side]);
    let build = Transaction::new().fill(Slot::Body, ground, grass);
    world
        .apply(&cells.iter().fold(build, |build, cell| build.set(Slot::WallZ, *cell, wall)))
        .expect("it is valid");
    let bricks = cells.iter().flat_map(|cell| world.micro_tiles(Slot::WallZ, *cell).expect("it is loaded"));
    let damage: Vec<_> =
        bricks.step_by(5).zip((1..5).cycle()).map(|((brick, _), look)| (brick, look)).collect();
    let damage = world.restyling(damage).expect("it is loaded");
    world.apply(&damage).expect("it was just made");
    (Stage::new(world), around(ground))
}

/// A camera that sees all of an area from any side.
fn around(area: CellBox) -> Camera {
    Camera::default().framing(area.grown([8; 3]), [1.0; 3], 16.0 / 9.0)
}

/// A million floor tiles, each on a cube.
pub(crate) fn floor() -> (Stage, Camera) {
    let (mut world, layer) = (World::new(), |y| CellBox::new([-500, y, -500], [499, y, 499]));
    let [stone, floor] = ["stone", "floor"].map(|name| world.tile(name).expect("a starter kind"));
    let build = Transaction::new().fill(Slot::Body, layer(0), stone).fill(Slot::Floor, layer(1), floor);
    world.apply(&build).expect("it is valid");
    (Stage::new(world), around(layer(1)))
}

/// Another for each number, scattered.
pub(crate) fn floor_cell(number: u32) -> CellPos {
    let index = (u64::from(number) * 618_033 % 1_000_000) as i32;
    CellPos::new(index % 1000 - 500, 1, index / 1000 - 500)
}

/// The demo's valley, and where it is seen from.
pub(crate) fn valley() -> (Stage, [f64; 3]) {
    let (mut world, site) = (World::new(), Countryside::IN_VALLEY);
    let ground = samples::valley().to_fragment(world.chunk_size(), |_, _| {}).expect("it fits in memory");
    world.apply(&Transaction::new().paste(ground, [0; 3])).expect("it is valid");
    world.edit_brushes(|edit| site.lay(edit)).expect("it is valid");
    (Stage::new(world), site.viewpoint().eye)
}
