//! What the examples share: a window, daylight, their level's file, and `--pictures DIR`, with which they run by
//! themselves at a fixed pace, save some frames and exit.
#![allow(dead_code, reason = "each example uses a part")]

use bevy::asset::io::file::FileAssetReader;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::light::CascadeShadowConfigBuilder;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured, save_to_disk};
use std::path::PathBuf;
use std::time::Duration;
use tilecraft::codec::file::IfExists;
use tilecraft_bevy::{TileWorld, TilecraftPlugin};

/// An app with the plugin, whose `assets` folder has `file`. It is built on the first run.
pub(crate) fn app(file: &str, build: fn(&mut tilecraft::World) -> Result) -> Result<App> {
    let assets = FileAssetReader::get_base_path().join("assets");
    if !assets.join(file).exists() {
        let mut world = tilecraft::World::new();
        build(&mut world)?;
        std::fs::create_dir_all(&assets)?;
        world.save_as(assets.join(file), IfExists::Refuse)?;
    }
    let folder = std::env::args_os().skip_while(|arg| arg != "--pictures").nth(1).map(PathBuf::from);
    folder.as_ref().map(std::fs::create_dir_all).transpose()?;
    let window = Window { title: file.into(), resolution: (960, 540).into(), ..default() };
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: Some(window), ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: folder.is_some(), ..default() });
    let mut app = App::new();
    app.add_plugins((plugins, TilecraftPlugin))
        .insert_resource(Director { folder, ..default() })
        .add_systems(PreUpdate, shoot);
    Ok(app)
}

pub(crate) const SKY: Color = Color::srgb(0.72, 0.83, 0.94);

/// A camera for outdoors.
pub(crate) fn camera() -> impl Bundle {
    let ambient = AmbientLight { color: Color::srgb(0.8, 0.88, 1.0), brightness: 520.0, ..default() };
    (Camera3d::default(), Tonemapping::None, ambient)
}

pub(crate) fn daylight(mut commands: Commands) {
    commands.insert_resource(ClearColor(SKY));
    commands.spawn((
        DirectionalLight {
            color: Color::srgb(1.0, 0.95, 0.85),
            illuminance: 3000.0,
            shadow_maps_enabled: true,
            ..default()
        },
        CascadeShadowConfigBuilder {
            num_cascades: 2,
            first_cascade_far_bound: 50.0,
            maximum_distance: 130.0,
            ..default()
        }
        .build(),
        Transform::default().looking_to(Vec3::new(0.6, -0.75, -0.35), Vec3::Y),
    ));
}

/// Does nothing unless pictures were asked for.
#[derive(Resource, Default)]
pub(crate) struct Director {
    folder: Option<PathBuf>,
    /// The picture that is being waited for.
    wanted: Option<PathBuf>,
    settled_frames: u32,
    is_over: bool,
}

impl Director {
    pub(crate) fn is_filming(&self) -> bool {
        self.folder.is_some()
    }

    /// Whether time passes.
    pub(crate) fn is_running(&self) -> bool {
        self.wanted.is_none()
    }

    /// How much time passes in this frame; `None` while a picture is taken.
    pub(crate) fn step(&self, time: &Time) -> Option<Duration> {
        let step = if self.is_filming() { Duration::from_millis(250) } else { time.delta() };
        self.is_running().then_some(step)
    }

    /// Stops time until the world has settled, and saves a frame.
    pub(crate) fn picture(&mut self, name: &str) {
        self.wanted = self.folder.as_ref().map(|folder| folder.join(format!("{name}.png")));
    }

    /// Exits after the picture that is being taken.
    pub(crate) fn wrap_up(&mut self) {
        self.is_over = self.is_filming();
    }
}

fn shoot(
    mut director: ResMut<Director>,
    world: Option<Single<&TileWorld>>,
    mut camera: Single<&mut Camera>,
    mut commands: Commands,
) {
    let is_settled = world.is_some_and(|world| world.is_settled());
    // Without a GPU a frame takes seconds, so none is drawn between pictures.
    camera.is_active = !director.is_filming() || (director.wanted.is_some() && is_settled);
    let Some(path) = director.wanted.clone() else {
        if director.is_over {
            commands.write_message(AppExit::Success);
        }
        return;
    };
    director.settled_frames = if is_settled { director.settled_frames + 1 } else { 0 };
    // The renderer lags by a frame, and takes another to specialise new materials.
    if director.settled_frames == 4 {
        commands.spawn(Screenshot::primary_window()).observe(save_to_disk(path)).observe(
            |_: On<ScreenshotCaptured>, mut director: ResMut<Director>| {
                (director.wanted, director.settled_frames) = (None, 0)
            },
        );
    }
}
