//! A setting for each block of Rust in `docs/`: the names that it takes for granted. Nothing here runs. If it
//! compiles, the manual calls only what exists.
#![allow(dead_code, unreachable_code, unused_variables, reason = "a snippet shows a call and stops")]
#![allow(clippy::unnecessary_operation, reason = "each snippet is included as a block")]

use std::fs::File;
use std::time::Duration;
use tilecraft::stream::{BatchKey, Budget, Event, FarKey, Matrix, Origin, Viewer, Workers};
use tilecraft::{CellBox, ChunkKey, Slot, Stream, StreamOptions, Transaction, World, WorldError};

type Outcome = Result<(), Box<dyn std::error::Error>>;
type Point = [f64; 3];

macro_rules! snippet {
    ($name:literal) => {
        include!(concat!(env!("OUT_DIR"), "/", $name, ".rs"))
    };
}

/// Stands for a function of the reader's game.
fn game<T>(_: T) {}

fn brush_types() -> Outcome {
    use tilecraft::brush::{BrushType, CustomBrush, Form, Spot, Tiles};
    snippet!("extending-1");
    Ok(())
}

fn tilesets_from_code([png_bytes, glb_bytes]: [&'static [u8]; 2]) -> Outcome {
    use tilecraft::brush::{CustomStyle, DetailStyle};
    use tilecraft::tileset::{CubeDef, KindDef, MaterialDef, ModelDef, ObjectDef};
    use tilecraft::{Settings, Tileset, grid::Face};
    snippet!("extending-2");
    Ok(())
}

fn verbs(mut world: World, mut client: tilecraft::live::Client) -> Outcome {
    use tilecraft::script::{Verb, Verbs};
    snippet!("extending-3");
    Ok(())
}

fn importers(mut world: World) -> Outcome {
    use std::io::{BufRead, BufReader};
    use tilecraft_formats::{ImportError, ImportOptions, Importer, import_into_blocking};
    snippet!("extending-4");
    Ok(())
}

fn own_command(
    hedge: tilecraft::brush::BrushType,
    tower: tilecraft::script::Verb,
    maze: tilecraft_formats::Importer,
) -> std::process::ExitCode {
    snippet!("extending-5")
}

fn grid() -> Outcome {
    use tilecraft::grid::conformance;
    #[derive(Clone, Debug, PartialEq)]
    enum Grain {
        Sand,
        Rock,
    }
    type Columns = tilecraft::grid::LinearChunk<Grain>;
    snippet!("grid-1");
    Ok(())
}

fn one_map() -> Outcome {
    use tilecraft::codec::file::{IfExists, load_map, save_map};
    use tilecraft::{codec::impl_value, grid::Map};
    snippet!("grid-2");
    Ok(())
}

fn history(
    mut world: World,
    wall: Transaction,
    node: tilecraft::morsels::ObjectId,
    moves: Vec<tilecraft::brush::Point>,
) -> Outcome {
    use tilecraft::History;
    snippet!("history-1");
    Ok(())
}

fn live(
    (url, cursor): (&str, Option<Point>),
    (mut stream, viewers, budget): (Stream, [Viewer; 1], Budget),
    input: fn() -> Option<Transaction>,
) -> Outcome {
    use tilecraft::live::{Event, Joining, Presence};
    use {game as show, game as try_again_next_frame};
    fn draw(_: impl Sized, _: impl Sized) {}
    snippet!("live-1");
}

fn crossing(mut client: tilecraft::live::Client) -> Outcome {
    snippet!("live-2");
    Ok(())
}

fn merging(mut world: World) -> Result<World, WorldError> {
    use game as ask;
    snippet!("merging-1");
    Ok(world)
}

fn meshing(map: tilecraft::grid::Map<tilecraft::Tile>, key: ChunkKey, kinds: tilecraft::grid::KindTable) {
    use tilecraft::cubegroup::{MeshOptions, Mesher, Neighbourhood, Pass, Quads, Triangles};
    snippet!("meshing-1");
}

fn objects(store: tilecraft::morsels::Store, mut ids: tilecraft::morsels::SeededIds) -> Outcome {
    use tilecraft::morsels::{NAME, ObjectType, Property, Reference, Store};
    snippet!("objects-1");
    const OPENS: Property<Reference> = Property::new("opens");
    snippet!("objects-2");
    Ok(())
}

fn rendering(
    mut world: World,
    (device, queue): (wgpu::Device, wgpu::Queue),
    (surface_format, surface_view, [width, height]): (wgpu::TextureFormat, wgpu::TextureView, [u32; 2]),
    (eye, target, area): (Point, Point, CellBox),
) -> Outcome {
    use tilecraft_render::gpu::{Frame, Renderer};
    use tilecraft_render::{Camera, Picture, Scene};
    snippet!("rendering-1");
    snippet!("rendering-2");
    Ok(())
}

trait Engine: Copy {
    fn node(self, key: ChunkKey, corner: [f32; 3], cell_size: [f32; 3]) -> Self;
    fn set_mesh(self, quads: &tilecraft::cubegroup::Quads);
    fn revision_of(self, key: BatchKey) -> u64;
    fn set_instances(self, model: impl Sized, matrices: impl Iterator<Item = Matrix>);
    fn set_movers(self, movers: impl Iterator);
    fn set_colliders(self, colliders: &[tilecraft::Collider]);
    fn set_objects(self, objects: impl IntoIterator);
    fn remove(self, key: ChunkKey);
    fn far_node(self, key: FarKey, corner: [f32; 3], cell_size: [f32; 3]) -> Self;
    fn set_model(self, model: &tilecraft::Model);
    fn remove_far(self, key: FarKey);
    fn warn(self, key: ChunkKey, error: WorldError);
    fn place_nodes_again(self, corner: impl Fn(ChunkKey) -> [f32; 3]);
    fn step_physics(self);
}

fn streaming(
    engine: impl Engine,
    [eye, forward, up, player]: [Point; 4],
    (field_of_view, aspect, around_the_player): (f64, f64, CellBox),
) -> Outcome {
    snippet!("streaming-1");
}

fn far(
    engine: impl Engine,
    mut world: World,
    mut stream: Stream,
    (eye, origin, budget): (Point, Origin, Budget),
) {
    snippet!("far-1");
}

fn micro_tiles_and_saved_games(mut world: World, eye: Point, forward: Point) -> Outcome {
    use tilecraft::codec::file::WorldFile;
    use tilecraft::{Hit, IfExists, MicroTile};
    snippet!("streaming-2");
    snippet!("streaming-3");
    Ok(())
}

fn tilesets(mut world: World) -> Outcome {
    use game as draw_loading_bar;
    use tilecraft::stream::asset::AssetEvent;
    snippet!("tilesets-1");
    Ok(())
}

enum Button {
    W,
    Q,
    Space,
    Right,
}

struct Input {
    dx: f64,
    dy: f64,
    held: u8,
}

impl Input {
    fn down(&self, button: Button) -> bool {
        self.held >> button as u8 & 1 == 1
    }
}

trait Camera {
    fn place(&self, eye: Point, yaw: f64, pitch: f64);
}

fn walking(
    mut world: World,
    [keys, mouse]: [Input; 2],
    camera: impl Camera,
    frame_time: Duration,
) -> Outcome {
    use Button::{Q, Right, Space, W};
    use tilecraft::walk::{Action, Event, Facing, Walker};
    use {game as play, game as show};
    snippet!("walking-1");
}

fn worlds() -> Outcome {
    snippet!("worlds-1");
    Ok(())
}

fn views(mut world: World, eye: Point, forward: Point) -> Outcome {
    snippet!("worlds-2");
    Ok(())
}

fn changes(mut world: World, redraw: fn(tilecraft::brush::Rect)) {
    use tilecraft::{Change, brush::Rect};
    snippet!("worlds-3");
}

fn premises(world: World) -> Outcome {
    use tilecraft::Premise;
    snippet!("worlds-4");
    Ok(())
}

fn previews(mut world: World, [start, cursor]: [[i32; 2]; 2], is_clicked: bool) -> Outcome {
    let draw_ghost = |_: tilecraft::CellPos, _: tilecraft::Tile| {};
    snippet!("runtime-1");
    Ok(())
}

fn digging(mut world: World, [eye, ahead]: [Point; 2], is_digging: bool) -> Outcome {
    snippet!("runtime-2");
    Ok(())
}

fn own_maps(mut world: World) -> Outcome {
    use tilecraft::Change;
    use tilecraft::grid::{SharedChunk, SparseChunk};
    fn tint(_: &tilecraft::cubegroup::Quads, _: Option<&SharedChunk<SparseChunk<u16>>>) {}
    snippet!("runtime-3");
    Ok(())
}

#[allow(non_local_definitions, reason = "each snippet is included as a block")]
fn generated_brushes() {
    use tilecraft::BrushGenerator;
    use tilecraft::brush::{BrushEdit, BrushError, Column, Dice, Rect, Shape};
    struct Plains {
        seed: u64,
    }
    snippet!("streaming-4");
}

fn mover(mut world: World, [east, south]: [f64; 2], is_jumping: bool, frame_time: Duration) -> Outcome {
    use game as place_camera;
    use tilecraft::{Hull, mover::Mover};
    snippet!("runtime-4");
    Ok(())
}

fn atlas(world: World, largest_texture_side: u32, triangles: tilecraft::cubegroup::Triangles) {
    use tilecraft::{AtlasChange, CubeAtlas, grid::Texture};
    let (upload, mut numbers) = (|_: &[Texture], _: Vec<([u8; 4], [f32; 4])>| {}, Vec::new());
    snippet!("meshing-2");
}

fn routes(
    mut world: World,
    danger: tilecraft::MapId<tilecraft::grid::SparseChunk<u8>>,
    [feet, goal]: [Point; 2],
    mut route: Option<tilecraft::nav::Route>,
) -> Outcome {
    let (steer_along, give_up) = (|_: Vec<Point>| {}, || {});
    snippet!("runtime-5");
    Ok(())
}
