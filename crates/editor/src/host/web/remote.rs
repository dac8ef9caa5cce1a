//! Files on a web server. A browser cannot wait for a request, so a read that lacks bytes asks for them and
//! fails with `WouldBlock`. A stream asks again by itself, and [`patiently`] does for everything else.

use super::js;
use anyhow::Result;
use js_sys::Array;
use std::io::{self, ErrorKind};
use std::sync::LazyLock;
use std::time::Duration;
use tilecraft::stream::fetch::{Answer, Failure, Request, Transport};
use tilecraft::{Fetcher, Url, World};
use tilecraft_formats::asset_decoder;

static FETCHER: LazyLock<Fetcher<Browser>> =
    LazyLock::new(|| Fetcher::new(Browser, wasm_bindgen_futures::spawn_local));

/// The browser's `fetch`, which follows redirects and undoes compression by itself.
#[derive(Clone)]
struct Browser;

impl Transport for Browser {
    async fn get(&self, request: &Request) -> Result<Answer, Failure> {
        let answer = js::fetch_answer(request.url.expose(), request.range_header(), request.good_status());
        let answer =
            js::wait(answer).await.map_err(|error| Failure::Passing(io::Error::other(error.to_string())))?;
        let answer = Array::from(&answer);
        let text = |list: &Array, index: u32| list.get(index).as_string().unwrap_or_default();
        let headers = Array::from(&answer.get(3));
        let headers = headers.iter().map(|pair| Array::from(&pair));
        Ok(Answer {
            status: answer.get(0).as_f64().unwrap_or(0.0) as u16,
            reason: text(&answer, 1),
            url: Url::new(&text(&answer, 2)),
            headers: headers.map(|pair| (text(&pair, 0), text(&pair, 1))).collect(),
            body: js::bytes(&answer.get(4)),
        })
    }

    async fn pause(&self, time: Duration) {
        _ = js::wait(js::pause(time.as_secs_f64() * 1000.0)).await;
    }
}

/// Makes a call again and again, until none of its reads has had to wait.
pub(crate) async fn patiently<T>(call: impl FnMut() -> Result<T>) -> Result<T> {
    FETCHER.patiently(call).await
}

pub(crate) async fn open_url(url: Url) -> Result<World> {
    let mut world = FETCHER.open(&js::absolute_url(url.expose()).map_err(js::error)?).await?;
    // This brings the files. Their faults are told when they are loaded for good.
    _ = FETCHER.load_assets(&mut world, asset_decoder()).await;
    Ok(world)
}

/// Asks for all of a world's file, and says whether it is here.
pub(crate) fn fetch_all(world: &World) -> Result<bool> {
    let Some(reader) = world.reader() else { return Ok(true) };
    match reader.source().read(0..reader.catalog().size()) {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(false),
        result => Ok(result.map(|_| true)?),
    }
}
