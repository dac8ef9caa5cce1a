//! A check that the `png` crate leaves out, and panics for the lack of.

/// Says what is wrong with a PNG's palette, if anything. Call it before any row is read.
pub(crate) fn check(info: &png::Info<'_>) -> Result<(), String> {
    match info.palette.as_deref().map(<[u8]>::len) {
        Some(bytes)
            if info.color_type == png::ColorType::Indexed
                && (!bytes.is_multiple_of(3) || bytes > 3 * 256) =>
        {
            Err(format!("its palette has {bytes} bytes, which is not 3 for each of up to 256 colours"))
        }
        _ => Ok(()),
    }
}
