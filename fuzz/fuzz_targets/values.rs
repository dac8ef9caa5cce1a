#![no_main]

#[allow(dead_code, reason = "each target uses one of its functions")]
#[path = "../../crates/codec/tests/it/decoders.rs"]
mod decoders;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    decoders::values(bytes);
});
