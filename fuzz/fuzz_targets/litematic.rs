#![no_main]

use tilecraft_formats::{ImportOptions, import};

// The bytes are the inside of `Regions`, so that changes reach its tags. No block lies below the low corner.
libfuzzer_sys::fuzz_target!(|regions: &[u8]| {
    let file = [b"\x0A\0\0\x0A\0\x07Regions", regions, b"\0\0"].concat();
    match import(&file, &ImportOptions::default(), |_, _| {}) {
        Ok(imported) => {
            let bounds = imported.fragment.cells.bounds();
            assert!(bounds.is_none_or(|bounds| bounds.min().to_array().iter().all(|&low| low >= 0)));
        }
        Err(error) => assert!(!error.to_string().contains(char::is_control)),
    }
});
