//! The light, and what stored colours mean, for both back ends.

use glam::Vec3A;
use std::sync::LazyLock;
use tilecraft::Alpha;
use tilecraft::grid::KindTable;

pub(crate) const SUN: Vec3A = Vec3A::new(1.62, 1.38, 1.02);
pub(crate) const SKYLIGHT: Vec3A = Vec3A::new(0.24, 0.32, 0.5);
pub(crate) const GROUNDLIGHT: Vec3A = Vec3A::new(0.3, 0.28, 0.2);
pub(crate) const HORIZON: Vec3A = Vec3A::new(0.72, 0.82, 0.95);
pub(crate) const ZENITH: Vec3A = Vec3A::new(0.2, 0.42, 0.92);

static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|i| {
        let v = i as f32 / 255.0;
        if v <= 0.04045 { v / 12.92 } else { ((v + 0.055) / 1.055).powf(2.4) }
    })
});

/// An sRGB colour in linear light.
#[cfg(feature = "cpu")]
pub(crate) fn linear(colour: [u8; 4]) -> Vec3A {
    let table = &*LINEAR;
    Vec3A::from([0, 1, 2].map(|i| table[usize::from(colour[i])]))
}

pub(crate) fn to_srgb(light: Vec3A) -> [u8; 3] {
    let encode = |v: f32| if v <= 0.003_130_8 { v * 12.92 } else { 1.055 * v.powf(1.0 / 2.4) - 0.055 };
    light.to_array().map(|v| (encode(v) * 255.0 + 0.5) as u8)
}

/// The product of two colours, in linear light.
pub(crate) fn tinted(colour: [u8; 4], tint: [u8; 4]) -> [u8; 4] {
    let [r, g, b] = match (colour, tint) {
        ([r, g, b, _], [255, 255, 255, _]) | ([255, 255, 255, _], [r, g, b, _]) => [r, g, b],
        _ => to_srgb(Vec3A::from(
            [0, 1, 2].map(|i| LINEAR[usize::from(colour[i])] * LINEAR[usize::from(tint[i])]),
        )),
    };
    [r, g, b, (u16::from(colour[3]) * u16::from(tint[3]) / 255) as u8]
}

/// An opacity as a material means it.
pub(crate) fn opacity(alpha: Alpha, value: u8) -> u8 {
    match (alpha, value) {
        (Alpha::Cutout(least), _) if value < least => 0,
        (Alpha::Blend, 0..16) => 0,
        (Alpha::Blend, 16..240) => value,
        _ => u8::MAX,
    }
}

/// For each material, whether it is that of ground, whose colour varies a little from cell to cell.
pub(crate) fn natural_materials(kinds: &KindTable) -> Vec<bool> {
    let mut natural = vec![false; kinds.materials().len()];
    for cube in kinds.iter().filter(|(_, kind)| kind.has_tag("ground")).filter_map(|(_, kind)| kind.cube()) {
        cube.materials.iter().for_each(|material| natural[material.index()] = true);
    }
    natural
}
