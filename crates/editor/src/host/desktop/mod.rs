//! The desktop.

mod files;
mod folders;
mod shelf;
mod start;
mod watch;

pub(crate) use files::*;
pub(crate) use folders::*;
pub(crate) use shelf::Shelf;
pub(crate) use start::start;
pub(crate) use watch::Watch;

use crate::session::{Source, until};
use anyhow::{Result, anyhow};
use std::time::Duration;
use tilecraft::live::{Client, Joining};
use tilecraft::stream::http::HttpOptions;
use tilecraft::stream::{Budget, Workers};
use tilecraft::{Tileset, Url, World};

pub(crate) type Connection = Client;

pub(crate) fn workers() -> Workers {
    Workers::rayon()
}

/// For the streaming of one frame, at least this long.
pub(crate) fn budget(time: Duration) -> Budget {
    Budget::time(time.max(Duration::from_millis(6)))
}

/// A world's own source of ids is random here already.
pub(crate) fn seed_ids(_: &mut World) {}

/// Runs `work` on a thread of its own.
pub(crate) async fn background<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let thread = std::thread::Builder::new().spawn(work)?;
    until(|| thread.is_finished().then_some(())).await;
    thread.join().map_err(|_| anyhow!("that failed by a fault in the editor; the open world is unharmed"))
}

/// Makes a call that may need a part of a world that is elsewhere. Here the call itself waits for that.
pub(crate) async fn patiently<T>(mut call: impl FnMut() -> Result<T>) -> Result<T> {
    call()
}

/// Whether any part of the world can be read at once, as it always can here.
pub(crate) fn fetch_all(_: &World) -> Result<bool> {
    Ok(true)
}

pub(crate) async fn open_url(url: Url) -> Result<World> {
    Ok(background(move || with_all_objects(World::open_url_by_place(url.expose(), HttpOptions::default())?))
        .await??)
}

pub(crate) async fn join(url: Url, tileset: Option<Tileset>) -> Result<Connection> {
    let joining = background(move || Joining::open(url.expose(), None)).await??;
    let mut joining = tileset.into_iter().fold(joining, Joining::with_tileset);
    Ok(until(|| joining.poll().transpose()).await?)
}

pub(crate) fn user_name() -> String {
    ["USER", "USERNAME"].into_iter().find_map(|name| std::env::var(name).ok()).unwrap_or("guest".into())
}

pub(crate) fn show_title(context: &eframe::egui::Context, title: &str, _is_unsaved: bool) {
    context.send_viewport_cmd(eframe::egui::ViewportCommand::Title(title.into()));
}

pub(crate) async fn dropped(files: Vec<eframe::egui::DroppedFileHandle>) -> Result<Source> {
    Ok(Source::of_all(files.iter().map(|file| Source::Path(file.path().into())).collect()))
}
