//! The WebAssembly of the npm package. It exports the C interface, and adds what that needs of JavaScript: memory for
//! arguments, a clock, `fetch`, and someone to tell of a panic.

#![expect(missing_debug_implementations, reason = "nothing prints these, and every byte is downloaded")]

mod host;
mod remote;

pub use remote::Remote;

use std::time::Duration;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| host::panicked(&panic.to_string())));
    tilecraft_c::set_clock(|| Duration::from_secs_f64(host::now() / 1000.0));
}

/// Memory for JavaScript to write arguments in. Rust reads it only through the pointers that calls are given.
#[wasm_bindgen]
pub struct Room(Vec<u64>);

#[wasm_bindgen]
impl Room {
    /// `None` if there is not that much memory.
    pub fn of(bytes: usize) -> Option<Room> {
        let mut words = Vec::new();
        words.try_reserve_exact(bytes.div_ceil(8)).ok().map(|()| Self(words))
    }

    /// It is a multiple of 8.
    pub fn address(&mut self) -> usize {
        self.0.as_mut_ptr().expose_provenance()
    }
}
