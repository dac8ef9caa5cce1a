//! The functions of `host.js`.

use js_sys::{Array, Promise, Uint8Array};
use tilecraft::Url;
use tilecraft::codec::Bytes;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(module = "/src/host/web/host.js")]
extern "C" {
    #[wasm_bindgen(js_name = fetchAnswer)]
    pub(super) fn fetch_answer(url: &str, range: Option<String>, good: u16) -> Promise;
    pub(super) fn pause(milliseconds: f64) -> Promise;
    #[wasm_bindgen(js_name = absoluteUrl, catch)]
    pub(super) fn absolute_url(url: &str) -> Result<String, JsValue>;
    #[wasm_bindgen(js_name = pickFiles)]
    pub(super) fn pick_files(accept: &str, is_folder: bool) -> Promise;
    #[wasm_bindgen(js_name = watchDrops)]
    pub(super) fn watch_drops();
    #[wasm_bindgen(js_name = takeDrop)]
    pub(super) fn take_drop() -> Promise;
    #[wasm_bindgen(js_name = keepKeys)]
    pub(super) fn keep_keys(is_command: JsValue);
    pub(super) fn download(name: &str, bytes: &[u8]);

    #[wasm_bindgen(js_name = keepDownload)]
    pub(super) fn keep_download(name: &str, bytes: Vec<u8>, home: Option<String>);
    #[wasm_bindgen(js_name = lastDownload)]
    pub(super) fn last_download() -> Promise;
    #[wasm_bindgen(catch)]
    pub(super) fn setting(name: &str) -> Result<Option<String>, JsValue>;
    #[wasm_bindgen(js_name = keepSetting, catch)]
    pub(super) fn keep_setting(name: &str, text: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(js_name = shelfHold)]
    pub(super) fn shelf_hold(key: &str);
    #[wasm_bindgen(js_name = shelfPut)]
    pub(super) fn shelf_put(key: &str, bytes: Vec<u8>) -> Promise;
    #[wasm_bindgen(js_name = shelfGet)]
    pub(super) fn shelf_get(key: &str) -> Promise;
    #[wasm_bindgen(js_name = shelfRemove)]
    pub(super) fn shelf_remove(key: &str) -> Promise;
    #[wasm_bindgen(js_name = shelfAbandoned)]
    pub(super) fn shelf_abandoned() -> Promise;

    pub(super) type Socket;
    #[wasm_bindgen(constructor, catch)]
    pub(super) fn new(url: &str) -> Result<Socket, JsValue>;
    #[wasm_bindgen(method, js_name = isOpen)]
    pub(super) fn is_open(this: &Socket) -> bool;
    #[wasm_bindgen(method, js_name = hasEnded)]
    pub(super) fn has_ended(this: &Socket) -> bool;
    #[wasm_bindgen(method)]
    pub(super) fn receive(this: &Socket) -> Option<Vec<u8>>;
    #[wasm_bindgen(method)]
    pub(super) fn send(this: &Socket, bytes: &[u8]);
    #[wasm_bindgen(method)]
    pub(super) fn close(this: &Socket);

    #[wasm_bindgen(js_name = showTitle)]
    pub(super) fn show_title(title: &str, is_unsaved: bool);
    pub(super) fn parameter(name: &str) -> Option<String>;
    #[wasm_bindgen(js_name = randomBits)]
    pub(super) fn random_bits() -> u64;
    pub(super) fn canvas() -> web_sys::HtmlCanvasElement;
    pub(super) fn started(error: Option<String>);
    pub(super) fn publish(controls: Option<Array>, is_busy: bool);
}

pub(super) fn error(value: JsValue) -> anyhow::Error {
    let message = value.dyn_ref::<js_sys::Error>().map(|error| String::from(error.message()));
    // A browser quotes a URL that it cannot use.
    anyhow::anyhow!(Url::hide_in(&message.or(value.as_string()).unwrap_or_else(|| format!("{value:?}"))))
}

pub(super) async fn wait(promise: Promise) -> anyhow::Result<JsValue> {
    wasm_bindgen_futures::JsFuture::from(promise).await.map_err(error)
}

pub(super) fn bytes(value: &JsValue) -> Bytes {
    Uint8Array::new(value).to_vec().into()
}
