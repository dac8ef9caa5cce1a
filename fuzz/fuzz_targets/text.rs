//! The text form: whatever is read must write a text that reads back as itself.
#![no_main]

use tilecraft::document::Document;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(world) = Document::from_bytes("fuzz.tct", [b"tilecraft 1\n", input].concat()) else { return };
    let text = world.to_text().unwrap();
    assert_eq!(Document::from_bytes("again.tct", text.clone()).unwrap().to_text().unwrap(), text);
});
