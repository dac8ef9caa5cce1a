//! What is kept of a colour's material.

use super::parse::Dictionary;

/// Glass that lets all light through still shows in MagicaVoxel, by its reflections.
const LEAST_OPACITY: u8 = 26;
/// How much light passes through glass that does not say.
const USUAL_GLASS: f32 = 0.5;

#[derive(Clone, Copy)]
pub(super) struct Material {
    pub(super) opacity: u8,
    /// Whether it has settings that are lost, as metal has.
    pub(super) is_special: bool,
}

impl Material {
    pub(super) const PLAIN: Self = Self { opacity: u8::MAX, is_special: false };
    const SPECIAL: Self = Self { is_special: true, ..Self::PLAIN };

    fn glass(transparency: f32) -> Self {
        let opacity = (255.0 * (1.0 - transparency)).round() as u8;
        Self { opacity: opacity.max(LEAST_OPACITY), ..Self::PLAIN }
    }

    /// From a `MATL` section. It keeps the settings of every type that it has ever had, so only those of its own count.
    pub(super) fn of(settings: &Dictionary<'_>) -> Self {
        let number = |key| str::from_utf8(settings.get(key)?).ok()?.trim().parse::<f32>().ok();
        let transparency = number("_trans").or(number("_alpha"));
        match settings.get("_type") {
            None | Some(b"_diffuse") => Self::PLAIN,
            Some(b"_glass" | b"_media") => {
                Self::glass(transparency.or(number("_weight")).unwrap_or(USUAL_GLASS))
            }
            Some(b"_blend") => Self { is_special: true, ..Self::glass(transparency.unwrap_or(0.0)) },
            Some(_) => Self::SPECIAL,
        }
    }

    /// From a `MATT` section, which versions before 0.99 wrote.
    pub(super) fn of_old(sort: i32, weight: f32) -> Self {
        match sort {
            0 => Self::PLAIN,
            2 => Self::glass(weight),
            _ => Self::SPECIAL,
        }
    }
}
