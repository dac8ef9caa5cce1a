#![no_main]

use tilecraft_formats::heightmap::{self, Encoding};
use tilecraft_formats::{ImportOptions, import};

// Each pixel that is not a hole must become a column.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Any bytes are a TIFF or raw samples, or are refused.
    for extension in ["raw", "r32", "hgt"] {
        let mut options = ImportOptions::default();
        (options.extension, options.heightmap.vertical_scale) = (Some(extension.into()), Some(1e-9));
        options.heightmap.width = bytes.first().map(|&width| u32::from(width % 8)).filter(|&width| width > 0);
        let _ = import(bytes, &options, |_, _| {});
    }
    for encoding in [Encoding::Grey, Encoding::Terrarium] {
        let Ok(image) = heightmap::read(bytes, encoding) else { continue };
        let mut options = ImportOptions::default();
        (options.heightmap.encoding, options.heightmap.vertical_scale) = (encoding, Some(1e-9));
        if image.samples().len() <= 1 << 16 {
            let cells = import(bytes, &options, |_, _| {}).expect("what reads imports").fragment.cells.len();
            let columns = image.samples().iter().flatten().count() as u64;
            assert!((columns..=2 * columns).contains(&cells));
        }
    }
});
