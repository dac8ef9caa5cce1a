//! The colours of a file that has no `RGBA` section.

/// Index 0 is unused. Then comes a 6x6x6 colour cube from white down, without its black, and then ten
/// shades each of red, green, blue and grey, in the steps that the cube skips.
pub(super) fn default_palette() -> [[u8; 4]; 256] {
    let level = |step: u8| 0xFF - 0x33 * (step % 6);
    let cube = (0..215).map(|i| [level(i / 36), level(i / 6), level(i)]);
    let shades = (1..15).rev().filter(|step| step % 3 != 0).map(|step| step * 0x11);
    let hues = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]];
    let ramps =
        hues.into_iter().flat_map(|hue: [u8; 3]| shades.clone().map(move |shade| hue.map(|on| on * shade)));
    let mut palette = [[0; 4]; 256];
    for (entry, [r, g, b]) in palette[1..].iter_mut().zip(cube.chain(ramps)) {
        *entry = [r, g, b, 0xFF];
    }
    palette
}
