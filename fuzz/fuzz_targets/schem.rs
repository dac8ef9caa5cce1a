#![no_main]

use tilecraft_formats::schem::Header;
use tilecraft_formats::{ImportOptions, import};

// The seeds are not gzipped, so that changes reach the tags. Every block must lie within the size.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(header) = Header::read(bytes) else { return };
    let Ok(imported) = import(bytes, &ImportOptions::default(), |_, _| {}) else { return };
    if let Some(bounds) = imported.fragment.cells.bounds() {
        assert!(
            (0..3)
                .all(|a| bounds.min().to_array()[a] >= 0
                    && bounds.max().to_array()[a] < header.size()[a].into())
        );
    }
});
