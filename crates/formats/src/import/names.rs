//! Names from users' files.

/// The longest name that a message shows whole.
const MAX_QUOTED: usize = 100;

/// A name with whatever would break a line or a column, drive a terminal or reorder text written as an
/// escape.
pub(crate) fn plain_name(name: &str) -> String {
    let mut plain = String::with_capacity(name.len());
    for c in name.chars() {
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            plain.extend(c.escape_default());
        } else {
            plain.push(c);
        }
    }
    plain
}

/// A name as a message shows it.
pub(crate) fn quoted(name: &str) -> String {
    match name.char_indices().nth(MAX_QUOTED) {
        Some((end, _)) => format!("`{}...`", plain_name(&name[..end])),
        None => format!("`{}`", plain_name(name)),
    }
}

/// A muted colour that follows from a name alone, the same on every platform.
pub(crate) fn stand_in_colour(name: &str) -> [u8; 4] {
    let hash =
        name.bytes().fold(0x811C_9DC5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let [r, g, b, _] = (hash ^ hash >> 15).wrapping_mul(0x2C1B_3C6D).to_be_bytes().map(|byte| 80 + byte / 2);
    [r, g, b, u8::MAX]
}
