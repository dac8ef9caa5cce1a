//! The command line, and the window.

use super::Shelf;
use crate::Studio;
use crate::app::App;
use crate::session::{Sample, Source, Step};
use anyhow::Context;
use clap::Parser;
use eframe::egui::{ViewportBuilder, ViewportCommand};
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use tilecraft::Url;

const WINDOW_SIZE: [f32; 2] = [1440.0, 900.0];

/// Of a screen's width and height, about what the title bar and the system's panels take.
const SCREEN_MARGIN: f32 = 100.0;

/// The Tilecraft level editor. With no argument it opens the demo valley.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
struct Args {
    /// A .tcw or .tct file, a file to import, a kit's folder or zip, an http(s) URL of a .tcw, or a live server's ws(s) URL
    world: Option<OsString>,
    /// Open the sample dungeon
    #[arg(long, conflicts_with = "world")]
    dungeon: bool,
    /// The name that others see in a live world [default: your user name]
    #[arg(long)]
    name: Option<String>,
    /// Your copy of a live world's tileset, to use in place of the server's
    #[arg(long, value_name = "FILE", requires = "world")]
    tileset: Option<String>,
    /// The folder for autosaves [default: tilecraft/autosaves in your folder for local data]
    #[arg(long, value_name = "DIR")]
    autosaves: Option<PathBuf>,
}

const EXAMPLES: &str = "Examples:
  tilecraft-editor level.tcw
  tilecraft-editor castle.vox
  tilecraft-editor town-kit.zip
  tilecraft-editor 'ws://127.0.0.1:7420/?token=TOKEN' --name Ada";

pub(crate) fn start(studio: Studio, arguments: Vec<OsString>) -> ExitCode {
    let args = match Args::try_parse_from(arguments) {
        Ok(args) => args,
        // The message repeats the argument, which may be a URL.
        Err(error) if error.use_stderr() => {
            eprint!("{}", Url::hide_in(&error.to_string()));
            return ExitCode::from(2);
        }
        Err(help) => help.exit(),
    };
    let folder = || dirs::data_local_dir().unwrap_or_else(std::env::temp_dir).join("tilecraft/autosaves");
    let shelf = Shelf::new(args.autosaves.unwrap_or_else(folder));
    let shelf =
        dirs::config_dir().map(|own| own.join("tilecraft")).into_iter().fold(shelf, Shelf::with_settings_in);
    let first = match args.world {
        Some(url) if let Some(tileset) = args.tileset => {
            Step::Join { url: Url::new(&url.to_string_lossy()), tileset }
        }
        Some(path) => Step::opening(path.to_str().map_or(Source::Path(path.clone().into()), Source::parse)),
        None => Step::Sample(if args.dungeon { Sample::Dungeon } else { Sample::Valley }),
    };
    let viewport =
        ViewportBuilder::default().with_inner_size(WINDOW_SIZE).with_min_inner_size([900.0, 560.0]);
    let options =
        eframe::NativeOptions { viewport: viewport.with_app_id("tilecraft-editor"), ..Default::default() };
    let name = args.name.unwrap_or_else(super::user_name);
    let app: eframe::AppCreator<'_> = Box::new(|creation| {
        maximise_on_a_small_screen(creation);
        let gpu = creation.wgpu_render_state.clone().context("wgpu did not start")?;
        Ok(Box::new(App::new(&creation.egui_ctx, gpu, shelf, first, name, studio)))
    });
    if let Err(error) = eframe::run_native("Tilecraft", options, app) {
        eprintln!("error: the editor needs a display, and Vulkan, Metal, Direct3D 12 or OpenGL: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

/// Otherwise the status bar would lie below the screen's edge.
fn maximise_on_a_small_screen(creation: &eframe::CreationContext<'_>) {
    let Some(window) = creation.winit_window() else { return };
    // On Wayland, a window is on no screen until it has been drawn.
    let Some(screen) = window.current_monitor().or_else(|| window.available_monitors().next()) else {
        return;
    };
    let room = screen.size().to_logical::<f32>(screen.scale_factor());
    if room.width < WINDOW_SIZE[0] + SCREEN_MARGIN || room.height < WINDOW_SIZE[1] + SCREEN_MARGIN {
        // As a command it waits for the first frame. X11 ignores it while the window is hidden.
        creation.egui_ctx.send_viewport_cmd(ViewportCommand::Maximized(true));
    }
}
