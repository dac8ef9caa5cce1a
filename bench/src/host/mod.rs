//! Where a suite runs: its arguments, its clock and its output.

#[cfg_attr(target_arch = "wasm32", path = "wasm.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "native.rs")]
mod here;

pub(crate) use here::Host;
pub use here::Instant;
