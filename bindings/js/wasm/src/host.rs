//! The functions of `host.ts`.

use std::io;
use std::time::Duration;
use tilecraft::Url;
use tilecraft::stream::fetch::{Answer, Failure, Request, Transport};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    pub(crate) fn now() -> f64;
    pub(crate) fn panicked(message: &str);
    async fn pause(milliseconds: f64);

    type Reply;
    async fn get(url: &str, range: Option<String>, good: u16, limit: f64) -> Reply;
    #[wasm_bindgen(method, getter)]
    fn failure(this: &Reply) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn url(this: &Reply) -> String;
    #[wasm_bindgen(method, getter)]
    fn status(this: &Reply) -> u16;
    #[wasm_bindgen(method, getter)]
    fn reason(this: &Reply) -> String;
    #[wasm_bindgen(method, getter)]
    fn headers(this: &Reply) -> String;
    #[wasm_bindgen(method, getter)]
    fn body(this: &Reply) -> Vec<u8>;
}

/// JavaScript's `fetch`, which follows redirects and undoes compression by itself.
#[derive(Clone)]
pub(crate) struct Fetch;

impl Transport for Fetch {
    async fn get(&self, request: &Request) -> Result<Answer, Failure> {
        let reply =
            get(request.url.expose(), request.range_header(), request.good_status(), request.limit as f64)
                .await;
        if let Some(failure) = reply.failure() {
            return Err(Failure::Passing(io::Error::other(failure)));
        }
        let header = |line: &str| line.split_once(':').map(|(name, value)| (name.into(), value.into()));
        Ok(Answer {
            url: Url::new(&reply.url()),
            status: reply.status(),
            reason: reply.reason(),
            headers: reply.headers().lines().filter_map(header).collect(),
            body: reply.body().into(),
        })
    }

    async fn pause(&self, time: Duration) {
        pause(time.as_secs_f64() * 1000.0).await;
    }
}
