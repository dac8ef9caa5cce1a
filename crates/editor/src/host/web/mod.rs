//! A browser.

mod connection;
mod files;
mod folders;
mod js;
mod probe;
mod remote;

pub(crate) use connection::{Connection, join};
pub(crate) use files::*;
pub(crate) use folders::*;
pub(crate) use remote::{fetch_all, open_url, patiently};

use crate::Studio;
use crate::app::App;
use crate::document::Document;
use crate::session::{Sample, Source, Step, until};
use anyhow::{Context, Result};
use eframe::egui::{self, Key, Modifiers};
use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::LazyLock;
use tilecraft::World;
use tilecraft::morsels::SeededIds;
use tilecraft::stream::{Budget, Workers};
use wasm_bindgen::closure::Closure;
use web_time::{Duration, Instant};

pub(crate) fn workers() -> Workers {
    Workers::blocking()
}

/// For the streaming of one frame, which here includes the meshing. It is at least this long.
pub(crate) fn budget(time: Duration) -> Budget {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    Budget::time_by(time.max(Duration::from_millis(12)), || START.elapsed())
}

pub(crate) fn seed_ids(world: &mut World) {
    world.set_id_source(SeededIds::new(js::random_bits()));
}

/// There are no threads, so this lets a frame say what is going on, and then runs `work`.
pub(crate) async fn background<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let mut frames = 0..2;
    until(|| frames.next().is_none().then_some(())).await;
    Ok(work())
}

pub(crate) fn show_title(_: &egui::Context, title: &str, is_unsaved: bool) {
    js::show_title(title, is_unsaved);
}

/// Loads a tileset's models and textures. There are no files to watch.
#[derive(Default)]
pub(crate) struct Watch(());

impl Watch {
    pub(crate) fn start(document: &mut Document) -> Self {
        document.world_mut().preload_assets(workers(), tilecraft_formats::asset_decoder());
        Self(())
    }

    pub(crate) fn period(&self) -> Option<Duration> {
        None
    }

    pub(crate) fn reload(&mut self, _: &mut Document) -> Result<bool> {
        Ok(false)
    }
}

/// Keeps the browser from acting on the keys of the editor's commands.
fn keep_keys(context: egui::Context) {
    let is_command = move |key: String, place: String, command, alt, shift| {
        let key = Key::from_name(&key).or_else(|| Key::from_name(&place));
        let modifiers = Modifiers { command, alt, shift, ..Modifiers::NONE };
        key.is_some_and(|key| crate::ui::takes_key(&context, key, modifiers))
    };
    js::keep_keys(
        Closure::<dyn Fn(String, String, bool, bool, bool) -> bool>::new(is_command).into_js_value(),
    );
}

/// The page's query may have `world=URL` or `sample=dungeon`, and `name=NAME` for a live world.
pub(crate) fn start(studio: Studio, _: Vec<OsString>) -> ExitCode {
    let sample =
        if js::parameter("sample").as_deref() == Some("dungeon") { Sample::Dungeon } else { Sample::Valley };
    let first = js::parameter("world").map_or(Step::Sample(sample), |url| Step::opening(Source::parse(&url)));
    let app: eframe::AppCreator<'static> = Box::new(|creation| {
        let gpu = creation.wgpu_render_state.clone().context("wgpu did not start")?;
        keep_keys(creation.egui_ctx.clone());
        let app = App::new(
            &creation.egui_ctx,
            gpu,
            Shelf::new(),
            first,
            js::parameter("name").unwrap_or("guest".into()),
            studio,
        );
        Ok(if js::parameter("probe").is_some() {
            Box::new(probe::Probe::new(app, &creation.egui_ctx))
        } else {
            Box::new(app)
        })
    });
    js::watch_drops();
    wasm_bindgen_futures::spawn_local(async {
        let result = eframe::WebRunner::new().start(js::canvas(), eframe::WebOptions::default(), app).await;
        js::started(result.err().map(|error| js::error(error).to_string()));
    });
    ExitCode::SUCCESS
}
